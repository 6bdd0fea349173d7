"""Moodle: whose the folders of "Download all submissions" are."""

import re
from collections.abc import Mapping
from dataclasses import replace

from autograde.common.errors import CourseError
from autograde.common.front_end import as_sheet
from autograde.common.notes import Notes
from autograde.common.sheets import fold
from autograde.course.people.identity import Person
from autograde.course.people.people_sheet import NO_GROUP
from autograde.course.people.roster import Roster, Student
from autograde.lms.download import Member
from autograde.lms.moodle_worksheet import (
    WORKSHEET,
    identifier_column,
    read_worksheet,
    shows_status,
)
from autograde.lms.system import GradeSheet, Known, Lms, Upload

# The number is a participant's id or a group's. Those who are in no group share a folder with none.
NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<key>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.S
)
HEADINGS = ("Identifier", "Grade", "Last modified (grade)")


def _upload(member: Member) -> Upload | None:
    for depth, part in enumerate(member.parts, 1):
        if match := NAME.fullmatch(part):
            name = "/".join(filter(None, [match["file"], *member.parts[depth:]]))
            return Upload(member, Person(match["key"] or "", match["name"]), name or "file")
    return None


def without_groups(
    remembered: Mapping[str, str], roster: Roster, grades: GradeSheet, notes: Notes
) -> dict[str, str]:
    """Leave out the ids of groups that were collected with no sheet, and passed for students."""
    listed = {person.key: fold(person.name) for person in grades.people.values()}
    kept = {}
    for key, id in remembered.items():
        student = roster.people.get(id) or Student(id)
        spellings = student.name, f"{student.last_name} {student.first_name}"
        is_group = any(map(grades.groups_named, spellings))
        if is_group and listed.get(key) not in set(map(fold, spellings)):
            notes[
                "Groups that were collected as students, and whose marks go to nobody. Remove "
                "their work from submitted/. To give it to the members, collect again with the "
                f"worksheet {as_sheet()}"
            ].append(id)
        else:
            kept[key] = id
    return kept


def _read_uploads(members: list[Member], known: Known, notes: Notes) -> list[Upload]:
    found, grades = list(filter(None, map(_upload, members))), known.grades
    if not grades and not all(upload.person.key for upload in found):
        raise CourseError(
            "This download has a folder with no number, as Moodle makes for a group assignment. "
            f"It doesn't say who is in the groups, so give {WORKSHEET} {as_sheet()}."
        )
    if not grades:
        notes[
            "Without the worksheet, a group's folder is taken for a student's, and a draft for "
            "finished work. Neither gets a mark in Moodle, and no feedback goes back, until you "
            f"collect again with the worksheet {as_sheet()}"
        ] = []
    elif not shows_status(grades.sheet):
        notes[
            "The worksheet has no Status in English, so drafts and extensions can't be told, and "
            "a draft counts as handed in. Switch Moodle to English, download it, and collect again"
        ] = []
    folders = {upload.person for upload in found}
    owners = _owners(folders, grades) if grades else {f: [f] for f in folders}
    groups = {}
    if grades:
        groups = {folder: _group_of(folder, them, grades) for folder, them in owners.items()}
    uploads = []
    for upload in found:
        if not (people := owners.get(upload.person, [])):
            notes[
                "Not placed, as the folder's name and number fit no one participant or group. "
                "Download the submissions and the worksheet together, and give that "
                f"{as_sheet()}. Or copy the work into submitted/<student>/<lesson>/"
            ].append(upload.member.path)
            known.explained.add(upload.member)
        group = groups.get(upload.person, "")
        uploads += [
            replace(upload, person=p, group=group, by_group=p != upload.person) for p in people
        ]
    return uploads


def _group_of(folder: Person, owners: list[Person], grades: GradeSheet) -> str:
    if owners != [folder]:
        return grades.groups_named(folder.name)[0]
    # Older Moodles give each member a copy, with the group's name before their own.
    theirs = (name for name, them in grades.groups.items() if folder.key in (p.key for p in them))
    named = (
        name for name in theirs if name != NO_GROUP and grades.sheet.column("Group") is not None
    )
    return next(named, "")


def _owners(folders: set[Person], grades: GradeSheet) -> dict[Person, list[Person]]:
    """Return each folder's owners. A number alone never decides, as a group may share one."""
    rows = {person.key: row for row, person in grades.people.items()}
    groups = {folder: grades.groups_named(folder.name) for folder in folders}
    by_groups = any(groups.values()) or grades.sheet.column("Group") is not None
    one_name = len(folders) > 1 and len({folder.name for folder in folders}) == 1  # when blind

    def is_participant(folder: Person) -> bool:
        if not (row := rows.get(folder.key)):
            return bool(folder.key) and not by_groups
        # Under blind marking, every folder is named with the identifier's word.
        word = fold(row[identifier_column(grades.sheet)].removesuffix(folder.key))
        if word and fold(folder.name).endswith(word):
            return True
        name = grades.people[row].name
        garbled = bool(re.search("[?\ufffd]", folder.name))  # by a zip tool's encoding
        surely_blind = not name and bool(grades.columns) and not grades.groups
        return same_name(folder.name, name) or (
            not by_groups and (one_name or garbled or surely_blind)
        )

    owners = {}
    for folder, names in groups.items():
        rivals = sum(others == names for others in groups.values())
        if len(names) == rivals == 1 and folder.key:
            owners[folder] = grades.groups[names[0]]
        elif not names and is_participant(folder):
            owners[folder] = [folder]
    return owners


def same_name(folder: str, listed: str) -> bool:
    """Say whether two names are one. Older Moodles put the group's name before a member's."""
    words = [set(map(fold, re.split(r"[\s_-]", name))) - {""} for name in (folder, listed)]
    return all(words) and (words[1] <= words[0] or (len(words[0]) > 1 and words[0] <= words[1]))


MOODLE = Lms(
    name="Moodle",
    sheet_name=WORKSHEET,
    separators=",",
    headings=HEADINGS,
    recognises=lambda member: _upload(member) is not None,
    read_uploads=_read_uploads,
    read_grades=read_worksheet,
    per_assignment=True,
    upload_advice=(
        "Moodle skips a student whose grade it changed after this sheet was downloaded, "
        "and any graded student if the sheet's dates are not in English. To replace those grades, "
        "tick 'Allow updating records that have been modified more recently in Moodle than in the "
        "spreadsheet' when you upload"
    ),
)
