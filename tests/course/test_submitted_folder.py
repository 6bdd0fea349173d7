"""All that is under submitted/ is graded or named, and a mark goes with its content."""

import json
import os
import shutil
import sqlite3
from pathlib import Path

import pytest
from class_tools import (
    FULL,
    LESSON,
    as_bytes,
    cell,
    code,
    codes,
    configured,
    edit_master,
    hand_in,
    insert_after,
    mark_by_hand,
    marks_of,
    reword,
    run,
    solved,
    strays_of,
)
from grading_cases import NAME, NATURAL_LOG, RIGHT_ENTROPY, WRITTEN, unwritten, zipped
from quiz_tools import QUIZ, WRONG, put_in, quiz_work

from autograde.actions.choosing_work import choose_attempt
from autograde.actions.grade import grade_course
from autograde.actions.telling import course_warnings
from autograde.common.errors import CourseError
from autograde.course.backups import back_up, backups
from autograde.course.folder import open_course
from autograde.course.init import init_course
from autograde.course.lessons.build import build_lessons
from autograde.reports.writing import write_pages

OBEYING_MODES = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)


@pytest.fixture
def course(empty_course):
    return empty_course


def graded(course, student="s1", **options):
    grade_course(course, **options)
    return marks_of(course)[student]


@pytest.mark.parametrize(
    "place",
    [NAME, f"01_Entropy/{NAME}", f"01-entropy (1)/{NAME}", f"entropy/{NAME}", f"Lesson 1/{NAME}"],
)
def test_work_in_the_wrong_place_is_a_review(course, place):
    hand_in(course, "s1", {place: solved()}, lesson=".")
    mark = graded(course)
    assert (mark.status, mark.score) == ("review", None)
    assert f"work belongs in submitted/s1/{LESSON}/" in str(mark.reasons[0])


def test_a_misplaced_copy_puts_the_graded_one_in_doubt(course):
    hand_in(course, "s1", solved(entropy=NATURAL_LOG))
    copy = hand_in(course, "s1", {NAME: solved()}, lesson=".") / NAME
    assert graded(course).status == "review"
    copy.unlink()
    assert marks_of(course)["s1"].status == "graded"


def test_whatever_cannot_be_graded_is_named_and_stops_nobody(course):
    for student in ("ann", "file", "folder", "inner", "time", os.fsdecode(b"jos\xe9"), "<img>"):
        hand_in(course, student, {NAME: solved(), "timestamp.txt": b"2030-01-01 10:00", "a/b": b""})
    hand_in(course, "ann", {"notes.txt": b""}, lesson="misc")
    top = course.root / "submitted"
    (top / "loose.ipynb").touch()
    (top / ".DS_Store").touch()
    for path in (
        f"file/{LESSON}/{NAME}",
        "folder",
        f"inner/{LESSON}/a",
        f"time/{LESSON}/timestamp.txt",
    ):
        (top / path).chmod(0)
    said = run(*OBEYING_MODES, "textcat", "grade", course.root).stdout
    assert "1 graded" in said and "4 review" in said and "DS_Store" not in said
    for name in ("ann/misc", "loose.ipynb", "jos\\xe9", "<img>", "folder"):
        assert f"submitted/{name} is not graded" in said
    for student, name in (("file", NAME), ("inner", "a"), ("time", "timestamp.txt")):
        assert f"{student} (review): {name} can't be read" in said
    for path in top.rglob("*"):
        path.chmod(0o700)
    grade_course(course)
    assert {mark.score for mark in marks_of(course).values()} == {FULL}


def test_the_export_names_strays_too(course, tmp_path):
    hand_in(course, "s1", {NAME: solved()}, lesson="old_quiz")
    assert [stray.lessons for stray in strays_of(course)] == [()]
    done = run("textcat", "export", course.root, "--to", "csv", "--output", tmp_path / "marks.csv")
    assert "s1/old_quiz is not graded" in done.stdout


