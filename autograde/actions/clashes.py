"""Refuse a decision about a student's mark that was made from a page which is out of date."""

from autograde.authoring.lesson import Lesson
from autograde.common.errors import ClashError
from autograde.course.history import Edit, last_change, subject
from autograde.course.marks.current import one_mark


def require_as_seen(edit: Edit, lesson: Lesson, student: str, seen: str | None) -> None:
    """Raise an error unless `seen` is the version of the student's mark.

    A command shows nothing beforehand, and so gives None.
    """
    if seen is None:
        return
    mark = one_mark(edit.course, edit.db, lesson, student)
    if mark.version == seen:
        return
    said = ["This student's mark has changed since you opened the page."]
    if mark.state == "excused":
        said.append("They are now excused.")
    if mark.adjustment:
        said.append(f"It is now adjusted by {mark.adjustment:+g}: “{mark.adjusted_for}”.")
    else:
        said.append("It now has no adjustment.")
    if mark.attempt:
        said.append(f"Attempt {mark.attempt} counts.")
    by_whom = last_change(edit.db, subject(lesson.id, student))
    raise ClashError(" ".join(said) + by_whom, mark.version)
