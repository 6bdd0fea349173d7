"""A lesson's key, worked out once per course and kept until something that it rests on changes."""

import hashlib
import pickle

from autograde.course.folder import Course
from autograde.exercises import PREFIX, exercises_of
from autograde.files import write_whole
from autograde.grading.key import Key
from autograde.lesson import Master
from autograde.masters import read_master
from autograde.version import PACKAGE, digest_of, engine_version


def lesson_version(course: Course, lesson: str) -> str:
    """Changes with the master, the exercises, the references, the grader, the secret or a limit."""
    sources = [
        course.master_path(lesson),
        PACKAGE / "exercises" / f"{PREFIX}{lesson}.py",
        PACKAGE / "exercises" / "samples.py",
        *sorted(PACKAGE.glob("reference/*.py")),
        *sorted(PACKAGE.glob("authoring/*.py")),
    ]
    parts = digest_of(sources), engine_version(), course.secret, course.limits
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def make_key(master: Master, secret: str) -> Key:
    # Not at the top: a run with nothing new to work out should not wait for these to load.
    from autograde.authoring.compile import compile_exercise
    from autograde.build.rules import check_master

    defined = exercises_of(master.lesson)
    # A course may hold a master from before an exercise was added, or drop one on purpose.
    exercises = {id: defined[id] for id in master.by_exercise("test") if id in defined}
    check_master(master, exercises)
    return Key(
        master,
        specs={id: compile_exercise(exercise, secret) for id, exercise in exercises.items()},
        forbid={id: exercise.forbid for id, exercise in exercises.items()},
        patience={id: exercise.patience for id, exercise in exercises.items()},
    )


def packed_key(course: Course, lesson: str) -> bytes:
    """The pickled key. Only the course's owner can write where it is cached."""
    path = course.private / "keys" / f"{lesson}-{lesson_version(course, lesson)[:32]}.pickle"
    if not path.exists():
        key = make_key(read_master(course.master_path(lesson)), course.secret)
        for old in path.parent.glob(f"{lesson}-*"):
            old.unlink()
        write_whole(path, pickle.dumps(key))
    return path.read_bytes()
