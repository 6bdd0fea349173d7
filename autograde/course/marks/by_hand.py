"""What a person says of one answer. nbgrader's own rows hold it, so Formgrader shows the same."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sql

from autograde.common.digests import digest_of
from autograde.common.errors import CourseError
from autograde.course.history import log_change
from autograde.course.marks.questioned import awaits_second_look, keep_questioned, update_flag
from autograde.course.marks.rubric import Item, store_rubric, stored_rubric
from autograde.course.tables import (
    CELLS,
    COMMENTS,
    GRADES,
    NOTEBOOKS,
    RESULTS,
    SUBMISSIONS,
    TASKS,
    TESTS,
    TICKS,
)
from autograde.grading.result import NotebookResult

LONGEST_COMMENT = 20_000
GRADE = (
    sql.select(GRADES, CELLS.c.name, SUBMISSIONS.c.student_id, RESULTS.c.result)
    .add_columns(sql.func.coalesce(TESTS.c.max_score, TASKS.c.max_score).label("points"))
    .add_columns(RESULTS.c.changed_answers, TICKS.c.ticked, TICKS.c.adjustment, TICKS.c.score)
    .select_from(GRADES)
    .join(CELLS, CELLS.c.id == GRADES.c.cell_id)
    .join(NOTEBOOKS, NOTEBOOKS.c.id == GRADES.c.notebook_id)
    .join(SUBMISSIONS, SUBMISSIONS.c.id == NOTEBOOKS.c.assignment_id)
    .outerjoin(TESTS, TESTS.c.id == CELLS.c.id)
    .outerjoin(TASKS, TASKS.c.id == CELLS.c.id)
    .outerjoin(RESULTS, RESULTS.c.notebook_id == NOTEBOOKS.c.id)
    .outerjoin(TICKS, TICKS.c.grade_id == GRADES.c.id)
    .where(GRADES.c.id == sql.bindparam("grade"))
)


class ClashError(CourseError):
    """What was to be changed is no longer as the marker saw it."""


@dataclass(frozen=True)
class Marking:
    mark: float | None = None  # in place of the automatic one
    extra_credit: float | None = None
    comment: str = ""
    ticked: tuple[str, ...] = ()  # rubric items' ids
    adjustment: float = 0  # to their sum


@dataclass(frozen=True)
class MarkedAnswer:
    grade: str  # its id in the gradebook, which tells a marker nothing
    notebook: str  # the submitted notebook's id
    cell: str  # the question's id
    name: str  # the cell's, in the master
    student: str
    points: float
    automatic: float | None
    marking: Marking
    result: NotebookResult
    comment_rows: list[str]
    questioned: bool  # the answer has changed since it was marked

    @property
    def version(self) -> str:
        """Return a digest of what a marker sees, apart from the worth of the ticked items."""
        given = self.marking
        mark = (given.ticked, given.adjustment) if given.ticked else given.mark
        return digest_of(mark, given.extra_credit, given.comment, self.result.bases.get(self.name))


def read_answer(db: sql.Connection, grade: str) -> MarkedAnswer:
    if not (row := db.execute(GRADE, {"grade": grade}).first()):
        raise CourseError("That answer is no longer in the gradebook.")
    result = NotebookResult.from_json(row.result) if row.result else NotebookResult()
    places = sql.select(COMMENTS).join(CELLS, CELLS.c.id == COMMENTS.c.cell_id)
    places = places.where(COMMENTS.c.notebook_id == row.notebook_id).order_by(CELLS.c.name)
    comments = db.execute(places.where(CELLS.c.name.in_(result.comment_cells(row.name)))).all()
    comment = "\n\n".join(each.manual_comment for each in comments if each.manual_comment)
    made_of_ticks = row.score is not None and row.score == row.manual_score
    made_up = (tuple(row.ticked), row.adjustment) if made_of_ticks else ((), 0)
    return MarkedAnswer(
        *(grade, row.notebook_id, row.cell_id, row.name, row.student_id, row.points),
        automatic=row.auto_score,
        marking=Marking(row.manual_score, row.extra_credit, comment, *made_up),
        result=result,
        comment_rows=[each.id for each in comments],
        questioned=awaits_second_look(row.name, row, row.changed_answers or {}),
    )


def by_rubric(
    items: Sequence[Item], ticked: Sequence[str], adjustment: float, points: float
) -> float:
    total = sum(item.worth for item in items if item.id in ticked) + adjustment
    return round(min(max(total, 0), points), 4)


def claim_answer(db: sql.Connection, grade: str, seen: str) -> MarkedAnswer:
    """Return an answer, and lock it until `db` commits. `seen` is its expected version."""
    _lock(db, GRADES.c.id == grade)
    if (answer := read_answer(db, grade)).version != seen:
        raise ClashError("This answer or its mark has changed since you opened it.")
    return answer


def _lock(db: sql.Connection, grades: Any) -> None:
    db.execute(GRADES.update().where(grades).values(extra_credit=GRADES.c.extra_credit))


def save_marking(
    db: sql.Connection, answer: MarkedAnswer, new: Marking, who: str, reason: str = ""
) -> None:
    """Save a person's mark and comment. This also confirms a mark that was questioned."""
    if new.mark is not None and not 0 <= new.mark <= answer.points:
        raise CourseError(f"A mark is from 0 to {answer.points:g}. Give more as extra credit.")
    if not (math.isfinite(new.extra_credit or 0) and (new.extra_credit or 0) >= 0):
        raise CourseError("Extra credit is a number, 0 or more.")
    if len(new.comment) > LONGEST_COMMENT:
        raise CourseError(f"A comment can have {LONGEST_COMMENT:,} characters at most.")
    if new.comment != answer.marking.comment:
        if not answer.comment_rows:
            raise CourseError("This part has no place for a comment.")
        for row in answer.comment_rows:
            text = new.comment if row == answer.comment_rows[0] else ""
            db.execute(COMMENTS.update().filter_by(id=row), {"manual_comment": text or None})
    waiting = new.mark is None and answer.automatic is None
    db.execute(
        GRADES.update().filter_by(id=answer.grade),
        {"manual_score": new.mark, "extra_credit": new.extra_credit, "needs_manual_grade": waiting},
    )
    db.execute(TICKS.delete().filter_by(grade_id=answer.grade))
    if new.ticked:
        made_up = {"ticked": new.ticked, "adjustment": new.adjustment, "score": new.mark}
        db.execute(TICKS.insert(), {"grade_id": answer.grade, **made_up})
    if answer.questioned and not reason:
        reason = "Confirmed after the change."
    log_marking(db, answer, new, who, reason)
    update_flag(db, answer.notebook, settled=answer.name)


