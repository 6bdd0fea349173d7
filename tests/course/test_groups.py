"""Groups: one submission's mark reaches every member, and a doubt is never a mark."""

import csv
import io
import re
import shutil
import zipfile

import nbformat
import pytest
from class_tools import (
    FULL,
    LESSON,
    as_bytes,
    cell,
    configured,
    groups_of,
    hand_in,
    mark_by_hand,
    marks_of,
    solved,
)
from grading_cases import WRITTEN
from lms_tools import collect, moodle, saved, table, textcat, work

from autograde.actions.adjusting import adjust_total
from autograde.actions.grade import grade_course
from autograde.common.errors import CourseError
from autograde.course.folder import open_course
from autograde.reports.findings import findings_of

OWLS = "student,group\nann,Owls\nbob,Owls\n"
WORKSHEET = "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade\n" + "".join(
    f"Participant {key},{name},{name[:3].lower()}@uni.example,Submitted for grading,{{}},,26\n"
    for key, name in [(11, "Ann L_ee"), (12, "Bob Ng"), (13, "Cyd Diaz")]
)


def finish_marking(course, student, score=0):
    for id in marks_of(course)[student].unmarked:
        mark_by_hand(course, id, score, "Well <argued>.", student=student)


@pytest.fixture(scope="module")
def template(course_template, tmp_path_factory, launcher):
    """ann has handed in right answers, which are graded and marked."""
    course = open_course(shutil.copytree(course_template, tmp_path_factory.mktemp("groups") / "c"))
    hand_in(course, "ann", solved())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("autograde.grading.worker.launcher_for", lambda settings: launcher)
        grade_course(course, jobs=1)
    finish_marking(course, "ann")
    return course.root


@pytest.fixture
def course(template, tmp_path, warm_grader):
    return open_course(shutil.copytree(template, tmp_path / "course"))


def groups(course, *options):
    return textcat("groups", course.root, "--lesson", 1, *options)


def listed(course, text):
    return groups(course, "--sheet", saved(course, text))


def scores(course):
    return {id: m.status if m.score is None else m.score for id, m in marks_of(course).items()}


def other_work(text="Something else."):
    cell(notebook := solved(), WRITTEN)["source"] = text
    return notebook


def upload(course, to):
    path = course.root.parent / "feedback.zip"
    said = textcat("report", course.root, "--lesson", 1, "--to", to, "--output", path)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}, said


def test_the_mark_and_the_page_reach_every_member_and_one_is_adjusted(course):
    listed(course, OWLS)
    reason = "=Absent <script>"
    textcat(
        "adjust", course.root, "--lesson", 1, "--student", "Bob", "--by", -2, "--reason", reason
    )
    textcat("export", course.root, "--to", "csv", "--output", output := course.root / "marks.csv")
    rows = csv.DictReader(io.StringIO(output.read_text("utf-8")))
    found = [
        (row["score"], row["group"], row["adjustment"], reason in row["notes"]) for row in rows
    ]
    assert found == [("22", "Owls", "0", False), ("20", "Owls", "-2", True)]
    textcat("report", course.root)
    ann, bob = (course.path("feedback", id, LESSON) / f"{LESSON}.html" for id in ("ann", "bob"))
    assert all("argued" in page.read_text("utf-8") for page in (ann, bob))
    assert "Absent &lt;script" in bob.read_text("utf-8") and "Absent" not in ann.read_text("utf-8")
    assert "bob: Owls becomes no group" in groups(course, "--clear")
    textcat("report", course.root)
    assert scores(course) == {"ann": FULL, "bob": "missing"} and not bob.exists()


def test_an_adjustment_needs_a_reason_stops_at_zero_and_stays_with_its_group(course):
    listed(course, OWLS)
    for arguments, cause in [(("bob", 1), "reason"), (("bobb", 1, "x"), "Did you mean 'bob'")]:
        with pytest.raises(CourseError, match=cause):
            adjust_total(course, LESSON, *arguments)
    adjust_total(course, LESSON, "bob", -99, "Did nothing")
    assert scores(course) == {"ann": FULL, "bob": 0}
    listed(course, OWLS.replace("Owls", "Larks"))
    assert scores(course) == {"ann": FULL, "bob": "review"}
    adjust_total(course, LESSON, "bob", None)
    assert scores(course) == {"ann": FULL, "bob": FULL}


