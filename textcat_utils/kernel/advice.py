"""What to tell a student when the kernel's names are not what the notebook shows."""

import builtins
from collections.abc import Iterable

from textcat_utils.checking.probe import is_stub
from textcat_utils.kernel.cell_history import history
from textcat_utils.kernel.saved import SavedCell, saved_cells
from textcat_utils.kernel.statements import names_set

MEND = "Mend that cell, and run it again."
RUN_ABOVE = "choose Run ▸ Run All Above Selected Cell"


def about_hidden(name: str) -> str:
    tool = history.hidden(name)
    if tool is getattr(builtins, name, None):
        # Unlike `del`, this can be run again, so it doesn't stop the next Run All.
        what, remedy = f"Python's own `{name}`", f"`from builtins import {name}`"
    elif name in history.imported:
        what, remedy = "the imported one", "the cell that imports it"
    else:
        what, remedy = "a function", "the cell that defines that function"
    return f"Your `{name}` has replaced {what}. Rename yours, then run {remedy}."


def about_leftovers(names: Iterable[str]) -> str | None:
    """If any of these rests on a value that a failed cell should have replaced."""
    for name in names:
        for source in history.resting_on([name]):
            failure = history.failure(source)
            if failure and (source in history.namespace or (failure.forgotten and source != name)):
                subject = (
                    f"`{name}` is" if source == name else f"`{name}` uses `{source}`, which is"
                )
                return (
                    f"{subject} left over from an earlier run: the cell that should replace it "
                    f"{failure.how}. {MEND}"
                )
    return None


def about_missing(name: str) -> str | None:
    """Why `name` is not defined, if it is not simply misspelt."""
    import textcat_utils

    if failure := history.failure(name):
        return f"The cell that sets `{name}` {failure.how}. Go back to that cell, and run it again."
    above = [cell for cell in _cells_above() if cell.is_code]
    cell = next((c for c in reversed(above) if name in names_set(c.source)), None)
    if cell and "start_lesson" not in history.namespace:
        return f"The kernel has just started, and knows none of the cells above: {RUN_ABOVE}."
    if name in textcat_utils.__all__:
        return f"Import it first: `from textcat_utils import {name}`."
    if cell:
        return f"`{name}` comes from the cell that begins `{cell.opening}`. Run it first."
    return None


def about_failed_cell(names: list[str]) -> str | None:
    """Say so if a cell that should have set these names, or what they use, has failed."""
    for name in names:
        if (failure := history.failure(name)) and not is_stub(failure.error):
            kept = ", so Python still has an earlier version" * (name in history.namespace)
            return f"The cell that sets `{name}` {failure.how}{kept}. {MEND}"
    return about_leftovers(names)


def _cells_above() -> list[SavedCell]:
    """A cell that has not been saved yet may be anywhere, so then all of them."""
    cells, running = saved_cells(), history.running
    ids, sources = [cell.id for cell in cells], [cell.source for cell in cells]
    if running and running.cell_id in ids:
        return cells[: ids.index(running.cell_id)]
    if running and running.raw_cell in sources:
        return cells[: sources.index(running.raw_cell)]
    return cells
