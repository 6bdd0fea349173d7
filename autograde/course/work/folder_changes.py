"""Tell what a person has done to a student's folder in submitted/ since we last looked.

They may have copied work in, repaired it, corrected its time, taken it away or put it back.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from autograde.common.reasons import NeedsReview, Reason
from autograde.course.folder import Course
from autograde.course.work.attempts import (
    BY_HAND,
    Attempt,
    new_attempt,
    with_added,
    with_chosen,
    with_put_back,
    work_of,
)
from autograde.course.work.counting import latest_attempts
from autograde.course.work.submitted import WorkFolder


@dataclass(frozen=True, slots=True)
class Shown:
    """What a student's folder in submitted/ held when we last looked."""

    number: int  # of the attempt
    stamps: str  # while the folder has these, its files need not be read
    time: datetime | None  # in its timestamp.txt
    moving: bool = False  # we are replacing it, so it may hold any attempt or be gone


MOVING = Shown(0, "", None, moving=True)


@dataclass(frozen=True, slots=True)
class FolderNow:
    attempts: list[Attempt]  # as they are, given what was done to the folder
    shown: Shown | None
    time_problem: Reason | None = None  # why timestamp.txt can't be read


def look_at_folder(
    course: Course,
    attempts: list[Attempt],
    shown: Shown | None,
    folder: WorkFolder | None,
    *,
    keep: bool,
) -> FolderNow:
    """Compare a folder with what we know. With `keep`, copy any new files to the store."""
    if folder is None:
        if shown and not shown.moving:
            return FolderNow(_with_removed(attempts, shown.number), None)
        return FolderNow(attempts, shown)
    problem = None
    try:
        time = folder.timestamp(course.receipt_zones)
    except NeedsReview as unclear:
        time, problem = shown.time if shown else None, unclear.reasons[0]
    stamps = folder.stamps(course.limits)
    if shown and not shown.moving:
        current = attempts[shown.number - 1]
        if stamps == shown.stamps and current.path and current.folder and current.path.is_dir():
            if time != shown.time:
                attempts = _with_corrected_time(course, attempts, current, time)
            return FolderNow(attempts, replace(shown, time=time), problem)
    found = new_attempt(course, folder.files(course.limits), BY_HAND, keep=keep)
    found = replace(found, time=time, secret=folder.secret(), path=folder.path)
    if shown and not shown.moving:
        attempts, number = _after_edit(attempts, shown, found)
    else:
        attempts, number = _after_arrival(attempts, found, moving=shown is not None)
    return FolderNow(attempts, Shown(number, stamps, time), problem)


def _with_removed(attempts: Sequence[Attempt], shown: int) -> list[Attempt]:
    """Set every attempt aside. Work that was taken away may not have been this student's."""
    return [
        replace(each, state="removed", removed_with=shown) if each.state == "active" else each
        for each in attempts
    ]


def _with_corrected_time(
    course: Course, attempts: list[Attempt], current: Attempt, time: datetime | None
) -> list[Attempt]:
    """Apply an edit of timestamp.txt alone. It says when this work first came in."""

    def work(attempt: Attempt) -> str:
        return work_of(attempt, course.limits)

    corrected = []
    for each in attempts:
        is_earlier = each.time is not None and (time is None or each.time < time)
        if each is current or (is_earlier and work(each) == work(current)):
            each = replace(each, time=time, time_source="person")
        corrected.append(each)
    # The person was looking at this work, so its new time must not hand its place to another.
    before = [each.number for each in latest_attempts(attempts, work)]
    after = [each.number for each in latest_attempts(corrected, work)]
    if before == [current.number] and after != before:
        return with_chosen(corrected, current.number)
    return corrected


def _after_edit(attempts: list[Attempt], shown: Shown, found: Attempt) -> tuple[list[Attempt], int]:
    """Return the attempts, and the number of the one in a folder whose files were touched."""
    if found.time != shown.time:
        return _with_new(attempts, found, own_time=True)
    if found.digest == attempts[shown.number - 1].digest:
        return attempts, shown.number
    return _with_new(attempts, found, own_time=False)


def _after_arrival(
    attempts: list[Attempt], found: Attempt, *, moving: bool
) -> tuple[list[Attempt], int]:
    """Return the attempts, and the number of the one in a folder that we did not expect."""
    for each in reversed(attempts):
        if moving and each.digest == found.digest:
            return attempts, each.number
        was_shown = each.state == "removed" and each.removed_with == each.number
        same_time = found.time is not None and each.time == found.time
        if was_shown and (each.digest == found.digest or same_time):
            attempts = with_put_back(attempts, each)
            break
    known_times = {each.time for each in attempts if each.state == "active"}
    for each in reversed(attempts):
        if each.state == "active" and each.digest == found.digest and found.time in known_times:
            return attempts, each.number
    return _with_new(attempts, found, own_time=found.time not in known_times)


def _with_new(
    attempts: list[Attempt], found: Attempt, *, own_time: bool
) -> tuple[list[Attempt], int]:
    if found.time:
        found = replace(found, time_source="file" if own_time else "kept")
    return with_added(attempts, found), len(attempts) + 1
