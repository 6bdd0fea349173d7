"""Make `nbgrader generate_feedback` and Formgrader's button write our page for our lessons."""

from typing import Any

from nbconvert.exporters import HTMLExporter

from autograde.common.errors import CourseError
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.marks.current import read_marks
from autograde.course.marks.mark import LessonMark
from autograde.course.people.roster import Roster, read_roster
from autograde.nbgrader_plugin.steps import our_lesson
from autograde.reports.feedback_page import feedback_page
from autograde.reports.outline import Outline, outline_of


class FeedbackExporter(HTMLExporter):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # nbgrader makes an exporter for each run, so a lesson is read once a run, and is current.
        self._lessons: dict[str, tuple[Outline, dict[str, LessonMark]]] = {}
        self._roster: Roster | None = None

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        converter: Any = self.parent
        course = Course(converter.config, converter.coursedir)
        if not (ours := our_lesson(course, resources)):
            return super().from_filename(filename, resources, **options)
        folder_name, lesson = resources["nbgrader"]["student"], ours.id
        if self._roster is None:
            with transaction(course) as db:
                self._roster = read_roster(course, db)
        student = self._roster.find(folder_name) or folder_name
        if lesson not in self._lessons:
            found = read_marks(course, [lesson])
            self._lessons[lesson] = outline_of(ours, found), {m.student.id: m for m in found}
        outline, marks = self._lessons[lesson]
        if student not in marks or marks[student].state == "missing":
            raise CourseError(
                f"{student} has no submission of {lesson}. Put it back and run `textcat grade`, "
                f"or remove {course.path('autograded', folder_name, lesson)}."
            )
        page = feedback_page(outline, marks[student], simulated=course.simulated)
        return page, self._init_resources(resources)
