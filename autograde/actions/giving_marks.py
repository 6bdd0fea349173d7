"""Save what a marker decides about answers, or about a question's rubric.

Each save names what it was made from: `seen` is the version of an answer as it was shown.
"""

from collections.abc import Mapping
from dataclasses import replace

from autograde.common.errors import CourseError
from autograde.course.changing import markers_save
from autograde.course.folder import Course
from autograde.course.marks import by_hand, rubric_changes
from autograde.course.marks.by_hand import Marking
from autograde.course.marks.rubric import Item
from autograde.course.marks.rubric_changes import RubricChange


def mark_answer(
    course: Course,
    grade: str,
    seen: str,
    masters: list[Item],
    rubric_seen: str,
    given: Marking,
    who: str,
) -> None:
    """Save ticks, a mark, extra credit and a comment."""
    with markers_save(course, who) as edit:
        answer = by_hand.claim_answer(edit.db, grade, seen)
        by_hand.tick_answer(edit.db, answer, masters, rubric_seen, given, who)


def change_rubric(course: Course, grade: str, change: RubricChange, who: str) -> int:
    """Replace the rubric of the question that `grade` answers. Return how many marks changed."""
    with markers_save(course, who) as edit:
        cell = by_hand.read_answer(edit.db, grade).cell
        return rubric_changes.change_rubric(edit.db, cell, change, who)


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


def confirm_marks(course: Course, seen: Mapping[str, str], who: str) -> None:
    """Keep marks that were flagged for review. `seen` is by grade."""
    with markers_save(course, who) as edit:
        for grade, version in seen.items():
            answer = by_hand.claim_answer(edit.db, grade, version)
            by_hand.save_marking(edit.db, answer, answer.marking, who)


def clear_marks(course: Course, seen: Mapping[str, str], who: str) -> None:
    """Take away marks, extra credit and comments that were given for other answers."""
    with markers_save(course, who) as edit:
        for grade, version in seen.items():
            answer = by_hand.claim_answer(edit.db, grade, version)
            why = "Cleared, as it was for another answer."
            by_hand.save_marking(edit.db, answer, Marking(), who, why)


def mark_held_exercise(course: Course, grade: str, seen: str, mark: float | None, who: str) -> None:
    with markers_save(course, who) as edit:
        answer = by_hand.claim_answer(edit.db, grade, seen)
        new = replace(answer.marking, mark=mark, ticked=())
        by_hand.save_marking(edit.db, answer, new, who, "Settled in review.")


def give_nothing(course: Course, seen: Mapping[str, str], who: str) -> None:
    """Give 0 for work that can't be run. A written answer that can be read is left to a marker."""
    with markers_save(course, who) as edit:
        for grade, version in seen.items():
            answer = by_hand.claim_answer(edit.db, grade, version)
            is_unmarked = answer.automatic is None and answer.marking.mark is None
            if is_unmarked and not answer.result.written.get(answer.name):
                new = replace(answer.marking, mark=0)
                by_hand.save_marking(edit.db, answer, new, who, "Nothing could be graded.")
