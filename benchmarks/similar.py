"""`textcat similar`: how its time grows, and what it finds among programs that you supply.

docs/testing.md explains the method and holds the latest figures.
"""

import argparse
import ast
import random
import resource
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).parent.parent / "tests"
sys.path.insert(0, str(TESTS / "support"))

from author_tools import labelled, solution, write_master  # noqa: E402
from class_tools import LESSON, hand_in, make_course, run  # noqa: E402
from disguises import disguised  # noqa: E402

from autograde.reports.similarity.comparison import compare  # noqa: E402


def scaling(folder: Path, sizes: list[int]) -> None:
    """Each simulated student has a mixture of model-written answers, and writes in random words."""
    written = sorted((TESTS / "independent_answers").glob("*/*.py"))
    nodes = [node for path in written for node in ast.parse(path.read_bytes()).body]
    functions = [ast.unparse(node) for node in nodes if isinstance(node, ast.FunctionDef)]
    words, rng = (
        (TESTS.parent / "docs" / "teaching.md").read_text("utf-8").split(),
        random.Random(0),
    )
    print("| Submissions | CPU seconds | Peak MB | Pairs listed |")
    for size in sizes:
        course = make_course(folder / str(size))
        [master] = course.catalogue().find(LESSON).masters
        for student in range(size):
            notebook = master.student_version()
            for cell, ours in zip(notebook["cells"], master.cells):
                if ours.role == "answer":
                    cell["source"] = disguised(rng.choice(functions), rng)
                elif ours.role == "written":
                    cell["source"] = " ".join(rng.choices(words, k=60))
            hand_in(course, f"s{student}", notebook)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        said = run("textcat", "similar", course.root, "--lesson", LESSON).stdout
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        pairs = said.splitlines()[0].split()[-1].rstrip(".")
        print(f"| {size} | {seconds:.1f} | {after.ru_maxrss // 1024} | {pairs} |", flush=True)


def accuracy(folder: Path, programs: list[str], size: int) -> None:
    """Each program in turn is copied in disguise, in a class of `size` honest students."""
    course, rng = make_course(folder / f"class-{size}", ["none"]), random.Random(0)
    found = honest = 0
    for number, program in enumerate(programs):
        lesson = f"trial-{number}"
        cells = [
            labelled("answer", "answer", solution("", "pass")),
            labelled("test", "test", "", 1),
        ]
        write_master(course, lesson, cells)
        others = rng.sample(programs[:number] + programs[number + 1 :], size - 1)
        works = {"original": program, "copy": disguised(program, rng), **dict(enumerate(others))}
        for student, source in works.items():
            notebook = course.catalogue().find(lesson).masters[0].student_version()
            notebook["cells"][0]["source"] = source
            hand_in(course, str(student), notebook, lesson)
        pairs = [{pair.work.id, pair.other.id} for pair in compare(course, lesson).pairs]
        found += {"original", "copy"} in pairs
        honest += len(set().union(*(p for p in pairs if p != {"original", "copy"})) - {"copy"})
    print(f"| {size} | {found} of {len(programs)} | {honest} of {size * len(programs)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, help="a .py file for each honest student")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.programs:
            sources = [path.read_text("utf-8") for path in sorted(options.programs.glob("*.py"))]
            print("| Class | Copies found | Honest students listed |")
            for size in sorted({min(size, len(sources)) for size in options.sizes}):
                accuracy(Path(scratch), sources, size)
        else:
            scaling(Path(scratch), options.sizes)
