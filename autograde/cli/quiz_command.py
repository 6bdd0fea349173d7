"""The command that writes a quiz."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograde.cli.console import CoursePath, Lessons, console


class Target(StrEnum):
    MOODLE = "moodle"
    CANVAS = "canvas"
    PAPER = "paper"


def quiz(
    course: CoursePath,
    to: Annotated[Target, typer.Option(case_sensitive=False, help="Where students will take it.")],
    output: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help="An .xml file for Moodle, .zip for Canvas, or .html for paper."
        ),
    ],
    lessons: Lessons = None,
    versions: Annotated[
        int | None, typer.Option(metavar="N", help="How many versions to print. By default, 6.")
    ] = None,
) -> None:
    """Write a quiz in which each student gets other numbers, for a supervised room.

    The same course always gets the same questions. For paper, the key is a second file.
    """
    from autograde.course.folder import open_course
    from autograde.handouts.quizzes.quiz_files import NEXT_STEPS, write_quiz

    with console.status("Drawing and checking the questions"):
        written = write_quiz(open_course(course), lessons or [], to.value, output, versions)
    console.print(written.summary)
    for path in written.paths:
        console.print(f"Wrote {path}")
    console.print(NEXT_STEPS[to.value])
