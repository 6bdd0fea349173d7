"""Gather format 2's attempts from submitted/, superseded/, the grader's copies and lms.json."""

import contextlib
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import dateutil.tz
import sqlalchemy as sql

from autograde.common import times
from autograde.common.reasons import NeedsReview, reason
from autograde.course.folder import Course
from autograde.course.migrations.old_files import content_digest, read_json
from autograde.course.people.roster import read_roster
from autograde.course.tables import ASSIGNMENTS, NOTEBOOKS, SHOWN, STUDENTS, SUBMISSIONS
from autograde.course.work.attempts import (
    BY_HAND,
    EXCHANGE,
    Attempt,
    new_attempt,
    store_attempts,
    with_added,
    with_chosen,
    work_of,
)
from autograde.course.work.counting import latest_attempts
from autograde.course.work.folder_changes import Shown
from autograde.course.work.showing import SUPERSEDED
from autograde.course.work.submitted import WorkFolder, submitted_folders


def migrate_attempts(course: Course, db: sql.Connection, log: Any) -> dict[str, str]:
    """Store them all. Return each attempt's digest, by the digest that fingerprints had for it."""
    roster, digests = read_roster(course, db), dict[str, str]()
    enrolled = set(db.scalars(sql.select(STUDENTS.c.id)))
    graded = set(db.scalars(sql.select(SUBMISSIONS.c.student_id).join(NOTEBOOKS)))
    for lesson in sorted(
        {*course.catalogue().lessons, *db.scalars(sql.select(ASSIGNMENTS.c.name))}
    ):
        folders, done = submitted_folders(course, lesson), set()
        histories = log.get("attempts", {}).get(lesson, {})
        shelves = [
            path.name for path in _folders(course.root / SUPERSEDED) if (path / lesson).is_dir()
        ]
        copies = [path.name for path in _folders(course.private / "attempts" / lesson)]
        names = [*sorted(folders, key=lambda name: name not in roster.people), *shelves, *copies]
        for name in names:
            id = name if name in graded else roster.find(name) or name
            if id in done:
                continue
            done.add(id)
            old = _OldAttempts(course, lesson, name, log, histories.get(name, {}), digests)
            attempts, shown = old.gather(folders.get(name))
            if attempts and id not in enrolled:
                db.execute(STUDENTS.insert(), {"id": id})
                enrolled.add(id)
            store_attempts(db, lesson, id, [], attempts)
            if shown:
                db.execute(SHOWN.insert(), {"lesson": lesson, "student_id": id, **asdict(shown)})
    return digests


def _folders(parent: Path) -> list[Path]:
    with contextlib.suppress(OSError):
        return sorted((p for p in parent.iterdir() if p.is_dir()), key=lambda p: p.name.zfill(40))
    return []


