"""An exercise as data: its cases, what they should give, and what each known mistake gives.

`textcat build` stores a spec of the public cases for `check`. The grader makes its own, with the
hidden cases added.
"""

import functools
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from textcat_utils.checking import results


@dataclass
class CaseSpec:
    group: str
    call: str  # a Python expression over `uses` and `arguments`
    uses: list[str]  # the student's names
    arguments: dict[str, Any]  # encoded by `inputs`
    view: Any = None  # an encoded function that turns a result into the facts to compare
    facts: dict[str, Any] = field(default_factory=dict)  # for the view alone
    hidden: bool = False
    expected: Any = None  # flattened, after the view

    @functools.cached_property
    def expected_value(self) -> Any:
        return results.restore(self.expected)


@dataclass
class MistakeSpec:
    """One wrong implementation. Several may share an id, as ways to make the same mistake."""

    id: str
    message: str
    names: list[str]  # what it gets wrong: cases that use none of these say nothing about it
    differs: list[tuple[int, dict[str, Any]]]  # (case index, outcome) where it fails


@dataclass
class Spec:
    id: str
    title: str
    names: list[str]  # what the student defines
    needs: list[str]  # ids of earlier exercises, direct and indirect, in lesson order
    hints: list[str]
    shares: dict[str, float]  # group name -> share of the marks; they sum to 1
    tolerance: float
    concealed: bool  # a question: the expected results are digests, never shown
    cases: list[CaseSpec]
    mistakes: list[MistakeSpec]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        cases = [CaseSpec(**case) for case in data["cases"]]
        mistakes = [MistakeSpec(**mistake) for mistake in data["mistakes"]]
        return cls(**{**data, "cases": cases, "mistakes": mistakes})
