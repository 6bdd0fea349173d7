"""Find the folders that Submit has put in the exchange. Every student can write there."""

import contextlib
import stat
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import sqlalchemy as sql
from nbgrader.utils import parse_utc

from autograde.course.folder import Course
from autograde.course.people.roster import read_roster
from autograde.course.work.attempts import EXCHANGE, read_attempts
from autograde.course.work.submitted import RECEIPTS, UNFIT_ID
from autograde.grading.intake.choosing import is_litter

NOT_FROM_SUBMIT = (OSError, ValueError, OverflowError, KeyError)  # what `checked` raises


@dataclass(frozen=True)
class Inbound:
    """A folder that Submit put in the exchange."""

    folder: Path
    login: str
    time: datetime


def checked(folder: Path, *, check_owner: bool) -> Inbound:
    """Read a folder's name, or raise an error that says why Submit can't have made it."""
    login, _, stamp = folder.name.split("+")[:3]
    status, time = folder.lstat(), parse_utc(stamp)
    if not stat.S_ISDIR(status.st_mode):
        raise ValueError("it is not a folder")
    if is_litter(login) or UNFIT_ID.search(login) or not login:
        raise ValueError("it names no student")
    if check_owner and folder.owner() != login:
        raise ValueError(f"it was put there by {folder.owner()}")
    receipts = [folder / name for name in RECEIPTS]
    if not all(path.is_file() and path.stat().st_size for path in receipts):
        raise ValueError("it is incomplete. If it is still arriving, collect again")
    return Inbound(folder, login, time)


def waiting_students(course: Course, db: sql.Connection, lesson: str) -> set[str]:
    """Return the students who have sent work that has not been collected."""
    inbound = course.exchange / course.directory.course_id / "inbound"
    folders = list(inbound.glob(f"*+{lesson}+*"))
    if not folders:
        return set()
    roster, attempts = read_roster(course, db), read_attempts(course, db, lesson)
    check_owner = course.config.get("ExchangeCollect", {}).get("check_owner", True)
    waiting = set()
    for folder in folders:
        with contextlib.suppress(*NOT_FROM_SUBMIT):
            login, _, stamp = folder.name.split("+")[:3]
            student = roster.find(login) or login
            theirs = attempts.get(student, [])
            # Work that a person took away is not waiting, although a collect would bring it back.
            have = {a.stamp for a in theirs if a.route == EXCHANGE and a.state != "withdrawn"}
            if parse_utc(stamp).isoformat() not in have and not roster.is_staff(student):
                checked(folder, check_owner=check_owner)
                waiting.add(student)
    return waiting
