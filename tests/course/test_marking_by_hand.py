"""Rubrics, ticks, clashes and the history of a mark, without a browser."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from class_tools import FULL, LESSON, cell, configured, hand_in, mark_by_hand, marks_of, solved
from grading_cases import NATURAL_LOG, WRITTEN
from nbgrader.api import Gradebook

from autograde.actions.grade import grade_course
from autograde.common.digests import digest_of
from autograde.common.errors import ClashError, CourseError
from autograde.course.folder import open_course
from autograde.course.gradebook import transaction
from autograde.course.history import history_of
from autograde.course.lessons.catalogue import shipped_catalogue
from autograde.course.marks import by_hand
from autograde.course.marks.by_hand import Marking
from autograde.course.marks.rubric import Item, split_master, stored_rubric
from autograde.course.marks.rubric_changes import (
    MarksWouldChangeError,
    RubricChange,
    change_rubric,
    earlier_rubric,
)
from autograde.course.settings import write_setting
from autograde.desk.queue import _similar_together

ITEMS = [Item("1", "The majority stays.", 1), Item("2", "Purer groups help.", 1)]


@pytest.mark.parametrize(
    ("rubric", "items"),
    [
        ("**Rubric.** 1 mark: one, for 2 marks' worth. 0.5 marks: two.", [1, 0.5]),
        (
            "## Marking scheme\n- (2 points) one\n- -1 pt: a slip\n- Half a mark for style",
            [2, -1, 0.5],
        ),
        ("Rubric:\n1. 1,5 marks – one\n2. **1 mark:** two", [1.5, 1]),
        ("**Rubric.** 1 mark for each of two errors. 1 mark: a verdict.", [1, 1, 1]),
        ("**Rubric.** Use your judgement.", [3]),
        ("", [3]),
    ],
)
def test_a_rubric_is_read_as_people_write_it(rubric, items):
    model, found = split_master(f"It costs 1 mark: so.\n\n{rubric}", 3)
    assert [item.worth for item in found] == items
    assert model.startswith("It costs 1 mark: so.") and ("judgement" in model) == (
        "judge" in rubric
    )


def test_every_shipped_rubric_adds_up_to_its_marks():
    masters = [lesson.masters[0] for lesson in shipped_catalogue().lessons.values()]
    questions = [each for master in masters for each in master.cells if each.role == "written"]
    assert len(questions) >= 20
    for question in questions:
        model, items = split_master(question.source, question.points)
        assert len(items) > 1 and sum(item.worth for item in items) == question.points
        assert "Rubric" not in model


def test_similar_answers_come_together():
    texts = (
        "purer groups",
        "no idea",
        "majority stays",
        "groups get purer",
        "",
        "the majority stays",
    )
    order = _similar_together(texts)
    assert sorted(order) == list(range(6))
    assert abs(order.index(0) - order.index(3)) == abs(order.index(2) - order.index(5)) == 1


@pytest.fixture
def course(empty_course):
    for student in ("s1", "s2", "s3"):
        hand_in(empty_course, student, solved())
    grade_course(empty_course)
    return empty_course


def answer_of(course, student, part=WRITTEN):
    with transaction(course) as db:
        return by_hand.read_answer(db, marks_of(course)[student].cells[part].grade)


def tick(course, seen, *ticked, who="ta", **more):
    with transaction(course) as db:
        answer = by_hand.claim_answer(db, seen.grade, seen.version)
        rubric = digest_of(stored_rubric(db, answer.cell) or ITEMS)
        by_hand.tick_answer(db, answer, ITEMS, rubric, Marking(ticked=ticked, **more), who)


def change(course, items):
    cell = answer_of(course, "s1").cell
    with transaction(course) as db:
        seen = digest_of(stored_rubric(db, cell) or ITEMS)
        try:
            return change_rubric(db, cell, RubricChange(ITEMS, seen, items), "lead")
        except MarksWouldChangeError as asked:
            return change_rubric(db, cell, RubricChange(ITEMS, seen, items, asked.count), "lead")


def scores(course):
    return [mark.cells[WRITTEN].score for mark in marks_of(course).values()]


def test_an_items_worth_reaches_everyone_marked_with_it_but_not_a_mark_set_since(course):
    tick(course, answer_of(course, "s1"), "1", adjustment=0.25)
    tick(course, answer_of(course, "s2"), "1", "2")
    tick(course, answer_of(course, "s3"), "1")
    mark_by_hand(course, WRITTEN, 1.75, student="s3")
    assert change(course, [replace(ITEMS[0], worth=0.5), ITEMS[1]]) == 2
    assert scores(course) == [0.75, 1.5, 1.75]
    assert change(course, [replace(ITEMS[1], worth=5)]) == 2
    assert scores(course) == [0.25, 2, 1.75]
    with Gradebook(course.directory.db_url) as book:
        assert book.find_submission(LESSON, "s2").score == FULL + 2


def test_undoing_a_removal_brings_its_ticks_back_but_leaves_a_mark_that_was_given_since(course):
    tick(course, answer_of(course, "s1"), "1", adjustment=0.25)
    tick(course, answer_of(course, "s2"), "1", "2")
    tick(course, answer_of(course, "s3"), "1")
    assert change(course, ITEMS[1:]) == 3
    tick(course, answer_of(course, "s1"), "1", adjustment=0.25, comment="Only a comment.")
    tick(course, answer_of(course, "s3"), mark=0.5)
    with transaction(course) as db:
        before = earlier_rubric(db, answer_of(course, "s1").cell)
    assert (change(course, before), scores(course)) == (2, [1.25, 2, 0.5])


def test_ticks_that_do_not_come_to_the_mark_that_was_shown_are_refused(course):
    with pytest.raises(ClashError):
        tick(course, answer_of(course, "s1"), "1", mark=1.25)


def test_of_markers_who_save_at_once_one_wins_and_the_rest_are_told(course):
    seen = answer_of(course, "s1")

    def save(who):
        try:
            tick(course, seen, "1", comment=who, who=who)
        except ClashError:
            return None
        return who

    with ThreadPoolExecutor(6) as markers:
        [winner] = filter(None, markers.map(save, "abcdef"))
    assert marks_of(course)["s1"].cells[WRITTEN].comment == winner


def test_an_answer_that_is_regraded_under_a_marker_is_a_clash(course):
    seen, notebook = answer_of(course, "s1"), solved()
    cell(notebook, WRITTEN)["source"] = "Something else."
    hand_in(course, "s1", notebook)
    grade_course(course)
    with pytest.raises(ClashError):
        tick(course, seen, "1")


def test_a_change_of_rubric_confirms_no_questioned_mark(course):
    tick(course, answer_of(course, "s1"), "1")
    cell(notebook := solved(), WRITTEN)["source"] = "Something else."
    hand_in(course, "s1", notebook)
    grade_course(course)
    change(course, [replace(ITEMS[0], worth=2)])
    assert (scores(course)[0], marks_of(course)["s1"].status) == (2, "review")


@pytest.mark.parametrize("wrong", [{"mark": 2.5}, {"mark": -1}, {"comment": "x" * 20_001}])
def test_a_mark_out_of_range_changes_nothing(course, wrong):
    with pytest.raises(CourseError):
        tick(course, answer_of(course, "s1"), **{"comment": "Good.", **wrong})
    assert answer_of(course, "s1").marking == Marking()


def test_a_regrade_is_in_the_history_too(course):
    hand_in(course, "s1", solved(entropy=NATURAL_LOG))
    grade_course(course)
    with transaction(course) as db:
        [found] = history_of(db, [each.grade for each in marks_of(course)["s1"].cells.values()])
    assert (found.who, found.was, found.became) == (
        "the autograder",
        {"automatic mark": 3},
        {"automatic mark": 0},
    )


def test_a_setting_replaces_its_own_line_and_no_other(empty_course):
    course = configured(empty_course, "c.NbGraderAPI.timezone = 'UTC'  # ours", "x = 1  # é")
    for zone in ("Asia/Tokyo", "Europe/Paris"):
        write_setting(course.root, "NbGraderAPI.timezone", zone)
    lines = (course.root / "nbgrader_config.py").read_text().splitlines()
    assert lines[-2:] == ["x = 1  # é", "c.NbGraderAPI.timezone = 'Europe/Paris'"]
    assert sum(line.startswith("c.NbGraderAPI") for line in lines) == 1
    assert open_course(course.root).zone_name == "Europe/Paris"
