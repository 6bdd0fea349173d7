"""Commands that take work from a learning management system, and give the marks back."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograde.cli.console import (
    CoursePath,
    Lessons,
    console,
    filling_in,
    print_result,
    progress_bar,
    writing_to,
)
from autograde.common.errors import CourseError


def collect(
    course: CoursePath,
    archive: Annotated[
        Path | None, typer.Argument(metavar="[ARCHIVE]", help="The download: a zip, or a folder.")
    ] = None,
    lesson: Annotated[
        str | None, typer.Option(metavar="ID", help="The lesson, by id or number.")
    ] = None,
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The grade sheet or roster, for who is who, and times."),
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="Of the LMS, if not the course's. Remembered."),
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
    undo: Annotated[bool, typer.Option("--undo", help="Withdraw the last collect.")] = False,
) -> None:
    """Take in work from Canvas, Moodle, Blackboard, or a folder for each student.

    Run it again with a later download. Every attempt is kept.
    """
    from autograde.actions.collecting import collect_download, undo_collect
    from autograde.course.folder import open_course
    from autograde.lms.reading_download import CollectOptions

    if undo:
        if archive or sheet or timezone or drafts or commit_times:
            raise CourseError("--undo takes only the course, and --lesson if you wish.")
        print_result(undo_collect(open_course(course), lesson))
        return
    if archive is None or lesson is None:
        raise CourseError("Give the download and its lesson, as in `submissions.zip --lesson 1`.")
    options = CollectOptions(sheet, timezone or "", drafts, commit_times)
    with progress_bar("Collecting") as progress:
        done = collect_download(open_course(course), archive, lesson, options, progress)
    print_result(done)
    if not done.effects:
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

    An LMS needs its own sheet, which gets final marks only. The students left out are listed.
    """
    from autograde.actions.exporting import export_csv, export_to_lms, find_lms, require_sheet
    from autograde.course.folder import open_course
    from autograde.lms.export import is_download

    system = find_lms(to)
    if system is None and (sheet or column or scale):
        raise CourseError("--sheet, --column and --scale are for an LMS, not for --to csv.")
    opened = open_course(course)
    if system is None:
        print_result(export_csv(opened, lessons or [], writing_to(opened, output)))
        return
    if sheet is None and is_download(system, output):
        sheet = output
    sheet = require_sheet(system, sheet)
    if sheet.resolve() == output.resolve():
        deliver = filling_in(opened, output)
    else:
        deliver = writing_to(opened, output)
    print_result(export_to_lms(opened, system, lessons or [], deliver, sheet, column, scale))
