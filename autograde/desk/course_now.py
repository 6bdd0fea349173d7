"""The course as it stands. A lesson is read again only when something that it rests on changes."""

import functools
import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import sqlalchemy as sql

from autograde.authoring.lesson import Lesson
from autograde.common.errors import CourseError
from autograde.common.files import around_name
from autograde.course import gradebook as tables
from autograde.course.folder import Course, open_course
from autograde.course.marks.current import read_marks
from autograde.course.marks.mark import LessonMark
from autograde.course.people.due_dates import Deadline, read_deadlines
from autograde.course.work.attempts import SUPERSEDED
from autograde.course.work.strays import Stray, find_strays
from autograde.reports.findings import LessonFindings, findings_of
from autograde.reports.outline import Outline, outline_of


@dataclass
class LessonNow:
    lesson: Lesson
    marks: list[LessonMark]  # of every known student
    deadline: Deadline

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
    def findings(self) -> LessonFindings:
        return findings_of(self.lesson, self.marks)

    @functools.cached_property
    def handed_in(self) -> list[LessonMark]:
        return [mark for mark in self.marks if mark.status != "missing"]

    @functools.cached_property
    def final(self) -> set[str]:
        return {mark.student.id for mark in self.marks if mark.is_final}

    @functools.cached_property
    def reviews(self) -> list[LessonMark]:
        """A group's is listed once."""
        waiting = (
            mark for mark in self.marks if mark.status == "review" and not mark.needs_grading
        )
        distinct: dict[object, LessonMark] = {}
        for mark in waiting:
            distinct.setdefault(
                (mark.group, *mark.reasons) if mark.group else mark.student.id, mark
            )
        return list(distinct.values())

    @functools.cached_property
    def readable(self) -> list[LessonMark]:
        """Less the work that could not be read, which waits for its review and not for a marker."""
        return [m for m in self.marks if m.status != "review" or (m.result and m.result.written)]

    @functools.cached_property
    def unmarked(self) -> int:
        return len({mark.cells[id].grade for mark in self.readable for id in mark.unmarked})

    def of(self, student: str) -> LessonMark | None:
        return next((mark for mark in self.marks if mark.student.id == student), None)


class CourseNow:
    def __init__(self, root: Path) -> None:
        self.root, self._lock = root, threading.Lock()
        self._set_up: object = None
        self._read: dict[str, tuple[object, LessonNow]] = {}
        self._listing: object = None
        self._strays: list[Stray] = []

    def course(self) -> Course:
        """Its settings and lessons. This much is quick, and waits for no other request."""
        homes = (self.root / name for name in ("source", "exercises", ".textcat/shipped"))
        set_up = [stamp for home in homes for stamp in _stamps(str(home))]
        set_up += [s for s in _stamps(str(self.root), depth=0) if s[0].endswith((".py", ".csv"))]
        if set_up != self._set_up:
            course = open_course(self.root)
            with tables.open_gradebook(course):
                pass
            self._course, self.lessons = course, course.catalogue().lessons
            self._set_up = set_up
        return self._course

    def strays(self) -> list[Stray]:
        course = self.course()
        top = str(course.root / course.directory.submitted_directory)
        if (listing := [self._set_up, *_stamps(top, depth=0)]) != self._listing:
            self._strays, self._listing = find_strays(course), listing
        return self._strays

    def lesson(self, id: str) -> LessonNow:
        self.course()
        if id not in self.lessons:
            raise CourseError(f"This course has no lesson {id!r}.")
        return self.everything([id])[0]

    def everything(self, chosen: list[str] | None = None) -> list[LessonNow]:
        with self._lock:
            course, strays = self.course(), self.strays()
            with tables.transaction(course) as db:
                common = self._set_up, strays, _small_tables(db)
                rows = _marks_state(db, chosen or list(self.lessons))
            state = {id: (common, set(rows[id]), _files_state(course, id)) for id in rows}
            for id, now in state.items():
                if self._read.get(id, (None,))[0] != now:
                    marks = read_marks(course, [id], strays=strays)
                    [deadline] = read_deadlines(course, [id])
                    self._read[id] = now, LessonNow(self.lessons[id], marks, deadline)
            return _with_everyone([self._read[id][1] for id in state])


def _with_everyone(lessons: list[LessonNow]) -> list[LessonNow]:
    """A student whose first work is not yet graded is known to that lesson alone."""
    students = {mark.student.id: mark.student for each in lessons for mark in each.marks}
    for place, each in enumerate(lessons):
        if len(each.marks) < len(students):
            marks = {mark.student.id: mark for mark in each.marks}
            points = max((mark.max_score for mark in each.marks), default=0)
            everyone = [
                marks.get(id) or LessonMark(students[id], each.lesson.id, "missing", points)
                for id in sorted(students)
            ]
            lessons[place] = replace(each, marks=everyone)
    return lessons


def _small_tables(db: sql.Connection) -> list[object]:
    large = (tables.RESULTS, tables.HISTORY, tables.TICKS, tables.RUBRICS)
    ours = (table for table in tables.RESULTS.metadata.sorted_tables if table not in large)
    return [db.execute(table.select()).all() for table in (tables.STUDENTS, *ours)]


def _marks_state(db: sql.Connection, lessons: list[str]) -> dict[str, list[object]]:
    """All that people can change. For what the grader wrote, its fingerprints and sums stand."""
    lesson = "JOIN notebook b ON b.id = {}.notebook_id JOIN assignment a ON a.id = b.assignment_id"
    cell = f"JOIN base_cell c ON c.id = g.cell_id {lesson.format('c')}"
    chosen = "WHERE a.name IN :lessons"
    queries = (
        f"duedate FROM assignment a {chosen}",
        "s.timestamp, s.extension, r.fingerprint, r.changed_answers FROM submitted_notebook n "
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
    stamps = list(_stamps(str(course.private / "attempts" / lesson), depth=0))
    shelved = {Path(name).name for name, *_ in _stamps(str(course.root / SUPERSEDED), depth=0)}
    for folder, *_ in _stamps(before, depth=0):
        stamps += _stamps(folder + after)
        if (student := folder[len(before) :]) in shelved:
            stamps += _stamps(str(course.root / SUPERSEDED / student / lesson), depth=1)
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
