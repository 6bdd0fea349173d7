"""What collecting and exporting need to know of an LMS. Each has a module that supplies it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograde.integrations.lms.archive import Member
from autograde.integrations.sheets import Row, Sheet

# For the instructor: a sentence, and the names that it is about.
Notes = defaultdict[str, list[str]]
Table = list[list[str | float | None]]


@dataclass(frozen=True)
class Person:
    """A student as the LMS shows them."""

    key: str  # Canvas's user id, Moodle's participant id or Blackboard's username
    name: str = ""  # "First Last" or "Last, First"
    login: str = ""
    email: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.key})" if self.name else self.key


@dataclass(frozen=True)
class Upload:
    """One file of a download, as its name explains it."""

    member: Member
    person: Person
    name: str  # the student's own name for it, with any folders
    serial: int = 0  # higher for a later upload; 0 if the download doesn't tell
    time: datetime | None = None  # on the LMS's clock
    late: bool | None = None  # None if the LMS doesn't say
    receipt: bool = False  # written by the LMS, and differs from one download to the next


@dataclass(frozen=True)
class Column:
    index: int
    title: str  # the assignment's name, without the LMS's additions
    points: Callable[[], float | None]  # read on demand: a fault in another column is no matter


@dataclass
class GradeSheet:
    sheet: Sheet
    people: dict[Row, Person]
    columns: list[Column]  # those that take marks
    locked: set[Row] = field(default_factory=set)
    times: dict[str, str] = field(default_factory=dict)  # of handing in, by the person's key


@dataclass(frozen=True)
class Lms:
    name: str
    sheet_name: str  # what to download, and where
    separators: str  # that its import accepts
    headings: Sequence[str]  # of a sheet made from nothing, which its import wants spelt just so
    recognises: Callable[[Member], bool]
    # The second argument holds logins that are known to exist.
    read_uploads: Callable[[list[Member], set[str]], list[Upload]]
    read_grades: Callable[[Path], GradeSheet]
    # From each person's marks by lesson, and each lesson's points.
    new_sheet: Callable[[dict[Person, dict[str, float]], dict[str, float]], Table]
    per_assignment: bool = False  # its keys and its sheet belong to one assignment

    def scope(self, lesson: str) -> str:
        """Where a person's key holds."""
        return self.name.lower() + (f"/{lesson}" if self.per_assignment else "")
