"""Make the links inside the book work, and turn those that lead nowhere into plain words."""

import posixpath
import re
from collections.abc import Mapping
from urllib.parse import quote, unquote, urlsplit

from bs4 import Tag
from bs4.element import NavigableString

from autograde.handouts.book.authors_text import is_remote
from autograde.handouts.book.book_page import HEADINGS, LESSONS, BookPage, parsed, safe_path

# As in "lesson 02" or "lessons 00, 03 and 05".
MENTION = re.compile(r"\b[Ll]essons? \d\d\b(?:(?:,|,? and| or| to) \d\d\b(?![.,]\d|%))*")
BARE_ADDRESS = re.compile(r"https?://[\w/.~:?#@%+=-]+(?:&amp;[\w.%+=-]+)*(?<![.:?])")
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
        self.by_name = {page.name: page for page in pages}
        self.pages = {f"{p.name}{end}": p.name for p in pages for end in (".html", ".ipynb")}
        self.pages |= OUR_PAGES
        self.numbered: dict[str, str] = {}
        for page in pages:
            number = re.match(rf"{LESSONS}/(\d\d)[_-]", page.name)
            if number:
                self.numbered.setdefault(number[1], page.name)

    def link(self, page: BookPage) -> None:
        """Change a page's links, and add the files that it uses to its own."""
        for part in (page.heading, page.body):
            for link in part.select("a[href]"):
                self._mend_link(page, link)
            for image in part.find_all("img"):
                self._mend_image(page, image)
        for text in page.body.find_all(string=BARE_ADDRESS):
            if not text.find_parent(NOT_PROSE):
                linked = BARE_ADDRESS.sub(r'<a href="\g<0>">\g<0></a>', text.output_ready())
                text.replace_with(parsed(linked))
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
            link["href"] = address_of(page, f"{target}.html")
            if fragment and _make_anchor(self.by_name[target], fragment):
                link["href"] = f"{link['href']}#{quote(fragment)}"
            elif fragment:
                page.remarks.append(f"The link to {address[:100]} names no heading of that page.")
        elif self._use_file(page, path):
            link["href"] = address_of(page, path) + (f"#{quote(fragment)}" if fragment else "")
        else:
            if not path.endswith(".ipynb") or path.startswith(f"{posixpath.dirname(page.name)}/"):
                page.remarks.append(f"The link to {address[:100]} leads nowhere in the book.")
            link.unwrap()

    def _mend_image(self, page: BookPage, image: Tag) -> None:
        address = str(image.get("src", ""))
        if address.startswith("data:"):
            return
        if self._use_file(page, _path_of(page, address)):
            image["src"] = address_of(page, _path_of(page, address))
        else:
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
    return safe_path(posixpath.normpath(posixpath.join(posixpath.dirname(page.name), path)))


def _make_anchor(page: BookPage, fragment: str) -> bool:
    """Make sure that a link can go to `fragment`, if the page has such a place. Say if it has."""
    for part in (page.heading, page.body):
        if part.find(id=fragment) or part.find("a", attrs={"name": fragment}):
            return True
    headings = [page.heading, *page.body.find_all(HEADINGS)]
    # Jupyter names a heading by its words, with hyphens. GitHub keeps only lower-case letters.
    for spelling in (lambda words: "-".join(words.split()), _letters):
        for heading in headings:
            if spelling(heading.get_text()) == spelling(fragment):
                heading.insert(0, page.body.new_tag("span", id=fragment))
                return True
    return False


def _letters(words: str) -> str:
    return re.sub(r"[\W_]", "", words.lower())
