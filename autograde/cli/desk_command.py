"""The command that serves the desk."""

from typing import Annotated

import typer

from autograde.cli.console import CoursePath, console


def desk(
    course: CoursePath,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, metavar="N", help="Default: the first one free.")
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """Run the course in the browser: collect, grade, mark by question, review and return."""
    from autograde.course.folder import open_course
    from autograde.desk.server import serve

    def ready(address: str) -> None:
        console.print(
            f"The desk is at {address}\nOnly this computer can reach it. Ctrl-C stops it."
        )

    serve(open_course(course), port, not no_browser, ready)
