"""One student's page for one lesson. It is given the lesson's outline, never its master."""

from dataclasses import dataclass, replace
from typing import Literal

from autograde.common.reasons import Reason
from autograde.course.marks.mark import CellMark, LessonMark
from autograde.grading.result import ExerciseResult, NotebookResult
from autograde.reports.outline import MarkedPart, Outline
from autograde.reports.rendering import render

Tone = Literal["full", "part", "none", "blank", "waiting"]


@dataclass(frozen=True)
class PartFeedback:
    """How a student did on one part."""

    part: MarkedPart
    cell: CellMark
    found: ExerciseResult | None  # by the grader, for an exercise that it ran
    text: str | None  # a written answer
    blank: bool

    @property
    def tone(self) -> Tone:
        if self.cell.score is None:
            return "waiting"
        if not self.cell.points and self.found and self.found.state != "right":  # practice
            return "blank" if self.blank else "none"
        if self.cell.score >= self.cell.points:
            return "full"
        return "part" if self.cell.score > 0 else "blank" if self.blank else "none"


def items_of(outline: Outline, mark: LessonMark) -> list[PartFeedback]:
    result = mark.result or NotebookResult()
    exercises = {
        each.cell: replace(each, wrong_result="") if each.wrong_result else each
        for each in result.exercises
    }
    items = []
    for part in outline.parts:
        if cell := mark.cells.get(part.id):
            found, text = exercises.get(part.id), result.written.get(part.id, "")
            blank = found.state == "not attempted" if found else text is None
            items.append(PartFeedback(part, cell, found, text, blank))
    return items


def feedback_page(outline: Outline, mark: LessonMark, *, simulated: bool) -> str:
    items, found = items_of(outline, mark), mark.result or NotebookResult()
    lost = [item for item in items if item.tone in ("part", "none")]
    return render(
        "feedback.html",
        outline=outline,
        mark=mark,
        simulated=simulated,
        items=items,
        titles={part.exercise: part.title for part in outline.parts},
        read_again=list(dict.fromkeys(item.part.section for item in lost if item.part.section)),
        reasons=_for_student([] if found.retry else found.reasons, outline),
        repairs=_for_student(found.repairs, outline),
        notes=_for_student([*mark.notes, *found.notes], outline),
    )


def _for_student(remarks: list[Reason], outline: Outline) -> list[str]:
    """Word them with titles in place of ids, which students never see."""
    names = outline.cell_names("Your")
    return list(filter(None, (remark.for_student(names) for remark in remarks)))
