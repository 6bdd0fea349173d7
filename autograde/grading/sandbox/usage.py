"""Measure what a child and its descendants use, against the limits that hold for them together."""

import contextlib
import os
import stat
from pathlib import Path

import psutil

from autograde.common.files import MEGABYTE
from autograde.grading.limits import TextcatLimits
from autograde.grading.sandbox.child import Child

BLOCK = 4096  # the least that a file or folder is charged, so that empty ones count


class Stopped(Exception):
    """The child is gone. The message says why, in words that follow "because"."""

    def __init__(
        self, reason: str, *, certain: bool = False, starved: bool = False, limit: str = ""
    ) -> None:
        super().__init__(reason)
        self.certain = certain  # the running code is to blame, and the machine can't be
        self.starved = starved  # the machine gave it too little time to tell
        self.limit = limit  # the name of the setting that it passed, if any


def out_of_memory(limits: TextcatLimits) -> Stopped:
    return Stopped(f"it used more than {limits.memory_mb:g} MB of memory", limit="memory_mb")


def limit_passed(child: Child, limits: TextcatLimits) -> Stopped | None:
    """Say why the child must be stopped, if it has passed a limit."""
    processes = child.processes()
    if len(processes) > limits.processes:
        return Stopped(f"it started more than {limits.processes:g} processes", limit="processes")
    most = limits.memory_mb * MEGABYTE
    # Resident size is quick to read but counts shared pages, so it only tells when to look closer.
    if sum(map(_resident, processes)) > most and sum(map(_unshared, processes)) > most:
        return out_of_memory(limits)
    if _disk(child.scratch, processes) >= limits.disk_mb * MEGABYTE:
        return Stopped(f"it wrote more than {limits.disk_mb:g} MB to disk", limit="disk_mb")
    return None


def _resident(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0


def _unshared(process: psutil.Process) -> int:
    try:
        return int(process.memory_full_info().uss)
    except psutil.Error:  # macOS tells this only to root
        return _resident(process)


def _disk(scratch: Path, processes: list[psutil.Process]) -> float:
    total, folders = 0, [str(scratch)]
    while folders:
        try:
            for entry in list(os.scandir(folders.pop())):
                total += max(BLOCK, entry.stat(follow_symlinks=False).st_size)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):  # removed meanwhile
            continue
        except OSError:  # made unreadable, or nested too deep to name: either hides what it holds
            return float("inf")
    for process in processes:  # Linux also shows files that were deleted but are still open
        with contextlib.suppress(OSError):
            for handle in Path(f"/proc/{process.pid}/fd").iterdir():
                with contextlib.suppress(OSError):
                    status = handle.stat()
                    if stat.S_ISREG(status.st_mode) and status.st_nlink == 0:
                        total += status.st_size
    return total
