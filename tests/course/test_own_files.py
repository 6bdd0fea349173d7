"""The instructor's files: outputs, settings, git and the next term."""

import pytest
from author_tools import append, fails, snapshot, succeeds
from class_tools import configured, edit_master, reword, run
from quiz_tools import QUIZ, give_mark, put_in, quiz_marks, quiz_work

from autograde.actions.grade import grade_course
from autograde.course.folder import open_course
from autograde.course.output_guard import RECORDS

SHEET = "Student,ID,SIS Login ID,Section,quiz (7)\nPoints Possible,,,,10\nann,11,ann,A,\n"
COMMANDS = {
    "marks.csv": ["export", "--to", "csv"],
    "upload.csv": ["export", "--to", "canvas", "--sheet", "sheet.csv"],
    "pairs.csv": ["similar", "--lesson", QUIZ],
    "bundle.zip": ["gradescope", "--lesson", QUIZ],
    "feedback.zip": ["report", "--lesson", QUIZ, "--to", "canvas"],
}


@pytest.fixture
def marked(quiz, tmp_path, monkeypatch):
    put_in(quiz, "ann", quiz_work(quiz, text="Because."))
    grade_course(quiz)
    give_mark(quiz, "ann", 2)
    (tmp_path / "sheet.csv").write_text(SHEET)
    monkeypatch.chdir(tmp_path)
    return quiz


@pytest.mark.parametrize("name", COMMANDS)
def test_no_output_goes_over_anothers_file_or_to_students(marked, tmp_path, name):
    verb, *options = COMMANDS[name]
    command = verb, marked.root, *options, "--output"
    for folder in ("kit", "exchange", "other/.textcat"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "kit" / RECORDS["kit"]).touch()
    (tmp_path / "other" / "nbgrader_config.py").touch()
    (tmp_path / "link").symlink_to(marked.root / "release" / QUIZ)
    configured(marked, f"c.Exchange.root = {str(tmp_path / 'exchange')!r}")
    (tmp_path / name).write_bytes(b"my own")
    (tmp_path / f"linked-{name}").symlink_to(marked.root / "gradebook.db")
    folders = ["source/quiz", "release/quiz/new", "feedback/ann", "submitted/ann", ".textcat"]
    folders = [marked.root / each for each in folders] + [
        tmp_path / each for each in ("kit/notebooks", "exchange/textcat", "link", "other/release")
    ]
    before = {name: file for name, file in snapshot(tmp_path).items() if "cache" not in name}
    for folder in folders:
        assert "Name another place" in fails(*command, folder / name)
    for file in (name, f"linked-{name}"):
        assert "did not write it" in fails(*command, file)
    assert before.items() <= snapshot(tmp_path).items()


def test_an_output_is_private_and_is_replaced_only_while_it_is_as_we_wrote_it(marked, tmp_path):
    command = "export", marked.root, "--to", "csv", "--output", tmp_path / "marks.csv"
    succeeds(*command)
    give_mark(marked, "ann", 1)
    succeeds(*command)
    assert ",9," in (tmp_path / "marks.csv").read_text()
    assert (tmp_path / "marks.csv").stat().st_mode & 0o077 == 0
    append(tmp_path / "marks.csv", "A note of mine")
    assert "changed since" in fails(*command)
    assert "not a file" in fails(*command[:-1], tmp_path)


def test_no_kit_or_course_is_made_where_students_would_get_too_much(quiz, tmp_path):
    assert "Name another place" in fails("kit", quiz.root / "source" / QUIZ / "kit")
    (tmp_path / "kit").mkdir()
    (tmp_path / "kit" / RECORDS["kit"]).touch()
    for verb in ("init", "demo"):
        assert "is a kit" in fails(verb, tmp_path / "kit" / "course")
    assert not (tmp_path / "kit" / "course").exists()


@pytest.mark.parametrize(
    "line, meant",
    [
        ("c.PerDay.percentage = 50", "c.PerDay.percent?"),
        ("c.Perday.percent = 50", "c.PerDay.percent?"),
        ('c.AssignLatePenalty.plugin_class = "x"', "c.AssignLatePenalties.plugin_class?"),
        ('c.AssignLatePenalties.plugin_clas = "x"', "c.AssignLatePenalties.plugin_class?"),
        ("c.TextCatCourse.questions_count = False", "c.TextcatCourse.questions_count?"),
        ("c.textcatCourse.show_rubric = True", "c.TextcatCourse.show_rubric?"),
        ("c.TextcatCourse.question_count = False", "c.TextcatCourse.questions_count?"),
        ("c.TextcatCourse.cell_seconds = 5", "c.TextcatLimits.cell_seconds?"),
        ("c.Textcat.late_attempts = 'best'", "c.TextcatCourse.late_attempts?"),
        ("c.show_rubric = True", "c.TextcatCourse.show_rubric?"),
        ("c.TextcatLimits.colour = 1", "Choose from: case_seconds"),
        ("c.NbgraderAPI.timezone = 'UTC'", "c.NbGraderAPI.timezone?"),
        ("c.NbGraderAPI.time_zone = 'UTC'", "c.NbGraderAPI.timezone?"),
        ("c.CourseDirectory.timezone = 'UTC'", "c.NbGraderAPI.timezone?"),
        ("c.LateSubmissionPlugin.penalty_metod = 'zero'", "penalty_method?"),
        ("c.Autograd.Execute.timeout = 5", "c.Autograde?"),
        ("c.NbGraderAPI.timezone = 'Europe/Pariss'", "Europe/Paris,"),
        ("c.Exchange.timezone = 'Europe/Pariss'", "Europe/Paris,"),
        ("c.TextcatCourse.questions_count = 'no'", "questions_count"),
    ],
)
def test_a_misspelt_setting_is_refused_with_the_nearest_name(quiz, line, meant):
    append(quiz.root / "nbgrader_config.py", line)
    for _ in range(2):
        assert meant in fails("roster", quiz.root)


