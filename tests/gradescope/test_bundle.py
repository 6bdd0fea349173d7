"""A bundle gives the marks of `textcat grade`. `make test-gradescope` runs its scripts for real."""

import shutil
import zipfile

import pytest
from author_tools import fails, labelled, sharing, solution, succeeds, write_master
from class_tools import FULL, LESSON, as_bytes, cell, configured, insert_after, run, solved
from environments import install
from gradescope_tools import (
    NAME,
    assert_same_marks,
    hungry,
    is_held,
    marks_from_textcat_grade,
    read_results,
    shown_at_once,
    submissions,
    submit,
    unpack,
)
from nbformat.v4 import new_code_cell

from autograde.course.folder import open_course
from autograde.gradescope import container
from autograde.gradescope.run import run as run_bundle
from autograde.grading import worker


@pytest.fixture(scope="module")
def made(course_template, launcher, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gradescope")
    root = shutil.copytree(course_template, folder / "course")
    with sharing(launcher):
        said = succeeds("gradescope", root, "--lesson", "1", "--output", folder / "bundle.zip")
    return folder / "bundle.zip", said


@pytest.fixture
def home(made, tmp_path):
    unpack(made[0], tmp_path)
    return tmp_path


def graded(home, files):
    submit(home, files)
    run_bundle(home, None)
    return read_results(home)


def test_the_command_says_what_to_set(made):
    assert f"Autograder points: {FULL}\n" in made[1]
    assert made[1].count(": 2\n") == 2 and "Timeout: the default" in made[1]
    with zipfile.ZipFile(made[0]) as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        assert archive.read("setup.sh").startswith(b"#!/usr/bin/env bash\n")
        readable = [name for name in archive.namelist() if name.startswith("code/")]
        assert not [name for name in readable if b"BEGIN SOLUTION" in archive.read(name)]
        assert not [name for name in readable if "exercises" in name or "reference" in name]


def test_marks_and_words(home, empty_course):
    marks = marks_from_textcat_grade(empty_course, work := submissions())
    results = {student: graded(home, files) for student, files in work.items()}
    for student, mark in marks.items():
        assert_same_marks(results[student], mark)
    right, wrong, held, damaged = results.values()
    assert right["score"] == FULL
    written = [test for test in right["tests"] if "score" not in test]
    assert all("2 marks, marked by hand" in test["name"] for test in written) and len(written) == 2
    assert "<script>alert(1)</script> **é**" in written[0]["output"]
    [failed] = [test for test in wrong["tests"] if test.get("status") == "failed"]
    assert "natural" in failed["output"] and failed["visibility"] == "after_due_date"
    assert "natural" not in wrong["output"] and "Copy of lesson (1).ipynb" in wrong["output"]
    for each in (held, damaged):
        assert "not a mark" in each["tests"][0]["name"]
        assert each["tests"][0]["visibility"] == "after_due_date"
        assert 0 not in [test.get("score") for test in each["tests"]]
    assert (
        "from scratch" in held["tests"][0]["output"] and "come to 19" in held["tests"][0]["output"]
    )
    assert "cut short" in damaged["output"] and "submit that one file again" in damaged["output"]


def test_what_shows_at_once_is_the_same_whatever_running_the_code_finds(
    home, warm_grader, monkeypatch
):
    def guessing(guess, then=""):
        notebook = solved(entropy_intuition='bits_for_eight_topics = 0\nmore_uncertain_desk = "a"')
        pasted = cell(notebook, "entropy_intuition-answer") | {"id": "pasted"}
        pasted["source"] = f'bits_for_eight_topics = 3\nmore_uncertain_desk = "{guess}"\n{then}'
        return {NAME: as_bytes(insert_after(notebook, "entropy_intuition-answer", pasted))}

    results = [graded(home, guessing(*how)) for how in ("a", "b", ("b", "import absent"))]
    monkeypatch.setattr(container, "grade_within", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        graded(home, guessing("b"))
    results.append(read_results(home))
    assert {is_held(each) for each in results} == {True, False}
    assert all(shown_at_once(each) == shown_at_once(results[0]) for each in results)


def test_a_question_that_counts_waits_even_where_the_rest_is_visible(empty_course, tmp_path):
    options = "--lesson", 1, "--output", tmp_path / "b.zip", "--visibility", "visible"
    succeeds("gradescope", empty_course.root, *options)
    unpack(tmp_path / "b.zip", tmp_path)
    tests = graded(tmp_path, submissions()["right"])["tests"]
    [question] = [test for test in tests if test["visibility"] != "visible"]
    assert question["name"] == empty_course.lessons()[0].exercises["entropy_intuition"].title


@pytest.mark.parametrize("files", [{}, {"a.pdf": b"%PDF"}, {f"{n}": b"" for n in range(1001)}])
def test_what_is_no_notebook_is_held(home, files, warm_grader):
    assert "submit that one file again" in graded(home, files)["output"]


def test_a_grader_that_dies_leaves_no_zero(home, monkeypatch):
    monkeypatch.setattr(container, "grade_within", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        graded(home, submissions()["right"])
    assert is_held(read_results(home))


def test_memory_that_only_the_container_lacks_costs_no_mark(home, monkeypatch, tmp_path):
    (limit := tmp_path / "memory.max").write_text(f"{768 * 2**20}\n")
    monkeypatch.setattr(container, "LIMIT_FILES", [str(limit)])
    try:
        results = graded(home, hungry(600))
    finally:
        worker.close_launcher()
    assert "give the autograder more" in results["tests"][0]["output"]
    assert all(test.get("score") == test.get("max_score") for test in results["tests"])


def test_it_runs_with_only_what_it_holds_and_asks_for(home):
    (code := home / "source" / "code").joinpath("pyproject.toml").write_text(
        '[project]\nname = "autograde"\nversion = "0"\n[build-system]\nrequires = ["hatchling"]\n'
        'build-backend = "hatchling.build"\n[tool.hatch.build]\ninclude = ["*"]\n'
    )
    needs = (home / "source" / "requirements.txt").read_text().split()
    python = install(code, needs, home / "env") / "python"
    submit(home, submissions()["right"])
    run("env", "-u", "PYTHONPATH", python, "-Im", "autograde.gradescope.run", home)
    assert read_results(home)["score"] == FULL


def test_an_ordinary_assignment_of_two_notebooks(empty_course, tmp_path):
    for name, points in (("first", 2), ("second", 3)):
        cells = [
            new_code_cell("import os, yaml as y\ngiven = int(open('n.txt').read())"),
            labelled("answer", "answer", solution("", "twice = 2 * given")),
            labelled("test", "test", "assert twice == 8", points),
        ]
        write_master(empty_course, "ps1", cells, name)
    (empty_course.root / "source" / "ps1" / "n.txt").write_text("4")
    course = configured(empty_course, "c.TextcatLimits.submission_seconds = 500")
    options = "--lesson", "ps1", "--output", tmp_path / "b.zip", "--visibility", "visible"
    assert "Timeout: 20 minutes" in succeeds("gradescope", course.root, *options)
    unpack(tmp_path / "b.zip", tmp_path)
    assert "pyyaml==" in (tmp_path / "source" / "requirements.txt").read_text()
    first, second = course.catalogue().find("ps1").masters
    files = {"first.ipynb": first.student_version(), "second.ipynb": second.solved_version()}
    results = graded(tmp_path, files := {name: as_bytes(each) for name, each in files.items()})
    assert_same_marks(results, marks_from_textcat_grade(course, {"s": files}, "ps1")["s"])
    assert [(t["score"], t["visibility"]) for t in results["tests"]] == [
        (0, "visible"),
        (3, "visible"),
    ]


def test_an_own_lesson(empty_course, tmp_path):
    succeeds("new", empty_course.root, "mine")
    succeeds("gradescope", empty_course.root, "--lesson", "mine", "--output", tmp_path / "b.zip")
    unpack(tmp_path / "b.zip", tmp_path)
    [master] = open_course(empty_course.root).catalogue().find("mine").masters
    results = graded(tmp_path, {"mine.ipynb": as_bytes(master.solved_version())})
    assert results["score"] == sum(c.points for c in master.cells if c.role == "test") > 0
    assert "is not the notebook of mine" in graded(tmp_path, submissions()["right"])["output"]


def test_it_overwrites_nothing_and_goes_nowhere_that_students_see(empty_course, tmp_path):
    command = "gradescope", empty_course.root, "--lesson", LESSON, "--output"
    (other := tmp_path / "submissions.zip").write_bytes(b"a term's work")
    assert "did not write it" in fails(*command, other)
    assert "takes a zip" in fails(*command, tmp_path / NAME)
    assert "Students get" in fails(*command, empty_course.path("release", ".", LESSON) / "b.zip")
    assert other.read_bytes() == b"a term's work"
