"""The layer that finds the line at fault, by trying small edits. It never shows the edit."""

import ast
import math
import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from textcat_utils.checking.diagnosis.code import Code
from textcat_utils.checking.diagnosis.edits import ROUNDS, Edit, edits_of
from textcat_utils.checking.diagnosis.rehearsal import Rehearsal, leaving_no_trace
from textcat_utils.checking.diagnosis.remark import Remark
from textcat_utils.checking.diagnosis.values import numbers_in
from textcat_utils.checking.outcome import Trial
from textcat_utils.checking.spec import CaseSpec
from textcat_utils.checking.verdict import size_of

Change = tuple[str, Edit]  # with the name of the function that it edits


@dataclass(frozen=True)
class Located:
    remarks: list[Remark]
    whole: bool  # nothing else is wrong


def locate(
    name: str,
    trials: list[Trial],
    tolerance: float,
    code: Code,
    sound: Collection[str],
    namespace: Mapping[str, Any],
    until: float,
) -> Located | None:
    """Search `name`, and the helpers that it calls, less those in `sound`, until the clock says."""
    if name not in code.functions or time.perf_counter() > until:
        return None
    with leaving_no_trace():
        rehearsal = Rehearsal.of(code, namespace, sorted({n for t in trials for n in t.case.uses}))
        if rehearsal is None:
            return None
        return _Search(rehearsal, code, name, sound, trials, tolerance, until).run()


class _Search:
    def __init__(
        self,
        rehearsal: Rehearsal,
        code: Code,
        name: str,
        sound: Collection[str],
        trials: list[Trial],
        tolerance: float,
        until: float,
    ) -> None:
        self.rehearsal, self.code, self.tolerance, self.until = rehearsal, code, tolerance, until
        self.name, self.suspects = name, list(code.reached(name, skip=sound))
        self.cases = sorted((trial.case for trial in trials), key=size_of)
        self.failing = [
            i for i, c in enumerate(self.cases) if any(t.case is c and not t.passed for t in trials)
        ]
        self.patience = (until - time.perf_counter()) / 5  # for one case of one edit
        self.steps: list[int] = []
        self.best: tuple[list[int], Change] | None = None  # mends some: the cases left, and it

    def run(self) -> Located | None:
        lines = []
        for index, case in enumerate(self.cases):
            trial = self._trial(case, self.rehearsal.namespace(), math.inf)
            if trial.passed == (index in self.failing):
                return None  # the copy is not like the original, so it can tell nothing of it
            lines.append(self.rehearsal.lines)
            self.steps.append(self.rehearsal.steps)
        for round in range(ROUNDS):
            if change := self._mend(round, self.failing):
                text = "One small change to this line{} would make {} pass every public case."
                return Located([self._remark(text, change)], whole=True)
            if round == 1 and (pair := self._mend_twice()):
                return pair
        if self.best and any(
            _telling(self.cases[i]) for i in self.failing if i not in self.best[0]
        ):
            text = "One small change to this line{} would make {} pass more cases, though not all."
            return Located([self._remark(text, self.best[1])], whole=False)
        return self._only_when_failing(lines)

    def _mend_twice(self) -> Located | None:
        if self.best is None:
            return None
        kept = left, first = self.best
        with first[1].applied():
            second = self._mend(0, left, first[0]) or self._mend(1, left, first[0])
        self.best = kept
        if second is None:
            return None
        one = self._remark(
            "Two small changes would make {1} pass every public case. One is to this line{0}.",
            first,
        )
        return Located([one, self._remark("The other is to this line{}.", second)], whole=True)

    def _changes(self, round: int) -> Iterator[Change]:
        for name in self.suspects:
            for edit in edits_of(self.rehearsal.trees[name], round):
                if time.perf_counter() > self.until:
                    return
                if hasattr(edit.at, "lineno"):
                    yield name, edit

    def _mend(self, round: int, failing: list[int], *edited: str) -> Change | None:
        passing = [index for index in range(len(self.cases)) if index not in failing]
        # Nearly every edit mends nothing, and two cases are enough to tell.
        telling = [index for index in failing if _telling(self.cases[index])]
        tried_first = list(dict.fromkeys([failing[0], *telling[:1]]))
        for name, edit in self._changes(round):
            with edit.applied():
                try:
                    namespace = self.rehearsal.namespace(name, *edited)
                except Exception:  # the edit is not Python, or spoils a default value
                    continue
            if not any(self._passes(index, namespace) for index in tried_first):
                continue
            if not all(self._passes(index, namespace) for index in passing):
                continue
            left = [index for index in failing if not self._passes(index, namespace)]
            # Twice, in case the answer draws random numbers and was lucky.
            if not left and all(self._passes(index, namespace) for index in failing):
                return name, edit
            if left and len(left) < len(self.best[0] if self.best else failing):
                self.best = left, (name, edit)
        return None

    def _passes(self, index: int, namespace: dict[str, Any]) -> bool:
        most_steps = min(20 * self.steps[index], 10 * max(self.steps)) + 20_000
        return self._trial(self.cases[index], namespace, most_steps).passed

    def _trial(self, case: CaseSpec, namespace: dict[str, Any], most_steps: float) -> Trial:
        until = min(self.until + 0.1, time.perf_counter() + self.patience)
        return self.rehearsal.run(case, self.tolerance, namespace, until, most_steps)

    def _remark(self, text: str, change: Change) -> Remark:
        function, at = self.code.functions[change[0]], change[1].at
        line = function.line(at.lineno)  # type: ignore[attr-defined]
        piece = ast.get_source_segment(function.cell, at) or "" if isinstance(at, ast.expr) else ""
        # The piece helps only if it can be found, and is not the whole of the line.
        helps = 2 < len(piece) < len(line) - 8 and line.count(piece) == 1
        return Remark(
            text.format(f", at `{piece}`," if helps else "", f"`{self.name}`").replace(",.", "."),
            line,
        )

    def _only_when_failing(self, lines: list[set[tuple[str, int]]]) -> Located | None:
        passing = [its for index, its in enumerate(lines) if index not in self.failing]
        if len(passing) < 2:
            return None
        only = set.intersection(*(lines[index] for index in self.failing)).difference(*passing)
        only = {(name, number) for name, number in only if name in self.suspects}
        if not 0 < len(only) <= 3:
            return None
        name, number = min(only)
        text = "Every case that fails runs this line, and no case that passes does."
        return Located([Remark(text, self.code.functions[name].line(number))], whole=False)


def _telling(case: CaseSpec) -> bool:
    """Whether a wrong program is unlikely to hit its result by luck, as it might hit 0 or 0.5."""
    numbers = set(numbers_in(case.expected_value))
    return len(numbers) > 3 or any(
        math.isfinite(n) and abs(n - round(n, 2)) > 1e-9 for n in numbers
    )
