"""Carry every stored fact over to a lesson's or a student's new id."""

import re
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import sqlalchemy as sql
from nbgrader import api

from autograde.actions.telling import ActionResult
from autograde.authoring.lesson import Lesson
from autograde.common.errors import CourseError
from autograde.common.files import DEVICE
from autograde.course import tables
from autograde.course.changing import editing, long_action
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.history import Edit, subject
from autograde.course.lessons.cells import follow_renamed_notebooks
from autograde.course.marks.entered import entered_by_hand
from autograde.course.marks.known_cells import known_notebooks
from autograde.course.marks.loose_ends import lessons_gone
from autograde.course.people.enrolment import add_students, remember_keys
from autograde.course.people.roster import DETAILS, LOGIN, read_roster
from autograde.course.work.attempts import Attempt, read_attempts, store_attempts, with_added
from autograde.course.work.folder_changes import MOVING
from autograde.course.work.lesson_work import folders_by_student
from autograde.course.work.showing import set_aside
from autograde.course.work.submitted import submitted_folders

Whose = tuple[str, str]  # a lesson and a student
DECISIONS = {
    tables.MEMBERS: "group",
    tables.EXTENSIONS: "extension",
    tables.ADJUSTMENTS: "adjustment",
    tables.EXCUSALS: "excusal",
}
STUDENT_ID = re.compile(r"\w[\w.@-]{0,127}")


def rename_lesson(course: Course, old: str, new_name: str, who: str = "") -> ActionResult:
    """Follow a lesson whose folder in source/ has been renamed."""
    lesson = course.catalogue().find(new_name)
    with transaction(course) as db:
        gone = lessons_gone(course, db)
    if old not in gone:
        raise CourseError(
            f"{old!r} is not a lesson that has left source/. Rename its folder there first. "
            f"Lessons that have left: {', '.join(gone) or 'none'}."
        )
    with long_action(course, who, [lesson]):
        with editing(course, who) as edit:
            db = edit.db
            students = list(db.scalars(sql.select(tables.STUDENTS.c.id)))
            _rename_assignment(db, old, lesson.id)
            for student in ["", *students]:
                _move_facts(edit, (old, student), (lesson.id, student), moved_first=True)
            _move_lesson_facts(db, old, lesson.id)
            edit.log(lesson.id, "", "lesson", old, lesson.id)
            # Before the commit: if we are killed now, the same command finishes the job.
            for name in {*students, *submitted_folders(course, old)}:
                for step in ("submitted", "autograded", "feedback"):
                    _move(course.path(step, name, old), course.path(step, name, lesson.id))
            _rename_exercises(course, old, lesson)
        follow_renamed_notebooks(course, course.catalogue().find(lesson.id))
    return ActionResult([f"{lesson.id} now has the work, marks, groups and dates of {old}."])


def rename_student(course: Course, old: str, new: str, who: str = "") -> ActionResult:
    """Give a student another id. If a student has that id already, the two become one."""
    with transaction(course) as db:
        roster = read_roster(course, db)
    old, found = roster.require(old), roster.find(new)
    if found and found != old:
        new = roster.require(found)
    if new == old or not STUDENT_ID.fullmatch(new) or DEVICE.fullmatch(new):
        raise CourseError(f"{new!r} can't be the new id. Use letters, digits and any of . _ @ -")
    with long_action(course, who, course.lessons()), editing(course, who) as edit:
        db = edit.db
        add_students(edit, [old, new])
        lessons = list(db.scalars(sql.select(tables.ASSIGNMENTS.c.name)))
        lessons = sorted({*lessons, *course.catalogue().lessons})
        for lesson in ["", *lessons]:
            _move_submission(db, lesson, old, new)
            _move_facts(edit, (lesson, old), (lesson, new), moved_first=False)
        _move_person(edit, old, new)
        for lesson in lessons:
            # Their attempts are all stored, so submitted/ is filled again under the new id.
            for folder in folders_by_student(course, lesson, roster).get(old, []):
                set_aside(course, folder.path)
            for step in ("autograded", "feedback"):
                _move(course.path(step, old, lesson), course.path(step, new, lesson))
    return ActionResult([f"{new} now has the work, marks, groups and dates of {old}."])


