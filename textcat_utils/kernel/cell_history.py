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

from textcat_utils.kernel.saved import save_stamp
from textcat_utils.kernel.statements import Statement, names_set, statements

MISSING = object()


@dataclass
class Definition:
    statement: Statement
    value: Any
    saved: object  # the notebook's save stamp when it ran


@dataclass
class Failure:
    error: BaseException
    cell: str | None  # its id, if the editor sends one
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
        self._definitions: dict[str, Definition] = {}
        self._failures: dict[str, Failure] = {}
        self._set_by_cell: dict[str, set[str]] = {}
        self._tools = {n: v for n, v in vars(builtins).items() if _is_tool(v) and n[0] != "_"}

    def before_cell(self, info: Any) -> None:
        self.running, self._before = info, dict(self.namespace)

    def after_cell(self, result: Any) -> list[str]:
        """Returns the built-in and imported names that the cell has given to something else."""
        error, source = result.error_before_exec or result.error_in_exec, result.info.raw_cell
        if cell := result.info.cell_id:  # whatever it holds now, its last run is past
            self._failures = {n: f for n, f in self._failures.items() if f.cell != cell}
        stopped_at, saved = _line_in_cell(error), save_stamp()
        changed = {n for n, v in self.namespace.items() if v is not self._before.get(n, MISSING)}
        done, undone = set[str](), set[str]()
        for statement in statements(source):
            for name in statement.sets:
                if not error or statement.last_line < stopped_at or name in changed:
                    value = self.namespace.get(name, MISSING)
                    self._definitions[name] = Definition(statement, value, saved)
                    self._failures.pop(name, None)
                    done.add(name)
                    self.imported |= {name} if statement.is_import else set()
                elif not statement.is_import and name not in statement.reads:
                    undone.add(name)
        if not statements(source) and error:
            undone = names_set(source) | self._set_by_cell.get(cell, set())
        elif cell:
            own = (each.sets for each in statements(source) if not each.is_import)
            self._set_by_cell[cell] = set().union(*own)
        for name in undone - done:
            self._failures[name] = Failure(error, cell, self.namespace.get(name, MISSING))
        for name in changed:
            if _may_replace(self.namespace[name], self._tools.get(name)):
                self._tools[name] = self.namespace[name]
        self._before = {}  # neither of these may keep a deleted value alive
        self._definitions = {n: d for n, d in self._definitions.items() if n in self.namespace}
        taken = (changed & done) & (self.imported | vars(builtins).keys())
        return sorted(name for name in taken if name[0] != "_" and self.hidden(name) is not None)

    def definition(self, name: str) -> Definition | None:
        found = self._definitions.get(name)
        return found if found and found.value is self.namespace.get(name, MISSING) else None

    def failure(self, name: str) -> Failure | None:
        """Why the last cell that should have set `name` did not."""
        found = self._failures.get(name)
        return found if found and found.left is self.namespace.get(name, MISSING) else None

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
            if definition := self._definitions.get(name):
                found += sorted(definition.statement.reads.difference(found))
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
