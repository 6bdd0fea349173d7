"""Record what a shipped lesson's supplied cells show with right answers, for stuck students."""

import base64
import io
import json
import re
import tempfile
from pathlib import Path
from typing import Any

from PIL import Image

from autograde.authoring.lesson import Lesson
from autograde.authoring.real_kernel import run_notebook
from autograde.authoring.revealing_outputs import question_names, revealing_cells
from autograde.common.digests import digest_of
from autograde.common.errors import CourseError
from autograde.grading.names import global_names
from textcat_utils.checking.stored import RESULTS, RESULTS_FILE, cell_key

FIGURES = RESULTS.with_name("figures")


def cells_to_record(lesson: Lesson) -> dict[str, set[str]]:
    """Return the ids of the supplied cells that rest on answers, each with those answers' names.

    A cell is left out if it has the tag, or if it rests on the answer to a Question.
    """
    rests_on: dict[str, set[str]] = {}
    [master], found = lesson.masters, {}
    left_out = revealing_cells(master, question_names(lesson, master))
    for cell in master.cells:
        if cell.role not in ("answer", "illustration"):
            continue
        names = global_names(cell.source)
        needs = set().union(*(rests_on.get(name, ()) for name in names.reads))
        if cell.exercise:
            needs |= set(lesson.exercises[cell.exercise].reference)
        elif needs and cell.id not in left_out:
            found[cell.id] = needs
        # `figures.tree(...)` looks like a change to the module, and is none.
        for name in (names.binds | names.changes) - names.imports - {"figures", "plt"}:
            rests_on[name] = needs
    return found


def is_recorded(lesson: Lesson) -> bool:
    """Say whether the lesson's record was made from today's code."""
    try:
        record = json.loads((RESULTS / lesson.id / RESULTS_FILE).read_bytes())
    except (OSError, ValueError):
        return False
    return bool(record["made_from"] == _made_from(lesson))


def record_outputs(lesson: Lesson) -> dict[str, bytes]:
    """Run the solved lesson, and return the files of its record by name."""
    [master], wanted = lesson.masters, cells_to_record(lesson)
    with tempfile.TemporaryDirectory() as folder:
        ran = run_notebook(master.solved_version(), Path(folder)).cells
    files: dict[str, bytes] = {}
    cells = {}
    for ours, cell in zip(master.cells, ran):
        for output in cell.get("outputs", []):
            if output.output_type == "error" and not ours.may_raise:
                raise CourseError(
                    f"In {lesson.id}, the cell '{ours.id}' stops with {output.ename}: "
                    f"{output.evalue}. Fix it."
                )
        is_unique = sum(other.source == ours.source for other in master.cells) == 1
        if ours.id in wanted and is_unique:
            outputs = _kept(cell.outputs, ours.id, files)
            if outputs:
                cells[cell_key(ours.source)] = {
                    "needs": sorted(wanted[ours.id]),
                    "outputs": outputs,
                }
    record = {
        "made_from": _made_from(lesson),
        "answers": [name for exercise in lesson.exercises.values() for name in exercise.reference],
        "cells": cells,
    }
    return files | {RESULTS_FILE: json.dumps(record, indent=1).encode() + b"\n"}


def _kept(outputs: list[Any], cell_id: str, files: dict[str, bytes]) -> list[dict[str, str]]:
    """Return a cell's text, tables and pictures. The pictures' bytes are added to `files`."""
    kept: list[dict[str, str]] = []
    for output in outputs:
        data = output.get("data", {})
        if "image/png" in data:
            name = f"{cell_id}-{len(kept) + 1}.png"
            files[name] = _with_few_colours(base64.b64decode(data["image/png"]))
            alt = output.metadata.get("image/png", {}).get(
                "alt", "The figure that this cell draws."
            )
            kept.append({"picture": name, "alt": alt})
        elif 'class="dataframe"' in data.get("text/html", ""):
            kept.append({"table": data["text/html"]})
        elif "application/vnd.jupyter.widget-view+json" not in data:
            text = output.get("text") or data["text/plain"] + "\n"
            if kept and "text" in kept[-1]:  # the kernel cuts printed text at random places
                text = kept.pop()["text"] + text
            kept.append({"text": text})
    return kept


def _with_few_colours(png: bytes) -> bytes:
    """Return a picture with a palette of 256 colours, which makes it about a third of the size."""
    smaller = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("RGB").quantize().save(smaller, "png", optimize=True)
    return smaller.getvalue()


def _made_from(lesson: Lesson) -> str:
    """Return a digest of the lesson's code, and of the code that draws its figures."""
    code = [cell.source for cell in lesson.masters[0].cells if cell.is_code]
    drawing = {
        name: (FIGURES / name).read_text("utf-8") for name in ("__init__.py", "course.mplstyle")
    }
    unread = [*code, drawing["__init__.py"]]
    while unread:
        for module in re.findall(r"textcat_utils\.figures(?:\.| import )(\w+)", unread.pop()):
            path = FIGURES / f"{module}.py"
            if path.name not in drawing and path.exists():
                drawing[path.name] = path.read_text("utf-8")
                unread.append(drawing[path.name])
    return digest_of(code, sorted(drawing.items()), list(cells_to_record(lesson)))[:16]
