"""Ways for tests to get at a shipped lesson, and to run one."""

import functools
import re
from dataclasses import dataclass

import pytest
from nbgrader.utils import determine_grade, is_grade, is_solution

from autograde.authoring.loader import load_module
from autograde.authoring.real_kernel import run_notebook
from autograde.course.lessons.catalogue import shipped_catalogue

SHIPPED = shipped_catalogue().lessons
QUICK_LESSON = "01_entropy"  # `make test` takes this one through the tests that need seconds


def lesson_ids():
    return list(SHIPPED)


def slow_unless_quick(lesson):
    """Return the marks for a long test of a lesson."""
    return [] if lesson == QUICK_LESSON else [pytest.mark.slow]


def exercises_of(lesson):
    return SHIPPED[lesson].exercises


@functools.cache
def definitions_of(lesson):
    return load_module(SHIPPED[lesson].module)[0]


def master_path(lesson):
    return SHIPPED[lesson].notebooks[lesson]


def master(lesson):
    return SHIPPED[lesson].masters[0]


@functools.cache
def key_of(lesson, secret="a course's secret"):
    return SHIPPED[lesson].answer_keys(secret)[0]


def solved_notebook(lesson):
    return master(lesson).solved_version()


def master_answers(lesson):
    """A fresh namespace with the set-up cell and the master's answers run in it."""
    namespace = {}
    for cell in master(lesson).cells:
        if cell.role in ("locked", "answer"):
            exec(cell.source, namespace)
    return namespace


@dataclass
class Run:
    cells: list

    @property
    def outputs(self):
        return [output for cell in self.cells for output in cell.get("outputs", [])]

    @property
    def text(self):
        """All that the notebook printed or displayed, with white space squeezed."""
        parts = (o.get("text") or o.get("data", {}).get("text/plain", "") for o in self.outputs)
        return re.sub(r"\s+", " ", " ".join(parts))

    @property
    def marks(self):
        """(earned, available) for each test cell, as nbgrader reads them."""
        return [determine_grade(c) for c in self.cells if is_grade(c) and not is_solution(c)]

    @property
    def complaints(self):
        return [o for o in self.outputs if o.output_type == "error" or o.get("name") == "stderr"]


def run_in_kernel(notebook, folder, python):
    """`python` is that of the environment to run it in."""
    return Run(run_notebook(notebook, folder, str(python)).cells)
