"""When work was handed in. An LMS gives no time, or one with no zone, and nothing is guessed."""

import contextlib
import re
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from autograde.course.times import find_zone, read_time, stored
from autograde.grading.errors import CourseError
from autograde.integrations.lms.system import GradeSheet, Notes, Upload

FURTHEST_WEST = timedelta(hours=12)  # behind UTC


@dataclass(frozen=True)
class HandInTimes:
    """Tells when an attempt came in, or notes why that can't be told."""

    timezone: str
    due: datetime | None  # in UTC
    grades: GradeSheet | None

    def timestamp(self, upload: Upload) -> str:
        time = self._local_time(upload)
        return _in_utc(time, lms_zone(self.timezone)) if time and self.timezone else ""

    def note_doubts(self, upload: Upload, student: str, notes: Notes) -> None:
        time = self._local_time(upload)
        if upload.late:
            notes[
                "Late, says Canvas, but it gives no time. No penalty is taken here, so leave that "
                "to Canvas's late policy"
            ].append(student)
        elif not self.due or upload.late is False or self.timestamp(upload):
            return
        elif time:
            if time.replace(tzinfo=None) + FURTHEST_WEST > self.due:
                notes[
                    "Perhaps late, but the times have no zone, so no penalty is taken. Collect "
                    "again with --timezone"
                ].append(f"{student}: {time}")
        elif self.grades:
            notes[
                "No penalty is taken, as the time in the sheet's 'Last modified (submission)' is "
                "missing or unclear. Download it in English, and don't save it again"
            ].append(f"{student}: {self.grades.times.get(upload.person.key, '')!r}")
        else:
            notes[
                "The download has no times, so no late penalty is taken. Collect again with "
                "--sheet and --timezone"
            ] = []

    def _local_time(self, upload: Upload) -> datetime | None:
        text = self.grades.times.get(upload.person.key, "") if self.grades else ""
        with contextlib.suppress(CourseError):
            return upload.time or read_time(text, need_clock=True)
        return None


def lms_zone(name: str) -> tzinfo:
    """`collect` has always taken the database's own spelling of an offset."""
    offset = re.fullmatch(r"Etc/GMT([-+]\d\d?)", name)
    return find_zone(f"{-int(offset[1]):+03}:00" if offset else name)


def _in_utc(time: datetime, zone: tzinfo) -> str:
    """As nbgrader's exchange writes it. In the hour that a clock repeats, the earlier is taken."""
    return f"{stored(time.replace(tzinfo=time.tzinfo or zone)):%Y-%m-%d %H:%M:%S.%f} UTC"
