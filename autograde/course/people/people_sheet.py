"""Read who is in each row of a sheet: a roster, a list of groups, or an LMS's sheet of marks."""

import re
from dataclasses import dataclass
from pathlib import Path

from autograde.common.errors import CourseError
from autograde.common.sheets import Row, Sheet, fold, read_sheet
from autograde.course.people.identity import Person

# The headings that each column may have, the clearest first. Case and spaces don't matter.
LOGIN = ("login", "username", "user", "SIS Login ID", "login id", "net id", "student_id")
EITHER = ("roster_identifier", "identifier", "student", "member", "id")  # a login, address or name
NAME = ("full name", "name", "student name")
FIRST = ("first name", "given name", "forename", "first")
LAST = ("last name", "family name", "surname", "last")
EMAIL = ("email", "email address", "mail")
GITHUB = ("github_username", "github_login", "github_user", "github_handle", "github")
GROUP = ("group", "group name", "team", "team name", "groups")
ROLE = ("role", "roles")
NAMING = (*LOGIN, *EITHER, *EMAIL, *GITHUB, *NAME, *LAST, "canvas_user_id")

STUDENT_ROLES = ("", "student", "learner", "studentenrollment", "auditor")
STAFF_ROLES = (
    "instructor",
    "teacher",
    "editingteacher",
    "noneditingteacher",
    "tutor",
    "ta",
    "hta",
    "teachingassistant",
    "grader",
    "marker",
    "staff",
    "owner",
    "admin",
)
NO_GROUP = "Default group"  # Moodle's, for those who are in none or in several
PARTICIPANT = re.compile(r"(?:Participant|Participante|Teilnehmer/in) ?(\d+)", re.IGNORECASE)
MAX_PEOPLE = 20_000


@dataclass(frozen=True)
class PeopleSheet:
    sheet: Sheet
    people: dict[Row, Person]  # a person's key is "" if the row names nobody
    scope: str  # of the keys: "canvas", "github", or "" if they are only logins or names


def read_people(path: Path) -> PeopleSheet:
    """Read a roster with any reasonable columns."""
    sheet = read_sheet(path, (*NAMING, *FIRST, *GROUP, *ROLE))
    if len(sheet.rows) > MAX_PEOPLE:
        raise CourseError(f"{path} has over {MAX_PEOPLE:,} rows, the limit for one course.")
    sheet.require(*NAMING)
    return people_in(sheet)


def people_in(sheet: Sheet, *, canvas: bool = False) -> PeopleSheet:
    """Tell who is in each row. `canvas` says that the column ID is known to be Canvas's."""
    columns = _Columns(sheet, canvas or _is_canvas_gradebook(sheet))
    people = {}
    for row in sheet.rows:
        is_ruling = not re.search(r"[^\W_]", "".join(row.cells))  # such as "-----"
        if not (is_ruling or row.cells == sheet.header.cells or columns.is_canvas_note(row)):
            people[row] = columns.person(row)
    if columns.canvas is not None:
        return PeopleSheet(sheet, people, "canvas")
    return PeopleSheet(sheet, people, "" if columns.github is None else "github")


def each_person_once(listed: PeopleSheet) -> list[Person]:
    """Return the people of a sheet, or refuse it if a row is in doubt."""
    first_rows: dict[str, Row] = {}
    faults = faults_in(listed)
    for row, person in listed.people.items():
        earlier = first_rows.setdefault(person.key, row)
        repeats = _meant(listed.people[earlier]) == _meant(person)
        if person.key and earlier is not row and not (repeats and _is_identified(person, listed)):
            fault = f"{person.key[:40]!r} is also on line {earlier.line}. Keep one."
            faults.append(f"{listed.sheet.where(row)}: {fault}")
    refuse_rows(faults)
    return [listed.people[row] for row in first_rows.values()]


def _meant(person: Person) -> tuple[object, ...]:
    return fold(person.name), person.login.lower(), person.email.lower(), person.staff


