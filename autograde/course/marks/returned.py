"""Who has been given their feedback, and whether it still says what the gradebook does."""

import json
from collections.abc import Iterable
from pathlib import Path

from autograde.common.digests import digest_of
from autograde.common.files import write_whole
from autograde.course.folder import Course
from autograde.course.marks.mark import LessonMark


def returned_to(course: Course, lesson: str, marks: Iterable[LessonMark]) -> set[str]:
    given = _read(course, lesson)
    return {
        m.student.id for m in marks if m.student.id in given and given[m.student.id] == _gist(m)
    }


def record_return(course: Course, lesson: str, marks: Iterable[LessonMark]) -> None:
    given = _read(course, lesson) | {mark.student.id: _gist(mark) for mark in marks}
    write_whole(_path(course, lesson), json.dumps(given).encode())


def _gist(mark: LessonMark) -> str:
    parts = [(id, cell.score, cell.comment, cell.earned) for id, cell in mark.cells.items()]
    return digest_of(mark.score, parts, mark.result and mark.result.bases)[:16]


def _read(course: Course, lesson: str) -> dict[str, str]:
    path = _path(course, lesson)
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def _path(course: Course, lesson: str) -> Path:
    return course.private / "returned" / f"{lesson}.json"
