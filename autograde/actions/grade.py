"""Grade a class: find what is new, hand it to an executor, and record each result."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autograde.common.progress import Progress, unwatched
from autograde.course.changing import long_action
from autograde.course.folder import Course
from autograde.course.lessons.ordinary import why_left_to_nbgrader
from autograde.course.marks.grading_plan import LessonPlan
from autograde.course.work.submitted import submitted_folders


@dataclass
class GradingSummary:
    graded: int = 0
    unchanged: int = 0
    unconfined: set[str] = field(default_factory=set)  # the reasons why code was not confined
    faults: dict[str, str] = field(default_factory=dict)  # by lesson: why it could not be graded
    left_to_nbgrader: dict[str, str] = field(default_factory=dict)  # by lesson: why

    @property
    def warnings(self) -> list[str]:
        return [f"The code ran unconfined ({reason})." for reason in self.unconfined] + [
            f"{lesson} is left to nbgrader, because {reason}. `nbgrader autograde {lesson}` grades "
            "it, unconfined, once it is in c.TextcatCourse.leave_to_nbgrader."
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
    unconfined: bool = False,
    progress: Progress = unwatched,
    who: str = "",
) -> GradingSummary:
    """Grade what is new or stale. With `stay_warm`, the next grading starts at once."""
    summary, chosen = GradingSummary(), course.lessons(lessons)
    with long_action(course, who, chosen, wait=False):
        plans = []
        for lesson in chosen:
            reason = why_left_to_nbgrader(course, lesson)
            if not reason:
                plans.append(LessonPlan(course, lesson, force=force, render=render).look())
            elif submitted_folders(course, lesson.id):
                summary.left_to_nbgrader[lesson.id] = reason
        total = sum(plan.size for plan in plans)
        if total:
            progress(0, total)
            from autograde.course.marks.batch import grade_lessons  # it is slow to import

            unconfined = unconfined or course.settings.unconfined
            for done in grade_lessons(
                plans, summary.faults, jobs, scheduler, stay_warm, unconfined
            ):
                summary.graded += 1
                summary.unconfined |= {result.unconfined for result in done} - {""}
                progress(summary.graded, total)
        summary.unchanged = sum(p.unchanged for p in plans if p.lesson.id not in summary.faults)
    course.cache.mkdir(exist_ok=True)
    (course.cache / "last-graded").touch()  # for `cli.head_start`
    return summary
