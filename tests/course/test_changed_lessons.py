"""A stored fact follows a change to its lesson, notebook or points, or is shown."""

import shutil

import nbformat
import pytest
from author_tools import fails, succeeds
from class_tools import FULL, LESSON, cell, codes, hand_in, marks_of, solved
from lms_tools import saved, textcat
from quiz_tools import (
    DUE,
    FILE,
    QUIZ,
    WRITTEN,
    give_mark,
    put_in,
    quiz_marks,
    quiz_work,
    standing,
)

from autograde.actions.grade import grade_course
from autograde.course.folder import open_course
from autograde.desk.course_now import CourseNow

BEFORE = {"ann": 9.5, "bob": 7.5, "cyd": "excused"}


@pytest.fixture
def course(quiz):
    put_in(quiz, "ann", quiz_work(quiz, text="Ours."), "2026-03-05 12:00")
    about = [quiz.root, "--lesson", QUIZ]
    textcat("groups", *about, "--sheet", saved(quiz, "student,group\nann,A\nbob,A\ncyd,B\n"))
    textcat("due", *about, "--student", "bob", "--at", "2026-03-06 UTC")
    grade_course(quiz)
    give_mark(quiz, "ann", 1.5, comment="Nearly.")
    textcat("adjust", *about, "--student", "bob", "--by", -2, "--reason", "Absent")
    textcat("adjust", *about, "--student", "cyd", "--excuse", "--reason", "Ill")
    assert standing(quiz) == BEFORE
    return quiz


@pytest.mark.parametrize("carried_on", [False, True])
def test_a_renamed_lesson_is_named_and_its_facts_can_be_carried_over(course, tmp_path, carried_on):
    assert "Rename its folder there first" in fails("rename", course.root, QUIZ, QUIZ)
    (course.root / "source" / QUIZ).rename(course.root / "source" / "week1")
    if carried_on:
        course.path("submitted", "ann", QUIZ).rename(course.path("submitted", "ann", "week1"))
        for command in ("build", "grade"):
            assert f"textcat rename COURSE {QUIZ}" in succeeds(command, course.root)
        assert codes(quiz_marks(course, "week1")["ann"].reasons) == ["lesson_renamed"]
    said = textcat("export", course.root, "--to", "csv", "--output", tmp_path / "marks.csv")
    assert CourseNow(course.root).loose_ends()[0] in said
    textcat("rename", course.root, QUIZ, "week1")
    assert standing(course, "week1") == BEFORE
    assert QUIZ not in textcat("grade", course.root) and standing(course, "week1") == BEFORE
    assert quiz_marks(course, "week1")["cyd"].due == DUE


@pytest.mark.parametrize("command", ["build", "grade"])
def test_marks_follow_a_renamed_notebook(course, command):
    (course.root / "source" / QUIZ / FILE).rename(course.root / "source" / QUIZ / "new.ipynb")
    assert codes(quiz_marks(course)["ann"].reasons) == ["notebook_gone"]
    succeeds(command, course.root)
    grade_course(course)
    assert standing(course) == BEFORE


def change(course, edit, name=FILE):
    notebook = nbformat.read(course.root / "source" / QUIZ / FILE, as_version=4)
    edit(cell(notebook, WRITTEN).metadata.nbgrader)
    (course.root / "source" / QUIZ / FILE).unlink()
    nbformat.write(notebook, course.root / "source" / QUIZ / name)


def test_marks_in_a_notebook_that_is_gone_hold_the_total(course):
    change(course, lambda labels: labels.update(grade_id="other"), "new.ipynb")
    grade_course(course)
    assert codes(quiz_marks(course)["ann"].reasons) == ["notebook_gone"]


@pytest.mark.parametrize("command", ["build", "grade"])
@pytest.mark.parametrize("points", [1, 20])
def test_a_mark_is_flagged_while_its_points_differ(course, command, points):
    change(course, lambda labels: labels.update(points=points))
    succeeds(command, course.root)
    grade_course(course)
    marks = quiz_marks(course)
    assert f"marked out of 2, and is now out of {points}" in str(marks["ann"].reasons[0])
    assert codes(marks["bob"].reasons) == ["points_changed", "adjusted_on_other_scale"]
    change(course, lambda labels: labels.update(points=2))
    grade_course(course)
    assert standing(course) == BEFORE


def test_a_mark_that_is_given_again_stands_on_the_new_points(course):
    change(course, lambda labels: labels.update(points=4))
    grade_course(course)
    give_mark(course, "ann", 3)
    grade_course(course, force=True)
    assert standing(course)["ann"] == 11


@pytest.mark.parametrize("own_module", [False, True])
def test_a_renamed_lesson_keeps_its_exercises(course_template, tmp_path, warm_grader, own_module):
    course = open_course(shutil.copytree(course_template, tmp_path / "course"))
    if own_module:
        course.exercises.mkdir()
        shutil.copy(course.shipped_copies / f"{LESSON}.py", course.exercises)
    hand_in(course, "ann", solved())
    grade_course(course)
    (course.root / "source" / LESSON).rename(course.root / "source" / "week1")
    textcat("rename", course.root, LESSON, "week1")
    assert grade_course(course, force=True).graded == 1
    assert marks_of(course, "week1")["ann"].autograded == (FULL, FULL)
