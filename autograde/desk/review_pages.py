"""Show the queue of reviews, and one part of one student's work, with ways to settle them."""

from autograde.actions import choosing_work, enrolling, giving_marks
from autograde.common.errors import CourseError
from autograde.course.gradebook import transaction
from autograde.course.history import history_of
from autograde.course.marks import by_hand
from autograde.course.marks.mark import LessonMark
from autograde.course.work.attempts import Attempt
from autograde.desk import review_evidence
from autograde.desk.course_now import LessonNow
from autograde.desk.handler import Download, Reply, Request
from autograde.reports.feedback_page import items_of

GROUP_DOUBTS = ("group_work_differs", "group_marks_differ", "group_changed")
ADJUSTMENT_DOUBTS = (
    "adjusted_for_other_work",
    "adjusted_in_other_group",
    "adjusted_on_other_scale",
    "adjusted_above_maximum",
)


def reviews(request: Request) -> Reply:
    """Show one at a time. When it is settled, the same address shows the next."""
    now, chosen = request.desk.now, request.text("lesson")
    lessons = [now.lesson(chosen)] if chosen else now.everything()
    queue = [(each, mark) for each in lessons for mark in each.counts.reviews]
    loose = [stray for stray in now.strays() if not (stray.student and len(stray.lessons) == 1)]
    wanted = request.text("of"), request.text("student")
    place = next((n for n, (_, m) in enumerate(queue) if (m.lesson, m.student.id) >= wanted), 0)
    values = _evidence(request, *queue[place]) if queue else {}
    values["jobs"] = [job for job in request.desk.jobs.latest() if job.active]
    return request.page("reviews.html", queue=queue, place=place, loose=loose, **values)


def _evidence(request: Request, now: LessonNow, mark: LessonMark) -> dict[str, object]:
    course, lesson, result = request.course, now.lesson, mark.result
    files, members, attempts = [], [], []
    group_doubts = [reason for reason in mark.reasons if reason.code in GROUP_DOUBTS]
    unclear = [each.fields["student"] for each in mark.reasons if each.code == "order_unclear"]
    if not now.fault:
        files = review_evidence.handed_files(course, lesson, _attempt(request, now, mark))
        if unclear:
            attempts = review_evidence.rival_attempts(course, lesson, unclear[0])
        elif group_doubts:
            members = review_evidence.members_work(course, lesson, mark)
    notebooks, rivals = [file for file in files if file.cells], []
    if len(notebooks) > 1:
        rivals = list(zip(notebooks, review_evidence.differing(notebooks)))
    every_item = items_of(now.outline, mark)
    replaced = [item for item in every_item if item.cell.for_ungradable]
    items = [
        item
        for item in every_item
        if item.cell.questioned
        or item.cell.above_points
        or (item.cell.score is None and item.found)
    ]
    if replaced:
        items = []  # what is left to decide depends on that one choice
    with transaction(course) as db:
        answers = {id: by_hand.read_answer(db, cell.grade) for id, cell in mark.cells.items()}
    strays = [stray for stray in request.desk.now.strays() if stray.reason in mark.reasons]
    misplaced = [
        (stray, [] if now.fault else review_evidence.misplaced_files(course, lesson, stray))
        for stray in strays
    ]
    ungraded = any(cell.score is None and not cell.written for cell in mark.cells.values())
    return {
        "now": now,
        "mark": mark,
        "items": items,
        "answers": answers,
        "files": files,
        "whole": bool(result and result.reasons and not result.exercises and ungraded),
        "rivals": rivals,
        "replaced": replaced,
        "strays": misplaced,
        "other_files": review_evidence.files_named(mark, files),
        "adjusted": [each for each in mark.reasons if each.code in ADJUSTMENT_DOUBTS],
        "group_doubts": group_doubts,
        "members": members,
        "unclear": unclear,
        "attempts": attempts,
        "evidence": review_evidence,
    }


