"""What one case gave, read with suspicion from the reply of `probe.run_case`."""

import warnings
from dataclasses import dataclass, field
from typing import Any, Literal

from textcat_utils.checking import inputs, results, rules
from textcat_utils.checking.labelled import in_any_order
from textcat_utils.checking.spec import ANY_ORDER, CaseSpec

MISSHAPEN = results.Opaque("result of another form than the exercise asks for")


@dataclass
class Outcome:
    kind: Literal["value", "error", "unwritten"]
    value: Any = None  # as returned
    seen: Any = None  # after the case's view: this is what is compared
    name: str = ""  # the error's type, or the unwritten name
    message: str = ""
    line: str = ""
    where: str = ""  # what the names on that line held
    callers: list[str] = field(default_factory=list)  # the lines that led to it, inmost first
    broke: str = ""  # a rule of the task, in our own words
    warnings: list[tuple[str, str]] = field(default_factory=list)  # NumPy's, each with its line


class Trial:
    """A case and its outcome."""

    def __init__(self, case: CaseSpec, outcome: Outcome, tolerance: float) -> None:
        self.case, self.outcome = case, outcome
        self.agrees = outcome.kind == "value" and results.close(
            outcome.seen, case.expected_value, tolerance
        )
        self.passed = self.agrees and not outcome.broke


def read_outcome(case: CaseSpec, reply: Any) -> Outcome:
    match reply:
        case {"unwritten": str(name)}:
            return Outcome("unwritten", name=results.clipped(name, 80))
        case {"error": str(name), "message": str(message), "line": str(line)}:
            where = reply.get("where")
            return Outcome(
                "error",
                name=results.clipped(name, 80),
                message=results.clipped(message, 300),
                line=results.clipped(line, 200),
                where=results.clipped(where, 400) if isinstance(where, str) else "",
                callers=[results.clipped(str(each), 200) for each in _few(reply.get("callers"))],
            )
        case {"value": data}:
            try:
                value = results.restore(data)
            except results.BadResult as error:
                return Outcome("error", name="BadResult", message=str(error))
            seen = value if case.view is None else _view(case, value)
            if ANY_ORDER in case.facts:
                seen = in_any_order(seen, by_label=case.facts[ANY_ORDER] == "label")
            return Outcome("value", value, seen, broke=_broke(case, reply), warnings=_warned(reply))
    return Outcome("error", name="BadResult", message="the reply is not a result")


def apply(function: Any, case: CaseSpec, value: Any) -> Any:
    """Call an encoded view or property on a result, with the arguments and facts that it names."""
    function = inputs.decode(function)
    wanted = function.__code__.co_varnames[1 : function.__code__.co_argcount]
    known = case.arguments | case.facts
    with warnings.catch_warnings(action="ignore"):
        return function(value, **{name: inputs.decode(known[name]) for name in wanted})


def _view(case: CaseSpec, value: Any) -> Any:
    try:
        return results.restore(results.flatten(apply(case.view, case, value)))
    except Exception:  # a view is written for results of the right form, and this is not one
        return MISSHAPEN


def _broke(case: CaseSpec, reply: dict[str, Any]) -> str:
    match reply.get("broke"):
        case [str(rule), str(name)] if rule in rules.MESSAGES and name in case.arguments:
            return rules.MESSAGES[rule].format(name)
    return ""


def _few(items: Any) -> list[Any]:
    return items[:10] if isinstance(items, list) else []


def _warned(reply: dict[str, Any]) -> list[tuple[str, str]]:
    return [
        (str(pair[0]), results.clipped(str(pair[1]), 200))
        for pair in _few(reply.get("warnings"))
        if isinstance(pair, list) and len(pair) == 2
    ]
