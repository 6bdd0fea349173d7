"""`textcat book`."""

from pathlib import Path
from typing import Annotated

import typer

from autograde.cli.console import (
    FromCourse,
    Lessons,
    console,
    print_faults,
    print_warnings,
    progress_bar,
)
from autograde.common.errors import CourseError


def book(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder, or a book.", show_default=False)
    ],
    lessons: Lessons = None,
    course: FromCourse = None,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The book's title. Remembered.")
    ] = None,
    colab: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="Link each lesson to Colab. Give the address that you gave `textcat kit --colab`. "
            "Remembered.",
        ),
    ] = None,
) -> None:
    """Write the lessons as a website, with their figures and without their solutions.

    Run it again to update the book. It then runs only the lessons whose code changed.
    """
    from autograde.handouts.book import require_sphinx

    require_sphinx()
    from autograde.course.folder import open_course
    from autograde.handouts.book.book_files import make_book
    from autograde.reports.rendering import counted

    opened = open_course(course) if course else None
    with progress_bar("Running lessons") as bar:

        def progress(done: int, total: int) -> None:
            bar(done, total)
            if total and not console.is_terminal:  # a log gets no bar, and this takes minutes
                console.print(f"Running lessons: {done} of {total} done.")

        made = make_book(folder, opened, lessons or [], title=title, colab=colab, progress=progress)
    print_warnings(made.remarks)
    if made.removed:
        console.print(f"No longer in the book: {', '.join(made.removed)}.")
    if made.lessons:
        count = counted(len(made.lessons), "lesson")
        console.print(f"Wrote {count} to {folder}, and had to run {len(made.ran)}.")
        console.print(f"Open {folder / 'index.html'}, or publish the whole folder.")
    elif not made.faults:
        raise CourseError("The course has no lessons, so no book was written.")
    print_faults(made.faults)
