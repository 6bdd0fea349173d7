"""Whatever an answer returns, as plain data: flattened, read back with suspicion, compared."""

import datetime
import math
import numbers
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd

from textcat_utils.checking import plots
from textcat_utils.checking.labelled import (
    PLOT_PARTS,
    PLOT_TEXTS,
    Labelled,
    Plot,
    Table,
    are_positions,
    series_of,
    table_of,
)

MAX_VALUES = 500_000
MAX_DEPTH = 60
PRECISION = {"float16": 2e-3, "float32": 1e-5}  # relative: what a right result can promise


class BadResult(ValueError):
    """A result that is too large or too deep, or data that `flatten` did not write."""


@dataclass(frozen=True, eq=False)
class Opaque:
    """Stands for an object that is not plain data. It is close to nothing."""

    type_name: str

    def __repr__(self) -> str:
        return f"<a {self.type_name}>"


class Rough(float):
    """A number of a type with few digits, which can't be held to more than its `precision`."""

    precision: float


def flatten(value: Any) -> Any:
    """Return JSON for `value`. Tuples, arrays and iterators become lists, and dates become text."""
    budget = MAX_VALUES

    def spend(count: int) -> None:
        nonlocal budget
        budget -= count
        if budget < 0:
            raise BadResult(f"the result holds more than {MAX_VALUES:,} values")

    def walk(item: Any, depth: int) -> Any:
        spend(1)
        if depth > MAX_DEPTH:
            raise BadResult(f"the result is nested more than {MAX_DEPTH} deep")
        if item is None or type(item) in (bool, int, float, str):
            return item
        if isinstance(item, np.bool_):
            return bool(item)
        if isinstance(item, numbers.Integral):
            return int(item)
        if isinstance(item, np.floating) and item.dtype.name in PRECISION:
            return {item.dtype.name: float(item)}
        if isinstance(item, numbers.Real | Decimal):
            return float(item)
        if isinstance(item, numbers.Complex):
            return {"object": "complex number"} if item.imag else walk(item.real, depth)
        if isinstance(item, str):
            return str(item)
        if item is pd.NA or item is pd.NaT:
            return math.nan
        if isinstance(item, datetime.date | np.datetime64):
            return pd.Timestamp(item).isoformat().removesuffix("T00:00:00")
        if isinstance(item, datetime.timedelta | np.timedelta64):
            return str(pd.Timedelta(item))
        if isinstance(item, pd.Period | pd.Interval):
            return str(item)
        if isinstance(item, pd.Series):
            return {"series": [walk(pair, depth + 1) for pair in zip(item.index, item.array)]}
        if isinstance(item, pd.DataFrame):
            spend(item.size)  # before it is taken apart
            spend(-item.size)
            rows = zip(*(column.array for _, column in item.items()))
            return {
                "table": walk([item.index, item.columns, list(rows) or [[]] * len(item)], depth)
            }
        if isinstance(item, Table):
            return {"table": walk([item.labels, item.columns, list(item)], depth)}
        if isinstance(item, Labelled):
            return {"series": [walk(pair, depth + 1) for pair in zip(item.labels, item)]}
        if isinstance(item, Plot):
            return {"plot": walk(dict(item), depth)}
        if hasattr(item, "toarray") and hasattr(item, "shape"):
            spend(size := math.prod(item.shape))  # before it is made dense
            spend(-size)
            item = item.toarray()
        if isinstance(item, pd.Index | pd.api.extensions.ExtensionArray):
            item = item.to_numpy()
        if isinstance(item, np.ndarray):
            spend(item.size)
            if item.dtype.kind == "c" and not item.imag.any():
                item = item.real
            if item.dtype.name in PRECISION:
                return {item.dtype.name: item.tolist()}
            if item.dtype.kind in "mM":  # `tolist` would give nanoseconds
                return walk(list(item) if item.ndim else item[()], depth + 1)
            plain = item.dtype.kind in "biuU" or item.dtype == float
            return item.tolist() if plain else walk(item.tolist(), depth + 1)
        if isinstance(item, Mapping):
            return {"dict": [walk(pair, depth + 1) for pair in item.items()]}
        if isinstance(item, Sequence | Iterator | MappingView):
            return [walk(part, depth + 1) for part in item]  # type: ignore[union-attr]
        if isinstance(item, Set):
            return {"set": sorted((walk(part, depth + 1) for part in item), key=repr)}
        axes = plots.axes_of(item)
        if axes is not None:
            shown = [Plot(plots.read_axes(ax)) for ax in axes]
            return walk(shown[0] if len(shown) == 1 else shown, depth + 1)
        return {"object": type(item).__name__}

    return walk(value, 0)


