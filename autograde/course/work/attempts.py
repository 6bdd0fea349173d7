"""Keep each attempt: a row in the gradebook, and a copy of its files that is never changed."""

import functools
import hashlib
import secrets
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sql

from autograde.common import times
from autograde.common.digests import digest_of
from autograde.common.reasons import NeedsReview, Reason, reason
from autograde.course.folder import Course
from autograde.course.tables import ATTEMPTS
from autograde.course.work.submitted import SECRET, TIMESTAMP, WorkFolder
from autograde.grading.basis import work_digest
from autograde.grading.limits import TextcatLimits

BY_HAND, EXCHANGE = "by hand", "the exchange"  # routes, beside those that `lms` names
LMS_RECEIPT = "receipt.txt"  # it differs from one download of an attempt to the next

# "lms" is a clock that has no zone of its own. "file" is a timestamp.txt. "kept" is the time of
# the attempt that this one replaced by hand. "person" is a correction. "" is for no time.
# "backdated" is a stamp from the exchange that is earlier than its files' last change.
TimeSource = Literal["", "lms", "exchange", "backdated", "commit", "file", "kept", "person"]
# "removed": its folder was taken out of submitted/. "withdrawn": its collect was undone.
AttemptState = Literal["active", "removed", "withdrawn"]


@dataclass(frozen=True, slots=True)
class Attempt:
    digest: str  # of the files
    folder: str  # the name of their copy in the store; "" if there is a `problem`
    route: str  # how it reached us
    seen_at: datetime  # it was handed in no later than this
    number: int = 0  # from 1, in the order in which the student's attempts were received
    time: datetime | None = None  # when it was handed in
    time_source: TimeSource = ""
    stamp: str = ""  # the route's own time or number for it, which sorts in the order of handing in
    secret: str = ""  # under which the exchange returns feedback
    reply_to: str = ""  # the name or id under which an LMS takes feedback
    problem: Reason | None = None  # why there are no files
    collect: int | None = None  # the id of the collect that brought it
    state: AttemptState = "active"
    removed_with: int | None = None  # the attempt that submitted/ showed when this was removed
    chosen_over: int | None = None  # a person chose it from the attempts up to this number
    best_score: float | None = None  # if all that waits for a marker earns full marks
    scored_by: str = ""  # the version of the rules that gave `best_score`
    path: Path | None = field(default=None, compare=False)  # where the files can be read now

    @property
    def has_own_time(self) -> bool:
        return self.time is not None and self.time_source != "kept"

    def files(self, limits: TextcatLimits) -> dict[str, bytes] | NeedsReview:
        """Return its files, or why there are none."""
        if self.problem:
            return NeedsReview(self.problem)
        if self.path is None or not self.path.is_dir():
            return NeedsReview(reason("files_not_kept"))
        return WorkFolder(self.path).files(limits)

    def receipts(self, time: datetime | None) -> dict[str, bytes]:
        """Return the files that nbgrader's exchange would write beside work sent at `time`."""
        found = {}
        if time:
            found[TIMESTAMP] = f"{time:%Y-%m-%d %H:%M:%S.%f} UTC".encode()
        if self.secret:
            found[SECRET] = self.secret.encode()
        return found


def new_attempt(
    course: Course, files: Mapping[str, bytes] | NeedsReview, route: str, *, keep: bool = True
) -> Attempt:
    """Describe files as an attempt that has no time yet. With `keep`, copy them to the store."""
    if isinstance(files, NeedsReview):
        problem = files.reasons[0]
        return Attempt(digest_of(problem.to_json())[:32], "", route, times.now(), problem=problem)
    hashes = sorted((name, hashlib.sha256(data).hexdigest()) for name, data in files.items())
    folder = _digest(hashes)
    digest = _digest([each for each in hashes if each[0] != LMS_RECEIPT])
    path = stored_at(course, folder)
    if keep and not path.is_dir():
        write_folder(course, path, files)
    return Attempt(digest, folder, route, times.now(), path=path)


