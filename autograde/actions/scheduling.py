"""Set due dates and extensions. All times here are UTC."""

from datetime import datetime

import sqlalchemy as sql

from autograde.common import times
from autograde.common.errors import CourseError
from autograde.course.changing import changing
from autograde.course.folder import Course
from autograde.course.history import Edit
from autograde.course.people.due_dates import (
    DueDates,
    read_due_dates,
    store_due_date,
    store_extension,
)
from autograde.course.people.enrolment import add_students
from autograde.course.people.roster import read_roster
from autograde.course.tables import ASSIGNMENTS


def set_due_date(course: Course, lesson: str, due: datetime | None, who: str = "") -> None:
    """Set the class's due date. None removes it."""
    with changing(course, who, course.lessons([lesson])) as edit:
        store_due_date(edit, _dates(edit, lesson), due)


def set_extension(
    course: Course, lesson: str, student: str, until: datetime | None, who: str = ""
) -> None:
    """Give one student, and so their group, a later due date. None removes it."""
    with changing(course, who, course.lessons([lesson])) as edit:
        dates, student = _dates(edit, lesson), read_roster(course, edit.db).require(student)
        if until and not dates.due:
            raise CourseError(f"{lesson} has no due date to extend. Set one for the class first.")
        if until and dates.due and until <= dates.due:
            raise CourseError(
                f"That is no later than the class's due date, {times.shown(dates.due, course.zone)}"
                ". Give a later time, or clear the extension."
            )
        add_students(edit, [student])
        store_extension(edit, dates, student, until)


def _dates(edit: Edit, lesson: str) -> DueDates:
    if not edit.db.scalar(sql.select(ASSIGNMENTS.c.id).filter_by(name=lesson)):
        raise CourseError(
            f"{lesson} is not in the gradebook. Run `textcat build {edit.course.root}` first."
        )
    return read_due_dates(edit.db, lesson)
