"""Copies of a student's functions, to be edited and run in a namespace of their own."""

import ast
import importlib
import io
import pickle
import re
import sys
import time
from collections.abc import Mapping
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from textcat_utils.checking import probe
from textcat_utils.checking.diagnosis.code import Code, live_values, own_function
from textcat_utils.checking.outcome import Trial, read_outcome
from textcat_utils.checking.spec import CaseSpec

MAX_DATA = 200_000  # bytes of the notebook's variables, which each edit gets a copy of
# An edit to code that uses these could reach beyond its process, as to a file.
RISKY = re.compile(
    r"\b(open|input|exec|eval|globals|get_ipython|__import__|os|posix|nt|shutil|pathlib|subprocess"
    r"|socket|requests|urllib|sqlite3|joblib|multiprocessing|matplotlib|IPython|memmap"
    r"|to_(csv|excel|json|pickle|parquet)|tofile|dump|save\w*|write\w*|unlink)\b"
)


class OutOfTime(BaseException):
    """Not an Exception, so that neither the student's code nor `run_case` catches it."""


def surroundings(code: Code, namespace: Mapping[str, Any], names: list[str]) -> bytes | None:
    """The other names that the functions read, pickled. None if it is not safe to edit them."""
    values = {n: v for n, v in live_values(namespace, names).items() if n not in code.functions}
    homes = [
        v.__name__ if isinstance(v, ModuleType) else getattr(v, "__module__", "")
        for v in values.values()
    ]
    sources = [ast.unparse(function.node) for function in code.functions.values()]
    if RISKY.search(f"{homes} {' '.join(sources)}") or any(
        own_function(v, namespace) for v in values.values()
    ):
        return None
    try:
        _Packer(packed := _Limited()).dump(values)
    except Exception:  # too large, or not data
        return None
    return packed.getvalue()


class Rehearsal:
    """It changes the trees of `code`, so it belongs in a process of its own."""

    def __init__(
        self, code: Code, surroundings: bytes, watched: list[str], tolerance: float
    ) -> None:
        self.trees = {name: _stoppable(f.node) for name, f in code.functions.items()}
        self._surroundings, self._tolerance = surroundings, tolerance
        self._watched = set(watched)  # the functions whose steps are counted, which slows them
        self._compiled = {name: self._compile(name) for name in self.trees}
        self.lines: set[tuple[str, int]] = set()  # that the last run reached
        self.steps = 0

    def namespace(self, *edited: str) -> dict[str, Any]:
        """With the `edited` functions as their trees stand now."""
        namespace = {"_np": np, **pickle.loads(self._surroundings)}
        for name, compiled in self._compiled.items():
            exec(self._compile(name) if name in edited else compiled, namespace)
        return namespace

    def run(
        self, case: CaseSpec, namespace: dict[str, Any], seconds: float, most_steps: float
    ) -> Trial:
        until = time.perf_counter() + seconds

        def on_step(frame: FrameType, event: str, _: Any) -> Any:
            if self.steps > most_steps or time.perf_counter() > until:
                raise OutOfTime
            if frame.f_code.co_filename not in self._watched:
                return None
            self.steps += 1
            if event == "line":
                self.lines.add((frame.f_code.co_filename, frame.f_lineno))
            return on_step

        self.lines, self.steps = set(), 0
        try:
            sys.settrace(on_step)
            reply = probe.run_case(case.call, case.uses, case.arguments, namespace, case.rules)
        except OutOfTime:
            reply = None
        finally:
            sys.settrace(None)
        return Trial(case, read_outcome(case, reply), self._tolerance)

    def _compile(self, name: str) -> Any:
        return compile(ast.Module([self.trees[name]], []), name, "exec")


class _Packer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        is_module = isinstance(value, ModuleType)
        return (importlib.import_module, (value.__name__,)) if is_module else NotImplemented


class _Limited(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > MAX_DATA:
            raise OverflowError
        return super().write(data)


def _stoppable(function: ast.FunctionDef) -> ast.FunctionDef:
    """With no `except` to swallow our clock, and no annotation to need a name."""
    for node in ast.walk(function):
        if isinstance(node, ast.ExceptHandler) and node.type is None:
            node.type = ast.Name("Exception", ast.Load())
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    return ast.fix_missing_locations(function)
