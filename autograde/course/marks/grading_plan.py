"""Work out what there is to grade of one lesson."""

from dataclasses import dataclass, field
from typing import Self

from autograde.authoring.lesson import Lesson
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.marks.freshness import Freshness, marking_rules
from autograde.course.marks.known_cells import known_notebooks
from autograde.course.marks.recorded import recorded_fingerprints
from autograde.course.work.attempts import Attempt
from autograde.course.work.counting import Choice
from autograde.course.work.group_work import group_work
from autograde.course.work.lesson_work import read_lesson_work


@dataclass(frozen=True)
class ToGrade:
    student: str
    choice: Choice
    freshness: Freshness


@dataclass
class LessonPlan:
    course: Course
    lesson: Lesson
    force: bool = False
    render: bool = False
    only: str | None = None  # grade this student's own work, whatever their group's is
    stale: list[ToGrade] = field(default_factory=list)
    unchanged: int = 0
    # Attempts that must be graded to tell which of a student's counts, with that student.
    unscored: list[tuple[str, Attempt]] = field(default_factory=list)

    def look(self) -> Self:
        """Fill in the plan from the gradebook as it is now."""
        course, lesson = self.course, self.lesson
        with transaction(course) as db:
            work = read_lesson_work(course, db, lesson, only=self.only)
            groups = [] if self.only else group_work(course, db, work)
            known = known_notebooks(db, lesson.id)
            fingerprints = {}
            if known.keys() >= lesson.notebooks.keys():
                fingerprints = recorded_fingerprints(db, [known[name] for name in lesson.notebooks])
        spare = {id for group in groups for id in group.handed_in if id != group.counts}
        self.stale, self.unscored, self.unchanged = [], [], 0
        if work.choices:
            self.rules = marking_rules(course, lesson, render=self.render)
        for id, choice in work.choices.items():
            if id in spare or (choice.rivals and not self.only):
                continue
            for attempt in choice.compared:
                if attempt.scored_by != self.rules.version:
                    self.unscored.append((id, attempt))
            freshness = self.rules.freshness(fingerprints.get(id, ""), choice)
            if self.force or freshness != "current" or not self._has_marked_notebooks(id):
                self.stale.append(ToGrade(id, choice, freshness))
            else:
                self.unchanged += 1
        return self

    def _has_marked_notebooks(self, student: str) -> bool:
        folder = self.course.path("autograded", student, self.lesson.id)
        return all((folder / f"{name}.ipynb").exists() for name in self.lesson.notebooks)

    @property
    def size(self) -> int:
        return len(self.stale) + len(self.unscored)
