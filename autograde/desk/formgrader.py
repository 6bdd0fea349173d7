"""Formgrader's two ways to change a mark, with a line in the history for each change."""

from typing import Any

import sqlalchemy as sql
from nbgrader.server_extensions.formgrader import apihandlers
from tornado import web

from autograde.course.gradebook import COMMENTS, GRADES, transaction
from autograde.course.marking import MarkedAnswer, log_marking, read_answer
from autograde.course.recording import update_flag
from autograde.desk.handler import Desk, marker_of


class _Logged(apihandlers.BaseApiHandler):
    def initialize(self, desk: Desk) -> None:
        self.desk = desk

    def answers(self, grades: Any) -> list[MarkedAnswer]:
        with transaction(self.desk.now.course()) as db:
            ids = db.scalars(sql.select(GRADES.c.id).where(grades)).all()
            return [read_answer(db, id) for id in ids]

    def log_changes(self, before: list[MarkedAnswer], *, settles: bool) -> None:
        with transaction(self.desk.now.course()) as db:
            for answer in before:
                after = read_answer(db, answer.grade).marking
                if after != answer.marking or (settles and answer.questioned):
                    log_marking(db, answer, after, marker_of(self), "In Formgrader.")
                if settles:
                    update_flag(db, answer.notebook, settled=answer.name)


class Grade(_Logged, apihandlers.GradeHandler):
    @web.authenticated
    def put(self, id: str) -> None:
        before = self.answers(GRADES.c.id == id)
        super().put(id)
        self.log_changes(before, settles=True)


class Comment(_Logged, apihandlers.CommentHandler):
    @web.authenticated
    def put(self, id: str) -> None:
        notebook = sql.select(COMMENTS.c.notebook_id).filter_by(id=id)
        before = self.answers(GRADES.c.notebook_id.in_(notebook))
        super().put(id)
        self.log_changes(before, settles=False)
