"""When a file was last committed, by the student's own clock."""

import os
import shutil
import subprocess
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from autograde.common.errors import CourseError


def last_commit(clone: Path, paths: list[str]) -> datetime | None:
    """Return the time of the last commit that changed `paths`, in UTC.

    A repository's configuration can make git run any program, so git is given a new repository that
    only borrows the clone's objects and branches.
    """
    if not (git := shutil.which("git")):
        raise CourseError("--commit-times needs git. Install it, or leave the option out.")
    theirs = clone / ".git"
    with tempfile.TemporaryDirectory() as folder:
        ours = Path(folder)
        (ours / "refs").mkdir()
        named = (theirs / name for name in ("HEAD", "packed-refs", "shallow"))
        for path in (*named, *(theirs / "refs" / "heads").rglob("*")):
            if path.is_file() and path.resolve() == clone.resolve() / path.relative_to(clone):
                (copy := ours / path.relative_to(theirs)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
        environment = {name: text for name, text in os.environ.items() if name[:4] != "GIT_"} | {
            "GIT_DIR": folder,
            "GIT_OBJECT_DIRECTORY": str((theirs / "objects").resolve()),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_LITERAL_PATHSPECS": "1",
        }
        command = [git, "--bare", "log", "-1", "--format=%ct", "HEAD", "--", *paths]
        try:
            done = subprocess.run(
                command, cwd=folder, env=environment, capture_output=True, timeout=60, check=True
            )
            return datetime.fromtimestamp(int(done.stdout), UTC).replace(tzinfo=None)
        except (subprocess.SubprocessError, ValueError, OverflowError, OSError):
            return None