def test_other_tools_settings_still_work(quiz, tmp_path, monkeypatch):
    (tmp_path / "my_policy.py").write_text(
        "from traitlets import Int\nfrom nbgrader.plugins import BasePlugin\n"
        "class PerDays(BasePlugin):\n    percent = Int(1).tag(config=True)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    course = configured(
        quiz,
        'c.AssignLatePenalties.plugin_class = "my_policy.PerDays"; c.PerDays.percent = 2',
        "c.Execute.timeout = c.ExecutePreprocessor.timeout = c.Autograde.Execute.timeout = 60",
        "c.ClearSolutions.code_stub = {'python': 'pass'}",
        "c.CourseDirectory.ignore.append('*.log')",
        "c.Exchange.path_includes_course = True; c.Exchange.ngshare_url = 'x'",
        "c.Exchange.timezone = 'CET'; c.Exchange.course_id = c.NbGrader.course_id = 'x'",
        "c.NbGrader.logfile = 'log'; c.ServerApp.port = 1; c.MyTool.percent = 3",
        "c.Authenticator.plugin_class = 'nbgrader.auth.NoAuthPlugin'",
    )
    assert "*.log" in course.directory.ignore


def test_git_takes_the_lessons_and_a_clone_can_start_a_term(marked, tmp_path):
    root = marked.root
    succeeds("report", root)
    succeeds("export", root, "--to", "csv", "--output", root / "marks.csv")
    (root / "download").mkdir()
    (root / "download" / "ann.ipynb").touch()
    append(root / ".gitignore", "!/slides.pdf")
    (root / "slides.pdf").touch()
    succeeds("init", root)
    run("git", "init", "-q", cwd=root)
    run("git", "add", "-A", cwd=root)
    assert run("git", "ls-files", cwd=root).stdout.split() == [
        *(".gitignore", ".textcat/course.json", "nbgrader_config.py", "slides.pdf"),
        "source/quiz/work.ipynb",
    ]
    run("git", "checkout-index", "--all", f"--prefix={tmp_path}/clone/", cwd=root)
    succeeds("init", tmp_path / "spring", "--from", tmp_path / "clone")
    assert (tmp_path / "spring" / "release" / QUIZ / "work.ipynb").exists()


def test_the_next_term_has_the_lessons_and_settings_and_nothing_of_the_class(marked, tmp_path):
    succeeds("init", marked.root, "--lesson", 1)
    succeeds("new", marked.root, "mine")
    edit_master(marked, reword)
    (tmp_path / "exchange" / "textcat").mkdir(parents=True)
    old = configured(
        marked,
        f"c.CourseDirectory.root = {str(marked.root)!r}",
        f"c.Exchange.root = {str(tmp_path / 'exchange')!r}",
    )
    before = snapshot(old.root)
    succeeds("init", tmp_path / "spring", "--from", old.root)
    new = open_course(tmp_path / "spring")
    assert snapshot(old.root) == before
    assert new.root == tmp_path / "spring" and new.secret != old.secret
    assert new.config.PerDay.percent == 25 and new.directory.course_id == "textcat-spring"
    assert {each.id: each.version for each in new.lessons()} == {
        each.id: each.version for each in old.lessons()
    }
    assert "up to date" in succeeds("build", new.root, "--check")
    assert "kept your edited master" in succeeds("init", new.root)
    assert quiz_marks(new) == {} and "2026" not in succeeds("due", new.root)
    assert not [name for name in snapshot(new.root) if "ann" in name]
    assert "is in use" in fails("init", new.root, "--from", old.root)


def test_a_next_term_that_would_share_the_gradebook_is_not_made(quiz, tmp_path):
    append(
        quiz.root / "nbgrader_config.py",
        f"if True:\n    c.CourseDirectory.root = {str(quiz.root)!r}",
    )
    assert "would still use the old" in fails("init", tmp_path / "spring", "--from", quiz.root)
    assert "not a course folder" in fails("init", tmp_path / "spring", "--from", tmp_path)
    assert not (tmp_path / "spring").exists()
