"""`make compare`: the test suite's hard cases, through our grader and through plain nbgrader.

Plain nbgrader runs them unconfined, so each case keeps within bounds of its own.
"""

import contextlib
import multiprocessing
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from measure import code_scores, make_plain_course, print_header, print_row, seconds
from nbgrader.apps import NbGraderApp

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "support"))

from class_tools import LESSON, hand_in, make_course, marks_of
from grading_cases import CASES, LIMITS

PATIENCE = 180  # seconds
FORKS = multiprocessing.get_context("forkserver")  # so that nbgrader is imported only once
FORKS.set_forkserver_preload(["nbgrader.apps", "autograde.course.init", "nbclient"])


def autograde(root: Path, student: str) -> None:
    os.chdir(root)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    NbGraderApp.launch_instance(["autograde", LESSON, "--student", student])


def by_plain_nbgrader(root: Path, student: str) -> str:
    """A run per student, since one crash would leave the rest of the class without marks."""
    run = FORKS.Process(target=autograde, args=(root, student))
    run.start()
    run.join(PATIENCE)
    if run.is_alive():
        for process in [*psutil.Process(run.pid).children(recursive=True), psutil.Process(run.pid)]:
            with contextlib.suppress(psutil.Error):
                process.kill()
        return f"not done in {PATIENCE} s"
    return "error" if run.exitcode else f"{code_scores(root, LESSON)[student]:g}"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        ours, plain = Path(name, "ours"), Path(name, "plain")
        course = make_course(ours, **LIMITS)
        for case in CASES.values():
            hand_in(course, case.name, case.make(course))
        make_plain_course(plain, ours, LESSON, CASES)
        seconds(["textcat", "grade", "."], ours)
        marks = marks_of(course)
        print_header("Submission", "Deserves", "textcat", "Plain nbgrader")
        with ThreadPoolExecutor(3) as pool:
            theirs = pool.map(lambda student: by_plain_nbgrader(plain, student), CASES)
            for case, result in zip(CASES.values(), theirs):
                mark = marks[case.name]
                got = "review" if mark.score is None else f"{mark.autograded[0]:g}"
                deserved = "review" if case.score is None else f"{case.score:g}"
                print_row(
                    case.story, deserved, got + ", repaired" * (mark.status == "repaired"), result
                )


if __name__ == "__main__":
    main()
