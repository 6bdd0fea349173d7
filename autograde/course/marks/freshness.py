"""Tell whether a recorded mark belongs to the attempt, lesson and grader that are here now."""

from dataclasses import dataclass
from typing import Literal

from autograde.authoring.authored import points_in
from autograde.authoring.lesson import Lesson
from autograde.common.digests import digest_of
from autograde.course.folder import Course
from autograde.course.work.counting import Choice

Freshness = Literal[
    "current",
    "retimed",  # only nbgrader's copy of the time or the receipt needs renewing
    "outdated",  # of the same work by earlier rules. It stands, so an upgrade takes no mark away
    "ungraded",
]


@dataclass(frozen=True)
class MarkingRules:
    """What a lesson's marks depend on, beside the work."""

    points: str  # a digest of which cells carry how many marks; "" if the master can't be read
    version: str  # of the master's code, the exercises, the grader, the secret and the limits
    render: bool = False  # the illustrations are to be run too

    def fingerprint(self, choice: Choice) -> str:
        """Return what to record with a mark. It fits a column of 64 characters."""
        parts = [choice.attempt.digest, self.points, self.version, _receipts(choice)]
        return ":".join([*parts, "r" if self.render else ""])

    def freshness(self, fingerprint: str, choice: Choice) -> Freshness:
        if not fingerprint or choice.needs_scores:
            return "ungraded"
        digest, points, version, receipts, rendered = fingerprint.split(":")
        # A master that can't be read is no reason to doubt the marks that it gave.
        if digest != choice.attempt.digest or self.points not in ("", points):
            return "ungraded"
        if version != self.version or (self.render and not rendered):
            return "outdated"
        return "current" if receipts == _receipts(choice) else "retimed"


def marking_rules(course: Course, lesson: Lesson, *, render: bool = False) -> MarkingRules:
    version = digest_of(lesson.marking_version, course.secret, course.limits.values())[:12]
    return MarkingRules(points_digest(lesson), version, render)


def points_digest(lesson: Lesson) -> str:
    points = [points_in(path) for path in lesson.notebooks.values()]
    return "" if None in points else digest_of(points)[:8]


def _receipts(choice: Choice) -> str:
    return digest_of(choice.time, choice.attempt.secret)[:6]
