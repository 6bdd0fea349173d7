"""Work an exercise's definition out into data: its cases, and the results to expect of them."""

import dis
import functools
import hashlib
import inspect
import itertools
import json
import re
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from autograde.authoring.definition import Case, Exercise, Family, Group, Mistake, Property, Slips
from autograde.authoring.marking_texts import SETTING
from autograde.authoring.portable import NotPortable, portable_source, with_helpers
from autograde.common.errors import CourseError
from autograde.grading.names import global_names
from textcat_utils.checking import inputs, probe, results, rules
from textcat_utils.checking.causes import cause_of
from textcat_utils.checking.labelled import has_labels, in_any_order
from textcat_utils.checking.outcome import Outcome, apply, read_outcome
from textcat_utils.checking.spec import ANY_ORDER, CaseSpec, MistakeSpec, PropertySpec, Spec

PUBLIC_SEED = "public"
MOST_SLIPS = 3  # at once: each combination's results ship to students
EXTRA_DRAWS, MOST_EXTRA_CASES, MOST_EXTRA_BYTES = 8, 24, 24_000  # these ship to students too


def compile_exercise(
    exercise: Exercise,
    secret: str | None = None,
    others: Iterable[Exercise] = (),
    texts: Any = None,
    known: Spec | None = None,
) -> Spec:
    """The public cases, and with a course's `secret` the hidden ones too.

    No case may hold a reference: of this exercise, of those that it needs, or of `others`.
    `texts` are the instructor's own, and go only into hidden cases. `known` is the public spec, if
    it has been made before, and saves running every combination of slips again.
    """
    if not exercise.groups or not exercise.reference:
        raise CourseError(
            f"{exercise.place}: '{exercise.id}' needs some cases, as in "
            'cases=[Case("f(x)", x=1)].'
        )
    right = reference_namespace(exercise)
    answers = (f for e in (exercise, *exercise.needs, *others) for f in e.reference.values())
    references = with_helpers(
        each for each in answers if callable(each) and isinstance(each, Hashable)
    )
    cases = [
        _case_spec(case, exercise, group, right, references, hidden=seed != PUBLIC_SEED)
        for seed in filter(None, [PUBLIC_SEED, secret])
        for group in exercise.groups
        if group.random or seed == PUBLIC_SEED
        for case in _cases_of(
            group, _generator(seed, exercise, group), None if seed == PUBLIC_SEED else texts
        )
    ]
    public = [case for case in cases if not case.hidden]  # these come first, so indices agree
    total = sum(group.share for group in exercise.groups)
    if known:
        variants = known.variants
    else:
        variants = [each for f in exercise.families for each in _variants(exercise, f, public)]
    mistaken = [(mistake, wrong_answers(exercise, mistake)) for mistake in exercise.mistakes]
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
        mistakes=[
            MistakeSpec(m.id, m.message, list(m.answers), _differs(exercise, wrong, cases))
            for m, wrong in mistaken
        ],
        forbid=list(exercise.forbid),
        slips={id: text for f in exercise.families for c in f.choices for id, text in c.items()},
        variants=variants,
        properties=[_property_spec(each, cases, right, references) for each in exercise.properties],
        spare=_spare_parameters(exercise),
        extra_cases=[] if secret else _extra_cases(exercise, right, references),
    )


def _extra_cases(
    exercise: Exercise, right: dict[str, Any], references: frozenset[Any]
) -> list[CaseSpec]:
    """Draw more small cases from the random groups. No verdict depends on them."""
    if exercise.patience > 1:  # there would be no time to run them
        return []
    extra: list[CaseSpec] = []
    room = MOST_EXTRA_BYTES
    for draw in range(EXTRA_DRAWS):
        before = len(extra)
        for group in (group for group in exercise.groups if group.random):
            try:
                cases = _cases_of(group, _generator(f"extra {draw}", exercise, group), None)
                drawn = [
                    _case_spec(c, exercise, group, right, references, hidden=False) for c in cases
                ]
            except CourseError:  # a draw that only improves messages must not stop a build
                continue
            for case in drawn:
                # Not by its results, whose last digits differ from one processor to another.
                size = len(json.dumps([_short(case.arguments), case.view])) + 300
                if size <= min(room, MOST_EXTRA_BYTES / 6) and len(extra) < MOST_EXTRA_CASES:
                    extra.append(case)
                    room -= size
        if len(extra) in (before, MOST_EXTRA_CASES):
            break
    return extra


