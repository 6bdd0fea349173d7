"""Try a lesson as its class will: in the sandbox, solved, blank, and with each known mistake."""

import ast
import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograde.authoring import master_rules
from autograde.authoring.compile import reference_namespace, wrong_answers
from autograde.authoring.definition import Exercise
from autograde.authoring.lesson import Lesson
from autograde.authoring.loader import authors_code
from autograde.authoring.modules_to_edit import STUB
from autograde.common.errors import CourseError
from autograde.common.reasons import NeedsReview, in_words
from autograde.grading.intake.rebuild import Cell
from autograde.grading.key import AnswerKey
from autograde.grading.master import Master, MasterCell
from autograde.grading.names import parse_cell
from autograde.grading.notebook_run import CellRun, NotebookRun, StartOver
from autograde.grading.result import NotebookResult
from autograde.grading.sandbox.launch import Launcher
from autograde.grading.submission import grade_submission
from textcat_utils.checking.describe import describe_failure
from textcat_utils.checking.spec import Spec
from textcat_utils.checking.verdict import judge, judge_namespace

SANDBOX = "The grader has no network, and only the files beside the master"


def prove_master(lesson: Lesson, key: AnswerKey, launcher: Launcher) -> None:
    """Refuse a master that can't earn full marks, as then no student could. Name every cause."""
    master, path = key.master, lesson.notebooks[key.master.name]
    result = grade_submission(key, key.solved_work(), launcher).result
    failed = [each for each in result.exercises if each.state != "right" or each.score is None]
    if result.reasons and not failed:
        raise CourseError(f"{path} can't be graded: {in_words(result.reasons)}")
    failed = [each for each in failed if each.cell not in tests_without_answers(master)]
    if not failed:
        return
    tests = {cell.id: cell for cell in master.cells}
    faults: dict[str, CourseError] = {}  # by cell
    with _solved_run(key, launcher, until=tests[failed[-1].cell]) as run:
        for cell, ran in _troubles(run):
            if cell.role != "illustration" or not lesson.module:
                problem = f"{_trouble(ran)} Mend the cell. {SANDBOX}."
                faults[cell.id] = master_rules.fault(path, master, cell, problem)
        stopped = bool(faults)
        for each in failed:
            test = tests[each.cell]
            if not test.exercise:
                problem = f"the master fails it. {each.problem}"
                faults.setdefault(test.id, master_rules.fault(path, master, test, problem))
                continue
            reasons = [reason for reason in result.reasons if reason.cell == test.id]
            detail = in_words(reasons) or _first_failure(key.specs[test.exercise], run)
            answer = master.by_exercise("answer").get(test.exercise, test)
            problem = _disagreement(lesson.exercises[test.exercise], detail)
            faults.setdefault(answer.id, master_rules.fault(path, master, answer, problem))
    said = list(map(str, faults.values()))
    if stopped and not lesson.module:
        said.append(
            f'To run it unconfined, set c.TextcatCourse.leave_to_nbgrader = ["{lesson.id}"].'
        )
    raise CourseError("\n  ".join(said))


def _disagreement(exercise: Exercise, detail: str) -> str:
    if exercise.from_master:
        return (
            f"this answer to '{exercise.id}' gives another result each time that it is run. Seed "
            f"whatever is random, or let its cases ({exercise.place}) ask for less. {detail}"
        )
    return (
        f"this answer doesn't earn full marks against the reference of '{exercise.id}' "
        f"({exercise.place}). Mend one of the two. {detail}"
    )


def tests_without_answers(master: Master) -> list[str]:
    """Return the assert tests below a stub, as nbgrader lets a master be its own blank."""
    found, below_stub = [], False
    for cell in master.cells:
        if cell.is_code and cell.role in ("answer", "written"):
            below_stub |= _is_stub(cell)
        elif cell.is_assert_test and below_stub:
            found.append(cell.id)
    return found


