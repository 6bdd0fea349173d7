"""`textcat collect`. Nothing is graded here, so a few bytes stand in for each notebook."""

import shutil
import stat
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import pytest
from class_tools import LESSON, attempts_of, hand_in, make_course
from hypothesis import given
from hypothesis import strategies as st
from lms_tools import attempt, collect, files_in, handed_in_at, moodle, saved, textcat, work, zipped
from nbgrader.api import Gradebook

from autograde.common.errors import CourseError
from autograde.common.times import read_time
from autograde.course.folder import open_course
from autograde.course.work.submitted import submitted_folders
from autograde.lms import download, uploads

SECOND = "02_decision_trees"
WORKSHEET = 'Identifier,"Full name","Email address",Grade,"Last modified (submission)"\n'


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("lms") / "course", submission_mb=1)
    course.master_path(SECOND).parent.mkdir()
    course.master_path(SECOND).touch()
    with Gradebook(course.directory.db_url) as book:
        book.update_or_create_assignment(LESSON, duedate="2026-03-02 12:00:00 UTC")
    return course


@pytest.fixture
def course(template, tmp_path):
    return open_course(shutil.copytree(template.root, tmp_path / "course"))


def fingerprints(course):
    return [each.stamps(course.limits) for each in submitted_folders(course, LESSON).values()]


def enrol(course, **students):
    with Gradebook(course.directory.db_url) as book:
        for id, details in students.items():
            book.add_student(id, **details)


def test_canvas_names(course):
    said = collect(
        course,
        {
            "hw_1_2026_all/nu\u0301n\u0303ezjose\u0301_11_901_01_entropy-1.ipynb": b"a",
            "leesam_LATE_12_902_my_2_3_work.ipynb": b"b",
            "leesam_LATE_12_903_helper.py": b"c",
            "leesam_13_text.html": b"d",
            "LATE_anon_aB3de_904_x.ipynb": b"e",
            "__MACOSX/._leesam_13_text.html": b"",
            ".DS_Store": b"",
            "stray.ipynb": b"f",
        },
    )
    assert work(course) == {
        "nunezjose-11": {"01_entropy-1.ipynb": b"a"},
        "leesam-12": {"my_2_3_work.ipynb": b"b", "helper.py": b"c"},
        "leesam-13": {"text.html": b"d"},
        "anon_ab3de": {"x.ipynb": b"e"},
    }
    assert "Not placed:\n  stray.ipynb: its name doesn't say whose it is\n\n" in said
    assert "late policy:\n  anon_ab3de\n  leesam-12\n" in said
    assert "No notebook in the latest attempt:\n  leesam-13\n" in said
    assert set(handed_in_at(course).values()) == {None}


def test_moodle_names(course):
    collect(
        course,
        {
            "José Núñez_1_assignsubmission_file/week_1_2_x/a.ipynb": b"a",
            "José Núñez_1_assignsubmission_file/.ipynb_checkpoints/a.ipynb": b"old",
            "José Núñez_1_assignsubmission_onlinetext/onlinetext.html": b"t",
            "all\\Sam Lee_2_assignsubmission_file_\\b.ipynb": b"b",
            "王 芳_3_assignsubmission_file_c_d.ipynb": b"c",
        },
    )
    assert work(course) == {
        "jose-nunez": {"week_1_2_x/a.ipynb": b"a", "onlinetext.html": b"t"},
        "sam-lee": {"b.ipynb": b"b"},
        "王-芳": {"c_d.ipynb": b"c"},
    }


def test_accents_in_a_zip_that_does_not_flag_them(course):
    content = zipped({moodle("Josxx", 1): b"a"}).replace(b"Josxx", "José".encode())
    collect(course, content)
    assert list(work(course)) == ["jose"]


@pytest.mark.parametrize("evidence", ["receipt", "gradebook", "sheet"])
def test_blackboard_usernames_with_underscores(course, evidence):
    files = {attempt(user, "01-09", "a.ipynb"): b"a" for user in ("s_1", "s_2")}
    options = ["--sheet", saved(course, "Username\ns_1\n")] if evidence == "sheet" else []
    if evidence == "receipt":
        files[attempt("s_1", "01-09")] = b"Name: Sam Lee (s_1)\r\nAssignment: Lab_1\r\n"
    if evidence == "gradebook":
        enrol(course, s_2={})
    collect(course, files, *options)
    assert list(work(course)) == ["s_1", "s_2"]


