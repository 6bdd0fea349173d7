"""The layer for an answer that fails on just those inputs that have some trait."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from textcat_utils.checking import rules
from textcat_utils.checking.diagnosis.remark import Remark
from textcat_utils.checking.diagnosis.values import as_array
from textcat_utils.checking.outcome import Trial

# How many ways there must be to choose the failing cases, so that a match is no mere chance. A size
# has more chances to match, and any drawn case is likely to have the commonplace traits.
ODDS, LONG_ODDS = 5, 15
COMMONPLACE = ("holds a negative number", "has equal values")


def trait_remarks(trials: list[Trial], *, by_group: bool) -> list[Remark]:
    """With `by_group`, the author's name for the failing cases will do if no trait fits."""
    if trait := _trait(trials):
        return [Remark(f"The public cases that fail are just those in which {trait}.")]
    groups = {trial.case.group for trial in trials if not trial.agrees}
    if (
        by_group
        and len(groups) == 1
        and all(t.agrees == (t.case.group not in groups) for t in trials)
        and any(t.agrees for t in trials)
    ):
        return [Remark(f"The public cases that fail are just those of one kind: {groups.pop()}.")]
    return []


def _trait(trials: list[Trial]) -> str:
    failing = [not trial.agrees for trial in trials]
    odds = math.comb(len(trials), sum(failing))
    if odds < ODDS or any(trial.case.function is None for trial in trials if not trial.agrees):
        return ""
    given = [rules.decoded(trial.case.arguments) for trial in trials]
    traits = [dict.fromkeys(t for item in each.items() for t in _traits(*item)) for each in given]
    for trait in traits[failing.index(True)]:
        needed = LONG_ODDS**2 if trait.endswith(COMMONPLACE) else ODDS
        if odds >= needed and [trait in its for its in traits] == failing:
            return trait
    sizes = [dict(size for item in each.items() for size in _sizes(*item)) for each in given]
    for words in sizes[0] if odds >= LONG_ODDS else ():
        if all(words in its for its in sizes):
            most = max(its[words] for its, fails in zip(sizes, failing) if not fails)
            # Code that is right only for one of something may be wrong in any way at all.
            if most in (2, 3) and [its[words] > most for its in sizes] == failing:
                return words.format(most)
    return ""


def _traits(name: str, value: Any) -> Iterator[str]:
    if sparse := hasattr(value, "toarray"):
        value = value.toarray()
    array = as_array(value) if isinstance(value, list | tuple | np.ndarray) else None
    traits: dict[str, Any] = {"is a sparse matrix": sparse, "is None": value is None}
    if isinstance(value, int | float):
        traits |= {"is 0": value == 0, "is not 0": value != 0, "is not 1": value != 1}
        traits["is negative"] = value < 0
    if isinstance(value, str | list | tuple | dict):
        traits["is empty"] = not value
    if isinstance(value, list):
        traits["holds an empty item"] = any(isinstance(v, str | list) and not v for v in value)
    if isinstance(value, str):
        traits["has capitals"] = value != value.lower()
        traits["has digits"] = any(map(str.isdigit, value))
        traits["has letters outside a to z"] = not value.isascii()
    if array is not None and array.size and np.asarray(value).dtype != bool:
        traits["holds very large numbers"] = np.abs(array).max() >= 500
        traits["is all zeros"] = not array.any()
        traits["has a row of zeros"] = array.ndim == 2 and not array.any(axis=1).all()
        traits["has a column of zeros"] = array.ndim == 2 and not array.any(axis=0).all()
        traits["holds a 0"] = not array.all()
        traits["holds a negative number"] = (array < 0).any()
        traits["has equal values"] = array.ndim == 1 and len(set(array)) < len(array)
    yield from (f"`{name}` {words}" for words, holds in traits.items() if holds)


def _sizes(name: str, value: Any) -> Iterator[tuple[str, int]]:
    if len(shape := getattr(value, "shape", ())) == 2:
        yield f"the number of columns of `{name}` is above {{}}", value.shape[1]
        yield f"the number of rows of `{name}` is above {{}}", value.shape[0]
    elif shape or isinstance(value, list | tuple | dict):
        yield f"the length of `{name}` is above {{}}", len(value)
        yield (
            f"the number of different values in `{name}` is above {{}}",
            len(set(map(repr, value))),
        )
