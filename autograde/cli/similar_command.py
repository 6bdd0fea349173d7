"""The command that lists similar work."""

from pathlib import Path
from typing import Annotated

import typer

from autograde.cli.console import CoursePath, console, print_warnings, printable
from autograde.common.errors import CourseError


def similar(
    course: CoursePath,
    lesson: Annotated[str, typer.Option(metavar="ID", help="The lesson, by id or number.")],
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="An .html or .csv file. By default, a page in COURSE."),
    ] = None,
    earlier: Annotated[
        list[Path] | None,
        typer.Option(metavar="FOLDER", help="An earlier term's course or work. Repeatable."),
    ] = None,
) -> None:
    """List work that is like another student's, the solutions or an earlier term's.

    It is evidence for a person to look at, and changes no mark.
    """
    from autograde.actions.telling import course_warnings
    from autograde.common.files import write_whole
    from autograde.common.sheets import csv_bytes
    from autograde.course.folder import open_course
    from autograde.course.output_guard import check_output, write_output
    from autograde.reports.similarity.comparison import COLUMNS, compare
    from autograde.reports.similarity.page import page_of

    if output and output.suffix.lower() not in (".html", ".htm", ".csv"):
        raise CourseError(f"--output takes a file that ends in .html or .csv, unlike {output}.")
    opened = open_course(course)
    if output:
        check_output(opened, output)
    with console.status("Comparing"):
        found = compare(opened, lesson, earlier or ())
        as_sheet = output and output.suffix.lower() == ".csv"
        content = csv_bytes([COLUMNS, *found.rows()]) if as_sheet else page_of(found).encode()
    if output:
        write_output(opened, output, content)
    else:
        output = opened.root / f"similar-{found.lesson}.html"
        write_whole(output, content, private=True)
    console.print(
        f"Submissions compared: {found.students}. Pairs worth a look: {len(found.pairs)}."
    )
    console.print(f"Wrote {output}")
    for line in found.unread:
        console.print(printable(f"Not compared: {line}"), style="yellow")
    print_warnings(course_warnings(opened))
