"""A folder for each student, as git clones them or a person sorts them."""

import os
import subprocess
from datetime import datetime

import pytest
from class_tools import LESSON, as_bytes, groups_of, marks_of, solved
from lms_tools import handed_in_at, saved, table, textcat, work

from autograde.actions.grade import grade_course
from autograde.common.errors import CourseError

NAME = f"{LESSON}.ipynb"
HOME = f"notebooks/{LESSON}"
STARTER = {
    "README.md": b"Read me",
    "textcat_utils/__init__.py": b"",
    "notebooks/02_decision_trees/02_decision_trees.ipynb": b"{}",
    "notebooks/02_decision_trees/Untitled.ipynb": b"{}",
}


@pytest.fixture
def course(empty_course):
    return empty_course


def clone(course, name, files, parent="lab-1-submissions", git=True):
    folder = course.root.parent / parent / name
    for path, content in ({".git/HEAD": b""} if git else {}).items() | files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder


def collect(course, folder, *options):
    return textcat("collect", course.root, folder, "--lesson", 1, *options)


def test_from_the_clones_to_the_marks(course):
    ann = clone(course, "lab-1-Ann-GH", STARTER | {f"{HOME}/{NAME}": as_bytes(solved())})
    clone(course, "lab-1-bob", STARTER)
    roster = "identifier,github_username,github_id,name\nal@uni.example,ann-gh,1,\ncy,,,\n"
    said = collect(course, ann.parent, "--sheet", saved(course, roster))
    assert f"no notebook for {LESSON}:\n  lab-1-bob" in said
    grade_course(course, jobs=1)
    textcat("export", course.root, "--to", "csv", "--output", output := course.root / "marks.csv")
    assert [row[:5] for row in table(output.read_text())[1:]] == [
        ["al", LESSON, "22", "26", "graded"],
        ["cy", LESSON, "", "26", "missing"],
    ]
    (ann / "notebooks/02_decision_trees/02_decision_trees.ipynb").write_text("Next week's work")
    assert "1 unchanged" in collect(course, ann.parent) and marks_of(course)["al"].score == 22


def test_only_the_lessons_files_are_taken_and_no_link(course):
    files = {NAME: b"a", "02_decision_trees.ipynb": b"", "x_1_2020_data.csv": b"d"}
    environment = {"env/pyvenv.cfg": b"", "env/lib/example.ipynb": b""}
    ann = clone(course, "lab-1-ann", STARTER | files | environment)
    (ann / "answers.ipynb").symlink_to(course.master_path(LESSON))
    (ann / "source").symlink_to(course.root / "source")
    clone(course, "lab-1-bob", {"a/b/c/mine.ipynb": b"b", "a/b/c/helpers.py": b"h", "a/x": b""})
    (clone(course, "lab-1-cy", {}) / NAME).symlink_to(ann / NAME)
    (ann.parent / "lab-1-di").symlink_to(ann)
    said = collect(course, ann.parent)
    assert work(course) == {
        "ann": {NAME: b"a", "x_1_2020_data.csv": b"d"},
        "bob": {"mine.ipynb": b"b", "helpers.py": b"h"},
    }
    assert all(name in said for name in ("answers.ipynb", f"lab-1-cy/{NAME}", "lab-1-di"))


def test_commit_times_count_only_when_asked_and_the_clones_settings_run_nothing(course):
    ann = clone(course, "lab-1-ann", STARTER | {f"{HOME}/{NAME}": b"a"}, git=False)

    def git(*words, day=1):
        dated = os.environ | {"GIT_COMMITTER_DATE": f"2026-03-0{day}T12:00:00+02:00"}
        who = ["-c", "user.name=Ann", "-c", "user.email=ann@uni.example"]
        subprocess.run(["git", *who, *words], cwd=ann, env=dated, check=True, capture_output=True)

    git("init")
    git("add", HOME)
    git("commit", "-m", "This lesson")
    git("add", ".")
    git("commit", "-m", "The next lesson", day=9)
    (ann / ".git/config").write_text("[not a configuration that git can read")
    collect(course, ann.parent)
    assert handed_in_at(course) == {"ann": None}
    for options in (["--commit-times"], ["--timezone", "America/Chicago"], ["--commit-times"], []):
        collect(course, ann.parent, *options)
        assert handed_in_at(course) == {"ann": datetime(2026, 3, 1, 10)}


@pytest.mark.parametrize("source", ["grades", "list"])
def test_a_teams_repository_is_taken_once(course, source):
    folder = clone(course, "lab-1-night-owls", {NAME: b"a"}).parent
    if source == "list":
        sheet = saved(course, "student,group\nann,Night Owls\nbob,Night Owls\n")
        textcat("groups", course.root, "--lesson", 1, "--sheet", sheet)
        collect(course, folder)
    else:
        rows = "".join(f"gh-{id},{id},lab-1-night-owls,Night Owls\n" for id in ("ann", "bob"))
        headings = "github_username,roster_identifier,student_repository_name,group_name\n"
        collect(course, folder, "--sheet", saved(course, headings + rows))
    assert list(work(course)) == ["ann"]
    assert groups_of(course, LESSON) == {"ann": "Night Owls", "bob": "Night Owls"}


def test_folders_sorted_by_hand_keep_their_whole_names(course):
    for name in ("ann-lee", "ann-ng", "Zoë Roy"):
        folder = clone(course, name, {"work.ipynb": b"a", "t_1_2_x.csv": b""}, "mail", git=False)
    collect(course, folder.parent)
    assert list(work(course)) == ["ann-lee", "ann-ng", "zoe-roy"]


def test_the_wrong_folder_or_an_unclear_prefix_is_refused(course):
    for name in ("lab-1-ann", "lab-1-bob"):
        folder = clone(course, name, {f"{HOME}/{NAME}": b"a"}, "term/renamed")
    causes = ["one student's work", "where a username starts", "seem to be in .*renamed"]
    causes.append("the course's own files")
    for given, cause in zip([folder, *folder.parents], causes):
        with pytest.raises(CourseError, match=cause):
            collect(course, given)
    assert work(course) == {}


@pytest.mark.parametrize(
    ("parent", "folder", "roster"),
    [
        (
            "nlp-week-1_submissions_2026_10_09_T_14_30_45",
            "nlp-week-1-Ann-Lee",
            "username,first_name,last_name,email,section,github_id,role\n"
            "ann-lee,Ann,Lee,al@uni.example,A,101,student\ntia,Tia,T,,A,1,teacher\n",
        ),
        ("clones", "week-1-gh-ann", "Login;GitHub username;Name\nann-lee;@GH-Ann;Ann Lee\n"),
        ("mail", "Lee, Ann", "student id,name\nann-lee,Ann Lee\n"),
        ("mail", "al@uni.example", "login,email,name\nann-lee,al@uni.example,Ann Lee\n"),
    ],
)
def test_a_folder_is_found_in_any_reasonable_roster(course, parent, folder, roster):
    made = clone(course, folder, {NAME: b"a"}, parent, git=parent != "mail")
    collect(course, made.parent, "--sheet", saved(course, roster))
    assert {id: mark.student.name for id, mark in marks_of(course).items()} == {
        "ann-lee": "Ann Lee"
    }
    assert list(work(course)) == ["ann-lee"]
