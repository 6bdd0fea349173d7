"""Blackboard: "Assignment File Download", and the Grade Center's "Work Offline" sheet."""

import contextlib
import functools
import os
import re
from datetime import datetime
from pathlib import Path

from autograde.common.errors import CourseError
from autograde.common.files import MEGABYTE
from autograde.common.notes import Notes
from autograde.common.sheets import TWO_READINGS, Sheet, read_number, read_sheet
from autograde.course.people.identity import Person
from autograde.course.people.people_sheet import people_in
from autograde.lms.download import Member, Unreadable
from autograde.lms.system import Column, GradeSheet, Known, Lms, Upload

# The stem is "{Assignment}_{username}", and both of those may hold underscores.
NAME = re.compile(
    r"(?P<stem>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))", re.S
)
RECEIPT = re.compile(r"[^:\n]*:\s*(?P<name>.*)\((?P<username>[^()\n]+)\)")  # its first line
POINTS = re.compile(
    r"\[(?P<label>[^][:]*):[^][\d]*(?P<number>\d+(?:[.,'’\s]\d+)*)(?P<display>[^][]*)\][^][]*$"
)
HEADINGS = ("Last Name", "First Name", "Username")


def _match(member: Member) -> tuple[re.Match[str], tuple[str, ...]] | None:
    """Return the part of the path that Blackboard named, and whatever lies below it."""
    for depth, part in enumerate(member.parts, 1):
        if match := NAME.fullmatch(part):
            return match, member.parts[depth:]
    return None


def _read_uploads(members: list[Member], known: Known, notes: Notes) -> list[Upload]:
    found = [(member, *named) for member in members if (named := _match(member))]
    people: dict[str, Person] = {}
    for member, match, _ in found:
        if not match["file"] and (person := _read_receipt(member, match["stem"])):
            people[match["stem"]] = person
    prefix = _assignment_prefix({match["stem"] for _, match, _ in found}, people, known.logins)
    uploads = []
    for member, match, below in found:
        username = match["stem"].removeprefix(prefix)
        with contextlib.suppress(ValueError):  # no such date, so the file is listed as not placed
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
            person = people.get(match["stem"]) or Person(username.lower(), login=username)
            name = "/".join([match["file"] or "receipt.txt", *below])
            if match["stem"].startswith(prefix):
                uploads.append(Upload(member, person, name, time=time, receipt=not match["file"]))
    return uploads


def _read_receipt(member: Member, stem: str) -> Person | None:
    with contextlib.suppress(Unreadable):
        text = member.read()[:1000].decode(errors="replace") if member.size < MEGABYTE else ""
        if (match := RECEIPT.match(text)) and stem.endswith(f"_{match['username']}"):
            return Person(match["username"].lower(), match["name"].strip(), match["username"])
    return None


def _assignment_prefix(stems: set[str], people: dict[str, Person], logins: set[str]) -> str:
    """Receipts say where a username starts. Failing those, known logins do, or other names."""
    prefixes = {stem.removesuffix(person.login) for stem, person in people.items()}
    if len(prefixes) > 1:
        names = ", ".join(repr(prefix[:-1]) for prefix in sorted(prefixes))
        raise CourseError(f"The download holds several assignments: {names}. Download just one.")
    if prefixes:
        return prefixes.pop()
    shared = os.path.commonprefix(sorted(stems))
    cuts = [match.end() for match in re.finditer("_", shared)]
    if not cuts:
        raise CourseError("The download holds several assignments. Download just one.")
    known = (cut for cut in cuts if any(stem[cut:].lower() in logins for stem in stems))
    return shared[: next(known, cuts[-1])]


def _read_grades(path: Path) -> GradeSheet:
    sheet = read_sheet(path, HEADINGS)
    username, names = sheet.require("Username"), [sheet.column(name) for name in HEADINGS[:2]]
    people = people_in(sheet).people
    columns = [
        Column(index, re.sub(r"\s*(\[[^][]*\])?\s*(\|\d+)?$", "", heading, count=1), points)
        for index, heading in enumerate(sheet.header.cells)
        if heading and index not in (username, *names)
        for points in [functools.partial(_points, sheet, heading)]
    ]
    return GradeSheet(sheet, people, columns)


def _points(sheet: Sheet, heading: str) -> float | None:
    """Read the points from a heading such as "Entropy [Total Pts: 26 Score] |1234"."""
    if not (match := POINTS.search(heading)):
        return None
    if re.match(r"\s*p(er|or|our|ro)[cz]ent", match["display"], re.I):
        return 100
    text = match["number"]
    points = read_number(text)
    if unclear := TWO_READINGS.fullmatch(text):
        mark, decimal = unclear[1], sheet.decimal_mark_in_use
        english = match["label"].strip().lower() == "total pts"
        if (english and mark == ",") or decimal not in ("", mark):
            points = float(text.replace(mark, ""))
        elif not decimal or text.endswith("0"):  # Blackboard pads no decimals in a heading
            points = None
    if points is None:
        raise CourseError(
            f"{sheet.where(sheet.header)}: {text!r} in {heading!r} may have a thousands mark or "
            "decimals. Write it there with no thousands mark and at most two decimals."
        )
    return points


BLACKBOARD = Lms(
    name="Blackboard",
    sheet_name="the Grade Center (Work Offline, Download)",
    separators=",\t",
    headings=HEADINGS,
    recognises=lambda member: _match(member) is not None,
    read_uploads=_read_uploads,
    read_grades=_read_grades,
)
