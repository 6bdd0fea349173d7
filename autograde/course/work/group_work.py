"""Which member's work is a group's. Where that is in doubt, a person is asked."""

import shlex
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

import sqlalchemy as sql
from nbgrader.api import Assignment, Gradebook

from autograde.common.errors import CourseError
from autograde.course.folder import Course
from autograde.course.gradebook import COMMENTS, GRADES, NOTEBOOKS, SUBMISSIONS, open_gradebook
from autograde.course.people.groups import Membership, memberships, store_memberships, teammates
from autograde.course.people.penalties import store_late_penalties
from autograde.course.work.submitted import Submission, find_submissions, known_student
from autograde.grading.basis import work_digest
from autograde.grading.intake.notebook_cells import NeedsReview


@dataclass
class GroupWork:
    name: str
    members: list[str]
    handed_in: list[str]  # the members who have a folder for the lesson
    counts: str = ""  # the one whose work is graded; empty if there is none, or it is undecided
    doubt: str = ""  # why there can be no mark yet
    notes: list[str] = field(default_factory=list)
    first_time: datetime | None = None  # where several handed in the work that counts


def group_work(course: Course, book: Gradebook, lesson: str) -> list[GroupWork]:
    if not (listed := memberships(book, lesson)):
        return []
    mates = teammates({id: each.group for id, each in listed.items()})
    sent = {each.student: each for each in find_submissions(course, lesson)}
    marked, groups = _marks_by_hand(book, lesson), []
    for members in sorted({tuple(mates.get(id, [id])) for id in listed}):
        group = GroupWork(listed[members[0]].group, [*members], [m for m in members if m in sent])
        if len(group.handed_in) > 1:
            _choose(course, group, [sent[id] for id in group.handed_in], listed, marked)
        elif group.handed_in:
            [group.counts] = group.handed_in
        if group.counts and _was_anothers(course, sent[group.counts], listed[group.counts], group):
            group.doubt = (
                f"The groups changed after the work in {group.counts}'s folder came in. It was "
                f"that of {', '.join(listed[group.counts].earlier_members)}, and would now count "
                f"for {', '.join(members)}. If that is right, run "
                f"{_command(course, lesson, group.counts)}. If not, mend the list or move the work."
            )
        groups.append(group)
    return groups


def to_grade(course: Course, book: Gradebook, lesson: str) -> list[Submission]:
    """One submission for each group, and those of the students who work alone."""
    groups = group_work(course, book, lesson)
    spare = {id for group in groups for id in group.handed_in if id != group.counts}
    return [each for each in find_submissions(course, lesson) if each.student not in spare]


def set_groups(course: Course, book: Gradebook, lesson: str, groups: Mapping[str, str]) -> None:
    """Replaces the list, for a caller that holds the lock. An empty one forgets all."""
    old = memberships(book, lesson) if groups else {}
    before, after = teammates({id: each.group for id, each in old.items()}), teammates(groups)
    sent = {each.student: each for each in find_submissions(course, lesson)}
    new = {id: Membership(name) for id, name in groups.items()}
    for id in old.keys() & sent.keys():
        now = new[id] = replace(old[id], group=groups.get(id, ""))
        if (were := before.get(id, [id])) != after.get(id, [id]):
            now.chosen_over = None
            if now.earlier_work != (work := _digest(course, sent[id])):
                now.earlier_work, now.earlier_group, now.earlier_members = work, old[id].group, were
    store_memberships(book, lesson, new)
    store_late_penalties(course, book, lesson)  # as members share their extensions


def choose_work(course: Course, lesson_id: str, student: str) -> None:
    """Makes this member's work the group's, until another member hands in something new."""
    lesson = course.catalogue().find(lesson_id).id
    with course.locked(wait=True), open_gradebook(course) as book:
        student, listed = known_student(course, book, lesson, student), memberships(book, lesson)
        sent = {each.student: each for each in find_submissions(course, lesson)}
        if student not in listed or student not in sent:
            lacks = "has no work in" if student in listed else "is in no group"
            raise CourseError(f"{student} {lacks} for {lesson}.")
        members = teammates({id: each.group for id, each in listed.items()}).get(student, [])
        for id in members:
            listed[id].chosen_over = None
        seen = [_digest(course, sent[id]) for id in members if id in sent]
        listed[student] = Membership(listed[student].group, chosen_over=seen)
        store_memberships(book, lesson, listed)


def _choose(
    course: Course,
    group: GroupWork,
    sent: list[Submission],
    listed: Mapping[str, Membership],
    marked: Mapping[str, frozenset[object]],
) -> None:
    works = {each.student: _digest(course, each) for each in sent}
    times = {each.student: time for each in sent if (time := each.known_time(course.zones))}
    chosen = [
        id
        for id, work in works.items()
        if (seen := listed[id].chosen_over) is not None and set(works.values()) <= {work, *seen}
    ]
    differ = len(set(works.values())) > 1
    if not chosen and (differ or len({marked[id] for id in works if id in marked}) > 1):
        what = "different work" if differ else "the same work, which was marked in different ways"
        group.doubt = (
            f"{', '.join(works)} of the group {group.name} handed in {what}. Say whose counts, "
            f"as in {_command(course, sent[0].lesson, sent[0].student)}, and grade."
        )
        return
    group.counts = min(
        chosen or works, key=lambda id: (id not in marked, times.get(id, datetime.max))
    )
    same = [id for id, work in works.items() if work == works[group.counts]]
    group.first_time = min((times[id] for id in same if id in times), default=None)
    if others := [id for id in works if id not in same]:
        group.notes.append(
            f"What counts is the work that {group.counts} handed in, not that of "
            f"{', '.join(others)}."
        )


def _was_anothers(course: Course, sent: Submission, member: Membership, group: GroupWork) -> bool:
    changed = member.earlier_members not in ([], group.members)
    return changed and member.earlier_work == _digest(course, sent)


def _marks_by_hand(book: Gradebook, lesson: str) -> dict[str, frozenset[object]]:
    """By student, all that a marker has entered."""
    found = defaultdict[str, set[object]](set)
    for table, entered in (
        (GRADES, [GRADES.c.manual_score, sql.func.nullif(GRADES.c.extra_credit, 0)]),
        (COMMENTS, [sql.func.nullif(COMMENTS.c.manual_comment, "")]),
    ):
        query = (
            sql.select(SUBMISSIONS.c.student_id, table.c.cell_id, *entered)
            .select_from(table.join(NOTEBOOKS).join(SUBMISSIONS).join(Assignment))
            .where(Assignment.name == lesson, sql.or_(*(each.is_not(None) for each in entered)))
        )
        for student, *entry in book.db.execute(query):
            found[student].add(tuple(entry))
    return {student: frozenset(entries) for student, entries in found.items()}


def _digest(course: Course, submission: Submission) -> str:
    """Work that can't be read is like no other."""
    if isinstance(files := submission.files(course.limits), NeedsReview):
        return f"{submission.student}: {files}"
    return work_digest(files, course.limits)


def _command(course: Course, lesson: str, student: str) -> str:
    words = ["textcat", "groups", str(course.root), "--lesson", lesson, "--count", student]
    return f"`{shlex.join(words)}`"
