"""A plain model of the rules for marks. It knows no file, table, digest or cache."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from quiz_tools import CODE, DUE, RIGHT, UNWRITTEN, WRITTEN


@dataclass(frozen=True)
class Work:
    answer: str
    text: str

    def part(self, id):
        return self.answer if id == CODE else self.text

    def automatic(self, id):
        if id == CODE:
            return 3 if self.answer == RIGHT else 0
        return 0 if self.text == UNWRITTEN else None


@dataclass(frozen=True)
class Sent:
    """Something that a student really handed in, whether or not the course has it yet."""

    number: int  # in the true order
    student: str
    work: Work
    route: str
    time: datetime | None  # as far as the route tells
    dated: bool = True  # its place in the order is known


@dataclass(eq=False)
class Held:
    """An attempt that the course has."""

    sent: Sent
    state: str = "active"
    removed_with: Sent | None = None
    scored: bool = False


@dataclass
class ModelStudent:
    attempts: list = field(default_factory=list)
    chosen: tuple | None = None  # an attempt, and how many there were then
    graded: Sent | None = None
    by_hand: dict = field(default_factory=dict)  # by cell: score, extra credit, and for what
    until: datetime = DUE
    excused: bool = False
    adjustment: tuple | None = None  # marks, whether they were in a group, and for which work
    dropped: bool = False

    @property
    def active(self):
        return [each for each in self.attempts if each.state == "active"]

    def latest(self):
        """Return the last attempt, and whether that is in doubt."""
        latest, undated, settled = None, None, 0
        if self.chosen and self.chosen[0].state == "active":
            latest, settled = self.chosen
            undated = None if latest.sent.dated else latest
        for place, new in enumerate(self.attempts):
            if place < settled or new.state != "active":
                continue
            before = [old.sent for old in self.attempts[:place] if old.state == "active"]
            if new.sent.route == "hand":
                latest, undated = new, None if new.sent.dated else new
            elif not any(old.dated and old.number > new.sent.number for old in before):
                latest = new
                if undated and undated.sent.work == new.sent.work:
                    undated = None
        return (undated or latest), undated not in (None, latest)


def share(time, due):
    days = math.ceil(max((time - due) / timedelta(days=1), 0)) if time else 0
    return 1 - min(days * 0.25, 1)


@dataclass
class Model:
    best: bool
    students: dict
    group: tuple = ()
    collects: list = field(default_factory=list)  # each is the attempts that it changed, and how

    def members(self, id):
        return self.group if id in self.group else (id,)

    def due(self, id):
        return max(self.students[member].until for member in self.members(id))

    def counting(self, id):
        """Return the attempt that counts, its time, and those whose scores decide that."""
        student, due = self.students[id], self.due(id)
        latest, in_doubt = student.latest()
        if latest is None or in_doubt:
            return latest, latest and latest.sent.time, []
        time = latest.sent.time
        if time is None or time > due:
            same = [a.sent.time for a in student.active if a.sent.work == latest.sent.work]
            time = min(filter(None, same), default=None)
        on_time = [a for a in student.active if a.sent.time and a.sent.time <= due]
        was_chosen = student.chosen and student.chosen[0] is latest
        if was_chosen or not (self.best and on_time and time and time > due):
            return latest, time, []
        early = max(reversed(on_time), key=lambda a: a.sent.time)
        scored = latest.scored and early.scored
        if scored and best_score(early) >= round(best_score(latest) * share(time, due), 2):
            return early, early.sent.time, [latest, early]
        return latest, time, [latest, early]

    def holder(self, id):
        """Return whose work counts for a student. It is None if a person must say."""
        senders = [each for each in self.members(id) if self.counting(each)[0]]
        if len(senders) < 2:
            return senders[0] if senders else id
        marks = [
            {cell: given[:2] for cell, given in self.students[each].by_hand.items()}
            for each in senders
        ]
        works = {self.counting(each)[0].sent.work for each in senders}
        if len(works) > 1 or (all(marks) and marks[0] != marks[1]):
            return None

        def rank(each):
            return not self.students[each].by_hand, self.counting(each)[1] or datetime.max

        return min(senders, key=rank)

    def receive(self, sent):
        """Take in a collect."""
        changed = []
        for each in sent:
            student = self.students[each.student]
            known = [a for a in student.attempts if a.sent == each and a.state != "withdrawn"]
            if not known:
                student.attempts.append(Held(each))
                changed.append((student.attempts[-1], "withdrawn", None))
            elif known[0].state == "removed":
                changed += self.put_back(student, known[0])
        return changed

    def put_back(self, student, attempt):
        changed = []
        for each in student.attempts:
            if each is attempt or (each.state == "removed" and each.removed_with == attempt.sent):
                changed.append((each, "removed", each.removed_with))
                each.state, each.removed_with = "active", None
        return changed

    def undo(self):
        for attempt, state, removed_with in self.collects.pop():
            if state == "withdrawn":
                attempt.state = state
            elif attempt.state == "active":
                attempt.state, attempt.removed_with = state, removed_with

    def to_grade(self):
        in_doubt = {id for id, student in self.students.items() if student.latest()[1]}
        return [
            id
            for id in self.students
            if self.counting(id)[0] and self.holder(id) == id and id not in in_doubt
        ]

    def grade(self):
        for id in self.to_grade():
            for attempt in self.counting(id)[2]:
                attempt.scored = True
        for id in self.to_grade():
            self.students[id].graded = self.counting(id)[0].sent

    def expected(self, id):
        """Return a student's state and score, or None if they have no row."""
        me, holder = self.students[id], self.holder(id)
        if me.excused:
            return "excused", None
        handed_in = any(each.state != "withdrawn" for each in me.attempts)
        if me.dropped and not handed_in and not me.graded:
            return None
        if holder is None or any(self.students[each].latest()[1] for each in self.members(id)):
            return "review", None
        attempt, _, compared = self.counting(holder)
        if attempt is None:
            return "missing", None
        work, theirs = attempt.sent.work, self.students[holder]
        if theirs.graded != attempt.sent or not all(each.scored for each in compared):
            return "ungraded", None
        if any(marked != work.part(cell) for cell, (*_, marked) in theirs.by_hand.items()):
            return "review", None
        if me.adjustment and me.adjustment[1] and id not in self.group:
            return "review", None
        if me.adjustment and me.adjustment[2] not in (None, work):
            return "review", None
        total, state = 5, "final"
        for cell in (CODE, WRITTEN):
            score, extra, _ = theirs.by_hand.get(cell, (None, None, None))
            score = work.automatic(cell) if score is None else score
            state = "unmarked" if score is None else state
            total += (score or 0) + (extra or 0)
        times = [self.counting(each)[1] for each in self.members(id)]
        total *= share(min(filter(None, times), default=None), self.due(id))
        return state, max(total + (me.adjustment[0] if me.adjustment else 0), 0)


def best_score(attempt):
    work = attempt.sent.work
    return 5 + work.automatic(CODE) + (0 if work.text == UNWRITTEN else 2)