def restore(data: Any, depth: int = 0) -> Any:
    """The value that `flatten` wrote. Raises `BadResult`, and nothing else, on any other JSON."""
    if depth > 2 * MAX_DEPTH:
        raise BadResult("the result is nested too deep")
    match data:
        case None | bool() | int() | float() | str():
            return data
        case list():
            return [
                item if type(item) in (float, int) else restore(item, depth + 1) for item in data
            ]
        case {"object": str(name)}:
            return Opaque(clipped(name, 40))
        case {"set": list(items)}:
            return {_key(item) for item in restore(items, depth)}
        case {"dict": list(pairs)}:
            return dict(_pairs(pairs, depth))
        case {"series": list(pairs)}:
            entries = _pairs(pairs, depth)
            return series_of([label for label, _ in entries], [item for _, item in entries])
        case {"table": [list(labels), list(columns), list(rows)]}:
            if [isinstance(row, list) and len(row) for row in rows] == [len(columns)] * len(labels):
                labels, columns = ([*map(_key, restore(its, depth))] for its in (labels, columns))
                return table_of(labels, columns, restore(rows, depth))
        case {"plot": {"dict": list(pairs)}}:
            plot = Plot(_pairs(pairs, depth))
            if all(isinstance(plot.get(part), list) for part in PLOT_PARTS) and plot.keys() >= {
                *PLOT_TEXTS
            }:
                return plot
        case {"float16": items} | {"float32": items} if len(data) == 1:
            return _rough(restore(items, depth + 1), PRECISION[next(iter(data))])
    raise BadResult("the result is not plain data")


def clipped(text: str, length: int) -> str:
    """Short, and without the halves of surrogate pairs that JSON allows and no file can store."""
    return text[:length].encode(errors="replace").decode()


def _rough(value: Any, precision: float) -> Any:
    if isinstance(value, list):
        return [_rough(item, precision) for item in value]
    if isinstance(value, float):
        value = Rough(value)
        value.precision = precision
    return value


def _pairs(data: list[Any], depth: int) -> list[tuple[Any, Any]]:
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in data):
        raise BadResult("the result is not plain data")
    return [(_key(key), item) for key, item in restore(data, depth)]


def _key(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(_key(item) for item in value)
    if isinstance(value, set):
        return frozenset(value)
    if isinstance(value, dict):
        raise BadResult("the result is not plain data")
    return value


def close(got: Any, expected: Any, tolerance: float) -> bool:
    """Whether two restored values agree. Numbers may differ by `tolerance`: relatively, or
    absolutely where they are smaller than 1."""
    if type(got) is type(expected) is float and abs(got - expected) <= tolerance:
        return True  # as most are, so they take the shortest way
    if isinstance(expected, int | float):
        return isinstance(got, int | float) and _close_numbers(got, expected, tolerance)
    if isinstance(expected, Labelled):
        return _close_with_labels(got, expected, tolerance)
    if isinstance(expected, Plot):
        return isinstance(got, Plot) and not differing_parts(got, expected, tolerance)
    if isinstance(expected, list):
        return (
            isinstance(got, list)
            and len(got) == len(expected)
            and (got == expected or all(map(close, got, expected, repeat(tolerance))))
        )
    if isinstance(expected, dict):
        if isinstance(got, Labelled) and len(got) == len(expected):
            got = dict(zip(got.labels, got))
        return (
            isinstance(got, dict)
            and got.keys() == expected.keys()
            and all(close(got[key], item, tolerance) for key, item in expected.items())
        )
    return not isinstance(expected, Opaque) and bool(got == expected)


def _close_with_labels(got: Any, expected: Labelled, tolerance: float) -> bool:
    """Compare with a Series or a table. Where it has no labels, any list of its values will do."""
    if isinstance(expected, Table) and not are_positions(expected.columns):
        columns = got.columns if isinstance(got, Table) else []
        if not same_labels(columns, expected.columns, tolerance):
            return False
    if not are_positions(expected.labels):
        if type(got) is dict and not isinstance(expected, Table):
            return len(got) == len(expected) and close(
                got, dict(zip(expected.labels, expected)), tolerance
            )
        if not (isinstance(got, Labelled) and same_labels(got.labels, expected.labels, tolerance)):
            return False
    return isinstance(got, list) and close_cells(list(got), list(expected), tolerance)


def same_labels(got: list[Any], expected: list[Any], tolerance: float) -> bool:
    return close_cells(got, expected, min(tolerance, 1e-9))


def close_cells(got: Any, expected: Any, tolerance: float) -> bool:
    """Compare as `close` does, but take None for NaN, as pandas uses both for a missing value."""
    return close(_missing_as_nan(got), _missing_as_nan(expected), tolerance)


def _missing_as_nan(value: Any) -> Any:
    if type(value) in (list, tuple):
        return [_missing_as_nan(item) for item in value]
    return math.nan if value is None else value


def differing_parts(got: Plot, expected: Plot, tolerance: float) -> list[str]:
    """Name the parts of a plot that are wrong. A text that the right plot lacks is free."""
    parts = [*PLOT_PARTS, *(text for text in PLOT_TEXTS if expected[text])]
    return [part for part in parts if not close(got[part], expected[part], tolerance)]


def _close_numbers(got: float, expected: float, tolerance: float) -> bool:
    if got == expected:
        return True
    try:
        both_nan = math.isnan(got) and math.isnan(expected)
        relative = max(tolerance, got.precision) if isinstance(got, Rough) else tolerance
        return both_nan or math.isclose(got, expected, rel_tol=relative, abs_tol=tolerance)
    except OverflowError:  # an integer too large for a float
        return False
