"""A page of the book, before Sphinx puts the navigation around it."""

import copy
import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

import jinja2
from bs4 import BeautifulSoup, Tag

LESSONS = "lessons"  # the book's folder of lessons, which is laid out like a kit's notebooks/
HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
# What stands between the parts of a formula when it is written on one line.
SIGNS = {"msub": "_", "msup": "^", "msubsup": "_^", "mfrac": "/"}


@dataclass
class BookPage:
    name: str  # its path in the book, without .html
    heading: Tag
    body: BeautifulSoup  # all that is below the main heading
    notebook: str = ""  # the file that a lesson's page was made from
    files: dict[str, bytes] = field(default_factory=dict)  # its pictures, by path in the book
    remarks: list[str] = field(default_factory=list)  # on what could not be shown as it was written

    @property
    def title(self) -> str:
        return plain_text(self.heading)


def lesson_path(lesson: str, name: str) -> str:
    """Return the path in the book of one of a lesson's files."""
    return safe_path(f"{LESSONS}/{lesson}/{name}")


def safe_path(path: str) -> str:
    """Spell a path as Sphinx and its search need: accents composed, and no sign of an address."""
    return re.sub(r'[#%?*"<>:\\]', "_", unicodedata.normalize("NFC", path))


def parsed(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "html.parser")


def rendered(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)


def titled_page(name: str, html: str, other_title: str = "") -> BookPage:
    """Make a page whose title is its first heading, if that is a main heading."""
    body = parsed(html)
    first = body.find(HEADINGS)
    if first and first.name == "h1" and plain_text(first):
        return BookPage(name, first.extract(), body)
    return BookPage(name, body.new_tag("h1", string=other_title), body)


def plain_text(element: Tag) -> str:
    """Return an element's words for a menu or a search result, where 2^10 must not become 210."""
    element = copy.copy(element)
    for formula in reversed(element.find_all(list(SIGNS))):
        parts = [part.get_text() for part in formula.find_all(recursive=False)]
        parts = [part if part.isalnum() or len(part) == 1 else f"({part})" for part in parts]
        formula.string = "".join(
            sign + part for sign, part in zip(["", *SIGNS[formula.name]], parts)
        )
    for root in element.find_all("msqrt"):
        root.string = f"√({root.get_text()})"
    return " ".join(element.get_text().split())
