"""Every change of a mark: who made it, when, and what it was before."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sql

from autograde.common import times
from autograde.common.digests import digest_of
from autograde.course.gradebook import HISTORY

GRADER = "the autograder"


@dataclass(frozen=True)
class Change:
    grade_id: str
    at: datetime
    who: str
    was: dict[str, Any]  # by the name of what changed
    became: dict[str, Any]
    reason: str


def total_of(lesson: str, student: str) -> str:
    """In place of a grade's id, for a change to a student's total."""
    return digest_of(lesson, student)[:32]


def log_change(
    db: sql.Connection,
    grade: str,
    who: str,
    before: Mapping[str, Any],
    after: Mapping[str, Any],
    reason: str = "",
) -> None:
    """With a reason, it is kept even if nothing changed: the mark was confirmed."""
    changed = [name for name in after if before[name] != after[name]]
    if changed or reason:
        was, became = ({name: values[name] for name in changed} for values in (before, after))
        row = {"grade_id": grade, "at": times.stored(datetime.now(UTC)), "who": who[:128]}
        db.execute(HISTORY.insert(), row | {"was": was, "became": became, "reason": reason})


def history_of(db: sql.Connection, grades: Collection[str]) -> list[Change]:
    """The latest first."""
    rows = HISTORY.select().where(HISTORY.c.grade_id.in_(grades)).order_by(HISTORY.c.id.desc())
    return [Change(*row[1:]) for row in db.execute(rows)]
