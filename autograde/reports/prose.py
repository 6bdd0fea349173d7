"""Markdown, TeX and pictures as HTML and MathML, which need no script and fetch nothing."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path

from markupsafe import Markup

from autograde.grading.intake.pictures import DATA, picture_name
from autograde.grading.safe_text import safe_html
from autograde.reports.formulas import mathml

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
