"""Work that would grow with the square of the class, found without a large one."""

import contextlib
import re
import sqlite3
from datetime import datetime

import sqlalchemy as sql
from class_tools import LESSON, hand_in, solved
from lms_tools import saved

from autograde.actions.enrolling import set_groups
from autograde.actions.grade import grade_course
from autograde.course.gradebook import open_gradebook
from autograde.course.marks.current import read_marks
from autograde.reports.writing import write_pages

GROWING = "student|submitted_assignment|submitted_notebook|grade|comment"
GROWING += "|textcat_result|textcat_attempt|textcat_shown"


@contextlib.contextmanager
def statements_run():
    seen = {}

    def note(db, cursor, statement, values, context, many):
        if re.match("SELECT|UPDATE|DELETE", statement):
            seen[statement] = values[0] if many else values

    sql.event.listen(sql.Engine, "before_cursor_execute", note)
    try:
        yield seen
    finally:
        sql.event.remove(sql.Engine, "before_cursor_execute", note)


def test_no_query_reads_the_whole_class_for_each_student(empty_course):
    for student in ("ann", "bob", "cy"):
        hand_in(empty_course, student, solved())
    (empty_course.path("submitted", "cy", LESSON) / "timestamp.txt").write_text("2026-02-01 12:00")
    with open_gradebook(empty_course) as book:
        book.update_or_create_assignment(LESSON, duedate=datetime(2026, 1, 1))
    set_groups(empty_course, LESSON, saved(empty_course, "student,group\nann,Owls\nbob,Owls\n"))
    with statements_run() as seen:
        grade_course(empty_course)
        grade_course(empty_course, force=True)
        write_pages(empty_course, read_marks(empty_course))
    assert len(seen) > 20
    with contextlib.closing(sqlite3.connect(empty_course.root / "gradebook.db")) as db:
        for statement, values in seen.items():
            _, *inner = (row[3] for row in db.execute(f"EXPLAIN QUERY PLAN {statement}", values))
            assert not [step for step in inner if re.match(rf"SCAN ({GROWING})\b", step)], statement
