"""Read the marks as they stand: automatic and manual, less late penalties, each with a status.

Reading writes nothing.
"""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from pathlib import Path

import sqlalchemy as sql
from nbgrader import api

from autograde.authoring.authored import points_in
from autograde.authoring.lesson import Lesson
from autograde.course.attempts import attempt_chooser
from autograde.course.folder import Course
from autograde.course.freshness import Freshness, check_freshness
from autograde.course.gradebook import (
    COMMENTS,
    GRADES,
    NOTEBOOKS,
    RESULTS,
    STUDENTS,
    SUBMISSIONS,
    open_gradebook,
)
from autograde.course.group_marks import share_and_adjust
from autograde.course.late import LateRules, late_rules
from autograde.course.ordinary import why_left_to_nbgrader
from autograde.course.recording import answer_marked, awaits_second_look
from autograde.course.rubric import Item, earned_items
from autograde.course.strays import Stray, find_strays
from autograde.course.submitted import find_submissions
from autograde.grading.result import NotebookResult, Status

REMOVED = "Work was graded here, and has since been moved or removed. Its mark no longer counts."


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
    extra_credit: float = 0.0
    grade: str = field(default="", compare=False)  # its id in the gradebook
    questioned: bool = False  # a person's mark or comment was for another answer,
    answer_marked: str | None = None  # namely this one
    earned: tuple[Item, ...] = ()  # of the rubric, if the course shows them to students


@dataclass
class LessonMark:
    """One student's mark for one lesson."""

    student: Student
    lesson: str
    status: Status
    max_score: float
    reasons: list[str] = field(default_factory=list)
    cells: dict[str, CellMark] = field(default_factory=dict)  # by `part_id`
    late_penalty: float = 0.0
    seconds_late: float = 0.0
    result: NotebookResult | None = None  # None if our grader has not seen these files
    outdated: bool = False  # graded before the exercises, the grader or a limit changed
    notes: list[str] = field(default_factory=list)  # on which work counts
    needs_grading: bool = False  # its review is only for that
    handed_in: datetime | None = None
    marked: Path | None = field(default=None, compare=False)  # its folder in autograded/
    group: str = ""
    handed_in_by: str = ""  # in a group: the member under whose id the work is graded and marked
    adjustment: float = 0.0  # for this student alone
    adjusted_for: str = ""  # the reason

    @property
    def holder(self) -> str:
        """The student whose folders hold the work."""
        return self.handed_in_by or self.student.id

    @property
    def shared(self) -> bool:
        """Whether it is a copy of a teammate's mark, and so has no answers of its own to mark."""
        return self.holder != self.student.id

    @property
    def own_notes(self) -> list[str]:
        """With what concerns this student alone."""
        note = f"The total is adjusted by {self.adjustment:+g}: {self.adjusted_for}"
        return self.notes + [note] * bool(self.adjustment)

    @property
    def has_notes(self) -> bool:
        return bool(self.notes or (self.result and self.result.notes))

    @property
    def is_final(self) -> bool:
        return self.score is not None and not self.unmarked

    @property
    def remarks(self) -> list[str]:
        """All that an instructor should know of it."""
        found = self.result or NotebookResult()
        return self.reasons + found.repairs + found.notes + self.own_notes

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
        total = earned - self.late_penalty
        total = max(total + self.adjustment, min(total, 0))  # an adjustment stops at 0
        return None if self.unmarked and not earned else round(total, 2)

    @property
    def autograded(self) -> tuple[float, float]:
        """Marks earned on the exercises, and marks available."""
        cells = [cell for cell in self.cells.values() if not cell.written]
        return round(sum(cell.score or 0 for cell in cells), 2), sum(cell.points for cell in cells)


def read_marks(
    course: Course,
    lessons: Sequence[str] = (),
    *,
    answers: bool = True,
    strays: list[Stray] | None = None,
) -> list[LessonMark]:
    """A mark for every known student in `lessons`: by default, those that have any work in.

    Without `answers`, a result keeps only its remarks, and takes far less memory.
    """
    with open_gradebook(course) as book:
        students = enrolled_students(book)
        strays = find_strays(course) if strays is None else strays
        found = {
            lesson.id: _lesson_marks(course, book, lesson, students, strays, answers)
            for lesson in course.lessons(lessons)
        }
    for _, marks in found.values():
        students |= {id: mark.student for id, mark in marks.items()}
    return [
        marks.get(id) or LessonMark(students[id], lesson, "missing", points)
        for lesson, (points, marks) in found.items()
        if marks or lessons
        for id in sorted(students)
    ]


