"""Put a figure on the page with its alt text, as a still picture or below sliders."""

import base64
import html
import io
import sys
from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

STAND_IN = """<style>
.jp-OutputArea-child .textcat-live { display: block !important; max-width: 100%; margin: 0 }
.jp-OutputArea-child:has(.textcat-live) + .jp-OutputArea-child { display: none }
</style>"""
# After a restart the controls still move, but nothing listens to them, and nothing can say so then.
IF_STUCK = "<small>If the figure doesn't change, as after a restart, run this cell again.</small>"


class DescribedPicture:
    """A PNG image, and the alt text that a screen reader says in its place."""

    def __init__(self, figure: Figure, description: str, **saving: Any) -> None:
        png = io.BytesIO()
        figure.savefig(png, format="png", **saving)
        self.png = base64.b64encode(png.getvalue()).decode()
        self.alt = " ".join([*_titles(figure), description])

    def as_html(self) -> str:
        return f'<img src="data:image/png;base64,{self.png}" alt="{html.escape(self.alt)}">'

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        """Give the picture as HTML too, because JupyterLab drops the alt text of a plain image."""
        data = {"text/html": self.as_html(), "image/png": self.png, "text/plain": self.alt}
        return data, {"image/png": {"alt": self.alt}}


def show(figure: Figure, description: str) -> None:
    """Show a figure. Its alt text is its titles, and then `description`."""
    from IPython import get_ipython
    from IPython.display import display

    # The grader, for one, uses a backend that spends no time on drawing.
    if get_ipython() is None or "inline" not in plt.get_backend():
        plt.show()
        return
    try:
        display(DescribedPicture(figure, description, bbox_inches="tight"))
    finally:
        plt.close(figure)  # or the notebook would show it again at the end of the cell


def explore(draw: Callable[..., Figure], description: str, /, **controls: Any) -> None:
    """Show ipywidgets `controls` above the picture that `draw(**their values)` returns.

    The picture is there twice. An ordinary image stays in the saved notebook, for readers without
    a kernel, but a reloaded page no longer lets us replace it. So while JupyterLab can show the
    controls, a widget stands in for it. Colab, whose page is not JupyterLab's, gets only that.

    `draw` makes its figure with `Figure(...)`, not pyplot, and sets its own margins: an automatic
    layout would double the time of each redraw. `description` must be true at every setting.
    """
    import ipywidgets
    from IPython.display import display

    def picture() -> DescribedPicture:
        figure = draw(**{name: control.value for name, control in controls.items()})
        return DescribedPicture(figure, description, pil_kwargs={"compress_level": 3})

    def redraw(_change: Any) -> None:
        try:
            new = picture()
        except Exception as error:  # JupyterLab would put it in a log that nobody has open
            said = html.escape(f"{type(error).__name__}: {error}")
            notice.value = f"{STAND_IN}<b>✗ The figure can't be drawn for this setting.</b> {said}"
        else:
            live.value, notice.value = new.as_html(), STAND_IN + IF_STUCK
            if handle:
                handle.update(new)

    first = picture()  # before any output, as it may be waiting for an unwritten answer
    on_colab = "google.colab" in sys.modules
    layout = {"display": None if on_colab else "none", "align_self": "flex-start"}
    live = ipywidgets.HTML(first.as_html(), layout=layout)
    live.add_class("textcat-live")
    notice = ipywidgets.HTML(STAND_IN + IF_STUCK)
    display(ipywidgets.VBox([*controls.values(), notice, live]))
    handle = None if on_colab else display(first, display_id=True)
    for control in controls.values():
        control.style.description_width = "11em"
        control.layout.width = "36em"
        control.continuous_update = False
        control.observe(redraw, names="value")


def _titles(figure: Figure) -> list[str]:
    """Return the titles of a figure and of its panels, each as a sentence."""
    titles = [figure.get_suptitle()]
    for ax in figure.axes:
        titles += [ax.get_title("left"), ax.get_title("center")]
    return [" ".join(title.split()).rstrip(".") + "." for title in titles if title]
