"""Refuse a download that holds another lesson's work."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping

from autograde.authoring.authored import points_in
from autograde.authoring.lesson import Lesson
from autograde.common.errors import CourseError
from autograde.common.files import MEGABYTE
from autograde.common.front_end import either
from autograde.grading.intake.choosing import is_notebook
from autograde.lms.download import Unreadable
from autograde.lms.system import Upload

SAMPLE = 60  # students whose notebooks are looked at
LARGEST = 20 * MEGABYTE
GRADE_ID = re.compile(rb'"grade_id":\s*"([^"]{1,128})"')


def check_lesson(lessons: Iterable[Lesson], wanted: str, uploads: Iterable[list[Upload]]) -> None:
    """Raise an error if most students sent work for one other lesson, and none for this one."""
    by_id = {lesson.id: lesson for lesson in lessons}
    cells = {id: _graded_cells(lesson) for id, lesson in by_id.items()}
    everyone = list(uploads)
    votes, voters = Counter[str](), 0
    for files in everyone[:: len(everyone) // SAMPLE + 1]:
        notebooks = [upload for upload in files if is_notebook(upload.name)][:20]
        found = set().union(*(_lessons_of(upload, by_id, cells) for upload in notebooks))
        votes.update([wanted] if wanted in found else found)
        voters += bool(notebooks)
    for likely, count in votes.most_common(1):
        if likely != wanted and count > max(1, voters / 2):
            how = either(command=f"give --lesson {likely}", desk="upload it on that lesson's page")
            raise CourseError(
                f"This download seems to be for {likely}: {count} of the {voters} students that "
                f"were looked at sent that lesson. Check the download, or {how}."
            )


def _graded_cells(lesson: Lesson) -> set[bytes]:
    paths = lesson.notebooks.values()
    return {id.encode() for path in paths for id, _ in points_in(path) or []}


def _lessons_of(
    upload: Upload, lessons: Mapping[str, Lesson], cells: Mapping[str, set[bytes]]
) -> set[str]:
    """Tell which lessons a notebook may be for: by its cells, and then by its name."""
    ids: set[bytes] = set()
    if upload.member.size < LARGEST:
        with contextlib.suppress(Unreadable):
            ids = set(GRADE_ID.findall(upload.member.read()))
    shared = {id: len(ids & theirs) / max(len(theirs), 1) for id, theirs in cells.items()}
    most = max(shared.values(), default=0)
    by_cells = {id for id in lessons if most and shared[id] == most}
    lengths = {
        id: len(name)
        for id in by_cells or lessons
        for name in lessons[id].notebooks
        if name.lower() in upload.name.lower()
    }
    # "ps10.ipynb" also holds the name "ps1".
    return {id for id in lengths if lengths[id] == max(lengths.values())} or by_cells
