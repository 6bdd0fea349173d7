"""Take a lesson's groups from a sheet: the instructor's own, Canvas's, Moodle's or Classroom's."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from nbgrader.api import Gradebook

from autograde.common.errors import CourseError
from autograde.common.sheets import Row, Sheet, fold, read_sheet
from autograde.course.folder import Course
from autograde.course.gradebook import open_gradebook
from autograde.course.people.groups import groups_in
from autograde.course.work.group_work import set_groups
from autograde.course.work.submitted import find_submissions
from autograde.lms.canvas import CANVAS
from autograde.lms.clones import GITHUB, read_roster
from autograde.lms.collect_log import read_log, write_log
from autograde.lms.enrolment import enrol, known_students, new_id
from autograde.lms.moodle_worksheet import NO_GROUP
from autograde.lms.students import match_students
from autograde.lms.system import Notes, Person

GROUP = ("group", "group name", "team", "team name", "groups")
LOGIN = ("student_id", "login", "login_id", "SIS Login ID", "username")
EMAIL, NAME = ("email", "email address"), ("full name", "name")
EITHER = ("student", "member", "id")  # an id, an address or a name


def load_groups(course: Course, lesson: str, path: Path | None) -> Notes:
    """Replaces the lesson's groups with those of the sheet, or with none."""
    notes: Notes = defaultdict(list)
    listed, scope = _read_list(path) if path else ({}, "")
    with course.locked(), open_gradebook(course) as book:
        log, students = read_log(course), known_students(course, book)
        remembered = log.students.setdefault(scope, {}) if scope else {}
        by_canvas_id = scope == CANVAS.scope(lesson)
        ids = match_students(listed.keys(), students, remembered, notes, user_ids=by_canvas_id)
        taken = {student.id for student in students} | set(remembered.values())
        for person in (person for person in listed if person.key not in ids):
            ids[person.key] = id = new_id(person, taken, with_key=False)
            if not (scope or person.login or person.email) or id != new_id(
                person, (), with_key=False
            ):
                raise CourseError(
                    f"{path}: {person.key[:80]!r} fits no one student of the course, or is one who "
                    "is listed twice. Give each student once, by id or email address."
                )
            taken.add(id)
            notes["New to this course, so check the spelling"].append(id)
        remembered |= ids
        write_log(course, log)
        enrol(book, {ids[person.key]: person for person in listed})
        groups = {ids[person.key]: name for person, name in listed.items()}
        change_groups(course, book, lesson, groups, notes)
    return notes


def change_groups(
    course: Course, book: Gradebook, lesson: str, groups: Mapping[str, str], notes: Notes
) -> None:
    before = groups_in(book, lesson)
    set_groups(course, book, lesson, groups)
    for id in before.keys() | groups.keys() if before else ():
        if (old := before.get(id, "no group")) != (new := groups.get(id, "no group")):
            notes["Their group has changed, and their mark goes with it"].append(
                f"{id}: {old} becomes {new}"
            )
    for work in find_submissions(course, lesson) if groups else ():
        if work.student not in groups:
            notes["In no group, so their work counts for them alone"].append(work.student)


def _read_list(path: Path) -> tuple[dict[Person, str], str]:
    """Each member's group, and the scope in which their keys are remembered, if any."""
    sheet = read_sheet(path, (*GROUP, *LOGIN, *EMAIL, *NAME, *EITHER))
    column, canvas = sheet.require(*GROUP), sheet.column("canvas_user_id")
    if sheet.column("github_username") is not None:
        people, scope = read_roster(path).people, GITHUB
    else:
        sheet.require(*LOGIN, *EMAIL, *EITHER, *NAME, "canvas_user_id")
        people = {row: _person(sheet, row, canvas) for row in sheet.rows}
        scope = "" if canvas is None else CANVAS.scope("")
    spellings: dict[str, str] = {}
    first: dict[str, Row] = {}
    listed: dict[Person, str] = {}
    for row, person in people.items():
        if (name := " ".join(row[column].split())) in (
            "",
            NO_GROUP,
        ) or row.cells == sheet.header.cells:
            continue
        name = spellings.setdefault(_as_meant(name), name)
        if not person.key:
            raise CourseError(f"{sheet.where(row)}: it names the group {name!r}, but no student.")
        earlier = first.setdefault(person.key, row)
        if listed.setdefault(people[earlier], name) != name:
            raise CourseError(
                f"{sheet.where(row)}: {person} is in {name!r}, but in "
                f"{earlier[column]!r} on line {earlier.line}. A student has one group for a lesson."
            )
    if not listed:
        raise CourseError(f"{path} puts nobody in a group. To have no groups, use --clear.")
    _refuse_merged_cells(sheet, column, set(people) if not scope else set())
    return listed, scope


def _as_meant(group: str) -> str:
    """Not `fold`, which would take 1.1 for 11."""
    return unicodedata.normalize("NFKC", group).casefold().replace(" ", "").rstrip(".")


def _person(sheet: Sheet, row: Row, canvas: int | None) -> Person:
    login, email, name, either = (row[sheet.column(*n)] for n in (LOGIN, EMAIL, NAME, EITHER))
    if len(either.split()) > 1:
        name = name or either
    else:
        login = login or either
    for text in (login, email):
        if len(text.split()) > 1 or not set(text).isdisjoint(",;"):
            raise CourseError(
                f"{sheet.where(row)}: {text[:80]!r} is not one id or address. Give each student "
                "a row, and put names in a column headed 'name'."
            )
    if "@" in login and canvas is None:
        login, email = "", email or login
    key = row[canvas].removesuffix(".0") or (login or email or name).lower()
    return Person(key, name, login, email)


def _refuse_merged_cells(sheet: Sheet, column: int, rows: set[Row]) -> None:
    """Merged cells are saved as one name and then blanks, which would make groups of one."""
    names = [fold(row[column]) or row[column] for row in sheet.rows if row[column]]
    blank = [row for row in sheet.rows if row in rows and not row[column]]
    if blank and len(names) == len(set(names)):
        raise CourseError(
            f"{sheet.where(blank[0])}: the group is empty, and no group has two members. Write "
            "the group's name in every member's row."
        )
