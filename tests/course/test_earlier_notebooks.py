"""A notebook of an earlier release is graded as it was, and can take today's wording.

released/masters-format-2.tar.xz holds the shipped masters of that release.
"""

import tarfile
import textwrap
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest
from author_tools import succeeds
from class_tools import FULL, LESSON, as_bytes, cell, code, hand_in, insert_after, marks_of
from lesson_tools import SHIPPED, key_of, master

from autograde.authoring.masters import read_master
from autograde.course.lessons.released_texts import shipped_wording
from autograde.grading.intake.choosing import choose_work
from autograde.grading.limits import TextcatLimits
from autograde.grading.submission import grade_submission
from autograde.hub.assignments.stubs import _code
from autograde.hub.assignments.update import merged

ARCHIVE = Path(__file__).parents[1] / "released" / "masters-format-2.tar.xz"
every_lesson = pytest.mark.parametrize("lesson", [id for id in SHIPPED if id < "13"])


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return {path.stem: read_master(path) for path in folder.glob("*/*.ipynb")}


def todays_key(lesson):
    key = key_of(lesson)
    return replace(key, master=replace(key.master, wording=shipped_wording(SHIPPED[lesson])))


def taken_in(lesson, notebook):
    key, files = todays_key(lesson), {f"{lesson}.ipynb": as_bytes(notebook)}
    return choose_work(files, key.master, key.names, TextcatLimits())[1]


@every_lesson
def test_its_right_answers_earn_full_marks_without_repairs(lesson, earlier, launcher):
    files = {f"{lesson}.ipynb": as_bytes(earlier[lesson].solved_version())}
    result = grade_submission(todays_key(lesson), files, launcher).result
    assert (result.status, result.repairs, result.notes) == ("graded", [], [])
    points = [cell.points for cell in earlier[lesson].by_exercise("test").values()]
    assert [each.score for each in result.exercises] == points


@every_lesson
@pytest.mark.parametrize("has_ids", [True, False])
def test_nothing_in_a_blank_one_is_taken_for_the_students_work(lesson, has_ids, earlier):
    notebook = earlier[lesson].student_version()
    if not has_ids:  # as some editors save it
        for each in notebook["cells"]:
            del each["id"]
    assert taken_in(lesson, notebook).own_text == set()


def test_an_earlier_blank_does_not_undo_an_answer_written_above_it(earlier, launcher):
    answer = earlier[LESSON].by_exercise("answer")["entropy"].source
    notebook = insert_after(earlier[LESSON].student_version(), "setup-01", code(answer))
    files = {f"{LESSON}.ipynb": as_bytes(notebook)}
    result = grade_submission(todays_key(LESSON), files, launcher).result
    assert [each.id for each in result.exercises if each.score] == ["entropy"]


def test_an_earlier_cell_that_the_student_changed_is_their_own(earlier):
    notebook = earlier[LESSON].student_version()
    cell(notebook, "0c8e93d4")["source"] += "\nmine = 1"
    [own] = taken_in(LESSON, notebook).own_text
    assert own.endswith("mine = 1")


def test_a_new_course_grades_a_notebook_from_an_earlier_kit(earlier, empty_course):
    hand_in(empty_course, "ann", earlier[LESSON].solved_version())
    succeeds("grade", empty_course.root, "--jobs", 1)
    result = marks_of(empty_course)["ann"].result
    assert (result.status, sum(each.score for each in result.exercises)) == ("graded", FULL)


@every_lesson
@pytest.mark.parametrize("knows_the_release", [True, False])
def test_on_a_hub_it_takes_the_new_wording_and_keeps_its_answers(
    lesson, knows_the_release, earlier
):
    was, mine, new = (
        nbformat.from_dict(notebook).cells
        for notebook in (
            earlier[lesson].student_version(),
            earlier[lesson].solved_version(),
            master(lesson).student_version(),
        )
    )
    answers = {c.id: c.source for c in earlier[lesson].cells if c.role in ("answer", "written")}
    to_read = []
    updated = merged(was if knows_the_release else None, mine, new, to_read)
    blanks = {cell.id: cell.blank for cell in earlier[lesson].cells}
    for now, ours in zip(updated, master(lesson).cells, strict=True):
        before = answers.get(ours.id, ours.blank)
        if now.source != before:  # then it has the new docstrings, and the same code
            assert _code(now.source) == _code(before) and ours.id in answers
        elif knows_the_release and ours.id in answers and blanks[ours.id] != ours.blank:
            assert any(textwrap.indent(ours.blank, "    ") in note for note in to_read)
