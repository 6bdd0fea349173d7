"""Give a simulated student's work a style of its own.

Work that is made from the master is otherwise, and rightly, reported as similar to the solutions.
"""

import ast
import functools
import random
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograde.grading.master import Master

NAMES = ("part", "value", "piece", "term", "step", "tmp")
# What is inside these may not be evaluated, or may use their own variables.
CLOSED = (
    ast.IfExp,
    ast.BoolOp,
    ast.Lambda,
    ast.ListComp,
    ast.SetComp,
    ast.DictComp,
    ast.GeneratorExp,
)


def in_own_words(master: Master, notebook: dict[str, Any], writer: int, *, every: bool) -> None:
    """Give the written answers the wording of one writer, where we have some for the question.

    An answer that was left blank stays so, unless `every` one is to be written.
    """
    for cell, ours in zip(notebook["cells"], master.cells):
        answers = _written_answers().get(ours.id)
        if answers and (every or cell["source"] != ours.blank):
            cell["source"] = answers[writer % len(answers)]


@functools.cache
def _written_answers() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_name("written_answers.toml").read_text("utf-8"))


def in_own_steps(master: Master, notebook: dict[str, Any], rng: random.Random) -> None:
    """Split the expressions in the answers' functions into steps, at random places."""
    for cell, ours in zip(notebook["cells"], master.cells):
        if ours.role != "answer" or cell["source"] == ours.blank:
            continue
        tree = ast.parse(cell["source"])
        for function in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]:
            name = rng.choice(NAMES)
            function.body = _in_steps(function.body, (f"{name}{n}" for n in range(1, 999)), rng)
        cell["source"] = ast.unparse(ast.fix_missing_locations(tree))


def _in_steps(body: list[ast.stmt], names: Iterator[str], rng: random.Random) -> list[ast.stmt]:
    steps: list[ast.stmt] = []

    class Splitter(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            if not isinstance(node, CLOSED):
                self.generic_visit(node)
            if not isinstance(node, ast.Call | ast.BinOp | ast.ListComp) or rng.random() < 0.5:
                return node
            name = next(names)
            steps.append(ast.Assign([ast.Name(name, ast.Store())], node))
            return ast.Name(name, ast.Load())

    for statement in body:
        if isinstance(statement, ast.For | ast.If):
            statement.body = _in_steps(statement.body, names, rng)
        elif isinstance(statement, ast.Assign | ast.AugAssign | ast.Return):
            value = statement.value
            if value and not isinstance(value, CLOSED):
                Splitter().generic_visit(value)
        steps.append(statement)
    return steps
