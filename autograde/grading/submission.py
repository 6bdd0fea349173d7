"""Grade one submission: a function from its files' bytes to its result."""

import contextlib
from collections.abc import Mapping

from autograde.common.reasons import NeedsReview, reason
from autograde.grading.basis import bases_of, students_own, work_digest
from autograde.grading.intake.choosing import choose_work
from autograde.grading.intake.given_files import take_given_files
from autograde.grading.intake.rebuild import RebuiltNotebook, untouched
from autograde.grading.intake.unread import listed, written_answers
from autograde.grading.judge import mark_exercises
from autograde.grading.key import AnswerKey
from autograde.grading.limits import TextcatLimits
from autograde.grading.marked_notebook import marked_notebook
from autograde.grading.master import Master
from autograde.grading.notebook_run import NotebookRun
from autograde.grading.plan import plan_cells
from autograde.grading.result import GradedNotebook, NotebookResult
from autograde.grading.sandbox.launch import Launcher


def grade_submission(
    key: AnswerKey, files: Mapping[str, bytes], launcher: Launcher, *, render: bool = False
) -> GradedNotebook:
    files, limits = students_own(files), launcher.limits
    try:
        work = _take_in(key, files, limits)
    except NeedsReview as problem:
        return ungraded(key.master, problem, work_digest(files, limits))
    # An assert test may read any variable, so its notebook is run whole, as nbgrader runs it.
    everything = render or key.runs_whole or any(cell.is_assert_test for cell in key.master.cells)
    plan = plan_cells(work.cells, key.names, everything=everything)
    run = NotebookRun(launcher, plan, work.beside, render=render, whole=key.runs_whole)
    run.has_task = any(cell.is_task for cell in key.master.cells)
    with contextlib.closing(run):
        try:
            result = mark_exercises(key, work, run)
        except NeedsReview as problem:
            result = NotebookResult(reasons=problem.reasons, retry=problem.retry)
    if render and not result.exercises:
        # A right but slow answer can make the illustrations use up the time. That costs no mark.
        result = grade_submission(key, files, launcher).result
    else:
        _account_for(key, work, result)
        result.bases = bases_of(key, work, result)
        result.unconfined = launcher.unconfined
    return GradedNotebook(
        result, marked_notebook(key.master, work, run.cells, result, key.given_files)
    )


def read_submission(
    key: AnswerKey, files: Mapping[str, bytes], limits: TextcatLimits
) -> NotebookResult:
    """Return what can be said of a submission without running any of it."""
    result = NotebookResult()
    try:
        _account_for(key, _take_in(key, students_own(files), limits), result)
    except NeedsReview as problem:
        result.reasons = problem.reasons
    return result


def _take_in(key: AnswerKey, files: Mapping[str, bytes], limits: TextcatLimits) -> RebuiltNotebook:
    _, work = choose_work(files, key.master, key.names, limits, key.other_notebooks)
    work.unread = students_own(work.unread)
    take_given_files(work, key.given_files, key.files_to_edit, key.solved_files)
    return work


def _account_for(key: AnswerKey, work: RebuiltNotebook, result: NotebookResult) -> None:
    result.repairs, result.written = work.repairs, written_answers(work)
    if work.unread:
        result.notes.append(reason("files_not_marked", names=listed(sorted(work.unread))))
    tasks = {cell.id for cell in key.master.cells if cell.is_task}
    for id, text in result.written.items():
        if text == "" and id not in tasks:
            result.notes.append(reason("left_empty", id))


def ungraded(master: Master, problem: NeedsReview, files: str = "") -> GradedNotebook:
    """No marks, and a blank notebook in which a person can enter them for those `files`."""
    result = NotebookResult(reasons=problem.reasons, retry=problem.retry)
    result.bases = {cell.id: files for cell in master.cells if cell.role in ("test", "written")}
    blank = RebuiltNotebook(list(map(untouched, master.cells)))
    return GradedNotebook(result, marked_notebook(master, blank, {}, result))
