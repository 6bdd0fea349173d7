"""Make the pages that are no lesson: the front page, the glossary, the notation and the credits."""

import re
from dataclasses import dataclass
from pathlib import Path

from bs4 import Tag

import textcat_utils
from autograde.handouts.book.authors_text import AuthorsText
from autograde.handouts.book.book_page import BookPage, parsed, rendered, titled_page
from autograde.handouts.book.linking import address_of
from autograde.handouts.colab import Site
from autograde.handouts.kit import licence

PACKAGE = Path(textcat_utils.__file__).parent
MODEL_LICENCE = "polarity-minilm.LICENSE.txt"
FONT_LICENCE = "stix-two-math.LICENSE.txt"


@dataclass(frozen=True)
class LessonSummary:
    title: str
    address: str
    objectives: list[str]  # as HTML
    opening: str  # its first paragraph, which stands in for objectives
    time: str
    figure: dict[str, str] | None  # the attributes of its first figure


def front_page(
    title: str, lessons: list[BookPage], colab: Site | None, *, has_shipped_lessons: bool
) -> BookPage:
    page = titled_page("index", "", title)
    summaries = [_summary(page, lesson) for lesson in lessons]
    html = rendered("front.html", lessons=summaries, colab=colab, is_ours=has_shipped_lessons)
    page.body = parsed(html)
    return page


def reference_pages() -> list[BookPage]:
    glossary, notation, corpora = (
        AuthorsText().markdown((PACKAGE / name).read_text("utf-8"))
        for name in ("pages/glossary.md", "pages/notation.md", "data/README.md")
    )
    credits = titled_page("credits", corpora + rendered("credits.html"))
    credits.heading.string = "Credits and licences"
    credits.files = {
        "course.LICENSE.txt": licence(),
        MODEL_LICENCE: (PACKAGE / "data" / MODEL_LICENCE).read_bytes(),
        FONT_LICENCE: (Path(__file__).with_name("static") / FONT_LICENCE).read_bytes(),
    }
    return [titled_page("glossary", glossary), titled_page("notation", notation), credits]


def _summary(front: BookPage, lesson: BookPage) -> LessonSummary:
    """Take what a lesson says of itself before its first section."""
    opening: list[Tag] = []
    for element in lesson.body.find_all(recursive=False):
        if element.name == "h2":
            break
        opening.append(element)
    paragraphs = [
        element for element in opening if element.name == "p" and not element.get("class")
    ]
    objectives = []
    for paragraph in paragraphs:
        following = paragraph.find_next_sibling()
        if paragraph.get_text().startswith("You will learn") and following:
            objectives = [_without_links(item) for item in following.find_all("li")]
    time = re.search(r"Time: (.+?)(,|\.\s|\.$)", " ".join(each.get_text() for each in paragraphs))
    image, figure = lesson.body.select_one("figure.cell-figure img"), None
    if image:
        folder = address_of(front, lesson.name.rpartition("/")[0])
        figure = {name: str(value) for name, value in image.attrs.items()}
        figure["src"] = f"{folder}/{figure['src']}"
    return LessonSummary(
        title=lesson.title,
        address=address_of(front, f"{lesson.name}.html"),
        objectives=objectives,
        opening=_without_links(paragraphs[0]) if paragraphs else "",
        time=time[1] if time else "",
        figure=figure,
    )


def _without_links(element: Tag) -> str:
    """Return an element's HTML without what works only on the lesson's own page."""
    copy = parsed(element.decode_contents())
    for inner in copy.find_all(["a", "img"]):
        inner.unwrap()
    return str(copy)
