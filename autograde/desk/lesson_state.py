"""Read, quickly, enough of the gradebook and of submitted/ to tell whether a mark has changed."""

import functools
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sql

from autograde.common.files import around_name
from autograde.course import tables
from autograde.course.folder import Course

Stamp = tuple[str, int, int]  # a path, and the times at which it was changed

OF_LESSON = "JOIN notebook b ON b.id = {}.notebook_id JOIN assignment a ON a.id = b.assignment_id"
OF_CELL = f"JOIN base_cell c ON c.id = g.cell_id {OF_LESSON.format('c')}"
CHOSEN = "WHERE a.name IN :lessons"
# Each of these queries follows "SELECT a.name, ", where `a` is the lesson.
SUBMITTED = (
    "n.id, s.student_id, s.timestamp, s.extension, r.fingerprint, r.changed_answers, "
    f"length(CAST(r.result AS TEXT)) FROM submitted_notebook n {OF_LESSON.format('n')} "
    "JOIN submitted_assignment s ON s.id = n.assignment_id "
    f"LEFT JOIN textcat_result r ON r.notebook_id = n.id {CHOSEN}"
)
OF_THE_CLASS = (
    f"duedate FROM assignment a {CHOSEN}",
    f"b.name, c.name FROM base_cell c {OF_LESSON.format('c')} {CHOSEN}",
    f"sum(g.auto_score), count(g.auto_score) FROM grade g {OF_CELL} {CHOSEN} GROUP BY a.name",
    f"g.entries FROM textcat_rubric g {OF_CELL} {CHOSEN}",
)
BY_MARKERS = (
    "g.notebook_id, g.id, g.manual_score, g.extra_credit, g.needs_manual_grade, "
    f"CAST(t.ticked AS TEXT) FROM grade g {OF_CELL} "
    f"LEFT JOIN textcat_ticks t ON t.grade_id = g.id {CHOSEN} AND (g.needs_manual_grade OR "
    "g.manual_score IS NOT NULL OR g.extra_credit IS NOT NULL)",
    f"g.notebook_id, g.id, g.manual_comment FROM comment g {OF_CELL} {CHOSEN} "
    "AND g.manual_comment IS NOT NULL",
)


@dataclass
class LessonState:
    files: list[Stamp]
    rows: list[Any] = field(default_factory=list)  # all but those that markers write
    by_markers: set[Any] = field(default_factory=set)
    students: dict[str, str] = field(default_factory=dict)  # by their submitted notebooks' ids

    def marked_since(self, earlier: "LessonState") -> set[str] | None:
        """Return the students whose marks by hand have changed, or None if anything else has."""
        if self.files != earlier.files or self.rows != earlier.rows:
            return None
        notebooks = {row[1] for row in self.by_markers ^ earlier.by_markers}
        if not notebooks <= self.students.keys():  # the grader added one between two queries
            return None
        return {self.students[id] for id in notebooks}


def read_states(course: Course, db: sql.Connection, lessons: list[str]) -> dict[str, LessonState]:
    """Return each lesson's state, by its id."""

    def rows_of(query: str) -> Iterator[tuple[Any, ...]]:
        chosen: sql.BindParameter[Any] = sql.bindparam("lessons", lessons, expanding=True)
        return map(tuple, db.execute(sql.text(f"SELECT a.name, {query}").bindparams(chosen)).all())

    states = {id: LessonState(files) for id, files in _files_of(course, lessons)}
    for row in rows_of(SUBMITTED):
        lesson, notebook, student = row[:3]
        states[lesson].rows.append(row)
        states[lesson].students[notebook] = student
    for query in OF_THE_CLASS:
        for row in rows_of(query):
            states[row[0]].rows.append(row)
    for query in BY_MARKERS:
        for row in rows_of(query):
            states[row[0]].by_markers.add(row)
    for table in tables.OURS.sorted_tables:  # by their columns, so that none can be missed
        if "lesson" in table.c and "student_id" in table.c:
            as_stored = [sql.text(column.name) for column in table.c]  # so that none is parsed
            facts = sql.select(table.c.lesson, *as_stored).where(table.c.lesson.in_(lessons))
            for row in map(tuple, db.execute(facts).all()):
                states[row[0]].rows.append(row)
    return states


def _files_of(course: Course, lessons: list[str]) -> Iterator[tuple[str, list[Stamp]]]:
    """Yield each lesson with the stamps of its files in submitted/."""

    @functools.cache
    def students_folders(top: str) -> list[str]:
        return [path for path, *_ in stamps_in(top, depth=0)]

    for id in lessons:
        before, after = around_name(functools.partial(course.path, "submitted", lesson=id))
        folders = students_folders(before)
        yield id, [stamp for folder in folders for stamp in stamps_in(folder + after)]


def stamps_in(folder: str, depth: int = 8) -> Iterator[Stamp]:
    """Yield a stamp for everything in a folder, and in the folders `depth` levels below."""
    try:
        for entry in list(os.scandir(folder)):
            status = entry.stat(follow_symlinks=False)
            yield entry.path, status.st_mtime_ns, status.st_ctime_ns
            if depth and entry.is_dir(follow_symlinks=False):
                yield from stamps_in(entry.path, depth - 1)
    except OSError as error:
        yield folder, -(error.errno or 0), 0
