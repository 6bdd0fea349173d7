"""Work an exercise's definition out into data: its cases, and the results to expect of them."""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from autograde.authoring.definition import Case, Exercise, Group, Mistake
from autograde.authoring.portable import NotPortable, portable_source, with_helpers
from autograde.grading.errors import CourseError
from autograde.grading.names import global_names
from textcat_utils.checking import inputs, probe, results
from textcat_utils.checking.spec import CaseSpec, MistakeSpec, Spec
from textcat_utils.checking.verdict import Outcome, read_outcome

PUBLIC_SEED = "public"


def compile_exercise(
    exercise: Exercise, secret: str | None = None, others: Iterable[Exercise] = ()
) -> Spec:
    """The public cases, and with a course's `secret` the hidden ones too.

    No case may hold a reference: of this exercise, of those that it needs, or of `others`.
    """
    if not exercise.groups or not exercise.reference:
        raise CourseError(
            f"{exercise.place}: '{exercise.id}' needs a reference and some cases, as in "
            'reference=[f], cases=[Case("f(x)", x=1)].'
        )
    right = reference_namespace(exercise)
    answers = (f for e in (exercise, *exercise.needs, *others) for f in e.reference.values())
    references = with_helpers(filter(callable, answers))
    cases = [
        _case_spec(case, group, right, references, hidden=seed != PUBLIC_SEED)
        for seed in filter(None, [PUBLIC_SEED, secret])
        for group in exercise.groups
        if group.random or seed == PUBLIC_SEED
        for case in _cases_of(group, _generator(seed, exercise, group))
    ]
    total = sum(group.share for group in exercise.groups)
    return Spec(
        id=exercise.id,
        title=exercise.title,
        names=list(exercise.reference),
        needs=[need.id for need in exercise.needs],
        hints=exercise.hints,
        shares={group.name: group.share / total for group in exercise.groups},
        tolerance=exercise.tolerance,
        concealed=exercise.concealed,
        cases=cases,
        mistakes=[_mistake_spec(exercise, mistake, cases) for mistake in exercise.mistakes],
    )


def reference_namespace(exercise: Exercise) -> dict[str, Any]:
    return {
        name: answer
        for part in (*exercise.needs, exercise)
        for name, answer in part.reference.items()
    }


def mistake_source(exercise: Exercise, mistake: Mistake) -> str:
    """Code that, run after the right answer, makes this mistake in a notebook."""
    if exercise.concealed:
        return "\n".join(f"{name} = {value!r}" for name, value in mistake.answers.items())
    given = frozenset(reference_namespace(exercise))
    return "\n\n".join(
        portable_source(function, name, given) for name, function in mistake.answers.items()
    )


def _generator(seed: str, exercise: Exercise, group: Group) -> np.random.Generator:
    # A stream per group, so that changing one group leaves the others' cases as they were.
    key = hashlib.sha256(f"{seed}/{exercise.id}/{group.name}".encode()).digest()
    return np.random.default_rng(int.from_bytes(key))


def _cases_of(group: Group, rng: np.random.Generator) -> list[Case]:
    try:
        made: Any = group.make(rng)
    except TypeError as error:
        if "positional argument" not in str(error):
            raise
        raise CourseError(
            f"{group.place}: {error}. A `.random` group's function takes `rng`, and a `.fixed` "
            "group's takes nothing."
        ) from error
    cases = [made] if isinstance(made, Case) else list(made or [])
    if not cases or not all(isinstance(case, Case) for case in cases):
        raise CourseError(
            f"{group.place}: the group '{group.name}' must give a list of one or more Case(...)."
        )
    return cases


def _case_spec(
    case: Case, group: Group, right: dict[str, Any], references: frozenset[Any], *, hidden: bool
) -> CaseSpec:
    def encode(value: Any) -> Any:
        if callable(value):
            name = getattr(value, "__name__", "function")
            value = inputs.Source(name, portable_source(value, name, secret=references))
        return inputs.encode(value)

    try:
        uses = sorted((global_names(case.call).reads & set(right)) - set(case.arguments))
        spec = CaseSpec(
            group=group.name,
            call=case.call,
            uses=uses,
            arguments={name: encode(value) for name, value in case.arguments.items()},
            view=encode(case.view),
            facts={name: encode(value) for name, value in case.facts.items()},
            hidden=hidden,
        )
    except (NotPortable, TypeError) as problem:
        raise CourseError(f"{case.place}: {str(problem).rstrip('.')}.") from problem
    if not uses:
        raise CourseError(
            f"{case.place}: {case.call!r} must be Python, in quotes, that calls one of the "
            f"student's functions: {', '.join(right)}."
        )
    spec.expected = _expected(spec, right, case.place)
    return spec


def _expected(case: CaseSpec, right: dict[str, Any], place: str) -> Any:
    outcome = _run(case, right)
    if outcome.kind != "value":
        raise CourseError(
            f"{place}: with the reference, {case.call} raises {outcome.name or 'an error'}: "
            f"{outcome.message.rstrip('.')}. Mend the reference, or this case: each name in its "
            "call must be given as an argument."
        )
    if isinstance(outcome.seen, results.Opaque):
        raise CourseError(
            f"{place}: with the reference, {case.call} gives {outcome.seen}. Only numbers, text "
            "and their collections are compared, so make the call, or its view, pick those out."
        )
    return _stored(outcome.seen)


def _run(case: CaseSpec, namespace: dict[str, Any]) -> Outcome:
    return read_outcome(case, probe.run_case(case.call, case.uses, case.arguments, namespace))


def _stored(value: Any) -> Any:
    """Flattened, with dicts in order of key: one built from a set would differ from run to run."""

    def in_order(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: in_order(item[key]) for key in sorted(item, key=repr)}
        return [in_order(part) for part in item] if type(item) is list else item

    return results.flatten(in_order(value))


def _mistake_spec(exercise: Exercise, mistake: Mistake, cases: list[CaseSpec]) -> MistakeSpec:
    namespace = reference_namespace(exercise) | mistake.answers
    differs: list[tuple[int, dict[str, Any]]] = []
    for index, case in enumerate(cases):
        if mistake.answers.keys().isdisjoint(case.uses):
            continue
        outcome = _run(case, namespace)
        if outcome.kind != "value":
            differs.append((index, {"error": outcome.name}))
        elif not results.close(outcome.seen, case.expected_value, exercise.tolerance):
            differs.append((index, {"value": _stored(outcome.seen)}))
    return MistakeSpec(mistake.id, mistake.message, list(mistake.answers), differs)
