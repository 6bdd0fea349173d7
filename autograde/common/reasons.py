"""Say why something happened to a piece of work, as data that is worded only when it is shown."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from autograde.common.front_end import either
from autograde.common.wording import WORDING


@dataclass(frozen=True)
class CellName:
    """What a person calls a cell. Neither students nor the desk show its id."""

    title: str  # of its exercise or question
    cell: str  # as the subject of a sentence


UNNAMED = CellName("An exercise", "A cell that came with the lesson")


@dataclass(frozen=True)
class Reason:
    """A reason for review, a repair or a note. `wording.WORDING` has the words for each code."""

    code: str
    fields: dict[str, Any] = field(default_factory=dict)  # only what JSON can hold
    cell: str = ""  # the id of the cell that it is about
    notebook: str = ""  # given only if the assignment has several

    def __str__(self) -> str:
        """Return the words for an instructor, with the command that settles it."""
        remedy = WORDING[self.code].remedy.format(**self.fields)
        return either(command=f"{self.problem} {remedy}".strip(), desk=self.for_desk({}))

    @property
    def problem(self) -> str:
        """Return the words for an instructor who has been told what to do in another way."""
        words = WORDING[self.code].instructor.format(**self.fields, cell=self.cell)
        return self._with_notebook(words)

    def for_student(self, names: Mapping[str, CellName]) -> str:
        """Return the words for the student, or "" if they are not told. `names` is by cell id."""
        words = WORDING[self.code].student
        if words is None:
            return self.problem
        return self._with_names(words, names)

    def for_desk(self, names: Mapping[str, CellName]) -> str:
        """Return the words for an instructor who has the desk's buttons, and needs no command."""
        wording = WORDING[self.code]
        return self._with_names(wording.desk or wording.instructor, names)

    def _with_names(self, words: str, names: Mapping[str, CellName]) -> str:
        name = names.get(self.part, UNNAMED)
        return self._with_notebook(words.format(**self.fields, title=name.title, cell=name.cell))

    @property
    def part(self) -> str:
        """Return the id of its cell within the whole assignment."""
        return f"{self.notebook}/{self.cell}" if self.notebook else self.cell

    def _with_notebook(self, words: str) -> str:
        return f"{self.notebook}: {words}" if self.notebook and words else words

    def to_json(self) -> dict[str, Any]:
        return {"code": self.code, "fields": self.fields, "cell": self.cell}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(**data)


def reason(code: str, cell: str = "", **fields: Any) -> Reason:
    return Reason(code, fields, cell)


def in_words(reasons: Iterable[Reason]) -> str:
    """Join the instructor's words for several reasons."""
    return " ".join(map(str, reasons))


class NeedsReview(Exception):
    """The work can't be graded as it is."""

    def __init__(self, *reasons: Reason, retry: bool = False) -> None:
        super().__init__(*reasons)
        self.reasons = list(reasons)
        self.retry = retry  # the trouble was on the grader's side, and may pass

    def __str__(self) -> str:
        return in_words(self.reasons)
