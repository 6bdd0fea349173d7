"""What a person needs to see to settle a review."""

import base64
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograde.actions.choosing_work import stray_files
from autograde.authoring.lesson import Lesson
from autograde.common.errors import CourseError
from autograde.common.reasons import NeedsReview, Reason
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.lessons.released_texts import known_wording
from autograde.course.marks.mark import LessonMark
from autograde.course.work.attempts import Attempt
from autograde.course.work.group_work import group_work
from autograde.course.work.lesson_work import StudentWork, read_lesson_work
from autograde.course.work.strays import Stray
from autograde.grading.intake.choosing import is_notebook, unpacked
from autograde.grading.intake.matching import wording_digest
from autograde.grading.intake.notebook_cells import SubmittedCell, read_cells
from autograde.grading.intake.pictures import KINDS
from autograde.reports.attempt_lines import AttemptLine, attempt_lines
from textcat_utils.checking.stored import SUFFIX

POINT_TO_FILES = ("answer_elsewhere", "file_left_out", "no_notebook")
TEXT_FILES = (".py", ".txt", ".md", ".csv", ".tsv", ".tex")
LARGEST_PICTURE = 5_000_000  # bytes


@dataclass(frozen=True)
class HandedFile:
    name: str
    size: int
    cells: list[SubmittedCell] | None  # of a notebook: those that the student wrote
    text: str = ""  # of a file of plain text
    picture: str = ""  # of an image, as the address of its data


def students_work(course: Course, lesson: Lesson, student: str) -> StudentWork | None:
    with transaction(course) as db:
        return read_lesson_work(course, db, lesson, only=student).students.get(student)


def attempt_of(course: Course, lesson: Lesson, student: str, number: int | None) -> Attempt | None:
    work = students_work(course, lesson, student)
    return next((each for each in work.attempts if each.number == number), None) if work else None


def files_of(course: Course, attempt: Attempt | None) -> dict[str, bytes]:
    files = attempt.files(course.limits) if attempt else {}
    return {} if isinstance(files, NeedsReview) else unpacked(files, course.limits)


def handed_files(course: Course, lesson: Lesson, attempt: Attempt | None) -> list[HandedFile]:
    return _to_show(course, lesson, files_of(course, attempt))


def misplaced_files(course: Course, lesson: Lesson, stray: Stray) -> list[HandedFile]:
    """Return the files of work that is in the wrong place, or none if they can't be read."""
    try:
        files = stray_files(course, course.root / stray.path, None)
    except (CourseError, NeedsReview, OSError):
        return []
    return _to_show(course, lesson, unpacked(files, course.limits))


def files_named(mark: LessonMark, files: list[HandedFile]) -> list[HandedFile]:
    """Return the files, other than the graded notebook, to which a mark's reasons point."""
    lists = [each.fields["names"] for each in mark.reasons if each.code in POINT_TO_FILES]
    if not lists:
        return []
    # A long list is cut short, and may name an archive in place of the files in it.
    others = [file for file in files if file.cells is None and not file.name.endswith(SUFFIX)]
    named = [file for file in files if any(file.name in names for names in lists)]
    return named + [file for file in others if file not in named]


def _to_show(course: Course, lesson: Lesson, files: dict[str, bytes]) -> list[HandedFile]:
    given = {wording_digest(cell.blank) for master in lesson.masters for cell in master.cells}
    given.update(*known_wording(course, lesson).values(), [wording_digest("")])
    found = []
    for name, content in files.items():
        try:
            cells = read_cells(name, content, course.limits) if is_notebook(name) else None
        except NeedsReview:
            cells = None
        own = cells and [cell for cell in cells if wording_digest(cell.source) not in given]
        suffix = PurePosixPath(name).suffix.lower()
        text = content.decode("utf-8-sig", "replace") if suffix in TEXT_FILES else ""
        kind, picture = KINDS.get(suffix.removeprefix(".")), ""
        if kind and len(content) <= LARGEST_PICTURE:
            picture = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
        found.append(HandedFile(name, len(content), own, text, picture))
    return found


def members_work(
    course: Course, lesson: Lesson, mark: LessonMark
) -> list[tuple[str, list[SubmittedCell]]]:
    """Return each member and what only they wrote, if it is in doubt whose work is the group's."""
    with transaction(course) as db:
        work = read_lesson_work(course, db, lesson)
        groups = group_work(course, db, work)
    for group in groups:
        if group.doubt and mark.student.id in group.members:
            attempts = [work.choices[id].attempt for id in group.handed_in]
            return list(zip(group.handed_in, _only_in_each(course, lesson, attempts)))
    return []


def rival_attempts(
    course: Course, lesson: Lesson, student: str
) -> list[tuple[AttemptLine, list[SubmittedCell]]]:
    """Return each attempt and what only it has, if it is unclear which was handed in last."""
    work = students_work(course, lesson, student)
    if not (work and work.choice):
        return []
    lines = [line for line in attempt_lines(course, work) if line.attempt in work.choice.rivals]
    return list(zip(lines, _only_in_each(course, lesson, [line.attempt for line in lines])))


def _only_in_each(
    course: Course, lesson: Lesson, attempts: list[Attempt]
) -> list[list[SubmittedCell]]:
    wholes = []
    for attempt in attempts:
        files = handed_files(course, lesson, attempt)
        wholes.append(HandedFile("", 0, [cell for file in files for cell in file.cells or []]))
    return differing(wholes)


def differing(notebooks: list[HandedFile]) -> list[list[SubmittedCell]]:
    """Return, for each notebook, the cells that not all the others have."""
    texts = [{wording_digest(cell.source) for cell in each.cells or []} for each in notebooks]
    shared = set.intersection(*texts) if texts else set()
    return [
        [c for c in each.cells or [] if wording_digest(c.source) not in shared]
        for each in notebooks
    ]


def reason_for(mark: LessonMark, part: str) -> Reason | None:
    """Return why the grader held back the mark for one part."""
    reasons = mark.result.reasons if mark.result else []
    return next((reason for reason in reasons if reason.part == part), None)


def lines_at_issue(code: str, reason: Reason | None) -> list[str]:
    """Return the lines that name a library function that the task rules out."""
    if reason is None or reason.code != "forbidden_library":
        return []
    *package, function = map(re.escape, reason.fields["function"].split("."))
    words = "|".join([*package[:1], rf"(?<!def ){function}(?=\()"])
    return [line.strip() for line in code.splitlines() if re.search(rf"\b({words})", line)]
