"""The one guard for a file or folder that a person tells a command to write."""

import os
from pathlib import Path

from autograde.common.digests import digest_of
from autograde.common.errors import CourseError
from autograde.common.files import file_digest, write_whole
from autograde.course.folder import PRIVATE, Course
from autograde.course.settings import CONFIG
from autograde.course.work.showing import SUPERSEDED

RECORDS = {"kit": ".textcat-kit.json", "book": ".textcat-book.json"}  # each marks such a folder
GOES_TO_STUDENTS = ("source", "release", "feedback")
OURS = ("submitted", "autograded")


def check_place(course: Course | None, path: Path) -> None:
    """Refuse a place whose files go to students, or that a course keeps for itself."""
    path = path.resolve()
    for folder in [path, *path.parents]:
        for kind, record in RECORDS.items():
            if os.path.exists(folder / record):  # noqa: PTH110 (Path raises if it may not look)
                raise CourseError(
                    f"{folder} is a {kind}, and students get all of it. Name another place."
                )
    check_course_folders(course, path)


def check_course_folders(course: Course | None, path: Path) -> None:
    """Refuse a place inside the folders of this course, of another course or of the exchange."""
    path, places = path.resolve(), dict[Path, str]()
    for folder in path.parents:
        if os.path.exists(folder / PRIVATE) and os.path.exists(folder / CONFIG):  # noqa: PTH110
            places |= {folder / step: step for step in (*GOES_TO_STUDENTS, *OURS, PRIVATE)}
    if course:
        places |= {course.path(step, ".", ".").resolve(): step for step in GOES_TO_STUDENTS + OURS}
        places[course.exchange.resolve()] = "release"
    for folder, step in places.items():
        if course and folder == course.root.resolve():  # an unusual layout, with no such folder
            continue
        if path.is_relative_to(folder) and step in GOES_TO_STUDENTS:
            raise CourseError(f"Students get what is in {folder}. Name another place.")
        if path.is_relative_to(folder):
            raise CourseError(f"{folder} is for the course's own files. Name another place.")


def check_output(course: Course, path: Path) -> None:
    """Refuse to put private output where students get it, or over a file that we did not make."""
    check_place(course, path)
    if path.exists() and not path.is_file():
        raise CourseError(f"{path} is not a file. Name a file to write.")
    if path.exists() and path.stat().st_size and not _is_ours(course, path):
        raise CourseError(
            f"{path} exists, and this course did not write it, or it has been changed since. "
            "Name another file, or move that one away."
        )


def write_output(course: Course, path: Path, content: bytes) -> None:
    """Write private output. Only its owner can read a new file, as students may share a machine."""
    check_output(course, path)
    write_whole(path.resolve(), content, private=True)
    write_whole(_receipt(course, path), file_digest(path).encode())


def replace_input(course: Course, path: Path, content: bytes) -> Path:
    """Replace a sheet that a person asked us to fill in. Return where its earlier form is kept."""
    check_place(course, path)
    kept = course.root / SUPERSEDED / f"{path.stem}.{file_digest(path)[:8]}{path.suffix}"
    write_whole(kept, path.read_bytes(), private=True)
    write_whole(path.resolve(), content)
    return kept


def _is_ours(course: Course, path: Path) -> bool:
    receipt = _receipt(course, path)
    return receipt.exists() and receipt.read_text("ascii") == file_digest(path)


def _receipt(course: Course, path: Path) -> Path:
    return course.cache / "written" / digest_of(str(path.resolve()))[:32]
