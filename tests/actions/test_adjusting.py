"""Adjustments and excusals, from the command to every place that shows a mark."""

import html
import re

import pytest
from author_tools import fails
from lms_tools import saved, table, textcat
from quiz_tools import QUIZ, WRONG, exported, give_mark, put_in, quiz_marks, quiz_work, standing

from autograde.actions.grade import grade_course
from autograde.course.gradebook import transaction
from autograde.course.history import current_user, history_of, subject
from autograde.reports.class_report import _progress
from autograde.reports.findings import findings_of

TYPED = "Over the why limit: The cell test was in the sandbox,  {0} <b> & test: Remove all but one."


@pytest.fixture
def course(quiz):
    textcat("roster", quiz.root, "--sheet", saved(quiz, "login\nann\nbob\ncyd\n"))
    put_in(quiz, "ann", quiz_work(quiz))
    put_in(quiz, "bob", quiz_work(quiz, WRONG, "Why."))
    grade_course(quiz)
    return quiz


def adjust(course, student, *options):
    return ["adjust", course.root, "--lesson", QUIZ, "--student", student, *options]


def page(course, student):
    textcat("report", course.root)
    return html.unescape(next(course.path("feedback", student, QUIZ).glob("*.html")).read_text())


def test_an_excusal_reaches_the_csv_the_pages_and_canvas(course):
    assert "replaces a mark of 8" in textcat(*adjust(course, "ann", "--excuse", "--reason", "Ill"))
    textcat(*adjust(course, "cyd", "--excuse", "--reason", "Away"))
    rows = exported(course)
    assert [(rows[id]["status"], rows[id]["score"]) for id in ("ann", "cyd")] == [
        ("excused", "")
    ] * 2
    assert "Excused: Away" in page(course, "cyd") and "No mark yet" not in page(course, "ann")
    assert "2 excused" in (course.root / "class-report.html").read_text()
    sheet = saved(course, "Student,ID,SIS Login ID,quiz (7)\nA,1,ann,8\nB,2,bob,\nC,3,cyd,\n")
    textcat("export", course.root, "--to", "canvas", "--output", sheet)
    assert [row[3] for row in table(sheet.read_text())[1:]] == ["EX", "", "EX"]
    sheet = saved(course, "Username,quiz\nann,8\n")
    assert "Excuse them there" in textcat(
        "export", course.root, "--to", "blackboard", "--output", sheet
    )
    assert table(sheet.read_text())[1] == ["ann", "8"]
    textcat(*adjust(course, "ann", "--no-excuse"))
    assert standing(course)["ann"] == 8


@pytest.mark.parametrize("options", [["--excuse"], [], ["--by", 1, "--excuse", "--reason", "x"]])
def test_an_unclear_request_changes_nothing(course, options):
    assert fails(*adjust(course, "ann", *options)) and standing(course)["ann"] == 8


def test_an_adjustment_says_what_it_replaces_and_is_in_the_history(course):
    textcat(*adjust(course, "ann", "--by", -2, "--reason", "Absent"))
    said = textcat(*adjust(course, "ann", "--by", 1, "--reason", "Helped"))
    assert "has 9 of 10" in said and "replaces the adjustment of -2: Absent" in said
    with transaction(course) as db:
        last = history_of(db, [subject(QUIZ, "ann")])[0]
    assert (last.who, last.reason) == (current_user(), "Helped")
    assert (last.was, last.became) == ({"adjustment": -2}, {"adjustment": 1})


def test_a_total_above_the_maximum_must_be_confirmed_now_or_when_it_gets_there(course):
    assert "28 of 10" in fails(*adjust(course, "ann", "--by", 20, "--reason", "A slip for 2"))
    assert standing(course)["ann"] == 8
    textcat(*adjust(course, "ann", "--by", 3, "--reason", "Bonus", "--yes"))
    textcat(*adjust(course, "bob", "--by", 4, "--reason", "Bonus"))
    give_mark(course, "bob", 2)
    assert standing(course) == {"ann": 11, "bob": "review", "cyd": "missing"}


@pytest.mark.parametrize("option", [["--by", -1], ["--excuse"]])
def test_what_a_person_types_is_not_reworded(course, option):
    textcat(*adjust(course, "ann", *option, "--reason", TYPED))
    assert TYPED in page(course, "ann") and TYPED in exported(course)["ann"]["notes"]
    assert not re.search(r"<b> &", next(course.root.glob("feedback/ann/*/*.html")).read_text())


def test_a_mean_does_not_rise_for_work_that_is_not_handed_in(course):
    def means():
        marks = list(quiz_marks(course).values())
        rows = _progress([findings_of(course.lessons()[0], marks)])
        return {row.student.id: row.mean for row in rows}

    assert means() == {"ann": 1, "bob": 5 / 8, "cyd": 0}
    textcat("due", course.root, "--lesson", QUIZ, "--student", "cyd", "--at", "2999-01-01 UTC")
    textcat(*adjust(course, "bob", "--excuse", "--reason", "Ill"))
    assert means() == {"ann": 1, "bob": None, "cyd": None}
