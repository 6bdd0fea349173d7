"""nbgrader's gradebook, with tables of ours for what it has no place for."""

import contextlib
import functools
import logging
from collections.abc import Iterator

import sqlalchemy as sql
from nbgrader import api, dbutil

from autograde.common.errors import CourseError
from autograde.course.backups import backups, gradebook_file
from autograde.course.folder import Course

QUIET = logging.getLogger("textcat.nbgrader")  # for nbgrader's own steps
QUIET.setLevel(logging.ERROR)

STUDENTS, SUBMISSIONS, NOTEBOOKS, GRADES, COMMENTS, CELLS = (
    table.__table__
    for table in (
        api.Student,
        api.SubmittedAssignment,
        api.SubmittedNotebook,
        api.Grade,
        api.Comment,
        api.BaseCell,
    )
)
# Without these, finding one student's notebook or its marks means reading the whole course's.
INDEXES = [
    *(sql.Index(f"textcat_{t.name}_notebook", t.c.notebook_id) for t in (GRADES, COMMENTS)),
    sql.Index("textcat_notebook_submission", NOTEBOOKS.c.assignment_id),
]
# In the same database as the marks, so that one transaction writes both.
RESULTS = sql.Table(
    "textcat_result",
    sql.MetaData(),
    sql.Column("notebook_id", sql.String(32), primary_key=True),  # a submitted_notebook.id
    sql.Column("fingerprint", sql.String(64), nullable=False),
    sql.Column("result", sql.JSON, nullable=False),
    # By cell, where the answer changed after a person saw it: the score, and what it was for.
    sql.Column("changed_answers", sql.JSON, nullable=False),
)
# Their details are a groups.Membership, and a groups.Adjustment.
MEMBERS, ADJUSTMENTS = (
    sql.Table(
        name,
        RESULTS.metadata,
        sql.Column("lesson", sql.String(128), primary_key=True),
        sql.Column("student_id", sql.String(128), primary_key=True),
        sql.Column("details", sql.JSON, nullable=False),
    )
    for name in ("textcat_group_member", "textcat_adjustment")
)
# nbgrader keeps an extension on the submission, so has no place for one granted beforehand.
EXTENSIONS = sql.Table(
    "textcat_extension",
    RESULTS.metadata,
    sql.Column("lesson", sql.String(128), primary_key=True),
    sql.Column("student_id", sql.String(128), primary_key=True),
    sql.Column("until", sql.DateTime, nullable=False),  # UTC
)
# A question's rubric, once it has been used or changed. Until then it is the master's.
RUBRICS = sql.Table(
    "textcat_rubric",
    RESULTS.metadata,
    sql.Column("cell_id", sql.String(32), primary_key=True),
    sql.Column("entries", sql.JSON, nullable=False),  # each item's id, text and worth
)
# How a mark was made up. It holds only while `score` is still the grade's manual score.
TICKS = sql.Table(
    "textcat_ticks",
    RESULTS.metadata,
    sql.Column("grade_id", sql.String(32), primary_key=True),
    sql.Column("ticked", sql.JSON, nullable=False),  # items' ids
    sql.Column("adjustment", sql.Float, nullable=False),
    sql.Column("score", sql.Float, nullable=False),
)
HISTORY = sql.Table(
    "textcat_history",
    RESULTS.metadata,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("grade_id", sql.String(32), nullable=False, index=True),
    sql.Column("at", sql.DateTime, nullable=False),  # UTC
    sql.Column("who", sql.String(128), nullable=False),
    sql.Column("was", sql.JSON, nullable=False),  # of what changed: its name, and its value
    sql.Column("became", sql.JSON, nullable=False),
    sql.Column("reason", sql.Text, nullable=False),
)


@contextlib.contextmanager
def open_gradebook(course: Course, *, may_be_new: bool = False) -> Iterator[api.Gradebook]:
    with _explaining_faults(course):
        if may_be_new or not (course.private / "course.json").exists():
            _start_if_empty(course)
        else:
            _require_our_tables(course)
        with api.Gradebook(
            course.directory.db_url, course.directory.course_id or "default_course"
        ) as book:
            RESULTS.metadata.create_all(book.engine)
            yield book


@contextlib.contextmanager
def transaction(course: Course) -> Iterator[sql.Connection]:
    """Far quicker than opening the gradebook, which must have been done once before."""
    with _explaining_faults(course):
        if (file := gradebook_file(course)) and not file.exists():
            _require_our_tables(course)
        with _engine(course.directory.db_url).begin() as db:
            yield db


@functools.cache
def _engine(address: str) -> sql.Engine:
    return sql.create_engine(address, poolclass=sql.NullPool)  # the file may be restored meanwhile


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


def _start_if_empty(course: Course) -> None:
    """nbgrader would run the program `alembic` for this, which is slow and may not be found."""
    from alembic.runtime.migration import MigrationContext
    from alembic.script import ScriptDirectory

    with _engine(course.directory.db_url).begin() as db:
        if not sql.inspect(db).get_table_names():
            MigrationContext.configure(db).stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")


def _require_our_tables(course: Course) -> None:
    """An empty gradebook has no due dates and no manual marks, and would give other totals."""
    file, engine = gradebook_file(course), _engine(course.directory.db_url)
    if (file is None or file.exists()) and sql.inspect(engine).has_table(RESULTS.name):
        return
    raise CourseError(
        f"The gradebook{f', {file},' * bool(file)} is missing, or an empty one is in its place. "
        f"It held the due dates and manual marks. {_way_back(course)}"
    )


def _way_back(course: Course) -> str:
    newest = max(backups(course), default=None)
    restore = f"Copy the latest backup, {newest}, over it" if newest else "Put a good copy back"
    return f"{restore}; or to start afresh, run `textcat init {course.root} --new-gradebook`."
