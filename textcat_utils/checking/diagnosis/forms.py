"""How a wrong result's form differs from the right one's: its kind, layout, items or order.

Each relation looks at all the failing cases, and gives words to follow "Your result", or "".
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from textcat_utils.checking.diagnosis.values import as_array, kind_of
from textcat_utils.checking.results import close

Ways = dict[str, Callable[[Any, Any], tuple[Any, Any]]]


@dataclass(frozen=True)
class Pair:
    got: Any
    wanted: Any
    arguments: dict[str, Any]


def form_relation(wrong: list[Pair], tolerance: float) -> str:
    """One that accounts for the whole difference."""
    relations = (_summary, _kind, _layout, _keys, _items, _order)
    return next(filter(None, (relation(wrong, tolerance) for relation in relations)), "")


def unordered_relation(wrong: list[Pair], tolerance: float) -> str:
    """One for lists whose order is free."""
    if all(_within(pair.got, pair.wanted, tolerance) for pair in wrong):
        return "leaves out some items, and is otherwise right"
    if all(_within(pair.wanted, pair.got, tolerance) for pair in wrong):
        return "has all the right items, but also some that should not be there"
    return _kind(wrong, tolerance) or _length(wrong)


def loose_relation(wrong: list[Pair]) -> str:
    """One that says less: the same numbers are there somewhere, or the size is not right."""
    arrays = [(as_array(pair.got), as_array(pair.wanted)) for pair in wrong]
    both = [(a, b) for a, b in arrays if a is not None and b is not None]
    if len(both) == len(wrong):
        if sum(a.size for a, _ in both) > 5 and all(
            is_shuffled([*a.flat], [*b.flat]) for a, b in both
        ):
            return "has the right numbers, in the wrong places"
        if all(a.ndim != b.ndim for a, b in both):
            return "has the wrong number of dimensions"
        if all(a.ndim == b.ndim == 2 and a.shape != b.shape for a, b in both):
            if all(a.shape == b.shape[::-1] for a, b in both):
                return "has its numbers of rows and columns the wrong way round"
            if all(len(a) == len(b) for a, b in both):
                return "has the wrong number of columns"
        if all(a.shape == b.shape for a, b in both) and (words := _direction(both)):
            return words
    if all(
        isinstance(p.got, dict) and isinstance(p.wanted, dict) and p.got.keys() == p.wanted.keys()
        for p in wrong
    ):
        return "has the right keys, but some wrong values"
    return _length(wrong)


def _direction(both: list[tuple[np.ndarray, np.ndarray]]) -> str:
    gaps = np.hstack([(got - wanted)[~np.isclose(got, wanted)] for got, wanted in both])
    if len(both) > 3 and len(gaps) > 5 and len(set(np.sign(gaps))) == 1:
        return f"is too {'large' if gaps[0] > 0 else 'small'}"
    return ""


def _length(wrong: list[Pair]) -> str:
    if all(isinstance(pair.got, list) and isinstance(pair.wanted, list) for pair in wrong):
        if len({len(p.got) for p in wrong}) == 1 and len({len(p.wanted) for p in wrong}) > 2:
            return "has the same number of items whatever the input, and it should not"
        gaps = {len(pair.got) - len(pair.wanted) for pair in wrong}
        if gaps in ({1}, {-1}):
            return f"has one item too {'many' if gaps == {1} else 'few'}"
        if min(gaps) > 0 or max(gaps) < 0:
            return f"has too {'many' if min(gaps) > 0 else 'few'} items"
    return ""


def _first(wrong: list[Pair], tolerance: float, ways: Ways) -> str:
    """The words of the first way to recast got and wanted that makes them agree in every case."""
    for words, recast in ways.items():
        try:
            if all(close(*recast(pair.got, pair.wanted), tolerance) for pair in wrong):
                return words
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError):
            continue
    return ""


def _summary(wrong: list[Pair], tolerance: float) -> str:
    if len({repr(pair.got) for pair in wrong}) < 2:
        return ""
    if not all(isinstance(p.wanted, list) and not isinstance(p.got, list) for p in wrong):
        return ""
    summaries: dict[str, Callable[[Any], Any]] = {
        "the sum": np.sum,
        "the mean": np.mean,
        "the greatest": np.max,
        "the least": np.min,
        "the first": lambda values: values[0],
        "the last": lambda values: values[-1],
    }
    ways = {
        f"is only {name} of the values that the task asks for": (
            lambda got, wanted, f=f: (got, np.array(f(wanted)).tolist())
        )
        for name, f in summaries.items()
    }
    return _first(wrong, tolerance, ways)  # type: ignore[arg-type]


def _kind(wrong: list[Pair], tolerance: float) -> str:
    """A number for a sequence, say, or a sequence of the wrong kind of thing."""
    levels = [(pair.got, pair.wanted) for pair in wrong]
    for words in (
        "is {}, but the task asks for {}",
        "has items that are each {}, but each should be {}",
    ):
        kinds = {(kind_of(got), kind_of(wanted)) for got, wanted in levels}
        if len(kinds) != 1:
            return ""
        [(theirs, right)] = kinds
        if theirs != right:
            return _layout(wrong, tolerance) or words.format(theirs, right)
        if right != kind_of([]) or any(len(set(map(kind_of, w))) > 1 for _, w in levels):
            return ""
        levels = [(item, wanted[0]) for got, wanted in levels if wanted for item in got]
    return ""


def _layout(wrong: list[Pair], tolerance: float) -> str:
    def arrays(recast: Callable[[Any, Any], Any]) -> Callable[[Any, Any], tuple[Any, Any]]:
        return lambda got, wanted: tuple(
            a.tolist() for a in recast(np.array(got), np.array(wanted))
        )

    ways = {
        "has the right values, but in an extra dimension of size 1": arrays(
            lambda got, wanted: (
                (got.squeeze(), wanted.squeeze()) if got.ndim > wanted.ndim else (got, wanted)
            )
        ),
        "has the right values, but in too few dimensions": arrays(
            lambda got, wanted: (
                (got.ravel(), wanted.ravel()) if got.ndim < wanted.ndim else (got, wanted)
            )
        ),
        "has the right values, with rows and columns swapped": arrays(
            lambda got, wanted: (got.T, wanted)
        ),
        "has the right values, without the dict's keys": lambda got, wanted: (
            sorted(got),
            sorted(wanted.values()),
        ),
        "has the right items, but as a set, which has no order": lambda got, wanted: (
            got if isinstance(wanted, list) else None,
            set(wanted),
        ),
        "has its keys and its values swapped": lambda got, wanted: (
            {value: key for key, value in got.items()},
            wanted,
        ),
    }
    return _first(wrong, tolerance, ways)


def _keys(wrong: list[Pair], tolerance: float) -> str:
    if not all(isinstance(pair.got, dict) and isinstance(pair.wanted, dict) for pair in wrong):
        return ""
    if all(pair.got.keys() > pair.wanted.keys() for pair in wrong):
        return "has keys that it should not have"
    if all(pair.got.keys() < pair.wanted.keys() for pair in wrong):
        return "lacks some keys"
    if all(pair.got.keys() != pair.wanted.keys() for pair in wrong):
        return "does not have the keys that the task asks for"
    if len(wrong) > 1 and all(is_shuffled([*p.got.values()], [*p.wanted.values()]) for p in wrong):
        return "has the right keys and the right values, but pairs them wrongly"
    return ""


def _items(wrong: list[Pair], tolerance: float) -> str:
    if not all(isinstance(pair.got, list) and isinstance(pair.wanted, list) for pair in wrong):
        return ""
    ways: Ways = {
        "is empty": lambda got, wanted: (got, []),
        "lacks its last item": lambda got, wanted: (got, wanted[:-1]),
        "lacks its first item": lambda got, wanted: (got, wanted[1:]),
        "has an item too many, at the end": lambda got, wanted: (got[:-1], wanted),
        "has an item too many, at the start": lambda got, wanted: (got[1:], wanted),
        "has only the first item": lambda got, wanted: (got, wanted[:1]),
        "has only the last item": lambda got, wanted: (got, wanted[-1:]),
        "has a column too many, at the end": lambda got, wanted: (
            np.array(got)[:, :-1].tolist(),
            wanted,
        ),
        "has the right first items, but is too short": lambda got, wanted: (
            got,
            wanted[: len(got)],
        ),
        "has the right first items, but is too long": lambda got, wanted: (
            got[: len(wanted)],
            wanted,
        ),
    }
    if words := _first(wrong, tolerance, ways):
        return words
    if all(_within(pair.got, pair.wanted, tolerance) for pair in wrong):
        lost = any(not _within([item], p.got, tolerance) for p in wrong for item in p.wanted)
        return "leaves out some items, and is otherwise right" if lost else "leaves out repeats"
    if all(_within(pair.wanted, pair.got, tolerance) for pair in wrong):
        return "has all the right items, but also some that should not be there"
    return ""


def _within(part: list[Any], whole: list[Any], tolerance: float) -> bool:
    rest = iter(whole)
    return all(any(close(item, other, tolerance) for other in rest) for item in part)


def _order(wrong: list[Pair], tolerance: float) -> str:
    if not all(isinstance(pair.got, list) and isinstance(pair.wanted, list) for pair in wrong):
        return ""
    if len(wrong) < 2 and len(wrong[0].wanted) < 4:
        return ""
    ways: Ways = {
        "has the right items, in reverse order": lambda got, wanted: (got[::-1], wanted),
        "has each row or pair in reverse order": lambda got, wanted: (
            [r[::-1] for r in got],
            wanted,
        ),
    }
    if words := _first(wrong, tolerance, ways):
        return words
    if all(is_shuffled(pair.got, pair.wanted) for pair in wrong):
        return "has the right items, in another order"
    return ""


def is_shuffled(got: Any, wanted: Any) -> bool:
    def key(item: Any) -> Any:
        if isinstance(item, list):
            return repr([key(part) for part in item])
        return f"{item + 0.0:.6g}" if isinstance(item, int | float) else repr(item)

    lists = isinstance(got, list) and isinstance(wanted, list)
    return lists and sorted(map(key, got)) == sorted(map(key, wanted))
