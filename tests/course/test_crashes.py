"""Kill the grader at random moments. TEXTCAT_KILLS sets how many times."""

import os
import random
import shutil
import signal
import subprocess
import time

import psutil
import pytest
from class_tools import LESSON, gradebook_rows, run

from autograde.cli.demo import make_demo

pytestmark = pytest.mark.slow
STUDENTS = 24


def kill_at_a_random_moment(root, rng):
    """Mostly while marks are being written, which a random time alone would seldom hit."""
    command = ["textcat", "grade", str(root), "--jobs", str(rng.choice([1, 2]))]
    grader = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    written = rng.randrange(-3, STUDENTS - 4)
    while grader.poll() is None and len(list(root.glob("autograded/*"))) < written:
        time.sleep(0.001)
    time.sleep(rng.uniform(0, 0.01 if written > 0 else 3))
    family = psutil.Process(grader.pid).children(recursive=True)
    os.kill(grader.pid, signal.SIGKILL)
    grader.wait()
    return family


def test_a_killed_grader_loses_nothing_and_a_new_run_finishes(tmp_path):
    fresh = make_demo(tmp_path / "fresh", STUDENTS, [LESSON]).root
    undisturbed = shutil.copytree(fresh, tmp_path / "undisturbed")
    run("textcat", "grade", undisturbed)
    expected, rng = gradebook_rows(undisturbed), random.Random(0)
    families = []
    for kill in range(int(os.environ.get("TEXTCAT_KILLS", 2))):
        root = shutil.copytree(fresh, tmp_path / f"killed-{kill}")
        family = kill_at_a_random_moment(root, rng)
        families += family
        survived = gradebook_rows(root)
        students = {row[0] for row in survived}
        assert survived == {row for row in expected if row[0] in students} != expected
        run("textcat", "grade", root)
        assert gradebook_rows(root) == expected
        for file in undisturbed.glob("autograded/*/*/*"):
            assert (root / file.relative_to(undisturbed)).read_bytes() == file.read_bytes()
        assert [p for p in family if p.is_running() and p.status() != psutil.STATUS_ZOMBIE] == []
    assert families  # or no kill came late enough to show that
