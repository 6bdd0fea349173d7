"""Take work into the record. `receive` is the only way in, whatever the route."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime, tzinfo
from typing import Literal

from autograde.authoring.lesson import Lesson
from autograde.common import times
from autograde.course.history import Edit
from autograde.course.people.enrolment import add_students
from autograde.course.tables import SHOWN, put_row
from autograde.course.work.attempts import (
    BY_HAND,
    Attempt,
    store_attempts,
    with_added,
    with_changed,
    with_chosen,
    with_put_back,
    work_of,
)
from autograde.course.work.counting import WorkOf, latest_attempts
from autograde.course.work.lesson_work import LessonWork, StudentWork, read_lesson_work

Effect = Literal["new", "replaced", "unchanged", "older", "in doubt"]


@dataclass(frozen=True)
class Received:
    effect: Effect  # of the last attempt that was offered
    attempt: Attempt  # that one, as it is stored
    attempts: list[Attempt]  # all of the student's


def receive(
    edit: Edit,
    lesson: Lesson,
    offered: Mapping[str, Sequence[Attempt]] | None = None,
    *,
    zone: tzinfo | None = None,
    only: str | None = None,
) -> tuple[LessonWork, dict[str, Received]]:
    """Store what was done to submitted/ by hand, and then the attempts `offered` for each student.

    An attempt that is known already is not added again. `zone` is that of the LMS's clock, and
    corrects the student's earlier times from that LMS too. Return the lesson's work as it was
    before the offered attempts, and what became of those.
    """
    offered = offered or {}
    work = read_lesson_work(edit.course, edit.db, lesson, only=only, keep=True)
    new_people = [id for id, theirs in work.students.items() if not theirs.stored_attempts]
    add_students(edit, [*new_people, *offered])
    for id, theirs in work.students.items():
        save_attempts(edit, lesson.id, id, theirs.stored_attempts, theirs.attempts)
        _save_shown(edit, lesson.id, id, theirs)

    def same_work(attempt: Attempt) -> str:
        return work_of(attempt, edit.course.limits)

    received = {}
    for id, arrivals in offered.items():
        before = work.students[id].attempts if id in work.students else []
        after = before
        for arrival in arrivals:
            after, number = _with_arrival(after, arrival, same_work)
            if zone:
                after = _in_zone(after, arrival.route, zone)
        save_attempts(edit, lesson.id, id, before, after)
        effect = _effect(before, after, after[number - 1], same_work)
        received[id] = Received(effect, after[number - 1], after)
    return work, received


def save_attempts(
    edit: Edit, lesson: str, student: str, old: Sequence[Attempt], new: Sequence[Attempt]
) -> None:
    """Store and log how a student's attempts have changed."""
    if old == new:
        return
    store_attempts(edit.db, lesson, student, old, new)
    for was, now in zip(old, new):
        edit.log(lesson, student, f"time of attempt {now.number}", was.time, now.time)
        edit.log(lesson, student, f"attempt {now.number}", was.state, now.state)
    for attempt in new[len(old) :]:
        edit.log_event(lesson, student, f"Received attempt {attempt.number} ({attempt.route}).")
    chosen_before = [(each.number, each.chosen_over) for each in old]
    for attempt in new:
        if attempt.chosen_over and (attempt.number, attempt.chosen_over) not in chosen_before:
            edit.log_event(lesson, student, f"Chose attempt {attempt.number}.")


def _save_shown(edit: Edit, lesson: str, student: str, work: StudentWork) -> None:
    whose = {"lesson": lesson, "student_id": student}
    if work.shown == work.stored_shown:
        return
    if work.shown is None:
        edit.db.execute(SHOWN.delete().filter_by(**whose))
    elif work.stored_shown is None:
        edit.db.execute(SHOWN.insert(), whose | asdict(work.shown))
    else:
        put_row(edit.db, SHOWN, whose, **asdict(work.shown))


def _with_arrival(
    attempts: list[Attempt], new: Attempt, same_work: WorkOf
) -> tuple[list[Attempt], int]:
    """Return the attempts with one more if it is new, and its number."""
    if new.route == BY_HAND:  # a person gave it in the desk, to be graded
        attempts = with_added(attempts, new)
        if latest_attempts(attempts, same_work) != attempts[-1:]:
            attempts = with_chosen(attempts, len(attempts))
        return attempts, len(attempts)
    known = _already_known(attempts, new, same_work)
    if known is None:
        return with_added(attempts, new), len(attempts) + 1
    if known.state == "removed":
        attempts = with_put_back(attempts, known)
    learned: dict[str, object] = {}
    if new.stamp and (new.route, new.stamp) != (known.route, known.stamp):
        learned |= {"route": new.route, "stamp": new.stamp}
        if new.time_source and known.time_source != "person":
            learned |= {"time": new.time, "time_source": new.time_source}
    if new.reply_to:
        learned["reply_to"] = new.reply_to
    if new.secret:
        learned["secret"] = new.secret
    return with_changed(attempts, known.number, **learned), known.number


def _already_known(attempts: list[Attempt], new: Attempt, same_work: WorkOf) -> Attempt | None:
    """Return the attempt that `new` is another copy of, if there is one."""
    standing = [each for each in attempts if each.state != "withdrawn"]
    alike = [each for each in reversed(standing) if each.digest == new.digest]
    for old in alike:
        same_stamp = new.stamp and (old.route, old.stamp) == (new.route, new.stamp)
        if same_stamp or (new.time and old.time == new.time):
            return old
    if new.stamp:
        # It was first seen with no time, or with a time that belonged to other work.
        for old in alike:
            if (not old.stamp and not old.has_own_time) or has_anothers_stamp(old, standing):
                return old
        return None
    # With nothing to date it, the same files are new only if other work has come in between.
    collected = [each for each in standing if each.route != BY_HAND]
    current = [*latest_attempts(collected, same_work), *latest_attempts(standing, same_work)]
    for old in alike:
        if old in current or old.state == "removed" or new.seen_at <= old.seen_at:
            return old
    return None


def has_anothers_stamp(attempt: Attempt, attempts: Sequence[Attempt]) -> bool:
    """Say whether it came with the time of earlier, different work, as from an old sheet."""
    return bool(attempt.stamp) and any(
        (other.route, other.stamp) == (attempt.route, attempt.stamp)
        and other.number < attempt.number
        and other.digest != attempt.digest
        and other.state == "active"
        and not other.problem
        for other in attempts
    )


def lms_time(stamp: str, zone: tzinfo) -> datetime:
    """Turn a time on an LMS's clock into UTC. In an hour that repeats, take the earlier."""
    clock = datetime.fromisoformat(stamp)
    return times.stored(clock.replace(tzinfo=clock.tzinfo or zone))


def _in_zone(attempts: list[Attempt], route: str, zone: tzinfo) -> list[Attempt]:
    return [
        replace(each, time=lms_time(each.stamp, zone))
        if each.route == route and each.time_source == "lms"
        else each
        for each in attempts
    ]


def _effect(before: list[Attempt], after: list[Attempt], new: Attempt, same_work: WorkOf) -> Effect:
    was, now = latest_attempts(before, same_work), latest_attempts(after, same_work)
    if len(now) > 1:
        return "in doubt"
    if not was:
        return "new"
    if now[0].digest != was[0].digest:
        return "replaced"
    # If the work was repaired by hand, the download still holds the attempt that was repaired.
    collected = latest_attempts([each for each in after if each.route != BY_HAND], same_work)
    was_repaired = now[0].route == BY_HAND and new in collected
    return "unchanged" if new.digest == now[0].digest or was_repaired else "older"
