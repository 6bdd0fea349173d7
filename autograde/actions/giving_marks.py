"""Save what a marker decides about one answer, or about a question's rubric."""

from collections.abc import Iterable
from dataclasses import replace

from autograde.common.errors import CourseError
from autograde.course.changing import markers_save
from autograde.course.folder import Course
from autograde.course.marks import by_hand
from autograde.course.marks.by_hand import Marking
from autograde.course.marks.rubric import Item


def mark_answer(
    course: Course, grade: str, seen: str, masters: list[Item], given: Marking, who: str
) -> None:
    """Save ticks, a mark and a comment. `seen` is the version of the answer that was shown."""
    with markers_save(course, who) as edit:
        answer = by_hand.claim_answer(edit.db, grade, seen)
        by_hand.tick_answer(edit.db, answer, masters, given, who)


def change_rubric(
    course: Course, grade: str, masters: list[Item], seen: str, items: list[Item], who: str
) -> int:
    """Replace the rubric of the question that `grade` answers. Return how many marks changed."""
    with markers_save(course, who) as edit:
        cell = by_hand.read_answer(edit.db, grade).cell
        return by_hand.change_rubric(edit.db, cell, masters, seen, items, who)


def override_mark(course: Course, grade: str, seen: str, new: Marking, why: str, who: str) -> None:
    """Set a mark, extra credit and comment. A change of marks needs a reason."""
    with markers_save(course, who) as edit:
        answer = by_hand.claim_answer(edit.db, grade, seen)
        old = answer.marking
        if not why and (new.mark, new.extra_credit) != (old.mark, old.extra_credit or None):
            raise CourseError(
                "Give a reason. It is kept with the mark, and the student doesn't see it."
            )
        if new.mark == old.mark:
            new = replace(new, ticked=old.ticked, adjustment=old.adjustment)
        by_hand.save_marking(edit.db, answer, new, who, why)


def confirm_mark(course: Course, grade: str, seen: str, who: str) -> None:
    """Keep a mark that was flagged for review."""
    with markers_save(course, who) as edit:
        answer = by_hand.claim_answer(edit.db, grade, seen)
        by_hand.save_marking(edit.db, answer, answer.marking, who)


def clear_mark(course: Course, grade: str, seen: str, who: str) -> None:
    with markers_save(course, who) as edit:
        answer = by_hand.claim_answer(edit.db, grade, seen)
        why = "Cleared, as it was for another answer."
        by_hand.save_marking(edit.db, answer, Marking(), who, why)


def mark_held_exercise(course: Course, grade: str, seen: str, mark: float | None, who: str) -> None:
    with markers_save(course, who) as edit:
        answer = by_hand.claim_answer(edit.db, grade, seen)
        new = replace(answer.marking, mark=mark, ticked=())
        by_hand.save_marking(edit.db, answer, new, who, "Settled in review.")


def give_nothing(course: Course, grades: Iterable[str], who: str) -> None:
    """Give 0 for each of these answers that has no mark yet, as for work that can't be run."""
    with markers_save(course, who) as edit:
        for grade in grades:
            answer = by_hand.read_answer(edit.db, grade)
            if answer.automatic is None and answer.marking.mark is None:
                answer = by_hand.claim_answer(edit.db, grade, answer.version)
                new = replace(answer.marking, mark=0)
                by_hand.save_marking(edit.db, answer, new, who, "Nothing could be graded.")
