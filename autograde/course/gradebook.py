"""nbgrader's gradebook, with tables of ours for what it has no place for."""

import contextlib
import logging
import os
import sysconfig
from collections.abc import Iterator

import sqlalchemy as sql
from nbgrader import api

from autograde.course.folder import Course
from autograde.grading.errors import CourseError

QUIET = logging.getLogger("textcat.nbgrader")  # for nbgrader's own steps
QUIET.setLevel(logging.ERROR)

STUDENTS, SUBMISSIONS, NOTEBOOKS, GRADES, COMMENTS = (
    table.__table__
    for table in (
        api.Student,
        api.SubmittedAssignment,
        api.SubmittedNotebook,
        api.Grade,
        api.Comment,
    )
)
# Without these, finding one notebook's marks means reading those of the whole course.
INDEXES = [sql.Index(f"textcat_{t.name}_notebook", t.c.notebook_id) for t in (GRADES, COMMENTS)]
# In the same database as the marks, so that one transaction writes both.
RESULTS = sql.Table(
    "textcat_result",
    sql.MetaData(),
    sql.Column("notebook_id", sql.String(32), primary_key=True),  # a submitted_notebook.id
    sql.Column("fingerprint", sql.String(64), nullable=False),
    sql.Column("result", sql.JSON, nullable=False),
    # Cell id -> the manual score that it had when its answer changed.
    sql.Column("changed_answers", sql.JSON, nullable=False),
)
# nbgrader keeps an extension on the submission, so has no place for one granted beforehand.
EXTENSIONS = sql.Table(
    "textcat_extension",
    RESULTS.metadata,
    sql.Column("lesson", sql.String(128), primary_key=True),
    sql.Column("student_id", sql.String(128), primary_key=True),
    sql.Column("until", sql.DateTime, nullable=False),  # UTC
)


@contextlib.contextmanager
def open_gradebook(course: Course) -> Iterator[api.Gradebook]:
    # nbgrader runs `alembic` by name to make a gradebook, even if the environment isn't activated.
    scripts = sysconfig.get_path("scripts")
    if scripts not in os.environ.get("PATH", "").split(os.pathsep):
        os.environ["PATH"] = os.pathsep.join([scripts, os.environ.get("PATH", "")])
    try:
        with api.Gradebook(
            course.directory.db_url, course.directory.course_id or "default_course"
        ) as book:
            RESULTS.metadata.create_all(book.engine)
            yield book
    except sql.exc.DatabaseError as error:
        raise CourseError(
            f"The gradebook can't be used: {error.orig}. Marks already written are kept. Check "
            "that it is on a local disk with free space, and that no other program has it locked."
        ) from error