def _rename_exercises(course: Course, old: str, lesson: Lesson) -> None:
    """Rename a lesson's module of exercises and its master, which both bear the lesson's id."""
    modules = [home / f"{old}.py" for home in (course.exercises, course.shipped_copies)]
    if not lesson.module and not any(module.exists() for module in modules):
        return
    for file in [lesson.folder / f"{old}.ipynb", *modules]:
        if file.exists() and not file.with_stem(lesson.id).exists():
            file.rename(file.with_stem(lesson.id))


def _move(source: Path, target: Path) -> None:
    if source.is_dir() and not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source, target)


def _move_facts(edit: Edit, old: Whose, new: Whose, *, moved_first: bool) -> None:
    """Move what our tables hold of one student in one lesson. Refuse if two decisions clash."""
    db = edit.db
    source, target = ({"lesson": lesson, "student_id": id} for lesson, id in (old, new))
    for table in (*DECISIONS, tables.RETURNS):
        moved, there = (db.execute(table.select().filter_by(**k)).first() for k in (source, target))
        if moved and there and moved[2:] != there[2:] and table in DECISIONS:
            raise CourseError(
                f"Nothing was changed: {old[1]} in {old[0]} and {new[1]} in {new[0]} differ in "
                f"their {DECISIONS[table]}. Clear the one of {new[1]} in {new[0]} first."
            )
        if moved and there:
            db.execute(table.delete().filter_by(**source))
        elif moved:
            db.execute(table.update().filter_by(**source), target)
    history = tables.HISTORY.update().filter_by(grade_id=subject(*old))
    db.execute(history, {"grade_id": subject(*new)})
    moved_attempts, there_attempts = (
        read_attempts(edit.course, db, lesson, id).get(id, []) for lesson, id in (old, new)
    )
    if not moved_attempts:
        return
    for whose in (source, target):
        db.execute(tables.ATTEMPTS.delete().filter_by(**whose))
        db.execute(tables.SHOWN.delete().filter_by(**whose))
    db.execute(tables.SHOWN.insert(), target | asdict(MOVING))
    if moved_first:
        store_attempts(db, *new, [], _joined(moved_attempts, there_attempts))
    else:
        store_attempts(db, *new, [], _joined(there_attempts, moved_attempts))


def _joined(first: list[Attempt], second: list[Attempt]) -> list[Attempt]:
    """Return one list of attempts, with those that both lists have only once."""
    if not first:
        return second
    have = {(each.digest, each.time) for each in first if each.state == "active"}
    for attempt in second:
        if (attempt.digest, attempt.time) not in have:
            first = with_added(first, replace(attempt, removed_with=None, chosen_over=None))
    return first


def _rename_assignment(db: sql.Connection, old: str, new: str) -> None:
    """Give nbgrader's assignment its new name, in place of any that a build has made since."""
    before, made = (
        db.execute(tables.ASSIGNMENTS.select().filter_by(name=name)).first() for name in (old, new)
    )
    if before is None:
        return
    if made:
        notebooks = known_notebooks(db, new).values()
        masters = [notebook.id for notebook in notebooks]
        if entered_by_hand(db, notebooks):
            raise CourseError(
                f"Nothing was changed: {new} has marks or comments of its own from a marker. "
                "Clear them first."
            )
        _delete_submissions(db, tables.SUBMISSIONS.c.assignment_id == made.id)
        cells = sql.select(tables.CELLS.c.id).where(tables.CELLS.c.notebook_id.in_(masters))
        for table in (tables.TESTS, tables.TASKS, tables.SOLUTIONS):
            db.execute(table.delete().where(table.c.id.in_(cells)))
        for table in (api.SourceCell.__table__, tables.CELLS):
            db.execute(table.delete().where(table.c.notebook_id.in_(masters)))
        db.execute(tables.MASTERS.delete().filter_by(assignment_id=made.id))
        db.execute(tables.ASSIGNMENTS.delete().filter_by(id=made.id))
    due = made.duedate if made and made.duedate else before.duedate
    db.execute(tables.ASSIGNMENTS.update().filter_by(id=before.id), {"name": new, "duedate": due})


