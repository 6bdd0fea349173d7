"""Add people to the roster, and change their roles. Nobody is ever removed from it."""

from collections import Counter
from collections.abc import Collection, Mapping

import sqlalchemy as sql

from autograde.common.front_end import as_sheet, either
from autograde.common.notes import Notes
from autograde.common.sheets import fold
from autograde.course.history import Edit
from autograde.course.people.identity import (
    Person,
    addresses,
    match_students,
    new_id,
    split_name,
)
from autograde.course.people.roster import (
    LOGIN,
    Role,
    Roster,
    Student,
    outside_ids,
    read_roster,
)
from autograde.course.tables import OUTSIDE_IDS, ROLES, STUDENTS, put_row

LONGEST = 128  # the width of the gradebook's columns


def enrol(
    edit: Edit,
    people: Collection[Person],
    scope: str,
    notes: Notes,
    *,
    lasting_keys: bool = True,
    overwrite: bool = False,
) -> dict[str, str]:
    """Put `people` on the roster, and return the student id for each of their keys.

    The keys are remembered under `scope`, unless it is "". `lasting_keys` is false for keys that
    hold in one assignment only. Names and addresses fill gaps, or `overwrite` what is there.
    """
    roster = read_roster(edit.course, edit.db)
    remembered = outside_ids(edit.db, scope)
    ids = match_students(people, roster, remembered, notes, user_ids=lasting_keys and bool(scope))
    ids |= _new_ids([p for p in people if p.key not in ids], people, roster, notes, lasting_keys)
    for person in people:
        other = roster.find(person.login) if person.login else None
        if other not in (None, ids[person.key]) and other not in ids.values():
            notes[
                "One person seems to have two ids. If so, join them "
                + either(
                    command="with `textcat rename COURSE OLD NEW --student`",
                    desk="on the page of either",
                )
            ].append(f"{person}: {ids[person.key]} and {other}")
    store_people(edit, roster, {ids[person.key]: person for person in people}, overwrite=overwrite)
    if scope:
        remember_keys(edit.db, scope, ids)
    return ids


def _new_ids(
    new: list[Person], everyone: Collection[Person], roster: Roster, notes: Notes, lasting: bool
) -> dict[str, str]:
    names = Counter(fold(person.name) for person in everyone)
    known_names = {fold(student.name) for student in roster.people.values()}
    taken, ids = set(roster.ids), {}
    for person in sorted(new, key=lambda person: person.key):
        name = fold(person.name)
        namesake = bool(name) and (names[name] > 1 or name in known_names)
        id = ids[person.key] = new_id(person, taken, with_key=namesake or lasting)
        taken.add(id)
        if namesake and not lasting and not (person.login or person.email):
            notes[
                "Namesakes, so each has an id for this lesson alone. Their marks will reach the "
                f"right rows. Give a sheet {as_sheet()} to follow them from lesson to lesson"
            ].append(f"{person}: {id}")
        elif roster.people:
            notes["New to this course"].append(f"{person}: {id}")
    return ids


def store_people(
    edit: Edit, roster: Roster, people: Mapping[str, Person], *, overwrite: bool = False
) -> None:
    """Store the details, login and role of each person, under the id that they are given."""
    add_students(edit, people.keys())
    logins = {}
    for id, person in people.items():
        known = roster.people.get(id) or Student(id)
        details = _details(known, person, overwrite)
        for name, value in details.items():
            if getattr(known, name):
                edit.log("", id, name.replace("_", " "), getattr(known, name), value)
        if details:
            edit.db.execute(STUDENTS.update().filter_by(id=id), details)
        if person.login and person.login.lower() != id.lower():
            logins[person.login.lower()] = id
        if person.staff:
            set_role(edit, known, "staff")
        elif known.role == "undone":
            edit.db.execute(ROLES.delete().filter_by(student_id=id))
    remember_keys(edit.db, LOGIN, logins)


def _details(known: Student, person: Person, overwrite: bool) -> dict[str, str]:
    """Return the columns of the gradebook that `person` changes."""
    first, last = split_name(person)
    new = {}
    if overwrite or not known.email:
        new["email"] = min(addresses(person), default="")
    # A Canvas download gives only "kingmartin", which a sheet's "King, Martin" improves on.
    has_name = known.first_name or fold(known.last_name) not in ("", fold(person.name))
    if overwrite or not has_name:
        new |= {"first_name": first, "last_name": last}
    # Formgrader would take a < for HTML.
    safe = {
        n: text.replace("<", "‹").replace(">", "›").strip()[:LONGEST] for n, text in new.items()
    }
    return {name: text for name, text in safe.items() if text and text != getattr(known, name)}


def add_students(edit: Edit, ids: Collection[str]) -> None:
    """Give each of `ids` a row in the gradebook, if it has none."""
    if not ids:
        return
    for id in sorted(set(ids) - set(edit.db.scalars(sql.select(STUDENTS.c.id)))):
        edit.db.execute(STUDENTS.insert(), {"id": id})
        edit.log_event("", id, "Enrolled.")


def require_student(edit: Edit, name: str) -> str:
    """Return the id of the student whom a person named, and see that the gradebook has them."""
    student = read_roster(edit.course, edit.db).require(name)
    add_students(edit, [student])
    return student


def set_role(edit: Edit, student: Student, role: Role) -> None:
    put_row(edit.db, ROLES, {"student_id": student.id}, role=role)
    edit.log("", student.id, "role", student.role, role)


def remember_keys(db: sql.Connection, scope: str, ids: Mapping[str, str]) -> None:
    """Store the student id for each key of an outside system."""
    known = outside_ids(db, scope)
    for key, id in ids.items():
        if known.get(key) != id:
            put_row(db, OUTSIDE_IDS, {"scope": scope, "key": key}, student_id=id)


def forget_keys(db: sql.Connection, scope: str, keys: Collection[str]) -> None:
    for key in keys:
        db.execute(OUTSIDE_IDS.delete().filter_by(scope=scope, key=key))
