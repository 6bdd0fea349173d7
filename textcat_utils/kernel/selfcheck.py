"""`check` and `hint`: feedback in the notebook, offline, from stored results of public cases."""

import os
import sys
from collections import Counter
from typing import Any

from textcat_utils.checking import probe
from textcat_utils.kernel.diagnose import diagnose, find_exercise
from textcat_utils.kernel.our_results import note_verdict
from textcat_utils.kernel.standing import standing_now
from textcat_utils.kernel.waiting import about_raise_line
from textcat_utils.message import Message, Tone

PRINTED = "`check` hides what your code prints. To see it, call your function in a new cell."

_hints_asked: Counter[str] = Counter()
# By exercise and version of the answer. `progress` needs one if a later cell has since given a
# name that the answer uses to something else.
verdicts: dict[tuple[str, str], Tone] = {}


def check(exercise: str) -> None:
    """Try your answer to `exercise` on the public cases, and say what, if anything, is wrong.

    The grader tries these cases too, and more of the same kinds.
    """
    mode = os.environ.get("NBGRADER_EXECUTION")
    if mode == "autograde":  # the hidden part of the cell decides the mark
        return
    message = _verdict(exercise, sys._getframe(1).f_globals)
    if mode == "validate" and message.tone not in ("right", "noted"):
        print(message, file=sys.stderr)  # how a cell fails validation, without a traceback
    else:
        message.show()


def _verdict(exercise: str, namespace: dict[str, Any]) -> Message:
    """Return the diagnosis, unless the kernel's answer is not the one in the notebook."""
    spec = find_exercise(exercise)
    if isinstance(spec, Message):
        return spec
    standing = standing_now(spec)
    if difference := standing.difference:
        rows = [("code", difference.code)] if difference.code else []
        return Message("waiting", f"{spec.title}: not checked.", [difference.advice], rows)
    discarded = probe.discarded
    message = diagnose(exercise, namespace)
    note_verdict(spec.names, namespace, is_wrong=message.tone == "wrong")
    if standing.version and (message.tone in ("right", "noted") or not standing.doubt):
        verdicts[spec.id, standing.version] = message.tone
    if message.tone == "waiting":
        left_in = filter(None, (about_raise_line(namespace.get(name)) for name in spec.names))
        message.paragraphs = list(left_in) or message.paragraphs
    if message.tone in ("wrong", "waiting") and standing.doubt:
        message.tone, message.headline = "waiting", f"{spec.title}: can't tell yet."
        message.paragraphs.insert(0, standing.doubt)
    if probe.discarded > discarded:
        message.footer = f"{PRINTED} {message.footer}".strip()
    return message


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
