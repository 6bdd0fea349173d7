"""Canvas: "Download Submissions", and the gradebook's export."""

import functools
import re
from collections.abc import Callable
from pathlib import Path

from autograde.common.front_end import as_sheet, either
from autograde.common.notes import Notes
from autograde.common.sheets import fold, read_sheet
from autograde.course.people.identity import Person
from autograde.course.people.people_sheet import people_in
from autograde.grading.intake.choosing import is_notebook
from autograde.lms.download import Member
from autograde.lms.system import Column, GradeSheet, Known, Lms, Upload

FILE = r"_(?:(?P<serial>[1-9]\d{0,19})_(?P<file>.+)|(?P<entry>text\.html|link\.html))"
ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<key>anon_[A-Za-z0-9]{5})" + FILE, re.S)
AFTER_NAME = re.compile(r"_(?P<late>LATE_|late_)?(?P<key>0|[1-9]\d*)" + FILE, re.S)
HEADINGS = ("Student", "ID", "SIS Login ID", "Section")
RESERVED = (*HEADINGS, "LastName", "FirstName", "SIS User ID", "Integration ID", "Root Account")


def _readings(member: Member) -> list[Upload]:
    """Return each way to cut the file's name, the shortest owner first.

    A group's name may end in a number and a student's file may begin with one, as in
    team_1_501_9001_a.ipynb.
    """
    # From the end: the download is flat, and a folder put around it could have any name.
    for depth, part in reversed(list(enumerate(member.parts, 1))):
        anonymous = ANONYMOUS.fullmatch(part)
        named = (AFTER_NAME.fullmatch(part, cut.start()) for cut in re.finditer("_", part))
        readings = []
        for match in [anonymous] if anonymous else filter(None, named):
            name = "/".join([match["file"] or match["entry"], *member.parts[depth:]])
            person = Person(match["key"], part[: match.start()])
            serial, late = int(match["serial"] or 0), bool(match["late"])
            readings.append(Upload(member, person, name, serial, late=late))
        if readings:
            return readings[:1] if readings[0].late else readings
    return []


def _read_uploads(members: list[Member], known: Known, notes: Notes) -> list[Upload]:
    listed = {person.key: person for person in known.grades.people.values()} if known.grades else {}
    found = list(filter(None, map(_readings, members)))
    certain = {readings[0].person for readings in found if len(readings) == 1}
    serials = [readings[0].serial for readings in found if len(readings) == 1]

    def fits(person: Person) -> bool:
        if person.key in listed:
            return sorted(fold(person.name)) == sorted(fold(listed[person.key].name))  # any order
        return fold(person.name) in known.names.get(person.key, ())

    evidence: list[Callable[[Upload], bool]] = [  # from the strongest down
        lambda each: each.person in certain or fits(each.person),
        lambda each: each.person.key in listed,
        # Files are numbered across a whole site, so one assignment's lie close together.
        lambda each: any(not each.serial or n / 2 < each.serial < n * 2 for n in serials),
        # Canvas takes a number between underscores out of the owner's name.
        lambda each: not re.search(r"_\d+_", each.person.name),
    ]
    uploads = []
    for likely in found:
        for test in evidence:
            likely = list(filter(test, likely)) or likely
        if len(likely) == 1:
            uploads += likely
        else:
            known.explained.add(likely[0].member)
            notes[
                "Not placed, as the name reads in more than one way: a group's name may end in a "
                f"number. Give the gradebook {as_sheet()}. If you did, unpack the download and "
                "rename these to "
                "name_<user id>_<file id>_work.ipynb, with no digit in the name"
            ].append(f"{likely[0].member.path}: user {' or '.join(e.person.key for e in likely)}")
    grouped = {person.key for members in known.groups.values() for person in members}
    for person in {upload.person for upload in uploads}:
        named = listed[person.key].name if person.key in listed else known.names.get(person.key)
        if any(named or ()) and not fits(person) and person.key not in grouped:
            notes[
                "Not in the student's own name, so perhaps a group's. Only the student whose id it "
                "bears is credited, until you give Canvas's list of groups "
                + either(command="to `textcat groups`", desk="under Groups")
            ].append(f"{person.name}: {listed.get(person.key, f'user {person.key}')}")
    return uploads


def feedback_name(uploads: list[Upload]) -> str:
    """As downloaded, for the file that feedback can stand in for: a notebook, or else a zip."""
    for fits in (is_notebook, lambda name: name.lower().endswith(".zip")):
        for upload in sorted(uploads, key=lambda upload: -upload.serial):
            if upload.serial and fits(file := upload.name.partition("/")[0]):
                # Canvas takes the first two numbers between underscores for the user and the file,
                # and ignores a name whose last part starts with "link".
                owner = re.sub(r"(?<![^_])(\d+)(?![^_])", r"n\1", upload.person.name)
                file = re.sub(r"(?<![^_])link", "-link", file)
                parts = [
                    owner,
                    "LATE" if upload.late else "",
                    upload.person.key,
                    upload.serial,
                    file,
                ]
                return "_".join(map(str, filter(None, parts)))
    return ""


def _read_grades(path: Path) -> GradeSheet:
    sheet = read_sheet(path, HEADINGS)
    sheet.require("ID")
    limits = next((row for row in sheet.rows if "pointspossible" in map(fold, row.cells)), None)
    people = people_in(sheet, canvas=True).people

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


CANVAS = Lms(
    name="Canvas",
    sheet_name="the gradebook (Grades, Export)",
    separators=",;",
    headings=HEADINGS,
    recognises=lambda member: bool(_readings(member)),
    read_uploads=_read_uploads,
    read_grades=_read_grades,
    excused="EX",
)
