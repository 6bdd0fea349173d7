"""An nbgrader course folder, as `textcat init` leaves it."""

import contextlib
import functools
import json
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

import dateutil.tz
from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, PyFileConfigLoader

from autograde.authoring.lesson import Lesson
from autograde.authoring.marking_texts import SETTING
from autograde.authoring.nbgrader_settings import cell_timeout
from autograde.common.errors import CourseError
from autograde.common.times import find_zone
from autograde.course.lessons.catalogue import Catalogue, course_catalogue, shipped_catalogue
from autograde.course.setting_names import check_setting_names
from autograde.course.settings import CONFIG, TextcatCourse, read_section
from autograde.grading.limits import TextcatLimits

FORMAT = 3
PRIVATE = ".textcat"
ON_A_HUB = "hub"  # a file in PRIVATE, which says how to run a command as the course's owner
LONGEST_CELL = 600  # seconds, where nbgrader is told to wait for ever
NBGRADERS_EXCHANGE = "/usr/local/share/nbgrader/exchange"  # asking it takes a slow import


@dataclass(frozen=True)
class Course:
    config: Config
    directory: CourseDirectory

    @property
    def root(self) -> Path:
        return Path(self.directory.root)

    @property
    def private(self) -> Path:
        """Return the folder of the secret, the attempts' files, the backups and the lock."""
        return self.root / PRIVATE

    @property
    def cache(self) -> Path:
        """Return the folder of what can be computed again. It can be deleted at any time."""
        return self.private / "cache"

    @property
    def simulated(self) -> bool:
        """Say whether `textcat demo` made the students."""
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

    @functools.cached_property
    def limits(self) -> TextcatLimits:
        """Return the limits. Those that the course does not set follow nbgrader's timeout."""
        limits, timeout = read_section(TextcatLimits, self.config), cell_timeout(self.config)
        if timeout is not None:
            if math.isinf(timeout):
                timeout = LONGEST_CELL
            following = {
                "cell_seconds": timeout,
                "case_seconds": timeout if timeout > limits.cell_seconds else limits.case_seconds,
                "submission_seconds": max(limits.submission_seconds, 5 * timeout),
            }
            for name in following.keys() - self.config.get("TextcatLimits", {}).keys():
                setattr(limits, name, following[name])
        return limits

    @functools.cached_property
    def settings(self) -> TextcatCourse:
        return read_section(TextcatCourse, self.config)

    def check_settings(self) -> None:
        """Refuse a misspelt setting or a wrong value now, and not when it would first matter."""
        check_setting_names(self.config, self.cache)
        _ = self.settings, self.limits, self.zone
        sent_in = self.config.get("Exchange", {}).get("timezone")
        if sent_in and not dateutil.tz.gettz(sent_in):
            try:
                find_zone(sent_in)
            except CourseError as fault:
                raise CourseError(f"c.Exchange.timezone in {CONFIG} has a fault. {fault}") from None

    @property
    def zone_name(self) -> str:
        """Return the name of the course's time zone, or "" if none is set."""
        return str(self.config.get("NbGraderAPI", {}).get("timezone") or "")

    @functools.cached_property
    def zone(self) -> tzinfo:
        """Return the course's time zone, in which times are shown and typed."""
        try:
            return find_zone(self.zone_name or "UTC")
        except CourseError as fault:
            raise CourseError(f"c.NbGraderAPI.timezone in {CONFIG} has a fault. {fault}") from None

    @functools.cached_property
    def receipt_zones(self) -> list[tzinfo]:
        """Return the zones whose abbreviations nbgrader may have written in a timestamp.txt."""
        names = [self.config.get("Exchange", {}).get("timezone"), self.zone_name]
        zones = [dateutil.tz.gettz(name) for name in names if name]
        return [zone for zone in zones if zone]

    @property
    def exercises(self) -> Path:
        """Apart from source/, as nbgrader copies what it finds there to students."""
        return self.root / "exercises"

    @property
    def exchange(self) -> Path:
        """Return the folder of nbgrader's exchange, whether or not there is one."""
        return Path(self.config.get("Exchange", {}).get("root") or NBGRADERS_EXCHANGE)

    @property
    def shipped_copies(self) -> Path:
        return self.private / "shipped"

    def path(self, step: str, student: str, lesson: str) -> Path:
        """Return a folder of one `step`: source, release, submitted, autograded or feedback."""
        folder = getattr(self.directory, f"{step}_directory")
        return Path(self.directory.format_path(folder, student, lesson))

    def master_path(self, lesson: str) -> Path:
        return self.path("source", ".", lesson) / f"{lesson}.ipynb"

    def marked_path(self, student: str, lesson: str, notebook: str) -> Path:
        return self.path("autograded", student, lesson) / f"{notebook}.ipynb"

    def catalogue(self) -> Catalogue:
        """As the folder stands now."""
        found = course_catalogue(self.directory, self.exercises, self.shipped_copies)
        for name, place in self.settings.marking_texts.items():
            known = Catalogue(shipped_catalogue().lessons | found.lessons)  # it may be added later
            try:
                known.find(name).marking_texts = self._kept_from_students(place)
            except CourseError as fault:
                raise CourseError(f"{SETTING} in {CONFIG} has a fault. {fault}") from None
        return found

    def _kept_from_students(self, place: str) -> Path:
        """Return the path of `place`, or refuse it if students could read it.

        The sandbox hides the course's folder, and students get only some parts of it.
        """
        path = (self.root / Path(place).expanduser()).resolve()
        steps = ("source", "release", "submitted", "autograded", "feedback")
        handed_out = [self.path(step, ".", ".").resolve() for step in steps]
        if not path.is_relative_to(self.root.resolve()) or any(
            path.is_relative_to(folder) or folder.is_relative_to(path) for folder in handed_out
        ):
            raise CourseError(
                f"Students or their code might read {path}. Move it to {self.root / 'private'}."
            )
        return path

    def lessons(self, chosen: Sequence[str] = ()) -> list[Lesson]:
        return self.catalogue().choose(chosen)

    @contextlib.contextmanager
    def locked(self, *, wait: bool = False) -> Iterator[None]:
        """Keep other writers out. The system frees the lock if its holder is killed."""
        # A singleton, so that a thread that holds the lock can take it again.
        lock = FileLock((self.private / "lock").resolve(), is_singleton=True)
        try:
            lock.acquire(timeout=-1 if wait else 0)
        except Timeout:
            raise CourseError(
                f"Another grader is at work on {self.root}. Let it finish, then run this again."
            ) from None
        try:
            yield
        finally:
            lock.release()