def log_marking(
    db: sql.Connection, before: MarkedAnswer, after: Marking, who: str, reason: str
) -> None:
    def parts(marking: Marking) -> dict[str, Any]:
        return {
            "mark": marking.mark,
            "extra credit": marking.extra_credit,
            "comment": marking.comment,
            "rubric items": ", ".join(marking.ticked),
        }

    log_change(db, before.grade, who, parts(before.marking), parts(after), reason)


def tick_answer(
    db: sql.Connection, answer: MarkedAnswer, masters: list[Item], given: Marking, who: str
) -> None:
    """Save a marker's ticks, and work out the mark from the rubric as it now stands."""
    if (items := stored_rubric(db, answer.cell)) is None:
        store_rubric(db, answer.cell, items := masters)
    if not set(given.ticked) <= {item.id for item in items}:
        raise ClashError("An item that you ticked has been removed from the rubric.")
    ticked = tuple(item.id for item in items if item.id in given.ticked)
    mark = by_rubric(items, ticked, given.adjustment, answer.points) if ticked else given.mark
    extra, adjustment = answer.marking.extra_credit, given.adjustment if ticked else 0
    save_marking(db, answer, Marking(mark, extra, given.comment, ticked, adjustment), who)


def change_rubric(
    db: sql.Connection, cell: str, masters: list[Item], seen: str, items: list[Item], who: str
) -> int:
    """Replace a rubric, and return how many marks changed. `seen` is the old one's digest."""
    _lock(db, GRADES.c.cell_id == cell)
    if digest_of(stored_rubric(db, cell) or masters) != seen:
        raise ClashError("Someone else has changed the rubric.")
    if not items or not all(math.isfinite(item.worth) for item in items):
        raise CourseError("A rubric needs at least one item, and each a number of marks.")
    store_rubric(db, cell, items)
    ticked = sql.select(TICKS.c.grade_id).join(GRADES, GRADES.c.id == TICKS.c.grade_id)
    changed, ids = 0, {item.id for item in items}
    for grade in db.scalars(ticked.where(GRADES.c.cell_id == cell)).all():
        answer = read_answer(db, grade)
        old = answer.marking
        mark = by_rubric(items, old.ticked, old.adjustment, answer.points)
        if old.ticked and (mark != old.mark or not ids.issuperset(old.ticked)):
            kept = [id for id in old.ticked if id in ids]
            db.execute(GRADES.update().filter_by(id=grade), {"manual_score": mark})
            db.execute(TICKS.update().filter_by(grade_id=grade), {"score": mark, "ticked": kept})
            log_change(db, grade, who, {"mark": old.mark}, {"mark": mark}, "The rubric changed.")
            changed += mark != old.mark
            if answer.questioned:
                keep_questioned(db, answer.notebook, answer.name, mark)
    return changed
