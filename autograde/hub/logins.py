"""Read who is in the class."""

import re
from dataclasses import dataclass
from pathlib import Path

from autograde.common.errors import CourseError
from autograde.common.sheets import fold, read_sheet

LOGIN = ("login", "username", "user", "SIS Login ID", "login id", "student_id", "id")
FIRST = ("first name", "given name", "forename", "first")
LAST = ("last name", "family name", "surname", "last")
EMAIL = ("email", "email address")
STUDENT = ("", "student", "learner")
INSTRUCTOR = ("instructor", "teacher", "ta", "teachingassistant", "grader", "marker")
ACCOUNT_NAME = re.compile(r"[a-z][a-z0-9._-]{0,31}")
HUB_NAME = re.compile(r"\w[\w.@-]{0,127}")
MAX_PEOPLE = 5000
MAX_TEXT = 128  # the width of the gradebook's columns


@dataclass(frozen=True)
class Person:
    login: str
    instructor: bool = False
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    where: str = ""  # the roster's file and line


def read_roster(path: Path, *, unix_names: bool = True) -> list[Person]:
    """Without `unix_names`, a login may be a number or an address, as an existing hub's can."""
    sheet = read_sheet(path, [*LOGIN, *FIRST, *LAST, *EMAIL, "role"])
    if len(sheet.rows) > MAX_PEOPLE:
        raise CourseError(f"{path} has over {MAX_PEOPLE:,} rows, the limit for one hub.")
    logins, roles = sheet.require(*LOGIN), sheet.column("role")
    details = [sheet.column(*names) for names in (FIRST, LAST, EMAIL)]
    people, faults, lines = [], [], dict[str, int]()
    for row in sheet.rows:
        login, role = row[logins].lower(), fold(row[roles])  # JupyterHub lowers what is typed
        first, last, email = (" ".join(row[column].split()) for column in details)
        if not login:
            fault = "the login is empty."
        elif not unix_names and not HUB_NAME.fullmatch(login):
            fault = f"{row[logins][:40]!r} is not a login. Use letters, digits and any of . _ @ -"
        elif unix_names and not ACCOUNT_NAME.fullmatch(login):
            fault = (
                f"{row[logins][:40]!r} can't be an account's name. Start with a letter, and use "
                "up to 32 of a-z, 0-9, '.', '_' and '-'."
            )
        elif lines.setdefault(login, row.line) != row.line:
            fault = f"{login!r} is also on line {lines[login]}. Keep one."
        elif role not in STUDENT + INSTRUCTOR:
            fault = f"the role {row[roles][:40]!r} is unknown. Write student or instructor."
        elif max(map(len, (first, last, email))) > MAX_TEXT:
            fault = f"a name or address is over {MAX_TEXT} characters."
        else:
            people.append(Person(login, role in INSTRUCTOR, first, last, email, sheet.where(row)))
            continue
        faults.append(f"{sheet.where(row)}: {fault}")
    refuse_rows(faults)
    if not any(person.instructor for person in people):
        raise CourseError(
            f"{path} names no instructor, so nobody could open Formgrader. Add a row for "
            "yourself, with 'instructor' in a column headed 'role'."
        )
    return people


def refuse_rows(faults: list[str], most: int = 20) -> None:
    if faults:
        more = [f"... and {len(faults) - most} more."] if len(faults) > most else []
        lines = ["Nothing was changed. Mend the roster, then run this again.", *faults[:most]]
        raise CourseError("\n  ".join(lines + more))
