"""Markdown, TeX and pictures as HTML and MathML, which need no script and fetch nothing."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path

from latex2mathml.converter import convert
from markupsafe import Markup

from autograde.grading.intake.pictures import DATA, picture_name
from autograde.grading.safe_text import as_typed, safe_html

LONGEST_FORMULA = 2000
MACROS = re.compile(r"\\(def|let|(re)?new(command|environment)|DeclareMathOperator)")
HEADING = re.compile(r"<(/?)h[1-6]>")


@functools.lru_cache(maxsize=2048)
def markdown(text: str) -> Markup:
    return _shown(text, {})


def illustrated(text: str, pictures: Mapping[str, str]) -> Markup:
    """Render a master's text, with those of `pictures` that it names."""
    return _shown(text, dict(pictures)) if "attachment:" in text else markdown(text)


def answer(text: str, marked: Path | None) -> Markup:
    """Render a student's answer. Its pictures are in their notebooks, in the folder `marked`."""
    if not (marked and "attachment:" in text):
        return markdown(text)
    notebooks = (path.read_text("utf-8") for path in marked.glob("*.ipynb"))
    return _shown(text, {picture_name(a): a for each in notebooks for a in DATA.findall(each)})


def _shown(text: str, pictures: dict[str, str]) -> Markup:
    """Render text with each picture once, and with no heading in the page's own outline."""
    shown = safe_html(text, lambda name: pictures.pop(name, None), mathml)
    shown = re.sub(r'<img(?![^>]* src="data:)(?: \w+="[^"]*")*>', "<i>[no picture here]</i>", shown)
    shown = re.sub(r'<img (?![^>]*\balt=")', '<img alt="A picture" ', shown.replace(' alt=""', ""))
    return Markup(HEADING.sub(lambda tag: "</b></p>" if tag[1] else "<p><b>", shown))


def mathml(tex: str, alone: bool, macros: str = "") -> str:
    """Convert TeX to MathML, or show it as it was typed if that fails.

    Only an author's own definitions may be passed as `macros`.
    """
    try:
        if len(tex) <= LONGEST_FORMULA and not MACROS.search(tex):  # macros can grow without end
            # The converter passes text on as it is, and has no `aligned`.
            plain = re.sub(r"(?<=\\begin\{)aligned|(?<=\\end\{)aligned", "align*", tex)
            plain = plain.replace("<", r"\lt ").replace(">", r"\gt ")
            # It also stretches the bars of a norm unevenly, and spaces out a number's sign.
            plain = re.sub(r"\\[lr]Vert\b", r"\\|", plain)
            plain = re.sub(r"(?<=[(,=]) *(-\d[\d.]*)(?![\d.^])", r"{\1}", plain)
            plain = f"{macros} {plain}"
            return str(convert(plain, display="block" if alone else "inline"))
    except Exception:  # it has a class of its own for each kind of slip
        pass
    return f"<code>{as_typed(tex, alone)}</code>"
