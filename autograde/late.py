"""A promised name, by which a course's settings choose a late policy."""

from autograde.integrations.nbgrader.late import PerDay

__all__ = ["PerDay"]
