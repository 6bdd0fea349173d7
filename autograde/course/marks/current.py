"""Gather the facts about each student's work, and settle their marks. Reading changes nothing."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sql

from autograde.authoring.authored import points_in
from autograde.authoring.lesson import Lesson
from autograde.common.reasons import Reason, reason
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.lessons.ordinary import why_left_to_nbgrader
from autograde.course.marks.adjustments import read_adjustments, read_excusals
from autograde.course.marks.freshness import MarkingRules, marking_rules
from autograde.course.marks.known_cells import known_notebooks
from autograde.course.marks.loose_ends import facts_left_behind
from autograde.course.marks.mark import LessonMark
from autograde.course.marks.recorded import recorded_marks
from autograde.course.marks.settle import Facts, Recorded, settle
from autograde.course.people.roster import Roster, Student, read_roster
from autograde.course.tables import ATTEMPTS, EXCUSALS, SHOWN, SUBMISSIONS
from autograde.course.work.attempts import work_of
from autograde.course.work.group_work import GroupWork, group_work
from autograde.course.work.lesson_work import read_lesson_work
from autograde.course.work.strays import Stray, find_strays
from autograde.course.work.submitted import names_with_work


def read_marks(
    course: Course, lessons: Sequence[str] = (), *, answers: bool = True
) -> list[LessonMark]:
    """Return every student's mark in `lessons`. By default, take the lessons that have begun.

    Without `answers`, a mark keeps only its scores and remarks, and takes far less memory.
    """
    found = []
    with transaction(course) as db:
        roster = read_roster(course, db)
        strays, students = find_strays(course, roster), listed_students(course, db, roster)
        for lesson in course.lessons(lessons):
            marks = LessonFacts(course, db, lesson, roster, strays, answers=answers).marks(students)
            if lessons or any(map(_shows_a_start, marks)):
                found += marks
    return found


def _shows_a_start(mark: LessonMark) -> bool:
    return mark.state != "missing" or any(note.code == "work_removed" for note in mark.notes)


def one_mark(course: Course, db: sql.Connection, lesson: Lesson, student: str) -> LessonMark:
    """Return one student's mark, with whatever `db` has written so far."""
    return settle(students_facts(course, db, lesson, student))


def students_facts(course: Course, db: sql.Connection, lesson: Lesson, student: str) -> Facts:
    roster = read_roster(course, db)
    gathered = LessonFacts(course, db, lesson, roster, find_strays(course, roster), answers=False)
    return gathered.of(roster.people[student], with_content=True)


def listed_students(course: Course, db: sql.Connection, roster: Roster) -> list[Student]:
    """Return those who have a row in every table of marks: the class, and who left with marks."""
    people = [roster.people[id] for id in sorted(roster.people)]
    with_work: set[str | None] = set()
    if any(person.role in ("dropped", "undone") for person in people):
        handed_in = sql.select(ATTEMPTS.c.student_id).where(ATTEMPTS.c.state != "withdrawn")
        with_work.update(db.scalars(handed_in))
        # A folder that we know may only be left over from an undo that was killed.
        folders = set(map(roster.find, names_with_work(course, unless=lambda name: False)))
        with_work.update(folders - set(db.scalars(sql.select(SHOWN.c.student_id))))
        with_marks = set(db.scalars(sql.select(SUBMISSIONS.c.student_id)))
        with_marks.update(db.scalars(sql.select(EXCUSALS.c.student_id)))
        with_work.update(p.id for p in people if p.role == "dropped" and p.id in with_marks)
    return [p for p in people if p.role == "student" or (p.role != "staff" and p.id in with_work)]


