"""Remember every text that a lesson has had, so that an old release's is not a student's own."""

import json
from collections.abc import Iterable
from dataclasses import replace

from autograde.authoring.lesson import Lesson
from autograde.authoring.lesson_links import without_lesson_links
from autograde.common.reasons import NeedsReview
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.lessons.catalogue import EXERCISES
from autograde.course.tables import LESSON_FACTS, lesson_fact, put_row
from autograde.grading.intake.matching import wording_digest
from autograde.grading.intake.notebook_cells import read_cells
from autograde.grading.master import Master

# Students may have a shipped lesson from an older kit, which this course never released.
SHIPPED_TEXTS = EXERCISES / "released_texts"


def with_wording(course: Course, lesson: Lesson, master: Master) -> Master:
    return replace(master, wording=known_wording(course, lesson).get(master.name, {}))


def known_wording(course: Course, lesson: Lesson) -> dict[str, dict[str, str]]:
    """Return, by notebook, what has been shipped, remembered, or is in release/ now."""
    known = _remembered_wording(course, lesson)
    if lesson.module:
        known[lesson.id] = shipped_wording(lesson) | known.get(lesson.id, {})
    return known


def shipped_texts_data(lesson: Lesson) -> str:
    """Return a shipped lesson's file of texts, with today's added to it."""
    return json.dumps(shipped_wording(lesson) | _wording_of(lesson.masters[0]), indent=0) + "\n"


def shipped_wording(lesson: Lesson) -> dict[str, str]:
    """Return the cell id for each text that this lesson has ever been shipped with."""
    path = SHIPPED_TEXTS / f"{lesson.id}.json"
    return json.loads(path.read_bytes()) if path.exists() else {}


def _wording_of(master: Master) -> dict[str, str]:
    return _digests((cell.blank, cell.id) for cell in master.cells)


def _digests(cells: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return each cell's id by the digest of its text, also as a kit of fewer lessons has it."""
    found = {}
    for text, id in cells:
        found[wording_digest(text)] = id
        found[wording_digest(without_lesson_links(text))] = id
    return found


def _remembered_wording(course: Course, lesson: Lesson) -> dict[str, dict[str, str]]:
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
        found[name] = _digests((cell.source, cell.grade_id or cell.id or "") for cell in cells)
    return found


def remember_wording(course: Course, lesson: Lesson, masters: list[Master]) -> None:
    known = _remembered_wording(course, lesson)
    for master in masters:
        known[master.name] = known.get(master.name, {}) | _wording_of(master)
    with transaction(course) as db:
        if known != lesson_fact(db, lesson.id, "wording"):
            put_row(db, LESSON_FACTS, {"lesson": lesson.id}, wording=known)
