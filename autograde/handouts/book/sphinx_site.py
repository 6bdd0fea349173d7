"""Have Sphinx and its book theme add navigation, search and a look to the pages.

Sphinx gets each page's headings, and the rest as finished HTML. So it reads nothing that an author
wrote as a directive, and it never sees a solution.
"""

import html
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bs4 import Tag

from autograde.common.archives import without_hidden
from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.course.lessons.release_folder import files_in
from autograde.handouts.book.book_page import HEADINGS, BookPage, plain_text, rendered

UNDERLINES = '=-~^"+'
# Files that Sphinx and the theme write, and no reader's browser asks for.
NOT_READ = re.compile(r"^objects\.inv$|^_static/(locales/|images/|.*(\.map|macros\.html)$)")
WORDS_OF_HEADING = re.compile(rb'(?<=<h[1-6]>)[^<]*(?=<a class="headerlink" href="#)')
SETTINGS = {
    "html_theme": "sphinx_book_theme",
    "html_static_path": ["static"],
    "html_css_files": ["book.css"],
    "html_js_files": ["book.js"],
    "html_favicon": "static/favicon.svg",
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_use_index": False,
    "smartquotes": False,
    "source_encoding": "utf-8",
    "html_context": {"default_mode": "auto"},
}
THEME = {
    "use_download_button": False,
    "use_fullscreen_button": False,
    "navbar_persistent": [],  # or there would be a second search box
    "footer_content_items": [],
    "search_bar_text": "Search the lessons",
    "pygments_light_style": "a11y-high-contrast-light",
    "pygments_dark_style": "a11y-high-contrast-dark",
}


def site_files(front: BookPage, parts: dict[str, list[BookPage]]) -> dict[str, bytes]:
    """Return the site's pages, styles and search index. `parts` has the other pages by caption."""
    with tempfile.TemporaryDirectory(prefix="textcat-book-") as folder:
        source, site = Path(folder, "source"), Path(folder, "site")
        shutil.copytree(Path(__file__).with_name("static"), source / "static")
        settings = SETTINGS | {"project": front.title, "html_title": front.title}
        # The theme puts this text into each page as it is.
        settings["html_theme_options"] = THEME | {"logo": {"text": html.escape(front.title)}}
        (source / "settings.json").write_text(json.dumps(settings), "ascii")
        (source / "conf.py").write_text(rendered("conf.py.txt"), "ascii")
        pages = [front, *(page for part in parts.values() for page in part)]
        for number, page in enumerate(pages):
            text = _restructured(page, (source / page.name).with_name(f"_html{number}"))
            if page is front:
                text += "".join(_contents(caption, part) for caption, part in parts.items())
            write_whole(source / f"{page.name}.rst", text.encode(errors="replace"), flush=False)
        # After a warning, a part of a page may be missing.
        options = ["--quiet", "--fail-on-warning", str(source), str(site)]
        command = [sys.executable, "-P", "-m", "sphinx", *options]
        ran = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if ran.returncode:
            raise CourseError(f"Sphinx could not make the book. It said:\n{ran.stderr[-2000:]}")
        files = without_hidden(files_in(site))
    for page in pages:
        files[f"{page.name}.html"] = _with_whole_headings(files[f"{page.name}.html"], page)
    files = {name: content for name, content in files.items() if not NOT_READ.search(name)}
    return files | {".nojekyll": b""}  # or GitHub Pages would drop the folder _static


def _restructured(page: BookPage, fragments: Path) -> str:
    """Return a page as reStructuredText. The HTML below each heading goes to `fragments`."""
    sections: list[tuple[str, list[str]]] = [(_heading(page.title, 0), [])]
    levels: list[str] = []  # of the headings that we are under. An author may have skipped some
    for element in page.body.children:
        if isinstance(element, Tag) and _is_section_heading(element):
            levels = [level for level in levels if level < element.name] + [element.name]
            sections.append((_heading(plain_text(element), len(levels)), []))
        elif isinstance(element, Tag):
            sections[-1][1].append(element.decode())
        else:
            sections[-1][1].append(html.escape(element.get_text()))
    text = ""
    for number, (heading, pieces) in enumerate(sections):
        path = fragments / f"{number}.html"
        write_whole(path, "".join(pieces).encode(errors="replace"), flush=False)
        text += f"{heading}.. raw:: html\n   :file: {fragments.name}/{path.name}\n\n"
    return text


def _is_section_heading(element: Tag) -> bool:
    return element.name in HEADINGS and bool(plain_text(element))


def _with_whole_headings(content: bytes, page: BookPage) -> bytes:
    """Give each heading back its formulas, links and anchors, as Sphinx had only its words."""
    sections = filter(_is_section_heading, page.body.find_all(recursive=False))
    headings = iter([page.heading, *sections])
    return WORDS_OF_HEADING.sub(lambda _: next(headings).encode_contents(), content)


def _heading(title: str, depth: int) -> str:
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(title.split()))
    underline = UNDERLINES[min(depth, len(UNDERLINES) - 1)] * (2 * len(escaped) + 4)
    return f"\\ {escaped}\n{underline}\n\n"  # with "\\ " in front, "1) ..." is no list


def _contents(caption: str, pages: list[BookPage]) -> str:
    entries = "".join(f"   /{page.name}.rst\n" for page in pages)
    return f".. toctree::\n   :hidden:\n   :caption: {caption}\n\n{entries}\n"
