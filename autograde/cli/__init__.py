"""The `textcat` command. Each sub-command imports its work when it runs, to keep --help quick."""

import io
import sys
from typing import Annotated

import typer

from autograde.cli import (
    desk_command,
    due_command,
    fixing_commands,
    gradescope_command,
    grading_commands,
    hosting_commands,
    init_command,
    lesson_commands,
    lms_commands,
    people_commands,
    report_command,
)
from autograde.cli.book_command import book
from autograde.cli.quiz_command import quiz
from autograde.cli.similar_command import similar
from autograde.common.errors import CourseError
from autograde.common.reasons import NeedsReview

app = typer.Typer(
    help="A notebook course on text categorization, and its grader. Try `textcat demo` first.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
for when, commands in {
    "To begin": (grading_commands.demo, init_command.init, desk_command.desk),
    "To write lessons": (lesson_commands.new, lesson_commands.build),
    "To hand them out": (
        hosting_commands.kit,
        book,
        hosting_commands.hub,
        gradescope_command.gradescope,
    ),
    "To test what students know": (quiz,),
    "Before a deadline": (people_commands.roster, due_command.due, people_commands.groups),
    "After it": (lms_commands.collect, grading_commands.grade, similar),
    "To put things right": (
        fixing_commands.adjust,
        fixing_commands.attempts,
        fixing_commands.rename,
    ),
    "To return the marks": (report_command.report, lms_commands.export),
}.items():
    for command in commands:
        app.command(rich_help_panel=when)(command)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib import metadata

        print(f"textcat {metadata.version('textcat-course')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    # jsonschema would spend over a second building this optional parser, which notebooks never use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Windows writes to a pipe or a file in a code page that lacks most of the world's names.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (CourseError, NeedsReview) as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(
            f"Error: {error.strerror or error}" + (f": {error.filename}" if error.filename else "")
        )
