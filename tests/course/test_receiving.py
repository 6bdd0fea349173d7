"""Work comes in by any route, in any order, and none of it is lost or counted wrongly."""

import os
import shutil
from datetime import datetime, timedelta

import pytest
from author_tools import fails
from class_tools import attempts_of, codes, configured, groups_of, strays_of
from lms_tools import collect, files_in, moodle, saved, textcat, zipped
from quiz_tools import (
    DUE,
    FILE,
    QUIZ,
    RIGHT,
    WRONG,
    collect_exchange,
    give_mark,
    killed_at,
    moodle_download,
    put_in,
    quiz_marks,
    quiz_work,
    standing,
)

from autograde.actions import choosing_work
from autograde.actions.collecting import collect_download
from autograde.actions.grade import grade_course
from autograde.common import times
from autograde.lms import download
from autograde.lms.reading_download import CollectOptions

EARLY, ON_TIME, LATE = DUE - timedelta(days=7), DUE - timedelta(hours=2), DUE + timedelta(hours=2)


def graded(course):
    grade_course(course)
    return standing(course)


def from_moodle(course, *options, lesson_key=10, **rows):
    files, sheet = moodle_download(rows, lesson_key)
    sheet = saved(course, sheet)
    return collect(course, files, "--sheet", sheet, "--timezone", "UTC", *options, lesson=QUIZ)


def shown(course, student="ann"):
    return (course.path("submitted", student, QUIZ) / FILE).read_bytes()


def count(course, number, student="ann"):
    return textcat(
        "attempts", course.root, "--lesson", QUIZ, "--student", student, "--count", number
    )


# ---- Work that was put in by hand


@pytest.mark.parametrize("keeps_the_receipt", [False, True])
def test_a_collect_never_replaces_work_that_may_be_newer_without_asking(quiz, keeps_the_receipt):
    first, blank = (
        ("ann", quiz_work(quiz, "x = 0"), EARLY),
        ("ann", quiz_work(quiz, WRONG), ON_TIME),
    )
    collect_exchange(quiz, [first])
    put_in(quiz, "ann", quiz_work(quiz), EARLY if keeps_the_receipt else None)  # sent by email
    collect_exchange(quiz, [first, blank])
    assert graded(quiz) == {"ann": "review"} and shown(quiz) == quiz_work(quiz)
    assert codes(quiz_marks(quiz)["ann"].reasons) == ["order_unclear"]
    assert "2. Put in by hand" in count(quiz, 2)
    collect_exchange(quiz, [first, blank])
    assert graded(quiz) == {"ann": 8}


def test_work_that_is_handed_in_after_a_repair_replaces_it(quiz):
    put_in(quiz, "ann", quiz_work(quiz, WRONG))
    grade_course(quiz)
    textcat("due", quiz.root, "--lesson", QUIZ, "--clear")
    collect_exchange(quiz, [("ann", quiz_work(quiz), times.now())])
    assert graded(quiz) == {"ann": 8}
    assert list(files_in(quiz.root / "superseded").values()) == [quiz_work(quiz, WRONG)]


def test_an_older_folder_that_is_copied_over_a_newer_one_is_asked_about(quiz):
    from_moodle(quiz, ann=(quiz_work(quiz), ON_TIME))
    put_in(quiz, "ann", quiz_work(quiz, WRONG), EARLY)
    assert graded(quiz) == {"ann": "review"}
    count(quiz, 1)
    assert graded(quiz) == {"ann": 8} and shown(quiz) == quiz_work(quiz)


def test_a_corrected_time_does_not_hand_the_mark_to_an_earlier_attempt(quiz):
    from_moodle(quiz, ann=(quiz_work(quiz, WRONG), ON_TIME))
    from_moodle(quiz, ann=(quiz_work(quiz), LATE))
    assert graded(quiz) == {"ann": 6}
    (quiz.path("submitted", "ann", QUIZ) / "timestamp.txt").write_text(f"{EARLY} UTC")
    assert standing(quiz) == {"ann": 8}
    from_moodle(quiz, ann=(quiz_work(quiz), LATE))
    assert graded(quiz) == {"ann": 8}


def test_work_that_is_put_back_brings_its_earlier_attempts_and_other_work_does_not(quiz, tmp_path):
    for time in (ON_TIME, LATE):
        put_in(quiz, "ann", quiz_work(quiz), time)
        assert graded(quiz) == {"ann": 8}
    (quiz.root / "submitted").rename(tmp_path / "away")
    assert graded(quiz) == {"ann": "missing"}
    (tmp_path / "away").rename(quiz.root / "submitted")
    assert standing(quiz) == graded(quiz) == {"ann": 8}
    shutil.rmtree(quiz.root / "submitted")
    grade_course(quiz)
    put_in(quiz, "ann", quiz_work(quiz, saved=1), LATE + timedelta(hours=1))
    assert graded(quiz) == {"ann": 6} and len(attempts_of(quiz, "ann", QUIZ)) == 3


