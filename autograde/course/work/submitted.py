"""Read the folders under submitted/."""

import contextlib
import os
import re
import stat
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path

from autograde.common import times
from autograde.common.digests import digest_of
from autograde.common.errors import CourseError
from autograde.common.files import around_name
from autograde.common.reasons import NeedsReview, reason
from autograde.course.folder import Course
from autograde.grading.intake.choosing import is_litter
from autograde.grading.intake.listing import list_files, read_files, unreadable
from autograde.grading.limits import TextcatLimits

# nbgrader's exchange writes these, and looks for them again when it returns feedback.
TIMESTAMP, SECRET = RECEIPTS = ("timestamp.txt", "submission_secret.txt")
# Formgrader puts an id into its pages as it is, so one must not open a tag that can do anything, or
# add an attribute. And the gradebook can store only real text.
UNFIT_ID = re.compile(r'<(?![a-z]>)[A-Za-z!?]|".*=|[\x00-\x1f\ud800-\udfff]')


@dataclass(frozen=True, slots=True)
class WorkFolder:
    """A folder of one student's files for one lesson."""

    path: Path

    def stamps(self, limits: TextcatLimits) -> str:
        """Return a digest of the files' names, sizes and times. No file is read."""
        try:
            listing = list_files(self.path, limits)
        except NeedsReview:
            return ""
        stamps = [
            (name, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            for name, status in listing.items()
            if name not in RECEIPTS
        ]
        return digest_of(stamps)[:16]

    def files(self, limits: TextcatLimits) -> dict[str, bytes] | NeedsReview:
        """Return the files, less the receipts, or why they can't be read."""
        try:
            return read_files(self.path, limits, RECEIPTS)
        except NeedsReview as problem:
            return problem

    def receipts(self) -> dict[str, bytes]:
        """Return the receipts that can be read."""
        found = {}
        for name in RECEIPTS:
            with contextlib.suppress(OSError):
                found[name] = self._receipt(name)
        return found

    def secret(self) -> str:
        return self.receipts().get(SECRET, b"").decode(errors="replace")

    def timestamp(self, zones: Sequence[tzinfo] = ()) -> datetime | None:
        """Return the time in timestamp.txt, in UTC. Raise NeedsReview if it is unclear."""
        try:
            text = self._receipt(TIMESTAMP).decode("utf-8-sig", "replace").strip()
            return times.stored(times.read_time(text[:80], zones)) if text else None
        except FileNotFoundError:
            return None
        except OSError as error:
            raise unreadable(error) from error
        except CourseError as error:
            raise NeedsReview(reason("time_unreadable", cause=str(error))) from None

    def _receipt(self, name: str) -> bytes:
        path = self.path / name
        if not stat.S_ISREG(path.lstat().st_mode):
            raise FileNotFoundError(path)
        with path.open("rb") as file:
            return file.read(1000)


def submitted_folders(course: Course, lesson: str) -> dict[str, WorkFolder]:
    """Return a lesson's folders, by the student's name as it is spelt in the path."""
    before, after = around_name(lambda name: course.path("submitted", name, lesson))
    paths = {name: before + name + after for name in _names_in(course, before)}
    return {name: WorkFolder(Path(path)) for name, path in paths.items() if _is_folder(path)}


def names_with_work(course: Course, unless: Callable[[str], object]) -> list[str]:
    """Return the students' names in submitted/, except those for which `unless` is true."""
    top = course.root / course.directory.submitted_directory
    pattern = course.path("submitted", "\0", "\1")
    if pattern == top / "\0" / "\1":  # the usual layout, in which one listing is enough
        names = [name for name in _names_in(course, str(top)) if not unless(name)]
        return [name for name in names if _holds_anything(top / name)]
    found = {name for id in course.catalogue().lessons for name in submitted_folders(course, id)}
    return sorted(name for name in found if not unless(name))


def _names_in(course: Course, folder: str) -> list[str]:
    if not _is_folder(folder):
        return []
    excluded = course.directory.student_id_exclude.split(",")
    names = sorted(entry.name for entry in os.scandir(folder))
    return [n for n in names if not (is_litter(n) or n in excluded or UNFIT_ID.search(n))]


def _is_folder(path: str) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (`Path.is_dir` raises if the parent is closed to us)


def _holds_anything(folder: Path) -> bool:
    try:
        return any(not is_litter(entry.name) for entry in list(os.scandir(folder)))
    except PermissionError:
        return True
    except OSError:
        return False
