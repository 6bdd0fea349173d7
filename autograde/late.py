"""A late policy for nbgrader's plugin mechanism. In a course's nbgrader_config.py:

c.AssignLatePenalties.plugin_class = "autograde.late.PerDay"
c.PerDay.percent = 10
"""

import math

from nbgrader.plugins import BasePlugin
from traitlets import Float

DAY = 24 * 60 * 60


class PerDay(BasePlugin):
    """Takes a share of the earned marks for each day, or part of a day, that work is late."""

    percent = Float(10, min=0, max=100, help="Of the earned marks, for each day.").tag(config=True)
    grace_minutes = Float(0, min=0, help="Added to the deadline.").tag(config=True)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float:
        days = math.ceil(max(total_seconds_late - 60 * self.grace_minutes, 0) / DAY)
        return min(round(score * days * self.percent / 100, 2), score)

    def __str__(self) -> str:
        grace = f", after {self.grace_minutes:g} minutes of grace" if self.grace_minutes else ""
        return f"{self.percent:g}% of the earned marks for each day or part of a day{grace}"
