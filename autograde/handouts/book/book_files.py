"""`textcat book`: run the lessons that changed, make their pages, and write the site."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from autograde.common.errors import CourseError
from autograde.common.progress import Progress, unwatched
from autograde.course.folder import Course
from autograde.course.gate.outward import Gate
from autograde.course.output_guard import check_course_folders
from autograde.grading.tuning import core_count
from autograde.handouts.book.book_page import BookPage
from autograde.handouts.book.downloads import add_downloads
from autograde.handouts.book.lesson_pages import LESSONS, language_of, lesson_page, masters_of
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
    kept: list[str] = field(default_factory=list)  # files that were edited there, and left alone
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
    made.removed = sorted(before - pages.keys() - made.faults.keys())
    made.kept = out.write(files, stale)
    return made


def _solved_runs(
    course: Course | None,
    versions: dict[str, StudentVersion],
    made: BookOutcome,
    progress: Progress,
) -> dict[tuple[str, str], SolvedRun]:
    """Return the run of each Python notebook that works, by its lesson and its name."""
    cache = (course.cache if course else platformdirs.user_cache_path("textcat")) / "book"
    runs, waiting = {}, {}
    for id, version in versions.items():
        for master in masters_of(version):
            if language_of(master) != "python":
                made.remarks.append(f"{id}: {master.name} is not in Python, so it has no outputs.")
                continue
            runner = LessonRunner(version, master, cache)
            earlier = runner.earlier_run()
            if earlier:
                runs[id, master.name] = earlier
            else:
                waiting[id, master.name] = runner
    pool = ThreadPoolExecutor(min(core_count(), MOST_KERNELS))
    try:
        started = {pool.submit(runner.run): key for key, runner in waiting.items()}
        progress(0, len(started))
        for done, future in enumerate(as_completed(started), start=1):
            id, _ = key = started[future]
            try:
                runs[key] = future.result()
                made.ran.add(id)
            except CourseError as fault:
                made.faults[id] = str(fault)
            progress(done, len(started))
    finally:
        pool.shutdown(cancel_futures=True)  # after Ctrl-C, start no more
    return runs


def _lesson_pages(
    course: Course | None,
    versions: dict[str, StudentVersion],
    runs: dict[tuple[str, str], SolvedRun],
    made: BookOutcome,
) -> dict[str, list[BookPage]]:
    """Return the pages of each lesson that has no fault."""
    pages = {}
    for id, version in versions.items():
        if id in made.faults:
            continue
        gate = Gate(course, version.lesson)
        try:
            pages[id] = [
                lesson_page(version.lesson, master, runs.get((id, master.name)), gate)
                for master in masters_of(version)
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
    beside = {f"{LESSONS}/{id}/{name}": given[id][name] for id in given for name in given[id]}
    linker = Linker(lessons + references, beside)
    for page in lessons + references:
        linker.link(page)
        name = page.name.removeprefix(f"{LESSONS}/").partition("/")[0]
        made.remarks += [f"{name}: {remark}" for remark in dict.fromkeys(page.remarks)]
    front = front_page(title, lessons, colab)
    for id in pages:
        for page in pages[id]:
            add_downloads(page, id, given[id], colab)
    files = site_files(front, {"Lessons": lessons, "Reference": references})
    for page in lessons + references:
        files = page.files | files
    return files
