"""Dated copies of the gradebook, which holds the only record of what people have marked."""

import contextlib
import sqlite3
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import sqlalchemy as sql

from autograde.course.folder import Course

LATEST, DAYS = 3, 7  # kept: the latest few, and the last of each recent day on which one was made


def gradebook_file(course: Course) -> Path | None:
    """None if the gradebook is on a database server, which has backups of its own."""
    url = sql.make_url(course.directory.db_url)
    if url.get_backend_name() != "sqlite" or not url.database:
        return None
    is_address = url.database.startswith("file:")
    return Path(url2pathname(urlsplit(url.database).path) if is_address else url.database)


def backups(course: Course) -> list[Path]:
    return sorted((course.private / "backups").glob("gradebook-*.db"))


def back_up(course: Course) -> None:
    """Unless the gradebook is as it was at the last one."""
    file, made = gradebook_file(course), backups(course)
    if not file or (made and made[-1].stat().st_mtime_ns > file.stat().st_mtime_ns):
        return
    draft = course.private / "backups" / "draft"
    draft.parent.mkdir(exist_ok=True)
    draft.unlink(missing_ok=True)
    with (
        contextlib.closing(sqlite3.connect(file)) as source,
        contextlib.closing(sqlite3.connect(draft)) as copy,
    ):
        source.backup(copy)
    draft.replace(draft.with_name(f"gradebook-{datetime.now(UTC):%Y-%m-%d-%H%M%S}.db"))
    made = backups(course)
    last_of_day = list({path.stem.rpartition("-")[0]: path for path in made}.values())
    for path in set(made) - {*made[-LATEST:], *last_of_day[-DAYS:]}:
        path.unlink()
