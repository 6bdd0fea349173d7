"""From facts to a mark. No course is needed."""

from dataclasses import FrozenInstanceError, replace
from datetime import datetime, timedelta

import pytest
from class_tools import codes
from hypothesis import given
from hypothesis import strategies as st

from autograde.common.reasons import reason
from autograde.course.marks.adjustments import Adjustment
from autograde.course.marks.counts import count_marks
from autograde.course.marks.mark import CellMark
from autograde.course.marks.settle import Facts, Recorded, settle
from autograde.course.people.roster import Student
from autograde.grading.result import NotebookResult

DUE = datetime(2026, 3, 2, 12)
HELD, DOUBT = reason("rival_answers", "test", exercise="e"), reason("attempt_chosen")


def recorded(test=6, written=3, result=None, **flags):
    cells = {
        "test": CellMark(6, False, test, False, ""),
        "why": CellMark(4, True, written, written is not None, "", **flags),
    }
    result = result or NotebookResult(written={"why": "Because."})
    return Recorded(cells, result, ((test or 0) + (written or 0),))


GRADED = Facts(Student("ann"), "quiz", 10, attempt=1, recorded=recorded(), freshness="current")


def half(score, seconds_late):
    return score / 2


@pytest.mark.parametrize(
    ("facts", "state", "status", "score", "reasons"),
    [
        ({}, "final", "graded", 9, []),
        ({"freshness": "outdated"}, "final", "graded", 9, []),
        ({"freshness": "ungraded"}, "ungraded", "review", None, ["not_graded"]),
        ({"attempt": None}, "missing", "missing", None, []),
        ({"attempt": None, "doubts": (DOUBT,)}, "review", "review", None, [DOUBT.code]),
        ({"excusal": "Ill."}, "excused", "excused", None, []),
        ({"excusal": "Ill.", "doubts": (DOUBT,)}, "excused", "excused", None, []),
        ({"recorded": recorded(written=None)}, "unmarked", "graded", 6, []),
        ({"recorded": recorded(0, None)}, "unmarked", "graded", None, []),
        (
            {"recorded": recorded(result=NotebookResult(repairs=[DOUBT]))},
            "final",
            "repaired",
            9,
            [],
        ),
        ({"recorded": recorded(result=NotebookResult([HELD]))}, "final", "graded", 9, []),
        (
            {"recorded": recorded(None, result=NotebookResult([HELD]))},
            "review",
            "review",
            None,
            [HELD.code],
        ),
        ({"recorded": recorded(questioned=True)}, "review", "review", None, ["answer_changed"]),
        ({"recorded": recorded(written=5)}, "review", "review", None, ["above_points"]),
        ({"recorded": recorded(written=5, extra_credit=1)}, "final", "graded", 11, []),
        ({"handed_in": DUE, "due": DUE, "penalty": half}, "final", "graded", 9, []),
        ({"handed_in": None, "due": DUE, "penalty": half}, "final", "graded", 9, []),
        (
            {"handed_in": DUE + timedelta(seconds=1), "due": DUE, "penalty": half},
            "final",
            "graded",
            4.5,
            [],
        ),
    ],
)
def test_the_state_and_the_score(facts, state, status, score, reasons):
    mark = settle(replace(GRADED, **facts))
    assert (mark.state, mark.status, mark.score, codes(mark.reasons)) == (
        state,
        status,
        score,
        reasons,
    )


@pytest.mark.parametrize(
    ("adjustment", "score", "reasons"),
    [
        (Adjustment(1, "x", out_of=10), 10, []),
        (Adjustment(-20, "x"), 0, []),
        (Adjustment(2, "x"), None, ["adjusted_above_maximum"]),
        (Adjustment(2, "x", may_pass_maximum=True), 11, []),
        (Adjustment(-1, "x", out_of=20), None, ["adjusted_on_other_scale"]),
        (Adjustment(-1, "x", group="Owls"), None, ["adjusted_in_other_group"]),
    ],
)
def test_an_adjustment_applies_only_to_what_it_was_made_for(adjustment, score, reasons):
    mark = settle(replace(GRADED, adjustment=adjustment))
    assert (mark.score, codes(mark.reasons)) == (score, reasons)


def test_facts_that_have_nothing_to_apply_to_are_shown():
    mark = settle(replace(GRADED, attempt=None, adjustment=Adjustment(1, "x")))
    assert codes(mark.notes) == ["work_removed", "adjustment_unused"]


def test_a_mark_cannot_be_changed():
    with pytest.raises(FrozenInstanceError):
        settle(GRADED).state = "review"


@given(
    st.builds(
        Facts,
        student=st.just(Student("ann")),
        lesson=st.just("quiz"),
        max_score=st.just(10),
        attempt=st.sampled_from([None, 1]),
        recorded=st.none()
        | st.builds(recorded, st.sampled_from([None, 0, 6]), st.sampled_from([None, 0, 4])),
        freshness=st.sampled_from(["current", "retimed", "outdated", "ungraded"]),
        doubts=st.sampled_from([(), (DOUBT,)]),
        adjustment=st.none() | st.builds(Adjustment, st.sampled_from([-9, 3]), st.just("x")),
        excusal=st.sampled_from([None, "Ill."]),
    )
)
def test_a_held_mark_has_a_reason_and_no_score_and_a_final_one_is_in_range(facts):
    mark = settle(facts)
    assert bool(mark.reasons) == mark.is_held
    if mark.state == "final":
        assert 0 <= mark.score <= 10 and not mark.unmarked
    elif mark.state != "unmarked":
        assert mark.score is None


def test_a_groups_answer_and_review_are_counted_once_and_unreadable_work_is_not_to_mark():
    waiting = replace(GRADED, recorded=recorded(written=None), group="Owls", holder="bob")
    damaged = replace(GRADED, recorded=recorded(None, None, NotebookResult([HELD])))
    marks = [
        settle(replace(waiting, student=Student(id), doubts=(DOUBT,))) for id in ("abe", "bob")
    ]
    counts = count_marks([*marks, settle(damaged), settle(replace(waiting, excusal="Ill."))])
    assert [(mark.student.id, part) for mark, part in counts.to_mark] == [("bob", "why")]
    assert ([mark.student.id for mark in counts.reviews], counts.not_final) == (["ann", "bob"], 3)
