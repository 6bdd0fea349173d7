"""`textcat book`: run the lessons that changed, make their pages, and write the site."""

import contextlib
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs
import psutil

from autograde.common.errors import CourseError
from autograde.common.progress import Progress, unwatched
from autograde.course.folder import Course
from autograde.course.gate.outward import Gate
from autograde.course.lessons.catalogue import shipped_catalogue
from autograde.course.output_guard import check_course_folders
from autograde.grading.tuning import core_count
from autograde.handouts.book.book_page import LESSONS, BookPage, lesson_path, safe_path
from autograde.handouts.book.downloads import add_downloads
from autograde.handouts.book.lesson_pages import (
    in_number_order,
    language_of,
    lesson_page,
    masters_of,
)
from autograde.handouts.book.linking import Linker
from autograde.handouts.book.shared_pages import front_page, reference_pages
from autograde.handouts.book.solved_runs import LessonRunner, SolvedRun
from autograde.handouts.book.sphinx_site import site_files
from autograde.handouts.colab import Site, site_at
from autograde.handouts.public_folder import PublicFolder
from autograde.handouts.student_versions import StudentVersion, student_versions

TITLE = "Text categorization"
MOST_KERNELS = 4  # a lesson may need a gigabyte of memory


@dataclass
class BookOutcome:
    lessons: list[str] = field(default_factory=list)
    ran: set[str] = field(default_factory=set)  # the others had not changed
    removed: list[str] = field(default_factory=list)  # lessons that the book had before
    remarks: list[str] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)  # by lesson: why it was left out


def make_book(
    folder: Path,
    course: Course | None,
    chosen: Sequence[str] = (),
    *,
    title: str | None = None,
    colab: str | None = None,
    progress: Progress = unwatched,
) -> BookOutcome:
    """Write a book of the chosen lessons, or of all. `title` and `colab` are remembered."""
    check_course_folders(course, folder)
    out = PublicFolder(folder, "book")
    for name, value in (("title", title), ("colab", colab)):
        if value is not None:
            out.options[name] = " ".join(value.split())
    site = site_at(out.options["colab"]) if out.options.get("colab") else None

    versions = student_versions(course, chosen)
    made = BookOutcome(faults=versions.faults)
    runs = _solved_runs(course, versions.ready, made, progress)
    pages = _lesson_pages(course, versions.ready, runs, made)
    if not pages:
        return made  # and an earlier book stays as it is
    made.lessons = list(pages)
    ready = {id: versions.ready[id] for id in pages}
    files = _book_files(out.options.get("title") or TITLE, ready, pages, site, made)

    stale = sorted(out.written.keys() - files.keys())
    gate = Gate(course)
    # A lesson's own files have passed that lesson's gate. The theme's files hold no text of ours.
    shared = {n: content for n, content in files.items() if not n.startswith((LESSONS, "_static"))}
    gate.check_files(shared | out.files_that_stay([*files, *stale]), folder)
    before = {name.split("/")[1] for name in stale if name.startswith(f"{LESSONS}/")}
    made.removed = sorted(before - {safe_path(id) for id in [*pages, *made.faults]})
    for name in out.write(files, stale):
        advice = "Delete it to take the new one." if name in files else "No page links to it now."
        made.remarks.append(f"Kept your edited {name}. {advice}")
    return made


def _solved_runs(
    course: Course | None,
    versions: dict[str, StudentVersion],
    made: BookOutcome,
    progress: Progress,
) -> dict[str, dict[str, SolvedRun]]:
    """Return the runs of each lesson that works, by its id and then by the notebook's name."""
    cache = (course.cache if course else platformdirs.user_cache_path("textcat")) / "book"
    runs, waiting = {}, {}
    for id, version in versions.items():
        try:
            masters = masters_of(version)
        except CourseError as fault:
            made.faults[id] = str(fault)
            continue
        in_python = [master for master in masters if language_of(master) == "python"]
        if len(in_python) < len(masters):
            made.remarks.append(f"{id}: a notebook that is not in Python is shown without outputs.")
        runner = LessonRunner(version.lesson, in_python, version.files, cache)
        earlier = runner.earlier_runs()
        if earlier is None:
            waiting[id] = runner
        else:
            runs[id] = earlier
    with ThreadPoolExecutor(min(core_count(), MOST_KERNELS)) as pool:
        started = {pool.submit(runner.run): id for id, runner in waiting.items()}
        try:
            progress(0, len(started))
            for done, future in enumerate(as_completed(started), start=1):
                try:
                    runs[started[future]] = future.result()
                    made.ran.add(started[future])
                except CourseError as fault:
                    made.faults[started[future]] = str(fault)
                progress(done, len(started))
        finally:  # after Ctrl-C, which does not reach a kernel
            pool.shutdown(wait=False, cancel_futures=True)
            while not all(future.done() for future in started):
                _kill_our_kernels()
                time.sleep(0.2)
    return runs


def _kill_our_kernels() -> None:
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.Error):
            if "ipykernel_launcher" in child.cmdline():
                child.kill()


def _lesson_pages(
    course: Course | None,
    versions: dict[str, StudentVersion],
    runs: dict[str, dict[str, SolvedRun]],
    made: BookOutcome,
) -> dict[str, list[BookPage]]:
    """Return the pages of each lesson that has no fault, in the book's order."""
    pages = {}
    for id in sorted(runs, key=in_number_order):
        lesson = versions[id].lesson
        gate = Gate(course, lesson)
        try:
            pages[id] = [
                lesson_page(lesson, master, runs[id].get(master.name), gate)
                for master in masters_of(versions[id])
            ]
        except CourseError as fault:
            made.faults[id] = str(fault)
    return pages


def _book_files(
    title: str,
    versions: dict[str, StudentVersion],
    pages: dict[str, list[BookPage]],
    colab: Site | None,
    made: BookOutcome,
) -> dict[str, bytes]:
    """Link the pages to each other, add those that are no lesson, and return all the files."""
    lessons, references = [page for id in pages for page in pages[id]], reference_pages()
    given = {id: version.files_among(versions) for id, version in versions.items()}
    beside = {lesson_path(id, name): given[id][name] for id in given for name in given[id]}
    linker = Linker(lessons + references, beside)
    for page in lessons + references:
        linker.link(page)
    has_ours = any(lesson.id in versions for lesson in shipped_catalogue().choose())
    front = front_page(title, lessons, colab, has_shipped_lessons=has_ours)
    for id in pages:
        for page in pages[id]:
            made.remarks += [f"{id}: {remark}" for remark in dict.fromkeys(page.remarks)]
            add_downloads(page, id, given[id], colab)
    files = site_files(front, {"Lessons": lessons, "Reference": references})
    for page in lessons + references:
        files = page.files | files
    return files
