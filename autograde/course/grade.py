"""Grade a class: find what is new, hand it to an executor, and record each result."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from nbgrader.api import Gradebook

from autograde.course.attempts import forget_removed
from autograde.course.backups import back_up
from autograde.course.batch import LessonPlan, carry_out, prepare_lesson
from autograde.course.folder import Course
from autograde.course.gradebook import open_gradebook
from autograde.course.group_work import to_grade
from autograde.course.late import store_late_penalties
from autograde.course.ordinary import why_left_to_nbgrader
from autograde.course.submitted import find_submissions
from autograde.grading.errors import CourseError
from autograde.grading.executors import open_graders
from autograde.grading.worker import GradingOptions, close_launcher

Progress = Callable[[int, int], None]  # called with how many are done, and of how many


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
    progress: Progress = lambda done, total: None,
) -> Summary:
    summary = Summary()
    with course.locked(), open_gradebook(course) as book, contextlib.ExitStack() as stack:
        stack.callback(close_launcher)
        options = GradingOptions(course.limits, (course.root,), render)
        plans = list(_plan(course, book, lessons, summary, force=force, render=render))
        if total := sum(len(plan.stale) + len(plan.chooser.unscored) for plan in plans):
            progress(0, total)
            graders = stack.enter_context(open_graders(options, total, jobs, scheduler))
        for plan in plans:
            if plan.stale or plan.chooser.unscored:
                try:
                    packed = prepare_lesson(course, book, plan.lesson)
                except CourseError as fault:  # it stops no other lesson
                    summary.faults[plan.lesson.id] = str(fault)
                    continue
                for results in carry_out(plan, book, packed, graders):
                    summary.graded += 1
                    summary.unconfined |= {result.unconfined for result in results} - {""}
                    progress(summary.graded, total)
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