def test_the_same_work_is_graded_once_at_its_first_time_with_any_members_extension(course):
    course = configured(course, 'c.LateSubmissionPlugin.penalty_method = "zero"')
    listed(course, OWLS + "abe,Owls\n")
    due = ["due", course.root, "--lesson", 1, "--at"]
    textcat(*due, "2026-03-02 12:00 UTC")
    hand_in(course, "ann", {"timestamp.txt": b"2026-03-04 12:00:00 UTC"})
    assert set(scores(course).values()) == {0}
    textcat(*due, "2026-03-05 12:00 UTC", "--student", "bob")
    assert set(scores(course).values()) == {FULL}
    textcat(*due[:-1], "--clear", "--student", "bob")
    assert set(scores(course).values()) == {0}
    hand_in(course, "abe", {"ours.ipynb": solved(), "timestamp.txt": b"2026-03-01 12:00:00 UTC"})
    grade_course(course, jobs=1)
    assert set(scores(course).values()) == {FULL}
    assert not course.path("autograded", "abe", LESSON).exists()


def test_different_work_waits_for_a_choice_which_new_work_reopens(course):
    listed(course, OWLS)
    hand_in(course, "bob", other_work())
    assert grade_course(course, jobs=1).graded == 0
    assert set(scores(course).values()) == {"review"}
    assert "--count ann" in str(marks_of(course)["bob"].reasons[0])
    groups(course, "--count", "ann")
    assert set(scores(course).values()) == {FULL}
    hand_in(course, "bob", other_work("Our last word."))
    assert set(scores(course).values()) == {"review"}


def test_copies_that_were_marked_differently_wait_for_a_choice(course):
    hand_in(course, "bob", solved())
    grade_course(course, jobs=1)
    mark_by_hand(course, WRITTEN, 1, student="bob")
    listed(course, OWLS)
    assert marks_of(course)["ann"].reasons[0].code == "group_marks_differ"
    groups(course, "--count", "bob")
    assert set(scores(course).values()) == {FULL + 1}
    [lesson], marks = course.lessons([LESSON]), [*marks_of(course).values()]
    [waiting] = findings_of(lesson, marks).unmarked
    assert [mark.student.id for mark, _ in waiting.answers] == ["bob"]


def test_a_members_work_in_the_wrong_place_holds_the_whole_group(course):
    listed(course, OWLS)
    hand_in(course, "bob", solved(), lesson="entropy")
    assert set(scores(course).values()) == {"review"}


def test_work_does_not_follow_its_holder_to_another_group_unasked(course):
    listed(course, OWLS + "cyd,Larks\n")
    moved = "student,group\nann,Larks\nbob,Owls\ncyd,Larks\n"
    assert "ann: Owls becomes Larks" in listed(course, moved)
    assert scores(course) == {"ann": "review", "bob": "missing", "cyd": "review"}
    listed(course, OWLS + "cyd,Larks\n")
    assert scores(course) == {"ann": FULL, "bob": FULL, "cyd": "missing"}
    listed(course, moved)
    groups(course, "--count", "ann")
    assert scores(course) == {"ann": FULL, "bob": "missing", "cyd": FULL}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffOur teams;\r\n;\r\nTeam;Login\r\nOwls;ANN\r\nowls. ;bob\r\nOwls;bob\r\n",
        "email,group\nann@uni.example,Owls\nbob@uni.example,Owls\ncyd@uni.example,\n",
        WORKSHEET.format("Owls", "Owls", "Default group"),
        "identifier,github_username,github_id,name,group_name\nann,a-1,1,,Owls\nbob,b,2,,Owls\n",
    ],
)
def test_lists_as_people_and_services_save_them(course, text):
    listed(course, text)
    assert groups_of(course, LESSON) == {"ann": "Owls", "bob": "Owls"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (OWLS + "Ann,Larks\n", "line 4.*'Larks', but in 'Owls' on line 2"),
        (OWLS + "ann@uni.example,Larks\n", "listed twice"),
        ("group,student\nOwls,ann\n,bob\n", "line 3: the group is empty"),
        ('group,student\nOwls,"ann,bob"\n', "line 2.*Give each student a row"),
        ("group,student\nOwls,Ann Unknown\n", "fits no one student"),
        ("student,section\nann,A\n", "no column is headed 'group'"),
    ],
)
def test_a_list_in_doubt_is_refused_and_the_old_one_stays(course, text, cause):
    listed(course, OWLS)
    with pytest.raises(CourseError, match=cause):
        listed(course, text)
    assert groups_of(course, LESSON) == {"ann": "Owls", "bob": "Owls"}


