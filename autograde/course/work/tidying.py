"""An instructor's changes to submitted/, to settle a review. Nothing is ever deleted."""

import shutil
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.course.folder import Course
from autograde.course.work.attempts import SUPERSEDED
from autograde.course.work.strays import Stray
from autograde.course.work.submitted import RECEIPTS, Submission
from autograde.grading.intake.choosing import is_notebook, unpacked


def keep_one_notebook(course: Course, submission: Submission, name: str) -> None:
    """`name` may lie inside a zip."""
    files = submission.read(course.limits)
    if name not in (opened := unpacked(files, course.limits)):
        raise CourseError(f"{name} is no longer among the files.")
    rivals = (each for each in files if is_notebook(each) or each not in opened)
    _set_aside(course, (submission.folder / each for each in rivals if each != name))
    if name not in files:
        write_whole(submission.folder / PurePosixPath(name).name, opened[name])


def replace_work(course: Course, submission: Submission, notebook: bytes) -> None:
    """The time of handing in stays."""
    _set_aside(course, (p for p in submission.folder.glob("*") if p.name not in RECEIPTS))
    write_whole(submission.folder / f"{submission.lesson}.ipynb", notebook)


def take_in_stray(course: Course, stray: Stray, lesson: str) -> None:
    """In place of what the student has in that lesson's folder."""
    source, home = course.root / stray.path, course.path("submitted", stray.student, lesson)
    if home.is_relative_to(source):
        raise CourseError(f"{stray.path} has to be mended by hand: {stray.problem}")
    if source.is_dir():
        _set_aside(course, [home] if home.exists() else [])
        source.rename(home)
    else:
        _set_aside(course, filter(Path.exists, [home / source.name]))
        home.mkdir(parents=True, exist_ok=True)
        source.rename(home / source.name)


def set_stray_aside(course: Course, stray: Stray) -> None:
    _set_aside(course, [course.root / stray.path])


def _set_aside(course: Course, paths: Iterable[Path]) -> None:
    shelf = course.root / SUPERSEDED / f"set aside {datetime.now(UTC):%Y-%m-%d %H%M%S %f}"
    for path in list(paths):
        place = shelf / path.relative_to(course.root)
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, place)
