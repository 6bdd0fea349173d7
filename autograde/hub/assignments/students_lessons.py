"""One student's lessons: when each is due, what they handed in, and what has come back."""

import copy
import functools
import json
import logging
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any

import dateutil.tz
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory
from nbgrader.utils import get_username, parse_utc
from traitlets.config import Config

from . import handed_in, places, update

BACKUPS = "earlier-copies"  # outside the lesson's folder, all of which is handed in


@dataclass
class StudentAccount:
    config: Config
    home: Path  # the server's root folder

    def step(self, name: str, course: str = "", lesson: str = "", **options: Any) -> Any:
        """One of nbgrader's exchange classes, ready to start."""
        config = copy.deepcopy(self.config)
        config.Exchange.assignment_dir = str(self.home / config.Exchange.get("assignment_dir", ""))
        if course:
            config.CourseDirectory.update(course_id=course, assignment_id=lesson)
        make = getattr(ExchangeFactory(config=config), name)
        shared = {"config": config, "log": logging.Logger("exchange", logging.ERROR)}
        directory = CourseDirectory(config=config)
        return make(coursedir=directory, authenticator=Authenticator(**shared), **shared, **options)

    @functools.cached_property
    def settings(self) -> Any:
        return self.step("List")

    @property
    def exchange(self) -> Path:
        return Path(self.settings.root)

    def lessons(self) -> list["ListedLesson"]:
        """Return those that are released, and any withdrawn one with their work or feedback."""
        names = {(each["course_id"], each["assignment_id"]) for each in self.step("List").start()}
        for folder in Path(self.settings.cache).glob("*/*+*+*"):
            if (self.exchange / folder.parent.name).is_dir():
                names.add((folder.parent.name, folder.name.split("+")[1]))
        lessons = {name: ListedLesson(self, *name) for name in names}
        for file in self.exchange.glob(
            f"{self.settings.coursedir.course_id or '*'}/{places.DATES}"
        ):
            for id in _notebook_names(_read_json(file)):
                if (file.parent.name, id) not in lessons:
                    lesson = ListedLesson(self, file.parent.name, id)
                    if lesson.by_hand:
                        lessons[lesson.course, id] = lesson
        return [lessons[name] for name in sorted(lessons)]

    def message(self) -> str:
        return places.read_text(places.message_file(self.exchange, get_username()))


@dataclass(frozen=True)
class Receipt:
    at: datetime
    folder: Path  # the student's own copy of what they sent
    files: dict[str, str]  # with a word on each notebook
    pages: dict[str, Path]  # of feedback


