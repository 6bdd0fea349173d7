"""Mark ordinary nbgrader test cells, by nbgrader's rules, from how each of them ran."""

import builtins
import re

from autograde.common.reasons import reason
from autograde.grading.doubts import about_exercise, graders_lack
from autograde.grading.intake.rebuild import Cell
from autograde.grading.key import AnswerKey
from autograde.grading.master import MasterCell
from autograde.grading.notebook_run import CellRun, NotebookRun
from autograde.grading.result import ExerciseResult, NotebookResult


def mark_assert_tests(key: AnswerKey, run: NotebookRun) -> NotebookResult:
    master = key.master
    cells = {cell.master.id: cell for cell in run.plan if cell.master}
    found = NotebookResult()
    for test in (cell for cell in master.cells if cell.is_assert_test):
        run.start()
        answers = [cells[ours.id] for ours in master.answers_above(test) if ours.id in cells]
        result = _result(test, ran := run.cells[cells[test.id]], answers, run, key.ignored_stderr)
        if result.score is None:
            found.reasons.append(
                reason("score_out_of_range", test.id, exercise=test.id, points=test.points)
            )
        elif ran.error and test.points and (lack := graders_lack([ran.error], run)):
            result.score = None
            found.reasons.append(about_exercise(lack, test.id, test.id))
        found.exercises.append(result)
    return found


def _result(
    test: MasterCell, ran: CellRun, answers: list[Cell], run: NotebookRun, ignored: str
) -> ExerciseResult:
    failure, own = _failure(test, ran, ignored), [cell for cell in answers if cell.own]
    score = 0.0 if failure else _earned(ran.value, test.points)
    result = ExerciseResult(
        id=test.id,
        title=test.id,
        section=test.section,
        points=test.points,
        score=score,
        state="right" if score == test.points and not failure else "wrong",
        answer="\n\n".join(cell.source for cell in own),
        cell=test.id,
        answer_cells=[cell.master.id for cell in answers if cell.master],
    )
    if failure and answers and not own:
        result.state = "not attempted"
    elif result.state == "wrong":
        trouble = next(filter(None, (run.cells[cell].trouble for cell in own)), "")
        result.problem = trouble or failure or "The test gave partial credit."
    return result


def _failure(test: MasterCell, ran: CellRun, ignored: str) -> str:
    if ran.stopped:
        return f"The test was stopped, because {ran.stopped}."
    if ran.unwritten:
        return "The test needs an answer that is not written."
    if ran.error:
        name, message = ran.error
        if test.source == test.blank:
            return f"The test failed with {name}{message and ': '}{message}"
        known = isinstance(getattr(builtins, name, None), type)  # more could quote a hidden test
        return f"The test failed with {name if known else 'an error'}."
    if ran.stderr and not (ignored and re.search(ignored, ran.stderr)):
        return "The test wrote to stderr, which nbgrader counts as failing."
    return ""


def _earned(value: str, points: float) -> float | None:
    """A number as the cell's result is partial credit."""
    try:
        number = float(value)
    except ValueError:
        return points
    return number if 0 <= number <= points else None
