"""Labelled texts of the instructor's own, from which a lesson's hidden cases are drawn."""

import contextlib
import io
from pathlib import Path
from typing import TYPE_CHECKING

from autograde.common.digests import digest
from autograde.common.errors import CourseError

if TYPE_CHECKING:
    import pandas as pd

SETTING = "c.TextcatCourse.marking_texts"


def read_texts(path: Path) -> "pd.DataFrame":
    from textcat_utils import load_corpus

    if not path.exists():
        raise CourseError(f"{SETTING} names {path}, which is not there.")
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # its note on texts with several labels
            return load_corpus(path)
    except ValueError as error:
        raise CourseError(
            f"{SETTING} takes a UTF-8 table with the columns text and label, or a folder of one "
            f"folder per label. {error}"
        ) from error


def texts_version(path: Path) -> list[tuple[str, str]]:
    """Changes with their content, and not with their place."""
    files = filter(Path.is_file, [path, *sorted(path.rglob("[!.]*"))])
    return [(file.relative_to(path).as_posix(), digest(file.read_bytes())) for file in files]