@dataclass
class ListedLesson:
    student: StudentAccount
    course: str
    id: str

    def __post_init__(self) -> None:
        settings = self.student.settings
        self.shared = self.student.exchange / self.course
        self.released = self.shared / "outbound" / self.id
        self.cache = Path(settings.cache, self.course)
        self.fetched = self.cache / "fetched" / self.id
        course = self.course * settings.path_includes_course
        self.folder = Path(settings.assignment_dir, course, self.id)
        self.key = places.read_text(places.key_file(self.student.exchange, get_username()))
        dates = _read_json(self.shared / places.DATES)
        self.names = sorted(path.stem for path in self.released.glob("*.ipynb"))
        self.names = self.names or _notebook_names(dates).get(self.id) or [self.id]
        own = _read_json(places.extensions_file(self.shared, self.key)) if self.key else {}
        self.zone: tzinfo = dateutil.tz.gettz(dates.get("zone", "UTC")) or UTC
        self.extended = self.id in own
        due = (dates.get("due", {}) | own).get(self.id)
        self.due = datetime.fromisoformat(due) if due else None

    @property
    def notebooks(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*.ipynb"))

    @functools.cached_property
    def released_files(self) -> dict[str, bytes]:
        return update.files_in(self.released)

    @property
    def lacks_a_notebook(self) -> bool:
        return bool(handed_in.lacking(self.folder, self.released_files))

    def faults_in(self, folder: Path) -> list[str]:
        """Say why the lesson's folder, or a receipt's, could not be graded."""
        return handed_in.faults_in(folder, self.released_files)

    def first_sent(self, receipt: Receipt) -> datetime:
        """Return when the same work was first handed in. Lateness is judged by that time."""
        work = handed_in.work_in(receipt.folder)
        return min(each.at for each in self.receipts if handed_in.work_in(each.folder) == work)

    @property
    def has_changed(self) -> bool:
        old, new = update.files_in(self.fetched), self.released_files
        try:
            return bool(new) and (
                old != new if old else bool(update.changes(self.folder, {}, new, []))
            )
        except ExchangeError:
            return False

    @functools.cached_property
    def receipts(self) -> list[Receipt]:
        """The latest first."""
        folders = (each for each in self.cache.glob("*+*+*") if each.name.split("+")[1] == self.id)
        return sorted(map(self._receipt, folders), key=lambda each: each.at, reverse=True)

    def _receipt(self, folder: Path) -> Receipt:
        files = {
            path.relative_to(folder).as_posix(): handed_in.answers_in(path)
            if path.suffix == ".ipynb"
            else ""
            for path in sorted(folder.rglob("*"))
            if path.is_file() and path.name not in ("timestamp.txt", places.SECRET)
        }
        secret = places.read_text(folder / places.SECRET)
        pages = {name: places.page_file(self.shared, secret, name) for name in self.names if secret}
        return Receipt(parse_utc(folder.name.split("+")[2]), folder, files, _distinct(pages))

    @property
    def by_hand(self) -> dict[str, Path]:
        """Feedback on work that reached the instructor some other way."""
        names = self.names if self.key else []
        return _distinct({n: places.by_hand_file(self.shared, self.key, self.id, n) for n in names})

    def shown(self, utc: datetime) -> str:
        return f"{utc.replace(tzinfo=UTC).astimezone(self.zone):%a %Y-%m-%d %H:%M %Z}"

    def lateness(self, at: datetime) -> str:
        """Empty for work on time. Rounded up to a minute, as on the feedback page."""
        if not self.due or at <= self.due:
            return ""
        hours, minutes = divmod(int(-((self.due - at).total_seconds() // 60)), 60)
        units = zip((*divmod(hours, 24), minutes), ("day", "hour", "minute"))
        return " ".join(f"{count} {unit}{'s' * (count != 1)}" for count, unit in units if count)

    def fetch(self) -> Path | None:
        """Or take a change. Returns where the earlier files were copied, if any were replaced."""
        if not self.released.is_dir():
            raise ExchangeError(f"{self.id} is not released now.")
        now = datetime.now(self.zone)
        backup = self.student.home / BACKUPS / f"{self.id} {now:%Y-%m-%d %H.%M.%S}"
        return backup if update.take(self.released, self.folder, self.fetched, backup) else None

    def submit(self) -> None:
        self.student.step("Submit", self.course, self.id).start()

    def fetch_feedback(self, name: str) -> Path:
        """`name` is that of its file in the exchange."""
        groups = [(f"{each.at} UTC", each.pages) for each in self.receipts]
        for folder, pages in [*groups, ("by hand", self.by_hand)]:
            for notebook, page in pages.items():
                if page.name == name:
                    own = self.folder / "feedback" / folder / f"{notebook}.html"
                    own.parent.mkdir(parents=True, exist_ok=True)
                    own.write_bytes(page.read_bytes())
                    return own
        raise ExchangeError("That feedback is no longer there.")


def _read_json(path: Path) -> dict[str, Any]:
    """Return nothing for a file that is not ours. Anyone can make a folder in the exchange."""
    try:
        return dict(json.loads(places.read_text(path) or "{}"))
    except (ValueError, TypeError):
        return {}


def _notebook_names(dates: dict[str, Any]) -> dict[str, list[str]]:
    """Return the notebooks of each lesson that has work, if their names are plain."""
    found = {}
    listed = dates.get("notebooks")
    for id, names in listed.items() if isinstance(listed, dict) else []:
        if isinstance(names, list) and all(map(_is_plain, [id, *names])):
            found[id] = names
    return found


def _is_plain(name: object) -> bool:
    return isinstance(name, str) and name not in ("", ".", "..") and not {"/", "\0"} & set(name)


def _distinct(pages: dict[str, Path]) -> dict[str, Path]:
    """A lesson of several notebooks may have the same page for each."""
    names = {places.read_text(path): name for name, path in reversed(pages.items())}
    return {name: pages[name] for content, name in names.items() if content}