@pytest.mark.parametrize("place", ["Quiz (1)/", ""])
@pytest.mark.parametrize("own_time", [False, True])
def test_misplaced_work_that_is_moved_in_stays_late(quiz, place, own_time):
    if not own_time:
        put_in(quiz, "ann", quiz_work(quiz, WRONG), LATE)
    folder = quiz.root / "submitted" / "ann" / place
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "quiz.ipynb" if not place else folder / FILE).write_bytes(quiz_work(quiz))
    if own_time:
        (folder / "timestamp.txt").write_text(f"{LATE} UTC")
    [stray] = [each for each in strays_of(quiz) if each.lessons]
    choosing_work.take_in_stray(quiz, stray.path, quiz.catalogue().find(QUIZ))
    if not (place or own_time):  # it joined the file that was there
        choosing_work.keep_one_notebook(quiz, quiz.lessons()[0], "ann", "quiz.ipynb", "")
    assert graded(quiz) == {"ann": 6} and strays_of(quiz) == []


def test_a_notebook_chosen_from_a_zip_keeps_its_helpers_and_its_time(quiz):
    inside = {"a/one.ipynb": quiz_work(quiz, "from mine import x"), "a/mine.py": b"x = 1"}
    inside |= {"a/two.ipynb": quiz_work(quiz, WRONG), "../../../out.txt": b""}
    folder = put_in(quiz, "ann", b"", LATE)
    (folder / FILE).rename(folder / "all.zip").write_bytes(zipped(inside))
    assert graded(quiz) == {"ann": "review"}
    choosing_work.keep_one_notebook(quiz, quiz.lessons()[0], "ann", "all.zip/a/one.ipynb", "")
    assert graded(quiz) == {"ann": 6} and not list(quiz.root.parent.rglob("out.txt"))


# ---- The order of attempts


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (1, 2, 0), (2, 1, 0, 2, 0)])
def test_the_order_of_collecting_does_not_matter(quiz, order):
    sent = [(quiz_work(quiz, "x = 0"), EARLY), (quiz_work(quiz, WRONG), EARLY + timedelta(hours=1))]
    sent.append((quiz_work(quiz), ON_TIME))
    for place in order:
        if place == 1:
            collect_exchange(quiz, [("ann", *sent[place])])
        else:
            from_moodle(quiz, ann=sent[place])
    assert graded(quiz) == {"ann": 8} and len(attempts_of(quiz, "ann", QUIZ)) == 3


def test_going_back_to_earlier_work_is_a_new_attempt(quiz):
    for hour, answer in enumerate((RIGHT, WRONG, RIGHT)):
        from_moodle(quiz, ann=(quiz_work(quiz, answer), EARLY + timedelta(hours=hour)))
    assert graded(quiz) == {"ann": 8}


def test_an_old_download_with_a_new_sheet_is_asked_about(quiz):
    from_moodle(quiz, ann=(quiz_work(quiz), ON_TIME))
    assert "1 in doubt" in from_moodle(quiz, ann=(quiz_work(quiz, WRONG), ON_TIME))
    assert graded(quiz) == {"ann": "review"}


def test_with_no_times_a_download_that_was_made_earlier_is_asked_about(quiz):
    collect(quiz, {moodle("Ann", 1, FILE): quiz_work(quiz)}, lesson=QUIZ)
    older = saved(quiz, zipped({moodle("Ann", 1, FILE): quiz_work(quiz, WRONG)}), "older.zip")
    os.utime(older, (DUE.timestamp(), DUE.timestamp()))
    assert "1 in doubt" in textcat("collect", quiz.root, older, "--lesson", QUIZ)


def test_the_courses_zone_is_the_lmss_unless_another_is_given(quiz):
    quiz = configured(quiz, 'c.NbGraderAPI.timezone = "America/New_York"')
    collect(quiz, {f"Q_ann_attempt_2026-03-02-09-00-00_{FILE}": quiz_work(quiz)}, lesson=QUIZ)
    assert attempts_of(quiz, "ann", QUIZ)[0].time == datetime(2026, 3, 2, 14)


def test_submitted_shows_the_attempt_that_counts(quiz):
    quiz = configured(quiz, 'c.TextcatCourse.late_attempts = "best"')
    collect_exchange(
        quiz, [("ann", quiz_work(quiz), ON_TIME), ("ann", quiz_work(quiz, WRONG), LATE)]
    )
    assert graded(quiz) == {"ann": 8} and shown(quiz) == quiz_work(quiz)
    shutil.rmtree(quiz.cache)
    assert standing(quiz) == {"ann": 8}


def test_before_the_due_date_means_the_groups_due_date(quiz):
    textcat(
        "groups", quiz.root, "--lesson", QUIZ, "--sheet", saved(quiz, "id,team\nann,A\nbob,A\n")
    )
    textcat("due", quiz.root, "--lesson", QUIZ, "--student", "bob", "--at", "2026-03-09 UTC")
    sent = [("ann", quiz_work(quiz, WRONG), ON_TIME), ("ann", quiz_work(quiz), LATE)]
    collect_exchange(quiz, sent, before_duedate=True)
    assert graded(quiz) == {"ann": 8, "bob": 8}


