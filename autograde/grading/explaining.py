"""Put into an exercise's result what the layers of diagnosis say. None of them runs any code."""

from autograde.grading.intake.rebuild import Cell
from autograde.grading.key import AnswerKey
from autograde.grading.names import as_python
from autograde.grading.plan import supporting_cells
from autograde.grading.result import ExerciseResult
from textcat_utils.checking.describe import describe_outcome
from textcat_utils.checking.diagnosis.code import code_in
from textcat_utils.checking.diagnosis.explain import explain
from textcat_utils.checking.verdict import Verdict


def add_explanation(
    result: ExerciseResult, key: AnswerKey, verdict: Verdict, plan: list[Cell], *, at_test: bool
) -> None:
    spec, test = key.specs[result.id], key.master.by_exercise("test")[result.id]
    if at_test:
        plan = plan[: next(place for place, cell in enumerate(plan) if cell.master is test)]
    needed = supporting_cells(plan, spec.names)
    code = code_in(as_python(cell.source) for cell in plan if cell in needed)
    found = explain(spec, verdict, code, [n for id in spec.needs for n in key.specs[id].names])
    result.mistakes = {mistake.id: mistake.message for mistake in found.mistakes}
    result.remarks = [[remark.text, remark.line] for remark in found.remarks]
    if spec.concealed:  # where questions count, `check` has said none of this
        names = ", ".join(f"`{name}`" for name in verdict.failed_groups)
        explained = {name for mistake in found.mistakes for name in mistake.names}
        hints = [] if explained.issuperset(verdict.failed_groups) else spec.hints
        result.remarks = [[" ".join([f"Not right: {names}.", *hints]), ""]]
    if found.shown and not found.mistakes:
        case = found.shown.case
        call = f"{case.call} [{case.group}, case {spec.cases.index(case) + 1}]"
        result.wrong_result = f"{call} gave {describe_outcome(found.shown.outcome)[:200]}"
