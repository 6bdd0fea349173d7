"""Prepare a notebook for a lesson: the figures' look, and patience with unwritten answers."""

import ast
from types import TracebackType
from typing import Any

from textcat_utils.checking import stored
from textcat_utils.checking.probe import is_stub, stub_name


def start_lesson(lesson: str | None = None) -> None:
    """Give figures the course's look, and make a cell that needs an unwritten answer say so.

    With a `lesson`, `check` and `hint` use only the file that was released with it.
    """
    import scipy.sparse  # noqa: F401 (or the first check with a sparse case would wait for it)
    from IPython import get_ipython

    from textcat_utils.figures import use_style

    use_style()
    stored.current_lesson = lesson
    shell = get_ipython()
    if shell is not None and not hasattr(shell, "textcat_waiting"):
        shell.textcat_waiting = _Waiting(shell)


def waiting_message(answer: str | None) -> str:
    if answer is None:
        return "Waiting for your answer: write it in this cell, and delete the `raise` line."
    return f"Waiting for your answer to `{answer}`: write it, then run this cell again."


class _Waiting:
    """Replaces the traceback of an unwritten answer with one line, and lets Run All go on."""

    def __init__(self, shell: Any) -> None:
        self.waits_for: dict[str, str] = {}  # a name not yet assigned -> the answer it awaits
        self.waited = False
        self.answer: str | None = None
        shell.set_custom_exc((NotImplementedError, NameError), self._handler())
        shell.events.register("post_run_cell", self._after_cell)

    def _handler(self) -> Any:
        def handle(
            shell: Any, kind: type, error: Exception, trace: TracebackType, tb_offset: Any = None
        ) -> None:
            if is_stub(error):
                self.answer = stub_name(error)
            elif isinstance(error, NameError) and error.name in self.waits_for:
                self.answer = self.waits_for[error.name]
            else:
                shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
                return
            self.waited = True
            print(waiting_message(self.answer))

        return handle

    def _after_cell(self, result: Any) -> None:
        if not self.waited or result is None:
            return
        self.waited = False
        result.error_in_exec = None
        for name in _assigned_names(result.info.raw_cell):
            self.waits_for[name] = self.answer or name


def _assigned_names(source: str) -> list[str]:
    from IPython.core.inputtransformer2 import TransformerManager

    names = []
    for node in ast.walk(ast.parse(TransformerManager().transform_cell(source))):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.append(node.id)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.alias):
            names.append(node.asname or node.name)
    return names
