"""Make submitted/ show the attempt that counts, for nbgrader and for people who look there.

Whatever is taken out of submitted/ is moved to superseded/. Nothing is deleted.
"""

import itertools
import shutil
from dataclasses import asdict
from pathlib import Path

from autograde.common import times
from autograde.common.files import write_whole
from autograde.common.reasons import NeedsReview
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.tables import SHOWN, put_row
from autograde.course.work.attempts import write_folder
from autograde.course.work.folder_changes import MOVING, Shown
from autograde.course.work.lesson_work import LessonWork, StudentWork
from autograde.course.work.submitted import RECEIPTS, WorkFolder

SUPERSEDED = "superseded"


def show_counting_attempts(course: Course, work: LessonWork) -> list[str]:
    """Change the folders that need it, and say which could not be changed.

    `work` must just have been received, under the course's lock.
    """
    lesson = work.lesson.id
    stale = {id: theirs for id, theirs in work.students.items() if _is_stale(theirs)}
    if not stale:
        return []
    # First, so that if we are killed, a folder that is gone is not taken for removed by a person.
    with transaction(course) as db:
        for id in stale:
            put_row(db, SHOWN, {"lesson": lesson, "student_id": id}, **asdict(MOVING))
    done, faults = {}, []
    for id, theirs in stale.items():
        try:
            done[id] = _show(course, lesson, id, theirs)
        except (OSError, NeedsReview) as error:  # it must not stop the other students
            faults.append(f"{id}: {error}")
    with transaction(course) as db:
        for id, shown in done.items():
            whose = {"lesson": lesson, "student_id": id}
            if shown:
                put_row(db, SHOWN, whose, **asdict(shown))
            else:
                db.execute(SHOWN.delete().filter_by(**whose))
    return faults


def _is_stale(work: StudentWork) -> bool:
    choice, shown = work.choice, work.shown
    if choice is None:
        return shown is not None
    if choice.rivals or choice.needs_scores or choice.attempt.problem:
        return False
    if shown is None or shown.moving or shown.number != choice.attempt.number:
        return True
    return shown.time != choice.time and not work.time_unreadable


def _show(course: Course, lesson: str, student: str, work: StudentWork) -> Shown | None:
    path = work.folder.path if work.folder else course.path("submitted", student, lesson)
    if work.choice is None:
        if work.folder:
            _shelve(course, lesson, student, path)
        return None
    attempt, time = work.choice.attempt, work.choice.time
    held = work.attempts[work.shown.number - 1] if work.folder and work.shown else None
    if held and held.digest == attempt.digest:
        write_receipts(path, attempt.receipts(time))
    else:
        files = attempt.files(course.limits)
        if isinstance(files, NeedsReview):
            raise files
        if work.folder:
            _shelve(course, lesson, student, path)
        elif path.exists():
            raise FileExistsError(f"{path} is a file, and is in the way")
        write_folder(course, path, files | attempt.receipts(time))
    return Shown(attempt.number, WorkFolder(path).stamps(course.limits), time)


def write_receipts(folder: Path, receipts: dict[str, bytes]) -> None:
    """Give a folder these receipts, and no other."""
    for name in RECEIPTS:
        if name in receipts:
            write_whole(folder / name, receipts[name], flush=False)
        else:
            (folder / name).unlink(missing_ok=True)


def _shelve(course: Course, lesson: str, student: str, folder: Path) -> None:
    shelf = course.root / SUPERSEDED / student / lesson
    shelf.mkdir(parents=True, exist_ok=True)
    places = (shelf / str(number) for number in itertools.count(1))
    shutil.move(folder, next(place for place in places if not place.exists()))


def set_aside(course: Course, path: Path) -> Path:
    """Move something that is no student's attempt to superseded/, and return where it is."""
    shelf = course.root / SUPERSEDED / f"set aside {times.now():%Y-%m-%d %H%M%S %f}"
    place = shelf / (
        path.relative_to(course.root) if path.is_relative_to(course.root) else path.name
    )
    place.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(path, place)
    return place
