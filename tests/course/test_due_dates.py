"""Due dates, extensions and the late policy, by `textcat grade` and by nbgrader."""

import shutil
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from author_tools import snapshot, succeeds
from class_tools import FULL, LESSON, configured, hand_in, make_course, marks_of, solved
from hypothesis import given
from hypothesis import strategies as st
from nbgrader.apps import NbGraderAPI
from typer.testing import CliRunner

from autograde.actions.grade import grade_course
from autograde.cli import app
from autograde.common.errors import CourseError
from autograde.common.times import read_deadline, stored
from autograde.course.folder import open_course
from autograde.course.gradebook import open_gradebook
from autograde.late import DAY, PerDay

DUE = "2027-02-05 17:00 Europe/Paris"  # 16:00 UTC
POLICY = 'c.AssignLatePenalties.plugin_class = "autograde.late.PerDay"\nc.PerDay.percent = 25\n'
HANDED_IN = {
    "punctual": "2027-02-05 16:00:00 UTC",
    "a-minute": "2027-02-05 16:01:00 UTC",
    "two-days": "2027-02-07 09:00:00 UTC",
    "excused": "2027-02-07 09:00:00 UTC",
}


def due(course, *options):
    return (
        CliRunner().invoke(app, ["due", str(course.root), *options], catch_exceptions=False).output
    )


def penalties(course):
    return {id: mark.late_penalty for id, mark in marks_of(course).items() if id in HANDED_IN}


def submit(course, student, timestamp):
    hand_in(course, student, {f"{LESSON}.ipynb": solved(), "timestamp.txt": timestamp.encode()})


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"))
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write(POLICY)
    course = open_course(course.root)
    with open_gradebook(course) as book:
        book.add_student("excused")
        book.add_student("by-button")
    due(course, "--lesson", "1", "--at", DUE)
    for student in ("Excused", "by-button"):
        due(course, "--lesson", "1", "--student", student, "--at", "2027-02-08 Europe/Paris")
    assert marks_of(course)["excused"].status == "missing"  # an extension is not a submission
    for student, timestamp in HANDED_IN.items():
        submit(course, student, timestamp)
    grade_course(course, jobs=1)
    return course


@pytest.fixture
def course(graded):
    due(graded, "--lesson", "1", "--at", DUE)
    return graded


def test_grading_honours_the_due_date_and_an_extension_granted_beforehand(course):
    assert penalties(course) == {"punctual": 0, "a-minute": 5.5, "two-days": 11, "excused": 0}
    assert marks_of(course)["two-days"].score == FULL - 11
    with open_gradebook(course) as book:  # nbgrader's own fields hold it all
        assert book.find_assignment(LESSON).duedate == datetime(2027, 2, 5, 16)
        assert book.find_submission(LESSON, "excused").duedate == datetime(2027, 2, 8, 22, 59, 59)


def test_formgraders_button_honours_them_too(course):
    submit(course, "by-button", "2027-02-09 09:00:00 UTC")  # 4 days late, or 1 with the extension
    opened = open_course(course.root)
    done = NbGraderAPI(opened.directory, config=opened.config).autograde(LESSON, "by-button")
    assert done["success"], done
    with open_gradebook(course) as book:
        assert book.find_submission(LESSON, "by-button").late_submission_penalty == 5.5


def test_changes_take_effect_without_a_regrade(course):
    extend = ["--lesson", "1", "--student", "two-days"]
    said = due(course, *extend, "--at", "2027-02-06 9:00 pm America/New_York")
    assert "01_entropy: due Fri 2027-02-05 11:00 EST" in said
    assert "two-days: extended to Sat 2027-02-06 21:00 EST" in said
    assert "Late work loses 25% of the earned marks" in said
    assert penalties(course)["two-days"] == 5.5
    due(course, *extend, "--clear")
    assert penalties(course)["two-days"] == 11
    due(course, "--lesson", "1", "--at", "2027-02-01 UTC")  # an extension keeps its own date
    assert penalties(course) == {"punctual": FULL, "a-minute": FULL, "two-days": FULL, "excused": 0}
    assert "no due date" in due(course, "--lesson", "1", "--clear")
    assert set(penalties(course).values()) == {0}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--lesson", "1", "--student", "excuesd", "--at", "2027-03-01 UTC"], "mean 'excused'"),
        (["--lesson", "1", "--student", "excused", "--at", "2027-02-01 UTC"], "no later than"),
        (["--at", DUE], "which lesson"),
        (["--lesson", "1", "--at", DUE, "--clear"], "not both"),
        (["--lesson", "1", "--at", "2027-03-01 17:00"], "no time zone"),
    ],
)
def test_a_bad_request_changes_nothing(course, options, message):
    before = due(course)
    with pytest.raises(CourseError, match=message):
        due(course, *options)
    assert due(course) == before


