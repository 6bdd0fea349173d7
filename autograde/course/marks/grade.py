"""Grade a class: find what is new, hand it to an executor, and record each result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from nbgrader.api import Gradebook

from autograde.common.progress import Progress, unwatched
from autograde.course.backups import back_up
from autograde.course.folder import Course
from autograde.course.gradebook import open_gradebook
from autograde.course.lessons.ordinary import why_left_to_nbgrader
from autograde.course.marks.grading_plan import LessonPlan
from autograde.course.people.penalties import store_late_penalties
from autograde.course.work.attempts import forget_removed
from autograde.course.work.group_work import to_grade
from autograde.course.work.submitted import find_submissions


@dataclass
class Summary:
    graded: int = 0
    unchanged: int = 0
    unconfined: set[str] = field(default_factory=set)  # the reasons why code was not confined
    faults: dict[str, str] = field(default_factory=dict)  # by lesson: why it could not be graded
    left_to_nbgrader: dict[str, str] = field(default_factory=dict)  # by lesson: why

    @property
    def warnings(self) -> list[str]:
        return [
            f"Warning: students' code was NOT confined ({reason}). It ran with time limits, but "
            "could read the answers, change your files and marks, and use the network."
            for reason in self.unconfined
        ] + [
            f"{lesson} is left to nbgrader, because {reason}. `nbgrader autograde {lesson}` grades "
            "it, unconfined."
            for lesson, reason in self.left_to_nbgrader.items()
        ]


def grade_course(
    course: Course,
    lessons: Sequence[str] = (),
    *,
    jobs: int | None = None,
    force: bool = False,
    render: bool = False,
    scheduler: str | None = None,
    stay_warm: bool = False,
    progress: Progress = unwatched,
) -> Summary:
    """With `stay_warm`, this thread keeps its warm parent, for a next time that starts at once."""
    summary = Summary()
    with course.locked(), open_gradebook(course) as book:
        plans = list(_plan(course, book, lessons, summary, force=force, render=render))
        if total := sum(plan.size for plan in plans):
            progress(0, total)
            from autograde.course.marks.batch import (
                grade_lessons,  # only now, as it is slow to import
            )

            for done in grade_lessons(plans, book, summary.faults, jobs, scheduler, stay_warm):
                summary.graded += 1
                summary.unconfined |= {result.unconfined for result in done} - {""}
                progress(summary.graded, total)
        for plan in plans:
            if plan.lesson.id not in summary.faults:
                summary.unchanged += len(plan.latest) - len(plan.stale)
                store_late_penalties(course, book, plan.lesson.id)
        back_up(course)
    return summary


def _plan(
    course: Course, book: Gradebook, lessons: Sequence[str], summary: Summary, **how: bool
) -> Iterator[LessonPlan]:
    for lesson in course.lessons(lessons):
        submissions = find_submissions(course, lesson.id)
        forget_removed(course, lesson.id, {submission.student for submission in submissions})
        if submissions and (reason := why_left_to_nbgrader(course, lesson)):
            summary.left_to_nbgrader[lesson.id] = reason
        elif submissions:
            yield LessonPlan(course, lesson, to_grade(course, book, lesson.id), **how).look(book)
