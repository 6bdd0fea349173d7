"""The text of each generated file."""

import json
import re
from dataclasses import asdict
from pathlib import Path

import nbformat
from nbgrader.utils import is_grade

from autograde.authoring.masters import StateMarks, checked_exercises
from autograde.grading.master import Master
from textcat_utils.checking.quiz_data import DrawnItem
from textcat_utils.checking.results import close
from textcat_utils.checking.spec import Spec
from textcat_utils.checking.stored import Part

NOTEBOOK_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
FOR_PLAIN_NBGRADER = """
### BEGIN HIDDEN TESTS
import autograde.kernel

autograde.kernel.score("{}", lesson="{}")
### END HIDDEN TESTS"""


def clean_master(path: Path) -> str:
    """The master as it ships, also if it was written in a course and has just been moved here.

    It has none of the outputs and the machine's details that JupyterLab saves in it.
    """
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata = NOTEBOOK_METADATA
    StateMarks().preprocess(notebook, {})  # for plain nbgrader, which has no such step
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
            # Without its id, the lesson's checks are the kit's own, and the notebook can go alone.
            cell.source = re.sub(r"""\bstart_lesson\(["'].*["']\)""", "start_lesson()", cell.source)
            if is_grade(cell) and "autograde.kernel" not in cell.source:
                for id in checked_exercises(cell.source):
                    cell.source = cell.source.rstrip() + FOR_PLAIN_NBGRADER.format(id, path.stem)
    return nbformat.writes(notebook) + "\n"


def student_notebook(master: Master) -> str:
    return nbformat.writes(nbformat.from_dict(master.student_version())) + "\n"


def outline_data(parts: list[Part]) -> str:
    return "[\n" + ",\n".join(json.dumps(asdict(part)) for part in parts) + "\n]\n"


def practice_data(items: list[DrawnItem]) -> str:
    """Return JSON with a line for each variant, so that a diff shows which of them changed."""
    text = json.dumps([asdict(item) for item in items], separators=(",", ":"), ensure_ascii=False)
    return text.replace('{"question":', '\n{"question":') + "\n"


def check_data(spec: Spec) -> str:
    """JSON with a line per case and per mistake, so that a diff shows which of them changed."""

    def dump(value: object) -> str:
        return json.dumps(value, separators=(",", ":"))

    fields = [
        f"{dump(name)}:[\n" + ",\n".join(map(dump, value)) + "\n]"
        if name in ("cases", "mistakes", "variants", "extra_cases")
        else f"{dump(name)}:{dump(value)}"
        for name, value in spec.to_json().items()
    ]
    return "{\n" + ",\n".join(fields) + "\n}\n"


def same_data(old: str, new: str, tolerance: float) -> bool:
    """Equal but for the last digits of results, which differ from one processor to another."""
    try:
        stored, fresh = json.loads(old), json.loads(new)
        return stored["tolerance"] == tolerance and close(stored, fresh, tolerance / 10)
    except (ValueError, KeyError):
        return False
