"""Run a student's answer on one case. This is the only part that shares their process."""

import contextlib
import functools
import io
import linecache
import random
import re
import sys
import traceback
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from types import CodeType, FrameType
from typing import Any

import numpy as np

from textcat_utils.checking import plots, rules


def is_stub(error: BaseException) -> bool:
    """Whether this is nbgrader's `raise NotImplementedError()`. Libraries give theirs a message."""
    return type(error) is NotImplementedError and not error.args


def stub_name(error: BaseException) -> str | None:
    """The function whose stub raised `error`, or None for a stub outside any function."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return None if frame.f_code.co_name == "<module>" else frame.f_code.co_name


def run_case(
    call: str,
    uses: list[str],
    arguments: dict[str, Any],
    namespace: Mapping[str, Any],
    rule_names: Collection[str] = (),
) -> dict[str, Any]:
    """Evaluate `call` with the student's names `uses` and the encoded `arguments`.

    Returns JSON, one of: {"value": flattened result}, {"unwritten": name},
    {"error": type name, "message": text, "line": the student's line that raised it}.
    An error comes with "where" (what that line's names held) and "callers" (lines).
    A value may come with "broke": [rule, argument], and "warnings": [[NumPy's message, line]].
    """
    for name in uses:
        if namespace.get(name, ...) is ...:
            return {"unwritten": name}
    scope = {"np": np} | {name: namespace[name] for name in uses}
    warned: dict[str, str] = {}

    def run(given: dict[str, Any]) -> Any:
        with plots.own_figures() as drawn:
            result = eval(_compiled(call), scope | given)
            figures = drawn() if _is_no_result(result) else []
        # A function that only draws has its last figure as its result.
        return figures[-1] if figures else result

    def note(message: Warning | str, *_: Any, **__: Any) -> None:
        if " encountered in " in (text := str(message)) and text not in warned:
            warned[text] = next(
                _students_places(traceback.walk_stack(sys._getframe()), namespace), [""]
            )[0]

    try:
        # A warning is no wrong answer, and a print repeated for each case would bury the verdict.
        with (
            warnings.catch_warnings(action="always"),
            contextlib.redirect_stdout(_Discard()),
            contextlib.redirect_stderr(_Discard()),
        ):
            warnings.showwarning = note
            value, broke = rules.run_watched(run, arguments, rule_names)
    except (Exception, SystemExit) as error:
        if is_stub(error):
            return {"unwritten": stub_name(error) or uses[0]}
        places = _students_places(reversed(list(traceback.walk_tb(error.__traceback__))), namespace)
        line, variables = next(places, ("", {}))
        said = {"error": type(error).__name__, "message": str(error)[:300], "line": line}
        callers = list(dict.fromkeys(outer for outer, _ in places))[:10]
        return said | {"where": _kinds_on(line, variables), "callers": callers}
    extras = {"broke": broke, "warnings": [list(pair) for pair in warned.items()]}
    return {"value": value} | {key: extra for key, extra in extras.items() if extra}


def _is_no_result(result: Any) -> bool:
    """Say whether it is None, or what a last `return plt.plot(...)` or `plt.bar(...)` gives."""
    first = result[0] if type(result) is list and result else result
    is_artist = type(first).__module__.startswith("matplotlib.") and plots.axes_of(first) is None
    return result is None or is_artist


@contextlib.contextmanager
def random_state_kept() -> Iterator[None]:
    """Keep cases from using up the random numbers that the notebook's later cells would draw."""
    numpys, pythons = np.random.get_state(), random.getstate()
    try:
        yield
    finally:
        np.random.set_state(numpys)
        random.setstate(pythons)


@functools.cache
def _compiled(call: str) -> CodeType:
    return compile(call, "<case>", "eval")


def _students_places(
    frames: Iterable[tuple[FrameType, int]], namespace: Mapping[str, Any]
) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """The line and the local variables of each frame that runs the student's code."""
    for frame, number in frames:
        if frame.f_globals is namespace:
            line = linecache.getline(frame.f_code.co_filename, number or 0)
            yield line.strip()[:200], frame.f_locals


def _kinds_on(line: str, variables: Mapping[str, Any]) -> str:
    """What the names on a line held when it failed, as in "w is an array of shape (3,)"."""
    kinds = []
    for name in dict.fromkeys(re.findall(r"(?<![\w.'\"])\w+", line)):
        value = variables.get(name, ...)
        if isinstance(value, np.ndarray):
            kinds.append(f"{name} is an array of shape {value.shape}")
        elif hasattr(type(value), "tocsr"):
            kinds.append(f"{name} is a sparse matrix of shape {value.shape}")
        elif type(value) in (list, tuple, dict, set):
            kinds.append(f"{name} is a {type(value).__name__} of length {len(value)}")
        elif value is None or isinstance(value, float | str | np.generic):
            kinds.append(f"{name} is {value!r:.40}" if type(value) is str else f"{name} is {value}")
        elif isinstance(value, int) and abs(value) < 1e30:
            kinds.append(f"{name} is {value}")
    return "\n".join(kinds[:6])


class _Discard(io.TextIOBase):
    def write(self, text: str) -> int:
        global discarded
        discarded += len(text)
        return len(text)


discarded = 0  # characters, so that `check` can say when it has hidden some
