"""Late penalties, by the course's policy, through nbgrader's own plugin."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

import sqlalchemy as sql
from nbgrader.api import Assignment, Gradebook, SubmittedNotebook
from nbgrader.plugins import BasePlugin, LateSubmissionPlugin
from traitlets import TraitError, Type
from traitlets.config import LoggingConfigurable

from autograde.common.errors import CourseError
from autograde.course.folder import Course
from autograde.course.gradebook import EXTENSIONS, NOTEBOOKS, QUIET, SUBMISSIONS
from autograde.course.people.groups import groups_in, teammates
from autograde.course.settings import CONFIG


class AssignLatePenalties(LoggingConfigurable):
    """Reads the setting of nbgrader's step of this name, which would load all of nbconvert."""

    plugin_class = Type(LateSubmissionPlugin, klass=BasePlugin).tag(config=True)


@dataclass(frozen=True)
class LateRules:
    """Those of one lesson."""

    policy: BasePlugin
    due: datetime | None
    extensions: dict[str, datetime]  # by student
    recorded: dict[str, timedelta]  # nbgrader's own, which hold unless we have granted another
    teammates: dict[str, list[str]] = field(default_factory=dict)

    def extension(self, student: str) -> timedelta | None:
        if not (until := self.extensions.get(student)):
            return self.recorded.get(student)
        return until - self.due if self.due and until > self.due else None

    def seconds_late(self, student: str, handed_in: datetime | None) -> float:
        if not (self.due and handed_in):
            return 0.0
        # A group hands in once, so it has the longest extension of any member.
        extensions = map(self.extension, self.teammates.get(student, [student]))
        late = handed_in - self.due - max(filter(None, extensions), default=timedelta())
        return max(late.total_seconds(), 0.0)

    def penalty(self, student: str, score: float, seconds_late: float) -> float | None:
        if not seconds_late:
            return None
        penalty = self.policy.late_submission_penalty(student, score, seconds_late)
        return None if penalty is None else float(min(max(penalty, 0), score))


def late_rules(course: Course, book: Gradebook, lesson: str) -> LateRules:
    if not (assignment := book.db.query(Assignment).filter_by(name=lesson).first()):
        return LateRules(late_policy(course), None, {}, {})
    rows = book.db.execute(EXTENSIONS.select().filter_by(lesson=lesson))
    extensions = {row.student_id: row.until for row in rows}
    recorded, mates = recorded_extensions(book, assignment), teammates(groups_in(book, lesson))
    return LateRules(late_policy(course), assignment.duedate, extensions, recorded, mates)


def recorded_extensions(book: Gradebook, assignment: Assignment) -> dict[str, timedelta]:
    extended = SUBMISSIONS.select().where(SUBMISSIONS.c.extension.is_not(None))
    rows = book.db.execute(extended.filter_by(assignment_id=assignment.id))
    return {row.student_id: row.extension for row in rows if row.extension}


def store_late_penalties(
    course: Course, book: Gradebook, lesson: str, only: str | None = None
) -> None:
    """For nbgrader's own pages and export. Ours work the penalty out when they read a mark."""
    if not (assignment := book.db.query(Assignment).filter_by(name=lesson).first()):
        return
    rules = late_rules(course, book, lesson)
    query = (
        sql.select(SUBMISSIONS, NOTEBOOKS.c.id.label("work"), NOTEBOOKS.c.late_submission_penalty)
        .outerjoin(NOTEBOOKS, NOTEBOOKS.c.assignment_id == SUBMISSIONS.c.id)
        .where(SUBMISSIONS.c.assignment_id == assignment.id)
        .where(SUBMISSIONS.c.student_id == only if only else sql.true())
    )
    for row in book.db.execute(query).all():
        if (extension := rules.extension(row.student_id)) != row.extension:
            book.db.execute(SUBMISSIONS.update().filter_by(id=row.id), {"extension": extension})
        penalty = None
        if row.work and (seconds := rules.seconds_late(row.student_id, row.timestamp)):
            score = sql.select(SubmittedNotebook.score).where(SubmittedNotebook.id == row.work)
            penalty = rules.penalty(row.student_id, book.db.scalar(score), seconds)
        if penalty != row.late_submission_penalty:
            its = NOTEBOOKS.update().filter_by(id=row.work)
            book.db.execute(its, {"late_submission_penalty": penalty})
    book.db.commit()


def late_policy(course: Course) -> BasePlugin:
    try:
        step = AssignLatePenalties(config=course.config, log=QUIET)
        return step.plugin_class(parent=step)
    except (TraitError, ImportError) as error:
        raise CourseError(
            f"The late policy in {course.root / CONFIG} has a fault: {error}"
        ) from error
