"""Find where the kernel differs from a fresh run of the notebook, and say what to do about it.

No advice here removes or replaces anything that a student wrote.
"""

import builtins
from dataclasses import dataclass

from textcat_utils.checking.spec import Spec
from textcat_utils.kernel.advice import MEND, RUN_ABOVE, about_hidden
from textcat_utils.kernel.cell_history import history
from textcat_utils.kernel.fresh_run import FreshRun, asks_for
from textcat_utils.kernel.origins import Origin, with_sources
from textcat_utils.kernel.saved import SavedCell
from textcat_utils.kernel.statements import ANY_NAME, names_set, statements

RESTART = "choose Kernel ▸ Restart Kernel and Run up to Selected Cell"
SAVE = "If you have put this right already, save the notebook."
MAY_NOT_SET = ("if ", "for ", "while ", "try:")  # these can run without setting all their names
ALWAYS_THERE = {"In", "Out", "get_ipython", "exit", "quit", "open", "__name__"}  # IPython's names


@dataclass(frozen=True)
class Difference:
    advice: str
    code: str = ""  # that the notebook has lost, and the kernel still knows


def first_difference(spec: Spec, run: FreshRun, place: int) -> Difference | None:
    """Compare the kernel with a fresh run of `place` cells, in all that an answer rests on."""
    fresh = run.after[place]
    names = fresh.reached(spec.names)
    sources = list(with_sources(fresh.get(name) for name in names))
    unset = [name for name in names if name not in fresh]
    unset += [name for each in sources for name, its in each.inputs.items() if its is None]
    # These come first, because running cells again would not help.
    for name in unset:
        if found := _about_unset(name, spec, run, place):
            return found
    for origin in sources:
        if not origin.cell.is_code:
            return _about_markdown(origin.cell)
    for name in names:
        if name in fresh and (advice := _about_value(name, fresh[name], run)):
            return Difference(advice)
    for origin in reversed(sources):
        if origin.key not in history.succeeded and not _is_unanswered(origin.cell):
            return Difference(
                f"The cell that begins `{origin.cell.opening}` has not run as it would from the "
                f"top of the notebook, and your answer needs it: {RUN_ABOVE}."
            )
    return None


def not_run_yet(name: str, cell: SavedCell) -> str:
    """Tell a student which cell to run, for a name that the kernel lacks."""
    return (
        f"The cell that defines `{name}` has not been run yet. It begins `{cell.opening}`. "
        f"Run it, or {RUN_ABOVE}."
    )


def _is_unanswered(cell: SavedCell) -> bool:
    return any(statement.is_blank for statement in statements(cell.source)) and bool(asks_for(cell))


def _about_value(name: str, wanted: Origin, run: FreshRun) -> str | None:
    """Compare a name in the kernel with the same name in a fresh run."""
    actual, cell = history.origin(name), wanted.cell
    if actual and (actual.key == wanted.key or _is_same_package(name, actual, wanted)):
        return None
    if name not in history.namespace:
        if wanted.statement.is_blank:
            return None
        if wanted.key in history.succeeded and wanted.statement.text.startswith(MAY_NOT_SET):
            return None
        if not hasattr(builtins, name):
            return not_run_yet(name, cell)
    if hasattr(builtins, name) and wanted.statement.text.startswith((f"{name} ", "for ")):
        return (
            f"The cell that begins `{cell.opening}` replaces Python's own `{name}`, which your "
            f"answer uses. Rename yours, and then {RESTART}. {SAVE}"
        )
    if actual is None:
        return f"Your answer needs `{name}`, from the cell that begins `{cell.opening}`. Run it."
    if actual.statement.text == wanted.statement.text:
        return (
            f"`{name}` was worked out from other values than the notebook now gives: {RUN_ABOVE}."
        )
    if any(actual.statement.text == s.text for c in run.cells for s in statements(c.source)):
        return (
            f"More than one cell sets `{name}`. The one that counts here begins `{cell.opening}`, "
            "and you ran another one after it. Run it again."
        )
    return (
        f"You have changed `{name}` since you ran its cell, which begins `{cell.opening}`. "
        "Run that cell again."
    )


def _is_same_package(name: str, actual: Origin, wanted: Origin) -> bool:
    """Tell `import scipy.stats` and `import scipy.sparse`, say, from two different things."""
    texts = [f"{origin.statement.text}." for origin in (actual, wanted)]
    same = all(text.startswith(f"import {name}.") for text in texts)
    return same and wanted.key in history.succeeded


def _about_unset(name: str, spec: Spec, run: FreshRun, place: int) -> Difference | None:
    """Explain a name that the answer needs, and that no statement above its check sets."""
    in_kernel, is_builtin = name in history.namespace, hasattr(builtins, name)
    actual = history.origin(name)
    if not actual and (name in ALWAYS_THERE or is_builtin and not in_kernel):
        return None
    if not actual and (cells := _may_set(name, run.cells[:place])):
        unrun = [c for c in cells if c.source not in history.sources]
        return Difference(not_run_yet(name, unrun[0])) if unrun else None
    if is_builtin:
        if history.namespace[name] is getattr(builtins, name):
            return None
        if history.hidden(name) is not None:
            return Difference(about_hidden(name))
        return Difference(f"An earlier run has replaced Python's own `{name}`: {RESTART}.")
    for cell in run.cells[:place]:
        if name in names_set(cell.source):
            if not cell.is_code:
                return _about_markdown(cell)
            if not statements(cell.source):
                return Difference(f"The cell that sets `{name}` has a syntax error. {MEND}")
            if not in_kernel and any(each.is_raise for each in statements(cell.source)):
                return None  # the answer is below its blank's `raise`, and `check` will say so
    if name in run.after[-1]:
        return Difference(
            f"Your answer uses `{name}`, which is set only below its check, in the cell that "
            f"begins `{run.after[-1][name].cell.opening}`. A run from the top doesn't have it yet. "
            f"If you do mean that `{name}`, copy its code into the answer's cell. {SAVE}"
        )
    if not in_kernel:
        if name not in spec.names or any(name in asks_for(cell) for cell in run.cells):
            return None
        return Difference(
            f"No cell of the saved notebook defines `{name}`. For a blank one, run this in a new "
            f'cell: `from textcat_utils import blank_cell; blank_cell("{spec.id}")`. {SAVE}'
        )
    return _about_lost(name, actual, is_answer=name in spec.names)


def _may_set(name: str, cells: tuple[SavedCell, ...]) -> list[SavedCell]:
    return [
        cell
        for cell in cells
        if cell.is_code and any(s.may_set & {name, ANY_NAME} for s in statements(cell.source))
    ]


def _about_markdown(cell: SavedCell) -> Difference:
    return Difference(
        f"The cell that begins `{cell.opening}` is not a code cell now, so it doesn't run. Select "
        "it, choose Code in the menu above the notebook, and run it."
    )


def _about_lost(name: str, actual: Origin | None, *, is_answer: bool) -> Difference:
    is_import = bool(actual and actual.statement.is_import)
    lost = f"No cell of the saved notebook {'imports' if is_import else 'defines'} `{name}`"
    lost += "." if is_answer else ", which your answer uses."
    advice = f"{lost} Python remembers it from an earlier run, but the grader will not have it."
    if actual is None:
        return Difference(f"{advice} Add it to the answer's cell, and run that cell. {SAVE}")
    return Difference(
        f"{advice} Below is the code that you ran. Copy what you need into the answer's cell, or "
        f"into a new cell above this one, and run it. {SAVE}",
        actual.statement.text if is_import else actual.cell.source,
    )
