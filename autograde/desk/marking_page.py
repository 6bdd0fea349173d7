"""The page for marking one question across the class, and what its script asks for."""

import secrets
from dataclasses import asdict
from typing import Any

import sqlalchemy as sql

from autograde.actions import giving_marks
from autograde.common.digests import digest_of
from autograde.common.errors import ClashError, CourseError
from autograde.course.gradebook import transaction
from autograde.course.history import history_of
from autograde.course.marks.by_hand import Marking, read_answer
from autograde.course.marks.rubric import Item, stored_rubric
from autograde.course.marks.rubric_changes import (
    MarksWouldChangeError,
    RubricChange,
    earlier_rubric,
)
from autograde.desk import queue
from autograde.desk.handler import Reply, Request, read_number
from autograde.desk.queue import QuestionQueue
from autograde.reports.prose import markdown

MOST_COMMENTS = 60


def page(request: Request) -> Reply:
    now = request.desk.now.lesson(request.text("lesson"))
    progress = queue.marking_progress(now)
    unfinished = [id for id, (marked, total) in progress.items() if marked < total]
    part = request.text("part") or next(iter(unfinished or progress), "")
    question = _read_again(request, now.lesson.id, part)
    return request.page("marking.html", question=question, outline=now.outline, progress=progress)


def _question(request: Request) -> QuestionQueue:
    """Return the question as it was last read, since reading it again would hold up each answer."""
    key = request.text("lesson"), request.text("part")
    return request.desk.questions.get(key) or _read_again(request, *key)


def _read_again(request: Request, lesson: str, part: str) -> QuestionQueue:
    question = queue.question_of(request.desk.now.lesson(lesson), part)
    request.desk.questions[lesson, part] = question
    return question


def show(request: Request) -> Reply:
    """Send the answer that was asked for, or else the next one that is free."""
    question = _question(request)
    reply = _take(request, question)
    if not reply["grade"]:  # more work may have been graded since the page was opened
        question = _read_again(request, question.lesson, question.part.id)
        reply = _take(request, question)
    if not reply["grade"]:
        return reply | {"html": request.page("finished.html", question=question, **reply)}
    return reply | _state(request, question, reply["grade"])


def _take(request: Request, question: QuestionQueue) -> dict[str, Any]:
    """Hold an answer for the page. Return it with the counts; its grade is "" if there is none."""
    order = _in_share(request, question)
    with transaction(request.course) as db:
        waiting = queue.still_to_mark(db, _cell_of(db, question))
    if request.text("back"):
        order.reverse()
    wanted, after = request.text("grade"), request.text("after")
    start = order.index(after) + 1 if after in order else 0
    shared = True
    if wanted in question.answers:
        candidates = [wanted]
    elif request.text("all"):
        candidates = order[start:]
        if request.text("back") and after in order:
            candidates.append(after)  # there is nothing before the first
    else:
        candidates, shared = [g for g in order[start:] + order[:start] if g in waiting], False
    grade = request.desk.holds.take(request.text("tab"), request.who, candidates, shared=shared)
    return {"grade": grade, "total": len(order), "left": len(waiting.intersection(order))}


def _in_share(request: Request, question: QuestionQueue) -> list[str]:
    which, _, of = request.text("share").partition("/")
    share = (int(which), int(of)) if which.isdecimal() and of.isdecimal() and int(of) else (1, 1)
    return [grade for grade in question.answers if queue.in_share(grade, share)]


def _cell_of(db: sql.Connection, question: QuestionQueue) -> str:
    """Return the question's id in the gradebook, or "" if it has no answers."""
    return read_answer(db, next(iter(question.answers))).cell if question.answers else ""


def _state(request: Request, question: QuestionQueue, grade: str) -> dict[str, Any]:
    """Return all that the page shows of an answer, and the versions that a save must name."""
    with transaction(request.course) as db:
        answer = read_answer(db, grade)
        items = stored_rubric(db, answer.cell) or question.items
        comments, history = queue.used_comments(db, answer), history_of(db, [grade])
        can_undo = earlier_rubric(db, answer.cell) is not None
        waiting = queue.still_to_mark(db, answer.cell).intersection(question.answers)
    html = request.page(
        "answer.html",
        question=question,
        answer=answer,
        history=history,
        marked=question.answers.get(grade),
        holder=request.desk.holds.others(request.text("tab")).get(grade),
    )
    share = _in_share(request, question)
    return {
        "total": len(share),
        "left": len(waiting.intersection(share)),
        "html": html,
        "marking": asdict(answer.marking),
        "version": answer.version,
        "points": answer.points,
        "questioned": answer.questioned,
        "items": [asdict(item) | {"html": markdown(item.text)} for item in items],
        "rubric": digest_of(items),
        "canUndo": can_undo,
        "comments": comments[:MOST_COMMENTS],
        "progress": [len(question.answers) - len(waiting), len(question.answers)],
    }


def answers(request: Request) -> Reply:
    """Send the list of answers to jump between."""
    question = _question(request)
    with transaction(request.course) as db:
        cell = _cell_of(db, question)
        marks, waiting = queue.marks_given(db, cell), queue.still_to_mark(db, cell)
    html = request.page(
        "answer_list.html",
        question=question,
        order=_in_share(request, question),
        marks=marks,
        waiting=waiting,
        holders=request.desk.holds.others(request.text("tab")),
    )
    return {"html": html}


def hold(request: Request) -> Reply:
    request.desk.holds.take(request.text("tab"), request.who, [request.text("grade")], shared=True)
    return {}


def save(request: Request) -> Reply:
    question, grade = _question(request), request.text("grade")
    if grade not in question.answers:
        raise CourseError("That answer is no longer one of this question's. Reload the page.")
    given = Marking(
        request.number("mark"),
        request.number("extra_credit") or None,
        request.text("comment"),
        tuple(request.text("ticked").split()),
        request.number("adjustment") or 0,
    )
    seen, rubric_seen, clash = request.text("version"), request.text("rubric"), ""
    try:
        giving_marks.mark_answer(
            request.course, grade, seen, question.items, rubric_seen, given, request.who
        )
    except ClashError as error:
        clash = str(error)
    return _state(request, question, grade) | {"clash": clash}


def save_rubric(request: Request) -> Reply:
    """Change the rubric, or undo its last change. If marks would change, ask first."""
    question, grade = _question(request), request.text("grade")
    items = _rubric_before(request, grade) if request.text("undo") else _typed_rubric(request)
    agreed = int(request.number("agreed") or 0)
    change = RubricChange(question.items, request.text("rubric"), items, agreed)
    outcome: dict[str, Any] = {}
    try:
        outcome["changed"] = giving_marks.change_rubric(request.course, grade, change, request.who)
    except MarksWouldChangeError as error:
        outcome = {"ask": str(error), "count": error.count}
    except ClashError as error:
        outcome["clash"] = str(error)
    return _state(request, question, grade) | outcome


def _rubric_before(request: Request, grade: str) -> list[Item]:
    with transaction(request.course) as db:
        items = earlier_rubric(db, read_answer(db, grade).cell)
    if items is None:
        raise CourseError("The rubric has not been changed.")
    return items


def _typed_rubric(request: Request) -> list[Item]:
    items = []
    for id, text, typed in zip(*map(request.texts, ("id", "text", "worth"))):
        worth = read_number(typed)
        if text and worth is None:
            raise CourseError(f"Say how many marks this is worth: {text[:40]}")
        if worth is not None and not (text or id):
            raise CourseError("The new item has a worth, but no text.")
        if text and worth is not None:
            items.append(Item(id or secrets.token_hex(3), text, worth))
    return items
