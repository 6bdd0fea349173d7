"""Submissions for a Gradescope bundle, and what must hold of its results."""

import json
import shutil
import zipfile

from class_tools import LESSON, as_bytes, cell, hand_in, marks_of, solved
from lesson_tools import master

from autograde.actions.grade import grade_course

NAME = f"{LESSON}.ipynb"
NATURAL_LOG = "def entropy(ps):\n    return float(sum(-p * np.log(p) for p in ps if p > 0))"
LIBRARY = "import scipy.stats\ndef entropy(ps):\n    return float(scipy.stats.entropy(ps, base=2))"


def submissions():
    right = solved()
    written = next(c.id for c in master(LESSON).cells if c.role == "written")
    cell(right, written)["source"] = "<script>alert(1)</script> **é** \ud83d"
    return {
        "right": {NAME: as_bytes(right)},
        "wrong": {"Copy of lesson (1).ipynb": as_bytes(solved(entropy=NATURAL_LOG))},
        "held": {NAME: as_bytes(solved(entropy=LIBRARY))},
        "damaged": {NAME: as_bytes(right)[:5000]},
    }


def hungry(megabytes):
    """A right answer that holds on to memory."""
    answer = cell(solved(), "entropy-answer")["source"]
    answer = answer.replace("    ### BEGIN", "    assert big[0]\n    ### BEGIN")
    return {NAME: as_bytes(solved(entropy=f"big = np.ones({megabytes} * 2**17)\n{answer}"))}


def marks_from_textcat_grade(course, work, lesson=LESSON):
    for student, files in work.items():
        hand_in(course, student, files, lesson)
    grade_course(course)
    return marks_of(course, lesson)


def unpack(bundle, home):
    shutil.rmtree(home / "source", ignore_errors=True)
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(home / "source")


def submit(home, files):
    for folder in ("submission", "results"):
        shutil.rmtree(home / folder, ignore_errors=True)
        (home / folder).mkdir()
    for name, content in files.items():
        (home / "submission" / name).write_bytes(content)


def read_results(home):
    """Held to Gradescope's specification."""
    results = json.loads((home / "results" / "results.json").read_text("utf-8"))
    total = round(sum(test.get("score", 0) for test in results["tests"]), 2)
    assert results["score"] == (-1 if is_held(results) else total)
    assert results["output_format"] == "text"
    for test in results["tests"]:
        assert test["visibility"] in ("visible", "after_due_date", "after_published")
        assert test.get("status") in ("passed", "failed", None)
        assert test["name_format"] == test["output_format"] == "text"
    return results


def is_held(results):
    return "HELD FOR A MARKER" in results["tests"][0]["name"]


def shown_at_once(results):
    return [results["output"], *(t for t in results["tests"] if t["visibility"] == "visible")]


def assert_same_marks(results, mark):
    automatic = [e.score for e in mark.result.exercises if e.score is not None]
    assert sorted(t["score"] for t in results["tests"] if "score" in t) == sorted(automatic)
    assert is_held(results) == (mark.status == "review")
    assert results["score"] == (-1 if is_held(results) else mark.autograded[0])
