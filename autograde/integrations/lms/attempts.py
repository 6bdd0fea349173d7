"""Put a student's attempt in submitted/, and keep every other one in superseded/."""

import hashlib
import itertools
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from autograde.course.files import write_whole
from autograde.course.folder import Course
from autograde.course.submitted import RECEIPTS, Submission, is_litter
from autograde.grading.errors import CourseError
from autograde.grading.intake.reading import NeedsReview
from autograde.grading.limits import MEGABYTE, TextcatLimits
from autograde.integrations.lms.archive import Unreadable, inner_members
from autograde.integrations.lms.collect_log import AttemptHistory
from autograde.integrations.lms.system import Notes, Upload

SUPERSEDED = "superseded"
MAX_DEPTH = 8  # deeper folders are flattened, to stay within any system's limit on a path

Outcome = Literal["new", "replaced", "unchanged", "older"]


@dataclass(frozen=True)
class Attempt:
    files: dict[str, bytes]
    digest: str
    serial: int
    timestamp: str  # empty if unknown


def read_attempt(
    uploads: list[Upload], timestamp: str, limits: TextcatLimits, notes: Notes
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
    for upload in (upload for upload in uploads if upload.receipt):
        files[_free_name(upload.name, files)] = upload.member.read()
    return Attempt(files, digest, max(upload.serial for upload in uploads), timestamp)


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
    return f"_{part}" if not part or is_litter(part) else part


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

    @property
    def folder(self) -> Path:
        return self.course.path("submitted", self.student, self.lesson)

    def take(self, attempt: Attempt) -> Outcome:
        """Work that is here already is left untouched, so that it is not graded again and an
        instructor's repairs to it stay."""
        history, outcome = self.history, self._compare(attempt)
        if outcome == "older":
            self.keep(attempt)
            return outcome
        if outcome == "unchanged":
            if (
                attempt.timestamp not in ("", history.timestamp)
                and attempt.serial >= history.serial
            ):
                write_whole(self.folder / "timestamp.txt", attempt.timestamp.encode())
                history.timestamp = attempt.timestamp
            history.serial = max(history.serial, attempt.serial)
        else:
            draft = self._draft(attempt)
            if outcome == "replaced":
                shutil.move(self.folder, self._next_place())
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(draft, self.folder)
            history.serial, history.timestamp = attempt.serial, attempt.timestamp
        history.current = attempt.digest
        if attempt.digest not in history.seen:
            history.seen.append(attempt.digest)
        return outcome

    def keep(self, attempt: Attempt) -> None:
        """Store an attempt that is not the one to grade."""
        if attempt.digest not in self.history.seen:
            shutil.move(self._draft(attempt), self._next_place())
            self.history.seen.append(attempt.digest)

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
        stamp = {"timestamp.txt": attempt.timestamp.encode()} if attempt.timestamp else {}
        for name, content in (attempt.files | stamp).items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        return draft

    def _next_place(self) -> Path:
        home = self.course.root / SUPERSEDED / self.student / self.lesson
        home.mkdir(parents=True, exist_ok=True)
        places: Iterator[Path] = (home / str(number) for number in itertools.count(1))
        return next(place for place in places if not place.exists())
