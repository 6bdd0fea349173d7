"""The layer for an answer with several faults, of which some are known mistakes.

No known mistake gives all its results. But one may give exactly some of its wrong numbers.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from textcat_utils.checking import results
from textcat_utils.checking.diagnosis.values import is_hard_to_guess
from textcat_utils.checking.mistakes import same_outcome
from textcat_utils.checking.outcome import Trial
from textcat_utils.checking.spec import MistakeSpec, Spec

Place = tuple[Any, ...]  # a case's number, and then the way into its result
ERROR = object()  # in place of the way, for a case that raised an error
MOST_NAMED = 3
ENOUGH_CASES = 2  # with an error or a NaN just where a known mistake has one


@dataclass
class PartialMatch:
    """A known mistake, or some slips together, and where it gives the answer's wrong values."""

    ids: frozenset[str]
    places: set[Place]


@dataclass
class PartlyKnown:
    mistakes: list[MistakeSpec]
    shown: Trial  # on which the first of them shows
    explained: list[Trial]  # in which nothing else is wrong


def partly_known(spec: Spec, name: str, trials: dict[int, Trial]) -> PartlyKnown | None:
    """Find the known mistakes that the public `trials` of a function show, by case number."""
    wrong = {
        place: value
        for number, trial in trials.items()
        for place, value in _wrong_values(trial, number, spec.tolerance)
    }
    own = [mistake for mistake in spec.mistakes if mistake.names == [name]]
    ways = [([mistake.id], mistake.differs) for mistake in own]
    ways += [(slips, differs) for its, slips, differs in spec.variants if its == name]
    found = (_match(ids, differs, trials, wrong, spec.tolerance) for ids, differs in ways)
    chosen = _best(list(filter(None, found)))
    if not chosen:
        return None
    messages = spec.slips | {mistake.id: mistake.message for mistake in reversed(own)}
    ids = dict.fromkeys(id for match in chosen for id in sorted(match.ids, key=[*messages].index))
    left = {place[0] for place in wrong.keys() - set().union(*(match.places for match in chosen))}
    first = {place[0] for place in chosen[0].places}
    return PartlyKnown(
        mistakes=[MistakeSpec(id, messages[id], [name], []) for id in ids][:MOST_NAMED],
        shown=trials[min(first - left or first)],
        explained=[t for number, t in trials.items() if number not in left and not t.agrees],
    )


def _wrong_values(trial: Trial, number: int, tolerance: float) -> Iterator[tuple[Place, Any]]:
    if trial.outcome.kind == "error":
        yield (number, ERROR), trial.outcome.name
    elif trial.outcome.kind == "value":
        yield from _differences(trial.outcome.seen, trial.case.expected_value, (number,), tolerance)


def _differences(
    got: Any, expected: Any, place: Place, tolerance: float
) -> Iterator[tuple[Place, Any]]:
    """Yield the smallest parts of a result that are wrong, each with its place."""
    if results.close(got, expected, tolerance):
        return
    if type(got) is type(expected) is list and len(got) == len(expected):
        for index, (one, other) in enumerate(zip(got, expected)):
            yield from _differences(one, other, (*place, index), tolerance)
    elif type(got) is type(expected) is dict and got.keys() == expected.keys():
        for key in expected:
            yield from _differences(got[key], expected[key], (*place, key), tolerance)
    else:
        yield place, got


def _match(
    ids: list[str],
    differs: list[Any],
    trials: dict[int, Trial],
    wrong: dict[Place, Any],
    tolerance: float,
) -> PartialMatch | None:
    """Hold a known mistake against the answer. None, unless the evidence for it is strong."""
    on_the_way = {place[:end] for place in wrong for end in range(1, len(place) + 1)}
    same: set[Place] = set()
    other: set[Place] = set()
    for number, stored in differs:
        if (trial := trials.get(number)) is None:
            continue
        if trial.agrees:
            return None
        if "error" in stored or trial.outcome.kind != "value":
            if same_outcome(trial.outcome, stored, tolerance):
                same.add((number, ERROR))
            elif trial.outcome.kind == "value":
                other.add((number,))
            continue  # another error of the answer's says nothing either way
        theirs = results.restore(stored["value"])
        for place, value in _differences(theirs, trial.case.expected_value, (number,), tolerance):
            if place in wrong and results.close(wrong[place], value, tolerance):
                same.add(place)
            elif place in on_the_way or any(place[:end] in wrong for end in range(len(place))):
                other.add(place)
            else:
                return None  # the answer is right here, and with this mistake it would not be
    if any(_is_sure_sign(wrong[place], trials[place[0]]) for place in same):
        # With several slips, what agrees may be the work of only one of them.
        is_strong = len(same) >= len(other) if len(ids) == 1 else not other
    else:
        is_strong = not other and _plain_values_agree(same, wrong)
    return PartialMatch(frozenset(ids), same) if is_strong else None


def _is_sure_sign(value: Any, trial: Trial) -> bool:
    # A view can turn a plain result, such as a name, into an unusual number.
    return is_hard_to_guess(value) and is_hard_to_guess(trial.outcome.value)


def _plain_values_agree(same: set[Place], wrong: dict[Place, Any]) -> bool:
    """Ask more of labels, counts, NaN and errors, as many faults give the same ones."""
    cases, rest = {place[0] for place in same}, wrong.keys() - same
    failing = {place[0] for place in wrong}
    is_breakdown = all(place[-1] is ERROR or repr(wrong[place]) == "nan" for place in same)
    if 2 * len(cases) < len(failing) and not (is_breakdown and len(cases) >= ENOUGH_CASES):
        return False
    if any(place[0] in cases and not is_hard_to_guess(wrong[place]) for place in rest):
        return False
    return not {repr(wrong[place]) for place in same} <= {repr(wrong[place]) for place in rest}


def _best(matches: list[PartialMatch]) -> list[PartialMatch]:
    """Choose those that explain most. Where rivals explain the same, keep what they agree on."""
    chosen: list[PartialMatch] = []
    while matches:
        best = max(matches, key=lambda match: (len(match.places), -len(match.ids)))
        rivals = [m for m in matches if m.places == best.places and len(m.ids) == len(best.ids)]
        if ids := frozenset.intersection(*(rival.ids for rival in rivals)):
            chosen.append(PartialMatch(ids, best.places))
        matches = [match for match in matches if match.places.isdisjoint(best.places)]
    return chosen
