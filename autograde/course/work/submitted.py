"""The files under submitted/. They are only ever read."""

import contextlib
import difflib
import os
import re
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path

from nbgrader.api import Gradebook

from autograde.common import times
from autograde.common.errors import CourseError
from autograde.common.files import around_name
from autograde.course.folder import Course
from autograde.grading.intake.choosing import is_litter
from autograde.grading.intake.listing import list_files, read_files, unreadable
from autograde.grading.intake.notebook_cells import NeedsReview
from autograde.grading.limits import TextcatLimits

# nbgrader's exchange writes these, and looks for them again when it returns feedback.
RECEIPTS = ("timestamp.txt", "submission_secret.txt")
# Formgrader puts an id into its pages as it is, so one must not open a tag that can do anything, or
# add an attribute. And the gradebook can store only real text.
UNFIT_ID = re.compile(r'<(?![a-z]>)[A-Za-z!?]|".*=|[\x00-\x1f\ud800-\udfff]')


def fit_name(name: str) -> str:
    """A person's name as the gradebook may hold it: Formgrader would take a `<` for HTML."""
    return name.replace("<", "‹").replace(">", "›").strip()


@dataclass(frozen=True, slots=True)
class Submission:
    student: str
    lesson: str
    folder: Path
    note: str = ""  # why this attempt counts, where there are several

    def stamps(self, limits: TextcatLimits) -> list[tuple[str, int, int, int]]:
        """Each file's name, size and times. It reads no file, so size is no matter."""
        try:
            listing = list_files(self.folder, limits)
        except NeedsReview:
            return []
        return [
            (name, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            for name, status in listing.items()
            if name not in RECEIPTS
        ]

    def read(self, limits: TextcatLimits) -> dict[str, bytes]:
        return read_files(self.folder, limits, RECEIPTS)

    def files(self, limits: TextcatLimits) -> dict[str, bytes] | NeedsReview:
        """The files, or why they can't be had."""
        try:
            return self.read(limits)
        except NeedsReview as problem:
            return problem

    def receipts(self) -> dict[str, bytes]:
        """Those that can be read."""
        found = {}
        for name in RECEIPTS:
            with contextlib.suppress(OSError):
                found[name] = self._receipt(name)
        return found

    def timestamp(self, zones: Sequence[tzinfo] = ()) -> datetime | None:
        """In UTC. `zones` are the course's, whose abbreviations are understood."""
        try:
            text = self._receipt("timestamp.txt").decode("utf-8-sig", "replace").strip()
            return times.stored(times.read_time(text[:80], zones)) if text else None
        except FileNotFoundError:
            return None
        except OSError as error:
            raise unreadable(error) from error
        except CourseError as error:
            raise NeedsReview(f"timestamp.txt can't be read: {error}") from None

    def known_time(self, zones: Sequence[tzinfo]) -> datetime | None:
        try:
            return self.timestamp(zones)
        except NeedsReview:
            return None

    def _receipt(self, name: str) -> bytes:
        if not stat.S_ISREG((path := self.folder / name).lstat().st_mode):
            raise FileNotFoundError(path)
        with path.open("rb") as file:
            return file.read(1000)


def find_submissions(course: Course, lesson: str) -> list[Submission]:
    before, after = around_name(lambda student: course.path("submitted", student, lesson))
    if not Path(before).is_dir():
        return []
    excluded = course.directory.student_id_exclude.split(",")
    students = sorted(entry.name for entry in Path(before).iterdir() if not is_litter(entry.name))
    folders = ((student, Path(before + student + after)) for student in students)
    return [
        Submission(student, lesson, folder)
        for student, folder in folders
        if student not in excluded and not UNFIT_ID.search(student) and os.path.isdir(folder)  # noqa: PTH112
    ]


def known_student(course: Course, book: Gradebook, lesson: str, name: str) -> str:
    """What is granted to a misspelt name would do nothing, and nobody would know."""
    known = {student.id for student in book.students}
    known |= {submission.student for submission in find_submissions(course, lesson)}
    same = [id for id in known if id.lower() == name.lower()]
    if name in known or len(same) == 1:
        return name if name in known else same[0]
    near = "".join(f" Did you mean {id!r}?" for id in difflib.get_close_matches(name, known, n=1))
    raise CourseError(
        f"This course has no student {name!r}.{near} To add one, put them in the hub's roster, or "
        "run `nbgrader db student add ID` in the course folder."
    )
