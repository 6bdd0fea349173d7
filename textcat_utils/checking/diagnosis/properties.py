"""The layer for what every right result obeys: as its author states, or as the cases show."""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from textcat_utils.checking.diagnosis.remark import Remark
from textcat_utils.checking.diagnosis.values import as_array
from textcat_utils.checking.outcome import Trial, apply
from textcat_utils.checking.spec import Spec

ENOUGH = 6  # different numbers, so that the right results don't share a trait by chance
SLACK = 1e-5


def _is_one(values: Any) -> bool:
    return bool(np.allclose(values, 1, atol=SLACK))


def _unit_rows(array: np.ndarray) -> bool:
    lengths = np.linalg.norm(array, axis=-1)
    return _is_one(lengths[lengths != 0] if array.ndim > 1 else lengths)


# What all the expected results do, and what to say of a result that doesn't.
SHOWN: list[tuple[Callable[[np.ndarray], Any], str]] = [
    (lambda a: a.ndim == 1 and _is_one(a.sum()), "Your numbers don't add up to 1"),
    (lambda a: a.ndim == 2 and _is_one(a.sum(axis=1)), "A row of your result doesn't add up to 1"),
    (lambda a: a.ndim == 1 and _unit_rows(a), "Your vector doesn't have norm 1"),
    (lambda a: a.ndim == 2 and _unit_rows(a), "A row of your result doesn't have norm 1"),
    (lambda a: np.allclose(a, a.round(), rtol=0), "Your result has a number that is not whole"),
    (lambda a: (a >= -SLACK).all(), "Your result has a negative number"),
]


def stated_remark(spec: Spec, name: str, wrong: Trial) -> Remark | None:
    for stated in spec.properties:
        with contextlib.suppress(Exception):  # it is written for results of the right form
            if stated.name == name and not apply(stated.holds, wrong.case, wrong.outcome.value):
                return Remark(stated.message)
    return None


def shown_remark(trials: list[Trial], wrong: Trial) -> Remark | None:
    right = [as_array(trial.case.expected_value) for trial in trials]
    arrays = [array for array in right if array is not None]
    if len(arrays) < len(right) or len({n for array in arrays for n in array.flat}) < ENOUGH:
        return None
    theirs = as_array(wrong.outcome.seen)
    if theirs is None or theirs.ndim != arrays[0].ndim or np.isnan(theirs).any():
        return None
    for holds, words in SHOWN:
        if all(map(holds, arrays)) and not holds(theirs):
            return Remark(f"{words}, unlike the expected results.")
    return None
