"""The course's figures, a module per lesson, and the look that they share.

A figure function draws what it is given and computes no graded result. It shows its figure and
returns nothing.
"""

import html
import io
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

__all__ = ["bars", "curves"]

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
STAND_IN = """<style>
.jp-OutputArea-child .textcat-live { display: block !important; max-width: 100%; margin: 0 }
.jp-OutputArea-child:has(.textcat-live) + .jp-OutputArea-child { display: none }
</style>"""


def bars(values: Mapping[str, float], *, title: str, xlabel: str, digits: int = 3) -> None:
    """Horizontal bars, labelled with their values, in the order given."""
    _, ax = plt.subplots(figsize=(7.2, 1.1 + 0.27 * len(values)))
    draw_bars(ax, values, xlabel=xlabel, digits=digits)
    ax.set_title(title)
    plt.show()


def curves(
    x: Sequence[float],
    lines: Mapping[str, Sequence[float]],
    *,
    title: str,
    xlabel: str,
    ylabel: str,
    log_x: bool = False,
) -> None:
    """One line per entry of `lines`, against a shared `x`."""
    _, ax = plt.subplots()
    for index, (name, y) in enumerate(lines.items()):
        marker = MARKERS[index % len(MARKERS)] if len(x) <= 25 else None
        ax.plot(x, y, linestyle=DASHES[index % len(DASHES)], marker=marker, label=name)
    ax.set(title=title, xlabel=xlabel, ylabel=ylabel, xscale="log" if log_x else "linear")
    if len(lines) > 1:
        ax.legend()
    plt.show()


def use_style() -> None:
    plt.style.use(Path(__file__).with_name("course.mplstyle"))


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


def explore(draw: Callable[..., Figure], **controls: Any) -> None:
    """Show ipywidgets `controls` above the picture that `draw(**their values)` returns.

    The picture is there twice. An ordinary image stays in the saved notebook, for readers without
    a kernel, but a reloaded page no longer lets us replace it. So while JupyterLab can show the
    controls, a widget stands in for it. Colab, whose page is not JupyterLab's, gets only that.

    `draw` makes its figure with `Figure(...)`, not pyplot, and sets its own margins: an automatic
    layout would double the time of each redraw.
    """
    import ipywidgets
    from IPython.display import Image, display

    def picture() -> Image:
        png = io.BytesIO()
        figure = draw(**{name: control.value for name, control in controls.items()})
        figure.savefig(png, format="png", pil_kwargs={"compress_level": 3})
        return Image(png.getvalue())

    def redraw(_change: Any) -> None:
        try:
            new = picture()
        except Exception as error:  # JupyterLab would put it in a log that nobody has open
            said = html.escape(f"{type(error).__name__}: {error}")
            notice.value = f"{STAND_IN}<b>✗ The figure can't be drawn for this setting.</b> {said}"
        else:
            live.value, notice.value = new.data, STAND_IN
            if handle:
                handle.update(new)

    first = picture()  # before any output, as it may be waiting for an unwritten answer
    on_colab = "google.colab" in sys.modules
    layout = {"display": None if on_colab else "none", "align_self": "flex-start"}
    live = ipywidgets.Image(value=first.data, layout=layout)
    live.add_class("textcat-live")
    notice = ipywidgets.HTML(STAND_IN)
    display(ipywidgets.VBox([*controls.values(), notice, live]))
    handle = None if on_colab else display(first, display_id=True)
    for control in controls.values():
        control.style.description_width = "11em"
        control.layout.width = "36em"
        control.continuous_update = False
        control.observe(redraw, names="value")
