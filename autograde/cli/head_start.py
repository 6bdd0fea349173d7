"""What a command does before its imports, which are most of the wait for a little work."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec, module_from_spec
from pathlib import Path

from autograde.grading.sandbox.launch import loading_libraries_early
from autograde.grading.tuning import core_count, tune_this_process


@contextmanager
def head_start(course: Path, *, force: bool, elsewhere: bool) -> Iterator[None]:
    worth_it = not elsewhere and core_count() > 1 and (force or _may_have_new_work(course))
    with loading_libraries_early() if worth_it else nullcontext():
        quicken_imports()
        yield


def quicken_imports() -> None:
    tune_this_process()
    # nbgrader's `__init__` only loads its server extensions, and with them most of Jupyter.
    if "nbgrader" not in sys.modules and (spec := find_spec("nbgrader")):
        package = sys.modules["nbgrader"] = module_from_spec(spec)
        vars(package)["__version__"] = importlib.import_module("nbgrader._version").__version__


def _may_have_new_work(course: Path) -> bool:
    """Guess whether there is new work. Only speed depends on the guess."""
    try:
        last = (course / ".textcat" / "cache" / "last-graded").stat().st_mtime
        found = os.walk(course / "submitted")
        return any(Path(at, name).lstat().st_ctime > last for at, _, its in found for name in its)
    except OSError:
        return True
