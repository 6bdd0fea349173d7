"""What the sub-commands share."""

import re
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

# No markup: much of what is printed is students' text.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)

CoursePath = Annotated[
    Path, typer.Argument(metavar="COURSE", help="The course folder.", show_default=False)
]
Lessons = Annotated[
    list[str] | None,
    typer.Option("--lesson", metavar="ID", help="Only this lesson, by id or number. Repeatable."),
]


def warn_of_outdated(count: int) -> None:
    if count:
        console.print(
            f"Marks from before the exercises, a limit or the grader changed: {count}. They stand "
            "until you run `textcat grade`.",
            style="yellow",
        )


def printable(text: str) -> str:
    """Without the control characters by which a student's text could drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
