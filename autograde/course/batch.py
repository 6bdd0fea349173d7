"""Grade the stale work of one lesson on a pool, and record each result."""

import itertools
import pickle
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self

from nbgrader.api import Gradebook

from autograde.authoring.lesson import Lesson
from autograde.course.attempts import attempt_chooser, keep_attempt
from autograde.course.cells import sync_cells
from autograde.course.files import write_whole
from autograde.course.folder import Course
from autograde.course.freshness import check_freshness
from autograde.course.keys import packed_keys
from autograde.course.recording import Recorder
from autograde.course.submitted import RECEIPTS, Submission
from autograde.course.wording import remember_wording, with_wording
from autograde.grading.intake.reading import NeedsReview
from autograde.grading.master import Master
from autograde.grading.result import GradedNotebook, NotebookResult
from autograde.grading.submission import ungraded
from autograde.grading.worker import GraderPool

WATCH_SECONDS = 2


@dataclass
class LessonPlan:
    """What there is to grade of one lesson."""

    course: Course
    lesson: Lesson
    latest: list[Submission]
    force: bool = False
    render: bool = False

    def look(self, book: Gradebook) -> Self:
        self.chooser = attempt_chooser(self.course, book, self.lesson)
        counting = list(map(self.chooser.counting, self.latest))
        for latest, counts in zip(self.latest, counting):
            # One that is not graded now may come to count, through an extension.
            if latest.folder != counts.folder:
                keep_attempt(self.course, latest, latest.read(self.course.limits))
        found = check_freshness(self.course, book, self.lesson, counting, render=self.render)
        self.stale = [each for each in found if self.force or each.state != "current"]
        return self


def prepare_lesson(course: Course, book: Gradebook, lesson: Lesson) -> bytes:
    """Its packed keys, once the gradebook has its cells."""
    keys = pickle.loads(packed_keys(course, lesson))
    for key in keys:
        sync_cells(course, book, lesson, key.master)
    remember_wording(course, lesson, [key.master for key in keys])
    return pickle.dumps([replace(k, master=with_wording(course, lesson, k.master)) for k in keys])


def carry_out(
    plan: LessonPlan, book: Gradebook, packed: bytes, graders: GraderPool
) -> Iterator[list[NotebookResult]]:
    """Yields each submission's results once they are recorded."""
    course, lesson = plan.course, plan.lesson.id
    masters = [key.master for key in pickle.loads(packed)]
    if rivals := {attempt.submission: attempt for attempt in plan.chooser.unscored}:
        for done in _grade_each(course, packed, masters, rivals, graders):
            results = [graded.result for graded in done.notebooks]
            plan.chooser.remember(rivals[done.submission], list(zip(masters, results)))
        plan.look(book)
    recorders = [Recorder(book, lesson, master.name) for master in masters]
    stale, latest = {each.submission: each for each in plan.stale}, {s.folder for s in plan.latest}
    for done in _grade_each(course, packed, masters, stale, graders):
        submission, freshness = done.submission, stale[done.submission]
        if submission.folder in latest and not isinstance(done.files, NeedsReview):
            keep_attempt(course, submission, done.files)
        for master, recorder, graded in zip(masters, recorders, done.notebooks):
            # Files first. If we are killed in between, the old fingerprint has it graded again.
            marked = course.marked_path(submission.student, lesson, master.name)
            receipts = submission.receipts()
            for name in set(RECEIPTS) - receipts.keys():
                marked.with_name(name).unlink(missing_ok=True)
            for name, data in (receipts | {marked.name: graded.notebook}).items():
                write_whole(marked.with_name(name), data)
            recorder.record(
                *(submission.student, done.timestamp, freshness.fingerprint(done.files)),
                graded.result,
                same_work=freshness.state != "new work",
            )
        yield [graded.result for graded in done.notebooks]


@dataclass
class _InHand:
    submission: Submission
    files: dict[str, bytes] | NeedsReview
    timestamp: datetime | None = None
    notebooks: list[GradedNotebook] = field(default_factory=list)


def _grade_each(
    course: Course,
    packed: bytes,
    masters: list[Master],
    submissions: Iterable[Submission],
    graders: GraderPool,
) -> Iterator[_InHand]:
    running: dict[Future[list[GradedNotebook]], _InHand] = {}
    waiting = iter(submissions)
    while True:
        # Only a few are in hand at once, so that memory doesn't grow with the class.
        for submission in itertools.islice(waiting, graders.window - len(running)):
            work = _InHand(submission, submission.files(course.limits))
            try:
                work.timestamp = submission.timestamp(course.zones)
                if isinstance(work.files, NeedsReview):
                    raise work.files
                future = graders.submit(packed, work.files)
            except NeedsReview as problem:
                future = Future()
                future.set_result([ungraded(master, problem) for master in masters])
            running[future] = work
        if not running:
            return
        while not (done := wait(running, WATCH_SECONDS, FIRST_COMPLETED).done):
            graders.watch()
        for future in done:
            yield replace(running.pop(future), notebooks=future.result())
