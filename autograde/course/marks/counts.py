"""Count marks by their state. Every page and command shows these counts, and makes no others."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from autograde.course.marks.mark import LessonMark


@dataclass(frozen=True)
class MarkCounts:
    handed_in: int  # students whose mark is for some work
    ungraded: int
    outdated: int
    not_final: int
    reviews: list[LessonMark]  # a group's is listed once
    to_mark: list[tuple[LessonMark, str]]  # each written answer once, with the id of its part
    limits: Counter[str]  # by setting: the students who lost marks after passing it


def count_marks(marks: Iterable[LessonMark]) -> MarkCounts:
    handed_in = [mark for mark in marks if mark.has_work]
    reviews: dict[object, LessonMark] = {}
    to_mark: dict[object, tuple[LessonMark, str]] = {}
    # The one who holds a group's work comes first, and stands for the group.
    for mark in sorted(handed_in, key=lambda mark: mark.shared):
        if mark.state == "review":
            whose = (mark.group, repr(mark.reasons)) if mark.group else mark.student.id
            reviews.setdefault((mark.lesson, whose), mark)
        if mark.can_be_marked:
            for part in mark.unmarked:
                to_mark.setdefault((mark.lesson, mark.holder, part), (mark, part))
    return MarkCounts(
        handed_in=len(handed_in),
        ungraded=sum(mark.state == "ungraded" for mark in handed_in),
        outdated=sum(mark.outdated for mark in handed_in),
        not_final=sum(mark.state != "final" for mark in handed_in),
        reviews=sorted(reviews.values(), key=lambda mark: (mark.lesson, mark.student.id)),
        to_mark=list(to_mark.values()),
        limits=Counter(setting for mark in handed_in for setting in mark.limits_passed),
    )
