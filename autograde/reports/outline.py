"""What a lesson asks, taken from its student version alone, so that it is safe to show."""

import contextlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from autograde.authoring.lesson import Lesson
from autograde.common.reasons import CellName
from autograde.course.marks.mark import LessonMark, part_id
from autograde.grading.intake.pictures import KINDS, PLACE, take_pictures
from autograde.grading.master import cell_id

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
    pictures: dict[str, str] = field(default_factory=dict)  # of the questions, by name

    def cell_names(self, whose: str = "The") -> dict[str, CellName]:
        """Return what to call each cell in a message, by its id."""
        names = {}
        for part in self.parts:
            if part.exercise:
                title = f"“{part.title}”"
                answer = CellName(title, f"{whose} cell for {title}")
                names[cell_id(part.exercise, "answer")] = answer
                names[part.id] = CellName(title, f"The check of {title}")
            else:
                names[part.id] = CellName(part.title, part.title)
        return names


def outline_of(lesson: Lesson, marks: Iterable[LessonMark] = ()) -> Outline:
    """Exercises' titles come with the `marks`, so that reading them runs no exercise module."""
    titles = {e.cell: e.title for mark in marks if mark.result for e in mark.result.exercises}
    parts, prose, pictures = [], None, dict[str, str]()
    for master in lesson.masters:
        for cell in master.cells:
            id = part_id(lesson, master.name, cell.id)
            if cell.role == "test":
                title = titles.get(id, cell.exercise) if cell.exercise else None
                parts.append(MarkedPart(id, title or id, cell.section, cell.exercise or id))
            elif cell.role == "written":
                number = 1 + sum(part.exercise is None for part in parts)
                # A task cell holds its own question. An answer cell follows its question.
                asking, question = cell if cell.is_task else prose, ""
                if asking:
                    text = HEADING.split(asking.blank)[-1].strip()
                    if not text:  # then the heading is the question
                        text = asking.blank.strip().rpartition("\n")[2].lstrip("# ")
                    question = with_pictures(
                        lesson, text, asking.released.get("attachments"), pictures
                    )
                parts.append(
                    MarkedPart(id, f"Written answer {number}", cell.section, None, question)
                )
            if cell.role != "illustration":
                prose = cell if cell.role == "prose" else None
    title = lesson.masters[0].title if len(lesson.masters) == 1 else ""
    return Outline(lesson.id, title or lesson.id, parts, pictures)


def with_pictures(lesson: Lesson, text: str, attachments: Any, found: dict[str, str]) -> str:
    """Return a master's text with a short name for each picture, which is added to `found`."""
    files = {}
    for place in PLACE.finditer(text):
        name = PurePosixPath(unquote(place[2]))
        path = lesson.folder / name
        if name.suffix[1:].lower() in KINDS and ".." not in name.parts and not name.is_absolute():
            with contextlib.suppress(OSError):
                files[str(name)] = path.read_bytes()
    return take_pictures(text, attachments, files, found)
