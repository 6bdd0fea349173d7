"""What a mark consists of."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograde.course.marks.rubric import Item
from autograde.grading.result import NotebookResult, Status


@dataclass(frozen=True, slots=True)
class Student:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


@dataclass(frozen=True, slots=True)
class CellMark:
    points: float
    written: bool
    score: float | None  # the manual mark, or else the automatic one; with any extra credit
    by_hand: bool
    comment: str  # the marker's
    extra_credit: float = 0.0
    grade: str = field(default="", compare=False)  # its id in the gradebook
    questioned: bool = False  # a person's mark or comment was for another answer,
    answer_marked: str | None = None  # namely this one
    earned: tuple[Item, ...] = ()  # of the rubric, if the course shows them to students


@dataclass(slots=True)
class LessonMark:
    """One student's mark for one lesson."""

    student: Student
    lesson: str
    status: Status
    max_score: float
    reasons: list[str] = field(default_factory=list)
    cells: dict[str, CellMark] = field(default_factory=dict)  # by `part_id`
    late_penalty: float = 0.0
    seconds_late: float = 0.0
    result: NotebookResult | None = None  # None if our grader has not seen these files
    outdated: bool = False  # graded before the exercises, the grader or a limit changed
    notes: list[str] = field(default_factory=list)  # on which work counts
    needs_grading: bool = False  # its review is only for that
    handed_in: datetime | None = None
    marked: Path | None = field(default=None, compare=False)  # its folder in autograded/
    group: str = ""
    handed_in_by: str = ""  # in a group: the member under whose id the work is graded and marked
    adjustment: float = 0.0  # for this student alone
    adjusted_for: str = ""  # the reason

    @property
    def holder(self) -> str:
        """The student whose folders hold the work."""
        return self.handed_in_by or self.student.id

    @property
    def shared(self) -> bool:
        """Whether it is a copy of a teammate's mark, and so has no answers of its own to mark."""
        return self.holder != self.student.id

    @property
    def own_notes(self) -> list[str]:
        """With what concerns this student alone."""
        note = f"The total is adjusted by {self.adjustment:+g}: {self.adjusted_for}"
        return self.notes + [note] * bool(self.adjustment)

    @property
    def has_notes(self) -> bool:
        return bool(self.notes or (self.result and self.result.notes))

    @property
    def is_final(self) -> bool:
        return self.score is not None and not self.unmarked

    @property
    def remarks(self) -> list[str]:
        """All that an instructor should know of it."""
        found = self.result or NotebookResult()
        return self.reasons + found.repairs + found.notes + self.own_notes

    @property
    def unmarked(self) -> list[str]:
        """The written answers that wait for a marker."""
        return [id for id, cell in self.cells.items() if cell.written and cell.score is None]

    @property
    def earned(self) -> float:
        """Before any late penalty or adjustment."""
        return sum(cell.score or 0 for cell in self.cells.values())

    @property
    def score(self) -> float | None:
        """The marks so far, to which `unmarked` answers may add. None where there is no mark."""
        if self.status in ("review", "missing"):
            return None
        total = self.earned - self.late_penalty
        total = max(total + self.adjustment, min(total, 0))  # an adjustment stops at 0
        return None if self.unmarked and not self.earned else round(total, 2)

    @property
    def autograded(self) -> tuple[float, float]:
        """Marks earned on the exercises, and marks available."""
        cells = [cell for cell in self.cells.values() if not cell.written]
        return round(sum(cell.score or 0 for cell in cells), 2), sum(cell.points for cell in cells)