def public_cases(exercise: Exercise) -> list[Case]:
    groups = exercise.groups
    return [c for g in groups for c in _cases_of(g, _generator(PUBLIC_SEED, exercise, g), None)]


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
    parts = []
    for name, wrong in mistake.answers.items():
        if exercise.makes_a_value(name, wrong):
            parts += [portable_source(wrong, f"make_{name}", given), f"{name} = make_{name}()"]
        else:
            parts.append(portable_source(wrong, name, given))
    return "\n\n".join(parts)


def wrong_answers(exercise: Exercise, mistake: Mistake) -> dict[str, Any]:
    """Return what the student's names stand for in a notebook that has this mistake."""
    answers = dict(mistake.answers)
    for name, wrong in mistake.answers.items():
        if exercise.makes_a_value(name, wrong):
            answers[name] = wrong()
    return answers


def _generator(seed: str, exercise: Exercise, group: Group) -> np.random.Generator:
    # A stream per group, so that changing one group leaves the others' cases as they were.
    key = hashlib.sha256(f"{seed}/{exercise.id}/{group.name}".encode()).digest()
    return np.random.default_rng(int.from_bytes(key))


def _cases_of(group: Group, rng: np.random.Generator, texts: Any) -> list[Case]:
    try:
        made: Any = group.make(rng, texts=texts) if group.takes_texts else group.make(rng)
    except ValueError as error:
        if texts is None or not group.takes_texts:
            raise
        raise CourseError(f"No cases can be drawn from the texts of {SETTING}. {error}") from error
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
    case: Case,
    exercise: Exercise,
    group: Group,
    right: dict[str, Any],
    references: frozenset[Any],
    *,
    hidden: bool,
) -> CaseSpec:
    encode = functools.partial(_encode, references=references)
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
            f"{case.place}: {case.call!r} must be Python, in quotes, that uses one of the "
            f"student's names: {', '.join(right)}."
        )
    spec.expected = _expected(spec, right, case.place)
    if not exercise.ordered:
        value = results.restore(spec.expected)
        spec.facts[ANY_ORDER] = "label" if has_labels(value) else "content"
        spec.expected = _stored(in_any_order(value, by_label=has_labels(value)))
    if "seeded" in group.rules and not isinstance(spec.arguments.get(rules.SEED), int):
        raise CourseError(f'{case.place}: the rule "seeded" needs a whole number, as in seed=0.')
    spec.rules = list(group.rules)
    return spec


def _encode(value: Any, references: frozenset[Any]) -> Any:
    if callable(value):
        name = getattr(value, "__name__", "function")
        value = inputs.Source(name, portable_source(value, name, secret=references))
    return inputs.encode(value)


def _expected(case: CaseSpec, right: dict[str, Any], place: str) -> Any:
    outcome = _run(case, right)
    if outcome.kind != "value":
        raise CourseError(
            f"{place}: with the reference, {case.call} raises {outcome.name or 'an error'}: "
            f"{outcome.message.rstrip('.')}. Mend the reference, or this case: each name in its "
            "call must be given as an argument."
        )
    opaque = _opaque_part(outcome.seen)
    if opaque:
        raise CourseError(
            f"{place}: with the reference, {case.call} gives {opaque}. Only numbers, text, "
            "their collections, tables and plots are compared, so make the call pick those out, "
            'as in "model.coef_".'
        )
    return _stored(outcome.seen)


def _opaque_part(value: Any) -> results.Opaque | None:
    """Find an object in a result that no answer could ever match."""
    if isinstance(value, list | dict):
        parts = value.values() if isinstance(value, dict) else value
        return next(filter(None, map(_opaque_part, parts)), None)
    return value if isinstance(value, results.Opaque) else None


def _run(case: CaseSpec, namespace: dict[str, Any]) -> Outcome:
    """Run a case without its rules, which apply only to a student's answer."""
    return read_outcome(case, probe.run_case(case.call, case.uses, case.arguments, namespace))


