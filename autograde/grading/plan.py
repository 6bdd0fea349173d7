"""Which cells to run: all of the student's, and the illustrations that a mark may rest on."""

import itertools
from collections.abc import Iterable, Mapping, Sequence

from autograde.grading.intake.rebuild import Cell
from autograde.grading.names import global_names

# Calling a function of these modules draws something, and changes no variable.
DRAWING = frozenset({"figures", "plt"})


def plan_cells(
    cells: list[Cell], names: Mapping[str, Sequence[str]], *, everything: bool
) -> list[Cell]:
    """The code cells to run, in order. A test cell among them marks where its answer is taken."""
    code = _stubs_first([cell for cell in cells if cell.is_code], names)
    if everything:
        return code
    work = the_work(code)
    needed = supporting_cells(work, [name for defined in names.values() for name in defined])
    return [cell for cell in work if not _only_illustrates(cell) or cell in needed]


def the_work(code: list[Cell]) -> list[Cell]:
    """Less the closing illustrations. Answers are taken before those, so no mark rests on them."""
    return list(itertools.dropwhile(_only_illustrates, reversed(code)))[::-1]


def _only_illustrates(cell: Cell) -> bool:
    return cell.role == "illustration" and not cell.own


def supporting_cells(code: list[Cell], names: Iterable[str]) -> set[Cell]:
    """Every cell that can bear on the values of `names`."""
    wanted, found = set(names), set()
    waiting = {cell: global_names(cell.source) for cell in code if cell.role != "test"}
    while new := [
        cell
        for cell, its in waiting.items()
        if not wanted.isdisjoint(its.binds | (its.changes - DRAWING)) or (cell.own and its.dynamic)
    ]:
        for cell in new:
            its = waiting.pop(cell)
            if cell.own and its.dynamic:
                return set(code)
            wanted |= its.reads
            found.add(cell)
    return found


def continues_after_test(plan: list[Cell], exercise: str, names: Sequence[str]) -> bool:
    """Whether the student's work on an exercise goes on below its test cell."""
    test = next(i for i, c in enumerate(plan) if c.role == "test" and _exercise(c) == exercise)
    later = [cell for cell in plan[test:] if cell.own or cell.role == "locked"]
    return bool(later) and not supporting_cells(the_work(plan), names).isdisjoint(later)


def _exercise(cell: Cell) -> str:
    return (cell.master and cell.master.exercise) or ""


def _stubs_first(code: list[Cell], names: Mapping[str, Sequence[str]]) -> list[Cell]:
    """An untouched answer cell moves above any cell in which the student wrote that answer.

    Its imports and helpers still run, and its stub no longer undoes the work.
    """
    ordered: list[Cell] = []
    for cell in code:
        place = len(ordered)
        if cell.role == "answer" and not cell.own:
            its = names.get(_exercise(cell), ())
            answering = (
                index
                for index, other in enumerate(ordered)
                if other.own and not global_names(other.source).binds.isdisjoint(its)
            )
            place = next(answering, place)
        ordered.insert(place, cell)
    return ordered
