"""Read Moodle's offline grading worksheet.

Its headings are in the user's language, so place and content stand in for them. The columns run:
identifier, name and other details (none under blind marking), status, three dates (if anyone has
an override), group, marker, grade, maximum.
"""

import functools
import re
from dataclasses import replace
from pathlib import Path

from autograde.common.errors import CourseError
from autograde.common.sheets import Row, Sheet, fold, read_number, read_sheet
from autograde.course.people.identity import Person
from autograde.course.people.people_sheet import people_in
from autograde.lms.system import Column, GradeSheet, HandIn

IDENTIFIER = re.compile(r"(?P<word>\D+)(?P<key>\d+)")  # "Participant 12", in any language
EXTENSION = re.compile(r"Extension granted until:?\s*(.*?)\s*(?:\s[-–](?!\S)|$)", re.I | re.M)
WORKSHEET = "the assignment's grading worksheet (Download grading worksheet)"


def read_worksheet(path: Path) -> GradeSheet:
    sheet = read_sheet(path)
    if sheet.column("Scale") is not None:
        raise CourseError(
            f"{path} is for an assignment graded on a scale. In Moodle, set its grade type to "
            "Point, and download the worksheet again."
        )
    grades = GradeSheet(sheet, {}, _columns(sheet))
    grade = grades.columns[0].index if grades.columns else 0
    key, name = identifier_column(sheet), _name_column(sheet, grade)
    groups = _group_columns(sheet, grade, name)
    listed = people_in(sheet).people if _in_english(sheet) else {}
    for row in sheet.rows:
        identifier = IDENTIFIER.fullmatch(row[key])
        if not identifier:
            raise CourseError(
                f"{sheet.where(row)}: {row[key][:40]!r} is not an identifier such as "
                f"'Participant 12'. The sheet must be {WORKSHEET}, with a student in every row."
            )
        # In another language, the headings say nothing, and places and content must do.
        person = listed.get(row) or Person("")
        person = replace(person, key=identifier["key"], name=row[name])
        person = replace(person, email=person.email or _email(row))
        grades.people[row] = person
        grades.hand_ins[person.key] = _hand_in(sheet, row)
        for group in {row[column] for column in groups} - {""}:
            grades.groups.setdefault(group, []).append(person)
        if fold(row[sheet.column("Grade can be changed")]) == "no":
            grades.locked.add(row)
    return grades


def identifier_column(sheet: Sheet) -> int:
    return sheet.column("Identifier") or 0


def shows_status(sheet: Sheet) -> bool:
    """Say whether drafts and extensions can be told. Several languages use the word "Status"."""
    column = sheet.column("Status")
    english = r"submitted|draft|reopened|no submission|new submission"
    return all(re.match(english, row[column], re.I) for row in sheet.rows)


def _in_english(sheet: Sheet) -> bool:
    return sheet.column("Identifier") is not None and sheet.column("Grade") is not None


def _email(row: Row) -> str:
    return next((cell for cell in row.cells[2:] if re.fullmatch(r"[^@\s]+@[^@\s]+", cell)), "")


def _name_column(sheet: Sheet, grade: int) -> int | None:
    """Find the column of names. Under blind marking there is none, and the status is there."""
    if (name := sheet.column("Full name")) is not None or _in_english(sheet):
        return name
    cells = [row[1] for row in sheet.rows]
    is_status = (
        grade == 2
        or sheet.column("Status") == 1
        or any(re.search(" [-–]", cell) for cell in cells)  # between a status's parts
        or len(set(cells)) <= len(cells) / 2
    )
    return None if is_status and not any(map(_email, sheet.rows)) else 1


def _group_columns(sheet: Sheet, grade: int, name: int | None) -> list[int]:
    """Return the columns that may hold the group. A folder's name settles which one does."""
    if (group := sheet.column("Group")) is not None:
        return [group]
    first = 2 if name is None else 3
    return [] if _in_english(sheet) else list(range(max(first, grade - 2), grade))


def _hand_in(sheet: Sheet, row: Row) -> HandIn:
    status = row[sheet.column("Status")]
    extension = EXTENSION.search(status)  # which Moodle puts before an override
    return HandIn(
        time=row[sheet.column("Last modified (submission)")],
        due=(extension[1] if extension else row[sheet.column("Due date")]).strip("-"),
        draft=bool(re.match(r"draft|reopened", status, re.I)),
        late=bool(re.search(r"\blate\b", status, re.I)),
    )


def _columns(sheet: Sheet) -> list[Column]:
    def points(index: int | None) -> float | None:
        return sheet.number(sheet.rows[0], index) if sheet.rows else None

    if (grade := sheet.column("Grade")) is not None:
        return [Column(grade, "Grade", functools.partial(points, sheet.column("Maximum Grade")))]
    # The grade comes just before its maximum, which is the same number in every row.
    return [
        Column(index, heading, functools.partial(points, index + 1))
        for index, heading in enumerate(sheet.header.cells)
        if len({row[index + 1] for row in sheet.rows}) == 1
        and read_number(sheet.rows[0][index + 1]) is not None
        and all(not row[index] or read_number(row[index]) is not None for row in sheet.rows)
    ]
