"""Remember which cells were answers, to notice one that loses its label and keeps its text."""

from autograde.common.digests import digest_of
from autograde.course.folder import Course
from autograde.course.gate.leaks import letters_of, lines_of
from autograde.course.gate.withheld import SplitCell
from autograde.course.gradebook import transaction
from autograde.course.tables import COURSE_FACTS, course_fact, put_row

FACT = "answer_cells"  # by lesson and cell id: a digest of each line that was withheld


def remember_answers(course: Course, lesson: str, cells: list[SplitCell]) -> None:
    answers = {}
    for cell in cells:
        if cell.labels.get("solution") and cell.id:
            lines = lines_of("\n".join(cell.regions), cell.is_code)
            answers[cell.id] = sorted(_digest(x) for x in lines if x not in letters_of(cell.shown))
    with transaction(course) as db:
        known = course_fact(db, FACT) or {}
        now = known | {lesson: known.get(lesson, {}) | answers}
        if now != known:
            put_row(db, COURSE_FACTS, {"name": FACT}, value=now)


def former_answers(course: Course, lesson: str, cells: list[SplitCell]) -> list[SplitCell]:
    """Return the cells that show most of what they withheld. Read-only ones are meant to."""
    with transaction(course) as db:
        known = (course_fact(db, FACT) or {}).get(lesson, {})
    found = []
    for cell in cells:
        labels = {name for name in ("solution", "grade", "task", "locked") if cell.labels.get(name)}
        if "solution" in labels or labels == {"locked"} or not known.get(cell.id):
            continue
        shown = set(map(_digest, lines_of(cell.shown, cell.is_code)))
        if len(shown.intersection(known[cell.id])) >= len(known[cell.id]) / 2:
            found.append(cell)
    return found


def _digest(line: str) -> str:
    return digest_of(line)[:8]
