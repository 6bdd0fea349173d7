"""Compare all the work for one lesson. It writes nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograde.course.folder import Course
from autograde.course.marks.current import read_marks
from autograde.reports.similarity.evidence import SimilarPair, find_pairs
from autograde.reports.similarity.texts import Reader
from autograde.reports.similarity.works import Given

COLUMNS = ("student_id", "resembles", "kind", "evidence", "shared")


@dataclass(frozen=True)
class Comparison:
    lesson: str
    students: int  # who have work of their own in
    earlier: int  # works of earlier terms
    pairs: list[SimilarPair]
    unread: list[str]  # what could not be compared, and why
    given: Given
    simulated: bool

    def rows(self) -> Iterator[tuple[str, str, str, float, str]]:
        """Under `COLUMNS`. Two students have a row each, as nothing shows who wrote first."""
        for pair in self.pairs:
            shared = "; ".join(dict.fromkeys(m.passage.text.title for m in pair.matches))
            ids = (pair.work.id, pair.other.id)
            for first, second in (ids, ids[::-1]) if pair.other.source == "student" else (ids,):
                yield first, second, pair.other.source, round(pair.bits, 1), shared


def compare(course: Course, lesson: str, earlier: Sequence[Path] = ()) -> Comparison:
    found = course.catalogue().find(lesson)
    reader = Reader(course, found)
    marks = {mark.student.id: mark for mark in read_marks(course, [found.id])}
    students = reader.students(marks)
    before = [work for term in earlier for work in reader.earlier(term) if work.passages]
    pairs = find_pairs([*students, reader.solutions(), *before])
    worked = sum(bool(work.passages) for work in students)
    return Comparison(
        found.id, worked, len(before), pairs, reader.unread, reader.given, course.simulated
    )
