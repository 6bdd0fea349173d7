"""Put a failing case into words that a student can act on."""

from typing import Any

import numpy as np
import pandas as pd

from textcat_utils.checking import results, rules
from textcat_utils.checking.labelled import Labelled, Plot, Table, has_labels
from textcat_utils.checking.outcome import Outcome
from textcat_utils.checking.spec import ANY_ORDER, CaseSpec

MAX_CHARACTERS = 900
WIDTH = 80


def describe_failure(case: CaseSpec, outcome: Outcome) -> list[tuple[str, str]]:
    """Rows of (label, text): the input, what came back, and what was expected."""
    rows = [("call", case.call)]
    for name, value in rules.decoded(case.arguments).items():
        shown = _show_input(value)
        new_line = "\n" if shown.startswith(("np.array", "[", "{")) and "\n" in shown else " "
        rows.append(("input", f"{name} ={new_line}{shown}"))
    got = lay_out(outcome.value) if outcome.kind == "value" else describe_outcome(outcome)
    viewed = (
        bool(case.view) and outcome.kind == "value" and show(outcome.seen) != show(outcome.value)
    )
    rows.append(("got", _cut(got, 3 * WIDTH) if viewed else got))  # the facts below matter more
    if outcome.kind == "error" and outcome.line:
        rows.append(("in line", outcome.line))
        rows += [("where", outcome.where)] if outcome.where else []
    if viewed:
        rows.append(("about it", lay_out(outcome.seen)))
    rows.append(("expected", lay_out(case.expected_value)))
    if ANY_ORDER in case.facts:
        rows.append(("where", "the order doesn't matter"))
    rows += [("but", outcome.broke.replace("`", ""))] if outcome.broke else []
    is_plain = not isinstance(case.expected_value, Labelled | Plot)
    if outcome.kind == "value" and is_plain and len(repr(case.expected_value)) > WIDTH:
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


def lay_out(value: Any) -> str:
    """As `show`, but a matrix gets a line for each row, and a long dict one for each key."""
    if isinstance(value, Table):
        table = pd.DataFrame(
            list(value), index=[*map(str, value.labels)], columns=[*map(str, value.columns)]
        )
        return _cut(table.to_string(max_rows=16, max_cols=8))
    if has_labels(value):
        return _cut(pd.Series(list(value), index=[*map(str, value.labels)]).to_string(max_rows=16))
    if isinstance(value, Plot):
        parts = (f"{part}: {_cut(show(its), 2 * WIDTH)}" for part, its in value.items() if its)
        return "\n".join(parts) or "an empty plot"
    return _cut(_lines(_rounded(value)))


def _lines(value: Any) -> str:
    if isinstance(value, dict) and (
        len(repr(value)) > WIDTH or any(map(_is_matrix, value.values()))
    ):
        items = [_hang(f"{key!r}: ", _lines(item)) for key, item in value.items()]
        return _hang("{", ",\n".join(items)) + "}"
    if _is_matrix(value):
        cells = [[repr(item) for item in row] for row in value]
        widths = [max(map(len, column)) for column in zip(*cells)]
        rows = (f"[{', '.join(map(str.rjust, row, widths))}]" for row in cells)
        return _hang("[", ",\n".join(rows)) + "]"
    nested = isinstance(value, list) and any(isinstance(item, list | dict) for item in value)
    if nested and (len(repr(value)) > WIDTH or any(map(_is_matrix, value))):
        return _hang("[", ",\n".join(map(_lines, value))) + "]"
    return repr(value)


def _is_matrix(value: Any) -> bool:
    return (
        isinstance(value, list)
        and len(value) > 1
        and all(isinstance(row, list) and len(row) == len(value[0]) > 1 for row in value)
        and all(isinstance(item, int | float) for row in value for item in row)
    )


def _hang(first: str, text: str) -> str:
    return first + text.replace("\n", "\n" + " " * len(first))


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
        return f"a sparse {type(value).__name__} of shape {value.shape}\n" + _show_input(
            value.toarray()
        )
    if isinstance(value, np.ndarray):
        items = np.array2string(
            value, separator=", ", precision=12, threshold=100, prefix="np.array("
        )
        usual = value.dtype.kind not in "iuf" or value.dtype.name in ("int64", "float64")
        return _cut(f"np.array({items}" + (")" if usual else f", dtype=np.{value.dtype})"))
    return _cut(_lines(value))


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


def _cut(text: str, most: int = MAX_CHARACTERS) -> str:
    return text if len(text) <= most else text[:most] + " …"
