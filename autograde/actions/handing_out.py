"""Deliver a quiz, the book or the kit as one file."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from autograde.actions.telling import ActionResult, Deliver
from autograde.common.archives import zipped
from autograde.common.errors import CourseError
from autograde.common.progress import Progress
from autograde.course.folder import Course
from autograde.course.lessons.release_folder import files_in
from autograde.reports.rendering import counted

# The functions import what they need, as Sphinx is optional and all of it is slow to load.


def deliver_quiz(
    course: Course, lessons: Sequence[str], to: str, versions: int | None, deliver: Deliver
) -> ActionResult:
    """Deliver a quiz for moodle, canvas or paper. That for paper is zipped with its key."""
    from autograde.handouts.quizzes.quiz_files import NEXT_STEPS, SUFFIXES, write_quiz

    if to not in SUFFIXES:
        raise CourseError("Choose where students will take the quiz.")
    with tempfile.TemporaryDirectory() as folder:
        written = write_quiz(course, lessons, to, Path(folder, f"quiz{SUFFIXES[to]}"), versions)
        files = {path.name: path.read_bytes() for path in written.paths}
    if len(files) > 1:
        files = {"quiz-and-key.zip": zipped(files)}
    for name, content in files.items():
        deliver(name, content)
    return ActionResult([written.summary, NEXT_STEPS[to]])


def deliver_book(
    course: Course, lessons: Sequence[str], title: str, deliver: Deliver, progress: Progress
) -> ActionResult:
    from autograde.handouts.book import require_sphinx

    require_sphinx()
    from autograde.handouts.book.book_files import make_book

    with tempfile.TemporaryDirectory() as folder:
        made = make_book(Path(folder), course, lessons, title=title or None, progress=progress)
        result = _deliver_folder(Path(folder), "book", made.lessons, made.faults, deliver)
    result.said.append("Unpack it, and open index.html or publish the whole folder.")
    result.warnings += made.remarks
    return result


def deliver_kit(course: Course, lessons: Sequence[str], deliver: Deliver) -> ActionResult:
    from autograde.handouts.kit import make_kit

    with tempfile.TemporaryDirectory() as folder:
        made = make_kit(Path(folder), course, lessons)
        result = _deliver_folder(Path(folder), "student-kit", made.lessons, made.faults, deliver)
    result.said.append("Its README tells students how to install it.")
    return result


def _deliver_folder(
    folder: Path, name: str, lessons: list[str], faults: dict[str, str], deliver: Deliver
) -> ActionResult:
    left_out = [f"{lesson} is left out: {fault}" for lesson, fault in faults.items()]
    if not lessons:
        raise CourseError("\n".join(left_out) or "The course has no lessons.")
    files = {f"{name}/{path}": content for path, content in files_in(folder).items()}
    deliver(f"{name}.zip", zipped(files))
    return ActionResult([f"It has {counted(len(lessons), 'lesson')}."], left_out)
