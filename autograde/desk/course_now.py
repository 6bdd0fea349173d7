"""The course as it stands. A lesson is read again only when something that it rests on changes."""

import functools
import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sql

from autograde.authoring.lesson import Lesson
from autograde.common.errors import CourseError
from autograde.common.files import around_name
from autograde.common.reasons import Reason
from autograde.course import tables
from autograde.course.folder import Course, open_course
from autograde.course.gradebook import transaction
from autograde.course.lessons.releases import visible_version
from autograde.course.marks.counts import MarkCounts, count_marks
from autograde.course.marks.current import lesson_marks, listed_students
from autograde.course.marks.loose_ends import lessons_gone, loose_ends
from autograde.course.marks.mark import LessonMark
from autograde.course.people.due_dates import DueDates, read_due_dates
from autograde.course.people.roster import Roster, read_roster
from autograde.course.work.strays import Stray, find_strays
from autograde.reports.findings import LessonFindings, findings_of
from autograde.reports.outline import Outline, outline_of


@dataclass
class LessonNow:
    lesson: Lesson
    marks: list[LessonMark]  # of every student
    dates: DueDates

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


class CourseNow:
    def __init__(self, root: Path) -> None:
        self.root, self._lock = root, threading.Lock()
        self._set_up: object = None
        self._read: dict[str, tuple[object, LessonNow]] = {}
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
            stamp for home in homes + self._texts for stamp in _stamps(str(home))
        ]
        for folder in (self.root, self.root / ".textcat", *(path.parent for path in self._texts)):
            stamps += [
                stamp
                for stamp in _stamps(str(folder), depth=0)
                if stamp[0].endswith((".py", ".csv", "secret")) or Path(stamp[0]) in self._texts
            ]
        return stamps

    def strays(self, roster: Roster | None = None) -> list[Stray]:
        course = self.course()
        if roster is None:
            with transaction(course) as db:
                roster = read_roster(course, db)
        top = str(course.root / course.directory.submitted_directory)
        listing = [self._set_up, roster, *_stamps(top, depth=0)]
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
                rows = _marks_state(db, ids)
                for id in ids:
                    state = common, set(rows[id]), _facts_state(db, id), _files_state(course, id)
                    if self._read.get(id, (None,))[0] != state:
                        marks = lesson_marks(course, db, self.lessons[id], roster, strays)
                        now = LessonNow(self.lessons[id], marks, read_due_dates(db, id))
                        self._read[id] = state, now
            return [self._read[id][1] for id in ids]


def _facts_state(db: sql.Connection, lesson: str) -> int:
    """Digest every table of facts about students in a lesson, so that none can be missed."""
    rows = []
    for table in tables.OURS.sorted_tables:
        if "lesson" in table.c and "student_id" in table.c:
            as_stored = [sql.text(column.name) for column in table.c]  # so that none is parsed
            query = sql.select(*as_stored).select_from(table).where(table.c.lesson == lesson)
            rows.append(repr(db.execute(query).all()))
    return hash(tuple(rows))


def _marks_state(db: sql.Connection, lessons: list[str]) -> dict[str, list[object]]:
    """Read all that people can change in nbgrader's tables, and sums of what the grader wrote."""
    lesson = "JOIN notebook b ON b.id = {}.notebook_id JOIN assignment a ON a.id = b.assignment_id"
    cell = f"JOIN base_cell c ON c.id = g.cell_id {lesson.format('c')}"
    chosen = "WHERE a.name IN :lessons"
    queries = (
        f"duedate FROM assignment a {chosen}",
        f"b.name, c.name FROM base_cell c {lesson.format('c')} {chosen}",
        "n.id, s.timestamp, s.extension, r.fingerprint, r.changed_answers, "
        "length(CAST(r.result AS TEXT)) FROM submitted_notebook n "
        f"{lesson.format('n')} JOIN submitted_assignment s ON s.id = n.assignment_id "
        f"LEFT JOIN textcat_result r ON r.notebook_id = n.id {chosen}",
        f"sum(g.auto_score), count(g.auto_score) FROM grade g {cell} {chosen} GROUP BY a.name",
        f"g.id, g.manual_score, g.extra_credit, g.needs_manual_grade, t.ticked FROM grade g {cell} "
        f"LEFT JOIN textcat_ticks t ON t.grade_id = g.id {chosen} AND (g.needs_manual_grade OR "
        "g.manual_score IS NOT NULL OR g.extra_credit IS NOT NULL)",
        f"g.id, g.manual_comment FROM comment g {cell} {chosen} AND g.manual_comment IS NOT NULL",
        f"g.entries FROM textcat_rubric g {cell} {chosen}",
    )
    rows: dict[str, list[object]] = {id: [] for id in lessons}
    for query in queries:
        select = sql.text(f"SELECT a.name, {query}")
        for row in db.execute(select.bindparams(sql.bindparam("lessons", lessons, expanding=True))):
            rows[row[0]].append(tuple(row))
    return rows


def _files_state(course: Course, lesson: str) -> int:
    before, after = around_name(lambda student: course.path("submitted", student, lesson))
    stamps = [stamp for folder, *_ in _stamps(before, depth=0) for stamp in _stamps(folder + after)]
    return hash(tuple(stamps))


def _stamps(folder: str, depth: int = 8) -> Iterator[tuple[str, int, int]]:
    try:
        for entry in list(os.scandir(folder)):
            status = entry.stat(follow_symlinks=False)
            yield entry.path, status.st_mtime_ns, status.st_ctime_ns
            if depth and entry.is_dir(follow_symlinks=False):
                yield from _stamps(entry.path, depth - 1)
    except OSError as error:
        yield folder, -(error.errno or 0), 0
