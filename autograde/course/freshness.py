"""Whether a recorded mark still belongs to the files, the master and the grader that are here now.

A fingerprint is `work:rules` and a last character. The first part covers the submitted files and
the master; the second the exercises, the grader, the secret and the limits.
"""

import hashlib
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sql
from nbgrader.api import Assignment, Gradebook

from autograde.course.folder import Course
from autograde.course.gradebook import NOTEBOOKS, RESULTS, SUBMISSIONS
from autograde.course.keys import lesson_version
from autograde.course.submitted import Submission
from autograde.version import digest_of

RENDERED, PLAIN = "r", "-"  # the last character

# An outdated mark is of the same work, by earlier rules. It stands until it is graded again, so
# that an upgrade takes no mark away.
State = Literal["current", "outdated", "new work"]


@dataclass(frozen=True)
class Standing:
    submission: Submission
    state: State
    fingerprint: str  # to record if it is graded now


def standings(
    course: Course, book: Gradebook, submissions: list[Submission], *, render: bool = False
) -> list[Standing]:
    """`submissions` are of one lesson. With `render`, a mark made without it is not current."""
    lesson, limits = submissions[0].lesson, course.limits
    master, rules = digest_of([course.master_path(lesson)]), lesson_version(course, lesson)[:31]
    recorded, found = _recorded_fingerprints(book, lesson), []
    for submission in submissions:
        work = hashlib.sha256(repr((master, submission.stamps(limits))).encode()).hexdigest()[:31]
        fingerprint = f"{work}:{rules}{RENDERED if render else PLAIN}"
        old = recorded.get(submission.student, "")
        state: State = "new work"
        if old and course.marked_path(submission.student, lesson).exists():
            if old in (fingerprint, fingerprint[:-1] + RENDERED):
                state = "current"
            elif old.startswith(f"{work}:") or (":" not in old and _untouched(course, submission)):
                state = "outdated"
        found.append(Standing(submission, state, fingerprint))
    return found


def _recorded_fingerprints(book: Gradebook, lesson: str) -> dict[str, str]:
    query = (
        sql.select(SUBMISSIONS.c.student_id, RESULTS.c.fingerprint)
        .join(NOTEBOOKS, NOTEBOOKS.c.assignment_id == SUBMISSIONS.c.id)
        .join(RESULTS, RESULTS.c.notebook_id == NOTEBOOKS.c.id)
        .join(Assignment, Assignment.id == SUBMISSIONS.c.assignment_id)
        .where(Assignment.name == lesson)
    )
    with book.engine.connect() as db:
        return {row.student_id: row.fingerprint for row in db.execute(query)}


def _untouched(course: Course, submission: Submission) -> bool:
    """A gradebook may hold a fingerprint in one part, which can't say what changed. Times can."""
    graded = course.marked_path(submission.student, submission.lesson).stat().st_mtime_ns
    changes = [changed for *_, changed in submission.stamps(course.limits)]
    for path in (submission.folder, course.master_path(submission.lesson)):
        changes.append(path.stat().st_ctime_ns)
    return max(changes) <= graded
