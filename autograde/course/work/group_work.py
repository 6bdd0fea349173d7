"""Tell which member's work is a group's. Where that is in doubt, a person is asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import sqlalchemy as sql

from autograde.common.errors import CourseError
from autograde.common.reasons import Reason, reason
from autograde.course.folder import Course
from autograde.course.history import Edit
from autograde.course.marks.entered import entered_by_hand
from autograde.course.marks.known_cells import known_notebooks
from autograde.course.people.groups import Membership, memberships, store_memberships, teammates
from autograde.course.work.attempts import work_of
from autograde.course.work.lesson_work import LessonWork


@dataclass
class GroupWork:
    name: str
    members: list[str]
    handed_in: list[str]  # the members who have an attempt
    counts: str = ""  # the one whose work is graded; empty if there is none, or it is undecided
    doubt: Reason | None = None  # why there can be no mark yet
    notes: list[Reason] = field(default_factory=list)
    first_time: datetime | None = None  # where several handed in the work that counts
    # By member: who joined after that member's work was in, until a person confirms it.
    newcomers: dict[str, set[str]] = field(default_factory=dict)

    def may_see(self, student: str) -> list[str]:
        """Return the members whose work is this member's too."""
        return [id for id in self.handed_in if student not in self.newcomers.get(id, ())]


def group_work(course: Course, db: sql.Connection, work: LessonWork) -> list[GroupWork]:
    lesson = work.lesson.id
    listed = memberships(db, lesson)
    if not listed:
        return []
    mates = teammates({id: each.group for id, each in listed.items()})
    marked, groups = entered_by_hand(db, known_notebooks(db, lesson).values()), []
    for members in sorted({tuple(mates.get(id, [id])) for id in listed}):
        handed_in = [id for id in members if id in work.choices]
        group = GroupWork(listed[members[0]].group, list(members), handed_in)
        if len(handed_in) > 1:
            _choose(course, work, group, listed, marked)
        elif handed_in:
            group.counts = handed_in[0]
        for id in handed_in:
            if _was_anothers(course, work, members, listed[id], id):
                group.newcomers[id] = set(members) - {id, *listed[id].earlier_members}
        if group.counts in group.newcomers:
            group.doubt = reason(
                "group_changed",
                lesson=lesson,
                student=group.counts,
                before=", ".join(listed[group.counts].earlier_members),
                members=", ".join(members),
            )
        groups.append(group)
    return groups


def set_groups(edit: Edit, work: LessonWork, groups: Mapping[str, str]) -> None:
    """Replace the lesson's list of groups. An empty one forgets all."""
    lesson = work.lesson.id
    old = memberships(edit.db, lesson)
    before, after = teammates({id: each.group for id, each in old.items()}), teammates(groups)
    new = {id: Membership(name) for id, name in groups.items()}
    for id in old.keys() & work.choices.keys() if groups else set():
        now = new[id] = replace(old[id], group=groups.get(id, ""))
        were = before.get(id, [id])
        if were != after.get(id, [id]):
            now.chosen_over = None
            theirs = _digest(edit.course, work, id)
            if now.earlier_work != theirs:
                now.earlier_work = theirs
                now.earlier_group, now.earlier_members = old[id].group, were
    store_memberships(edit.db, lesson, new)
    for id in sorted(old.keys() | groups.keys()):
        was = old[id].group if id in old else ""
        edit.log(lesson, id, "group", was, groups.get(id, ""))


def choose_members_work(edit: Edit, work: LessonWork, student: str) -> None:
    """Make this member's work the group's, until another member hands in something new."""
    lesson = work.lesson.id
    listed = memberships(edit.db, lesson)
    if student not in listed:
        raise CourseError(f"{student} is in no group for {lesson}.")
    if student not in work.choices:
        raise CourseError(f"{student} has no work in for {lesson}.")
    members = teammates({id: each.group for id, each in listed.items()}).get(student, [])
    for id in members:
        listed[id].chosen_over = None
    seen = [_digest(edit.course, work, id) for id in members if id in work.choices]
    listed[student] = Membership(listed[student].group, chosen_over=seen)
    store_memberships(edit.db, lesson, listed)
    for id in members or [student]:
        edit.log_event(lesson, id, f"Chose the work of {student} as the group's.")


def _choose(
    course: Course,
    work: LessonWork,
    group: GroupWork,
    listed: Mapping[str, Membership],
    marked: Mapping[str, frozenset[object]],
) -> None:
    """Fill in `group`, of which several members handed in work."""
    works = {id: _digest(course, work, id) for id in group.handed_in}
    times = {id: work.choices[id].time or datetime.max for id in works}
    chosen = []
    for id, theirs in works.items():
        seen = listed[id].chosen_over
        if seen is not None and set(works.values()) <= {theirs, *seen}:
            chosen.append(id)
    differ = len(set(works.values())) > 1
    if not chosen and (differ or len({marked[id] for id in works if id in marked}) > 1):
        group.doubt = reason(
            "group_work_differs" if differ else "group_marks_differ",
            lesson=work.lesson.id,
            student=group.handed_in[0],
            members=", ".join(works),
            group=group.name,
        )
        return
    group.counts = min(chosen or works, key=lambda id: (id not in marked, times[id]))
    same = [id for id in works if works[id] == works[group.counts]]
    group.first_time = work.choices[min(same, key=lambda id: times[id])].time
    others = [id for id in works if id not in same]
    if others:
        group.notes.append(reason("member_counts", student=group.counts, others=", ".join(others)))


def _was_anothers(
    course: Course, work: LessonWork, members: Sequence[str], member: Membership, id: str
) -> bool:
    """Say whether a member handed in their work while their group had other members."""
    changed = member.earlier_members not in ([], list(members))
    return changed and member.earlier_work == _digest(course, work, id)


def _digest(course: Course, work: LessonWork, student: str) -> str:
    """Return a digest of a student's work. Work that can't be read is like no other."""
    attempt = work.choices[student].attempt
    if attempt.problem:
        return f"{student}: {attempt.digest}"
    return work_of(attempt, course.limits)
