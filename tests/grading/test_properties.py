"""Seeded property tests. `--hypothesis-profile thorough` runs 2,000 examples of each."""

import contextlib
import copy
import json
import re

from class_tools import LESSON, as_bytes, code, prose, solved
from grading_cases import NAME, strip_metadata
from hypothesis import given
from hypothesis import strategies as st
from lesson_tools import key_of, lesson_ids, master

from autograde.grading.submission import grade_submission
from textcat_utils.checking import results
from textcat_utils.checking.describe import describe_failure
from textcat_utils.checking.verdict import judge

SCRATCH = [
    "print('trying things')",
    "1 / 0",
    "def (",
    "import warnings; warnings.warn('careful')",
    "check = hint = 0",
    "%pip install numpy",
    "!echo hi",
    "input()",
    "exit()",
    "",
]


# Each edit takes the cells, one of them, and the generator. None changes what an answer computes.
def copy_anywhere(cells, cell, rng):
    cells.insert(rng.randint(0, len(cells)), copy.deepcopy(cell))


def copy_below(cells, cell, rng):
    cells.insert(cells.index(cell) + 1, copy.deepcopy(cell))


def delete_unless_an_answer(cells, cell, rng):
    if cell["role"] not in ("answer", "written"):
        cells.remove(cell)


def move_a_test_or_prose(cells, cell, rng):
    if cell["role"] in ("test", "prose"):
        cells.remove(cell)
        cells.insert(rng.randint(0, len(cells)), cell)


def add_a_comment(cells, cell, rng):
    if cell["cell_type"] == "code":
        cell["source"] += "\n# note to self: café"


def windows_line_ends(cells, cell, rng):
    cell["source"] = re.sub(r"\r?\n", "\r\n", cell["source"])


def add_scratch(cells, cell, rng):
    new = rng.choice([*map(code, SCRATCH), prose("Ask about this.")])
    cells.insert(cells.index(cell), new | {"role": "added"})


def lose_metadata(cells, cell, rng):
    cell["metadata"] = {}
    if rng.random() < 0.5:
        cell.pop("id", None)


def lose_all_metadata(cells, cell, rng):
    strip_metadata({"cells": cells})


def turn_to_markdown(cells, cell, rng):
    if cell["role"] in ("answer", "test", "locked"):
        cell["cell_type"] = rng.choice(["markdown", "raw"])


def paste_from_another_lesson(cells, cell, rng):
    ours = {each["source"] for each in cells}
    other = rng.choice([master(id) for id in lesson_ids() if id != cells[0]["lesson"]])
    pasted = rng.choice(
        [c for c in other.cells if c.role != "illustration" and c.blank not in ours]
    )
    cells.insert(cells.index(cell), copy.deepcopy(pasted.released) | {"role": "added"})


EDITS = [
    *(copy_anywhere, copy_below, delete_unless_an_answer, move_a_test_or_prose, add_a_comment),
    *(windows_line_ends, add_scratch, lose_metadata, lose_all_metadata, turn_to_markdown),
    paste_from_another_lesson,
]


@given(
    lesson=st.sampled_from(lesson_ids()),
    edits=st.lists(st.sampled_from(EDITS), min_size=1, max_size=10),
    rng=st.randoms(use_true_random=False),
    name=st.sampled_from(["{}.ipynb", "{} (1).ipynb", "week/{}-Copy1.ipynb"]),
    start=st.sampled_from([b"", b"\xef\xbb\xbf"]),
)
def test_harmless_edits_never_move_the_mark(launcher, lesson, edits, rng, name, start):
    notebook = solved(lesson)
    cells = notebook["cells"]
    for cell, ours in zip(cells, master(lesson).cells):
        cell["role"] = ours.role
    for edit in edits:
        for cell in cells:
            cell["lesson"] = lesson
        graded = [cell for cell in cells if cell["role"] not in ("prose", "illustration")]
        edit(cells, rng.choice(rng.choice([cells, graded])), rng)
    files = {name.format(lesson): start + as_bytes(notebook)}
    graded = grade_submission(key_of(lesson), files, launcher)
    result = graded.result
    assert result.status in ("graded", "repaired"), result.reasons
    assert [(e.id, e.problem) for e in result.exercises if e.score != e.points] == []
    # A written answer that has lost both its label and its question still reaches a marker.
    assert None not in result.written.values()
    for ours in master(lesson).cells:
        assert (
            ours.role != "written" or json.dumps(ours.source[:60])[1:-1].encode() in graded.notebook
        )


TAGS = ["value", "error", "message", "line", "unwritten", "dict", "set", "series", "object"]
PARTS = ["cells", "source", "metadata", "nbgrader", "grade_id", "id", "cell_type", "worksheets"]
any_text = st.text(st.characters(), max_size=20) | st.sampled_from(
    ["\ud800", "\0", "%%", "entropy-test"]
)
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | any_text,
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(TAGS + PARTS), inner, max_size=3)
    ),
    max_leaves=12,
)


@st.composite
def damaged_files(draw):
    notebook = solved()
    for _ in range(draw(st.integers(0, 4))):
        node = notebook
        while True:  # walk to a random place, and put anything there
            key = draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
            if not (isinstance(node[key], dict | list) and node[key] and draw(st.integers(0, 5))):
                break
            node = node[key]
        node[key] = draw(any_json)
    content = bytearray(as_bytes(notebook))
    if draw(st.integers(0, 3)) == 0:
        start = draw(st.integers(0, len(content)))
        content[start : start + draw(st.integers(0, 5000))] = draw(st.binary(max_size=5))
    return bytes(content)


@given(content=damaged_files() | any_json.map(as_bytes) | st.binary())
def test_malformed_files_always_get_a_status(launcher, content):
    graded = grade_submission(key_of(LESSON), {NAME: content}, launcher)
    assert graded.result.reasons or len(graded.result.exercises) == 9
    json.dumps([graded.result.to_json(), json.loads(graded.notebook)], ensure_ascii=False).encode()


@given(data=st.data(), reply=any_json | st.fixed_dictionaries({"value": any_json}))
def test_malformed_replies_always_get_a_verdict(data, reply):
    specs = key_of(data.draw(st.sampled_from(lesson_ids()))).specs
    spec = specs[data.draw(st.sampled_from(list(specs)))]
    verdict = judge(spec, [reply] * len(spec.cases))
    assert 0 <= verdict.share <= 1
    if verdict.failure:
        json.dumps(describe_failure(*verdict.failure), ensure_ascii=False).encode()
    with contextlib.suppress(results.BadResult):
        results.restore(reply)
