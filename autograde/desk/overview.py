"""Where each lesson has got to, and what comes next."""

from dataclasses import dataclass
from datetime import datetime

from autograde.course.folder import Course
from autograde.course.marks.returned import returned_to
from autograde.desk.course_now import LessonNow
from autograde.hub import exchange


@dataclass(frozen=True)
class LessonProgress:
    now: LessonNow
    released: bool
    graded: int
    stale: int  # new, changed, or graded by earlier rules
    to_return: int
    returned: int

    def next_step(self, hub: bool, time: datetime) -> str:
        """A job's kind, or the page to go to."""
        due, now = self.now.deadline.due, self.now
        steps = {
            "mend": now.fault,
            "grade": self.stale,
            "review": now.reviews,
            "mark": now.unmarked,
            "give_back": self.to_return,
            "release": not (self.released or now.handed_in),
            "collect" if hub else "upload": not now.handed_in or (due and time < due),
        }
        return next((step for step, needed in steps.items() if needed), "export")


def progress_of(course: Course, now: LessonNow, handed_out: bool) -> LessonProgress:
    """`handed_out` tells whether the student version has been downloaded."""
    id, marks = now.lesson.id, now.handed_in
    returned = returned_to(course, id, marks)
    return LessonProgress(
        now,
        released=exchange.is_released(course, id) if exchange.has_exchange(course) else handed_out,
        graded=sum(not mark.needs_grading for mark in marks),
        stale=sum(mark.needs_grading or mark.outdated for mark in marks),
        to_return=len(now.final - returned),
        returned=len(returned),
    )
