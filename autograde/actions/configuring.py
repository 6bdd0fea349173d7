"""Change the course's settings, which stand in its nbgrader_config.py."""

import copy
from dataclasses import astuple, dataclass, replace
from datetime import datetime, tzinfo
from typing import Literal

from autograde.actions.telling import ActionResult
from autograde.common import times
from autograde.common.digests import digest_of
from autograde.common.errors import ClashError, CourseError
from autograde.course.changing import short_action
from autograde.course.folder import Course, open_course
from autograde.course.gradebook import transaction
from autograde.course.history import Edit, last_change, subject
from autograde.course.marks.current import read_marks
from autograde.course.people.due_dates import read_due_dates, store_due_date, store_extension
from autograde.course.people.penalties import late_policy
from autograde.course.settings import write_setting
from autograde.late import PerDay

Value = str | bool | float
# What a date keeps when the zone changes: the time on the clock, or the moment itself.
DatesKeep = Literal["clock", "moment", ""]
ZONE = "NbGraderAPI.timezone"
MOST_GRACE = 30 * 24 * 60  # minutes


@dataclass(frozen=True)
class CommonSettings:
    """The settings that can be changed without editing the file."""

    zone: str  # "" if none is chosen
    late: str  # a `LatePolicy.kind`
    percent: float
    grace_minutes: float
    late_attempts: str
    show_rubric: bool
    questions_count: bool

    @property
    def version(self) -> str:
        return digest_of(astuple(self))

    def by_name(self) -> dict[str, Value]:
        """Return the values by their names in the file."""
        values: dict[str, Value] = {
            ZONE: self.zone,
            "TextcatCourse.late_attempts": self.late_attempts,
            "TextcatCourse.show_rubric": self.show_rubric,
            "TextcatCourse.questions_count": self.questions_count,
        }
        if self.late == "per_day":
            values["PerDay.percent"] = self.percent
            values["PerDay.grace_minutes"] = self.grace_minutes
            values["AssignLatePenalties.plugin_class"] = "autograde.late.PerDay"
        elif self.late in ("none", "zero"):
            values["LateSubmissionPlugin.penalty_method"] = self.late
            values["AssignLatePenalties.plugin_class"] = "nbgrader.plugins.LateSubmissionPlugin"
        return values


class DatesAreSetError(CourseError):
    """The zone was not changed, and will be once a person says what the dates are to keep."""


class TotalsWouldChangeError(CourseError):
    """Nothing was changed, and it will be if a person agrees to the number of totals."""

    def __init__(self, count: int) -> None:
        totals = "1 student's total" if count == 1 else f"{count} students' totals"
        super().__init__(f"This will change {totals}, in work that is already graded.")
        self.count = count


def common_settings(course: Course) -> CommonSettings:
    per_day, own = PerDay(config=course.config), course.settings
    return CommonSettings(
        course.zone_name,
        late_policy(course).kind,
        per_day.percent,
        per_day.grace_minutes,
        own.late_attempts,
        own.show_rubric,
        own.questions_count,
    )


def change_settings(
    course: Course,
    wanted: CommonSettings,
    seen: str,
    who: str,
    *,
    dates_keep: DatesKeep = "",
    agreed: int = 0,
) -> ActionResult:
    """Save the settings. `seen` is the version of those that were shown."""
    with course.locked(wait=True):
        course = open_course(course.root)  # as the file is now
        before = common_settings(course)
        if before.version != seen:
            with transaction(course) as db:
                by_whom = last_change(db, subject("", ""))
            raise ClashError(
                f"The settings have changed since you opened this page.{by_whom} They are now: "
                f"{_in_words(course)}",
                before.version,
            )
        wanted, old = _checked(wanted, before), before.by_name()
        changes = {name: new for name, new in wanted.by_name().items() if old.get(name) != new}
        if not changes:
            return ActionResult(["Nothing was changed."])
        changed = _with(course, changes)
        if ZONE in changes and not dates_keep:
            _ask_about_dates(course, changed.zone)
        count = _totals_that_change(course, changed) if changes.keys() - {ZONE} else 0
        if count not in (0, agreed):
            raise TotalsWouldChangeError(count)
        with short_action(changed, who, changed.lessons()) as edit:
            if ZONE in changes and dates_keep == "clock":
                _keep_clock_times(edit, course.zone)
            for name, value in changes.items():
                write_setting(course.root, name, value)
                edit.log("", "", name, old.get(name), value)
    return ActionResult([f"The settings are saved. Late work loses {late_policy(changed)}."])


