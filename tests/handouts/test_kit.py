"""The kit holds all that students get, and nothing else.

tests/lessons runs every lesson in an environment that holds only the kit and what it declares.
"""

import json
import tomllib

import pytest
from author_tools import succeeds
from class_tools import LESSON, gradebook_rows, hand_in, make_course
from lesson_tools import lesson_ids, solved_notebook
from typer.testing import CliRunner

from autograde.authoring.lesson_links import without_dead_links
from autograde.cli import app
from autograde.common.errors import CourseError
from autograde.course.lessons.catalogue import CHECKOUT
from autograde.handouts.kit import kit_files
from autograde.handouts.public_folder import PublicFolder

NOTEBOOK = f"notebooks/{LESSON}/{LESSON}.ipynb"


def kit(*arguments):
    return CliRunner().invoke(app, ["kit", *map(str, arguments)], catch_exceptions=False).output


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_it_is_what_the_repository_gives_students(tmp_path):
    kit(tmp_path, "--instant-answers")
    files = contents(tmp_path)
    shared = {name for name in files if name.startswith(("notebooks/", "textcat_utils/"))}
    assert files.keys() - shared == {
        *(".gitignore", ".textcat-kit.json", "LICENSE", "README.md"),
        *("environment.yml", "pyproject.toml"),
    }
    # test_what_students_get.py shows that these hold no answer.
    assert all(files[name] == (CHECKOUT / name).read_bytes() for name in shared)
    assert {f"notebooks/{lesson}/{lesson}.ipynb" for lesson in lesson_ids()} <= shared
    ours = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    theirs = tomllib.loads(files["pyproject.toml"].decode())["project"]["dependencies"]
    assert set(theirs) < set(ours)


def test_it_takes_a_courses_edited_master(tmp_path):
    course = make_course(tmp_path / "course")
    master = course.master_path(LESSON)
    master.write_text(master.read_text("utf-8").replace("Move the slider", "Drag it"), "utf-8")
    kit(tmp_path / "kit", "--course", course.root)
    text = (tmp_path / "kit" / NOTEBOOK).read_text("utf-8")
    assert "Drag it" in text and "BEGIN SOLUTION" not in text


def test_an_update_keeps_edits_and_earlier_lessons_and_drops_stale_code(tmp_path):
    old = {
        "textcat_utils/gone.py": b"",
        "textcat_utils/__init__.py": b"",
        "notebooks/a/a.ipynb": b"",
    }
    PublicFolder(tmp_path, "kit").write(old | {NOTEBOOK: b"blank"})
    (tmp_path / NOTEBOOK).write_bytes(b"my work")
    assert f"Kept your edited {NOTEBOOK}" in kit(tmp_path, "--lesson", "1")
    files = contents(tmp_path)
    assert files[NOTEBOOK] == b"my work" and "notebooks/a/a.ipynb" in files
    assert "textcat_utils/gone.py" not in files and b"check" in files["textcat_utils/__init__.py"]


def test_a_folder_with_other_things_in_it_is_refused(tmp_path):
    (tmp_path / "solutions").mkdir()
    with pytest.raises(CourseError, match="holds solutions"):
        PublicFolder(tmp_path, "kit").write(kit_files())
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("lesson", lesson_ids())
def test_a_notebook_links_only_to_lessons_that_are_there(lesson):
    given = (CHECKOUT / "notebooks" / lesson / f"{lesson}.ipynb").read_bytes()
    assert without_dead_links(given, lesson_ids()) == given
    assert b"](../" not in without_dead_links(given, [lesson])


def test_a_link_to_a_lesson_works_once_the_kit_has_that_lesson(tmp_path):
    kit(tmp_path, "--lesson", "1")
    assert b"02_decision_trees" not in contents(tmp_path)[NOTEBOOK]
    kit(tmp_path, "--lesson", "1", "--lesson", "2")
    assert b"](../02_decision_trees/02_decision_trees.ipynb)" in contents(tmp_path)[NOTEBOOK]


def test_a_notebook_without_its_links_is_graded_like_one_with_them(empty_course):
    whole = json.dumps(solved_notebook(LESSON)).encode()
    hand_in(empty_course, "whole", whole)
    hand_in(empty_course, "subset", without_dead_links(whole, [LESSON]))
    blank = (CHECKOUT / NOTEBOOK).read_bytes()
    hand_in(empty_course, "blank-whole", blank)
    hand_in(empty_course, "blank-subset", without_dead_links(blank, [LESSON]))
    succeeds("grade", empty_course.root)
    rows = gradebook_rows(empty_course.root)
    for one, other in (("whole", "subset"), ("blank-whole", "blank-subset")):
        ours, theirs = ({row[1:5] for row in rows if row[0] == id} for id in (one, other))
        assert ours == theirs and len(ours) > 5
