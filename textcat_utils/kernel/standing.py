"""Decide whether a verdict on the kernel's answer is a verdict on the answer in the notebook.

The grader runs the notebook from its top, and takes an answer as it is at its check. If that
version is not right and the work goes on below, it also tries the version at the end.
"""

import builtins
from dataclasses import dataclass

from textcat_utils.checking.diagnosis.code import live_names
from textcat_utils.checking.spec import Spec
from textcat_utils.kernel.advice import RUN_ABOVE, about_failed_cell, about_hidden
from textcat_utils.kernel.cell_history import history
from textcat_utils.kernel.differences import Difference, first_difference, not_run_yet
from textcat_utils.kernel.fresh_run import Cells, FreshRun, fresh_run, with_runs
from textcat_utils.kernel.origins import with_sources
from textcat_utils.kernel.saved import saved_cells


@dataclass(frozen=True)
class Standing:
    difference: Difference | None = None  # then no verdict can be given
    doubt: str = ""  # why the notebook's answer may be right, even if the kernel's is not
    version: str = ""  # names the answer and all that it rests on, if it is the one at its check


def standing_as_saved(spec: Spec) -> Standing:
    """Compare the kernel's answer with the one in the notebook's file."""
    return _standing(spec, tuple(saved_cells()))


def standing_now(spec: Spec) -> Standing:
    """Compare the kernel's answer with the notebook, as far as we know what is in it by now."""
    if history.running is None:
        return Standing()
    cells, unplaced = with_runs(saved_cells(), history.unsaved_runs())
    sources = with_sources(history.origin(name) for name in history.origins.reached(spec.names))
    if cells and any(origin.cell in unplaced for origin in sources):
        return _with_new_cells(spec, fresh_run(cells))
    found = _standing(spec, cells)
    if history.deleted:  # such a cell may have been cut and pasted, so it may be there or not
        without = _standing(spec, tuple(cell for cell in cells if cell.id not in history.deleted))
        return found if without.difference else without
    return found


def saved_version(spec: Spec) -> str:
    """Return the `version` of the answer that is at its check in the notebook's file."""
    run = fresh_run(tuple(saved_cells()))
    return _version(spec, run, run.place_of_check(spec.id))


def _standing(spec: Spec, cells: Cells) -> Standing:
    if reason := about_failed_cell(spec.names):
        return Standing(Difference(reason))
    if not cells or history.running is None:
        return Standing(doubt=_about_hidden(spec) or _about_undefined(spec))
    run = fresh_run(cells)
    check, end = run.place_of_check(spec.id), len(cells)
    last = _last_definition(spec, run)
    written = any(
        n in run.after[check] and not run.after[check][n].statement.is_blank for n in spec.names
    )
    if last <= check or written:
        difference = first_difference(spec, run, check if check else end)
        if difference is None:
            doubt = _about_hidden(spec) or _about_rival(spec, run, check or end)
            return Standing(doubt=doubt, version=_version(spec, run, check))
        if last <= check:
            return Standing(difference)
    # The answer goes on below its check.
    if below := first_difference(spec, run, last) or first_difference(spec, run, end):
        return Standing(difference if written else below)
    return Standing(
        doubt=_about_hidden(spec) or (_about_rival(spec, run, check) if written else "")
    )


def _with_new_cells(spec: Spec, run: FreshRun) -> Standing:
    """Look only for cells that are yet to be run, as we don't know where the new cells are."""
    if reason := about_failed_cell(spec.names):
        return Standing(Difference(reason))
    above = run.after[run.place_of_check(spec.id) or -1]
    for name in _undefined(spec):
        if name in above and not above[name].statement.is_blank:
            return Standing(Difference(not_run_yet(name, above[name].cell)))
    return Standing(doubt=_about_hidden(spec))


def _last_definition(spec: Spec, run: FreshRun) -> int:
    """Return how many cells it takes to give the exercise's names their last values."""
    final = [run.after[-1].get(name) for name in spec.names]
    return next(n for n, its in enumerate(run.after) if final == [*map(its.get, spec.names)])


def _version(spec: Spec, run: FreshRun, place: int) -> str:
    fresh = run.after[place]
    names = fresh.reached(spec.names)
    return repr([names, [origin.key for origin in with_sources(map(fresh.get, names))]])


def _about_rival(spec: Spec, run: FreshRun, place: int) -> str:
    first, final = run.after[place], run.after[-1]
    for name in first.reached(spec.names):
        if name not in final or hasattr(builtins, name):
            continue
        if name not in first or first[name].key != final[name].key:
            return (
                f"`{name}` is set again below this check, in the cell that begins "
                f"`{final[name].cell.opening}`. What follows is about the version that you ran "
                "last. The other one may be right."
            )
    return ""


def _about_hidden(spec: Spec) -> str:
    """Point out a name that has lost its meaning. The grader gives it that meaning back."""
    hidden = (name for name in history.resting_on(spec.names) if history.hidden(name) is not None)
    return " ".join(about_hidden(name) for name in hidden if name not in spec.names)


def _about_undefined(spec: Spec) -> str:
    """Point out a name that the kernel lacks, where we can't see if the notebook has it."""
    if history.running is None:
        return ""
    for name in _undefined(spec):
        if name not in spec.names:
            return f"`{name}` is not defined. If a cell above sets it, {RUN_ABOVE}."
    return ""


def _undefined(spec: Spec) -> list[str]:
    names = live_names(history.namespace, spec.names)
    return [name for name in names if name not in history.namespace and not hasattr(builtins, name)]
