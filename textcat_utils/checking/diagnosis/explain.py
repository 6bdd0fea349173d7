"""Choose the function at fault, ask each layer about it, and pick the case to show."""

import contextlib
import itertools
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from textcat_utils.checking.diagnosis import exceptions, properties, reading, relations
from textcat_utils.checking.diagnosis.code import Code, Function
from textcat_utils.checking.diagnosis.partial_mistakes import partly_known
from textcat_utils.checking.diagnosis.remark import Remark, merged
from textcat_utils.checking.diagnosis.tables_and_plots import labelled_remark
from textcat_utils.checking.diagnosis.values import numbers_in
from textcat_utils.checking.outcome import Trial
from textcat_utils.checking.spec import MistakeSpec, Spec
from textcat_utils.checking.verdict import Verdict, size_of, smallest

IN_PART = "Some of your results, but not all, match a common mistake:"
MOST_NUMBERS = 20_000  # in a result that is worth comparing with the right one


@dataclass
class Explanation:
    name: str = ""  # the function at fault
    trials: list[Trial] = field(default_factory=list)  # its public ones
    shown: Trial | None = None
    mistakes: list[MistakeSpec] = field(default_factory=list)
    on_results: list[Remark] = field(default_factory=list)
    clues: list[Remark] = field(default_factory=list)  # worth saying, if there is nothing better
    on_code: list[Remark] = field(default_factory=list)
    settled: bool = False  # there is nothing for a search to add

    @property
    def remarks(self) -> list[Remark]:
        return merged(self.on_results + self.on_code + self.clues)

    def add(self, located: list[Remark], *, whole: bool) -> None:
        """If mending these lines is all that it takes, doubts about other lines were idle."""
        lines = {"", *(remark.line for remark in located)}
        self.on_code = [r for r in self.on_code if r.line in lines or not whole] + located
        self.clues = []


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
    first = [n for n in faulty if not (code.called(n) - {n}) & set(faulty)] or faulty
    if not first:
        return Explanation(shown=smallest(failing), settled=True)
    mistakes = [m for m in verdict.mistakes if set(m.names) & set(first)]
    name = next((n for n in first if mistakes and n in mistakes[0].names), first[0])
    found = Explanation(name, [t for t in public if name in t.case.uses], mistakes=mistakes)
    wrong = sorted((t for t in written if name in t.case.uses), key=lambda t: size_of(t.case))
    found.shown = next((trial for trial in wrong if not trial.agrees), wrong[0])
    broken_rule = [Remark(trial.outcome.broke) for trial in wrong if trial.outcome.broke][:1]
    if mistakes:
        # A mistake that gives right results is about the broken rule, and has said it already.
        if not all(trial.agrees for trial in wrong):
            found.on_results = broken_rule
        found.settled = True
        return found
    if all(trial.agrees for trial in wrong):
        found.on_results, found.settled = broken_rule, True
        return found
    wrong = [trial for trial in wrong if not trial.agrees]
    found.shown = next((t for t in wrong if t.outcome.kind == "error"), wrong[0])
    # Results and code are the student's to make as odd as they like, and must never cost a mark.
    with contextlib.suppress(Exception), np.errstate(all="ignore"):
        _ask_the_layers(found, spec, verdict, wrong, code, sound)
    found.on_results += broken_rule
    return found


def _ask_the_layers(
    found: Explanation,
    spec: Spec,
    verdict: Verdict,
    wrong: list[Trial],
    code: Code,
    sound: Collection[str],
) -> None:
    functions = code.reached(found.name, skip=[*sound, *spec.names])
    lines = {line for function in functions.values() for line in function.lines.values()} - {""}
    if all(trial.outcome.kind == "value" for trial in wrong) and (
        remark := labelled_remark(wrong[0], spec.tolerance)
    ):
        found.on_results = [remark]
        return
    if any(len(list(numbers_in(t.outcome.value))) > MOST_NUMBERS for t in found.trials):
        return
    numbered = {verdict.trials.index(trial): trial for trial in found.trials}
    if known := partly_known(spec, found.name, numbered):
        found.mistakes, found.shown = known.mistakes, known.shown
        wrong = [trial for trial in wrong if trial not in known.explained]
        found.settled = not wrong
    errors = list(_on_errors(wrong, lines))
    said, spoilt = errors[:1], [trial for trial, _ in errors]
    if known and not set(wrong) <= set(spoilt):
        first = known.mistakes[0]
        found.mistakes[0] = replace(first, message=f"{IN_PART} {first.message}")
    # An error or a NaN spoils some cases. The others may show a second fault.
    usable = [t for t in found.trials if t not in spoilt and t.outcome.kind == "value"]
    # A variable is its own result.
    own = [t for t in usable if found.name in (t.case.function, t.case.call) and not known]
    said += _on_values(spec, found.name, own, [t for t in wrong if t in own], thin=not said)
    found.shown = said[0][0] if said else found.shown
    found.on_results = [remark for _, remark in said]
    if wrong:
        found.on_code = list(itertools.islice(_on_code(spec, found.name, functions, code), 2))
    if not (known or found.remarks):
        found.clues = _on_groups(found.trials)


def _on_errors(wrong: list[Trial], lines: set[str]) -> Iterator[tuple[Trial, Remark]]:
    """Yield the cases that raise an error, and then those with a NaN or an infinity."""
    for trial in wrong:
        if trial.outcome.kind == "error" and (remark := exceptions.error_remark(trial, lines)):
            yield trial, remark
    for trial in wrong:
        if remark := exceptions.not_finite_remark(trial, lines):
            yield trial, remark


def _on_groups(trials: list[Trial]) -> list[Remark]:
    """Give the author's name for the failing cases, if they are a whole group and no others."""
    groups = {trial.case.group for trial in trials if not trial.agrees}
    passing = {trial.case.group for trial in trials if trial.agrees}
    if len(groups) == 1 and passing and passing.isdisjoint(groups):
        return [Remark(f"Only one kind of case fails: {groups.pop()}.")]
    return []


def _on_values(
    spec: Spec, name: str, trials: list[Trial], wrong: list[Trial], *, thin: bool
) -> list[tuple[Trial, Remark]]:
    """Return remarks on the results, each with the case that shows what it says.

    The `thin` ones are worth a sentence only if there is nothing else to say.
    """
    if not wrong:
        return []
    unviewed = [trial for trial in trials if not trial.case.view]
    said = _first((t, properties.stated_remark(spec, name, t)) for t in wrong)
    if not said:
        said = _first([(wrong[0], relations.relation_remark(trials, spec.tolerance))])
    elif unviewed == trials:  # a factor, say, tells more than the property that it breaks
        said += _first([(wrong[0], relations.numbers_remark(wrong, spec.tolerance))])
    if thin and not said:
        said = _first((t, properties.shown_remark(unviewed, t)) for t in wrong if t in unviewed)
    if thin and not said and unviewed == trials:
        said = _first([(wrong[0], relations.loose_remark(trials, spec.tolerance))])
    return said


def _first(found: Iterable[tuple[Trial, Remark | None]]) -> list[tuple[Trial, Remark]]:
    return next(([(trial, remark)] for trial, remark in found if remark), [])


def _on_code(spec: Spec, name: str, functions: dict[str, Function], code: Code) -> Iterator[Remark]:
    if name in functions and (
        remark := reading.parameter_remark(functions[name], spec.spare, code.variables)
    ):
        yield remark
    for function in functions.values():
        yield from reading.habit_remarks(function)
