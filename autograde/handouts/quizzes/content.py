"""What every form of a quiz holds: the items of some lessons, with their text as HTML."""

import html
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from autograde.authoring.quiz.drawing import quiz_items
from autograde.common.errors import CourseError
from autograde.common.front_end import either
from autograde.course.folder import Course
from autograde.grading.safe_text import safe_html
from autograde.reports.formulas import mathml
from textcat_utils.checking.quiz_data import DrawnItem

ADVICE = (
    "You need a calculator. Keep at least three significant digits in each step, and round only "
    "your final answer."
)
# An LMS keeps no style sheet of ours, and by default it draws a table without lines.
TABLE = '<table style="border-collapse: collapse; margin: 0.5em 0">'
CELL = 'style="border: 1px solid #888888; padding: 0.2em 0.7em"'


@dataclass(frozen=True)
class Quiz:
    items: dict[str, list[DrawnItem]]  # by lesson

    @property
    def title(self) -> str:
        return f"Quiz on {', '.join(self.items)}"

    def in_order(self) -> list[tuple[str, DrawnItem]]:
        """Return each item with its lesson."""
        return [(lesson, item) for lesson, items in self.items.items() for item in items]


def draw_quiz(course: Course, chosen: Sequence[str]) -> Quiz:
    """Draw the quiz of the chosen lessons, or of all the lessons that have quiz items."""
    items = {lesson.id: quiz_items(lesson, course.secret) for lesson in course.lessons(chosen)}
    without = [id for id, its_items in items.items() if not its_items]
    if len(without) == len(items) or (chosen and without):
        raise CourseError(
            f"There are no quiz items in {', '.join(without) or 'this course'}. Items are written "
            "in a lesson's module, and count only if the master has their exercise's test cell. "
            "If a shipped lesson is from an earlier release, take its new version with "
            + either(command=f"`textcat init {course.root} --upgrade ID`.", desk="`textcat init`.")
        )
    return Quiz({id: its_items for id, its_items in items.items() if its_items})


def as_html(markdown: str, formula: Callable[[str, bool], str] = mathml) -> str:
    shown = safe_html(markdown, formula=formula).replace("<table>", TABLE)
    return shown.replace("<td>", f"<td {CELL}>").replace("<th>", f"<th {CELL}>").strip()


def where_to_read(lesson: str, item: DrawnItem) -> str:
    """Return a paragraph of HTML that points to the part of the lesson behind an item."""
    place = f"the section “{item.section}” in {lesson}" if item.section else lesson
    return f"<p>To study this, read {html.escape(place)}.</p>"
