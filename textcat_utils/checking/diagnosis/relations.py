"""The layer for results that differ from the right ones in the same way in every failing case.

Each relation returns words that follow "Your result", or nothing.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from textcat_utils.checking import rules
from textcat_utils.checking.diagnosis.arithmetic import arithmetic_relation
from textcat_utils.checking.diagnosis.remark import Remark, listed
from textcat_utils.checking.diagnosis.values import as_array, kind_of
from textcat_utils.checking.outcome import MISSHAPEN, Trial
from textcat_utils.checking.results import Labelled, close

ORDINALS = ["first", "second", "third", "fourth"]


@dataclass(frozen=True)
class Pair:
    got: Any
    wanted: Any
    arguments: dict[str, Any]


def relation_remark(trials: list[Trial], tolerance: float) -> Remark | None:
    """`trials` are all of one function's that gave a value, right or wrong."""
    pairs = [
        Pair(
            _plain(t.outcome.seen, t.case.expected_value),
            t.case.expected_value,
            rules.decoded(t.case.arguments),
        )
        for t in trials
    ]
    if any(t.case.view for t in trials if not t.agrees):
        return _viewed([t for t in trials if not t.agrees and t.case.view], tolerance)
    text = _whole(pairs, "your result", tolerance) or _parts(pairs, tolerance)
    return Remark(text[0].upper() + text[1:]) if text else None


def _plain(got: Any, wanted: Any) -> Any:
    stands_for_dict = isinstance(got, Labelled) and isinstance(wanted, dict)
    return dict(zip(got.labels, got)) if stands_for_dict else got


def _viewed(wrong: list[Trial], tolerance: float) -> Remark | None:
    """A view's facts are not the result, so little can be said beyond naming those that differ."""
    if all(trial.outcome.seen == MISSHAPEN for trial in wrong):
        kinds = {kind_of(trial.outcome.value) for trial in wrong}
        return Remark(
            f"Your result is {' or '.join(sorted(kinds))}, of another form than the task asks for."
        )
    found: dict[str, None] = {}
    for trial in wrong:
        got, wanted = trial.outcome.seen, trial.case.expected_value
        if got == trial.outcome.value or not isinstance(got, dict) or not isinstance(wanted, dict):
            continue
        for fact, right in wanted.items():
            if fact in got and isinstance(right, bool) and got[fact] != right:
                found[f"“{fact}” should be {str(right).lower()} of your result, and is not"] = None
        if got.keys().isdisjoint(wanted):
            found[
                f"your result is {kind_of(trial.outcome.value)} that is not one of the possible answers"
            ] = None
    return Remark(f"In some cases, {listed(list(found))}.") if found else None


def _whole(pairs: list[Pair], subject: str, tolerance: float) -> str:
    wrong = [pair for pair in pairs if not close(pair.got, pair.wanted, tolerance)]
    for relation in (_summary, _kind, _layout, _keys, _items, _order):
        if words := relation(wrong, tolerance):
            break
    else:
        words = _numbers(wrong, tolerance) or _size(wrong)
    where = "where it is wrong, " if len(wrong) < len(pairs) else ""
    return words and f"{where}{subject} {words}."


def _parts(pairs: list[Pair], tolerance: float) -> str:
    """For a result made of a few parts that every case has, such as a pair or a record."""
    for names, pick in _ways_to_part(pairs):
        parts = {
            name: [replace(p, got=pick(p.got, key), wanted=pick(p.wanted, key)) for p in pairs]
            for key, name in names.items()
        }
        right = [
            n for n, its in parts.items() if all(close(p.got, p.wanted, tolerance) for p in its)
        ]
        said = {
            name: _whole(its, name, tolerance) for name, its in parts.items() if name not in right
        }
        if right or any(said.values()):
            sentences = [text or f"{name} is not always right." for name, text in said.items()]
            sentences += [f"{listed(right)} {'are' if right[1:] else 'is'} right."] if right else []
            return " ".join(text[0].upper() + text[1:] for text in sentences)
    return ""


def _ways_to_part(pairs: list[Pair]) -> Iterator[tuple[dict[Any, str], Callable[[Any, Any], Any]]]:
    values = [value for pair in pairs for value in (pair.got, pair.wanted)]
    first = values[-1]
    if isinstance(first, dict) and all(
        isinstance(v, dict) and v.keys() == first.keys() for v in values
    ):
        if 1 < len(first) <= 5:
            yield {key: f"the entry `{key!r}`" for key in first}, lambda value, key: value[key]
    elif all(isinstance(value, list) for value in values):
        if all(len(value) == len(first) for value in values) and 1 < len(first) <= len(ORDINALS):
            names = {i: f"the {ORDINALS[i]} part of your result" for i in range(len(first))}
            yield names, lambda value, key: value[key]
        if all(isinstance(row, list) and len(row) == 2 for value in values for row in value):
            names = {i: f"the list of each pair's {ORDINALS[i]} value" for i in range(2)}
            yield names, lambda value, key: [row[key] for row in value]


