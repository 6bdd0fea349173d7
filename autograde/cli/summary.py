"""What grading prints in the terminal."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from rich.table import Table

from autograde.actions.grade import GradingSummary, grade_course
from autograde.cli.console import console, printable, progress_bar
from autograde.common.reasons import in_words
from autograde.course.folder import Course
from autograde.course.marks.counts import count_marks
from autograde.course.marks.mark import LessonMark


def grade_with_progress(course: Course, lessons: Sequence[str], **options: Any) -> GradingSummary:
    with progress_bar("Grading") as progress:
        done = grade_course(course, lessons, progress=progress, **options)
    if done.graded or done.unchanged:
        console.print(f"Graded {done.graded}; {done.unchanged} unchanged.")
    elif not done.faults and not done.left_to_nbgrader:
        where = course.path("submitted", "<student>", "<lesson>")
        console.print(f"There is nothing to grade. Work goes in {where}.")
    for warning in done.warnings:
        console.print(warning, style="yellow")
    return done


def print_statuses(marks: list[LessonMark]) -> None:
    for lesson in dict.fromkeys(mark.lesson for mark in marks):
        these = [mark for mark in marks if mark.lesson == lesson]
        counts = Counter(mark.status for mark in these)
        line = ", ".join(f"{count} {status}" for status, count in counts.most_common())
        unmarked = len(count_marks(these).to_mark)
        console.print(f"\n{lesson}: {line}; {unmarked} written answers to mark.", style="bold")
        for mark in these:
            notes = mark.reasons or ([] if mark.shared else mark.remarks)
            if notes:
                console.print(printable(f"  {mark.student.id} ({mark.status}): {in_words(notes)}"))


def print_marks(marks: list[LessonMark]) -> None:
    lessons = list(dict.fromkeys(mark.lesson for mark in marks))
    rows: dict[str, list[str]] = {}
    for mark in marks:
        text = "{:g} / {:g}".format(*mark.autograded)
        shown = {"graded": text, "repaired": f"{text} (repaired)"}.get(mark.status, mark.status)
        rows.setdefault(mark.student.id, []).append(shown)
    table = Table("Student", *lessons, title="Autograded marks")
    for student, cells in rows.items():
        table.add_row(printable(student), *cells)
    console.print(table)


def count_misconceptions(mark: LessonMark) -> int:
    return sum(len(exercise.mistakes) for exercise in mark.result.exercises) if mark.result else 0


def print_misconceptions(marks: list[LessonMark], most: int = 6) -> None:
    counts = Counter(
        (exercise.id, message)
        for mark in marks
        for exercise in (mark.result.exercises if mark.result else [])
        for message in exercise.mistakes.values()
    )
    table = Table("Students", "Exercise", "What they were told", title="Commonest misconceptions")
    for (exercise, message), count in counts.most_common(most):
        table.add_row(str(count), exercise, message)
    console.print(table, soft_wrap=False)
