"""A cell that needs an unwritten answer says so in one line, and lets Run All go on."""

import ast
import contextlib
import inspect
import os
import sys
import traceback
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from textcat_utils.checking import stored
from textcat_utils.checking.probe import is_stub
from textcat_utils.kernel.statements import names_set, statements

RAISE = "`raise NotImplementedError()`"


@dataclass(eq=False)
class Wait:
    names: dict[str, Any]  # the answer's, with their values while it was unwritten
    notices: list[Any] = field(default_factory=list)  # on the page, to be taken back

    def is_over(self, namespace: dict[str, Any]) -> bool:
        return all(
            namespace.get(name, ...) is not old and not is_blank(namespace.get(name, ...))
            for name, old in self.names.items()
        )


class Waiting:
    def __init__(self, shell: Any) -> None:
        self.shell, self.namespace = shell, shell.user_ns
        self.waits: list[Wait] = []
        self.held_up: dict[str, Wait] = {}  # by a name that a waiting cell has yet to set
        self.now: Wait | None = None  # of the running cell

    def handles(self, error: BaseException) -> bool:
        """Says what the cell is waiting for, if it is waiting."""
        if is_stub(error):
            *_, (frame, _) = traceback.walk_tb(error.__traceback__)
            name = frame.f_code.co_qualname.partition(".")[0]
            self.now = Wait({} if name == "<module>" else {name: self.namespace.get(name)})
        elif isinstance(error, NameError) and error.name in self.held_up:
            self.now = Wait(self.held_up[error.name].names)
        return self.now is not None

    def after_cell(self, result: Any) -> None:
        for wait in [wait for wait in self.waits if wait.is_over(self.namespace)]:
            self.waits.remove(wait)
            self.held_up = {name: its for name, its in self.held_up.items() if its is not wait}
            for notice in wait.notices:
                notice.update({"text/plain": "Your answer is in. Run this cell again."}, raw=True)
        if self.now is None:
            return
        wait, self.now = self.now, None
        source = result.info.raw_cell
        assigned = names_set(source)
        if wait.names:
            self._say(self._about_function(next(iter(wait.names))), wait)
            self._forget_unfilled(assigned)
        else:
            self._wait_for_variables(source)
            wait.names = {name: self.namespace.get(name) for name in assigned}
            only_imports = all(each.is_import or not each.sets for each in statements(source))
            blank = only_imports or any(value is ... for value in wait.names.values())
            self._say(
                "Waiting for your answer: write it in this cell, and delete the `raise` line."
                if blank
                else f"This cell still has its {RAISE} line. Once your answer is in, delete it."
            )
        self.waits.append(wait)
        self.held_up |= dict.fromkeys(assigned, wait)
        # The grader must still see that an assert cell did not get to its end.
        result.error_in_exec = None if hasattr(self.shell, "kernel") else NotImplementedError()

    def _forget_unfilled(self, assigned: set[str]) -> None:
        """Remove the empty lists and dicts that a waiting cell was about to fill.

        Then the cells that use them wait too. Otherwise they would fail, or show an empty result.
        """
        if not hasattr(self.shell, "kernel"):
            return
        for name in assigned:
            value = self.namespace.get(name)
            if isinstance(value, list | dict | set | pd.DataFrame) and len(value) == 0:
                del self.namespace[name]

    def _wait_for_variables(self, blank: str) -> None:
        """Make later cells wait for a blank cell's variables, which its text doesn't name."""
        if not hasattr(self.shell, "kernel"):
            return
        with contextlib.suppress(stored.ChecksUnavailable):
            for name in stored.names_asked_for(blank):
                if name not in self.namespace:
                    self.held_up[name] = Wait({name: None})
                    self.waits.append(self.held_up[name])

    def _about_function(self, name: str) -> str:
        return about_raise_line(self.namespace.get(name)) or (
            f"Waiting for your answer to `{name}`: write it and run its cell, then run this one."
        )

    def _say(self, text: str, wait: Wait | None = None) -> None:
        from IPython.display import display

        if "NBGRADER_EXECUTION" in os.environ:
            print(text, file=sys.stderr)  # or nbgrader would pass an assert cell
        elif wait and hasattr(self.shell, "kernel"):
            wait.notices.append(display({"text/plain": text}, raw=True, display_id=True))
        else:
            print(text)


def about_raise_line(function: Any) -> str | None:
    """For a function that has code of its own, and the blank's last line as well."""
    if not inspect.isfunction(function) or not is_blank(function):
        return None
    try:
        definition: Any = ast.parse(inspect.getsource(function)).body[0]
    except (OSError, SyntaxError):
        return None
    if len(definition.body) - bool(function.__doc__) < 2:
        return None
    return (
        f"`{function.__name__}` still reaches its {RAISE} line. Once your answer is in, delete "
        "that line and run its cell again."
    )


def is_blank(value: Any) -> bool:
    """Say whether a function, a class or a variable is still as it was handed out."""
    if inspect.isclass(value):
        return any(map(is_blank, filter(inspect.isfunction, vars(value).values())))
    if inspect.isfunction(value):
        return "NotImplementedError" in value.__code__.co_names
    return value is ...
