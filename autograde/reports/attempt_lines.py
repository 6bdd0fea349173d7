"""Describe each of a student's attempts in one line, for the desk and the command line."""

from dataclasses import dataclass

from autograde.common import times
from autograde.course.folder import Course
from autograde.course.marks.mark import LessonMark
from autograde.course.work.attempts import BY_HAND, Attempt
from autograde.course.work.lesson_work import StudentWork

STATES = {"removed": "Taken out of submitted/.", "withdrawn": "Its collect was undone."}
TIME_SOURCES = {
    "kept": " (as the work that it replaced)",
    "person": " (corrected by hand)",
    "backdated": " (but changed later)",
}


@dataclass(frozen=True)
class AttemptLine:
    attempt: Attempt
    text: str
    counts: bool


def attempt_lines(
    course: Course, work: StudentWork, mark: LessonMark | None = None
) -> list[AttemptLine]:
    """Describe the attempts. The student's `mark` tells whether any of their own work counts."""
    counting = work.choice.attempt if work.choice and not work.choice.rivals else None
    lines = []
    for attempt in work.attempts:
        route = "Put in by hand" if attempt.route == BY_HAND else f"From {attempt.route}"
        when = "at an unknown time"
        if attempt.time:
            when = times.shown(attempt.time, course.zone) + TIME_SOURCES.get(
                attempt.time_source, ""
            )
        parts = [f"{attempt.number}. {route}, handed in {when}.", STATES.get(attempt.state, "")]
        if attempt.problem:
            parts.append(attempt.problem.problem)
        if attempt is counting:
            parts.append(_standing(mark))
        lines.append(AttemptLine(attempt, " ".join(filter(None, parts)), attempt is counting))
    return lines


def _standing(mark: LessonMark | None) -> str:
    if mark and mark.state == "excused":
        return "This one would count, but they are excused."
    if mark and mark.shared:
        return f"This one would count, but the group's work is that of {mark.holder}."
    return "This one counts."
