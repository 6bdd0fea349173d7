"""What the cells run so far have done to the student's names.

A kernel keeps a name's old value when the cell that should replace it fails, and lets a variable
replace a function without a word. Both mislead a student several cells later.
"""

import builtins
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from textcat_utils.kernel.origins import Origin, Origins
from textcat_utils.kernel.saved import SavedCell, save_stamp, saved_cells
from textcat_utils.kernel.statements import names_set, statements

MISSING = object()


@dataclass
class Failure:
    error: BaseException
    cell: SavedCell  # as it was run. It has an id only if the editor sends one
    left: Any  # the value that the name kept
    forgotten: bool = False  # we removed it

    @property
    def how(self) -> str:
        if isinstance(self.error, KeyboardInterrupt):
            return "was interrupted"
        if isinstance(self.error, SyntaxError):
            return "has a syntax error"
        return "stopped before it got that far"


class History:
    """Outside a kernel it stays empty."""

    def __init__(self) -> None:
        self.namespace: dict[str, Any] = {}
        self.running: Any = None  # IPython's ExecutionInfo
        self.imported: set[str] = set()
        self._before: dict[str, Any] = {}
        self.origins = Origins()
        self.succeeded: set[str] = set()  # the key of each origin that there has been
        self.sources: set[str] = set()  # of the cells that have been run
        self.deleted: set[str] = set()  # ids of cells, as JupyterLab reports them with each run
        self._saved: object = None  # the notebook's save stamp when the last cell ran
        self._run_since_saving: list[SavedCell] = []
        self._failures: dict[str, Failure] = {}
        self._set_by_cell: dict[str, set[str]] = {}
        self._tools = {n: v for n, v in vars(builtins).items() if _is_tool(v) and n[0] != "_"}

    def before_cell(self, info: Any, deleted: Iterable[str]) -> None:
        """Note that a cell starts. `deleted` are the cells that have gone since the last one."""
        self.running, self._before = info, dict(self.namespace)
        if self._saved != save_stamp():
            self._saved, self._run_since_saving, self.deleted = save_stamp(), [], set()
        self.deleted = self.deleted.union(deleted) - {info.cell_id}

    def after_cell(self, result: Any) -> list[str]:
        """Note what a cell did. Return the built-in and imported names that it has taken."""
        error, source = result.error_before_exec or result.error_in_exec, result.info.raw_cell
        cell = SavedCell(result.info.cell_id or "", source)
        if self.running is None:  # we began to watch in the middle of it
            self._saved = save_stamp()
        self._run_since_saving.append(cell)
        self.sources.add(source)
        if cell.id:  # whatever it holds now, its last run is past
            self._failures = {n: f for n, f in self._failures.items() if f.cell.id != cell.id}
        stopped_at = _line_in_cell(error)
        changed = {n for n, v in self.namespace.items() if v is not self._before.get(n, MISSING)}
        done, undone, origin = set[str](), set[str](), None
        for statement in statements(source):
            ran = not error or statement.last_line < stopped_at
            if ran:
                origin = self.origins.run(statement, cell, origin)
                self.succeeded.add(origin.key)
            for name in statement.sets:
                if ran or name in changed:
                    self._failures.pop(name, None)
                    done.add(name)
                    self.imported |= {name} if statement.is_import else set()
                elif not statement.is_import and name not in statement.reads:
                    undone.add(name)
        self._forget_origins(cell, done & changed if error else set())
        if not statements(source) and error:
            undone = names_set(source) | self._set_by_cell.get(cell.id, set())
        elif cell.id:
            own = (each.sets for each in statements(source) if not each.is_import)
            self._set_by_cell[cell.id] = set().union(*own)
        for name in undone - done:
            self._failures[name] = Failure(error, cell, self.namespace.get(name, MISSING))
        for name in changed:
            if _may_replace(self.namespace[name], self._tools.get(name)):
                self._tools[name] = self.namespace[name]
        self._before = {}  # or it would keep a deleted value alive
        taken = (changed & done) & (self.imported | vars(builtins).keys())
        return sorted(name for name in taken if name[0] != "_" and self.hidden(name) is not None)

    def _forget_origins(self, cell: SavedCell, set_in_failed_cell: set[str]) -> None:
        """Forget how a name got its value, if a statement stopped half way through setting it."""
        for name in set_in_failed_cell:
            if name in self.origins and self.origins[name].cell is not cell:
                del self.origins[name]

    def origin(self, name: str) -> Origin | None:
        """Return how a name got the value that it has in the kernel, if that is known."""
        return self.origins.get(name) if name in self.namespace else None

    def unsaved_runs(self) -> list[SavedCell]:
        """Return the cells that have been run since the notebook was saved, and are still in it."""
        if self._saved != save_stamp():
            return []
        return [cell for cell in self._run_since_saving if cell.id not in self.deleted]

    def failure(self, name: str) -> Failure | None:
        """Return why the last cell that should have set `name` did not, if it is still there."""
        found = self._failures.get(name)
        if not found or found.left is not self.namespace.get(name, MISSING):
            return None
        if found.cell.id in self.deleted:
            return None
        cells = [cell for cell in saved_cells() if cell.is_code]
        if cells and all(c.source != found.cell.source for c in [*cells, *self.unsaved_runs()]):
            return None
        return found

    def forget_what_failed(self, error: BaseException) -> None:
        """Remove the old values that the cell stopped by `error` left behind."""
        for name, failure in self._failures.items():
            if failure.error is error:
                self.namespace.pop(name, None)
                failure.left, failure.forgotten = MISSING, True

    def hidden(self, name: str) -> Any:
        """The function or module that `name` stood for, if it has been given to something else."""
        tool = self._tools.get(name)
        return None if _may_replace(self.namespace.get(name, tool), tool) else tool

    def resting_on(self, names: Iterable[str]) -> list[str]:
        """These names, and then all that their definitions use."""
        found = list(names)
        for name in found:
            if origin := self.origin(name):
                found += sorted(origin.statement.reads.difference(found))
        return found


def is_ours(tool: Any) -> bool:
    home = tool.__name__ if isinstance(tool, ModuleType) else getattr(tool, "__module__", "")
    return str(home).partition(".")[0] == "textcat_utils"


def _may_replace(value: Any, tool: Any) -> bool:
    """A function may be defined anew, unless it is one of ours."""
    return _is_tool(value) and (is_ours(value) or not is_ours(tool))


def _is_tool(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _line_in_cell(error: BaseException | None) -> int:
    frames = traceback.walk_tb(error.__traceback__) if error else ()
    return next((line for frame, line in frames if frame.f_code.co_name == "<module>"), 0)


history = History()
