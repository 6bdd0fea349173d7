"""`blank_cell`: an answer cell as it was handed out."""

import re

from textcat_utils.checking import stored
from textcat_utils.kernel.cell_history import history
from textcat_utils.kernel.diagnose import find_exercise
from textcat_utils.message import Message

ONLY_THE_CALL = re.compile(
    r"\s*(from textcat_utils import blank_cell[;\s]+)?blank_cell\([^()#]*\)\s*"
)


def blank_cell(exercise: str) -> None:
    """Give the answer cell of `exercise` again, as it was handed out. No other cell is changed."""
    from IPython import get_ipython

    spec = find_exercise(exercise)
    if isinstance(spec, Message):
        spec.show()
        return
    if not (blank := stored.find_blank(exercise)):
        advice = "Copy the cell from a fresh copy of the notebook."
        Message("wrong", f"{spec.title}: no blank cell came with it.", [advice]).show()
        return
    if (shell := get_ipython()) and history.running:
        # A call left in the notebook would add another blank at each Run All, so it gives way.
        shell.set_next_input(blank, replace=bool(ONLY_THE_CALL.fullmatch(history.running.raw_cell)))
    Message(
        "hint",
        f"{spec.title}: here is the blank cell.",
        [f'Its place is just above `check("{exercise}")`. If it has not appeared, copy this:'],
        rows=[("code", blank)],
    ).show()
