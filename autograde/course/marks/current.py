"""Read the marks as they stand: automatic and manual, less late penalties, each with a status.

Reading writes nothing.
"""

import functools
from collections.abc import Sequence
from dataclasses import fields, replace

import sqlalchemy as sql
from nbgrader import api

from autograde.authoring.authored import points_in
from autograde.authoring.lesson import Lesson
from autograde.course.folder import Course
from autograde.course.gradebook import STUDENTS, open_gradebook
from autograde.course.lessons.ordinary import why_left_to_nbgrader
from autograde.course.marks.freshness import Freshness, check_freshness
from autograde.course.marks.group_marks import share_and_adjust
from autograde.course.marks.mark import LessonMark, Student
from autograde.course.marks.recorded import recorded_marks
from autograde.course.marks.rubric import earned_items
from autograde.course.people.penalties import late_rules
from autograde.course.work.attempts import attempt_chooser
from autograde.course.work.strays import Stray, find_strays
from autograde.course.work.submitted import find_submissions
from autograde.grading.result import NotebookResult, Status

REMOVED = "Work was graded here, and has since been moved or removed. Its mark no longer counts."


def read_marks(
    course: Course,
    lessons: Sequence[str] = (),
    *,
    answers: bool = True,
    strays: list[Stray] | None = None,
) -> list[LessonMark]:
    """A mark for every known student in `lessons`: by default, those that have any work in.

    Without `answers`, a mark keeps only its scores and remarks, and takes far less memory.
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
    late = late_rules(course, book, lesson.id)
    for notebook in known:
        earned = earned_items(book, notebook) if course.settings.show_rubric else {}
        for mark in recorded_marks(book, notebook, students, earned, answers):
            id = mark.student.id
            mark.handed_in = times.get(id, mark.handed_in)
            mark.seconds_late = late.seconds_late(id, mark.handed_in)
            mark.late_penalty = late.penalty(id, mark.earned, mark.seconds_late) or 0.0
            mark.marked = course.path("autograded", id, lesson.id) if answers else None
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
    share_and_adjust(
        course, book, lesson.id, marks, late, lambda id: without_mark(id, "missing", [])
    )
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
