"""Read what a hand-marked answer printed and drew, from the student's marked notebook."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class AnswerOutput:
    is_code: bool = False
    printed: str = ""
    pictures: list[str] = field(default_factory=list)  # as data addresses


def output_of(part: str, marked: Path | None) -> AnswerOutput:
    """Return the outputs of an answer's cell. For a task, return the figures drawn below it."""
    notebook, _, id = part.rpartition("/")
    shown = AnswerOutput()
    for path in sorted(marked.glob("*.ipynb")) if marked else []:
        if notebook not in ("", path.stem):
            continue
        cells = json.loads(path.read_bytes())["cells"]
        for place, cell in enumerate(cells):
            if _labels(cell).get("grade_id") == id:
                shown.is_code = cell["cell_type"] == "code"
                _take_outputs(
                    shown, _below_task(cells, place) if _labels(cell).get("task") else [cell]
                )
    return shown


def _labels(cell: Any) -> dict[str, Any]:
    return dict(cell["metadata"].get("nbgrader") or {})


def _below_task(cells: list[Any], place: int) -> list[Any]:
    found = []
    for cell in cells[place + 1 :]:
        if _labels(cell).get("grade") or _labels(cell).get("task"):
            break
        found.append(cell)
    return found


def _take_outputs(shown: AnswerOutput, cells: list[Any]) -> None:
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        shown.printed += "".join(output.get("text", ""))
        png = output.get("data", {}).get("image/png")
        if png:
            shown.pictures.append(f"data:image/png;base64,{''.join(png)}")
