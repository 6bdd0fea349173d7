"""Who is in which group for a lesson, and the adjustment of one student's mark.

A group's work lies in the folder of a member, and `group_marks` shares its mark when it is read.
So nothing is copied, and a new list needs no regrade.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import sqlalchemy as sql
from nbgrader.api import Gradebook

from autograde.common.errors import CourseError
from autograde.course.folder import Course
from autograde.course.gradebook import ADJUSTMENTS, MEMBERS, open_gradebook
from autograde.course.work.submitted import known_student


@dataclass
class Membership:
    group: str  # empty for one who has left, with work that was a group's
    # Where the list changed after their work came in: its digest, and whose it then was.
    earlier_work: str = ""
    earlier_group: str = ""
    earlier_members: list[str] = field(default_factory=list)
    # Where a person chose their work: the digests of the work that it was chosen over.
    chosen_over: list[str] | None = None


@dataclass(frozen=True)
class Adjustment:
    points: float
    reason: str
    group: str  # that the student was in at the time


def groups_of(course: Course, lesson_id: str) -> dict[str, str]:
    """The name of each student's group, by student id. Those who work alone are left out."""
    with open_gradebook(course) as book:
        return groups_in(book, lesson_id)


def groups_in(book: Gradebook, lesson_id: str) -> dict[str, str]:
    return {id: each.group for id, each in memberships(book, lesson_id).items() if each.group}


def teammates(groups: Mapping[str, str]) -> dict[str, list[str]]:
    """For each member, all the members of their group in order, themselves included."""
    members = defaultdict(list)
    for id, name in sorted(groups.items()):
        members[name].append(id)
    return {id: members[name] for id, name in groups.items() if name}


def memberships(book: Gradebook, lesson_id: str) -> dict[str, Membership]:
    return {id: Membership(**row) for id, row in _read(book, MEMBERS, lesson_id).items()}


def store_memberships(book: Gradebook, lesson_id: str, members: Mapping[str, Membership]) -> None:
    _replace(book, MEMBERS, members, lesson=lesson_id)


def adjustments(book: Gradebook, lesson_id: str) -> dict[str, Adjustment]:
    return {id: Adjustment(**row) for id, row in _read(book, ADJUSTMENTS, lesson_id).items()}


def set_adjustment(
    course: Course, lesson_id: str, student: str, points: float | None, reason: str = ""
) -> str:
    """Adds `points`, which may be negative, to one student's total, in place of any earlier
    adjustment. None or 0 clears it. The student is shown the reason. Returns their id."""
    lesson_id, reason = course.catalogue().find(lesson_id).id, " ".join(reason.split())
    if points and not math.isfinite(points):
        raise CourseError(f"{points} is not a number of marks. Give one such as -2 or 1.5.")
    if points and not reason:
        raise CourseError("An adjustment needs a reason, which the student will see.")
    with course.locked(wait=True), open_gradebook(course) as book:
        student = known_student(course, book, lesson_id, student)
        group = groups_in(book, lesson_id).get(student, "")
        new = {student: Adjustment(points, reason, group)} if points else {}
        _replace(book, ADJUSTMENTS, new, lesson=lesson_id, student_id=student)
    return student


def _read(book: Gradebook, table: sql.Table, lesson: str) -> dict[str, Any]:
    rows = book.db.execute(table.select().filter_by(lesson=lesson).order_by(table.c.student_id))
    return {row.student_id: row.details for row in rows}


def _replace(book: Gradebook, table: sql.Table, new: Mapping[str, Any], **which: str) -> None:
    book.db.execute(table.delete().filter_by(**which))
    for id, details in new.items():
        row = {"lesson": which["lesson"], "student_id": id, "details": asdict(details)}
        book.db.execute(table.insert(), row)
    book.db.commit()
