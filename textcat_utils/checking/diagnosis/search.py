"""The layer that finds the line at fault, by trying small edits. It never shows the edit.

An edit can pass a few cases by luck. So all that is said here holds for the extra cases too.
"""

import ast
import functools
import itertools
import math
import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import astuple, dataclass, replace
from typing import Any

from textcat_utils.checking.diagnosis import apart
from textcat_utils.checking.diagnosis.code import Code
from textcat_utils.checking.diagnosis.edits import ROUNDS, CodeEdit, edits_of
from textcat_utils.checking.diagnosis.misreadings import misreadings
from textcat_utils.checking.diagnosis.rehearsal import Rehearsal, surroundings
from textcat_utils.checking.diagnosis.remark import Remark
from textcat_utils.checking.diagnosis.two_classes import two_only_remark
from textcat_utils.checking.diagnosis.values import is_telling, numbers_in
from textcat_utils.checking.outcome import Trial
from textcat_utils.checking.spec import CaseSpec, Spec
from textcat_utils.checking.verdict import size_of

Line = tuple[str, int]  # in a function
Change = tuple[str, CodeEdit]  # with the name of the function that it edits

ONE = "One small change to this line{0} would make {1} pass every public case."
SOME = "One small change to this line{0} would make {1} pass more cases, though not all."
TWO = "Small changes to two lines would make {1} pass every public case. This is one of them{0}."
TWICE = "Two small changes to this line would make {1} pass every public case."
ONLY = "Every case that fails runs this line, and no case that passes does."
MISREAD = "`{}` would pass every public case if it were given {}."
ENOUGH_MENDED = 4  # cases with plain results, such as labels, before a partial mend is worth naming


@dataclass(frozen=True)
class Located:
    remarks: list[Remark]
    whole: bool  # nothing else is wrong


@dataclass(frozen=True)
class Task:
    name: str  # the function at fault
    suspects: list[str]  # it, and its helpers
    code: Code
    surroundings: bytes
    cases: list[CaseSpec]  # the smallest first
    failing: list[int]
    extra_cases: list[CaseSpec]
    raising: set[str]  # lines
    tolerance: float


def locate(
    name: str,
    trials: list[Trial],
    spec: Spec,
    code: Code,
    sound: Collection[str],
    namespace: Mapping[str, Any],
    seconds: float,
) -> Located | None:
    """Search `name`, and the helpers that it calls, less those in `sound`."""
    if name not in code.functions or seconds <= 0:
        return None
    around = surroundings(code, namespace, sorted({n for t in trials for n in t.case.uses}))
    if around is None:
        return None
    trials = sorted(trials, key=lambda trial: size_of(trial.case))
    failing = [index for index, trial in enumerate(trials) if not trial.passed]
    suspects, cases = list(code.reached(name, skip=sound)), [trial.case for trial in trials]
    raising = {line for t in trials for line in [t.outcome.line, *t.outcome.callers] if line}
    uses = {tuple(case.uses) for case in cases}
    extra = [case for case in spec.extra_cases if tuple(case.uses) in uses]
    task = Task(name, suspects, code, around, cases, failing, extra, raising, spec.tolerance)
    found = apart.last_result(functools.partial(_job, task), seconds)
    return found and Located([Remark(*remark) for remark in found[0]], found[1])


def _job(task: Task, seconds: float) -> Iterator[Any]:
    return map(astuple, _Search(task, seconds).findings())


