"""`check` and `hint`: feedback in the notebook, offline, from stored results of public cases."""

import os
import sys
from collections import Counter

from textcat_utils._diagnose import diagnose, find_exercise
from textcat_utils._message import Message

_hints_asked: Counter[str] = Counter()


def check(exercise: str) -> None:
    """Try your answer to `exercise` on the public cases, and say what, if anything, is wrong.

    The grader tries these cases too, and more of the same kinds.
    """
    mode = os.environ.get("NBGRADER_EXECUTION")
    if mode == "autograde":  # the hidden part of the cell decides the mark
        return
    message = diagnose(exercise, sys._getframe(1).f_globals)
    if mode == "validate" and message.tone != "right":
        print(message, file=sys.stderr)  # how a cell fails validation, without a traceback
    else:
        message.show()


def hint(exercise: str) -> None:
    """Show a hint for `exercise`. Call it again for the next one."""
    spec = find_exercise(exercise)
    if isinstance(spec, Message):
        spec.show()
        return
    if not spec.hints:
        Message("hint", f"{spec.title}: there are no hints for this one.").show()
        return
    _hints_asked[exercise] += 1
    shown = spec.hints[: _hints_asked[exercise]]
    Message(
        "hint",
        f"{spec.title}: hint {len(shown)} of {len(spec.hints)}",
        [f"{number}. {text}" for number, text in enumerate(shown, 1)],
        footer="Run this again for the next hint." if len(shown) < len(spec.hints) else "",
    ).show()
