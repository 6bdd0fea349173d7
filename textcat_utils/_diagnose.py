"""What `check` says of an answer."""

import difflib
from collections.abc import Mapping
from typing import Any

from textcat_utils._message import Message
from textcat_utils.checking import stored
from textcat_utils.checking.describe import describe_failure, describe_outcome
from textcat_utils.checking.spec import Spec
from textcat_utils.checking.verdict import Verdict, judge_namespace


def diagnose(exercise: str, namespace: Mapping[str, Any]) -> Message:
    spec = find_exercise(exercise)
    if isinstance(spec, Message):
        return spec
    verdict = judge_namespace(spec, namespace)
    if verdict.state == "right":
        passed = f"All {len(spec.cases)} public cases pass" if spec.cases[1:] else "Its case passes"
        detail = "" if spec.concealed else f" {passed}."
        return Message("right", f"{spec.title}: right.{detail}")
    if verdict.state == "not attempted":
        names = ", ".join(f"`{name}`" for name in spec.names)
        advice = f"Fill in {names} above, run that cell, then run this one again."
        return Message("waiting", f"{spec.title}: not attempted yet.", [advice])
    message = _wrong_answer(spec, verdict)
    for earlier in filter(None, map(stored.find_spec, spec.needs)):
        if judge_namespace(earlier, namespace).state != "right":
            # Any misconception named now could really belong to the earlier answer.
            message.paragraphs = [
                f'This builds on "{earlier.title}", which is not right yet. '
                f'Start with `check("{earlier.id}")`: the code here may be fine.'
            ]
            message.rows, message.footer = [], ""
            break
    return message


def _wrong_answer(spec: Spec, verdict: Verdict) -> Message:
    assert verdict.failure is not None  # every case here is public
    message = Message(
        "wrong",
        f"{spec.title}: not right yet.",
        [mistake.message for mistake in verdict.mistakes],
        footer=f'Stuck? Run `hint("{spec.id}")` in a new cell.' if spec.hints else "",
    )
    case, outcome = verdict.failure
    if outcome.kind == "unwritten":
        message.paragraphs.append(f"`{outcome.name}` is not written yet.")
    elif spec.concealed:
        names = ", ".join(f"`{name}`" for name in verdict.failed_groups)
        message.paragraphs.append(f"Think again about {names}.")
        message.rows = [("you gave", f"{case.call} = {describe_outcome(outcome)}")]
    else:
        message.paragraphs.append("The smallest case that fails:")
        message.rows = describe_failure(case, outcome)
    return message


def find_exercise(exercise: object) -> Spec | Message:
    try:
        return (isinstance(exercise, str) and stored.find_spec(exercise)) or _unknown(exercise)
    except stored.ChecksUnavailable as problem:
        return Message("wrong", "The checks can't be loaded.", [str(problem)])


def _unknown(exercise: object) -> Message:
    name = str(getattr(exercise, "__name__", exercise))
    nearest = difflib.get_close_matches(name, stored.known_exercises(), n=1)
    advice = f'Did you mean `"{nearest[0]}"`?' if nearest else "Its id is in the cell below it."
    if not isinstance(exercise, str):
        return Message("wrong", "Name the exercise in quotes.", [advice])
    return Message("wrong", f'There is no exercise called "{name}".', [advice])
