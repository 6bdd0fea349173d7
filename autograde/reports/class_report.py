"""The instructor's page: what needs a person, and what to teach again."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import tzinfo
from statistics import fmean

from autograde.common import times
from autograde.course.marks.mark import LessonMark
from autograde.course.people.roster import Student
from autograde.reports.findings import LessonFindings
from autograde.reports.rendering import render


@dataclass(frozen=True)
class StudentProgress:
    student: Student
    marks: list[LessonMark]  # one for each lesson
    mean: float | None  # share of the exercises' marks, where missing work counts as 0

    @property
    def total(self) -> float:
        """Return the sum of their totals so far, as they are exported."""
        return sum(mark.score or 0 for mark in self.marks)

    @property
    def out_of(self) -> float:
        return sum(mark.max_score for mark in self.marks if mark.state != "excused")

    @property
    def is_final(self) -> bool:
        return all(mark.state == "final" for mark in self.marks if mark.has_work)


def report_page(
    lessons: list[LessonFindings],
    links: Mapping[tuple[str, str], str] | None,
    *,
    simulated: bool,
    zone: tzinfo,
    desk: str = "",
) -> str:
    """Return the class report.

    `links` holds the address of the feedback page of each (student, lesson) that has one. Without
    them the page names nobody, and can be shown to the class. With the address of the `desk`, it
    leaves reviews and marking to that.
    """
    most = max(len(lesson.marks) for lesson in lessons)
    return render(
        "report.html",
        lessons=lessons,
        # One early submission doesn't mean that the class has moved on.
        current=[lesson for lesson in lessons if 2 * len(lesson.marks) >= most][-1],
        students=_progress(lessons),
        links=links or {},
        named=links is not None,
        desk=desk,
        simulated=simulated,
        now=times.shown(times.now().replace(second=0), zone),
    )


def _progress(lessons: list[LessonFindings]) -> list[StudentProgress]:
    """Return a row for each student. Those who most need help come first."""
    by_student = defaultdict(list)
    for lesson in lessons:
        for mark in lesson.marks + lesson.missing + lesson.excused:
            by_student[mark.student.id].append(mark)
    rows = []
    for id, marks in by_student.items():
        shares = [lesson.shares[id] for lesson in lessons if id in lesson.shares]
        shares += [0.0 for mark in marks if _is_overdue(mark)]
        rows.append(StudentProgress(marks[0].student, marks, fmean(shares) if shares else None))
    return sorted(rows, key=lambda row: (row.mean or 0, row.student.id))


def _is_overdue(mark: LessonMark) -> bool:
    """Say whether work is missing, and it is not known that there is still time."""
    return mark.state == "missing" and (mark.due is None or mark.due < times.now())
