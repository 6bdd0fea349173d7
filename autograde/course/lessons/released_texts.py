"""Every text that a lesson has had. Students keep old releases, whose prose is no answer."""

import json
from dataclasses import replace
from pathlib import Path

from autograde.authoring.lesson import Lesson
from autograde.common.files import write_whole
from autograde.course.folder import Course
from autograde.grading.intake.notebook_cells import NeedsReview, read_cells
from autograde.grading.intake.rebuild import wording_digest
from autograde.grading.master import Master


def with_wording(course: Course, lesson: Lesson, master: Master) -> Master:
    return replace(master, wording=known_wording(course, lesson).get(master.name, {}))


def known_wording(course: Course, lesson: Lesson) -> dict[str, dict[str, str]]:
    """By notebook: what has been remembered, and what is in release/ now."""
    path = _record(course, lesson)
    known: dict[str, dict[str, str]] = json.loads(path.read_bytes()) if path.exists() else {}
    for name in lesson.notebooks:
        released = course.path("release", ".", lesson.id) / f"{name}.ipynb"
        try:
            cells = read_cells(name, released.read_bytes(), course.limits)
        except (OSError, NeedsReview):
            continue
        texts = {wording_digest(c.source): c.grade_id or c.id or "" for c in cells if not c.is_code}
        known[name] = known.get(name, {}) | texts
    return known


def remember_wording(course: Course, lesson: Lesson, masters: list[Master]) -> None:
    known = known_wording(course, lesson)
    for master in masters:
        texts = {wording_digest(c.blank): c.id for c in master.cells if not c.is_code}
        known[master.name] = known.get(master.name, {}) | texts
    write_whole(_record(course, lesson), json.dumps(known).encode())


def _record(course: Course, lesson: Lesson) -> Path:
    return course.private / "wording" / f"{lesson.id}.json"
