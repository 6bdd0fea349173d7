"""When work came in, and which attempt counts."""

import copy
import shutil
from datetime import datetime

import pytest
from class_tools import FULL, LESSON, cell, configured, hand_in, marks_of, solved
from grading_cases import NAME, NATURAL_LOG, WITHOUT_ENTROPY, blank, unwritten

from autograde.actions.grade import grade_course
from autograde.actions.scheduling import set_due_date, set_extension
from autograde.hub.collect import Collect
from autograde.reports.rendering import duration

ON_TIME, LATE = "2026-03-02 11:00:00 UTC", "2026-03-02 13:00:00 UTC"
BEST = 'c.TextcatCourse.late_attempts = "best"'


@pytest.fixture
def course(empty_course):
    set_due_date(empty_course, LESSON, datetime(2026, 3, 2, 12))
    policy = 'c.AssignLatePenalties.plugin_class = "autograde.late.PerDay"'
    return configured(empty_course, policy, "c.PerDay.percent = 50")


def send(course, notebook, time, name=NAME):
    shutil.rmtree(course.path("submitted", "s1", LESSON), ignore_errors=True)
    hand_in(course, "s1", {name: notebook, "timestamp.txt": time.encode()})
    grade_course(course)
    return marks_of(course)["s1"]


@pytest.mark.parametrize(
    ("time", "score"),
    [
        ("2026-03-02 12:30:00 +0100", FULL),
        ("2026-03-02T12:30:00+01:00", FULL),
        ("2026-03-02 11:30:00 -0500", FULL / 2),
        ("Mon Mar 2 11:30:00 2026 -0500", FULL / 2),
        ("2026-03-02 04:30:00 PDT", None),
        ("2026-03-02 06:30:00 EST", None),
        ("02/03/2026 11:00", None),
    ],
)
def test_a_time_is_honoured_or_refused(course, time, score):
    assert send(course, solved(), time).score == score


def test_the_same_work_keeps_its_first_time_though_saved_again_and_renamed(course):
    send(course, solved(), ON_TIME)
    again = copy.deepcopy(solved())
    cell(again, "entropy-answer")["execution_count"] = 7
    mark = send(course, again, LATE, "mine (1).ipynb")
    assert (mark.score, mark.seconds_late) == (FULL, 0)
    assert "keeps its first time, Mon 2026-03-02 11:00 UTC" in str(mark.notes[0])


def test_editing_only_the_time_is_a_correction_that_needs_no_regrading(course):
    send(course, solved(), ON_TIME)
    hand_in(course, "s1", {"timestamp.txt": LATE.encode()})
    assert marks_of(course)["s1"].score == FULL / 2
    grade_course(course)
    assert (marks_of(course)["s1"].score, marks_of(course)["s1"].remarks) == (FULL / 2, [])


def test_by_default_the_latest_counts_and_the_note_says_so(course):
    send(course, solved(entropy=NATURAL_LOG), ON_TIME)
    mark = send(course, solved(), LATE)
    assert mark.score == FULL / 2
    assert str(mark.remarks[0]).startswith(
        "What counts is the late attempt of Mon 2026-03-02 13:00"
    )
    course = configured(course, BEST)
    assert marks_of(course)["s1"].status == "review"
    grade_course(course)
    mark = marks_of(course)["s1"]
    assert mark.score == WITHOUT_ENTROPY
    assert str(mark.remarks[0]).startswith("What counts is the one that was on time")
    assert grade_course(course).graded == 0


def test_a_better_late_attempt_counts(course):
    course = configured(course, BEST)
    send(course, blank(), ON_TIME)
    assert send(course, unwritten(), LATE).score == FULL / 2


def test_an_extension_lets_the_latest_count_again(course):
    course = configured(course, BEST)
    send(course, solved(entropy=NATURAL_LOG), ON_TIME)
    send(course, solved(), LATE)
    set_extension(course, LESSON, "s1", datetime(2026, 3, 3))
    assert marks_of(course)["s1"].status == "review"
    grade_course(course)
    assert (marks_of(course)["s1"].score, marks_of(course)["s1"].remarks) == (FULL, [])


def test_an_attempt_that_did_not_count_can_come_to(course):
    course = configured(course, BEST)
    send(course, solved(entropy=NATURAL_LOG), ON_TIME)
    send(course, solved(), LATE)
    set_extension(course, LESSON, "s1", datetime(2026, 3, 3))
    assert send(course, blank(), "2026-03-05 12:00 UTC").score == FULL


def test_the_hubs_collect_keeps_an_attempt_that_was_never_graded(course, tmp_path):
    course.config.Exchange.root = str(tmp_path / "exchange")
    course.directory.assignment_id = LESSON
    for time in (ON_TIME, LATE):
        files = {NAME: solved(), "timestamp.txt": time.encode(), "submission_secret.txt": b"s"}
        place = tmp_path / "exchange" / "textcat" / "inbound" / f"s1+{LESSON}+{time}+x"
        place.parent.mkdir(parents=True, exist_ok=True)
        hand_in(course, "s1", files).rename(place)
    Collect(coursedir=course.directory, config=course.config, check_owner=False).start()
    grade_course(course)
    assert marks_of(course)["s1"].score == FULL


@pytest.mark.parametrize(
    ("minutes", "shown"),
    [(24 * 60, "1 day"), (24.5 * 60, "1 day 30 minutes"), (24 * 60 + 0.1, "1 day 1 minute")],
)
def test_lateness_is_shown_as_it_is_charged(minutes, shown):
    assert duration(minutes * 60) == shown
