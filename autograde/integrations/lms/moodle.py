"""Moodle: "Download all submissions", and the offline grading worksheet."""

import functools
import re
from pathlib import Path

from autograde.grading.errors import CourseError
from autograde.integrations.lms.archive import Member
from autograde.integrations.lms.system import Column, GradeSheet, Lms, Person, Table, Upload
from autograde.integrations.sheets import Sheet, fold, read_sheet

NAME = re.compile(r"(?P<name>.*?)_(?P<key>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.S)
IDENTIFIER = re.compile(r"\D+(\d+)")  # "Participant 12", in any language
HEADINGS = ("Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)")
WORKSHEET = "the assignment's grading worksheet (Download grading worksheet)"


def _upload(member: Member) -> Upload | None:
    for depth, part in enumerate(member.parts, 1):
        if match := NAME.fullmatch(part):
            name = "/".join(filter(None, [match["file"], *member.parts[depth:]]))
            return Upload(member, Person(match["key"], match["name"]), name or "file")
    return None


def _read_grades(path: Path) -> GradeSheet:
    """The headings are in the user's language, so place and content stand in for them."""
    sheet = read_sheet(path)
    key = sheet.column("Identifier") or 0
    name = sheet.column("Full name") if sheet.column("Identifier") is not None else 1
    time, open_ = sheet.column("Last modified (submission)"), sheet.column("Grade can be changed")
    if sheet.column("Scale") is not None:
        raise CourseError(
            f"{path} is for an assignment graded on a scale. In Moodle, set its grade type to "
            "Point, and download the worksheet again."
        )
    grades = GradeSheet(sheet, {}, _columns(sheet))
    for row in sheet.rows:
        if not (identifier := IDENTIFIER.fullmatch(row[key])):
            raise CourseError(
                f"{sheet.where(row)}: {row[key][:40]!r} is not an identifier such as "
                f"'Participant 12'. The sheet must be {WORKSHEET}, with a student in every row."
            )
        emails = (cell for cell in row.cells[2:] if re.fullmatch(r"[^@\s]+@[^@\s]+", cell))
        email = row[sheet.column("Email address")] or next(emails, "")
        login = row[sheet.column("Username")]
        grades.people[row] = Person(identifier[1], row[name], login, email)
        grades.times[identifier[1]] = row[time]
        if fold(row[open_]) == "no":
            grades.locked.add(row)
    return grades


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
        and re.fullmatch(r"\d+([.,]\d+)?", sheet.rows[0][index + 1])
        and all(re.fullmatch(r"[\d.,]*", row[index]) for row in sheet.rows)
    ]


def _new_sheet(marks: dict[Person, dict[str, float]], points: dict[str, float]) -> Table:
    [(lesson, maximum)] = points.items()
    table: Table = [list(HEADINGS)]
    for person, scores in marks.items():
        table.append([f"Participant {person.key}", person.name, scores[lesson], maximum, ""])
    return table


MOODLE = Lms(
    name="Moodle",
    sheet_name=WORKSHEET,
    separators=",",
    headings=HEADINGS,
    recognises=lambda member: _upload(member) is not None,
    read_uploads=lambda members, logins: list(filter(None, map(_upload, members))),
    read_grades=_read_grades,
    new_sheet=_new_sheet,
    per_assignment=True,
)
