"""The command that writes the feedback pages and the class report."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograde.cli.console import (
    CoursePath,
    console,
    print_faults,
    print_notes,
    progress_bar,
    warn_of_outdated,
    warn_of_strays,
)
from autograde.common.errors import CourseError


class Destination(StrEnum):
    canvas = "canvas"
    moodle = "moodle"


UPLOAD = {
    Destination.canvas: "On the assignment's page, choose Re-Upload Submissions.",
    Destination.moodle: "In the assignment, choose Upload multiple feedback files in a zip.",
}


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
    from autograde.course.folder import open_course
    from autograde.course.marks.current import read_marks
    from autograde.reports.writing import write_pages

    opened = open_course(course)
    with progress_bar("Writing the pages") as progress:
        marks = read_marks(opened)
        pages = write_pages(opened, marks, progress)
    console.print(f"Class report: {pages.report}")
    where = opened.path("feedback", "<student>", "<lesson>")
    console.print(f"Feedback pages: {len(pages.feedback)}, in {where}")
    warn_of_outdated(sum(mark.outdated for mark in marks))
    if waiting := sum(mark.status == "review" or bool(mark.unmarked) for mark in marks):
        console.print(
            f"Marks not final yet: {waiting}. The report says why. "
            "Run this again after you grade or mark."
        )
    warn_of_strays(opened)
    print_faults(pages.faults)


def _write_upload(course: Path, lesson: str, to: Destination, output: Path) -> None:
    from autograde.common.files import write_whole
    from autograde.course.folder import open_course
    from autograde.lms.collect import SYSTEMS
    from autograde.lms.feedback_zip import check_output, feedback_zip

    opened, system = open_course(course), next(s for s in SYSTEMS if s.name.lower() == to)
    check_output(output)
    with console.status("Writing the feedback"):
        done = feedback_zip(opened, system, lesson)
    if done.written:
        write_whole(output, done.content)
        files = f"{done.written} feedback file{'s' * (done.written != 1)}"
        console.print(f"Wrote {files} to {output}. {UPLOAD[to]}")
    warn_of_outdated(done.outdated)
    warn_of_strays(opened)
    print_notes(done.notes)
    if not done.written:
        raise CourseError(
            f"There is no feedback for {system.name} yet, so {output} was not written."
        )
