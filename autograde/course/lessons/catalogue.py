"""Which lessons there are, and where each is defined. It is the engine's only way to a lesson."""

import contextlib
import glob
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from autograde.authoring.authored import authored_cells
from autograde.authoring.lesson import Lesson
from autograde.common.digests import digest
from autograde.common.errors import CourseError
from autograde.common.files import PACKAGE, around_name

# A wheel carries the masters inside the package; a checkout keeps them beside it.
CHECKOUT = None if (PACKAGE / "solutions").is_dir() else PACKAGE.parent
SOLUTIONS = (CHECKOUT or PACKAGE) / "solutions"
EXERCISES = PACKAGE / "exercises"


@dataclass(frozen=True)
class Catalogue:
    lessons: dict[str, Lesson]  # by id, in order

    def find(self, name: str) -> Lesson:
        """Find a lesson by its id in any letter case, or by the number that its id starts with."""
        if name in self.lessons:
            return self.lessons[name]
        found = [id for id in self.lessons if name.lower() in (id.lower(), _number(id))] or [
            id for id in self.lessons if name.zfill(2) == _number(id)
        ]
        if len(found) == 1:
            return self.lessons[found[0]]
        problem = f"'{name}' fits several lessons" if found else f"There is no lesson '{name}'"
        raise CourseError(f"{problem}. Choose from: {', '.join(found or self.lessons) or 'none'}.")

    def choose(self, names: Sequence[str] = ()) -> list[Lesson]:
        """Return the lessons that are named, or all of them if none is."""
        chosen = {self.find(name).id for name in names}
        return [lesson for id, lesson in self.lessons.items() if id in chosen or not names]


def shipped_catalogue() -> Catalogue:
    modules = sorted(EXERCISES.glob("*.py"))
    return Catalogue({m.stem: Lesson(m.stem, SOLUTIONS / m.stem, m) for m in modules})


def course_catalogue(directory: CourseDirectory, own: Path, copies: Path) -> Catalogue:
    """Return a lesson for every folder of notebooks in source/.

    Its module is the instructor's own; or else the course's copy of the shipped one, which only
    `textcat init` changes; or else, for a shipped master that was copied in by hand, the installed
    one.
    """
    before, after = around_name(
        lambda id: directory.format_path(directory.source_directory, ".", id)
    )
    folders = sorted(glob.glob(f"{glob.escape(before)}*{glob.escape(after)}"))  # noqa: PTH207
    found = {
        folder.removeprefix(before).removesuffix(after): Path(folder)
        for folder in folders
        if any(Path(folder).glob("[!.]*.ipynb"))
    }
    lessons = {}
    for id, folder in found.items():
        modules = (home / f"{id}.py" for home in (own, copies, EXERCISES))
        module = next(filter(Path.is_file, modules), None)
        lesson = Lesson(id, folder, module, config=directory.config, ignored=directory.ignore)
        if module and module.parent == own:
            lesson.own, lesson.module_files = True, _files_beside(module, list(found))
        lessons[id] = lesson
    return Catalogue(lessons)


def has_shipped_module(lesson: Lesson) -> bool:
    with contextlib.suppress(OSError):
        installed = (EXERCISES / f"{lesson.id}.py").read_bytes()
        return bool(lesson.module and digest(lesson.module.read_bytes()) == digest(installed))
    return False


def is_as_shipped(lesson: Lesson) -> bool:
    """Then our own tests have proved it."""
    return (
        has_shipped_module(lesson)
        and not (lesson.given_files() or lesson.marking_texts)
        and [authored_cells(path) for path in lesson.folder.glob("*.ipynb")]
        == [authored_cells(SOLUTIONS / lesson.id / f"{lesson.id}.ipynb")]
    )


def _number(id: str) -> str:
    start = id.replace("-", "_").partition("_")[0]
    return start if start.isdigit() else id


def _files_beside(module: Path, lessons: list[str]) -> list[Path]:
    """Whatever it may read: all but the modules of lessons that it doesn't mention."""
    text = module.read_bytes()
    apart = {f"{id}.py" for id in lessons if id.encode(errors="replace") not in text}
    inside = (path.relative_to(module.parent) for path in sorted(module.parent.rglob("*")))
    return [
        module.parent / path
        for path in inside
        if (module.parent / path).is_file()
        and str(path) not in (*apart, module.name)
        and not any(part.startswith((".", "__pycache__")) for part in path.parts)
    ]
