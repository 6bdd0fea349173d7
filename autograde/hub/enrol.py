"""Make the course if it is new, and put the roster's students in its gradebook.

The hub runs this as the grader's account: root must not run a configuration that markers can edit.
It reads JSON from standard input, and prints the course's id.
"""

import json
import sys
from pathlib import Path

from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.common.notes import new_notes
from autograde.course.backups import back_up
from autograde.course.changing import editing
from autograde.course.folder import ON_A_HUB, Course, open_course
from autograde.course.init import init_course
from autograde.course.people.enrolment import forget_keys, remember_keys, set_role, store_people
from autograde.course.people.identity import Person, match_students
from autograde.course.people.roster import HUB, Student, outside_ids, read_roster
from autograde.course.settings import CONFIG
from autograde.hub.logins import HubUser


def enrol(root: Path, people: list[HubUser], command: str) -> str:
    if not (root / CONFIG).exists():
        init_course(root)
    course = open_course(root)
    enrol_users(course, people)
    write_whole(course.private / ON_A_HUB, command.encode())
    return str(course.directory.course_id)


def enrol_users(course: Course, users: list[HubUser]) -> None:
    """Make the course's roster follow the hub's. Whoever loses their login is dropped."""
    people = [
        Person(u.login, "", u.login, u.email, u.first_name, u.last_name, u.instructor)
        for u in users
    ]
    # Without the lock, so that a hub can start while a long grading runs.
    with editing(course) as edit:
        roster, before = read_roster(course, edit.db), outside_ids(edit.db, HUB)
        ids = match_students(people, roster, before, new_notes(), user_ids=False, guess=False)
        ids = {person.key: ids.get(person.key, person.login) for person in people}
        store_people(edit, roster, {ids[person.key]: person for person in people}, overwrite=True)
        for person in people:
            if not person.staff:
                set_role(
                    edit, roster.people.get(ids[person.key]) or Student(ids[person.key]), "student"
                )
        for id in set(before.values()) - set(ids.values()):
            if id in roster.people and not roster.is_staff(id):
                set_role(edit, roster.people[id], "dropped")
        forget_keys(edit.db, HUB, before.keys() - ids.keys())
        remember_keys(edit.db, HUB, ids)
    back_up(course)


if __name__ == "__main__":
    job = json.load(sys.stdin)
    try:
        people = [HubUser(**person) for person in job["people"]]
        print(enrol(Path(job["course"]), people, job["command"]))
    except CourseError as error:
        sys.exit(str(error))
