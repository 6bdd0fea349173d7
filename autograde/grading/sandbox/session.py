"""The judge's end of the conversation with one child, under a watchdog."""

import contextlib
import json
import threading
from typing import Any

from autograde.common.files import MEGABYTE
from autograde.grading.sandbox.clock import SLOWEST, Clock
from autograde.grading.sandbox.launch import Launcher
from autograde.grading.sandbox.usage import Stopped, limit_passed

MAX_REPLY = 16 * MEGABYTE
WATCH_SECONDS = 0.05
CRASHED = "it ended or crashed the Python process"


class Session:
    def __init__(self, launcher: Launcher) -> None:
        self.limits = launcher.limits
        self.child = launcher.start()
        self.clock = Clock()
        self.allow(self.limits.cell_seconds)
        self._stopped: Stopped | None = None
        self._stopping = threading.Lock()
        self._over = threading.Event()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        self._watchdog.start()

    def allow(self, seconds: float, limit: str = "submission_seconds") -> None:
        """Stop the child unless `allow` is called again before it has run for `seconds`."""
        self._limit = limit
        self._allowed = seconds, self.clock.charged, self.clock.passed, self.clock.watched

    def send(self, request: Any) -> None:
        try:
            self.child.requests.write(json.dumps(request).encode() + b"\n")
            self.child.requests.flush()
        except OSError:
            raise self.stop(Stopped(CRASHED)) from None

    def receive(self) -> Any:
        try:
            line = self.child.replies.readline(MAX_REPLY)
        except OSError:
            line = b""
        if not line:
            raise self.stop(Stopped(CRASHED))
        try:
            return json.loads(line)
        except (ValueError, RecursionError):
            raise self.stop(Stopped("its result was too large, or not readable")) from None

    def check_usage(self) -> None:
        passed = limit_passed(self.child, self.limits)
        if passed:
            raise self.stop(passed)

    def stop(self, why: Stopped) -> Stopped:
        """Kill the child. Returns the first reason given for doing so."""
        with self._stopping:
            if self._stopped is None:
                self._stopped = why
                self._over.set()
                self.child.kill()
            return self._stopped

    def close(self) -> None:
        self.stop(Stopped("its work was done"))
        self._watchdog.join()
        self.clock.tick([])
        for stream in (self.child.requests, self.child.replies):
            with contextlib.suppress(OSError):
                stream.close()

    def _watch(self) -> None:
        while not self._over.wait(WATCH_SECONDS):
            now, (seconds, charged, passed, watched) = self.clock, self._allowed
            now.tick(self.child.processes())
            if now.charged - charged > seconds:
                certain = now.passed - passed < 1.5 * seconds + 2 * WATCH_SECONDS
                starved = now.watched - watched > SLOWEST / 2 * seconds + 1
                reason = f"it ran for more than {seconds:.3g} seconds"
                self.stop(Stopped(reason, certain=certain, starved=starved, limit=self._limit))
            else:
                with contextlib.suppress(Stopped):
                    self.check_usage()
