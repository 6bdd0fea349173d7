"""The queue of reviews, and one part of one student's work, with the choices that settle them."""

from dataclasses import replace

from autograde.common.errors import CourseError
from autograde.course.gradebook import transaction
from autograde.course.marks import by_hand
from autograde.course.marks.history import history_of, log_change, total_of
from autograde.course.marks.mark import LessonMark
from autograde.course.people.groups import set_adjustment
from autograde.course.work import tidying
from autograde.course.work.group_work import choose_work
from autograde.desk import review_evidence
from autograde.desk.course_now import LessonNow
from autograde.desk.handler import Download, Reply, Request
from autograde.reports.feedback_page import items_of


def reviews(request: Request) -> Reply:
    """One at a time. When it is settled, the same address shows the next."""
    now, chosen = request.desk.now, request.text("lesson")
    lessons = [now.lesson(chosen)] if chosen else now.everything()
    queue = [(each, mark) for each in lessons for mark in each.reviews]
    loose = [stray for stray in now.strays() if not (stray.student and len(stray.lessons) == 1)]
    wanted = request.text("of"), request.text("student")
    place = next((n for n, (_, m) in enumerate(queue) if (m.lesson, m.student.id) >= wanted), 0)
    values = _evidence(request, *queue[place]) if queue else {}
    return request.page("reviews.html", queue=queue, place=place, loose=loose, **values)


def _evidence(request: Request, now: LessonNow, mark: LessonMark) -> dict[str, object]:
    course, student = request.course, mark.student.id
    whole = (
        bool(mark.cells)
        and not (mark.result and mark.result.exercises)
        and bool(mark.result and mark.result.reasons)
    )
    files = []
    if not now.fault:
        submission = review_evidence.counting_submission(course, now.lesson, mark.holder)
        files = review_evidence.handed_files(course, now.lesson, submission)
    notebooks = [file for file in files if file.cells]
    items = [
        item
        for item in items_of(now.outline, mark)
        if item.cell.questioned or (item.cell.score is None and item.found)
    ]
    with transaction(course) as db:
        answers = {item.part.id: by_hand.read_answer(db, item.cell.grade) for item in items}
    return {
        "now": now,
        "mark": mark,
        "items": items,
        "answers": answers,
        "files": files,
        "whole": whole and any(c.score is None and not c.written for c in mark.cells.values()),
        "rivals": list(zip(notebooks, review_evidence.differing(notebooks)))
        if notebooks[1:]
        else [],
        "strays": [
            s
            for s in request.desk.now.strays()
            if s.student == student and mark.lesson in s.lessons
        ],
        "members": review_evidence.members_work(course, now.lesson, mark),
        "evidence": review_evidence,
    }


def _whose(request: Request) -> tuple[LessonNow, LessonMark]:
    """By a grade's id, so that an address names nobody; or by the student's."""
    now, grade = request.desk.now.lesson(request.text("lesson")), request.text("grade")
    for mark in now.marks:
        if mark.student.id == request.text("student") or any(
            c.grade == grade for c in mark.cells.values()
        ):
            return now, mark
    raise CourseError("That work is no longer here, or is waiting to be graded again.")


def part(request: Request) -> Reply:
    (now, mark), grade = _whose(request), request.text("grade")
    if not (found := [item for item in items_of(now.outline, mark) if item.cell.grade == grade]):
        raise CourseError("That part is no longer in the lesson.")
    with transaction(request.course) as db:
        answer, history = by_hand.read_answer(db, grade), history_of(db, [grade])
    values = {"item": found[0], "answer": answer, "history": history, "evidence": review_evidence}
    return request.page("part.html", now=now, mark=mark, **values)


def set_mark(request: Request) -> Reply:
    choice, reason = request.text("choice"), request.text("reason")
    with transaction(request.course) as db:
        answer = by_hand.claim_answer(db, request.text("grade"), request.text("version"))
        old = answer.marking
        if choice == "keep":
            new = old
        elif choice == "clear":
            new, reason = by_hand.Marking(), "Cleared, as it was for another answer."
        elif choice:
            new, reason = (
                replace(old, mark=request.number("choice"), ticked=()),
                "Settled in review.",
            )
        else:
            mark, extra = request.number("mark"), request.number("extra") or None
            new = replace(old, mark=mark, extra_credit=extra, comment=request.text("comment"))
            new = new if mark == old.mark else replace(new, ticked=())
            if not reason and (mark, extra) != (old.mark, old.extra_credit or None):
                raise CourseError(
                    "Give a reason. It is kept with the mark, and the student doesn't see it."
                )
        by_hand.save_marking(db, answer, new, request.who, reason)
    return {}


def give_nothing(request: Request) -> Reply:
    """For work that can't be run: 0 for whatever has no mark yet."""
    _, mark = _whose(request)
    with transaction(request.course) as db:
        for cell in mark.cells.values():
            answer = by_hand.read_answer(db, cell.grade)
            if cell.score is None and answer.marking.mark is None:
                answer = by_hand.claim_answer(db, cell.grade, answer.version)
                by_hand.save_marking(
                    db,
                    answer,
                    replace(answer.marking, mark=0),
                    request.who,
                    "Nothing could be graded.",
                )
    return {}


def work(request: Request) -> Reply:
    now, mark = _whose(request)
    submission = review_evidence.counting_submission(request.course, now.lesson, mark.holder)
    files = review_evidence.handed_files(request.course, now.lesson, submission)
    return request.page("work.html", now=now, mark=mark, files=files)


def file(request: Request) -> Reply:
    (now, mark), name = _whose(request), request.text("name")
    submission = review_evidence.counting_submission(request.course, now.lesson, mark.holder)
    if name not in (files := review_evidence.files_of(request.course, submission)):
        raise CourseError("That file is no longer there.")
    return Download(name.rpartition("/")[2], files[name])


def choose_file(request: Request) -> Reply:
    (now, mark), course = _whose(request), request.course
    submission = review_evidence.counting_submission(course, now.lesson, mark.holder)
    if upload := request.upload("notebook"):
        tidying.replace_work(course, submission, upload[1])
    else:
        tidying.keep_one_notebook(course, submission, request.text("name"))
    request.desk.jobs.start("grade", mark.lesson, request.who)
    return {}


def choose_member(request: Request) -> Reply:
    _, mark = _whose(request)
    choose_work(request.course, mark.lesson, mark.student.id)
    request.desk.jobs.start("grade", mark.lesson, request.who)
    return {}


def adjust(request: Request) -> Reply:
    (_, mark), points, reason = _whose(request), request.number("by"), request.text("reason")
    set_adjustment(request.course, mark.lesson, mark.student.id, points, reason)
    with transaction(request.course) as db:
        was, now = ({"adjustment": each or None} for each in (mark.adjustment, points))
        log_change(db, total_of(mark.lesson, mark.student.id), request.who, was, now, reason)
    return {}


def place_stray(request: Request) -> Reply:
    now, lesson = request.desk.now, request.text("lesson")
    if not (found := [stray for stray in now.strays() if stray.path == request.text("path")]):
        raise CourseError("It is no longer there.")
    if lesson in now.lessons and found[0].student:
        tidying.take_in_stray(request.course, found[0], lesson)
        request.desk.jobs.start("grade", lesson, request.who)
    else:
        tidying.set_stray_aside(request.course, found[0])
    return {}
