"""Mark each exercise of a running notebook, with follow-through credit."""

import builtins
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograde.common.reasons import NeedsReview, Reason, reason
from autograde.grading.assert_tests import mark_assert_tests
from autograde.grading.doubts import (
    Error,
    about_exercise,
    disk_was_full,
    errors_in,
    graders_lack,
    limits_passed,
    never_reached,
    notes_on_cells,
)
from autograde.grading.explaining import add_explanation
from autograde.grading.intake.rebuild import Cell, RebuiltNotebook
from autograde.grading.intake.unread import answer_elsewhere, listed
from autograde.grading.key import AnswerKey, stand_in_sources
from autograde.grading.names import global_names, parse_cell
from autograde.grading.notebook_run import NotebookRun, StartOver
from autograde.grading.plan import continues_after_test, supporting_cells
from autograde.grading.result import ExerciseResult, NotebookResult
from autograde.grading.sandbox.usage import Stopped
from textcat_utils.checking.libraries import first_match, used_in
from textcat_utils.checking.spec import Spec
from textcat_utils.checking.verdict import Verdict, judge

# These need shared memory, which the sandbox doesn't grant.
PARALLEL = ("multiprocessing", "concurrent.futures.ProcessPoolExecutor")
THREADS = re.compile(r"\.(ThreadPool|dummy|cpu_count)\b")


@dataclass
class JudgedAnswer:
    verdict: Verdict
    at_test: bool
    stopped: str = ""
    stood_in: list[str] = field(default_factory=list)
    errors: list[Error] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)  # reused names, given their first meaning

    @property
    def rank(self) -> tuple[float, bool]:
        return self.verdict.share, self.verdict.state != "not attempted"


def mark_exercises(key: AnswerKey, work: RebuiltNotebook, run: NotebookRun) -> NotebookResult:
    """A result per exercise, the reasons for any that a person must decide, and notes."""
    try:
        return _mark_all(key, work, run)
    except StartOver:
        return _mark_all(key, work, run)


def _mark_all(key: AnswerKey, work: RebuiltNotebook, run: NotebookRun) -> NotebookResult:
    run.start()
    own = {id: _best_attempt(key, spec, run, []) for id, spec in key.specs.items()}
    final = dict(own)
    # Every own attempt is over before a stand-in enters the sandbox, and the lesson's order means
    # that an exercise is settled before its answer stands in for it.
    for id, spec in key.specs.items():
        broken = [need for need in spec.needs if own[need].verdict.state != "right"]
        if own[id].verdict.state == "wrong" and broken:
            helped = _best_attempt(key, spec, run, broken)
            helped.stood_in = [n for n in broken if final[n].verdict.state != "right"] or broken
            if helped.rank >= own[id].rank:
                final[id] = helped
    run.confirm()
    if disk_was_full((error for each in final.values() for error in each.errors), run):
        raise NeedsReview(reason("disk_full"), retry=True)
    found = mark_assert_tests(key, run)
    for id, attempt in final.items():
        result = _result(key, key.specs[id], attempt, own[id], run)
        if result.points and (doubt := _doubt(key, id, attempt, work, run)):
            result.score, result.earned = None, result.score
            found.reasons.append(about_exercise(doubt, id, result.cell))
        found.exercises.append(result)
    _account_for_files(work, found)
    found.notes = notes_on_cells(run)
    errors = [error for each in final.values() for error in each.errors]
    errors += [ran.error for ran in run.cells.values() if ran.error]
    passed = limits_passed(errors, run)
    found.out_of_memory = "memory_mb" in passed
    if any(each.score is None or each.score < each.points for each in found.exercises):
        found.notes += [reason("limit_passed", setting=name, cause=passed[name]) for name in passed]
    if restored := sorted({name for each in final.values() for name in each.restored}):
        found.notes.append(reason("names_reused", names=", ".join(restored)))
    return found


def _account_for_files(work: RebuiltNotebook, found: NotebookResult) -> None:
    """Show an answer that is in a file, and hold the marks that a missing file may have cost."""
    edited = [f"# {name}\n{data.decode(errors='replace')}" for name, data in work.edited.items()]
    for each in found.exercises:
        if edited and not each.answer_cells:
            each.answer = "\n\n".join(edited)
        if work.left_out and each.score is not None and each.score < each.points:
            each.score, each.earned = None, each.score
            lack = reason("file_left_out", names=listed(work.left_out))
            found.reasons.append(about_exercise(lack, each.id, each.cell))


