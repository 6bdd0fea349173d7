"""The desk's addresses. Whatever comes from a user is in the query or the form, never the path."""

import contextlib
import gc
import re
import threading
from pathlib import Path
from typing import Any

from autograde.common.errors import CourseError
from autograde.desk import (
    formgrader,
    marking_page,
    review_pages,
    settings_page,
    similar_page,
    student_pages,
    week_pages,
)
from autograde.desk.handler import ON_A_HUB, Desk, Request
from autograde.desk.on_a_hub import keep_dates_published
from autograde.desk.queue import question_of
from autograde.grading.tuning import collect_garbage_less_often

PAGES = {
    "": week_pages.home,
    "lesson": week_pages.lesson,
    "made": week_pages.job_file,
    "handouts": week_pages.handouts,
    "settings": settings_page.settings,
    "mark": marking_page.page,
    "reviews": review_pages.reviews,
    "part": review_pages.part,
    "work": review_pages.work,
    "file": review_pages.file,
    "students": student_pages.students,
    "student": student_pages.student,
    "feedback": student_pages.feedback,
    "report": student_pages.report,
    "similar": similar_page.similar,
}
ACTIONS = {
    action.__name__: action
    for action in (
        week_pages.jobs,
        week_pages.start_job,
        week_pages.set_date,
        week_pages.rename_lesson,
        settings_page.save_settings,
        similar_page.look_at_pair,
        marking_page.answers,
        marking_page.show,
        marking_page.hold,
        marking_page.save,
        marking_page.save_rubric,
        review_pages.set_mark,
        review_pages.settle_marks,
        review_pages.choose_file,
        review_pages.choose_attempt,
        review_pages.choose_member,
        review_pages.place_stray,
        student_pages.take_roster,
        student_pages.drop,
        student_pages.rename_student,
        student_pages.adjust,
        student_pages.excuse,
    )
}


def add_routes(server: Any) -> None:
    desk, base = Desk(Path(server.root_dir)), re.escape(server.base_url)
    routes: list[Any] = [
        (
            f"{base}desk{name and '/'}{name}/?",
            Request,
            {"desk": desk, "view": view, "method": method},
        )
        for method, views in (("GET", PAGES), ("POST", ACTIONS))
        for name, view in views.items()
    ]
    # Extensions load in the order of their names, so these come before Formgrader's own.
    routes += [(base + path[1:], handler, {"desk": desk}) for path, handler in formgrader.routes()]
    server.web_app.add_handlers(".*$", routes)
    threading.Thread(target=_warm_up, args=[desk], daemon=True).start()
    if ON_A_HUB:
        threading.Thread(
            target=keep_dates_published, args=[desk.now, server.log], daemon=True
        ).start()


def _warm_up(desk: Desk) -> None:
    """Read the course ahead, so that the first page and the first job are quick."""
    collect_garbage_less_often()
    with contextlib.suppress(CourseError):  # the pages will say what is wrong
        lessons = desk.now.everything()
        for now in lessons:  # the first page needs these, and so they come before all else
            _ = now.outline
        if any(now.counts.handed_in for now in lessons):
            desk.jobs.get_ready()
        for now in lessons:
            for part in now.outline.parts if now.counts.handed_in else ():
                if not part.exercise:
                    question_of(now, part.id)
            _ = now.counts.handed_in and not now.fault and now.findings
    gc.freeze()  # or each full collection would walk all that, and stall a page
