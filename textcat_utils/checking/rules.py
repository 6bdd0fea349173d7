"""What a task may rule out besides wrong results, and how a case watches for it."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from textcat_utils.checking import inputs, results

MESSAGES = {
    "unchanged": "Your code changes `{}`, which the task says to leave as it was. A function is "
    "given the caller's own object, not a copy.",
    "sparse": "Your code makes `{}` dense, which the task rules out: a real corpus has too many "
    "zeros to store.",
    "repeatable": "Two calls with the same `{}` give different results. All that is random must "
    "come from it.",
    "seeded": "Your result is the same whatever `{}` is. Another seed must give another draw.",
}
NAMES = ("unchanged", "sparse", "seeded")  # as an author gives them; the last has two messages
SEED = "seed"


def run_watched(
    run: Callable[[dict[str, Any]], Any], arguments: dict[str, Any], rules: Collection[str]
) -> tuple[Any, list[str] | None]:
    """Call `run` on the encoded `arguments`. Return its flattened result, and any broken rule.

    A broken rule is given as [rule, argument].
    """
    given = decoded(arguments)
    made_dense: list[str] = []
    if "sparse" in rules:
        given |= {n: _watched(v, n, made_dense) for n, v in given.items() if hasattr(v, "tocsr")}
    result = run(given)
    by_the_answer = made_dense[:1]  # flattening makes a sparse result dense too
    value = results.flatten(result)
    if by_the_answer:
        return value, ["sparse", *by_the_answer]
    if "unchanged" in rules:
        for name, before in decoded(arguments).items():
            if repr(results.flatten(before)) != repr(results.flatten(given[name])):  # nan too
                return value, ["unchanged", name]
    if "seeded" in rules and SEED in given:
        seeds = range(given[SEED], given[SEED] + 4)
        again = (results.flatten(run(decoded(arguments) | {SEED: seed})) for seed in seeds)
        if next(again) != value:
            return value, ["repeatable", SEED]
        if all(other == value for other in again):
            return value, ["seeded", SEED]
    return value, None


def decoded(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: inputs.decode(data) for name, data in arguments.items()}


def _watched(matrix: Any, name: str, made_dense: list[str]) -> Any:
    """The same matrix, which notes when it, or a reweighting of it, is made dense as a whole."""
    filled = matrix.toarray() != 0
    if 1 in filled.shape or filled.all():  # making one row dense is no fault
        return matrix
    kind = type(matrix)

    def toarray(self: Any, *args: Any, **options: Any) -> Any:
        dense = kind.toarray(self, *args, **options)
        if np.array_equal(dense != 0, filled):
            made_dense.append(name)
        return dense

    return type(kind.__name__, (kind,), {"toarray": toarray})(matrix)
