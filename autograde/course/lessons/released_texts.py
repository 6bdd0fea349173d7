"""Remember every text that a lesson has had, so that an old release's prose is not an answer."""

from dataclasses import replace

from autograde.authoring.lesson import Lesson
from autograde.common.reasons import NeedsReview
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.tables import LESSON_FACTS, lesson_fact, put_row
from autograde.grading.intake.notebook_cells import read_cells
from autograde.grading.intake.rebuild import wording_digest
from autograde.grading.master import Master


def with_wording(course: Course, lesson: Lesson, master: Master) -> Master:
    return replace(master, wording=known_wording(course, lesson).get(master.name, {}))


def known_wording(course: Course, lesson: Lesson) -> dict[str, dict[str, str]]:
    """Return, by notebook, what has been remembered and what is in release/ now."""
    with transaction(course) as db:
        known: dict[str, dict[str, str]] = lesson_fact(db, lesson.id, "wording") or {}
    for name, texts in wording_in_release(course, lesson).items():
        known[name] = known.get(name, {}) | texts
    return known


def wording_in_release(course: Course, lesson: Lesson) -> dict[str, dict[str, str]]:
    found = {}
    for name in lesson.notebooks:
        released = course.path("release", ".", lesson.id) / f"{name}.ipynb"
        try:
            cells = read_cells(name, released.read_bytes(), course.limits)
        except (OSError, NeedsReview):
            continue
        prose = [cell for cell in cells if not cell.is_code]
        found[name] = {wording_digest(c.source): c.grade_id or c.id or "" for c in prose}
    return found


def remember_wording(course: Course, lesson: Lesson, masters: list[Master]) -> None:
    known = known_wording(course, lesson)
    for master in masters:
        texts = {wording_digest(c.blank): c.id for c in master.cells if not c.is_code}
        known[master.name] = known.get(master.name, {}) | texts
    with transaction(course) as db:
        if known != lesson_fact(db, lesson.id, "wording"):
            put_row(db, LESSON_FACTS, {"lesson": lesson.id}, wording=known)