def enrolled_students(book: api.Gradebook) -> dict[str, Student]:
    columns = (STUDENTS.c[each.name] for each in fields(Student))
    rows = book.db.execute(sql.select(*columns))
    return {row.id: Student(*(text or "" for text in row)) for row in rows}


def part_id(lesson: Lesson, notebook: str, cell: str) -> str:
    """A cell's id is unique only within its notebook, and an assignment may have several."""
    return f"{notebook}/{cell}" if len(lesson.notebooks) > 1 else cell


def _lesson_marks(
    course: Course,
    book: api.Gradebook,
    lesson: Lesson,
    students: dict[str, Student],
    strays: list[Stray],
    answers: bool,
) -> tuple[float, dict[str, LessonMark]]:
    marks: dict[str, LessonMark] = {}
    assignment = book.db.query(api.Assignment).filter_by(name=lesson.id).first()
    known = (
        [each for each in assignment.notebooks if each.name in lesson.notebooks]
        if assignment
        else []
    )
    points = sum(notebook.max_score for notebook in known)
    if not known:
        points = sum(p for path in lesson.notebooks.values() for _, p in points_in(path) or [])
    left = why_left_to_nbgrader(course, lesson)
    files = _files_now(course, book, lesson, choose=not left)
    times = {id: f.submission.timestamp(course.zones) for id, f in files.items() if f.retimed}
    for notebook in known:
        late = late_rules(course, book, lesson.id)
        earned = earned_items(book, notebook) if course.settings.show_rubric else {}
        for id, mark in _recorded(book, notebook, late, times, students, earned, answers).items():
            mark.marked = course.path("autograded", id, lesson.id)
            mark.result = None if left else mark.result
            if len(lesson.notebooks) > 1:
                whole = marks.get(id) or LessonMark(mark.student, lesson.id, "graded", points)
                mark = _added(whole, mark, lesson, notebook.name)
            marks[id] = mark

    def without_mark(id: str, status: Status, reasons: list[str]) -> LessonMark:
        return LessonMark(students.get(id) or Student(id), lesson.id, status, points, reasons)

    # Marks from plain nbgrader carry no fingerprint, and are taken as they are.
    for id in [id for id, mark in marks.items() if mark.result and id not in files]:
        marks[id] = replace(without_mark(id, "missing", []), notes=[REMOVED])
    for id, freshness in files.items():
        old = marks.get(id)
        if old and freshness.state != "new work":
            old.outdated = freshness.state == "outdated" and not left and not freshness.retimed
        elif old is None or old.result is not None or old.status == "review":
            command = f"nbgrader autograde {lesson.id}" if left else "textcat grade"
            reasons = [f"It is new or changed since the last grading: run `{command}`."]
            retry = old and old.result and old.result.retry
            marks[id] = without_mark(id, "review", old.reasons if old and retry else reasons)
            marks[id].needs_grading = True
        marks[id].notes += filter(None, [freshness.submission.note])
    for stray in strays:
        # A folder that can't be opened may hold any lesson, but only those with work in are listed.
        if stray.student and lesson.id in stray.lessons and (marks or len(stray.lessons) == 1):
            if stray.student not in files:
                marks[stray.student] = without_mark(stray.student, "review", [])
            marks[stray.student].status = "review"
            marks[stray.student].needs_grading = False
            marks[stray.student].reasons.append(str(stray))
    share_and_adjust(course, book, lesson.id, marks, lambda id: without_mark(id, "missing", []))
    return points, marks


def _files_now(
    course: Course, book: api.Gradebook, lesson: Lesson, *, choose: bool
) -> dict[str, Freshness]:
    """By student: the attempt that counts, and whether the recorded mark is for it."""
    if not (submissions := find_submissions(course, lesson.id)):
        return {}
    chooser = attempt_chooser(course, book, lesson)
    counting = list(map(chooser.counting, submissions)) if choose else submissions
    found = {f.submission.student: f for f in check_freshness(course, book, lesson, counting)}
    return found | {id: replace(found[id], state="new work") for id in chooser.undecided}


