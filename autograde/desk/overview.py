"""Work out where each lesson has got to, and what comes next."""

from dataclasses import dataclass
from datetime import datetime

from autograde.actions.releasing import is_released
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.lessons.releases import released_version
from autograde.course.marks.returned import returned_to
from autograde.desk.course_now import LessonNow
from autograde.hub.inbound import waiting_students


@dataclass(frozen=True)
class LessonProgress:
    now: LessonNow
    released: bool
    edited: bool  # since it was released
    waiting: int  # students whose work in the exchange has not been collected
    graded: int
    stale: int  # new, changed, or graded by earlier rules
    to_return: int
    returned: int

    def next_step(self, hub: bool, time: datetime) -> str:
        """Return a job's kind, or the page to go to."""
        due, counts = self.now.dates.due, self.now.counts
        still_open = not counts.handed_in or bool(due and time < due)
        steps = {
            "mend": self.now.fault,
            "collect": self.waiting,
            "grade": self.stale,
            "review": counts.reviews,
            "mark": counts.to_mark,
            "give_back": self.to_return,
            "release": not (self.released or counts.handed_in) or (self.edited and still_open),
            "await" if hub else "upload": still_open,
        }
        return next((step for step, needed in steps.items() if needed), "export")


def progress_of(course: Course, now: LessonNow) -> LessonProgress:
    id, counts = now.lesson.id, now.counts
    with transaction(course) as db:
        returned = returned_to(db, id, [mark for mark in now.marks if mark.has_work])
        waiting, released = waiting_students(course, db, id), released_version(db, id)
    final = {mark.student.id for mark in now.marks if mark.state == "final"}
    return LessonProgress(
        now,
        released=is_released(course, id),
        edited=bool(released and not now.fault and released != now.visible_version),
        waiting=len(waiting),
        graded=counts.handed_in - counts.ungraded,
        stale=counts.ungraded + counts.outdated,
        to_return=len(final - returned),
        returned=len(returned),
    )
