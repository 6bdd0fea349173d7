"""Migrate format 1, whose fingerprints rest on files' times and whose results name no cells."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from autograde.authoring.authored import authored_cells, points_in
from autograde.authoring.lesson import Lesson
from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.common.reasons import NeedsReview
from autograde.course.folder import Course
from autograde.course.lessons.catalogue import EXERCISES
from autograde.course.lessons.released_texts import wording_in_release
from autograde.course.marks.freshness import points_digest
from autograde.course.migrations.old_files import content_digest, stored_results
from autograde.course.tables import RESULTS
from autograde.course.work.submitted import WorkFolder
from autograde.grading.master import cell_id


def migrate(course: Course, db: sql.Connection) -> None:
    migrate_record(course)
    lessons = course.catalogue().lessons
    for row in stored_results(db):
        result, changed, fingerprint = row.result, row.changed_answers, row.fingerprint
        for exercise in result["exercises"]:
            if not exercise.get("cell"):
                exercise["cell"] = cell_id(exercise["id"], "test")
                exercise["answer_cells"] = [cell_id(exercise["id"], "answer")]
        for name, entry in changed.items():
            if not isinstance(entry, dict):
                changed[name] = {"score": entry, "basis": "", "answer": None}
        if fingerprint and fingerprint.count(":") < 2:
            fingerprint = _fingerprint(course, lessons.get(row.lesson), row.student_id)
        values = {"result": result, "changed_answers": changed, "fingerprint": fingerprint}
        db.execute(RESULTS.update().filter_by(notebook_id=row.notebook_id), values)


def migrate_record(course: Course) -> None:
    """Give the course its own copies of the shipped modules, and say which masters are unedited.

    Format 1 recorded whichever master it had copied, though that may have been a changed one. So
    only the masters that it was released with count as unedited.
    """
    path = course.private / "course.json"
    if not path.exists() or json.loads(path.read_bytes())["format"] != 1:
        return
    for lesson in course.lessons():
        if lesson.module and lesson.module.parent == EXERCISES:
            write_whole(course.shipped_copies / lesson.module.name, lesson.module.read_bytes())
    masters = json.loads(Path(__file__).with_name("format_1_masters.json").read_bytes())
    write_whole(path, json.dumps({"format": 2, "masters": masters}, indent=1).encode())


def _fingerprint(course: Course, lesson: Lesson | None, student: str) -> str:
    """Return format 2's fingerprint if the work in submitted/ is what was graded, or else ""."""
    if lesson is None:
        return ""
    folder = WorkFolder(course.path("submitted", student, lesson.id))
    marked = course.marked_path(student, lesson.id, lesson.id)
    if not (folder.path.is_dir() and marked.exists()):
        return ""
    files = folder.files(course.limits)
    if folder.receipts() != WorkFolder(marked.parent).receipts():
        return ""
    if not _same_as_marked(course, lesson, files, marked):
        return ""
    return f"{content_digest(files)}:::{points_digest(lesson)}::"


def _same_as_marked(
    course: Course, lesson: Lesson, files: dict[str, bytes] | NeedsReview, marked: Path
) -> bool:
    """Compare the work with the marked notebook, which shows what was graded."""
    from autograde.grading.intake.choosing import choose_work
    from autograde.grading.intake.matching import blanks_of
    from autograde.grading.intake.pictures import PLACE
    from autograde.grading.marked_notebook import NOTES  # it loads the whole grader

    try:
        [master] = lesson.masters
        names: dict[str, Any] = {id: [*each.reference] for id, each in lesson.exercises.items()}
    except CourseError:  # a broken master is no reason to doubt the marks that it gave
        return True
    if points_in(marked) != points_in(lesson.notebooks[lesson.id]):
        return False
    released = wording_in_release(course, lesson).get(master.name, {})
    try:
        if isinstance(files, NeedsReview):
            raise files
        _, work = choose_work(files, replace(master, wording=released), names, course.limits)
    except NeedsReview as problem:
        return json.dumps(str(problem))[1:-1] in marked.read_text("utf-8")
    blanks = {NOTES, *(blank for cell in master.cells for blank in blanks_of(cell))}
    then = {
        source
        for kind, source, labels in authored_cells(marked) or []
        if (kind == "code" or "grade" in labels) and source.strip()
    }
    now = {c.source for c in work.cells if (c.is_code or c.role == "written") and c.source.strip()}

    def comparable(sources: set[str]) -> set[str]:
        return {PLACE.sub(r"\1", source) for source in sources - blanks}  # pictures had other names

    return comparable(then) == comparable(now)
