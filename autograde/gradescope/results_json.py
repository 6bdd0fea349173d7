"""Turn what grading found into Gradescope's results.json. All of it is plain text."""

from collections.abc import Sequence
from typing import Any

from autograde.gradescope.bundle_settings import ScoredPart, Settings
from autograde.grading.result import ExerciseResult, NotebookResult

# Gradescope insists on a number, and has no state for work that waits. So we say it in words.
HELD = "HELD FOR A MARKER"
NOT_FINAL = f"{HELD}. The score shown is not your mark: what is held has not been counted yet."
SEND_AGAIN = (
    "If the file is at fault, open your notebook, save or download it as .ipynb, and submit that "
    "one file again. Otherwise tell your instructor."
)
WHEN = {
    "visible": "Each exercise's result is below.",
    "after_due_date": "Each exercise's result will show after the due date.",
    "after_published": "Each exercise's result will show when the marks are published.",
}
LONGEST_ANSWER = 20_000
TEXT = {"name_format": "text", "output_format": "text"}


def results_of(settings: Settings, found: Sequence[NotebookResult]) -> dict[str, Any]:
    """`found` has a result for each notebook."""
    tests = [_test(item, found[item.notebook], settings.visibility) for item in settings.items]
    reasons = _once([str(reason) for result in found for reason in result.reasons])
    remarks = _once([str(remark) for result in found for remark in result.repairs + result.notes])
    if reasons:
        said = [NOT_FINAL, *reasons, *_once([_advice(each) for each in found if each.reasons])]
        notice = {"name": f"{HELD}: this is not a zero", "status": "failed", "tags": ["review"]}
        tests.insert(0, {**notice, "output": "\n\n".join(said), "visibility": "visible"})
    else:
        said = [f"Your work was read and graded. {WHEN[settings.visibility]}"]
    return {
        "score": round(sum(test.get("score", 0) for test in tests), 2),
        "output": "\n\n".join(said + remarks),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": [result.status for result in found]},
        "tests": [test | TEXT for test in tests],
    }


def _advice(held: NotebookResult) -> str:
    if held.retry:
        return "Submit it again. If the same happens, tell your instructor."
    return "A marker will decide. You may also submit again." if held.exercises else SEND_AGAIN


def _test(item: ScoredPart, result: NotebookResult, visibility: str) -> dict[str, Any]:
    worth = f"{item.points:g} mark{'s' * (item.points != 1)}"
    if item.question is not None:
        name, answer = f"{item.title} ({worth}, marked by hand)", _written(item, result)
        return {"name": name, "output": f"{item.question}\n\n{answer}", "visibility": "visible"}
    exercises = {each.cell: each for each in result.exercises}
    found = exercises.get(item.cell)
    if found is None or found.score is None:  # with no score, it can't show as 0 of its points
        name = f"{item.title} ({worth}, held for a marker)"
        return {"name": name, "output": "This has no mark yet.", "visibility": visibility}
    return {
        "name": item.title,
        "score": found.score,
        "max_score": found.points,
        "status": "passed" if found.state == "right" else "failed",
        "output": "\n\n".join(_diagnosis(found, {e.id: e.title for e in result.exercises})),
        "visibility": visibility,
    }


def _written(item: ScoredPart, result: NotebookResult) -> str:
    if item.cell not in result.written:
        return "The answer could not be read."
    if (text := result.written[item.cell]) is None:
        return "No answer was given."
    if len(text) > LONGEST_ANSWER:
        text = f"{text[:LONGEST_ANSWER]}\n… The rest is in the notebook."
    return f"Your answer:\n{text}" if text else "A marker will look for this in the notebook."


def _diagnosis(found: ExerciseResult, titles: dict[str, str]) -> list[str]:
    said = [*found.mistakes.values(), *filter(None, [found.problem])]
    said += [f"{text}\n    {line}" if line else text for text, line in found.remarks]
    if found.state != "wrong":
        said.insert(0, f"{found.state.capitalize()}.")
    elif not said:
        said.append(
            "Some results are wrong. Run this exercise's `check` cell to learn more. If it passes, "
            "look for something in your answer that holds only for those examples."
        )
    if found.followed:
        names = ", ".join(f"“{titles.get(id, id)}”" for id in found.followed)
        said.append(f"A right answer stood in for {names}, so that a mistake costs you only once.")
    if found.failed_groups:
        said.append(f"Cases that failed: {'; '.join(found.failed_groups)}.")
    if found.state != "right" and found.section:
        said.append(f"Read again: the section “{found.section}”.")
    return said


def _once(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(texts))
