"""Put a failing case into words that a student can act on."""

from typing import Any

import numpy as np
import pandas as pd

from textcat_utils.checking import inputs, results
from textcat_utils.checking.spec import CaseSpec
from textcat_utils.checking.verdict import Outcome

MAX_CHARACTERS = 700


def describe_failure(case: CaseSpec, outcome: Outcome) -> list[tuple[str, str]]:
    """Rows of (label, text): the input, what came back, and what was expected."""
    arguments = {name: inputs.decode(data) for name, data in case.arguments.items()}
    rows = [("call", case.call)]
    for name, value in arguments.items():
        shown = _show_input(value)
        new_line = "\n" if shown.startswith("np.array") and "\n" in shown else " "
        rows.append(("input", f"{name} ={new_line}{shown}"))
    rows.append(("got", describe_outcome(outcome)))
    if outcome.kind == "error" and outcome.line:
        rows.append(("in line", outcome.line))
    if outcome.kind == "value" and show(outcome.seen) != show(outcome.value):
        rows.append(("which gives", show(outcome.seen)))
    rows.append(("expected", show(case.expected_value)))
    if outcome.kind == "value" and len(repr(case.expected_value)) > 80:
        place = _first_difference(outcome.seen, case.expected_value)
        rows += [("differs at", place)] if place else []
    return rows


def describe_outcome(outcome: Outcome) -> str:
    if outcome.kind == "error":
        return f"{outcome.name}: {outcome.message}"
    if outcome.kind == "unwritten":
        return f"nothing, because {outcome.name} is not written yet"
    return show(outcome.value)


def show(value: Any) -> str:
    return _cut(repr(_rounded(value)))


def _rounded(value: Any) -> Any:
    if isinstance(value, float):
        return float(f"{value:.7g}")
    if isinstance(value, list):
        return [_rounded(item) for item in value[:MAX_CHARACTERS]]
    if isinstance(value, dict):
        return {key: _rounded(value[key]) for key in sorted(value, key=repr)}
    return value


def _show_input(value: Any) -> str:
    if callable(value):
        return f"a helper of ours. {' '.join((value.__doc__ or '').split())}"
    if isinstance(value, pd.DataFrame):
        return "a DataFrame\n" + _cut(value.to_string(max_rows=16, max_cols=8))
    if isinstance(value, pd.Series):
        return _cut(f"pd.Series({value.tolist()}, index={value.index.tolist()})")
    if hasattr(value, "toarray"):
        return f"a sparse matrix of shape {value.shape}\n" + _show_input(value.toarray())
    if isinstance(value, np.ndarray):
        items = np.array2string(value, separator=", ", threshold=100, prefix="np.array(")
        return _cut(f"np.array({items})")
    return _cut(repr(value))


def _first_difference(got: Any, expected: Any, path: str = "") -> str:
    """Where two long results part, such as "[3]['oil']: got 2, expected 1"."""
    steps: list[Any] = []
    if isinstance(got, list) and isinstance(expected, list):
        if len(got) != len(expected):
            return f"{path or 'length'}: got {len(got)} items, expected {len(expected)}"
        steps = list(range(len(got)))
    elif isinstance(got, dict) and isinstance(expected, dict) and got.keys() == expected.keys():
        steps = list(expected)
    for step in steps:
        if not results.close(got[step], expected[step], 1e-6):
            return _first_difference(got[step], expected[step], f"{path}[{step!r}]")
    return f"{path}: got {show(got)}, expected {show(expected)}" if path else ""


def _cut(text: str) -> str:
    return text if len(text) <= MAX_CHARACTERS else text[:MAX_CHARACTERS] + " …"
