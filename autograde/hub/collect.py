"""A promised name, which the settings written for a hub hold."""

from autograde.integrations.nbgrader.collect import Collect

__all__ = ["Collect"]
