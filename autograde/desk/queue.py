"""One written question across the class: the order of its answers, and who has which."""

import functools
import threading
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import sqlalchemy as sql

from autograde.common.errors import CourseError
from autograde.course.marks.by_hand import MarkedAnswer
from autograde.course.marks.mark import CellMark, LessonMark
from autograde.course.marks.rubric import Item, split_master
from autograde.course.tables import COMMENTS, GRADES
from autograde.desk.course_now import LessonNow
from autograde.reports.model_answers import model_answer
from autograde.reports.outline import MarkedPart

HOLD_SECONDS = 150  # an open page renews its hold each minute
MOST_TO_SORT = 3000  # the work grows with the square


@dataclass(frozen=True)
class QuestionQueue:
    lesson: str
    part: MarkedPart
    model: str
    items: list[Item]  # the master's
    answers: dict[str, Path | None]  # in order: each grade's id, and its marked notebook's folder
    texts: dict[str, str]  # of the answers, by grade
    pictures: dict[str, str]  # of the question and the model answer


def question_of(now: LessonNow, part: str) -> QuestionQueue:
    lesson = now.lesson
    if not (found := [p for p in now.outline.parts if p.id == part and not p.exercise]):
        raise CourseError(f"{lesson.id} has no written question {part!r}.")
    texts, folders = {}, {}
    for mark, cell, text in _answers_to(now, part):
        texts[cell.grade], folders[cell.grade] = text, mark.marked
    grades = sorted(texts)  # by a random id, so that the order names nobody
    order = _similar_together(tuple(texts[grade] for grade in grades))
    pictures = dict(now.outline.pictures)
    model, items = split_master(*model_answer(lesson, part, pictures))
    answers = {grades[n]: folders[grades[n]] for n in order}
    return QuestionQueue(lesson.id, found[0], model, items, answers, texts, pictures)


def _answers_to(now: LessonNow, part: str) -> Iterator[tuple[LessonMark, CellMark, str]]:
    """Yield each answer that a marker can read, with its text. A group's comes for each member."""
    for mark in (mark for mark in now.marks if mark.can_be_marked):
        cell, text = mark.cells.get(part), mark.result.written.get(part, "") if mark.result else ""
        if cell and (text is not None or cell.by_hand):  # an empty one has its 0 already
            yield mark, cell, text or ""


def marking_progress(now: LessonNow) -> dict[str, tuple[int, int]]:
    """Return, for each written question, how many answers are marked and how many there are."""
    progress = {}
    for part in (part for part in now.outline.parts if not part.exercise):
        cells = {cell.grade: cell for _, cell, _ in _answers_to(now, part.id)}
        marked = sum(cell.score is not None and not cell.questioned for cell in cells.values())
        progress[part.id] = marked, len(cells)
    return progress


@functools.lru_cache(maxsize=64)
def _similar_together(texts: tuple[str, ...]) -> list[int]:
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import squareform
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics.pairwise import cosine_distances

    if not 2 < len(texts) <= MOST_TO_SORT:
        return sorted(range(len(texts)), key=texts.__getitem__)
    words = TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True)
    distances = cosine_distances(words.fit_transform(f"answer {text}" for text in texts))
    return list(leaves_list(linkage(squareform(distances, checks=False), "average")))


def still_to_mark(db: sql.Connection, cell: str) -> set[str]:
    unmarked = GRADES.c.manual_score.is_(None) & GRADES.c.auto_score.is_(None)
    query = sql.select(GRADES.c.id).where(unmarked | GRADES.c.needs_manual_grade)
    return set(db.scalars(query.filter_by(cell_id=cell)))


def marks_given(db: sql.Connection, cell: str) -> dict[str, float | None]:
    """Return the mark that a person has given to each answer to a question, by grade."""
    query = sql.select(GRADES.c.id, GRADES.c.manual_score).filter_by(cell_id=cell)
    return {row.id: row.manual_score for row in db.execute(query)}


def used_comments(db: sql.Connection, answer: MarkedAnswer) -> list[str]:
    """Return the paragraphs of the comments on this question, the commonest first."""
    row = sql.select(COMMENTS.c.cell_id).where(COMMENTS.c.id.in_(answer.comment_rows))
    said = sql.select(COMMENTS.c.manual_comment).where(COMMENTS.c.cell_id.in_(row))
    texts = db.scalars(said.where(COMMENTS.c.manual_comment.is_not(None)))
    counts = Counter(piece.strip() for text in texts for piece in text.split("\n\n"))
    return [text for text, _ in counts.most_common() if text]


def in_share(grade: str, share: tuple[int, int]) -> bool:
    """Say whether an answer is in a share, (which, of how many). Later work moves no answer."""
    return zlib.crc32(grade.encode()) % share[1] == share[0] - 1


@dataclass
class Holds:
    """Which answer each open page has. They are only a courtesy: saving checks for a clash."""

    pages: dict[str, tuple[str, str, float]] = field(default_factory=dict)  # grade, who, until
    lock: threading.Lock = field(default_factory=threading.Lock)

    def others(self, page: str) -> dict[str, str]:
        now, pages = time.monotonic(), list(self.pages.items())
        return {grade: who for id, (grade, who, until) in pages if id != page and until > now}

    def take(self, page: str, who: str, candidates: list[str], *, shared: bool) -> str:
        """Hold the first answer that nobody else has, or with `shared` simply the first.

        Return "" if there is none.
        """
        with self.lock:
            taken = {} if shared else self.others(page)
            grade = next((each for each in candidates if each not in taken), "")
            self.pages.pop(page, None)
            if grade:
                self.pages[page] = grade, who, time.monotonic() + HOLD_SECONDS
            return grade
