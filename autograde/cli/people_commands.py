"""Commands for the roster and for groups."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from autograde.cli.console import CoursePath, OneLesson, console, print_notes, printable
from autograde.common.errors import CourseError


def roster(
    course: CoursePath,
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A roster or an LMS's sheet, with the whole class."),
    ] = None,
    add: Annotated[
        bool, typer.Option("--add", help="The sheet is only a part of the class: drop nobody.")
    ] = False,
) -> None:
    """Show the class, or take it from a sheet. Staff are not students, and no mark is ever lost."""
    from autograde.actions.enrolling import take_roster
    from autograde.course.folder import open_course
    from autograde.course.gradebook import transaction
    from autograde.course.people.roster import read_roster

    if add and not sheet:
        raise CourseError("--add needs --sheet.")
    opened = open_course(course)
    notes = take_roster(opened, sheet, add=add).notes if sheet else {}
    with transaction(opened) as db:
        people = [each for each in read_roster(opened, db).people.values() if each.role != "undone"]
    for person in sorted(people, key=lambda each: (each.role != "student", each.role, each.id)):
        role = "" if person.role == "student" else f"({person.role})"
        console.print(
            printable("  ".join(filter(None, [person.id, person.name, person.email, role])))
        )
    roles = Counter(person.role for person in people)
    console.print(
        f"Students: {roles['student']}. Staff: {roles['staff']}. Dropped: {roles['dropped']}.",
        style="bold",
    )
    print_notes(notes)


def groups(
    course: CoursePath,
    lesson: OneLesson,
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A row for each member, with columns student and group."),
    ] = None,
    count: Annotated[
        str | None,
        typer.Option(
            metavar="STUDENT", help="Make this member's work the group's, where in doubt."
        ),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Have no groups for the lesson.")] = False,
) -> None:
    """Show or set a lesson's groups. One member's work is graded, and all get its mark."""
    from autograde.actions.enrolling import choose_member, set_groups
    from autograde.course.folder import open_course
    from autograde.course.gradebook import transaction
    from autograde.course.work.group_work import group_work
    from autograde.course.work.lesson_work import read_lesson_work
    from autograde.reports.rendering import counted

    if bool(sheet) + (count is not None) + clear > 1:
        raise CourseError("Give only one of --sheet, --count and --clear.")
    opened = open_course(course)
    found = opened.catalogue().find(lesson)
    notes = set_groups(opened, found.id, sheet).notes if sheet or clear else {}
    if count is not None:
        choose_member(opened, found.id, count)
    with transaction(opened) as db:
        teams = group_work(opened, db, read_lesson_work(opened, db, found))
    console.print(f"{found.id}: {counted(sum(bool(group.name) for group in teams), 'group')}.")
    for group in sorted(teams, key=lambda group: group.name):
        if group.name or group.doubt:
            work = f"The work is under {group.counts}." if group.counts else "No work is in."
            line = f"  {group.name or 'Alone'}: {', '.join(group.members)}. {group.doubt or work}"
            console.print(printable(line), style="yellow" if group.doubt else None)
    print_notes(notes)
