"""Read when work was handed in and was due. An LMS gives no time, or one with no zone."""

import contextlib
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo

import sqlalchemy as sql

from autograde.common.errors import CourseError
from autograde.common.front_end import either, with_time_zone
from autograde.common.notes import Notes
from autograde.common.times import find_zone, read_time
from autograde.course.folder import Course
from autograde.course.people.due_dates import DueDates
from autograde.course.tables import course_fact
from autograde.course.work.attempts import Attempt
from autograde.course.work.receiving import lms_time
from autograde.lms.system import GradeSheet, HandIn, Upload

FURTHEST_WEST = timedelta(hours=12)  # behind UTC


def not_called_late_note() -> str:
    how = either(command="with `textcat due`", desk="on the lesson's page")
    return (
        "After this course's due date, though the sheet's Status doesn't say late. The late policy "
        f"applies. If Moodle gave them more time, grant it {how}"
    )


@dataclass(frozen=True)
class HandInTimes:
    """Tells when an attempt came in and when it was due, or notes why that can't be told."""

    zone: tzinfo | None  # of the LMS's clock
    grades: GradeSheet | None

    def clock(self, upload: Upload) -> datetime | None:
        """Return the time on the LMS's clock, unless the student's own due date is unclear."""
        said = self._said(upload.person.key)
        return None if said.due and not _read(said.due) else upload.time or _read(said.time)

    def dated(self, attempt: Attempt, upload: Upload) -> Attempt:
        """Return the attempt with what the download and the sheet say of when it came in."""
        if upload.committed:
            stamp = upload.committed.isoformat()
            return replace(attempt, stamp=stamp, time=upload.committed, time_source="commit")
        clock = self.clock(upload)
        if clock:
            time = self._in_utc(clock)
            return replace(attempt, stamp=clock.isoformat(), time=time, time_source="lms")
        return replace(attempt, stamp=f"{upload.serial:020}" if upload.serial else "")

    def own_due_date(self, key: str) -> datetime | None:
        return self._in_utc(_read(self._said(key).due))

    def misses_extension(self, key: str, student: str, dates: DueDates) -> bool:
        """Say whether the sheet may give this student more time than the course does."""
        due = dates.of(student)
        if not self._said(key).due or not due:
            return False
        until = self.own_due_date(key)
        return until > due if until else student not in dates.extensions

    def is_after(self, key: str, stamp: str) -> bool:
        """Say whether the sheet shows work that was handed in after the attempt with `stamp`."""
        said = self._said(key)
        clock = _read(said.time)
        return bool(stamp and clock and not said.draft and clock.isoformat() > stamp)

    def not_called_late(self, key: str) -> bool:
        said = self._said(key)
        return bool(said.time) and not said.late

    def note_doubts(self, upload: Upload, student: str, dates: DueDates, notes: Notes) -> None:
        said, time, due = self._said(upload.person.key), self.clock(upload), dates.of(student)
        if upload.late:
            notes[
                "Late, says Canvas, but it gives no time. No penalty is taken here, so leave that "
                "to Canvas's late policy"
            ].append(student)
        elif not due or upload.late is False or upload.committed:
            return
        elif said.due and not _read(said.due):
            notes[
                "Their own due date in the sheet is unclear, so no time is taken from it. "
                "Download it in English, and don't save it again"
            ].append(f"{student}: {said.due!r}")
        elif utc := self._in_utc(time):
            if utc > due and self.not_called_late(upload.person.key):
                notes[not_called_late_note()].append(f"{student}: {said.time}")
            elif said.late and utc <= due:
                notes[
                    "Late, says Moodle, but not by this course's dates, so no penalty is taken"
                ].append(f"{student}: {said.time}")
        elif time:
            if time.replace(tzinfo=None) + FURTHEST_WEST > due:
                notes[
                    "Perhaps late, but the times have no zone, so no penalty is taken. Collect "
                    f"again with {with_time_zone()}"
                ].append(f"{student}: {time}")
        elif self.grades:
            notes[
                "No penalty is taken, as the time in the sheet's 'Last modified (submission)' is "
                "missing or unclear. Download it in English, and don't save it again"
            ].append(f"{student}: {said.time!r}")
        else:
            needed = either(command="--sheet", desk="the grade sheet")
            if not self.zone:
                needed += f" and {with_time_zone()}"
            notes[
                "The download has no times, so no late penalty is taken. Collect again with "
                + needed
            ] = []

    def _said(self, key: str) -> HandIn:
        return self.grades.hand_in(key) if self.grades else HandIn()

    def _in_utc(self, time: datetime | None) -> datetime | None:
        return lms_time(time.isoformat(), self.zone) if time and self.zone else None


def _read(text: str) -> datetime | None:
    with contextlib.suppress(CourseError):
        return read_time(text, need_clock=True)
    return None


def lms_zone(course: Course, db: sql.Connection, given: str = "") -> tzinfo | None:
    """Return the zone of the LMS's clock: the course's own, unless another was ever given."""
    if given:
        return find_zone(given)
    remembered = course_fact(db, "lms_zone")
    if not remembered:
        return course.zone if course.zone_name else None
    try:
        return find_zone(remembered)
    except CourseError as error:
        how = either(command="Use --timezone", desk="Give the LMS's time zone with the upload")
        raise CourseError(
            f"This course remembers a zone from an earlier collect. {error} {how}, and "
            "collect earlier lessons again to correct their times."
        ) from None
