"""Choose the function at fault, ask each layer about it, and pick the case to show."""

import contextlib
import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from textcat_utils.checking.diagnosis import errors, properties, reading, relations, traits
from textcat_utils.checking.diagnosis.code import Code
from textcat_utils.checking.diagnosis.remark import Remark, merged
from textcat_utils.checking.diagnosis.values import numbers_in
from textcat_utils.checking.outcome import Trial
from textcat_utils.checking.spec import MistakeSpec, Spec
from textcat_utils.checking.verdict import Verdict, size_of, smallest

MOST_NUMBERS = 20_000  # in a result that is worth comparing with the right one


@dataclass
class Explanation:
    name: str = ""  # the function at fault
    trials: list[Trial] = field(default_factory=list)  # its public ones
    shown: Trial | None = None
    mistakes: list[MistakeSpec] = field(default_factory=list)
    on_results: list[Remark] = field(default_factory=list)
    clues: list[Remark] = field(default_factory=list)  # what the failing cases have in common
    on_code: list[Remark] = field(default_factory=list)
    settled: bool = False  # there is nothing for a search to add

    @property
    def remarks(self) -> list[Remark]:
        return merged(self.on_results + self.clues + self.on_code)

    def add(self, located: list[Remark], *, whole: bool) -> None:
        """If mending these lines is all that it takes, doubts about other lines were idle."""
        lines = {"", *(remark.line for remark in located)}
        self.on_code = [r for r in self.on_code if r.line in lines or not whole] + located
        self.clues = [] if whole else self.clues


def explain(spec: Spec, verdict: Verdict, code: Code, sound: Collection[str] = ()) -> Explanation:
    """From public cases alone, and without running anything of the student's.

    `sound` names functions that are judged elsewhere, and so are not read.
    """
    public = [trial for trial in verdict.trials if not trial.case.hidden]
    failing = [trial for trial in public if not trial.passed]
    if spec.concealed or not failing:
        return Explanation(shown=smallest(failing), mistakes=verdict.mistakes, settled=True)
    written = [trial for trial in failing if trial.outcome.kind != "unwritten"]
    faulty = [name for name in spec.names if any(name in t.case.uses for t in written)]
    # A function that calls a faulty one may itself be right.
    first = [n for n in faulty if not (code.reached(n).keys() - {n}) & set(faulty)] or faulty
    if not first:
        return Explanation(shown=smallest(failing), settled=True)
    mistakes = [m for m in verdict.mistakes if set(m.names) & set(first)]
    name = next((n for n in first if mistakes and n in mistakes[0].names), first[0])
    found = Explanation(name, [t for t in public if name in t.case.uses], mistakes=mistakes)
    wrong = sorted((t for t in written if name in t.case.uses), key=lambda t: size_of(t.case))
    found.shown = next((trial for trial in wrong if not trial.agrees), wrong[0])
    if mistakes:
        found.settled = True
        return found
    if all(trial.agrees for trial in wrong):
        found.on_results, found.settled = [Remark(wrong[0].outcome.broke)], True
        return found
    wrong = [trial for trial in wrong if not trial.agrees]
    found.shown = next((t for t in wrong if t.outcome.kind == "error"), wrong[0])
    # Results and code are the student's to make as odd as they like, and must never cost a mark.
    with contextlib.suppress(Exception), np.errstate(all="ignore"):
        found.on_code = list(itertools.islice(_on_code(spec, name, code, sound), 2))
        found.shown, found.on_results = _on_results(spec, found, wrong, code)
        found.clues = traits.trait_remarks(found.trials, by_group=not found.remarks)
    return found


def _on_results(
    spec: Spec, found: Explanation, wrong: list[Trial], code: Code
) -> tuple[Trial, list[Remark]]:
    own = [t for t in found.trials if t.case.function == found.name]
    valued = [t for t in own if t.outcome.kind == "value"]
    if any(len(list(numbers_in(t.outcome.value))) > MOST_NUMBERS for t in valued):
        return wrong[0], []
    differing = [trial for trial in wrong if trial in valued]
    raised = [trial for trial in wrong if trial.outcome.kind == "error"]
    unviewed = [trial for trial in own if not trial.case.view]

    def about_values() -> Iterator[tuple[Trial, Remark | None]]:
        """The surest layer first, each with the case that shows what it says."""
        yield from ((t, errors.not_finite_remark(t, code)) for t in differing)
        yield from ((t, properties.stated_remark(spec, found.name, t)) for t in differing)
        yield from ((t, relations.relation_remark(valued, spec.tolerance)) for t in differing[:1])
        yield from ((t, properties.shown_remark(unviewed, t)) for t in differing if t in unviewed)

    said = [(t, remark) for t in raised[:1] if (remark := errors.error_remark(t, code))]
    for trial, remark in about_values():
        if remark:
            said.append(
                (
                    trial,
                    replace(remark, text=f"{remark.text} That is in cases with no error.")
                    if raised
                    else remark,
                )
            )
            break
    return said[0][0] if said else (raised or wrong)[0], [remark for _, remark in said]


def _on_code(spec: Spec, name: str, code: Code, sound: Collection[str]) -> Iterator[Remark]:
    if name in code.functions and (
        remark := reading.parameter_remark(code.functions[name], spec.spare, code.variables)
    ):
        yield remark
    for function in code.reached(name, skip=[*sound, *spec.names]).values():
        yield from reading.habit_remarks(function)