def refuse_newer(root: Path, stored_format: int) -> None:
    if stored_format > FORMAT:
        raise CourseError(f"{root} was made by a newer textcat-course. Upgrade this installation.")


def open_course(root: Path) -> Course:
    state = root / PRIVATE / "course.json"
    if not state.parent.is_dir() or not (root / CONFIG).is_file():
        raise CourseError(f"{root} is not a course folder. Make it one with `textcat init {root}`.")
    if (hub := root / PRIVATE / ON_A_HUB).exists() and hub.stat().st_uid != os.geteuid():
        raise CourseError(  # as root, we would leave files that Formgrader can't change
            f"{root} belongs to its hub's grader account. Use a terminal on the hub, or start the "
            f"command with `{hub.read_text('utf-8')}`."
        )
    if state.exists():
        refuse_newer(root, json.loads(state.read_bytes())["format"])
    config = Config()
    for folder in [*reversed(jupyter_config_path()), str(root.resolve())]:  # as nbgrader reads them
        if (path := Path(folder, CONFIG)).is_file():
            try:
                config.merge(PyFileConfigLoader(CONFIG, folder).load_config())
            except Exception as error:
                raise CourseError(f"{path} has a fault: {error!r}") from error
    if "root" not in config.CourseDirectory:
        config.CourseDirectory.root = str(root.resolve())
    course = Course(config, CourseDirectory(config=config))
    course.check_settings()
    return course
