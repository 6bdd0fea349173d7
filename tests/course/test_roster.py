"""One person is one student, whichever sheet, login or folder names them."""

from datetime import timedelta

import pytest
from author_tools import fails
from class_tools import codes, run
from lms_tools import collect, moodle, saved, textcat
from nbgrader.api import Gradebook
from quiz_tools import (
    DUE,
    FILE,
    QUIZ,
    WRONG,
    collect_exchange,
    exported,
    give_mark,
    moodle_download,
    put_in,
    quiz_marks,
    quiz_work,
    standing,
)

from autograde.actions.grade import grade_course
from autograde.course.gradebook import transaction
from autograde.course.people.roster import read_roster
from autograde.hub.enrol import enrol_users
from autograde.hub.logins import HubUser
from autograde.lms.moodle import MOODLE
from autograde.lms.remembered import remembered

CLASS = "login,first name,last name,email,role\nann,Ann,Lee,ann@example.org,\ntia,,,,TA\n"
LATE = DUE + timedelta(hours=2)


def roster(course, text, *options):
    return textcat("roster", course.root, "--sheet", saved(course, text), *options)


def people(course):
    with transaction(course) as db:
        found = read_roster(course, db).people.values()
    return {each.id: (each.name, each.role) for each in found}


def graded(course):
    grade_course(course)
    return standing(course)


@pytest.mark.parametrize(
    "text",
    [
        CLASS,
        "\ufeffSpring;;\r\n\r\nSURNAME;Given name;User Name\r\n"
        ";;\r\nLee;Ann; ANN \r\nLee;Ann;ann\r\n",
        "name,email\nAnn Lee,ann@example.org\n",
        "name,login\n-----,-----\nAnn Lee,ann\n***\n",
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7)\n,,,,,Manual Posting\n    Points "
        'Possible,,,,,10\n"Lee, Ann",501,007,ann,A,\n"Student, Test",9,,7f3a9c,A,\n',
        "Identifier,Full name,Email address,Grade\nParticipant 11,Ann Lee,ann@example.org,\n",
        "Last Name\tFirst Name\tUsername\tStudent ID\n"
        "Lee\tAnn\tann\t007\nT\tT\ttia_previewuser\t\n",
        "identifier,github_username,github_id,name\nann@example.org,gh-ann,1,Ann Lee\n",
        "username,first_name,last_name,email,section,github_id,role\n"
        "ann,Ann,Lee,a@b.org,A,1,student\n",
        "id,first_name,last_name,email,lms_user_id\nann,Ann,Lee,,\n",
    ],
)
def test_any_reasonable_roster_gives_the_same_class(quiz, text):
    for _ in range(2):
        assert "Students: 1." in roster(quiz, text)
    assert people(quiz)["ann"] == ("Ann Lee", "student") and standing(quiz) == {"ann": "missing"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("login,role\nbob,boss\n", "the role 'boss' is unknown"),
        ("login,name\nbob,Bob Ng\nBOB,Bob Roy\n", "also on line 2"),
        ("name\nSam Lee\nSam Lee\n", "also on line 2"),
        ("login,section\n,A\n", "names nobody"),
        ("login\n", "lists nobody"),
        ("section,mark\nA,3\n", "no column is headed 'login'"),
    ],
)
def test_a_roster_in_doubt_changes_nothing(quiz, text, cause):
    roster(quiz, CLASS)
    before = people(quiz)
    assert cause in fails("roster", quiz.root, "--sheet", saved(quiz, text))
    assert people(quiz) == before


def test_a_dropped_student_keeps_their_marks_and_can_come_back(quiz):
    roster(quiz, "login\nann\nbob\ncyd\n")
    put_in(quiz, "ann", quiz_work(quiz))
    grade_course(quiz)
    assert "--add:\n  ann\n  bob\n" in roster(quiz, "login\ncyd\n")
    assert standing(quiz) == {"ann": 8, "cyd": "missing"}
    assert codes(quiz_marks(quiz)["ann"].notes) == ["dropped"]
    roster(quiz, "login\nBOB\n", "--add")
    assert list(standing(quiz)) == ["ann", "bob", "cyd"]


def test_everyone_on_an_lms_sheet_can_be_given_an_extension(quiz):
    files, sheet = moodle_download({"ann": (quiz_work(quiz), DUE), "bob": None})
    collect(quiz, files, "--sheet", saved(quiz, sheet), lesson=QUIZ)
    said = textcat("due", quiz.root, "--lesson", QUIZ, "--student", "bob", "--at", "2026-04-01 UTC")
    assert "bob: extended" in said


def test_staff_are_not_students_by_any_route(quiz):
    put_in(quiz, "Tia", quiz_work(quiz))
    assert graded(quiz) == {"Tia": 8}
    assert "gets no marks:\n  Tia" in roster(quiz, CLASS)
    collect_exchange(quiz, [(id, quiz_work(quiz), DUE) for id in ("ann", "tia")])
    roster(quiz, "login\nann\ntia\n")
    assert "submitted/Tia is not graded: Tia is on the staff" in textcat("grade", quiz.root)
    assert list(exported(quiz)) == ["ann"]


