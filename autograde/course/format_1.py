"""Format 1's fingerprints rest on files' times. The marked notebook shows what was graded."""

import json
from dataclasses import replace

from autograde.authoring.authored import authored_cells, points_in
from autograde.authoring.lesson import Lesson
from autograde.common.errors import CourseError
from autograde.course.folder import Course
from autograde.course.lessons.released_texts import with_wording
from autograde.course.work.submitted import Submission
from autograde.grading.intake.choosing import choose_work
from autograde.grading.intake.matching import blanks_of
from autograde.grading.intake.notebook_cells import NeedsReview
from autograde.grading.intake.pictures import PLACE
from autograde.grading.marked_notebook import NOTES


def same_as_marked(course: Course, lesson: Lesson, submission: Submission) -> bool:
    marked = course.marked_path(submission.student, lesson.id, lesson.id)
    if submission.receipts() != replace(submission, folder=marked.parent).receipts():
        return False
    try:
        [master], names = lesson.masters, {id: [*e.reference] for id, e in lesson.exercises.items()}
    except CourseError:
        return True
    if points_in(marked) != points_in(lesson.notebooks[lesson.id]):
        return False
    try:
        _, work = choose_work(
            submission.read(course.limits),
            with_wording(course, lesson, master),
            names,
            course.limits,
        )
    except NeedsReview as problem:
        return json.dumps(str(problem))[1:-1] in marked.read_text("utf-8")
    then = {
        source
        for kind, source, labels in authored_cells(marked) or []
        if (kind == "code" or "grade" in labels) and source.strip()
    }
    blanks = {NOTES, *(blank for cell in master.cells for blank in blanks_of(cell))}
    now = {c.source for c in work.cells if (c.is_code or c.role == "written") and c.source.strip()}
    # Pictures had other names.
    then, now = ({PLACE.sub(r"\1", source) for source in each - blanks} for each in (then, now))
    return then == now
