"""Write files without losing anything: to a crash, to a second writer, or over someone's edit."""

import os
import re
import secrets
import shutil
from collections.abc import Callable
from pathlib import Path

from autograde.common.digests import digest

PACKAGE = Path(__file__).resolve().parents[1]
MEGABYTE = 2**20
# Windows takes these names for devices, whatever follows a dot, and keeps no file under them.
DEVICE = re.compile(r"(con|prn|aux|nul|con(in|out)\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE)


def write_whole(path: Path, content: bytes, *, flush: bool = True, private: bool = False) -> None:
    """Write a file so that a reader or a crash finds the old content or the new, never a part.

    A file that is replaced keeps its mode, and a new `private` one is for its owner alone.
    `flush=False` does not wait for the disk, and suits a file that can be made again.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)  # first, so that private content is never open to all
            elif private:
                draft.chmod(0o600)
            file.write(content)
            if flush:
                file.flush()
                os.fsync(file.fileno())
        try:
            draft.replace(path)
        except PermissionError:  # Windows won't replace the read-only files that nbgrader leaves
            path.chmod(0o644)
            draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def around_name(path_with: Callable[[str], object]) -> tuple[str, str]:
    """Return what stands before and after a student's or a lesson's name in a path."""
    before, after = str(path_with("\0")).split("\0")
    return before, after


def file_digest(path: Path) -> str:
    return digest(path.read_bytes())


def was_edited(path: Path, *ours: str | None, by: Callable[[Path], str] = file_digest) -> bool:
    """Say whether a file exists and has none of the digests in `ours`."""
    return path.exists() and by(path) not in ours
