"""Random terms, played on a real course and on a plain model of the rules for marks.

After each step the desk, the CSV export and the model must agree.
TEXTCAT_TERMS=500 plays that many.
"""

import contextlib
import json
import os
import random
import shutil
from datetime import timedelta

import nbformat
import pytest
from class_tools import configured, reword
from lms_tools import saved, zipped
from quiz_tools import (
    CODE,
    DUE,
    FILE,
    QUIZ,
    RIGHT,
    UNWRITTEN,
    WRITTEN,
    WRONG,
    collect_exchange,
    exported,
    give_mark,
    killed_at,
    moodle_download,
    put_in,
    quiz_marks,
    quiz_work,
)
from term_model import Held, Model, ModelStudent, Sent, Work

from autograde.actions.adjusting import adjust_total, excuse
from autograde.actions.choosing_work import choose_attempt
from autograde.actions.collecting import collect_download, undo_collect
from autograde.actions.enrolling import set_groups, take_roster
from autograde.actions.grade import grade_course
from autograde.actions.renaming import rename_lesson
from autograde.actions.scheduling import set_due_date, set_extension
from autograde.course.backups import backups
from autograde.course.folder import open_course
from autograde.course.gradebook import transaction
from autograde.course.marks.counts import count_marks
from autograde.course.work.collects import last_collect
from autograde.course.work.submitted import WorkFolder
from autograde.desk.course_now import CourseNow
from autograde.lms.reading_download import CollectOptions

STUDENTS, STAFF = ("ann", "bob", "cyd"), "tia"
ANSWERS, TEXTS = (RIGHT, WRONG, "x = 3"), (UNWRITTEN, "One idea.", "Another idea.")
CSV_WORDS = {"ungraded": "review", "unmarked": "graded", "final": "graded"}


