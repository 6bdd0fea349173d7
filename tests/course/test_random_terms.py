"""Random terms, played on a real course and on a plain model of the rules for marks.

TEXTCAT_TERMS=500 plays that many.
"""

import math
import os
import random
import shutil
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import pytest
from class_tools import (
    FULL,
    LESSON,
    cell,
    configured,
    edit_master,
    hand_in,
    mark_by_hand,
    marks_of,
    reword,
)
from grading_cases import NAME, NATURAL_LOG, RIGHT_ENTROPY, WRITTEN, unwritten

from autograde.actions.grade import grade_course
from autograde.actions.scheduling import set_due_date, set_extension
from autograde.course.folder import open_course

DUE, STUDENTS, CODE = datetime(2026, 3, 2, 12), ("ann", "bob"), "entropy-test"
ANSWERS = {RIGHT_ENTROPY: 3, NATURAL_LOG: 0, NATURAL_LOG + " + 1": 0}
TEXTS = ("YOUR ANSWER HERE", "One idea.", "Another idea.")


@dataclass(frozen=True)
class Work:
    answer: str
    text: str

    def part(self, id):
        return self.answer if id == CODE else self.text

    def automatic(self, id):
        return ANSWERS[self.answer] if id == CODE else 0 if self.text == TEXTS[0] else None


@dataclass
class Student:
    """The model. It knows no file, path or fingerprint."""

    best: bool
    sent: tuple | None = None  # the work in their folder, and its time
    seen: list = field(default_factory=list)  # earlier ones that the grader saw
    graded: Work | None = None
    by_hand: dict = field(default_factory=dict)  # cell -> score, extra credit, and for what
    until: datetime = DUE
    settled: bool = True  # nothing that could change which attempt counts is ungraded

    def share(self, time):
        return 1 - min(math.ceil(max((time - self.until) / timedelta(days=1), 0)) * 0.25, 1)

    def counting(self):
        work, sent = self.sent
        if sent <= DUE:
            return work, sent
        earlier = [(w, t) for w, t in self.seen if t < sent]
        first = work, min([sent, *(t for w, t in earlier if w == work)])
        on_time = [(w, t) for w, t in earlier if t <= self.until]
        if not (self.best and on_time and first[1] > self.until):
            return first
        return max(max(on_time, key=lambda each: each[1]), first, key=self.worth)

    def worth(self, attempt):
        work, time = attempt
        return (FULL - 3 + work.automatic(CODE) + 2 * (work.text != TEXTS[0])) * self.share(time)

    def grade(self):
        self.settled = True
        if not self.sent:
            self.seen = []
            return
        self.graded = self.counting()[0]
        if self.sent not in self.seen:
            self.seen.append(self.sent)

    def expected(self):
        if not self.sent:
            return "missing", None
        work, time = self.counting()
        if work != self.graded or any(w != work.part(id) for id, (*_, w) in self.by_hand.items()):
            return "review", None
        total = FULL - 3
        for id in (CODE, WRITTEN):
            score, extra, _ = self.by_hand.get(id, (None, None, None))
            score = work.automatic(id) if score is None else score
            total += (score or 0) + (extra or 0)
        return "graded", pytest.approx(total * self.share(time), abs=0.011)


class Term:
    def __init__(self, course, rng):
        self.rng, self.now, best = rng, DUE - timedelta(hours=20), rng.random() < 0.5
        self.course = configured(
            course,
            'c.AssignLatePenalties.plugin_class = "autograde.late.PerDay"',
            "c.PerDay.percent = 25",
            f"c.TextcatCourse.late_attempts = {'best' if best else 'latest'!r}",
        )
        set_due_date(self.course, LESSON, DUE)
        self.model = {id: Student(best) for id in STUDENTS}

    def submit(self, id, work=None):
        work = work or Work(self.rng.choice(list(ANSWERS)), self.rng.choice(TEXTS))
        self.now += timedelta(hours=self.rng.choice([1, 7, 13]), minutes=1)
        notebook = unwritten()
        cell(notebook, "entropy-answer")["source"] = work.answer
        cell(notebook, WRITTEN)["source"] = work.text
        hand_in(self.course, id, {NAME: notebook, "timestamp.txt": f"{self.now} UTC".encode()})
        self.model[id].sent, self.model[id].settled = (work, self.now), False

    def resubmit(self, id):
        if student := self.model[id].seen:
            self.submit(id, self.rng.choice(student)[0])

    def move(self, id):
        [other] = set(STUDENTS) - {id}
        if self.model[id].sent and not self.model[other].sent:
            target = self.course.path("submitted", other, LESSON)
            target.parent.mkdir(exist_ok=True)
            self.course.path("submitted", id, LESSON).rename(target)
            self.model[other].sent, self.model[id].sent = self.model[id].sent, None
            self.model[other].settled = False

    def remove(self, id):
        shutil.rmtree(self.course.path("submitted", id, LESSON), ignore_errors=True)
        self.model[id].sent = None

    def mark(self, id, part=WRITTEN, score=1.5, extra=None):
        if work := self.model[id].graded:
            mark_by_hand(self.course, part, score, extra=extra, student=id)
            self.model[id].by_hand[part] = score, extra, work.part(part)

    def override(self, id):
        self.mark(id, CODE, *self.rng.choice([(1, None), (None, 0.5), (2, 1)]))

    def extend(self, id):
        if self.model[id].graded:
            self.model[id].until = DUE + timedelta(hours=self.rng.choice([5, 30]))
            self.model[id].settled = False
            set_extension(self.course, LESSON, id, self.model[id].until)

    def reword(self, id):
        edit_master(self.course, reword)

    def copy(self, id):
        old = self.course.root
        new = shutil.copytree(old, f"{old}-", copy_function=shutil.copy)
        shutil.rmtree(old)
        self.course = open_course(type(old)(new))

    def regrade(self, id):
        grade_course(self.course, force=self.rng.random() < 0.2)
        for student in self.model.values():
            student.grade()

    def compare(self, story):
        before = {p: p.stat().st_mtime_ns for p in self.course.root.rglob("*")}
        marks = marks_of(self.course)
        assert {p: p.stat().st_mtime_ns for p in self.course.root.rglob("*")} == before
        for id, student in self.model.items():
            found = (marks[id].status, marks[id].score) if id in marks else ("missing", None)
            waiting = student.best and not student.settled and found[0] == "review"
            assert waiting or found == student.expected(), (id, story, marks[id].remarks)


STEPS = {"submit": 4, "resubmit": 3, "regrade": 6, "mark": 2, "override": 2, "extend": 1, "move": 1}
STEPS |= {"remove": 0.7, "reword": 0.3, "copy": 0.7}


@pytest.mark.parametrize("seed", range(int(os.environ.get("TEXTCAT_TERMS", 4))))
def test_a_random_term_keeps_to_the_rules(empty_course, seed):
    rng = random.Random(seed)
    term, story = Term(empty_course, rng), []
    for step in ["submit", "regrade", *rng.choices(list(STEPS), list(STEPS.values()), k=16)]:
        story.append((step, id := rng.choice(STUDENTS)))
        getattr(term, step)(id)
        term.compare(story)
    shutil.rmtree(term.course.root)
