"""Give students their feedback, and record who has been given it."""

from autograde.actions.telling import ActionResult, Deliver, course_warnings
from autograde.common.archives import zipped
from autograde.common.errors import CourseError
from autograde.common.progress import Progress, unwatched
from autograde.course.changing import editing, long_action
from autograde.course.folder import Course
from autograde.course.marks.counts import count_marks
from autograde.course.marks.current import read_marks
from autograde.course.marks.returned import record_return
from autograde.hub import exchange
from autograde.lms.feedback_zip import feedback_zip
from autograde.lms.system import Lms
from autograde.reports.rendering import counted
from autograde.reports.writing import write_feedback

UPLOAD = {
    "Canvas": "On the assignment's page, choose Re-Upload Submissions.",
    "Moodle": "In the assignment, choose Upload multiple feedback files in a zip.",
}


def return_through_lms(
    course: Course, lesson_name: str, system: Lms, deliver: Deliver, who: str = ""
) -> ActionResult:
    """Deliver a zip of the final feedback, for Canvas or Moodle to take back."""
    lesson = course.catalogue().find(lesson_name).id
    if system.name not in UPLOAD:
        raise CourseError(f"{system.name} takes no feedback back. Return pages to pass on.")
    with long_action(course, who):
        done = feedback_zip(course, system, lesson)
        result = ActionResult(warnings=course_warnings(course, done.marks), notes=done.notes)
        if not done.marks:
            first = f"There is no feedback for {system.name} yet, so no file was written."
            raise CourseError("\n".join([first, *result.sentences()]))
        deliver(f"{lesson}-feedback.zip", done.content)
        with editing(course, who) as edit:
            record_return(edit, done.marks)
    students = counted(len(done.marks), "student")
    result.said.append(f"The file has feedback for {students}. {UPLOAD[system.name]}")
    return result


def return_pages(
    course: Course,
    lesson_name: str,
    deliver: Deliver,
    *,
    unfinished: bool = False,
    progress: Progress = unwatched,
    who: str = "",
) -> ActionResult:
    """Send each final page through the exchange, and deliver a zip of those that it can't take."""
    lesson, result = course.catalogue().find(lesson_name), ActionResult()
    with long_action(course, who, [lesson]):
        marks = read_marks(course, [lesson.id])
        ready = [mark for mark in marks if mark.state == "final" or (unfinished and mark.cells)]
        if not ready:
            raise CourseError("No mark is final yet, so nothing was returned.")
        pages, by_hand = write_feedback(course, lesson, ready, progress), {}
        for student, page in pages.items():
            if not exchange.release_feedback(course, lesson.id, student, page):
                by_hand[f"{student}/{page.name}"] = page.read_bytes()
        if by_hand:
            deliver(f"{lesson.id}-feedback.zip", zipped(by_hand))
        with editing(course, who) as edit:
            record_return(edit, [mark for mark in ready if mark.student.id in pages])
    if len(pages) > len(by_hand):
        sent = counted(len(pages) - len(by_hand), "student")
        result.said.append(f"Returned to {sent}, to fetch from their assignment list.")
    if by_hand:
        result.said.append(f"The file has {counted(len(by_hand), 'page')} for you to pass on.")
    held = count_marks(marks).handed_in - len(ready)
    if held:
        result.said.append(f"Held back, as the mark is not final: {held}.")
    return result
