"""The lessons as a website, with their figures and without their solutions."""

import importlib.util
import sys

from autograde.common.errors import CourseError


def require_sphinx() -> None:
    """Raise an error unless the optional libraries are there. The other modules import them."""
    if not all(importlib.util.find_spec(name) for name in ("sphinx", "sphinx_book_theme")):
        raise CourseError(
            "A book needs Sphinx and its book theme. To install them, run: "
            f"{sys.executable} -m pip install sphinx sphinx-book-theme"
        )