class _OldAttempts:
    """One student's attempts at one lesson. `history` is what lms.json has of them."""

    def __init__(
        self,
        course: Course,
        lesson: str,
        name: str,
        log: Any,
        history: Any,
        digests: dict[str, str],
    ) -> None:
        self.course, self.lesson, self.name = course, lesson, name
        self.log, self.history, self.digests = log, history, digests
        self.copies = course.private / "attempts" / lesson / name
        # Its digests are ours, but longer.
        self.clocks = {digest[:32]: clock for digest, clock in history.get("clocks", {}).items()}
        self.seen = [digest[:32] for digest in history.get("seen", [])]
        self.current = history.get("current", "")[:32]
        self.written = {digest[:32]: text for digest, text in history.get("shelved", {}).values()}
        self.written[self.current] = history.get("timestamp", "")

    def gather(self, folder: WorkFolder | None) -> tuple[list[Attempt], Shown | None]:
        stamps = folder.stamps(self.course.limits) if folder else ""
        latest = self._read(folder) if folder else None
        found = self._earlier(latest)
        attempts: list[Attempt] = []
        for attempt in [*found, latest] if latest else found:
            attempts = with_added(attempts, self._with_score(replace(attempt, seen_at=times.now())))
        if latest is None:
            return [replace(each, state="removed") for each in attempts], None
        # Format 2 took the work in submitted/ for the latest, whatever the times.
        if latest_attempts(attempts, self._work) != attempts[-1:]:
            attempts = with_chosen(attempts, len(attempts))
        return attempts, Shown(len(attempts), stamps, latest.time)

    def _earlier(self, latest: Attempt | None) -> list[Attempt]:
        shelf = self.course.root / SUPERSEDED / self.name / self.lesson
        found = [self._read(WorkFolder(path)) for path in _folders(shelf)]
        shelved = {self._work(each) for each in found if each.time}
        for path in _folders(self.copies):
            copy = self._read(WorkFolder(path))
            # Collecting corrected the times of what it put aside, but not the grader's copies.
            if copy.time and self._work(copy) not in shelved:
                found.append(copy)
        if self.current and self.current not in {each.digest for each in [*found, latest] if each}:
            # The LMS's last attempt was changed by hand. Its download must still be recognised.
            lost = Attempt(self.current, "", BY_HAND, times.now(), problem=reason("files_not_kept"))
            found.append(self._with_route(replace(lost, time=self._written_time(self.current))))
        distinct = {(each.digest, each.time): each for each in found}
        if latest:
            distinct.pop((latest.digest, latest.time), None)
        return sorted(distinct.values(), key=lambda each: each.time or datetime.min)

    def _read(self, folder: WorkFolder) -> Attempt:
        files = folder.files(self.course.limits)
        attempt = replace(new_attempt(self.course, files, BY_HAND), secret=folder.secret())
        self.digests[content_digest(files)] = attempt.digest
        with contextlib.suppress(NeedsReview):
            attempt = replace(attempt, time=folder.timestamp(self.course.receipt_zones))
        return self._with_route(attempt)

    def _with_route(self, attempt: Attempt) -> Attempt:
        if attempt.time:
            attempt = replace(attempt, time_source="file")
        if attempt.digest in self.seen:
            return self._from_lms(attempt)
        if attempt.secret and attempt.time:
            stamp = attempt.time.isoformat()
            return replace(attempt, route=EXCHANGE, stamp=stamp, time_source="exchange")
        if attempt.time and attempt.time == self._written_time(self.current):
            return replace(attempt, time_source="kept")
        return attempt

    def _from_lms(self, attempt: Attempt) -> Attempt:
        route, is_current = self._route(), attempt.digest == self.current
        attempt = replace(attempt, route=route)
        if route == "Canvas" and is_current:
            serial, reply_to = self.history.get("serial", 0), self.history.get("canvas_file", "")
            return replace(attempt, stamp=f"{serial:020}" if serial else "", reply_to=reply_to)
        clock = self.clocks.get(attempt.digest) or self._recovered_clock(attempt.digest)
        scope = f"moodle/{self.lesson}"
        if route == "Moodle" and (clock or scope in self.log.get("by_groups", [])):
            # Only a worksheet gives times or groups, so it has confirmed the folder's number.
            keys = [key for key, id in self.log["students"][scope].items() if id == self.name]
            attempt = replace(attempt, reply_to=keys[-1])
        if not clock:
            return attempt
        if attempt.time != self._written_time(attempt.digest):
            return replace(attempt, stamp=clock, time_source="person")
        return replace(attempt, stamp=clock, time_source="commit" if route == "GitHub" else "lms")

    def _route(self) -> str:
        """Tell the route from what lms.json has, as it doesn't name it."""
        scopes = [s for s, ids in self.log.get("students", {}).items() if self.name in ids.values()]
        if self.history.get("serial"):
            is_canvas = self.history.get("canvas_file") or "blackboard" not in scopes
            return "Canvas" if is_canvas else "Blackboard"
        if f"moodle/{self.lesson}" in scopes:
            return "Moodle"
        return "GitHub" if "github" in scopes else "Folder"

    def _written_time(self, digest: str) -> datetime | None:
        """Return the time that collecting last wrote in an attempt's timestamp.txt."""
        text = self.written.get(digest, "")
        return datetime.fromisoformat(text.removesuffix(" UTC")) if text else None

    def _recovered_clock(self, digest: str) -> str:
        """Work out the LMS's clock for format 1, which kept only UTC and the zone."""
        time, zone = (
            self._written_time(digest),
            dateutil.tz.gettz(self.log.get("timezone") or "UTC"),
        )
        if not (time and zone):
            return ""
        return time.replace(tzinfo=UTC).astimezone(zone).replace(tzinfo=None).isoformat()

    def _with_score(self, attempt: Attempt) -> Attempt:
        if not any(self.copies.glob("*.json")):
            return attempt
        scored = read_json(self.copies / f"{self._work(attempt)}.json")
        return replace(attempt, scored_by=scored[0], best_score=scored[1]) if scored else attempt

    def _work(self, attempt: Attempt) -> str:
        return work_of(attempt, self.course.limits)
