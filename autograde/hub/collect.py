"""nbgrader's Collect, made safe for an exchange that every student can write to.

nbgrader's own follows links with the grader's rights, takes a folder's name on trust, and stops at
the first folder that it can't read, so that the students after it are not collected.
"""

import os
import stat
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from nbgrader.exchange.default import ExchangeCollect
from traitlets import Unicode

from autograde.authoring.lesson import Lesson
from autograde.common import times
from autograde.common.errors import CourseError
from autograde.common.files import MEGABYTE
from autograde.common.reasons import NeedsReview, reason
from autograde.course.changing import editing, long_action
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.work.attempts import EXCHANGE, Attempt, TimeSource, new_attempt, with_chosen
from autograde.course.work.collects import recorded_collect
from autograde.course.work.lesson_work import LessonWork, read_lesson_work
from autograde.course.work.receiving import Received, receive, save_attempts
from autograde.course.work.submitted import RECEIPTS, SECRET
from autograde.grading.intake.choosing import is_litter
from autograde.hub.inbound import NOT_FROM_SUBMIT, Inbound, checked

SLACK = timedelta(minutes=5)  # between a submission's stamp and the end of its copying


class Collect(ExchangeCollect):
    who = Unicode(help="For the history, if it is not the account that runs this.").tag(config=True)

    def init_src(self) -> None:
        inbound = Path(self.root, self.coursedir.course_id, "inbound")
        if not os.access(inbound, os.R_OK | os.X_OK):
            self.fail(f"{inbound} can't be read. Has a lesson been released?")
        self.course, self.inbound = Course(self.config, self.coursedir), list[Inbound]()
        login, lesson = self.coursedir.student_id or "*", self.coursedir.assignment_id
        for folder in inbound.glob(f"{login}+{lesson}+*"):
            try:
                self.inbound.append(checked(folder, check_owner=self.check_owner))
            except NOT_FROM_SUBMIT as problem:
                self.log.warning("Left out %r: %s", folder.name, problem)

    def copy_files(self) -> None:
        try:
            received = self._collect(self.course.catalogue().find(self.coursedir.assignment_id))
        except CourseError as error:
            self.fail(str(error))
        new = [id for id, each in received.items() if each.effect != "unchanged"]
        for id in new:
            if received[id].effect == "in doubt":
                self.log.warning(
                    "%s is held for review, as it is unclear which attempt is the latest.", id
                )
            else:
                self.log.info("Collected %s %s", id, self.coursedir.assignment_id)
        self.log.info(
            "%d of %d submissions were new.", len(new), len({i.login for i in self.inbound})
        )

    def _collect(self, lesson: Lesson) -> dict[str, Received]:
        with long_action(self.course, self.who, [lesson]) as faults:
            with transaction(self.course) as db:
                work = read_lesson_work(self.course, db, lesson)
            offered = {id: self._attempts(work, id, sent) for id, sent in self._sent(work).items()}
            offered = {id: attempts for id, attempts in offered.items() if attempts}
            with (
                editing(self.course, self.who) as edit,
                recorded_collect(edit, lesson.id, EXCHANGE),
            ):
                _, received = receive(edit, lesson, offered)
                for id, each in received.items():
                    if self.before_duedate and each.effect == "older":
                        chosen = with_chosen(each.attempts, each.attempt.number)
                        save_attempts(edit, lesson.id, id, each.attempts, chosen)
        for fault in faults:
            self.log.warning("Could not be put in submitted/: %s", fault)
        return received

    def _sent(self, work: LessonWork) -> dict[str, list[Inbound]]:
        """Return what each student has sent, the earliest first."""
        sent = defaultdict[str, list[Inbound]](list)
        for each in sorted(self.inbound, key=lambda each: each.time):
            sent[work.roster.find(each.login) or each.login].append(each)
        for id in list(sent):
            due = work.dates.of(id)
            if work.roster.is_staff(id):
                self.log.info("Left out the work of %s, who is on the staff.", id)
                del sent[id]
            elif self.before_duedate and due and sent[id][0].time <= due:
                sent[id] = [each for each in sent[id] if each.time <= due]
        return sent

    def _attempts(self, work: LessonWork, id: str, sent: list[Inbound]) -> list[Attempt]:
        """Copy what we don't have yet of one student's work."""
        known = work.students[id].attempts if id in work.students else []
        have = {a.stamp for a in known if a.route == EXCHANGE and a.state == "active" and a.folder}
        wanted = [each for each in sent if each.time.isoformat() not in have]
        if self.before_duedate:
            wanted = list(dict.fromkeys([*wanted, sent[-1]]))
        elif wanted and id in work.choices and not self.update:
            self.log.warning("There is more work for %s. Use --update to take it.", id)
            return []
        attempts = []
        for each in wanted:
            try:
                attempts.append(self._attempt(each))
            except (OSError, ValueError) as problem:
                self.log.warning("Could not collect %r: %s", each.folder.name, problem)
        return attempts

    def _attempt(self, sent: Inbound) -> Attempt:
        backdated = False
        try:
            files, changed = self._own_files(sent)
            backdated = self._check_stamp(sent, changed)
            if not all(name in files for name in RECEIPTS):
                raise ValueError("it was not made by Submit")
            receipts = {name: files.pop(name) for name in RECEIPTS}
            attempt = new_attempt(self.course, files, EXCHANGE)
            attempt = replace(attempt, secret=receipts[SECRET][:1000].decode(errors="replace"))
        except NeedsReview as problem:
            self.log.warning("%r is held for review. %s", sent.folder.name, problem)
            attempt = new_attempt(self.course, problem, EXCHANGE)
        source: TimeSource = "backdated" if backdated else "exchange"
        return replace(attempt, time=sent.time, time_source=source, stamp=sent.time.isoformat())

    def _own_files(self, sent: Inbound) -> tuple[dict[str, bytes], datetime]:
        """Return the files, and when they last changed, which their owner can't set.

        They are read by descriptors, so that nothing can be swapped for a link while we look.
        """
        owner, limits = sent.folder.lstat().st_uid, self.course.limits
        most_mb = min(limits.submission_mb, self.coursedir.max_dir_size * 1000 / MEGABYTE)
        files, entries, size, changed = {}, -len(RECEIPTS), 0, 0.0
        for folder, below, names, descriptor in os.fwalk(sent.folder):
            below[:] = [name for name in below if not is_litter(name)]
            names = [name for name in names if not is_litter(name)]
            entries += len(names) + len(below)
            if entries > 2 * limits.files:  # it counts folders too; the grader counts only files
                raise NeedsReview(reason("too_many_files", limit=limits.files))
            for name in names:
                if not stat.S_ISREG(os.lstat(name, dir_fd=descriptor).st_mode):
                    self.log.warning("Left out %r of %r: not a plain file", name, sent.folder.name)
                    continue
                flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                with os.fdopen(os.open(name, flags, dir_fd=descriptor), "rb") as file:
                    status = os.fstat(file.fileno())
                    if status.st_uid != owner or not stat.S_ISREG(status.st_mode):
                        raise ValueError(f"{name!r} is not the student's own file")
                    size += status.st_size
                    if size > most_mb * MEGABYTE:
                        too_large = reason("files_too_large", size=size / MEGABYTE, limit=most_mb)
                        raise NeedsReview(too_large)
                    path = os.fsencode(Path(folder, name).relative_to(sent.folder))
                    files[path.decode(errors="replace")] = file.read(status.st_size)
                changed = max(changed, status.st_ctime)
        return files, _in_utc(changed)

    def _check_stamp(self, sent: Inbound, changed: datetime) -> bool:
        """Say whether the files changed after their stamp, and a restored backup can't be why."""
        if abs(changed - sent.time) > SLACK:
            self.log.warning(
                "%r is stamped %s, but its files were last changed at %s. Unless the "
                "exchange was moved or restored then, the stamp is false.",
                sent.folder.name,
                times.shown(sent.time, self.course.zone),
                times.shown(changed, self.course.zone),
            )
        in_place_since = _in_utc((self.course.private / "secret").stat().st_ctime)
        return in_place_since < sent.time < changed - SLACK


def _in_utc(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)
