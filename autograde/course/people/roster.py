"""Answer the question "who is this student?", for a folder's name, a login or a typed id."""

import difflib
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Literal

import sqlalchemy as sql

from autograde.common.errors import CourseError
from autograde.common.front_end import either
from autograde.course.folder import Course
from autograde.course.tables import (
    ATTEMPTS,
    NOTEBOOKS,
    OURS,
    OUTSIDE_IDS,
    ROLES,
    STUDENTS,
    SUBMISSIONS,
)
from autograde.course.work.submitted import names_with_work

# "undone" is for someone who was enrolled only by a collect that has been undone.
Role = Literal["student", "staff", "dropped", "undone"]
LOGIN, HUB = "login", "hub"  # scopes of the outside ids that can be a folder's name
DETAILS = ("first_name", "last_name", "email", "lms_user_id")


@dataclass(frozen=True, slots=True)
class Student:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""
    role: Role = "student"

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


@dataclass
class Roster:
    """Everyone the course knows. That includes anyone whose only trace is a folder of work."""

    people: dict[str, Student] = field(default_factory=dict)  # by id
    ids: dict[str, str] = field(default_factory=dict)  # by each id and login, in `any_case`
    doubles: list[list[str]] = field(default_factory=list)  # ids alike but for case, each with work

    def find(self, name: str) -> str | None:
        """Return the id of the person who has this id or login, in any letter case."""
        return name if name in self.people else self.ids.get(any_case(name))

    def require(self, name: str) -> str:
        """Return a student's id. What is granted to a misspelt name would do nothing."""
        id = self.find(name)
        if id is None:
            near = difflib.get_close_matches(name, self.people, n=1)
            hint = f" Did you mean {near[0]!r}?" if near else ""
            raise CourseError(
                f"This course has no student {name!r}.{hint} To add students, give a roster or "
                f"an LMS's sheet {either(command='to `textcat roster`', desk='under Students')}."
            )
        if self.is_staff(id):
            raise CourseError(f"{id} is on the staff, and gets no marks.")
        return id

    def is_staff(self, id: str) -> bool:
        return id in self.people and self.people[id].role == "staff"

    def add(self, student: Student) -> None:
        self.people[student.id] = student
        self.ids.setdefault(any_case(student.id), student.id)


def any_case(name: str) -> str:
    """Return the form in which ids are compared."""
    return unicodedata.normalize("NFC", name).casefold().strip()


def read_roster(course: Course, db: sql.Connection) -> Roster:
    roles = {row.student_id: row.role for row in db.execute(ROLES.select())}
    spellings = defaultdict(list)
    for row in db.execute(STUDENTS.select().order_by(STUDENTS.c.id)):
        details = {name: getattr(row, name) or "" for name in DETAILS}
        student = Student(row.id, **details, role=roles.get(row.id, "student"))
        spellings[any_case(row.id)].append(student)
    roster = Roster()
    for alike in spellings.values():
        if len(alike) > 1:
            alike = _as_one_person(db, alike)
        if len(alike) > 1:
            roster.doubles.append([student.id for student in alike])
        for student in alike:
            roster.add(student)
    for scope in (HUB, LOGIN):
        for login, id in outside_ids(db, scope).items():
            if id in roster.people:
                roster.ids.setdefault(any_case(login), id)
    for name in names_with_work(course, unless=roster.find):
        if roster.find(name) is None:
            roster.add(Student(name))
    return roster


def _as_one_person(db: sql.Connection, alike: list[Student]) -> list[Student]:
    """Merge ids that differ only in case, as nbgrader's own commands can add them.

    The id that has work, or else other facts, is kept. If several have work, they all are.
    """

    def has_rows(table: sql.FromClause, column: sql.ColumnElement[str], id: str) -> bool:
        return bool(db.execute(sql.select(1).select_from(table).where(column == id)).first())

    def claim(student: Student) -> tuple[bool, ...]:
        tables = [table for table in OURS.sorted_tables if "student_id" in table.c]
        return (
            has_rows(ATTEMPTS, ATTEMPTS.c.student_id, student.id),
            any(has_rows(table, table.c.student_id, student.id) for table in tables),
            # Only after our own facts, as `nbgrader autograde` adds these rows for any folder.
            has_rows(NOTEBOOKS.join(SUBMISSIONS), SUBMISSIONS.c.student_id, student.id),
            bool(student.name or student.email),
        )

    claims = {student.id: claim(student) for student in alike}
    with_attempts = [student for student in alike if claims[student.id][0]]
    if len(with_attempts) > 1:
        return with_attempts
    kept = max(alike, key=lambda student: claims[student.id])
    for other in alike:
        gaps = {name: getattr(other, name) for name in DETAILS if not getattr(kept, name)}
        kept = replace(kept, **gaps)
    return [kept]


def outside_ids(db: sql.Connection, scope: str) -> dict[str, str]:
    """Return the student id for each key of an outside system, in the order they were learned."""
    rows = db.execute(OUTSIDE_IDS.select().filter_by(scope=scope).order_by(OUTSIDE_IDS.c.id))
    return {row.key: row.student_id for row in rows}


def keys_by_student(db: sql.Connection, scope: str) -> dict[str, str]:
    """Return each student's key in an outside system. Of several, it is the first one learned."""
    keys: dict[str, str] = {}
    for key, id in outside_ids(db, scope).items():
        keys.setdefault(id, key)
    return keys
