"""Commands that take work from a learning management system, and give the marks back."""

from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograde.cli.console import (
    CoursePath,
    Lessons,
    OneLesson,
    console,
    print_notes,
    printable,
    progress_bar,
    warn_of_outdated,
    warn_of_strays,
)
from autograde.common.errors import CourseError


def collect(
    course: CoursePath,
    archive: Annotated[
        Path, typer.Argument(metavar="ARCHIVE", help="The download: a zip file, or a folder.")
    ],
    lesson: OneLesson,
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The grade sheet or roster, for who is who, and times."),
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="Of the LMS's times, as Europe/Berlin. Remembered."),
    ] = None,
    drafts: Annotated[
        bool, typer.Option("--drafts", help="Also take work that Moodle's sheet calls a draft.")
    ] = False,
    commit_times: Annotated[
        bool,
        typer.Option(
            "--commit-times", help="Judge lateness by clones' commits, which students date."
        ),
    ] = False,
) -> None:
    """Take in work from Canvas, Moodle, Blackboard, GitHub Classroom, or a folder per student.

    Run it again with a later download. Earlier attempts are kept in COURSE/superseded.
    """
    from autograde.course.folder import open_course
    from autograde.lms.collect import collect_download

    with progress_bar("Collecting") as progress:
        how = timezone or "", drafts, commit_times, progress
        done = collect_download(open_course(course), archive, lesson, sheet, *how)
    counts = ", ".join(f"{n} {outcome}" for outcome, n in Counter(done.outcomes.values()).items())
    console.print(f"{done.system.name} download for {done.lesson}: {counts or 'nothing placed'}.")
    print_notes(done.notes)
    if not done.outcomes:
        raise typer.Exit(1)
    console.print(f"\nNext: textcat grade {course}")


class Format(StrEnum):
    csv = "csv"
    canvas = "canvas"
    moodle = "moodle"
    blackboard = "blackboard"


def export(
    course: CoursePath,
    to: Annotated[Format, typer.Option(help="The kind of file to write.")],
    output: Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")],
    lessons: Lessons = None,
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The grade sheet from your LMS, to be filled in."),
    ] = None,
    column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The sheet's column, if not named after the lesson."),
    ] = None,
    scale: Annotated[
        bool, typer.Option("--scale", help="Convert the marks to the column's points.")
    ] = False,
) -> None:
    """Write the marks to a file. Totals include manual marks and late penalties.

    A sheet for an LMS gets final marks only. The students left out are listed.
    """
    from autograde.common.files import write_whole
    from autograde.course.folder import open_course
    from autograde.lms.collect import SYSTEMS
    from autograde.lms.export import bare_sheet, fill_sheet, is_download

    if to is Format.csv:
        if sheet or column or scale:
            raise CourseError("--sheet, --column and --scale are for an LMS, not for --to csv.")
        return _export_csv(course, output, lessons or [])
    opened = open_course(course)
    system = next(system for system in SYSTEMS if system.name.lower() == to)
    if not sheet and is_download(opened, system, output):
        sheet = output
    if sheet:
        done = fill_sheet(opened, system, sheet, lessons or [], column, scale)
    elif column or scale:
        raise CourseError(f"--column and --scale need --sheet. Download {system.sheet_name}.")
    else:
        done = bare_sheet(opened, system, lessons or [])
    write_whole(output, done.content)
    console.print(f"Wrote {done.written} mark{'s' * (done.written != 1)} to {output}.")
    for lesson, heading in done.columns.items():
        console.print(printable(f"  {lesson} is in the column {heading!r}"))
    warn_of_outdated(done.outdated)
    warn_of_strays(opened)
    print_notes(done.notes)


def _export_csv(course: Path, output: Path, lessons: list[str]) -> None:
    from autograde.common.files import write_whole
    from autograde.course.folder import open_course
    from autograde.course.marks.current import read_marks
    from autograde.lms.plain_csv import marks_csv

    marks = read_marks(opened := open_course(course), lessons)
    write_whole(output, marks_csv(marks))
    console.print(f"Wrote {len(marks)} row{'s' * (len(marks) != 1)} to {output}.")
    warn_of_outdated(sum(mark.outdated for mark in marks))
    if waiting := sum(bool(mark.unmarked) for mark in marks if mark.status != "review"):
        console.print(f"Scores that are not final: {waiting}. See the column unmarked_points.")
    warn_of_strays(opened)
