"""Build a lesson, and give it to the class."""

from autograde.actions.telling import ActionResult, Deliver
from autograde.common.archives import without_hidden, zipped
from autograde.common.errors import CourseError
from autograde.course.changing import editing, long_action
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.lessons.build import build_lessons
from autograde.course.lessons.releases import record_release
from autograde.course.tables import lesson_fact
from autograde.hub import exchange


def release_lesson(course: Course, lesson: str, deliver: Deliver, who: str = "") -> ActionResult:
    """Put the lesson in the exchange if there is one, or else deliver a zip of it."""
    with long_action(course, who):
        [found] = course.lessons([lesson])
        [built] = build_lessons(course, [found])
        if built.state == "broken":
            raise CourseError(built.notes[0])
        lesson, result = built.lesson, ActionResult(list(built.notes))
        if exchange.has_exchange(course):
            result.warnings += exchange.release(course, lesson)
            result.said.append("Students can now fetch it from their assignment list.")
        else:
            files = {f"{lesson}/{name}": data for name, data in without_hidden(built.files).items()}
            deliver(f"{lesson}.zip", zipped(files))
            result.said.append(
                "The student version is ready. Give it to the class, as through your LMS."
            )
        with editing(course, who) as edit:
            record_release(edit.db, found)
            edit.log_event(lesson, "", "Released.")
    return result


def is_released(course: Course, lesson: str) -> bool:
    """Say whether students have the lesson. With an exchange, nbgrader can release it too."""
    if exchange.has_exchange(course):
        return exchange.is_released(course, lesson)
    with transaction(course) as db:
        return lesson_fact(db, lesson, "released") is not None
