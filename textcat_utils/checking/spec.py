"""An exercise as data: its cases, what they should give, and what each known mistake gives.

`textcat build` stores a spec of the public cases for `check`. The grader makes its own, with the
hidden cases added.
"""

import ast
import functools
import json
from dataclasses import dataclass, field, fields
from typing import Any, Self

from textcat_utils.checking import results

ANY_ORDER = "any order"  # a case's fact: whether to sort rows by "label" or by "content"


@dataclass
class CaseSpec:
    group: str
    call: str  # a Python expression over `uses` and `arguments`
    uses: list[str]  # the student's names
    arguments: dict[str, Any]  # encoded by `inputs`
    view: Any = None  # an encoded function that turns a result into the facts to compare
    facts: dict[str, Any] = field(default_factory=dict)  # for the view and the judge alone
    rules: list[str] = field(default_factory=list)  # names from `rules.NAMES`
    hidden: bool = False
    expected: Any = None  # flattened, after the view

    @functools.cached_property
    def expected_value(self) -> Any:
        return results.restore(self.expected)

    @functools.cached_property
    def function(self) -> str | None:
        """The student's function whose own result this is, unless the call does more with it."""
        match ast.parse(self.call.strip(), mode="eval").body:
            case ast.Call(func=ast.Name(id=name)) if name in self.uses:
                return name
        return None


@dataclass
class MistakeSpec:
    """One wrong implementation. Several may share an id, as ways to make the same mistake."""

    id: str
    message: str
    names: list[str]  # what it gets wrong: cases that use none of these say nothing about it
    differs: list[tuple[int, dict[str, Any]]]  # (case index, outcome) where it fails


@dataclass
class PropertySpec:
    """Something that every right result of the function `name` obeys."""

    name: str
    message: str
    holds: Any  # an encoded function of the result, and of any of the case's arguments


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
    # The fields from here on bear on no mark.
    forbid: list[str] = field(default_factory=list)
    slips: dict[str, str] = field(default_factory=dict)  # of the families: id -> message
    # [function, ids of slips, `differs` on the public cases] for each way to combine the slips
    variants: list[Any] = field(default_factory=list)
    properties: list[PropertySpec] = field(default_factory=list)
    spare: list[str] = field(default_factory=list)  # parameters that a right answer may ignore
    # More draws of the random groups, on which a diagnosis is tested before it is given
    extra_cases: list[CaseSpec] = field(default_factory=list)

    @property
    def form_only(self) -> bool:
        """A question that counts, as students get it. It holds no result to compare with."""
        return self.concealed and all("form" in case.facts for case in self.cases)

    @functools.cached_property
    def calls_json(self) -> str:
        """Return what is needed to run each case. It is kept, as a whole class gets the same."""
        return json.dumps([[c.call, c.uses, c.arguments, c.rules] for c in self.cases])

    def to_json(self) -> dict[str, Any]:
        """It shares the cases' data, which `asdict` would take a long time to copy."""

        def shallow(part: Any) -> dict[str, Any]:
            return {each.name: getattr(part, each.name) for each in fields(part)}

        lists = ("cases", "mistakes", "properties", "extra_cases")
        return shallow(self) | {name: [*map(shallow, getattr(self, name))] for name in lists}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        cases = [CaseSpec(**case) for case in data["cases"]]
        mistakes = [MistakeSpec(**mistake) for mistake in data["mistakes"]]
        properties = [PropertySpec(**each) for each in data.get("properties", [])]
        parts: dict[str, Any] = {"cases": cases, "mistakes": mistakes, "properties": properties}
        parts["extra_cases"] = [CaseSpec(**case) for case in data.get("extra_cases", [])]
        return cls(**data | parts)
