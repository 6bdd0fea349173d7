"""Read all the work for one lesson as it stands now. Reading changes nothing."""

import functools
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sql

from autograde.authoring.lesson import Lesson
from autograde.common import times
from autograde.common.reasons import Reason, reason
from autograde.course.folder import Course
from autograde.course.lessons.ordinary import why_left_to_nbgrader
from autograde.course.people.due_dates import DueDates, read_due_dates, seconds_late
from autograde.course.people.penalties import LatePolicy, late_policy
from autograde.course.people.roster import Roster, read_roster
from autograde.course.tables import SHOWN
from autograde.course.work.attempts import Attempt, read_attempts, work_of
from autograde.course.work.counting import AttemptRules, Choice, counting_attempt
from autograde.course.work.folder_changes import Shown, look_at_folder
from autograde.course.work.submitted import WorkFolder, submitted_folders


@dataclass(frozen=True)
class StudentWork:
    attempts: list[Attempt]  # with whatever was done to their folder by hand
    choice: Choice | None  # None if no attempt counts
    doubts: tuple[Reason, ...]  # that a person must settle before there is a mark
    folder: WorkFolder | None  # in submitted/
    shown: Shown | None
    time_unreadable: bool
    # What the gradebook has so far.
    stored_attempts: list[Attempt]
    stored_shown: Shown | None


@dataclass(frozen=True)
class LessonWork:
    lesson: Lesson
    roster: Roster
    dates: DueDates
    policy: LatePolicy
    students: dict[str, StudentWork]  # by id: those who have ever handed something in

    @functools.cached_property
    def choices(self) -> dict[str, Choice]:
        """Return the attempt that counts for each student who has one."""
        return {id: work.choice for id, work in self.students.items() if work.choice}


def read_lesson_work(
    course: Course,
    db: sql.Connection,
    lesson: Lesson,
    *,
    roster: Roster | None = None,
    only: str | None = None,
    keep: bool = False,
) -> LessonWork:
    """Read everyone's work, or `only` one student's. `keep` is for `receive` alone."""
    roster = roster or read_roster(course, db)
    dates, policy = read_due_dates(db, lesson.id), late_policy(course)
    stored = read_attempts(course, db, lesson.id, only)
    rows = db.execute(SHOWN.select().filter_by(lesson=lesson.id))
    shown = {row.student_id: Shown(row.number, row.stamps, row.time, row.moving) for row in rows}
    folders = {id: found[0] for id, found in folders_by_student(course, lesson.id, roster).items()}
    best = course.settings.late_attempts == "best" and not why_left_to_nbgrader(course, lesson)

    def work(attempt: Attempt) -> str:
        return work_of(attempt, course.limits)

    def when(time: datetime) -> str:
        return times.shown(time, course.zone)

    students = {}
    for id in sorted(stored.keys() | folders.keys()):
        if roster.is_staff(id) or only not in (None, id):
            continue
        known, folder = stored.get(id, []), folders.get(id)
        now = look_at_folder(course, known, shown.get(id), folder, keep=keep)
        rules = AttemptRules(dates.of(id), best, functools.partial(policy.penalty, id), work, when)
        choice = counting_attempt(now.attempts, rules)
        doubts = []
        if choice and choice.rivals:
            doubts.append(reason("order_unclear", lesson=lesson.id, student=id))
        elif choice and _may_hide_a_penalty(choice, dates.of(id), rules):
            doubts.append(reason("stamp_doubtful", lesson=lesson.id, student=id))
        if now.time_problem:
            doubts.append(now.time_problem)
        students[id] = StudentWork(
            attempts=now.attempts,
            choice=choice,
            doubts=tuple(doubts),
            folder=folder,
            shown=now.shown,
            time_unreadable=now.time_problem is not None,
            stored_attempts=known,
            stored_shown=shown.get(id),
        )
    return LessonWork(lesson, roster, dates, policy, students)


def _may_hide_a_penalty(choice: Choice, due: datetime | None, rules: AttemptRules) -> bool:
    """Say whether a stamp that looks false, and that nobody has accepted, could change the mark."""
    attempt = choice.attempt
    if attempt.time_source != "backdated" or attempt.chosen_over is not None:
        return False
    claimed, latest = (seconds_late(time, due) for time in (choice.time, attempt.seen_at))
    return rules.penalty(100, latest) > rules.penalty(100, claimed)


def folders_by_student(course: Course, lesson: str, roster: Roster) -> dict[str, list[WorkFolder]]:
    """Return each student's folders for a lesson. Only the first is graded; any other is a stray.

    A student has several if their id is spelt in several ways.
    """
    found = defaultdict[str, list[WorkFolder]](list)
    for name, folder in submitted_folders(course, lesson).items():
        id = roster.find(name) or name
        found[id].insert(0 if name == id else len(found[id]), folder)
    return found
