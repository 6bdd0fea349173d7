"""What the desk keeps between pages is always what a new reading would give."""

import random

from lms_tools import saved, textcat
from quiz_tools import CODE, QUIZ, WRITTEN, give_mark, put_in, quiz_marks, quiz_work

from autograde.actions.grade import grade_course
from autograde.course.gradebook import open_gradebook
from autograde.desk.course_now import CourseNow

STUDENTS = ("ann", "bob", "cyd", "dee")


def graded_class(quiz):
    for id in STUDENTS:
        put_in(quiz, id, quiz_work(quiz, text="The same words."))
    grade_course(quiz, jobs=1)
    return CourseNow(quiz.root)


def test_after_a_mark_only_that_students_result_is_read_again(quiz):
    desk = graded_class(quiz)
    before = desk.lesson(QUIZ)
    assert desk.lesson(QUIZ) is before
    give_mark(quiz, "bob", 1.5)
    after = desk.lesson(QUIZ)
    assert (before.of("bob").score, after.of("bob").score) == (8, 9.5)
    assert [id for id in STUDENTS if after.of(id).result is not before.of(id).result] == ["bob"]


def test_marks_from_formgrader_are_seen_however_many_come_between_two_pages(quiz):
    desk, rng = graded_class(quiz), random.Random(0)
    textcat("groups", quiz.root, "--lesson", QUIZ, "--sheet", saved(quiz, "id,group\nann,A\nbob,A"))
    states = set()
    for _ in range(25):
        with open_gradebook(quiz) as book:
            for id in rng.sample(STUDENTS, rng.randint(1, 3)):
                grade = book.find_grade(rng.choice([CODE, WRITTEN]), "work", QUIZ, id)
                grade.manual_score = rng.choice([None, None, 0, 1, 2])
                grade.extra_credit = rng.choice([None, None, 0.5])
                comment = book.find_comment(WRITTEN, "work", QUIZ, id)
                comment.manual_comment = rng.choice([None, None, "Good."])
            book.db.commit()
        marks = desk.lesson(QUIZ).marks
        assert marks == list(quiz_marks(quiz).values())
        states.update(mark.state for mark in marks)
    assert states == {"unmarked", "final", "review"}  # the last, where a group's marks differ
