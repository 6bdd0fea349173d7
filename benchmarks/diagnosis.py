"""`make diagnosis`: what `check` says of the masters' mechanical mutants, and of right answers."""

import argparse
import itertools
import linecache
import random
import signal
import time
from collections import Counter
from pathlib import Path
from typing import Any

from measure import print_header, print_row
from mutants import mutants

from autograde.authoring.lesson import Lesson
from autograde.course.lessons.catalogue import shipped_catalogue
from textcat_utils.kernel.diagnose import diagnose

INDEPENDENT = Path(__file__).parents[1] / "tests" / "independent_answers"
CELLS = itertools.count()


class Endless(BaseException):
    pass


def run_cell(source: str, namespace: dict[str, Any]) -> None:
    """As a kernel does, keeping the source where `check` can read it."""
    name = f"<cell {next(CELLS)}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    exec(compile(source, name, "exec"), namespace)


def solved(lesson: Lesson, roles: tuple[str, ...] = ("locked", "answer")) -> dict[str, Any]:
    namespace: dict[str, Any] = {}
    for cell in lesson.masters[0].cells:
        if cell.role in roles:
            run_cell(cell.source, namespace)
    return namespace


def outcome(lesson: Lesson, exercise: str, line: str, mutant: str) -> tuple[str, float]:
    namespace = solved(lesson)
    start = time.perf_counter()
    signal.alarm(5)
    try:
        run_cell(mutant, namespace)
        message = diagnose(exercise, namespace)
    except Endless:
        return "never ends", 0
    finally:
        signal.alarm(0)
    seconds = time.perf_counter() - start
    if message.tone == "right":
        return "passes the public cases", seconds
    if quoted := [text for text in message.paragraphs if text.startswith("→")]:
        return "the mutated line" if f"→ `{line}`" in quoted else "another line", seconds
    return "words, but no line" if message.paragraphs[1:] else "only a case", seconds


def stop(*_: Any) -> None:
    raise Endless


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=300, help="how many mutants to draw")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    signal.signal(signal.SIGALRM, stop)
    lessons = shipped_catalogue().choose()

    tones = Counter[str]()
    for lesson in lessons:
        for path in sorted((INDEPENDENT / lesson.id).glob("*.py")):
            run_cell(path.read_text("utf-8"), namespace := solved(lesson, ("locked",)))
            tones.update(diagnose(exercise, namespace).tone for exercise in lesson.exercises)
    print(f"Independent right answers: {tones.total()}. Accused: {tones.total() - tones['right']}.")

    everything = [
        (lesson, exercise, *mutant)
        for lesson in lessons
        for exercise, cell in lesson.masters[0].by_exercise("answer").items()
        if not lesson.exercises[exercise].concealed and exercise != "topic_pipeline"  # slow
        for mutant in mutants(cell.source)
    ]
    drawn = random.Random(options.seed).sample(everything, min(options.sample, len(everything)))
    found = [outcome(*each) for each in drawn]
    print_header(f"Of {len(drawn)} mutants, drawn from {len(everything)}", "Count")
    for name, count in Counter(name for name, _ in found).most_common():
        print_row(name, count)
    print(f"The slowest check took {max(seconds for _, seconds in found):.2f} s.")


if __name__ == "__main__":
    main()
