"""A promised name, which masters' hidden tests import."""

from autograde.integrations.nbgrader.kernel import score

__all__ = ["score"]