def _added(whole: LessonMark, part: LessonMark, lesson: Lesson, notebook: str) -> LessonMark:
    """`whole`, with the mark for one more of the assignment's notebooks."""
    name = functools.partial(part_id, lesson, notebook)
    whole.cells |= {name(id): cell for id, cell in part.cells.items()}
    whole.reasons += [f"{notebook}: {reason}" for reason in part.reasons]
    whole.late_penalty, whole.seconds_late = (
        whole.late_penalty + part.late_penalty,
        part.seconds_late,
    )
    whole.handed_in, whole.marked = part.handed_in, part.marked
    whole.status = min(whole.status, part.status, key=["review", "repaired", "graded"].index)
    if found := part.result:
        result = whole.result = whole.result or NotebookResult()
        result.reasons += [f"{notebook}: {reason}" for reason in found.reasons]
        result.repairs += [f"{notebook}: {repair}" for repair in found.repairs]
        result.notes += [note for note in found.notes if note not in result.notes]
        result.exercises += [replace(each, cell=name(each.cell)) for each in found.exercises]
        result.written |= {name(id): text for id, text in found.written.items()}
        result.retry |= found.retry
    return whole


def _recorded(
    book: api.Gradebook,
    notebook: api.Notebook,
    late: LateRules,
    times: dict[str, datetime | None],  # of those whose recorded time no longer holds
    students: dict[str, Student],
    items: dict[str, tuple[Item, ...]],  # by grade
    answers: bool,
) -> dict[str, LessonMark]:
    graded = {c.id: (c.name, c.max_score) for c in notebook.grade_cells + notebook.task_cells}
    names = {cell.id: cell.name for cell in notebook.solution_cells + notebook.task_cells}
    ours = NOTEBOOKS.c.notebook_id == notebook.id
    comments = defaultdict[str, dict[str, str]](dict)
    commented = COMMENTS.c.manual_comment.is_not(None)
    for row in book.db.execute(COMMENTS.select().join(NOTEBOOKS).where(ours, commented)):
        comments[row.notebook_id][names[row.cell_id]] = row.manual_comment
    query = (
        sql.select(SUBMISSIONS, NOTEBOOKS.c.id.label("work"))
        .add_columns(RESULTS.c.result, RESULTS.c.changed_answers)
        .join(NOTEBOOKS, NOTEBOOKS.c.assignment_id == SUBMISSIONS.c.id)
        .outerjoin(RESULTS, RESULTS.c.notebook_id == NOTEBOOKS.c.id)
        .where(ours)
    )
    grades = defaultdict(list)
    for grade in book.db.execute(GRADES.select().where(GRADES.c.cell_id.in_(graded))):
        grades[grade.notebook_id].append(grade)
    marks, lesson, points = {}, notebook.assignment.name, notebook.max_score
    written = set(names.values())  # a cell that takes both a mark and a comment
    for row in book.db.execute(query):
        mark = LessonMark(students[row.student_id], lesson, "graded", points)
        result = NotebookResult.from_json(row.result) if row.result else NotebookResult()
        if row.result:
            mark.result = result if answers else replace(result, exercises=[], written={}, bases={})
        changed, said = row.changed_answers or {}, comments.get(row.work)
        for grade in sorted(grades[row.work], key=lambda grade: graded[grade.cell_id]):
            name, most = graded[grade.cell_id]
            manual, extra = grade.manual_score, grade.extra_credit or 0
            score = grade.auto_score if manual is None else manual
            questioned = name in changed and awaits_second_look(name, grade, changed)
            places = map(said.get, result.comment_cells(name)) if said else ()
            mark.cells[name] = CellMark(
                *(most, name in written, None if score is None else score + extra),
                by_hand=manual is not None,
                comment="\n\n".join(filter(None, places)),
                extra_credit=extra,
                grade=grade.id,
                questioned=questioned,
                answer_marked=answer_marked(name, changed) if questioned else None,
                earned=items.get(grade.id, ()),
            )
        earned = sum(cell.score or 0 for cell in mark.cells.values())
        mark.handed_in = times.get(row.student_id, row.timestamp)
        mark.seconds_late = late.seconds_late(row.student_id, mark.handed_in)
        mark.late_penalty = late.penalty(row.student_id, earned, mark.seconds_late) or 0.0
        _settle_status(mark)
        marks[row.student_id] = mark
    return marks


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
