"""Set the class's roster, and a lesson's groups."""

from pathlib import Path

from autograde.actions.clashes import require_as_seen
from autograde.actions.telling import ActionResult
from autograde.common.errors import CourseError
from autograde.common.front_end import either
from autograde.course.changing import short_action
from autograde.course.folder import Course
from autograde.course.people.enrolment import enrol, set_role
from autograde.course.people.group_list import change_groups, load_groups
from autograde.course.people.groups import groups_in
from autograde.course.people.people_sheet import each_person_once, read_people
from autograde.course.people.roster import Student, read_roster
from autograde.course.work.group_work import choose_members_work
from autograde.course.work.lesson_work import read_lesson_work
from autograde.reports.rendering import counted


def take_roster(course: Course, sheet: Path, *, add: bool = False, who: str = "") -> ActionResult:
    """Make a sheet the class. Students who are not on it are dropped, unless it is to `add`."""
    listed, result = read_people(sheet), ActionResult()
    people = each_person_once(listed)
    if not people:
        raise CourseError(f"{sheet} lists nobody. Nothing was changed.")
    with short_action(course, who, course.lessons()) as edit:
        before = read_roster(course, edit.db).people
        ids = enrol(edit, people, listed.scope, result.notes, overwrite=True)
        for person in people:
            known = before.get(ids[person.key]) or Student(ids[person.key])
            # A sheet with no column of roles doesn't make a student of one who is on the staff.
            if person.staff is False or (person.staff is None and known.role != "staff"):
                set_role(edit, known, "student")
            if person.staff and known.id in before and known.role != "staff":
                result.notes["Now on the staff, so their work gets no marks"].append(known.id)
        on_sheet = set(ids.values())
        absent = [each for each in before.values() if each.id not in on_sheet]
        # A sheet that lists only staff says nothing of who is in the class.
        if not add and not all(person.staff for person in people):
            for student in (each for each in absent if each.role == "student"):
                set_role(edit, student, "dropped")
                result.notes[
                    "Not on this sheet, so dropped. Their work and marks are kept. If the sheet "
                    "is only a part of the class, give the other parts with "
                    + either(command="--add", desk="the button “Add them to the class”")
                ].append(student.id)
    return result


def drop_student(course: Course, student: str, *, back: bool = False, who: str = "") -> None:
    """Take one student off the roster, or put them `back`. Their work and marks are kept."""
    with short_action(course, who, course.lessons()) as edit:
        roster = read_roster(course, edit.db)
        set_role(edit, roster.people[roster.require(student)], "student" if back else "dropped")


def set_groups(course: Course, lesson_name: str, sheet: Path | None, who: str = "") -> ActionResult:
    """Replace a lesson's groups with those of a sheet, or with none."""
    lesson, result = course.catalogue().find(lesson_name), ActionResult()
    with short_action(course, who, [lesson]) as edit:
        work = read_lesson_work(course, edit.db, lesson)
        if sheet:
            load_groups(edit, work, sheet, result.notes)
        else:
            change_groups(edit, work, {}, result.notes)
        count = len(set(groups_in(edit.db, lesson.id).values()))
    result.said.append(f"{lesson.id} has {counted(count, 'group')}.")
    return result


def choose_member(
    course: Course, lesson_name: str, student: str, who: str = "", *, seen: str | None = None
) -> None:
    """Make one member's work their group's."""
    lesson = course.catalogue().find(lesson_name)
    with short_action(course, who, [lesson]) as edit:
        work = read_lesson_work(course, edit.db, lesson)
        student = work.roster.require(student)
        require_as_seen(edit, lesson, student, seen)
        choose_members_work(edit, work, student)
