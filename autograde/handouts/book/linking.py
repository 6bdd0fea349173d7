"""Make the links inside the book work, and turn those that lead nowhere into plain words."""

import posixpath
import re
from collections.abc import Mapping
from urllib.parse import quote, unquote, urlsplit

from bs4 import Tag
from bs4.element import NavigableString
from docutils.nodes import make_id

from autograde.handouts.book.authors_text import is_remote
from autograde.handouts.book.book_page import HEADINGS, BookPage, parsed
from autograde.handouts.book.lesson_pages import LESSONS

# As in "lesson 02" or "lessons 00, 03 and 05".
MENTION = re.compile(r"\b[Ll]essons? \d\d\b(?:(?:,|,? and| or| to) \d\d\b(?![.,]\d|%))*")
NOT_PROSE = ["a", "code", "pre", "math", *HEADINGS]
OUR_PAGES = {
    "textcat_utils/pages/glossary.md": "glossary",
    "textcat_utils/pages/notation.md": "notation",
    "textcat_utils/data/README.md": "credits",
}


class Linker:
    """`beside` holds the files that a page may show or link to, by their paths in the book."""

    def __init__(self, pages: list[BookPage], beside: Mapping[str, bytes]) -> None:
        self.beside = beside
        self.pictures = {name for page in pages for name in page.files}
        self.anchors = {page.name: _anchors(page) for page in pages}
        self.pages = {f"{p.name}{end}": p.name for p in pages for end in (".html", ".ipynb")}
        self.pages |= OUR_PAGES
        self.numbered: dict[str, str] = {}
        for page in pages:
            number = re.match(rf"{LESSONS}/(\d\d)[_-]", page.name)
            if number:
                self.numbered.setdefault(number[1], page.name)

    def link(self, page: BookPage) -> None:
        """Change a page's links, and add the files that it uses to its own."""
        for link in page.body.select("a[href]"):
            self._mend_link(page, link)
        for image in page.body.find_all("img"):
            self._mend_image(page, image)
        for text in page.body.find_all(string=MENTION):
            if not text.find_parent(NOT_PROSE):
                self._link_mentions(page, text)

    def _mend_link(self, page: BookPage, link: Tag) -> None:
        address = str(link["href"])
        if address.startswith("//"):  # from a folder, it would mean a file
            link["href"] = f"https:{address}"
        if is_remote(address):
            return
        path, fragment = _path_of(page, address), unquote(urlsplit(address).fragment)
        target = self.pages.get(path)
        if target:
            found = [each for each in (fragment, make_id(fragment)) if each in self.anchors[target]]
            link["href"] = address_of(page, f"{target}.html") + "".join(
                f"#{quote(anchor)}" for anchor in found[:1]
            )
        elif not self._use_file(page, path):
            if not path.endswith(".ipynb") or path.startswith(f"{posixpath.dirname(page.name)}/"):
                page.remarks.append(f"The link to {address[:100]} leads nowhere in the book.")
            link.unwrap()

    def _mend_image(self, page: BookPage, image: Tag) -> None:
        address = str(image.get("src", ""))
        if not (address.startswith("data:") or self._use_file(page, _path_of(page, address))):
            page.remarks.append(f"The picture {address[:100]} is not among the lesson's files.")
            image.replace_with(f"[{image.get('alt')}]")

    def _use_file(self, page: BookPage, path: str) -> bool:
        if path in self.beside:
            page.files[path] = self.beside[path]
        return path in self.beside or path in self.pictures

    def _link_mentions(self, page: BookPage, text: NavigableString) -> None:
        def one(words: re.Match[str]) -> str:
            target = self.numbered.get(words[0][-2:], page.name)
            if target == page.name:
                return words[0]
            return f'<a href="{address_of(page, f"{target}.html")}">{words[0]}</a>'

        def several(mention: re.Match[str]) -> str:
            return re.sub(r"(?:[Ll]esson )?\d\d", one, mention[0])

        text.replace_with(parsed(MENTION.sub(several, text.output_ready())))


def address_of(page: BookPage, path: str) -> str:
    """Return the address by which a page links to a file of the book."""
    return quote(posixpath.relpath(f"/{path}", posixpath.dirname(f"/{page.name}")))


def _path_of(page: BookPage, address: str) -> str:
    """Return the path in the book that an address on a page stands for."""
    path = unquote(urlsplit(address).path)
    if not path:
        return f"{page.name}.html"
    return posixpath.normpath(posixpath.join(posixpath.dirname(page.name), path))


def _anchors(page: BookPage) -> set[str]:
    """Return the places that a link can go to. Sphinx names a section after its heading."""
    headings = page.body.find_all(HEADINGS, recursive=False)
    anchors = {make_id(heading.get_text()) for heading in headings}
    for element in page.body.select("[id], a[name]"):
        if element.name not in HEADINGS and not element.find_parent(HEADINGS):
            anchors.add(str(element.get("id") or element["name"]))
    return anchors - {""}
