"""Put a student's attempt in submitted/, and keep every other one in superseded/."""

import hashlib
import itertools
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Literal

from autograde.common.errors import CourseError
from autograde.common.files import DEVICE, MEGABYTE, write_whole
from autograde.course.folder import Course
from autograde.course.work.attempts import SUPERSEDED
from autograde.course.work.submitted import RECEIPTS, Submission
from autograde.grading.intake.choosing import is_litter
from autograde.grading.intake.notebook_cells import NeedsReview
from autograde.grading.limits import TextcatLimits
from autograde.lms.collect_log import AttemptHistory
from autograde.lms.download import Unreadable, inner_members
from autograde.lms.system import Notes, Upload

MAX_DEPTH = 8  # deeper folders are flattened, to stay within any system's limit on a path

Outcome = Literal["new", "replaced", "unchanged", "older"]


@dataclass(frozen=True)
class Attempt:
    files: dict[str, bytes]
    digest: str
    content: str  # a digest that ignores the files' names
    serial: int
    clock: datetime | None  # when it came in, on the LMS's clock


def read_attempt(
    uploads: list[Upload], clock: datetime | None, limits: TextcatLimits, notes: Notes
) -> Attempt:
    """Raises Unreadable rather than take a part of it."""
    room = limits.submission_mb * MEGABYTE - sum(upload.member.size for upload in uploads)
    if room < 0:
        raise Unreadable(f"the files are over the limit of {limits.submission_mb:g} MB")
    files: dict[str, bytes] = {}
    for upload in (upload for upload in uploads if not upload.receipt):
        content = upload.member.read()
        found = {upload.name: content}
        if upload.name.lower().endswith(".zip"):
            try:
                found = _unpack(
                    upload.name, content, room + len(content), limits.files - len(files)
                )
            except (CourseError, Unreadable):
                notes["Left packed, as damaged, unsafe or too big"].append(upload.member.path)
        room -= sum(map(len, found.values())) - len(content)
        for name, data in found.items():
            files[_free_name(name, files)] = data
    digest = _digest(files)
    nameless = _digest({str(place): data for place, data in enumerate(sorted(files.values()))})
    for upload in (upload for upload in uploads if upload.receipt):
        files[_free_name(upload.name, files)] = upload.member.read()
    return Attempt(files, digest, nameless, max(upload.serial for upload in uploads), clock)


def _unpack(name: str, content: bytes, room: float, count: float) -> dict[str, bytes]:
    members = inner_members(name, content)
    if not members or len(members) > count or sum(member.size for member in members) > room:
        raise Unreadable("it is empty or too big")
    return {f"{name[:-4]}/{member.path}": member.read() for member in members}


def _free_name(name: str, taken: dict[str, bytes]) -> str:
    """A path that every system can store, and that clashes with no file or folder in any case.
    It is never a receipt's: a student's own timestamp.txt must not say when they handed in."""
    parts = [_storable(part) for part in name.split("/")]
    path = PurePosixPath(*parts[:-1][:MAX_DEPTH], parts[-1])
    used = [f"{other.lower()}/" for other in (*taken, *RECEIPTS)]
    others = (f"{number}_{path}" for number in itertools.count(2))
    return next(
        candidate
        for candidate in itertools.chain([str(path)], others)
        if not any(_nested(f"{candidate.lower()}/", other) for other in used)
    )


