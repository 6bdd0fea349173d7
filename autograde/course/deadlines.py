"""Set and list due dates and extensions. All times here are UTC."""

import difflib
from dataclasses import dataclass
from datetime import datetime

from nbgrader.api import Assignment, Gradebook, MissingEntry

from autograde.course.folder import Course
from autograde.course.gradebook import EXTENSIONS, open_gradebook
from autograde.course.late import late_rules, store_late_penalties
from autograde.course.submitted import find_submissions
from autograde.grading.errors import CourseError


@dataclass(frozen=True)
class Deadline:
    lesson: str
    due: datetime | None
    extensions: dict[str, datetime]  # by student


def read_deadlines(course: Course, lessons: list[str]) -> list[Deadline]:
    deadlines = []
    with open_gradebook(course) as book:
        for lesson in lessons:
            assignment = book.db.query(Assignment).filter_by(name=lesson).first()
            due, extensions = assignment and assignment.duedate, {}
            if due:  # with those that were granted through nbgrader's own API
                extensions = {
                    w.student_id: w.duedate for w in assignment.submissions if w.extension
                }
            if assignment:
                extensions |= late_rules(course, book, assignment).extensions
            deadlines.append(Deadline(lesson, due, dict(sorted(extensions.items()))))
    return deadlines


def set_due_date(course: Course, lesson: str, due: datetime | None) -> None:
    with course.locked(wait=True), open_gradebook(course) as book:
        _assignment(course, book, lesson).duedate = due
        store_late_penalties(course, book, lesson)
        book.db.commit()


def set_extension(course: Course, lesson: str, student: str, until: datetime | None) -> None:
    with course.locked(wait=True), open_gradebook(course) as book:
        assignment = _assignment(course, book, lesson)
        student = _known_student(course, book, lesson, student)
        if until and not assignment.duedate:
            raise CourseError(f"{lesson} has no due date to extend. Set one for the class first.")
        if until and until <= assignment.duedate:
            raise CourseError(
                f"That is no later than the class's due date, {assignment.duedate} UTC. "
                "Give a later time, or withdraw an extension with --clear."
            )
        book.db.execute(EXTENSIONS.delete().filter_by(lesson=lesson, student_id=student))
        if until:
            book.db.execute(
                EXTENSIONS.insert().values(lesson=lesson, student_id=student, until=until)
            )
        for work in assignment.submissions:
            if work.student_id == student:
                work.extension = None
        store_late_penalties(course, book, lesson)
        book.db.commit()


def _assignment(course: Course, book: Gradebook, lesson: str) -> Assignment:
    try:
        return book.find_assignment(lesson)
    except MissingEntry:
        raise CourseError(
            f"{lesson} is not in the gradebook. Run `textcat build {course.root}` first."
        ) from None


def _known_student(course: Course, book: Gradebook, lesson: str, name: str) -> str:
    """An extension granted to a misspelt name would do nothing, and nobody would know."""
    known = {student.id for student in book.students}
    known |= {submission.student for submission in find_submissions(course, lesson)}
    same = [id for id in known if id.lower() == name.lower()]
    if name in known or len(same) == 1:
        return name if name in known else same[0]
    near = "".join(f" Did you mean {id!r}?" for id in difflib.get_close_matches(name, known, n=1))
    raise CourseError(
        f"This course has no student {name!r}.{near} To add one, put them in the hub's roster, or "
        "run `nbgrader db student add ID` in the course folder."
    )
