"""What a class's marks say about one lesson."""

import ast
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np

from autograde.authoring.lesson import Lesson
from autograde.common.reasons import in_words
from autograde.course.marks.counts import MarkCounts, count_marks
from autograde.course.marks.mark import LessonMark
from autograde.grading.result import ExerciseResult
from autograde.reports.feedback_page import items_of
from autograde.reports.model_answers import model_answer
from autograde.reports.outline import MarkedPart, Outline, outline_of

BINS = 10


@dataclass(frozen=True)
class Finding:
    """Something that went wrong in the same way for one or more students."""

    part: MarkedPart
    text: str
    marks: list[LessonMark]
    example: str  # the first student's code
    symptom: str = ""  # and what it gave, if that is no known mistake

    @property
    def bare_example(self) -> str:
        """Without its comments and strings of prose, in which its author may be named."""
        try:
            tree = ast.parse(self.example)
        except (SyntaxError, ValueError, RecursionError):
            return ""
        for node in ast.walk(tree):
            if (
                isinstance(node, ast.Constant)
                and isinstance(node.value, str)
                and " " in node.value.strip()
            ):
                node.value = "…"
        return ast.unparse(tree)


@dataclass(frozen=True)
class Unmarked:
    part: MarkedPart
    rubric: str  # the master's cell, in Markdown
    answers: list[tuple[LessonMark, str]]
    pictures: dict[str, str]  # of the question and the master's cell


@dataclass(frozen=True)
class PartMarks:
    part: MarkedPart
    points: float
    tones: Counter[str]
    mean: float | None


@dataclass(frozen=True)
class LessonFindings:
    outline: Outline
    marks: list[LessonMark]  # of those who handed in
    missing: list[LessonMark]
    excused: list[LessonMark]
    counts: MarkCounts
    graded: int  # how many submissions the grader ran
    reviews: dict[str, list[LessonMark]]  # by the words that are shown for them
    unmarked: list[Unmarked]
    misconceptions: list[Finding]
    unexplained: list[Finding]
    parts: list[PartMarks]
    shares: dict[str, float]  # student -> their share of the exercises' marks, if that is settled

    @property
    def histogram(self) -> list[int]:
        """Counts by tenth of the marks. The last includes full marks."""
        bins = Counter(min(int(round(s * BINS, 6)), BINS - 1) for s in self.shares.values())
        return [bins[place] for place in range(BINS)]

    @property
    def totals(self) -> list[float]:
        """Return the totals so far, lowest first. Those that are final early are mostly blanks."""
        return sorted(mark.score or 0 for mark in self.marks if not mark.is_held)

    @property
    def mean_and_median(self) -> tuple[float, float]:
        """Return those of the totals, of which there must be some."""
        return fmean(self.totals), median(self.totals)

    @property
    def quartiles(self) -> list[float]:
        shares = list(self.shares.values())
        return np.quantile(shares, [0.25, 0.5, 0.75]).tolist() if shares else []


def findings_of(lesson: Lesson, everyone: list[LessonMark]) -> LessonFindings:
    outline = outline_of(lesson, everyone)
    marks, reviews = [mark for mark in everyone if mark.has_work], defaultdict(list)
    for mark in marks:
        if mark.is_held:
            reviews[in_words(mark.reasons)].append(mark)
    misconceptions, unexplained = _what_went_wrong(outline, marks)
    counts = count_marks(marks)
    return LessonFindings(
        outline,
        marks,
        missing=[mark for mark in everyone if mark.state == "missing"],
        excused=[mark for mark in everyone if mark.state == "excused"],
        counts=counts,
        graded=sum(bool(mark.result and mark.result.exercises) for mark in marks),
        reviews=dict(reviews),
        unmarked=_unmarked(lesson, outline, counts),
        misconceptions=misconceptions,
        unexplained=unexplained,
        parts=_part_marks(outline, marks),
        shares={
            mark.student.id: min(max(mark.autograded[0] / mark.autograded[1], 0), 1)
            for mark in marks
            if not mark.is_held and mark.autograded[1]
        },
    )


def _unmarked(lesson: Lesson, outline: Outline, counts: MarkCounts) -> list[Unmarked]:
    answers = defaultdict(list)
    for mark, id in counts.to_mark:
        answers[id].append((mark, (mark.result and mark.result.written.get(id)) or ""))
    found = []
    for part in (part for part in outline.parts if part.id in answers):
        pictures = dict(outline.pictures)
        rubric, _ = model_answer(lesson, part.id, pictures)
        found.append(Unmarked(part, rubric, answers[part.id], pictures))
    return found


def _what_went_wrong(
    outline: Outline, marks: list[LessonMark]
) -> tuple[list[Finding], list[Finding]]:
    """Return the known mistakes and the other wrong results, each with the commonest first."""
    parts = {part.id: part for part in outline.parts}
    known: dict[tuple[str, str], Finding] = {}
    unknown: dict[tuple[str, str], Finding] = {}
    for mark in marks:
        for found in mark.result.exercises if mark.result else []:
            if found.state == "wrong" and found.cell in parts:
                for text in found.mistakes.values():
                    first = Finding(parts[found.cell], text, [], found.answer)
                    known.setdefault((found.cell, text), first).marks.append(mark)
                if not found.mistakes:
                    text = found.remarks[0][0] if found.remarks else ""
                    first = Finding(parts[found.cell], text, [], found.answer, _symptom(found))
                    unknown.setdefault((found.cell, text or first.symptom), first).marks.append(
                        mark
                    )

    def rank(finding: Finding) -> tuple[int, int]:
        return -len(finding.marks), outline.parts.index(finding.part)

    return sorted(known.values(), key=rank), sorted(unknown.values(), key=rank)


def _symptom(found: ExerciseResult) -> str:
    hidden_only = "It passes the public cases and fails hidden ones."
    return found.wrong_result or found.problem or hidden_only


def _part_marks(outline: Outline, marks: list[LessonMark]) -> list[PartMarks]:
    by_part = defaultdict(list)
    for mark in marks:
        for item in items_of(outline, mark):
            by_part[item.part].append(item)
    rows = []
    for part, items in by_part.items():
        scores = [item.cell.score for item in items if item.cell.score is not None]
        # Empty written answers get their 0 first, so a mean would be too low until all are marked.
        settled = scores and (part.exercise or len(scores) == len(items))
        tones = Counter[str](item.tone for item in items)
        rows.append(
            PartMarks(part, items[0].cell.points, tones, fmean(scores) if settled else None)
        )
    return rows
