"""Commands for group work, and for adjusting one student's mark."""

from pathlib import Path
from typing import Annotated

import typer

from autograde.cli.console import CoursePath, OneLesson, console, print_notes, printable
from autograde.common.errors import CourseError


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
    from autograde.course.folder import open_course
    from autograde.course.gradebook import open_gradebook
    from autograde.course.work.group_work import choose_work, group_work
    from autograde.lms.group_list import load_groups

    if bool(sheet) + (count is not None) + clear > 1:
        raise CourseError("Give only one of --sheet, --count and --clear.")
    opened = open_course(course)
    lesson = opened.catalogue().find(lesson).id
    notes = load_groups(opened, lesson, sheet) if sheet or clear else {}
    if count is not None:
        choose_work(opened, lesson, count)
    with open_gradebook(opened) as book:
        found = sorted(group_work(opened, book, lesson), key=lambda group: group.name)
    named = sum(bool(group.name) for group in found)
    console.print(f"{lesson}: {named} group{'s' * (named != 1)}.")
    for group in (group for group in found if group.name or group.doubt):
        work = f"The work is under {group.counts}." if group.counts else "No work is in."
        line = f"  {group.name or 'Alone'}: {', '.join(group.members)}. {group.doubt or work}"
        console.print(printable(line), style="yellow" if group.doubt else None)
    print_notes(notes)


def adjust(
    course: CoursePath,
    lesson: OneLesson,
    student: Annotated[str, typer.Option(metavar="ID", help="The student.")],
    by: Annotated[
        float, typer.Option(metavar="MARKS", help="To add, such as 1.5 or -2. 0 clears it.")
    ],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="The student will see it.")] = "",
) -> None:
    """Raise or lower one student's total for a lesson, and not their group's."""
    from autograde.course.folder import open_course
    from autograde.course.marks.current import read_marks
    from autograde.course.people.groups import set_adjustment

    student = set_adjustment(opened := open_course(course), lesson, student, by, reason)
    [mark] = (m for m in read_marks(opened, [lesson], answers=False) if m.student.id == student)
    done = f"adjusted by {by:+g}" if by else "not adjusted"
    total = f"{mark.score:g} of {mark.max_score:g}" if mark.score is not None else "no mark"
    so_far = " so far" * bool(mark.unmarked or mark.score is None)
    console.print(printable(f"{student}, {mark.lesson}: {done}, and has {total}{so_far}."))
