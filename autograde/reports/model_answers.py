"""A written question's model answer, which only markers see."""

import json

from autograde.authoring.lesson import Lesson
from autograde.course.marks.mark import part_id
from autograde.reports.outline import with_pictures


def model_answer(lesson: Lesson, part: str, pictures: dict[str, str]) -> tuple[str, float]:
    """Return the master's cell as Markdown, and its points. Add its pictures to `pictures`."""
    for master in lesson.masters:
        for place, cell in enumerate(master.cells):
            if part_id(lesson, master.name, cell.id) != part:
                continue
            if cell.is_code:
                return f"**Model answer.**\n\n````python\n{cell.source}\n````", cell.points
            attachments = None
            if "attachment:" in cell.source:
                written = json.loads(lesson.notebooks[master.name].read_bytes())
                attachments = written["cells"][place].get("attachments")
            return with_pictures(lesson, cell.source, attachments, pictures), cell.points
    raise KeyError(part)
