"""Take a lesson's groups from a sheet: the instructor's own, or one from an LMS."""

import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from autograde.common.errors import CourseError
from autograde.common.front_end import either
from autograde.common.notes import Notes, new_notes
from autograde.common.sheets import Row, fold
from autograde.course.history import Edit
from autograde.course.people.enrolment import enrol
from autograde.course.people.groups import groups_in
from autograde.course.people.identity import Person, match_students, new_id
from autograde.course.people.people_sheet import (
    GROUP,
    NO_GROUP,
    PeopleSheet,
    faults_in,
    read_people,
    refuse_rows,
)
from autograde.course.people.roster import outside_ids
from autograde.course.work.group_work import set_groups
from autograde.course.work.lesson_work import LessonWork


def load_groups(edit: Edit, work: LessonWork, path: Path, notes: Notes) -> None:
    """Replace the lesson's groups with those of a sheet, and enrol everyone on it."""
    listed = read_people(path)
    members = _members(listed)
    named = [person for person in listed.people.values() if person.key]
    people = {person.key: person for person in [*named, *members]}
    remembered = outside_ids(edit.db, listed.scope)
    user_ids = listed.scope == "canvas"
    known = match_students(people.values(), work.roster, remembered, new_notes(), user_ids=user_ids)
    taken = set(work.roster.ids)
    for person in [each for key, each in people.items() if key not in known]:
        id = new_id(person, (), with_key=False)
        if (listed.scope or person.login or person.email) and id not in taken:
            taken.add(id)
        elif person in members:
            raise CourseError(
                f"{path}: {person.key[:80]!r} fits no one student of the course, or is one who "
                "is listed twice. Give each student once, by id or email address."
            )
        else:
            del people[person.key]
    ids = enrol(edit, people.values(), listed.scope, notes)
    groups = {}
    for person, name in members.items():
        if person.staff or work.roster.is_staff(ids[person.key]):
            notes["In no group, as they are on the staff"].append(ids[person.key])
        else:
            groups[ids[person.key]] = name
    change_groups(edit, work, groups, notes)


def change_groups(edit: Edit, work: LessonWork, groups: Mapping[str, str], notes: Notes) -> None:
    """Replace the lesson's groups, and note whose mark that affects."""
    before = groups_in(edit.db, work.lesson.id)
    set_groups(edit, work, groups)
    if before:
        for id in before.keys() | groups.keys():
            old, new = before.get(id, "no group"), groups.get(id, "no group")
            if old != new:
                notes["Their group has changed, and their mark goes with it"].append(
                    f"{id}: {old} becomes {new}"
                )
    if groups:
        for id in work.choices.keys() - groups.keys():
            notes["In no group, so their work counts for them alone"].append(id)


def _members(listed: PeopleSheet) -> dict[Person, str]:
    """Return the name of each member's group."""
    sheet, column = listed.sheet, listed.sheet.require(*GROUP)
    rows = {row: p for row, p in listed.people.items() if row[column] not in ("", NO_GROUP)}
    if not rows:
        how = either(command="use --clear", desk="press “Clear the groups”")
        raise CourseError(f"{sheet.path} puts nobody in a group. To have no groups, {how}.")
    refuse_rows(faults_in(replace(listed, people=rows)))
    spellings: dict[str, str] = {}
    first_rows: dict[str, Row] = {}
    members: dict[Person, str] = {}
    for row, person in rows.items():
        name = spellings.setdefault(_as_meant(row[column]), " ".join(row[column].split()))
        earlier = first_rows.setdefault(person.key, row)
        if members.setdefault(rows[earlier], name) != name:
            raise CourseError(
                f"{sheet.where(row)}: {person} is in {name!r}, but in "
                f"{earlier[column]!r} on line {earlier.line}. A student has one group for a lesson."
            )
    if not listed.scope:
        _refuse_merged_cells(listed, column)
    return members


def _as_meant(group: str) -> str:
    """Ignore case and spaces in a group's name. `fold` would take 1.1 for 11."""
    return "".join(unicodedata.normalize("NFKC", group).casefold().split()).rstrip(".")


def _refuse_merged_cells(listed: PeopleSheet, column: int) -> None:
    """Refuse merged cells. They are saved as one name and then blanks, which make groups of one."""
    names = [fold(row[column]) or row[column] for row in listed.people if row[column]]
    blank = [row for row in listed.people if not row[column]]
    if blank and len(names) == len(set(names)):
        raise CourseError(
            f"{listed.sheet.where(blank[0])}: the group is empty, and no group has two members. "
            "Write the group's name in every member's row."
        )
