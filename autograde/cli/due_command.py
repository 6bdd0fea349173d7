"""The command for due dates and extensions."""

from typing import Annotated

import typer

from autograde.cli.console import CoursePath, Lessons, console, printable
from autograde.common.errors import CourseError


def due(
    course: CoursePath,
    lessons: Lessons = None,
    at: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="The due date, like '2027-02-05 17:00 Europe/Paris'."),
    ] = None,
    student: Annotated[
        str | None, typer.Option(metavar="ID", help="For this student alone: an extension.")
    ] = None,
    clear: Annotated[
        bool, typer.Option("--clear", help="Remove the due date, or the student's extension.")
    ] = False,
) -> None:
    """Show or set due dates and extensions. Late penalties follow at once, with no regrade."""
    from autograde.actions.scheduling import set_due_date, set_extension
    from autograde.common import times
    from autograde.course.folder import open_course
    from autograde.course.gradebook import transaction
    from autograde.course.people.due_dates import read_due_dates
    from autograde.course.people.penalties import late_policy

    changing = at is not None or clear
    if at is not None and clear:
        raise CourseError("Give --at or --clear, not both.")
    if student is not None and not changing:
        raise CourseError("--student needs --at to grant an extension, or --clear to withdraw it.")
    if changing and not lessons:
        raise CourseError("Say which lesson, as in `--lesson 1`.")
    opened = open_course(course)
    chosen, policy = [each.id for each in opened.lessons(lessons or [])], late_policy(opened)
    moment = None if at is None else times.read_deadline(at, opened.zone_name)
    zone = moment.tzinfo if moment and moment.tzinfo else opened.zone
    if changing:
        when = times.stored(moment) if moment else None
        for lesson in chosen:
            if student is None:
                set_due_date(opened, lesson, when)
            else:
                set_extension(opened, lesson, student, when)
    with transaction(opened) as db:
        found = [read_due_dates(db, lesson) for lesson in chosen]
    for dates in found:
        text = f"due {times.shown(dates.due, zone)}" if dates.due else "no due date"
        console.print(f"{dates.lesson}: {text}")
        for id, until in sorted((dates.extensions | dates.extended()).items()):
            why = "" if until == dates.extensions.get(id) else ", with their group"
            console.print(printable(f"  {id}: extended to {times.shown(until, zone)}{why}"))
    console.print(f"Late work loses {policy}.")
