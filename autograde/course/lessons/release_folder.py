"""Keep a lesson's folder in release/ equal to what was built from source/.

A receipt holds a digest of the source and one of the folder. If either has changed, the lesson is
built again, so nothing that a person saved in release/ goes to students.
"""

import contextlib
import shutil
from pathlib import Path

from autograde.authoring.lesson import MAX_GIVEN_MB, Lesson
from autograde.common.digests import digest, digest_of
from autograde.common.errors import CourseError
from autograde.common.files import MEGABYTE, write_whole
from autograde.course.folder import Course
from autograde.course.gate.outward import Gate
from autograde.course.work.showing import set_aside

MAX_RELEASE_MB = 4 * MAX_GIVEN_MB


def source_version(course: Course, lesson: Lesson) -> str:
    """Return a digest of all that the student version is made from."""
    paths = sorted(lesson.folder.glob("*.ipynb"))
    around = course.config.get("IncludeHeaderFooter", {})
    paths += [course.root / name for name in around.values() if name]
    paths += [course.root / "autotests.yml"]
    notebooks = [(path.name, digest(path.read_bytes())) for path in paths if path.is_file()]
    counting = course.settings.questions_count
    return digest_of(lesson.marking_version, notebooks, list(lesson.given_files()), counting)


def files_in(folder: Path) -> dict[str, bytes]:
    """Return every file in a folder, hidden ones too, by its path from there."""
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    if sum(path.stat().st_size for path in paths) > MAX_RELEASE_MB * MEGABYTE:
        raise CourseError(f"{folder} holds more than {MAX_RELEASE_MB} MB, too much to check.")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def current_release(course: Course, lesson: Lesson, version: str) -> dict[str, bytes] | None:
    """Return the student version's files, if they are just as they were built from `version`."""
    files = _readable_files(course, lesson)
    if files and _read_receipt(course, lesson) == [version, _digest(files)]:
        return files
    return None


def put_in_place(course: Course, lesson: Lesson, draft: Path, version: str) -> list[str]:
    """Make a draft the student version. Say so if that moves someone's changes out of the way."""
    release, said = course.path("release", ".", lesson.id), []
    built = _digest(files_in(draft))
    if release.exists():
        receipt = _read_receipt(course, lesson)
        if _digest(_readable_files(course, lesson)) in (built, *receipt):
            shutil.move(release, draft.with_name(f"{draft.name} before"))  # deleted with the draft
        else:
            kept = set_aside(course, release)
            if receipt:
                said.append(f"{release} had been changed. That version is now {kept}.")
    release.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(draft, release)
    write_whole(_receipt(course, lesson), f"{version} {built}".encode())
    return said


def withdraw_if_it_leaks(course: Course, lesson: Lesson) -> list[str]:
    """Move away the student version of a lesson that can't be built, unless it passes the gate."""
    release = course.path("release", ".", lesson.id)
    if not release.exists():
        return []
    with contextlib.suppress(CourseError, ValueError, KeyError, TypeError):  # or not a notebook
        Gate(course, lesson).check_release(files_in(release))
        return []
    return [f"{release} was not safe to hand out, and is now {set_aside(course, release)}."]


def _readable_files(course: Course, lesson: Lesson) -> dict[str, bytes]:
    try:
        return files_in(course.path("release", ".", lesson.id))
    except CourseError:
        return {}


def _digest(files: dict[str, bytes]) -> str:
    return digest_of([(name, digest(content)) for name, content in files.items()])


def _receipt(course: Course, lesson: Lesson) -> Path:
    return course.cache / "released" / lesson.id


def _read_receipt(course: Course, lesson: Lesson) -> list[str]:
    path = _receipt(course, lesson)
    return path.read_text("ascii").split() if path.exists() else []
