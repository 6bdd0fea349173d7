"""Formgrader beside the desk: its changes are logged, and its figures agree with the export."""

import contextlib
import json
import re
from collections.abc import Iterator
from html import escape, unescape
from typing import Any

import sqlalchemy as sql
from nbgrader.server_extensions.formgrader import apihandlers, handlers
from tornado import web

from autograde.common.errors import CourseError
from autograde.course.changing import markers_save
from autograde.course.gradebook import transaction
from autograde.course.marks.by_hand import MarkedAnswer, log_marking, read_answer
from autograde.course.marks.questioned import update_flag
from autograde.course.tables import COMMENTS, GRADES
from autograde.desk.handler import Desk, marker_of
from autograde.reports.prose import markdown

# Its Edit dialog moves a date by the summer's hour, and its Add dialogs overwrite what is there.
HIDDEN = "<style>tr:has(> td > a[onclick^=create]), {} {{ display: none }}</style>"
NOTE = (
    '<p class="alert alert-info">Due dates, and whether a mark is final, are in '
    '<a href="{}/desk">the desk</a>. Students’ totals are after any late penalty.</p>'
)
MATHJAX = re.compile(r'<script src="https://[^"]*mathjax[^"]*">\s*</script>')
PROSE = re.compile(r'<div class="[^"]*text_cell_render[^"]*">.*?</div>', re.DOTALL)
# Code and tags are passed over. nbconvert has escaped any < or > inside an attribute.
FORMULA = re.compile(r"<(code|pre)\b.*?</\1>|<[^>]*>|(\$\$[^$<]+\$\$|\$[^$<]+\$)", re.DOTALL)
TOTALS = (
    *("Submission", "SubmissionCollection", "SubmittedNotebookCollection", "Student"),
    *("StudentCollection", "StudentSubmissionCollection", "StudentNotebookSubmissionCollection"),
)


def routes() -> Iterator[tuple[str, type]]:
    """Yield the routes of Formgrader's that we replace."""
    ours = {
        "GradeHandler": LoggedGrade,
        "CommentHandler": LoggedComment,
        "AssignmentHandler": FixedAssignment,
    }
    for path, handler in apihandlers.default_handlers:
        if handler.__name__ in ours:
            yield path, ours[handler.__name__]
        elif handler.__name__.removesuffix("Handler") in TOTALS:
            yield path, type(handler.__name__, (_LessPenalties, handler), {})
    for path, handler, *_ in handlers.default_handlers:
        if handler.__name__.startswith(("Manage", "Gradebook", "SubmissionHandler")):
            yield path, type(handler.__name__, (_Page, handler), {})


class _Ours(apihandlers.BaseApiHandler):
    def initialize(self, desk: Desk) -> None:
        self.desk = desk


class _Page(_Ours):
    def write(self, page: Any) -> None:
        edit = "td.edit *" if isinstance(self, handlers.ManageAssignmentsHandler) else "none"
        page = MATHJAX.sub("", page).replace("</head>", HIDDEN.format(edit) + "</head>", 1)
        if isinstance(self, handlers.SubmissionHandler):
            page = PROSE.sub(lambda cell: FORMULA.sub(_typeset, cell[0]), page)
        else:
            table = '<table class="table table-hover">'
            page = page.replace(table, NOTE.format(escape(self.base_url)) + table, 1)
        super().write(page)


def _typeset(found: re.Match[str]) -> str:
    """As MathML, which needs no script."""
    math = found[2] and re.search(r"<math.*</math>", markdown(unescape(found[2])), re.DOTALL)
    return math[0] if math else found[0]


class _LessPenalties(_Ours):
    def write(self, content: Any) -> None:
        if self.get_status() == 200:
            data = json.loads(content)
            with contextlib.suppress(CourseError):  # the desk will say what is wrong
                self.take_penalties(data if isinstance(data, list) else [data])
            content = json.dumps(data)
        super().write(content)

    def take_penalties(self, rows: list[dict[str, Any]]) -> None:
        """Take the late penalties off rows. Each is a student, a submission or a notebook."""
        lessons = {now.lesson.id: now for now in self.desk.now.everything()}
        late = [mark for now in lessons.values() for mark in now.marks if mark.late_penalty]
        of_notebooks = "Notebook" in type(self).__name__
        for row in rows:
            lesson = row.get("name")
            if of_notebooks:
                lesson = self.path_args["Student" in type(self).__name__]
                if lesson not in lessons or len(lessons[lesson].lesson.notebooks) > 1:
                    continue  # the penalty is on the whole
            student = row.get("student", row["id"])
            theirs = (m for m in late if m.student.id == student and lesson in (None, m.lesson))
            if row["score"]:
                row["score"] = round(row["score"] - sum(mark.late_penalty for mark in theirs), 2)


class FixedAssignment(_Ours, apihandlers.AssignmentHandler):
    @web.authenticated
    def put(self, id: str) -> None:
        raise web.HTTPError(409, "Set dates in the desk, and add a lesson with `textcat new`.")


class _Logged(_Ours):
    def answers(self, grades: Any) -> list[MarkedAnswer]:
        with transaction(self.desk.now.course()) as db:
            ids = db.scalars(sql.select(GRADES.c.id).where(grades)).all()
            return [read_answer(db, id) for id in ids]

    def log_changes(self, before: list[MarkedAnswer], *, settles: bool) -> None:
        with markers_save(self.desk.now.course(), marker_of(self)) as edit:
            for answer in before:
                after = read_answer(edit.db, answer.grade).marking
                if after != answer.marking or (settles and answer.questioned):
                    log_marking(edit.db, answer, after, edit.who, "In Formgrader.")
                if settles:
                    update_flag(edit.db, answer.notebook, settled=answer.name)


class LoggedGrade(_Logged, apihandlers.GradeHandler):
    @web.authenticated
    def put(self, id: str) -> None:
        before = self.answers(GRADES.c.id == id)
        super().put(id)
        self.log_changes(before, settles=True)


class LoggedComment(_Logged, apihandlers.CommentHandler):
    @web.authenticated
    def put(self, id: str) -> None:
        notebook = sql.select(COMMENTS.c.notebook_id).filter_by(id=id)
        before = self.answers(GRADES.c.notebook_id.in_(notebook))
        super().put(id)
        self.log_changes(before, settles=False)
