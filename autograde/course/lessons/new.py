"""`textcat new`: start a lesson of the course's own, or make a shipped one its own."""

import contextlib
import re
from pathlib import Path

from autograde.authoring.scaffold import starter_master, starter_module
from autograde.common.errors import CourseError
from autograde.common.files import DEVICE, write_whole
from autograde.course.folder import Course
from autograde.course.lessons.catalogue import shipped_catalogue

# It names folders on any system, and nbgrader puts it in patterns, addresses and receipts.
LESSON_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


def new_lesson(course: Course, name: str) -> tuple[str, list[Path]]:
    """Start a lesson, and return its id and the files that were written. Overwrite none."""
    here = course.catalogue()
    lesson = None
    for catalogue in (shipped_catalogue(), here):
        with contextlib.suppress(CourseError):
            lesson = catalogue.find(name)
    if lesson and lesson.id in here.lessons:
        lesson = here.lessons[lesson.id]
    id = lesson.id if lesson else name
    master, module = course.master_path(id), course.exercises / f"{id}.py"
    if lesson is None:
        if not LESSON_ID.fullmatch(id):
            plain = re.sub(r"[^A-Za-z0-9]+", "_", id).strip("_")[:64] or "my_lesson"
            raise CourseError(
                f"A lesson's id may hold only ASCII letters, digits, _ and -. Try '{plain}'."
            )
        if DEVICE.fullmatch(id):
            raise CourseError(f"Windows can't keep a folder named {id}. Try '{id}_lesson'.")
        files = {master: starter_master(id), module: starter_module(id)}
    elif lesson.module is None:
        raise CourseError(
            f"{lesson.folder} is an assignment already. Choose another id, or to give it "
            f"exercises, write {module}."
        )
    else:
        files = {module: lesson.module.read_bytes()}
        if id not in here.lessons:
            files[master] = lesson.notebooks[id].read_bytes()
    for path in filter(Path.exists, files):
        raise CourseError(f"{path} is there already. Edit it, or choose another id.")
    for path, content in files.items():
        write_whole(path, content)
    return id, list(files)
