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
    from nbgrader.plugins import LateSubmissionPlugin

    from autograde.common import times
    from autograde.course.folder import open_course
    from autograde.course.people import due_dates
    from autograde.course.people.penalties import late_policy
    from autograde.late import PerDay

    changing = at is not None or clear
    if at is not None and clear:
        raise CourseError("Give --at or --clear, not both.")
    if student is not None and not changing:
        raise CourseError("--student needs --at to grant an extension, or --clear to withdraw it.")
    if changing and not lessons:
        raise CourseError("Say which lesson, as in `--lesson 1`.")
    opened = open_course(course)
    chosen, policy = [each.id for each in opened.lessons(lessons or [])], late_policy(opened)
    usual_zone = opened.config.NbGraderAPI.get("timezone")
    moment = None if at is None else times.read_deadline(at, usual_zone)
    zone = (moment and moment.tzinfo) or times.find_zone(usual_zone or "UTC")
    for lesson in chosen if changing else []:
        when = times.stored(moment) if moment else None
        if student is None:
            due_dates.set_due_date(opened, lesson, when)
        else:
            due_dates.set_extension(opened, lesson, student, when)
    for deadline in due_dates.read_deadlines(opened, chosen):
        text = f"due {times.shown(deadline.due, zone)}" if deadline.due else "no due date"
        console.print(f"{deadline.lesson}: {text}")
        for id, until in deadline.extensions.items():
            console.print(printable(f"  {id}: extended to {times.shown(until, zone)}"))
    if type(policy) is LateSubmissionPlugin:
        loses = "all its marks" if policy.penalty_method == "zero" else "nothing: no policy is set"
    else:
        loses = str(policy) if isinstance(policy, PerDay) else f"what {type(policy).__name__} says"
    console.print(f"Late work loses {loses}.")
