"""The layer that says how a table, a Series or a plot is wrong, in its own terms.

It quotes only the right result's labels, which `check` shows anyway, and nothing of the student's.
"""

from typing import Any

from textcat_utils.checking.diagnosis.remark import Remark, listed
from textcat_utils.checking.diagnosis.values import kind_of
from textcat_utils.checking.labelled import (
    Labelled,
    Plot,
    Table,
    are_positions,
    has_labels,
    sort_key,
)
from textcat_utils.checking.outcome import Trial
from textcat_utils.checking.results import close, close_cells, differing_parts, same_labels


def labelled_remark(trial: Trial, tolerance: float) -> Remark | None:
    text = _difference(trial.outcome.seen, trial.case.expected_value, tolerance)
    return Remark(text) if text else None


def _difference(got: Any, right: Any, tolerance: float) -> str:
    if isinstance(right, Table):
        return _of_table(got, right, tolerance)
    if isinstance(right, Plot):
        return _of_plot(got, right, tolerance)
    if has_labels(right):
        return _of_series(got, right, tolerance)
    if type(right) is list and right and all(isinstance(each, Plot) for each in right):
        if type(got) is not list or len(got) != len(right):
            return f"The figure should have {len(right)} plots."
        for number, (theirs, ours) in enumerate(zip(got, right), 1):
            if not close(theirs, ours, tolerance):
                return f"Look at plot {number}. {_of_plot(theirs, ours, tolerance)}"
    return ""


def _of_table(got: Any, right: Table, tolerance: float) -> str:
    if not isinstance(got, Table):
        return f"The task asks for a DataFrame, and your result is {kind_of(got)}."
    if not are_positions(right.columns) and not same_labels(got.columns, right.columns, tolerance):
        if _same_set(got.labels, right.columns) and _same_set(got.columns, right.labels):
            return "Your table has its rows and columns the other way round."
        if got.columns[1:] == right.columns and has_labels(right) and not has_labels(got):
            return "Your table's first column should be its index, the labels of the rows."
        return _of_labels("table", "column", got.columns, right.columns)
    if len(got.columns) != len(right.columns):
        return f"Your table should have {_count(len(right.columns), 'column')}."
    rows = _of_rows("table", "row", got, right, tolerance)
    if rows:
        return rows
    wrong = [
        (right.labels[row], right.columns[column])
        for row in range(len(right))
        for column in range(len(right.columns))
        if not close_cells(got[row][column], right[row][column], tolerance)
    ]
    if len(wrong) == 1:
        return f"One cell of your table is wrong: in row `{wrong[0][0]}`, column `{wrong[0][1]}`."
    columns = list(dict.fromkeys(column for _, column in wrong))
    where = f"{'column' if len(columns) == 1 else 'columns'} {_names(columns)}"
    return f"Your table has the right labels, but {len(wrong)} wrong cells, in the {where}."


def _of_series(got: Any, right: Labelled, tolerance: float) -> str:
    if isinstance(got, Table) or not isinstance(got, Labelled):
        if isinstance(got, dict):
            return ""
        return f"The task asks for a Series with labels, and your result is {kind_of(got)}."
    labels = _of_rows("Series", "label", got, right, tolerance)
    if labels:
        return labels
    wrong = [
        label
        for label, theirs, ours in zip(right.labels, got, right)
        if not close_cells(theirs, ours, tolerance)
    ]
    if len(wrong) == len(right) > 1:
        return ""  # the other layers may find what they have in common
    return f"Your Series has the right labels, but a wrong value at {_names(wrong)}."


def _of_rows(whole: str, part: str, got: Labelled, right: Labelled, tolerance: float) -> str:
    """Say how the rows differ, or return "" if only the values in them do."""
    same_values = close_cells(list(got), list(right), tolerance)
    if has_labels(right) and not same_labels(got.labels, right.labels, tolerance):
        if same_values and not has_labels(got):
            return f"Your {whole} has the right values, but has lost its index, their labels."
        if same_values:
            return f"Your {whole} has the right values, but under the wrong labels."
        return _of_labels(whole, part, got.labels, right.labels)
    if len(got) != len(right):
        amount = "few" if len(got) < len(right) else "many"
        return f"Your {whole} has too {amount} rows. It should have {len(right)}."
    shuffled = close_cells(sorted(got, key=sort_key), sorted(right, key=sort_key), tolerance)
    if shuffled and not has_labels(right):
        return f"Your {whole} has the right rows, but in another order."
    return ""


def _of_labels(whole: str, part: str, got: list[Any], right: list[Any]) -> str:
    if _same_set(got, right):
        return f"Your {whole} has the right {part}s, but in another order."
    missing = [label for label in right if label not in got]
    extra = len(got) - len(right) + len(missing)
    said = []
    if missing:
        said.append(f"lacks the {part}{'s' * (len(missing) > 1)} {_names(missing)}")
    if extra > 0:
        said.append(f"has {_count(extra, part)} that it should not have")
    return f"Your {whole} {', and '.join(said)}." if said else ""


def _of_plot(got: Any, right: Plot, tolerance: float) -> str:
    if not isinstance(got, Plot):
        return f"The task asks for one plot, and your result is {kind_of(got)}."
    said = []
    for part in differing_parts(got, right, tolerance):
        theirs, ours = got[part], right[part]
        if isinstance(ours, str) or part == "legend":
            text = ours if isinstance(ours, str) else "”, “".join(ours)
            how = f"has another {part}" if theirs else f"has no {part}"
            said.append(f"Your plot {how}. It should read “{text}”.")
        elif not ours:
            said.append(f"Your plot has {part}, and the task asks for none.")
        elif len(theirs) != len(ours):
            amount = "no" if not theirs else "too few" if len(theirs) < len(ours) else "too many"
            said.append(f"Your plot has {amount} {part}. It should have {len(ours)}.")
        else:
            said.append(_of_drawn(part, theirs, ours, tolerance))
    return " ".join(said)


def _of_drawn(part: str, theirs: list[Any], ours: list[Any], tolerance: float) -> str:
    if part == "images":
        return "Your plot's image shows other values."
    if part == "lines":
        theirs, ours = ([point for line in lines for point in line] for lines in (theirs, ours))
    if len(theirs) != len(ours):
        return f"Your plot's lines go through other points. There should be {len(ours)} in all."
    if close(sorted(theirs, key=sort_key), sorted(ours, key=sort_key), tolerance):
        return f"Your plot's {part} have the right values, but in another order."
    swapped = sorted(([y, x] for x, y in theirs), key=sort_key)
    if close(swapped, sorted(ours, key=sort_key), tolerance):
        return "Your plot has x and y the other way round."
    names = ("places", "heights") if part == "bars" else ("x values", "y values")
    wrong = [
        name
        for place, name in enumerate(names)
        if not close([each[place] for each in theirs], [each[place] for each in ours], tolerance)
    ]
    return f"Your plot's {part} have the wrong {listed(wrong)}."


def _same_set(got: list[Any], right: list[Any]) -> bool:
    return same_labels(sorted(got, key=sort_key), sorted(right, key=sort_key), 0)


def _names(labels: list[Any]) -> str:
    shown = [f"`{label}`" for label in labels[:4]]
    return listed(shown + [f"{len(labels) - 4} more"] if labels[4:] else shown)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
