"""Find what lies under submitted/, but in no student's folder for a lesson."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograde.common.reasons import Reason, reason
from autograde.course.folder import Course
from autograde.course.people.roster import Roster
from autograde.course.work.submitted import UNFIT_ID
from autograde.grading.intake.choosing import is_litter

STUDENT, LESSON = "\0", "\1"  # stand for the names in the course's pattern of folders


@dataclass(frozen=True)
class Stray:
    path: str  # from the course folder
    reason: Reason
    student: str = ""
    lessons: tuple[str, ...] = ()  # those that it may be meant for

    def __str__(self) -> str:
        return str(self.reason)


def find_strays(course: Course, roster: Roster) -> list[Stray]:
    top = course.root / course.directory.submitted_directory
    pattern = course.path("submitted", STUDENT, LESSON)
    if not pattern.is_relative_to(top) or not top.is_dir():
        return []
    search = _StraySearch(course, roster, list(course.catalogue().lessons))
    return list(search.look(top, pattern.relative_to(top).parts, {}))


class _StraySearch:
    def __init__(self, course: Course, roster: Roster, lessons: list[str]) -> None:
        self.course, self.roster, self.lessons = course, roster, lessons
        self.graded: dict[tuple[str, str], Path] = {}  # each student's folder for each lesson

    def look(self, folder: Path, levels: tuple[str, ...], at: dict[str, str]) -> Iterator[Stray]:
        """Look in `folder`. `levels` say what those below are named after, and `at` those above."""
        student = at.get(STUDENT, "")
        try:
            entries = [(e.name, e.is_dir()) for e in os.scandir(folder) if not is_litter(e.name)]
        except OSError as error:
            why = reason("folder_unreadable", path=self._shown(folder), cause=error.strerror)
            yield Stray(self._shown(folder), why, student, tuple(self.lessons))
            return
        # A folder that is spelt just as a student's id comes first, as it is the one that counts.
        for name, is_folder in sorted(entries, key=lambda e: (e[0] not in self.roster.people, e)):
            level, path = levels[0], folder / name
            if level == STUDENT and name in self.course.directory.student_id_exclude.split(","):
                continue
            below = at | {level: (self.roster.find(name) or name) if level == STUDENT else name}
            if is_folder and level == STUDENT and UNFIT_ID.search(name):
                yield Stray(self._shown(path), reason("unfit_id", path=self._shown(path)))
            elif level == STUDENT and self.roster.is_staff(below[STUDENT]):
                why = reason("staff_work", path=self._shown(path), person=below[STUDENT])
                yield Stray(self._shown(path), why)
            elif not is_folder or (level == LESSON and name not in self.lessons):
                yield self._misplaced(path, student, _meant_for(name, self.lessons))
            elif levels[1:]:
                yield from self.look(path, levels[1:], below)
            elif self.graded.setdefault((below[STUDENT], below[LESSON]), path) != path:
                yield self._misplaced(path, below[STUDENT], (below[LESSON],))

    def _misplaced(self, path: Path, student: str, meant: tuple[str, ...]) -> Stray:
        lesson = meant[0] if meant else "<lesson>"
        usual = self.course.path("submitted", student or "<student>", lesson)
        home = self._shown(self.graded.get((student, lesson), usual)) + os.sep
        why = reason("misplaced", path=self._shown(path), home=home)
        return Stray(self._shown(path), why, student, meant)

    def _shown(self, path: Path) -> str:
        relative = os.path.relpath(path, self.course.root)
        return os.fsencode(relative).decode(errors="backslashreplace")


def _meant_for(name: str, lessons: list[str]) -> tuple[str, ...]:
    """Return the lesson whose id, title or number a name has in it, if there is one."""
    letters = _folded(name)
    named = [id for id in lessons if _folded(id) and _folded(id) in letters]
    if not named:
        named = [id for id in lessons if _has_title_or_number(letters, id)]
    return tuple(sorted(named, key=len)[-1:])


def _has_title_or_number(letters: str, lesson: str) -> bool:
    parts = re.fullmatch(r"0*(\d+)[_-](.{4,})", lesson)
    if not parts:
        return False
    return _folded(parts[2]) in letters or bool(re.fullmatch(rf"(lesson)?0*{parts[1]}", letters))


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
