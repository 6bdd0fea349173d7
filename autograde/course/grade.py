"""Grade a class: find what is new, hand it to an executor, and record each result."""

import itertools
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from datetime import datetime

from nbgrader.api import Gradebook

from autograde.course.cells import sync_cells
from autograde.course.folder import Course
from autograde.course.freshness import Standing, standings
from autograde.course.gradebook import open_gradebook
from autograde.course.keys import packed_key
from autograde.course.late import apply_late_policy
from autograde.course.recording import Recorder
from autograde.course.submitted import find_submissions
from autograde.files import write_whole
from autograde.grading.executors import open_graders
from autograde.grading.result import Graded
from autograde.grading.submission import ungraded
from autograde.grading.worker import Graders, Settings
from autograde.intake.reading import NeedsReview

Progress = Callable[[int, int], None]  # called with how many are done, and of how many


@dataclass
class Summary:
    graded: int = 0
    unchanged: int = 0
    unconfined: set[str] = field(default_factory=set)  # the reasons why code was not confined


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
    with course.locked(), open_gradebook(course) as book:
        batches: dict[str, list[Standing]] = {}
        for lesson in course.lessons(lessons):
            if submissions := find_submissions(course, lesson):
                found = standings(course, book, submissions, render=render)
                batches[lesson] = [each for each in found if force or each.state != "current"]
                summary.unchanged += len(found) - len(batches[lesson])
        if total := sum(map(len, batches.values())):
            progress(0, total)
            settings = Settings(course.limits, (course.root,), render)
            with open_graders(settings, total, jobs, scheduler) as graders:
                for batch in filter(None, batches.values()):
                    for graded in grade_batch(course, book, batch, graders):
                        summary.graded += 1
                        summary.unconfined |= {graded.result.unconfined} - {""}
                        progress(summary.graded, total)
        for lesson in batches:
            apply_late_policy(course, book, lesson)
    return summary


def grade_batch(
    course: Course, book: Gradebook, batch: list[Standing], graders: Graders
) -> Iterator[Graded]:
    """Grades submissions of one lesson, and yields each result once it is safely recorded."""
    lesson = batch[0].submission.lesson
    packed = packed_key(course, lesson)
    master, limits = pickle.loads(packed).master, course.limits
    sync_cells(course, book, master)
    recorder = Recorder(book, lesson)
    running: dict[Future[Graded], tuple[Standing, datetime | None]] = {}
    waiting = iter(batch)
    while True:
        # Only a few are in hand at once, so that memory doesn't grow with the class.
        for standing in itertools.islice(waiting, graders.window - len(running)):
            submission, timestamp = standing.submission, None
            try:
                timestamp = submission.timestamp()
                future = graders.submit(packed, submission.read(limits))
            except NeedsReview as problem:
                future = Future()
                future.set_result(ungraded(master, str(problem)))
            running[future] = standing, timestamp
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            standing, timestamp = running.pop(future)
            submission, graded = standing.submission, future.result()
            # Files first. If we are killed in between, the old fingerprint has it graded again.
            marked = course.marked_path(submission.student, lesson)
            for name, content in (submission.receipts() | {marked.name: graded.notebook}).items():
                write_whole(marked.with_name(name), content)
            recorder.record(submission.student, timestamp, standing.fingerprint, graded.result)
            yield graded
