"""`progress`: where a student stands in a lesson."""

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from textcat_utils.checking import stored
from textcat_utils.checking.spec import Spec
from textcat_utils.checking.stored import Part
from textcat_utils.kernel.advice import RUN_ABOVE
from textcat_utils.kernel.diagnose import diagnose
from textcat_utils.kernel.saved import SavedCell, notebook_path, saved_cells
from textcat_utils.kernel.selfcheck import verdicts
from textcat_utils.kernel.standing import saved_version, standing_as_saved, standing_now
from textcat_utils.kernel.waiting import is_blank
from textcat_utils.message import TONES, Message, Tone

NO_ANSWER = re.compile(r"\W*((todo|to do\W*$|tbd|fixme)\b.*)?", re.IGNORECASE)


@dataclass
class PartRow:
    part: Part
    state: Tone  # "hint" if there is no telling
    words: str
    needs_running: bool = False
    needs_saving: bool = False


def progress(lesson: str) -> None:
    """List each exercise of `lesson` as right, wrong or not attempted, with the marks so far.

    It speaks of the notebook as it was last saved, which is what the grader gets.
    """
    if "NBGRADER_EXECUTION" not in os.environ:  # nbgrader shows nothing of this cell
        try:
            _report(lesson, sys._getframe(1).f_globals).show()
        except stored.ChecksUnavailable as problem:
            Message("wrong", "The checks can't be loaded.", [str(problem)]).show()


def _report(lesson: str, namespace: Mapping[str, Any]) -> Message:
    parts, cells = stored.find_outline(lesson), saved_cells()
    if "check" not in namespace:
        advice = f"The kernel has just started, and knows none of your answers: {RUN_ABOVE}."
        return Message("waiting", "There is nothing to check yet.", [advice])
    if not any(part.id in (cell.id, cell.grade_id) for part in parts for cell in cells):
        cells = []  # some other notebook
    rows = [_row(part, namespace, cells) for part in parts]
    checked = [row for row in rows if row.part.kind == "exercise" and row.state != "noted"]
    right = [row for row in checked if row.state == "right"]
    to_do = [row for row in rows if row.state in ("wrong", "waiting")]
    earned, most = (sum(row.part.points for row in some) for some in (right, checked))
    tally = f"{len(right)} of {len(checked)} exercises right, for {earned:g} of {most:g} marks."
    notes = ["The grader tries more cases than `check`, and can give part marks."]
    if noted := sum(row.part.points for row in rows if row.state == "noted"):
        notes[0] += f" It marks the answered questions, for up to {noted:g} more."
    if others := sum(part.points for part in parts if part.kind == "written"):
        notes.append(f"A person marks the written work, for up to {others:g} more.")
        if cells and (path := notebook_path()):
            notes.append(f"What you write shows here once you have saved `{path.name}`.")
    if any(row.needs_running for row in rows):
        notes.insert(0, f"If cells have not been run, {RUN_ABOVE}.")
    if any(row.needs_saving for row in rows) and (path := notebook_path()):
        notes.insert(
            0,
            f"Save `{path.name}`, and run this cell again. If your work is now in a file of "
            "another name, restart the kernel and run all cells.",
        )
    if not cells:
        notes.append(
            "Before you hand in, restart the kernel and run all cells, as the grader does."
        )
    if to_do:
        opening = "Not finished yet:"
    elif not cells or any(row.state == "hint" for row in rows):
        opening = "All that can be checked here is done:"
    else:
        opening, notes[2:] = "Finished:", ["Save the notebook, and hand it in."]
    return Message(
        "waiting" if to_do else "right",
        f"{opening} {tally}",
        rows=[(f"{TONES[row.state][0]} {row.part.title}", row.words) for row in rows],
        footer=" ".join(notes),
    )


def _row(part: Part, namespace: Mapping[str, Any], cells: list[SavedCell]) -> PartRow:
    if part.kind == "written":
        return _written_row(part, cells)
    if part.kind == "test" or not (spec := stored.find_spec(part.id)):
        return PartRow(part, "hint", "not checked here: see that its test cell runs")
    state = _state(spec, namespace, is_saved=bool(cells))
    if state is None:
        if cells and not standing_now(spec).difference and standing_as_saved(spec).difference:
            return PartRow(part, "waiting", "not saved yet", needs_saving=True)
        return PartRow(
            part, "waiting", f'not checked: check("{spec.id}") says why', needs_running=True
        )
    if state == "right":
        marks = f"{part.points:g} mark{'s' * (part.points != 1)}" if part.points else "practice"
        return PartRow(part, "right", f"right ({marks})")
    if state == "noted":
        return PartRow(part, "noted", "answered")
    if state == "wrong":
        return PartRow(part, "wrong", f'wrong: see check("{spec.id}")')
    return PartRow(part, "waiting", "not attempted")


def _state(spec: Spec, namespace: Mapping[str, Any], *, is_saved: bool) -> Tone | None:
    """Return the verdict on the saved answer, or None if the kernel can't give it."""
    standing = standing_as_saved(spec) if is_saved else standing_now(spec)
    earlier = verdicts.get((spec.id, saved_version(spec))) if is_saved else None
    if standing.difference:
        return earlier if earlier in ("right", "noted") else None
    message = diagnose(spec.id, namespace, search=False)
    if message.tone in ("right", "noted"):
        return message.tone
    if standing.doubt:
        return earlier if earlier in ("right", "noted") else None
    if message.tone == "waiting" and not any(is_blank(namespace.get(n, ...)) for n in spec.names):
        return None  # it waits for an earlier answer
    return message.tone


def _written_row(part: Part, cells: list[SavedCell]) -> PartRow:
    if not cells or part.blank is None:
        return PartRow(part, "hint", "can't tell from here: see that you have written it")
    own = [cell for cell in cells if part.id in (cell.id, cell.grade_id)]
    ids = [cell.id for cell in cells]
    # The grader also takes prose from beside the answer's own cell.
    if len(part.between) == 2 and set(part.between) <= set(ids):
        start, end = map(ids.index, part.between)
        own += [cell for cell in cells[start + 1 : end] if not cell.is_code]
    if not own:
        return PartRow(
            part, "waiting", "its cell is gone: write it in a new one, below the question"
        )
    # A code cell's blank ends with its placeholder. A text cell's has its name after that.
    placeholder = part.blank.strip().rpartition("\n")[2].strip().partition(" (")[0]
    texts = [cell.source.strip() for cell in own if cell.source.strip() != part.blank.strip()]
    if all(text == placeholder or NO_ANSWER.fullmatch(text) for text in texts):
        return PartRow(part, "waiting", "still blank")
    if re.search("YOUR|NotImplemented", placeholder) and any(placeholder in c.source for c in own):
        return PartRow(part, "waiting", f"still says {placeholder}: put your answer in its place")
    return PartRow(part, "right", "written")
