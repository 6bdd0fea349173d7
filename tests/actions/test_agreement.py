"""The desk, the command line, exports, backups and students' dates all tell the same story."""

import csv
import json
import shutil
import time
from datetime import timedelta

import pytest
from author_tools import append
from class_tools import configured, run
from lms_tools import collect, moodle, saved, textcat
from quiz_tools import (
    DUE,
    FILE,
    QUIZ,
    collect_exchange,
    give_mark,
    moodle_download,
    put_in,
    quiz_marks,
    quiz_work,
    standing,
)

from autograde.actions.grade import grade_course
from autograde.actions.releasing import release_lesson
from autograde.actions.scheduling import set_due_date
from autograde.common import times
from autograde.common.errors import CourseError
from autograde.course.backups import backups
from autograde.course.folder import open_course
from autograde.desk.course_now import CourseNow
from autograde.desk.overview import progress_of
from autograde.hub.assignments import places
from autograde.hub.dates import publish_dates

OWLS = "student,group\nann,Owls\nbob,Owls\n"


def progress(course):
    return progress_of(course, CourseNow(course.root).lesson(QUIZ))


def test_the_desk_and_the_commands_count_alike(quiz, tmp_path):
    textcat("groups", quiz.root, "--lesson", QUIZ, "--sheet", saved(quiz, OWLS))
    for id, content in {
        "ann": quiz_work(quiz, text="Ours."),
        "cyd": b"{",
        "dee": quiz_work(quiz),
    }.items():
        put_in(quiz, id, content)
    assert "; 1 written answers to mark" in textcat("grade", quiz.root)
    counts = progress(quiz).now.counts
    assert (len(counts.to_mark), len(counts.reviews), counts.not_final) == (1, 1, 3)
    export = ["export", quiz.root, "--to", "csv", "--output", tmp_path / "marks.csv"]
    for command in (export, ["report", quiz.root]):
        assert "Marks that are not final: 3." in textcat(*command)


def test_every_member_sees_the_groups_extension(quiz, tmp_path):
    textcat("groups", quiz.root, "--lesson", QUIZ, "--sheet", saved(quiz, OWLS + "cyd,Larks\n"))
    said = textcat(
        "due", quiz.root, "--lesson", QUIZ, "--student", "bob", "--at", "2026-04-01 9:00 UTC"
    )
    assert "ann: extended to Wed 2026-04-01 09:00 UTC, with their group" in said
    exchange = tmp_path / "exchange"
    (exchange / "textcat" / "outbound" / QUIZ).mkdir(parents=True)
    places.personal(exchange).mkdir()
    for id in ("ann", "bob", "cyd"):
        places.key_file(exchange, id).write_text(f"key of {id}")
    publish_dates(configured(quiz, f"c.Exchange.root = {str(exchange)!r}"))
    for id, mark in quiz_marks(quiz).items():
        own = places.read_text(places.extensions_file(exchange / "textcat", f"key of {id}"))
        dates = json.loads((exchange / "textcat" / places.DATES).read_text())["due"]
        assert (dates | json.loads(own or "{}"))[QUIZ] == str(mark.due)
    assert quiz_marks(quiz)["ann"].due.month == 4


@pytest.mark.parametrize("place", ["private/texts.csv", "private/texts"])
def test_the_desk_notices_a_change_of_the_marking_texts(quiz, place):
    file = quiz.root / (place if place.endswith(".csv") else f"{place}/sport/1.txt")
    file.parent.mkdir(parents=True)
    file.write_text("one")
    quiz = configured(quiz, f"c.TextcatCourse.marking_texts = {{{QUIZ!r}: {place!r}}}")
    put_in(quiz, "ann", quiz_work(quiz))
    grade_course(quiz)
    desk = CourseNow(quiz.root)
    assert desk.lesson(QUIZ).counts.outdated == 0
    file.write_text("another")
    assert desk.lesson(QUIZ).counts.outdated == 1


def test_only_those_in_the_upload_are_returned_to_until_their_mark_changes(quiz, tmp_path):
    files, sheet = moodle_download({"ann": (quiz_work(quiz), DUE)})
    collect(quiz, files, "--sheet", saved(quiz, sheet), lesson=QUIZ)
    put_in(quiz, "bob", quiz_work(quiz))
    grade_course(quiz)
    textcat("report", quiz.root, "--lesson", QUIZ, "--to", "moodle", "--output", tmp_path / "f.zip")
    assert (progress(quiz).returned, progress(quiz).to_return) == (1, 1)
    give_mark(quiz, "ann", 1)
    assert (progress(quiz).returned, progress(quiz).to_return) == (0, 2)


