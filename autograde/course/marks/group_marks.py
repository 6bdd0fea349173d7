"""Give a group's mark to each member, and then each student their own adjustment."""

from dataclasses import replace
from typing import TYPE_CHECKING

from nbgrader.api import Gradebook

from autograde.course.folder import Course
from autograde.course.people.groups import Adjustment, adjustments
from autograde.course.people.penalties import LateRules
from autograde.course.work.group_work import GroupWork, group_work

if TYPE_CHECKING:
    from collections.abc import Callable

    from autograde.course.marks.mark import LessonMark


def share_and_adjust(
    course: Course,
    book: Gradebook,
    lesson: str,
    marks: "dict[str, LessonMark]",
    late: LateRules,
    missing: "Callable[[str], LessonMark]",
) -> None:
    """Changes `marks`, which are each student's own. `missing` makes the mark for no work."""
    if not marks:
        return
    for group in group_work(course, book, lesson):
        own = {id: marks.get(id) or missing(id) for id in group.members}
        shared = _groups_mark(group, own, missing(group.members[0]))
        if group.first_time and shared.seconds_late:  # the same work keeps its first time
            seconds = min(shared.seconds_late, late.seconds_late(group.counts, group.first_time))
            penalty = late.penalty(group.counts, shared.earned, seconds) or 0.0
            shared = replace(
                shared, handed_in=group.first_time, seconds_late=seconds, late_penalty=penalty
            )
        for id, mark in own.items():
            marks[id] = replace(
                mark if shared.status == "missing" else shared,
                student=mark.student,
                group=group.name,
            )
    for id, adjustment in adjustments(book, lesson).items():
        if id in marks and marks[id].status != "missing":
            marks[id] = _adjusted(marks[id], adjustment)


def _groups_mark(
    group: GroupWork, own: "dict[str, LessonMark]", nothing: "LessonMark"
) -> "LessonMark":
    # With no folder, yet not missing: work in the wrong place, or a mark from plain nbgrader.
    loose = [
        id for id, mark in own.items() if id not in group.handed_in and mark.status != "missing"
    ]
    counts = group.counts or (loose.pop() if loose and not group.handed_in else "")
    mark = own[counts] if counts else nothing
    doubts = [group.doubt] * bool(group.doubt) + [
        f"{id}, of the same group: {' '.join(own[id].reasons) or 'has a mark of their own.'}"
        for id in loose
    ]
    return replace(
        mark,
        handed_in_by=counts,
        status="review" if doubts else mark.status,
        needs_grading=mark.needs_grading and not doubts,
        reasons=doubts + mark.reasons,
        notes=mark.notes + group.notes,
    )


def _adjusted(mark: "LessonMark", adjustment: Adjustment) -> "LessonMark":
    if adjustment.group not in ("", mark.group):
        reason = (
            f"It was adjusted by {adjustment.points:+g} as a member of {adjustment.group}, and the "
            "groups have changed. Set the adjustment again, or clear it, with `textcat adjust`."
        )
        return replace(mark, status="review", reasons=[*mark.reasons, reason])
    return replace(mark, adjustment=adjustment.points, adjusted_for=adjustment.reason)
