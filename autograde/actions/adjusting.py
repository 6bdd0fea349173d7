"""Adjust one student's total for a lesson, or excuse them from it."""

import math

from autograde.actions.clashes import require_as_seen
from autograde.actions.telling import ActionResult
from autograde.common.errors import ClashError, CourseError
from autograde.course.changing import short_action
from autograde.course.folder import Course
from autograde.course.history import last_change, subject
from autograde.course.marks.adjustments import (
    Adjustment,
    read_adjustments,
    read_excusals,
    store_adjustment,
    store_excusal,
)
from autograde.course.marks.current import one_mark, students_facts
from autograde.course.marks.mark import LessonMark
from autograde.course.people.enrolment import require_student
from autograde.course.people.groups import groups_in

LONGEST_REASON = 2000


class AboveMaximumError(CourseError):
    """The adjustment was not made, and will be if a person confirms it."""


def adjust_total(
    course: Course,
    lesson_name: str,
    student: str,
    points: float | None,
    reason: str = "",
    *,
    confirmed: bool = False,
    seen: str | None = None,
    who: str = "",
) -> ActionResult:
    """Add `points`, which may be negative, in place of any earlier adjustment. 0 or None clears it.

    The student is shown the reason. A total above the maximum must be `confirmed`.
    """
    lesson = course.catalogue().find(lesson_name)
    if points and not math.isfinite(points):
        raise CourseError(f"{points} is not a number of marks. Give one such as -2 or 1.5.")
    reason = _checked(reason, "An adjustment") if points else ""
    with short_action(course, who, [lesson]) as edit:
        student = require_student(edit, student)
        require_as_seen(edit, lesson, student, seen)
        old, new = read_adjustments(edit.db, lesson.id).get(student), None
        if points:
            group = groups_in(edit.db, lesson.id).get(student, "")
            facts = students_facts(course, edit.db, lesson, student)
            works = [facts.content] if facts.content else []
            new = Adjustment(points, reason, group, facts.max_score, confirmed, works)
        store_adjustment(edit, lesson.id, student, new)
        mark = one_mark(course, edit.db, lesson, student)
        for held in mark.reasons:
            if held.code == "adjusted_above_maximum":
                raise AboveMaximumError(
                    f"That would give {student} {held.fields['total']:g} of {mark.max_score:g}, "
                    "which is above the maximum."
                )
    done = f"adjusted by {points:+g}" if points else "not adjusted"
    result = ActionResult([f"{student}, {lesson.id}: {done}, and {_standing(mark)}."])
    if old:
        result.said.append(f"This replaces the adjustment of {old.points:+g}: {old.reason}")
    return result


def excuse(
    course: Course,
    lesson_name: str,
    student: str,
    reason: str | None,
    who: str = "",
    *,
    seen: str | None = None,
    only_new: bool = False,
) -> ActionResult:
    """Excuse a student from a lesson. Their work and marks are kept. None withdraws the excusal.

    With `only_new`, refuse to replace an excusal.
    """
    lesson = course.catalogue().find(lesson_name)
    if reason is not None:
        reason = _checked(reason, "An excusal")
    with short_action(course, who, [lesson]) as edit:
        student = require_student(edit, student)
        require_as_seen(edit, lesson, student, seen)
        old = read_excusals(edit.db, lesson.id).get(student)
        before = one_mark(course, edit.db, lesson, student)
        if old is not None and only_new:
            by_whom = last_change(edit.db, subject(lesson.id, student), "excused")
            raise ClashError(f"{student} is excused already: “{old}”.{by_whom}", before.version)
        store_excusal(edit, lesson.id, student, reason)
        mark = one_mark(course, edit.db, lesson, student)
    result = ActionResult([f"{student}, {lesson.id}: {_standing(mark)}."])
    if old is not None:
        result.said.append(f"This replaces the excusal: {old}")
    elif reason is not None and before.score is not None:
        result.said.append(
            f"This replaces a mark of {before.score:g}, which returns if you withdraw the excusal."
        )
    return result


def _checked(reason: str, what: str) -> str:
    if not reason.strip():
        raise CourseError(f"{what} needs a reason, which the student will see.")
    if len(reason) > LONGEST_REASON:
        raise CourseError(f"A reason can have {LONGEST_REASON:,} characters at most.")
    return reason.strip().encode(errors="replace").decode()


def _standing(mark: LessonMark) -> str:
    if mark.state == "excused":
        return "is excused"
    if mark.score is None:
        return "has no mark so far"
    total = f"has {mark.score:g} of {mark.max_score:g}"
    return total if mark.state == "final" else f"{total} so far"
