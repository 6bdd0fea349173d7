"""Grade a class: find what is new, hand it to an executor, and record each result."""

import contextlib
import itertools
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from datetime import datetime

from nbgrader.api import Gradebook

from autograde.authoring.lesson import Lesson
from autograde.course.cells import sync_cells
from autograde.course.files import write_whole
from autograde.course.folder import Course
from autograde.course.freshness import Freshness, check_freshness
from autograde.course.gradebook import open_gradebook
from autograde.course.keys import packed_keys
from autograde.course.late import store_late_penalties
from autograde.course.ordinary import why_left_to_nbgrader
from autograde.course.recording import Recorder
from autograde.course.submitted import Submission, find_submissions
from autograde.grading.errors import CourseError
from autograde.grading.executors import open_graders
from autograde.grading.intake.reading import NeedsReview
from autograde.grading.result import GradedNotebook, NotebookResult
from autograde.grading.submission import ungraded
from autograde.grading.worker import GraderPool, GradingOptions, close_launcher

Progress = Callable[[int, int], None]  # called with how many are done, and of how many


@dataclass
class Summary:
    graded: int = 0
    unchanged: int = 0
    unconfined: set[str] = field(default_factory=set)  # the reasons why code was not confined
    faults: dict[str, str] = field(default_factory=dict)  # by lesson: why it could not be graded
    left_to_nbgrader: dict[str, str] = field(default_factory=dict)  # by lesson: why


def grade_course(
    course: Course,
    lessons: Sequence[str] = (),
    *,
    jobs: int | None = None,
    force: bool = False,
    render: bool = False,
    scheduler: str | None = None,
    progress: Progress = lambda done, total: None,
) -> Summary:
    summary = Summary()
    with course.locked(), open_gradebook(course) as book, contextlib.ExitStack() as stack:
        stack.callback(close_launcher)
        batches: list[tuple[Lesson, list[Freshness]]] = []
        for lesson in course.lessons(lessons):
            if not (submissions := find_submissions(course, lesson.id)):
                continue
            if reason := why_left_to_nbgrader(course, lesson):
                summary.left_to_nbgrader[lesson.id] = reason
                continue
            found = check_freshness(course, book, lesson, submissions, render=render)
            batches.append((lesson, [each for each in found if force or each.state != "current"]))
            summary.unchanged += len(found) - len(batches[-1][1])
        if total := sum(len(batch) for _, batch in batches):
            progress(0, total)
            options = GradingOptions(course.limits, (course.root,), render)
            graders = stack.enter_context(open_graders(options, total, jobs, scheduler))
        for lesson, batch in batches:
            try:
                packed = prepare_lesson(course, book, lesson) if batch else b""
            except CourseError as fault:  # it stops no other lesson
                summary.faults[lesson.id] = str(fault)
                continue
            for results in grade_batch(course, book, packed, batch, graders) if batch else ():
                summary.graded += 1
                summary.unconfined |= {result.unconfined for result in results} - {""}
                progress(summary.graded, total)
            store_late_penalties(course, book, lesson.id)
    return summary


def prepare_lesson(course: Course, book: Gradebook, lesson: Lesson) -> bytes:
    """Its packed keys, once the gradebook has its cells."""
    packed = packed_keys(course, lesson)
    for key in pickle.loads(packed):
        sync_cells(course, book, lesson, key.master)
    return packed


def grade_batch(
    course: Course, book: Gradebook, packed: bytes, batch: list[Freshness], graders: GraderPool
) -> Iterator[list[NotebookResult]]:
    """Grades submissions of one lesson, and yields each one's results once they are recorded."""
    lesson, limits = batch[0].submission.lesson, course.limits
    masters = [key.master for key in pickle.loads(packed)]
    recorders = [Recorder(book, lesson, master.name) for master in masters]
    running: dict[Future[list[GradedNotebook]], tuple[Submission, datetime | None, str]] = {}
    waiting = iter(batch)
    while True:
        # Only a few are in hand at once, so that memory doesn't grow with the class.
        for freshness in itertools.islice(waiting, graders.window - len(running)):
            submission, timestamp = freshness.submission, None
            files = submission.files(limits)
            try:
                timestamp = submission.timestamp(course.zones)
                if isinstance(files, NeedsReview):
                    raise files
                future = graders.submit(packed, files)
            except NeedsReview as problem:
                future = Future()
                future.set_result([ungraded(master, str(problem)) for master in masters])
            running[future] = submission, timestamp, freshness.fingerprint(files)
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            submission, timestamp, fingerprint = running.pop(future)
            student = submission.student
            for master, recorder, graded in zip(masters, recorders, future.result()):
                # Files first. If we are killed in between, the old fingerprint has it graded again.
                marked = course.marked_path(student, lesson, master.name)
                for name, data in (submission.receipts() | {marked.name: graded.notebook}).items():
                    write_whole(marked.with_name(name), data)
                recorder.record(student, timestamp, fingerprint, graded.result)
            yield [graded.result for graded in future.result()]
