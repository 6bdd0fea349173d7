"""Change a rubric that is in use, and with it every mark that was made of its items."""

import math
from dataclasses import astuple, dataclass

import sqlalchemy as sql

from autograde.common.digests import digest_of
from autograde.common.errors import ClashError, CourseError
from autograde.course.history import history_of, last_change, log_change
from autograde.course.marks.by_hand import MarkedAnswer, by_rubric, lock_grades, read_answer
from autograde.course.marks.questioned import keep_questioned
from autograde.course.marks.rubric import Item, store_rubric, stored_rubric
from autograde.course.tables import GRADES, TICKS


@dataclass(frozen=True)
class RubricChange:
    masters: list[Item]  # the rubric, until one is stored
    seen: str  # the digest of the rubric that the change was made from
    items: list[Item]
    agreed: int = 0  # how many marks the person has agreed to change


class MarksWouldChangeError(CourseError):
    """The rubric was not changed, and will be if a person agrees to the number of marks."""

    def __init__(self, count: int) -> None:
        marks = "1 mark that is" if count == 1 else f"{count} marks that are"
        super().__init__(f"This will change {marks} already given.")
        self.count = count


def change_rubric(db: sql.Connection, cell: str, change: RubricChange, who: str) -> int:
    """Replace a question's rubric, and return how many marks changed."""
    lock_grades(db, GRADES.c.cell_id == cell)
    before, items = stored_rubric(db, cell) or change.masters, change.items
    if digest_of(before) != change.seen:
        raise ClashError(f"The rubric has changed since you saw it.{last_change(db, cell)}")
    if not items or not all(math.isfinite(item.worth) for item in items):
        raise CourseError("A rubric needs at least one item, and each a number of marks.")
    changed = _marks_that_change(db, cell, items)
    if changed and len(changed) != change.agreed:
        raise MarksWouldChangeError(len(changed))
    store_rubric(db, cell, items)
    was, now = {"rubric": list(map(astuple, before))}, {"rubric": list(map(astuple, items))}
    log_change(db, cell, who, was, now)
    for answer, mark in changed:
        db.execute(GRADES.update().filter_by(id=answer.grade), {"manual_score": mark})
        db.execute(TICKS.update().filter_by(grade_id=answer.grade), {"score": mark})
        old, new = {"mark": answer.marking.mark}, {"mark": mark}
        log_change(db, answer.grade, who, old, new, "The rubric changed.")
        if answer.questioned:
            keep_questioned(db, answer.notebook, answer.name, mark)
    return len(changed)


def _marks_that_change(
    db: sql.Connection, cell: str, items: list[Item]
) -> list[tuple[MarkedAnswer, float]]:
    """Return each answer whose ticks come to another mark under `items`, with that mark."""
    ticked = sql.select(TICKS.c.grade_id).join(GRADES, GRADES.c.id == TICKS.c.grade_id)
    found = []
    for grade in db.scalars(ticked.where(GRADES.c.cell_id == cell)).all():
        answer = read_answer(db, grade)
        given = answer.marking
        mark = by_rubric(items, given.ticked, given.adjustment, answer.points)
        if given.ticked and mark != given.mark:
            found.append((answer, mark))
    return found


def earlier_rubric(db: sql.Connection, cell: str) -> list[Item] | None:
    """Return a question's rubric as it was before its last change, if it has had one."""
    changes = history_of(db, [cell])
    return [Item(*entry) for entry in changes[0].was["rubric"]] if changes else None
