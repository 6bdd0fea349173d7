"""Commands that get a course ready."""

from pathlib import Path
from typing import Annotated

import typer

from autograde.cli.console import CoursePath, console, print_faults, progress_bar
from autograde.common.errors import CourseError


def init(
    course: CoursePath,
    lessons: Annotated[
        list[str] | None,
        typer.Option(
            "--lesson",
            metavar="ID",
            help="Take only this shipped lesson, or `none`. Repeatable, and remembered.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")
    ] = False,
    upgrade: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Update this lesson although work is in. Repeatable."),
    ] = None,
    new_gradebook: Annotated[
        bool,
        typer.Option("--new-gradebook", help="Start an empty gradebook, if the old one is lost."),
    ] = False,
    earlier: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="OLD",
            help="Start the next term, with this course's lessons and settings, and no students.",
        ),
    ] = None,
) -> None:
    """Make an nbgrader course with the shipped lessons, ready to release and grade.

    Run it again after an upgrade. It keeps your edits, and holds any lesson that has work in.
    """
    from autograde.cli.head_start import quicken_imports

    quicken_imports()
    from autograde.course.init import init_course

    if earlier:
        from autograde.course.next_term import copy_course

        if dry_run or new_gradebook:
            raise CourseError(
                "--from makes a new course, and takes no --dry-run or --new-gradebook."
            )
        for line in copy_course(earlier, course):
            console.print(line)
    with progress_bar("Setting up the lessons") as progress:
        done = init_course(
            course,
            lessons or [],
            upgrade=upgrade or [],
            write=not dry_run,
            new_gradebook=new_gradebook,
            build_all=bool(earlier),
            progress=progress,
        )
    for lesson, its in done.upgrades.items():
        would = dry_run and its.outcome in ("added", "updated")
        console.print(f"{lesson}: {'would be ' * would}{its.outcome}")
        for change in its.changes:
            console.print(f"  {change}")
        if its.outcome == "held":
            console.print(f"  To take this in: textcat init {course} --upgrade {lesson}")
    if done.others:
        console.print(
            f"Still in the course: {', '.join(done.others)}. To drop one, move its folder out of "
            f"{course / 'source'}."
        )
    if done.offered:
        console.print(
            f"New, and not taken: {', '.join(done.offered)}. To add one: "
            f"textcat init {course} --upgrade {done.offered[0]}"
        )
    if "[" in str(course.resolve()):
        console.print(
            "The course's path has a [ in it. `textcat` copes, but Formgrader and nbgrader's own "
            "commands won't find the lessons there.",
            style="yellow",
        )
    if dry_run:
        console.print("\nNothing was changed.")
    elif not done.upgrades:
        console.print(f"Start a lesson with `textcat new {course} LESSON`.")
    else:
        console.print(
            f"\nThe students' notebooks are in {course / 'release'}. Put their work in "
            f"{course / 'submitted' / '<student>' / '<lesson>'}, then run `textcat grade {course}`."
        )
    print_faults(done.faults)
