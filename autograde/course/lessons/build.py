"""`textcat build COURSE`: prove each lesson, and make its student version in release/."""

import os
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from nbgrader.converters import GenerateAssignment, NbGraderException

from autograde.authoring.form_only import form_only
from autograde.authoring.lesson import Lesson
from autograde.authoring.parts import parts_of
from autograde.authoring.proof import prove_for_release
from autograde.common.digests import digest_of
from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.course.folder import Course, open_course
from autograde.course.gradebook import QUIET, open_gradebook
from autograde.course.lessons.catalogue import is_as_shipped
from autograde.course.lessons.cells import check_marks_survive, follow_renamed_notebooks
from autograde.course.lessons.keys import launcher_of, packed_keys, shipped_specs
from autograde.course.lessons.ordinary import why_left_to_nbgrader
from autograde.course.lessons.released_texts import remember_wording
from autograde.grading import worker
from textcat_utils.checking import stored


@dataclass
class BuildOutcome:
    lesson: str
    state: Literal["built", "up to date", "stale", "broken"]
    notes: list[str] = field(default_factory=list)  # for a broken lesson, its fault


def build_lessons(
    course: Course, lessons: Iterable[Lesson], *, write: bool = True
) -> Iterator[BuildOutcome]:
    """Build each lesson's student version. A broken lesson keeps the one that it had.

    To `write`, hold the course's lock.
    """
    try:
        for lesson in lessons:
            try:
                yield _build(course, lesson, write)
            except CourseError as fault:
                yield BuildOutcome(lesson.id, "broken", [str(fault)])
    finally:
        worker.close_launcher()


def prove(course: Course, lesson: Lesson, *, keep: bool = True) -> list[str]:
    """Raise an error unless the lesson is fit to release. The first time, return remarks."""
    if reason := why_left_to_nbgrader(course, lesson):
        return [f"Not checked: it is left to nbgrader, because {reason}."]
    if keep:
        follow_renamed_notebooks(course, lesson)
    with open_gradebook(course) as book:
        for master in lesson.masters:
            check_marks_survive(book, lesson.id, master)
    receipt = _receipt(course, "proved", lesson)
    version = digest_of(lesson.version, course.limits.values())
    if is_as_shipped(lesson) or _holds(receipt, version):
        return []
    launcher = launcher_of(course)  # first, so that it warms up while the keys are made
    keys = pickle.loads(packed_keys(course, lesson, keep=keep))
    remarks = prove_for_release(lesson, keys, launcher)
    if keep:
        write_whole(receipt, version.encode())
    return remarks


def checks_file(lesson: Lesson, *, questions_count: bool = False) -> dict[str, bytes]:
    """Return the file that `check` and `hint` need, under its name."""
    if not lesson.module:
        return {}
    specs = lesson.fitted(shipped_specs(lesson))
    if not specs or any(spec.form_only for spec in specs.values()):  # as they are on a hub
        specs = lesson.specs()
    parts = parts_of(lesson.masters[0], specs)
    for part in parts:
        if questions_count and part.kind == "exercise" and specs[part.id].concealed:
            answers = lesson.exercises[part.id].reference
            specs[part.id] = form_only(specs[part.id], part.blank or "", answers)
    return {lesson.id + stored.SUFFIX: stored.lesson_file(specs.values(), parts)}


def finish_release(course: Course, lesson: Lesson) -> None:
    """Adds our part to what nbgrader generates."""
    if not why_left_to_nbgrader(course, lesson):
        remember_wording(course, lesson, lesson.masters)
    checks = checks_file(lesson, questions_count=course.settings.questions_count)
    for name, content in checks.items():
        write_whole(course.path("release", ".", lesson.id) / name, content)
    write_whole(_receipt(course, "released", lesson), _release_version(course, lesson).encode())


def _release_version(course: Course, lesson: Lesson) -> str:
    counting = lesson.module and course.settings.questions_count
    return digest_of(lesson.version, "questions count") if counting else lesson.version


def _build(course: Course, lesson: Lesson, write: bool) -> BuildOutcome:
    release = course.path("release", ".", lesson.id)
    with open_gradebook(course) as book:
        known = any(each.name == lesson.id and each.notebooks for each in book.assignments)
    if (
        known
        and _holds(_receipt(course, "released", lesson), _release_version(course, lesson))
        and all((release / path.name).exists() for path in lesson.notebooks.values())
        and (not lesson.module or (release / (lesson.id + stored.SUFFIX)).exists())
    ):
        return BuildOutcome(lesson.id, "up to date")
    remarks = prove(course, lesson, keep=write)
    if write:
        remember_wording(course, lesson, [])  # of the release that is about to be replaced
        _generate(course.root, lesson.id)
    return BuildOutcome(lesson.id, "built" if write else "stale", remarks)


class _Generate(GenerateAssignment):
    def init_notebooks(self) -> None:
        """Find the notebooks. nbgrader finds none if the course's path holds a `[`."""
        folder = self._format_source(self.coursedir.assignment_id, ".")
        names = sorted(path.name for path in Path(folder).glob("[!.]*.ipynb"))
        self.assignments = {folder: [f"{folder}{os.sep}{name}" for name in names]}


def _generate(root: Path, lesson: str) -> None:
    course = open_course(root)  # its own, as nbgrader's converter changes the one that it is given
    course.directory.assignment_id = lesson
    try:
        _Generate(course.directory, config=course.config, force=True, log=QUIET).start()
    except NbGraderException as error:
        raise CourseError(f"nbgrader could not generate {lesson}. {error}") from error


def _receipt(course: Course, step: str, lesson: Lesson) -> Path:
    return course.cache / step / lesson.id


def _holds(receipt: Path, version: str) -> bool:
    return receipt.exists() and receipt.read_text("ascii") == version
