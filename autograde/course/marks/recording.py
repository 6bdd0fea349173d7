"""Write one submission's result into the gradebook, inside the caller's transaction.

This uses nbgrader's tables directly. Its `Gradebook` methods commit after every cell, which is
slow, and would leave half a mark behind a crash.
"""

from datetime import datetime
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from autograde.course.history import GRADER, log_change
from autograde.course.marks.known_cells import KnownNotebook
from autograde.course.marks.questioned import as_marked, awaits_second_look
from autograde.course.tables import (
    COMMENTS,
    GRADES,
    NOTEBOOKS,
    RESULTS,
    STUDENTS,
    SUBMISSIONS,
)
from autograde.grading.result import NotebookResult

# What the gradebook has of one student's work on one lesson: as many of its rows as exist.
WORK_SO_FAR = (
    sql.select(SUBMISSIONS.c.id.label("submission"), NOTEBOOKS.c.id.label("notebook"), RESULTS)
    .select_from(STUDENTS)
    .outerjoin(
        SUBMISSIONS,
        (SUBMISSIONS.c.student_id == STUDENTS.c.id)
        & (SUBMISSIONS.c.assignment_id == sql.bindparam("assignment")),
    )
    .outerjoin(
        NOTEBOOKS,
        (NOTEBOOKS.c.assignment_id == SUBMISSIONS.c.id)
        & (NOTEBOOKS.c.notebook_id == sql.bindparam("lesson")),
    )
    .outerjoin(RESULTS, RESULTS.c.notebook_id == NOTEBOOKS.c.id)
    .where(STUDENTS.c.id == sql.bindparam("student"))
)


class Recorder:
    """Writes the results of one notebook of a lesson."""

    def __init__(self, notebook: KnownNotebook) -> None:
        self.notebook_id, self.assignment_id = notebook.id, notebook.assignment
        self.graded = {name: id for id, (name, _) in notebook.graded.items()}
        self.points = dict(notebook.graded.values())
        self.commented = {name: id for id, name in notebook.commented.items()}

    def record(
        self,
        db: sql.Connection,
        student: str,
        timestamp: datetime | None,
        fingerprint: str,
        result: NotebookResult,
        *,
        same_work: bool = False,
    ) -> None:
        ids = {"student": student, "assignment": self.assignment_id, "lesson": self.notebook_id}
        known = db.execute(WORK_SO_FAR, ids).one()
        notebook = self._submitted_notebook(db, student, timestamp, known)
        old = known if known.result else None
        grades, comments = (
            _rows(db, table, notebook) if known.notebook else {} for table in (GRADES, COMMENTS)
        )
        changed = self._changed_answers(old, result, grades, comments, same_work)
        scores = result.scores
        new_grades, held = {}, False
        for name, cell in self.graded.items():
            marked = cell in grades and grades[cell].manual_score is not None
            waiting = name in changed or (scores.get(name) is None and not marked)
            new_grades[cell] = {"auto_score": scores.get(name), "needs_manual_grade": waiting}
            held |= waiting and name not in result.written
            if old and cell in grades:
                was, now = (
                    {"automatic mark": s} for s in (grades[cell].auto_score, scores.get(name))
                )
                log_change(db, grades[cell].id, GRADER, was, now)
        blank = {name for name, text in result.written.items() if text is None}
        blank |= {
            id for e in result.exercises if e.state == "not attempted" for id in e.answer_cells
        }
        new_comments = {
            cell: {"auto_comment": "No response." if name in blank else None}
            for name, cell in self.commented.items()
        }
        _save(db, GRADES, notebook, grades, new_grades)
        _save(db, COMMENTS, notebook, comments, new_comments)
        # A flag that the marker raised stays up; one that we raised goes when its cause does.
        was_ours = old is not None and bool(old.result["reasons"] or old.changed_answers)
        if (flagged := bool((result.reasons and held) or changed)) or was_ours:
            db.execute(NOTEBOOKS.update().where(NOTEBOOKS.c.id == notebook), {"flagged": flagged})
        row = {
            "notebook_id": notebook,
            "fingerprint": "" if result.retry else fingerprint,
            "result": result.to_json(),
            "changed_answers": changed,
        }
        db.execute(
            RESULTS.update().where(RESULTS.c.notebook_id == notebook) if old else RESULTS.insert(),
            row,
        )

    def _submitted_notebook(
        self, db: sql.Connection, student: str, timestamp: datetime | None, known: Any
    ) -> str:
        """Return its id, after adding whichever of its rows are not `known`."""
        submission = known.submission
        if submission:
            # Also when there is none: the time of an earlier attempt must not make this one late.
            db.execute(SUBMISSIONS.update().filter_by(id=submission), {"timestamp": timestamp})
        else:
            whose = {"assignment_id": self.assignment_id, "student_id": student}
            submission = _add(db, SUBMISSIONS, timestamp=timestamp, **whose)
        notebook: str | None = known.notebook
        return notebook or _add(
            db, NOTEBOOKS, assignment_id=submission, notebook_id=self.notebook_id
        )

    def _changed_answers(
        self,
        old: Any,
        result: NotebookResult,
        grades: dict[str, Any],
        comments: dict[str, Any],
        same_work: bool,
    ) -> dict[str, Any]:
        """Find the cells whose mark or comment a person gave for something that has changed."""
        if old is None:
            return {}
        earlier, changed = NotebookResult.from_json(old.result), {}
        for name, cell in self.graded.items():
            if (grade := grades.get(cell)) is None:
                continue
            places = {*earlier.comment_cells(name), *result.comment_cells(name)}
            said = (comments.get(self.commented.get(place, "")) for place in places)
            commented = any(comment and comment.manual_comment for comment in said)
            if grade.manual_score is None and not grade.extra_credit and not commented:
                continue
            if awaits_second_look(name, grade, old.changed_answers):
                seen = old.changed_answers[name]
            elif same_work:
                continue
            else:
                seen = as_marked(earlier, name, grade)
            same_answer = seen["basis"] and seen["basis"] == result.bases.get(name)
            if not same_answer or seen.get("points", self.points[name]) != self.points[name]:
                changed[name] = seen
        return changed


def _add(db: sql.Connection, table: sql.Table, **values: Any) -> str:
    db.execute(table.insert(), row := {"id": api.new_uuid(), **values})
    return str(row["id"])


def _rows(db: sql.Connection, table: sql.Table, notebook: str) -> dict[str, Any]:
    return {row.cell_id: row for row in db.execute(table.select().filter_by(notebook_id=notebook))}


def _save(
    db: sql.Connection, table: sql.Table, notebook: str, old: dict[str, Any], new: dict[str, Any]
) -> None:
    added = [
        {"cell_id": c, "notebook_id": notebook, **row} for c, row in new.items() if c not in old
    ]
    kept = [{"row": old[cell].id, **row} for cell, row in new.items() if cell in old]
    if added:
        db.execute(table.insert(), added)
    if kept:
        db.execute(table.update().where(table.c.id == sql.bindparam("row")), kept)