def _best_attempt(key: AnswerKey, spec: Spec, run: NotebookRun, broken: list[str]) -> JudgedAnswer:
    """At the test cell, as a real kernel would take it; and at the end, if the work goes on."""
    names = [name for need in broken for name in key.specs[need].names]
    stand_in = [stand_in_sources(key.master, spec.id, spec.needs), names] if broken else None

    def attempt(at_test: bool, restored: Sequence[str] = ()) -> JudgedAnswer:
        seconds = run.limits.case_seconds * key.patience[spec.id]
        replies = run.run_cases(
            spec, seconds, at_test=at_test, stand_in=stand_in, restored=restored
        )
        if isinstance(replies, Stopped):
            return JudgedAnswer(Verdict("wrong", 0.0), at_test, stopped=str(replies))
        verdict = judge(spec, replies)
        return JudgedAnswer(verdict, at_test, errors=errors_in(replies), restored=[*restored])

    tried = [attempt(at_test=True)]
    if tried[0].verdict.state == "right":
        return tried[0]
    if continues_after_test(run.plan, spec.id, spec.names):
        tried.append(attempt(at_test=False))
    if tried[0].verdict.state == "wrong" and (reused := _reused_names(spec, run, names)):
        tried.append(attempt(at_test=True, restored=reused))
    return max(tried, key=lambda each: each.rank)


def _reused_names(spec: Spec, run: NotebookRun, stood_in: list[str]) -> list[str]:
    """Functions and modules that the answer may call, whose names now stand for something else."""
    if not (reused := set(run.reused.get(spec.id, ())) - {*spec.names, *stood_in}):
        return []
    cells = supporting_cells(run.plan, spec.names)
    return sorted(reused & {name for cell in cells for name in global_names(cell.source).reads})


def _answer_cells(spec: Spec, run: NotebookRun) -> list[Cell]:
    return [
        cell
        for cell in run.plan
        if cell.own
        and (
            (cell.master and cell.master.exercise == spec.id)
            or not global_names(cell.source).binds.isdisjoint(spec.names)
        )
    ]


def _result(
    key: AnswerKey, spec: Spec, attempt: JudgedAnswer, own: JudgedAnswer, run: NotebookRun
) -> ExerciseResult:
    test, verdict = key.master.by_exercise("test")[spec.id], attempt.verdict
    cells = _answer_cells(spec, run)
    result = ExerciseResult(
        id=spec.id,
        title=spec.title,
        section=test.section,
        points=test.points,
        score=round(test.points * verdict.share, 2),
        state=verdict.state,
        answer="\n\n".join(cell.source for cell in cells),
        cell=test.id,
        answer_cells=[c.id for c in key.master.cells if c.exercise == spec.id and c is not test],
        followed=attempt.stood_in if verdict.share > own.verdict.share else [],
    )
    if verdict.state == "right":
        return result
    result.problem = _problem(attempt, cells, run)
    if result.problem:
        result.state = "wrong"
    if verdict.state == "wrong":
        result.failed_groups = verdict.failed_groups
        add_explanation(result, key, verdict, run.plan, at_test=attempt.at_test)
    return result


def _problem(attempt: JudgedAnswer, cells: list[Cell], run: NotebookRun) -> str:
    """What went wrong besides the results. Cases' error messages could quote a hidden input."""
    if attempt.stopped:
        return f"Your code was stopped, because {attempt.stopped}."
    for cell in cells:
        if trouble := run.cells[cell].trouble:
            return trouble
    failure = attempt.verdict.failure
    if failure and failure[1].kind == "error" and not attempt.verdict.mistakes:
        name = failure[1].name
        if name == "MemoryError":
            return f"Your code asked for more than {run.limits.memory_mb:g} MB of memory."
        known = isinstance(getattr(builtins, name, None), type)
        return f"Your code raised {name if known else 'an error'}."
    return ""


def _doubt(
    key: AnswerKey, id: str, attempt: JudgedAnswer, work: RebuiltNotebook, run: NotebookRun
) -> Reason | None:
    spec = key.specs[id]
    lack = graders_lack(attempt.errors, run)
    if attempt.errors and not lack:
        lack = never_reached(attempt.errors, _answer_cells(spec, run), run)
    if attempt.verdict.state == "not attempted":
        return lack or answer_elsewhere(spec.names, work)
    cells = run.plan
    if attempt.at_test:
        test = key.master.by_exercise("test")[id]
        cells = cells[: next(i for i, cell in enumerate(cells) if cell.master is test)]
    judged_already = [name for need in spec.needs for name in key.specs[need].names]
    packages = {name.partition(".")[0] for name in (*key.forbid[id], *PARALLEL)}
    used: set[str] = set()
    # Few notebooks so much as mention one, and the rest need no parsing.
    if any(package in cell.source for cell in cells for package in packages):
        trees = filter(None, (parse_cell(cell.source) for cell in cells))
        used = used_in(trees, spec.names, judged_already)
    if name := first_match(used, key.forbid[id]):
        return reason("forbidden_library", function=name)
    if attempt.verdict.state == "right":
        return None
    if id in work.rival_answers:
        return reason("rival_answers")
    if (
        first_match({name for name in used if not THREADS.search(name)}, PARALLEL)
        and not run.launcher.unconfined
    ):
        return reason("process_pool")
    if lack:
        return lack
    failure = attempt.verdict.failure
    if failure and failure[1].kind == "error" and id in work.passed_checks:
        return reason("passed_for_student")
    return None
