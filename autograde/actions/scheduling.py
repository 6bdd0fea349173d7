"""Set due dates and extensions. All times here are UTC."""

from datetime import datetime

import sqlalchemy as sql

from autograde.common import times
from autograde.common.errors import ClashError, CourseError
from autograde.common.front_end import either
from autograde.course.changing import short_action
from autograde.course.folder import Course
from autograde.course.history import Edit, last_change, subject
from autograde.course.people.due_dates import (
    DueDates,
    read_due_dates,
    store_due_date,
    store_extension,
)
from autograde.course.people.enrolment import require_student
from autograde.course.tables import ASSIGNMENTS


def set_due_date(
    course: Course, lesson: str, due: datetime | None, who: str = "", *, seen: str | None = None
) -> None:
    """Set the class's due date. None removes it. `seen` is the `date_version` that was shown."""
    found = course.catalogue().find(lesson)
    with short_action(course, who, [found]) as edit:
        dates = _dates(edit, found.id)
        _require_as_seen(edit, subject(found.id, ""), "due date", dates.due, seen)
        store_due_date(edit, dates, due)


def set_extension(
    course: Course,
    lesson: str,
    student: str,
    until: datetime | None,
    who: str = "",
    *,
    seen: str | None = None,
) -> None:
    """Give one student, and so their group, a later due date. None removes it."""
    found = course.catalogue().find(lesson)
    with short_action(course, who, [found]) as edit:
        dates, student = _dates(edit, found.id), require_student(edit, student)
        granted = dates.extensions.get(student)
        _require_as_seen(edit, subject(found.id, student), "extension", granted, seen)
        if until and not dates.due:
            raise CourseError(f"{found.id} has no due date to extend. Set one for the class first.")
        if until and dates.due and until <= dates.due:
            raise CourseError(
                f"That is no later than the class's due date, {times.shown(dates.due, course.zone)}"
                ". Give a later time, or clear the extension."
            )
        store_extension(edit, dates, student, until)


def date_version(date: datetime | None) -> str:
    """Return the text by which a form says which date it showed."""
    return date.isoformat() if date else "none"


def _require_as_seen(
    edit: Edit, about: str, what: str, date: datetime | None, seen: str | None
) -> None:
    if seen not in (None, date_version(date)):
        now = f"is {times.shown(date, edit.course.zone)}" if date else "has been cleared"
        said = f"The {what} {now}, which this page did not show."
        raise ClashError(said + last_change(edit.db, about, what), date_version(date))


def _dates(edit: Edit, lesson: str) -> DueDates:
    if not edit.db.scalar(sql.select(ASSIGNMENTS.c.id).filter_by(name=lesson)):
        raise CourseError(
            f"{lesson} is not in the gradebook. "
            + either(
                command=f"Run `textcat build {edit.course.root}` first.", desk="Release it first."
            )
        )
    return read_due_dates(edit.db, lesson)
