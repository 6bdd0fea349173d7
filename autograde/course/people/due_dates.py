"""Set and list due dates and extensions. All times here are UTC."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from nbgrader.api import Assignment, Gradebook, MissingEntry

from autograde.common import times
from autograde.common.errors import CourseError
from autograde.course.folder import Course
from autograde.course.gradebook import EXTENSIONS, open_gradebook
from autograde.course.people.penalties import recorded_extensions, store_late_penalties
from autograde.course.work.submitted import known_student


@dataclass(frozen=True)
class Deadline:
    lesson: str
    due: datetime | None
    extensions: dict[str, datetime]  # by student

    def of(self, student: str) -> datetime | None:
        return max(self.due, self.extensions.get(student, self.due)) if self.due else None


def read_deadlines(course: Course, lessons: list[str]) -> list[Deadline]:
    with open_gradebook(course) as book:
        return [deadline_in(book, lesson) for lesson in lessons]


def deadline_in(book: Gradebook, lesson: str) -> Deadline:
    assignment = book.db.query(Assignment).filter_by(name=lesson).first()
    due, extensions = assignment and assignment.duedate, {}
    if due:  # with those that were granted through nbgrader's own API
        extensions = {id: due + more for id, more in recorded_extensions(book, assignment).items()}
    rows = book.db.execute(EXTENSIONS.select().filter_by(lesson=lesson))
    extensions |= {row.student_id: row.until for row in rows}
    return Deadline(lesson, due, dict(sorted(extensions.items())))


def set_due_date(course: Course, lesson: str, due: datetime | None) -> None:
    with open_gradebook(course) as book:
        _assignment(course, book, lesson).duedate = due
        store_late_penalties(course, book, lesson)
        book.db.commit()


def set_extension(course: Course, lesson: str, student: str, until: datetime | None) -> None:
    with open_gradebook(course) as book:
        assignment = _assignment(course, book, lesson)
        student = known_student(course, book, lesson, student)
        if until and not assignment.duedate:
            raise CourseError(f"{lesson} has no due date to extend. Set one for the class first.")
        if until and until <= assignment.duedate:
            raise CourseError(
                f"That is no later than the class's due date, "
                f"{times.shown(assignment.duedate, course.zone)}. Give a later time, or clear the "
                "extension."
            )
        _store_extension(book, lesson, student, until)
        for work in assignment.submissions:
            if work.student_id == student:
                work.extension = None
        store_late_penalties(course, book, lesson)
        book.db.commit()


def lengthen_deadlines(
    course: Course, book: Gradebook, lesson: str, dates: Mapping[str, datetime]
) -> dict[str, datetime]:
    """Grants, and returns, those of the students' dates that give more time than they have.

    For a caller that holds the lock. The lesson need have no due date yet, so that setting one
    later penalises nobody who had leave.
    """
    deadline, granted = deadline_in(book, lesson), {}
    for student, until in dates.items():
        if until > (deadline.of(student) or deadline.extensions.get(student, datetime.min)):
            _store_extension(book, lesson, student, until)
            granted[student] = until
    if granted:
        store_late_penalties(course, book, lesson)
        book.db.commit()
    return granted


def _store_extension(book: Gradebook, lesson: str, student: str, until: datetime | None) -> None:
    book.db.execute(EXTENSIONS.delete().filter_by(lesson=lesson, student_id=student))
    if until:
        book.db.execute(EXTENSIONS.insert().values(lesson=lesson, student_id=student, until=until))


def _assignment(course: Course, book: Gradebook, lesson: str) -> Assignment:
    try:
        return book.find_assignment(lesson)
    except MissingEntry:
        raise CourseError(
            f"{lesson} is not in the gradebook. Run `textcat build {course.root}` first."
        ) from None
