"""Read a master notebook. nbgrader's own preprocessors make the student version."""

import ast
import copy
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import unquote

import nbformat
from nbgrader import preprocessors, utils
from nbgrader.nbgraderformat import SchemaTooNewError, SchemaTooOldError, ValidationError
from traitlets.config import Config

from autograde.authoring.authored import RELEASE_STEPS
from autograde.authoring.nbgrader_settings import skipping_tag
from autograde.common.digests import digest_of
from autograde.common.errors import CourseError
from autograde.grading.master import Master, MasterCell, Role, cell_id
from autograde.grading.names import parse_cell

PANEL = "JupyterLab's Create Assignment panel"
MARKS_IN_HEADING = re.compile(r"\((?:(?:[\d.]+|\?) marks?|practice)\)[ \t]*$")


class StateMarks(preprocessors.NbGraderPreprocessor):
    """A heading that ends in "(? marks)" or "(3 marks)" gets the points of the cells under it."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        points: list[float] = []
        for cell in reversed(nb.cells):
            if utils.is_grade(cell) or utils.is_task(cell):
                points.append(cell.metadata.nbgrader.get("points", 0))
            if cell.cell_type != "markdown" or utils.is_solution(cell):
                continue
            lines = cell.source.split("\n")
            for number, line in reversed(list(enumerate(lines))):
                if points and line.startswith("#") and MARKS_IN_HEADING.search(line):
                    total, points = sum(points), []
                    marks = f"({total:g} mark{'s' * (total != 1)})" if total else "(practice)"
                    lines[number] = MARKS_IN_HEADING.sub(marks, line)
                elif re.match("#{1,3} ", line):
                    points = []
            cell.source = "\n".join(lines)
        return nb, resources


class NameWrittenAnswers(preprocessors.ClearSolutions):
    """A blank written answer says which it is, as its text is all that Validate shows of it."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        nb, resources = super().preprocess(nb, resources)
        for cell, title in zip(nb.cells, written_titles(nb.cells)):
            if title and cell.source == self.text_stub:
                cell.source += f" ({title})"
        return nb, resources


class ClearLeftovers(preprocessors.NbGraderPreprocessor):
    """nbgrader leaves a picture that was pasted into an answer, and what widgets last showed."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        nb.metadata.pop("widgets", None)
        for cell in nb.cells:
            text = unquote(cell.source)
            attached = cell.pop("attachments", None) or {}
            shown = {name: data for name, data in attached.items() if f"attachment:{name}" in text}
            if shown:
                cell.attachments = shown
        return nb, resources


def written_titles(cells: list[Any]) -> list[str | None]:
    """For each cell that is a written answer: the heading above it, numbered if it is shared."""
    headings, heading = list[str | None](), "Written answer"
    for cell in map(nbformat.from_dict, cells):
        if cell.cell_type == "markdown" and not utils.is_solution(cell):
            *_, heading = heading, *re.findall(r"^#{2,} (.+)$", cell.source, re.MULTILINE)
        is_written = _role(cell) == "written"
        headings.append(MARKS_IN_HEADING.sub("", heading).strip() if is_written else None)
    return [
        f"{each}, part {headings[: n + 1].count(each)}"
        if each and headings.count(each) > 1
        else each
        for n, each in enumerate(headings)
    ]


class CheckCellMetadata(preprocessors.CheckCellMetadata):
    """nbgrader's step is slow, and a build runs it six times on the same labels."""

    passed: ClassVar[set[str]] = set()

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        # Less the two that nbgrader adds between one check and the next.
        added = ("checksum", "cell_type")
        labels = digest_of(
            [
                (cell.cell_type, [each for each in its.items() if each[0] not in added])
                for cell in nb.cells
                if (its := cell.metadata.get("nbgrader")) is not None
            ]
        )
        if labels not in self.passed:
            super().preprocess(nb, resources)
            self.passed.add(labels)
        return nb, resources


def for_a_lesson(steps: list[Any]) -> list[Any]:
    """nbgrader's steps, as a lesson with exercises has them."""
    ours = {
        preprocessors.ClearSolutions: NameWrittenAnswers,
        preprocessors.CheckCellMetadata: CheckCellMetadata,
    }
    return [StateMarks, *(ours.get(step, step) for step in steps)]


OTHER_SCHEMA = (SchemaTooNewError, SchemaTooOldError)
FAULTS = (ValueError, RuntimeError, KeyError, ValidationError, nbformat.ValidationError)


