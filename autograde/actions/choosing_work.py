"""Say which work is to be graded for a student. Nothing is deleted: a change is a new attempt."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from autograde.actions.clashes import require_as_seen
from autograde.authoring.lesson import Lesson
from autograde.common.errors import CourseError
from autograde.common.reasons import NeedsReview
from autograde.course.changing import editing, long_action, short_action
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.history import Edit
from autograde.course.people.roster import read_roster
from autograde.course.work.attempts import BY_HAND, new_attempt, with_chosen
from autograde.course.work.counting import Choice
from autograde.course.work.lesson_work import read_lesson_work
from autograde.course.work.receiving import receive, save_attempts
from autograde.course.work.showing import set_aside
from autograde.course.work.strays import Stray, find_strays
from autograde.course.work.submitted import TIMESTAMP, WorkFolder
from autograde.grading.intake.choosing import is_notebook, unpacked
from autograde.grading.intake.listing import check_limits
from autograde.grading.intake.notebook_cells import read_cells


def choose_attempt(
    course: Course,
    lesson_name: str,
    student: str,
    number: int,
    who: str = "",
    *,
    seen: str | None = None,
) -> None:
    """Make one attempt count, until the student hands in a later one."""
    lesson = course.catalogue().find(lesson_name)
    with short_action(course, who, [lesson]) as edit:
        work = read_lesson_work(course, edit.db, lesson)
        student = work.roster.require(student)
        require_as_seen(edit, lesson, student, seen)
        attempts = work.students[student].attempts if student in work.students else []
        if not 1 <= number <= len(attempts):
            raise CourseError(f"{student} has no attempt {number} at {lesson.id}.")
        save_attempts(edit, lesson.id, student, attempts, with_chosen(attempts, number))


def keep_one_notebook(
    course: Course, lesson: Lesson, student: str, name: str, who: str, *, seen: str | None = None
) -> None:
    """Grade the notebook `name`, which may lie inside a zip, and not the student's others."""
    with short_action(course, who, [lesson]) as edit:
        require_as_seen(edit, lesson, student, seen)
        choice = _choice(edit, lesson, student)
        files = _files(course, choice)
        opened = unpacked(files, course.limits)
        if name not in opened:
            raise CourseError(f"{name} is no longer among the files.")
        kept = {each: data for each, data in opened.items() if not is_notebook(each)}
        if name in files:
            kept = {each: data for each, data in kept.items() if each in files}
            kept[name] = files[name]
        else:
            home = PurePosixPath(name).parent
            kept = {_from(home, each): data for each, data in kept.items() if _is_plain(each)}
            kept[PurePosixPath(name).name] = opened[name]
        _give(edit, lesson, student, kept, choice)


def _from(home: PurePosixPath, name: str) -> str:
    path = PurePosixPath(name)
    return str(path.relative_to(home)) if path.is_relative_to(home) else path.name


def _is_plain(name: str) -> bool:
    """Say whether a path from a student's zip stays inside its folder."""
    return ".." not in PurePosixPath(name).parts and not {"\\", ":"} & set(name)


def replace_work(
    course: Course,
    lesson: Lesson,
    student: str,
    name: str,
    notebook: bytes,
    who: str,
    *,
    seen: str | None = None,
) -> None:
    """Grade another notebook in place of the student's files. The time of handing in stays."""
    read_cells(name, notebook, course.limits)  # a file that is no notebook is refused
    with short_action(course, who, [lesson]) as edit:
        require_as_seen(edit, lesson, student, seen)
        choice = _choice(edit, lesson, student)
        _give(edit, lesson, student, {f"{lesson.id}.ipynb": notebook}, choice)


def take_in_stray(course: Course, path: str, lesson: Lesson, who: str = "") -> None:
    """Grade misplaced work as its student's attempt at `lesson`.

    It has the time in its own timestamp.txt, or else that of the attempt that it replaces.
    """
    with long_action(course, who, [lesson]):
        stray = _stray(course, path)
        source = course.root / stray.path
        if not stray.student or course.path("submitted", stray.student, lesson.id).is_relative_to(
            source
        ):
            raise CourseError(f"{stray} This one has to be fixed by hand.")
        folder = WorkFolder(source if source.is_dir() else source.parent)
        time = folder.timestamp(course.receipt_zones)
        with editing(course, who) as edit:
            choice = read_lesson_work(course, edit.db, lesson).choices.get(stray.student)
            _give(edit, lesson, stray.student, stray_files(course, source, choice), choice, time)
        set_aside(course, source)
        beside = [each.name for each in folder.path.glob("*") if each.is_file()]
        if beside == [TIMESTAMP]:  # it dated the file that has just been taken
            set_aside(course, folder.path / TIMESTAMP)


def stray_files(course: Course, source: Path, choice: Choice | None) -> dict[str, bytes]:
    """Return a folder's files, or one file with those that the student has in the right place."""
    if source.is_dir():
        files = WorkFolder(source).files(course.limits)
        if isinstance(files, NeedsReview):
            raise files
        return files
    if source.is_symlink():
        raise CourseError(f"{source.name} is a link, and links are never followed.")
    check_limits([source.stat().st_size], course.limits)
    others = {}
    if choice:
        with contextlib.suppress(NeedsReview):
            others = _files(course, choice)
    return others if source.name == TIMESTAMP else others | {source.name: source.read_bytes()}


def set_stray_aside(course: Course, path: str, who: str = "") -> None:
    with short_action(course, who) as edit:
        stray = _stray(course, path)
        set_aside(course, course.root / stray.path)
        edit.log_event("", stray.student, f"Set aside {stray.path}.")


def _stray(course: Course, path: str) -> Stray:
    with transaction(course) as db:
        roster = read_roster(course, db)
    for stray in find_strays(course, roster):
        if stray.path == path:
            return stray
    raise CourseError("It is no longer there.")


def _choice(edit: Edit, lesson: Lesson, student: str) -> Choice:
    choice = read_lesson_work(edit.course, edit.db, lesson, only=student).choices.get(student)
    if choice is None:
        raise CourseError(f"{student} has no work in for {lesson.id}.")
    return choice


def _files(course: Course, choice: Choice) -> dict[str, bytes]:
    files = choice.attempt.files(course.limits)
    if isinstance(files, NeedsReview):
        raise files
    return files


def _give(
    edit: Edit,
    lesson: Lesson,
    student: str,
    files: Mapping[str, bytes],
    replaced: Choice | None,
    time: datetime | None = None,
) -> None:
    attempt = new_attempt(edit.course, files, BY_HAND)
    if replaced:
        attempt = replace(attempt, secret=replaced.attempt.secret)
    if time:
        attempt = replace(attempt, time=time, time_source="file")
    elif replaced and replaced.time:
        attempt = replace(attempt, time=replaced.time, time_source="kept")
    receive(edit, lesson, {student: [attempt]})
