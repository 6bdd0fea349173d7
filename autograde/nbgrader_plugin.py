"""A promised name, which every course's nbgrader_config.py imports."""

from autograde.integrations.nbgrader.configuration import configure

__all__ = ["configure"]
