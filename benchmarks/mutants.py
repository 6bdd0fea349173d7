"""`make mutants`: change the masters' answers mechanically, and see that the changes lose marks.

Every survivor must be listed, with the reason why it is still right, in equivalent_mutants/.
"""

import argparse
import contextlib
import json
import sys
import tomllib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from measure import print_header, print_row, usable_cores

from autograde.course.lessons.catalogue import shipped_catalogue
from autograde.grading.key import AnswerKey
from autograde.grading.limits import TextcatLimits
from autograde.grading.sandbox.launch import Launcher, make_launcher
from autograde.grading.submission import grade_submission

EXPLAINED = Path(__file__).with_name("equivalent_mutants")
LIMITS = TextcatLimits(case_seconds=2, memory_mb=1024)  # many mutants never end
# All of Cosmic Ray's operators but two, which must be told which variables to act on.
OPERATORS = [
    operator()
    for operator in map(plugins.get_operator, sorted(plugins.operator_names()))
    if not operator.arguments()
]


def mutants(source: str) -> Iterator[tuple[str, str]]:
    """Each changed line, and the whole cell with it. Only what a student writes is changed."""
    lines, solution, inside = source.splitlines(), set(), False
    for number, line in enumerate(lines, 1):
        inside = "BEGIN SOLUTION" in line or (inside and "END SOLUTION" not in line)
        if inside:
            solution.add(number)
    nodes, seen = list(ast_nodes(get_ast(source))), {source}
    for operator in OPERATORS:
        places = [place for node in nodes for place in operator.mutation_positions(node)]
        for occurrence, ((number, _), _) in enumerate(places):
            if (
                number in solution
                and (mutant := mutate_code(source, operator, occurrence)) not in seen
            ):
                seen.add(mutant)
                yield mutant.splitlines()[number - 1].strip(), mutant


def survives(key: AnswerKey, exercise: str, answer: str, launcher: Launcher) -> bool:
    notebook = key.master.student_version()
    for cell, ours in zip(notebook["cells"], key.master.cells):
        if ours.role == "answer":
            cell["source"] = answer if ours.exercise == exercise else ours.source
    its_own = {id: key.specs[id] for id in (*key.specs[exercise].needs, exercise)}
    files = {f"{key.master.name}.ipynb": json.dumps(notebook).encode()}
    result = grade_submission(replace(key, specs=its_own), files, launcher).result
    if result.reasons:
        raise RuntimeError(f"A mutant of {exercise} was not graded: {result.reasons}\n{answer}")
    return result.exercises[-1].score == result.exercises[-1].points


def try_lesson(lesson: str) -> tuple[int, list[tuple[str, str]]]:
    """How many mutants there were, and the exercise and changed line of each survivor."""
    [key] = shipped_catalogue().find(lesson).answer_keys("the mutants' secret")
    count, survivors = 0, []
    with contextlib.closing(make_launcher(LIMITS)) as launcher:
        for exercise, cell in key.master.by_exercise("answer").items():
            assert survives(key, exercise, cell.source, launcher), f"the master fails {exercise}"
            for line, mutant in mutants(cell.source):
                count += 1
                if survives(key, exercise, mutant, launcher):
                    survivors.append((exercise, line))
    return count, survivors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lesson", action="append", choices=list(shipped_catalogue().lessons))
    lessons = parser.parse_args().lesson or list(shipped_catalogue().lessons)
    total, alive, faults = 0, 0, []
    print_header("Lesson", "Mutants", "Lose marks", "Survive")
    with ProcessPoolExecutor(min(len(usable_cores()), len(lessons))) as pool:
        for lesson, (count, survivors) in zip(lessons, pool.map(try_lesson, lessons)):
            print_row(lesson, count, count - len(survivors), len(survivors))
            total, alive = total + count, alive + len(survivors)
            path = EXPLAINED / f"{lesson}.toml"
            reasons = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
            explained = {(exercise, line) for exercise in reasons for line in reasons[exercise]}
            faults += [
                f"Unexplained: [{e}] {line}" for e, line in sorted(set(survivors) - explained)
            ]
            faults += [
                f"No longer survives: [{e}] {line}"
                for e, line in sorted(explained - set(survivors))
            ]
    print_row("All", total, f"{total - alive} ({1 - alive / total:.1%})", alive)
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
