"""Offer a lesson's notebook, as students get it, at the top of its page."""

from collections.abc import Mapping
from urllib.parse import quote

from autograde.common.archives import zipped
from autograde.handouts.book.book_page import BookPage, lesson_path, parsed, rendered, safe_path
from autograde.handouts.colab import Site


def add_downloads(
    page: BookPage, lesson: str, given: Mapping[str, bytes], colab: Site | None
) -> None:
    """Add the links and their files. `given` holds all that students get with the lesson."""
    notebook, archive, on_colab = safe_path(page.notebook), "", ""
    page.files[lesson_path(lesson, notebook)] = given[page.notebook]
    if len(given) > 1:  # the notebook would not run alone
        archive = safe_path(f"{lesson}.zip")
        files = {f"{lesson}/{name}": content for name, content in given.items()}
        page.files[lesson_path(lesson, archive)] = zipped(files)
    if colab:
        on_colab = f"{colab.pages}/{quote(f'notebooks/{lesson}/{page.notebook}')}"
    links = rendered(
        "downloads.html", notebook=notebook, archive=archive, on_colab=on_colab, colab=colab
    )
    page.body.insert(0, parsed(links))
