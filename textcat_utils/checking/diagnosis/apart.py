"""Run a job in a process of its own, which may hang, crash or fill its memory at no one's cost.

An edit to a student's code can do any of those inside a library, where no exception can reach it.
"""

import contextlib
import json
import os
import pickle
import select
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

Job = Callable[[float], Iterator[Any]]  # given its seconds, it yields JSON, better each time

FORK = sys.platform == "linux"  # macOS's libraries don't survive one, and Windows has none
GRACE = 0.15  # seconds, for a job to notice that its time is up
START_UP = 4  # seconds, at most, for a new Python
MORE_MEMORY = 2**29


def last_result(job: Job, seconds: float) -> Any:
    """What the job had yielded last when it ended or was ended, or None."""
    try:
        output = _forked(job, seconds) if FORK else _spawned(job, seconds)
        *lines, _unfinished = output.split(b"\n")
        return json.loads(lines[-1]) if lines else None
    except (OSError, ValueError):  # as where no process can be started
        return None


def _forked(job: Job, seconds: float) -> bytes:
    until = time.perf_counter() + seconds + GRACE
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb", 0) as source, os.fdopen(writing, "wb") as sink:
        with warnings.catch_warnings(action="ignore"):  # of a kernel's threads, which it won't use
            child = os.fork()
        if child == 0:
            try:
                for stream in (1, 2):  # LAPACK complains of an edit on these, not through Python
                    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
                _limit_resources(seconds)
                _serve(job, seconds, sink)
            finally:
                os._exit(0)
        try:
            sink.close()
            output = b""
            while select.select([source], [], [], max(until - time.perf_counter(), 0))[0]:
                if not (more := source.read(65536)):
                    break
                output += more
            return output
        finally:  # also when the student presses Interrupt
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _limit_resources(seconds: float) -> None:
    import resource

    with contextlib.suppress(OSError, ValueError):  # a lower limit is in force already
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (int(seconds) + 10,) * 2)  # if the kernel dies
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + MORE_MEMORY,) * 2)


def _spawned(job: Job, seconds: float) -> bytes:
    """It gets less time, to make up for starting."""
    start = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__}; {__name__}._main()"
    command = [sys.executable, "-c", start, *map(str, sys.path)]
    try:
        sent = pickle.dumps((job, seconds * 0.6))
        return subprocess.run(
            command, input=sent, capture_output=True, timeout=seconds + START_UP
        ).stdout
    except subprocess.TimeoutExpired as ended:
        return ended.stdout or b""


def _main() -> None:
    job, seconds = pickle.load(sys.stdin.buffer)
    _serve(job, seconds, sys.stdout.buffer)


def _serve(job: Job, seconds: float, sink: IO[bytes]) -> None:
    sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115 (until the process ends)
    warnings.simplefilter("ignore")
    for result in job(seconds):
        sink.write(json.dumps(result).encode() + b"\n")
        sink.flush()
