"""Try a lesson as its class will: in the sandbox, solved, blank, and with each known mistake."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any

from autograde.authoring import master_rules
from autograde.authoring.compile import reference_namespace
from autograde.authoring.definition import Exercise
from autograde.authoring.lesson import Lesson
from autograde.authoring.loader import authors_code
from autograde.common.errors import CourseError
from autograde.common.reasons import NeedsReview, in_words
from autograde.grading.intake.rebuild import Cell
from autograde.grading.key import AnswerKey
from autograde.grading.master import MasterCell
from autograde.grading.notebook_run import CellRun, NotebookRun, StartOver
from autograde.grading.result import NotebookResult
from autograde.grading.sandbox.launch import Launcher
from autograde.grading.submission import grade_submission
from textcat_utils.checking.describe import describe_failure
from textcat_utils.checking.spec import Spec
from textcat_utils.checking.verdict import judge, judge_namespace

SANDBOX = "The grader has no network, and only the files beside the master"


def prove_master(lesson: Lesson, key: AnswerKey, launcher: Launcher) -> None:
    """If the master can't earn full marks, no student could. Grading insists on this much."""
    master, path = key.master, lesson.notebooks[key.master.name]
    if not lesson.module and _has_no_answers(key):
        return
    result = _grade(key, master.solved_version(), launcher)
    failed = [each for each in result.exercises if each.state != "right" or each.score is None]
    if result.reasons and not failed:
        raise CourseError(f"{path} can't be graded: {in_words(result.reasons)}")
    if not failed:
        return
    test = next(cell for cell in master.cells if cell.id == failed[0].cell)
    escape = f'To run it unconfined, set c.TextcatCourse.leave_to_nbgrader = ["{lesson.id}"].'
    with _solved_run(key, launcher, until=test) as run:
        for cell, ran in _troubles(run):
            if cell.role != "illustration" or not lesson.module:
                problem = f"{_trouble(ran)} Mend the cell. {SANDBOX}."
                raise master_rules.fault(
                    path, master, cell, problem + f" {escape}" * (not lesson.module)
                )
        if not test.exercise:
            raise master_rules.fault(
                path, master, test, f"the master fails it. {failed[0].problem}"
            )
        detail = in_words(result.reasons) or _first_failure(key.specs[test.exercise], run)
    raise master_rules.fault(
        *(path, master, master.by_exercise("answer").get(test.exercise, test)),
        f"this answer doesn't earn full marks against the reference of '{test.exercise}' "
        f"({lesson.exercises[test.exercise].place}). Mend one of the two. {detail}",
    )


def prove_for_release(lesson: Lesson, keys: list[AnswerKey], launcher: Launcher) -> list[str]:
    """Raises on a fault. Returns remarks on what may be meant, but is worth a look."""
    remarks = list(_look_at_other_files(lesson))
    for key in keys:
        if lesson.module:
            master_rules.check_releasable(lesson.notebooks[lesson.id], key.master, lesson.defined)
            _prove_mistakes(lesson, key)
            remarks += _run_every_cell(lesson, key, launcher)
        remarks += _prove_blanks(lesson, key, launcher)
    if unused := [id for id in lesson.defined if id not in lesson.exercises]:
        remarks.append(f"Defined, but no test cell checks it: {', '.join(unused)}.")
    if open_book := [id for id, each in lesson.exercises.items() if _all_public(each)]:
        remarks.append(
            f"No hidden cases, so a table of answers would pass: {', '.join(open_book)}."
        )
    return remarks


def _all_public(exercise: Exercise) -> bool:
    return not exercise.concealed and not any(group.random for group in exercise.groups)


def _has_no_answers(key: AnswerKey) -> bool:
    """nbgrader lets an ordinary assignment's master be the blank itself."""
    answers = (cell.source for cell in key.master.cells if cell.role in ("answer", "written"))
    return any("NotImplementedError" in text or "YOUR CODE" in text for text in answers)


def _grade(key: AnswerKey, notebook: dict[str, Any], launcher: Launcher) -> NotebookResult:
    files = {f"{key.master.name}.ipynb": json.dumps(notebook).encode()}
    return grade_submission(key, files, launcher).result


@contextlib.contextmanager
def _solved_run(
    key: AnswerKey, launcher: Launcher, until: MasterCell | None = None
) -> Iterator[NotebookRun]:
    cells = key.master.cells[: key.master.cells.index(until) + 1 if until else None]
    plan = [Cell(cell.source, True, cell, own=False) for cell in cells if cell.is_code]
    with contextlib.closing(NotebookRun(launcher, plan, key.given_files, render=False)) as run:
        with contextlib.suppress(NeedsReview):  # out of time: what has run still tells something
            run.start()
        yield run


