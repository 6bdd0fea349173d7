"""Collect a group's work once, however many members it is for."""

from collections import defaultdict
from collections.abc import Collection

from nbgrader import api

from autograde.common.errors import CourseError
from autograde.course.folder import Course
from autograde.course.marks.mark import Student
from autograde.course.people.groups import groups_in, memberships
from autograde.lms.group_list import change_groups
from autograde.lms.students import match_students
from autograde.lms.system import GradeSheet, Notes, Person, Route, Upload

NO_KEY = "student "  # before an id, it stands in for a key, and is never remembered


def sheets_groups(
    uploads: dict[str, list[Upload]], grades: GradeSheet | None, before: Collection[str]
) -> dict[str, str]:
    """By key, the groups that the sheet gives, of those that have work in or are known."""
    names = {upload.group for files in uploads.values() for upload in files} - {""}
    teams: dict[str, str] = {}
    for name, members in grades.groups.items() if grades and names else ():
        for person in members if name in names or name in before else ():
            if teams.setdefault(person.key, name) != name:
                raise CourseError(
                    f"The sheet has {person} in both {name!r} and {teams[person.key]!r}. A student "
                    "has one group for a lesson."
                )
    return teams


def listed_members(
    groups: dict[str, str],
    students: list[Student],
    ids: dict[str, str],
    grades: GradeSheet | None,
    system: Route,
) -> dict[str, list[Person]]:
    """The course's own groups, with each member under their key in `system`, if that is known."""
    people = grades.people.values() if grades and groups else ()
    found = match_students(
        people, students, ids, defaultdict(list), user_ids=not system.per_assignment
    )
    keys, members = {id: key for key, id in (ids | found).items()}, defaultdict(list)
    for each in (student for student in students if student.id in groups):
        members[groups[each.id]].append(Person(keys.get(each.id, NO_KEY + each.id), "", each.id))
    return members


def once_a_group(
    course: Course,
    book: api.Gradebook,
    uploads: dict[str, list[Upload]],
    teams: dict[str, str],
    ids: dict[str, str],
    grades: GradeSheet | None,
    lesson: str,
    notes: Notes,
) -> dict[str, list[Upload]]:
    """Records the sheet's groups, and leaves each group's files with one member."""
    if grades and teams:  # a download or a sheet may be of only some groups
        listed = {ids.get(person.key) for person in grades.people.values()}
        kept = {
            id: name
            for id, name in groups_in(book, lesson).items()
            if id not in listed and name not in teams.values()
        }
        groups = kept | {ids[key]: name for key, name in teams.items()}
        change_groups(course, book, lesson, groups, notes)
    sharing, members = defaultdict(list), memberships(book, lesson)
    for key, files in uploads.items():
        sharing[files[0].member if files[0].group else key].append(key)
    taken: dict[str, list[Upload]] = {}
    for keys in sharing.values():
        # It replaces the group's earlier work, which may have been marked, but not another group's.
        theirs = [key for key in keys if course.path("submitted", ids[key], lesson).exists()]
        own = [
            k
            for k in theirs
            if ids[k] not in members or members[ids[k]].earlier_group in ("", uploads[k][0].group)
        ]
        first = min(keys, key=lambda key: (key in theirs, ids[key]))
        taken |= {key: uploads[key] for key in own or [first]}
    return taken