def _is_stub(cell: MasterCell) -> bool:
    """Say whether the part of an answer that students don't get has nothing but a stub in it."""
    given = set(cell.blank.splitlines()) - set(STUB.splitlines())
    lines = [line.strip() for line in cell.source.splitlines() if line not in given]
    if re.search(r"YOUR CODE HERE\nraise NotImplementedError", "\n".join(lines)):
        return True
    tree = parse_cell(cell.source)
    hidden = {n for n, line in enumerate(cell.source.splitlines(), 1) if line not in given}
    statements = [node for node in ast.walk(tree or ast.Pass()) if isinstance(node, ast.stmt)]
    work = [each for each in statements if getattr(each, "lineno", 0) in hidden]
    return tree is not None and all(map(_does_nothing, work))


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.FunctionDef() | ast.ClassDef() | ast.Import() | ast.ImportFrom() | ast.Pass():
            return True
        case ast.Expr(value=ast.Constant()):
            return True
        case ast.Raise(exc=ast.expr() as error):
            return "NotImplementedError" in ast.unparse(error)
    return False


def prove_for_release(lesson: Lesson, keys: list[AnswerKey], launcher: Launcher) -> list[str]:
    """Raise an error for a fault. Return remarks on what may be meant, but is worth a look."""
    remarks = list(_look_at_other_files(lesson))
    for key in keys:
        path = lesson.notebooks[key.master.name]
        if lesson.module:
            master_rules.check_releasable(path, key.master, lesson.defined)
            public = lesson.specs()
            _prove_mistakes(lesson, key, public)
            remarks += _run_as_a_student(lesson, key, public, launcher)
        remarks += _prove_blanks(lesson, key, launcher)
        remarks += master_rules.marks_in_headings(path, key.master)
        remarks += _unlike_nbgrader(path, key.master)
        if untried := tests_without_answers(key.master):
            remarks.append(f"Not proved, as the master has a stub above: {', '.join(untried)}.")
    if unused := [id for id in lesson.defined if id not in lesson.exercises]:
        remarks.append(f"Defined, but no test cell checks it: {', '.join(unused)}.")
    if open_book := [id for id, each in lesson.exercises.items() if _all_public(each)]:
        remarks.append(
            f"No hidden cases, so a table of answers would pass: {', '.join(open_book)}."
        )
    return remarks


def _unlike_nbgrader(path: Path, master: Master) -> Iterator[str]:
    kernel = master.metadata.get("kernelspec", {}).get("name", "python3")
    if kernel not in ("python3", "python", ""):
        yield f"{path} names the kernel '{kernel}'. It is graded on the Python that runs textcat."
    for cell in master.cells:
        if cell.role == "test" and master.skipping_tag in cell.released["metadata"].get("tags", []):
            problem = f"it is run although it has the tag {master.skipping_tag}, as it is a test."
            yield str(master_rules.fault(path, master, cell, problem))


def _all_public(exercise: Exercise) -> bool:
    return not exercise.concealed and not any(group.random for group in exercise.groups)


def _grade(
    key: AnswerKey, notebook: dict[str, Any], files: dict[str, bytes], launcher: Launcher
) -> NotebookResult:
    files = files | {f"{key.master.name}.ipynb": json.dumps(notebook).encode()}
    return grade_submission(key, files, launcher).result


@contextlib.contextmanager
def _solved_run(
    key: AnswerKey, launcher: Launcher, until: MasterCell | None = None
) -> Iterator[NotebookRun]:
    cells = key.master.cells[: key.master.cells.index(until) + 1 if until else None]
    plan = [
        Cell(cell.source, True, cell, own=False)
        for cell in cells
        if cell.is_code and not cell.is_skipped
    ]
    files = key.given_files | key.files_to_edit | key.solved_files
    with contextlib.closing(NotebookRun(launcher, plan, files, render=False, whole=True)) as run:
        with contextlib.suppress(NeedsReview):  # out of time: what has run still tells something
            run.start()
        yield run


