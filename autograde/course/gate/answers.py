"""Gather what is withheld across a course. Each part is worked out only if it is needed."""

import functools
from collections.abc import Iterable
from pathlib import Path

from autograde.authoring.lesson import Lesson
from autograde.authoring.masters import checked_exercises
from autograde.course.gate.leaks import FileMatcher
from autograde.course.gate.withheld import (
    SplitCell,
    Withheld,
    split_master,
    split_modules,
    withheld_in,
)


class CourseAnswers:
    """`own` are those of the `lessons` that the files to be checked go with."""

    def __init__(self, lessons: list[Lesson], own: list[Lesson]) -> None:
        self._own = own
        self._others = [each for each in lessons if each.id not in {its.id for its in own}]
        self._masters: dict[Path, list[SplitCell]] = {}

    def cells_of(self, lesson: Lesson, master: Path) -> list[SplitCell]:
        if master not in self._masters:
            self._masters[master] = split_master(master, lesson.config)
        return self._masters[master]

    def _cells(self, lesson: Lesson) -> list[SplitCell]:
        cells = [cell for path in lesson.notebooks.values() for cell in self.cells_of(lesson, path)]
        return cells + split_modules(lesson)

    def _withheld(self, lessons: Iterable[Lesson]) -> list[Withheld]:
        return [item for each in lessons for item in withheld_in(each, self._cells(each))]

    @functools.cached_property
    def own_withheld(self) -> list[Withheld]:
        return self._withheld(self._own)

    @functools.cached_property
    def withheld(self) -> list[Withheld]:
        return self.own_withheld + self._withheld(self._others)

    @functools.cached_property
    def shown(self) -> str:
        """Return the text that students see in the notebooks."""
        return "\n".join(cell.shown for lesson in self._own for cell in self._cells(lesson))

    @functools.cached_property
    def matcher(self) -> FileMatcher:
        return FileMatcher(self.withheld, self.shown, {lesson.id for lesson in self._own})

    @functools.cached_property
    def with_marks(self) -> set[str]:
        """Return the ids of the exercises that carry marks."""
        cells = [cell for lesson in self._own for cell in self._cells(lesson)]
        tests = [cell for cell in cells if cell.labels.get("points")]
        return {id for cell in tests for id in checked_exercises(cell.source)}
