"""A real scheduler and worker processes, on loopback."""

import contextlib
import json
import shutil
import subprocess
import time

import pytest
from class_tools import LESSON, gradebook_rows, hand_in, marks_of, run
from distributed import Client
from grading_cases import CASES

from autograde.actions.grade import grade_course
from autograde.cli.demo import make_demo
from autograde.common.errors import CourseError
from autograde.course.folder import open_course
from autograde.course.lessons.catalogue import CHECKOUT

pytestmark = pytest.mark.slow
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextlib.contextmanager
def started(*command, cwd):
    with subprocess.Popen([*map(str, command)], cwd=cwd, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.01)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scheduler")
    file = folder / "scheduler.json"
    with started(
        "dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file, cwd=folder
    ) as process:
        wait_until(lambda: file.exists() and file.read_text().endswith("}"), process)
        yield json.loads(file.read_text())["address"]


@contextlib.contextmanager
def workers(address, count, folder):
    with contextlib.ExitStack() as stack, Client(address) as client:
        command = ["dask", "worker", address, *LOOPBACK, "--no-nanny", "--nthreads", 1]
        processes = [stack.enter_context(started(*command, cwd=folder)) for _ in range(count)]
        client.wait_for_workers(count, timeout=120)
        yield processes


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    course = make_demo(tmp_path_factory.mktemp("class") / "course", 40, [LESSON])
    hand_in(course, "z-reads-the-master", CASES["runs_the_installed_master"].make(course))
    return course.root


def test_a_cluster_without_workers_is_named(address, fresh):
    refused = run("textcat", "grade", fresh, "--scheduler", address, check=False)
    assert "has no workers" in refused.stderr


def test_a_lost_worker_loses_no_submission(address, fresh, tmp_path):
    local, remote = (shutil.copytree(fresh, tmp_path / name) for name in ("local", "remote"))
    run("textcat", "grade", local)
    with (
        workers(address, 2, tmp_path) as (victim, _),
        started("textcat", "grade", remote, "--scheduler", address, cwd=tmp_path) as grader,
    ):
        wait_until(lambda: len(list(remote.glob("autograded/*"))) >= 8, grader)
        victim.kill()
        assert len(list(remote.glob("autograded/*"))) < 40
        assert grader.wait(timeout=300) == 0
    assert gradebook_rows(remote) == gradebook_rows(local)


def test_losing_every_worker_ends_the_run_with_the_cause(address, fresh, tmp_path, monkeypatch):
    monkeypatch.setattr("autograde.grading.cluster.REJOIN_SECONDS", 1)
    course = open_course(shutil.copytree(fresh, tmp_path / "course"))
    with workers(address, 1, tmp_path) as [victim], pytest.raises(CourseError, match="lost all"):
        grade_course(course, scheduler=address, progress=lambda n, of: n == 3 and victim.kill())
    assert 3 <= sum(mark.status != "review" for mark in marks_of(course).values()) < 40


def test_a_worker_with_another_version_refuses(address, fresh, tmp_path, monkeypatch):
    theirs = shutil.copytree(CHECKOUT / "autograde", tmp_path / "autograde")
    with (theirs / "grading" / "judge.py").open("a") as module:
        module.write("ANOTHER_VERSION = True\n")
    with contextlib.ExitStack() as stack:
        with monkeypatch.context() as patch:
            patch.setenv("PYTHONPATH", str(tmp_path))
            stack.enter_context(workers(address, 1, tmp_path))
        refused = run("textcat", "grade", fresh, "--scheduler", address, check=False)
    assert "another version of textcat-course" in refused.stderr
    assert {row[2] for row in gradebook_rows(fresh)} <= {None}
