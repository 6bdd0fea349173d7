"""What lies under submitted/, but in no student's folder for a lesson. It is only named."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograde.course.folder import Course
from autograde.course.lessons.catalogue import Catalogue
from autograde.course.work.submitted import UNFIT_ID
from autograde.grading.intake.choosing import is_litter

STUDENT, LESSON = "\0", "\1"


@dataclass(frozen=True)
class Stray:
    path: str  # from the course folder
    problem: str  # with the remedy
    student: str = ""
    lessons: tuple[str, ...] = ()  # those that it may be meant for

    def __str__(self) -> str:
        return f"{self.path} is not graded: {self.problem}"


def find_strays(course: Course) -> list[Stray]:
    top = course.root / course.directory.submitted_directory
    pattern = course.path("submitted", STUDENT, LESSON)
    if not pattern.is_relative_to(top) or not top.is_dir():
        return []
    return list(_look(course, course.catalogue(), top, pattern.relative_to(top).parts, {}))


def _look(
    course: Course, catalogue: Catalogue, folder: Path, levels: tuple[str, ...], at: dict[str, str]
) -> Iterator[Stray]:
    """`levels` are what the folders below should be named after, and `at` what those above are."""

    def stray(path: Path, problem: str, lessons: tuple[str, ...] = ()) -> Stray:
        shown = os.fsencode(os.path.relpath(path, course.root)).decode(errors="backslashreplace")
        return Stray(shown, problem, at.get(STUDENT, ""), lessons)

    try:
        entries = [(e.name, e.is_dir()) for e in os.scandir(folder) if not is_litter(e.name)]
    except OSError as error:
        yield stray(folder, f"it can't be opened ({error.strerror}).", tuple(catalogue.lessons))
        return
    for name, is_folder in sorted(entries):
        level, path = levels[0], folder / name
        if level == STUDENT and name in course.directory.student_id_exclude.split(","):
            continue
        if is_folder and level == STUDENT and UNFIT_ID.search(name):
            yield stray(
                path, "its name can't be a student's id. Rename it, in UTF-8 and without < > \"."
            )
        elif not is_folder or (level == LESSON and name not in catalogue.lessons):
            meant = _meant_for(name, catalogue)
            whose, which = at.get(STUDENT, "<student>"), meant[0] if meant else "<lesson>"
            home = os.path.relpath(course.path("submitted", whose, which), course.root)
            yield stray(path, f"work belongs in {home}{os.sep}.", meant)
        elif levels[1:]:
            yield from _look(course, catalogue, path, levels[1:], at | {level: name})


def _meant_for(name: str, catalogue: Catalogue) -> tuple[str, ...]:
    """The lessons whose id, title or number a name has in it."""
    letters = _folded(name)
    named = [id for id in catalogue.lessons if _folded(id) and _folded(id) in letters] or [
        id
        for id in catalogue.lessons
        if (parts := re.fullmatch(r"0*(\d+)[_-](.{4,})", id))
        and (_folded(parts[2]) in letters or re.fullmatch(rf"(lesson)?0*{parts[1]}", letters))
    ]
    return tuple(sorted(named, key=len)[-1:])


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