def test_two_assignments_in_one_download_are_refused(course):
    files = {attempt("mk", "01-09", assignment=name): b"Name: M (mk)" for name in ("A", "B")}
    with pytest.raises(CourseError, match="several assignments: 'A', 'B'"):
        collect(course, files)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("mk_1_10_a.ipynb", "mk_1_11_a-1.ipynb"),
        (moodle("M K", 1), moodle("M K", 1)),
        (attempt("mk", "01-09", "a.ipynb"), attempt("mk", "01-10", "a.ipynb")),
    ],
)
def test_repeats_change_nothing_and_no_attempt_is_lost(course, first, second):
    assert "1 new" in collect(course, {first: b"first"})
    before = fingerprints(course)
    assert "1 unchanged" in collect(course, {first: b"first"})
    assert fingerprints(course) == before
    assert "1 replaced" in collect(course, {second: b"second"})
    before = fingerprints(course)
    has_order = first != second  # with no sheet, Moodle's files have no time or number
    assert ("1 older" if has_order else "1 in doubt") in collect(course, {first: b"first"})
    assert fingerprints(course) == before
    [(student, files)] = work(course).items()
    assert list(files.values()) == [b"second"]
    assert files_in(course.root / "superseded") == {f"{student}/{LESSON}/1/a.ipynb": b"first"}
    shutil.rmtree(course.path("submitted", student, LESSON))  # as the message advises
    collect(course, {first: b"first"})
    assert work(course) == {student: {"a.ipynb": b"first"}}


def test_the_last_of_several_attempts_is_placed(course):
    files = {attempt("mk", f"0{day}-09", "a.ipynb"): b"%d" % day for day in (3, 1, 2)}
    for grade in (b"Needs Grading", b"26"):  # a receipt changes once the mark is uploaded
        collect(course, files | {attempt("mk", "03-09"): b"Name: M (mk)\nGrade: " + grade})
        assert work(course)["mk"]["a.ipynb"] == b"3"
        kept = [each.files(course.limits)["a.ipynb"] for each in attempts_of(course, "mk")]
        assert kept == [b"1", b"2", b"3"]


def test_work_from_elsewhere_is_kept_and_an_instructors_repair_stays(course):
    folder = hand_in(course, "mk", b"by hand")
    files = {attempt("MK", "01-09", name): b"x" for name in ("a.ipynb", "b.ipynb")}
    assert "1 in doubt" in collect(course, files, "--timezone", "UTC")
    textcat("attempts", course.root, "--lesson", 1, "--student", "mk", "--count", 2)
    assert list(files_in(course.root / "superseded").values()) == [b"by hand"]
    (folder / "b.ipynb").unlink()
    (folder / "timestamp.txt").write_text("2026-01-01 00:00:00 UTC")
    assert "1 unchanged" in collect(course, files)
    assert files_in(folder) == {"a.ipynb": b"x", "timestamp.txt": b"2026-01-01 00:00:00 UTC"}


def test_a_run_cut_short_is_finished_by_the_next(course, monkeypatch):
    collect(course, {"mk_1_10_a.ipynb": b"first"})
    move = shutil.move

    def fail_after_setting_aside(source, target):
        move(source, target)
        if "superseded" in str(target):
            raise SystemError("killed")

    with monkeypatch.context() as patch, pytest.raises(SystemError):
        patch.setattr(shutil, "move", fail_after_setting_aside)
        collect(course, {"mk_1_11_a.ipynb": b"second"})
    collect(course, {"mk_1_11_a.ipynb": b"second"})
    assert work(course) == {"mk-1": {"a.ipynb": b"second"}}
    assert list(files_in(course.root / "superseded").values()) == [b"first"]


def test_an_unpacked_download_and_a_students_own_zip(course, tmp_path):
    (folder := tmp_path / "submissions").mkdir()
    (folder / "a_1_10_work.zip").write_bytes(zipped({"x/a.ipynb": b"a", "__MACOSX/x": b""}))
    (folder / "b_2_11_work.zip").write_bytes(unsafe := zipped({"../b.ipynb": b"b"}))
    (folder / "c_3_12_work.zip").write_bytes(big := zipped({"c.ipynb": bytes(2**21)}))
    (folder / "d_4_13_d.ipynb").symlink_to(course.master_path(LESSON))
    said = textcat("collect", course.root, folder, "--lesson", LESSON)
    assert work(course) == {
        "a-1": {"work/x/a.ipynb": b"a"},
        "b-2": {"work.zip": unsafe},
        "c-3": {"work.zip": big},
    }
    assert "too big:\n  b_2_11_work.zip\n  c_3_12_work.zip" in said
    assert "d.ipynb could not be collected: it is a link" in said


