"""When an answer fails here for a reason that may be the grader's, a person is asked."""

import ast
import functools
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from autograde.grading.intake.rebuild import Cell
from autograde.grading.names import global_names, parse_cell
from autograde.grading.notebook_run import NotebookRun

PYTHON = f"Python {sys.version_info.major}.{sys.version_info.minor}"
LACKING = {
    "ModuleNotFoundError": "a library that is not installed for the grader",
    "ImportError": "something that the grader's version of a library lacks",
    "FileNotFoundError": "a file that was not handed in",
    "PermissionError": "a file or the network, outside the sandbox",
    "URLError": "the network",
    "EOFError": "typed input",
}
# What the standard library has gained since 3.11. Another missing attribute is likelier a slip.
ADDED_LATER = re.compile(
    r"has no attribute '(batched|sumprod|fma|binomialvariate|kde|kde_random|is_integer)'"
    r"|'(copy)' has no attribute 'replace'"
)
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


def graders_lack(errors: Sequence[Error], run: NotebookRun) -> str:
    """Why the grader may be the cause of `errors`. No message is quoted: it could hold a case."""
    for name, message in errors:
        if name in LACKING and "autograde" not in message:
            return f"the answer needs {LACKING[name]} ({name})."
        if name == "AttributeError" and ADDED_LATER.search(message):
            return f"the answer uses a function that is newer than the grader's {PYTHON}."
    missing = {name for _, message in errors for name in UNDEFINED.findall(message)}
    for cell in run.plan if missing else ():
        if not cell.own:
            continue
        if (left_out := _left_out(cell, run)) and _may_define(cell, missing):
            return f"the answer rests on a statement that fails here, with {left_out}."
        ran = run.cells[cell]
        unparsed = ran.error and ran.error[0] == "SyntaxError" and _may_define(cell, missing)
        if unparsed and (version := newer_python_needed(cell.source)):
            return f"the code needs Python {version}, and the grader has {PYTHON}."
    return ""


def never_reached(errors: Sequence[Error], cells: Iterable[Cell], run: NotebookRun) -> str:
    """Why a function that is written in one of the `cells` was not there to be tried."""
    missing = {name for _, message in errors for name in UNDEFINED.findall(message)}
    for cell in cells:
        tree, error = parse_cell(cell.source), run.cells[cell].error
        written = {s.name for s in tree.body if isinstance(s, ast.FunctionDef)} if tree else set()
        if error and error[0] != "SyntaxError" and written & missing:
            return f"its cell stops with {error[0]} before the answer, which was never tried."
    return ""


def disk_was_full(errors: Iterable[Error], run: NotebookRun) -> bool:
    in_cells = (e for ran in run.cells.values() for e in (ran.error, *ran.left_out) if e)
    return any(name == "OSError" and DISK_FULL.match(text) for name, text in (*errors, *in_cells))


def notes_on_cells(run: NotebookRun) -> list[str]:
    """What the grader did with the student's cells that a real kernel would not have done."""
    errors = dict.fromkeys(filter(None, (_left_out(cell, run) for cell in run.plan)))
    return [
        f"A statement failed in the grader, with {error}. The rest of its cell was run."
        for error in list(errors)[:5]
    ]


def _left_out(cell: Cell, run: NotebookRun) -> str:
    errors = run.cells[cell].left_out
    first = errors[0] if errors and "autograde" not in errors[0][1] else ()
    return ": ".join(filter(None, first)).rstrip(".")


def _may_define(cell: Cell, names: set[str]) -> bool:
    if parse_cell(cell.source) is None or cell.source.lstrip().startswith("%%"):
        return not names.isdisjoint(re.findall(r"\w+", cell.source))
    its = global_names(cell.source)
    return its.star_import or "%run" in cell.source or not names.isdisjoint(its.binds)


@functools.lru_cache(maxsize=64)
def newer_python_needed(source: str) -> str:
    """The version whose syntax the cell is written in; empty if it is wrong in any version."""
    from ruff.__main__ import find_ruff_bin

    target = f"--target-version=py{sys.version_info.major}{sys.version_info.minor}"
    options = "--isolated --no-cache --select=E902 --output-format=concise -"
    said = subprocess.run(
        [find_ruff_bin(), "check", target, *options.split()],
        input=MAGIC.sub(r"\1pass", source).encode(),
        capture_output=True,
    ).stdout.decode(errors="replace")
    faults = [line for line in said.splitlines() if line.startswith("-:")]
    versions = re.findall(r"syntax was added in Python (3\.\d+)", said)
    return max(versions) if faults and len(versions) == len(faults) else ""
