"""The layer for results that differ from the right ones in the same way in every failing case."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from textcat_utils.checking import rules
from textcat_utils.checking.diagnosis.arithmetic import arithmetic_relation
from textcat_utils.checking.diagnosis.forms import (
    Pair,
    form_relation,
    is_shuffled,
    loose_relation,
    unordered_relation,
)
from textcat_utils.checking.diagnosis.remark import Remark, continued, listed
from textcat_utils.checking.diagnosis.values import as_array
from textcat_utils.checking.labelled import Labelled
from textcat_utils.checking.outcome import MISSHAPEN, Trial
from textcat_utils.checking.results import close

SOMETIMES = "In the cases that fail"
ORDINALS = ["first", "second", "third", "fourth"]


def relation_remark(trials: list[Trial], tolerance: float) -> Remark | None:
    """`trials` are all of one function's that gave a value, right or wrong."""
    # A view may leave a result as it is, as one that only accepts other right results does.
    wrong = [trial for trial in trials if not trial.agrees]
    if any(
        t.case.view and (t.outcome.seen != t.outcome.value or isinstance(t.outcome.seen, list))
        for t in wrong
    ):
        return _viewed([trial for trial in wrong if trial.case.view], tolerance)
    pairs = [_pair(trial) for trial in trials]
    text = _whole(pairs, "Your result", tolerance) or _parts(pairs, tolerance)
    return Remark(text) if text else None


def numbers_remark(wrong: list[Trial], tolerance: float) -> Remark | None:
    """Describe failing results only if arithmetic turns the right ones into them."""
    words = _numbers([_pair(trial) for trial in wrong], tolerance)
    return Remark(f"{SOMETIMES}, your result {_ended(words)}") if words else None


def loose_remark(trials: list[Trial], tolerance: float) -> Remark | None:
    """For when nothing accounts for the whole difference."""
    text = _whole([_pair(trial) for trial in trials], "Your result", tolerance, loosely=True)
    return Remark(text) if text else None


def _pair(trial: Trial) -> Pair:
    got, wanted = trial.outcome.seen, trial.case.expected_value
    if isinstance(got, Labelled) and isinstance(wanted, dict):
        got = dict(zip(got.labels, got))
    return Pair(got, wanted, rules.decoded(trial.case.arguments))


def _viewed(wrong: list[Trial], tolerance: float) -> Remark | None:
    """Name the facts about a result that are wrong, in the first case. They are not the result."""
    got, wanted = wrong[0].outcome.seen, wrong[0].case.expected_value
    labelled = isinstance(got, dict) and isinstance(wanted, dict)
    if got is MISSHAPEN or (labelled and got.keys().isdisjoint(wanted)):
        return Remark(
            "Your result is not a possible answer to this task. Compare it with what the task says "
            "your function must return."
        )
    pairs = [_pair(trial) for trial in wrong]
    if all(is_shuffled(trial.outcome.seen, trial.outcome.value) for trial in wrong):
        words = unordered_relation(pairs, tolerance)
        return Remark(f"{SOMETIMES}, your result {words}.") if words else None
    if not labelled or got.keys() != wanted.keys():
        return None
    differing = [fact for fact in wanted if not close(got[fact], wanted[fact], tolerance)]
    if untrue := [str(fact) for fact in differing if wanted[fact] is True]:
        return Remark(f"Your result does not meet this part of the task: {listed(untrue)}.")
    if differing and all(is_shuffled(got[fact], wanted[fact]) for fact in differing):
        return Remark(f"{SOMETIMES}, your result has the right items, in another order.")
    return None


def _ended(words: str) -> str:
    return words if words.endswith("?") else f"{words}."


def _whole(pairs: list[Pair], subject: str, tolerance: float, *, loosely: bool = False) -> str:
    wrong = [pair for pair in pairs if not close(pair.got, pair.wanted, tolerance)]
    words = form_relation(wrong, tolerance) or _numbers(wrong, tolerance)
    words = words or (loose_relation(wrong) if loosely else "")
    if sum(bool(pair.wanted) for pair in pairs) > sum(bool(pair.wanted) for pair in wrong):
        subject = f"{SOMETIMES}, {continued(subject)}"
    return words and f"{subject} {_ended(words)}"


def _parts(pairs: list[Pair], tolerance: float) -> str:
    """For a result made of a few parts that every case has, such as a pair or a record."""
    for names, pick in _ways_to_part(pairs):
        said = {}
        for key, name in names.items():
            its = [replace(p, got=pick(p.got, key), wanted=pick(p.wanted, key)) for p in pairs]
            if not all(close(pair.got, pair.wanted, tolerance) for pair in its):
                said[name] = _whole(its, name, tolerance, loosely=True)
        sentences = [text or f"{name} is wrong in some cases." for name, text in said.items()]
        if 1 < len(said) == len(names) - 1 and not any(said.values()):
            [right] = [name for name in names.values() if name not in said]
            return f"Only {continued(right)} is always right."
        if len(said) < len(names):
            sentences[1:] = [text.replace(f"{SOMETIMES}, t", "T") for text in sentences[1:]]
            return " ".join([*sentences, "The rest is right."])
        ends = {text.partition(name[1:])[2] for name, text in said.items()}  # of the sentences
        if len(ends) == 1 and all(said.values()) and names.keys() == set(range(len(names))):
            return f"{SOMETIMES}, each part of your result{ends.pop()}"
        if any(said.values()) and len(names) == 2:
            return " ".join(sentences)
    return ""


def _ways_to_part(pairs: list[Pair]) -> Iterator[tuple[dict[Any, str], Callable[[Any, Any], Any]]]:
    values = [value for pair in pairs for value in (pair.got, pair.wanted)]
    first = values[-1]
    if isinstance(first, dict) and all(
        isinstance(v, dict) and v.keys() == first.keys() for v in values
    ):
        if 1 < len(first) <= 5:
            yield {key: f"The entry `{key!r}`" for key in first}, lambda value, key: value[key]
    elif all(isinstance(value, list) for value in values):
        if all(len(value) == len(first) for value in values) and 1 < len(first) <= len(ORDINALS):
            names = {i: f"The {ORDINALS[i]} part of your result" for i in range(len(first))}
            yield names, lambda value, key: value[key]
        elif all(len(pair.got) == len(pair.wanted) for pair in pairs) and all(
            isinstance(row, list) and len(row) == 2 for value in values for row in value
        ):
            names = {i: f"The {ORDINALS[i]} column of your result" for i in range(2)}
            yield names, lambda value, key: [row[key] for row in value]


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