def test_one_students_bad_file_stops_nobody_else(course):
    link, plain = zipfile.ZipInfo("b_2_11_b.ipynb"), zipfile.ZipInfo("d_4_13_d.ipynb")
    link.external_attr = stat.S_IFLNK << 16
    files = {"a_1_10_a.ipynb": b"a", link: b"x", "c_3_12_c.ipynb": bytes(2**21), plain: b"intact"}
    said = collect(course, zipped(files).replace(b"intact", b"broken"))
    assert list(work(course)) == ["a-1"]
    for cause in ("collected: it is a link", "the limit is 1 MB", "collected: it is damaged"):
        assert cause in said
    assert [len(attempts_of(course, id)) for id in ("b-2", "c-3", "d-4")] == [1, 1, 1]


def test_a_file_or_folder_that_is_barred_stops_nobody_else(course, tmp_path, monkeypatch):
    (folder := tmp_path / "submissions").mkdir()
    for name in ("a_1_10_a.ipynb", "b_2_11_barred.ipynb", "c_3_12_c.ipynb"):
        (folder / name).write_bytes(b"x")
    (course.root / "submitted").mkdir(exist_ok=True)
    (course.root / "submitted" / "c-3").touch()
    read = Path.read_bytes

    def refuse(path):  # chmod would not stop root
        if "barred.ipynb" in path.name:
            raise PermissionError(13, "Permission denied")
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", refuse)
    said = textcat("collect", course.root, folder, "--lesson", LESSON)
    assert list(work(course)) == ["a-1"]
    assert "barred.ipynb could not be collected: it can't be read (Permission denied)" in said
    assert "could not be put in submitted/:\n  c-3: " in said


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a_1_1_a.ipynb": b"", moodle("A", 1, "../../x"): b""}, "leaves its folder"),
        ({"..\\a_1_1_a.ipynb": b""}, "leaves its folder"),
        ({"/a_1_1_a.ipynb": b""}, "leaves its folder"),
        ({"C:\\a_1_1_a.ipynb": b""}, "leaves its folder"),
        ({"a_1_1_a.ipynb": bytes(2**22)}, "the limit is 3 MB"),
        ({f"a_1_{n}_a.ipynb": b"" for n in range(6)}, "more than 5 files"),
        (b"<html>Log in</html>", "not a zip archive"),
        ({"notes.txt": b""}, "No file .* 'notes.txt'"),
        ({f"a_{n}_1_{SECOND}.ipynb": b"" for n in range(3)}, f"give --lesson {SECOND}"),
    ],
)
def test_a_bad_download_is_refused_and_changes_nothing(course, monkeypatch, files, message):
    monkeypatch.setattr(download, "MAX_MB", 3)
    monkeypatch.setattr(download, "MAX_FILES", 5)
    before = files_in(course.root).keys()
    with pytest.raises(CourseError, match=message):
        collect(course, files)
    assert files_in(course.root).keys() - before <= {".textcat/lock"}


def test_it_does_not_write_while_a_grader_does(course):
    with course.locked(), ThreadPoolExecutor(1) as other:
        collecting = other.submit(collect, course, {"a_1_1_a.ipynb": b""})
        with pytest.raises(CourseError, match="Another grader"):
            collecting.result()


@given(st.lists(st.text("aA./: é\0", min_size=1, max_size=6) | st.just("timestamp.txt")))
def test_any_names_can_be_stored_side_by_side(tmp_path_factory, names):
    folder, files = tmp_path_factory.mktemp("names"), {}
    free = uploads.FreeNames()
    for number, name in enumerate(names):
        files[free.take(name)] = b"%d" % number
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    assert files_in(folder) == files
    assert len({name.lower() for name in files} - {"timestamp.txt"}) == len(names)


