"""Find and read master notebooks. nbgrader's own preprocessors make the student version."""

import copy
import json
import re
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import preprocessors, utils
from nbgrader.nbgraderformat import ValidationError

from autograde.errors import CourseError
from autograde.lesson import Master, MasterCell, Role
from autograde.version import PACKAGE

# A wheel carries the masters inside the package; a checkout keeps them beside it.
CHECKOUT = None if (PACKAGE / "solutions").is_dir() else PACKAGE.parent
SOLUTIONS = (CHECKOUT or PACKAGE) / "solutions"

# nbgrader's own steps for `generate_assignment`, less those that need a course or a database.
RELEASE_STEPS = [
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.CheckCellMetadata,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
    preprocessors.CheckCellMetadata,
]


def master_path(lesson: str) -> Path:
    return SOLUTIONS / lesson / f"{lesson}.ipynb"


def read_master(path: Path) -> Master:
    try:
        notebook = nbformat.read(path, as_version=4)
        released = copy.deepcopy(notebook)
        for step in RELEASE_STEPS:
            released, _ = step().preprocess(released, {})
    except (OSError, ValueError, RuntimeError, ValidationError, nbformat.ValidationError) as error:
        raise CourseError(f"The master {path} can't be used: {error}") from error
    # As plain dicts, or each worker would spend seconds importing nbformat to unpack its key.
    plain = json.loads(json.dumps(released))
    cells, title, section = [], "", ""
    for cell, blank in zip(notebook.cells, plain["cells"]):
        role = _role(cell)
        if role == "prose":
            for level, heading in re.findall(r"^(#{1,2}) (.+)$", cell.source, re.MULTILINE):
                title, section = (title or heading) if level == "#" else title, heading
        grading = cell.metadata.get("nbgrader", {})
        cell_id = grading.get("grade_id") or cell.id
        exercise = cell_id.removesuffix(f"-{role}") if role in ("answer", "test") else None
        if exercise == cell_id:
            raise CourseError(f"In {path}, give the cell '{cell_id}' the id '<exercise>-{role}'.")
        points = float(grading.get("points", 0))
        cells.append(MasterCell(cell_id, role, cell.source, blank, exercise, points, section))
    return Master(path.stem, title, cells, plain["metadata"])


def _role(cell: Any) -> Role:
    if utils.is_task(cell) or (utils.is_solution(cell) and utils.is_grade(cell)):
        return "written"
    if utils.is_solution(cell):
        return "answer"
    if utils.is_grade(cell):
        return "test"
    if cell.cell_type != "code":
        return "prose"
    return "locked" if utils.is_locked(cell) else "illustration"
