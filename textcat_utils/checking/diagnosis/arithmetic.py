"""How wrong numbers follow from the right ones: a factor, an offset, a logarithm, a rounding."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

Arrays = list[tuple[np.ndarray, np.ndarray, dict[str, Any]]]  # got, wanted, the case's arguments

NEAR = 2e-3
BASES = "Books differ on the base, so use the one in the task"
FUNCTIONS: dict[str, Callable[[np.ndarray], Any]] = {
    "has the wrong sign": np.negative,
    "has lost its minus signs": np.abs,
    "is 1 minus the expected value": lambda x: 1 - x,
    "is 100 times the expected value. A percentage has this effect": lambda x: 100 * x,
    "is a hundredth of the expected value": lambda x: x / 100,
    "is twice the expected value": lambda x: 2 * x,
    "is half of the expected value": lambda x: x / 2,
    f"is what natural logarithms give, in place of base 2. {BASES}": lambda x: x * math.log(2),
    f"is what logarithms to base 2 give, in place of natural ones. {BASES}": lambda x: (
        x / math.log(2)
    ),
    f"is what logarithms to base 10 give, in place of base 2. {BASES}": lambda x: x * math.log10(2),
    f"is what logarithms to base 10 give, in place of natural ones. {BASES}": lambda x: (
        x / math.log(10)
    ),
    "is too large by exactly 1": lambda x: x + 1,
    "is too small by exactly 1": lambda x: x - 1,
    "is the logarithm of the expected value": np.log,
    "is the logarithm, to base 2, of the expected value": np.log2,
    "is e to the power of the expected value": np.exp,
    "is the square of the expected value": np.square,
    "is the square root of the expected value": np.sqrt,
    "is 1 over the expected value": lambda x: 1 / x,
    "keeps only the sign of the expected value": np.sign,
    "keeps only whether the expected value is above 0": lambda x: x > 0,
    "is 0 where the expected value is negative": lambda x: np.maximum(x, 0),
    "is capped at 1, which the task does not ask for": lambda x: np.minimum(x, 1),
    "is cut down to whole numbers, as `//`, `int` or an array of integers would do": np.trunc,
    "is rounded down to whole numbers, as `//` would do": np.floor,
}


def arithmetic_relation(arrays: Arrays, tolerance: float) -> str:
    got, wanted = _joined(arrays)
    off = ~np.isclose(got, wanted, rtol=tolerance, atol=tolerance)
    variety = len(set(wanted[off].round(9)))  # one number is related to another in many ways
    if np.isnan(got).any() or not off.any():
        return ""

    def fits(values: Any, loose: float = 0) -> bool:
        return bool(
            np.allclose(got, values, rtol=max(tolerance, loose), atol=max(tolerance, loose))
        )

    if variety > 1 and len(set(got)) == 1 and len(got) > 2:
        return "is always 0" if got[0] == 0 else "is always the same number"
    for places in range(6):
        if np.allclose(got, wanted.round(places), rtol=0, atol=1e-12) and (
            variety > 1 or places > 1
        ):
            return "is rounded. Return it with all its digits"
    for words, function in FUNCTIONS.items() if variety > 1 else ():
        if fits(function(wanted)):
            return words
    for name, amounts in _quantities(arrays) if variety > 1 else ():
        for words, values in {
            f"is the expected value multiplied by {name}": wanted * amounts,
            f"is the expected value divided by {name}": wanted / amounts,
            f"is too large by {name}": wanted + amounts,
            f"is too small by {name}": wanted - amounts,
        }.items():
            if fits(values):
                return words
    # A tiny number can be near the right one, and still be three times as large.
    if fits(wanted, NEAR) and np.all(np.isclose(got, wanted, rtol=0.1) | ~off | (wanted == 0)):
        return (
            "is very close, but not close enough. Do you round, add a small number for safety, or "
            "use a formula that is slightly different from the task's?"
        )
    return _pattern(arrays, variety) or _where(got[off], wanted[off], wanted[~off])


def _joined(arrays: Arrays) -> tuple[np.ndarray, np.ndarray]:
    return np.hstack([a.ravel() for a, _, _ in arrays]), np.hstack(
        [b.ravel() for _, b, _ in arrays]
    )


def _quantities(arrays: Arrays) -> Iterator[tuple[str, np.ndarray]]:
    """Numbers that every case's arguments offer, each repeated for every number of its result."""
    offers = [dict(_offered(arguments)) for _, _, arguments in arrays]
    for name in offers[0]:
        if all(name in offer for offer in offers):
            yield name, np.repeat([offer[name] for offer in offers], [a.size for a, _, _ in arrays])


def _offered(arguments: dict[str, Any]) -> Iterator[tuple[str, float]]:
    for name, value in arguments.items():
        if isinstance(value, int | float):
            yield f"`{name}`", value
        elif len(shape := getattr(value, "shape", ())) == 2:
            yield f"the number of rows of `{name}`", value.shape[0]
            yield f"the number of columns of `{name}`", value.shape[1]
        elif isinstance(value, list | tuple | dict | np.ndarray):
            size = len(value) if shape or not isinstance(value, np.ndarray) else 0
            yield f"the number of items in `{name}`", size
            yield f"the root of the number of items in `{name}`", math.sqrt(size)
            if isinstance(value, np.ndarray) and value.dtype.kind == "f":
                yield f"the norm of `{name}`", float(np.linalg.norm(value))


def _pattern(arrays: Arrays, variety: int) -> str:
    """A factor or an offset that we have no name for."""
    got, wanted = _joined(arrays)
    stretches: dict[str, list[tuple[np.ndarray, np.ndarray]]] = {
        "in every case": [(got, wanted)],
        "for all the numbers of one case": [(a.ravel(), b.ravel()) for a, b, _ in arrays],
    }
    if all(a.ndim == 2 for a, _, _ in arrays):
        stretches["for all the numbers of one row"] = [
            row for a, b, _ in arrays for row in zip(a, b)
        ]
        stretches["for all the numbers of one column"] = [
            row for a, b, _ in arrays for row in zip(a.T, b.T)
        ]
    for where, runs in stretches.items() if variety > 2 else ():
        for what, gaps in {
            "factor": [(a / b)[(a != 0) | (b != 0)] for a, b in runs],
            "amount": [a - b for a, b in runs],
        }.items():
            even = all(np.isfinite(gap).all() and np.allclose(gap, gap[:1], atol=0) for gap in gaps)
            evidence = sum(len(set(b[b != 0])) - 1 for a, b in runs if a.any() and b.any())
            even = even and (what == "amount" or all(gap.all() for gap in gaps))
            if even and evidence > 1:
                how = "multiplied by" if what == "factor" else "plus"
                return f"is the expected one {how} a number, which is the same {where}"
    return ""


def _where(got: np.ndarray, wanted: np.ndarray, right: np.ndarray) -> str:
    """Which numbers are wrong. `right` holds the others."""
    if len(set(right)) < 3:
        return ""
    places: dict[str, Callable[[np.ndarray], Any]] = {
        "the expected value is 0": lambda x: x == 0,
        "the expected value is infinite": np.isinf,
        "the expected value is negative": lambda x: x < 0,
    }
    for words, inside in places.items():
        if inside(wanted).all() and not inside(right).any():
            return f"differs only where {words}"
    if not got.any():
        return "has a 0 in some places that should have another value, and is otherwise right"
    return ""
