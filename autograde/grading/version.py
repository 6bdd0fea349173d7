"""Compute the version of the grader, which tells when a stored mark is out of date."""

import functools
import re
from importlib.util import find_spec
from pathlib import Path

from autograde.common.digests import digest, digest_of
from autograde.common.files import PACKAGE

# Strings are matched too, so that a # inside one is not taken for a comment. The standard
# library's parser would add a third of a second to every command.
STRING_OR_COMMENT = re.compile(
    r'(?:\A|(?<=:\n)) *"""(?s:.*?)"""(?=\n)'  # a docstring
    r"|(?P<string>"
    r'"""(?s:\\.|.)*?"""'
    r"|'{3}(?s:\\.|.)*?'{3}"
    r'|"(?:\\.|[^"\\\n])*"'
    r"|'(?:\\.|[^'\\\n])*'"
    r")|#.*"
)


@functools.cache
def grader_version() -> str:
    """Return a digest of the installed code that a mark can depend on."""
    found = find_spec("textcat_utils")  # without importing it, which loads pandas
    assert found and found.origin
    homes = [PACKAGE / "grading", PACKAGE / "authoring", PACKAGE / "reference"]
    homes.append(Path(found.origin).parent)
    files = [file for home in homes for file in sorted(home.rglob("*.py"))]
    return digest_of([digest(code_only(file.read_text("utf-8")).encode()) for file in files])


def code_only(source: str) -> str:
    """Return Python source without its comments, docstrings and empty lines."""
    code = STRING_OR_COMMENT.sub(lambda match: match["string"] or "", source)
    return "\n".join(line.rstrip() for line in code.splitlines() if line.strip())
