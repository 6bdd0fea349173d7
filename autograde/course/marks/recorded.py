"""The marks that the gradebook holds for one notebook, whether or not they still stand."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import sqlalchemy as sql
from nbgrader import api

from autograde.course.gradebook import COMMENTS, GRADES, NOTEBOOKS, RESULTS, SUBMISSIONS
from autograde.course.marks.mark import CellMark, LessonMark, Student
from autograde.course.marks.recording import answer_marked, awaits_second_look
from autograde.course.marks.rubric import Item
from autograde.grading.result import NotebookResult

AT_ONCE = 500  # submissions whose rows are in memory


def recorded_marks(
    book: api.Gradebook,
    notebook: api.Notebook,
    students: dict[str, Student],
    items: dict[str, tuple[Item, ...]],  # by grade
    answers: bool,
) -> Iterator[LessonMark]:
    graded = {c.id: (c.name, c.max_score) for c in notebook.grade_cells + notebook.task_cells}
    names = {cell.id: cell.name for cell in notebook.solution_cells + notebook.task_cells}
    comments = defaultdict[str, dict[str, str]](dict)
    ours, commented = NOTEBOOKS.c.notebook_id == notebook.id, COMMENTS.c.manual_comment.is_not(None)
    for row in book.db.execute(COMMENTS.select().join(NOTEBOOKS).where(ours, commented)):
        comments[row.notebook_id][names[row.cell_id]] = row.manual_comment
    lesson, points = notebook.assignment.name, notebook.max_score
    written = set(names.values())  # a cell that takes both a mark and a comment
    # Without their ids most cells' marks are alike, and a large class can share them.
    cell_mark = CellMark if answers else functools.cache(CellMark)
    for row, grades in _works(book, notebook):
        student = students.get(row.student_id) or Student(row.student_id)  # graded just now
        mark = LessonMark(student, lesson, "graded", points)
        mark.handed_in = row.timestamp
        result = NotebookResult.from_json(row.result) if row.result else NotebookResult()
        if row.result:
            mark.result = result if answers else replace(result, exercises=[], written={}, bases={})
        changed, said = row.changed_answers or {}, comments.get(row.work)
        known = (grade for grade in grades if grade.cell_id in graded)
        for grade in sorted(known, key=lambda grade: graded[grade.cell_id]):
            name, most = graded[grade.cell_id]
            manual, extra = grade.manual_score, grade.extra_credit or 0
            score = grade.auto_score if manual is None else manual
            questioned = name in changed and awaits_second_look(name, grade, changed)
            places = map(said.get, result.comment_cells(name)) if said else ()
            mark.cells[name] = cell_mark(
                *(most, name in written, None if score is None else score + extra),
                by_hand=manual is not None,
                comment="\n\n".join(filter(None, places)),
                extra_credit=extra,
                grade=grade.id if answers else "",
                questioned=questioned,
                answer_marked=answer_marked(name, changed) if questioned else None,
                earned=items.get(grade.id, ()),
            )
        _settle_status(mark)
        yield mark


def _works(book: api.Gradebook, notebook: api.Notebook) -> Iterator[tuple[sql.Row, list[sql.Row]]]:
    """Each submitted notebook, with its grades."""
    works = (
        sql.select(SUBMISSIONS, NOTEBOOKS.c.id.label("work"))
        .add_columns(RESULTS.c.result, RESULTS.c.changed_answers)
        .join(NOTEBOOKS, NOTEBOOKS.c.assignment_id == SUBMISSIONS.c.id)
        .outerjoin(RESULTS, RESULTS.c.notebook_id == NOTEBOOKS.c.id)
    )
    ids = book.db.scalars(sql.select(NOTEBOOKS.c.id).filter_by(notebook_id=notebook.id)).all()
    # In short queries, as a grader or a marker can't write while one is open.
    for start in range(0, len(ids), AT_ONCE):
        some, grades = ids[start : start + AT_ONCE], defaultdict(list)
        rows = book.db.execute(works.where(NOTEBOOKS.c.id.in_(some))).all()
        for grade in book.db.execute(GRADES.select().where(GRADES.c.notebook_id.in_(some))):
            grades[grade.notebook_id].append(grade)
        yield from ((row, grades[row.work]) for row in rows)


def _settle_status(mark: LessonMark) -> None:
    """A review is over once a person has marked every exercise that the grader held back."""
    if any(cell.score is None and not cell.written for cell in mark.cells.values()):
        mark.reasons += (mark.result and mark.result.reasons) or ["It has not been autograded."]
    if changed := [id for id, cell in mark.cells.items() if cell.questioned]:
        mark.reasons.append(
            f"The answer changed after it was marked or commented on: {', '.join(changed)}. "
            "Confirm the mark in the desk, or in Formgrader."
        )
    repaired = mark.result and mark.result.repairs
    mark.status = "review" if mark.reasons else "repaired" if repaired else "graded"
