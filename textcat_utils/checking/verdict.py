"""From the outcomes of an exercise's cases to a share of the marks and a diagnosis."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from textcat_utils.checking import inputs, probe, results
from textcat_utils.checking.spec import CaseSpec, MistakeSpec, Spec

NO_RETURN = MistakeSpec(
    "no-return",
    "Your function gives back None. End it with `return`: printing a result does not return it.",
    names=[],
    differs=[],
)


@dataclass
class Outcome:
    """What one case gave."""

    kind: Literal["value", "error", "unwritten"]
    value: Any = None  # as returned
    seen: Any = None  # after the case's view: this is what is compared
    name: str = ""  # the error's type, or the unwritten name
    message: str = ""
    line: str = ""


@dataclass
class Verdict:
    state: Literal["right", "wrong", "not attempted"]
    share: float  # of the exercise's marks, 0 to 1
    failed_groups: list[str] = field(default_factory=list)
    mistakes: list[MistakeSpec] = field(default_factory=list)
    failure: tuple[CaseSpec, Outcome] | None = None  # the smallest public case that fails


def judge_namespace(spec: Spec, namespace: Mapping[str, Any]) -> Verdict:
    """Run and judge in one process, for code that is the user's own."""
    replies = [probe.run_case(c.call, c.uses, c.arguments, namespace) for c in spec.cases]
    return judge(spec, replies)


def judge(spec: Spec, replies: list[Any]) -> Verdict:
    """Judge one reply of `run_case` per case. The replies may be any JSON at all."""
    outcomes = [read_outcome(case, reply) for case, reply in zip(spec.cases, replies, strict=True)]
    failing = {
        index
        for index, (case, outcome) in enumerate(zip(spec.cases, outcomes))
        if outcome.kind != "value"
        or not results.close(outcome.seen, case.expected_value, spec.tolerance)
    }
    if not failing:
        return Verdict("right", 1.0)
    if all(outcome.kind == "unwritten" and outcome.name in spec.names for outcome in outcomes):
        return Verdict("not attempted", 0.0, list(spec.shares))
    failed = {spec.cases[index].group for index in failing}
    public = [(spec.cases[i], outcomes[i]) for i in sorted(failing) if not spec.cases[i].hidden]
    return Verdict(
        "wrong",
        share=sum(share for group, share in spec.shares.items() if group not in failed),
        failed_groups=[group for group in spec.shares if group in failed],
        mistakes=_recognise(spec, outcomes, failing),
        failure=min(public, key=_size, default=None),
    )


def read_outcome(case: CaseSpec, reply: Any) -> Outcome:
    match reply:
        case {"unwritten": str(name)}:
            return Outcome("unwritten", name=results.clipped(name, 80))
        case {"error": str(name), "message": str(message), "line": str(line)}:
            return Outcome(
                "error",
                name=results.clipped(name, 80),
                message=results.clipped(message, 300),
                line=results.clipped(line, 200),
            )
        case {"value": data}:
            try:
                value = results.restore(data)
            except results.BadResult as error:
                return Outcome("error", name="BadResult", message=str(error))
            return Outcome("value", value, value if case.view is None else _view(case, value))
    return Outcome("error", name="BadResult", message="the reply is not a result")


def _view(case: CaseSpec, value: Any) -> Any:
    view = inputs.decode(case.view)
    wanted = view.__code__.co_varnames[1 : view.__code__.co_argcount]
    known = case.arguments | case.facts
    given = {name: inputs.decode(known[name]) for name in wanted}
    try:
        with warnings.catch_warnings(action="ignore"):
            return results.restore(results.flatten(view(value, **given)))
    except Exception:  # a view is written for results of the right form, and this is not one
        return results.Opaque("result of another form than the exercise asks for")


def _recognise(spec: Spec, outcomes: list[Outcome], failing: set[int]) -> list[MistakeSpec]:
    """The known mistakes that give these very outcomes. Rivals for the same cases cancel out."""
    matches: list[tuple[MistakeSpec, set[int]]] = []
    for mistake in spec.mistakes:
        about = {i for i, case in enumerate(spec.cases) if set(case.uses) & set(mistake.names)}
        if {index for index, _ in mistake.differs} == failing & about and all(
            _same(outcomes[index], theirs, spec.tolerance) for index, theirs in mistake.differs
        ):
            matches.append((mistake, failing & about))
    named = {
        mistake.id: mistake
        for mistake, cases in matches
        if cases and not any(rival.id != mistake.id and cases & its for rival, its in matches)
    }
    attempted = [outcomes[index] for index in failing if outcomes[index].kind != "unwritten"]
    if (
        attempted
        and not spec.concealed
        and all(outcome.kind == "value" and outcome.value is None for outcome in attempted)
    ):
        whole_function = any(
            all(i in failing for i, case in enumerate(spec.cases) if name in case.uses)
            for name in spec.names
        )
        if whole_function:
            return [NO_RETURN]
    return list(named.values())


def _same(outcome: Outcome, stored: dict[str, Any], tolerance: float) -> bool:
    if "error" in stored:
        return outcome.kind == "error" and outcome.name == stored["error"]
    theirs = results.restore(stored["value"])
    return outcome.kind == "value" and results.close(outcome.seen, theirs, tolerance)


def _size(failure: tuple[CaseSpec, Outcome]) -> tuple[bool, int]:
    case, outcome = failure
    return outcome.kind == "unwritten", len(case.call) + len(json.dumps(case.arguments))
