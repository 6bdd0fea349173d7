"""Digests of content, which tell what has been edited, what is stale, and when machines differ."""

import functools
from importlib.util import find_spec
from pathlib import Path

from autograde.common.digests import digest, digest_of
from autograde.common.files import PACKAGE


@functools.cache
def grader_version() -> str:
    """Of the installed code that a mark can rest on: all of it, less what only handles marks."""
    found = find_spec("textcat_utils")  # without importing it, which loads pandas
    assert found and found.origin
    homes = [PACKAGE / part for part in ("grading", "authoring", "reference")]
    files = (f for home in (*homes, Path(found.origin).parent) for f in sorted(home.rglob("*.py")))
    return digest_of([digest(file.read_bytes()) for file in files])
