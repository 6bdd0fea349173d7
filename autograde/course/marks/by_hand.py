"""What a person says of one answer. nbgrader's own rows hold it, so Formgrader shows the same."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import sqlalchemy as sql

from autograde.common.digests import digest_of
from autograde.common.errors import ClashError, CourseError
from autograde.course.history import last_change, log_change
from autograde.course.marks.questioned import awaits_second_look, update_flag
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


@dataclass(frozen=True)
class Marking:
    mark: float | None = None  # in place of the automatic one
    extra_credit: float | None = None
    comment: str = ""
    # Rubric items' ids. That of a removed item stays and counts for nothing, so that the removal
    # can be undone.
    ticked: tuple[str, ...] = ()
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
    answer_marked: str | None = None  # the answer that a questioned mark was given for

    @property
    def version(self) -> str:
        """Return a digest of all that a marker sees of this answer."""
        basis = self.result.bases.get(self.name)
        return digest_of(
            self.grade, astuple(self.marking), self.points, self.automatic, self.questioned, basis
        )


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
    changed = row.changed_answers or {}
    questioned = awaits_second_look(row.name, row, changed)
    return MarkedAnswer(
        *(grade, row.notebook_id, row.cell_id, row.name, row.student_id, row.points),
        automatic=row.auto_score,
        marking=Marking(row.manual_score, row.extra_credit, comment, *made_up),
        result=result,
        comment_rows=[each.id for each in comments],
        questioned=questioned,
        answer_marked=changed[row.name]["answer"] if questioned else None,
    )


def by_rubric(
    items: Sequence[Item], ticked: Sequence[str], adjustment: float, points: float
) -> float:
    total = sum(item.worth for item in items if item.id in ticked) + adjustment
    return round(min(max(total, 0), points), 4)


def claim_answer(db: sql.Connection, grade: str, seen: str) -> MarkedAnswer:
    """Return an answer, and lock it until `db` commits. `seen` is its expected version."""
    lock_grades(db, GRADES.c.id == grade)
    answer = read_answer(db, grade)
    if answer.version != seen:
        raise ClashError(
            f"This answer or its mark has changed since you opened it.{last_change(db, grade)}"
        )
    return answer


def lock_grades(db: sql.Connection, grades: Any) -> None:
    """Make other markers of these grades wait until `db` commits."""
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
    db: sql.Connection,
    answer: MarkedAnswer,
    masters: list[Item],
    rubric_seen: str,
    given: Marking,
    who: str,
) -> None:
    """Save what a marker gave, as they saw it. `rubric_seen` is the digest of their rubric."""
    items = stored_rubric(db, answer.cell)
    if items is None:
        items = masters
        store_rubric(db, answer.cell, items)
    if not given.ticked:
        save_marking(db, answer, replace(given, adjustment=0), who)
        return
    if digest_of(items) != rubric_seen:
        raise ClashError(f"The rubric has changed since you saw it.{last_change(db, answer.cell)}")
    known = dict.fromkeys([*(item.id for item in items), *answer.marking.ticked])
    ticked = tuple(id for id in known if id in given.ticked)
    mark = by_rubric(items, ticked, given.adjustment, answer.points)
    if given.mark is not None and not math.isclose(given.mark, mark, abs_tol=0.001):
        raise ClashError(f"Your ticks come to {mark:g}, and not to {given.mark:g}.")
    save_marking(db, answer, replace(given, mark=mark, ticked=ticked), who)
