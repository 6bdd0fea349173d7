"""What a lesson asks, taken from its student version alone, so that it is safe to show."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from autograde.authoring.lesson import Lesson
from autograde.course.marks.mark import LessonMark, part_id

HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class MarkedPart:
    """An exercise or a written answer."""

    id: str  # of the cell that holds its mark
    title: str
    section: str
    exercise: str | None = None  # None for a written answer
    question: str = ""  # of a written answer, in Markdown


@dataclass(frozen=True)
class Outline:
    lesson: str
    title: str
    parts: list[MarkedPart]


def outline_of(lesson: Lesson, marks: Iterable[LessonMark] = ()) -> Outline:
    """Exercises' titles come with the `marks`, so that reading them runs no exercise module."""
    titles = {e.cell: e.title for mark in marks if mark.result for e in mark.result.exercises}
    parts, prose = [], ""
    for master in lesson.masters:
        for cell in master.cells:
            id = part_id(lesson, master.name, cell.id)
            if cell.role == "test":
                title = titles.get(id, cell.exercise) if cell.exercise else None
                parts.append(MarkedPart(id, title or id, cell.section, cell.exercise or id))
            elif cell.role == "written":
                number = 1 + sum(part.exercise is None for part in parts)
                # A task cell holds its own question. An answer cell follows its question.
                question = HEADING.split(cell.blank if cell.is_task else prose)[-1].strip()
                parts.append(
                    MarkedPart(id, f"Written answer {number}", cell.section, None, question)
                )
            if cell.role != "illustration":
                prose = cell.blank if cell.role == "prose" else ""
    title = lesson.masters[0].title if len(lesson.masters) == 1 else ""
    return Outline(lesson.id, title or lesson.id, parts)
