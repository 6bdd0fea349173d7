"""What has been released keeps working.

released/course-format-1.tar.xz is a course graded by the first release: three simulated students,
a manual mark, a late penalty and an extension, with that release's export as marks.csv.
released/surface.json lists the released names, parameters, flags and ids. Only ever add to it.
"""

import importlib
import inspect
import json
import tarfile
from pathlib import Path

import pytest
import typer
from class_tools import LESSON, hand_in, marks_of, run, solved
from grading_cases import WRITTEN
from lesson_tools import exercises_of, lesson_ids, master

from autograde.cli import app
from autograde.course.folder import open_course

RELEASED = Path(__file__).with_name("released")
SURFACE = json.loads((RELEASED / "surface.json").read_bytes())


@pytest.fixture
def course(tmp_path):
    with tarfile.open(RELEASED / "course-format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return open_course(tmp_path)


def test_an_old_course_gives_the_same_marks_before_and_after_a_regrade(course):
    export = ["textcat", "export", course.root, "--to", "csv", "--output", course.root / "now.csv"]
    for outdated in (True, False):
        assert ("They stand until you run" in run(*export).stdout) == outdated
        assert (course.root / "now.csv").read_bytes() == (course.root / "marks.csv").read_bytes()
        assert marks_of(course)["simulated-1"].cells[WRITTEN].comment == "Nearly."
        if outdated:
            assert "Graded 3" in run("textcat", "grade", course.root).stdout


def test_new_work_in_an_old_course_does_not_keep_the_old_mark(course):
    hand_in(course, "simulated-2", solved())
    statuses = [mark.status for mark in marks_of(course, LESSON).values()]
    assert statuses == ["graded", "review", "repaired"]


def test_functions_and_classes_keep_their_parameters():
    for path, released in SURFACE["names"].items():
        module, _, name = path.rpartition(".")
        now = list(inspect.signature(getattr(importlib.import_module(module), name)).parameters)
        assert now[: len(released.split())] == released.split(), path


def test_commands_keep_their_flags():
    commands = typer.main.get_command(app).commands
    for name, released in SURFACE["commands"].items():
        assert set(released.split()) <= {o for each in commands[name].params for o in each.opts}


def test_cells_and_mistakes_keep_their_ids():
    for lesson, released in SURFACE["cells"].items():
        assert set(released.split()) <= {cell.id for cell in master(lesson).cells}
    exercises = {id: each for lesson in lesson_ids() for id, each in exercises_of(lesson).items()}
    for id, released in SURFACE["mistakes"].items():
        assert set(released.split()) <= {mistake.id for mistake in exercises[id].mistakes}
