"""Define the gradebook's tables: nbgrader's own, and ours for what it has no place for.

All are in one database, so that one transaction writes a fact and its history, and one file is a
whole backup. Every time is UTC.
"""

from typing import Any

import sqlalchemy as sql
from nbgrader import api

STUDENTS = api.Student.__table__
ASSIGNMENTS = api.Assignment.__table__
MASTERS = api.Notebook.__table__
CELLS = api.BaseCell.__table__
TESTS = api.GradeCell.__table__
TASKS = api.TaskCell.__table__
SOLUTIONS = api.SolutionCell.__table__
SUBMISSIONS = api.SubmittedAssignment.__table__
NOTEBOOKS = api.SubmittedNotebook.__table__
GRADES = api.Grade.__table__
COMMENTS = api.Comment.__table__
# Without these, finding one student's notebook or its marks means reading the whole course's.
INDEXES = [
    sql.Index("textcat_grade_notebook", GRADES.c.notebook_id),
    sql.Index("textcat_comment_notebook", COMMENTS.c.notebook_id),
    sql.Index("textcat_notebook_submission", NOTEBOOKS.c.assignment_id),
]

OURS = sql.MetaData()


def _by_student(name: str, *columns: sql.Column[Any]) -> sql.Table:
    """Define a table of facts about one student in one lesson."""
    return sql.Table(
        name,
        OURS,
        sql.Column("lesson", sql.String(128), primary_key=True),
        sql.Column("student_id", sql.String(128), primary_key=True),
        *columns,
    )


COURSE_FACTS = sql.Table(
    "textcat_course",
    OURS,
    sql.Column("name", sql.String(32), primary_key=True),  # such as "format" or "lms_zone"
    sql.Column("value", sql.JSON, nullable=False),
)
LESSON_FACTS = sql.Table(
    "textcat_lesson",
    OURS,
    sql.Column("lesson", sql.String(128), primary_key=True),
    sql.Column("released", sql.DateTime),
    sql.Column("released_version", sql.String(64)),  # its `visible_version` at that time
    sql.Column("wording", sql.JSON),  # by notebook: the digest of each text that it has had
    sql.Column("by_groups", sql.Boolean),  # its Moodle folders are named after groups
)

# ---- People

# Anyone in nbgrader's table of students who has no row here is a student.
ROLES = sql.Table(
    "textcat_role",
    OURS,
    sql.Column("student_id", sql.String(128), primary_key=True),
    sql.Column("role", sql.String(16), nullable=False),
)
OUTSIDE_IDS = sql.Table(
    "textcat_outside_id",
    OURS,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("scope", sql.String(160), nullable=False),  # as "canvas" or "moodle/01_entropy"
    sql.Column("key", sql.String(256), nullable=False),
    sql.Column("student_id", sql.String(128), nullable=False),
)
MEMBERS = _by_student("textcat_group_member", sql.Column("details", sql.JSON, nullable=False))
# nbgrader keeps an extension on the submission, so has no place for one granted beforehand.
EXTENSIONS = _by_student("textcat_extension", sql.Column("until", sql.DateTime, nullable=False))

# ---- Work. `work.attempts` explains the columns.

ATTEMPTS = _by_student(
    "textcat_attempt",
    sql.Column("number", sql.Integer, primary_key=True, autoincrement=False),
    sql.Column("digest", sql.String(32), nullable=False),
    sql.Column("folder", sql.String(32), nullable=False),
    sql.Column("route", sql.String(32), nullable=False),
    sql.Column("seen_at", sql.DateTime, nullable=False),
    sql.Column("time", sql.DateTime),
    sql.Column("time_source", sql.String(16), nullable=False),
    sql.Column("stamp", sql.String(40), nullable=False),
    sql.Column("secret", sql.Text, nullable=False),
    sql.Column("reply_to", sql.Text, nullable=False),
    sql.Column("problem", sql.JSON),
    sql.Column("collect", sql.Integer),
    sql.Column("state", sql.String(16), nullable=False),
    sql.Column("removed_with", sql.Integer),
    sql.Column("chosen_over", sql.Integer),
    sql.Column("best_score", sql.Float),
    sql.Column("scored_by", sql.String(16), nullable=False),
)
SHOWN = _by_student(
    "textcat_shown",
    sql.Column("number", sql.Integer, nullable=False),
    sql.Column("stamps", sql.String(16), nullable=False),
    sql.Column("time", sql.DateTime),
    sql.Column("moving", sql.Boolean, nullable=False),
)
COLLECTS = sql.Table(
    "textcat_collect",
    OURS,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("lesson", sql.String(128), nullable=False),
    sql.Column("route", sql.String(32), nullable=False),
    sql.Column("at", sql.DateTime, nullable=False),
    sql.Column("changes", sql.JSON, nullable=False),  # each row that it changed, before and after
    sql.Column("undone", sql.Boolean, nullable=False),
)

# ---- Marks

RESULTS = sql.Table(
    "textcat_result",
    OURS,
    sql.Column("notebook_id", sql.String(32), primary_key=True),  # a submitted_notebook.id
    sql.Column("fingerprint", sql.String(64), nullable=False),
    sql.Column("result", sql.JSON, nullable=False),
    # By cell, where something changed after a person marked it: the score, and what it was for.
    sql.Column("changed_answers", sql.JSON, nullable=False),
)
ADJUSTMENTS = _by_student("textcat_adjustment", sql.Column("details", sql.JSON, nullable=False))
EXCUSALS = _by_student("textcat_excusal", sql.Column("reason", sql.Text, nullable=False))
RETURNS = _by_student("textcat_return", sql.Column("gist", sql.String(16), nullable=False))
# A question's rubric, once it has been used or changed. Until then it is the master's.
RUBRICS = sql.Table(
    "textcat_rubric",
    OURS,
    sql.Column("cell_id", sql.String(32), primary_key=True),
    sql.Column("entries", sql.JSON, nullable=False),  # each item's id, text and worth
)
# How a mark was made up. It holds only while `score` is still the grade's manual score.
TICKS = sql.Table(
    "textcat_ticks",
    OURS,
    sql.Column("grade_id", sql.String(32), primary_key=True),
    sql.Column("ticked", sql.JSON, nullable=False),  # items' ids
    sql.Column("adjustment", sql.Float, nullable=False),
    sql.Column("score", sql.Float, nullable=False),
)
HISTORY = sql.Table(
    "textcat_history",
    OURS,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("grade_id", sql.String(32), nullable=False, index=True),  # or a `history.subject`
    sql.Column("at", sql.DateTime, nullable=False),
    sql.Column("who", sql.String(128), nullable=False),
    sql.Column("was", sql.JSON, nullable=False),  # of what changed: its name, and its value
    sql.Column("became", sql.JSON, nullable=False),
    sql.Column("reason", sql.Text, nullable=False),
)


def put_row(db: sql.Connection, table: sql.Table, key: dict[str, Any], **values: Any) -> None:
    """Set `values` in the row that has `key`, and add the row if there is none."""
    if not db.execute(table.update().filter_by(**key), values).rowcount:
        db.execute(table.insert(), key | values)


def course_fact(db: sql.Connection, name: str) -> Any:
    return db.scalar(sql.select(COURSE_FACTS.c.value).filter_by(name=name))


def lesson_fact(db: sql.Connection, lesson: str, name: str) -> Any:
    return db.scalar(sql.select(LESSON_FACTS.c[name]).filter_by(lesson=lesson))
