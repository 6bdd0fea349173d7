"""Answer the question "when was it due?". All times here are UTC."""

from dataclasses import dataclass, field
from datetime import datetime

import sqlalchemy as sql

from autograde.course.history import Edit
from autograde.course.people.groups import groups_in, teammates
from autograde.course.tables import ASSIGNMENTS, EXTENSIONS, SUBMISSIONS


@dataclass(frozen=True)
class DueDates:
    """Those of one lesson."""

    lesson: str
    due: datetime | None  # for the class
    extensions: dict[str, datetime] = field(default_factory=dict)  # as granted, by student
    teammates: dict[str, list[str]] = field(default_factory=dict)

    def of(self, student: str) -> datetime | None:
        """Return a student's due date. A group has the longest extension of any member."""
        if self.due is None:
            return None
        members = self.teammates.get(student, [student])
        return max(self.due, *(self.extensions.get(id, self.due) for id in members))

    def extended(self) -> dict[str, datetime]:
        """Return the due date of each student who has more time than the class."""
        students = set(self.extensions)
        for id in self.extensions:
            students.update(self.teammates.get(id, []))
        dates = {id: self.of(id) for id in sorted(students)}
        return {id: date for id, date in dates.items() if date and date != self.due}


def seconds_late(handed_in: datetime | None, due: datetime | None) -> float:
    """Return how late work is. It is not late if either time is unknown."""
    if handed_in is None or due is None:
        return 0.0
    return max((handed_in - due).total_seconds(), 0.0)


def read_due_dates(db: sql.Connection, lesson: str) -> DueDates:
    assignment = db.execute(ASSIGNMENTS.select().filter_by(name=lesson)).first()
    due = assignment.duedate if assignment else None
    extensions = {}
    if assignment and due:  # nbgrader's own API grants an extension on the submission
        extended = SUBMISSIONS.select().where(SUBMISSIONS.c.extension.is_not(None))
        for row in db.execute(extended.filter_by(assignment_id=assignment.id)):
            if row.extension:
                extensions[row.student_id] = due + row.extension
    for row in db.execute(EXTENSIONS.select().filter_by(lesson=lesson)):
        extensions[row.student_id] = row.until
    mates = teammates(groups_in(db, lesson))
    return DueDates(lesson, due, dict(sorted(extensions.items())), mates)


def store_due_date(edit: Edit, dates: DueDates, due: datetime | None) -> None:
    edit.db.execute(ASSIGNMENTS.update().filter_by(name=dates.lesson), {"duedate": due})
    edit.log(dates.lesson, "", "due date", dates.due, due)


def store_extension(
    edit: Edit, dates: DueDates, student: str, until: datetime | None, why: str = ""
) -> None:
    """Replace a student's extension. None removes it."""
    whose = {"lesson": dates.lesson, "student_id": student}
    edit.db.execute(EXTENSIONS.delete().filter_by(**whose))
    if until:
        edit.db.execute(EXTENSIONS.insert(), whose | {"until": until})
    clear_nbgraders_extension(edit.db, dates.lesson, student)
    edit.log(dates.lesson, student, "extension", dates.extensions.get(student), until, why)


def clear_nbgraders_extension(db: sql.Connection, lesson: str, student: str) -> None:
    """Clear the copy on the submission, which would pass for one that nbgrader had granted."""
    assignment = sql.select(ASSIGNMENTS.c.id).filter_by(name=lesson).scalar_subquery()
    theirs = SUBMISSIONS.update().filter_by(assignment_id=assignment, student_id=student)
    db.execute(theirs, {"extension": None})
