"""One student's page for one lesson. It is given the lesson's outline, never its master."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from autograde.course.marks.mark import CellMark, LessonMark
from autograde.grading.master import cell_id
from autograde.grading.result import ExerciseResult, NotebookResult
from autograde.reports.outline import MarkedPart, Outline
from autograde.reports.rendering import render

Tone = Literal["full", "part", "none", "blank", "waiting"]
FOR_INSTRUCTORS = re.compile(r" (Remove all but one|Mend that, and grade again)\.$")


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
        reasons=_in_plain_words(_reasons_for_student(mark), outline),
        repairs=_in_plain_words(found.repairs, outline),
        notes=_in_plain_words(mark.own_notes + found.notes, outline),
    )


def _reasons_for_student(mark: LessonMark) -> list[str]:
    """Those about the work, settled or not. The others tell the instructor what to run."""
    return [] if mark.result is None or mark.result.retry else mark.result.reasons


def _in_plain_words(remarks: list[str], outline: Outline) -> list[str]:
    """With titles for the ids, which students never see, and without the instructor's orders."""
    names = {"their grading labels": "the hidden labels that say what they are"}
    names |= {"in the sandbox": "during marking", "outside the sandbox": "that marking can't reach"}
    names |= {"in the grader": "during marking", "for the grader": "for marking"}
    for part in outline.parts:
        title = f"“{part.title}”"
        if part.exercise:
            names[f"The cell {cell_id(part.exercise, 'answer')} "] = f"Your cell for {title} "
            names[f"The cell {part.id} "] = f"The check of {title} "
            names[f"{part.exercise}: "] = f"{title}: "
        else:
            names[f"The cell {part.id} "] = names[f"The written answer {part.id} "] = (
                f"{part.title} "
            )
            names[part.id] = part.title.lower()
    ids = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    named = (
        re.sub(rf"(?<![\w-])(?:{ids})(?<! )(?![\w-])|^(?:{ids})", lambda id: names[id[0]], each)
        for each in remarks
    )
    given = (re.sub(r"^The cell \S+ ", "A cell that came with the lesson ", each) for each in named)
    return [FOR_INSTRUCTORS.sub("", each) for each in given]
