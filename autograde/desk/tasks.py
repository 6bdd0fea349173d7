"""Run the desk's jobs. Each calls one action. This is the process that `jobs` starts."""

import contextlib
import importlib
import os
import shutil
import sys
import time
import traceback
from collections.abc import Iterator
from pathlib import Path

from autograde.actions import collecting, enrolling, exporting, handing_out, releasing, returning
from autograde.actions.grade import grade_course
from autograde.actions.telling import Deliver
from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.common.front_end import AT_THE_DESK
from autograde.common.progress import Progress
from autograde.course.folder import PRIVATE, Course, open_course
from autograde.course.init import init_course
from autograde.course.marks.counts import MarkCounts, count_marks
from autograde.course.marks.current import read_marks
from autograde.desk.jobs import Job
from autograde.grading.sandbox.launch import loading_libraries_early
from autograde.grading.tuning import tune_this_process
from autograde.lms.reading_download import CollectOptions


def release(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    yield from releasing.release_lesson(
        course, job.lesson, _offer(course, job), job.who
    ).sentences()


def collect(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    given = job.options
    if "download" in given:
        # The form shows any zone that is remembered, so an empty box means the course's own.
        options = CollectOptions(
            _sheet(job), given.get("timezone", course.zone_name), "drafts" in given
        )
        archive = Path(given["download"])
        yield from collecting.collect_download(
            course, archive, job.lesson, options, progress, job.who
        ).sentences()
    else:
        yield from collecting.collect_exchange(course, job.lesson, job.who).sentences()
    counts = _counts(course, job)
    yield f"{counts.handed_in} handed in, with {counts.ungraded} to grade."


def undo(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    seen = int(job.options["collect"])
    yield from collecting.undo_collect(course, job.lesson, job.who, seen=seen).sentences()


def grade(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    force = "force" in job.options
    done = grade_course(
        course, [job.lesson], force=force, stay_warm=True, progress=progress, who=job.who
    )
    for fault in done.faults.values():
        raise CourseError(fault)
    yield f"Graded {done.graded}; {done.unchanged} unchanged."
    yield from done.warnings
    reviews = _counts(course, job).reviews
    if reviews:
        yield f"{len(reviews)} to review."


def give_back(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    system, deliver = exporting.find_lms(job.options.get("to", "")), _offer(course, job)
    if system:
        result = returning.return_through_lms(course, job.lesson, system, deliver, job.who)
    else:
        unfinished = "unfinished" in job.options
        result = returning.return_pages(
            course, job.lesson, deliver, unfinished=unfinished, progress=progress, who=job.who
        )
    yield from result.sentences()


def export(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    lessons, given = [job.lesson] if job.lesson else [], job.options
    system, deliver = exporting.find_lms(given.get("to", "")), _offer(course, job)
    if system:
        how = _sheet(job), given.get("column"), "scale" in given
        yield from exporting.export_to_lms(course, system, lessons, deliver, *how).sentences()
    else:
        yield from exporting.export_csv(course, lessons, deliver).sentences()


def groups(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    yield from enrolling.set_groups(course, job.lesson, _sheet(job), job.who).sentences()


def add_lessons(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    done = init_course(course.root, _lessons(job), progress=progress)
    yield f"Added {', '.join(_lessons(job))}."
    yield from done.faults.values()


def quiz(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    to = job.options.get("to", "")
    versions = int(job.options["versions"]) if to == "paper" and "versions" in job.options else None
    made = handing_out.deliver_quiz(course, _lessons(job), to, versions, _offer(course, job))
    yield from made.sentences()


def book(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    title, deliver = job.options.get("title", ""), _offer(course, job)
    yield from handing_out.deliver_book(course, _lessons(job), title, deliver, progress).sentences()


def kit(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    yield from handing_out.deliver_kit(course, _lessons(job), _offer(course, job)).sentences()


WEEKLY = (release, groups, collect, undo, grade, give_back, export)
# These take the lock themselves, and only briefly. A book must not hold up a change of a date.
OTHERS = (add_lessons, quiz, book, kit)
TASKS = {task.__name__: task for task in (*WEEKLY, *OTHERS)}


def _lessons(job: Job) -> list[str]:
    return job.options["lessons"].splitlines()


def _sheet(job: Job) -> Path | None:
    return Path(job.options["sheet"]) if "sheet" in job.options else None


def _counts(course: Course, job: Job) -> MarkCounts:
    return count_marks(read_marks(course, [job.lesson], answers=False))


def _offer(course: Course, job: Job) -> Deliver:
    """Return a way for an action to leave its file with the job, to be downloaded."""

    def deliver(name: str, content: bytes) -> None:
        write_whole(job.folder(course.root) / "made" / name, content)
        job.file = name

    return deliver


def run(root: Path, job: Job) -> None:
    shown = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal shown
        job.done, job.total = done, total
        if time.monotonic() > shown + 0.3:
            job.save(root)
            shown = time.monotonic()

    job.state = "running"
    job.save(root)
    try:
        course, task = open_course(root), TASKS[job.kind]
        # A job waits for a quick change that a page is making.
        with course.locked(wait=True) if task in WEEKLY else contextlib.nullcontext():
            for sentence in task(course, job, progress):
                job.said.append(sentence)
        job.state = "done"
    except Exception as error:  # it must not take the jobs that are waiting with it
        if not isinstance(error, CourseError | OSError):
            traceback.print_exc()
        job.state = "failed"
        job.said.append(str(error) or repr(error))
    for upload in ("download", "sheet"):
        place = job.folder(root) / upload
        job.said = [sentence.replace(f"{place}{os.sep}", "") for sentence in job.said]
        shutil.rmtree(place, ignore_errors=True)
    job.save(root)


if __name__ == "__main__":
    tune_this_process()
    AT_THE_DESK.set(True)
    with loading_libraries_early():
        importlib.import_module("autograde.course.marks.batch")  # now, and not in the first grading
        course_root = Path(sys.argv[1])
        for line in sys.stdin:
            run(course_root, Job.load(course_root / PRIVATE / "jobs" / line.strip()))