def test_people_become_the_students_that_the_gradebook_knows(course):
    enrol(
        course,
        by_id={"lms_user_id": "1"},
        by_login={},
        by_email={"email": "E@uni.example"},
        mailbox={},
        by_name={"first_name": "José", "last_name": "Núñez"},
        other={"email": "other@elsewhere.example"},
    )
    logins = ["x", "BY_LOGIN", "e@uni.example", "mailbox@uni.example", "", "other@uni.example", "N"]
    rows = (f'"Núñez, José{"" if n == 5 else n}",{n},{x},A\n' for n, x in enumerate(logins, 1))
    sheet = saved(course, "Student,ID,SIS Login ID,Section\n" + "".join(rows))
    said = collect(course, {f"p_{n}_1_a.ipynb": b"%d" % n for n in range(1, 9)}, "--sheet", sheet)
    ids = {int(files["a.ipynb"]): student for student, files in work(course).items()}
    assert [ids[n] for n in range(1, 9)] == [
        *("by_id", "by_login", "by_email", "mailbox", "by_name"),
        *("other@uni.example", "n", "p-8"),
    ]
    assert "check these:\n  Núñez, José (5): by_name\n" in said
    assert "not in the sheet:\n  p (8)\n" in said


def test_moodle_students_keep_their_ids_though_participant_ids_change(course):
    def lesson(id, keys):
        people = list(zip(keys, ("Sam Lee", "Sam Lee", "Jo Ng"), ("sl1", "sl2", "jn")))
        rows = (f"Participant {key},{name},{box}@uni.example,,-\n" for key, name, box in people)
        files = {moodle(name, key): box.encode() for key, name, box in people}
        collect(course, files, "--sheet", saved(course, WORKSHEET + "".join(rows)), lesson=id)
        return {student: files["a.ipynb"] for student, files in work(course, id).items()}

    expected = {"sl1": b"sl1", "sl2": b"sl2", "jn": b"jn"}
    assert lesson(LESSON, (1, 2, 3)) == lesson(SECOND, (3, 1, 2)) == expected


def test_namesakes_are_never_merged(course):
    assert "Namesakes" in collect(course, {moodle("Sam Lee", key): b"" for key in (1, 2)})
    collect(course, {moodle("Jo Ng", 3): b""})
    collect(course, {moodle("Jo Ng", 4): b""})
    collect(course, {moodle("Sam Lee", 9): b""}, lesson=SECOND)
    assert list(work(course)) == ["jo-ng", "jo-ng-4", "sam-lee-1", "sam-lee-2"]
    assert list(work(course, SECOND)) == ["sam-lee-9"]


def test_a_time_needs_its_zone_which_is_then_remembered(course):
    files = {attempt("early", "01-09", "a.ipynb"): b"", attempt("close", "02-08", "a.ipynb"): b""}
    files[attempt("close", "02-08", "timestamp.txt")] = b"2020-01-01"
    assert "--timezone:\n  close: 2026-03-02 08:00:00\n\n" in collect(course, files)
    assert handed_in_at(course) == {"early": None, "close": None}
    with pytest.raises(CourseError, match="'Eastern' is not a time zone"):
        collect(course, files, "--timezone", "Eastern")
    collect(course, files, "--timezone", "America/New_York")
    collect(course, {attempt("summer", "20-08", "a.ipynb"): b""})
    assert handed_in_at(course) == {
        "early": datetime(2026, 3, 1, 14),
        "close": datetime(2026, 3, 2, 13),
        "summer": datetime(2026, 3, 20, 12),
    }


def test_moodle_times_come_from_the_worksheet(course):
    files = {moodle("A", 1): b"", moodle("B", 2): b""}
    assert "The download has no times" in collect(course, files)
    rows = 'Participant 1,A,,,"Monday, 2 March 2026, 1:05 PM"\nParticipant 2,B,,,02/03/2026 13:05\n'
    sheet = saved(course, WORKSHEET + rows)
    said = collect(course, files, "--sheet", sheet, "--timezone", "Europe/Berlin")
    assert handed_in_at(course) == {"a": datetime(2026, 3, 2, 12, 5), "b": None}
    assert "b: '02/03/2026 13:05'" in said


@pytest.mark.parametrize("text", ["2026-03-14 13:05", "14.03.2026 13:05", "3/14/2026 1:05 PM"])
def test_times_that_read_one_way(text):
    assert read_time(text) == datetime(2026, 3, 14, 13, 5)
