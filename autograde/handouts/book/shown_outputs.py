"""Decide which outputs of a solved notebook its readers may see."""

import base64
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from autograde.authoring.lesson import Lesson
from autograde.authoring.masters import cell_place
from autograde.authoring.revealing_outputs import question_names, revealing_cells
from autograde.course.gate.leaks import SHORTEST_LINE, letters_of, lines_of
from autograde.course.gate.outward import Gate
from autograde.grading.master import Master
from autograde.grading.names import global_names
from autograde.handouts.book.solved_runs import SolvedRun

ABOUT_THE_READER = {"blank_cell", "check", "hint", "practice", "progress"}
DIAGRAM_OF_A_MODEL = "sk-container-id"  # scikit-learn's, which shows how the model was built


@dataclass
class ShownOutputs:
    """Holds, by cell id, the outputs to show and the cells whose outputs are left out."""

    outputs: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    left_out: set[str] = field(default_factory=set)  # as they would give away an answer
    remarks: list[str] = field(default_factory=list)


def shown_outputs(lesson: Lesson, master: Master, run: SolvedRun, gate: Gate) -> ShownOutputs:
    """Choose the outputs of supplied cells that give away no answer."""
    path, code = lesson.folder / f"{master.name}.ipynb", [c for c in master.cells if c.is_code]
    answers = {cell.id: set(names) for cell, names in zip(code, run.short_answers)}
    revealing = revealing_cells(master, answers | question_names(lesson, master))
    written = {c.id: global_names(c.source).binds for c in code if c.role in ("answer", "written")}
    use_written_code = revealing_cells(master, written)
    ours = [global_names(cell.source).imports for cell in code if "textcat_utils" in cell.source]
    about_the_reader = ABOUT_THE_READER & set().union(*ours)
    hidden_lines = _hidden_lines(lesson, master)

    shown = ShownOutputs()
    for cell, all_outputs in zip(code, run.outputs):
        # A warning would quote a line of the answer.
        outputs = [each for each in all_outputs if each.get("name") != "stderr"]
        if cell.role not in ("illustration", "locked") or not outputs:
            continue
        if about_the_reader & global_names(cell.source).reads:
            continue
        text = "\n".join(text for output in outputs for text in _texts_of(output))
        has_hidden_part = cell.source.strip() != cell.blank.strip()
        shows_a_model = cell.id in use_written_code and DIAGRAM_OF_A_MODEL in text
        if cell.id in revealing or has_hidden_part or shows_a_model:
            shown.left_out.add(cell.id)
            continue
        letters = letters_of(text)
        why = "holds a line of an answer" if any(line in letters for line in hidden_lines) else ""
        for content in [text.encode(errors="replace"), *_pictures_of(outputs)]:
            why = why or gate.why_not_shown(path, content)
        if why:
            place = cell_place(path, master.cells.index(cell), cell.source)
            shown.remarks.append(f"{place}: its output {why}, so it was left out.")
            shown.left_out.add(cell.id)
        else:
            shown.outputs[cell.id] = outputs
    return shown


def _hidden_lines(lesson: Lesson, master: Master) -> set[str]:
    """Return the letters of each line of code that students don't get. A traceback quotes one."""
    solved = [cell.source for cell in master.cells if cell.is_code]
    solved += [content.decode(errors="replace") for content in lesson.solved_files.values()]
    given = [cell.blank for cell in master.cells]
    if lesson.solved_files:
        released = lesson.released_files()
        given += [released[name].decode(errors="replace") for name in lesson.solved_files]
    known, lines = letters_of("".join(given)), lines_of("\n".join(solved), is_code=True)
    return {line for line in lines if len(line) >= SHORTEST_LINE and line not in known}


def _texts_of(output: dict[str, Any]) -> Iterator[str]:
    for name in ("text", "evalue"):
        yield output.get(name, "")
    yield from output.get("settings", [])
    for kind, data in output.get("data", {}).items():
        if kind.startswith("text/") or kind == "image/svg+xml":
            yield data
    if output.get("metadata"):  # it has a figure's alt text
        yield json.dumps(output["metadata"], ensure_ascii=False)


def _pictures_of(outputs: list[dict[str, Any]]) -> Iterator[bytes]:
    for output in outputs:
        for kind in ("image/png", "image/jpeg", "image/gif"):
            if kind in output.get("data", {}):
                yield picture_bytes(kind, output["data"][kind])


def picture_bytes(kind: str, data: str) -> bytes:
    """Return the file of a picture that a notebook holds, or nothing if it is damaged."""
    if kind == "image/svg+xml" and "<svg" in data:
        return data.encode(errors="replace")
    try:
        return base64.b64decode(data)
    except ValueError:
        return b""
