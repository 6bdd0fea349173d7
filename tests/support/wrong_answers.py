"""Put one wrong function among a lesson's right answers, and see what `check` makes of it."""

from lesson_tools import exercises_of, key_of, master_answers

from textcat_utils.checking import stored
from textcat_utils.checking.verdict import judge_namespace
from textcat_utils.kernel.diagnose import diagnose


def with_definition(lesson, source):
    """Return the function's name, its spec and the answers, with `def source` run among them.

    The source can call the right function as `right`.
    """
    name = source.partition("(")[0]
    [spec] = [spec for spec in key_of(lesson).specs.values() if name in spec.names]
    answers = master_answers(lesson) | {"right": master_answers(lesson)[name]}
    exec(f"def {source}", answers)
    return name, spec, answers


def with_expression(lesson, answers, name, expression, helpers):
    """Return the public spec and the answers, with `name` set to the value of an expression.

    The expression can use `helpers`, and the right function as `right`.
    """
    [exercise] = [each for each in exercises_of(lesson).values() if name in each.reference]
    wrong = eval(expression, helpers | answers | {"right": answers[name]})
    return stored.find_spec(exercise.id), answers | {name: wrong}


def assert_only_some_cases_fail(lesson, source):
    name, spec, answers = with_definition(lesson, source)
    verdict = judge_namespace(spec, answers)
    assert verdict.failure
    assert any(trial.passed for trial in verdict.trials if name in trial.case.uses)


def explanation(spec, answers):
    """Return the paragraphs of what `check` says, as one text."""
    return " ".join(diagnose(spec.id, answers).paragraphs)
