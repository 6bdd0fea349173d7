"""When work was handed in and due. An LMS gives no time, or one with no zone, and nothing is
guessed."""

import contextlib
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from autograde.common.errors import CourseError
from autograde.common.times import find_zone, read_time, stored
from autograde.course.people.due_dates import Deadline
from autograde.lms.collect_log import CollectLog
from autograde.lms.system import GradeSheet, HandIn, Notes, Upload

FURTHEST_WEST = timedelta(hours=12)  # behind UTC
NOT_CALLED_LATE = (
    "After this course's due date, though the sheet's Status doesn't say late. The late policy "
    "applies. If Moodle gave them more time, grant it with `textcat due`"
)


@dataclass(frozen=True)
class HandInTimes:
    """Tells when an attempt came in and when it was due, or notes why that can't be told."""

    timezone: str
    grades: GradeSheet | None

    def clock(self, upload: Upload) -> datetime | None:
        """None where the student's own due date is unclear, as a time might then cost marks."""
        said = self._said(upload.person.key)
        return None if said.due and not _read(said.due) else upload.time or _read(said.time)

    def timestamp(self, clock: datetime) -> str:
        """As nbgrader's exchange writes it."""
        time = self._in_utc(clock)
        return f"{time:%Y-%m-%d %H:%M:%S.%f} UTC" if time else ""

    def own_due_date(self, key: str) -> datetime | None:
        return self._in_utc(_read(self._said(key).due))

    def misses_extension(self, key: str, student: str, deadline: Deadline) -> bool:
        """Whether the sheet may give this student more time than the course does."""
        if not self._said(key).due or not (due := deadline.of(student)):
            return False
        until = self.own_due_date(key)
        return until > due if until else student not in deadline.extensions

    def not_called_late(self, key: str) -> bool:
        said = self._said(key)
        return bool(said.time) and not said.late

    def note_doubts(self, upload: Upload, student: str, deadline: Deadline, notes: Notes) -> None:
        said, time, due = self._said(upload.person.key), self.clock(upload), deadline.of(student)
        if upload.late:
            notes[
                "Late, says Canvas, but it gives no time. No penalty is taken here, so leave that "
                "to Canvas's late policy"
            ].append(student)
        elif not due or upload.late is False:
            return
        elif said.due and not _read(said.due):
            notes[
                "Their own due date in the sheet is unclear, so no time is taken from it. "
                "Download it in English, and don't save it again"
            ].append(f"{student}: {said.due!r}")
        elif utc := self._in_utc(time):
            if utc > due and self.not_called_late(upload.person.key):
                notes[NOT_CALLED_LATE].append(f"{student}: {said.time}")
            elif said.late and utc <= due:
                notes[
                    "Late, says Moodle, but not by this course's dates, so no penalty is taken"
                ].append(f"{student}: {said.time}")
        elif time:
            if time.replace(tzinfo=None) + FURTHEST_WEST > due:
                notes[
                    "Perhaps late, but the times have no zone, so no penalty is taken. Collect "
                    "again with --timezone"
                ].append(f"{student}: {time}")
        elif self.grades:
            notes[
                "No penalty is taken, as the time in the sheet's 'Last modified (submission)' is "
                "missing or unclear. Download it in English, and don't save it again"
            ].append(f"{student}: {said.time!r}")
        else:
            notes[
                "The download has no times, so no late penalty is taken. Collect again with "
                "--sheet and --timezone"
            ] = []

    def _said(self, key: str) -> HandIn:
        return self.grades.hand_in(key) if self.grades else HandIn()

    def _in_utc(self, time: datetime | None) -> datetime | None:
        """In the hour that a clock repeats, the earlier is taken."""
        if not (time and self.timezone):
            return None
        return stored(time.replace(tzinfo=time.tzinfo or lms_zone(self.timezone)))


def _read(text: str) -> datetime | None:
    with contextlib.suppress(CourseError):
        return read_time(text, need_clock=True)
    return None


def lms_zone(name: str) -> tzinfo:
    """`collect` has always taken the database's own spelling of an offset."""
    if name.upper() == "GMT":
        raise CourseError(
            f"{name!r} is not a time zone that reads in only one way: it has no summer time, "
            "though London does. Give a place such as Europe/London, or UTC."
        )
    offset = re.fullmatch(r"Etc/GMT([-+]\d\d?)", name)
    return find_zone(f"{-int(offset[1]):+03}:00" if offset else name)


def settle_zone(log: CollectLog, given: str) -> None:
    """Refuses an unclear zone, given or remembered, before anything is placed."""
    _recover_clocks(log)
    log.timezone = given or log.timezone
    try:
        if log.timezone:
            lms_zone(log.timezone)
    except CourseError as error:
        if given:
            raise
        raise CourseError(
            f"This course remembers a zone from an earlier `collect`. {error} Use --timezone, and "
            "collect earlier lessons again to correct their times."
        ) from None


def _recover_clocks(log: CollectLog) -> None:
    """An older log holds times only in UTC, converted by the zone that it remembers."""
    with contextlib.suppress(KeyError, ValueError):  # no zone, so no times either
        try:
            zone = lms_zone(log.timezone)
        except CourseError:
            zone = ZoneInfo(log.timezone)  # EST or GMT, which a log may still hold
        for histories in log.attempts.values():
            for history in histories.values():
                if history.timestamp and not history.clocks:
                    utc = datetime.fromisoformat(history.timestamp.removesuffix(" UTC"))
                    clock = utc.replace(tzinfo=UTC).astimezone(zone).replace(tzinfo=None)
                    history.clocks[history.current] = clock.isoformat()