def test_reading_writes_nothing_and_still_gives_the_penalty_of_the_moment(course, tmp_path):
    with open_gradebook(course) as book:  # as Formgrader moves a due date
        book.update_or_create_assignment(LESSON, duedate=datetime(2027, 2, 4, 16))
    before = snapshot(course.root)
    assert penalties(course)["punctual"] == 5.5
    succeeds("export", course.root, "--to", "csv", "--output", tmp_path / "marks.csv")
    due(course)
    shutil.rmtree(course.cache / "written")  # which says that the export is ours to replace
    assert snapshot(course.root) == before


@pytest.mark.parametrize(
    ("setting", "told"),
    [
        ("c.TextcatLimits.cell_secs = 5", "cell_secs in nbgrader_config.py is not a setting"),
        ("c.TextcatLimits.cell_seconds = 0", "must be positive"),
        ("c.TextcatLimits.cell_seconds = 'long'", "expected a float"),
    ],
)
def test_a_faulty_limit_is_named(quiz, setting, told):
    with pytest.raises(CourseError, match=told):
        configured(quiz, setting)


def test_a_faulty_policy_is_named(course):
    opened = open_course(course.root)
    opened.config.PerDay.percent = 110
    with pytest.raises(CourseError, match="late policy .* 110"):
        marks_of(opened)


@pytest.mark.parametrize(
    "text",
    [
        "2027-07-05 17:00 Europe/Paris",
        " 2027/7/5 5:00 PM europe/paris ",
        "2027-07-05T17:00:00+02:00",
        "2027-07-05 11:00 -0400",
        "2027-07-05T15:00Z",
        "2027-07-06 00:00",
        "5 July 2027 5pm Europe/Rome",
        "Mon Jul  5 15:00:00 UTC 2027",
        "2027-07-05 16:00:00.000000 +0100",
        "2027-07-05 17:00 UTC+02:00",
    ],
)
def test_one_moment_however_it_is_written(text):
    assert stored(read_deadline(text, default_zone="Asia/Tokyo")) == datetime(2027, 7, 5, 15)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("05/02/2027 17:00 UTC", "year first"),
        ("July 2027 UTC", "only one way"),
        ("5 July 17:00 UTC", "only one way"),
        ("2027-07-05 17 UTC", "only one way"),
        ("2027-07-05 17:00 Etc/GMT+5", "not a time zone"),
        ("2027-07-05 17:00 PDT", "not a time zone"),
        ("2027-02-30 UTC", "not a time"),
        ("2027-02-05 17:00 pm UTC", "from 1 to 12"),
        ("2027-07-05 17:00 EST", "not a time zone"),
        ("2027-07-05 17:00 Paris", "such as Europe/Paris"),
        ("2027-03-28 02:30 Europe/Paris", "clocks change"),
        ("2027-10-31 02:30 Europe/Paris", "clocks change"),
    ],
)
def test_an_unclear_time_is_refused(text, message):
    with pytest.raises(CourseError, match=message):
        read_deadline(text)


@given(
    st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)),
    st.sampled_from(["Asia/Kathmandu", "America/St_Johns", "Australia/Lord_Howe"]),
)
def test_a_local_time_is_read_back_as_the_same_moment(utc, zone):
    utc = utc.replace(microsecond=0)
    local = utc.replace(tzinfo=ZoneInfo("UTC")).astimezone(ZoneInfo(zone))
    assert stored(read_deadline(local.isoformat())) == utc
    if (local - timedelta(hours=2)).utcoffset() == (local + timedelta(hours=2)).utcoffset():
        assert stored(read_deadline(f"{local:%Y-%m-%d %H:%M:%S} {zone}")) == utc


@given(st.integers(0, 100), st.integers(1, 20 * DAY), st.integers(0, DAY))
def test_later_is_never_better_and_grace_is_free(score, late, more):
    penalty = PerDay(grace_minutes=15).late_submission_penalty
    assert 0 <= penalty("s", score, late) <= penalty("s", score, late + more) <= score
    assert (penalty("s", score, 900), penalty("s", score, 901)) == (0, score / 10)
