"""Read the marks that the gradebook holds for a lesson, whether or not they still stand."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import sqlalchemy as sql

from autograde.authoring.lesson import Lesson
from autograde.course.marks.known_cells import KnownNotebook
from autograde.course.marks.mark import CellMark, part_id
from autograde.course.marks.questioned import awaits_second_look
from autograde.course.marks.rubric import earned_items
from autograde.course.marks.settle import Recorded
from autograde.course.tables import (
    ASSIGNMENTS,
    CELLS,
    COMMENTS,
    GRADES,
    MASTERS,
    NOTEBOOKS,
    RESULTS,
    SUBMISSIONS,
)
from autograde.grading.result import REMARKS, NotebookResult

AT_ONCE = 500  # submissions whose rows are in memory


class _Grade(NamedTuple):
    """A row of nbgrader's grades. Its fields are much quicker to read than a database row's."""

    id: str
    notebook_id: str
    cell_id: str
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    needs_manual_grade: bool


def recorded_marks(
    db: sql.Connection,
    lesson: Lesson,
    notebooks: list[KnownNotebook],
    *,
    answers: bool,
    rubric: bool,
    only: set[str] | None = None,
) -> dict[str, Recorded]:
    """Return the marks of every student, or of `only` some, by student.

    `rubric` adds the rubric items that each answer earned.
    """
    by_student = defaultdict[str, dict[str, Recorded]](dict)
    for notebook in notebooks:
        for student, recorded in _of_notebook(db, notebook, answers, rubric, only):
            by_student[student][notebook.name] = recorded
    if len(lesson.notebooks) > 1:
        return {id: _joined(parts, len(lesson.notebooks)) for id, parts in by_student.items()}
    return {id: next(iter(parts.values())) for id, parts in by_student.items()}


def recorded_fingerprints(db: sql.Connection, notebooks: list[KnownNotebook]) -> dict[str, str]:
    """Return, by student, what their marks were given for. This is much quicker than the marks."""
    query = (
        sql.select(SUBMISSIONS.c.student_id, RESULTS.c.fingerprint)
        .join(NOTEBOOKS, NOTEBOOKS.c.assignment_id == SUBMISSIONS.c.id)
        .join(RESULTS, RESULTS.c.notebook_id == NOTEBOOKS.c.id)
        .where(NOTEBOOKS.c.notebook_id.in_([notebook.id for notebook in notebooks]))
    )
    found = defaultdict(list)
    for student, fingerprint in db.execute(query):
        found[student].append(fingerprint)
    return {id: _common(fingerprints, len(notebooks)) for id, fingerprints in found.items()}


def parts_by_grade(db: sql.Connection, lesson: Lesson, students: set[str]) -> dict[str, str]:
    """Return the `part_id` of each of these students' grades in a lesson, by the grade's id."""
    query = (
        sql.select(GRADES.c.id, MASTERS.c.name, CELLS.c.name)
        .join(CELLS, CELLS.c.id == GRADES.c.cell_id)
        .join(MASTERS, MASTERS.c.id == CELLS.c.notebook_id)
        .join(NOTEBOOKS, NOTEBOOKS.c.id == GRADES.c.notebook_id)
        .join(SUBMISSIONS, SUBMISSIONS.c.id == NOTEBOOKS.c.assignment_id)
        .join(ASSIGNMENTS, ASSIGNMENTS.c.id == SUBMISSIONS.c.assignment_id)
        .where(ASSIGNMENTS.c.name == lesson.id, SUBMISSIONS.c.student_id.in_(students))
    )
    return {id: part_id(lesson, notebook, cell) for id, notebook, cell in db.execute(query)}


def _common(fingerprints: list[str], count: int) -> str:
    """Return "" unless all notebooks agree. The grader may have been stopped between two."""
    return fingerprints[0] if fingerprints == fingerprints[:1] * count else ""


def _of_notebook(
    db: sql.Connection, notebook: KnownNotebook, answers: bool, rubric: bool, only: set[str] | None
) -> Iterator[tuple[str, Recorded]]:
    graded, items = notebook.graded, earned_items(db, notebook.graded) if rubric else {}
    comments = defaultdict[str, dict[str, str]](dict)
    ours, commented = NOTEBOOKS.c.notebook_id == notebook.id, COMMENTS.c.manual_comment.is_not(None)
    for row in db.execute(COMMENTS.select().join(NOTEBOOKS).where(ours, commented)):
        comments[row.notebook_id][notebook.commented[row.cell_id]] = row.manual_comment
    written = set(notebook.commented.values())  # a cell that takes both a mark and a comment
    # Without their ids most cells' marks are alike, and a large class can share them.
    cell_mark = CellMark if answers else functools.cache(CellMark)
    for row, grades in _works(db, notebook, only):
        result = NotebookResult.from_json(row.result) if row.result else NotebookResult()
        changed, said, cells = row.changed_answers or {}, comments.get(row.work, {}), {}
        known = (grade for grade in grades if grade.cell_id in graded)
        for grade in sorted(known, key=lambda grade: graded[grade.cell_id]):
            name, points = graded[grade.cell_id]
            manual, extra = grade.manual_score, grade.extra_credit or 0
            score = grade.auto_score if manual is None else manual
            seen = changed[name] if awaits_second_look(name, grade, changed) else {}
            places = result.comment_cells(name) if said else []
            cells[name] = cell_mark(
                points=points,
                written=name in written,
                score=None if score is None else score + extra,
                by_hand=manual is not None,
                comment="\n\n".join(said[place] for place in places if said.get(place)),
                extra_credit=extra,
                grade=grade.id if answers else "",
                questioned=bool(seen),
                answer_marked=seen.get("answer"),
                points_marked=seen.get("points") if seen.get("points") != points else None,
                for_ungradable="ungradable" in seen and "points" not in seen,
                earned=items.get(grade.id, ()),
            )
        if not answers:
            result = replace(result, exercises=[], written=dict.fromkeys(result.written), bases={})
        earned = sum(cell.score or 0 for cell in cells.values())
        ours_result = result if row.result else None
        yield (
            row.student_id,
            Recorded(cells, ours_result, (earned,), row.fingerprint or "", row.timestamp),
        )


def _works(
    db: sql.Connection, notebook: KnownNotebook, only: set[str] | None
) -> Iterator[tuple[Any, list[_Grade]]]:
    """Yield each submitted notebook, with its grades."""
    works = (
        sql.select(SUBMISSIONS, NOTEBOOKS.c.id.label("work"))
        .add_columns(RESULTS.c.result, RESULTS.c.changed_answers, RESULTS.c.fingerprint)
        .join(NOTEBOOKS, NOTEBOOKS.c.assignment_id == SUBMISSIONS.c.id)
        .outerjoin(RESULTS, RESULTS.c.notebook_id == NOTEBOOKS.c.id)
    )
    whose = sql.select(NOTEBOOKS.c.id, SUBMISSIONS.c.student_id).join(SUBMISSIONS)
    listed = db.execute(whose.where(NOTEBOOKS.c.notebook_id == notebook.id)).all()
    ids = [id for id, student in listed if only is None or student in only]
    # In short queries, as a grader or a marker can't write while one is open.
    for start in range(0, len(ids), AT_ONCE):
        some, grades = ids[start : start + AT_ONCE], defaultdict(list)
        rows = db.execute(works.where(NOTEBOOKS.c.id.in_(some))).all()
        query = sql.select(*(GRADES.c[name] for name in _Grade._fields))
        for grade in map(
            _Grade._make, db.execute(query.where(GRADES.c.notebook_id.in_(some))).all()
        ):
            grades[grade.notebook_id].append(grade)
        yield from ((row, grades[row.work]) for row in rows)


def _joined(parts: dict[str, Recorded], count: int) -> Recorded:
    """Join the marks for an assignment's notebooks, of which there should be `count`."""
    cells: dict[str, CellMark] = {}
    whole = None
    for notebook, part in parts.items():
        cells |= {f"{notebook}/{id}": cell for id, cell in part.cells.items()}
        if part.result is None:
            continue
        whole = whole or NotebookResult()
        for kind in REMARKS:
            for remark in getattr(part.result, kind):
                if kind != "notes" or remark.cell:  # other notes are about all the files
                    remark = replace(remark, notebook=notebook)
                if remark not in getattr(whole, kind):
                    getattr(whole, kind).append(remark)
        for exercise in part.result.exercises:
            whole.exercises.append(replace(exercise, cell=f"{notebook}/{exercise.cell}"))
        whole.written |= {f"{notebook}/{id}": text for id, text in part.result.written.items()}
        whole.retry |= part.result.retry
    return Recorded(
        cells,
        whole,
        earned=tuple(earned for part in parts.values() for earned in part.earned),
        fingerprint=_common([part.fingerprint for part in parts.values()], count),
        timestamp=next(iter(parts.values())).timestamp,
    )