def _whose(request: Request) -> tuple[LessonNow, LessonMark]:
    """Find a mark by a grade's id, so that an address names nobody, or by the student's id."""
    now, grade = request.desk.now.lesson(request.text("lesson")), request.text("grade")
    for mark in now.marks:
        has_grade = any(cell.grade == grade for cell in mark.cells.values())
        if has_grade or mark.student.id == request.text("student"):
            return now, mark
    raise CourseError("That work is no longer here, or is waiting to be graded again.")


def _attempt(request: Request, now: LessonNow, mark: LessonMark) -> Attempt | None:
    """Return the student's attempt that the address names, or else the one that counts."""
    number = request.number("attempt")
    if number:
        return review_evidence.attempt_of(request.course, now.lesson, mark.student.id, int(number))
    return review_evidence.attempt_of(request.course, now.lesson, mark.holder, mark.attempt)


def part(request: Request) -> Reply:
    (now, mark), grade = _whose(request), request.text("grade")
    found = [item for item in items_of(now.outline, mark) if item.cell.grade == grade]
    if not found:
        raise CourseError("That part is no longer in the lesson.")
    with transaction(request.course) as db:
        answer, history = by_hand.read_answer(db, grade), history_of(db, [grade])
    values = {"item": found[0], "answer": answer, "history": history, "evidence": review_evidence}
    return request.page("part.html", now=now, mark=mark, **values)


def set_mark(request: Request) -> Reply:
    answer = request.course, request.text("grade"), request.text("version")
    if request.text("choice"):
        giving_marks.mark_held_exercise(*answer, request.number("choice"), request.who)
    else:
        extra = request.number("extra") or None
        new = by_hand.Marking(request.number("mark"), extra, request.text("comment"))
        giving_marks.override_mark(*answer, new, request.text("reason"), request.who)
    return {}


def settle_marks(request: Request) -> Reply:
    """Keep or clear flagged marks, or give 0 where there is none: for one answer or for several."""
    actions = {
        "keep": giving_marks.confirm_marks,
        "clear": giving_marks.clear_marks,
        "zero": giving_marks.give_nothing,
    }
    if request.text("choice") not in actions:
        raise CourseError("Choose what to do with the marks.")
    seen = dict(zip(request.texts("grade"), request.texts("version")))
    actions[request.text("choice")](request.course, seen, request.who)
    return {}


def work(request: Request) -> Reply:
    now, mark = _whose(request)
    files = review_evidence.handed_files(request.course, now.lesson, _attempt(request, now, mark))
    return request.page("work.html", now=now, mark=mark, files=files)


def file(request: Request) -> Reply:
    (now, mark), name = _whose(request), request.text("name")
    files = review_evidence.files_of(request.course, _attempt(request, now, mark))
    if name not in files:
        raise CourseError("That file is no longer there.")
    return Download(name.rpartition("/")[2], files[name])


def choose_file(request: Request) -> Reply:
    (now, mark), upload = _whose(request), request.upload("notebook")
    whose, seen = (request.course, now.lesson, mark.holder), request.text("seen")
    if upload:
        choosing_work.replace_work(*whose, *upload, request.who, seen=seen)
    else:
        choosing_work.keep_one_notebook(*whose, request.text("name"), request.who, seen=seen)
    return _then_grade(request, mark.lesson)


def choose_attempt(request: Request) -> Reply:
    (_, mark), number = _whose(request), int(request.number("attempt") or 0)
    choosing_work.choose_attempt(
        request.course, mark.lesson, mark.student.id, number, request.who, seen=request.text("seen")
    )
    return _then_grade(request, mark.lesson)


def choose_member(request: Request) -> Reply:
    _, mark = _whose(request)
    enrolling.choose_member(
        request.course, mark.lesson, mark.student.id, request.who, seen=request.text("seen")
    )
    return _then_grade(request, mark.lesson)


def place_stray(request: Request) -> Reply:
    course, path = request.course, request.text("path")
    if not request.text("lesson"):
        choosing_work.set_stray_aside(course, path, request.who)
        return {}
    lesson = course.catalogue().find(request.text("lesson"))
    choosing_work.take_in_stray(course, path, lesson, request.who)
    return _then_grade(request, lesson.id)


def _then_grade(request: Request, lesson: str) -> Reply:
    request.desk.jobs.start("grade", lesson, request.who)
    return {}
