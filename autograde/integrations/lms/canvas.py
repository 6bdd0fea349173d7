"""Canvas: "Download Submissions", and the gradebook's export."""

import functools
import re
from pathlib import Path

from autograde.integrations.lms.archive import Member
from autograde.integrations.lms.system import Column, GradeSheet, Lms, Person, Table, Upload
from autograde.integrations.sheets import fold, read_sheet

FILE = r"_(?:(?P<serial>\d{1,20})_(?P<file>.+)|(?P<entry>text\.html|link\.html))"
ANONYMOUS = re.compile(r"(?P<name>)(?P<late>LATE_)?(?P<key>anon_[A-Za-z0-9]{5})" + FILE, re.S)
NAMED = re.compile(r"(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<key>\d+)" + FILE, re.S)
HEADINGS = ("Student", "ID", "SIS Login ID", "Section")
RESERVED = (*HEADINGS, "LastName", "FirstName", "SIS User ID", "Integration ID", "Root Account")


def _upload(member: Member) -> Upload | None:
    # From the end: the download is flat, and a folder put around it could have any name.
    for depth, part in reversed(list(enumerate(member.parts, 1))):
        if match := ANONYMOUS.fullmatch(part) or NAMED.fullmatch(part):
            name = "/".join([match["file"] or match["entry"], *member.parts[depth:]])
            person = Person(match["key"], match["name"])
            return Upload(member, person, name, int(match["serial"] or 0), late=bool(match["late"]))
    return None


def _read_grades(path: Path) -> GradeSheet:
    sheet = read_sheet(path, HEADINGS)
    key, login = sheet.require("ID"), sheet.column("SIS Login ID")
    names = [sheet.column(heading) for heading in ("Student", "LastName", "FirstName")]
    limits = next((row for row in sheet.rows if "pointspossible" in map(fold, row.cells)), None)
    people = {}
    for row in sheet.rows:
        name = ", ".join(filter(None, (row[column] for column in names)))
        if row is not limits and (row[key] or row[login] or name):
            id = re.sub(r"[.,]0+$", "", row[key])  # a spreadsheet may give it decimals
            people[row] = Person(id or f"line {row.line}", name, row[login])

    def points(index: int) -> float | None:
        return sheet.number(limits, index) if limits else None

    columns = [
        Column(index, re.sub(r"\s*\(\d+\)$", "", heading), functools.partial(points, index))
        for index, heading in enumerate(sheet.header.cells)
        if heading
        and fold(heading) not in map(fold, RESERVED)
        and not re.search(r"(current|final|override) (score|points|grade)", heading, re.I)
        and not (limits and fold(limits[index]) == "readonly")
    ]
    return GradeSheet(sheet, people, columns)


def _new_sheet(marks: dict[Person, dict[str, float]], points: dict[str, float]) -> Table:
    table: Table = [[*HEADINGS, *points], ["Points Possible", "", "", "", *points.values()]]
    for person, scores in marks.items():
        table.append([person.name, person.key, person.login, "", *map(scores.get, points)])
    return table


CANVAS = Lms(
    name="Canvas",
    sheet_name="the gradebook (Grades, Export)",
    separators=",;",
    headings=HEADINGS,
    recognises=lambda member: _upload(member) is not None,
    read_uploads=lambda members, logins: list(filter(None, map(_upload, members))),
    read_grades=_read_grades,
    new_sheet=_new_sheet,
)
