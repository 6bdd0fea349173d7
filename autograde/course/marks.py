"""Read the marks as they stand: automatic and manual, less late penalties, each with a status."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from autograde.course.folder import Course
from autograde.course.freshness import standings
from autograde.course.gradebook import (
    COMMENTS,
    GRADES,
    NOTEBOOKS,
    RESULTS,
    STUDENTS,
    SUBMISSIONS,
    open_gradebook,
)
from autograde.course.late import apply_late_policy
from autograde.course.recording import awaits_second_look
from autograde.course.submitted import find_submissions
from autograde.grading.result import Result, Status
from autograde.lesson import answer_cell, is_test


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


@dataclass(frozen=True, slots=True)
class CellMark:
    points: float
    written: bool
    score: float | None  # the manual mark, or else the automatic one; with any extra credit
    by_hand: bool
    comment: str  # the marker's


@dataclass
class Mark:
    """One student's standing in one lesson."""

    student: Student
    lesson: str
    status: Status
    max_score: float
    reasons: list[str] = field(default_factory=list)
    cells: dict[str, CellMark] = field(default_factory=dict)  # by the graded cell's id
    late_penalty: float = 0.0
    seconds_late: float = 0.0
    result: Result | None = None  # None if our grader has not seen these files
    outdated: bool = False  # graded before the exercises, the grader or a limit changed

    @property
    def unmarked(self) -> list[str]:
        """The written answers that wait for a marker."""
        return [id for id, cell in self.cells.items() if cell.written and cell.score is None]

    @property
    def score(self) -> float | None:
        """The marks so far, to which `unmarked` answers may add. None where there is no mark."""
        if self.status in ("review", "missing"):
            return None
        earned = sum(cell.score or 0 for cell in self.cells.values())
        return None if self.unmarked and not earned else round(earned - self.late_penalty, 2)

    @property
    def autograded(self) -> tuple[float, float]:
        """Marks earned on the exercises, and marks available."""
        cells = [cell for cell in self.cells.values() if not cell.written]
        return round(sum(cell.score or 0 for cell in cells), 2), sum(cell.points for cell in cells)


def read_marks(course: Course, lessons: Sequence[str] = (), *, answers: bool = True) -> list[Mark]:
    """A mark for every known student in `lessons`: by default, those that have any work in.

    Without `answers`, a result keeps only its reasons and repairs, and takes far less memory.
    """
    with open_gradebook(course) as book:
        students = enrolled_students(book)
        found = {
            lesson: _lesson_marks(course, book, lesson, students, answers)
            for lesson in course.lessons(lessons)
        }
    for _, marks in found.values():
        students |= {id: mark.student for id, mark in marks.items()}
    return [
        marks.get(id) or Mark(students[id], lesson, "missing", points)
        for lesson, (points, marks) in found.items()
        if marks or lessons
        for id in sorted(students)
    ]


def enrolled_students(book: api.Gradebook) -> dict[str, Student]:
    columns = (STUDENTS.c[each.name] for each in fields(Student))
    rows = book.db.execute(sql.select(*columns))
    return {row.id: Student(*(text or "" for text in row)) for row in rows}


def _lesson_marks(
    course: Course, book: api.Gradebook, lesson: str, students: dict[str, Student], answers: bool
) -> tuple[float, dict[str, Mark]]:
    apply_late_policy(course, book, lesson)
    try:
        notebook = book.find_notebook(lesson, lesson)
    except api.MissingEntry:
        notebook = None
    points = notebook.max_score if notebook else 0.0
    marks = _recorded(book, notebook, students, answers) if notebook else {}
    if submissions := find_submissions(course, lesson):
        for standing in standings(course, book, submissions):
            id = standing.submission.student
            old = marks.get(id)
            if old and standing.state != "new work":
                old.outdated = standing.state == "outdated"
            # Marks from plain nbgrader carry no fingerprint, and are taken as they are.
            elif old is None or old.result is not None or old.status == "review":
                student = students.get(id) or Student(id)
                reasons = ["It is new or changed since the last grading: run `textcat grade`."]
                if old and old.result and old.result.retry:
                    reasons = old.reasons
                marks[id] = Mark(student, lesson, "review", points, reasons)
    return points, marks


def _recorded(
    book: api.Gradebook, notebook: api.Notebook, students: dict[str, Student], answers: bool
) -> dict[str, Mark]:
    graded = {cell.id: cell for cell in notebook.grade_cells + notebook.task_cells}
    names = {cell.id: cell.name for cell in notebook.solution_cells + notebook.task_cells}
    ours = NOTEBOOKS.c.notebook_id == notebook.id
    comments = defaultdict[str, dict[str, str]](dict)
    commented = COMMENTS.c.manual_comment.is_not(None)
    for row in book.db.execute(COMMENTS.select().join(NOTEBOOKS).where(ours, commented)):
        comments[row.notebook_id][names[row.cell_id]] = row.manual_comment
    query = (
        sql.select(SUBMISSIONS, NOTEBOOKS.c.late_submission_penalty, NOTEBOOKS.c.id.label("work"))
        .add_columns(RESULTS.c.result, RESULTS.c.changed_answers)
        .join(NOTEBOOKS, NOTEBOOKS.c.assignment_id == SUBMISSIONS.c.id)
        .outerjoin(RESULTS, RESULTS.c.notebook_id == NOTEBOOKS.c.id)
        .where(ours)
    )
    grades_of = GRADES.select().where(
        GRADES.c.notebook_id == sql.bindparam("work"), GRADES.c.cell_id.in_(graded)
    )
    marks, due, points = {}, notebook.assignment.duedate, notebook.max_score
    for row in book.db.execute(query):
        mark = Mark(students[row.student_id], notebook.name, "graded", points)
        mark.result = row.result and Result.from_json(row.result)
        if mark.result and not answers:
            mark.result = replace(mark.result, exercises=[], written={})
        mark.late_penalty = row.late_submission_penalty or 0.0
        if due and row.timestamp:
            allowed = row.extension.total_seconds() if row.extension else 0
            mark.seconds_late = max(0, (row.timestamp - due).total_seconds() - allowed)
        changed, grades = [], book.db.execute(grades_of, {"work": row.work})
        for grade in sorted(grades, key=lambda grade: graded[grade.cell_id].name):
            cell = graded[grade.cell_id]
            comment = comments[row.work].get(answer_cell(cell.name), "")
            mark.cells[cell.name] = _cell_mark(cell, grade, comment)
            if awaits_second_look(cell.name, grade, row.changed_answers or {}):
                changed.append(cell.name)
        _settle_status(mark, changed)
        marks[row.student_id] = mark
    return marks


def _cell_mark(cell: Any, grade: Any, comment: str) -> CellMark:
    by_hand = grade.manual_score is not None
    score = grade.manual_score if by_hand else grade.auto_score
    if score is not None:
        score += grade.extra_credit or 0
    return CellMark(cell.max_score, not is_test(cell.name), score, by_hand, comment)


def _settle_status(mark: Mark, changed: list[str]) -> None:
    """A review is over once a person has marked every exercise that the grader held back."""
    if any(cell.score is None and not cell.written for cell in mark.cells.values()):
        mark.reasons += (mark.result and mark.result.reasons) or ["It has not been autograded."]
    if changed:
        mark.reasons.append(
            f"The answer changed after it was marked or commented on: {', '.join(changed)}. "
            "Confirm the mark in Formgrader."
        )
    repaired = mark.result and mark.result.repairs
    mark.status = "review" if mark.reasons else "repaired" if repaired else "graded"
