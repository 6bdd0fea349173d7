"""Make the course if it is new, and put the roster's students in its gradebook.

The hub runs this as the grader's account: root must not run a configuration that markers can edit.
It reads JSON from standard input, and prints the course's id.
"""

import json
import sys
from pathlib import Path

from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.course.folder import ON_A_HUB, Course, open_course
from autograde.course.gradebook import open_gradebook
from autograde.course.init import init_course
from autograde.course.settings import CONFIG
from autograde.course.work.submitted import fit_name
from autograde.hub.logins import Person

LOGINS = "logins.json"  # in the course's private folder: who is on the roster


def enrol(root: Path, people: list[Person], command: str) -> str:
    if not (root / CONFIG).exists():
        init_course(root)
    course = open_course(root)
    add_students(course, people)
    write_whole(course.private / ON_A_HUB, command.encode())
    return str(course.directory.course_id)


def add_students(course: Course, people: list[Person]) -> None:
    write_whole(course.private / LOGINS, json.dumps([each.login for each in people]).encode())
    with open_gradebook(course) as book:
        for person in people:
            if not person.instructor:
                fields = ("first_name", "last_name", "email")
                details = {
                    name: fit_name(value) for name in fields if (value := getattr(person, name))
                }
                book.update_or_create_student(person.login, **details)


if __name__ == "__main__":
    job = json.load(sys.stdin)
    try:
        people = [Person(**person) for person in job["people"]]
        print(enrol(Path(job["course"]), people, job["command"]))
    except CourseError as error:
        sys.exit(str(error))
