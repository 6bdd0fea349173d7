"""Ways to look at restored results."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from textcat_utils.checking.labelled import Plot, Table
from textcat_utils.checking.results import Opaque
from textcat_utils.checking.spec import CaseSpec


def numbers_in(value: Any) -> Iterator[float]:
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from numbers_in(item)
    elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 1e300):
        yield value


def as_array(value: Any) -> np.ndarray | None:
    """If it is a number, or numbers in a regular shape. A dict's come in the order of its keys."""
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value, key=repr)]
    try:
        array = np.array(value)
    except ValueError:
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def kind_of(value: Any) -> str:
    kinds: list[tuple[Any, str]] = [
        (bool, "True or False"),
        (int | float, "a single number"),
        (str, "a string"),
        (Table, "a DataFrame"),
        (Plot, "a plot"),
        (list, "a list or an array"),
        (dict, "a dict"),
        (set, "a set"),
        (Opaque, "an object of another kind, such as a generator or a model"),
    ]
    return next((words for kind, words in kinds if isinstance(value, kind)), "None")


def is_telling(case: CaseSpec) -> bool:
    """Say whether a wrong program is unlikely to hit a case's result by luck."""
    return case.view is None and is_hard_to_guess(case.expected_value)


def is_hard_to_guess(value: Any) -> bool:
    """Say whether a value holds an unusual number. Many programs give 0, 4/7 or `[2, 0, 1]`."""
    numbers = {number for number in numbers_in(value) if math.isfinite(number)}
    unusual = any(abs(n - Fraction(n).limit_denominator(100)) > 1e-9 for n in numbers)
    return unusual or len(numbers) > 5
