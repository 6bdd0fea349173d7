"""Run copies of a student's functions, edited or not, apart from the notebook's own variables."""

import ast
import contextlib
import copy
import io
import pickle
import random
import re
import sys
import time
import warnings
from collections.abc import Iterator, Mapping
from types import FrameType, ModuleType
from typing import Any, Self

import numpy as np

from textcat_utils.checking import probe
from textcat_utils.checking.diagnosis.code import Code, live_values
from textcat_utils.checking.outcome import Trial, read_outcome
from textcat_utils.checking.spec import CaseSpec

MAX_DATA = 200_000  # bytes of the notebook's variables, which each run gets a copy of
# An edit to code that uses these could touch a file, or start what no clock can stop.
RISKY = re.compile(
    r"\b(open|input|exec|eval|globals|get_ipython|os|sys|shutil|pathlib|Path|subprocess|socket"
    r"|requests|urllib|pickle|joblib|threading|multiprocessing|plt|display|sleep|cycle"
    r"|to_csv|to_excel|to_pickle|tofile|save\w*|write\w*|unlink)\b|itertools\.(count|repeat)"
)


class OutOfTime(BaseException):
    """Not an Exception, so that neither the student's code nor `run_case` catches it."""


class Rehearsal:
    def __init__(self, code: Code, shared: dict[str, Any], data: bytes) -> None:
        self.trees = {name: _stoppable(f.node) for name, f in code.functions.items()}
        self._shared, self._data = shared, data
        self._compiled = {name: self._compile(name) for name in self.trees}
        self.lines: set[tuple[str, int]] = set()  # that the last run reached
        self.steps = 0

    @classmethod
    def of(cls, code: Code, namespace: Mapping[str, Any], names: list[str]) -> Self | None:
        """None if the code can't be run again without risk to anything of the student's."""
        values = {n: v for n, v in live_values(namespace, names).items() if n not in code.functions}
        shared = {n: v for n, v in values.items() if _is_installed(v)}
        origins = [
            getattr(v, "__module__", None) or getattr(v, "__name__", "") for v in shared.values()
        ]
        endless = [
            f"itertools.{getattr(v, '__name__', '')}"
            for v in shared.values()
            if getattr(v, "__module__", "") == "itertools"
        ]
        sources = [ast.unparse(function.node) for function in code.functions.values()]
        data = {n: v for n, v in values.items() if n not in shared}
        if RISKY.search(" ".join([*sources, *origins, *endless])) or any(
            map(callable, data.values())
        ):
            return None
        try:
            pickle.Pickler(packed := _Limited()).dump(data)
        except Exception:  # too large, or not data
            return None
        return cls(code, shared, packed.getvalue())

    def namespace(self, *edited: str) -> dict[str, Any]:
        """With the `edited` functions as their trees stand now."""
        namespace = {"_np": np, **self._shared, **pickle.loads(self._data)}
        for name, compiled in self._compiled.items():
            exec(self._compile(name) if name in edited else compiled, namespace)
        return namespace

    def run(
        self,
        case: CaseSpec,
        tolerance: float,
        namespace: dict[str, Any],
        until: float,
        most_steps: float,
    ) -> Trial:
        def on_line(frame: FrameType, event: str, _: Any) -> Any:
            if frame.f_globals is not namespace:
                return None
            self.steps += 1
            if event == "line":
                self.lines.add((frame.f_code.co_filename, frame.f_lineno))
            if self.steps > most_steps or time.perf_counter() > until:
                raise OutOfTime
            return on_line

        self.lines, self.steps, before = set(), 0, sys.gettrace()
        sys.settrace(on_line)
        try:
            reply = probe.run_case(case.call, case.uses, case.arguments, namespace)
        except OutOfTime:
            reply = None
        finally:
            sys.settrace(before)
        return Trial(case, read_outcome(case, reply), tolerance)

    def _compile(self, name: str) -> Any:
        return compile(ast.Module([ast.fix_missing_locations(self.trees[name])], []), name, "exec")


@contextlib.contextmanager
def leaving_no_trace() -> Iterator[None]:
    states = random.getstate(), np.random.get_state()
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate():
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


class _Limited(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > MAX_DATA:
            raise OverflowError
        return super().write(data)


def _is_installed(value: Any) -> bool:
    """A module, or a function or class that one of them offers."""
    if isinstance(value, ModuleType | np.ufunc):
        return True
    home = getattr(value, "__module__", None) if callable(value) else None
    offered = getattr(sys.modules.get(home or ""), getattr(value, "__name__", ""), None)
    return home != "__main__" and callable(value) and offered is not None


def _stoppable(function: ast.FunctionDef) -> ast.FunctionDef:
    """A copy in which no `except` swallows our clock, or the student's Interrupt."""
    function = copy.deepcopy(function)
    for node in ast.walk(function):
        if isinstance(node, ast.ExceptHandler) and (
            node.type is None
            or re.search("BaseException|KeyboardInterrupt", ast.unparse(node.type))
        ):
            node.type = ast.Name("Exception", ast.Load())
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    return function
