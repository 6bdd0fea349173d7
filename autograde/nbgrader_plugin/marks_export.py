"""Make `nbgrader export` give the marks of `textcat export`, in nbgrader's own columns."""

from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin

from autograde.common.errors import CourseError
from autograde.common.sheets import csv_bytes
from autograde.course.folder import Course
from autograde.course.marks.current import read_marks
from autograde.course.marks.mark import LessonMark
from autograde.course.output_guard import write_output

COLUMNS = (
    "assignment duedate timestamp student_id last_name first_name email raw_score "
    "late_submission_penalty score max_score"
)


class MarksExport(ExportPlugin):
    """nbgrader's own gives 0 for a teammate, an excusal and a review, and omits adjustments."""

    def export(self, gradebook: Gradebook) -> None:
        course, students = Course(self.config, self.parent.coursedir), set(map(str, self.student))
        try:
            lessons = [lesson.id for lesson in course.lessons(list(map(str, self.assignment)))]
            marks = read_marks(course, lessons, answers=False)
            rows = [_row(mark) for mark in marks if mark.student.id in students or not students]
            write_output(course, Path(self.to or "grades.csv"), csv_bytes([COLUMNS.split(), *rows]))
        except CourseError as error:
            self.parent.fail(str(error))


def _row(mark: LessonMark) -> list[str | float | None]:
    student, score = mark.student, 0.0 if mark.state == "missing" else mark.score
    before_penalty = None if score is None else round(score + mark.late_penalty, 2)
    return [
        *(mark.lesson, str(mark.due or ""), str(mark.handed_in or "")),
        *(student.id, student.last_name, student.first_name, student.email),
        *(before_penalty, mark.late_penalty, score, mark.max_score),
    ]
