"""An answer is judged in the state that it had at its test cell, with Jupyter's habits."""

import base64
import json

import pytest
from author_tools import labelled, released, succeeds, write_master
from class_tools import (
    FULL,
    LESSON,
    cell,
    code,
    configured,
    hand_in,
    insert_after,
    marks_of,
    solved,
)
from leak_tools import PICTURE
from lesson_tools import master
from nbformat.v4 import new_code_cell, new_markdown_cell
from quiz_tools import exported, put_in, quiz_work

from autograde.grading import worker
from autograde.grading.sandbox.launch import make_launcher
from autograde.reports.marked_cells import output_of

ENTROPY = (
    "def entropy(ps):\n    return float(sum(-p * np.log(p) / np.log({}) for p in ps if p > 0))"
)
QUIET = (
    "def entropy(ps):\n    p = np.array(ps, float)\n    return float(-np.nansum(p * np.log2(p)))"
)
SETTINGS = {
    "class Units:\n    base = {}": "Units.base",
    "bases = np.array([{}.0])": "bases[0]",
    "options = {{'log': {{'base': {}}}}}": "options['log']['base']",
}


def scores(course, lesson=LESSON):
    succeeds("grade", course.root, "--jobs", 1)
    return {id: mark.score for id, mark in marks_of(course, lesson).items()}


def test_a_later_experiment_changes_no_mark_in_either_direction(empty_course):
    for number, (start, name) in enumerate(SETTINGS.items()):
        for kind, first, then in (("right", 2, 3), ("wrong", 3, 2), ("untried", 3, None)):
            notebook = solved(entropy=f"{start.format(first)}\n{ENTROPY.format(name)}")
            notebook["cells"].append(code(f"{name} = {then}" if then else ""))
            hand_in(empty_course, f"{kind}{number}", notebook)
    notebook = solved(entropy=QUIET)
    notebook["cells"].append(code('np.seterr(all="raise")\nprint("kept for the marker")'))
    hand_in(empty_course, "seterr", notebook)
    got = scores(empty_course)
    assert got["seterr"] == FULL
    assert (
        "kept for the marker\\n" in empty_course.marked_path("seterr", LESSON, LESSON).read_text()
    )
    for number in range(len(SETTINGS)):
        assert got[f"right{number}"] == FULL > got[f"wrong{number}"] == got[f"untried{number}"]


def test_a_stub_with_only_a_comment_added_does_not_undo_the_answer_above(empty_course):
    notebook, blank = solved(), cell(master(LESSON).student_version(), "entropy-answer")["source"]
    answer = cell(notebook, "entropy-answer")
    notebook["cells"].insert(notebook["cells"].index(answer), code(answer["source"]))
    answer["source"] = f"# see above\n{blank}  # left as it was\n\n"
    hand_in(empty_course, "ann", notebook)
    assert scores(empty_course) == {"ann": FULL}


@pytest.mark.parametrize(
    "answer, state",
    [
        (
            "from multiprocessing.pool import ThreadPool\n"
            "with ThreadPool(40) as p:\n    [x] = p.map(abs, [-1])",
            "final",
        ),
        ("from multiprocessing.dummy import Pool\n[x] = Pool().map(abs, [-1])", "final"),
        ("from multiprocessing import Pool\n[x] = Pool(2).map(abs, [-1])", "review"),
    ],
)
def test_a_pool_of_threads_works_and_one_of_processes_is_named(quiz, answer, state):
    put_in(quiz, "ann", quiz_work(quiz, answer))
    got = scores(quiz, "quiz")["ann"]
    mark = marks_of(quiz, "quiz")["ann"]
    assert mark.state == state
    assert got == 8 if state == "final" else mark.reasons[0].code == "process_pool"


def test_a_marker_sees_the_figures_and_the_masters_pictures(empty_course):
    course = empty_course
    attached = {"a.png": {"image/png": base64.b64encode(PICTURE).decode()}}
    cells = [
        new_code_cell("import matplotlib.pyplot as plt"),
        new_markdown_cell("Draw this: ![](map.png)"),
        labelled("written", "figure", "plt.plot([1, 4])", 3),
        labelled("task", "task", "And this: ![](attachment:a.png)", 1, markdown=True),
    ]
    cells[-1].attachments = attached
    write_master(course, "ps", cells)
    (course.root / "source" / "ps" / "map.png").write_bytes(PICTURE + b"\0")
    succeeds("build", course.root)
    notebook = released(course, "ps")
    cell(notebook, "figure").source = "plt.plot([1])\nplt.show()\nplt.plot([1, 4])\nprint('two')"
    hand_in(course, "ann", insert_after(notebook, "task", code("plt.bar([1], [2]);")), "ps")
    scores(course, "ps")
    folder = marks_of(course, "ps")["ann"].marked
    assert [len(output_of(part, folder).pictures) for part in ("figure", "task")] == [2, 1]
    assert "two" in output_of("figure", folder).printed
    marked = json.loads((folder / "ps.ipynb").read_bytes())
    assert sum("attachments" in each for each in marked["cells"]) == 2
    succeeds("report", course.root)
    assert (course.root / "class-report.html").read_text().count('src="data:image/png') == 2


@pytest.mark.parametrize(
    "setting, value, answer",
    [
        ("cell_seconds", 0.5, "import time\nx = time.sleep(5) or 1"),
        ("memory_mb", 200, "x = len(bytearray(2**30)) // 2**30"),
        ("disk_mb", 1, "x = open('big', 'wb').write(bytes(2**21)) // 2**21"),
    ],
)
def test_a_limit_that_costs_a_mark_is_named_with_its_setting(
    quiz, monkeypatch, setting, value, answer
):
    course = configured(quiz, f"c.TextcatLimits.{setting} = {value}")
    launcher = make_launcher(course.limits)
    monkeypatch.setattr(worker, "launcher_for", lambda settings: launcher)
    put_in(course, "ann", quiz_work(course, answer))
    put_in(course, "bob", quiz_work(course, f"x = 1\n{answer.replace('x =', 'y =')}"))
    try:
        said = succeeds("grade", course.root)
    finally:
        launcher.close()
    rows = exported(course)
    assert f"c.TextcatLimits.{setting}: 1." in said
    assert f"c.TextcatLimits.{setting}" in rows["ann"]["notes"] and rows["bob"]["score"] == "8"