def _delete_submissions(db: sql.Connection, which: sql.ColumnElement[bool]) -> None:
    """Delete automatic marks, which the grader can give again."""
    submissions = sql.select(tables.SUBMISSIONS.c.id).where(which)
    theirs = tables.NOTEBOOKS.c.assignment_id.in_(submissions)
    notebooks = sql.select(tables.NOTEBOOKS.c.id).where(theirs)
    for table in (tables.GRADES, tables.COMMENTS, tables.RESULTS):
        db.execute(table.delete().where(table.c.notebook_id.in_(notebooks)))
    db.execute(tables.NOTEBOOKS.delete().where(theirs))
    db.execute(tables.SUBMISSIONS.delete().where(which))


def _move_lesson_facts(db: sql.Connection, old: str, new: str) -> None:
    wording = tables.lesson_fact(db, old, "wording") or {}
    for name, texts in (tables.lesson_fact(db, new, "wording") or {}).items():
        wording[name] = wording.get(name, {}) | texts
    facts = {
        name: tables.lesson_fact(db, new, name) or tables.lesson_fact(db, old, name)
        for name in ("released", "released_version", "by_groups")
    }
    db.execute(tables.LESSON_FACTS.delete().filter_by(lesson=old))
    tables.put_row(db, tables.LESSON_FACTS, {"lesson": new}, wording=wording, **facts)
    # A collect under the new name knows its attempts by numbers that have now changed.
    db.execute(tables.COLLECTS.update().filter_by(lesson=new), {"changes": [], "undone": True})
    db.execute(tables.COLLECTS.update().filter_by(lesson=old), {"lesson": new})
    moodle = tables.OUTSIDE_IDS.update().filter_by(scope=f"moodle/{old}")
    db.execute(moodle, {"scope": f"moodle/{new}"})


def _move_submission(db: sql.Connection, lesson: str, old: str, new: str) -> None:
    """Move a student's marks in one lesson. If both ids have some, keep a marker's."""
    assignment = sql.select(tables.ASSIGNMENTS.c.id).filter_by(name=lesson).scalar_subquery()
    of_lesson = tables.SUBMISSIONS.c.assignment_id == assignment
    graded = set(db.scalars(sql.select(tables.SUBMISSIONS.c.student_id).where(of_lesson)))
    if {old, new} <= graded:
        marked = entered_by_hand(db, known_notebooks(db, lesson).values())
        if old in marked and new in marked:
            raise CourseError(
                f"Nothing was changed: a marker has marked both {old} and {new} in {lesson}. "
                "Clear the marks and comments of one of them first."
            )
        spare = new if old in marked else old
        _delete_submissions(db, of_lesson & (tables.SUBMISSIONS.c.student_id == spare))
    theirs = tables.SUBMISSIONS.update().where(of_lesson).filter_by(student_id=old)
    db.execute(theirs, {"student_id": new})


def _move_person(edit: Edit, old: str, new: str) -> None:
    db, students = edit.db, tables.STUDENTS
    before, after = (db.execute(students.select().filter_by(id=id)).one() for id in (old, new))
    details = {name: getattr(after, name) or getattr(before, name) for name in DETAILS}
    db.execute(students.delete().filter_by(id=old))
    db.execute(students.update().filter_by(id=new), details)
    db.execute(tables.ROLES.delete().filter_by(student_id=old))
    db.execute(tables.OUTSIDE_IDS.update().filter_by(student_id=old), {"student_id": new})
    remember_keys(db, LOGIN, {old.lower(): new})
    # Collects so far know their attempts under the old id, so they can no longer be undone.
    db.execute(tables.COLLECTS.update(), {"changes": [], "undone": True})
    edit.log("", new, "id", old, new)
