"""Run a student's answer on one case. This is the only part that shares their process."""

import contextlib
import functools
import io
import linecache
import traceback
import warnings
from collections.abc import Mapping
from types import CodeType
from typing import Any

import numpy as np

from textcat_utils.checking import inputs, results


def is_stub(error: BaseException) -> bool:
    """Whether this is nbgrader's `raise NotImplementedError()`. Libraries give theirs a message."""
    return type(error) is NotImplementedError and not error.args


def stub_name(error: BaseException) -> str | None:
    """The function whose stub raised `error`, or None for a stub outside any function."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return None if frame.f_code.co_name == "<module>" else frame.f_code.co_name


def run_case(
    call: str, uses: list[str], arguments: dict[str, Any], namespace: Mapping[str, Any]
) -> dict[str, Any]:
    """Evaluate `call` with the student's names `uses` and the encoded `arguments`.

    Returns JSON, one of: {"value": flattened result}, {"unwritten": name},
    {"error": type name, "message": text, "line": the student's line that raised it}.
    """
    for name in uses:
        if namespace.get(name, ...) is ...:
            return {"unwritten": name}
    scope = {"np": np} | {name: namespace[name] for name in uses}
    scope |= {name: inputs.decode(data) for name, data in arguments.items()}
    try:
        # A warning is no wrong answer, and a print repeated for each case would bury the verdict.
        with (
            warnings.catch_warnings(action="ignore"),
            contextlib.redirect_stdout(_Discard()),
            contextlib.redirect_stderr(_Discard()),
        ):
            return {"value": results.flatten(eval(_compiled(call), scope))}
    except (Exception, SystemExit) as error:
        if is_stub(error):
            return {"unwritten": stub_name(error) or uses[0]}
        line = _students_line(error, namespace)
        return {"error": type(error).__name__, "message": str(error)[:300], "line": line}


@functools.cache
def _compiled(call: str) -> CodeType:
    return compile(call, "<case>", "eval")


def _students_line(error: BaseException, namespace: Mapping[str, Any]) -> str:
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals is namespace:
            return linecache.getline(frame.f_code.co_filename, number).strip()[:200]
    return ""


class _Discard(io.TextIOBase):
    def write(self, text: str) -> int:
        global discarded
        discarded += len(text)
        return len(text)


discarded = 0  # characters, so that `check` can say when it has hidden some
