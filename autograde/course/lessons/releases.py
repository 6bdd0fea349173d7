"""Keep which version of a lesson students were last given."""

import sqlalchemy as sql

from autograde.authoring.lesson import Lesson
from autograde.common import times
from autograde.common.digests import digest, digest_of
from autograde.course.tables import LESSON_FACTS, lesson_fact, put_row


def visible_version(lesson: Lesson) -> str:
    """Return a digest of what students get. Running a master, or editing a solution, keeps it."""
    cells = [
        (master.name, cell.blank, cell.points, cell.released.get("attachments") or None)
        for master in lesson.masters
        for cell in master.cells
    ]
    files = {name: digest(content) for name, content in lesson.released_files().items()}
    module = digest(lesson.module.read_bytes()) if lesson.module else ""
    return digest_of(cells, sorted(files.items()), module)


def record_release(db: sql.Connection, lesson: Lesson) -> None:
    key, version = {"lesson": lesson.id}, visible_version(lesson)
    put_row(db, LESSON_FACTS, key, released=times.now(), released_version=version)


def released_version(db: sql.Connection, lesson: str) -> str | None:
    """Return the `visible_version` of the last release, if that is known."""
    version: str | None = lesson_fact(db, lesson, "released_version")
    return version
