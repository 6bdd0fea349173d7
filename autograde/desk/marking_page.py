"""The page for marking one question across the class, and what its script asks for."""

import secrets
from dataclasses import asdict
from typing import Any

import sqlalchemy as sql

from autograde.actions import giving_marks
from autograde.common.digests import digest_of
from autograde.common.errors import CourseError
from autograde.course.gradebook import transaction
from autograde.course.history import history_of
from autograde.course.marks import by_hand
from autograde.course.marks.by_hand import ClashError, MarkedAnswer, Marking
from autograde.course.marks.rubric import Item, stored_rubric
from autograde.desk.handler import Reply, Request, read_number
from autograde.desk.queue import QuestionQueue, in_share, question_of, still_to_mark, used_comments
from autograde.reports.prose import markdown

MOST_COMMENTS = 60


def page(request: Request) -> Reply:
    now = request.desk.now.lesson(request.text("lesson"))
    written = [part.id for part in now.outline.parts if not part.exercise]
    waiting = {id for _, id in now.counts.to_mark}
    part = request.text("part") or min(written, key=lambda id: id not in waiting, default="")
    question = request.desk.questions[now.lesson.id, part] = question_of(now, part)
    return request.page("marking.html", question=question, outline=now.outline)


def _question(request: Request) -> QuestionQueue:
    """As the page was opened, since reading a lesson again would hold up each answer."""
    key = request.text("lesson"), request.text("part")
    if key not in request.desk.questions:
        request.desk.questions[key] = question_of(request.desk.now.lesson(key[0]), key[1])
    return request.desk.questions[key]


def show(request: Request) -> Reply:
    """Send the answer that was asked for, or else the next one that is free."""
    question, tab, holds = _question(request), request.text("tab"), request.desk.holds
    which, _, of = request.text("share").partition("/")
    share = (int(which), int(of)) if which.isdecimal() and of.isdecimal() and int(of) else (1, 1)
    order = [grade for grade in question.answers if in_share(grade, share)]
    with transaction(request.course) as db:
        some = next(iter(question.answers), "")
        waiting = still_to_mark(db, by_hand.read_answer(db, some).cell) if some else set()
        wanted, after, everything = (
            request.text("grade"),
            request.text("after"),
            request.text("all"),
        )
        order = order[:: -1 if request.text("back") else 1]
        start = order.index(after) + 1 if after in order else 0
        ahead = (
            order[start:]
            if everything
            else [g for g in order[start:] + order[:start] if g in waiting]
        )
        asked = wanted in question.answers
        grade = holds.take(
            tab, request.who, [wanted] if asked else ahead, shared=asked or bool(everything)
        )
        left = len(waiting.intersection(order))
        reply: dict[str, Any] = {"grade": grade, "total": len(order), "left": left}
        if not grade:
            return reply | {"html": request.page("finished.html", question=question, **reply)}
        answer = by_hand.read_answer(db, grade)
        values = {
            "answer": answer,
            "marked": question.answers[grade],
            "holder": holds.others(tab).get(grade),
        }
        html = request.page(
            "answer.html", question=question, history=history_of(db, [grade]), **values
        )
        return reply | _state(db, question, answer) | {"html": html}


def _state(db: sql.Connection, question: QuestionQueue, answer: MarkedAnswer) -> dict[str, Any]:
    items = stored_rubric(db, answer.cell) or question.items
    return {
        "marking": asdict(answer.marking),
        "version": answer.version,
        "points": answer.points,
        "questioned": answer.questioned,
        "items": [asdict(item) | {"html": markdown(item.text)} for item in items],
        "rubric": digest_of(items),
        "comments": used_comments(db, answer)[:MOST_COMMENTS],
    }


def hold(request: Request) -> Reply:
    request.desk.holds.take(request.text("tab"), request.who, [request.text("grade")], shared=True)
    return {}


def save(request: Request) -> Reply:
    question, grade = _question(request), request.text("grade")
    ticked, adjustment = tuple(request.text("ticked").split()), request.number("adjustment") or 0
    given = Marking(request.number("mark"), None, request.text("comment"), ticked, adjustment)
    if grade not in question.answers:
        raise CourseError("That answer is no longer one of this question's. Reload the page.")
    clash = ""
    try:
        seen = request.text("version")
        giving_marks.mark_answer(request.course, grade, seen, question.items, given, request.who)
    except ClashError as error:
        clash = str(error)
    with transaction(request.course) as db:
        if clash:
            clash += "".join(
                f" The last change was by {c.who}." for c in history_of(db, [grade])[:1]
            )
        answer = by_hand.read_answer(db, grade)
        reply = _state(db, question, answer) | {"clash": clash}
        if clash:
            values = {"answer": answer, "marked": question.answers[grade], "holder": None}
            reply["html"] = request.page(
                "answer.html", question=question, history=history_of(db, [grade]), **values
            )
        return reply


def save_rubric(request: Request) -> Reply:
    question, rows = _question(request), zip(*map(request.get_arguments, ("id", "text", "worth")))
    items = [
        Item(id or secrets.token_hex(3), text[:2000], _worth(worth, text))
        for id, text, worth in rows
        if text
    ]
    grade, seen = request.text("grade"), request.text("rubric")
    outcome: dict[str, Any] = {}
    try:
        outcome["changed"] = giving_marks.change_rubric(
            request.course, grade, question.items, seen, items, request.who
        )
    except ClashError as error:
        outcome["clash"] = str(error)
    with transaction(request.course) as db:
        return _state(db, question, by_hand.read_answer(db, grade)) | outcome


def _worth(typed: str, text: str) -> float:
    if (worth := read_number(typed)) is None:
        raise CourseError(f"Say how many marks this is worth: {text[:40]}")
    return worth
