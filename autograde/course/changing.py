"""Give every action the same frame: the lock before it, and a tidy, backed-up course after it."""

import contextlib
import shutil
from collections.abc import Iterator, Sequence

from autograde.authoring.lesson import Lesson
from autograde.course.backups import back_up
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.history import Edit, current_user
from autograde.course.marks.nbgrader_copy import copy_for_nbgrader
from autograde.course.marks.withdrawing import withdraw_others_feedback
from autograde.course.work.receiving import receive
from autograde.course.work.showing import show_counting_attempts


@contextlib.contextmanager
def short_action(course: Course, who: str = "", lessons: Sequence[Lesson] = ()) -> Iterator[Edit]:
    """Frame an action that is one transaction. `lessons` are those whose marks it may affect."""
    with long_action(course, who, lessons), editing(course, who) as edit:
        yield edit


@contextlib.contextmanager
def long_action(
    course: Course, who: str = "", lessons: Sequence[Lesson] = (), *, wait: bool = True
) -> Iterator[list[str]]:
    """Frame a long action, which opens short transactions with `editing` so that markers can work.

    It yields a list, which at the end names the folders in submitted/ that could not be changed.
    """
    faults: list[str] = []
    with course.locked(wait=wait):
        shutil.rmtree(course.private / "drafts", ignore_errors=True)  # left by a killed action
        with editing(course, who) as edit:
            for lesson in lessons:
                receive(edit, lesson)
        yield faults
        for lesson in lessons:
            with editing(course, who) as edit:
                work, _ = receive(edit, lesson)  # a person may have changed a folder meanwhile
                copy_for_nbgrader(edit.db, work.dates, work.policy)
                withdraw_others_feedback(edit, work)
            faults += show_counting_attempts(course, work)
        back_up(course)


@contextlib.contextmanager
def editing(course: Course, who: str = "") -> Iterator[Edit]:
    with transaction(course) as db:
        yield Edit(course, db, who or current_user())


@contextlib.contextmanager
def markers_save(course: Course, who: str) -> Iterator[Edit]:
    """Frame a marker's save. It takes no lock, so that people can mark while the grader runs.

    A save names the version that it was made from, so a clash is found in the database.
    """
    with editing(course, who) as edit:
        yield edit
    back_up(course, flush=False)  # a marker is waiting, and the gradebook itself is on the disk
