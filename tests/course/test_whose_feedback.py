"""Feedback goes only to those whose work it is now."""

import shutil

import pytest
from author_tools import succeeds
from class_tools import configured
from quiz_tools import DUE, QUIZ, collect_exchange, give_mark, put_in, quiz_marks, quiz_work

from autograde.actions.enrolling import choose_member, set_groups
from autograde.actions.grade import grade_course
from autograde.actions.returning import return_pages
from autograde.course.gradebook import transaction
from autograde.course.marks.returned import returned_to
from autograde.hub.assignments import places

OWLS = "Only the Owls wrote this."


@pytest.fixture
def course(quiz, tmp_path):
    exchange = tmp_path / "exchange"
    collect_exchange(quiz, [("ann", quiz_work(quiz, text=OWLS), DUE)])
    (exchange / "textcat" / "feedback").mkdir()
    places.personal(exchange).mkdir()
    for login in ("ann", "bob", "cat"):
        places.key_file(exchange, login).write_text(f"key of {login}")
    return configured(
        quiz,
        f"c.Exchange.root = {str(exchange)!r}",
        'c.ExchangeFactory.release_feedback = "autograde.hub.feedback.ReleaseFeedback"',
    )


def regroup(course, **groups):
    sheet = course.root.parent / "groups.csv"
    sheet.write_text("student,group\n" + "".join(f"{id},{name}\n" for id, name in groups.items()))
    set_groups(course, QUIZ, sheet)


def mark_and_return(course, *students):
    grade_course(course)
    for student in students:
        give_mark(course, student, 2)
    return_pages(course, QUIZ, lambda *_: None, unfinished=True)


def readers(course, text=OWLS):
    """Return who has a page with this text in feedback/, and who has one in the exchange."""

    def shows(page):
        return page.exists() and text in page.read_text("utf-8")

    shared, here, there = course.exchange / "textcat", set(), set()
    for id in ("ann", "bob", "cat"):
        if shows(course.path("feedback", id, QUIZ) / "work.html"):
            here.add(id)
        sent = places.page_file(shared, f"{id} {DUE}", "work")
        if shows(sent) or shows(places.by_hand_file(shared, f"key of {id}", QUIZ, "work")):
            there.add(id)
    return here, there


def test_one_who_leaves_a_group_loses_its_feedback_and_one_who_joins_waits(course):
    regroup(course, ann="Owls", bob="Owls", cat="Larks")
    mark_and_return(course, "ann")
    assert readers(course) == ({"ann", "bob"}, {"ann", "bob"})
    regroup(course, ann="Owls", cat="Owls", bob="Larks")
    assert readers(course) == ({"ann"}, {"ann"})
    succeeds("report", course.root)
    mark_and_return(course)
    assert readers(course) == ({"ann"}, {"ann"})
    assert quiz_marks(course)["cat"].state == "review"
    choose_member(course, QUIZ, "ann")
    mark_and_return(course)
    assert readers(course) == ({"ann", "cat"}, {"ann", "cat"})


@pytest.mark.parametrize("from_earlier_release", [False, True])
def test_a_page_that_is_taken_back_is_ready_to_return_again(course, from_earlier_release):
    regroup(course, ann="Owls", bob="Owls")
    mark_and_return(course, "ann")
    if from_earlier_release:
        for page in course.root.parent.rglob("*.html"):
            page.write_text(page.read_text("utf-8").replace("textcat-work", "other"), "utf-8")
        grade_course(course)
        assert readers(course) == ({"ann", "bob"}, {"ann", "bob"})
    set_groups(course, QUIZ, None)
    assert readers(course) == ({"ann"}, {"ann"})
    regroup(course, ann="Owls", bob="Owls")
    with transaction(course) as db:
        assert returned_to(db, QUIZ, quiz_marks(course).values()) == {"ann"}


def test_work_that_was_under_the_wrong_name_takes_its_feedback_along(course):
    put_in(course, "bob", quiz_work(course, text="Cat wrote this."))
    mark_and_return(course, "ann", "bob")
    shutil.move(course.root / "submitted" / "bob", course.root / "submitted" / "cat")
    put_in(course, "bob", quiz_work(course, text="Bob wrote this."))
    grade_course(course)
    assert readers(course, "Cat wrote this.") == (set(), set())
    assert readers(course) == ({"ann"}, {"ann"})


def test_an_undone_collect_takes_its_feedback_back(course):
    mark_and_return(course, "ann")
    succeeds("collect", course.root, "--undo")
    assert readers(course) == (set(), set())