def _first(
    wrong: list[Pair], tolerance: float, ways: dict[str, Callable[[Any, Any], tuple[Any, Any]]]
) -> str:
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
    for verb in ("is", "holds items that are each"):
        kinds = {(kind_of(got), kind_of(wanted)) for got, wanted in levels}
        if len(kinds) != 1:
            return ""
        [(theirs, right)] = kinds
        if theirs != right:
            return _layout(wrong, tolerance) or f"{verb} {theirs}, where the task asks for {right}"
        if right != kind_of([]):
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
        return "has other keys than the task asks for"
    if len(wrong) > 1 and all(_shuffled([*p.got.values()], [*p.wanted.values()]) for p in wrong):
        return "has the right keys and the right values, but pairs them wrongly"
    return ""


def _items(wrong: list[Pair], tolerance: float) -> str:
    if not all(isinstance(pair.got, list) and isinstance(pair.wanted, list) for pair in wrong):
        return ""
    ways: dict[str, Callable[[Any, Any], tuple[Any, Any]]] = {
        "is empty": lambda got, wanted: (got, []),
        "lacks its last item": lambda got, wanted: (got, wanted[:-1]),
        "lacks its first item": lambda got, wanted: (got, wanted[1:]),
        "has an item too many, at the end": lambda got, wanted: (got[:-1], wanted),
        "has an item too many, at the start": lambda got, wanted: (got[1:], wanted),
        "has only the first item": lambda got, wanted: (got, wanted[:1]),
        "has only the last item": lambda got, wanted: (got, wanted[-1:]),
        "has a column too many, at the end": lambda got, wanted: (
            [r[:-1] for r in got if r + []],
            wanted,
        ),
        "starts right, and stops too soon": lambda got, wanted: (got, wanted[: len(got)]),
        "starts right, and goes on for too long": lambda got, wanted: (got[: len(wanted)], wanted),
    }
    if words := _first(wrong, tolerance, ways):
        return words
    if all(_within(pair.got, pair.wanted, tolerance) for pair in wrong):
        lost = [
            p.wanted.count(item) - p.got.count(item)
            for p in wrong
            for item in p.wanted
            if item not in p.got
        ]
        return "leaves out some items, and is otherwise right" if lost else "leaves out repeats"
    if all(_within(pair.wanted, pair.got, tolerance) for pair in wrong):
        return "has all the right items, and others among them"
    return ""


def _within(part: list[Any], whole: list[Any], tolerance: float) -> bool:
    rest = iter(whole)
    return all(any(close(item, other, tolerance) for other in rest) for item in part)


def _order(wrong: list[Pair], tolerance: float) -> str:
    if not all(isinstance(pair.got, list) and isinstance(pair.wanted, list) for pair in wrong):
        return ""
    if len(wrong) < 2 and len(wrong[0].wanted) < 4:
        return ""
    ways: dict[str, Callable[[Any, Any], tuple[Any, Any]]] = {
        "has the right items, in reverse order": lambda got, wanted: (got[::-1], wanted),
        "has each row or pair in reverse order": lambda got, wanted: (
            [r[::-1] for r in got],
            wanted,
        ),
    }
    if words := _first(wrong, tolerance, ways):
        return words
    if all(_shuffled(pair.got, pair.wanted) for pair in wrong):
        return "has the right items, in another order"
    arrays = [(as_array(pair.got), as_array(pair.wanted)) for pair in wrong]
    if all(a is not None and b is not None and _shuffled([*a.flat], [*b.flat]) for a, b in arrays):
        return "has the right numbers, in the wrong places"
    return ""


def _shuffled(got: list[Any], wanted: list[Any]) -> bool:
    def key(item: Any) -> Any:
        if isinstance(item, list):
            return repr([key(part) for part in item])
        return f"{item + 0.0:.6g}" if isinstance(item, int | float) else repr(item)

    return sorted(map(key, got)) == sorted(map(key, wanted))


def _numbers(wrong: list[Pair], tolerance: float) -> str:
    arrays = []
    for pair in wrong:
        got, wanted = as_array(pair.got), as_array(pair.wanted)
        if got is None or wanted is None or got.shape != wanted.shape:
            return ""
        if isinstance(pair.wanted, dict) != isinstance(pair.got, dict) or (
            isinstance(pair.wanted, dict) and pair.got.keys() != pair.wanted.keys()
        ):
            return ""
        arrays.append((got, wanted, pair.arguments))
    return arithmetic_relation(arrays, tolerance)


def _size(wrong: list[Pair]) -> str:
    shapes = [
        (a.shape, b.shape)
        for a, b in ((as_array(pair.got), as_array(pair.wanted)) for pair in wrong)
        if a is not None and b is not None
    ]
    if len(shapes) == len(wrong) and all(len(a) != len(b) for a, b in shapes):
        return "has the wrong number of dimensions"
    if len(shapes) == len(wrong) and all(len(a) == len(b) == 2 and a != b for a, b in shapes):
        if all(a == b[::-1] for a, b in shapes):
            return "has its numbers of rows and columns the wrong way round"
        for axis, name in enumerate(["rows", "columns"]):
            if all(a[1 - axis] == b[1 - axis] for a, b in shapes):
                return f"has the wrong number of {name}"
    if all(isinstance(pair.got, list) and isinstance(pair.wanted, list) for pair in wrong):
        gaps = {len(pair.got) - len(pair.wanted) for pair in wrong}
        if min(gaps) > 0 or max(gaps) < 0:
            return f"has {'an item' if gaps in ({1}, {-1}) else 'items'} too {'many' if min(gaps) > 0 else 'few'}"
    return ""
