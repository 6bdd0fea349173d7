"""Keep dated copies of the gradebook, which holds every fact about the course."""

import contextlib
import sqlite3
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import sqlalchemy as sql
from filelock import FileLock

from autograde.course.folder import Course

# Kept: the latest few, and the last of each recent hour and day in which one was made.
LATEST, HOURS, DAYS = 3, 4, 7


def gradebook_file(course: Course) -> Path | None:
    """Return the gradebook's file, or None if it is on a database server."""
    url = sql.make_url(course.directory.db_url)
    if url.get_backend_name() != "sqlite" or not url.database:
        return None
    is_address = url.database.startswith("file:")
    return Path(url2pathname(urlsplit(url.database).path) if is_address else url.database)


def backups(course: Course) -> list[Path]:
    return sorted((course.private / "backups").glob("gradebook-*.db"))


def back_up(course: Course, name: str = "gradebook", *, flush: bool = True) -> None:
    """Copy the gradebook to `.textcat/backups/`. A copy with another `name` is kept for ever.

    `flush=False` does not wait for the disk, which is most of the time that a copy takes.
    """
    file = gradebook_file(course)
    if file is None:  # a database server has backups of its own
        return
    folder = course.private / "backups"
    folder.mkdir(exist_ok=True)
    # Markers save at the same time, and the newest copy must hold the newest marks.
    with FileLock(folder / "lock"):
        draft = folder / "draft"
        draft.unlink(missing_ok=True)
        with (
            contextlib.closing(sqlite3.connect(file, timeout=30)) as source,
            contextlib.closing(sqlite3.connect(draft)) as copy,
        ):
            if not flush:
                copy.execute("PRAGMA synchronous = OFF")
            source.backup(copy)
        draft.replace(folder / f"{name}-{datetime.now(UTC):%Y-%m-%d-%H%M%S}.db")
        _remove_old(backups(course))


def _remove_old(made: list[Path]) -> None:
    last_of_hour = {path.stem[:-4]: path for path in made}
    last_of_day = {path.stem[:-6]: path for path in made}
    kept = made[-LATEST:] + list(last_of_hour.values())[-HOURS:]
    kept += list(last_of_day.values())[-DAYS:]
    for path in set(made) - set(kept):
        path.unlink()
