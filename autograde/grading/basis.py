"""What a mark is given for, as digests: a file's name, time and saved outputs are no part of it."""

import hashlib
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import PurePosixPath

from autograde.common.digests import digest, digest_of
from autograde.common.reasons import NeedsReview
from autograde.grading.intake.choosing import is_notebook
from autograde.grading.intake.matching import tidy
from autograde.grading.intake.notebook_cells import read_cells
from autograde.grading.intake.rebuild import Cell, RebuiltNotebook
from autograde.grading.intake.unread import other_prose
from autograde.grading.key import AnswerKey
from autograde.grading.limits import TextcatLimits
from autograde.grading.names import global_names
from autograde.grading.result import NotebookResult

# What `check` reads, and what an LMS says of an attempt.
NOT_WORK = ("*.checks.json", "receipt.txt")


def students_own(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {
        name: content
        for name, content in files.items()
        if not any(fnmatch(PurePosixPath(name).name, pattern) for pattern in NOT_WORK)
    }


def work_digest(files: Mapping[str, bytes], limits: TextcatLimits) -> str:
    """The same for a notebook that has only been renamed, run or saved again."""
    parts = set()
    for name, content in students_own(files).items():
        try:
            cells = read_cells(name, content, limits) if is_notebook(name) else []
        except NeedsReview:
            cells = []
        texts = [(c.is_code, tidy(c.source), c.attachments or None) for c in cells if c.source]
        parts.add(digest_of(texts) if cells else hashlib.sha256(content).hexdigest())
    return digest_of(sorted(parts))[:16]


def bases_of(key: AnswerKey, work: RebuiltNotebook, result: NotebookResult) -> dict[str, str]:
    """For each cell that carries marks."""
    own = [cell for cell in work.cells if cell.own and cell.is_code and cell.role != "written"]
    unread = {name: hashlib.sha256(content).hexdigest() for name, content in work.unread.items()}
    helpers, files = [cell for cell in own if cell.role != "answer"], sorted(unread.values())
    modules = {PurePosixPath(n).stem: its for n, its in unread.items() if n.endswith(".py")}
    bases: dict[str, object] = {
        cell.id: ([tidy(each.source) for each in own], files)  # where the code could not be run
        for cell in key.master.cells
        if cell.role == "test"
    }
    for each in result.exercises:
        texts = [tidy(each.answer), *_helpers_of(each.answer, helpers)]
        imported = [its for name, its in modules.items() if name in "\n".join(texts)]
        bases[each.cell] = texts, imported if each.answer else files
    for id, text in result.written.items():
        bases[id] = tidy(text) if text else ([*map(tidy, other_prose(work.cells))], files)
    if work.edited:  # any mark may rest on them
        edits = [digest(content) for content in work.edited.values()]
        bases = {
            id: basis if result.written.get(id) else (basis, edits) for id, basis in bases.items()
        }
    return {id: digest_of(basis)[:16] for id, basis in bases.items()}


def _helpers_of(answer: str, helpers: list[Cell]) -> list[str]:
    """The student's further cells that define what the answer uses, however indirectly."""
    wanted, found = set(global_names(answer).reads) if helpers else set(), set()
    while new := [
        cell for cell in helpers if cell not in found and global_names(cell.source).binds & wanted
    ]:
        found.update(new)
        wanted.update(*(global_names(cell.source).reads for cell in new))
    return sorted(tidy(cell.source) for cell in found)
