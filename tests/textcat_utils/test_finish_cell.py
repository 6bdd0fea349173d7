"""The grader, and the cells that are there to help a student."""

import json

import nbformat
import pytest
from author_tools import labelled, solution
from class_tools import FULL, LESSON, code, solved
from lesson_tools import key_of, master

from autograde.authoring.masters import read_master
from autograde.grading.key import AnswerKey
from autograde.grading.submission import grade_submission


def graded(notebook, launcher, key=None, **options):
    key = key or key_of(LESSON)
    files = {f"{key.master.name}.ipynb": json.dumps(notebook).encode()}
    return grade_submission(key, files, launcher, **options)


def test_a_notebook_released_before_them_needs_no_repair(launcher):
    notebook = solved()
    assert [cell["id"] for cell in notebook["cells"][-2:]] == ["have-you-finished", "progress"]
    del notebook["cells"][-2:]
    for cell, ours in zip(notebook["cells"], master(LESSON).cells):
        if ours.role == "written":
            cell["source"] = "YOUR ANSWER HERE"
    result = graded(notebook, launcher).result
    assert (result.repairs, result.reasons) == ([], [])
    assert sum(each.score for each in result.exercises) == FULL
    assert list(result.written.values()) == [None, None]


def test_progress_checks_nothing_in_the_sandbox(launcher):
    notebook = solved()
    notebook["cells"].append(code(f"{notebook['cells'][-1]['source']}\nprint('ran to', 'its end')"))
    marked = repr(graded(notebook, launcher))
    assert "ran to its end" in marked and "exercises right" not in marked


@pytest.mark.parametrize("test", ["assert double(2) == 4", "assert four == 4"])
def test_an_assert_cell_that_waits_for_an_answer_earns_nothing(launcher, tmp_path, test):
    cells = [
        labelled("locked", "setup", "from textcat_utils import start_lesson\nstart_lesson()"),
        labelled("answer", "answer", solution("def double(x):", "return 2 * x")),
        nbformat.v4.new_code_cell("four = double(2)"),
        labelled("test", "test", test, 1),
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "a.ipynb")
    key = AnswerKey(read_master(tmp_path / "a.ipynb"), {}, forbid={}, patience={})
    versions = key.master.student_version(), key.master.solved_version()
    assert [graded(each, launcher, key).result.exercises[0].score for each in versions] == [0, 1]
