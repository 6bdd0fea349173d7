"""Read what formats 1 and 2 stored, as they stored it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from autograde.common.digests import digest_of
from autograde.common.errors import CourseError
from autograde.common.reasons import NeedsReview
from autograde.course.tables import ASSIGNMENTS, NOTEBOOKS, RESULTS, SUBMISSIONS


def stored_results(db: sql.Connection) -> Sequence[Any]:
    """Return every result's row, with its `lesson` and `student_id`."""
    query = (
        sql.select(RESULTS, ASSIGNMENTS.c.name.label("lesson"), SUBMISSIONS.c.student_id)
        .join(NOTEBOOKS, NOTEBOOKS.c.id == RESULTS.c.notebook_id)
        .join(SUBMISSIONS, SUBMISSIONS.c.id == NOTEBOOKS.c.assignment_id)
        .join(ASSIGNMENTS, ASSIGNMENTS.c.id == SUBMISSIONS.c.assignment_id)
    )
    return db.execute(query).all()


def content_digest(files: Mapping[str, bytes] | NeedsReview) -> str:
    """Return the first part of a fingerprint of format 2."""
    if isinstance(files, NeedsReview):
        return digest_of(str(files))[:20]
    return digest_of(sorted((n, hashlib.sha256(data).digest()) for n, data in files.items()))[:20]


def read_json(path: Path) -> Any:
    """Return a file's content, or an empty dict if there is no such file."""
    if not path.exists():
        return {}
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise CourseError(
            f"The course can't be upgraded, as {path} is damaged ({error}). Restore it, or move "
            "it away to do without it."
        ) from None
