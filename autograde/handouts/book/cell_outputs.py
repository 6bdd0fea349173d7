"""Show the outputs of a notebook's cells as HTML, with each figure in a file of its own."""

import html
import io
import re
from typing import Any

from PIL import Image

from autograde.handouts.book.authors_text import AuthorsText
from autograde.handouts.book.book_page import rendered
from autograde.handouts.book.shown_outputs import picture_bytes
from autograde.handouts.book.solved_runs import DPI
from autograde.handouts.book.still_widgets import SETTINGS

PICTURES = {"image/png": "png", "image/jpeg": "jpg", "image/gif": "gif", "image/svg+xml": "svg"}
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[a-zA-Z]")
NEEDS_A_NOTEBOOK = re.compile(r"<(script|input|audio|video|svg|canvas)\b", re.IGNORECASE)
NAME_OF_AN_OBJECT = re.compile(r"<[\w.]+( object)?( at \w+)?>")
LONGEST_TEXT = 10_000
NOTEBOOK_DPI = 100


class OutputWriter:
    """Writes the outputs of one notebook. `figures` gathers their files, by name."""

    def __init__(self, notebook: str, text: AuthorsText) -> None:
        self.notebook, self.text = notebook, text
        self.figures: dict[str, bytes] = {}

    def html(self, outputs: list[dict[str, Any]]) -> str:
        shown, printed = [], ""
        for output in outputs:
            if output["output_type"] != "stream":
                shown += [_as_text(printed), self._output(output)]
                printed = ""
            else:
                printed += output["text"]
        return "\n".join(filter(None, [*shown, _as_text(printed)]))

    def _output(self, output: dict[str, Any]) -> str:
        if output["output_type"] == "error":  # its traceback would quote the answer
            return _as_text(f"{output['ename']}: {output['evalue']}")
        if output["output_type"] == SETTINGS:
            return rendered("settings.html", settings=output["settings"])
        data = output["data"]
        for kind in PICTURES:
            if kind in data:
                return self._figure(kind, data[kind], output["metadata"].get(kind, {}))
        if "text/markdown" in data or "text/latex" in data:
            shown = self.text.markdown(data.get("text/markdown") or data["text/latex"])
        elif "text/html" in data and not NEEDS_A_NOTEBOOK.search(data["text/html"]):
            shown = self.text.html(data["text/html"])
        elif NAME_OF_AN_OBJECT.fullmatch(data.get("text/plain", "")) and len(data) > 1:
            return note("This output works only in the notebook.")
        else:
            return _as_text(data.get("text/plain", ""))
        return f'<div class="cell-output">{shown}</div>' if shown.strip() else ""

    def _figure(self, kind: str, data: str, details: dict[str, Any]) -> str:
        name = f"{self.notebook}-figure-{len(self.figures) + 1}.{PICTURES[kind]}"
        content = picture_bytes(kind, data)
        try:
            size = None if PICTURES[kind] == "svg" else _size_on_the_page(content, details)
        except (OSError, Image.DecompressionBombError):
            self.text.remarks.append("A figure is damaged or too large, so it was left out.")
            return note("This figure can be seen only in the notebook.")
        self.figures[name] = content
        alt = details.get("alt") or "The figure that the code above draws."
        return rendered("figure.html", name=name, alt=alt, size=size, number=len(self.figures))


def note(words: str) -> str:
    return f'<p class="cell-note">{words}</p>'


def _size_on_the_page(picture: bytes, details: dict[str, Any]) -> tuple[int, int]:
    """Return the size that a figure has in a notebook, although it was drawn for a slide."""
    image, scale = Image.open(io.BytesIO(picture)), 1.0
    if round(image.info.get("dpi", [0])[0]) == DPI:
        scale = NOTEBOOK_DPI / DPI
    elif isinstance(details.get("width"), int):
        scale = details["width"] / image.width
    return round(image.width * scale), round(image.height * scale)


def _as_text(text: str) -> str:
    text = COLOUR_CODE.sub("", text).replace("\r\n", "\n")
    # A progress bar goes back to the start of its line, and writes over it.
    text = "\n".join(line.rpartition("\r")[2] for line in text.split("\n")).strip("\n")
    if len(text) > LONGEST_TEXT:
        text = f"{text[:LONGEST_TEXT]}\n[The notebook shows the rest.]"
    return f'<pre class="cell-output">{html.escape(text)}</pre>' if text.strip() else ""
