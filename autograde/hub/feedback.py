"""A promised name, which the settings written for a hub hold."""

from autograde.integrations.nbgrader.feedback import ReleaseFeedback

__all__ = ["ReleaseFeedback"]
