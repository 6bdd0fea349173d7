"""What the benchmarks share: classes to grade, and a stopwatch for whole commands."""

import contextlib
import json
import os
import random
import shutil
import subprocess
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil
from nbgrader.api import Gradebook

from autograde.cli.demo.simulate import simulated_notebook
from autograde.course.files import write_whole
from autograde.course.folder import open_course
from autograde.course.init import init_course

# In each five simulated students: one is right throughout, three partly, one hands in a blank.
SKILLS = (1, 0.85, 0.7, 0.5, 0)


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float  # of the command's own process
    succeeded: bool


def timed(command: Sequence[object], cwd: Path, cores: Iterable[int] | None = None) -> Run:
    pin = [] if cores is None else ["taskset", "-c", ",".join(map(str, cores))]
    peak, start = 0, time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*pin, *map(str, command)], cwd=cwd, stdout=quiet, stderr=quiet) as child:
        while True:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, psutil.Process(child.pid).memory_info().rss)
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(0.1)
                break
    return Run(time.perf_counter() - start, peak / 2**20, child.returncode == 0)


def seconds(command: Sequence[object], cwd: Path, cores: Iterable[int] | None = None) -> float:
    run = timed(command, cwd, cores)
    if not run.succeeded:
        raise RuntimeError(f"{command} failed in {cwd}")
    return run.seconds


def make_class(root: Path, lesson: str, size: int) -> list[str]:
    """A course of simulated students. No two share an answer's text, so no cache can flatter us."""
    init_course(root, [lesson])
    course = open_course(root)
    [taken] = course.lessons([lesson])
    [master] = taken.masters
    students = [f"simulated-{number:04}" for number in range(size)]
    for number, student in enumerate(students):
        notebook = simulated_notebook(taken, SKILLS[number % len(SKILLS)], random.Random(student))
        for cell, ours in zip(notebook["cells"], master.cells):
            if ours.role == "answer" and cell["source"] != ours.blank:
                cell["source"] += f"\n# by {student}"
        path = course.path("submitted", student, lesson) / f"{lesson}.ipynb"
        write_whole(path, json.dumps(notebook, indent=1).encode())
    return students


def make_plain_course(root: Path, ours: Path, lesson: str, students: Iterable[str]) -> None:
    """The same master, secret and submissions, with nbgrader's default settings."""
    shutil.copytree(ours / "source", root / "source")
    (root / ".textcat").mkdir()
    shutil.copy(ours / ".textcat" / "secret", root / ".textcat")
    for student in students:
        shutil.copytree(ours / "submitted" / student, root / "submitted" / student)
    seconds(["nbgrader", "generate_assignment", lesson], root)


def code_scores(root: Path, lesson: str) -> dict[str, float]:
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
        work = book.assignment_submissions(lesson)
        return {each.student_id: round(each.code_score, 2) for each in work}


def usable_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))
