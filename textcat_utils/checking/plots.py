"""Read what a Matplotlib figure shows, and keep one case's figures apart from the next's."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from textcat_utils.checking.labelled import sort_key


def axes_of(value: Any) -> list[Any] | None:
    """Return the axes that a figure has, or that `value` is. Return None for any other object."""
    if "matplotlib.figure" not in sys.modules:
        return None
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    if isinstance(value, Figure):
        return [ax for ax in value.axes if ax.get_label() != "<colorbar>"]
    return [value] if isinstance(value, Axes) else None


def read_axes(ax: Any) -> dict[str, Any]:
    """Return the lines, points, bars, images and texts. The order of drawing is left out."""
    from matplotlib.collections import PathCollection
    from matplotlib.container import BarContainer

    x_of, y_of = _meaning(ax.xaxis), _meaning(ax.yaxis)
    lines, points, bars = [], [], []
    for line in ax.lines:
        along = [[x_of(x), y_of(y)] for x, y in np.asarray(line.get_xydata(), float).tolist()]
        if line.get_linestyle() == "None":
            points += along
        elif along:  # seaborn adds empty ones for its legend
            lines.append(along)
    for each in ax.collections:
        if isinstance(each, PathCollection):
            offsets: Any = np.ma.filled(np.ma.array(each.get_offsets(), dtype=float), np.nan)
            points += [[x_of(x), y_of(y)] for x, y in offsets.tolist()]
    for each in ax.containers:
        if isinstance(each, BarContainer):
            for bar in each:
                x, y = bar.get_center()
                if each.orientation == "horizontal":
                    bars.append((y, [y_of(y), float(bar.get_width())]))
                else:
                    bars.append((x, [x_of(x), float(bar.get_height())]))
    legend = ax.get_legend()
    titles = [ax.get_title(place) for place in ("center", "left", "right")]
    return {
        "lines": sorted(lines, key=sort_key),
        "points": sorted(points, key=sort_key),
        "bars": [bar for _, bar in sorted(bars, key=lambda each: each[0])],
        "images": [np.asarray(image.get_array()) for image in ax.images],
        "title": _tidy("".join(titles) or ax.figure.get_suptitle()),
        "x label": _tidy(ax.get_xlabel()),
        "y label": _tidy(ax.get_ylabel()),
        "legend": sorted(_tidy(text.get_text()) for text in legend.get_texts()) if legend else [],
    }


def _meaning(axis: Any) -> Callable[[float], Any]:
    """Return a function from a place on an axis to the name that it stands for, if it has one."""
    from matplotlib.category import StrCategoryLocator
    from matplotlib.ticker import FixedLocator

    if not isinstance(axis.get_major_locator(), FixedLocator | StrCategoryLocator):
        return float
    places = list(axis.get_majorticklocs())
    # pandas and Matplotlib put named things at 0, 1, 2, ... Any other ticks only mark a scale.
    if places != list(range(len(places))):
        return float
    names = axis.get_major_formatter().format_ticks(places)

    def meaning(place: float) -> Any:
        if not -0.5 <= place < len(names) - 0.5:
            return float(place)
        name = names[round(place)]
        try:
            number = float(name.replace("−", "-"))
        except ValueError:
            return name
        return float(place) if number == round(place) else number

    return meaning


def _tidy(text: str) -> str:
    return " ".join(text.casefold().split())


@contextlib.contextmanager
def own_figures() -> Iterator[Callable[[], list[Any]]]:
    """Keep the figures that the block draws from being shown, and close them at its end.

    It yields a function that lists them.
    """
    plt = sys.modules.get("matplotlib.pyplot")
    if plt is None:  # then the answer can't have imported it
        yield list
        return
    shown: list[Any] = []
    before, real_show = set(plt.get_fignums()), plt.show

    def still_open() -> list[Any]:
        return [plt.figure(number) for number in plt.get_fignums() if number not in before]

    def show(*_: Any, **__: Any) -> None:
        for figure in still_open():
            shown.append(figure)
            plt.close(figure)

    vars(plt)["show"] = show
    try:
        yield lambda: shown + still_open()
    finally:
        show()
        vars(plt)["show"] = real_show
