"""Grade the stale work on a pool, and record each result."""

import itertools
import pickle
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from datetime import datetime

from nbgrader.api import Gradebook

from autograde.authoring.lesson import Lesson
from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.course.folder import Course
from autograde.course.lessons.cells import sync_cells
from autograde.course.lessons.keys import packed_keys
from autograde.course.lessons.released_texts import remember_wording, with_wording
from autograde.course.marks.grading_plan import LessonPlan
from autograde.course.marks.recording import Recorder
from autograde.course.work.attempts import keep_attempt
from autograde.course.work.submitted import RECEIPTS, Submission
from autograde.grading.executors import open_graders
from autograde.grading.intake.notebook_cells import NeedsReview
from autograde.grading.master import Master
from autograde.grading.result import GradedNotebook, NotebookResult
from autograde.grading.submission import ungraded
from autograde.grading.worker import Files, Graded, GraderPool, GradingOptions, close_launcher

WATCH_SECONDS = 2


def grade_lessons(
    plans: list[LessonPlan],
    book: Gradebook,
    faults: dict[str, str],
    jobs: int | None,
    scheduler: str | None,
    stay_warm: bool,
) -> Iterator[list[NotebookResult]]:
    """Yields each submission's results. A broken lesson goes in `faults`, and stops no other."""
    course, total = plans[0].course, sum(plan.size for plan in plans)
    options = GradingOptions(course.limits, (course.root,), plans[0].render)
    try:
        with open_graders(options, total, jobs, scheduler) as graders:
            for plan in (plan for plan in plans if plan.size):
                try:
                    packed = prepare_lesson(course, book, plan.lesson)
                except CourseError as fault:
                    faults[plan.lesson.id] = str(fault)
                else:
                    yield from carry_out(plan, book, packed, graders)
    finally:
        if not stay_warm:
            close_launcher()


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
    running: dict[Future[Graded], list[_InHand]] = {}
    waiting = iter(submissions)
    while True:
        # Only a few are in hand at once, so that memory doesn't grow with the class.
        while len(running) < graders.window and (
            few := list(itertools.islice(waiting, graders.together))
        ):
            readable: list[tuple[_InHand, Files]] = []
            for submission in few:
                work = _InHand(submission, submission.files(course.limits))
                try:
                    work.timestamp = submission.timestamp(course.zones)
                    if isinstance(work.files, NeedsReview):
                        raise work.files
                    readable.append((work, work.files))
                except NeedsReview as problem:
                    yield replace(work, notebooks=[ungraded(master, problem) for master in masters])
            if readable:
                task = graders.submit(packed, [files for _, files in readable])
                running[task] = [work for work, _ in readable]
        if not running:
            return
        while not (done := wait(running, WATCH_SECONDS, FIRST_COMPLETED).done):
            graders.watch()
        for task in done:
            for work, notebooks in zip(running.pop(task), task.result(), strict=True):
                yield replace(work, notebooks=notebooks)
