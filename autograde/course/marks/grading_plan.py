"""What there is to grade of one lesson."""

from dataclasses import dataclass
from typing import Self

from nbgrader.api import Gradebook

from autograde.authoring.lesson import Lesson
from autograde.course.folder import Course
from autograde.course.marks.freshness import check_freshness
from autograde.course.work.attempts import attempt_chooser, keep_attempt
from autograde.course.work.submitted import Submission


@dataclass
class LessonPlan:
    course: Course
    lesson: Lesson
    latest: list[Submission]
    force: bool = False
    render: bool = False

    def look(self, book: Gradebook) -> Self:
        self.chooser = attempt_chooser(self.course, book, self.lesson)
        counting = list(map(self.chooser.counting, self.latest))
        for latest, counts in zip(self.latest, counting):
            # One that is not graded now may come to count, through an extension.
            if latest.folder != counts.folder:
                keep_attempt(self.course, latest, latest.read(self.course.limits))
        found = check_freshness(self.course, book, self.lesson, counting, render=self.render)
        self.stale = [each for each in found if self.force or each.state != "current"]
        return self

    @property
    def size(self) -> int:
        return len(self.stale) + len(self.chooser.unscored)