def _troubles(run: NotebookRun) -> list[tuple[MasterCell, CellRun]]:
    cells = [(cell.master, run.cells[cell]) for cell in run.plan if cell.master]
    return [(cell, ran) for cell, ran in cells if ran.trouble and not cell.may_raise]


def _trouble(ran: CellRun) -> str:
    said = ": ".join(filter(None, ran.error)) if ran.error else ran.stopped
    return f"in the solved master it stops, with {said.rstrip('.')}."


def _first_failure(spec: Spec, run: NotebookRun) -> str:
    return (
        _failure(spec, run) or "They differ on a hidden case. Draw all that is random from `rng`."
    )


def _failure(spec: Spec, run: NotebookRun) -> str:
    """Describe a public case that the master fails, or return "" if there is none."""
    with contextlib.suppress(NeedsReview, StartOver):
        replies = run.run_cases(spec, run.limits.case_seconds, at_test=True)
        if not isinstance(replies, list):
            return f"It was stopped, because {replies}."
        verdict = judge(spec, replies)
        if spec.concealed and verdict.failed_groups:
            return f"They differ on {', '.join(verdict.failed_groups)}."
        if verdict.failure:
            rows = describe_failure(*verdict.failure)
            return "".join(f"\n    {label}: {text}" for label, text in rows)
    return ""


def _run_as_a_student(
    lesson: Lesson, key: AnswerKey, public: dict[str, Spec], launcher: Launcher
) -> Iterator[str]:
    """Run every cell of the solved master, and then each `check` twice, as `progress` does."""
    master, path = key.master, lesson.notebooks[lesson.id]
    faults, remarks = [], []
    with _solved_run(key, launcher) as run:
        for cell, ran in _troubles(run):
            fault = master_rules.fault(path, master, cell, _trouble(ran))
            if cell.role != "illustration" or (ran.error and ran.error[0] == "NameError"):
                faults.append(f"{fault} Mend it, or put back the cell that it relies on.")
            else:
                remarks.append(f"{fault} No mark rests on it. {SANDBOX}.")
        for id, spec in public.items():
            # Twice, as a case that changes an object may pass only the first time.
            detail = _failure(spec, run) or _failure(spec, run)
            if detail and not faults:
                problem = (
                    "`check` would not accept the master's own answer every time. Let no answer or "
                    f"case depend on an earlier call. {detail}"
                )
                faults.append(
                    str(master_rules.fault(path, master, master.by_exercise("test")[id], problem))
                )
    if faults:  # a cell with a remark may be their cause
        raise CourseError("\n  ".join(remarks + faults))
    yield from remarks


def _prove_blanks(lesson: Lesson, key: AnswerKey, launcher: Launcher) -> Iterator[str]:
    master, path = key.master, lesson.notebooks[key.master.name]
    for earned in _grade(key, master.student_version(), key.files_to_edit, launcher).exercises:
        if earned.score and earned.id in key.specs:
            raise master_rules.fault(
                *(
                    path,
                    master,
                    master.by_exercise("answer").get(
                        earned.id, master.by_exercise("test")[earned.id]
                    ),
                ),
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
        for other in _grade(key, notebook, key.solved_work(), launcher).exercises:
            if other.id != id and other.id in key.specs and other.state != "right":
                yield (
                    f"Leaving '{id}' blank also costs '{other.id}'. To give follow-through credit, "
                    f"list it under needs=[...] ({lesson.exercises[other.id].place})."
                )


def _prove_mistakes(lesson: Lesson, key: AnswerKey, public: dict[str, Spec]) -> None:
    assert lesson.module
    with authors_code(lesson.module, lesson.workshop):
        for id, exercise in lesson.exercises.items():
            for mistake in exercise.mistakes:
                answers = reference_namespace(exercise) | wrong_answers(exercise, mistake)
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
