"""Write files without losing anything: to a crash, or over someone's edit."""

import re
from collections.abc import Callable
from pathlib import Path

from autograde.common.digests import digest

PACKAGE = Path(__file__).resolve().parents[1]
MEGABYTE = 2**20
# Windows takes these names for devices, whatever follows a dot, and keeps no file under them.
DEVICE = re.compile(r"(con|prn|aux|nul|con(in|out)\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE)


def write_whole(path: Path, content: bytes) -> None:
    """A crash leaves the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(content)
    try:
        draft.replace(path)
    except PermissionError:  # Windows won't replace the read-only files that nbgrader leaves
        path.chmod(0o644)
        draft.replace(path)


def around_name(path_with: Callable[[str], object]) -> tuple[str, str]:
    """What stands before and after a student's or lesson's name, in the course's own layout."""
    before, after = str(path_with("\0")).split("\0")
    return before, after


def file_digest(path: Path) -> str:
    return digest(path.read_bytes())


def was_edited(path: Path, *ours: str | None, by: Callable[[Path], str] = file_digest) -> bool:
    """Whether the file is there, and has none of the digests that we gave it or would give it."""
    return path.exists() and by(path) not in ours
