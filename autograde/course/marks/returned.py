"""Keep who has been given their feedback, and tell whether it still matches their mark."""

from collections.abc import Iterable

import sqlalchemy as sql

from autograde.common.digests import digest_of
from autograde.course.history import Edit
from autograde.course.marks.mark import LessonMark
from autograde.course.tables import RETURNS, put_row


def returned_to(db: sql.Connection, lesson: str, marks: Iterable[LessonMark]) -> set[str]:
    given = {
        row.student_id: row.gist for row in db.execute(RETURNS.select().filter_by(lesson=lesson))
    }
    had_some = (mark for mark in marks if mark.student.id in given)
    return {mark.student.id for mark in had_some if given[mark.student.id] == _gist(mark)}


def record_return(edit: Edit, marks: Iterable[LessonMark]) -> None:
    for mark in marks:
        whose = {"lesson": mark.lesson, "student_id": mark.student.id}
        put_row(edit.db, RETURNS, whose, gist=_gist(mark))
        edit.log_event(mark.lesson, mark.student.id, "Feedback was returned.")


def _gist(mark: LessonMark) -> str:
    """Return a digest of what feedback says. It is stored, so a stored course pins its form."""
    parts = [(id, cell.score, cell.comment, cell.earned) for id, cell in mark.cells.items()]
    return digest_of(mark.score, parts, mark.result and mark.result.bases)[:16]
