"""Answer the questions "is the mark final?" and "why is it held?", from the facts alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from autograde.common.reasons import Reason, reason
from autograde.course.marks.adjustments import Adjustment
from autograde.course.marks.freshness import Freshness
from autograde.course.marks.mark import CellMark, LessonMark, MarkState
from autograde.course.people.due_dates import seconds_late
from autograde.course.people.roster import Student
from autograde.grading.result import NotebookResult


@dataclass(frozen=True, slots=True)
class Recorded:
    """What the grader and the markers have entered for a student, whether or not it still holds."""

    cells: dict[str, CellMark]  # by `part_id`
    result: NotebookResult | None = None  # None if plain nbgrader graded it
    earned: tuple[float, ...] = ()  # in each notebook, as a late policy is applied to each
    fingerprint: str = ""
    timestamp: datetime | None = None  # as nbgrader has it


def no_penalty(score: float, seconds_late: float) -> float:
    return 0.0


@dataclass(frozen=True, slots=True)
class Facts:
    """All that one student's mark for one lesson depends on."""

    student: Student
    lesson: str
    max_score: float
    group: str = ""
    holder: str = ""  # whose attempt and recorded marks these are
    attempt: int | None = None  # the one that counts
    work: str = ""  # the digest of that attempt
    content: str = ""  # its `work_of`. That is slow to read, so it is given only with an adjustment
    handed_in: datetime | None = None
    due: datetime | None = None
    penalty: Callable[[float, float], float] = no_penalty
    recorded: Recorded | None = None
    freshness: Freshness = "ungraded"  # of `recorded`, for the attempt that counts
    doubts: tuple[Reason, ...] = ()  # about which work counts, or what its marks belong to
    notes: tuple[Reason, ...] = ()
    adjustment: Adjustment | None = None
    excusal: str | None = None  # the reason, as it was typed
    grade_command: str = "textcat grade"
    marked: Path | None = None


def settle(facts: Facts) -> LessonMark:
    """Work out a mark. Every page, export and count comes from what this returns."""
    if facts.excusal is not None:
        return _without_score(facts, "excused", notes=(reason("excused", text=facts.excusal),))
    if facts.recorded and _still_holds(facts, facts.recorded):
        return _from_recorded(facts, facts.recorded)
    if facts.doubts:
        return _without_score(facts, "review", facts.doubts, facts.notes)
    if facts.attempt is not None:
        return _without_score(facts, "ungraded", _why_ungraded(facts), facts.notes)
    notes = list(facts.notes)
    if facts.recorded:
        notes.append(reason("work_removed"))
    if facts.adjustment:
        notes.append(reason("adjustment_unused", points=facts.adjustment.points))
    return _without_score(facts, "missing", notes=tuple(notes))


def _still_holds(facts: Facts, recorded: Recorded) -> bool:
    if recorded.result is None:
        # Plain nbgrader doesn't say what it graded, so its marks are taken as they are.
        return facts.attempt is None or not _has_ungraded_test(recorded)
    return facts.attempt is not None and facts.freshness != "ungraded"


def _has_ungraded_test(recorded: Recorded) -> bool:
    return any(cell.score is None and not cell.written for cell in recorded.cells.values())


def _why_ungraded(facts: Facts) -> tuple[Reason, ...]:
    result = facts.recorded.result if facts.recorded else None
    if result and result.retry:
        return tuple(result.reasons)
    return (reason("not_graded", command=facts.grade_command),)


def _without_score(
    facts: Facts, state: MarkState, reasons: tuple[Reason, ...] = (), notes: tuple[Reason, ...] = ()
) -> LessonMark:
    if facts.student.role == "dropped":
        notes = (*notes, reason("dropped"))
    return LessonMark(
        facts.student,
        facts.lesson,
        state,
        facts.max_score,
        reasons=reasons,
        notes=notes,
        due=facts.due,
        handed_in=facts.handed_in,
        adjustment=facts.adjustment.points if facts.adjustment else 0.0,
        adjusted_for=facts.adjustment.reason if facts.adjustment else "",
        group=facts.group,
        holder=facts.holder or facts.student.id,
        attempt=facts.attempt,
    )


def _from_recorded(facts: Facts, recorded: Recorded) -> LessonMark:
    handed_in = recorded.timestamp if facts.attempt is None else facts.handed_in
    late = seconds_late(handed_in, facts.due)
    penalty = sum(facts.penalty(earned, late) for earned in recorded.earned) if late else 0.0
    earned = sum(cell.score or 0 for cell in recorded.cells.values())
    total = earned - penalty
    reasons, notes = [*facts.doubts, *_reasons_in(recorded)], facts.notes
    if facts.adjustment:
        points = facts.adjustment.points
        total = max(total + points, min(total, 0))  # an adjustment stops at 0
        doubts = _doubts_about(facts.adjustment, facts, round(total, 2))
        reasons += doubts
        if not doubts:
            notes = (*notes, reason("adjusted", points=points, text=facts.adjustment.reason))
    state: MarkState = "final"
    score: float | None = round(total, 2)
    if reasons:
        state, score = "review", None
    elif any(cell.score is None for cell in recorded.cells.values()):
        state = "unmarked"
        if not earned:  # a 0 would look like a mark
            score = None
    return replace(
        _without_score(facts, state, tuple(reasons), notes),
        score=score,
        cells=recorded.cells,
        result=recorded.result,
        outdated=recorded.result is not None and facts.freshness == "outdated",
        handed_in=handed_in,
        seconds_late=late,
        late_penalty=penalty,
        marked=facts.marked,
        work=facts.work,
    )


def _reasons_in(recorded: Recorded) -> list[Reason]:
    """List what a person has yet to decide. The grader's reasons end once all is marked."""
    reasons = []
    if _has_ungraded_test(recorded):
        held = recorded.result.reasons if recorded.result else []
        reasons += held or [reason("not_autograded")]
    if any(cell.for_ungradable for cell in recorded.cells.values()):
        reasons.append(reason("ungradable_replaced"))
    for id, cell in recorded.cells.items():
        if cell.for_ungradable:
            continue
        if cell.questioned and cell.points_marked is not None:
            before = cell.points_marked
            reasons.append(reason("points_changed", id, before=before, points=cell.points))
        elif cell.questioned:
            reasons.append(reason("answer_changed", id))
        elif cell.above_points:
            mark = (cell.score or 0) - cell.extra_credit
            reasons.append(reason("above_points", id, mark=mark, points=cell.points))
    return reasons


def _doubts_about(adjustment: Adjustment, facts: Facts, total: float) -> list[Reason]:
    points = adjustment.points
    if adjustment.group not in ("", facts.group):
        return [reason("adjusted_in_other_group", points=points, group=adjustment.group)]
    if adjustment.works and facts.content and facts.content not in adjustment.works:
        return [reason("adjusted_for_other_work", points=points, text=adjustment.reason)]
    if adjustment.out_of not in (None, facts.max_score):
        return [reason("adjusted_on_other_scale", points=points, before=adjustment.out_of)]
    if points > 0 and total > facts.max_score and not adjustment.may_pass_maximum:
        return [reason("adjusted_above_maximum", points=points, total=total)]
    return []
