"""Assignments with assert cells and no exercise module, beside what plain nbgrader gives them."""

import csv
import shutil

import pytest
from author_tools import (
    KERNEL,
    append,
    copy_of,
    fails,
    labelled,
    released,
    solution,
    succeeds,
    write_master,
)
from class_tools import cell, hand_in, marks_of, run
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.api import Gradebook

from autograde.course.folder import open_course

HIDDEN = (
    "### BEGIN HIDDEN TESTS\nassert square(-4321) == 4321**2, 'tried -4321'\n### END HIDDEN TESTS"
)
ANSWERS = {
    "right": ("def square(x): return x * x", "total = sum(numbers)"),
    "blank": (None, None),
    "hidden-fails": ("def square(x): return x * abs(x)", "total = 6"),
    "partial": ("def square(x): return x * x if x != 5 else 0", "total = 7"),
    "syntax": ("def square(x) return 1", "total = 6"),
    "stderr": ("import sys\ndef square(x):\n    sys.stderr.write('!')\n    return x * x", None),
    "one-notebook": ("def square(x): return x * x", ...),
}


pytestmark = pytest.mark.usefixtures("warm")


@pytest.fixture(scope="module")
def template(tmp_path_factory, warm):
    succeeds("init", root := tmp_path_factory.mktemp("ordinary") / "course", "--lesson", "none")
    course = open_course(root)
    first = [
        new_markdown_cell("# Squares"),
        labelled("answer", "answer", solution("def square(x):", "return x * x")),
        labelled("test", "test", f"assert square(3) == 9\n{HIDDEN}", 2),
        labelled("test", "credit", "sum(square(x) == x**2 for x in (4, 5, 6))", 3),
        labelled("written", "why-test", "Because.", 1, markdown=True),
    ]
    second = [
        new_code_cell("numbers = [int(x) for x in open('numbers.txt')]"),
        labelled("answer", "answer", solution("", "total = sum(numbers)")),
        labelled("test", "test", "assert total == 6, 'not six'", 4),
    ]
    write_master(course, "ps1", first, "problem1")
    write_master(course, "ps1", second, "problem2")
    (root / "source" / "ps1" / "numbers.txt").write_text("1\n2\n3\n")
    succeeds("build", root)
    return root


@pytest.fixture
def course(template, tmp_path):
    return copy_of(template, tmp_path)


def submit(course, student, *answers):
    for name, answer in zip(("problem1", "problem2"), answers):
        if answer is not ...:
            notebook = released(course, "ps1", name)
            cell(notebook, "answer").source = answer or cell(notebook, "answer").source
            hand_in(course, student, {f"{name}.ipynb": notebook}, "ps1")


def all_scores(root):
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
        return {
            (work.student_id, notebook.name, grade.name): grade.auto_score
            for work in book.assignment_submissions("ps1")
            for notebook in work.notebooks
            for grade in notebook.grades
        }


@pytest.mark.slow
def test_the_marks_are_nbgraders_and_reach_the_export_and_the_pages(course, tmp_path):
    for student, answers in ANSWERS.items():
        submit(course, student, *answers)
    for part in ("source", "submitted"):
        shutil.copytree(course.root / part, tmp_path / "plain" / part)
    run("nbgrader", "generate_assignment", "ps1", cwd=tmp_path / "plain")
    run("nbgrader", "autograde", "ps1", cwd=tmp_path / "plain")
    succeeds("grade", course.root, "--jobs", 1)
    assert all_scores(course.root) == all_scores(tmp_path / "plain")
    assert "Graded 0; 7 unchanged" in succeeds("grade", course.root)

    succeeds("export", course.root, "--to", "csv", "--output", tmp_path / "marks.csv")
    rows = csv.DictReader((tmp_path / "marks.csv").read_text().splitlines())
    rows = {row["student_id"]: row for row in rows}
    assert {id: row["score"] for id, row in rows.items()} == dict(zip(ANSWERS, "9074405"))
    assert {row["max_score"] for row in rows.values()} == {"10"}
    assert "problem2.ipynb was not handed in" in rows["one-notebook"]["notes"]

    succeeds("report", course.root)
    pages = {p.parts[-3]: p.read_text() for p in course.root.glob("feedback/*/ps1/problem2.html")}
    assert "not six" in pages["partial"] and "AssertionError" in pages["hidden-fails"]
    assert not any("4321" in page for page in pages.values())
    assert "ps1" in (course.root / "class-report.html").read_text()


