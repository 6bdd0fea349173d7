"""The command that takes a lesson to Gradescope."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograde.cli.console import CoursePath, console, printable


class Show(StrEnum):
    visible = "visible"
    after_due_date = "after_due_date"
    after_published = "after_published"


def gradescope(
    course: CoursePath,
    lesson: Annotated[str, typer.Option(metavar="ID", help="The lesson, by id or number.")],
    output: Annotated[Path, typer.Option(metavar="FILE", help="The zip to write.")],
    visibility: Annotated[
        Show, typer.Option(help="When students see their marks and diagnoses.")
    ] = Show.after_due_date,
) -> None:
    """Write a Gradescope autograder for one lesson, and say what to set there.

    It holds the answers and the hidden cases, so keep it from students.
    """
    from autograde.course.folder import open_course
    from autograde.gradescope.bundle import TIMEOUTS, write_bundle

    with console.status("Trying the lesson's answers in Gradescope's memory"):
        made = write_bundle(open_course(course), lesson, output, visibility.value)
    console.print(f"Wrote {output}. It holds the answers to {made.lesson}: keep it from students.")
    console.print("Upload it to a programming assignment, with these settings:")
    console.print(f"  Autograder points: {made.settings.automatic_points:g}")
    console.print("  Manual grading: on, with these questions in the outline:")
    for item in made.settings.items:
        if item.question is not None:
            console.print(printable(f"    {item.title}: {item.points:g}"))
    console.print("    Held for a marker: 0")
    memory = f"at least {made.memory_mb:g} MB" if made.memory_mb else "the default"
    console.print(f"  Memory: {memory}")
    minutes = "the default" if made.minutes == TIMEOUTS[0] else f"{made.minutes} minutes"
    console.print(f"  Timeout: {minutes}")
