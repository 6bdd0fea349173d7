"""What grading found. It is stored as JSON in the gradebook, so fields are only ever added."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from autograde.common.reasons import Reason

Status = Literal["graded", "repaired", "review"]
REMARKS = ("reasons", "repairs", "notes")  # the fields of a result that hold reasons


@dataclass
class ExerciseResult:
    """Nothing here but `wrong_result` can reveal a case or an expected value."""

    id: str
    title: str
    section: str  # the heading to read again
    points: float
    score: float | None  # None: held for a person to decide
    state: Literal["right", "wrong", "not attempted"]
    answer: str  # the student's code
    failed_groups: list[str] = field(default_factory=list)
    mistakes: dict[str, str] = field(default_factory=dict)  # id -> the misconception
    followed: list[str] = field(default_factory=list)  # ids that a right answer stood in for
    problem: str = ""  # an error or a limit, in our own words
    earned: float | None = None  # by its results, where `score` is held back
    wrong_result: str = ""  # instructors only: a public case's result that no mistake explains
    cell: str = ""  # the test cell, which holds the mark
    answer_cells: list[str] = field(default_factory=list)  # which hold a marker's comments
    remarks: list[list[str]] = field(default_factory=list)  # [what else is wrong, at which line]


@dataclass
class NotebookResult:
    reasons: list[Reason] = field(default_factory=list)  # why a person should look
    repairs: list[Reason] = field(default_factory=list)
    exercises: list[ExerciseResult] = field(default_factory=list)  # none if it couldn't be graded
    # Cell id -> text. None is no response; "" means that it may be elsewhere in the notebook.
    written: dict[str, str | None] = field(default_factory=dict)
    unconfined: str = ""  # why the code was not confined, if it was not
    notes: list[Reason] = field(
        default_factory=list
    )  # worth knowing, though the mark needs no look
    # Cell id -> a digest of the work that its mark is given for. Empty if that is not known.
    bases: dict[str, str] = field(default_factory=dict)
    retry: bool = False  # the fault was the grader's, so the next run tries again
    out_of_memory: bool = False  # some of the code was short of memory

    @property
    def status(self) -> Status:
        return "review" if self.reasons else "repaired" if self.repairs else "graded"

    @property
    def remarks(self) -> list[Reason]:
        return self.reasons + self.repairs + self.notes

    @property
    def scores(self) -> dict[str, float | None]:
        """The automatic marks, by cell. One that is None, or not here, waits for a person."""
        unanswered = {id: 0.0 for id, text in self.written.items() if text is None}
        return {**unanswered, **{each.cell: each.score for each in self.exercises}}

    def comment_cells(self, graded_cell: str) -> list[str]:
        """Where Formgrader keeps the comments on a mark."""
        tests = {exercise.cell: exercise.answer_cells for exercise in self.exercises}
        return tests.get(graded_cell, [graded_cell])

    def to_json(self) -> dict[str, Any]:
        data = vars(self) | {"exercises": [vars(exercise) for exercise in self.exercises]}
        for name in REMARKS:
            data[name] = [each.to_json() for each in getattr(self, name)]
        return data

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        data = data | {"exercises": [ExerciseResult(**each) for each in data["exercises"]]}
        for name in REMARKS:
            data[name] = [Reason.from_json(each) for each in data[name]]
        return cls(**data)


@dataclass
class GradedNotebook:
    result: NotebookResult
    notebook: bytes  # for autograded/, where Formgrader reads it
