"""Choosing shipped lessons, changing them for one class, and upgrading in mid-term."""

import shutil

import pytest
from author_tools import (
    append,
    copy_of,
    editing,
    fails,
    labelled,
    released,
    sharing,
    snapshot,
    solution,
    succeeds,
    swap,
)
from class_tools import FULL, LESSON, cell, hand_in, marks_of, solved
from grading_cases import NATURAL_LOG, without
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograde.course.lessons import catalogue
from textcat_utils.checking import stored

GINI = """
def gini(p):
    return 1 - sum(share * share for share in p)

Exercise("gini", "Gini impurity", reference=[gini], cases=[Case("gini(p)", p=[0.2, 0.8])])
"""


@pytest.fixture(scope="module", autouse=True)
def warm(launcher):
    with sharing(launcher):
        yield


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    root = tmp_path_factory.mktemp("shipped") / "course"
    succeeds("init", root, "--lesson", "1")
    return root


@pytest.fixture
def course(template, tmp_path):
    return copy_of(template, tmp_path)


def add_gini(master_path):
    with editing(master_path) as master:
        master.cells += [
            new_markdown_cell("### Exercise 10: Gini impurity (? marks)"),
            labelled("answer", "g1", solution("def gini(p):", "return 1 - np.dot(p, p)")),
            labelled("test", "g2", 'check("gini")', 1),
        ]


def headings(course):
    lines = (line for each in released(course, LESSON).cells for line in each.source.splitlines())
    return [line for line in lines if line.startswith("### ")]


def test_the_choice_of_lessons_is_remembered(course):
    assert succeeds("init", course.root).startswith(f"{LESSON}: unchanged\n\n")
    assert f"Still in the course: {LESSON}" in succeeds("init", course.root, "--lesson", "03")
    assert list(course.catalogue().lessons) == [LESSON, "03_naive_bayes"]
    shutil.rmtree(course.master_path(LESSON).parent)
    succeeds("init", course.root)
    assert list(course.catalogue().lessons) == ["03_naive_bayes"]


def test_a_misspelt_lesson_makes_no_course(tmp_path):
    assert "Choose from: 00_text" in fails("init", tmp_path / "new", "--lesson", "entropi")
    assert not (tmp_path / "new").exists()


def test_add_an_exercise_change_marks_and_make_one_practice(course):
    add_gini(course.master_path(LESSON))
    assert f"textcat new COURSE {LESSON}" in fails("build", course.root)
    succeeds("new", course.root, "1")
    append(course.exercises / f"{LESSON}.py", GINI)
    with editing(course.master_path(LESSON)) as master:
        cell(master, "class_distribution-test").metadata.nbgrader.points = 4.5
        cell(master, "entropy-test").metadata.nbgrader.points = 0
    succeeds("build", course.root)
    assert headings(course)[0].endswith("(4.5 marks)") and headings(course)[1].endswith(
        "(practice)"
    )
    assert headings(course)[-1] == "### Exercise 10: Gini impurity (1 mark)"
    assert '"gini"' in (course.path("release", ".", LESSON) / f"{LESSON}.checks.json").read_text()
    notebook = solved(entropy=NATURAL_LOG)
    hand_in(course, "earlier", solved(entropy="from scipy.stats import entropy"))
    notebook["cells"].append(new_code_cell("def gini(p): return 1 - sum(x**2 for x in p)"))
    hand_in(course, "later", notebook)
    succeeds("grade", course.root)
    total = FULL + 2.5 - 3 + 1
    assert [mark.score for mark in marks_of(course).values()] == [total - 1, total]


def test_an_answer_handed_out_serves_even_those_who_had_it_wrong(course):
    with editing(course.master_path(LESSON)) as master:
        without(master, "entropy-test")
        given = cell(master, "entropy-answer")
        given.metadata.nbgrader.update(solution=False, locked=True)
    assert "delete the two marker lines" in fails("build", course.root)
    with editing(course.master_path(LESSON)) as master:
        given = cell(master, "entropy-answer")
        given.source = "\n".join(x for x in given.source.splitlines() if "SOLUTION" not in x)
    succeeds("build", course.root)
    assert "np.log2" in cell(released(course, LESSON), "entropy-answer").source
    hand_in(course, "s1", solved(entropy=NATURAL_LOG))
    succeeds("grade", course.root)
    assert marks_of(course)["s1"].autograded == (FULL - 3, FULL - 3)


@pytest.fixture
def upgrade(tmp_path, monkeypatch):
    """Installs a release whose lesson has one more exercise, other cases, and new wording."""

    def install():
        exercises = shutil.copytree(catalogue.EXERCISES, tmp_path / "exercises")
        solutions = shutil.copytree(catalogue.SOLUTIONS, tmp_path / "solutions")
        append(module := exercises / f"{LESSON}.py", GINI)
        swap(module, '["No", "No", "No"]]', '["No", "No"]]')
        add_gini(master := solutions / LESSON / f"{LESSON}.ipynb")
        swap(master, "A news story arrives", "News arrives")
        monkeypatch.setattr(catalogue, "EXERCISES", exercises)
        monkeypatch.setattr(catalogue, "SOLUTIONS", solutions)
        specs = catalogue.shipped_catalogue().find(LESSON).specs()
        monkeypatch.setattr(stored, "shipped_spec", specs.get)

    return install


def test_a_lesson_without_work_is_updated_even_if_it_was_run_and_saved(course, upgrade):
    with editing(course.master_path(LESSON)) as master:
        master.cells[1].execution_count, master.metadata.kernelspec.display_name = 1, "Mine"
        master.cells.append(new_code_cell(""))
    upgrade()
    assert f"{LESSON}: updated" in succeeds("init", course.root)
    assert "News arrives" in released(course, LESSON).cells[0].source
    [earlier] = course.root.glob("superseded/*.ipynb")
    assert "Mine" in earlier.read_text("utf-8")


def test_a_lesson_with_work_in_is_held_until_the_instructor_has_seen_the_changes(course, upgrade):
    hand_in(course, "s1", solved())
    succeeds("grade", course.root)
    upgrade()
    before = snapshot(course.root)
    said = succeeds("init", course.root, "--dry-run")
    assert snapshot(course.root) == before
    for change in ("held", "from 26 marks to 27", "class_distribution is checked differently"):
        assert change in said
    assert f"--upgrade {LESSON}" in succeeds("init", course.root)
    assert "Graded 0" in succeeds("grade", course.root)
    assert marks_of(course)["s1"].autograded == (FULL, FULL)
    secret = course.secret
    succeeds("init", course.root, "--upgrade", "1")
    succeeds("grade", course.root)
    assert marks_of(course)["s1"].autograded == (FULL, FULL + 1)
    assert (course.private / "secret").read_text() == secret


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--upgrade", "1"]])
def test_an_edited_master_is_never_replaced(course, upgrade, options):
    with editing(course.master_path(LESSON)) as master:
        master.cells.append(new_markdown_cell("Our own note"))
    ours = course.master_path(LESSON).read_bytes()
    upgrade()
    for _ in range(2):
        assert "kept your edited master" in succeeds("init", course.root, *options)
    assert course.master_path(LESSON).read_bytes() == ours
    assert released(course, LESSON).cells[-1].source == "Our own note"


def test_a_lesson_made_the_courses_own_is_left_alone(course, upgrade):
    upgrade()
    succeeds("new", course.root, LESSON)
    before = snapshot(course.root / "source")
    assert f"{LESSON}: your own" in succeeds("init", course.root, "--upgrade", "1")
    assert snapshot(course.root / "source") == before
    assert "gini" not in course.catalogue().find("1").defined
