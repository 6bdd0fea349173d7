"""What a lesson asks for, as `progress` and `blank_cell` need it, from its student version."""

from collections.abc import Mapping

from autograde.authoring.masters import written_titles
from autograde.grading.master import Master
from textcat_utils.checking.spec import Spec
from textcat_utils.checking.stored import Part


def parts_of(master: Master, specs: Mapping[str, Spec]) -> list[Part]:
    parts, released = [], [cell.released for cell in master.cells]
    for number, (cell, title) in enumerate(zip(master.cells, written_titles(released))):
        if cell.role == "test" and (id := cell.exercise):
            blanks = [c.blank for c in master.cells if c.role == "answer" and c.exercise == id]
            blank = "\n\n\n".join(blanks) or None
            parts.append(Part("exercise", id, specs[id].title, cell.points, blank))
        elif cell.role == "test":
            parts.append(Part("test", cell.id, cell.id, cell.points))
        elif title:
            between = [each["id"] for each in released[max(number - 1, 0) : number + 2 : 2]]
            blank = None if cell.is_task else cell.blank
            parts.append(Part("written", cell.id, title, cell.points, blank, between))
    return parts
