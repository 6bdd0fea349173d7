"""Prepare a notebook for a lesson: the figures' look, and help when a cell can't run."""

from types import TracebackType
from typing import Any

from textcat_utils.checking import stored
from textcat_utils.kernel.advice import about_hidden, about_leftovers
from textcat_utils.kernel.cell_history import history
from textcat_utils.kernel.our_results import offer_result
from textcat_utils.kernel.statements import names_needed
from textcat_utils.kernel.tracebacks import explain, is_failed_load
from textcat_utils.kernel.waiting import Waiting
from textcat_utils.message import Message


def start_lesson(lesson: str | None = None) -> None:
    """Give figures the course's look, and make a cell that can't run say why, briefly.

    With a `lesson`, `check` and `hint` use only the file that was released with it.
    """
    import scipy.sparse  # noqa: F401 (or the first check with a sparse case would wait for it)
    from IPython import get_ipython

    from textcat_utils.figures import use_style

    use_style()
    stored.current_lesson = lesson
    watch(get_ipython())


def watch(shell: Any) -> None:
    if shell is None or hasattr(shell, "textcat_waiting"):
        return
    waiting = shell.textcat_waiting = Waiting(shell)
    attended = hasattr(shell, "kernel")  # nobody reads advice in the grader's sandbox

    def on_error(
        shell: Any, kind: type, error: Any, trace: TracebackType, tb_offset: Any = None
    ) -> None:
        if waiting.handles(error):
            return
        if attended and (lines := explain(error)):
            error._render_traceback_ = lambda: lines  # IPython's hook. The cell still fails
        shell.showtraceback((kind, error, trace), tb_offset=tb_offset)

    def after_cell(result: Any) -> None:
        finished = result is not None and result.success
        waiting.after_cell(result)
        if attended and result is not None:
            offer_result(result.info.raw_cell, shell.user_ns, waiting.held_up, finished=finished)

    shell.set_custom_exc((Exception, KeyboardInterrupt), on_error)
    if attended:
        history.namespace = shell.user_ns
        shell.events.register("pre_run_cell", _before_cell)
        shell.events.register("post_run_cell", _after_cell)
    shell.events.register("post_run_cell", after_cell)  # last, as it clears the error


def _before_cell(info: Any) -> None:
    from IPython import get_ipython

    request = get_ipython().kernel.get_parent()
    history.before_cell(info, request.get("metadata", {}).get("deletedCells") or [])
    if leftover := about_leftovers(sorted(names_needed(info.raw_cell))):
        Message("waiting", "This cell is using an old value.", [leftover]).show()


def _after_cell(result: Any) -> None:
    if result is None:  # the cell was cancelled
        return
    for name in history.after_cell(result):
        Message("waiting", f"The name `{name}` was in use.", [about_hidden(name)]).show()
    if result.error_in_exec and is_failed_load(result.error_in_exec):
        history.forget_what_failed(result.error_in_exec)  # or the last corpus would pass for it
