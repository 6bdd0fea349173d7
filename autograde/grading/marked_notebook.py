"""The notebook that a marker reads in Formgrader."""

import json
import re
from collections.abc import Mapping
from typing import Any

from autograde.grading.intake.rebuild import Cell
from autograde.grading.master import Master
from autograde.grading.notebook_run import CellRun
from autograde.grading.result import ExerciseResult, NotebookResult

NOTES = "# Notes from the grader"
BASE64 = re.compile(r"[A-Za-z0-9+/=\n]*")


def marked_notebook(
    master: Master, cells: list[Cell], runs: Mapping[Cell, CellRun], result: NotebookResult
) -> bytes:
    exercises = {exercise.cell: exercise for exercise in result.exercises}
    written = []
    if notes := result.reasons + result.repairs:
        text = "\n".join([f"Status: {result.status}", *notes]) + "\n"
        written.append(_cell("textcat-notes", NOTES, True, {}, [_stream(text)]))
    for number, cell in enumerate(cells):
        ours = cell.master
        source, outputs = cell.source, _outputs(runs.get(cell))
        if ours and ours.id in exercises:
            source = ours.source if ours.is_assert_test else source
            outputs += _verdict(exercises[ours.id])
        id = ours.released["id"] if ours else f"textcat-added-{number}"
        metadata = ours.released["metadata"] if ours else {}
        written.append(_cell(id, source, cell.is_code, metadata, outputs))
    return json.dumps(master.notebook(written)).encode()


def _cell(id: str, source: str, is_code: bool, metadata: Any, outputs: list[Any]) -> dict[str, Any]:
    cell = {"id": id, "cell_type": "markdown", "metadata": metadata, "source": source}
    return (
        cell | {"cell_type": "code", "execution_count": None, "outputs": outputs}
        if is_code
        else cell
    )


def _stream(text: str) -> dict[str, Any]:
    return {
        "output_type": "stream",
        "name": "stdout",
        "text": text.encode(errors="replace").decode(),
    }


def _outputs(run: CellRun | None) -> list[Any]:
    """Text and pictures only: HTML from a student's code would run in the marker's browser."""
    if run is None:
        return []
    outputs = []
    for output in run.outputs:
        match output:
            case {"text": str(text)}:
                outputs.append(_stream(text))
            case {"png": str(png)} if BASE64.fullmatch(png):
                outputs.append(
                    {"output_type": "display_data", "metadata": {}, "data": {"image/png": png}}
                )
    if run.error:
        outputs.append(_stream(f"{run.error[0]}: {run.error[1]}\n"))
    if run.stopped:
        outputs.append(_stream(f"A statement was stopped and left out, because {run.stopped}.\n"))
    return outputs


def _verdict(exercise: ExerciseResult) -> list[Any]:
    lines = [f"{exercise.title}: {exercise.state}.", *exercise.mistakes.values(), exercise.problem]
    if exercise.failed_groups:
        lines.append(f"Failed: {'; '.join(exercise.failed_groups)}.")
    if exercise.followed:
        lines.append(f"Marked with right answers standing in for: {', '.join(exercise.followed)}.")
    # nbgrader reads a test cell's result as its score, and a cell without one as full marks.
    score = {"text/plain": str(exercise.score or 0.0)}
    return [
        _stream("\n".join(filter(None, lines)) + "\n"),
        {"output_type": "execute_result", "execution_count": None, "metadata": {}, "data": score},
    ]
