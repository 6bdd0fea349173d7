"""A page of the book, before Sphinx puts the navigation around it."""

from dataclasses import dataclass, field
from typing import Any

import jinja2
from bs4 import BeautifulSoup

HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
)


@dataclass
class BookPage:
    name: str  # its path in the book, without .html
    title: str
    body: BeautifulSoup  # all that is below the title
    files: dict[str, bytes] = field(default_factory=dict)  # its pictures, by path in the book
    remarks: list[str] = field(default_factory=list)  # on what could not be shown as it was written


def parsed(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "html.parser")


def rendered(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)


def titled_page(name: str, html: str, other_title: str = "") -> BookPage:
    """Make a page whose title is its first heading, if that is a main heading."""
    body = parsed(html)
    first, title = body.find(HEADINGS), ""
    if first and first.name == "h1":
        title = " ".join(first.extract().get_text().split())
    return BookPage(name, title or other_title, body)
