"""Keep what was decided about one student's total: an adjustment, or an excusal."""

from dataclasses import asdict, dataclass, field

import sqlalchemy as sql

from autograde.course.history import Edit
from autograde.course.tables import ADJUSTMENTS, EXCUSALS


@dataclass(frozen=True)
class Adjustment:
    points: float
    reason: str  # as it was typed
    group: str = ""  # that the student was in at the time
    out_of: float | None = None  # the lesson's points at the time, if they are known
    may_pass_maximum: bool = False  # a person has confirmed that
    # The `work_of` the attempt that it was made for. None is listed if there was no work yet.
    works: list[str] = field(default_factory=list)


def read_adjustments(db: sql.Connection, lesson: str) -> dict[str, Adjustment]:
    rows = db.execute(ADJUSTMENTS.select().filter_by(lesson=lesson))
    return {row.student_id: Adjustment(**row.details) for row in rows}


def store_adjustment(edit: Edit, lesson: str, student: str, new: Adjustment | None) -> None:
    """Replace a student's adjustment. None clears it."""
    old = read_adjustments(edit.db, lesson).get(student)
    whose = {"lesson": lesson, "student_id": student}
    edit.db.execute(ADJUSTMENTS.delete().filter_by(**whose))
    if new:
        edit.db.execute(ADJUSTMENTS.insert(), whose | {"details": asdict(new)})
    was, now = old.points if old else None, new.points if new else None
    edit.log(lesson, student, "adjustment", was, now, new.reason if new else "")


def read_excusals(db: sql.Connection, lesson: str) -> dict[str, str]:
    """Return the reason for each student who is excused."""
    rows = db.execute(EXCUSALS.select().filter_by(lesson=lesson))
    return {row.student_id: row.reason for row in rows}


def store_excusal(edit: Edit, lesson: str, student: str, reason: str | None) -> None:
    """Excuse a student for `reason`. None withdraws the excusal."""
    was = student in read_excusals(edit.db, lesson)
    whose = {"lesson": lesson, "student_id": student}
    edit.db.execute(EXCUSALS.delete().filter_by(**whose))
    if reason is not None:
        edit.db.execute(EXCUSALS.insert(), whose | {"reason": reason})
    words = {True: "yes", False: "no"}
    edit.log(lesson, student, "excused", words[was], words[reason is not None], reason or "")
