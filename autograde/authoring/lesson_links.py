"""Remove a notebook's links to other lessons, for readers who don't get those lessons."""

import json
import re
from collections.abc import Collection
from urllib.parse import unquote

import nbformat
from nbgrader.utils import compute_checksum, is_solution

# As in [lesson 02](../02_decision_trees/02_decision_trees.ipynb#a-heading).
LESSON_LINK = re.compile(r"(?<!!)\[(?P<words>[^\[\]]*)\]\(<?\.\./(?P<lesson>[^/.][^/()]*)/[^()]*\)")


def without_lesson_links(markdown: str) -> str:
    """Return Markdown in which each link to another lesson is replaced by its words."""
    return LESSON_LINK.sub(r"\g<words>", markdown)


def without_dead_links(notebook: bytes, lessons: Collection[str]) -> bytes:
    """Return a notebook that links to no lesson but those in `lessons`.

    A cell keeps all its links to lessons, or none. So it has only two forms, and the grader knows
    that neither is a student's own writing.
    """
    data, changed = nbformat.from_dict(json.loads(notebook)), False
    for cell in data.cells:
        text = "".join(cell.source)
        linked = {unquote(link["lesson"]) for link in LESSON_LINK.finditer(text)}
        if cell.cell_type != "markdown" or is_solution(cell) or linked.issubset(lessons):
            continue
        cell.source, changed = without_lesson_links(text), True
        if "checksum" in cell.metadata.get("nbgrader", {}):  # or Validate would call it edited
            cell.metadata.nbgrader.checksum = compute_checksum(cell)
    return (nbformat.writes(data) + "\n").encode() if changed else notebook
