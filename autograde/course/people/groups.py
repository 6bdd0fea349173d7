"""Keep who is in which group for a lesson.

A group's work stays with one member, and its mark is shared when it is read. So nothing is copied,
and a new list needs no regrade.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

import sqlalchemy as sql

from autograde.course.tables import MEMBERS


@dataclass
class Membership:
    group: str  # empty for one who has left, with work that was a group's
    # Where the list changed after their work came in: its digest, and whose it then was.
    earlier_work: str = ""
    earlier_group: str = ""
    earlier_members: list[str] = field(default_factory=list)
    # Where a person chose their work: the digests of the work that it was chosen over.
    chosen_over: list[str] | None = None


def groups_in(db: sql.Connection, lesson: str) -> dict[str, str]:
    """Return the name of each student's group. Those who work alone are left out."""
    return {id: each.group for id, each in memberships(db, lesson).items() if each.group}


def teammates(groups: Mapping[str, str]) -> dict[str, list[str]]:
    """Return, for each member, all the members of their group in order, themselves included."""
    members = defaultdict(list)
    for id, name in sorted(groups.items()):
        members[name].append(id)
    return {id: members[name] for id, name in groups.items() if name}


def memberships(db: sql.Connection, lesson: str) -> dict[str, Membership]:
    rows = db.execute(MEMBERS.select().filter_by(lesson=lesson).order_by(MEMBERS.c.student_id))
    return {row.student_id: Membership(**row.details) for row in rows}


def store_memberships(db: sql.Connection, lesson: str, members: Mapping[str, Membership]) -> None:
    db.execute(MEMBERS.delete().filter_by(lesson=lesson))
    for id, details in members.items():
        row = {"lesson": lesson, "student_id": id, "details": asdict(details)}
        db.execute(MEMBERS.insert(), row)
