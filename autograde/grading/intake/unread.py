"""Work that the grader can't mark, or can't see. It is never taken for no work at all."""

import keyword
import re
from collections.abc import Sequence
from itertools import pairwise

from autograde.common.reasons import Reason, reason
from autograde.grading.intake.rebuild import Cell, RebuiltNotebook

ARCHIVES = (".zip", ".7z", ".rar", ".tar", ".gz", ".tgz", ".bz2", ".xz")
WORDS = re.compile(r"(?<!\w)(?:[^\W\d_]+(?:['’][a-z]+)?[,.;:]? ){4,}[^\W\d_]+")
UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{8}")  # scripts with no spaces between words


def listed(names: Sequence[str]) -> str:
    first = ", ".join(names[:5])
    return f"{first} and {len(names) - 5} more" if len(names) > 5 else first


def answer_elsewhere(names: Sequence[str], work: RebuiltNotebook) -> Reason | None:
    """Say which files may hold the answer to a blank exercise that defines `names`."""
    defines = re.compile("|".join(rf"\bdef {name}\b|\b{name} ?=" for name in names).encode())
    nothing = not any(cell.own and cell.is_code and cell.source.strip() for cell in work.cells)
    holders = [
        name
        for name, content in work.unread.items()
        if nothing or name.lower().endswith(ARCHIVES) or defines.search(content)
    ]
    return reason("answer_elsewhere", names=listed(holders)) if holders else None


def written_answers(work: RebuiltNotebook) -> dict[str, str | None]:
    """By cell: its text; "" if the answer may be elsewhere; None if there is none."""
    places = [(cell.master, cell) for cell in work.cells if cell.master and cell.role == "written"]
    texts = {ours.id: cell.source for ours, cell in places if cell.own and cell.source.strip()}
    elsewhere = len(texts) < len(places) and bool(work.unread or other_prose(work.cells))
    return {
        ours.id: texts.get(ours.id, "" if elsewhere or ours.is_task else None) for ours, _ in places
    }


def other_prose(cells: list[Cell]) -> list[str]:
    """The student's cells, outside the written answers, that could hold one."""
    found = []
    for above, cell in zip([None, *cells], cells):
        if not cell.own or cell.role == "written" or not cell.source.strip():
            continue
        below_question = above and above.role == "written" and cell.role == "added"
        if not cell.is_code or below_question or _has_sentences(cell):
            found.append(cell.source)
    return found


def _has_sentences(cell: Cell) -> bool:
    """In a string or a comment. Code itself never has two plain words side by side."""
    lines = cell.source.splitlines()
    if cell.master:
        given = {*cell.master.source.splitlines(), *cell.master.blank.splitlines()}
        lines = [line for line in lines if line not in given]
    if cell.role == "answer":  # inside a function, they explain the code
        lines = [line for line in lines if not line[:1].isspace()]
    text = "\n".join(line[:2000] for line in lines)
    return bool(UNSPACED.search(text)) or any(
        one.isalpha() and not keyword.iskeyword(one) and not keyword.iskeyword(other)
        for run in WORDS.findall(text)
        for one, other in pairwise(run.split())
    )
