"""Answer the question "which attempt counts?". Nothing here reads or writes the gradebook."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from autograde.common.reasons import Reason, reason
from autograde.course.people.due_dates import seconds_late
from autograde.course.work.attempts import BY_HAND, Attempt

Order = Literal["later", "earlier", "unclear"]
WorkOf = Callable[[Attempt], str]  # gives equal values for attempts that hold the same work


@dataclass(frozen=True)
class AttemptRules:
    """What the choice depends on, beside the attempts themselves."""

    due: datetime | None
    best: bool  # the better of a late attempt and one that was on time counts, not the latest
    penalty: Callable[[float, float], float]  # of a score, and the seconds that it is late
    work_of: WorkOf
    when: Callable[[datetime], str]  # writes a time for a note


@dataclass(frozen=True)
class Choice:
    attempt: Attempt
    time: datetime | None  # that lateness is judged by
    notes: tuple[Reason, ...] = ()
    rivals: tuple[Attempt, ...] = ()  # if a person must say which of these was handed in last
    compared: tuple[Attempt, ...] = ()  # those whose scores decide it

    @property
    def needs_scores(self) -> bool:
        """Say whether the choice must wait until the compared attempts are graded."""
        return any(each.best_score is None for each in self.compared)


def counting_attempt(attempts: Sequence[Attempt], rules: AttemptRules) -> Choice | None:
    """Choose among one student's attempts at one lesson. Return None if they have none."""
    leaders = latest_attempts(attempts, rules.work_of)
    if not leaders:
        return None
    latest = leaders[0]
    if len(leaders) > 1:
        return Choice(latest, latest.time, rivals=tuple(leaders))
    active = [each for each in attempts if each.state == "active"]
    if len(active) == 1:
        return Choice(latest, latest.time)
    choice = _with_first_time(latest, active, rules)
    if latest.chosen_over is not None:
        return replace(choice, notes=(reason("attempt_chosen"), *choice.notes))
    if not seconds_late(choice.time, rules.due):
        return choice
    on_time = [
        a for a in active if a.time and not a.problem and not seconds_late(a.time, rules.due)
    ]
    if not on_time:
        return choice
    return _late_or_on_time(choice, max(on_time, key=lambda a: (a.time, a.number)), rules)


def latest_attempts(attempts: Sequence[Attempt], work_of: WorkOf) -> list[Attempt]:
    """Return the attempt that was handed in last, or several if that is unclear."""
    active = [each for each in attempts if each.state == "active"]
    leaders = [each for each in active if each.chosen_over is not None]
    settled_up_to = max((each.chosen_over or 0 for each in leaders), default=0)
    for place, new in enumerate(active):
        if new.number <= settled_up_to:
            continue
        before = active[:place]
        repeats = any(old.digest == new.digest for old in before)
        if any(order(new, old, repeats) == "earlier" for old in before):
            continue
        unclear = [old for old in leaders if order(new, old, repeats) == "unclear"]
        leaders = [old for old in unclear if work_of(old) != work_of(new)] + [new]
    return leaders


def order(new: Attempt, old: Attempt, repeats: bool) -> Order:
    """Say when `new` was handed in, compared with `old`, which was received before it.

    `repeats` says that the same files have been received before.
    """
    if new.route == BY_HAND:
        # A person put it in place of the others. If it is dated before them, that may be a slip.
        if new.has_own_time and new.time and old.time and new.time < old.time:
            return "unclear"
        return "later"
    if old.route == BY_HAND and not old.has_own_time:
        return "later" if _after_it_was_seen(new, old) else "unclear"
    same_route = new.route == old.route
    if new.time and old.time and new.time != old.time:
        return "later" if new.time > old.time else "earlier"
    if same_route and new.stamp and old.stamp and new.stamp != old.stamp:
        return "later" if new.stamp > old.stamp else "earlier"
    if (new.time and old.time) or (same_route and new.stamp and old.stamp):
        # Two attempts can't have one time, so a sheet and a download did not go together.
        return "later" if old.problem else "unclear"
    if _after_it_was_seen(new, old):
        return "later"
    if _after_it_was_seen(old, new):
        return "earlier"
    # With no times, a download shows the work as it stood when the download was made.
    if same_route and not repeats and new.seen_at >= old.seen_at:
        return "later"
    return "unclear"


def _after_it_was_seen(one: Attempt, other: Attempt) -> bool:
    """Say whether `one` was handed in after `other` had reached us. A future time shows nothing."""
    return one.time is not None and other.seen_at < one.time <= one.seen_at


def _with_first_time(latest: Attempt, active: list[Attempt], rules: AttemptRules) -> Choice:
    """Give work that was sent again the time when it first came in, if that matters."""
    if rules.due is None or (latest.time and not seconds_late(latest.time, rules.due)):
        return Choice(latest, latest.time)
    first = latest.time
    for each in active:
        is_earlier = each.time and (first is None or each.time < first)
        if is_earlier and rules.work_of(each) == rules.work_of(latest):
            first = each.time
    if first is None or first == latest.time:
        return Choice(latest, first)
    return Choice(latest, first, (reason("sent_again", first=rules.when(first)),))


def _late_or_on_time(late: Choice, on_time: Attempt, rules: AttemptRules) -> Choice:
    assert late.time and on_time.time
    when = {"late": rules.when(late.time), "on_time": rules.when(on_time.time)}
    if rules.best:
        late = replace(late, compared=(late.attempt, on_time))
    if not rules.best or late.attempt.best_score is None or on_time.best_score is None:
        return replace(late, notes=(*late.notes, Reason("late_counts", when)))
    penalty = rules.penalty(late.attempt.best_score, seconds_late(late.time, rules.due))
    late_marks = round(late.attempt.best_score - penalty, 2)
    on_time_marks = round(on_time.best_score, 2)
    facts = when | {"late_marks": late_marks, "on_time_marks": on_time_marks}
    if late_marks > on_time_marks:
        return replace(late, notes=(*late.notes, Reason("late_is_better", facts)))
    note = Reason("on_time_is_better", facts)
    return Choice(on_time, on_time.time, (note,), compared=late.compared)
