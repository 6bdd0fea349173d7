"""Take an exercise's right answer from the master, by running its cells in this process.

They are the instructor's own code, as a module's references are.
"""

import contextlib
import io
import sys
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

import textcat_utils
from autograde.authoring.compile import public_cases
from autograde.authoring.definition import Exercise
from autograde.authoring.master_rules import fault
from autograde.authoring.modules_to_edit import names_from_modules
from autograde.common.digests import digest_of
from autograde.common.errors import CourseError
from autograde.grading.master import Master, MasterCell
from autograde.grading.names import as_python, global_names, without_timing
from textcat_utils.checking.plots import own_figures


def names_asked_for(exercise: Exercise, master: Master, modules: Collection[str]) -> list[str]:
    """Return the names that the cases use, and that its answer cells or `modules` define."""
    own = [c for c in master.cells if c.role == "answer" and c.exercise == exercise.id]
    defined = names_from_modules(master, modules)
    for cell in own:
        names = global_names(cell.source)
        defined |= names.binds - names.imports
    used: set[str] = set()
    for case in public_cases(exercise):
        used |= global_names(case.call).reads - set(case.arguments)
    if not used & defined:
        raise CourseError(
            f"{exercise.place}: no case of '{exercise.id}' uses a name that its answer cell "
            f"defines ({', '.join(sorted(defined)) or 'it has none'}). Write one such as "
            'Case("f(x)", x=1) for a function, or Case("table") for a variable.'
        )
    return sorted(used & defined)


class SolvedMaster:
    """Runs the master's cells in order, each once."""

    def __init__(self, path: Path, master: Master) -> None:
        import matplotlib.pyplot as plt

        plt.switch_backend("Agg")
        self.path, self.master, self._done = path, master, 0
        module = ModuleType(f"textcat_master_{digest_of(path)[:12]}")
        sys.modules[module.__name__] = module  # dataclasses look for it there
        self.namespace = vars(module)
        # Magics and shell commands do nothing here. The proof runs them for real.
        self.namespace.update(get_ipython=mock.MagicMock, display=_ignore)

    def answer_to(self, exercise: Exercise) -> dict[str, Any]:
        """Run the cells above the exercise's test, and return the values of its names."""
        test = self.master.by_exercise("test")[exercise.id]
        above = self.master.cells.index(test)
        for cell in self.master.cells[self._done : above]:
            if cell.is_code and cell.role != "test" and not cell.is_skipped:
                self._run(cell)
        self._done = above
        for name in exercise.reference.keys() - self.namespace.keys():
            raise fault(self.path, self.master, test, f"no cell above it gives `{name}` a value.")
        return {name: self.namespace[name] for name in exercise.reference}

    def _run(self, cell: MasterCell) -> None:
        try:
            with _quietly():
                code = as_python(without_timing(cell.source))
                exec(compile(code, f"<{cell.id}>", "exec"), self.namespace)
        except (Exception, SystemExit) as error:
            if cell.role != "illustration" and not cell.may_raise:  # the proof names the others
                problem = f"in the solved master it stops, with {type(error).__name__}: {error}"
                raise fault(
                    self.path, self.master, cell, f"{problem.rstrip('.')}. Fix it."
                ) from error


def _ignore(*_: Any, **__: Any) -> None:
    pass


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Show nothing of a cell, and keep the notebook's helpers from changing this process."""
    helpers = dict.fromkeys(("start_lesson", "check", "hint", "progress"), _ignore)
    with (
        mock.patch.dict(vars(textcat_utils), helpers),
        own_figures(),
        warnings.catch_warnings(action="ignore"),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        yield
