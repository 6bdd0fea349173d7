"""A lesson's answer keys, worked out once and kept until something that they rest on changes."""

import contextlib
import pickle
from pathlib import Path

from autograde.authoring.lesson import Lesson
from autograde.authoring.proof import prove_master
from autograde.common.digests import digest_of
from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.course.folder import Course
from autograde.course.lessons.catalogue import has_shipped_module, is_as_shipped
from autograde.grading import worker
from autograde.grading.sandbox.launch import Launcher
from textcat_utils.checking import stored
from textcat_utils.checking.spec import Spec


def packed_keys(course: Course, lesson: Lesson, *, keep: bool = True) -> bytes:
    """Return the lesson's keys, pickled. Only the course's owner can write where they are kept."""
    path = _keys_file(course, lesson)
    if path.exists():
        return path.read_bytes()
    keys = lesson.answer_keys(course.secret, shipped_specs(lesson))
    for key in [] if is_as_shipped(lesson) else keys:
        prove_master(lesson, key, launcher_of(course))
    packed = pickle.dumps(keys)
    if keep:
        for old in path.parent.glob("*.pickle"):
            if old.stem[:-33] == lesson.id:
                old.unlink()
        write_whole(path, packed)
    return packed


def _keys_file(course: Course, lesson: Lesson) -> Path:
    version = digest_of(lesson.version, course.secret, course.limits.values())
    return course.cache / "keys" / f"{lesson.id}.{version[:32]}.pickle"


def load_what_keys_need(course: Course, lesson: Lesson) -> None:
    """Do the slow imports of a lesson whose keys have yet to be made."""
    with contextlib.suppress(CourseError):  # `packed_keys` will raise it again
        if not _keys_file(course, lesson).exists():
            _ = lesson.exercises


def shipped_specs(lesson: Lesson) -> list[Spec]:
    """Return the public specs that came with the lesson, or none if its module is another."""
    if not has_shipped_module(lesson):
        return []
    tested = lesson.masters[0].by_exercise("test")
    try:
        return [stored.shipped_spec(id) for id in tested]
    except FileNotFoundError:  # the master checks an exercise that the module lacks
        return []


def launcher_of(course: Course) -> Launcher:
    """Return this thread's launcher, which stays until `worker.close_launcher`."""
    return worker.launcher_for(worker.GradingOptions(course.limits, (course.root,)))
