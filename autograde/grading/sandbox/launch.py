"""Start and stop the processes that students' code runs in."""

import contextlib
import functools
import json
import os
import shutil
import site
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

import psutil

from autograde.grading.errors import CourseError
from autograde.grading.limits import TextcatLimits
from autograde.grading.tuning import ONE_BLAS_THREAD

# Started this way, a child finds the same `autograde` as its parent, however that was installed.
BOOT = (
    "import runpy, sys; sys.path.append(sys.argv.pop()); "
    "runpy.run_module(sys.argv.pop(), run_name='__main__')"
)
INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONPATH")
ONLY_LINUX = "only Linux can confine it"


@dataclass
class Child:
    requests: IO[bytes]
    replies: IO[bytes]
    scratch: Path
    processes: Callable[[], list[psutil.Process]]
    kill: Callable[[], None]  # returns when nothing of it is left


class Launcher(Protocol):
    """Runs one child at a time."""

    limits: TextcatLimits

    @property
    def unconfined(self) -> str:
        """Why children are not confined; empty if they are."""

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
    pairs = [socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET) for _ in range(count)]
    parents = [WarmParent(limits, ours, _make_scratch(account)) for ours, _ in pairs]
    controls = [theirs.fileno() for _, theirs in pairs]
    settings = {
        "parents": [(control, str(parent.scratch)) for control, parent in zip(controls, parents)],
        "limits": limits.values(),
        "secrets": [str(path.resolve()) for path in secrets],
    }
    process = _python("warm_parent", parents[0].scratch, controls, account)
    for _, theirs in pairs:
        theirs.close()
    threading.Thread(
        target=process.communicate, args=[json.dumps(settings).encode()], daemon=True
    ).start()
    return [*parents]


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


class PlainLauncher:
    """A new interpreter per child: slower, and able to reach all that the user can."""

    def __init__(self, limits: TextcatLimits) -> None:
        self.limits, self.unconfined = limits, ONLY_LINUX

    def start(self) -> Child:
        scratch = _make_scratch()
        process = _python("runner", scratch)
        assert process.stdin is not None and process.stdout is not None
        root = psutil.Process(process.pid)
        if not process.stdout.readline():
            raise CourseError("The process for students' code did not start. Its error is above.")
        try:
            root.memory_info()
        except psutil.AccessDenied:
            self.unconfined = f"{ONLY_LINUX}; memory can't be read here, so it had no limit"

        def family() -> list[psutil.Process]:
            with contextlib.suppress(psutil.Error):
                return [root, *root.children(recursive=True)]
            return []

        def kill() -> None:
            for member in family():
                with contextlib.suppress(psutil.Error):
                    member.kill()
            if sys.platform != "win32":
                with contextlib.suppress(OSError):
                    os.killpg(process.pid, 9)
            process.wait()
            shutil.rmtree(scratch.parent, ignore_errors=True)

        return Child(process.stdin, process.stdout, scratch, family, kill)

    def close(self) -> None:
        """Nothing outlives a child."""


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


def _make_scratch(account: int | None = None) -> Path:
    scratch = Path(tempfile.mkdtemp(prefix="textcat-")).resolve() / "scratch"
    scratch.mkdir()
    if account is not None:
        for folder in (scratch, scratch.parent):
            os.chown(folder, account, account)
    return scratch


def _python(
    module: str, scratch: Path, pass_fds: Sequence[int] = (), account: int | None = None
) -> "subprocess.Popen[bytes]":
    import matplotlib

    environment = {name: os.environ[name] for name in INHERITED if name in os.environ} | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(scratch)),
        **ONE_BLAS_THREAD,
        "IPYTHONDIR": str(scratch.parent),
        "MPLCONFIGDIR": matplotlib.get_cachedir(),  # or it would list the system's fonts again
        "MPLBACKEND": "Agg",
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "JOBLIB_MULTIPROCESSING": "0",
        "PIP_NO_INDEX": "1",
        "NBGRADER_EXECUTION": "autograde",
    }
    package_home = str(Path(__file__).resolve().parents[3])
    return subprocess.Popen(
        [sys.executable, "-P", "-c", BOOT, f"autograde.grading.sandbox.{module}", package_home],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=scratch,
        env=environment,
        pass_fds=pass_fds,
        user=account,
        group=account,
        extra_groups=None if account is None else [],
        start_new_session=True,  # Ctrl-C and the terminal are the judge's alone
    )
