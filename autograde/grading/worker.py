"""What runs on an executor. Each worker thread keeps its own warm parent and its unpacked keys."""

import functools
import multiprocessing
import os
import pickle
import signal
import threading
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from multiprocessing.queues import SimpleQueue
from pathlib import Path

from autograde.errors import CourseError
from autograde.grading.result import Graded
from autograde.grading.submission import grade_submission, ungraded
from autograde.limits import Limits
from autograde.sandbox.launch import Launcher, make_launcher
from autograde.tuning import tune_this_process

_state = threading.local()
_unpack = functools.lru_cache(maxsize=4)(pickle.loads)


@dataclass(frozen=True)
class Settings:
    limits: Limits
    secrets: tuple[Path, ...] = ()  # folders to hide from students' code
    render: bool = False


@dataclass(frozen=True)
class Graders:
    submit: Callable[[bytes, Mapping[str, bytes]], Future[Graded]]  # a packed key, and the files
    window: int  # how many submissions keep them all busy


def launcher_for(settings: Settings) -> Launcher:
    """Returns at once: the warm parent gets ready in the background."""
    wanted = settings.limits, settings.secrets
    if getattr(_state, "wanted", None) != wanted:
        close_launcher()
        _state.launcher, _state.wanted = make_launcher(*wanted), wanted
    launcher: Launcher = _state.launcher
    return launcher


def close_launcher() -> None:
    if getattr(_state, "wanted", None):
        _state.wanted = None
        _state.launcher.close()


def grade_files(packed_key: bytes, files: Mapping[str, bytes], settings: Settings) -> Graded:
    """`packed_key` is a pickled Key, made by the course's own process."""
    launcher = launcher_for(settings)
    key = _unpack(packed_key)
    try:
        return grade_submission(key, files, launcher, render=settings.render)
    except CourseError:
        raise
    except Exception as error:  # one submission must never stop the class
        close_launcher()
        where = traceback.extract_tb(error.__traceback__)[-1]
        reason = f"The grader failed ({error!r:.200} in {where.name}). It will try again next time."
        return ungraded(key.master, reason, retry=True)


def start_pool_worker(
    settings: Settings, launchers: list[Launcher], numbers: "SimpleQueue[int]"
) -> None:
    def exit_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    tune_this_process()
    signal.signal(signal.SIGINT, lambda *_: os._exit(1))  # the parent reports Ctrl-C, once
    threading.Thread(target=exit_with_parent, daemon=True).start()
    _state.launcher, _state.wanted = launchers[numbers.get()], (settings.limits, settings.secrets)
