"""Record that a person has looked at a pair of similar works. It changes no mark."""

from collections.abc import Iterable

from autograde.common.errors import ClashError, CourseError
from autograde.course.changing import markers_save
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.history import Change, history_of, log_change
from autograde.reports.similarity.evidence import SimilarPair

LONGEST_NOTE = 2000


def record_look(course: Course, lesson: str, pair: SimilarPair | None, note: str, who: str) -> None:
    """Add to the history of the pair, and to that of each student in it. Nothing is replaced."""
    if pair is None:
        raise ClashError("The work of this pair has changed since you opened the page.")
    if len(note) > LONGEST_NOTE:
        raise CourseError(f"A note can have {LONGEST_NOTE:,} characters at most.")
    with markers_save(course, who) as edit:
        log_change(edit.db, pair.key, who, {}, {}, note or "Looked at.")
        for work, other in ((pair.work, pair.other), (pair.other, pair.work)):
            if work.source == "student":
                name = "the solutions" if other.source == "solutions" else other.id
                edit.log_event(lesson, work.id, f"Compared with {name}. {note}".strip())


def looks_at(course: Course, pairs: Iterable[SimilarPair]) -> dict[str, list[Change]]:
    """Return who has looked at each pair and what they noted, by the pair's key."""
    found: dict[str, list[Change]] = {pair.key: [] for pair in pairs}
    with transaction(course) as db:
        for change in history_of(db, found.keys()):
            found[change.grade_id].append(change)
    return found
