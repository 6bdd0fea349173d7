"""Which ordinary nbgrader assignments our grader can't take, and leaves to nbgrader."""

import json
import re

from autograde.authoring.authored import authored_cells
from autograde.authoring.lesson import Lesson
from autograde.course.folder import Course
from autograde.course.settings import CONFIG

AUTOTEST = re.compile(r"^\W+(HASHED )?AUTOTEST\b", re.MULTILINE)


def why_left_to_nbgrader(course: Course, lesson: Lesson) -> str:
    """Say why nbgrader must grade this lesson, or return "" if our grader takes it."""
    if lesson.module:
        return ""
    if lesson.id in course.settings.leave_to_nbgrader:
        return f"{CONFIG} says so"
    for path in lesson.notebooks.values():
        if (cells := authored_cells(path)) is None:
            continue
        match json.loads(path.read_bytes()):
            case {"metadata": {"kernelspec": {"language": str(name)}}} if name.lower() != "python":
                return f"its kernel is {name}, not Python"
        code = "\n".join(source for kind, source, _ in cells if kind == "code")
        if AUTOTEST.search(code):
            return "it uses AUTOTEST"
        if "autograde.kernel" in code:
            return f"its hidden tests import the grader, and there is no exercises/{lesson.id}.py"
    return ""
