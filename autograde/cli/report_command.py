"""The command that writes the feedback pages and the class report."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograde.cli.console import (
    CoursePath,
    console,
    print_faults,
    print_result,
    print_warnings,
    progress_bar,
    writing_to,
)
from autograde.common.errors import CourseError


class Destination(StrEnum):
    canvas = "canvas"
    moodle = "moodle"


def report(
    course: CoursePath,
    lesson: Annotated[
        str | None, typer.Option(metavar="ID", help="With --to: the lesson, by id or number.")
    ] = None,
    to: Annotated[
        Destination | None, typer.Option(help="Write a zip of feedback for this LMS instead.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --to: the zip to write.")
    ] = None,
) -> None:
    """Write each student's feedback page and the class report, from the marks as they stand."""
    if lesson and to and output:
        return _write_upload(course, lesson, to, output)
    if lesson or to or output:
        raise CourseError("A zip of feedback needs all of --lesson, --to and --output.")
    from autograde.actions.telling import course_warnings
    from autograde.course.folder import open_course
    from autograde.course.marks.counts import count_marks
    from autograde.course.marks.current import read_marks
    from autograde.reports.writing import write_pages

    opened = open_course(course)
    with progress_bar("Writing the pages") as progress:
        marks = read_marks(opened)
        pages = write_pages(opened, marks, progress)
    console.print(f"Class report: {pages.report}")
    where = opened.path("feedback", "<student>", "<lesson>")
    console.print(f"Feedback pages: {len(pages.feedback)}, in {where}")
    not_final = count_marks(marks).not_final
    if not_final:
        console.print(
            f"Marks that are not final: {not_final}. The report says why. "
            "Run this again after you grade or mark."
        )
    print_warnings(course_warnings(opened, marks))
    print_faults(pages.faults)


def _write_upload(course: Path, lesson: str, to: Destination, output: Path) -> None:
    from autograde.actions.exporting import find_lms
    from autograde.actions.returning import return_through_lms
    from autograde.course.folder import open_course

    opened, system = open_course(course), find_lms(to)
    assert system
    deliver = writing_to(opened, output)
    with console.status("Writing the feedback"):
        result = return_through_lms(opened, lesson, system, deliver)
    print_result(result)
