"""`make bench-against FROM=COMMIT`: grade one class with this code and with an earlier commit's."""

import argparse
import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import CLASS, code_scores, make_class, print_header, print_row

from autograde.course.lessons.catalogue import CHECKOUT

TEXTCAT = [sys.executable, "-P", "-c", "from autograde.cli import main; main()"]


def seconds_with(code: Path, *arguments: object) -> float:
    environment, start = os.environ | {"PYTHONPATH": str(code)}, time.perf_counter()
    command = [*TEXTCAT, *map(str, arguments)]
    subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def compare(commit: str, lesson: str, rounds: int, folder: Path) -> None:
    assert CHECKOUT
    codes = {commit: folder / "earlier", "this code": CHECKOUT}
    codes[commit].mkdir()
    packed = subprocess.check_output(["git", "archive", commit], cwd=CHECKOUT)
    subprocess.run(["tar", "-x", "-C", codes[commit]], input=packed, check=True)
    make_class(folder / "class", lesson, CLASS)
    for code in codes.values():
        for package in ("autograde", "textcat_utils"):
            compileall.compile_dir(code / package, quiet=1)
    times: dict[tuple[str, str], list[float]] = {}
    scores = []
    for round in range(rounds):
        # Each goes first in turn, as the machine's speed drifts.
        for name in sorted(codes, reverse=round % 2 == 1):
            course = folder / "course"
            seconds_with(codes[name], "init", course, "--lesson", lesson)
            shutil.copy(folder / "class" / ".textcat" / "secret", course / ".textcat")
            shutil.copytree(folder / "class" / "submitted", course / "submitted")
            for task in (f"A class of {CLASS}", "Nothing new"):
                times.setdefault((task, name), []).append(
                    seconds_with(codes[name], "grade", course)
                )
            scores.append(code_scores(course, lesson))
            shutil.rmtree(course)
    print_header(f"{lesson}, median of {rounds}", *codes, "Ratio")
    for task in dict.fromkeys(task for task, _ in times):
        before, now = (statistics.median(times[task, name]) for name in codes)
        print_row(task, f"{before:.2f} s", f"{now:.2f} s", f"{now / before:.2f}")
    print(f"\nSame marks: {'yes' if all(each == scores[0] for each in scores) else 'NO'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--lesson", default="03_naive_bayes")
    parser.add_argument("--rounds", type=int, default=5)
    with tempfile.TemporaryDirectory() as scratch:
        compare(**vars(parser.parse_args()), folder=Path(scratch))
