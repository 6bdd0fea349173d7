"""The pages for reading: the students, one student, their feedback, and the reports."""

from urllib.parse import quote

from autograde.common.errors import CourseError
from autograde.course.gradebook import transaction
from autograde.course.marks.history import history_of, total_of
from autograde.course.work.attempts import all_attempts
from autograde.desk.handler import Reply, Request
from autograde.desk.on_a_hub import without_account
from autograde.reports.class_report import report_page
from autograde.reports.feedback_page import feedback_page, items_of
from autograde.reports.similarity.page import similarity_page


def students(request: Request) -> Reply:
    lessons = request.desk.now.everything()
    shown = [now for now in lessons if now.handed_in]
    rows = [
        (marks[0].student, [m for m, now in zip(marks, lessons) if now.handed_in])
        for marks in zip(*(now.marks for now in lessons))
    ]
    locked_out = without_account(request.course, [student.id for student, _ in rows])
    return request.page("students.html", lessons=shown, rows=rows, locked_out=locked_out)


def student(request: Request) -> Reply:
    course, id, lessons = request.course, request.text("student"), request.desk.now.everything()
    if not (found := [(now, mark) for now in lessons if (mark := now.of(id))]):
        raise CourseError(f"This course has no student {id!r}.")
    titles = {
        item.cell.grade: (mark.lesson, item.part.title)
        for now, mark in found
        for item in items_of(now.outline, mark)
    }
    titles |= {total_of(mark.lesson, id): (mark.lesson, "the total") for _, mark in found}
    with transaction(course) as db:
        history = history_of(db, titles.keys())
    return request.page(
        "student.html",
        student=found[0][1].student,
        lessons=[(now, mark, items_of(now.outline, mark)) for now, mark in found],
        attempts={mark.lesson: all_attempts(course, mark.holder, mark.lesson) for _, mark in found},
        history=history,
        titles=titles,
    )


def feedback(request: Request) -> Reply:
    now = request.desk.now.lesson(request.text("lesson"))
    if not (mark := now.of(request.text("student"))) or mark.status == "missing":
        raise CourseError("This student has handed in nothing for that lesson.")
    return feedback_page(now.outline, mark, simulated=request.course.simulated)


def report(request: Request) -> Reply:
    lessons = [now for now in request.desk.now.everything() if now.handed_in and not now.fault]
    if not lessons:
        return request.page("error.html", error="There is no work to report on yet.")
    ids = {mark.student.id: quote(mark.student.id, "") for mark in lessons[0].marks}
    pages = {now.lesson.id: request.link("feedback", lesson=now.lesson.id) for now in lessons}
    links = {
        (mark.student.id, mark.lesson): f"{pages[mark.lesson]}&student={ids[mark.student.id]}"
        for now in lessons
        for mark in now.handed_in
    }
    return report_page(
        [now.findings for now in lessons],
        None if request.text("names") == "no" else links,
        simulated=request.course.simulated,
        desk=request.link(),
    )


def similar(request: Request) -> Reply:
    lesson = request.desk.now.lesson(request.text("lesson")).lesson
    return similarity_page(request.course, lesson.id)
