"""Tell, inside a lesson's kernel, which variables a reader could not copy from a page."""

import inspect
import sys
from collections.abc import Sized
from typing import Any

MOST_ITEMS = 20


def print_long_values(names: list[str], variables: dict[str, Any]) -> None:
    """Print those of `names` that hold no fixed answer: much data, a model, a figure or code."""
    sys.stdout.write(" ".join(name for name in names if _is_long(variables.get(name))))


def _is_long(value: Any) -> bool:
    if inspect.isfunction(value):  # one that takes no argument stands for its result
        return bool(inspect.signature(value).parameters)
    if callable(value) or inspect.ismodule(value):
        return True
    if type(value).__module__.startswith("matplotlib"):
        return True
    if hasattr(value, "shape"):
        return bool(value.size > MOST_ITEMS)
    if isinstance(value, Sized) and not isinstance(value, str) and len(value) > MOST_ITEMS:
        return True
    return hasattr(value, "fit") or hasattr(value, "predict")
