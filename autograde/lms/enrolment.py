"""Give each person in a download a student id, and enter them in the gradebook."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from nbgrader import api

from autograde.common.files import DEVICE
from autograde.common.sheets import fold
from autograde.course.folder import Course
from autograde.course.marks.current import enrolled_students
from autograde.course.marks.mark import Student
from autograde.course.work.submitted import find_submissions, fit_name
from autograde.lms.students import addresses, match_students
from autograde.lms.system import Notes, Person, Route


def known_students(course: Course, book: api.Gradebook) -> list[Student]:
    """Those in the gradebook, and those whose work has yet to be graded."""
    students = {
        submission.student: Student(submission.student)
        for lesson in course.catalogue().lessons
        for submission in find_submissions(course, lesson)
    }
    return list((students | enrolled_students(book)).values())


def identify(
    people: dict[str, Person],
    present: set[str],
    students: list[Student],
    remembered: dict[str, str],
    system: Route,
    notes: Notes,
) -> None:
    """Gives each of `present` a student id in `remembered`."""
    matched = match_students(
        people.values(), students, remembered, notes, user_ids=not system.per_assignment
    )
    remembered |= {key: id for key, id in matched.items() if key in present}
    names = Counter(fold(person.name) for person in people.values())
    known_names = {fold(student.name) for student in students}
    taken = {student.id for student in students} | set(remembered.values())
    for key in sorted(present - set(matched)):
        person, name = people[key], fold(people[key].name)
        namesake = bool(name) and (names[name] > 1 or name in known_names)
        remembered[key] = new_id(person, taken, with_key=namesake or not system.per_assignment)
        taken.add(remembered[key])
        if namesake and system.per_assignment and not (person.login or person.email):
            notes[
                "Namesakes, so each has an id for this lesson alone. Their marks will reach the "
                "right rows. Give --sheet to follow them from lesson to lesson"
            ].append(f"{person}: {remembered[key]}")
        elif students:
            notes["New to this course"].append(f"{person}: {remembered[key]}")


def enrol(book: api.Gradebook, people: dict[str, Person]) -> None:
    """Adds students and fills gaps. What the gradebook already says of a student stays."""
    known = {student.id: student for student in book.students}
    for id, person in people.items():
        book.db.add(student := known.get(id) or api.Student(id=id))
        new = _details(person)
        student.email = student.email or new["email"] or None
        # A Canvas download gives only "kingmartin", which a sheet's "King, Martin" improves on.
        if not student.first_name and fold(student.last_name or "") in ("", fold(person.name)):
            student.first_name, student.last_name = new["first_name"], new["last_name"]
    book.db.commit()


def new_id(person: Person, taken: Collection[str], *, with_key: bool) -> str:
    """A login where one is known, so that a hub will agree. It is safe as a folder's name."""
    login = person.login or person.email.partition("@")[0]
    text = unicodedata.normalize("NFKD", login or person.name).lower()
    bare = "".join(letter for letter in text if not unicodedata.combining(letter))
    stem = re.sub(r"[^\w.@-]+", "-", unicodedata.normalize("NFC", bare))[:50].strip(".-@")
    keyed = "-".join(filter(None, [stem, re.sub(r"\W+", "-", person.key.lower())[:30].strip("-")]))
    first = [stem] if stem and (login or not with_key or fold(person.key) == fold(stem)) else []
    numbered = (f"{keyed or 'student'}-{number}" for number in itertools.count(2))
    used = {id.lower() for id in taken}
    ids = (
        f"_{id}" if DEVICE.fullmatch(id) else id for id in itertools.chain(first, [keyed], numbered)
    )
    return next(id for id in ids if id and id not in used)


def _details(person: Person) -> dict[str, str]:
    """What the gradebook can hold of a person."""
    if "," in person.name:
        last, _, first = person.name.rpartition(",")
        if fold(first) in ("jr", "sr") and "," not in last:  # "Martin King, Jr."
            first, _, surname = last.rpartition(" ")
            last = surname + person.name[len(last) :]
    else:
        first, _, last = person.name.rpartition(" ")
    email = min(addresses(person), default="")
    return {"first_name": fit_name(first), "last_name": fit_name(last), "email": email}
