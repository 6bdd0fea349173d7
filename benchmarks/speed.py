"""`make bench`: grading speed against plain nbgrader, how it scales, and students' waits.

Linux only. docs/performance.md explains the method and holds the latest figures.
"""

import argparse
import compileall
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

from measure import (
    SKILLS,
    Run,
    code_scores,
    make_class,
    make_plain_course,
    print_header,
    print_row,
    seconds,
    timed,
    usable_cores,
)

from autograde.course.catalogue import shipped_catalogue
from autograde.grading.version import PACKAGE

CLASS = 300
ROUNDS = 3
SAMPLE = len(SKILLS)
GRADE = ["textcat", "grade", "."]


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
    with ThreadPoolExecutor(len(usable_cores())) as pool:
        for row in pool.map(on_a_free_core, lessons):
            print_row(*row)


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


def scaling(folder: Path, lesson: str) -> None:
    classes = {size: folder / f"class-of-{size}" for size in (CLASS, 10 * CLASS)}
    for size, root in classes.items():
        make_class(root, lesson, size)
    copy = folder / "copy"

    def grade_afresh(size: int, jobs: int) -> Run:
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(classes[size], copy)
        os.sync()  # or the grader's first commit would wait for our copying
        run = timed([*GRADE, "--jobs", jobs], copy, usable_cores()[:jobs])
        assert run.succeeded
        return run

    def report(name: str, runs: list[Run], size: int) -> float:
        middle = statistics.median(run.seconds for run in runs)
        each = ", ".join(f"{run.seconds:.1f}" for run in runs)
        peak = max(run.peak_mb for run in runs)
        print_row(name, each, f"{1000 * middle / size:.0f} ms", f"{peak:.0f} MB")
        return middle

    # In turns, so that a machine whose speed drifts is as fair to one as to the other.
    rounds = [
        (grade_afresh(CLASS, 1), grade_afresh(CLASS, 2), timed(GRADE, copy)) for _ in range(ROUNDS)
    ]
    one, two, nothing_new = map(list, zip(*rounds))
    print_header(f"On {lesson}", "Seconds", "Median per submission", "Parent's peak memory")
    gain = report(f"{CLASS}, one job", one, CLASS) / report(f"{CLASS}, two jobs", two, CLASS)
    report(f"{CLASS}, nothing new", nothing_new, CLASS)
    report(f"{10 * CLASS:,}, two jobs", [grade_afresh(10 * CLASS, 2)], 10 * CLASS)
    print(f"\nTwo jobs are {gain:.2f} times as fast as one.")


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
    parser.add_argument("--only", choices=["nbgrader", "scaling", "students"])
    parser.add_argument("--lesson", action="append", choices=list(shipped_catalogue().lessons))
    options = parser.parse_args()
    # Without bytecode, every kernel compiles its libraries anew, and the baseline is twice as slow.
    for code in (sysconfig.get_path("purelib"), PACKAGE, PACKAGE.with_name("textcat_utils")):
        compileall.compile_dir(code, quiet=2, workers=0)
    with tempfile.TemporaryDirectory() as name:
        if options.only in (None, "nbgrader"):
            against_nbgrader(Path(name), options.lesson or list(shipped_catalogue().lessons))
        if options.only in (None, "scaling"):
            scaling(Path(name), (options.lesson or ["03_naive_bayes"])[0])
    if options.only in (None, "students"):
        students_waits()


if __name__ == "__main__":
    main()
