"""The preprocessors that `nbgrader_plugin.configure` installs."""

from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.converters import Autograde, GenerateAssignment

from autograde.course.cells import SaveCells
from autograde.course.folder import Course
from autograde.course.freshness import standings
from autograde.course.grade import grade_batch
from autograde.course.gradebook import open_gradebook
from autograde.course.late import apply_late_policy
from autograde.course.submitted import Submission
from autograde.exercises import lesson_ids
from autograde.grading.executors import here
from autograde.grading.worker import Settings

Converted = tuple[NotebookNode, Any]


class Step(preprocessors.NbGraderPreprocessor):
    @property
    def course(self) -> Course:
        converter = self.parent.parent
        return Course(converter.config, converter.coursedir)

    def run_steps(self, steps: list[Any], nb: NotebookNode, resources: Any) -> Converted:
        for step in steps:
            nb, resources = step(parent=self.parent)(nb, resources)
        return nb, resources


def is_our_lesson(resources: Any) -> bool:
    details = resources["nbgrader"]
    return details["assignment"] in lesson_ids() and details["notebook"] == details["assignment"]


class Generate(Step):
    def preprocess(self, nb: NotebookNode, resources: Any) -> Converted:
        steps = GenerateAssignment.preprocessors.default()
        if is_our_lesson(resources):
            steps = [SaveCells if step is preprocessors.SaveCells else step for step in steps]
        return self.run_steps(steps, nb, resources)


class Sanitize(Step):
    def preprocess(self, nb: NotebookNode, resources: Any) -> Converted:
        if is_our_lesson(resources):
            # `Grade` starts from the submitted files, and has its own intake.
            return nbformat.v4.new_notebook(), resources
        return self.run_steps(Autograde.sanitize_preprocessors.default(), nb, resources)


class Grade(Step):
    def preprocess(self, nb: NotebookNode, resources: Any) -> Converted:
        if not is_our_lesson(resources):
            return self.run_steps(Autograde.autograde_preprocessors.default(), nb, resources)
        course, details = self.course, resources["nbgrader"]
        student, lesson = details["student"], details["assignment"]
        submission = Submission(student, lesson, course.path("submitted", student, lesson))
        with course.locked(wait=True), open_gradebook(course) as book:
            graders = here(Settings(course.limits, (course.root,)))
            [graded] = grade_batch(course, book, standings(course, book, [submission]), graders)
            apply_late_policy(course, book, lesson, student)
        for note in graded.result.reasons + graded.result.repairs:
            self.log.warning("%s (%s): %s", student, graded.result.status, note)
        if graded.result.unconfined:
            self.log.warning("Students' code was not confined: %s", graded.result.unconfined)
        return nbformat.reads(graded.notebook.decode(), as_version=4), resources
