"""The notebook that a marker reads in Formgrader."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from autograde.common.files import MEGABYTE
from autograde.grading.intake.pictures import take_pictures
from autograde.grading.intake.rebuild import Cell, RebuiltNotebook
from autograde.grading.master import Master
from autograde.grading.notebook_run import CellRun
from autograde.grading.result import ExerciseResult, NotebookResult

NOTES = "# Notes from the grader"
BASE64 = re.compile(r"[A-Za-z0-9+/=\n]*")
PICTURE_ROOM = 30 * MEGABYTE
# Markdown without these is safe as it is: it has no tag, link, picture, diagram or heading,
# whose id could be that of a score box.
ACTIVE = re.compile(r"[<&\[#]|```|~~~|[=-][ \t]*$", re.MULTILINE)
# MathJax's ways to make a link, style the page or load code.
ACTIVE_TEX = re.compile(r"\\(?=(href|require|unicode|style|class|cssId|mmlToken|bbox)(?![a-zA-Z]))")


def marked_notebook(
    master: Master,
    work: RebuiltNotebook,
    runs: Mapping[Cell, CellRun],
    result: NotebookResult,
    given: Mapping[str, bytes] | None = None,
) -> bytes:
    """Return the notebook. `given` are the master's other files, which may be its pictures."""
    exercises = {exercise.cell: exercise for exercise in result.exercises}
    written, picture = [], _pictures_while_room(work.pictures)
    if notes := result.remarks:
        text = "\n".join([f"Status: {result.status}", *map(str, notes)]) + "\n"
        written.append(_cell("textcat-notes", NOTES, True, {}, [_stream(text)]))
    for number, (name, content) in enumerate(work.edited.items()):
        text = f"# The student's {name}\n{content.decode(errors='replace')}"
        written.append(_cell(f"textcat-file-{number}", text, True, {}, []))
    for number, cell in enumerate(work.cells):
        ours = cell.master
        source, outputs = cell.source, _outputs(runs.get(cell))
        if ours and ours.id in exercises:
            source = ours.source if ours.is_assert_test else source
            outputs += _verdict(exercises[ours.id])
        id = ours.released["id"] if ours else f"textcat-added-{number}"
        metadata = ours.released["metadata"] if ours else {}
        if cell.own and not cell.is_code:
            source = _inert(source, picture)
        written.append(_cell(id, source, cell.is_code, metadata, outputs))
        if ours and not cell.own and not cell.is_code:
            _attach_pictures(written[-1], ours.released.get("attachments"), given or {})
    return json.dumps(master.notebook(written)).encode()


def _attach_pictures(cell: dict[str, Any], attachments: Any, files: Mapping[str, bytes]) -> None:
    """Put the pictures of one of the master's cells inside it, as no file goes beside this copy."""
    if not (attachments or files):
        return
    found: dict[str, str] = {}
    cell["source"] = take_pictures(cell["source"], attachments, files, found)
    for name, address in found.items():
        kind, _, data = address.removeprefix("data:").partition(";base64,")
        cell.setdefault("attachments", {})[name.removeprefix("attachment:")] = {kind: data}


def _inert(markdown: str, picture: Callable[[str], str | None]) -> str:
    """Formgrader shows a cell's HTML as it is. On one line, it is not read as Markdown again."""
    if ACTIVE.search(markdown):
        from autograde.grading.safe_text import safe_html  # most answers need no parser

        markdown = f"<div>{safe_html(markdown, picture)}</div>".replace("\n", "&#10;")
    return ACTIVE_TEX.sub("\\\\\u200b", markdown)


def _pictures_while_room(pictures: Mapping[str, str]) -> Callable[[str], str | None]:
    """One picture can be named any number of times."""
    room = PICTURE_ROOM

    def picture(name: str) -> str | None:
        nonlocal room
        room -= len(pictures.get(name, ""))
        return pictures.get(name) if room >= 0 else None

    return picture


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
    for name, message in run.left_out:
        outputs.append(_stream(f"{name}: {message}\nThat statement was left out.\n"))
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
