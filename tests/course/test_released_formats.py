"""What has been released keeps working.

released/course-format-N.tar.xz is a course stored in that format, with its export as marks.csv.
Each has simulated students, a manual mark, a late penalty and an extension. That of format 2 also
has a lesson of its own, a group, an adjustment, and a rubric with a tick and its history.
That of format 3 adds attempts with a chosen one, an excusal, a changed id and a collect to undo.
released/surface.json lists the released names, parameters, flags and ids. Only ever add to it.
"""

import hashlib
import importlib
import inspect
import json
import shutil
import tarfile
from importlib import metadata
from operator import attrgetter
from pathlib import Path

import nbformat
import pytest
import typer
from author_tools import succeeds, swap
from class_tools import LESSON, attempts_of, cell, exported_rows, hand_in, marks_of, run, solved
from grading_cases import NAME, PNG, WRITTEN
from lesson_tools import exercises_of, lesson_ids, master, master_answers, run_in_kernel
from traitlets import import_item

import textcat_utils
from autograde import authoring
from autograde.actions.grade import grade_course
from autograde.cli import app
from autograde.course.folder import open_course
from autograde.course.gradebook import transaction
from autograde.course.init import init_course
from autograde.course.marks.current import read_marks
from autograde.course.tables import HISTORY
from textcat_utils import figures

RELEASED = Path(__file__).parents[1] / "released"
SURFACE = json.loads((RELEASED / "surface.json").read_bytes())


