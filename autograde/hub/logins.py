"""Take the hub's logins from the course's kind of roster."""

import re
from dataclasses import dataclass
from pathlib import Path

from autograde.common.errors import CourseError
from autograde.common.sheets import Row
from autograde.course.people.identity import split_name
from autograde.course.people.people_sheet import (
    EITHER,
    LOGIN,
    PeopleSheet,
    fault_in,
    read_people,
    refuse_rows,
)

ACCOUNT_NAME = re.compile(r"[a-z][a-z0-9._-]{0,31}")
HUB_NAME = re.compile(r"\w[\w.@-]{0,127}")
MAX_PEOPLE = 5000
MAX_TEXT = 128  # the width of the gradebook's columns


@dataclass(frozen=True)
class HubUser:
    login: str
    instructor: bool = False
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    where: str = ""  # the roster's file and line


def read_logins(path: Path, *, unix_names: bool = True) -> list[HubUser]:
    """Read a roster. Without `unix_names`, a login may be a number or an address."""
    listed = read_people(path)
    listed.sheet.require(*LOGIN, *EITHER)
    if len(listed.people) > MAX_PEOPLE:
        raise CourseError(f"{path} has over {MAX_PEOPLE:,} rows, the limit for one hub.")
    users, faults, lines = [], [], dict[str, int]()
    for row, person in listed.people.items():
        if person.staff and listed.sheet.column("role", "roles") is None:
            continue  # an LMS's own account for trying things out, which must get no rights here
        first, last = (" ".join(name.split()) for name in split_name(person))
        login = person.login.lower()  # as JupyterHub lowers what is typed
        if not login and listed.sheet.column(*LOGIN) is None:
            login = person.email.lower()
        user = HubUser(
            login, bool(person.staff), first, last, person.email, listed.sheet.where(row)
        )
        fault = _fault(listed, row, user, unix_names)
        if not fault and lines.setdefault(login, row.line) != row.line:
            fault = f"{login!r} is also on line {lines[login]}. Keep one."
        if fault:
            faults.append(f"{user.where}: {fault}")
        users.append(user)
    refuse_rows(faults)
    if not any(user.instructor for user in users):
        raise CourseError(
            f"{path} names no instructor, so nobody could open Formgrader. Add a row for "
            "yourself, with 'instructor' in a column headed 'role'."
        )
    return users


def _fault(listed: PeopleSheet, row: Row, user: HubUser, unix_names: bool) -> str:
    if not user.login:
        return "the login is empty."
    if not unix_names and not HUB_NAME.fullmatch(user.login):
        return f"{user.login[:40]!r} is not a login. Use letters, digits and any of . _ @ -"
    if unix_names and not ACCOUNT_NAME.fullmatch(user.login):
        return (
            f"{user.login[:40]!r} can't be an account's name. Start with a letter, and use up to "
            "32 of a-z, 0-9, '.', '_' and '-'."
        )
    if max(map(len, (user.first_name, user.last_name, user.email))) > MAX_TEXT:
        return f"a name or address is over {MAX_TEXT} characters."
    return fault_in(listed, row)
