"""An nbgrader course folder, as `textcat init` leaves it."""

import contextlib
import functools
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, PyFileConfigLoader

from autograde.errors import CourseError
from autograde.exercises import lesson_ids
from autograde.limits import Limits

FORMAT = 1
CONFIG = "nbgrader_config.py"
PRIVATE = ".textcat"
ON_A_HUB = "hub"  # a file in PRIVATE, which says how to run a command as the course's owner


@dataclass(frozen=True)
class Course:
    config: Config
    directory: CourseDirectory

    @property
    def root(self) -> Path:
        return Path(self.directory.root)

    @property
    def private(self) -> Path:
        """Holds the secret, the lock, the cached keys and the record of the copied masters."""
        return self.root / PRIVATE

    @property
    def simulated(self) -> bool:
        """Whether `textcat demo` made the students."""
        return (self.private / "simulated").exists()

    @functools.cached_property
    def secret(self) -> str:
        try:
            return (self.private / "secret").read_text("ascii").strip()
        except OSError as error:
            raise CourseError(
                f"The course's secret can't be read ({error}). Work as the course's owner, or if "
                f"it is lost run `textcat init {self.root}` to make a new one."
            ) from error

    @property
    def limits(self) -> Limits:
        return Limits.from_settings(self.config.get("TextcatLimits", {}))

    def path(self, step: str, student: str, lesson: str) -> Path:
        """`step` is source, release, submitted, autograded or feedback."""
        folder = getattr(self.directory, f"{step}_directory")
        return Path(self.directory.format_path(folder, student, lesson))

    def master_path(self, lesson: str) -> Path:
        return self.path("source", ".", lesson) / f"{lesson}.ipynb"

    def marked_path(self, student: str, lesson: str) -> Path:
        return self.path("autograded", student, lesson) / f"{lesson}.ipynb"

    def lessons(self, chosen: Sequence[str] = ()) -> list[str]:
        """The lessons that have a master here, or those `chosen`, each by its id or its number."""
        here = [lesson for lesson in lesson_ids() if self.master_path(lesson).exists()]
        return sorted({find_lesson(name, here) for name in chosen}) or here

    @contextlib.contextmanager
    def locked(self, *, wait: bool = False) -> Iterator[None]:
        """One writer at a time. The system frees the lock if its holder is killed."""
        lock = FileLock(self.private / "lock", timeout=-1 if wait else 0, is_singleton=False)
        try:
            lock.acquire()
        except Timeout:
            raise CourseError(
                f"Another grader is at work on {self.root}. Let it finish, then run this again."
            ) from None
        try:
            yield
        finally:
            lock.release()


def open_course(root: Path) -> Course:
    state = root / PRIVATE / "course.json"
    if not state.parent.is_dir() or not (root / CONFIG).is_file():
        raise CourseError(f"{root} is not a course folder. Make it one with `textcat init {root}`.")
    if (hub := root / PRIVATE / ON_A_HUB).exists() and hub.stat().st_uid != os.geteuid():
        raise CourseError(  # as root, we would leave files that Formgrader can't change
            f"{root} belongs to its hub's grader account. Use a terminal on the hub, or start the "
            f"command with `{hub.read_text('utf-8')}`."
        )
    if state.exists() and json.loads(state.read_bytes())["format"] > FORMAT:
        raise CourseError(f"{root} was made by a newer textcat-course. Upgrade this installation.")
    config = Config()
    for folder in [*reversed(jupyter_config_path()), str(root.resolve())]:  # as nbgrader reads them
        if (path := Path(folder, CONFIG)).is_file():
            try:
                config.merge(PyFileConfigLoader(CONFIG, folder).load_config())
            except Exception as error:
                raise CourseError(f"{path} has a fault: {error!r}") from error
    if "root" not in config.CourseDirectory:
        config.CourseDirectory.root = str(root.resolve())
    return Course(config, CourseDirectory(config=config))


def find_lesson(name: str, lessons: list[str]) -> str:
    for lesson in lessons:
        if name.lower() == lesson or name.zfill(2) == lesson.partition("_")[0]:
            return lesson
    raise CourseError(f"This course has no lesson '{name}'. Choose from: {', '.join(lessons)}.")
