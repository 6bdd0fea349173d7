"""What a person needs to see to settle a review."""

import re
from dataclasses import dataclass

from autograde.authoring.lesson import Lesson
from autograde.course.folder import Course
from autograde.course.gradebook import open_gradebook
from autograde.course.lessons.released_texts import known_wording
from autograde.course.marks.mark import LessonMark
from autograde.course.work.attempts import attempt_chooser
from autograde.course.work.group_work import group_work
from autograde.course.work.submitted import Submission
from autograde.grading.intake.choosing import is_notebook, unpacked
from autograde.grading.intake.notebook_cells import NeedsReview, SubmittedCell, read_cells
from autograde.grading.intake.rebuild import wording_digest


@dataclass(frozen=True)
class HandedFile:
    name: str
    size: int
    cells: list[SubmittedCell] | None  # of a notebook: those that the student wrote


def counting_submission(course: Course, lesson: Lesson, student: str) -> Submission:
    latest = Submission(student, lesson.id, course.path("submitted", student, lesson.id))
    with open_gradebook(course) as book:
        return attempt_chooser(course, book, lesson).counting(latest)


def files_of(course: Course, submission: Submission) -> dict[str, bytes]:
    files = submission.files(course.limits)
    return {} if isinstance(files, NeedsReview) else unpacked(files, course.limits)


def handed_files(course: Course, lesson: Lesson, submission: Submission) -> list[HandedFile]:
    given = {wording_digest(cell.blank) for master in lesson.masters for cell in master.cells}
    given.update(*known_wording(course, lesson).values(), [wording_digest("")])
    found = []
    for name, content in files_of(course, submission).items():
        try:
            cells = read_cells(name, content, course.limits) if is_notebook(name) else None
        except NeedsReview:
            cells = None
        own = cells and [cell for cell in cells if wording_digest(cell.source) not in given]
        found.append(HandedFile(name, len(content), own))
    return found


def members_work(
    course: Course, lesson: Lesson, mark: LessonMark
) -> list[tuple[str, list[SubmittedCell]]]:
    """Where it is in doubt whose work is a group's: each member, and what only they wrote."""
    with open_gradebook(course) as book:
        groups = group_work(course, book, lesson.id)
    works = []
    for id in (
        id for g in groups if g.doubt and mark.student.id in g.members for id in g.handed_in
    ):
        files = handed_files(course, lesson, counting_submission(course, lesson, id))
        works.append(HandedFile(id, 0, [cell for file in files for cell in file.cells or []]))
    return [(work.name, cells) for work, cells in zip(works, differing(works))]


def differing(notebooks: list[HandedFile]) -> list[list[SubmittedCell]]:
    """For each, the cells that not all the others have."""
    texts = [{wording_digest(cell.source) for cell in each.cells or []} for each in notebooks]
    shared = set.intersection(*texts) if texts else set()
    return [
        [c for c in each.cells or [] if wording_digest(c.source) not in shared]
        for each in notebooks
    ]


def reason_for(mark: LessonMark, exercise: str) -> str:
    reasons = mark.result.reasons if mark.result else []
    found = (re.search(rf"(?:^|: ){re.escape(exercise)}: (.*)", reason) for reason in reasons)
    return next((each[1][0].upper() + each[1][1:] for each in found if each), "")


def lines_at_issue(code: str, reason: str) -> list[str]:
    """Those that name the library function that the reason names."""
    if not (used := re.search(r"uses ([\w.]+),", reason)):
        return []
    *package, function = used[1].split(".")
    words = "|".join([*package[:1], rf"(?<!def ){function}(?=\()"])
    return [line.strip() for line in code.splitlines() if re.search(rf"\b({words})", line)]