def _troubles(run: NotebookRun) -> list[tuple[MasterCell, CellRun]]:
    return [(c.master, run.cells[c]) for c in run.plan if c.master and run.cells[c].trouble]


def _trouble(ran: CellRun) -> str:
    said = ": ".join(filter(None, ran.error)) if ran.error else ran.stopped
    return f"in the solved master it stops, with {said.rstrip('.')}."


def _first_failure(spec: Spec, run: NotebookRun) -> str:
    with contextlib.suppress(NeedsReview, StartOver):
        replies = run.run_cases(spec, run.limits.case_seconds, at_test=True)
        if not isinstance(replies, list):
            return f"It was stopped, because {replies}."
        if spec.concealed:
            return f"They differ on {', '.join(judge(spec, replies).failed_groups)}."
        if failure := judge(spec, replies).failure:
            return "".join(f"\n    {label}: {text}" for label, text in describe_failure(*failure))
    return "They differ on a hidden case. Draw all that is random from `rng`."


def _run_every_cell(lesson: Lesson, key: AnswerKey, launcher: Launcher) -> Iterator[str]:
    with _solved_run(key, launcher) as run:
        troubles = _troubles(run)
    for cell, ran in troubles[:1]:  # the rest may well follow from it
        fault = master_rules.fault(lesson.notebooks[lesson.id], key.master, cell, _trouble(ran))
        if cell.role != "illustration" or (ran.error and ran.error[0] == "NameError"):
            raise CourseError(f"{fault} Mend it, or put back the cell that it relies on.")
        yield f"{fault} No mark rests on it. {SANDBOX}."


def _prove_blanks(lesson: Lesson, key: AnswerKey, launcher: Launcher) -> Iterator[str]:
    master, path = key.master, lesson.notebooks[key.master.name]
    for earned in _grade(key, master.student_version(), launcher).exercises:
        if earned.score and earned.id in key.specs:
            raise master_rules.fault(
                *(path, master, master.by_exercise("answer")[earned.id]),
                "left blank, it earns marks. Put the whole answer between `### BEGIN SOLUTION` "
                "and `### END SOLUTION`, and see that no other cell defines it.",
            )
        if earned.score:
            yield f"A blank notebook earns {earned.score:g} from the test '{earned.id}'."
    for id in master.by_exercise("answer"):
        notebook = master.solved_version()
        for cell, ours in zip(notebook["cells"], master.cells):
            if ours.exercise == id:
                cell["source"] = ours.blank
        for other in _grade(key, notebook, launcher).exercises:
            if other.id != id and other.id in key.specs and other.state != "right":
                yield (
                    f"Leaving '{id}' blank also costs '{other.id}'. To give follow-through credit, "
                    f"list it under needs=[...] ({lesson.exercises[other.id].place})."
                )


def _prove_mistakes(lesson: Lesson, key: AnswerKey) -> None:
    assert lesson.module
    public = lesson.specs()
    with authors_code(lesson.module):
        for id, exercise in lesson.exercises.items():
            for mistake in exercise.mistakes:
                answers = reference_namespace(exercise) | mistake.answers
                verdict = judge_namespace(public[id], answers)
                named = [each.id for each in verdict.mistakes]
                if verdict.state == "right":
                    problem = "passes every public case. Add a case on which it goes wrong"
                elif named != [mistake.id]:
                    rivals = " or ".join(sorted(_rivals(public[id], mistake.id)))
                    problem = (
                        f"can't be told apart from {rivals or 'other faults'}. "
                        "Add a case on which they differ, or give them one id"
                    )
                elif mistake.id == "as-given" and judge_namespace(key.specs[id], answers).share:
                    problem = "earns marks. Give every group a case on which it goes wrong"
                else:
                    continue
                raise CourseError(f"{mistake.place}: the mistake '{mistake.id}' {problem}.")


def _rivals(spec: Spec, id: str) -> set[str]:
    """The other mistakes that fail the same cases."""
    failing = [(m.id, [index for index, _ in m.differs]) for m in spec.mistakes]
    return {other for other, cases in failing if other != id and (id, cases) in failing}


def _look_at_other_files(lesson: Lesson) -> Iterator[str]:
    """Name the other files in the master's folder, as all of them reach students."""
    masters = lesson.notebooks.values()
    extra = [path.name for path in sorted(lesson.folder.glob("[!.]*.ipynb")) if path not in masters]
    names = [*lesson.given_files(), *extra]
    if names:
        yield f"Students also get: {', '.join(names[:10])}{' …' * (len(names) > 10)}."
