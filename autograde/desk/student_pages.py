"""Show the students, one student with what can be decided for them, and the reports."""

from urllib.parse import quote

import sqlalchemy as sql

from autograde.actions import adjusting
from autograde.common.errors import CourseError
from autograde.course.gradebook import transaction
from autograde.course.history import history_of, subject
from autograde.course.marks.mark import LessonMark
from autograde.course.marks.recorded import parts_by_grade
from autograde.course.people.roster import read_roster
from autograde.course.work.lesson_work import read_lesson_work
from autograde.desk.course_now import LessonNow
from autograde.desk.handler import Reply, Request
from autograde.desk.on_a_hub import without_account
from autograde.reports.attempt_lines import attempt_lines
from autograde.reports.class_report import report_page
from autograde.reports.feedback_page import feedback_page, items_of
from autograde.reports.similarity.page import similarity_page


def students(request: Request) -> Reply:
    lessons = request.desk.now.everything()
    begun = [any(mark.state != "missing" for mark in now.marks) for now in lessons]
    shown = [now for now, has_begun in zip(lessons, begun) if has_begun]
    rows = [
        (marks[0].student, [mark for mark, has_begun in zip(marks, begun) if has_begun])
        for marks in zip(*(now.marks for now in lessons))
    ]
    locked_out = without_account(request.course, [student for student, _ in rows])
    return request.page("students.html", lessons=shown, rows=rows, locked_out=locked_out)


def student(request: Request) -> Reply:
    course, id, lessons = request.course, request.text("student"), request.desk.now.everything()
    if not (found := [(now, mark) for now in lessons if (mark := now.of(id))]):
        raise CourseError(f"This course has no student {id!r}.")
    with transaction(course) as db:
        titles = _history_titles(db, id, found)
        history, roster, attempts = history_of(db, titles.keys()), read_roster(course, db), {}
        for now, mark in found:
            work = read_lesson_work(course, db, now.lesson, roster=roster, only=id).students.get(id)
            attempts[now.lesson.id] = attempt_lines(course, work, mark) if work else []
    return request.page(
        "student.html",
        student=found[0][1].student,
        lessons=[(now, mark, items_of(now.outline, mark)) for now, mark in found],
        attempts=attempts,
        history=history,
        titles=titles,
    )


def _history_titles(
    db: sql.Connection, student: str, lessons: list[tuple[LessonNow, LessonMark]]
) -> dict[str, tuple[str, ...]]:
    """Name everything whose history concerns a student, even marks that don't count just now."""
    titles: dict[str, tuple[str, ...]] = {subject("", student): ("The roster",)}
    for now, mark in lessons:
        titles[subject(mark.lesson, student)] = (mark.lesson,)
        parts = {part.id: part.title for part in now.outline.parts}
        for grade, part in parts_by_grade(db, now.lesson, {student, mark.holder}).items():
            titles[grade] = (mark.lesson, parts.get(part, part))
    return titles


def adjust(request: Request) -> Reply:
    lesson, student, confirmed = (
        request.text("lesson"),
        request.text("student"),
        request.text("above"),
    )
    points, reason = request.number("by"), request.text("reason")
    try:
        adjusting.adjust_total(
            request.course,
            lesson,
            student,
            points,
            reason,
            confirmed=bool(confirmed),
            who=request.who,
        )
    except adjusting.AboveMaximumError as error:
        raise CourseError(f"{error} If you mean it, tick the box that allows that.") from None
    return {}


def excuse(request: Request) -> Reply:
    reason = None if request.text("withdraw") else request.text("reason")
    adjusting.excuse(
        request.course, request.text("lesson"), request.text("student"), reason, request.who
    )
    return {}


def feedback(request: Request) -> Reply:
    now = request.desk.now.lesson(request.text("lesson"))
    if not (mark := now.of(request.text("student"))) or mark.state == "missing":
        raise CourseError("This student has handed in nothing for that lesson.")
    return feedback_page(now.outline, mark, simulated=request.course.simulated)


def report(request: Request) -> Reply:
    lessons = [
        now for now in request.desk.now.everything() if now.counts.handed_in and not now.fault
    ]
    if not lessons:
        return request.page("error.html", error="There is no work to report on yet.")
    ids = {mark.student.id: quote(mark.student.id, "") for mark in lessons[0].marks}
    pages = {now.lesson.id: request.link("feedback", lesson=now.lesson.id) for now in lessons}
    links = {
        (mark.student.id, mark.lesson): f"{pages[mark.lesson]}&student={ids[mark.student.id]}"
        for now in lessons
        for mark in now.marks
        if mark.state != "missing"
    }
    return report_page(
        [now.findings for now in lessons],
        None if request.text("names") == "no" else links,
        simulated=request.course.simulated,
        zone=request.course.zone,
        desk=request.link(),
    )


def similar(request: Request) -> Reply:
    lesson = request.desk.now.lesson(request.text("lesson")).lesson
    return similarity_page(request.course, lesson.id)