# ---- Undoing, and refusing


def test_undoing_a_collect_takes_back_all_that_it_did(quiz):
    from_moodle(quiz, ann=(quiz_work(quiz, text="Mine."), ON_TIME), bob=None)
    grade_course(quiz)
    give_mark(quiz, "ann", 2)
    before = quiz_marks(quiz)
    status = "Submitted for grading - Extension granted until: 2026-04-01 12:00"
    sheet = "Identifier,Full name,Email address,Status,Group,Grade,Last modified (submission)\n"
    for key, id in enumerate(("ann", "bob", "zed"), 31):
        sheet += f"Participant {key},Simulated {id},{id}@example.org,{status},Owls,,{LATE}\n"
    files = {moodle("Owls", 7, FILE): quiz_work(quiz, WRONG, "Another class's.")}
    collect(quiz, files, "--sheet", saved(quiz, sheet), "--timezone", "Asia/Tokyo", lesson=QUIZ)
    assert graded(quiz) == dict.fromkeys(("ann", "bob", "zed"), "review")
    assert "1 attempt withdrawn" in textcat("collect", quiz.root, "--undo")
    grade_course(quiz)
    assert quiz_marks(quiz) == before and groups_of(quiz, QUIZ) == {}
    assert [each.state for each in attempts_of(quiz, "ann", QUIZ)] == ["active", "withdrawn"]
    textcat("collect", quiz.root, "--undo")
    assert graded(quiz) == {} and "no collect to undo" in fails("collect", quiz.root, "--undo")


def test_a_collect_that_brought_nothing_is_not_the_one_that_is_undone(quiz):
    for _ in range(3):
        from_moodle(quiz, ann=(quiz_work(quiz), ON_TIME))
    assert "1 attempt withdrawn" in textcat("collect", quiz.root, "--undo")
    assert "1 new" in from_moodle(quiz, ann=(quiz_work(quiz), ON_TIME))
    assert graded(quiz) == {"ann": 8}


@pytest.mark.parametrize("name", ["rivers.ipynb", "Untitled.ipynb", FILE])
def test_another_lessons_download_is_refused_whatever_its_files_are_called(quiz, name):
    textcat("new", quiz.root, "rivers")
    other = (quiz.root / "release" / "rivers" / "rivers.ipynb").read_bytes()
    files = {moodle(f"S {key}", key, name): other for key in (1, 2, 3)}
    archive = saved(quiz, zipped(files | {moodle("S 4", 4, FILE): quiz_work(quiz)}), "all.zip")
    assert "give --lesson rivers" in fails("collect", quiz.root, archive, "--lesson", QUIZ)
    assert "4 new" in textcat("collect", quiz.root, archive, "--lesson", "rivers")


def test_too_many_files_are_held_without_being_read(quiz, monkeypatch):
    files = {moodle("Ann", 1, f"corpus/{number}.txt"): b"text" for number in range(1001)}
    files |= {moodle(name, key, FILE): quiz_work(quiz) for key, name in ((1, "Ann"), (2, "Bob"))}
    read, unzip = [], download._unzip
    monkeypatch.setattr(download, "_unzip", lambda *how: read.append(how[1]) or unzip(*how))
    collect(quiz, files, lesson=QUIZ)
    assert all(entry.filename.endswith(FILE) for entry in read)
    assert graded(quiz) == {"ann": "review", "bob": 8}
    assert codes(quiz_marks(quiz)["ann"].reasons) == ["too_many_files"]
    collect(configured(quiz, "c.TextcatLimits.files = 2000"), files, lesson=QUIZ)
    assert graded(configured(quiz))["ann"] == 8


def test_a_collect_that_is_killed_at_any_step_loses_nothing(quiz, tmp_path):
    from_moodle(quiz, ann=(quiz_work(quiz, WRONG), EARLY), bob=(quiz_work(quiz), EARLY))
    grade_course(quiz)
    files, sheet = moodle_download({"ann": (quiz_work(quiz), ON_TIME), "bob": None})
    archive, options = saved(quiz, zipped(files), "all.zip"), CollectOptions(saved(quiz, sheet))
    start, step = shutil.copytree(quiz.root, tmp_path / "start"), 0
    while killed_at(step := step + 1, lambda: collect_download(quiz, archive, QUIZ, options)):
        assert standing(quiz) in ({"ann": 5, "bob": 8}, {"ann": "ungraded", "bob": 8})
        collect_download(quiz, archive, QUIZ, options)
        assert graded(quiz) == {"ann": 8, "bob": 8} and shown(quiz) == quiz_work(quiz)
        assert len(attempts_of(quiz, "ann", QUIZ)) == 2
        shutil.rmtree(quiz.root)
        shutil.copytree(start, quiz.root)
    assert step > 8
