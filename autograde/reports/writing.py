"""`textcat report`: write the pages into the course folder."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from autograde.authoring.lesson import Lesson
from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.common.progress import Progress, reporting, unwatched
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.lessons.ordinary import why_left_to_nbgrader
from autograde.course.marks.mark import LessonMark
from autograde.course.work.lesson_work import read_lesson_work
from autograde.course.work.showing import write_receipts
from autograde.reports.class_report import report_page
from autograde.reports.feedback_page import feedback_page
from autograde.reports.findings import findings_of
from autograde.reports.outline import outline_of

REPORT, NAMELESS = "class-report.html", "class-report-no-names.html"


@dataclass(frozen=True)
class Pages:
    report: Path
    feedback: dict[tuple[str, str], Path] = field(default_factory=dict)  # by student and lesson
    faults: dict[str, str] = field(default_factory=dict)  # by lesson: why it was left out


def write_pages(course: Course, marks: list[LessonMark], progress: Progress = unwatched) -> Pages:
    pages, simulated, lessons = Pages(course.root / REPORT), course.simulated, []
    for lesson in course.lessons():
        if not (its_marks := [mark for mark in marks if mark.lesson == lesson.id]):
            continue
        try:
            lessons.append(findings_of(lesson, its_marks))
        except CourseError as fault:  # it stops no other lesson
            pages.faults[lesson.id] = str(fault)
            continue
        written = write_feedback(
            course, lesson, its_marks, lambda n, _: progress(len(pages.feedback) + n, len(marks))
        )
        pages.feedback.update({(student, lesson.id): path for student, path in written.items()})
    if not lessons:
        where = course.path("submitted", "<student>", "<lesson>")
        raise CourseError(
            " ".join(pages.faults.values())
            or f"There is no work to report on. Put it in {where}, then run `textcat grade`."
        )
    links = {
        whose: quote(os.fsencode(Path(os.path.relpath(path, course.root)).as_posix()))
        for whose, path in pages.feedback.items()
    }
    for path, shown_links in ((pages.report, links), (course.root / NAMELESS, None)):
        page = report_page(lessons, shown_links, simulated=simulated, zone=course.zone)
        write_whole(path, page.encode(), private=True)
    return pages


def write_feedback(
    course: Course,
    lesson: Lesson,
    marks: list[LessonMark],
    progress: Progress = unwatched,
) -> dict[str, Path]:
    """Write each student's page, and return where it is."""
    pages: dict[str, Path] = {}
    if why_left_to_nbgrader(course, lesson):
        return pages
    outline = outline_of(lesson, marks)
    with transaction(course) as db:
        choices = read_lesson_work(course, db, lesson).choices
    # release_feedback looks for a page for each notebook, and reads the receipts to tell which
    # submission they belong to.
    names = [f"{name}.html" for name in lesson.notebooks]
    for mark in reporting(marks, progress):
        id = mark.student.id
        folder = course.path("feedback", id, lesson.id)
        if mark.state == "missing":
            for name in names:  # the work is gone, and may be another's or a former group's
                (folder / name).unlink(missing_ok=True)
        elif mark.group or not mark.has_work or course.path("autograded", id, lesson.id).is_dir():
            page = feedback_page(outline, mark, simulated=course.simulated).encode()
            for name in names:
                write_whole(folder / name, page, flush=False)
            own = choices.get(id)
            write_receipts(
                folder, own.attempt.receipts(own.attempt.time or own.time) if own else {}
            )
            pages[id] = folder / min(names)
    return pages
