"""A stuck student is offered our output of a supplied cell, in a real kernel with only the kit."""

import contextlib
import json
import shutil
import sys

import nbformat
import pytest
from kernel_tools import Student
from lab_tools import PATIENCE, command, open_lab
from lesson_tools import SHIPPED, lesson_ids, master
from playwright.sync_api import expect

from autograde.authoring.revealing_outputs import SHOWS_ANSWER
from autograde.authoring.right_outputs import cells_to_record, is_recorded
from autograde.common.files import MEGABYTE
from textcat_utils.checking.stored import RESULTS, RESULTS_FILE, cell_key
from textcat_utils.kernel.our_results import SUMMARY, WHOSE

LESSON = "01_entropy"
CURVE = "figures.class_mix(entropy)"
RIGHT = master(LESSON).by_exercise("answer")["entropy"].source


def record_of(lesson):
    return json.loads((RESULTS / lesson / RESULTS_FILE).read_bytes())


@pytest.fixture(scope="module")
def student(tmp_path_factory, student_python):
    path = tmp_path_factory.mktemp("lesson") / f"{LESSON}.ipynb"
    with contextlib.closing(Student(student_python, path, master(LESSON).student_version())) as it:
        it.run("setup-01")
        yield it


@pytest.mark.parametrize(
    "answer",
    [
        master(LESSON).by_exercise("answer")["entropy"].blank,
        "def entropy(p):\n    return undefined_name",
        "def entropy(p):\n    print(p)",
        "globals().pop('entropy', 0); globals().pop('class_distribution', 0)",
    ],
)
def test_a_cell_that_cannot_finish_offers_ours(student, answer):
    student.run("entropy-answer", answer)
    if "def " not in answer:
        student.run("entropy-answer", "def entropy(p)\n    return 1")  # a syntax error
    assert SUMMARY in student.run(CURVE).text


def test_a_wrong_answer_gets_the_offer_from_its_check_until_it_is_changed(student):
    student.run("entropy-answer", "def entropy(p):\n    return max(p)")
    assert SUMMARY not in student.run(CURVE).text
    student.run("entropy-test")
    assert SUMMARY in student.run(CURVE).text
    assert SUMMARY not in student.run("load_loans()").text
    student.run("entropy-answer", RIGHT)
    assert SUMMARY not in student.run(CURVE).text


def test_a_changed_cell_and_another_lessons_cell_get_nothing(student):
    student.run("entropy-answer", "def entropy(p):\n    raise NotImplementedError()")
    assert SUMMARY in student.type(f"{CURVE}  \n").text
    assert SUMMARY not in student.type("figures.class_mix(lambda p: 2 * entropy(p))").text
    assert cell_key("tree_leaf(approved)") in record_of("02_decision_trees")["cells"]
    assert SUMMARY not in student.type("tree_leaf(approved)").text


def test_a_run_that_a_marker_will_see_gets_nothing(student):
    student.run("entropy-answer", "def entropy(p):\n    raise NotImplementedError()")
    student.type("import os; os.environ['NBGRADER_EXECUTION'] = 'autograde'")
    said = student.run(CURVE).text
    student.type("del os.environ['NBGRADER_EXECUTION']")
    assert "Waiting" in said and SUMMARY not in said


@pytest.mark.parametrize("lesson", lesson_ids())
def test_the_record_is_current_and_holds_only_supplied_cells_that_give_nothing_away(lesson):
    assert is_recorded(SHIPPED[lesson]), "run `textcat build`"
    by_key = {cell_key(cell.source): cell for cell in master(lesson).cells}
    record = record_of(lesson)
    assert len(record["cells"]) >= 6
    for key, recorded in record["cells"].items():
        assert by_key[key].role == "illustration" and SHOWS_ANSWER not in by_key[key].tags
        for output in recorded["outputs"]:
            assert "def " not in output.get("text", "")
            assert "picture" not in output or len(output["alt"]) > 60


def test_a_cell_with_the_tag_or_that_rests_on_a_question_is_left_out(tmp_path):
    shipped = SHIPPED[LESSON]
    notebook = nbformat.read(shipped.notebooks[LESSON], 4)
    for id, source, tags in [
        ("plain", "entropy([1])", []),
        ("tagged", "entropy([1 / 8] * 8)", [SHOWS_ANSWER]),
        ("copied", "guess = bits_for_eight_topics", []),
        ("indirect", "guess + entropy([1])", []),
    ]:
        notebook.cells.append(nbformat.v4.new_code_cell(source, id=id, metadata={"tags": tags}))
    nbformat.write(notebook, tmp_path / f"{LESSON}.ipynb")
    changed = type(shipped)(LESSON, tmp_path, shipped.module)
    assert cells_to_record(changed).keys() - cells_to_record(shipped).keys() == {"plain"}
    assert not is_recorded(changed)


def test_all_the_records_take_under_ten_megabytes():
    assert sum(path.stat().st_size for path in RESULTS.glob("*/*")) < 10 * MEGABYTE


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_jupyterlab_ours_is_folded_away_and_marked_and_figures_have_alt_text(
    tmp_path,
):
    notebook = master(LESSON).student_version()
    last = next(n for n, cell in enumerate(notebook["cells"]) if cell["source"] == CURVE)
    notebook["cells"] = notebook["cells"][: last + 1]
    (tmp_path / "a.ipynb").write_text(json.dumps(notebook))
    with open_lab(sys.executable, tmp_path, "a.ipynb") as page:
        command(page, "notebook:run-all-cells")
        expect(page.locator(".textcat-ours")).to_have_count(2, timeout=PATIENCE)
        expect(page.get_by_alt_text("own_house true: 6 Yes, 0 No")).to_be_visible()
        ours = page.locator(".textcat-ours").last
        curve = ours.get_by_alt_text("Entropy is greatest for an equal mixture")
        expect(curve).to_be_hidden()
        ours.get_by_text(SUMMARY).click()
        expect(curve).to_be_visible()
        expect(ours.get_by_text(WHOSE)).to_be_visible()
