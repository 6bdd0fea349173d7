"""Set due dates and extensions. All times here are UTC."""

from datetime import datetime

import sqlalchemy as sql

from autograde.common import times
from autograde.common.errors import CourseError
from autograde.course.changing import short_action
from autograde.course.folder import Course
from autograde.course.history import Edit
from autograde.course.people.due_dates import (
    DueDates,
    read_due_dates,
    store_due_date,
    store_extension,
)
from autograde.course.people.enrolment import require_student
from autograde.course.tables import ASSIGNMENTS


def set_due_date(course: Course, lesson: str, due: datetime | None, who: str = "") -> None:
    """Set the class's due date. None removes it."""
    found = course.catalogue().find(lesson)
    with short_action(course, who, [found]) as edit:
        store_due_date(edit, _dates(edit, found.id), due)


def set_extension(
    course: Course, lesson: str, student: str, until: datetime | None, who: str = ""
) -> None:
    """Give one student, and so their group, a later due date. None removes it."""
    found = course.catalogue().find(lesson)
    with short_action(course, who, [found]) as edit:
        dates, student = _dates(edit, found.id), require_student(edit, student)
        if until and not dates.due:
            raise CourseError(f"{found.id} has no due date to extend. Set one for the class first.")
        if until and dates.due and until <= dates.due:
            raise CourseError(
                f"That is no later than the class's due date, {times.shown(dates.due, course.zone)}"
                ". Give a later time, or clear the extension."
            )
        store_extension(edit, dates, student, until)


def _dates(edit: Edit, lesson: str) -> DueDates:
    if not edit.db.scalar(sql.select(ASSIGNMENTS.c.id).filter_by(name=lesson)):
        raise CourseError(
            f"{lesson} is not in the gradebook. Run `textcat build {edit.course.root}` first."
        )
    return read_due_dates(edit.db, lesson)
