"""The preprocessors that `nbgrader_plugin.configure` installs."""

from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.converters import Autograde, GenerateAssignment

from autograde.authoring.lesson import Lesson
from autograde.authoring.masters import ClearLeftovers, for_a_lesson
from autograde.common.errors import CourseError
from autograde.course.changing import editing
from autograde.course.folder import Course
from autograde.course.gate.outward import Gate
from autograde.course.lessons.build import finish_release, prove
from autograde.course.lessons.cells import SaveCells
from autograde.course.lessons.ordinary import why_left_to_nbgrader
from autograde.course.marks.batch import carry_out, prepare_lesson
from autograde.course.marks.grading_plan import LessonPlan
from autograde.course.marks.nbgrader_copy import copy_for_nbgrader
from autograde.course.people.roster import read_roster
from autograde.course.settings import CONFIG
from autograde.course.work.receiving import receive
from autograde.grading.executors import here
from autograde.grading.worker import GradingOptions

Converted = tuple[NotebookNode, Any]


def our_lesson(course: Course, resources: Any) -> Lesson | None:
    """Return the lesson of the notebook in hand, if our grader takes it."""
    details = resources["nbgrader"]
    lesson = course.catalogue().lessons.get(details["assignment"])
    if lesson and details["notebook"] in lesson.notebooks:
        return None if why_left_to_nbgrader(course, lesson) else lesson
    return None


class Step(preprocessors.NbGraderPreprocessor):
    @property
    def course(self) -> Course:
        converter = self.parent.parent
        course = Course(converter.config, converter.coursedir)
        course.check_settings()
        return course

    def run_steps(self, steps: list[Any], nb: NotebookNode, resources: Any) -> Converted:
        for step in steps:
            nb, resources = step(parent=self.parent)(nb, resources)
        return nb, resources


class Generate(Step):
    def preprocess(self, nb: NotebookNode, resources: Any) -> Converted:
        course, steps = self.course, GenerateAssignment.preprocessors.default()
        if lesson := course.catalogue().lessons.get(resources["nbgrader"]["assignment"]):
            for remark in prove(course, lesson):
                self.log.warning("%s", remark)
        if lesson and our_lesson(course, resources):
            steps = [SaveCells if step is preprocessors.SaveCells else step for step in steps]
            steps = for_a_lesson(steps) if lesson.module else steps
        converted = self.run_steps([*steps, ClearLeftovers], nb, resources)
        if lesson:
            name = f"{resources['nbgrader']['notebook']}.ipynb"
            if name in (path.name for path in lesson.notebooks.values()):
                Gate(course, lesson).check_notebook(name, converted[0])
            finish_release(course, lesson)
        return converted


class Sanitize(Step):
    def preprocess(self, nb: NotebookNode, resources: Any) -> Converted:
        if our_lesson(self.course, resources):
            # `Grade` starts from the submitted files, and has its own intake.
            return nbformat.v4.new_notebook(), resources
        return self.run_steps(Autograde.sanitize_preprocessors.default(), nb, resources)


class Grade(Step):
    def preprocess(self, nb: NotebookNode, resources: Any) -> Converted:
        course, details = self.course, resources["nbgrader"]
        if not (lesson := our_lesson(course, resources)):
            known = course.catalogue().lessons.get(details["assignment"])
            if known and not why_left_to_nbgrader(course, known):
                return nb, resources  # a notebook with no marks in it, which need not run at all
            if not (
                course.settings.unconfined
                or details["assignment"] in course.settings.leave_to_nbgrader
            ):
                raise CourseError(
                    f"Only nbgrader can grade {details['assignment']}, and it runs students' code "
                    "unconfined, with your rights. To accept that, add the assignment to "
                    f"c.TextcatCourse.leave_to_nbgrader in {CONFIG}."
                )
            return self.run_steps(Autograde.autograde_preprocessors.default(), nb, resources)
        with course.locked(wait=True):
            # submitted/ is left as it is, since nbgrader is still reading it.
            with editing(course) as edit:
                student = (
                    read_roster(course, edit.db).find(details["student"]) or details["student"]
                )
                work, _ = receive(edit, lesson, only=student)
            if student not in work.choices:
                raise CourseError(f"{student} has no work that counts, or is on the staff.")
            graders = here(
                GradingOptions(course.limits, (course.root,), unconfined=course.settings.unconfined)
            )
            packed = prepare_lesson(course, lesson)
            plan = LessonPlan(course, lesson, force=True, only=student).look()
            [results] = carry_out(plan, packed, graders)
            with editing(course) as edit:
                copy_for_nbgrader(edit.db, work.dates, work.policy, student)
        result = results[list(lesson.notebooks).index(details["notebook"])]
        for note in result.remarks:
            self.log.warning("%s (%s): %s", student, result.status, note)
        if result.unconfined:
            self.log.warning("The code ran unconfined (%s).", result.unconfined)
        marked = course.marked_path(student, lesson.id, details["notebook"])
        return nbformat.read(marked, as_version=4), resources
