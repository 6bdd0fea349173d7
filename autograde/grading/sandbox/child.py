"""A process for students' code: its folder, its environment, and the judge's hold on it."""

import os
import site
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from autograde.grading.tuning import ONE_BLAS_THREAD

# Started this way, a child finds the same `autograde` as its parent, however that was installed.
BOOT = (
    "import runpy, sys; sys.path.append(sys.argv.pop()); "
    "runpy.run_module(sys.argv.pop(), run_name='__main__')"
)
INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONPATH")


@dataclass
class Child:
    requests: IO[bytes]
    replies: IO[bytes]
    scratch: Path
    processes: Callable[[], list[psutil.Process]]
    kill: Callable[[], None]  # returns when nothing of it is left


def make_scratch(account: int | None = None) -> Path:
    scratch = Path(tempfile.mkdtemp(prefix="textcat-")).resolve() / "scratch"
    scratch.mkdir()
    if account is not None:
        for folder in (scratch, scratch.parent):
            os.chown(folder, account, account)
    return scratch


def start_python(
    module: str, scratch: Path, stdin: int, stdout: int, account: int | None = None
) -> "subprocess.Popen[bytes]":
    # Where matplotlib keeps its list of the system's fonts. Asking it would take an import.
    caches = os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser()
    fonts = os.environ.get("MPLCONFIGDIR") or Path(caches, "matplotlib")
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ} | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(scratch)),
        **ONE_BLAS_THREAD,
        "IPYTHONDIR": str(scratch.parent),
        "MPLCONFIGDIR": str(Path(fonts).resolve()),
        "MPLBACKEND": "Agg",
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "JOBLIB_MULTIPROCESSING": "0",
        "MALLOC_ARENA_MAX": "2",  # or each thread would take 64 MB of the limit on memory
        "PIP_NO_INDEX": "1",
        "NBGRADER_EXECUTION": "autograde",
    }
    package_home = str(Path(__file__).resolve().parents[3])
    return subprocess.Popen(
        [sys.executable, "-P", "-c", BOOT, f"autograde.grading.sandbox.{module}", package_home],
        stdin=stdin,
        stdout=stdout,
        cwd=scratch,
        env=environment,
        user=account,
        group=account,
        extra_groups=None if account is None else [],
        start_new_session=True,  # Ctrl-C and the terminal are the judge's alone
    )