def _stored(value: Any) -> Any:
    """Flattened, with dicts in order of key: one built from a set would differ from run to run."""

    def in_order(item: Any) -> Any:
        if type(item) is dict:
            return {key: in_order(item[key]) for key in sorted(item, key=repr)}
        return [in_order(part) for part in item] if type(item) is list else item

    return results.flatten(in_order(value))


def _differs(
    exercise: Exercise, answers: dict[str, Any], cases: list[CaseSpec]
) -> list[tuple[int, dict[str, Any]]]:
    """What the wrong `answers` give, in the cases where that is not right."""
    namespace = reference_namespace(exercise) | answers
    differs: list[tuple[int, dict[str, Any]]] = []
    for index, case in enumerate(cases):
        if answers.keys().isdisjoint(case.uses):
            continue
        outcome = _run(case, namespace)
        if outcome.kind != "value":
            cause = cause_of(outcome.name, outcome.message).id
            differs.append((index, {"error": outcome.name, "cause": cause}))
        elif not results.close(outcome.seen, case.expected_value, exercise.tolerance):
            differs.append((index, {"value": _stored(outcome.seen)}))
    return differs


def _variants(exercise: Exercise, family: Family, cases: list[CaseSpec]) -> list[Any]:
    """Each combination of slips that the cases tell from the others, the shortest first."""

    def differs(slips: tuple[str, ...]) -> list[tuple[int, dict[str, Any]]]:
        formula = functools.partial(family.formula, Slips(slips))
        return _differs(exercise, {family.name: formula}, cases)

    if differs(()):
        raise CourseError(
            f"{family.place}: with no slips, the family must give the reference's results. Its "
            "first parameter is the set of slips, and the rest are the student's."
        )
    found = [
        (slips, _short(differs(slips)))
        for count in range(1, MOST_SLIPS + 1)
        for choices in itertools.combinations(family.choices, count)
        for slips in itertools.product(*choices)
    ]
    kept = [
        (slips, wrong)
        for slips, wrong in found
        if any("value" in outcome for _, outcome in wrong)
        and not any(
            other != slips
            and len(other) <= len(slips)
            and results.close(wrong, its, exercise.tolerance)
            for other, its in found
        )
    ]
    for id in itertools.chain(*family.choices):
        if not any(slips == (id,) for slips, _ in kept):
            raise CourseError(
                f"{family.place}: the public cases can't tell the slip '{id}' from a right answer, "
                "or from another slip. Add a case on which it alone gives the result that it does."
            )
    return [[family.name, list(slips), wrong] for slips, wrong in kept]


def _short(data: Any) -> Any:
    """With no more digits than a comparison needs."""
    if isinstance(data, list | tuple):
        return [_short(item) for item in data]
    if isinstance(data, dict):
        return {key: _short(item) for key, item in data.items()}
    return float(f"{data:.10g}") if isinstance(data, float) else data


def _property_spec(
    stated: Property, cases: list[CaseSpec], right: dict[str, Any], references: frozenset[Any]
) -> PropertySpec:
    try:
        spec = PropertySpec(stated.name, stated.message, _encode(stated.holds, references))
    except NotPortable as problem:
        raise CourseError(f"{stated.place}: {problem}.") from problem
    for case in cases:
        if case.function == stated.name and not case.hidden:
            value = _run(case, right).value if case.view else case.expected_value
            if not apply(spec.holds, case, value):
                raise CourseError(
                    f"{stated.place}: the reference lacks this property, in {case.call} of the "
                    f"group '{case.group}'. Mend one of the two."
                )
    return spec


def _spare_parameters(exercise: Exercise) -> list[str]:
    """Those that a reference takes and never reads."""
    spare = []
    for function in filter(inspect.isfunction, exercise.reference.values()):
        code = function.__code__
        read = {str(step.argval) for step in dis.get_instructions(code)} | set(code.co_cellvars)
        words = set(re.findall(r"\w+", " ".join(read)))  # one step may read two names
        spare += [name for name in code.co_varnames[: code.co_argcount] if name not in words]
    return spare
