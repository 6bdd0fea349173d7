"""Offer a lesson's notebook, as students get it, at the top of its page."""

import posixpath
from collections.abc import Mapping
from urllib.parse import quote

from autograde.common.archives import zipped
from autograde.handouts.book.book_page import BookPage, parsed, rendered
from autograde.handouts.colab import Site


def add_downloads(
    page: BookPage, lesson: str, given: Mapping[str, bytes], colab: Site | None
) -> None:
    """Add the links and their files. `given` holds all that students get with the lesson."""
    folder, name = posixpath.split(page.name)
    notebook, archive, on_colab = f"{name}.ipynb", "", ""
    page.files[f"{folder}/{notebook}"] = given[notebook]
    if len(given) > 1:  # the notebook would not run alone
        archive = f"{lesson}.zip"
        page.files[f"{folder}/{archive}"] = zipped({f"{lesson}/{n}": given[n] for n in given})
    if colab:
        on_colab = f"{colab.pages}/{quote(f'notebooks/{lesson}/{notebook}')}"
    links = rendered(
        "downloads.html", notebook=notebook, archive=archive, on_colab=on_colab, colab=colab
    )
    page.body.insert(0, parsed(links))