@pytest.fixture
def course(request, tmp_path):
    with tarfile.open(RELEASED / f"course-format-{getattr(request, 'param', 1)}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return open_course(tmp_path)


@pytest.mark.parametrize(("course", "works"), [(1, 3), (2, 4)], indirect=["course"])
def test_an_old_course_gives_the_same_marks_before_and_after_a_regrade(course, works):
    export = ["textcat", "export", course.root, "--to", "csv", "--output", course.root / "now.csv"]
    for outdated in (True, False):
        assert ("They stand until you run" in run(*export).stdout) == outdated
        assert (course.root / "now.csv").read_bytes() == (course.root / "marks.csv").read_bytes()
        assert marks_of(course)["simulated-1"].cells[WRITTEN].comment == "Nearly."
        if outdated:
            assert f"Graded {works}" in run("textcat", "grade", course.root).stdout


@pytest.mark.parametrize("course", [2], indirect=True)
def test_a_rubric_and_its_history_are_read_as_they_were_stored(course):
    marked = marks_of(course)["simulated-4"].cells[WRITTEN]
    assert [item.text for item in marked.earned] == ["The cause"]
    with transaction(course) as db:
        assert [row.who for row in db.execute(HISTORY.select())] == ["marker"]


@pytest.mark.parametrize("course", [3], indirect=True)
def test_a_course_of_format_3_opens_whole(course, warm_grader):
    now = course.root / "now.csv"
    for _ in ("as stored", "graded again"):
        succeeds("export", course.root, "--to", "csv", "--output", now)
        assert exported_rows(now) == exported_rows(course.root / "marks.csv")
        assert grade_course(course, jobs=1, force=True).faults == {}
    with transaction(course) as db:
        assert len(db.execute(HISTORY.select()).all()) == 17
    assert len(attempts_of(course, "simulated-3")) == 2
    succeeds("collect", course.root, "--undo")
    assert marks_of(course, "lakes")["simulated-4"].status == "missing"


def test_the_command_says_its_version():
    assert succeeds("--version").split() == ["textcat", metadata.version("textcat-course")]


@pytest.mark.parametrize("text", ["YOUR ANSWER HERE", f"See ![](data:image/png;base64,{PNG})"])
def test_an_old_mark_stands_for_a_blank_or_a_picture(course, text):
    for step in ("submitted", "autograded"):
        notebook = nbformat.read(path := course.path(step, "simulated-1", LESSON) / NAME, 4)
        cell(notebook, WRITTEN)["source"] = text
        nbformat.write(notebook, path)
    assert marks_of(course)["simulated-1"].status == "graded"


@pytest.mark.slow
@pytest.mark.parametrize("course", [1, 2], indirect=True)
def test_init_brings_an_old_course_up_to_date_and_moves_no_mark(course):
    before = marks_of(course)
    assert f"{LESSON}: " in succeeds("init", course.root, "--lesson", LESSON)
    assert json.loads((course.private / "course.json").read_bytes())["format"] == 3
    assert marks_of(course) == before


def test_an_old_course_is_offered_the_newer_lessons_and_not_given_them(course):
    done = init_course(course.root, write=False)
    assert done.offered[0] == "10_neighbours" and not done.upgrades.keys() & set(done.offered)
    taken = init_course(course.root, upgrade=["10"], write=False)
    assert taken.upgrades["10_neighbours"].outcome == "added"
    assert taken.offered == done.offered[1:]


def test_a_master_that_format_1_copied_from_a_changed_clone_is_kept(course):
    shutil.rmtree(course.root / "submitted")
    swap(master := course.master_path(LESSON), "A news story arrives", "News arrives")
    record = {"format": 1, "masters": {LESSON: hashlib.sha256(master.read_bytes()).hexdigest()}}
    (course.private / "course.json").write_text(json.dumps(record))
    plan = init_course(course.root, [LESSON], write=False).upgrades[LESSON]
    assert (plan.outcome, plan.master) == ("kept your edited master", None)


def test_an_old_notebook_still_runs_with_no_file_beside_it(course, student_python):
    notebook = nbformat.read(course.path("submitted", "simulated-1", LESSON) / NAME, 4)
    ran = run_in_kernel(notebook, course.root, student_python)
    assert (ran.complaints, ran.text.count(": right.")) == ([], 9)


def test_an_old_masters_hidden_test_still_scores():
    namespace = master_answers(LESSON)
    hidden = f'__import__("autograde.kernel").kernel.score("entropy", lesson="{LESSON}", points=7)'
    assert eval(hidden, namespace) == 7


def test_new_work_in_an_old_course_does_not_keep_the_old_mark(course):
    hand_in(course, "simulated-2", solved())
    statuses = [mark.status for mark in marks_of(course, LESSON).values()]
    assert statuses == ["graded", "review", "repaired"]


@pytest.mark.parametrize("course", [2], indirect=True)
def test_an_old_adjustment_is_reviewed_when_new_work_counts(course):
    [adjusted] = [mark for mark in read_marks(course) if mark.adjustment]
    [master] = course.catalogue().find(adjusted.lesson).masters
    hand_in(course, adjusted.holder, master.student_version(), lesson=adjusted.lesson)
    run("textcat", "grade", course.root)
    now = marks_of(course, adjusted.lesson)[adjusted.student.id]
    assert "adjusted_for_other_work" in [reason.code for reason in now.reasons]


def test_functions_and_classes_keep_their_parameters():
    for path, released in SURFACE["names"].items():
        module, _, name = path.rpartition(".")
        now = list(inspect.signature(getattr(importlib.import_module(module), name)).parameters)
        assert now[: len(released.split())] == released.split(), path


def test_an_authors_methods_keep_their_parameters():
    for path, released in SURFACE["methods"].items():
        now = list(inspect.signature(attrgetter(path)(authoring)).parameters)
        assert now[1:][: len(released.split())] == released.split(), path


def test_names_that_settings_hold_can_still_be_imported():
    for path in SURFACE["imported"]:
        assert import_item(path), path
    for section, names in SURFACE["settings"].items():
        assert set(names.split()) <= set(import_item(section).class_trait_names(config=True))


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


def test_all_that_is_public_now_is_listed_for_later_releases_to_keep():
    listed = {*SURFACE["names"], *SURFACE["imported"]}
    for package in (textcat_utils, figures, authoring):
        assert {f"{package.__name__}.{name}" for name in package.__all__} <= listed
    for name, command in typer.main.get_command(app).commands.items():
        assert {o for each in command.params for o in each.opts} == {
            *SURFACE["commands"][name].split()
        }
    for section, names in SURFACE["settings"].items():
        assert set(import_item(section).class_trait_names(config=True)) == set(names.split())
    assert SURFACE["cells"].keys() == set(lesson_ids())
