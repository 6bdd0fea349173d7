"""Look at a folder of work as the grader will: whether the lesson is in it, and what it holds."""

import functools
import hashlib
from fnmatch import fnmatch
from pathlib import Path

from nbgrader.exchange import ExchangeError
from nbgrader.utils import compute_checksum

from . import places, update

NOT_WORK = ("timestamp.txt", places.SECRET, "*.checks.json", "receipt.txt")
LITTER = (".*", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


def lacking(folder: Path, released: update.Files) -> list[str]:
    """Return the released notebooks that the folder doesn't hold, under any name."""
    names = [name for name in released if name.endswith(".ipynb") and "/" not in name]
    return [name for name in names if not update.their_copy(folder, name, released)]


def faults_in(folder: Path, released: update.Files) -> list[str]:
    """Say why the lesson could not be graded from this folder."""
    faults = [f"The notebook {name} is not there." for name in lacking(folder, released)]
    for name in released:
        if name.endswith(".ipynb") and (folder / name).is_file():
            try:
                cells = update.read_notebook((folder / name).read_bytes(), name).cells
            except ExchangeError:
                faults.append(f"{name} can't be read as a notebook.")
                continue
            ours = update.read_notebook(released[name], name).cells
            if any(map(update.is_answer, cells)) and not update.is_copy(cells, ours):
                faults.append(f"{name} holds another lesson.")
    return faults


@functools.cache  # what was handed in never changes
def answers_in(path: Path) -> str:
    try:
        cells = filter(update.is_answer, update.read_notebook(path.read_bytes(), path.name).cells)
        filled = [compute_checksum(c) != c.metadata.nbgrader.get("checksum") for c in cells]
    except (ExchangeError, KeyError, AttributeError):
        return "can't be read as a notebook"
    return f"{sum(filled)} of {len(filled)} answers filled in" if filled else ""


@functools.cache
def work_in(folder: Path) -> frozenset[str]:
    """Return a value that stays the same if a notebook is only renamed, run or saved again.

    This is the grader's rule, `autograde.grading.basis.work_digest`, which students don't have.
    """
    parts = set()
    for name, content in update.files_in(folder).items():
        steps = name.split("/")
        is_litter = any(fnmatch(step, pattern) for step in steps for pattern in LITTER)
        if not is_litter and not any(fnmatch(steps[-1], pattern) for pattern in NOT_WORK):
            parts.add(hashlib.sha256(_texts_of(name, content) or content).hexdigest())
    return frozenset(parts)


def _texts_of(name: str, content: bytes) -> bytes | None:
    """Return what a notebook's cells say, or None for any other file."""
    if ".ipynb" not in name.lower():
        return None
    try:
        cells = update.read_notebook(content, name).cells
    except ExchangeError:
        return None
    texts = []
    for cell in (cell for cell in cells if cell.source):
        lines = [line.rstrip() for line in cell.source.splitlines() if line.strip()]
        texts.append((cell.cell_type == "code", lines, cell.get("attachments") or None))
    return ascii(texts).encode()
