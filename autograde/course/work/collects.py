"""Record what each collect changed, so that it can be undone."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sql

from autograde.common import times
from autograde.course.history import Edit
from autograde.course.people.due_dates import clear_nbgraders_extension
from autograde.course.tables import (
    ATTEMPTS,
    COLLECTS,
    COURSE_FACTS,
    EXTENSIONS,
    LESSON_FACTS,
    MEMBERS,
    OUTSIDE_IDS,
    ROLES,
    STUDENTS,
)

# All that a collect can change. Roles come before students: see `_remove`.
TABLES = (ATTEMPTS, EXTENSIONS, MEMBERS, LESSON_FACTS, COURSE_FACTS, OUTSIDE_IDS, ROLES, STUDENTS)
Values = dict[str, Any]  # one row, as JSON


@dataclass(frozen=True)
class PastCollect:
    id: int
    lesson: str
    route: str
    at: datetime


@contextlib.contextmanager
def recorded_collect(edit: Edit, lesson: str, route: str) -> Iterator[None]:
    """Record the changes that are made inside. A collect that changes nothing is not recorded."""
    before = {table.name: _rows(edit.db, table, lesson) for table in TABLES}
    yield
    changes: list[Any] = []
    for table in TABLES:
        old, new = before[table.name], _rows(edit.db, table, lesson)
        for key in old | new:
            if old.get(key) != new.get(key):
                changes.append([table.name, old.get(key), new.get(key)])
    if not changes:
        return
    row = {"lesson": lesson, "route": route, "at": times.now(), "changes": changes, "undone": False}
    edit.db.execute(COLLECTS.insert(), row)
    id = edit.db.scalar(sql.select(sql.func.max(COLLECTS.c.id)))
    for name, old_row, new_row in changes:
        if name == ATTEMPTS.name and old_row is None:
            edit.db.execute(
                ATTEMPTS.update().where(_is(ATTEMPTS, lesson, new_row)), {"collect": id}
            )
    edit.log_event(lesson, "", f"Collected from {route}.")


def last_collect(db: sql.Connection, lesson: str | None = None) -> PastCollect | None:
    """Return the last collect that has not been undone, of one lesson or of any."""
    columns = COLLECTS.c.id, COLLECTS.c.lesson, COLLECTS.c.route, COLLECTS.c.at
    query = sql.select(*columns).filter_by(undone=False).order_by(COLLECTS.c.id.desc())
    row = db.execute(query.filter_by(lesson=lesson) if lesson else query).first()
    return PastCollect(*row) if row else None


def undo(edit: Edit, collect: PastCollect) -> int:
    """Take back what a collect changed, and return how many attempts it had brought.

    Anything that has been changed again since is left as it is.
    """
    db, lesson, withdrawn = edit.db, collect.lesson, 0
    tables = {table.name: table for table in TABLES}
    for name, old, new in db.scalar(sql.select(COLLECTS.c.changes).filter_by(id=collect.id)):
        table = tables[name]
        its = _is(table, lesson, old or new)
        found = db.execute(table.select().where(its)).first()
        now = _as_json(found) if found else None
        if now is None:
            if new is None:
                db.execute(table.insert(), _from_json(table, old, lesson))
        elif old is None:
            withdrawn += table is ATTEMPTS
            _remove(edit, table, lesson, new, unchanged=now == new)
        elif new is not None:
            back = {n: old[n] for n in old if old[n] != new[n] and now[n] == new[n]}
            if back:
                db.execute(table.update().where(its), _from_json(table, back, lesson))
        if table is EXTENSIONS:
            clear_nbgraders_extension(db, lesson, (old or new)["student_id"])
    db.execute(COLLECTS.update().filter_by(id=collect.id), {"undone": True})
    edit.log_event(lesson, "", f"Undid the collect from {collect.route}.")
    return withdrawn


def _remove(edit: Edit, table: sql.Table, lesson: str, row: Values, *, unchanged: bool) -> None:
    """Take back a row that a collect added. An attempt or a student stays, but no longer counts."""
    db, its = edit.db, _is(table, lesson, row)
    if table is ATTEMPTS:
        db.execute(table.update().where(its), {"state": "withdrawn"})
        edit.log(lesson, row["student_id"], f"attempt {row['number']}", "active", "withdrawn")
    elif table is STUDENTS:
        # One who has a role now has been on a roster since.
        if not db.execute(ROLES.select().filter_by(student_id=row["id"])).first():
            db.execute(ROLES.insert(), {"student_id": row["id"], "role": "undone"})
    elif table is LESSON_FACTS:
        db.execute(table.update().where(its), {"by_groups": None})
    elif unchanged:
        db.execute(table.delete().where(its))


def _rows(db: sql.Connection, table: sql.Table, lesson: str) -> dict[tuple[Any, ...], Values]:
    query = table.select().filter_by(lesson=lesson) if "lesson" in table.c else table.select()
    keys = [column.name for column in table.primary_key]
    return {tuple(getattr(row, key) for key in keys): _as_json(row) for row in db.execute(query)}


def _is(table: sql.Table, lesson: str, row: Values) -> sql.ColumnElement[bool]:
    row = row | {"lesson": lesson}
    return sql.and_(*(column == row[column.name] for column in table.primary_key))


def _as_json(row: sql.Row[Any]) -> Values:
    """Leave the lesson out, as it may be renamed before the collect is undone."""
    return {
        name: value.isoformat() if isinstance(value, datetime) else value
        for name, value in row._asdict().items()
        if name != "lesson"
    }


def _from_json(table: sql.Table, row: Values, lesson: str) -> Values:
    values: Values = {"lesson": lesson} if "lesson" in table.c else {}
    for name, value in row.items():
        is_time = value is not None and isinstance(table.c[name].type, sql.DateTime)
        values[name] = datetime.fromisoformat(value) if is_time else value
    return values
