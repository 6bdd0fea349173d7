"""Grade one submission: a function from its files' bytes to its result."""

import contextlib
from collections.abc import Mapping
from fnmatch import fnmatch

from autograde.grading.intake.choosing import choose_work, side_files
from autograde.grading.intake.reading import NeedsReview
from autograde.grading.intake.rebuild import Cell, untouched
from autograde.grading.judge import mark_exercises
from autograde.grading.key import AnswerKey
from autograde.grading.marked_notebook import marked_notebook
from autograde.grading.master import Master
from autograde.grading.notebook_run import NotebookRun
from autograde.grading.plan import plan_cells
from autograde.grading.result import GradedNotebook, NotebookResult
from autograde.grading.sandbox.launch import Launcher
from textcat_utils.checking import stored


def grade_submission(
    key: AnswerKey, files: Mapping[str, bytes], launcher: Launcher, *, render: bool = False
) -> GradedNotebook:
    files = {name: files[name] for name in files if not fnmatch(name, stored.pattern("*"))}
    try:
        name, work = choose_work(files, key.master, key.names, launcher.limits, key.other_notebooks)
    except NeedsReview as problem:
        return ungraded(key.master, str(problem))
    result = NotebookResult(
        repairs=work.repairs, written=_written(work.cells), unconfined=launcher.unconfined
    )
    # An assert test may read any variable, so its notebook is run whole, as nbgrader runs it.
    everything = render or any(cell.is_assert_test for cell in key.master.cells)
    plan = plan_cells(work.cells, key.names, everything=everything)
    run = NotebookRun(launcher, plan, side_files(files, name) | key.given_files, render=render)
    with contextlib.closing(run):
        try:
            result.exercises, result.reasons = mark_exercises(key, work, run)
        except NeedsReview as problem:
            result.reasons = [str(problem)]
    if render and not result.exercises:
        # A right but slow answer can make the illustrations use up the time. That costs no mark.
        result = grade_submission(key, files, launcher).result
    return GradedNotebook(result, marked_notebook(key.master, work.cells, run.cells, result))


def ungraded(master: Master, reason: str, *, retry: bool = False) -> GradedNotebook:
    """No marks, and a blank notebook in which a person can enter them."""
    result = NotebookResult(reasons=[reason], retry=retry)
    return GradedNotebook(
        result, marked_notebook(master, list(map(untouched, master.cells)), {}, result)
    )


def _written(cells: list[Cell]) -> dict[str, str | None]:
    # With prose of the student's elsewhere, an empty cell may not mean that there is no answer.
    elsewhere = any(
        c.own and not c.is_code and c.role != "written" and c.source.strip() for c in cells
    )
    return {
        cell.master.id: cell.source
        if cell.own and cell.source.strip()
        else ""
        if elsewhere or cell.master.is_task
        else None
        for cell in cells
        if cell.master and cell.role == "written"
    }
