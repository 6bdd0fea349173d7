"""Which cells to run: all of the student's, and the illustrations that a mark may rest on."""

import itertools
from collections.abc import Iterable, Mapping, Sequence

from autograde.grading.intake.rebuild import Cell
from autograde.grading.names import global_names, only_defines, same_code

# Calling a function of these modules draws something, and changes no variable.
DRAWING = frozenset({"figures", "plt"})


def plan_cells(
    cells: list[Cell], names: Mapping[str, Sequence[str]], *, everything: bool
) -> list[Cell]:
    """The code cells to run, in order. A test cell among them marks where its answer is taken."""
    code = _stubs_first([cell for cell in cells if cell.is_code and not cell.is_skipped], names)
    if everything:
        return code
    work = the_work(code)
    wanted = [name for defined in names.values() for name in defined]
    # A marker sees what these print and draw.
    has_task = any(cell.master and cell.master.is_task for cell in cells)
    for cell in work:
        if cell.own and (cell.role == "written" or has_task):
            wanted += global_names(cell.source).reads
    needed = supporting_cells(work, wanted)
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


def place_of_test(plan: list[Cell], exercise: str) -> int:
    return next(i for i, c in enumerate(plan) if c.role == "test" and _exercise(c) == exercise)


def continues_after_test(plan: list[Cell], exercise: str, names: Sequence[str]) -> bool:
    """Say whether a cell below an exercise's test defines a part of the answer, anew or at last.

    One that only changes an object or a setting is an experiment, and is no second answer.
    """
    later = [c for c in plan[place_of_test(plan, exercise) :] if c.own or c.role == "locked"]
    needed = supporting_cells(the_work(plan), names) if later else set()
    wanted = set(names).union(*(global_names(cell.source).reads for cell in needed))
    for its in (global_names(cell.source) for cell in later if cell in needed):
        if its.dynamic or not wanted.isdisjoint(its.binds):
            return True
    return False


def may_change_state(cell: Cell, *, whole: bool) -> bool:
    """Say whether a cell may change an earlier answer's objects or a setting that it reads."""
    is_check = cell.role == "test" and _exercise(cell)
    return (cell.own or whole) and not is_check and not only_defines(cell.source)


def _exercise(cell: Cell) -> str:
    return (cell.master and cell.master.exercise) or ""


def _is_still_a_stub(cell: Cell) -> bool:
    if not cell.own:
        return True
    # Few answers keep the stub's last line, so few need comparing.
    blank = cell.master.blank if cell.master else ""
    return blank.rpartition("\n")[2].strip() in cell.source and same_code(cell.source, blank)


def _stubs_first(code: list[Cell], names: Mapping[str, Sequence[str]]) -> list[Cell]:
    """Move an answer cell that is still a stub above any cell where the student wrote that answer.

    Its imports and helpers still run, and its stub no longer undoes the work.
    """
    ordered: list[Cell] = []
    for cell in code:
        place = len(ordered)
        if cell.role == "answer" and _is_still_a_stub(cell):
            its = names.get(_exercise(cell), ())
            answering = (
                index
                for index, other in enumerate(ordered)
                if other.own and not global_names(other.source).binds.isdisjoint(its)
            )
            place = next(answering, place)
        ordered.insert(place, cell)
    return ordered
