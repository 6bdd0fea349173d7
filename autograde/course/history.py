"""Log every change of a fact: who made it, when, why, and what was there before."""

import getpass
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sql

from autograde.common import times
from autograde.common.digests import digest_of
from autograde.course.folder import Course
from autograde.course.tables import HISTORY

GRADER = "the autograder"
TIME = "%Y-%m-%d %H:%M:%S UTC"


@dataclass(frozen=True)
class Change:
    grade_id: str  # or a `subject`
    at: datetime
    who: str
    was: dict[str, Any]  # by the name of what changed
    became: dict[str, Any]
    reason: str


def logged_time(value: Any) -> datetime | None:
    """Return the time that a value in the history stands for, if it is one."""
    try:
        return datetime.strptime(value, TIME)
    except (TypeError, ValueError):
        return None


@dataclass(frozen=True)
class Edit:
    """One person's open transaction on the gradebook."""

    course: Course
    db: sql.Connection
    who: str

    def log(self, lesson: str, student: str, what: str, was: Any, now: Any, why: str = "") -> None:
        """Log a change of one value. `lesson` or `student` is "" if it concerns them all."""
        before, after = {what: self._plain(was)}, {what: self._plain(now)}
        log_change(self.db, subject(lesson, student), self.who, before, after, why)

    def log_event(self, lesson: str, student: str, event: str) -> None:
        """Log something that was done, and that has no value before and after."""
        log_change(self.db, subject(lesson, student), self.who, {}, {}, event)

    @staticmethod
    def _plain(value: Any) -> Any:
        return value.strftime(TIME) if isinstance(value, datetime) else value


def current_user() -> str:
    """Return who runs this command. On a hub, instructors run it as the grader's account."""
    try:
        return os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):  # an account with no name, as in some containers
        return "unknown"


def subject(lesson: str, student: str) -> str:
    """Return what stands in place of a grade's id, for a change that is not to one answer."""
    return digest_of(lesson, student)[:32]


def log_change(
    db: sql.Connection,
    grade: str,
    who: str,
    before: Mapping[str, Any],
    after: Mapping[str, Any],
    reason: str = "",
) -> None:
    """Log the values that differ. With a reason, log it even if none does."""
    changed = [name for name in after if before[name] != after[name]]
    if changed or reason:
        row = {
            "grade_id": grade,
            "at": times.now(),
            "who": who[:128],
            "was": {name: before[name] for name in changed},
            "became": {name: after[name] for name in changed},
            "reason": reason,
        }
        db.execute(HISTORY.insert(), row)


def history_of(db: sql.Connection, grades: Collection[str]) -> list[Change]:
    """Return the changes to these grades or subjects, the latest first."""
    rows = HISTORY.select().where(HISTORY.c.grade_id.in_(grades)).order_by(HISTORY.c.id.desc())
    return [Change(*row[1:]) for row in db.execute(rows)]


def last_change(db: sql.Connection, grade: str, what: str = "") -> str:
    """Return a sentence, after a space, on who last changed a grade or subject, or `what` in it."""
    for change in history_of(db, [grade]):
        if not what or what in change.became:
            return f" The last change was by {change.who}."
    return ""
