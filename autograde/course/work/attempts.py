"""Which of a student's attempts counts, when the latest is late.

Earlier ones are in superseded/, where collecting puts them. Work can also be replaced by hand, so
the grader keeps a copy of whatever it has graded that bore a time.
"""

import json
import os
import shutil
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from nbgrader.api import Gradebook

from autograde.authoring.lesson import Lesson
from autograde.common import times
from autograde.common.digests import digest_of
from autograde.common.files import write_whole
from autograde.course.folder import Course
from autograde.course.marks.freshness import marking_rules
from autograde.course.people.penalties import LateRules, late_rules
from autograde.course.work.submitted import Submission
from autograde.grading.basis import work_digest
from autograde.grading.intake.notebook_cells import NeedsReview
from autograde.grading.master import Master
from autograde.grading.result import NotebookResult

SUPERSEDED = "superseded"


@dataclass(frozen=True)
class Attempt:
    submission: Submission
    time: datetime
    work: str  # a digest of it


@dataclass
class AttemptChooser:
    """For one lesson. Choosing writes nothing."""

    course: Course
    late: LateRules
    rules: str  # the version of what the marks rest on
    unscored: list[Attempt] = field(default_factory=list)  # those that need grading to compare
    undecided: set[str] = field(default_factory=set)  # students whose choice waits for that

    def counting(self, latest: Submission) -> Submission:
        if not (
            self.late.due
            and (sent := latest.known_time(self.course.zones))
            and sent > self.late.due
        ):
            return latest
        folders = _folders(_shelf(self.course, latest))
        copies = set(_folders(_copies(self.course, latest))) - {_copy_of(self.course, latest)}
        if not (folders or copies) or not (now := _attempt(self.course, latest)):
            return latest
        shelved, kept = (
            list(filter(None, (_attempt(self.course, replace(latest, folder=f)) for f in its)))
            for its in (folders, copies)
        )
        # Collecting corrects the times of those that it put aside, so they have the last word.
        earlier = shelved + [each for each in kept if each.work not in {a.work for a in shelved}]
        return self._choose(now, [each for each in earlier if each.time < sent])

    def _choose(self, now: Attempt, earlier: list[Attempt]) -> Submission:
        first = min((a for a in earlier if a.work == now.work), key=lambda a: a.time, default=now)
        notes = [
            f"The same work was sent again on {self._when(now)}. It keeps its first time, "
            f"{self._when(first)}."
        ] * (first is not now)
        on_time = [each for each in earlier if not self._lateness(each)]
        if self._lateness(first) and on_time:
            first, note = self._of_two(first, max(on_time, key=lambda each: each.time))
            notes.append(note)
        return replace(first.submission, note=" ".join(notes))

    def _of_two(self, late: Attempt, on_time: Attempt) -> tuple[Attempt, str]:
        names = {
            late.work: f"the late attempt of {self._when(late)}",
            on_time.work: f"the one that was on time, of {self._when(on_time)}",
        }
        best = self.course.settings.late_attempts == "best"
        worth = {each.work: self._worth(each) for each in (late, on_time)} if best else {}
        known = {work: marks for work, marks in worth.items() if marks is not None}
        if len(known) < 2:
            return late, f"What counts is {names[late.work]}, not {names[on_time.work]}."
        better, other = (late, on_time)[:: 1 if known[late.work] > known[on_time.work] else -1]
        return better, (
            f"What counts is {names[better.work]}, which can earn up to {known[better.work]:g} "
            f"after any penalty; not {names[other.work]}, which can earn {known[other.work]:g}."
        )

    def _worth(self, attempt: Attempt) -> float | None:
        """After the penalty, if whatever waits for a marker earns all its marks."""
        path = self._score_path(attempt)
        rules, score = json.loads(path.read_bytes()) if path.exists() else ("", None)
        if rules != self.rules:  # as with any mark, it stands until it is graded again
            self.unscored.append(attempt)
        if score is None:
            self.undecided.add(attempt.submission.student)
            return None
        penalty = self.late.penalty(attempt.submission.student, score, self._lateness(attempt))
        return round(float(score) - (penalty or 0), 2)

    def remember(self, attempt: Attempt, graded: list[tuple[Master, NotebookResult]]) -> None:
        if not any(result.retry for _, result in graded):
            most = sum(
                cell.points if (score := result.scores.get(cell.id)) is None else score
                for master, result in graded
                for cell in master.cells
            )
            write_whole(self._score_path(attempt), json.dumps([self.rules, most]).encode())

    def _score_path(self, attempt: Attempt) -> Path:
        return _copies(self.course, attempt.submission) / f"{attempt.work}.json"

    def _lateness(self, attempt: Attempt) -> float:
        return self.late.seconds_late(attempt.submission.student, attempt.time)

    def _when(self, attempt: Attempt) -> str:
        return times.shown(attempt.time, self.course.zone)


def attempt_chooser(course: Course, book: Gradebook, lesson: Lesson) -> AttemptChooser:
    return AttemptChooser(
        course, late_rules(course, book, lesson.id), marking_rules(course, lesson)
    )


def keep_attempt(course: Course, submission: Submission, files: dict[str, bytes]) -> None:
    """Copy what is in submitted/. An edit of its timestamp.txt alone corrects the copy's."""
    receipts = submission.receipts()
    if not receipts and not _copies(course, submission).exists():
        return
    copy = _copy_of(course, submission)
    if "timestamp.txt" in receipts:
        whole = (copy / "timestamp.txt").exists()
        for name, content in (receipts if whole else files | receipts).items():
            write_whole(copy / name, content)  # the time last: without it, this is no attempt
    elif copy.exists():
        shutil.rmtree(copy)


def all_attempts(course: Course, student: str, lesson: str) -> list[Attempt]:
    """Those that bear a time, the latest first."""
    latest = Submission(student, lesson, course.path("submitted", student, lesson))
    folders = [*_folders(_copies(course, latest)), *_folders(_shelf(course, latest)), latest.folder]
    found = filter(None, (_attempt(course, replace(latest, folder=each)) for each in folders))
    by_time = {attempt.time: attempt for attempt in found}
    return [by_time[time] for time in sorted(by_time, reverse=True)]


def forget_removed(course: Course, lesson: str, students: set[str]) -> None:
    """Work that was taken out of a student's folder was not theirs, and must not come back."""
    for folder in _folders(course.private / "attempts" / lesson):
        if folder.name not in students:
            shutil.rmtree(folder)


def _attempt(course: Course, submission: Submission) -> Attempt | None:
    files, time = submission.files(course.limits), submission.known_time(course.zones)
    if isinstance(files, NeedsReview) or not time:
        return None
    return Attempt(submission, time, work_digest(files, course.limits))


def _shelf(course: Course, submission: Submission) -> Path:
    return course.root / SUPERSEDED / submission.student / submission.lesson


def _copies(course: Course, submission: Submission) -> Path:
    return course.private / "attempts" / submission.lesson / submission.student


def _copy_of(course: Course, submission: Submission) -> Path:
    return _copies(course, submission) / digest_of(submission.stamps(course.limits))[:12]


def _folders(parent: Path) -> list[Path]:
    try:
        return [Path(entry.path) for entry in os.scandir(parent) if entry.is_dir()]
    except OSError:
        return []
