"""Show the students, one student with what can be decided for them, and the reports."""

import os
import tempfile
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sql

from autograde.actions import adjusting, enrolling, renaming
from autograde.common.errors import CourseError
from autograde.common.sheets import csv_bytes
from autograde.course.gradebook import transaction
from autograde.course.history import history_of, subject
from autograde.course.marks.current import listed_students
from autograde.course.marks.mark import LessonMark
from autograde.course.marks.recorded import parts_by_grade
from autograde.course.people.roster import read_roster
from autograde.desk.course_now import LessonNow
from autograde.desk.handler import Reply, Request, ask, tell
from autograde.desk.jobs import plain_name
from autograde.desk.on_a_hub import without_account
from autograde.reports.attempt_lines import attempt_lines
from autograde.reports.class_report import report_page
from autograde.reports.feedback_page import feedback_page, items_of
from autograde.reports.rendering import counted


def students(request: Request) -> Reply:
    course, lessons = request.course, request.desk.now.everything()
    begun = [now for now in lessons if any(mark.state != "missing" for mark in now.marks)]
    with transaction(course) as db:
        roster = read_roster(course, db)
        listed = listed_students(course, db, roster)
    marks = [{mark.student.id: mark for mark in now.marks} for now in begun]
    return request.page(
        "students.html",
        lessons=begun,
        rows=[(each, [by_id.get(each.id) for by_id in marks]) for each in listed],
        dropped=[p for p in roster.people.values() if p.role == "dropped" and p not in listed],
        locked_out=without_account(course, listed),
    )


def take_roster(request: Request) -> Reply:
    """Take a sheet of students, or one student who was typed in."""
    upload = request.upload("sheet")
    if upload:
        name, content = plain_name(upload[0], "sheet"), upload[1]
    else:
        row = [request.text(field) for field in ("id", "name", "email")]
        name, content = "The form", csv_bytes([["id", "name", "email"], row])
    add = request.text("whole") != "yes"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        try:
            result = enrolling.take_roster(
                request.course, Path(folder, name), add=add, who=request.who
            )
        except CourseError as error:
            raise CourseError(str(error).replace(f"{folder}{os.sep}", "")) from None
    with transaction(request.course) as db:
        people = read_roster(request.course, db).people.values()
    count = sum(person.role == "student" for person in people)
    result.said.insert(0, f"The class has {counted(count, 'student')}.")
    return tell(result)


def drop(request: Request) -> Reply:
    back = bool(request.text("back"))
    enrolling.drop_student(request.course, request.text("student"), back=back, who=request.who)
    return {}


def rename_student(request: Request) -> Reply:
    old, new = request.text("student"), request.text("new")
    with transaction(request.course) as db:
        other = read_roster(request.course, db).find(new)
    if other not in (None, old) and not request.text("join"):
        question = f"{other} is a student already. The two will become one, which can't be undone."
        return ask(question, {"Join them": {"join": "yes"}})
    return tell(renaming.rename_student(request.course, old, new, request.who))


def student(request: Request) -> Reply:
    course, id, lessons = request.course, request.text("student"), request.desk.now.everything()
    found = [(now, mark) for now in lessons for mark in now.marks if mark.student.id == id]
    with transaction(course) as db:
        roster = read_roster(course, db)
        if id not in roster.people:
            raise CourseError(f"This course has no student {id!r}.")
        titles = _history_titles(db, id, found)
        history = history_of(db, titles.keys())
    attempts = {}
    for now, mark in found:
        work = now.work.students.get(id)
        attempts[now.lesson.id] = attempt_lines(course, work, mark) if work else []
    return request.page(
        "student.html",
        student=roster.people[id],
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
        titles[subject(mark.lesson, student)] = (now.outline.title,)
        parts = {part.id: part.title for part in now.outline.parts}
        for grade, part in parts_by_grade(db, now.lesson, {student, mark.holder}).items():
            titles[grade] = (now.outline.title, parts.get(part, "A part that was removed"))
    return titles


def adjust(request: Request) -> Reply:
    try:
        result = adjusting.adjust_total(
            request.course,
            request.text("lesson"),
            request.text("student"),
            None if request.text("clear") else request.number("by"),
            request.text("reason"),
            confirmed=bool(request.text("above")),
            seen=request.text("seen"),
            who=request.who,
        )
    except adjusting.AboveMaximumError as error:
        return ask(str(error), {"Allow that": {"above": "yes"}})
    return tell(result)


def excuse(request: Request) -> Reply:
    """Excuse a student, or withdraw that. A form in which the name is typed has shown no mark."""
    reason = None if request.text("withdraw") else request.text("reason")
    whose = request.course, request.text("lesson"), request.text("student")
    seen = request.text("seen") or None
    return tell(adjusting.excuse(*whose, reason, request.who, seen=seen, only_new=not seen))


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
