"""Commands that put the record right: one student's total, which attempt counts, or an id."""

import sys
from typing import Annotated

import typer

from autograde.cli.console import (
    CoursePath,
    OneLesson,
    OneStudent,
    console,
    print_result,
    print_warnings,
    printable,
)
from autograde.common.errors import CourseError


def adjust(
    course: CoursePath,
    lesson: OneLesson,
    student: OneStudent,
    by: Annotated[
        float | None, typer.Option(metavar="MARKS", help="To add, such as 1.5 or -2. 0 clears it.")
    ] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="The student will see it.")] = "",
    excuse: Annotated[
        bool | None,
        typer.Option("--excuse/--no-excuse", help="Excuse them from the lesson, or withdraw that."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Allow a total above the maximum.")] = False,
) -> None:
    """Raise or lower one student's total for a lesson, and not their group's. Or excuse them."""
    from autograde.actions import adjusting
    from autograde.course.folder import open_course

    if (by is None) == (excuse is None):
        raise CourseError("Give either --by MARKS, or --excuse.")
    opened = open_course(course)
    if excuse is not None:
        print_result(adjusting.excuse(opened, lesson, student, reason if excuse else None))
        return
    try:
        result = adjusting.adjust_total(opened, lesson, student, by, reason, confirmed=yes)
    except adjusting.AboveMaximumError as error:
        if not (sys.stdin.isatty() and typer.confirm(f"{error} Go ahead?")):
            raise CourseError(f"{error} Nothing was changed. If you mean it, add --yes.") from None
        result = adjusting.adjust_total(opened, lesson, student, by, reason, confirmed=True)
    print_result(result)


def attempts(
    course: CoursePath,
    lesson: OneLesson,
    student: OneStudent,
    count: Annotated[
        int | None, typer.Option(metavar="NUMBER", help="Make this attempt count.")
    ] = None,
) -> None:
    """List all that a student has handed in for a lesson, or choose the attempt that counts."""
    from autograde.actions.choosing_work import choose_attempt
    from autograde.course.folder import open_course
    from autograde.course.gradebook import transaction
    from autograde.course.marks.current import one_mark
    from autograde.course.work.lesson_work import read_lesson_work
    from autograde.reports.attempt_lines import attempt_lines

    opened = open_course(course)
    found = opened.catalogue().find(lesson)
    if count is not None:
        choose_attempt(opened, found.id, student, count)
    with transaction(opened) as db:
        work = read_lesson_work(opened, db, found)
        id = work.roster.require(student)
        if id not in work.students:
            console.print(printable(f"{id} has handed in nothing for {found.id}."))
            return
        mark = one_mark(opened, db, found, id)
    for line in attempt_lines(opened, work.students[id], mark):
        console.print(printable(line.text), style="bold" if line.counts else None)
        if line.attempt.path and not line.attempt.problem:
            console.print(printable(f"   {line.attempt.path}"))
    print_warnings(doubt.problem for doubt in work.students[id].doubts)
    if count is not None:
        console.print(f"Next: textcat grade {course}")
    elif len(work.students[id].attempts) > 1:
        console.print("To choose the one that counts, add --count NUMBER.")


def rename(
    course: CoursePath,
    old: Annotated[str, typer.Argument(metavar="OLD", help="The id that it had.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The id that it has now.")],
    student: Annotated[
        bool, typer.Option("--student", help="The ids are a student's, and not a lesson's.")
    ] = False,
) -> None:
    """Carry work, marks, groups and dates over to a lesson whose folder you have renamed.

    With --student, give a student another id, or join two ids that are one person's.
    """
    from autograde.actions.renaming import rename_lesson, rename_student
    from autograde.course.folder import open_course

    action = rename_student if student else rename_lesson
    print_result(action(open_course(course), old, new))
