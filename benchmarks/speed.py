"""`make bench`: grading against plain nbgrader, how it scales, the desk, and students' waits.

Linux only. docs/performance.md explains the method and holds the latest figures.
"""

import argparse
import compileall
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

from desk import desks_pages
from measure import (
    CLASS,
    GRADE,
    SKILLS,
    code_scores,
    make_class,
    make_plain_course,
    print_header,
    print_row,
    seconds,
    usable_cores,
)
from scale import export_and_report, on_a_cluster, two_jobs
from waits import instructors_waits

from autograde.common.files import PACKAGE
from autograde.course.lessons.catalogue import shipped_catalogue

CROWD = 20_000
CORE = range(1, 8)  # the lessons' numbers
SAMPLE = len(SKILLS)


def against_nbgrader(folder: Path, lessons: list[str]) -> None:
    """A lesson's runs all keep to one core, and each core takes a lesson."""
    free: SimpleQueue[int] = SimpleQueue()
    for core in usable_cores():
        free.put(core)

    def on_a_free_core(lesson: str) -> list[str]:
        core = free.get()
        try:
            return one_lesson(folder, lesson, [core])
        finally:
            free.put(core)

    classes = {lesson: make_class(folder / lesson, lesson, CLASS) for lesson in lessons}
    for lesson, students in classes.items():
        make_plain_course(folder / f"{lesson}-plain", folder / lesson, lesson, students[:SAMPLE])
    print_header("Lesson", "nbgrader", "textcat", "Ratio", "`--render`", "Ratio", "Same marks")
    ratios: list[float] = []
    with ThreadPoolExecutor(len(usable_cores())) as pool:
        for row in pool.map(on_a_free_core, lessons):
            print_row(*row)
            ratios += [float(row[3])] * (int(row[0][:2]) in CORE)
    if ratios:
        print(f"\nThe median ratio of the core lessons is {statistics.median(ratios):.0f}.")


def one_lesson(folder: Path, lesson: str, core: list[int]) -> list[str]:
    ours, plain = folder / lesson, folder / f"{lesson}-plain"
    one_job = [*GRADE, "--jobs", "1"]
    quick = seconds(one_job, ours, core) / CLASS
    marks = code_scores(ours, lesson)

    # A second run has nothing to do, so it measures start-up, which the whole class shares.
    whole, start_up = (seconds(["nbgrader", "autograde", lesson], plain, core) for _ in range(2))
    slow = (whole - start_up) / SAMPLE + start_up / CLASS
    sample = code_scores(plain, lesson)

    for student in marks.keys() - sample.keys():
        shutil.rmtree(ours / "submitted" / student)
    skipping, drawing = (seconds([*one_job, flag], ours, core) for flag in ("--force", "--render"))
    full = quick + (drawing - skipping) / SAMPLE

    agree = code_scores(ours, lesson) == marks and sample.items() <= marks.items()
    return [
        lesson,
        *(f"{slow:.1f} s", f"{quick:.3f} s", f"{slow / quick:.0f}"),
        *(f"{full:.1f} s", f"{slow / full:.1f}"),
        "yes" if agree and len(sample) == SAMPLE else "NO",
    ]


def students_waits() -> None:
    def fresh(setup: str, statement: str) -> str:
        timing = f"timeit({statement!r}, number=1, globals=vars())"
        program = f"{setup}\nfrom timeit import timeit\nprint({timing})"
        runs = [float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(5)]
        return f"{statistics.median(runs):.2f}"

    print_header("A student waits for", "Seconds")
    print_row("`import textcat_utils`", fresh("", "import textcat_utils"))
    for call in ("load_polarity()", "load_reuters()"):
        print_row(f"`{call}`", fresh("from textcat_utils import *", call))
    print_header("Lesson", "Run All", "Peak memory", "Slowest check", "Slowest redraw")
    for lesson in list(shipped_catalogue().lessons):
        subprocess.run(
            [sys.executable, Path(__file__).with_name("in_kernel.py"), lesson], check=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["nbgrader", "waits", "scaling", "desk", "students"])
    parser.add_argument("--crowd", type=int, default=CROWD, help="How many to grade on Dask.")
    parser.add_argument("--lesson", action="append", choices=list(shipped_catalogue().lessons))
    options = parser.parse_args()
    # Without bytecode, every kernel compiles its libraries anew, and the baseline is twice as slow.
    for code in (sysconfig.get_path("purelib"), PACKAGE, PACKAGE.with_name("textcat_utils")):
        compileall.compile_dir(code, quiet=2, workers=0)
    with tempfile.TemporaryDirectory() as name:
        if options.only in (None, "nbgrader"):
            against_nbgrader(Path(name), options.lesson or list(shipped_catalogue().lessons))
        lesson = (options.lesson or ["03_naive_bayes"])[0]
        if options.only in (None, "waits"):
            instructors_waits(Path(name), lesson)
        if options.only in (None, "scaling"):
            two_jobs(Path(name), lesson)
            export_and_report(Path(name), lesson)
            on_a_cluster(Path(name), (options.lesson or ["01_entropy"])[0], options.crowd)
        if options.only in (None, "desk"):
            desks_pages(Path(name))
    if options.only in (None, "students"):
        students_waits()


if __name__ == "__main__":
    main()
