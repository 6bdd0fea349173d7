"""Which known mistakes, or slips of a family, give the very outcomes that an answer gave."""

from dataclasses import replace
from typing import Any

from textcat_utils.checking import results
from textcat_utils.checking.causes import cause_of
from textcat_utils.checking.outcome import Outcome, Trial
from textcat_utils.checking.spec import MistakeSpec, Spec

NO_RETURN = (
    "Your function always gives back None. Check that it reaches a `return` with your result. "
    "Printing a result does not return it."
)


def recognise(spec: Spec, trials: list[Trial]) -> list[MistakeSpec]:
    """Rivals for the same cases cancel out. Families speak of a function that no mistake fits."""
    wrong = {index for index, trial in enumerate(trials) if not trial.agrees}
    if silent := _without_return(spec, trials, wrong):
        return [MistakeSpec("no-return", NO_RETURN, silent, [])]

    def fits(names: list[str], differs: list[Any], *, public: bool = False) -> set[int]:
        about = {
            index
            for index in wrong
            if set(trials[index].case.uses) & set(names)
            and not (public and trials[index].case.hidden)
        }
        same = {index for index, _ in differs} == about and all(
            same_outcome(trials[index].outcome, theirs, spec.tolerance) for index, theirs in differs
        )
        return about if same else set()

    matches = [(m, cases) for m in spec.mistakes if (cases := fits(m.names, m.differs))]
    named: dict[str, MistakeSpec] = {}
    for mistake, cases in matches:
        if not any(rival.id != mistake.id and cases & its for rival, its in matches):
            first = named.get(mistake.id, mistake)  # it may be made in several functions
            named[mistake.id] = replace(first, names=[*first.names, *mistake.names])
    settled = {name for mistake, _ in matches for name in mistake.names}
    for name, slips, differs in spec.variants:
        if name not in settled and fits([name], differs, public=True):
            settled.add(name)
            for id in slips:
                first = named.get(id, MistakeSpec(id, spec.slips[id], [], differs))
                named[id] = replace(first, names=[*first.names, name])
    return list(named.values())


def same_outcome(outcome: Outcome, stored: dict[str, Any], tolerance: float) -> bool:
    """Say whether an answer gave what a known mistake is stored as giving."""
    if "error" in stored:
        # Many faults raise a ValueError, so the type alone is thin evidence.
        cause = cause_of(outcome.name, outcome.message).id
        same = outcome.name == stored["error"] and cause == stored.get("cause", cause)
        return outcome.kind == "error" and same
    theirs = results.restore(stored["value"])
    return outcome.kind == "value" and results.close(outcome.seen, theirs, tolerance)


def _without_return(spec: Spec, trials: list[Trial], wrong: set[int]) -> list[str]:
    """The functions that give None in every case."""
    if spec.concealed:
        return []
    return [
        name
        for name in spec.names
        if (own := [i for i, trial in enumerate(trials) if trial.case.function == name])
        and wrong.issuperset(own)
        and all(trials[i].outcome.kind == "value" and trials[i].outcome.value is None for i in own)
    ]
