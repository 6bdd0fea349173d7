"""Take back a feedback page that shows work which is not its student's any more.

That follows a change of groups, an undone collect, or work that was under the wrong name. The
page can be written again from the marks, so it is deleted.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from autograde.course.history import Edit
from autograde.course.people.roster import HUB, keys_by_student
from autograde.course.tables import RETURNS
from autograde.course.work.attempts import BY_HAND
from autograde.course.work.group_work import group_work
from autograde.course.work.lesson_work import LessonWork
from autograde.hub.assignments import places

# A feedback page says this of itself. No student's text can hold a <meta> tag.
WORK = re.compile(rb'<meta name="textcat-work" content="([^"]*)">')
OUR_PAGE = b"<title>Feedback \xc2\xb7 "  # and not nbgrader's, or a marker's own


def withdraw_others_feedback(edit: Edit, work: LessonWork) -> None:
    """Look at every page of a lesson, in feedback/ and in the exchange."""
    course, lesson = edit.course, work.lesson.id
    in_exchange = course.exchange / course.directory.course_id / "feedback"
    if not (course.path("feedback", ".", ".").exists() or os.access(in_exchange, os.W_OK)):
        return
    groups = {id: each for each in group_work(course, edit.db, work) for id in each.members}
    logins = keys_by_student(edit.db, HUB)
    for student in work.roster.people:
        holders = groups[student].may_see(student) if student in groups else [student]
        theirs = {digest for holder in holders for digest in _attempts_of(work, holder)}
        # A page from an earlier release doesn't say whose work it shows.
        in_doubt = not theirs or (student in groups and holders != groups[student].handed_in)
        pages = list(course.path("feedback", student, lesson).glob("*.html"))
        if os.access(in_exchange, os.W_OK):
            login = logins.get(student, student.lower())
            pages += _in_exchange(in_exchange.parent, work, student, login)
        withdrawn = [page for page in pages if _shows_others_work(page, theirs, in_doubt)]
        for page in withdrawn:
            page.unlink(missing_ok=True)
        if withdrawn:
            edit.db.execute(RETURNS.delete().filter_by(lesson=lesson, student_id=student))
            edit.log_event(
                lesson, student, "Feedback was taken back, as the work is not theirs now."
            )


def _attempts_of(work: LessonWork, student: str) -> set[str]:
    """Return the attempts that are surely theirs. One put in by hand may have been a mistake."""
    if student not in work.choices:
        return set()
    sent = [
        a for a in work.students[student].attempts if a.state == "active" and a.route != BY_HAND
    ]
    return {attempt.digest for attempt in [*sent, work.choices[student].attempt]}


def _in_exchange(shared: Path, work: LessonWork, student: str, login: str) -> Iterator[Path]:
    """Yield each place where the student's assignment list looks for a page."""
    key = places.read_text(places.key_file(shared.parent, login))
    if key:
        for name in work.lesson.notebooks:
            yield places.by_hand_file(shared, key, work.lesson.id, name)
    if student not in work.students:
        return
    for attempt in work.students[student].attempts:
        if attempt.secret:
            own = attempt.path.glob("*.ipynb") if attempt.path else []
            for name in {*work.lesson.notebooks, *(path.stem for path in own)}:
                yield places.page_file(shared, attempt.secret, name)


def _shows_others_work(page: Path, theirs: set[str], in_doubt: bool) -> bool:
    try:
        with page.open("rb") as file:
            start = file.read(2000)
    except FileNotFoundError:
        return False
    found = WORK.search(start)
    if found:
        return found[1].decode() not in {"", *theirs}
    return in_doubt and OUR_PAGE in start
