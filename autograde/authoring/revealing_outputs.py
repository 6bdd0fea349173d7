"""Find the cells whose output, in the solved lesson, would state an answer."""

import re
from collections.abc import Mapping, Set

from autograde.authoring.lesson import Lesson
from autograde.grading.master import Master
from autograde.grading.names import global_names, without_timing

SHOWS_ANSWER = "shows-answer"  # the tag of a cell whose output students must work out themselves
SHELL_OR_HELP = re.compile(r"^[ \t]*(?:!.*|[\w.]+\?)", re.MULTILINE)  # `!echo {x}` and `x?` show x
DEFINED = re.compile(r"^(?:def|class) (\w+)|^(\w+) *= *lambda\b", re.MULTILINE)


def question_names(lesson: Lesson, master: Master) -> dict[str, set[str]]:
    """Return the variables that answer Questions, by the id of each answer cell."""
    names = {}
    for cell in master.cells:
        if cell.role == "answer" and cell.exercise and lesson.exercises[cell.exercise].concealed:
            names[cell.id] = set(lesson.exercises[cell.exercise].reference)
    return names


def revealing_cells(master: Master, answers: Mapping[str, Set[str]]) -> set[str]:
    """Return the ids of the cells that have the tag, or that use one of `answers`.

    `answers` holds variables, by the id of the cell that gives them their values. A cell also uses
    one if it does so through other variables or functions.
    """
    found = {cell.id for cell in master.cells if SHOWS_ANSWER in cell.tags}
    revealing: set[str] = set()  # the variables that now hold an answer, or something made from one
    modules: set[str] = set()
    read_by: dict[str, Set[str]] = {}  # by function: the variables that it may read when called
    for cell in master.cells:
        if not cell.is_code:
            continue
        source = without_timing(cell.blank if cell.role == "test" else cell.source)
        names = global_names(source)
        modules |= names.imports
        # `figures.tree(...)` looks like a change to the module, and is none.
        given_values = (names.binds | names.changes) - modules
        reads = names.reads | set(re.findall(r"\w+", " ".join(SHELL_OR_HELP.findall(source))))
        if revealing and (names.dynamic or revealing & _all_read(reads, read_by)):
            found.add(cell.id)
            revealing |= given_values
        else:
            revealing -= names.binds
        revealing |= answers.get(cell.id, set())
        for function in DEFINED.finditer(source):
            read_by[function[1] or function[2]] = names.reads
    return found


def _all_read(names: Set[str], read_by: Mapping[str, Set[str]]) -> set[str]:
    """Return `names`, and all that the functions among them may read."""
    found, waiting = set(names), list(names)
    while waiting:
        new = read_by.get(waiting.pop(), set()) - found
        found |= new
        waiting += new
    return found