def read_master(path: Path, config: Config | None = None, *, exercises: bool = True) -> Master:
    """Without `exercises`, every test is an ordinary one, whatever it calls."""
    notebook = _read_notebook(path)
    released = _student_version(path, notebook, config or Config(), exercises)
    cells, title, section = [], "", ""
    for cell, blank in zip(notebook.cells, released["cells"]):
        role = _role(cell)
        if role == "prose":
            for level, heading in re.findall(r"^(#{1,2}) (.+)$", blank["source"], re.MULTILINE):
                title, section = (title or heading) if level == "#" else title, heading
        grading = cell.metadata.get("nbgrader", {})
        id, points = grading.get("grade_id") or cell.id, float(grading.get("points", 0))
        checked = checked_exercises(cell.source) if exercises and role == "test" else []
        exercise = checked[0] if checked else None
        tags = cell.metadata.get("tags") or []
        skipped = skipping_tag(config or Config()) in tags and role != "test"
        cells.append(MasterCell(id, role, cell.source, blank, exercise, points, section, skipped))
    return Master(
        path.stem,
        title,
        list(_with_answers_tied(cells)),
        released["metadata"],
        skipping_tag=skipping_tag(config or Config()),
    )


def checked_exercises(source: str) -> list[str]:
    """The id in each `check("id")`."""
    found = []
    for node in ast.walk(parse_cell(source) or ast.Pass()) if "check" in source else ():
        match node:
            case ast.Call(func=ast.Name(id="check"), args=[ast.Constant(value=str(id))]):
                found.append(id)
    return found


def cell_place(path: Path, number: int, source: str) -> str:
    """Enough to find the cell by. `number` counts from 0."""
    lines = (line.strip() for line in source.splitlines())
    start = next((line for line in lines if line and not line.startswith("### BEGIN")), "")
    return f"{path}, cell {number + 1} (`{start[:40]}{'…' * (len(start) > 40)}`)"


def _read_notebook(path: Path) -> Any:
    try:
        notebook = nbformat.reader.reads(path.read_bytes())  # unvalidated: that would only warn
        notebook = nbformat.convert(notebook, 4)
        taken: set[str] = set()
        for number, cell in enumerate(notebook.cells):
            if not cell.get("id") or cell.id in taken:  # older notebooks have none
                cell.id = f"textcat-cell-{number}"
            taken.add(cell.id)
    except (OSError, AttributeError, TypeError, *FAULTS) as error:
        raise CourseError(
            f"{path} can't be read as a notebook ({str(error)[:100]}). Restore it from a copy, "
            "or save it again from JupyterLab."
        ) from error
    return notebook


def _student_version(path: Path, notebook: Any, config: Config, exercises: bool) -> Any:
    kinds = [getattr(preprocessors, name) for name in RELEASE_STEPS] + [ClearLeftovers]
    steps = [step(config=config) for step in (for_a_lesson(kinds) if exercises else kinds)]

    def release(cells: list[Any]) -> Any:
        result = nbformat.from_dict(copy.deepcopy(notebook | {"cells": cells}))
        for step in steps:
            result, _ = step.preprocess(result, {})
        return result

    try:
        # As plain dicts, or each worker would spend seconds importing nbformat to unpack its key.
        return json.loads(json.dumps(release(notebook.cells)))
    except (*FAULTS, *OTHER_SCHEMA) as error:
        whole = error
    ids: Counter[str] = Counter()
    for number, cell in enumerate(notebook.cells):  # nbgrader doesn't say which cell it was
        place = cell_place(path, number, cell.source)
        ids[id := cell.metadata.get("nbgrader", {}).get("grade_id")] += 1
        if id and ids[id] > 1:
            raise CourseError(f"{place}: an earlier cell has the id '{id}'. Change it in {PANEL}.")
        try:
            release([cell])
        except (*FAULTS, *OTHER_SCHEMA) as error:
            raise CourseError(f"{place}: {_explained(error)}") from error
    raise CourseError(f"{path}: {_explained(whole)}") from whole


def _explained(error: Exception) -> str:
    said = str(error).partition("\n")[0].rstrip(".")
    if isinstance(error, OTHER_SCHEMA):
        return "its grading labels are another nbgrader's. Run `nbgrader update source`."
    if "non-solution cell" in said:
        return (
            f"it has solution markers, but is not an answer cell. Make it one in {PANEL}, or to "
            "hand this answer out, delete the two marker lines."
        )
    remedy = "Mend its BEGIN and END lines" if isinstance(error, RuntimeError) else None
    return f"{said}. {remedy or f'Check its type, id and points in {PANEL}'}."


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


def _with_answers_tied(cells: list[MasterCell]) -> Iterator[MasterCell]:
    """An answer cell belongs to the exercise that its id names, or else to the next test's."""
    named = {cell_id(cell.exercise, "answer"): cell.exercise for cell in cells if cell.exercise}
    for number, cell in enumerate(cells):
        if cell.role == "answer":
            below = next((test.exercise for test in cells[number:] if test.role == "test"), None)
            cell = replace(cell, exercise=named.get(cell.id, below))
        yield cell
