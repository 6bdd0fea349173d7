"""Generated assignments and notebooks get the same marks from us as from plain nbgrader."""

import os
import random
import shutil

import pytest
from author_tools import released, sharing, succeeds, write_master
from class_tools import hand_in, marks_of, run
from kernel_habits import assignment_and_work
from nbgrader.api import Gradebook

from autograde.course.folder import open_course

AT_ONCE = 10  # so that nbgrader starts only twice for them


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, int(os.environ.get("TEXTCAT_ASSIGNMENTS", 10)), AT_ONCE))
def test_the_marks_agree_or_we_ask_or_the_difference_is_a_listed_one(
    first, launcher, tmp_path, record_property
):
    succeeds("init", tmp_path / "ours", "--lesson", "none")
    course, plain = open_course(tmp_path / "ours"), tmp_path / "plain"
    made = {
        f"ps{seed}": assignment_and_work(random.Random(seed))
        for seed in range(first, first + AT_ONCE)
    }
    for name, (cells, _) in made.items():
        write_master(course, name, cells)
    forgiven = {}
    with sharing(launcher):
        succeeds("build", course.root)
        for name, (_, fill_in) in made.items():
            forgiven[name] = fill_in(notebook := released(course, name))
            hand_in(course, "s", notebook, name)
        for part in ("source", "submitted"):
            shutil.copytree(course.root / part, plain / part)
        succeeds("grade", course.root, "--jobs", 1)
    run("nbgrader", "generate_assignment", "*", cwd=plain)
    run("nbgrader", "autograde", "*", cwd=plain)
    outcomes = []
    with Gradebook(f"sqlite:///{plain / 'gradebook.db'}") as book:
        for name in made:
            ours = marks_of(course, name)["s"].cells
            for grade in book.find_submission_notebook(name, name, "s").grades:
                score, theirs = ours[grade.name].score, grade.auto_score
                if score is None:
                    outcomes.append("review")
                elif score == theirs:
                    outcomes.append("same, with marks" if score else "same, without")
                elif score > theirs and grade.name in forgiven[name]:
                    outcomes.append("listed")
                else:
                    outcomes.append(f"{name}/{grade.name}: {score} against {theirs}")
    record_property("outcomes", ";".join(outcomes))
    assert [each for each in outcomes if "against" in each] == []
    assert outcomes.count("review") < len(outcomes) / 4
