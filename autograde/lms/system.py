"""What collecting and exporting need to know of an LMS. Each has a module that supplies it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograde.common.notes import Notes
from autograde.common.sheets import Row, Sheet, fold
from autograde.course.people.identity import Person
from autograde.lms.download import Member

NOT_PLACED = "Not placed"


@dataclass(frozen=True)
class Upload:
    """One file of a download, as its name explains it."""

    member: Member
    person: Person
    name: str  # the student's own name for it, with any folders
    serial: int = 0  # higher for a later upload; 0 if the download doesn't tell
    time: datetime | None = None  # on the LMS's clock
    committed: datetime | None = None  # in UTC, by the student's own clock
    late: bool | None = None  # None if the LMS doesn't say
    group: str = ""  # whose work it is, if a group's of which the person is a member
    by_group: bool = False  # its name bears the group's id, which would pass for a person's
    receipt: bool = False  # written by the LMS, and differs from one download to the next


@dataclass(frozen=True)
class Column:
    index: int
    title: str  # the assignment's name, without the LMS's additions
    points: Callable[[], float | None]  # read on demand: a fault in another column is no matter


@dataclass(frozen=True)
class HandIn:
    """What a sheet says of one person's submission. Times are as written, on the LMS's clock."""

    time: str = ""
    due: str = ""  # their own due date, by an extension or an override
    draft: bool = False
    late: bool = False


@dataclass
class GradeSheet:
    sheet: Sheet
    people: dict[Row, Person]
    columns: list[Column]  # those that take marks
    locked: set[Row] = field(default_factory=set)
    hand_ins: dict[str, HandIn] = field(default_factory=dict)  # by the person's key
    groups: dict[str, list[Person]] = field(default_factory=dict)  # by what may be a group's name

    def hand_in(self, key: str) -> HandIn:
        return self.hand_ins.get(key, HandIn())

    def groups_named(self, folder: str) -> list[str]:
        """Return the groups whose folder may have this name, as Moodle spells it or loosely."""
        for spell in (_as_folder, lambda name: fold(_as_folder(name))):
            if found := [name for name in self.groups if spell(name) == spell(folder) != ""]:
                return found
        return []


def _as_folder(name: str) -> str:
    """Moodle writes "&" as "&amp;", and then drops what a file's name may not hold."""
    return re.sub(r"""amp;|[&<>"`|':\\/]""", "", name.replace("_", " ")).strip()


@dataclass(frozen=True)
class Known:
    """What helps to tell whose a file is, where its name leaves room for doubt."""

    logins: set[str]  # in lower case
    names: dict[str, set[str]]  # folded, by the keys that the course has met
    grades: GradeSheet | None
    groups: dict[str, list[Person]]  # the course's own, for this lesson
    explained: set[Member] = field(default_factory=set)  # files that were left out with a note


@dataclass(frozen=True)
class Route:
    """Where work is collected from."""

    name: str
    sheet_name: str  # what to download, and where
    # A file that it leaves out for a reason of its own, it names in the notes.
    read_uploads: Callable[[list[Member], Known, Notes], list[Upload]]
    read_grades: Callable[[Path], GradeSheet]
    per_assignment: bool = False  # its keys and its sheet belong to one assignment

    def scope(self, lesson: str) -> str:
        """Name the range in which a person's key holds: the whole LMS, or one assignment."""
        return self.name.lower() + (f"/{lesson}" if self.per_assignment else "")


@dataclass(frozen=True, kw_only=True)
class Lms(Route):
    """One that takes marks back."""

    separators: str  # that its import accepts
    headings: Sequence[str]  # that its import wants spelt just so
    recognises: Callable[[Member], bool]
    upload_advice: str = ""
    excused: str = ""  # what its import takes for an excusal, if anything
