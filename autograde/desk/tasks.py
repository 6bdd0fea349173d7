"""What each job does, and what it then says. This is the process that `jobs` starts."""

import importlib
import os
import shutil
import sys
import time
import traceback
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.common.progress import Progress
from autograde.course.backups import back_up
from autograde.course.folder import PRIVATE, Course, open_course
from autograde.course.lessons.build import build_lessons
from autograde.course.marks.current import read_marks
from autograde.course.marks.grade import grade_course
from autograde.course.marks.returned import record_return
from autograde.course.people.groups import groups_of
from autograde.course.work.strays import find_strays
from autograde.desk.jobs import Job
from autograde.grading.sandbox.launch import loading_libraries_early
from autograde.grading.tuning import tune_this_process
from autograde.handouts.kit import package_files
from autograde.hub import exchange
from autograde.lms.collect import SYSTEMS, collect_download
from autograde.lms.export import bare_sheet, fill_sheet
from autograde.lms.feedback_zip import feedback_zip, zipped
from autograde.lms.group_list import load_groups
from autograde.lms.plain_csv import marks_csv
from autograde.lms.system import Lms
from autograde.reports.rendering import counted
from autograde.reports.writing import write_feedback


def release(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    with course.locked(wait=True):
        [built] = build_lessons(course, course.lessons([job.lesson]))
    if built.state == "broken":
        raise CourseError(built.notes[0])
    yield from built.notes
    if exchange.has_exchange(course):
        yield from exchange.release(course, job.lesson)
        yield "Students can now fetch it from their assignment list."
    else:
        _offer(
            course,
            job,
            f"{job.lesson}.zip",
            zipped(package_files(course.path("release", ".", job.lesson))),
        )
        yield "The student version is ready. Give it to the class, as through your LMS."


def collect(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    if "download" not in job.options:
        yield from exchange.collect(course, job.lesson)
    else:
        given = job.options
        sheet = Path(given["sheet"]) if "sheet" in given else None
        done = collect_download(
            *(course, Path(given["download"]), job.lesson, sheet),
            *(given.get("timezone", ""), "drafts" in given),
            progress=progress,
        )
        counts = ", ".join(f"{n} {what}" for what, n in Counter(done.outcomes.values()).items())
        yield f"{done.system.name} download: {counts or 'nothing placed'}."
        yield from _sentences(done.notes)
    marks = read_marks(course, [job.lesson], answers=False)
    handed_in, new = sum(m.status != "missing" for m in marks), sum(m.needs_grading for m in marks)
    yield f"{handed_in} handed in, with {new} to grade."


def grade(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    force = "force" in job.options
    done = grade_course(course, [job.lesson], force=force, stay_warm=True, progress=progress)
    for fault in done.faults.values():
        raise CourseError(fault)
    yield f"Graded {done.graded}; {done.unchanged} unchanged."
    yield from done.warnings
    marks = read_marks(course, [job.lesson], answers=False)
    if reviews := sum(mark.status == "review" for mark in marks):
        yield f"{reviews} to review."


def give_back(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    [lesson], marks = course.lessons([job.lesson]), read_marks(course, [job.lesson])
    graded = [mark for mark in marks if mark.cells]
    ready = [mark for mark in graded if mark.is_final or "unfinished" in job.options]
    if not ready:
        raise CourseError("No mark is final yet, so nothing was returned.")
    if system := _lms(job):
        done = feedback_zip(course, system, lesson.id)
        yield f"The file has {counted(done.written, 'page')}, for {system.name} to take back."
        yield from _sentences(done.notes)
        _offer(course, job, f"{lesson.id}-feedback.zip", done.content)
        record_return(course, lesson.id, [mark for mark in ready if mark.is_final and done.written])
        return
    pages, by_hand = write_feedback(course, lesson, ready, progress), {}
    for student, page in pages.items():
        if not exchange.release_feedback(course, lesson.id, student, page):
            by_hand[f"{student}/{page.name}"] = page.read_bytes()
    record_return(course, lesson.id, [mark for mark in ready if mark.student.id in pages])
    back_up(course)
    if sent := len(pages) - len(by_hand):
        yield f"Returned to {counted(sent, 'student')}, to fetch from their assignment list."
    if by_hand:
        _offer(course, job, f"{lesson.id}-feedback.zip", zipped(by_hand))
        yield f"The file has {counted(len(by_hand), 'page')} for you to pass on."
    if held := sum(mark.status != "missing" for mark in marks) - len(ready):
        yield f"Held back, as the mark is not final: {held}."


def export(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    lessons, given = [job.lesson] if job.lesson else [], job.options
    if (system := _lms(job)) is None:
        marks = read_marks(course, lessons, answers=False)
        content = marks_csv(marks)
        waiting = sum(mark.status != "missing" and not mark.is_final for mark in marks)
        yield f"{counted(len(marks), 'row')}, of which {waiting} not final."
    else:
        if "sheet" in given:
            column, scale = given.get("column"), "scale" in given
            done = fill_sheet(course, system, Path(given["sheet"]), lessons, column, scale)
        else:
            done = bare_sheet(course, system, lessons)
        content = done.content
        yield f"{counted(done.written, 'mark')} for {system.name}."
        yield from _sentences(done.notes)
    yield from map(str, find_strays(course))
    name = Path(given["sheet"]).name if system and "sheet" in given else None
    _offer(course, job, name or f"{job.lesson or 'all'}-marks.csv", content)


def groups(course: Course, job: Job, progress: Progress) -> Iterator[str]:
    sheet = job.options.get("sheet")
    yield from _sentences(load_groups(course, job.lesson, Path(sheet) if sheet else None))
    yield f"The lesson has {counted(len(set(groups_of(course, job.lesson).values())), 'group')}."


TASKS = {task.__name__: task for task in (release, groups, collect, grade, give_back, export)}


def _lms(job: Job) -> Lms | None:
    return next((each for each in SYSTEMS if each.name == job.options.get("to")), None)


def _sentences(notes: Mapping[str, list[str]]) -> Iterator[str]:
    for sentence, items in notes.items():
        yield f"{sentence}: {'; '.join(sorted(items))}" if items else f"{sentence}."


def _offer(course: Course, job: Job, name: str, content: bytes) -> None:
    write_whole(job.folder(course.root) / "made" / name, content)
    job.file = name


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
        for sentence in TASKS[job.kind](open_course(root), job, progress):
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
    with loading_libraries_early():
        importlib.import_module("autograde.course.marks.batch")  # now, and not in the first grading
        course_root = Path(sys.argv[1])
        for line in sys.stdin:
            run(course_root, Job.load(course_root / PRIVATE / "jobs" / line.strip()))
