"""One set of tests for all exercises: whatever is added to the course is held to it."""

from dataclasses import replace

import pytest
from class_tools import as_bytes, solved
from lesson_tools import exercises_of, key_of, lesson_ids, master, master_answers, slow_unless_quick

from autograde.authoring.compile import compile_exercise, mistake_source
from autograde.cli.demo.simulate import mistaken_answer
from autograde.grading.submission import grade_submission
from textcat_utils.checking.verdict import judge_namespace
from textcat_utils.kernel.diagnose import diagnose

EXERCISES = [
    pytest.param(lesson, exercise, id=f"{lesson}-{exercise.id}", marks=slow_unless_quick(lesson))
    for lesson in lesson_ids()
    for exercise in exercises_of(lesson).values()
]
every_exercise = pytest.mark.parametrize(("lesson", "exercise"), EXERCISES)


@every_exercise
def test_it_is_complete(lesson, exercise):
    assert 2 <= len(exercise.hints) <= 3
    assert len({mistake.id for mistake in exercise.mistakes}) >= 2
    assert len({group.name for group in exercise.groups}) == len(exercise.groups)
    hidden = sum(group.share for group in exercise.groups if group.random)
    assert exercise.concealed or 2 * hidden >= sum(group.share for group in exercise.groups)


@every_exercise
def test_the_master_agrees_with_the_reference(lesson, exercise):
    answers = master_answers(lesson)
    assert diagnose(exercise.id, answers).tone == "right"
    assert judge_namespace(key_of(lesson).specs[exercise.id], answers).state == "right"


@every_exercise
def test_check_names_every_known_mistake(lesson, exercise):
    for mistake in exercise.mistakes:
        answers = master_answers(lesson)
        exec(mistake_source(exercise, mistake), answers)
        message = diagnose(exercise.id, answers)
        assert message.tone == "wrong", mistake.id
        named = {m.id for m in exercise.mistakes if m.message in message.paragraphs}
        assert named == {mistake.id}, f"{mistake.id}:\n{message}"
        if mistake.id == "as-given":
            assert judge_namespace(compile_exercise(exercise), answers).share == 0


def graded_with(launcher, lesson, exercise, answer):
    """The results of a solved notebook with one answer replaced, cut to that exercise and those
    that build on it, which keeps this quick."""
    key = key_of(lesson)
    specs = {
        id: spec for id, spec in key.specs.items() if id == exercise.id or exercise.id in spec.needs
    }
    needed = {need for spec in specs.values() for need in spec.needs}
    key = replace(key, specs={id: s for id, s in key.specs.items() if id in specs or id in needed})
    files = {f"{lesson}.ipynb": as_bytes(solved(lesson, **{exercise.id: answer}))}
    result = grade_submission(key, files, launcher).result
    assert result.status == "graded", result.reasons
    results = {each.id: each for each in result.exercises}
    return results.pop(exercise.id), results


@every_exercise
def test_the_grader_names_every_known_mistake_and_charges_it_once(lesson, exercise, launcher):
    answer = master(lesson).by_exercise("answer")[exercise.id]
    for mistake in exercise.mistakes:
        source = mistaken_answer(answer, exercise, mistake)
        result, others = graded_with(launcher, lesson, exercise, source)
        assert result.score < result.points, mistake.id
        assert list(result.mistakes) == [mistake.id]
        assert [id for id, other in others.items() if other.state != "right"] == [], mistake.id


@every_exercise
def test_a_blank_costs_only_its_own_marks(lesson, exercise, launcher):
    blank = master(lesson).by_exercise("answer")[exercise.id].blank
    result, others = graded_with(launcher, lesson, exercise, blank)
    assert (result.state, result.score) == ("not attempted", 0)
    assert [id for id, other in others.items() if other.state != "right"] == []


@every_exercise
def test_check_knows_a_blank(lesson, exercise):
    answers = master_answers(lesson)
    for name in exercise.reference:
        del answers[name]
    assert diagnose(exercise.id, answers).tone == "waiting"
    try:
        exec(master(lesson).by_exercise("answer")[exercise.id].blank, answers)
    except NotImplementedError:
        assert not any(map(callable, exercise.reference.values()))  # the cell asks for variables
    assert diagnose(exercise.id, answers).tone == "waiting"


def test_no_two_exercises_share_a_name():
    # Otherwise a cell pasted from one lesson could replace an answer in another.
    names = [name for param in EXERCISES for name in param.values[1].reference]
    assert sorted(names) == sorted(set(names))
