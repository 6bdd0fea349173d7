"""Copy extensions and late penalties into nbgrader's columns, for its own pages and export."""

import sqlalchemy as sql
from nbgrader.api import SubmittedNotebook

from autograde.course.people.due_dates import DueDates, seconds_late
from autograde.course.people.penalties import LatePolicy
from autograde.course.tables import ASSIGNMENTS, NOTEBOOKS, SUBMISSIONS


def copy_for_nbgrader(
    db: sql.Connection, dates: DueDates, policy: LatePolicy, only: str | None = None
) -> None:
    query = (
        sql.select(SUBMISSIONS, NOTEBOOKS.c.id.label("work"), NOTEBOOKS.c.late_submission_penalty)
        .join(ASSIGNMENTS, ASSIGNMENTS.c.id == SUBMISSIONS.c.assignment_id)
        .outerjoin(NOTEBOOKS, NOTEBOOKS.c.assignment_id == SUBMISSIONS.c.id)
        .where(ASSIGNMENTS.c.name == dates.lesson)
    )
    if only is not None:
        query = query.where(SUBMISSIONS.c.student_id == only)
    for row in db.execute(query).all():
        until = dates.extensions.get(row.student_id)
        if until:
            extension = until - dates.due if dates.due and until > dates.due else None
            if extension != row.extension:
                db.execute(SUBMISSIONS.update().filter_by(id=row.id), {"extension": extension})
        penalty, late = None, seconds_late(row.timestamp, dates.of(row.student_id))
        if row.work and late:
            score = db.scalar(sql.select(SubmittedNotebook.score).filter_by(id=row.work))
            penalty = policy.penalty(row.student_id, score or 0, late)
        if penalty != row.late_submission_penalty:
            its = NOTEBOOKS.update().filter_by(id=row.work)
            db.execute(its, {"late_submission_penalty": penalty})
