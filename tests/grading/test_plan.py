"""Which illustrations are run, and what a worker must load."""

import pickle
import sys

import pytest
from class_tools import as_bytes, cell, code, insert_after, run, solved
from lesson_tools import key_of, lesson_ids

from autograde.grading.intake.choosing import choose_work
from autograde.grading.limits import TextcatLimits
from autograde.grading.plan import plan_cells
from autograde.grading.submission import grade_submission

LESSON = "05_soft_margin"
# The lesson's closing cross-validation has a variable of this helper's name.
WITH_A_HELPER = """
def accuracies(models, X, y):
    return {C: svm_accuracy(model, X, y) for C, model in sorted(models.items())}

def svm_choose_c(models, X, y):
    found = accuracies(models, X, y)
    return max(found, key=found.get)
"""


@pytest.fixture
def files():
    """The answer is wrong at its test cell, and mended below it."""
    notebook = solved(LESSON)
    cell(notebook, "svm_choose_c-answer")["source"] += "\nsvm_choose_c = lambda *given: 0"
    insert_after(notebook, "svm_choose_c-test", code(WITH_A_HELPER))
    return {f"{LESSON}.ipynb": as_bytes(notebook)}


def test_a_name_shared_with_a_closing_illustration_does_not_make_it_run(files):
    key = key_of(LESSON)
    _, work = choose_work(files, key.master, key.names, TextcatLimits())
    plan = plan_cells(work.cells, key.names, everything=False)
    assert "illustration" not in {each.role for each in plan}


@pytest.mark.parametrize("lesson", lesson_ids())
def test_right_answers_are_graded_without_loading_a_corpus(lesson):
    key, files = key_of(lesson), {f"{lesson}.ipynb": as_bytes(solved(lesson))}
    _, work = choose_work(files, key.master, key.names, TextcatLimits())
    plan = plan_cells(work.cells, key.names, everything=False)
    assert [c.source for c in plan if c.role == "illustration" and "load_" in c.source] == []


@pytest.mark.parametrize("render", [False, True])
def test_a_closing_illustration_does_not_undo_a_helper(files, launcher, render):
    result = grade_submission(key_of(LESSON), files, launcher, render=render).result
    assert {exercise.state for exercise in result.exercises} == {"right"}


def test_a_worker_can_unpack_a_key_without_the_slow_imports(tmp_path):
    (tmp_path / "key").write_bytes(pickle.dumps(key_of(LESSON)))
    program = (
        "import pickle, sys, autograde.grading.worker; pickle.load(open('key', 'rb'));"
        "print({'nbformat', 'nbgrader', 'IPython', 'sklearn'} & set(sys.modules))"
    )
    assert run(sys.executable, "-c", program, cwd=tmp_path).stdout.strip() == "set()"