@pytest.mark.parametrize("added", ["before", "after"])
def test_an_id_in_another_case_is_the_same_student(quiz, added):
    put_in(quiz, "mlee", quiz_work(quiz), LATE)
    if added == "after":
        grade_course(quiz)
    with Gradebook(quiz.directory.db_url) as book:
        book.add_student("MLee", first_name="M", last_name="Lee")
    textcat("due", quiz.root, "--lesson", QUIZ, "--student", "MLEE", "--at", "2026-04-01 UTC")
    assert list(graded(quiz).values()) == [8]
    assert [row["last_name"] for row in exported(quiz).values()] == ["Lee"]


def test_a_stray_space_or_a_spreadsheets_lost_zeros_make_no_new_student(quiz):
    roster(quiz, "login\n007\n01\n1\n")
    put_in(quiz, "007 ", quiz_work(quiz))
    roster(quiz, "login\n7\n1\n01\n")
    assert graded(quiz) == {"007": 8, "01": "missing", "1": "missing"}
    assert {role for _, role in people(quiz).values()} == {"student"}


def test_a_folder_may_be_named_after_any_detail_in_the_roster(quiz, tmp_path):
    sheet = "Name;Matriculation no.;E-Mail\nAnn Lee;20231;al@example.org\n"
    sheet += "Bob Wu;20232;bw@example.org\nCyd Do;20233;cd@example.org\n"
    for name in ("20231", "BW@example.org", "Do, Cyd"):
        (tmp_path / "work" / name).mkdir(parents=True)
        (tmp_path / "work" / name / FILE).write_bytes(quiz_work(quiz))
    about = ["--lesson", QUIZ, "--sheet", saved(quiz, sheet)]
    textcat("collect", quiz.root, tmp_path / "work", *about)
    assert graded(quiz) == {"al": 8, "bw": 8, "cd": 8}


def test_two_folders_of_one_student_are_a_review(quiz):
    put_in(quiz, "MLee", quiz_work(quiz))
    put_in(quiz, "mlee", quiz_work(quiz, WRONG))
    assert graded(quiz) == {"MLee": "review"}
    assert "work belongs in submitted/MLee/quiz/" in str(quiz_marks(quiz)["MLee"].reasons[0])


@pytest.mark.slow
def test_nbgrader_autograde_does_not_split_a_student(quiz):
    roster(quiz, "login\nann\n")
    textcat("due", quiz.root, "--lesson", QUIZ, "--student", "ann", "--at", "2026-04-01 UTC")
    put_in(quiz, "ANN", quiz_work(quiz), LATE)
    run("nbgrader", "autograde", QUIZ, cwd=quiz.root)
    assert standing(quiz) == {"ann": 8}
    run("nbgrader", "generate_feedback", QUIZ, cwd=quiz.root)
    assert graded(quiz) == {"ann": 8}


def test_a_second_moodle_assignment_has_the_same_students_and_takes_its_own_feedback(quiz):
    first = {"ann": (quiz_work(quiz, WRONG), DUE), "bob": (quiz_work(quiz), DUE)}
    for key, rows in ((10, first), (20, {"ann": (quiz_work(quiz), LATE), "bob": None})):
        files, sheet = moodle_download(rows, key)
        collect(quiz, files, "--sheet", saved(quiz, sheet), "--timezone", "UTC", lesson=QUIZ)
    assert graded(quiz) == {"ann": 6, "bob": 8}
    assert remembered(quiz, MOODLE, QUIZ).keys == {"ann": "21", "bob": "12"}


def test_a_roster_finds_a_student_who_was_first_known_only_by_name(quiz):
    collect(quiz, {moodle("Ann Lee", 1, FILE): quiz_work(quiz)}, lesson=QUIZ)
    assert "Matched by name alone" in roster(quiz, CLASS)
    collect_exchange(quiz, [("ann", quiz_work(quiz), DUE)])
    assert graded(quiz) == {"ann-lee": 8}


def test_the_hub_follows_the_same_roster(quiz):
    roster(quiz, CLASS + "bob,,,,\n")
    teacher = HubUser("tom", instructor=True)
    enrol_users(quiz, [teacher, HubUser("s01", email="ann@example.org"), HubUser("cyd")])
    collect_exchange(quiz, [(login, quiz_work(quiz), DUE) for login in ("s01", "cyd", "tom")])
    enrol_users(quiz, [teacher, HubUser("s01", email="ann@example.org")])
    assert graded(quiz) == {"ann": 8, "bob": "missing", "cyd": 8}
    assert [people(quiz)[id][1] for id in ("bob", "cyd", "tom")] == ["student", "dropped", "staff"]


def test_two_ids_of_one_person_can_be_joined(quiz):
    put_in(quiz, "ann", quiz_work(quiz, WRONG, "Mine."), DUE - timedelta(days=1))
    put_in(quiz, "alee", quiz_work(quiz, text="Mine."), LATE)
    grade_course(quiz)
    give_mark(quiz, "alee", 2, comment="Good.")
    textcat("due", quiz.root, "--lesson", QUIZ, "--student", "ann", "--at", "2026-04-01 UTC")
    textcat("rename", quiz.root, "alee", "ann", "--student")
    assert graded(quiz) == {"ann": 10}
    put_in(quiz, "alee", quiz_work(quiz))
    assert standing(quiz) == {"ann": "review"}
