"""What `textcat collect` remembers from one run to the next, in .textcat/lms.json."""

import json
from dataclasses import asdict, dataclass, field

from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.course.folder import Course

FORMAT = 1


@dataclass
class AttemptHistory:
    """One student's attempts at one lesson."""

    seen: list[str] = field(default_factory=list)  # the digest of each attempt that was stored
    current: str = ""  # the digest of the one in submitted/
    serial: int = 0  # its place in the LMS's order
    timestamp: str = ""  # as we last wrote it, so that an instructor's correction is left alone
    # By digest, when that work first came in. On the LMS's clock, so that a zone can be corrected.
    clocks: dict[str, str] = field(default_factory=dict)
    contents: dict[str, str] = field(default_factory=dict)  # by digest, one that ignores names
    # By a folder's number in superseded/: its digest, and its timestamp as we last wrote it.
    shelved: dict[str, list[str]] = field(default_factory=dict)
    canvas_file: str = ""  # the name under which Canvas takes feedback on the current one


@dataclass
class CollectLog:
    timezone: str = ""
    students: dict[str, dict[str, str]] = field(default_factory=dict)  # scope -> key -> student id
    attempts: dict[str, dict[str, AttemptHistory]] = field(
        default_factory=dict
    )  # by lesson and student
    by_groups: list[str] = field(default_factory=list)  # scopes whose downloads name groups

    def history(self, lesson: str, student: str) -> AttemptHistory:
        return self.attempts.setdefault(lesson, {}).setdefault(student, AttemptHistory())


def read_log(course: Course) -> CollectLog:
    if not (path := course.private / "lms.json").exists():
        return CollectLog()
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise CourseError(f"{path} is from a newer textcat-course. Upgrade this installation.")
        attempts = {
            lesson: {student: AttemptHistory(**history) for student, history in histories.items()}
            for lesson, histories in stored["attempts"].items()
        }
        return CollectLog(
            stored["timezone"], stored["students"], attempts, stored.get("by_groups", [])
        )
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(
            f"{path} is damaged ({error!r}). Restore it, or delete it and collect each download "
            "again."
        ) from None


def write_log(course: Course, log: CollectLog) -> None:
    stored = {"format": FORMAT, **asdict(log)}
    write_whole(course.private / "lms.json", json.dumps(stored, indent=1).encode())
