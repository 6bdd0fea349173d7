"""One class that holds every case, graded in a single run of the real command."""

import csv
import json
import os
import subprocess
import time

import nbformat
import psutil
import pytest
from class_tools import FULL, LESSON, codes, hand_in, make_course, marks_of, run
from grading_cases import CASES, LIMITS, NAME, WRITTEN
from nbgrader import nbgraderformat
from nbgrader.api import Gradebook

from autograde.common.reasons import in_words


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    """The grader's temporary folder. All that it starts has this in its environment."""
    return tmp_path_factory.mktemp("scratch")


def started_in(scratch):
    processes = psutil.process_iter(["environ", "cmdline"])
    return [p.info["cmdline"] for p in processes if str(scratch) in str(p.info["environ"])]


@pytest.fixture(scope="module")
def course(tmp_path_factory, scratch):
    course = make_course(tmp_path_factory.mktemp("class"), **LIMITS)
    for case in CASES.values():
        hand_in(course, case.name, case.make(course))
    linked = hand_in(course, "link_to_the_master", {})
    (linked / NAME).symlink_to(course.master_path(LESSON))
    with Gradebook(course.directory.db_url) as book:
        book.add_student("absent", last_name="King, Jr.", first_name="=1+1")
    before = submitted_bytes(course)
    command, seen = ["textcat", "grade", course.root, "--jobs", "2"], False
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as grader:
        while not seen and grader.poll() is None:  # or finding none afterwards would prove nothing
            seen = "sandbox.warm_parent" in str(started_in(scratch))
    assert seen and grader.returncode == 0
    assert submitted_bytes(course) == before
    return course


def submitted_bytes(course):
    return {p: hash(p.read_bytes()) for p in course.root.glob("submitted/**/*") if p.is_file()}


@pytest.fixture(scope="module")
def marks(course):
    return marks_of(course)


def marked_notebook(course, student):
    return course.path("autograded", student, LESSON) / NAME


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_case_gets_what_it_deserves(case, marks):
    mark = marks[case.name]
    problems = [exercise.problem for exercise in mark.result.exercises]
    told = " ".join([in_words(mark.remarks), *problems])
    score = None if mark.score is None else mark.autograded[0]
    assert (score, mark.status) == (case.score, case.status), told
    assert case.says in told


def test_a_link_is_not_followed(marks):
    assert codes(marks["link_to_the_master"].reasons) == ["no_files"]


@pytest.mark.parametrize("name", ["metadata_stripped", "written_in_new_cell", "format_3"])
def test_written_answers_are_found(name, marks):
    assert "majority" in marks[name].result.written[WRITTEN]
    assert len(marks[name].unmarked) == 2


@pytest.mark.parametrize("place", ["print", "comment", "pdf"])
def test_a_written_answer_that_may_be_elsewhere_waits_for_a_marker(place, marks):
    assert len(marks[f"written_in_a_{place}"].unmarked) == 2


def test_an_empty_written_answer_needs_no_marker(marks):
    assert (marks["nothing_written"].unmarked, marks["nothing_written"].remarks) == ([], [])
    assert marks["untouched"].unmarked == []
    assert marks["untouched"].score == 0


def test_follow_through_is_explained(marks):
    exercises = {e.id: e for e in marks["wrong_early_answer"].result.exercises}
    assert list(exercises["entropy"].mistakes) == ["natural-log"]
    assert exercises["information_gain"].followed == ["entropy"]
    assert exercises["majority_errors"].followed == []


def test_every_marked_notebook_is_one_that_formgrader_can_open(course, marks):
    for name in CASES:
        path = marked_notebook(course, name)
        nbformat.validate(json.loads(path.read_bytes()))
        nbgraderformat.read(str(path), as_version=4)
        assert path.stat().st_size < 200_000


def test_a_flood_of_output_is_cut(course):
    assert "The output is cut here" in marked_notebook(course, "flood").read_text()


def test_nothing_is_left_running(course, scratch):
    give_up = time.monotonic() + 60  # the warm parents end when they notice that the judge has
    while started_in(scratch) and time.monotonic() < give_up:
        time.sleep(0.05)
    assert started_in(scratch) == []
    assert list(scratch.iterdir()) == []


def test_nbgrader_reads_the_same_marks(course):
    with Gradebook(course.directory.db_url) as book:
        assert book.find_submission(LESSON, "all_right").code_score == FULL
        assert book.find_submission_notebook(LESSON, LESSON, "truncated").flagged


def test_the_export_has_a_status_for_everyone_and_no_false_zero(course, tmp_path):
    run("textcat", "export", course.root, "--to", "csv", "--output", tmp_path / "marks.csv")
    with (tmp_path / "marks.csv").open(newline="") as file:
        rows = {row["student_id"]: row for row in csv.DictReader(file)}
    assert rows.keys() == CASES.keys() | {"absent", "link_to_the_master"}
    summary = {id: (row["score"], row["max_score"], row["status"]) for id, row in rows.items()}
    assert summary["all_right"] == ("22", "26", "graded")
    assert summary["untouched"] == ("0", "26", "graded")
    assert summary["truncated"] == summary["library_function"] == ("", "26", "review")
    assert summary["absent"] == ("", "26", "missing")
    assert rows["all_right"]["unmarked_points"] == "4"
    assert (rows["absent"]["last_name"], rows["absent"]["first_name"]) == ("King, Jr.", "'=1+1")