class LessonFacts:
    """Everything that one lesson's marks depend on, read once for the whole class."""

    def __init__(
        self,
        course: Course,
        db: sql.Connection,
        lesson: Lesson,
        roster: Roster,
        strays: list[Stray],
        *,
        answers: bool = True,
    ) -> None:
        self.course, self.lesson, self.strays, self.answers = course, lesson, strays, answers
        self.work = read_lesson_work(course, db, lesson, roster=roster)
        self.left_to_nbgrader = bool(why_left_to_nbgrader(course, lesson))
        self.known = known_notebooks(db, lesson.id)
        self.notebooks = [each for name, each in self.known.items() if name in lesson.notebooks]
        self.points = sum(notebook.points for notebook in self.notebooks)
        if not self.notebooks:
            paths = lesson.notebooks.values()
            self.points = sum(points for path in paths for _, points in points_in(path) or [])
        self.adjustments = read_adjustments(db, lesson.id)
        self.excusals = read_excusals(db, lesson.id)
        self._stored: dict[str, Recorded] = {}  # by the student's id as nbgrader spells it
        self.read_recorded(db)

    def read_recorded(self, db: sql.Connection, only: set[str] | None = None) -> None:
        """Read the recorded marks, and what follows from them. With `only`, keep the others'."""
        course, lesson, roster = self.course, self.lesson, self.work.roster
        rubric = course.settings.show_rubric
        self._stored |= recorded_marks(
            db, lesson, self.notebooks, answers=self.answers, rubric=rubric, only=only
        )
        self.recorded: dict[str, Recorded] = {}
        for id, marks in self._stored.items():
            if self.left_to_nbgrader:
                marks = replace(marks, result=None)
            if id in roster.people or (roster.find(id) or id) not in self.recorded:
                self.recorded[roster.find(id) or id] = marks
        self.groups = {
            id: each for each in group_work(course, db, self.work) for id in each.members
        }
        self.doubts = defaultdict[str, list[Reason]](list)
        for id, theirs in self.work.students.items():
            self.doubts[id] += theirs.doubts
        for id, doubt in facts_left_behind(course, db, self.work, self.known):
            self.doubts[id].append(doubt)
        for stray in self.strays:
            # A folder that can't be opened may hold any lesson, but only one that has begun.
            likely = len(stray.lessons) == 1 or self.work.students or self.recorded
            if stray.student and lesson.id in stray.lessons and likely:
                self.doubts[stray.student].append(stray.reason)

    @functools.cached_property
    def rules(self) -> MarkingRules:
        return marking_rules(self.course, self.lesson)

    def marks(self, students: list[Student]) -> list[LessonMark]:
        """Settle the mark of each of these students."""
        return [settle(self.of(student)) for student in students]

    def of(self, student: Student, *, with_content: bool = False) -> Facts:
        alone = GroupWork("", [student.id], [], counts=student.id)
        group = self.groups.get(student.id, alone)
        holder, doubts = self._holder(group, student.id)
        choice, recorded = self.work.choices.get(holder), self.recorded.get(holder)
        if student.id in group.newcomers.get(holder, ()):
            recorded = None  # it holds the answers, which are not yet theirs to see
        facts = Facts(
            student,
            self.lesson.id,
            self.points,
            group=group.name,
            holder=holder,
            due=self.work.dates.of(student.id),
            recorded=recorded,
            doubts=tuple(doubts),
            adjustment=self.adjustments.get(student.id),
            excusal=self.excusals.get(student.id),
            penalty=functools.partial(self.work.policy.penalty, holder),
        )
        if recorded and self.answers:
            facts = replace(facts, marked=self.course.path("autograded", holder, self.lesson.id))
        if choice is None:
            return facts
        if with_content or facts.adjustment:
            facts = replace(facts, content=work_of(choice.attempt, self.course.limits))
        if self.left_to_nbgrader:
            facts = replace(facts, grade_command=f"nbgrader autograde {self.lesson.id}")
        elif recorded and not choice.rivals:
            facts = replace(facts, freshness=self.rules.freshness(recorded.fingerprint, choice))
        return replace(
            facts,
            attempt=choice.attempt.number,
            work=choice.attempt.digest,
            handed_in=group.first_time or choice.time,
            notes=(*choice.notes, *group.notes),
        )

    def _holder(self, group: GroupWork, student: str) -> tuple[str, list[Reason]]:
        """Return whose work a student's mark is for, and any doubts about the group's work."""
        doubts = [group.doubt] if group.doubt else []
        for id in group.members:
            doubts += self.doubts.get(id, [])
        if len(group.members) == 1:
            return student, doubts
        # Plain nbgrader may have given a mark to a member who has no attempt here.
        loose = [
            id
            for id in group.members
            if id not in group.handed_in and id in self.recorded and not self.recorded[id].result
        ]
        holder = group.counts
        if loose and not group.handed_in:
            holder = loose.pop()
        doubts += [reason("member_has_mark", student=id) for id in loose]
        return holder or ("" if group.handed_in else student), doubts
