"""How long a child has run. Waiting for a core, or for a paused grader, is not counted."""

import contextlib
import sys
import time

import psutil

LONGEST_TICK = 0.25  # after a longer gap it was the grader that stood still
SLOWEST = 20  # code that gets less of a core than this part is given up on, so that grading ends
WAITING = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Clock:
    def __init__(self) -> None:
        self.charged = 0.0  # to the code
        self.passed = 0.0  # by the wall clock
        self.watched = 0.0  # that, less the grader's pauses
        self._last, self._cpu = time.monotonic(), 0.0

    def tick(self, processes: list[psutil.Process]) -> None:
        now, cpu, wants_core = time.monotonic(), 0.0, False
        for process in processes:
            with contextlib.suppress(psutil.Error):
                cpu += sum(process.cpu_times()[:4])
                wants_core |= process.status() in WAITING
        if sys.platform != "linux":  # elsewhere, a sleeping process is called running too
            wants_core &= psutil.cpu_percent() > 90
        tick = min(now - self._last, LONGEST_TICK)
        ran = min(tick, max(cpu - self._cpu, tick / SLOWEST))
        self.charged += ran if wants_core else tick
        self.passed += now - self._last
        self.watched += tick
        self._last, self._cpu = now, cpu
