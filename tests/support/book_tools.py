"""Ways for tests to read a book."""

import contextlib
import sys
from urllib.parse import unquote, urlsplit

from browsers import free_port, serving
from bs4 import BeautifulSoup

from autograde.course.gate.contents import parts_of


def page_of(book, lesson, notebook=None):
    """The part of a lesson's page that is the lesson."""
    return read_page(book / "lessons" / lesson / f"{notebook or lesson}.html").article


def read_page(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def all_text(book):
    """Of every file but the theme's and the pictures, also without its markup or unzipped."""
    texts = []
    for path in book.rglob("*"):
        if path.is_file() and "_static" not in path.parts and path.suffix != ".png":
            for part in parts_of(path.name, path.read_bytes(), leave_closed=lambda part: False):
                texts.append(part.content.decode(errors="replace"))
    return "\n".join(texts)


def dead_links(book):
    """Each link, picture, style or script of the book whose file or place is missing."""
    pages = {path: read_page(path) for path in book.resolve().rglob("*.html")}
    places = {
        path: {tag.get("id") or tag["name"] for tag in page.select("[id], a[name]")} | {""}
        for path, page in pages.items()
    }
    dead = []
    for path, page in pages.items():
        for tag in page.select("[href], [src]"):
            address = urlsplit(tag.get("href") or tag.get("src") or "")
            if address.scheme:
                continue
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            is_there = target.is_file() and target.is_relative_to(book.resolve())
            if not is_there or unquote(address.fragment) not in places.get(target, {""}):
                dead.append((path.name, address.geturl()))
    return dead


@contextlib.contextmanager
def hosted(book, home):
    """Yields the book's address on a static host. As on GitHub Pages, it is not at the top."""
    port = free_port()
    command = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", port]
    with serving(command, port, book.parent, home):
        yield f"http://127.0.0.1:{port}/{book.name}"
