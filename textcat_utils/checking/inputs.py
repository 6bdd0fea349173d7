"""A case's inputs as JSON, with their types kept.

Decoding can run code (a function travels as its source), so it is only for the course's own
data. What students' code returns travels by `results`.
"""

import datetime
import functools
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd


class Source:
    """A function or class as self-contained source text."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text


def encode(value: Any) -> Any:
    if value is pd.NA or value is pd.NaT:
        return {"missing": "NA" if value is pd.NA else "NaT"}
    if isinstance(value, pd.Timestamp | np.datetime64):
        stamp = pd.Timestamp(value)
        return {"timestamp": [stamp.isoformat(), str(stamp.tz) if stamp.tz else None]}
    if isinstance(value, datetime.date):
        return {"datetime" if isinstance(value, datetime.datetime) else "date": value.isoformat()}
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return {"duration": pd.Timedelta(value).isoformat()}
    if isinstance(value, pd.Period):
        return {"period": [str(value), value.freqstr]}
    if isinstance(value, pd.Interval):
        return {"interval": encode([value.left, value.right, value.closed])}
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [encode(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": encode(list(value))}
    if isinstance(value, set | frozenset):
        return {"set": encode(sorted(value))}
    if isinstance(value, dict):
        return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
    if isinstance(value, np.ndarray):
        items = value.ravel().astype("int64") if value.dtype.kind in "mM" else value.ravel()
        return {"array": [encode(items.tolist()), value.dtype.name, list(value.shape)]}
    if isinstance(value, pd.Series | pd.DataFrame) and not _is_plain(value):
        return _with_types(value)
    if isinstance(value, pd.Series):
        return {"series": [encode(value.tolist()), encode(value.index.tolist()), value.name]}
    if isinstance(value, pd.DataFrame):
        return {"frame": [encode(value.to_dict("list")), encode(value.index.tolist())]}
    if isinstance(value, Source):
        return {"source": [value.name, value.text]}
    if hasattr(value, "tocsr"):
        rows = value.tocsr()
        parts = [rows.data.tolist(), rows.indices.tolist(), rows.indptr.tolist()]
        return {"sparse": [type(rows).__name__, parts, rows.dtype.name, list(rows.shape)]}
    raise TypeError(f"A case cannot hold a {type(value).__name__} as an input.")


def _is_plain(value: Any) -> bool:
    """Say whether pandas makes the same Series or table again from its values and labels alone."""
    types = list(value.dtypes) if value.ndim == 2 else [value.dtype]
    types += [axis.dtype for axis in value.axes]
    if value.empty or any(
        each.name not in ("int64", "float64", "bool", "object", "str") for each in types
    ):
        return False
    return all(axis.names == [None] for axis in value.axes) and (
        value.ndim == 1 or value.columns.is_unique
    )


def _with_types(value: Any) -> Any:
    """Encode a Series or table with its columns' types and its labels' names and levels."""
    axes = [
        [[_typed(axis.get_level_values(n)) for n in range(axis.nlevels)], encode(list(axis.names))]
        for axis in value.axes
    ]
    if value.ndim == 1:
        return {"typed series": [_typed(value), axes, encode(value.name)]}
    return {"typed frame": [[_typed(column) for _, column in value.items()], axes]}


def _typed(values: Any) -> Any:
    kind = values.dtype
    if isinstance(kind, pd.CategoricalDtype):
        return [encode(values.tolist()), [_typed(kind.categories), bool(kind.ordered)]]
    return [encode(values.tolist()), str(kind)]


def _index_of(items: Any, kind: Any) -> Any:
    if isinstance(kind, list):
        kind = pd.CategoricalDtype(_index_of(*kind[0]), ordered=kind[1])
    return pd.Index(decode(items), dtype=kind, tupleize_cols=False)


def _axis_of(levels: Any, names: Any) -> Any:
    parts = [_index_of(*level) for level in levels]
    axis = parts[0] if len(parts) == 1 else pd.MultiIndex.from_arrays(parts)
    return axis.set_names(decode(names))


def is_source(data: Any) -> bool:
    return isinstance(data, dict) and "source" in data


def decode(data: Any) -> Any:
    """A fresh value on every call, so an answer that changes its arguments harms nothing."""
    if isinstance(data, list):
        return [decode(item) if isinstance(item, list | dict) else item for item in data]
    if not isinstance(data, dict):
        return data
    [(tag, body)] = data.items()
    match tag:
        case "tuple":
            return tuple(decode(body))
        case "set":
            return set(decode(body))
        case "dict":
            return {decode(key): decode(item) for key, item in body}
        case "array":
            items, dtype, shape = body
            if dtype == "object":
                items = decode(items)
            return np.array(items, dtype=str if dtype.startswith("str") else dtype).reshape(shape)
        case "series":
            return pd.Series(decode(body[0]), index=decode(body[1]), name=body[2])
        case "frame":
            return pd.DataFrame(decode(body[0]), index=decode(body[1]))
        case "typed series":
            values, [rows], name = body
            return pd.Series(_index_of(*values), index=_axis_of(*rows), name=decode(name))
        case "typed frame":
            columns, (rows, names) = body
            values = {number: _index_of(*column) for number, column in enumerate(columns)}
            table = pd.DataFrame(values, index=range(len(_axis_of(*rows))))
            return table.set_axis(_axis_of(*rows)).set_axis(_axis_of(*names), axis="columns")
        case "missing":
            return pd.NA if body == "NA" else pd.NaT
        case "timestamp":
            stamp, zone = pd.Timestamp(body[0]), body[1]
            return stamp.tz_convert(zone) if zone else stamp
        case "datetime":
            return datetime.datetime.fromisoformat(body)
        case "date":
            return datetime.date.fromisoformat(body)
        case "duration":
            return pd.Timedelta(body)
        case "period":
            return pd.Period(*body)
        case "interval":
            return pd.Interval(*decode(body))
        case "source":
            namespace: dict[str, Any] = {}
            exec(_compiled(body[1]), namespace)
            return namespace[body[0]]
        case "sparse":
            import scipy.sparse

            kind, parts, dtype, shape = body
            return getattr(scipy.sparse, kind)(tuple(parts), shape=tuple(shape), dtype=dtype)
    raise ValueError(f"Unknown kind of input: {tag}")


@functools.cache
def _compiled(text: str) -> CodeType:
    return compile(text, "<course>", "exec")
