"""A lesson's master as plain data: each cell, what it is for, and its student version."""

import copy
from dataclasses import dataclass
from typing import Any, Literal

Role = Literal["prose", "illustration", "locked", "answer", "test", "written"]


def cell_id(exercise: str, role: Literal["answer", "test"]) -> str:
    return f"{exercise}-{role}"


def is_test(graded_cell: str) -> bool:
    """Any other cell that carries marks is a written answer."""
    return graded_cell.endswith("-test")


def answer_cell(graded_cell: str) -> str:
    """Where the comment on a mark is kept: an exercise's answer cell, or the written cell."""
    exercise = graded_cell.removesuffix("-test")
    return cell_id(exercise, "answer") if is_test(graded_cell) else graded_cell


@dataclass(frozen=True)
class MasterCell:
    id: str  # nbgrader's grade id where it has one, else the notebook's cell id
    role: Role
    source: str  # with the solution and the hidden test
    released: dict[str, Any]  # the whole cell, as students get it
    exercise: str | None  # of an answer or a test
    points: float
    section: str  # the heading that it stands under

    @property
    def blank(self) -> str:
        return str(self.released["source"])


@dataclass(frozen=True)
class Master:
    lesson: str
    title: str
    cells: list[MasterCell]
    metadata: dict[str, Any]

    def by_exercise(self, role: Literal["answer", "test"]) -> dict[str, MasterCell]:
        return {cell.exercise: cell for cell in self.cells if cell.role == role and cell.exercise}

    def notebook(self, cells: list[dict[str, Any]]) -> dict[str, Any]:
        return {"cells": cells, "metadata": self.metadata, "nbformat": 4, "nbformat_minor": 5}

    def student_version(self) -> dict[str, Any]:
        return copy.deepcopy(self.notebook([cell.released for cell in self.cells]))