@pytest.mark.parametrize("command", ["textcat", "nbgrader"])
def test_the_code_is_confined_either_way(course, command):
    secret = course.private / "secret"
    submit(course, "pries", f"open({str(secret)!r})\ndef square(x): return x * x", "total = 6")
    if command == "textcat":
        succeeds("grade", course.root)
    else:
        run("nbgrader", "autograde", "ps1", cwd=course.root)
    assert "PermissionError" in course.marked_path("pries", "ps1", "problem1").read_text()
    assert marks_of(course, "ps1")["pries"].cells["problem2/test"].score == 4


def test_a_changed_test_a_warning_and_an_endless_loop(course):
    submit(
        course, "warns", "import warnings\ndef square(x):\n    warnings.warn('!')\n    return x*x"
    )
    notebook = released(course, "ps1", "problem2")
    cell(notebook, "test").source = "assert True"
    hand_in(course, "edits", {"problem2.ipynb": notebook}, "ps1")
    submit(course, "too-much", "def square(x): return __import__('os')._exit(1)", "total = 6")
    succeeds("grade", course.root, "--jobs", 1)
    scores = {id: mark.score for id, mark in marks_of(course, "ps1").items()}
    assert scores == {"warns": 5, "edits": 0, "too-much": 4}


def test_a_task_and_a_coded_answer_wait_for_a_marker(course):
    cells = [
        labelled("task", "plot", "Draw it.", 2, markdown=True),
        labelled("written", "code", "x = 1", 3),
    ]
    write_master(course, "essay", cells)
    succeeds("build", course.root)
    notebook = released(course, "essay")
    cell(notebook, "code").source = "print(6 * 7)"
    hand_in(course, "s1", notebook, "essay")
    succeeds("grade", course.root)
    assert marks_of(course, "essay")["s1"].unmarked == ["code", "plot"]
    assert "42" in course.marked_path("s1", "essay", "essay").read_text()


@pytest.mark.slow
def test_one_that_cannot_run_confined_is_refused_until_it_is_left_to_nbgrader(course, tmp_path):
    (outside := tmp_path / "shared.txt").write_text("6")
    cells = [labelled("test", "reads", f"assert open({str(outside)!r}).read() == '6'", 2)]
    write_master(course, "ps2", cells)
    assert 'leave_to_nbgrader = ["ps2"]' in fails("build", course.root)
    hand_in(course, "s1", (course.master_path("ps2")).read_bytes(), "ps2")
    assert "PermissionError" in fails("grade", course.root)
    append(course.root / "nbgrader_config.py", 'c.TextcatCourse.leave_to_nbgrader = ["ps2"]')
    succeeds("build", course.root)
    assert "`nbgrader autograde ps2` grades it, unconfined" in succeeds("grade", course.root)
    run("nbgrader", "autograde", "ps2", cwd=course.root)
    assert marks_of(open_course(course.root), "ps2")["s1"].score == 2


def test_another_language_is_named_and_left_to_nbgrader(course):
    kernel = {"kernelspec": KERNEL["kernelspec"] | {"name": "ir", "language": "R"}}
    write_master(course, "in-r", [labelled("test", "t", "stopifnot(TRUE)", 2)], metadata=kernel)
    hand_in(course, "s1", course.master_path("in-r").read_bytes(), "in-r")
    assert "its kernel is R" in succeeds("grade", course.root)
    mark = marks_of(course, "in-r")["s1"]
    assert (mark.state, mark.max_score) == ("ungraded", 2)
    assert "nbgrader autograde" in str(mark.reasons[0])
