"""A case's inputs as JSON, with their types kept.

Decoding can run code (a function travels as its source), so it is only for the course's own
data. What students' code returns travels by `results`.
"""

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
        return {"array": [encode(value.ravel().tolist()), value.dtype.name, list(value.shape)]}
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
            return np.array(items, dtype=str if dtype.startswith("str") else dtype).reshape(shape)
        case "series":
            return pd.Series(decode(body[0]), index=decode(body[1]), name=body[2])
        case "frame":
            return pd.DataFrame(decode(body[0]), index=decode(body[1]))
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