def test_a_release_is_remembered_without_its_job(quiz):
    assert not progress(quiz).released
    release_lesson(quiz, QUIZ, lambda name, content: None)
    shutil.rmtree(quiz.cache)
    assert progress(quiz).released and not (quiz.private / "jobs").exists()


def test_the_latest_backup_holds_the_last_action_of_any_kind(quiz):
    about = [quiz.root, "--lesson", QUIZ]
    put_in(quiz, "ann", quiz_work(quiz, text="Ours."), "2026-03-03 10:00")
    actions = [
        lambda: grade_course(quiz),
        lambda: give_mark(quiz, "ann", 2, comment="Good."),
        lambda: textcat("roster", quiz.root, "--sheet", saved(quiz, "login\nann\nbob\n")),
        lambda: textcat("groups", *about, "--sheet", saved(quiz, OWLS)),
        lambda: textcat("due", *about, "--student", "bob", "--at", "2026-04-01 UTC"),
        lambda: textcat("adjust", *about, "--student", "bob", "--by", -1, "--reason", "Absent"),
        lambda: collect(quiz, {moodle("Cyd", 1, FILE): quiz_work(quiz)}, lesson=QUIZ),
        lambda: textcat("collect", quiz.root, "--undo"),
    ]
    for action in actions:
        before = quiz_marks(quiz)
        action()
        after = quiz_marks(quiz)
        (quiz.root / "gradebook.db").unlink()
        shutil.copy(backups(quiz)[-1], quiz.root / "gradebook.db")
        assert quiz_marks(quiz) == after != before
    assert standing(quiz) == {"ann": 10, "bob": 9}


@pytest.mark.parametrize("zone", ["Europe/Pariss", "EST", "GMT"])
def test_a_zone_is_read_in_one_way_everywhere(quiz, zone):
    append(quiz.root / "nbgrader_config.py", f"c.NbGraderAPI.timezone = {zone!r}")
    files = {moodle("Ann", 1, FILE): b""}
    uses = (
        lambda: open_course(quiz.root).zone,
        lambda: textcat("due", quiz.root),
        lambda: collect(quiz, files, lesson=QUIZ),
    )
    for use in uses:
        with pytest.raises(CourseError, match="not a time zone that reads in only one way"):
            use()


@pytest.mark.slow
def test_nbgraders_export_has_the_same_marks(quiz):
    put_in(quiz, "ann", quiz_work(quiz), "2026-03-03 10:00")
    put_in(quiz, "cyd", b"damaged")
    textcat(
        "groups",
        quiz.root,
        "--lesson",
        QUIZ,
        "--sheet",
        saved(quiz, "student,group\nann,A\nbob,A\n"),
    )
    grade_course(quiz)
    textcat("adjust", quiz.root, "--lesson", QUIZ, "--student", "bob", "--by", 1, "--reason", "Led")
    run("nbgrader", "export", cwd=quiz.root)
    rows = list(csv.DictReader((quiz.root / "grades.csv").read_text().splitlines()))
    assert {row["student_id"]: row["score"] for row in rows} == {"ann": "6", "bob": "7", "cyd": ""}
    assert (rows[0]["raw_score"], rows[0]["late_submission_penalty"]) == ("8", "2")


@pytest.mark.parametrize("settle", ["accept", "correct"])
def test_a_backdated_stamp_that_would_save_a_penalty_is_a_review(quiz, monkeypatch, settle):
    monkeypatch.setattr("autograde.hub.collect.SLACK", timedelta(0))
    collect_exchange(quiz, [("bob", quiz_work(quiz), DUE)])  # as after a restored backup
    stamp = times.now()
    set_due_date(quiz, QUIZ, stamp)
    time.sleep(0.05)  # the clock of files is coarse
    collect_exchange(quiz, [("ann", quiz_work(quiz), stamp)])
    grade_course(quiz)
    assert standing(quiz) == {"ann": "review", "bob": 8}
    if settle == "accept":
        textcat("attempts", quiz.root, "--lesson", QUIZ, "--student", "ann", "--count", 1)
    else:
        late = stamp + timedelta(hours=1)
        (quiz.path("submitted", "ann", QUIZ) / "timestamp.txt").write_text(f"{late} UTC")
    assert standing(quiz)["ann"] == (8 if settle == "accept" else 6)
