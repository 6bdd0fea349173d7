"""What `check` says of an answer."""

import ast
import difflib
import time
from collections.abc import Mapping
from typing import Any

from textcat_utils.checking import stored
from textcat_utils.checking.describe import describe_failure, describe_outcome
from textcat_utils.checking.diagnosis.code import live_code, live_names, parsed
from textcat_utils.checking.diagnosis.explain import explain
from textcat_utils.checking.diagnosis.search import locate
from textcat_utils.checking.libraries import first_match, used_in
from textcat_utils.checking.spec import Spec
from textcat_utils.checking.verdict import Verdict, judge_namespace
from textcat_utils.kernel.answer_forms import check_form, precision_asked
from textcat_utils.message import Message

SECONDS = 2.5  # from the start of a check, after which its search for the line at fault ends


def diagnose(exercise: str, namespace: Mapping[str, Any], *, search: bool = True) -> Message:
    until = time.perf_counter() + (SECONDS if search else 0)
    spec = find_exercise(exercise)
    if isinstance(spec, Message):
        return spec
    if spec.form_only:
        return check_form(spec, namespace)
    verdict = judge_namespace(spec, namespace)
    if verdict.state == "not attempted":
        names = ", ".join(f"`{name}`" for name in spec.names)
        advice = f"Fill in {names} above, run that cell, then run this one again."
        return Message("waiting", f"{spec.title}: not attempted yet.", [advice])
    if library := _forbidden(spec, namespace):
        advice = (
            f"Your answer uses `{library}`, where the task says from scratch. The grader would "
            "hold it for a marker. Write that step yourself."
        )
        return Message("wrong", f"{spec.title}: not right yet.", [advice])
    if verdict.state == "right":
        passed = f"All {len(spec.cases)} public cases pass" if spec.cases[1:] else "Its case passes"
        detail = "" if spec.concealed else f" {passed}."
        return Message("right", f"{spec.title}: right.{detail}")
    if earlier := _faulty_need(spec, verdict, namespace):
        # The grader tries again with a right answer in the earlier one's place.
        advice = (
            f'This builds on "{earlier.title}", which has no right answer yet. '
            f'Start with `check("{earlier.id}")`: the code here may be fine.'
        )
        return Message("waiting", f"{spec.title}: not checked.", [advice])
    return _wrong_answer(spec, verdict, namespace, until)


def _needs(spec: Spec) -> list[Spec]:
    return list(filter(None, map(stored.find_spec, spec.needs)))


def _forbidden(spec: Spec, namespace: Mapping[str, Any]) -> str | None:
    """By the grader's own reading, of the cells that have been run."""
    history = namespace.get("_ih") or []  # IPython's list of inputs
    # Few notebooks so much as mention one, and the rest need no parsing.
    words, text = {name.rpartition(".")[2] for name in spec.forbid}, "\n".join(history)
    if not words or (history and not any(word in text for word in words)):
        return None
    functions = live_code(namespace, spec.names).functions.values()
    cells = history or [function.cell for function in functions]
    # The live functions have the last word: a cell that was run may have failed to define them.
    trees = [*map(parsed, cells), ast.Module([function.node for function in functions], [])]
    if not first_match(used_in(trees, spec.names, ()), spec.forbid):
        return None
    earlier = [name for need in _needs(spec) for name in need.names]
    return first_match(used_in(trees, spec.names, earlier), spec.forbid)


def _faulty_need(spec: Spec, verdict: Verdict, namespace: Mapping[str, Any]) -> Spec | None:
    """An earlier exercise with a function that is not right, and that a failing case calls."""
    failing = {name for trial in verdict.trials if not trial.passed for name in trial.case.uses}
    called = set(live_names(namespace, failing))
    for earlier in _needs(spec):
        if called.intersection(earlier.names) and any(
            not trial.agrees and called.issuperset(trial.case.uses)
            for trial in judge_namespace(earlier, namespace).trials
        ):
            return earlier
    return None


def _wrong_answer(
    spec: Spec, verdict: Verdict, namespace: Mapping[str, Any], until: float
) -> Message:
    code = live_code(namespace, {name for case in spec.cases for name in case.uses})
    earlier = [name for need in _needs(spec) for name in need.names]
    found = explain(spec, verdict, code, earlier)
    assert found.shown is not None  # every case here is public
    case, outcome = found.shown.case, found.shown.outcome
    if not found.settled:
        sound, left = [*earlier, *spec.names], until - time.perf_counter()
        located = locate(found.name, found.trials, spec, code, sound, namespace, left)
        if located:
            found.add(located.remarks, whole=located.whole)
    paragraphs = [mistake.message for mistake in found.mistakes]
    for remark in found.remarks:
        paragraphs += [remark.text, f"→ `{remark.line}`"] if remark.line else [remark.text]
    message = Message(
        "wrong",
        f"{spec.title}: not right yet.",
        paragraphs,
        footer=f'Stuck? Run `hint("{spec.id}")` in a new cell.' if spec.hints else "",
    )
    if outcome.kind == "unwritten":
        message.paragraphs.append(f"`{outcome.name}` is not written yet.")
    elif spec.concealed:
        names = ", ".join(f"`{name}`" for name in verdict.failed_groups)
        message.paragraphs.append(f"Think again about {names}.")
        if isinstance(outcome.value, float) and not outcome.value.is_integer():
            message.paragraphs += precision_asked(spec)
        message.rows = [("you gave", f"{case.call} = {describe_outcome(outcome)}")]
    else:
        message.paragraphs.append(
            "The smallest case that shows it:"
            if message.paragraphs
            else "The smallest case that fails:"
        )
        rows, said = describe_failure(case, outcome), outcome.broke in " ".join(paragraphs)
        message.rows = [row for row in rows if not (said and row[0] == "but")]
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
