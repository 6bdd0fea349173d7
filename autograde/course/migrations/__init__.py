"""Bring a course that an earlier release stored up to the current format, once, after a backup.

All changes to the gradebook are one transaction, whose last step records the format. No earlier
file is deleted. So a migration that is killed loses nothing, and runs again from the start, as it
does when an old backup is restored.
"""

import json

import sqlalchemy as sql

from autograde.common.files import write_whole
from autograde.course.backups import back_up
from autograde.course.folder import FORMAT, Course
from autograde.course.gradebook import engine_of, stored_format
from autograde.course.in_git import keep_private_files_out_of_git
from autograde.course.migrations import to_format_2, to_format_3
from autograde.course.tables import ASSIGNMENTS, COURSE_FACTS, INDEXES, OURS, put_row

# By the format that each one brings a course to.
MIGRATIONS = {2: to_format_2.migrate, 3: to_format_3.migrate}


def migrate(course: Course) -> None:
    with course.locked(wait=True):
        # Formats 1 and 2 are not recorded in the gradebook, and one gradebook can mix their rows.
        found = stored_format(course) or 1
        if found == FORMAT:  # another process was first
            return
        engine = engine_of(course)
        with engine.connect() as db:
            has_lessons = db.execute(sql.select(ASSIGNMENTS.c.id)).first()
        if has_lessons:
            back_up(course, f"before-format-{FORMAT}")
        OURS.create_all(engine)
        for index in INDEXES:
            index.create(engine, checkfirst=True)
        with engine.begin() as db:
            for number in range(found + 1, FORMAT + 1):
                MIGRATIONS[number](course, db)
            _keep_earlier_releases_out(course)
            keep_private_files_out_of_git(course)
            put_row(db, COURSE_FACTS, {"name": "format"}, value=FORMAT)
        if has_lessons:
            back_up(course)


def _keep_earlier_releases_out(course: Course) -> None:
    """Write the format where earlier releases look for it, so that they refuse the course."""
    path = course.private / "course.json"
    if path.exists():
        record = json.loads(path.read_bytes()) | {"format": FORMAT}
        write_whole(path, json.dumps(record, indent=1).encode())