def test_moodle_from_the_download_to_both_uploads(course):
    sheet = saved(course, WORKSHEET.format("Owls", "Owls", "Larks"))
    files = {moodle("Owls", 12, f"{LESSON}.ipynb"): as_bytes(solved()), moodle("Larks", 11): b"{"}
    collect(course, files, "--sheet", sheet)
    assert list(work(course)) == ["ann", "cyd"]
    adjust_total(course, LESSON, "bob", 1.5, "Led the group")
    textcat("export", course.root, "--to", "moodle", "--output", sheet)
    assert [row[5] for row in table(sheet.read_text())] == ["Grade", "22", "23.5", ""]
    pages, said = upload(course, "moodle")
    # As Moodle reads a folder's name
    by_key = {name.split("_", 4)[1]: page for name, page in pages.items()}
    assert {tuple(n.split("/")[0].split("_")[2:]) for n in pages} == {("assignsubmission", "file")}
    assert {key: b"Led the" in page for key, page in by_key.items()} == {"11": False, "12": True}
    assert "no final mark:\n  cyd" in said
    # ann moves, and her folder must not carry the Owls' work to the Larks.
    collect(course, files, "--sheet", saved(course, WORKSHEET.format("Larks", "Owls", "Larks")))
    assert set(scores(course).values()) == {"review"}
    assert work(course)["bob"] == work(course)["ann"]


@pytest.mark.parametrize("file", ["link_work.ipynb", "work.zip"])
def test_canvas_from_the_download_to_both_uploads(course, file):
    gradebook = (
        "Student,ID,SIS Login ID,Entropy (7)\nPoints Possible,,,26\nAnn,501,ann,\nBob,1,bob,\n"
    )
    listed(
        course,
        "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
        "Ann,501,,ann,A,Team 1,5,\nBob,1,,bob,A,Team 1,5,\n",
    )
    sheet, content = saved(course, gradebook), as_bytes(solved())
    if file.endswith(".zip"):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr("a.ipynb", content)
        content = packed.getvalue()
    collect(course, {f"team_1_LATE_501_9001_{file}": content}, "--sheet", sheet)
    grade_course(course, jobs=1)
    adjust_total(course, LESSON, "ann", -1, "A private matter")
    said = textcat("export", course.root, "--to", "canvas", "--output", sheet)
    assert [row[3] for row in table(sheet.read_text())[2:]] == ["21", "22"]
    assert "Each Student Individually" in said
    files, said = upload(course, "canvas")
    [(name, content)] = files.items()
    # As Canvas reads a file's name
    assert [part for part in name.split("_") if part.isdigit()][:2] == ["501", "9001"]
    if file.endswith(".zip"):
        content = zipfile.ZipFile(io.BytesIO(content)).read("feedback.ipynb")
    nbformat.validate(notebook := nbformat.reads(content.decode(), 4))
    page = notebook.cells[0].outputs[0].data["text/html"]
    assert "argued" in page and "private matter" not in page and "<style" not in page
    assert re.search(r"<h3>\s*✓\s+Entropy in bits\s+·\s+3 / 3\s*</h3>", page)
    assert "in the same group:\n  bob" in said


def test_no_zip_is_written_over_a_download_or_with_nothing_in_it(course):
    download = saved(course, b"PK the class's work", "feedback.zip")
    with pytest.raises(CourseError, match="did not write it"):
        upload(course, "canvas")
    download.unlink()
    with pytest.raises(CourseError, match="no feedback for Canvas"):
        upload(course, "canvas")
    assert not download.exists()
