"""Which illustrations are run, and what a worker must load."""

import pickle
import sys

import pytest
from class_tools import as_bytes, code, insert_after, run, solved
from lesson_tools import key_of

from autograde.grading.plan import plan_cells
from autograde.intake.choosing import choose_work
from autograde.limits import Limits

LESSON = "05_soft_margin"
# The lesson's closing cross-validation has a variable of this helper's name.
WITH_A_HELPER = """
def accuracies(models, X, y): ...
def svm_accuracy(model, X, y): ...
def svm_choose_c(models, X, y): return accuracies(models, X, y)
"""


@pytest.mark.parametrize("goes_on_below", [False, True])
def test_a_closing_illustration_runs_only_if_an_answer_is_taken_after_it(goes_on_below):
    key, notebook = key_of(LESSON), solved(LESSON, svm_choose_c=WITH_A_HELPER)
    if goes_on_below:
        insert_after(notebook, "svm_choose_c-test", code(WITH_A_HELPER))
    _, work = choose_work({"a.ipynb": as_bytes(notebook)}, key.master, key.names, Limits())
    plan = plan_cells(work.cells, key.names, everything=False)
    assert any(cell.role == "illustration" for cell in plan) == goes_on_below


def test_a_worker_can_unpack_a_key_without_the_slow_imports(tmp_path):
    (tmp_path / "key").write_bytes(pickle.dumps(key_of(LESSON)))
    program = (
        "import pickle, sys, autograde.grading.worker; pickle.load(open('key', 'rb'));"
        "print({'nbformat', 'nbgrader', 'IPython', 'sklearn'} & set(sys.modules))"
    )
    assert run(sys.executable, "-c", program, cwd=tmp_path).stdout.strip() == "set()"
