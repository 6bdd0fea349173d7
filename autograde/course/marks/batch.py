"""Grade the stale work on a pool, and record each result."""

import itertools
import pickle
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace

from autograde.authoring.lesson import Lesson
from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.common.reasons import NeedsReview
from autograde.course.folder import Course
from autograde.course.gradebook import open_gradebook, transaction
from autograde.course.lessons.cells import follow_renamed_notebooks, sync_cells
from autograde.course.lessons.keys import load_what_keys_need, packed_keys
from autograde.course.lessons.released_texts import remember_wording, with_wording
from autograde.course.marks.grading_plan import LessonPlan, ToGrade
from autograde.course.marks.known_cells import known_notebooks
from autograde.course.marks.recording import Recorder
from autograde.course.tables import ATTEMPTS
from autograde.course.work.attempts import Attempt
from autograde.course.work.showing import write_receipts
from autograde.grading.executors import open_graders
from autograde.grading.master import Master
from autograde.grading.result import GradedNotebook, NotebookResult
from autograde.grading.submission import ungraded
from autograde.grading.worker import Graded, GraderPool, GradingOptions, close_launcher

WATCH_SECONDS = 2


def grade_lessons(
    plans: list[LessonPlan],
    faults: dict[str, str],
    jobs: int | None,
    scheduler: str | None,
    stay_warm: bool,
    unconfined: bool,
) -> Iterator[list[NotebookResult]]:
    """Yield each attempt's results. A broken lesson goes in `faults`, and stops no other."""
    course, total = plans[0].course, sum(plan.size for plan in plans)
    options = GradingOptions(course.limits, (course.root,), plans[0].render, unconfined=unconfined)
    # Nothing can be graded without the keys, so workers that are starting must not slow this.
    load_what_keys_need(course, next(plan.lesson for plan in plans if plan.size))
    try:
        with open_graders(options, total, jobs, scheduler) as graders:
            for plan in (plan for plan in plans if plan.size):
                try:
                    packed = prepare_lesson(course, plan.lesson)
                except CourseError as fault:
                    faults[plan.lesson.id] = str(fault)
                else:
                    yield from carry_out(plan, packed, graders)
    finally:
        if not stay_warm:
            close_launcher()


def prepare_lesson(course: Course, lesson: Lesson) -> bytes:
    """Put the lesson's cells in the gradebook, and return its packed keys."""
    keys = pickle.loads(packed_keys(course, lesson))
    follow_renamed_notebooks(course, lesson)
    with open_gradebook(course) as book:
        for key in keys:
            sync_cells(course, book, lesson, key.master)
    remember_wording(course, lesson, [key.master for key in keys])
    return pickle.dumps([replace(k, master=with_wording(course, lesson, k.master)) for k in keys])


def carry_out(
    plan: LessonPlan, packed: bytes, graders: GraderPool
) -> Iterator[list[NotebookResult]]:
    """Yield each attempt's results once they are recorded."""
    course, lesson = plan.course, plan.lesson.id
    masters = [key.master for key in pickle.loads(packed)]
    if plan.unscored:
        rivals = [attempt for _, attempt in plan.unscored]
        for finished in _grade_each(course, packed, masters, rivals, graders):
            for place, notebooks in finished:
                _store_best_score(plan, *plan.unscored[place], masters, notebooks)
        plan.look()
    with transaction(course) as db:
        known = known_notebooks(db, lesson)
    recorders = [Recorder(known[master.name]) for master in masters]
    attempts = [task.choice.attempt for task in plan.stale]
    for finished in _grade_each(course, packed, masters, attempts, graders):
        # Files first. If we are killed in between, the old fingerprint has it graded again.
        for place, notebooks in finished:
            _write_notebooks(plan, plan.stale[place], masters, notebooks)
        # A transaction waits for the disk, so those that finished together share one.
        with transaction(course) as db:
            for place, notebooks in finished:
                task = plan.stale[place]
                for recorder, graded in zip(recorders, notebooks):
                    recorder.record(
                        db,
                        task.student,
                        task.choice.time,
                        plan.rules.fingerprint(task.choice),
                        graded.result,
                        same_work=task.freshness != "ungraded",
                    )
        for _, notebooks in finished:
            yield [graded.result for graded in notebooks]


def _write_notebooks(
    plan: LessonPlan, task: ToGrade, masters: list[Master], notebooks: list[GradedNotebook]
) -> None:
    folder = plan.course.path("autograded", task.student, plan.lesson.id)
    for master, graded in zip(masters, notebooks):
        write_whole(folder / f"{master.name}.ipynb", graded.notebook, flush=False)
    write_receipts(folder, task.choice.attempt.receipts(task.choice.time))


def _store_best_score(
    plan: LessonPlan,
    student: str,
    attempt: Attempt,
    masters: list[Master],
    notebooks: list[GradedNotebook],
) -> None:
    """Store what an attempt earns if whatever waits for a marker earns all its marks."""
    if any(graded.result.retry for graded in notebooks):
        return
    best = 0.0
    for master, graded in zip(masters, notebooks):
        scores = graded.result.scores
        for cell in master.cells:
            score = scores.get(cell.id)
            best += cell.points if score is None else score
    its = ATTEMPTS.update().filter_by(
        lesson=plan.lesson.id, student_id=student, number=attempt.number
    )
    with transaction(plan.course) as db:
        db.execute(its, {"best_score": best, "scored_by": plan.rules.version})


def _grade_each(
    course: Course,
    packed: bytes,
    masters: list[Master],
    attempts: Sequence[Attempt],
    graders: GraderPool,
) -> Iterator[list[tuple[int, list[GradedNotebook]]]]:
    """Yield the attempts that finish together, each as its place in `attempts` and its results."""
    running: dict[Future[Graded], list[int]] = {}
    waiting = iter(range(len(attempts)))
    while True:
        # Only a few are in hand at once, so that memory doesn't grow with the class.
        while len(running) < graders.window:
            few = list(itertools.islice(waiting, graders.together))
            if not few:
                break
            readable = {}
            for place in few:
                files = attempts[place].files(course.limits)
                if isinstance(files, NeedsReview):
                    yield [(place, [ungraded(master, files) for master in masters])]
                else:
                    readable[place] = files
            if readable:
                running[graders.submit(packed, list(readable.values()))] = list(readable)
        if not running:
            return
        done = wait(running, WATCH_SECONDS, FIRST_COMPLETED).done
        if not done:
            graders.watch()
        for task in done:
            yield list(zip(running.pop(task), task.result(), strict=True))