def _in_words(course: Course) -> str:
    own = course.settings
    return (
        f"the time zone is {course.zone}; late work loses {late_policy(course)}; the "
        f"{own.late_attempts} attempt counts; rubric items are "
        f"{'shown' if own.show_rubric else 'not shown'}; Questions "
        f"{'count' if own.questions_count else 'do not count'}."
    )


def _checked(wanted: CommonSettings, before: CommonSettings) -> CommonSettings:
    if wanted.late == "per_day" and not 0 < wanted.percent <= 100:
        raise CourseError("The share that is lost each day is above 0%, and at most 100%.")
    if wanted.late == "per_day" and not 0 <= wanted.grace_minutes <= MOST_GRACE:
        raise CourseError(f"The minutes of grace are from 0 to {MOST_GRACE:,}, which is 30 days.")
    if wanted.zone in ("", before.zone):
        return replace(wanted, zone=before.zone)
    place = str(times.find_zone(wanted.zone))
    if place not in times.places():
        raise CourseError("Name a place, such as Europe/Paris, so that summer time is followed.")
    return replace(wanted, zone=place)


def _with(course: Course, changes: dict[str, Value]) -> Course:
    """Return the course as it will be. Nothing is written."""
    config = copy.deepcopy(course.config)
    for name, value in changes.items():
        section, setting = name.split(".")
        config[section][setting] = value
    return Course(config, course.directory)


def _totals_that_change(course: Course, changed: Course) -> int:
    before, after = (read_marks(each, answers=False) for each in (course, changed))
    return sum(old.score != new.score for old, new in zip(before, after))


def _ask_about_dates(course: Course, zone: tzinfo) -> None:
    """Raise the question if any date would read differently in `zone`."""
    with transaction(course) as db:
        lessons = [read_due_dates(db, lesson.id) for lesson in course.lessons()]
    moving = [
        (dates.lesson, date)
        for dates in lessons
        for date in (dates.due, *dates.extensions.values())
        if date and _same_clock(date, course.zone, zone) != date
    ]
    if moving:
        lesson, date = moving[0]
        raise DatesAreSetError(
            f"Due dates and extensions that are set already: {len(moving)}. For example, {lesson} "
            f"has {times.shown(date, course.zone)}.\n"
            f"Keep their clock times: it moves to "
            f"{times.shown(_same_clock(date, course.zone, zone), zone)}. That can change who is "
            "late.\n"
            f"Keep their moments: it is shown as {times.shown(date, zone)}. No mark changes.\n"
            "The times of work that is collected already stay the same, until you upload it again."
        )


def _keep_clock_times(edit: Edit, old_zone: tzinfo) -> None:
    zone = edit.course.zone
    for lesson in edit.course.lessons():
        dates = read_due_dates(edit.db, lesson.id)
        if dates.due:
            store_due_date(edit, dates, _same_clock(dates.due, old_zone, zone))
        for student, until in dates.extensions.items():
            moved = _same_clock(until, old_zone, zone)
            store_extension(edit, dates, student, moved, "The time zone changed.")


def _same_clock(utc: datetime, old: tzinfo, new: tzinfo) -> datetime:
    """Return the moment at which clocks in `new` show what those in `old` show at `utc`."""
    return times.stored(times.local(utc, old).replace(tzinfo=new))
