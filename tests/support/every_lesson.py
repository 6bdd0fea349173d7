"""What must hold of every lesson. Each lesson's test module imports these, to share its one run."""

import html
import re

import pytest
from lesson_tools import Run, master

from autograde.authoring.revealing_outputs import SHOWS_ANSWER
from textcat_utils.kernel.our_results import SUMMARY

__all__ = [
    "test_a_blank_notebook_waits_politely",
    "test_every_figure_has_alt_text",
    "test_the_lesson_has_every_part",
    "test_the_solved_lesson_runs_cleanly",
]


def test_the_solved_lesson_runs_cleanly(request, solved):
    exercises = master(request.module.LESSON).by_exercise("test")
    assert solved.complaints == []
    assert solved.marks == [(cell.points, cell.points) for cell in exercises.values()]
    assert solved.text.count(": right.") == solved.text.count(": right (") == len(exercises)
    assert f"{len(exercises)} of {len(exercises)} exercises right" in solved.text
    assert "○" not in solved.text  # no note about an old value or a name in use
    assert "Waiting for your answer" not in solved.text and SUMMARY not in solved.text
    assert sum("image/png" in output.get("data", {}) for output in solved.outputs) >= 4


def test_every_figure_has_alt_text(solved):
    for output in solved.outputs:
        if "image/png" in output.get("data", {}):
            alt = output.metadata["image/png"]["alt"]
            assert len(alt.split()) >= 15 and "TODO" not in alt and not re.search(r"\bnan\b", alt)
            assert f'alt="{html.escape(alt)}"' in output.data["text/html"]


@pytest.mark.slow
def test_a_blank_notebook_waits_politely(request, solved, blank):
    lesson = master(request.module.LESSON)
    assert {earned for earned, _ in blank.marks} == {0}
    assert blank.complaints == []
    assert blank.text.count("not attempted yet") == len(lesson.by_exercise("test"))
    assert "for 0 of" in blank.text and "Waiting for your answer" in blank.text
    for false_alarm in ("still reaches", "still has its", "an old value", "not checked"):
        assert false_alarm not in blank.text
    for ours, right, cell in zip(lesson.cells, solved.cells, blank.cells):
        said = Run([cell]).text
        assert said.count("Waiting for your answer") <= 1
        shows_something = ours.role == "illustration" and bool(right.outputs)
        is_offered = shows_something and "Waiting" in said and SHOWS_ANSWER not in ours.tags
        assert (SUMMARY in said) == is_offered, ours.id
        if ours.role == "illustration" and "Waiting" not in said and ours.id != "progress":
            assert said == Run([right]).text, f"{ours.id} shows a result of missing answers"


def test_the_lesson_has_every_part(request):
    lesson = master(request.module.LESSON)
    prose = "\n".join(cell.source for cell in lesson.cells if cell.role == "prose")
    written = [cell for cell in lesson.cells if cell.role == "written"]
    assert len(prose.split()) >= 1500
    for part in ("You will learn to", "**Time:**", "scikit-learn", "## Key points", "**Next:**"):
        assert part in prose
    assert f'practice("{request.module.LESSON}")' in prose
    assert 6 <= len(lesson.by_exercise("test")) <= 10
    assert 1 <= len(written) <= 2
    assert all("**Model answer.**" in c.source and "**Rubric.**" in c.source for c in written)
    assert 5 * sum(cell.points for cell in written) <= sum(cell.points for cell in lesson.cells)
    heading = ""
    for cell in lesson.cells:
        if cell.role == "prose" and "### " in cell.source:
            heading = cell.source.rpartition("### ")[2].splitlines()[0]
        if cell.points:
            assert f"({cell.points:g} mark" in heading
