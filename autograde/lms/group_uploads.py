"""Collect a group's work once, however many members it is for."""

from collections import defaultdict
from collections.abc import Collection

from autograde.common.errors import CourseError
from autograde.common.notes import Notes, new_notes
from autograde.course.history import Edit
from autograde.course.people.group_list import change_groups
from autograde.course.people.groups import groups_in, memberships
from autograde.course.people.identity import Person, match_students
from autograde.course.people.roster import Roster
from autograde.course.work.lesson_work import LessonWork
from autograde.lms.system import GradeSheet, Route, Upload

NO_KEY = "student "  # before an id, it stands in for a key, and is never remembered


def sheets_groups(
    uploads: dict[str, list[Upload]], grades: GradeSheet | None, before: Collection[str]
) -> dict[str, str]:
    """Return, by key, the sheet's groups that have work in or are known already."""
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
    roster: Roster,
    ids: dict[str, str],
    grades: GradeSheet | None,
    route: Route,
) -> dict[str, list[Person]]:
    """Return the course's own groups, with each member under their key on `route`, if known."""
    people = list(grades.people.values()) if grades and groups else []
    found = match_students(people, roster, ids, new_notes(), user_ids=not route.per_assignment)
    keys, members = {id: key for key, id in (ids | found).items()}, defaultdict(list)
    for id, name in groups.items():
        members[name].append(Person(keys.get(id, NO_KEY + id), "", id))
    return members


def once_a_group(
    edit: Edit,
    work: LessonWork,
    uploads: dict[str, list[Upload]],
    teams: dict[str, str],
    ids: dict[str, str],
    grades: GradeSheet | None,
    notes: Notes,
) -> list[str]:
    """Record the sheet's groups. Return the keys whose files to take: one for a group's files."""
    lesson = work.lesson.id
    if grades and teams:  # a download or a sheet may be of only some groups
        listed = {ids.get(person.key) for person in grades.people.values()}
        kept = {
            id: name
            for id, name in groups_in(edit.db, lesson).items()
            if id not in listed and name not in teams.values()
        }
        groups = kept | {ids[key]: name for key, name in teams.items()}
        change_groups(edit, work, groups, notes)
    sharing, members = defaultdict(list), memberships(edit.db, lesson)
    for key, files in uploads.items():
        sharing[files[0].member if files[0].group else key].append(key)
    taken = []
    for keys in sharing.values():
        # It replaces the group's earlier work, which may have been marked, but not another group's.
        theirs = [key for key in keys if ids[key] in work.choices]
        own = [
            k
            for k in theirs
            if ids[k] not in members or members[ids[k]].earlier_group in ("", uploads[k][0].group)
        ]
        first = min(keys, key=lambda key: (key in theirs, ids[key]))
        taken += own or [first]
    return taken
