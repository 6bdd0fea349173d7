"""The layer for code that is written for two classes, or two dimensions, and is given more."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from textcat_utils.checking import rules
from textcat_utils.checking.diagnosis.remark import Remark
from textcat_utils.checking.spec import CaseSpec

ENOUGH = 3  # extra cases on each side, so that a match is no mere chance


def two_only_remark(
    name: str, cases: list[CaseSpec], failing: list[int], first_extra: int
) -> Remark | None:
    """Say so if the cases with two of something all pass, and nearly all those with more fail.

    Cases that an author wrote differ in many ways at once, so the extra ones must show it too.
    """
    sizes = [
        dict(size for item in rules.decoded(case.arguments).items() for size in _sizes(*item))
        for case in cases
    ]
    for words in sizes[failing[0]]:
        two = [index for index, its in enumerate(sizes) if its.get(words) == 2]
        more = [index for index, its in enumerate(sizes) if its.get(words, 0) > 2]
        drawn = [sum(index >= first_extra for index in side) for side in (two, failing)]
        if min(drawn) >= ENOUGH and set(failing) <= set(more) and len(failing) >= 0.75 * len(more):
            return Remark(
                f"`{name}` is right in the cases where {words.format('only two')}, and goes wrong "
                "when there are more. Does your code assume that there are two?"
            )
    return None


def _sizes(name: str, value: Any) -> Iterator[tuple[str, int]]:
    shape = getattr(value, "shape", ())
    if len(shape) == 2:
        yield f"`{name}` has {{}} columns", value.shape[1]
        yield f"`{name}` has {{}} rows", value.shape[0]
    elif len(shape) == 1 or isinstance(value, list | tuple | dict):
        yield f"`{name}` has {{}} items", len(value)
        # True and False differ from other labels in more than their number.
        if not any(isinstance(item, float | np.floating | bool | np.bool_) for item in value):
            yield f"`{name}` has {{}} different values", len(set(map(repr, value)))
