"""Find stored facts that no longer fit the course, so that none is dropped in silence."""

from collections.abc import Iterator, Mapping

import sqlalchemy as sql

from autograde.common.front_end import either
from autograde.common.reasons import Reason, reason
from autograde.course.folder import Course
from autograde.course.marks.entered import entered_by_hand
from autograde.course.marks.known_cells import KnownNotebook
from autograde.course.people.roster import Roster
from autograde.course.tables import (
    ADJUSTMENTS,
    ASSIGNMENTS,
    ATTEMPTS,
    EXCUSALS,
    EXTENSIONS,
    MEMBERS,
    SHOWN,
    SUBMISSIONS,
)
from autograde.course.work.attempts import read_attempts, work_of
from autograde.course.work.lesson_work import LessonWork


def loose_ends(course: Course, db: sql.Connection, roster: Roster) -> list[str]:
    """Say what the instructor should know about the whole course."""
    said = [
        f"The gradebook holds work, marks or dates for {lesson}, which is no longer in source/. "
        "If you renamed it, carry them over "
        + either(command=f"with `textcat rename COURSE {lesson} NEW`.", desk="on the page Lessons.")
        for lesson in lessons_gone(course, db)
    ]
    for ids in roster.doubles:
        said.append(
            f"{' and '.join(ids)} differ only in letter case, and each has work. If they are one "
            "student, join them "
            + either(
                command=f"with `textcat rename COURSE {ids[1]} {ids[0]} --student`.",
                desk="on the page of either.",
            )
        )
    for row in db.execute(SHOWN.select().filter_by(moving=True)):
        said.append(
            f"{course.path('submitted', row.student_id, row.lesson)} does not show the attempt "
            "that counts. The mark is not affected. See that you can write there, and that no file "
            "is in the way, and then grade again."
        )
    return said


def lessons_gone(course: Course, db: sql.Connection) -> list[str]:
    """Return the lessons that have stored facts, but no folder in source/."""
    with_facts = set(db.scalars(sql.select(ATTEMPTS.c.lesson).filter_by(state="active").distinct()))
    for table in (MEMBERS, EXTENSIONS, ADJUSTMENTS, EXCUSALS):
        with_facts.update(db.scalars(sql.select(table.c.lesson).distinct()))
    graded = ASSIGNMENTS.c.id.in_(sql.select(SUBMISSIONS.c.assignment_id))
    dated = ASSIGNMENTS.c.duedate.is_not(None)
    with_facts.update(db.scalars(sql.select(ASSIGNMENTS.c.name).where(graded | dated)))
    # Not by the catalogue, which leaves out a folder that has no notebook for the moment.
    return sorted(id for id in with_facts if not course.path("source", ".", id).is_dir())


def facts_left_behind(
    course: Course, db: sql.Connection, work: LessonWork, known: Mapping[str, KnownNotebook]
) -> Iterator[tuple[str, Reason]]:
    """Yield each student whose mark would miss something stored under an earlier name."""
    for name, notebook in known.items():
        if name not in work.lesson.notebooks:
            for student in entered_by_hand(db, [notebook]):
                yield student, reason("notebook_gone", name=name)
    if not work.choices:
        return
    for gone in lessons_gone(course, db):
        for student, attempts in read_attempts(course, db, gone).items():
            choice = work.choices.get(student)
            if choice is None:
                continue
            earlier = {work_of(each, course.limits) for each in attempts if each.state == "active"}
            if work_of(choice.attempt, course.limits) in earlier:
                yield student, reason("lesson_renamed", before=gone, lesson=work.lesson.id)
