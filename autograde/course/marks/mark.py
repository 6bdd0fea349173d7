"""Define what a mark consists of. Only `settle` makes one."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from autograde.authoring.lesson import Lesson
from autograde.common.digests import digest_of
from autograde.common.reasons import Reason
from autograde.course.marks.rubric import Item
from autograde.course.people.roster import Student
from autograde.grading.result import NotebookResult

MarkState = Literal[
    "missing",  # nothing was handed in
    "excused",
    "ungraded",  # the grader has yet to see the work that counts
    "review",  # a person must decide something
    "unmarked",  # only written answers are left to mark
    "final",
]


def part_id(lesson: Lesson, notebook: str, cell: str) -> str:
    """Return an id for a cell that is unique in an assignment, which may have several notebooks."""
    return f"{notebook}/{cell}" if len(lesson.notebooks) > 1 else cell


@dataclass(frozen=True, slots=True)
class CellMark:
    points: float
    written: bool
    score: float | None  # the manual mark, or else the automatic one; with any extra credit
    by_hand: bool
    comment: str  # the marker's
    extra_credit: float = 0.0
    grade: str = field(default="", compare=False)  # its id in the gradebook
    questioned: bool = False  # a person's mark or comment was for another answer or other points
    answer_marked: str | None = None  # the answer that it was for
    points_marked: float | None = None  # the points that it was out of, if they have changed
    for_ungradable: bool = False  # it is questioned, and was for work that could not be graded
    earned: tuple[Item, ...] = ()  # of the rubric, if the course shows them to students

    @property
    def above_points(self) -> bool:
        return self.by_hand and (self.score or 0) - self.extra_credit > self.points + 1e-6


@dataclass(frozen=True, slots=True)
class LessonMark:
    """One student's mark for one lesson."""

    student: Student
    lesson: str
    state: MarkState
    max_score: float
    score: float | None = None  # so far, if answers are unmarked. None where there is no mark
    reasons: tuple[Reason, ...] = ()  # why it is ungraded or in review
    notes: tuple[Reason, ...] = ()
    cells: dict[str, CellMark] = field(default_factory=dict)  # by `part_id`
    result: NotebookResult | None = None  # None if our grader has not seen these files
    outdated: bool = False  # graded before the exercises, the grader or a limit changed
    due: datetime | None = None
    handed_in: datetime | None = None
    seconds_late: float = 0.0
    late_penalty: float = 0.0
    adjustment: float = 0.0  # for this student alone
    adjusted_for: str = ""  # the reason, as it was typed
    group: str = ""
    holder: str = ""  # the student under whose id the work is kept: in a group, one member
    attempt: int | None = None  # the number of the holder's attempt that counts
    work: str = ""  # the digest of the attempt that `cells` and `result` are about
    marked: Path | None = field(default=None, compare=False)  # its folder in autograded/

    @property
    def status(self) -> str:
        """Return the word for its state in the CSV export."""
        if self.state == "ungraded":
            return "review"
        if self.state in ("unmarked", "final"):
            return "repaired" if self.result and self.result.repairs else "graded"
        return self.state

    @property
    def version(self) -> str:
        """Return a digest of what a decision about the whole mark is made from."""
        excusal = [note.fields for note in self.notes if note.code == "excused"]
        return digest_of(
            self.lesson,
            self.student.id,
            self.holder,
            self.attempt,
            self.adjustment,
            self.adjusted_for,
            excusal,
        )

    @property
    def has_work(self) -> bool:
        return self.state not in ("missing", "excused")

    @property
    def is_held(self) -> bool:
        """Say whether there is work, but no score until it is graded or reviewed."""
        return self.state in ("ungraded", "review")

    @property
    def shared(self) -> bool:
        """Say whether it is a copy of a teammate's mark."""
        return self.holder not in ("", self.student.id)

    @property
    def remarks(self) -> list[Reason]:
        """Return all that an instructor should know of it."""
        found = self.result or NotebookResult()
        return [*self.reasons, *found.repairs, *found.notes, *self.notes]

    @property
    def limits_passed(self) -> list[str]:
        """Return the names of the limits that may have cost marks."""
        notes = self.result.notes if self.result else []
        return [note.fields["setting"] for note in notes if note.code == "limit_passed"]

    @property
    def has_notes(self) -> bool:
        return bool(self.notes or (self.result and self.result.notes))

    @property
    def unmarked(self) -> list[str]:
        """Return the written answers that have no mark."""
        return [id for id, cell in self.cells.items() if cell.written and cell.score is None]

    @property
    def can_be_marked(self) -> bool:
        """Say whether a marker can read its answers. If not, it waits for its review."""
        if any(cell.for_ungradable for cell in self.cells.values()):
            return False
        if self.state == "review":
            return bool(self.result and self.result.written)
        return self.state in ("unmarked", "final")

    @property
    def autograded(self) -> tuple[float, float]:
        """Return the marks earned on the exercises, and the marks available."""
        cells = [cell for cell in self.cells.values() if not cell.written]
        return round(sum(cell.score or 0 for cell in cells), 2), sum(cell.points for cell in cells)
