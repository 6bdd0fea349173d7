"""Right answers that the exercises' authors did not write all earn full marks.

tests/independent_answers/<lesson>/ holds at least two model-written solutions in different styles,
each made from the student version alone. TEXTCAT_SECRETS sets how many course secrets to try.
"""

import os
from pathlib import Path

import pytest
from class_tools import as_bytes, code, insert_after
from lesson_tools import key_of, lesson_ids, master, slow_unless_quick

from autograde.grading.submission import grade_submission

ANSWERS = Path(__file__).parents[1] / "independent_answers"
SECRETS = [f"secret {number}" for number in range(int(os.environ.get("TEXTCAT_SECRETS", 1)))]


@pytest.mark.parametrize("secret", SECRETS)
@pytest.mark.parametrize(
    "lesson", [pytest.param(id, marks=slow_unless_quick(id)) for id in lesson_ids()]
)
def test_they_earn_full_marks(lesson, secret, launcher):
    solutions = sorted((ANSWERS / lesson).glob("*.py"))
    assert len(solutions) >= 2
    setup = next(cell.id for cell in master(lesson).cells if cell.role == "locked")
    for solution in solutions:
        notebook = insert_after(
            master(lesson).student_version(), setup, code(solution.read_text("utf-8"))
        )
        files = {f"{lesson}.ipynb": as_bytes(notebook)}
        result = grade_submission(key_of(lesson, secret), files, launcher).result
        lost = [(e.id, e.failed_groups, e.problem) for e in result.exercises if e.score != e.points]
        assert (result.reasons, lost) == ([], []), solution.name
