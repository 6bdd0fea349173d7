"""Start warm parents, and have them start and stop the children that students' code runs in."""

import contextlib
import functools
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import psutil

from autograde.common.errors import CourseError
from autograde.grading.limits import TextcatLimits
from autograde.grading.sandbox.child import Child, make_scratch, start_python
from autograde.grading.sandbox.plain import PlainLauncher


class Launcher(Protocol):
    """Runs one child at a time."""

    limits: TextcatLimits

    @property
    def unconfined(self) -> str:
        """Why children are not confined; empty if they are."""

    @property
    def alive(self) -> bool: ...

    def start(self) -> Child: ...

    def close(self) -> None: ...


def make_launchers(
    count: int, limits: TextcatLimits, secrets: Sequence[Path] = (), account: int | None = None
) -> list[Launcher]:
    """Returns at once: they get ready in the background. Each may be sent to another process.

    `secrets` are folders to hide even if they lie inside the Python environment. Root may name
    the id of an `account`, and of its group, for all of them to run as.
    """
    if sys.platform != "linux":
        return [PlainLauncher(limits) for _ in range(count)]
    # The desk's may have waited for hours, and been killed for lack of memory.
    ready = _early and account is None and _early[-1].process.poll() is None
    loader = _early.pop() if ready else _start_loader(account)
    settings = {"limits": limits.values(), "secrets": [str(path.resolve()) for path in secrets]}
    parents: list[Launcher] = []
    # If the loader has died, its parents' greetings will say so.
    with loader.orders as orders:
        with contextlib.suppress(ConnectionError):
            orders.send(json.dumps(settings).encode())
        for scratch in [loader.scratch, *(make_scratch(account) for _ in range(count - 1))]:
            ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            with theirs, contextlib.suppress(ConnectionError):
                socket.send_fds(orders, [os.fsencode(scratch)], [theirs.fileno()])
            parents.append(WarmParent(limits, ours, scratch))
    return parents


@dataclass
class _Loader:
    """A process that imports the libraries, and then forks a warm parent for each order."""

    process: "subprocess.Popen[bytes]"
    orders: socket.socket
    scratch: Path


_early: list[_Loader] = []


@contextlib.contextmanager
def loading_libraries_early() -> Iterator[None]:
    """For the first `make_launchers` in the block, so that its imports run beside the caller's.

    A loader keeps the environment that it began with, so an unused one ends with the block.
    """
    if sys.platform == "linux":
        _early.append(_start_loader(None))
    try:
        yield
    finally:
        while _early:
            loader = _early.pop()
            loader.process.kill()
            loader.process.wait()
            loader.orders.close()
            shutil.rmtree(loader.scratch.parent, ignore_errors=True)


def _start_loader(account: int | None) -> _Loader:
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with theirs:
        scratch = make_scratch(account)
        process = start_python("warm_parent", scratch, theirs.fileno(), subprocess.DEVNULL, account)
    threading.Thread(target=process.wait, daemon=True).start()
    return _Loader(process, ours, scratch)


def make_launcher(
    limits: TextcatLimits, secrets: Sequence[Path] = (), account: int | None = None
) -> Launcher:
    return make_launchers(1, limits, secrets, account)[0]


@dataclass
class WarmParent:
    """The judge's end of a warm parent."""

    limits: TextcatLimits
    control: socket.socket
    scratch: Path

    @functools.cached_property
    def _greeting(self) -> dict[str, Any]:
        greeting = self.control.recv(4096)
        if not greeting:
            raise CourseError("The sandbox did not start. Its own error is printed above.")
        return dict(json.loads(greeting))

    @property
    def unconfined(self) -> str:
        return str(self._greeting["unconfined"])

    @property
    def alive(self) -> bool:
        """One that was kept for hours may have been killed, as for lack of memory."""
        try:
            return bool(self.control.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT))
        except OSError as error:
            return isinstance(error, BlockingIOError)

    def start(self) -> Child:
        family = functools.partial(_descendants, self._greeting["pid"])
        ours, theirs = socket.socketpair()
        with ours, theirs:
            socket.send_fds(self.control, [b"start"], [theirs.fileno()])
            return Child(ours.makefile("wb"), ours.makefile("rb"), self.scratch, family, self._kill)

    def _kill(self) -> None:
        self.control.send(b"stop")
        self.control.recv(16)

    def close(self) -> None:
        self.control.close()


def _descendants(parent: int) -> list[psutil.Process]:
    """psutil reads every process on the machine for this, so first see if the child is alone."""
    with contextlib.suppress(OSError, ValueError, psutil.Error):
        [child] = _children(parent)
        if not _children(child):
            return [psutil.Process(child)]
    return list(psutil.Process(parent).children(recursive=True))


def _children(pid: int) -> list[int]:
    threads = Path(f"/proc/{pid}/task").iterdir()
    return [int(id) for thread in threads for id in (thread / "children").read_bytes().split()]
