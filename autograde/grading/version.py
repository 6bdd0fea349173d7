"""Digests of content, which tell what has been edited, what is stale, and when machines differ."""

import functools
import hashlib
from importlib.util import find_spec
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()  # git on Windows adds \r


def digest_of(*parts: object) -> str:
    """Of values whose `repr` shows the whole of them."""
    return digest(ascii(parts).encode())


@functools.cache
def grader_version() -> str:
    """Of the installed code that a mark can rest on: all of it, less what only handles marks."""
    found = find_spec("textcat_utils")  # without importing it, which loads pandas
    assert found and found.origin
    homes = [PACKAGE / part for part in ("grading", "authoring", "content/reference")]
    files = (f for home in (*homes, Path(found.origin).parent) for f in sorted(home.rglob("*.py")))
    return digest_of([digest(file.read_bytes()) for file in files])