class _Search:
    def __init__(self, task: Task, seconds: float) -> None:
        self.task, self.until = task, time.perf_counter() + seconds
        self.rehearsal = Rehearsal(task.code, task.surroundings, task.suspects, task.tolerance)
        self.patience = seconds / 5  # for one case of one edit
        self.steps: list[int] = []
        self.likely: set[Line] = {
            (name, number)
            for name, function in task.code.functions.items()
            for number, line in function.lines.items()
            if line in task.raising
        }
        self.best: tuple[list[int], Change] | None = None  # mends some: the cases left, and it
        self.near: list[tuple[float, Change]] = []  # mend none, but come close on one case

    def findings(self) -> Iterator[Located]:
        """Each is better than the one before, in case there is no time for the next."""
        public, cases = self.task.cases, [*self.task.cases, *self.task.extra_cases]
        failing: list[int] = []
        lines: list[set[Line]] = []
        for index, case in enumerate(cases):
            trial = self.rehearsal.run(case, self.rehearsal.namespace(), math.inf, math.inf)
            if index < len(public) and trial.passed == (index in self.task.failing):
                return  # the copy is not like the original, so it can tell nothing of it
            failing += [] if trial.passed else [index]
            lines.append(self.rehearsal.lines)
            self.steps.append(self.rehearsal.steps)
        task = self.task = replace(self.task, cases=cases, failing=failing)
        clues = list(filter(None, [two_only_remark(task.name, cases, failing, len(public))]))
        if clues:
            yield Located(clues, whole=False)
        only = self._only_when_failing(lines)
        if only and self._is_a_branch(only):
            name, number = only[0]
            self.likely |= {*only, (name, number - 1)}  # with the line that leads there
            # If most cases fail, the lines that they share may be only the function's usual path.
            if 3 * len(failing) <= 2 * len(cases):
                line = task.code.functions[name].line(number)
                yield Located([*clues, Remark(ONLY, line)], whole=False)
        for found in self._edits():
            yield found if found.whole else Located([*clues, *found.remarks], whole=False)

    def _misreading(self) -> list[Remark]:
        cases = self.task.cases
        if len(cases) > 2 or any(map(is_telling, cases)):
            namespace = self.rehearsal.namespace()
            most_fail = 2 * len(self.task.failing) > len(cases)
            in_order = [*(cases[index] for index in self.task.failing), *cases]
            for words, recast in misreadings(in_order, most_fail=most_fail):
                if all(self._run(case, namespace).passed for case in recast):
                    return [Remark(MISREAD.format(self.task.name, words))]
        return []

    def _edits(self) -> Iterator[Located]:
        task, paired = self.task, False
        misread: list[Remark] = []
        for round in range(ROUNDS):
            if change := self._mend(round, task.failing):
                yield Located([*misread, self._remark(ONE, change)], whole=True)
                return
            if round == 0 and (misread := self._misreading()):
                yield Located(misread, whole=False)
            if paired:  # a single edit of the last round is no likelier than those two
                return
            starts = [
                (task.failing, change) for _, change in sorted(self.near, key=lambda n: n[0])[:2]
            ]
            if best := self.best:
                starts.insert(0, best)
                mended = [task.cases[index] for index in task.failing if index not in best[0]]
                if sum(map(is_telling, mended)) >= 2 or len(mended) >= max(
                    ENOUGH_MENDED, len(best[0])
                ):
                    yield Located([*misread, self._remark(SOME, best[1])], whole=False)
            for left, first in starts:
                with first[1].applied():
                    second = self._mend(0, left, first[0])
                    second = second or (
                        self._mend(1, left, first[0])
                        if round and best and first is best[1]
                        else None
                    )
                if second:
                    paired = True
                    yield Located(misread + self._pair(first, second), whole=True)
                    break
            self.best, self.near = best, []

    def _pair(self, first: Change, second: Change) -> list[Remark]:
        both = [self._remark(TWO, first), self._remark(TWO, second)]
        return [self._remark(TWICE, first)] if both[0].line == both[1].line else both

    def _changes(self, round: int) -> Iterator[Change]:
        """Of several edits that would do, one on a line that is suspect already is the best."""
        for likely, name in itertools.product([True, False][not self.likely :], self.task.suspects):
            for edit in edits_of(self.rehearsal.trees[name], round):
                if time.perf_counter() > self.until:
                    return
                number = getattr(edit.at, "lineno", 0)
                if number and ((name, number) in self.likely) == likely:
                    yield name, edit

    def _mend(self, round: int, failing: list[int], *edited: str) -> Change | None:
        cases = self.task.cases
        passing = [index for index in range(len(cases)) if index not in failing]
        # Nearly every edit mends nothing, and two cases are enough to tell.
        telling = [index for index in failing if is_telling(cases[index])]
        tried_first = list(dict.fromkeys([failing[0], *telling[:1]]))
        for name, edit in self._changes(round):
            with edit.applied():
                try:
                    namespace = self.rehearsal.namespace(name, *edited)
                except Exception:  # the edit is not Python, or spoils a default value
                    continue
            trials = [self._run(cases[index], namespace) for index in tried_first]
            if not any(trial.passed for trial in trials):
                if not trials[-1].case.view and 0 < (gap := _gap(trials[-1])) < math.inf:
                    self.near.append((gap, (name, edit)))
                continue
            if not all(self._passes(index, namespace) for index in passing):
                self.near.append((0, (name, edit)))
                continue
            left = [index for index in failing if not self._passes(index, namespace)]
            # Twice, in case the answer draws random numbers and was lucky.
            if not left and all(self._passes(index, namespace) for index in failing):
                return name, edit
            if left and len(left) < len(self.best[0] if self.best else failing):
                self.best = left, (name, edit)
        return None

    def _passes(self, index: int, namespace: dict[str, Any]) -> bool:
        return self._run(self.task.cases[index], namespace).passed

    def _run(self, case: CaseSpec, namespace: dict[str, Any]) -> Trial:
        return self.rehearsal.run(case, namespace, self.patience, 5 * max(self.steps) + 3000)

    def _remark(self, text: str, change: Change) -> Remark:
        function, at = self.task.code.functions[change[0]], change[1].at
        line = function.line(at.lineno)  # type: ignore[attr-defined]
        piece = ast.get_source_segment(function.cell, at) if isinstance(at, ast.expr) else None
        # The piece helps only if it can be found, and is not the whole of the line.
        helps = piece and 2 < len(piece) < len(line) - 8 and line.count(piece) == 1
        place = f" (at `{piece}`)" if helps else ""
        return Remark(text.format(place, f"`{self.task.name}`"), line)

    def _only_when_failing(self, lines: list[set[Line]]) -> list[Line]:
        task = self.task
        passing = [its for index, its in enumerate(lines) if index not in task.failing]
        only = set.intersection(*(lines[index] for index in task.failing)).difference(*passing)
        return sorted(line for line in only if line[0] in task.suspects) if passing[1:] else []

    def _is_a_branch(self, only: list[Line]) -> bool:
        """As opposed to the function's main path, which the passing cases leave early."""
        main = {statement.lineno for statement in self.rehearsal.trees[only[0][0]].body}
        return len(only) <= 3 and only[0][1] not in main


def _gap(trial: Trial) -> float:
    """How far a wrong result is from the right one."""
    got, wanted = (list(numbers_in(v)) for v in (trial.outcome.seen, trial.case.expected_value))
    return math.dist(got, wanted) if len(got) == len(wanted) else math.inf
