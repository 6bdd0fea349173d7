"""Ways for tests to write and change a lesson, as an instructor would."""

import contextlib
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from typer.testing import CliRunner

from autograde.cli import app
from autograde.common.errors import CourseError
from autograde.course.folder import open_course
from autograde.grading import worker

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
LABELS = {
    "answer": ["solution"],
    "test": ["grade", "locked"],
    "locked": ["locked"],
    "written": ["solution", "grade"],
    "task": ["task", "locked"],
}


def textcat(*arguments):
    """Whether the command succeeded, and all that it said."""
    done = CliRunner().invoke(app, [*map(str, arguments)])
    if done.exception and not isinstance(done.exception, CourseError | SystemExit):
        raise done.exception
    error = done.exception if isinstance(done.exception, CourseError) else ""
    return done.exit_code == 0, f"{done.output}{error}"


def succeeds(*arguments):
    passed, said = textcat(*arguments)
    assert passed, said
    return said


def fails(*arguments):
    passed, said = textcat(*arguments)
    assert not passed, said
    return said


@contextlib.contextmanager
def sharing(launcher):
    """The real sandbox, already warm, for every course in the block."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker, "launcher_for", lambda settings: launcher)
        yield


def copy_of(template, folder):
    return open_course(shutil.copytree(template, folder / "course"))


def labelled(role, id, source, points=None, *, markdown=False):
    labels = {name: name in LABELS[role] for name in ("grade", "locked", "solution", "task")}
    labels |= {"grade_id": id, "schema_version": 3} | ({} if points is None else {"points": points})
    return (new_markdown_cell if markdown else new_code_cell)(source, metadata={"nbgrader": labels})


def solution(head, body):
    pad = "    " if head.endswith(":") else ""
    return f"{head}\n{pad}### BEGIN SOLUTION\n{pad}{body}\n{pad}### END SOLUTION".lstrip()


def write_master(course, lesson, cells, name=None, metadata=KERNEL):
    path = course.path("source", ".", lesson) / f"{name or lesson}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata=metadata), path)


@contextlib.contextmanager
def editing(path):
    notebook = nbformat.read(path, as_version=4)
    yield notebook
    nbformat.write(notebook, path)


def swap(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def append(path, text):
    with path.open("a", encoding="utf-8") as file:
        file.write(f"\n{text}\n")


def released(course, lesson, name=None):
    return nbformat.read(course.path("release", ".", lesson) / f"{name or lesson}.ipynb", 4)


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        str(path.relative_to(folder)): (path.read_bytes(), path.stat().st_mtime_ns)
        for path in files
    }
