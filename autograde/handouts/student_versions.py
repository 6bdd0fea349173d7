"""Get each lesson's files as students get them, checked by the gate."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from autograde.authoring.lesson import Lesson
from autograde.authoring.lesson_links import without_dead_links
from autograde.authoring.outputs import student_notebook
from autograde.common.archives import without_hidden
from autograde.course.folder import Course
from autograde.course.gate.outward import Gate
from autograde.course.lessons.build import build_lessons
from autograde.course.lessons.catalogue import shipped_catalogue


@dataclass
class StudentVersion:
    lesson: Lesson
    files: dict[str, bytes]  # by their paths in the lesson's folder

    @property
    def notebooks(self) -> list[str]:
        return sorted(name for name in self.files if name.endswith(".ipynb") and "/" not in name)

    def files_among(self, lessons: Collection[str]) -> dict[str, bytes]:
        """Return the files for a reader who has only these lessons."""
        notebooks = {name: without_dead_links(self.files[name], lessons) for name in self.notebooks}
        return self.files | notebooks


@dataclass
class StudentVersions:
    ready: dict[str, StudentVersion] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)  # by lesson: why it was left out


def student_versions(course: Course | None, chosen: Sequence[str]) -> StudentVersions:
    """Build the chosen lessons of a course. Without a course, take the shipped lessons."""
    found = StudentVersions()
    if course is None:
        for lesson in shipped_catalogue().choose(chosen):
            files = {f"{lesson.id}.ipynb": student_notebook(*lesson.masters).encode()}
            Gate(None, lesson).check_release(files)
            found.ready[lesson.id] = StudentVersion(lesson, files)
        return found
    with course.locked():
        lessons = course.lessons(chosen)
        for built, lesson in zip(build_lessons(course, lessons), lessons):
            if built.state == "broken":
                found.faults[lesson.id] = built.notes[0]
            else:
                found.ready[lesson.id] = StudentVersion(lesson, without_hidden(built.files))
    return found