class Term:
    def __init__(self, course, rng):
        self.rng, self.lesson, self.now = rng, QUIZ, DUE - timedelta(hours=30)
        self.model = Model(rng.random() < 0.5, {id: ModelStudent() for id in STUDENTS})
        attempts = "best" if self.model.best else "latest"
        self.course = configured(course, f"c.TextcatCourse.late_attempts = {attempts!r}")
        # Canvas gives an order and no times, so it is not mixed with the routes that give times.
        self.routes = ["canvas"] if rng.random() < 0.2 else ["moodle", "blackboard", "exchange"]
        self.sent, self.away, self.story = [], {}, []
        self.desk = CourseNow(self.course.root)  # it lives on, so that a stale cache would show
        self.set_roster(STUDENTS)

    # ---- What students do

    def new(self, id, route, dated=True):
        earlier = [each.work for each in self.sent if each.student == id]
        work = Work(self.rng.choice(ANSWERS), self.rng.choice(TEXTS))
        if earlier and self.rng.random() < 0.3:
            work = self.rng.choice(earlier)
        self.now += timedelta(hours=self.rng.choice([1, 7, 13]), minutes=1)
        time = self.now if dated and route != "canvas" else None
        return Sent(len(self.sent) + 1, id, work, route, time, dated)

    def content(self, sent):
        return quiz_work(self.course, sent.work.answer, sent.work.text, sent.number)

    def send(self, id):
        self.sent.append(self.new(id, self.rng.choice(self.routes)))

    # ---- Collecting

    def download(self):
        """Return a collect that can be run, of today's download or an older one, and its work."""
        route = self.rng.choice(self.routes)
        sent = [each for each in self.sent if each.route == route]
        if sent and self.rng.random() < 0.3:
            sent = sent[: self.rng.randint(1, len(sent))]
        if route in ("moodle", "canvas"):  # these hold only each student's latest
            sent = list({each.student: each for each in sent}.values())
        if not sent:
            return None, []
        if route == "exchange":
            inbound = [(each.student, self.content(each), each.time) for each in sent]
            inbound.append((STAFF, quiz_work(self.course), self.now))
            return lambda: collect_exchange(self.course, inbound, self.lesson), sent
        files, sheet = getattr(self, route)(sent)
        archive = saved(self.course, zipped(files), "download.zip")
        options = CollectOptions(sheet and saved(self.course, sheet), "Europe/Berlin")
        return lambda: collect_download(self.course, archive, self.lesson, options), sent

    def moodle(self, sent):
        rows = dict.fromkeys(STUDENTS)
        rows |= {s.student: (self.content(s), s.time + timedelta(hours=1)) for s in sent}
        return moodle_download(rows)

    def blackboard(self, sent):
        files = {}
        for each in sent:
            clock = f"{each.time + timedelta(hours=1):%Y-%m-%d-%H-%M-%S}"
            files[f"Quiz_{each.student.upper()}_attempt_{clock}_{FILE}"] = self.content(each)
        return files, None

    def canvas(self, sent):
        keys = {id: 500 + place for place, id in enumerate(STUDENTS)}
        files = {
            f"{s.student}_{keys[s.student]}_{9000 + s.number}_{FILE}": self.content(s) for s in sent
        }
        rows = "".join(f"{id},{key},{id},A\n" for id, key in keys.items())
        return files, "Student,ID,SIS Login ID,Section\n" + rows

    def last_collect(self):
        with transaction(self.course) as db:
            return last_collect(db)

    def collect(self, id, kill=False):
        action, sent = self.download()
        if action is None:
            return
        before = self.last_collect()
        if kill:
            killed_at(self.rng.randint(1, 14), action)
        action()
        changed = self.model.receive(sent)
        if self.last_collect() != before:  # it may have brought only ids or a zone
            self.model.collects.append(changed)
        else:
            assert not changed
        self.away.clear()

    def killed_collect(self, id):
        self.collect(id, kill=True)

    def undo(self, id, kill=False):
        before = self.last_collect()
        if before is None:
            return
        if kill:
            killed_at(self.rng.randint(1, 10), lambda: undo_collect(self.course))
        if self.last_collect() == before:
            undo_collect(self.course)
        self.model.undo()
        self.away.clear()
        self.then_act()

    def killed_undo(self, id):
        self.undo(id, kill=True)

    # ---- Changes to submitted/ by hand

    def folder(self, id):
        return self.course.path("submitted", id, self.lesson)

    def then_act(self):
        """Check that reading sees a change at once, and let some action store it."""
        self.compare()
        set_due_date(self.course, self.lesson, DUE)

    def by_hand(self, sent):
        self.sent.append(sent)
        self.model.students[sent.student].attempts.append(Held(sent))
        self.away.pop(sent.student, None)
        self.then_act()

    def copy_in(self, id):
        sent = self.new(id, "hand", dated=self.routes != ["canvas"] and self.rng.random() < 0.7)
        put_in(self.course, id, self.content(sent), sent.time, self.lesson)
        self.by_hand(sent)

    def repair(self, id):
        if self.folder(id).exists():
            new, time = self.new(id, "hand"), WorkFolder(self.folder(id)).timestamp()
            (self.folder(id) / FILE).write_bytes(self.content(new))
            self.by_hand(Sent(new.number, id, new.work, "hand", time, dated=False))

    def shown(self, id):
        number = json.loads((self.folder(id) / FILE).read_bytes())["metadata"]["saved"]
        return self.sent[number - 1]

    def remove(self, id):
        student = self.model.students[id]
        if not self.folder(id).exists():
            return
        shown, away = self.shown(id), self.course.root.parent / f"away-{len(self.story)}"
        self.folder(id).rename(away)
        for each in student.active:
            each.state, each.removed_with = "removed", shown
            if each.sent == shown:
                self.away[id] = away, each
        self.then_act()

    def put_back(self, id):
        for id, (folder, attempt) in list(self.away.items()):
            self.folder(id).parent.mkdir(exist_ok=True)
            folder.rename(self.folder(id))
            self.model.put_back(self.model.students[id], attempt)
        self.away.clear()
        self.then_act()

    # ---- What instructors decide

    def grade(self, id):
        grade_course(self.course, jobs=1, force=self.rng.random() < 0.1)
        self.model.grade()
        for id in self.model.to_grade():
            attempt, _, compared = self.model.counting(id)
            if all(each.scored for each in compared):
                assert self.shown(id) == attempt.sent

    def killed_grade(self, id):
        def stop_after_one(done, total):
            if done:
                raise KeyboardInterrupt

        with contextlib.suppress(KeyboardInterrupt):
            grade_course(self.course, jobs=1, progress=stop_after_one)
        self.grade(id)

    def mark(self, id, part=WRITTEN, score=1.5, extra=None):
        mark = quiz_marks(self.course, self.lesson).get(id)
        if mark and mark.cells:
            give_mark(self.course, id, score, part, extra, self.lesson)
            holder = self.model.students[mark.holder]
            holder.by_hand[part] = score, extra, holder.graded.work.part(part)

    def override(self, id):
        self.mark(id, CODE, *self.rng.choice([(1, None), (None, 0.5), (2, 1)]))

    def choose(self, id):
        student = self.model.students[id]
        if student.active:
            attempt = self.rng.choice(student.active)
            choose_attempt(self.course, self.lesson, id, student.attempts.index(attempt) + 1)
            student.chosen = attempt, len(student.attempts)

    def extend(self, id):
        until = DUE + timedelta(hours=self.rng.choice([0, 5, 30]))
        set_extension(self.course, self.lesson, id.upper(), until if until > DUE else None)
        self.model.students[id].until = until

    def adjust(self, id):
        points = self.rng.choice([-20, -1, 0, 2])
        adjust_total(self.course, self.lesson, id, points, "A reason.", confirmed=True)
        holder = self.model.holder(id)
        counting = self.model.counting(holder)[0] if holder else None
        made = points, id in self.model.group, counting and counting.sent.work
        self.model.students[id].adjustment = made if points else None

    def excuse(self, id):
        student = self.model.students[id]
        student.excused = not student.excused
        excuse(self.course, self.lesson, id, "Ill." if student.excused else None)

    def groups(self, id):
        self.model.group = () if self.model.group else ("ann", "bob")
        sheet = saved(self.course, "email,team\nann@example.org,Owls\nbob@example.org,Owls\n")
        set_groups(self.course, self.lesson, sheet if self.model.group else None)

    def set_roster(self, students):
        rows = "".join(f"{id},{id}@example.org,student\n" for id in students)
        take_roster(self.course, saved(self.course, f"login,email,role\n{rows}{STAFF},,TA\n"))
        for id, student in self.model.students.items():
            student.dropped = id not in students

    def roster(self, id):
        self.set_roster(self.rng.sample(STUDENTS, self.rng.choice([2, 3])))

    # ---- What happens to the course's folder

    def rename(self, id):
        old, self.lesson = self.lesson, f"week{len(self.story)}"
        (self.course.root / "source" / old).rename(self.course.root / "source" / self.lesson)
        rename_lesson(self.course, old, self.lesson)

    def reword(self, id):
        path = self.course.root / "source" / self.lesson / FILE
        notebook = nbformat.read(path, as_version=4)
        reword(notebook)
        nbformat.write(notebook, path)

    def restore(self, id):
        (self.course.root / "gradebook.db").unlink()
        shutil.copy(backups(self.course)[-1], self.course.root / "gradebook.db")

    def delete_cache(self, id):
        shutil.rmtree(self.course.cache, ignore_errors=True)

    def copy(self, id):
        old = self.course.root
        shutil.copytree(old, old.with_name("copy"), copy_function=shutil.copy)
        shutil.rmtree(old)
        self.course = open_course(old.with_name("copy").rename(old))

    # ---- The check

    def files(self):
        return {path: path.stat().st_mtime_ns for path in self.course.root.rglob("*")}

    def compare(self):
        before = self.files()
        rows, desk = exported(self.course, self.lesson), self.desk.lesson(self.lesson)
        fresh = quiz_marks(self.course, self.lesson)
        assert self.files() == before  # reading writes nothing
        assert desk.marks == list(fresh.values()) and desk.counts == count_marks(fresh.values())
        expected = {id: self.model.expected(id) for id in STUDENTS if self.model.expected(id)}
        assert list(rows) == list(fresh) == list(expected), self.story
        for id, (state, score) in expected.items():
            why = id, self.story, fresh[id].remarks
            assert (fresh[id].state, rows[id]["status"]) == (state, CSV_WORDS.get(state, state)), (
                why
            )
            assert fresh[id].score == (score and pytest.approx(score, abs=0.011)), why
            assert rows[id]["score"] == ("" if score is None else f"{fresh[id].score:g}"), why
            assert fresh[id].due == self.model.due(id)

    def check_nothing_was_lost(self):
        kept = {path.read_bytes() for path in self.course.private.glob(f"files/*/{FILE}")}
        for student in self.model.students.values():
            assert {self.content(each.sent) for each in student.attempts} <= kept


