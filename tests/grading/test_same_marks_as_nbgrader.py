"""`textcat grade`, nbgrader in our course, and plain nbgrader give honest work the same marks."""

import random
import shutil

import nbformat
import pytest
from class_tools import LESSON, hand_in, make_course, marks_of, run, solved
from grading_cases import CASES, NAME, NATURAL_LOG
from lesson_tools import SHIPPED, lesson_ids, master, master_path
from nbgrader.api import Gradebook

from autograde.cli.demo.simulate import simulated_notebook
from autograde.course.folder import open_course

pytestmark = pytest.mark.slow


def scores(root, lesson):
    """Student -> test cell -> its automatic score."""
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
        return {
            work.student.id: {g.name: g.auto_score for g in work.grades if g.name.endswith("-test")}
            for work in book.notebook_submissions(lesson, lesson)
        }


@pytest.fixture(scope="module")
def handed_in(tmp_path_factory):
    root = tmp_path_factory.mktemp("ways") / "course"
    run("textcat", "init", root)
    course = open_course(root)
    for lesson in lesson_ids():
        hand_in(course, "master", master_path(lesson).read_bytes(), lesson)
        released = course.path("release", ".", lesson) / f"{lesson}.ipynb"
        hand_in(course, "blank", released.read_bytes(), lesson)
    hand_in(course, "partly", simulated_notebook(SHIPPED[LESSON], 0.5, random.Random(1)))
    return root


@pytest.fixture(scope="module")
def by_textcat(handed_in):
    run("textcat", "grade", handed_in)
    return {lesson: scores(handed_in, lesson) for lesson in lesson_ids()}


@pytest.mark.parametrize("lesson", lesson_ids())
def test_masters_earn_everything_and_blanks_nothing(by_textcat, handed_in, lesson):
    points = {cell.id: cell.points for cell in master(lesson).by_exercise("test").values()}
    assert by_textcat[lesson]["master"] == points
    assert by_textcat[lesson]["blank"] == dict.fromkeys(points, 0)
    marks = marks_of(open_course(handed_in), lesson)
    assert (marks["master"].status, marks["blank"].status) == ("graded", "graded")


def test_the_release_is_the_committed_student_version(handed_in):
    released = nbformat.read(handed_in / "release" / LESSON / NAME, as_version=4)
    assert released.cells == master(LESSON).student_version()["cells"]


def test_nbgrader_autograde_in_our_course(by_textcat, handed_in):
    with Gradebook(f"sqlite:///{handed_in / 'gradebook.db'}") as book:
        for lesson in lesson_ids():
            for work in book.assignment_submissions(lesson):
                book.remove_submission(lesson, work.student_id)
    shutil.rmtree(handed_in / "autograded")
    run("nbgrader", "autograde", "*", cwd=handed_in)
    assert {lesson: scores(handed_in, lesson) for lesson in lesson_ids()} == by_textcat
    assert "Graded 0" in run("textcat", "grade", handed_in).stdout


def test_plain_nbgrader(by_textcat, handed_in, tmp_path):
    """Every lesson's hidden tests also run in a real kernel, in tests/lessons."""
    shutil.copytree(master_path(LESSON).parent, tmp_path / "source" / LESSON)
    for student in ("master", "blank", "partly"):
        folder = f"submitted/{student}/{LESSON}"
        shutil.copytree(handed_in / folder, tmp_path / folder)
    run("nbgrader", "generate_assignment", LESSON, cwd=tmp_path)
    run("nbgrader", "autograde", LESSON, cwd=tmp_path)
    assert scores(tmp_path, LESSON) == by_textcat[LESSON]
    assert (
        0 < sum(by_textcat[LESSON]["partly"].values()) < sum(by_textcat[LESSON]["master"].values())
    )


def test_nbgrader_autograde_repairs_confines_and_leaves_other_assignments_alone(tmp_path):
    course = make_course(tmp_path)
    names = ["answer_copied", "older_metadata", "runs_the_course_master", "wrong_early_answer"]
    for name in names:
        hand_in(course, name, CASES[name].make(course))
    labels = {"grade": True, "grade_id": "sum", "locked": True, "points": 2, "solution": False}
    test = nbformat.v4.new_code_cell(
        "assert 1 + 1 == 2", metadata={"nbgrader": labels | {"schema_version": 3}}
    )
    theirs = nbformat.v4.new_notebook(cells=[test], metadata=master(LESSON).metadata)
    (tmp_path / "source" / "quiz").mkdir()
    nbformat.write(theirs, tmp_path / "source" / "quiz" / "quiz.ipynb")
    run("nbgrader", "generate_assignment", "quiz", cwd=tmp_path)
    shutil.copytree(tmp_path / "release" / "quiz", tmp_path / "submitted" / names[0] / "quiz")
    run("nbgrader", "autograde", "*", cwd=tmp_path)
    for name, mark in marks_of(course).items():
        assert (mark.autograded[0], mark.status) == (CASES[name].score, CASES[name].status)
    with Gradebook(course.directory.db_url) as book:
        assert book.find_submission("quiz", names[0]).score == 2


def test_validate(tmp_path):
    notebooks = {"solved": solved(), "blank": master(LESSON).student_version()}
    notebooks["wrong"] = solved(entropy=NATURAL_LOG)
    told = {}
    for name, notebook in notebooks.items():
        nbformat.write(nbformat.from_dict(notebook), tmp_path / f"{name}.ipynb")
        told[name] = run("nbgrader", "validate", f"{name}.ipynb", cwd=tmp_path).stdout
    assert "Success! Your notebook passes all the tests." in told["solved"]
    assert "VALIDATION FAILED ON 11 CELL(S)" in told["blank"]
    assert "(Written answer 1)" in told["blank"] and "(Written answer 2)" in told["blank"]
    assert "natural logarithm" in told["wrong"]
    assert "Traceback" not in told["blank"] + told["wrong"]
