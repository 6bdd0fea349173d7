"""How students' code is run where it can't be confined."""

import contextlib
import os
import shutil
import subprocess
import sys

import psutil

from autograde.common.errors import CourseError
from autograde.grading.limits import TextcatLimits
from autograde.grading.sandbox.child import Child, make_scratch, start_python

ONLY_LINUX = "only Linux can confine it"


class PlainLauncher:
    """A new interpreter per child: slower, and able to reach all that the user can."""

    alive = True

    def __init__(self, limits: TextcatLimits) -> None:
        self.limits, self.unconfined = limits, ONLY_LINUX

    def start(self) -> Child:
        scratch = make_scratch()
        process = start_python("runner", scratch, subprocess.PIPE, subprocess.PIPE)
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
