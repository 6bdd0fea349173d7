"""Open the course's gradebook. One in an older format is migrated first."""

import contextlib
import functools
import logging
from collections.abc import Iterator

import sqlalchemy as sql
from nbgrader import api, dbutil

from autograde.common.errors import CourseError
from autograde.common.front_end import either
from autograde.course.backups import backups, gradebook_file
from autograde.course.folder import FORMAT, Course, refuse_newer
from autograde.course.tables import COURSE_FACTS, RESULTS, course_fact

QUIET = logging.getLogger("textcat.nbgrader")  # for nbgrader's own steps
QUIET.setLevel(logging.ERROR)
PATIENCE = 30  # seconds to wait for another writer


@contextlib.contextmanager
def transaction(course: Course) -> Iterator[sql.Connection]:
    """Yield a connection. All that is written through it is saved at the end, or none of it."""
    with _explaining_faults(course):
        _make_current(course)
        with engine_of(course).begin() as db:
            yield db


@contextlib.contextmanager
def open_gradebook(course: Course) -> Iterator[api.Gradebook]:
    """Yield nbgrader's own interface to the gradebook. It is much slower than `transaction`."""
    with _explaining_faults(course):
        _make_current(course)
        with _nbgraders(course) as book:
            yield book


def start_gradebook(course: Course) -> None:
    """Make the gradebook, or add our tables to one that only nbgrader has used."""
    from alembic.runtime.migration import MigrationContext
    from alembic.script import ScriptDirectory

    with _explaining_faults(course):
        with engine_of(course).begin() as db:
            # nbgrader would run the program `alembic` for this, which is slow and may not be found.
            if not sql.inspect(db).get_table_names():
                MigrationContext.configure(db).stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")
        _nbgraders(course).close()  # opening it makes nbgrader's tables
        RESULTS.create(engine_of(course), checkfirst=True)
        _make_current(course)


def engine_of(course: Course) -> sql.Engine:
    return _engine(course.directory.db_url)


@functools.cache
def _engine(address: str) -> sql.Engine:
    is_sqlite = sql.make_url(address).get_backend_name() == "sqlite"
    options = {"timeout": PATIENCE} if is_sqlite else {}
    # No connection is kept open, as the file may be restored from a backup at any time.
    return sql.create_engine(address, poolclass=sql.NullPool, connect_args=options)


def _nbgraders(course: Course) -> api.Gradebook:
    return api.Gradebook(course.directory.db_url, course.directory.course_id or "default_course")


def stored_format(course: Course) -> int | None:
    """Return the gradebook's format, or None if it is from before the format was kept in it."""
    file = gradebook_file(course)
    if file is None or file.exists():
        with engine_of(course).connect() as db:
            if sql.inspect(db).has_table(COURSE_FACTS.name):
                found: int | None = course_fact(db, "format")
                return found
            if sql.inspect(db).has_table(RESULTS.name):
                return None
    # An empty gradebook has no due dates and no manual marks, and would give other totals.
    name = f"The gradebook, {file}," if file else "The gradebook"
    raise CourseError(
        f"{name} is missing, or an empty one is in its place. It held the due dates and manual "
        f"marks. {_way_back(course)}"
    )


def _make_current(course: Course) -> None:
    """Check the format at every opening, as a restored backup may have an older one."""
    found = stored_format(course)
    if found != FORMAT:
        from autograde.course.migrations import migrate  # it imports most of the course

        refuse_newer(course.root, found or 0)
        migrate(course)


@contextlib.contextmanager
def _explaining_faults(course: Course) -> Iterator[None]:
    try:
        yield
    except sql.exc.DatabaseError as error:
        raise CourseError(
            f"The gradebook can't be used: {error.orig}. Marks already written are kept. Check "
            "that it is on a local disk with free space, and that no other program has it locked. "
            f"If it is damaged: {_way_back(course)}"
        ) from error


def _way_back(course: Course) -> str:
    newest = max(backups(course), default=None)
    restore = f"Copy the latest backup, {newest}, over it" if newest else "Put a good copy back"
    return restore + either(
        command=f"; or to start afresh, run `textcat init {course.root} --new-gradebook`.", desk="."
    )
