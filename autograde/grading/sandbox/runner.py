"""The process that runs a student's cells and answers the judge's requests, a JSON line each.

    {"files": {name: base64}, "render": bool, "output_limit": n}   once, first
    {"cell": source, "skip": [statement], "pause", "forgiving", "draw"}  -> {"step"}..., {"outputs"}
    {"snapshot": label}   -> {"reused": [name]}
    {"cases": Spec.calls_json, "at": label, "restored", "stand_in"}   -> one each

Students' code can forge any of these replies. None of them is a verdict.
"""

import base64
import contextlib
import io
import json
import os
import random
import sys
import time
from pathlib import Path
from typing import IO, Any

import matplotlib.pyplot as plt
import numpy as np

from autograde.grading.sandbox.shell import MAX_PICTURES, Capture, Shell, Stream, make_shell
from autograde.grading.sandbox.snapshots import Snapshots
from autograde.grading.sandbox.stand_in import showing, stand_ins
from textcat_utils.checking.probe import is_stub, random_state_kept, run_case


class Runner:
    def __init__(self, shell: Shell, requests: IO[bytes], replies: IO[bytes]) -> None:
        self.shell, self.requests, self.replies = shell, requests, replies
        self.snapshots = Snapshots(shell.user_ns)
        self.streams = Stream(shell, is_stderr=False), Stream(shell, is_stderr=True)
        self.draws = False  # a marker is to see this cell's figures
        self.pid, self.flush_due = os.getpid(), 0.0
        self.settings = json.loads(requests.readline())

    def serve(self) -> None:
        for name, content in self.settings["files"].items():
            with contextlib.suppress(OSError):  # such as a name too long for this file system
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(base64.b64decode(content))
        sys.path.append(str(Path.cwd()))
        # The same submission gets the same mark each time, even if it draws random numbers.
        random.seed(0)
        np.random.seed(0)
        if self.settings["render"]:
            self.shell.enable_matplotlib("inline")
        else:
            # pyplot sets attributes on its `show`, which a method would not allow.
            vars(plt)["show"] = lambda *_, **__: self.end_figures()
        for line in self.requests:
            match json.loads(line):
                case {
                    "cell": source,
                    "skip": skip,
                    "pause": pause,
                    "forgiving": forgiving,
                    "draw": draw,
                }:
                    self.shell.forgiving, self.draws = forgiving, draw
                    self.run_cell(source, skip, pause)
                case {"snapshot": label}:
                    self.reply({"reused": self.snapshots.take(label)})
                case {"cases": cases, "at": at, "restored": restored, "stand_in": stand_in}:
                    names = self.snapshots.names_at(at, restored)
                    self.run_cases(json.loads(cases), names, stand_in)

    def reply(self, message: Any, *, urgent: bool = True) -> None:
        if os.getpid() != self.pid:  # a fork made by the student's code
            os._exit(0)
        try:
            line = json.dumps(message)
        except ValueError as error:  # an integer of thousands of digits
            line = json.dumps({"error": "ValueError", "message": str(error), "line": ""})
        self.replies.write(line.encode() + b"\n")
        if urgent or time.monotonic() > self.flush_due:  # waking the judge costs more than a case
            self.replies.flush()
            self.flush_due = time.monotonic() + 0.05

    def run_cell(self, source: str, skip: list[int], pause: bool) -> None:
        step = -1

        def before_statement() -> bool:
            nonlocal step
            step += 1
            self.reply({"step": step})
            if pause:
                self.requests.readline()
            return step not in skip

        capture = self.shell.capture = Capture(self.settings["output_limit"])
        self.shell.before_statement = before_statement
        sys.stdout, sys.stderr = self.streams
        result = self.shell.run_cell(source, store_history=True)  # for `In`, `_i` and a final `;`
        error = result.error_before_exec or result.error_in_exec
        if not self.settings["render"]:
            self.end_figures()
        described = None if error is None or is_stub(error) else _described(error)
        ending = {
            "unwritten": error is not None and is_stub(error),
            "stderr": capture.stderr,
            "value": capture.value,
            "left_out": list(map(_described, capture.left_out[:20])),
        }
        self.reply({"outputs": capture.outputs, "error": described, **ending})

    def end_figures(self) -> None:
        """Close the figures, as `plt.show()` and a cell's end do. Draw them only for a marker."""
        for number in plt.get_fignums():
            figure = plt.figure(number)
            if self.draws and self.shell.capture.pictures < MAX_PICTURES:
                with contextlib.suppress(Exception):  # a figure that can't be drawn costs no mark
                    figure.savefig(png := io.BytesIO(), format="png", dpi=80, bbox_inches="tight")
                    self.shell.capture.show({"image/png": png.getvalue()})
            plt.close(figure)

    def run_cases(self, cases: list[Any], content: dict[str, Any], stand_in: Any) -> None:
        namespace = self.shell.user_ns
        if stand_in:
            content |= stand_ins(*stand_in)
        with showing(namespace, content), random_state_kept():
            for number, (call, uses, arguments, rules) in enumerate(cases, 1):
                outcome = run_case(call, uses, arguments, namespace, rules)
                self.reply(outcome, urgent=number == len(cases))


def _described(error: BaseException) -> list[str]:
    try:
        return [type(error).__name__, str(error)[:300]]
    except Exception:
        return [type(error).__name__, ""]


def silence_standard_streams() -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null, stream)
    os.close(null)


if __name__ == "__main__":  # the plain child process, for systems without a warm parent
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence_standard_streams()
    ready = make_shell()
    pipes[1].write(b"ready\n")
    pipes[1].flush()
    Runner(ready, *pipes).serve()
