"""A process with the scientific stack imported, which forks a confined child per submission.

It is handed one end of each child's socket and never reads it, so it never holds a student's
work, a case or a secret. It ends, and takes its child with it, when the judge closes the control
socket or dies.
"""

import contextlib
import ctypes
import gc
import importlib
import json
import os
import pkgutil
import resource
import shutil
import signal
import socket
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from autograde.common.files import MEGABYTE
from autograde.grading.limits import TextcatLimits
from autograde.grading.sandbox import runner
from autograde.grading.sandbox.shell import Shell, make_shell
from textcat_utils import corpora, figures

if TYPE_CHECKING:
    from autograde.grading.sandbox.confine import Confinement

PRELOADED = (
    "ipywidgets matplotlib.backends.backend_agg matplotlib_inline.backend_inline scipy.optimize "
    "scipy.sparse scipy.stats sklearn.feature_extraction.text sklearn.feature_selection "
    "sklearn.linear_model sklearn.metrics sklearn.model_selection sklearn.naive_bayes "
    "sklearn.pipeline sklearn.svm sklearn.tree"
)
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36
LIBC = ctypes.CDLL(None)


def warm_up() -> None:
    drawing = [
        f"{figures.__name__}.{module.name}" for module in pkgutil.iter_modules(figures.__path__)
    ]
    for name in PRELOADED.split() + drawing:
        importlib.import_module(name)
    for corpus in ("polarity", "reuters-train", "reuters-test"):
        corpora.table(corpus)


def try_confinement(scratch: Path, secrets: list[Path]) -> tuple["Confinement | None", str]:
    """Return as much confinement as works in a trial, and why if that is not all of it."""
    try:
        from autograde.grading.sandbox.confine import Confinement

        partial = Confinement(None)
    except Exception as error:
        return None, f"libseccomp can't be used: {error}"
    try:
        from autograde.grading.sandbox.file_rules import FileRules

        whole = Confinement(FileRules(scratch, secrets))
        if holds(whole, scratch):
            return whole, ""
        why = "the system did not enforce Landlock and seccomp"
    except Exception as error:
        why = f"Landlock can't be used: {error}"
    return (partial if holds(partial, scratch) else None), why


def holds(confinement: "Confinement", scratch: Path) -> bool:
    """Say whether a trial child is really stopped. Some containers only pretend to confine."""
    pid = os.fork()
    if pid == 0:
        try:
            confinement.apply()
            files_closed = not confinement.files or is_refused((scratch.parent / "trial").mkdir)
            os._exit(0 if files_closed and is_refused(socket.socket) else 1)
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0


def is_refused(action: Callable[[], object]) -> bool:
    try:
        action()
    except PermissionError:
        return True
    return False


def become_child(
    shell: Shell,
    channel: int,
    scratch: Path,
    limits: TextcatLimits,
    confinement: "Confinement | None",
) -> NoReturn:
    try:
        os.setpgid(0, 0)
        LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        os.chdir(scratch)
        runner.silence_standard_streams()
        inherited = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        for kind, most in (
            (resource.RLIMIT_AS, inherited + int(limits.memory_mb * MEGABYTE)),
            (resource.RLIMIT_FSIZE, int(limits.disk_mb * MEGABYTE)),
            (resource.RLIMIT_NOFILE, 256),
            (resource.RLIMIT_CORE, 0),
        ):
            with contextlib.suppress(ValueError):  # the system's own limit is lower
                resource.setrlimit(kind, (most, most))
        if confinement:
            confinement.apply()
        connection = socket.socket(fileno=channel)
        runner.Runner(shell, connection.makefile("rb"), connection.makefile("wb")).serve()
    finally:
        os._exit(0)


def end_children(pid: int) -> None:
    """Kill the child and all that it started, and wait until they are gone."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-pid, 0)


def empty(folder: Path) -> None:
    # The folder itself stays, as the Landlock rule is tied to it. `find` copes with any depth.
    if any(folder.iterdir()):
        os.spawnlp(os.P_WAIT, "chmod", "chmod", "-R", "u+rwx", str(folder))
        os.spawnlp(os.P_WAIT, "find", "find", str(folder), "-mindepth", "1", "-delete")


def serve(
    control: socket.socket, scratch: Path, limits: TextcatLimits, secrets: list[Path]
) -> None:
    LIBC.prctl(PR_SET_CHILD_SUBREAPER, 1)  # orphans stay ours, to be counted and reaped
    os.environ.update(HOME=str(scratch), TMPDIR=str(scratch), IPYTHONDIR=str(scratch.parent))
    tempfile.tempdir = None
    confinement, reason = try_confinement(scratch, secrets)
    shell = make_shell()
    gc.freeze()  # a collection in a child would copy every page that it looked at
    control.send(json.dumps({"pid": os.getpid(), "unconfined": reason}).encode())
    while channels := socket.recv_fds(control, 16, 1)[1]:
        if (pid := os.fork()) == 0:
            control.close()
            become_child(shell, channels[0], scratch, limits, confinement)
        os.close(channels[0])
        try:
            os.setpgid(pid, pid)  # the child does so too: whichever comes first
            control.recv(16)  # "stop", or nothing if the judge has died
        finally:
            end_children(pid)
        empty(scratch)
        control.send(b"stopped")


def become_parent(
    control: int, scratch: Path, limits: TextcatLimits, secrets: list[Path]
) -> NoReturn:
    try:
        serve(socket.socket(fileno=control), scratch, limits, secrets)
    except ConnectionError:
        pass  # the judge has gone
    except Exception:
        traceback.print_exc()
    finally:
        shutil.rmtree(scratch.parent, ignore_errors=True)
        os._exit(0)  # nothing here needs the interpreter's slow shutdown


def main() -> None:
    gc.disable()  # nothing that is imported here is garbage
    warm_up()
    gc.enable()
    orders = socket.socket(fileno=os.dup(0))
    os.dup2(1, 0)  # the null device
    if not (first := orders.recv(MEGABYTE)):  # the judge was killed before it had work
        shutil.rmtree(os.environ["IPYTHONDIR"], ignore_errors=True)  # it holds only the scratch
        os._exit(0)
    settings = json.loads(first)
    limits, secrets = TextcatLimits(**settings["limits"]), list(map(Path, settings["secrets"]))
    # The libraries are loaded once, however many workers there are. Their warm parents are
    # siblings, since each is charged with all of its descendants.
    while (order := socket.recv_fds(orders, 4096, 1))[1]:
        scratch, [control], *_ = order
        if os.fork() == 0:
            orders.close()
            become_parent(control, Path(os.fsdecode(scratch)), limits, secrets)
        os.close(control)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


if __name__ == "__main__":
    main()
