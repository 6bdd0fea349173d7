"""When an answer fails here for a reason that may be the grader's, a person is asked."""

import ast
import functools
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from autograde.common.files import PACKAGE
from autograde.common.reasons import Reason, reason
from autograde.grading.intake.rebuild import Cell
from autograde.grading.names import global_names, parse_cell
from autograde.grading.notebook_run import NotebookRun
from autograde.grading.sandbox.usage import out_of_memory

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
# The code of the reason, for each type of error that the grader's machine may have caused.
LACKING = {
    "ModuleNotFoundError": "library_missing",
    "ImportError": "library_differs",
    "FileNotFoundError": "file_missing",
    "PermissionError": "access_refused",
    "URLError": "network_needed",
    "EOFError": "input_needed",
}
# How Python words a failed import or read of the grader's own package. Students never have that
# package, so an honest answer can't need it.
GRADERS_PACKAGE = re.compile(
    r"(No module named|cannot import name \S+ from) 'autograde[.']"
    rf"|\[Errno \d+\] [^:]*: {re.escape(repr(f'{PACKAGE}{os.sep}')[:-1])}"
)
# What the standard library has gained since 3.11. Another missing attribute is likelier a slip.
ADDED_LATER = re.compile(
    r"has no attribute '(batched|sumprod|fma|binomialvariate|kde|kde_random|is_integer)'"
    r"|'(copy)' has no attribute 'replace'"
)
NO_SHARED_MEMORY = "PermissionError", "[Errno 13] Permission denied"  # it names no file
FILE_TOO_LARGE = "[Errno 27]"
DISK_FULL = re.compile(r"\[Errno (28|122)\]")
MAGIC = re.compile(r"^([ \t]*)(?:%%?\w|!(?!=)).*", re.MULTILINE)
UNDEFINED = re.compile(r"name '(\w+)' is not defined")

Error = tuple[str, str]  # its type and message. An answer that is not there is a NameError


def errors_in(replies: Iterable[Any]) -> list[Error]:
    errors = []
    for reply in replies:
        match reply:
            case {"error": str(name), "message": str(message)}:
                errors.append((name, message))
            case {"unwritten": str(name)}:
                errors.append(("NameError", f"name '{name}' is not defined"))
    return errors


def graders_lack(errors: Sequence[Error], run: NotebookRun) -> Reason | None:
    """Say why the grader may have caused `errors`. No message is quoted: it could hold a case."""
    for name, message in errors:
        if (name, message) == NO_SHARED_MEMORY:
            return reason("process_pool")
        if name in LACKING and not GRADERS_PACKAGE.match(message):
            return reason(LACKING[name], error=name)
        if name == "AttributeError" and ADDED_LATER.search(message):
            return reason("newer_function", ours=PYTHON)
    missing = {name for _, message in errors for name in UNDEFINED.findall(message)}
    if not missing:
        return None
    for cell in run.plan:
        if not cell.own:
            continue
        left_out = _left_out(cell, run)
        if left_out and _may_define(cell, missing):
            if NO_SHARED_MEMORY in run.cells[cell].left_out:
                return reason("process_pool")
            return reason("statement_needed", error=left_out)
        error = run.cells[cell].error
        if error and error[0] == "SyntaxError" and _may_define(cell, missing):
            version = newer_python_needed(cell.source)
            if version:
                return reason("newer_syntax", theirs=version, ours=PYTHON)
    return None


def never_reached(
    errors: Sequence[Error], cells: Iterable[Cell], run: NotebookRun
) -> Reason | None:
    """Say why a function that is written in one of the `cells` was not there to be tried."""
    missing = {name for _, message in errors for name in UNDEFINED.findall(message)}
    for cell in cells:
        tree, error = parse_cell(cell.source), run.cells[cell].error
        written = {s.name for s in tree.body if isinstance(s, ast.FunctionDef)} if tree else set()
        if error and error[0] != "SyntaxError" and written & missing:
            return reason("never_reached", error=error[0])
    return None


def about_exercise(doubt: Reason, exercise: str, cell: str) -> Reason:
    """Tie a doubt to an exercise, and to the cell that holds its mark."""
    return reason(doubt.code, cell, exercise=exercise, **doubt.fields)


def disk_was_full(errors: Iterable[Error], run: NotebookRun) -> bool:
    in_cells = (e for ran in run.cells.values() for e in (ran.error, *ran.left_out) if e)
    return any(name == "OSError" and DISK_FULL.match(text) for name, text in (*errors, *in_cells))


def limits_passed(errors: Iterable[Error], run: NotebookRun) -> dict[str, str]:
    """Say, by setting, how each limit stopped some of the code or made it raise an error."""
    passed = dict(run.limits_passed)
    for name, message in [*errors, *(e for ran in run.cells.values() for e in ran.left_out)]:
        if name == "MemoryError":
            passed.setdefault("memory_mb", str(out_of_memory(run.limits)))
        elif name == "OSError" and message.startswith(FILE_TOO_LARGE):
            passed.setdefault("disk_mb", f"it wrote more than {run.limits.disk_mb:g} MB to disk")
    return passed


def notes_on_cells(run: NotebookRun) -> list[Reason]:
    """List what the grader did with the student's cells that a real kernel would not have done."""
    errors = dict.fromkeys(filter(None, (_left_out(cell, run) for cell in run.plan)))
    return [reason("statement_left_out", error=error) for error in list(errors)[:5]]


def _left_out(cell: Cell, run: NotebookRun) -> str:
    errors = run.cells[cell].left_out
    if not errors or GRADERS_PACKAGE.match(errors[0][1]):
        return ""
    return ": ".join(filter(None, errors[0])).rstrip(".")


def _may_define(cell: Cell, names: set[str]) -> bool:
    if parse_cell(cell.source) is None or cell.source.lstrip().startswith("%%"):
        return not names.isdisjoint(re.findall(r"\w+", cell.source))
    its = global_names(cell.source)
    return its.star_import or "%run" in cell.source or not names.isdisjoint(its.binds)


@functools.lru_cache(maxsize=64)
def newer_python_needed(source: str) -> str:
    """The version whose syntax the cell is written in; empty if it is wrong in any version."""
    target = f"--target-version=py{sys.version_info.major}{sys.version_info.minor}"
    options = "--isolated --no-cache --select=E902 --output-format=concise -"
    said = subprocess.run(
        [sys.executable, "-P", "-m", "ruff", "check", target, *options.split()],
        input=MAGIC.sub(r"\1pass", source).encode(),
        capture_output=True,
    ).stdout.decode(errors="replace")
    if not said:  # it says something even of good code
        raise RuntimeError("ruff could not be run")
    faults = [line for line in said.splitlines() if line.startswith("-:")]
    versions = re.findall(r"syntax was added in Python (3\.\d+)", said)
    return max(versions) if faults and len(versions) == len(faults) else ""
