"""What a command loads and starts before it has work, and what it leaves behind."""

import contextlib
import os
import subprocess
import sys
import tempfile

import psutil
import pytest
from class_tools import FULL, LESSON, hand_in, marks_of, run, solved
from typer.testing import CliRunner

from autograde.actions.grade import grade_course
from autograde.cli import app
from autograde.course.marks import recorded
from autograde.course.marks.current import read_marks
from autograde.grading import worker
from autograde.grading.limits import TextcatLimits
from autograde.grading.sandbox import launch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="warm parents are Linux's")


def test_with_nothing_new_the_heavy_libraries_stay_unloaded(empty_course):
    hand_in(empty_course, "s1", solved())
    grade_course(empty_course)
    main = "from autograde.cli import main; main()"
    done = run(sys.executable, "-X", "importtime", "-c", main, "grade", empty_course.root)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Graded 0; 1 unchanged." in done.stdout and "sqlalchemy" in loaded
    assert not loaded & {"pandas", "matplotlib", "nbconvert", "jupyter_server"}


@pytest.mark.slow
@pytest.mark.parametrize("work", [0, 1])
def test_a_head_start_leaves_nothing_behind_whether_or_not_it_is_used(empty_course, tmp_path, work):
    for _ in range(work):
        hand_in(empty_course, "s1", solved())
    (scratch := tmp_path / "tmp").mkdir()
    command = ["textcat", "grade", empty_course.root, "--force"]
    # Its pipes stay open until all that it started has ended.
    done = subprocess.run(command, env=os.environ | {"TMPDIR": str(scratch)}, capture_output=True)
    assert (done.returncode, done.stderr, list(scratch.iterdir())) == (0, b"", [])
    assert [mark.autograded[0] for mark in marks_of(empty_course).values()] == [FULL] * work


@pytest.mark.parametrize(("folder", "exit_code"), [(".", 0), ("submitted", 1)])
def test_nor_in_a_program_that_goes_on(empty_course, tmp_path, monkeypatch, folder, exit_code):
    (scratch := tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    before = set(psutil.Process().children())
    done = CliRunner().invoke(app, ["grade", str(empty_course.root / folder), "--force"])
    assert (done.exit_code, list(scratch.iterdir())) == (exit_code, [])
    assert set(psutil.Process().children()) <= before


def test_a_head_start_that_has_died_is_replaced():
    with launch.loading_libraries_early():
        [loader] = launch._early
        loader.process.kill()
        loader.process.wait()
        with contextlib.closing(launch.make_launcher(TextcatLimits())) as launcher:
            assert psutil.pid_exists(launcher._greeting["pid"])
    assert not loader.scratch.exists()


def test_a_warm_parent_that_is_kept_serves_again_and_is_replaced_if_it_has_died(
    empty_course, monkeypatch
):
    monkeypatch.undo()  # a launcher of its own, and not the tests' shared one
    started, make = [], launch.make_launcher
    monkeypatch.setattr(worker, "make_launcher", lambda *a: started.append(make(*a)) or started[-1])
    hand_in(empty_course, "s1", solved())
    try:
        for _ in range(2):
            grade_course(empty_course, force=True, stay_warm=True)
        assert len(started) == 1
        (parent := psutil.Process(started[0]._greeting["pid"])).kill()
        parent.wait(10)
        grade_course(empty_course, force=True, stay_warm=True)
    finally:
        worker.close_launcher()
    assert (len(started), marks_of(empty_course)["s1"].autograded[0]) == (2, FULL)


def test_marks_are_the_same_however_many_are_read_at_once(empty_course, monkeypatch):
    for number in range(3):
        hand_in(empty_course, f"s{number}", solved(entropy="") if number == 1 else solved())
    grade_course(empty_course)
    whole = read_marks(empty_course)
    monkeypatch.setattr(recorded, "AT_ONCE", 2)
    assert read_marks(empty_course) == whole
    brief = read_marks(empty_course, answers=False)
    assert [(mark.cells, mark.status) for mark in brief] == [(m.cells, m.status) for m in whole]
    assert whole[1].score < whole[0].score == whole[2].score


@pytest.mark.slow
def test_a_terminal_is_shown_how_far_a_command_has_come(empty_course, tmp_path):
    (folder := tmp_path / "download" / "s1").mkdir(parents=True)
    (folder / f"{LESSON}.ipynb").write_bytes(empty_course.master_path(LESSON).read_bytes())
    for title, *command in (
        ("Setting up", "init"),
        ("Collecting", "collect", folder.parent, "--lesson", LESSON),
        ("Writing the pages", "report"),
    ):
        whole = ["textcat", command[0], empty_course.root, *command[1:]]
        terminal = os.environ | {"TERM": "xterm", "FORCE_COLOR": "1"}  # Rich then takes it for one
        shown = subprocess.check_output(whole, env=terminal, text=True)
        assert title in shown and "0/1" in shown


@pytest.mark.slow
def test_submissions_that_go_several_to_a_task_keep_their_own_marks(empty_course, monkeypatch):
    for number in range(7):
        hand_in(empty_course, f"s{number}", solved(entropy="") if number % 3 else solved())
    (empty_course.path("submitted", "s1", LESSON) / "timestamp.txt").write_text("yesterday")
    grade_course(empty_course, jobs=1)
    alone = marks_of(empty_course)
    monkeypatch.setattr(worker, "task_size", lambda submissions, workers: 3)
    assert grade_course(empty_course, jobs=2, force=True).graded == 7
    assert marks_of(empty_course) == alone
    assert (alone["s1"].status, alone["s2"].score < alone["s3"].score) == ("review", True)