def test_a_zip_that_unpacks_past_the_limit_stays_packed(course):
    course = configured(course, "c.TextcatLimits.submission_mb = 1")
    hand_in(course, "s1", {"work.zip": zipped({NAME: as_bytes(solved()), "x": bytes(10**9 // 4)})})
    assert "No notebook was handed in: only work.zip" in str(graded(course).reasons[0])


def test_moved_work_takes_its_mark_along_and_its_page_away(course):
    folder = hand_in(course, "s1", solved()).parent
    grade_course(course)
    mark_by_hand(course, WRITTEN, 2)
    page = write_pages(course, list(marks_of(course).values())).feedback["s1", LESSON]
    folder.rename(folder.with_name("s2"))
    assert graded(course, "s2").score == FULL
    gone = marks_of(course)["s1"]
    assert (gone.status, gone.score) == ("missing", None)
    assert gone.remarks[0].code == "work_removed"
    write_pages(course, list(marks_of(course).values()))
    assert not page.exists()
    folder.with_name("s2").rename(folder)
    assert marks_of(course)["s1"].score == FULL + 2


HELPED = "def entropy(p):\n    return sum(x * surprise(x) for x in p if x)"


def helped(helper):
    return insert_after(solved(entropy=HELPED), "setup-01", code(f"surprise = lambda x: {helper}"))


def with_picture(picture):
    notebook = solved()
    answer = {"source": "![](attachment:a.png)", "attachments": {"a.png": {"image/png": picture}}}
    cell(notebook, WRITTEN).update(answer)
    return notebook


def with_module(text):
    return {NAME: solved(entropy="from mine import entropy"), "mine.py": text.encode()}


CHANGES = {
    "answer": ("entropy-test", lambda: (solved(entropy=NATURAL_LOG), solved())),
    "helper": ("entropy-test", lambda: (helped("1"), helped("2"))),
    "module": ("entropy-test", lambda: map(with_module, (NATURAL_LOG, RIGHT_ENTROPY))),
    "unreadable file": (WRITTEN, lambda: (b"%PDF one", b"%PDF two")),
    "picture": (WRITTEN, lambda: map(with_picture, ("AAAA", "BBBB"))),
    "file beside": (WRITTEN, lambda: ({NAME: unwritten(), "a.pdf": t} for t in (b"1", b"2"))),
}


@pytest.mark.parametrize("given", [{"score": 1}, {"score": None, "extra": 1}], ids=str)
@pytest.mark.parametrize("change", CHANGES)
def test_a_persons_mark_is_questioned_while_the_work_is_other_than_they_saw(course, change, given):
    (marked, make), questioned = CHANGES[change], []
    first, second = make()
    hand_in(course, "s1", first)
    grade_course(course)
    mark_by_hand(course, marked, **given)
    for work in (first, second, first):
        hand_in(course, "s1", work)
        reasons = codes(graded(course, force=True).reasons)
        questioned.append("answer_changed" in reasons or "ungradable_replaced" in reasons)
    assert questioned == [False, True, False]


@pytest.mark.parametrize("built_first", [False, True])
@pytest.mark.slow
def test_rewording_changes_no_mark(course, built_first):
    hand_in(course, "s1", unwritten())
    before = graded(course)
    assert (before.score, before.unmarked) == (FULL, [])
    for _ in range(2):
        edit_master(course, reword)
        if built_first:
            assert [built.state for built in build_lessons(course, course.lessons())] == ["built"]
        assert marks_of(course)["s1"] == before
        assert graded(course, force=True) == before


def test_a_copy_of_the_course_has_the_same_marks_and_nothing_to_grade(course, tmp_path):
    hand_in(course, "s1", solved())
    before = graded(course)
    edit_master(course, lambda notebook: None)
    copy = open_course(shutil.copytree(course.root, tmp_path / "b", copy_function=shutil.copy))
    assert marks_of(copy)["s1"] == before
    assert grade_course(copy).graded == 0


@pytest.mark.parametrize("name", ["final?", "100%25 [2027] {a} #1 é*"])
@pytest.mark.slow
def test_any_folder_can_hold_a_course(course, tmp_path, name):
    hand_in(course, "s1", solved())
    grade_course(course)
    mark_by_hand(course, WRITTEN, 2)
    moved = open_course(course.root.rename(tmp_path / name))
    edit_master(moved, reword)
    assert [built.state for built in build_lessons(moved, moved.lessons())] == ["built"]
    assert graded(moved, force=True).score == FULL + 2
    assert "s1" in run("nbgrader", "db", "student", "list", cwd=moved.root).stdout
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert len(backups(moved)) >= 1


@pytest.mark.parametrize("left", [None, b"", b"not a database" * 100])
def test_a_lost_gradebook_is_never_replaced_in_silence(course, left):
    hand_in(course, "s1", solved())
    grade_course(course)
    mark_by_hand(course, WRITTEN, 2)
    grade_course(course)
    book = course.root / "gradebook.db"
    book.unlink() if left is None else book.write_bytes(left)
    for use in (grade_course, marks_of, lambda course: init_course(course.root)):
        with pytest.raises(CourseError, match=backups(course)[-1].name):
            use(course)
    assert book.exists() == (left is not None)
    shutil.copy(backups(course)[-1], book)
    assert marks_of(course)["s1"].score == FULL + 2


def test_a_new_gradebook_can_be_asked_for(course):
    hand_in(course, "s1", solved())
    (course.root / "gradebook.db").unlink()
    init_course(course.root, new_gradebook=True)
    assert graded(course).score == FULL


def test_a_few_backups_are_kept_and_each_is_a_gradebook(course):
    folder = course.private / "backups"
    shutil.rmtree(folder)
    folder.mkdir()
    for day in range(10, 20):
        for time in ("080000", "090000", "100000"):
            (folder / f"gradebook-2020-01-{day}-{time}.db").touch()
    back_up(course)
    *old, new = backups(course)
    assert [p.stem[-9:] for p in old] == [
        *(f"{day}-100000" for day in range(14, 19)),
        *("19-080000", "19-090000", "19-100000"),
    ]
    assert sqlite3.connect(new).execute("select name from assignment").fetchall() == [(LESSON,)]


def test_validate_runs_a_notebook_saved_with_another_kernel(course):
    notebook = solved()
    notebook["metadata"]["kernelspec"]["name"] = "conda-env-textcat-py"
    notebook["cells"] = [cell(notebook, "setup-01")]
    Path(course.root, NAME).write_text(json.dumps(notebook))
    assert "Success" in run("nbgrader", "validate", NAME, cwd=course.root).stdout


def test_a_written_cell_may_have_an_id_like_a_tests(course):
    def rename(notebook):
        cell(notebook, WRITTEN)["metadata"]["nbgrader"]["grade_id"] = "turing-test"
        return notebook

    edit_master(course, rename)
    hand_in(course, "s1", rename(solved()))
    mark = graded(course)
    assert (mark.status, mark.autograded) == ("graded", (FULL, FULL))
    assert "turing-test" in mark.unmarked


def test_a_folder_that_can_not_be_brought_up_to_date_is_named_by_every_command(quiz, monkeypatch):
    put_in(quiz, "ann", quiz_work(quiz, WRONG))
    grade_course(quiz)
    put_in(quiz, "ann", quiz_work(quiz))
    grade_course(quiz)

    def refuse(*arguments):
        raise PermissionError("read-only")

    with monkeypatch.context() as patch:
        patch.setattr("autograde.course.work.showing.write_folder", refuse)
        choose_attempt(quiz, QUIZ, "ann", 1)
    [warning] = course_warnings(quiz)
    assert "does not show the attempt that counts" in warning
    grade_course(quiz)
    assert course_warnings(quiz) == []
