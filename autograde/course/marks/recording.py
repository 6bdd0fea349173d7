"""Write one submission's result into the gradebook, in one transaction.

This uses nbgrader's tables directly. Its `Gradebook` methods commit after every cell, which is
slow, and would leave half a mark behind a crash.
"""

from datetime import datetime
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from autograde.course.gradebook import (
    CELLS,
    COMMENTS,
    GRADES,
    INDEXES,
    NOTEBOOKS,
    RESULTS,
    STUDENTS,
    SUBMISSIONS,
)
from autograde.course.marks.history import GRADER, log_change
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

    def __init__(self, book: api.Gradebook, lesson: str, name: str) -> None:
        notebook = book.find_notebook(name, lesson)
        self.engine, self.notebook_id, self.assignment_id = (
            book.engine,
            notebook.id,
            notebook.assignment_id,
        )
        self.graded = {cell.name: cell.id for cell in notebook.grade_cells + notebook.task_cells}
        self.commented = {
            cell.name: cell.id for cell in notebook.solution_cells + notebook.task_cells
        }
        book.db.commit()
        for index in INDEXES:
            index.create(self.engine, checkfirst=True)

    def record(
        self,
        student: str,
        timestamp: datetime | None,
        fingerprint: str,
        result: NotebookResult,
        *,
        same_work: bool = False,
    ) -> None:
        with self.engine.begin() as db:
            ids = {"student": student, "assignment": self.assignment_id, "lesson": self.notebook_id}
            known = db.execute(WORK_SO_FAR, ids).first()
            notebook = self._submitted_notebook(db, student, timestamp, known)
            old = known if known and known.result else None
            grades, comments = (
                _rows(db, table, notebook) if known and known.notebook else {}
                for table in (GRADES, COMMENTS)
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
                db.execute(
                    NOTEBOOKS.update().where(NOTEBOOKS.c.id == notebook), {"flagged": flagged}
                )
            row = {
                "notebook_id": notebook,
                "fingerprint": "" if result.retry else fingerprint,
                "result": result.to_json(),
                "changed_answers": changed,
            }
            db.execute(
                RESULTS.update().where(RESULTS.c.notebook_id == notebook)
                if old
                else RESULTS.insert(),
                row,
            )

    def _submitted_notebook(
        self, db: sql.Connection, student: str, timestamp: datetime | None, known: Any
    ) -> str:
        """Its id, after adding whichever of its rows are not `known`."""
        if known is None:
            _add(db, STUDENTS, id=student)
        if submission := known and known.submission:
            # Also when there is none: the time of an earlier attempt must not make this one late.
            db.execute(SUBMISSIONS.update().filter_by(id=submission), {"timestamp": timestamp})
        else:
            whose = {"assignment_id": self.assignment_id, "student_id": student}
            submission = _add(db, SUBMISSIONS, timestamp=timestamp, **whose)
        notebook: str | None = known and known.notebook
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
        """Cells whose mark or comment a person gave to other work than the present one."""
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
                seen = _questioned(old.changed_answers[name])
            elif same_work or (
                not earlier.bases and _answer(earlier, name) == _answer(result, name)
            ):
                continue
            else:
                basis, text = earlier.bases.get(name), _answer(earlier, name)
                seen = {"score": grade.manual_score, "basis": basis, "answer": text}
            if not seen["basis"] or seen["basis"] != result.bases.get(name):
                changed[name] = seen
        return changed


def awaits_second_look(name: str, grade: Any, changed_answers: dict[str, Any]) -> bool:
    """Formgrader clears `needs_manual_grade` when the marker saves or resolves the mark."""
    if name not in changed_answers or not grade.needs_manual_grade:
        return False
    return bool(_questioned(changed_answers[name])["score"] == grade.manual_score)


def answer_marked(name: str, changed_answers: dict[str, Any]) -> str | None:
    """What a questioned mark was given for, if that is known."""
    answer: str | None = _questioned(changed_answers[name])["answer"]
    return answer


def keep_questioned(db: sql.Connection, notebook: str, name: str, score: float) -> None:
    """For a new score that nobody gave by looking at the new answer."""
    changed = db.scalar(sql.select(RESULTS.c.changed_answers).filter_by(notebook_id=notebook))
    changed[name] = _questioned(changed[name]) | {"score": score}
    db.execute(RESULTS.update().filter_by(notebook_id=notebook), {"changed_answers": changed})


def update_flag(db: sql.Connection, notebook: str, *, settled: str) -> None:
    """Formgrader's flag comes down with the last of the causes for which we raised it."""
    row = db.execute(RESULTS.select().filter_by(notebook_id=notebook)).first()
    if not row or not (row.result["reasons"] or row.changed_answers):
        return
    changed = {name: entry for name, entry in row.changed_answers.items() if name != settled}
    db.execute(RESULTS.update().filter_by(notebook_id=notebook), {"changed_answers": changed})
    grades = sql.select(GRADES, CELLS.c.name).join(CELLS, CELLS.c.id == GRADES.c.cell_id)
    open_still = any(
        awaits_second_look(grade.name, grade, changed)
        or (grade.needs_manual_grade and grade.name not in row.result["written"])
        for grade in db.execute(grades.where(GRADES.c.notebook_id == notebook))
    )
    db.execute(NOTEBOOKS.update().filter_by(id=notebook), {"flagged": open_still})


def _questioned(entry: Any) -> dict[str, Any]:
    """Format 1 stored the score alone."""
    return entry if isinstance(entry, dict) else {"score": entry, "basis": "", "answer": None}


def _answer(result: NotebookResult, name: str) -> str | None:
    return (result.written | {each.cell: each.answer for each in result.exercises}).get(name)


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