def _is_identified(person: Person, listed: PeopleSheet) -> bool:
    """Say whether a row has more than a name, which two people may share."""
    return bool(listed.scope or person.login or person.email)


def faults_in(listed: PeopleSheet) -> list[str]:
    faults = {row: fault_in(listed, row) for row in listed.people}
    return [f"{listed.sheet.where(row)}: {fault}" for row, fault in faults.items() if fault]


def fault_in(listed: PeopleSheet, row: Row) -> str:
    """Say what is wrong with a row, or return "" if nothing is."""
    person, role = listed.people[row], row[listed.sheet.column(*ROLE)]
    if not person.key:
        return "it names nobody."
    for text in (person.login, person.email):
        if len(text.split()) > 1 or not set(text).isdisjoint(",;"):
            return (
                f"{text[:80]!r} is not one id or address. Give each student a row, and put names "
                "in a column headed 'name'."
            )
    if fold(role) not in STUDENT_ROLES + STAFF_ROLES:
        return f"the role {role[:40]!r} is unknown. Write student or instructor."
    return ""


def refuse_rows(faults: list[str], most: int = 20) -> None:
    if not faults:
        return
    lines = ["Nothing was changed. Fix the sheet, then run this again.", *faults[:most]]
    if len(faults) > most:
        lines.append(f"... and {len(faults) - most} more.")
    raise CourseError("\n  ".join(lines))


class _Columns:
    """Where one sheet keeps each detail of a person."""

    def __init__(self, sheet: Sheet, canvas_gradebook: bool) -> None:
        self.login, self.email = sheet.column(*LOGIN), sheet.column(*EMAIL)
        self.name, self.role = sheet.column(*NAME), sheet.column(*ROLE)
        self.first, self.last = sheet.column(*FIRST), sheet.column(*LAST)
        self.either = sheet.column(*EITHER)
        self.github, self.canvas = sheet.column(*GITHUB), sheet.column("canvas_user_id")
        if self.github is None and sheet.column("github_id") is not None:
            self.github = sheet.column("username")
        if canvas_gradebook:
            self.canvas, self.name, self.either = sheet.column("ID"), sheet.column("Student"), None

    def is_canvas_note(self, row: Row) -> bool:
        """Canvas puts rows such as "Points Possible" among the students."""
        if self.canvas is None or row[self.canvas] or row[self.login]:
            return False
        return not (row[self.name] or row[self.last]) or "pointspossible" in map(fold, row.cells)

    def person(self, row: Row) -> Person:
        first, last = " ".join(row[self.first].split()), " ".join(row[self.last].split())
        name = row[self.name] or f"{first} {last}".strip()
        login, email, either = row[self.login], row[self.email], row[self.either]
        if PARTICIPANT.fullmatch(either):  # Moodle's, which holds in one assignment only
            either = ""
        if "@" in either and not {" ", ",", ";"} & set(either):
            email = email or either
        elif len(either.split()) > 1:
            name = name or either
        elif self.login is None:
            login = either
        github = row[self.github].removeprefix("@").lower()
        if github and not (login or email or " " in name):
            login = github
        canvas_id = re.sub(r"[.,]0+$", "", row[self.canvas])  # a spreadsheet may add decimals
        key = canvas_id or github or (login or email or name).lower()
        return Person(key, name, login, email, first, last, self._is_staff(row, name, login))

    def _is_staff(self, row: Row, name: str, login: str) -> bool | None:
        # Canvas and Blackboard each list an account with which the staff try things out.
        if (self.canvas is not None and name == "Student, Test") or login.endswith("_previewuser"):
            return True
        if self.role is None:
            return None
        return fold(row[self.role]) in STAFF_ROLES


def _is_canvas_gradebook(sheet: Sheet) -> bool:
    has = {fold(heading) for heading in sheet.header.cells}
    if "id" not in has:
        return False
    limits = any("pointspossible" in map(fold, row.cells) for row in sheet.rows[:3])
    return limits or "sisloginid" in has or {"student", "section"} <= has
