"""Grade one submission: a function from its files' bytes to its result."""

import contextlib
from collections.abc import Mapping

from autograde.grading.judge import mark_exercises
from autograde.grading.key import Key
from autograde.grading.marked_notebook import marked_notebook
from autograde.grading.notebook_run import NotebookRun
from autograde.grading.plan import plan_cells
from autograde.grading.result import Graded, Result
from autograde.intake.choosing import choose_work, side_files
from autograde.intake.reading import NeedsReview
from autograde.intake.rebuild import Cell, untouched
from autograde.lesson import Master
from autograde.sandbox.launch import Launcher


def grade_submission(
    key: Key, files: Mapping[str, bytes], launcher: Launcher, *, render: bool = False
) -> Graded:
    try:
        name, work = choose_work(files, key.master, key.names, launcher.limits)
    except NeedsReview as problem:
        return ungraded(key.master, str(problem))
    result = Result(
        repairs=work.repairs, written=_written(work.cells), unconfined=launcher.unconfined
    )
    plan = plan_cells(work.cells, key.names, everything=render)
    run = NotebookRun(launcher, plan, side_files(files, name), render=render)
    with contextlib.closing(run):
        try:
            result.exercises, result.reasons = mark_exercises(key, work, run)
        except NeedsReview as problem:
            result.reasons = [str(problem)]
    if render and not result.exercises:
        # A right but slow answer can make the illustrations use up the time. That costs no mark.
        result = grade_submission(key, files, launcher).result
    return Graded(result, marked_notebook(key.master, work.cells, run.cells, result))


def ungraded(master: Master, reason: str, *, retry: bool = False) -> Graded:
    """No marks, and a blank notebook in which a person can enter them."""
    result = Result(reasons=[reason], retry=retry)
    return Graded(result, marked_notebook(master, list(map(untouched, master.cells)), {}, result))


def _written(cells: list[Cell]) -> dict[str, str | None]:
    # With prose of the student's elsewhere, an empty cell may not mean that there is no answer.
    elsewhere = any(
        c.own and not c.is_code and c.role != "written" and c.source.strip() for c in cells
    )
    return {
        cell.master.id: cell.source
        if cell.own and cell.source.strip()
        else ""
        if elsewhere
        else None
        for cell in cells
        if cell.master and cell.role == "written"
    }
