"""Commands for those who write and change lessons."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograde.cli.console import CoursePath, Lessons, console, print_warnings
from autograde.common.errors import CourseError

if TYPE_CHECKING:
    from autograde.course.lessons.build import BuildOutcome


def new(
    course: CoursePath,
    lesson: Annotated[
        str, typer.Argument(metavar="LESSON", help="A new id, or a shipped lesson's.")
    ],
) -> None:
    """Start a lesson of your own: a small master and its exercise module, which already work.

    For a shipped lesson, it gives you its definitions to change. Upgrades then leave it alone.
    """
    from autograde.course.changing import long_action
    from autograde.course.folder import open_course
    from autograde.course.lessons.build import build_lessons
    from autograde.course.lessons.new import new_lesson

    opened = open_course(course)
    with long_action(opened, wait=False), console.status("Writing and checking the lesson"):
        id, written = new_lesson(opened, lesson)
        [built] = build_lessons(opened, opened.lessons([id]))
    for path in written:
        console.print(f"Wrote {path}")
    console.print(f"Edit the master and the module, then run `textcat build {course}`.")
    if built.state == "broken":  # as when the master was changed first
        console.print(f"It can't be built yet. {built.notes[0]}")


def build(
    course: Annotated[
        Path | None,
        typer.Argument(metavar="[COURSE]", help="Without it, a clone's shipped lessons."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if anything is stale.")
    ] = False,
    lessons: Lessons = None,
) -> None:
    """Check the course's lessons, and make their student versions.

    A lesson with a fault keeps the student version that it had, and stops no other.
    """
    if course is None:
        return _build_checkout(lessons or [], check)
    from autograde.actions.telling import course_warnings
    from autograde.course.changing import long_action
    from autograde.course.folder import open_course
    from autograde.course.lessons.build import build_lessons

    opened = open_course(course)
    if check:
        states = _print_outcomes(build_lessons(opened, opened.lessons(lessons or []), write=False))
    else:
        with long_action(opened, wait=False):
            states = _print_outcomes(build_lessons(opened, opened.lessons(lessons or [])))
    if not states:
        console.print(f"There are no lessons yet. Start one with `textcat new {course} LESSON`.")
    if "built" in states:
        console.print(f"The student versions are in {opened.path('release', '.', '<lesson>')}.")
    if "stale" in states:
        console.print(f"Stale lessons are sound, but need `textcat build {course}`.")
    print_warnings(course_warnings(opened))
    if states & {"stale", "broken"}:
        raise typer.Exit(1)


def _print_outcomes(outcomes: Iterable["BuildOutcome"]) -> set[str]:
    states = set[str]()
    with console.status("Checking the lessons"):
        for each in outcomes:
            states.add(each.state)
            console.print(f"{each.lesson}: {each.state}", style="red" * (each.state == "broken"))
            for note in each.notes:
                console.print(f"  {note}")
    return states


def _build_checkout(lessons: list[str], check: bool) -> None:
    from autograde.course.lessons.checkout import build_checkout

    stale = build_checkout(lessons, write=not check)
    for path in stale:
        console.print(f"{'Stale' if check else 'Updated'}: {path}")
    if check and stale:
        raise CourseError("Generated files are out of date. Run `textcat build` and commit them.")
    console.print("The shipped lessons are up to date. For a course, run `textcat build COURSE`.")
