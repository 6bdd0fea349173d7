"""nbgrader's Collect, made safe for an exchange that every student can write to.

nbgrader's own follows links with the grader's rights, takes a folder's name on trust, and stops at
the first folder that it can't read, so that the students after it are not collected.
"""

import os
import pwd
import shutil
import stat
import tempfile
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from nbgrader.exchange.default import ExchangeCollect
from nbgrader.utils import parse_utc

from autograde.common.files import MEGABYTE
from autograde.course.folder import Course
from autograde.course.people.due_dates import read_deadlines
from autograde.course.work.attempts import SUPERSEDED
from autograde.course.work.submitted import RECEIPTS

SLACK = timedelta(minutes=5)  # between a submission's stamp and the end of its copying


class Collect(ExchangeCollect):
    def init_src(self) -> None:
        self.inbound_path = Path(self.root, self.coursedir.course_id, "inbound")
        if not os.access(self.inbound_path, os.R_OK | os.X_OK):
            self.fail(f"{self.inbound_path} can't be read. Has a lesson been released?")
        found = defaultdict(list)
        student, lesson = self.coursedir.student_id or "*", self.coursedir.assignment_id
        for folder in self.inbound_path.glob(f"{student}+{lesson}+*"):
            try:
                record = self._record(folder)
                found[record["username"]].append(record)
            except (OSError, ValueError, OverflowError, KeyError) as problem:
                self.log.warning("Left out %r: %s", folder.name, problem)
        self.attempts = found
        self.src_records = [self._choose(found[student]) for student in sorted(found)]

    def _record(self, folder: Path) -> dict[str, Any]:
        student, _, stamp = folder.name.split("+")[:3]
        status, timestamp = folder.lstat(), parse_utc(stamp)
        if not stat.S_ISDIR(status.st_mode):
            raise ValueError("it is not a folder")
        if self.check_owner and (owner := pwd.getpwuid(status.st_uid).pw_name) != student:
            raise ValueError(f"it was put there by {owner}")
        if not all(
            (folder / name).is_file() and (folder / name).stat().st_size for name in RECEIPTS
        ):
            raise ValueError("it is incomplete. If it is still arriving, collect again")
        return {"username": student, "filename": folder.name, "timestamp": timestamp}

    def _choose(self, records: list[dict[str, Any]]) -> dict[str, Any]:
        if self.before_duedate:
            course = Course(self.config, self.coursedir)
            [deadline] = read_deadlines(course, [self.coursedir.assignment_id])
            due = deadline.due and max(
                deadline.due, deadline.extensions.get(records[0]["username"], deadline.due)
            )
            records = [r for r in records if due and r["timestamp"] <= due] or records
        return max(records, key=lambda record: record["timestamp"])

    def copy_files(self) -> None:
        lesson, collected = self.coursedir.assignment_id, 0
        for record in self.src_records:
            student, timestamp = record["username"], record["timestamp"]
            submitted = self.coursedir.submitted_directory
            target = Path(self.coursedir.format_path(submitted, student, lesson))
            try:
                if self._is_wanted(target, timestamp):
                    self._take(self.inbound_path / record["filename"], target, timestamp)
                    self._keep_earlier(student, lesson, timestamp)
                    self.log.info("Collected %s %s", student, lesson)
                    collected += 1
            except (OSError, ValueError) as problem:
                self.log.warning("Could not collect %r: %s", record["filename"], problem)
        self.log.info("%d of %d submissions were new.", collected, len(self.src_records))

    def _keep_earlier(self, student: str, lesson: str, taken: datetime) -> None:
        """One of them may be the same work, on time."""
        for record in self.attempts[student]:
            name = f"{record['timestamp']:%Y-%m-%d-%H%M%S-%f}"
            place = Path(self.coursedir.root, SUPERSEDED, student, lesson, name)
            if record["timestamp"] < taken and not place.exists():
                try:
                    self._take(self.inbound_path / record["filename"], place, record["timestamp"])
                except (OSError, ValueError) as problem:
                    self.log.warning("Could not keep %r: %s", record["filename"], problem)

    def _is_wanted(self, target: Path, timestamp: datetime) -> bool:
        if not target.is_dir():
            return True
        held = self.coursedir.get_existing_timestamp(str(target))
        newer = held is None or timestamp > held
        if newer and not self.update and not self.before_duedate:
            self.log.warning("There is newer work for %s. Use --update to take it.", target)
        return bool(self.update and newer or self.before_duedate and held != timestamp)

    def _take(self, source: Path, target: Path, timestamp: datetime) -> None:
        """The earlier submission stays until the whole of the new one is in hand."""
        with tempfile.TemporaryDirectory(dir=self.coursedir.root, prefix=".collect-") as scratch:
            draft = Path(scratch, "new")
            changed = self._copy_own_files(source, draft)
            if not all((draft / name).is_file() for name in RECEIPTS):
                raise ValueError("it was not made by Submit")
            (draft / "timestamp.txt").write_text(f"{timestamp:%Y-%m-%d %H:%M:%S.%f} UTC")
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.exists():
                shutil.move(target, Path(scratch, "old"))
            shutil.move(draft, target)
        if abs(changed - timestamp) > SLACK:
            self.log.warning(
                "%r is stamped %s UTC, but its files were last changed at %s UTC. Unless the "
                "exchange was moved or restored then, the stamp is false.",
                *(source.name, timestamp, changed),
            )

    def _copy_own_files(self, source: Path, draft: Path) -> datetime:
        """By descriptors, so that nothing can be swapped for a link between the look and the copy.

        Returns when the files last changed, which their owner can't set.
        """
        owner, changed, room = source.lstat().st_uid, 0.0, self.coursedir.max_dir_size * 1000
        limits = Course(self.config, self.coursedir).limits
        files = 0
        for folder, _, names, descriptor in os.fwalk(source):
            here = draft / Path(folder).relative_to(source)
            here.mkdir()
            if (files := files + 1 + len(names)) > 2 * limits.files:
                raise ValueError(f"it holds over {2 * limits.files:,.0f} files")
            for name in names:
                if not stat.S_ISREG(os.lstat(name, dir_fd=descriptor).st_mode):
                    self.log.warning("Left out %r of %r: not a plain file", name, source.name)
                    continue
                flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                with os.fdopen(os.open(name, flags, dir_fd=descriptor), "rb") as file:
                    status = os.fstat(file.fileno())
                    if status.st_uid != owner or not stat.S_ISREG(status.st_mode):
                        raise ValueError(f"{name!r} is not the student's own file")
                    if (room := room - status.st_size) < 0:
                        most = self.coursedir.max_dir_size * 1000 / MEGABYTE
                        raise ValueError(f"it is over {most:,.0f} MB")
                    (here / name).write_bytes(file.read(status.st_size))
                changed = max(changed, status.st_ctime)
        return datetime.fromtimestamp(changed, UTC).replace(tzinfo=None)
