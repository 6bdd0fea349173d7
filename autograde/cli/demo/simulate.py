"""Simulated students' notebooks."""

import ast
import random
import re
from typing import Any

from autograde.authoring.compile import mistake_source
from autograde.authoring.definition import Exercise, Mistake
from autograde.authoring.lesson import Lesson
from autograde.course.marks.rubric import split_master
from autograde.grading.master import Master, MasterCell

VAGUE = (
    "It depends on the data.",
    "I am not sure, but more examples would help.",
    "Because of noise.",
)


def simulated_notebook(lesson: Lesson, skill: float, rng: random.Random) -> dict[str, Any]:
    """Make a notebook in which each answer is right with probability `skill`.

    Any other is a known mistake or a blank.
    """
    [master] = lesson.masters
    notebook = master.student_version()
    for cell, ours in zip(notebook["cells"], master.cells):
        if skill == 0 or ours.role not in ("answer", "written"):
            continue
        if rng.random() < skill:
            cell["source"] = (
                written_answer(ours, rng) if ours.role == "written" else right_answer(ours)
            )
        elif ours.exercise and lesson.exercises[ours.exercise].mistakes and rng.random() < 0.85:
            exercise = lesson.exercises[ours.exercise]
            # Real classes share their mistakes, so the first ones declared are the likeliest.
            weights = [0.5**place for place in range(len(exercise.mistakes))]
            [mistake] = rng.choices(exercise.mistakes, weights)
            cell["source"] = mistaken_answer(ours, exercise, mistake)
    return notebook


def add_slip(master: Master, notebook: dict[str, Any]) -> None:
    """`//` for `/` in the last answer that divides: an error that no known mistake explains."""
    for cell, ours in reversed(list(zip(notebook["cells"], master.cells))):
        if ours.role == "answer" and " / " in (answer := right_answer(ours)):
            cell["source"] = " // ".join(answer.rsplit(" / ", 1))
            return


def written_answer(cell: MasterCell, rng: random.Random) -> str:
    """Some of the model answer's sentences, so that a marker has something to weigh."""
    model = split_master(cell.source, cell.points)[0].removeprefix("**Model answer.** ")
    kept = [sentence for sentence in re.split(r"(?<=\.) ", model) if rng.random() < 0.5]
    return " ".join(kept) or rng.choice(VAGUE)


def right_answer(cell: MasterCell) -> str:
    lines = cell.source.splitlines()
    return "\n".join(
        line for line in lines if not line.strip().endswith(("BEGIN SOLUTION", "END SOLUTION"))
    )


def mistaken_answer(cell: MasterCell, exercise: Exercise, mistake: Mistake) -> str:
    """The master's answer, with the parts that the mistake gets wrong written its way."""

    def is_replaced(statement: ast.stmt) -> bool:
        match statement:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                return name in mistake.answers
            case ast.Assign(targets=[ast.Name(id=name)]):
                return name in mistake.answers
            case _:
                return False

    kept = [ast.unparse(s) for s in ast.parse(cell.source).body if not is_replaced(s)]
    wrong = mistake_source(exercise, mistake)
    return "\n\n".join([*(line for line in kept if line not in wrong.splitlines()), wrong])
