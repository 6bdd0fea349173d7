"""Turn what grading found into Gradescope's results.json. All of it is plain text."""

from collections.abc import Iterable, Sequence
from typing import Any

from autograde.common.reasons import CellName, Reason
from autograde.gradescope.bundle_settings import ScoredPart, Settings
from autograde.grading.master import cell_id
from autograde.grading.result import ExerciseResult, NotebookResult

# Gradescope insists on a number, and has no state for work that waits. No work can earn this one.
HELD_SCORE = -1
HELD = "HELD FOR A MARKER"
SEND_AGAIN = (
    "If the file is at fault, open your notebook, save or download it as .ipynb, and submit that "
    "one file again. Otherwise tell your instructor."
)
WHEN = {
    "visible": "The results are below.",
    "after_due_date": "The results will show after the due date.",
    "after_published": "The results will show when the marks are published.",
}
LONGEST_ANSWER = 20_000
TEXT = {"name_format": "text", "output_format": "text"}


def results_of(
    settings: Settings, read: Sequence[NotebookResult], found: Sequence[NotebookResult]
) -> dict[str, Any]:
    """Return the results, from what was `read` in each notebook and what grading `found`.

    All that students see at once comes from `read`, for which none of their code was run. So it
    can't tell them whether an answer is right.
    """
    tests = [
        _test(settings, part, read[part.notebook], found[part.notebook]) for part in settings.items
    ]
    score = round(sum(test.get("score", 0) for test in tests), 2)
    is_held = any(result.reasons for result in found)
    grading = _on_grading(settings, read, found, score)
    if grading:
        tests.insert(0, grading)
    return {
        "score": HELD_SCORE if is_held else score,
        "output": "\n\n".join(_on_reading(settings, read)),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": [result.status for result in found]},
        "tests": [test | TEXT for test in tests],
    }


def _on_reading(settings: Settings, read: Sequence[NotebookResult]) -> list[str]:
    reasons = _in_words(settings, (each for result in read for each in result.reasons))
    remarks = _in_words(settings, (x for result in read for x in result.repairs + result.notes))
    if reasons:
        return [f"{HELD}. Your work could not be read.", *reasons, SEND_AGAIN, *remarks]
    return [f"Your work was read. {WHEN[settings.last_visibility]}", *remarks]


def _on_grading(
    settings: Settings,
    read: Sequence[NotebookResult],
    found: Sequence[NotebookResult],
    score: float,
) -> dict[str, Any] | None:
    """Return a test that says why the work is held, and what was noted as it ran."""
    told = [note for result in read for note in result.notes]
    notes = _in_words(settings, (x for result in found for x in result.notes if x not in told))
    reasons = [reason for result in found for reason in result.reasons]
    test: dict[str, Any] = {"visibility": settings.last_visibility}
    if reasons:
        said = [
            f"The score of {HELD_SCORE} is not a mark. It only tells a marker to look. The marks "
            f"counted so far come to {score:g}.",
            *_once([str(reason) for reason in reasons]),  # the marker reads this too
            *notes,
        ]
        name = f"{HELD}: this is not a mark"
        return test | {
            "name": name,
            "status": "failed",
            "tags": ["review"],
            "output": "\n\n".join(said),
        }
    return test | {"name": "Notes", "output": "\n\n".join(notes)} if notes else None


def _in_words(settings: Settings, reasons: Iterable[Reason]) -> list[str]:
    """Word reasons for a student, with titles in place of ids."""
    names = {}
    for part in settings.items:
        title = f"“{part.title}”"
        names[part.cell] = CellName(title, title)
        if part.exercise:
            names[part.cell] = CellName(title, f"The check of {title}")
            names[cell_id(part.exercise, "answer")] = CellName(title, f"Your cell for {title}")
    return _once(list(filter(None, (reason.for_student(names) for reason in reasons))))


def _test(
    settings: Settings, item: ScoredPart, read: NotebookResult, result: NotebookResult
) -> dict[str, Any]:
    worth = f"{item.points:g} mark{'s' * (item.points != 1)}"
    if item.question is not None:
        name, answer = f"{item.title} ({worth}, marked by hand)", _written(item, read)
        return {"name": name, "output": f"{item.question}\n\n{answer}", "visibility": "visible"}
    exercises, visibility = {each.cell: each for each in result.exercises}, settings.shows(item)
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
