"""From the outcomes of an exercise's cases to a share of the marks and a diagnosis."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from textcat_utils.checking import inputs, probe
from textcat_utils.checking.mistakes import recognise
from textcat_utils.checking.outcome import Outcome, Trial, read_outcome
from textcat_utils.checking.spec import CaseSpec, MistakeSpec, Spec


@dataclass
class Verdict:
    state: Literal["right", "wrong", "not attempted"]
    share: float  # of the exercise's marks, 0 to 1
    failed_groups: list[str] = field(default_factory=list)
    mistakes: list[MistakeSpec] = field(default_factory=list)
    failure: tuple[CaseSpec, Outcome] | None = None  # the smallest public case that fails
    trials: list[Trial] = field(default_factory=list)  # one for each case


def judge_namespace(spec: Spec, namespace: Mapping[str, Any]) -> Verdict:
    """Run and judge in one process, for code that is the user's own."""
    with probe.random_state_kept():
        replies = [
            probe.run_case(c.call, c.uses, c.arguments, namespace, c.rules) for c in spec.cases
        ]
    return judge(spec, replies)


def judge(spec: Spec, replies: list[Any]) -> Verdict:
    """Judge one reply of `run_case` per case. The replies may be any JSON at all."""
    trials = [
        Trial(case, read_outcome(case, reply), spec.tolerance)
        for case, reply in zip(spec.cases, replies, strict=True)
    ]
    failing = [trial for trial in trials if not trial.passed]
    if not failing:
        return Verdict("right", 1.0, trials=trials)
    # The stub may be a method's or a module's. Only an earlier exercise's is another matter.
    unwritten = [trial.outcome.name for trial in trials if trial.outcome.kind == "unwritten"]
    if len(unwritten) == len(trials) and (not spec.needs or set(unwritten) <= set(spec.names)):
        return Verdict("not attempted", 0.0, list(spec.shares), trials=trials)
    failed = {trial.case.group for trial in failing}
    shown = smallest(trial for trial in failing if not trial.case.hidden)
    return Verdict(
        "wrong",
        share=sum(share for group, share in spec.shares.items() if group not in failed),
        failed_groups=[group for group in spec.shares if group in failed],
        mistakes=recognise(spec, trials),
        failure=(shown.case, shown.outcome) if shown else None,
        trials=trials,
    )


def smallest(trials: Iterable[Trial]) -> Trial | None:
    """The one that is easiest to work by hand."""
    return min(trials, key=lambda t: (t.outcome.kind == "unwritten", size_of(t.case)), default=None)


def size_of(case: CaseSpec) -> int:
    data = [each for each in case.arguments.values() if not inputs.is_source(each)]
    copies = max(map(int, re.findall(r"\* ?(\d+)", case.call)), default=1)  # as in `labels * 70`
    return len(case.call) + len(json.dumps(data)) * copies
