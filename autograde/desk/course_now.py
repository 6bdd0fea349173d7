"""The course as it stands. A lesson is read again only when something that it rests on changes."""

import functools
import threading
from dataclasses import dataclass
from pathlib import Path

from autograde.authoring.lesson import Lesson
from autograde.common.errors import CourseError
from autograde.common.reasons import Reason
from autograde.course.folder import Course, open_course
from autograde.course.gradebook import transaction
from autograde.course.lessons.releases import visible_version
from autograde.course.marks.counts import MarkCounts, count_marks
from autograde.course.marks.current import LessonFacts, listed_students
from autograde.course.marks.loose_ends import lessons_gone, loose_ends
from autograde.course.marks.mark import LessonMark
from autograde.course.people.due_dates import DueDates
from autograde.course.people.roster import Roster, Student, read_roster
from autograde.course.work.lesson_work import LessonWork
from autograde.course.work.strays import Stray, find_strays
from autograde.desk.lesson_state import LessonState, read_states, stamps_in
from autograde.reports.findings import LessonFindings, findings_of
from autograde.reports.outline import Outline, outline_of


@dataclass
class LessonNow:
    lesson: Lesson
    marks: list[LessonMark]  # of every student
    work: LessonWork

    @property
    def dates(self) -> DueDates:
        return self.work.dates

    @functools.cached_property
    def outline(self) -> Outline:
        try:
            return outline_of(self.lesson, self.marks)
        except CourseError:
            return Outline(self.lesson.id, self.lesson.id, [])

    @functools.cached_property
    def fault(self) -> str:
        try:
            _ = self.lesson.masters
        except CourseError as fault:
            return str(fault)
        return ""

    @functools.cached_property
    def visible_version(self) -> str:
        try:
            return visible_version(self.lesson)
        except CourseError:  # releasing it will say what is wrong
            return ""

    @functools.cached_property
    def findings(self) -> LessonFindings:
        return findings_of(self.lesson, self.marks)

    @functools.cached_property
    def counts(self) -> MarkCounts:
        return count_marks(self.marks)

    def words(self, reason: Reason) -> str:
        """Word a reason with the titles of this lesson's parts."""
        return reason.for_desk(self.outline.cell_names())

    def of(self, student: str) -> LessonMark | None:
        return next((mark for mark in self.marks if mark.student.id == student), None)


@dataclass(frozen=True)
class _Reading:
    """A lesson as it was last read."""

    state: LessonState
    facts: LessonFacts
    now: LessonNow

    @classmethod
    def of(cls, state: LessonState, facts: LessonFacts, students: list[Student]) -> "_Reading":
        return cls(state, facts, LessonNow(facts.lesson, facts.marks(students), facts.work))


class CourseNow:
    def __init__(self, root: Path) -> None:
        self.root, self._lock = root, threading.Lock()
        self._set_up: object = None
        self._read: dict[str, _Reading] = {}
        self._common: object = None  # what every lesson's marks rest on
        self._listing: object = None
        self._strays: list[Stray] = []
        self._texts: list[Path] = []  # the instructor's own, which marks depend on

    def course(self) -> Course:
        """Return its settings and lessons. This much is quick, and waits for no other request."""
        if self._set_up != self._set_up_now():
            course = open_course(self.root)
            lessons = course.catalogue().lessons
            self._texts = [each.marking_texts for each in lessons.values() if each.marking_texts]
            self._course, self.lessons, self._set_up = course, lessons, self._set_up_now()
        return self._course

    def _set_up_now(self) -> list[object]:
        homes = [self.root / name for name in ("source", "exercises", ".textcat/shipped")]
        stamps: list[object] = [
            stamp for home in homes + self._texts for stamp in stamps_in(str(home))
        ]
        for folder in (self.root, self.root / ".textcat", *(path.parent for path in self._texts)):
            stamps += [
                stamp
                for stamp in stamps_in(str(folder), depth=0)
                if stamp[0].endswith((".py", ".csv", "secret")) or Path(stamp[0]) in self._texts
            ]
        return stamps

    def strays(self, roster: Roster | None = None) -> list[Stray]:
        course = self.course()
        if roster is None:
            with transaction(course) as db:
                roster = read_roster(course, db)
        top = str(course.root / course.directory.submitted_directory)
        listing = [self._set_up, roster, *stamps_in(top, depth=0)]
        if listing != self._listing:
            self._strays, self._listing = find_strays(course, roster), listing
        return self._strays

    def loose_ends(self) -> list[str]:
        course = self.course()
        with transaction(course) as db:
            return loose_ends(course, db, read_roster(course, db))

    def lesson(self, id: str) -> LessonNow:
        self.course()
        if id not in self.lessons:
            raise CourseError(f"This course has no lesson {id!r}.")
        return self.everything([id])[0]

    def everything(self, chosen: list[str] | None = None) -> list[LessonNow]:
        with self._lock:
            course = self.course()
            ids = chosen or list(self.lessons)
            with transaction(course) as db:
                roster = read_roster(course, db)
                strays, students = self.strays(roster), listed_students(course, db, roster)
                common = self._set_up, roster, students, strays, lessons_gone(course, db)
                if common != self._common:
                    self._read, self._common = {}, common
                found = []
                for id, state in read_states(course, db, ids).items():
                    last = self._read.pop(id, None)  # so that a fault leaves nothing half read
                    marked = state.marked_since(last.state) if last else None
                    if last is None or marked is None:
                        facts = LessonFacts(course, db, self.lessons[id], roster, strays)
                        last = _Reading.of(state, facts, students)
                    elif marked:
                        last.facts.read_recorded(db, only=marked)
                        last = _Reading.of(state, last.facts, students)
                    self._read[id] = last
                    found.append(last.now)
            return found