STEPS = {"send": 9, "collect": 7, "grade": 8, "copy_in": 2, "repair": 1.5, "mark": 3, "override": 1}
STEPS |= {"undo": 1.5, "remove": 1, "put_back": 1, "choose": 1.5, "extend": 1.5, "adjust": 1}
STEPS |= {"excuse": 0.7, "groups": 1, "roster": 1, "rename": 0.5, "reword": 0.3, "copy": 0.5}
STEPS |= {"killed_collect": 1.5, "killed_undo": 0.5, "killed_grade": 0.5, "restore": 1}
STEPS |= {"delete_cache": 0.5}


# In these two, a dropped student's only work is taken away: by hand, and by an undo that is killed.
SEEDS = {*range(int(os.environ.get("TEXTCAT_TERMS", 6))), 113, 394}


@pytest.mark.parametrize("seed", sorted(SEEDS))
def test_a_random_term_keeps_to_the_rules(quiz, seed):
    rng = random.Random(seed)
    term = Term(quiz, rng)
    steps = ["send"] * 3 + rng.choices(list(STEPS), list(STEPS.values()), k=30) + ["grade"]
    for step in steps:
        student = rng.choice(STUDENTS)
        term.story.append((step, student))
        getattr(term, step)(student)
        term.compare()
    term.check_nothing_was_lost()
    shutil.rmtree(term.course.root)
