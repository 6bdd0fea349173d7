"""What the benchmarks share: classes to grade, and a stopwatch for whole commands."""

import itertools
import json
import os
import random
import select
import shutil
import subprocess
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil
from nbgrader.api import Gradebook

from autograde.cli.demo.simulate import simulated_notebook
from autograde.common.files import write_whole
from autograde.course.folder import open_course
from autograde.course.init import init_course

# In each five simulated students: one is right throughout, three partly, one hands in a blank.
SKILLS = (1, 0.85, 0.7, 0.5, 0)
CLASS = 300
GRADE = ["textcat", "grade", "."]


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float  # this and the memory are of the command's own process
    memory_mb: list[float]  # ten times a second
    succeeded: bool


def timed(command: Sequence[object], cwd: Path, cores: Iterable[int] | None = None) -> Run:
    pin = [] if cores is None else ["taskset", "-c", ",".join(map(str, cores))]
    memory, start = [], time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*pin, *map(str, command)], cwd=cwd, stdout=quiet, stderr=quiet) as child:
        process, ending = psutil.Process(child.pid), os.pidfd_open(child.pid)
        while not select.select([ending], [], [], 0.1)[0]:
            memory.append(process.memory_info().rss / 2**20)
        passed, cpu = time.perf_counter() - start, sum(process.cpu_times()[:2])
        os.close(ending)
    return Run(passed, cpu, memory, child.returncode == 0)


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
    students = [f"simulated-{number:05}" for number in range(size)]
    kinds = [
        simulated_notebook(
            taken, SKILLS[number % len(SKILLS)], random.Random(f"simulated-{number:04}")
        )
        for number in range(min(size, CLASS))
    ]
    for student, kind in zip(students, itertools.cycle(kinds)):
        cells = [
            cell | {"source": f"{cell['source']}\n# by {student}"}
            if ours.role == "answer" and cell["source"] != ours.blank
            else cell
            for cell, ours in zip(kind["cells"], master.cells)
        ]
        path = course.path("submitted", student, lesson) / f"{lesson}.ipynb"
        write_whole(path, json.dumps(kind | {"cells": cells}, indent=1).encode())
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
