"""What the sub-commands share."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from autograde.common.errors import CourseError
from autograde.common.progress import Progress

if TYPE_CHECKING:
    from autograde.actions.telling import ActionResult, Deliver
    from autograde.course.folder import Course

# No markup: much of what is printed is students' text.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)

CoursePath = Annotated[
    Path, typer.Argument(metavar="COURSE", help="The course folder.", show_default=False)
]
FromCourse = Annotated[
    Path | None,
    typer.Option("--course", metavar="COURSE", help="Take the lessons from this course."),
]
OneLesson = Annotated[str, typer.Option(metavar="ID", help="The lesson, by id or number.")]
OneStudent = Annotated[str, typer.Option(metavar="ID", help="The student.")]
Lessons = Annotated[
    list[str] | None,
    typer.Option("--lesson", metavar="ID", help="Only this lesson, by id or number. Repeatable."),
]


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Show a bar that is gone afterwards, and is not written to a pipe or a file."""
    from rich import progress

    columns = *progress.Progress.get_default_columns(), progress.MofNCompleteColumn()
    with progress.Progress(
        *columns,
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def print_result(result: "ActionResult") -> None:
    for line in result.said:
        console.print(printable(line))
    print_warnings(result.warnings)
    print_notes(result.notes)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        console.print(printable(warning), style="yellow")


def writing_to(course: "Course", output: Path) -> "Deliver":
    """Return a way for an action to deliver its file to `output`. Refuse a wrong place at once."""
    from autograde.course.output_guard import check_output, write_output

    check_output(course, output)

    def deliver(name: str, content: bytes) -> None:
        write_output(course, output, content)
        console.print(f"Saved {output}.")

    return deliver


def filling_in(course: "Course", sheet: Path) -> "Deliver":
    """Return a way for an action to put a filled-in sheet in the place of the one that it read."""
    from autograde.course.output_guard import check_place, replace_input

    check_place(course, sheet)

    def deliver(name: str, content: bytes) -> None:
        kept = replace_input(course, sheet, content)
        console.print(f"Filled in {sheet}. The sheet as it was is kept as {kept}.")

    return deliver


def print_notes(notes: Mapping[str, list[str]]) -> None:
    for sentence, items in notes.items():
        console.print(f"\n{sentence}{':' if items else '.'}")
        for item in sorted(items):
            console.print(f"  {printable(item)}")


def print_faults(faults: Mapping[str, str]) -> None:
    """Last of all, as the other lessons have been seen to. Any fault makes the command fail."""
    if faults:
        raise CourseError("\n".join(f"{id} was left out. {fault}" for id, fault in faults.items()))


def printable(text: str) -> str:
    """Without the control characters by which a student's text could drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)