def _nested(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


def _storable(part: str) -> str:
    part = re.sub(r'[\x00-\x1f\x7f<>:"|?*]', "_", part).rstrip(". ")
    part = part.encode()[-100:].decode(errors="ignore")  # the end says what kind of file it is
    # Elsewhere a device's name stays, as a notebook may import its `aux.py`.
    device = sys.platform == "win32" and DEVICE.fullmatch(part)
    return f"_{part}" if not part or is_litter(part) or device else part


def _digest(files: dict[str, bytes]) -> str:
    listing = sorted((name, hashlib.sha256(data).hexdigest()) for name, data in files.items())
    return hashlib.sha256(ascii(listing).encode()).hexdigest()


@dataclass(frozen=True)
class StudentFolder:
    """Where one student's work on one lesson is kept."""

    course: Course
    student: str
    lesson: str
    history: AttemptHistory
    timestamp: Callable[[datetime], str]  # from the LMS's clock; empty if its zone is unknown

    @property
    def folder(self) -> Path:
        return self.course.path("submitted", self.student, self.lesson)

    def take(self, attempt: Attempt) -> Outcome:
        """Work that is here already is left untouched, so that it is not graded again and an
        instructor's repairs to it stay."""
        history, outcome = self.history, self._compare(attempt)
        self._note_time(attempt)
        if outcome == "older":
            self.keep(attempt)
        elif outcome == "unchanged":
            history.current, history.serial = attempt.digest, max(history.serial, attempt.serial)
        else:
            draft = self._draft(attempt)
            if outcome == "replaced":
                self._shelve(self.folder, history.current, history.timestamp)
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(draft, self.folder)
            history.current, history.serial = attempt.digest, attempt.serial
            history.timestamp = self._stamp(attempt)
        if attempt.digest not in history.seen:
            history.seen.append(attempt.digest)
        self._correct_times()
        return outcome

    def keep(self, attempt: Attempt) -> None:
        """Store an attempt that is not the one to grade."""
        self._note_time(attempt)
        if attempt.digest not in self.history.seen:
            self._shelve(self._draft(attempt), attempt.digest, self._stamp(attempt))
            self.history.seen.append(attempt.digest)

    def first_clock(self, digest: str) -> datetime | None:
        """The same work sent again, under any name, keeps its first time."""
        clocks, contents = self.history.clocks, self.history.contents
        content = contents.get(digest, digest)
        same = [clock for other, clock in clocks.items() if contents.get(other, other) == content]
        return datetime.fromisoformat(min(same)) if same else None

    def has_old_time(self, attempt: Attempt) -> bool:
        """New work at other work's time shows that the sheet and the download don't go together."""
        if attempt.serial or not attempt.clock or self.first_clock(attempt.digest):
            return False
        return attempt.clock.isoformat() in self.history.clocks.values()

    def _note_time(self, attempt: Attempt) -> None:
        self.history.contents[attempt.digest] = attempt.content
        if attempt.clock and not self.has_old_time(attempt):  # which a fresh sheet must overrule
            clocks, clock = self.history.clocks, attempt.clock.isoformat()
            clocks[attempt.digest] = min(clock, clocks.get(attempt.digest, clock))

    def _correct_times(self) -> None:
        """A download may bring an earlier time for stored work, or come with another zone."""
        history = self.history
        stamp = self._first_time(history.current)
        history.timestamp = _restamp(self.folder, history.timestamp, stamp)
        for number, (digest, written) in history.shelved.items():
            stamp = _restamp(self._shelf / number, written, self._first_time(digest))
            history.shelved[number] = [digest, stamp]

    def _first_time(self, digest: str) -> str:
        clock = self.first_clock(digest)
        return self.timestamp(clock) if clock else ""

    def _stamp(self, attempt: Attempt) -> str:
        own = self.timestamp(attempt.clock) if attempt.clock else ""
        return self._first_time(attempt.digest) or own

    def _compare(self, attempt: Attempt) -> Outcome:
        history = self.history
        if not self.folder.exists():
            return "new"
        if attempt.digest == history.current or self._holds(attempt):
            return "unchanged"
        if attempt.serial and history.serial:
            return "older" if attempt.serial < history.serial else "replaced"
        return "older" if attempt.digest in history.seen else "replaced"

    def _holds(self, attempt: Attempt) -> bool:
        """As after a run that was killed, or files copied in by hand."""
        try:
            here = Submission(self.student, self.lesson, self.folder).read(self.course.limits)
        except NeedsReview:
            return False
        return here == attempt.files

    def _draft(self, attempt: Attempt) -> Path:
        """Written aside and moved in whole, so that a crash leaves no part of an attempt."""
        draft = self.course.private / "collecting"
        shutil.rmtree(draft, ignore_errors=True)
        stamp = {"timestamp.txt": time.encode()} if (time := self._stamp(attempt)) else {}
        for name, content in (attempt.files | stamp).items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        return draft

    @property
    def _shelf(self) -> Path:
        return self.course.root / SUPERSEDED / self.student / self.lesson

    def _shelve(self, folder: Path, digest: str, timestamp: str) -> None:
        self._shelf.mkdir(parents=True, exist_ok=True)
        places: Iterator[Path] = (self._shelf / str(number) for number in itertools.count(1))
        place = next(place for place in places if not place.exists())
        shutil.move(folder, place)
        self.history.shelved[place.name] = [digest, timestamp]


def _restamp(folder: Path, written: str, timestamp: str) -> str:
    """Corrects the time that we had `written`, and returns ours. Anyone else's is left alone."""
    if timestamp in ("", written) or not folder.is_dir():
        return written
    path = folder / "timestamp.txt"
    if not path.exists() or path.read_bytes() == written.encode():
        write_whole(path, timestamp.encode())
    return timestamp