def _digest(hashes: list[tuple[str, str]]) -> str:
    return hashlib.sha256(ascii(hashes).encode()).hexdigest()[:32]


def stored_at(course: Course, folder: str) -> Path:
    """Return a folder of the store. It is named after its content, so no rename affects it."""
    return course.private / "files" / folder


def write_folder(course: Course, path: Path, files: Mapping[str, bytes]) -> None:
    """Write a new folder aside and move it in whole, so that a crash leaves no part of it."""
    draft = course.private / "drafts" / secrets.token_hex(8)
    draft.mkdir(parents=True)
    try:
        for name, content in files.items():
            if "/" in name:
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft, path)
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        raise


def work_of(attempt: Attempt, limits: TextcatLimits) -> str:
    """Return a digest that stays the same if a notebook is only renamed, run or saved again."""
    key = _WorkKey(attempt.digest, tuple(limits.values().items()), attempt, limits)
    try:
        return _work_digest(key)
    except NeedsReview:
        return attempt.digest


@dataclass(frozen=True)
class _WorkKey:
    digest: str
    limit_values: tuple[object, ...]
    attempt: Attempt = field(compare=False)
    limits: TextcatLimits = field(compare=False)


@functools.lru_cache(maxsize=50_000)
def _work_digest(key: _WorkKey) -> str:
    files = key.attempt.files(key.limits)
    if isinstance(files, NeedsReview):
        raise files
    return work_digest(files, key.limits)


def read_attempts(
    course: Course, db: sql.Connection, lesson: str, student: str | None = None
) -> dict[str, list[Attempt]]:
    """Return a lesson's attempts by student, in the order in which they were received."""
    query = ATTEMPTS.select().filter_by(lesson=lesson).order_by(ATTEMPTS.c.number)
    if student is not None:
        query = query.filter_by(student_id=student)
    store, found = stored_at(course, ""), defaultdict(list)
    for row in db.execute(query):
        values = row._asdict()
        del values["lesson"], values["student_id"]
        values["problem"] = Reason.from_json(row.problem) if row.problem else None
        found[row.student_id].append(Attempt(**values, path=store / row.folder))
    return dict(found)


def store_attempts(
    db: sql.Connection, lesson: str, student: str, old: Sequence[Attempt], new: Sequence[Attempt]
) -> None:
    """Write how a student's attempts differ from the `old` ones. None is ever deleted."""
    whose = {"lesson": lesson, "student_id": student}
    for place, attempt in enumerate(new):
        if place >= len(old):
            db.execute(ATTEMPTS.insert(), whose | _row(attempt))
        elif attempt != old[place]:
            db.execute(ATTEMPTS.update().filter_by(**whose, number=attempt.number), _row(attempt))


def _row(attempt: Attempt) -> dict[str, Any]:
    row = {each.name: getattr(attempt, each.name) for each in fields(attempt) if each.compare}
    return row | {"problem": attempt.problem.to_json() if attempt.problem else None}


def with_added(attempts: Sequence[Attempt], new: Attempt) -> list[Attempt]:
    return [*attempts, replace(new, number=len(attempts) + 1)]


def with_changed(attempts: Sequence[Attempt], number: int, **changes: Any) -> list[Attempt]:
    return [replace(each, **changes) if each.number == number else each for each in attempts]


def with_chosen(attempts: Sequence[Attempt], number: int) -> list[Attempt]:
    """Make one attempt count, until a later one comes in."""
    cleared = [replace(each, chosen_over=None) for each in attempts]
    return with_changed(cleared, number, chosen_over=len(attempts), state="active")


def with_put_back(attempts: Sequence[Attempt], returned: Attempt) -> list[Attempt]:
    """Bring back a removed attempt. If submitted/ showed it, bring back those that went with it."""
    back = []
    for each in attempts:
        went_with_it = each.state == "removed" and each.removed_with == returned.number
        if each.number == returned.number or went_with_it:
            each = replace(each, state="active", removed_with=None)
        back.append(each)
    return back
