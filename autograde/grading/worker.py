"""What runs on an executor. Each worker thread keeps its own warm parent and its unpacked keys."""

import functools
import multiprocessing
import os
import pickle
import signal
import socket
import threading
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from multiprocessing.queues import SimpleQueue
from pathlib import Path

from autograde.common.errors import CourseError
from autograde.common.front_end import either
from autograde.common.reasons import NeedsReview, reason
from autograde.grading.key import AnswerKey
from autograde.grading.limits import TextcatLimits
from autograde.grading.result import GradedNotebook
from autograde.grading.sandbox.launch import Launcher, make_launcher
from autograde.grading.submission import grade_submission, ungraded
from autograde.grading.tuning import tune_this_process

_state = threading.local()
_unpack = functools.lru_cache(maxsize=4)(pickle.loads)


@dataclass(frozen=True)
class GradingOptions:
    limits: TextcatLimits
    secrets: tuple[Path, ...] = ()  # folders to hide from students' code
    render: bool = False
    account: int | None = None  # for students' code, when root grades in its own process
    unconfined: bool = False  # run students' code even where it can't be confined


Files = Mapping[str, bytes]  # of one submission
Graded = list[list[GradedNotebook]]  # for each submission, its notebooks


@dataclass(frozen=True)
class GraderPool:
    submit: Callable[[bytes, list[Files]], Future[Graded]]  # packed keys, and a few submissions
    window: int  # how many such tasks keep them all busy
    together: int = 1  # submissions to a task
    watch: Callable[[], None] = lambda: None  # called while waiting; raises if that is in vain


def task_size(submissions: int, workers: int) -> int:
    """Sending a task costs as much as recording a mark, so a crowd goes several to a task."""
    return max(1, min(submissions // (32 * workers), 8))


def launcher_for(settings: GradingOptions) -> Launcher:
    """Returns at once: the warm parent gets ready in the background."""
    wanted = settings.limits.values(), settings.secrets, settings.account
    if getattr(_state, "wanted", None) != wanted or not _state.launcher.alive:
        close_launcher()
        _state.launcher = make_launcher(settings.limits, settings.secrets, settings.account)
        _state.wanted = wanted
    launcher: Launcher = _state.launcher
    return launcher


def close_launcher() -> None:
    if getattr(_state, "wanted", None):
        _state.wanted = None
        _state.launcher.close()


def grade_files(
    packed_keys: bytes, files: Mapping[str, bytes], settings: GradingOptions
) -> list[GradedNotebook]:
    """`packed_keys` holds the key of each notebook, pickled by the course's own process."""
    return [_grade_notebook(key, files, settings) for key in _unpack(packed_keys)]


def grade_several(packed_keys: bytes, works: list[Files], settings: GradingOptions) -> Graded:
    return [grade_files(packed_keys, files, settings) for files in works]


def _grade_notebook(
    key: AnswerKey, files: Mapping[str, bytes], settings: GradingOptions
) -> GradedNotebook:
    launcher = launcher_for(settings)
    if launcher.unconfined and not settings.unconfined:
        raise CourseError(
            f"Students' code can't be confined on {socket.gethostname()} ({launcher.unconfined}), "
            "so it was not run. It could read the answers, and change your files and marks. Grade "
            "on Linux 5.13 or later with Landlock, or in WSL 2 or a container that has it. To "
            f"accept the risk, {either(command='run `textcat grade --unconfined`, or ', desk='')}"
            "set c.TextcatCourse.unconfined = True in the course's nbgrader_config.py."
        )
    try:
        return grade_submission(key, files, launcher, render=settings.render)
    except CourseError:
        raise
    except Exception as error:  # one submission must never stop the class
        close_launcher()
        where = traceback.extract_tb(error.__traceback__)[-1]
        failure = reason("grader_failed", error=repr(error)[:200], place=where.name)
        return ungraded(key.master, NeedsReview(failure, retry=True))


def start_pool_worker(
    settings: GradingOptions, launchers: list[Launcher], numbers: "SimpleQueue[int]"
) -> None:
    def exit_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    tune_this_process()
    signal.signal(signal.SIGINT, lambda *_: os._exit(1))  # the parent reports Ctrl-C, once
    threading.Thread(target=exit_with_parent, daemon=True).start()
    _state.launcher, _state.wanted = (
        launchers[numbers.get()],
        (settings.limits.values(), settings.secrets, settings.account),
    )
