"""Read what earlier collects learned about an LMS, to send marks and feedback back to it."""

from dataclasses import dataclass

from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.people.roster import keys_by_student, outside_ids
from autograde.course.work.attempts import read_attempts
from autograde.lms.system import Lms


@dataclass(frozen=True)
class Remembered:
    """What is known of one LMS, for one lesson."""

    ids: dict[str, str]  # each student's id, by their key
    keys: dict[str, str]  # each student's key, by their id
    reply_to: dict[str, str]  # by student id: the name or key under which it takes their feedback
    unconfirmed: set[str]  # students whose key is only a folder's number, and may be a group's
    latest: dict[str, str]  # by student id: the stamp of the last attempt that came from it


def remembered(course: Course, system: Lms, lesson: str) -> Remembered:
    scope = system.scope(lesson)
    with transaction(course) as db:
        ids, keys = outside_ids(db, scope), keys_by_student(db, scope)
        attempts = read_attempts(course, db, lesson)
    reply_to, unconfirmed, latest = {}, set(), {}
    for id, theirs in attempts.items():
        collected = [a for a in theirs if a.route == system.name and a.state != "withdrawn"]
        sent = [a for a in collected if a.state == "active" and a.reply_to]
        latest[id] = max((a.stamp for a in collected), default="")
        if system.per_assignment and collected and not any(a.reply_to for a in collected):
            unconfirmed.add(id)
        if sent:
            reply_to[id] = max(sent, key=lambda each: (each.stamp, each.number)).reply_to
    if system.per_assignment:  # one lesson may have several assignments, each with its own keys
        keys |= reply_to
    return Remembered(ids, keys, reply_to, unconfirmed, latest)
