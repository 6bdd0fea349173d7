"""Tell which of the course's students each person in an LMS is."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping

from autograde.common.sheets import fold
from autograde.course.marks.mark import Student
from autograde.lms.system import GradeSheet, Notes, Person


def match_students(
    people: Collection[Person],
    students: Collection[Student],
    remembered: Mapping[str, str],
    notes: Notes,
    *,
    user_ids: bool,
) -> dict[str, str]:
    """The student id for each key that can be told. `user_ids` says that keys hold course-wide.

    Evidence is tried from the strongest down, and counts only if it is unique on both sides.
    """
    found = dict(remembered)

    def link(
        theirs: Callable[[Person], set[str]],
        ours: Callable[[Student], set[str]],
        weak: bool = False,
    ) -> list[Person]:
        owners = defaultdict(list)
        for student in students:
            for value in ours(student) - {""}:
                owners[value].append(student)
        claims = {
            person.key: {student for value in theirs(person) for student in owners.get(value, ())}
            for person in people
        }
        claimed = Counter(student for claim in claims.values() for student in claim)
        taken, linked = set(found.values()), []
        for person in people:
            if person.key not in found and len(claims[person.key]) == 1:
                [student] = claims[person.key]
                free = claimed[student] == 1 and student.id not in taken
                if free and not (weak and _differ(person, student)):
                    found[person.key] = student.id
                    linked.append(person)
        return linked

    if user_ids:
        link(lambda person: {person.key}, lambda student: {student.lms_user_id.lower()})
    link(lambda person: {person.login.lower()}, lambda student: {student.id.lower()})
    link(addresses, lambda student: {student.email.lower(), student.id.lower()})
    link(_mailboxes, lambda student: {student.id.lower()}, weak=True)
    for person in link(_names_without_login, folded_names, weak=True):
        if user_ids or fold(found[person.key]) != fold(person.name):
            notes["Matched by name alone, so check these"].append(f"{person}: {found[person.key]}")
    return {person.key: found[person.key] for person in people if person.key in found}


def without_groups(
    remembered: Mapping[str, str], students: Collection[Student], grades: GradeSheet, notes: Notes
) -> dict[str, str]:
    """Collected with no sheet, a group passes for a student, and its id for a participant's."""
    names = {each.id: (each.name, f"{each.last_name} {each.first_name}") for each in students}
    listed = {person.key: fold(person.name) for person in grades.people.values()}
    kept = {}
    for key, id in remembered.items():
        spellings = names.get(id, ())
        if any(map(grades.groups_named, spellings)) and listed.get(key) not in set(
            map(fold, spellings)
        ):
            notes[
                "Groups that were collected as students, and whose marks go to nobody. Remove "
                "their work from submitted/; `collect` with --sheet gives it to the members"
            ].append(id)
        else:
            kept[key] = id
    return kept


def addresses(person: Person) -> set[str]:
    return {text.lower() for text in (person.email, person.login) if "@" in text}


def _mailboxes(person: Person) -> set[str]:
    return {address.partition("@")[0] for address in addresses(person)}


def _names_without_login(person: Person) -> set[str]:
    """One whose login is unknown here is a new student, whatever their name."""
    return set() if person.login else {fold(person.name)}


def folded_names(student: Student) -> set[str]:
    return {fold(student.name), fold(student.last_name + student.first_name)}


def _differ(person: Person, student: Student) -> bool:
    return bool(student.email and addresses(person) - {student.email.lower()})
