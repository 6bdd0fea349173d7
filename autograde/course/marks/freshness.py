"""Whether a recorded mark still belongs to the files, lesson and grader that are here now."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Literal

import sqlalchemy as sql
from nbgrader.api import Assignment, Gradebook

from autograde.authoring.authored import points_in
from autograde.authoring.lesson import Lesson
from autograde.common.digests import digest_of
from autograde.course.folder import Course
from autograde.course.gradebook import NOTEBOOKS, RESULTS, SUBMISSIONS
from autograde.course.work.submitted import Submission
from autograde.grading.intake.notebook_cells import NeedsReview

# An outdated mark is of the same work, by earlier rules. It stands until it is graded again, so
# that an upgrade takes no mark away.
State = Literal["current", "outdated", "new work"]


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """What a mark was given for. With its colons it fills a column of 64 characters."""

    content: str  # of the files handed in
    stamps: str  # their sizes and times: while these stay the same, the files need not be read
    receipts: str  # when they were handed in
    points: str  # which cells carry how many marks
    rules: str  # the master's code, the exercises, the grader, the secret and the limits
    rendered: str  # "r" if the illustrations were run

    def __str__(self) -> str:
        return ":".join(astuple(self))


@dataclass(frozen=True, slots=True)
class Freshness:
    submission: Submission
    state: State
    now: Fingerprint  # less the content, which is taken from the very bytes that are graded
    retimed: bool = False  # the same work, but no longer with the time that is recorded

    def fingerprint(self, files: Mapping[str, bytes] | NeedsReview) -> str:
        return str(replace(self.now, content=_content(files)))


def marking_rules(course: Course, lesson: Lesson) -> str:
    return digest_of(lesson.marking_version, course.secret, course.limits.values())[:12]


def check_freshness(
    course: Course,
    book: Gradebook,
    lesson: Lesson,
    submissions: list[Submission],
    *,
    render: bool = False,
) -> list[Freshness]:
    """With `render`, a mark made without it is not current."""
    limits, points = course.limits, [points_in(path) for path in lesson.notebooks.values()]
    rules = marking_rules(course, lesson)
    # A master that can't be read is no reason to doubt the marks that it gave.
    scheme = "" if None in points else digest_of(points)[:8]
    recorded, found = _recorded_fingerprints(book, lesson.id), []
    for submission in submissions:
        stamps, receipts = digest_of(submission.stamps(limits)), digest_of(submission.receipts())
        now = Fingerprint("", stamps[:10], receipts[:8], scheme, rules, "r" * render)
        texts = recorded[submission.student]
        marked = (course.marked_path(submission.student, lesson.id, n) for n in lesson.notebooks)
        freshness = Freshness(submission, "new work", now)
        if (
            len(texts) == 1
            and (text := min(texts))
            and (not scheme or all(map(Path.exists, marked)))
        ):
            if text.count(":") > 1:
                freshness = _compare(course, Fingerprint(*text.split(":")), freshness)
            else:
                from autograde.course.format_1 import same_as_marked  # it loads the grader

                if same_as_marked(course, lesson, submission):
                    freshness = replace(freshness, state="outdated")
        found.append(freshness)
    return found


def _compare(course: Course, old: Fingerprint, new: Freshness) -> Freshness:
    now, submission = new.now, new.submission
    if now.points not in ("", old.points):
        return new
    if now.stamps != old.stamps and _content(submission.files(course.limits)) != old.content:
        return new
    if now.receipts != old.receipts:
        try:
            submission.timestamp(course.zones)
        except NeedsReview:
            return new
        return replace(new, state="outdated", retimed=True)
    current = now.rules == old.rules and now.rendered in ("", old.rendered)
    return replace(new, state="current" if current else "outdated")


def _content(files: Mapping[str, bytes] | NeedsReview) -> str:
    if isinstance(files, NeedsReview):
        return digest_of(str(files))[:20]
    return digest_of(sorted((n, hashlib.sha256(data).digest()) for n, data in files.items()))[:20]


def _recorded_fingerprints(book: Gradebook, lesson: str) -> defaultdict[str, set[str]]:
    """By student. Their notebooks have the same one, unless the grader was stopped between two."""
    query = (
        sql.select(SUBMISSIONS.c.student_id, RESULTS.c.fingerprint)
        .join(NOTEBOOKS, NOTEBOOKS.c.assignment_id == SUBMISSIONS.c.id)
        .join(RESULTS, RESULTS.c.notebook_id == NOTEBOOKS.c.id)
        .join(Assignment, Assignment.id == SUBMISSIONS.c.assignment_id)
        .where(Assignment.name == lesson)
    )
    found = defaultdict(set)
    with book.engine.connect() as db:
        for row in db.execute(query):
            found[row.student_id].add(row.fingerprint)
    return found
