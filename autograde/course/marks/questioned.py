"""Flag a person's mark for review when the answer or the points that it was given for change.

A result's `changed_answers` has an entry for each flagged cell: the `score` at the time, the
`basis` and text of the `answer` that was marked, and the `points` if those have changed. It has
`ungradable` if the mark was given for work in which the grader could find no such answer.
"""

from typing import Any

import sqlalchemy as sql

from autograde.course.tables import CELLS, GRADES, NOTEBOOKS, RESULTS
from autograde.grading.result import NotebookResult


def awaits_second_look(name: str, grade: Any, changed_answers: dict[str, Any]) -> bool:
    """Say whether a mark is still flagged. Formgrader clears `needs_manual_grade` on a save."""
    if name not in changed_answers or not grade.needs_manual_grade:
        return False
    return bool(changed_answers[name]["score"] == grade.manual_score)


def as_marked(result: NotebookResult, name: str, grade: Any) -> dict[str, Any]:
    """Return an entry that says what a mark was given for."""
    answers = result.written | {each.cell: each.answer for each in result.exercises}
    entry = {
        "score": grade.manual_score,
        "basis": result.bases.get(name),
        "answer": answers.get(name),
    }
    if result.reasons and not result.exercises and not answers.get(name):
        entry["ungradable"] = True
    return entry


def question_for_points(db: sql.Connection, cell: str, name: str, old_points: float) -> None:
    """Flag every mark that a person gave in a cell whose points are about to change."""
    marked = (
        sql.select(GRADES, RESULTS.c.result, RESULTS.c.changed_answers)
        .join(RESULTS, RESULTS.c.notebook_id == GRADES.c.notebook_id)
        .where(GRADES.c.cell_id == cell, GRADES.c.manual_score != 0)
    )
    for row in db.execute(marked).all():
        changed = row.changed_answers
        if not awaits_second_look(name, row, changed):
            changed[name] = as_marked(NotebookResult.from_json(row.result), name, row)
        changed[name].setdefault("points", old_points)
        _store(db, row.notebook_id, changed)
        db.execute(GRADES.update().filter_by(id=row.id), {"needs_manual_grade": True})


def keep_questioned(db: sql.Connection, notebook: str, name: str, score: float) -> None:
    """Keep a flag up for a new score that nobody gave by looking at the new answer."""
    changed = db.scalar(sql.select(RESULTS.c.changed_answers).filter_by(notebook_id=notebook))
    changed[name]["score"] = score
    _store(db, notebook, changed)


def update_flag(db: sql.Connection, notebook: str, *, settled: str) -> None:
    """Lower Formgrader's flag once the last of the causes for which we raised it is settled."""
    row = db.execute(RESULTS.select().filter_by(notebook_id=notebook)).first()
    if not row or not (row.result["reasons"] or row.changed_answers):
        return
    changed = {name: entry for name, entry in row.changed_answers.items() if name != settled}
    _store(db, notebook, changed)
    grades = sql.select(GRADES, CELLS.c.name).join(CELLS, CELLS.c.id == GRADES.c.cell_id)
    open_still = any(
        awaits_second_look(grade.name, grade, changed)
        or (grade.needs_manual_grade and grade.name not in row.result["written"])
        for grade in db.execute(grades.where(GRADES.c.notebook_id == notebook))
    )
    db.execute(NOTEBOOKS.update().filter_by(id=notebook), {"flagged": open_still})


def _store(db: sql.Connection, notebook: str, changed: dict[str, Any]) -> None:
    db.execute(RESULTS.update().filter_by(notebook_id=notebook), {"changed_answers": changed})
