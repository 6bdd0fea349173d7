"""The course's figures, a module per lesson, and the look that they share.

A figure function draws what it is given and computes no graded result. It shows its figure and
returns nothing.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib import rc_params_from_file
from matplotlib.axes import Axes

from textcat_utils.figures.showing import show

__all__ = ["bars", "curves", "show"]

BLUE, ORANGE, GREEN, PINK, YELLOW, GREY = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#777777",
)
MARKERS = "osD^vPX"
DASHES = ["-", "--", "-.", ":"]
# Read here, so that the grader reads it once for a class and not for each submission.
STYLE = rc_params_from_file(Path(__file__).with_name("course.mplstyle"), use_default_template=False)


def bars(values: Mapping[str, float], *, title: str, xlabel: str, digits: int = 3) -> None:
    """Draw horizontal bars, labelled with their values, in the order given."""
    figure, ax = plt.subplots(figsize=(7.2, 1.1 + 0.27 * len(values)))
    draw_bars(ax, values, xlabel=xlabel, digits=digits)
    ax.set_title(title)
    show(figure, f"A bar chart of {xlabel}: {listed(values, digits)}.")


def curves(
    x: Sequence[float],
    lines: Mapping[str, Sequence[float]],
    *,
    title: str,
    xlabel: str,
    ylabel: str,
    log_x: bool = False,
) -> None:
    """Draw one line for each entry of `lines`, against a shared `x`."""
    figure, ax = plt.subplots()
    description = f"A line chart of {ylabel} against {xlabel}."
    for index, (name, y) in enumerate(lines.items()):
        marker = MARKERS[index % len(MARKERS)] if len(x) <= 25 else None
        ax.plot(x, y, linestyle=DASHES[index % len(DASHES)], marker=marker, label=name)
        description += f" {name}: {_course_of(y)}."
    ax.set(title=title, xlabel=xlabel, ylabel=ylabel, xscale="log" if log_x else "linear")
    if len(lines) > 1:
        ax.legend()
    show(figure, description)


def listed(values: Mapping[str, float], digits: int = 3) -> str:
    """Return names and their values as words for alt text, such as "age 0.083, job 0.324"."""
    return ", ".join(f"{name} {value:.{digits}f}" for name, value in values.items())


def _course_of(line: Sequence[float]) -> str:
    values = list(line)  # a Series would be indexed by its labels
    if not values:
        return "no points"
    return (
        f"starts at {values[0]:.3g}, ends at {values[-1]:.3g}, "
        f"lowest {min(values):.3g}, highest {max(values):.3g}"
    )


def use_style() -> None:
    plt.style.use(STYLE)  # type: ignore[arg-type]  # RcParams is a dict


def draw_bars(
    ax: Axes, values: Mapping[str, float], *, xlabel: str, digits: int = 3, color: str = BLUE
) -> None:
    names, widths = zip(*values.items())
    drawn = ax.barh(range(len(names)), widths, color=color, tick_label=[str(n) for n in names])
    ax.bar_label(drawn, fmt=f"%.{digits}f", padding=3, fontsize=9)
    ax.invert_yaxis()
    ax.margins(x=0.14, y=0.02)
    ax.grid(axis="y", visible=False)
    ax.set_xlabel(xlabel)
