"""Tell which of the course's students each person in a sheet or a download is."""

import itertools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from autograde.common.files import DEVICE
from autograde.common.notes import Notes
from autograde.common.sheets import fold
from autograde.course.people.roster import Roster, Student


@dataclass(frozen=True)
class Person:
    """Someone as a sheet or an outside system shows them."""

    key: str  # as Canvas's user id, Moodle's participant id or a username
    name: str = ""  # "First Last" or "Last, First"
    login: str = ""
    email: str = ""
    # These are known only where the sheet has columns for them.
    first_name: str = field(default="", compare=False)
    last_name: str = field(default="", compare=False)
    staff: bool | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return f"{self.name} ({self.key})" if self.name else self.key


def match_students(
    people: Collection[Person],
    roster: Roster,
    remembered: Mapping[str, str],
    notes: Notes,
    *,
    user_ids: bool,
    guess: bool = True,
) -> dict[str, str]:
    """Return the student id for each key that can be told.

    Evidence is tried from the strongest down, and counts only if it is unique on both sides.
    `user_ids` says that the keys may be in the gradebook's `lms_user_id`. Without `guess`, a name
    or the first part of an email address is not evidence.
    """
    found = {person.key: remembered[person.key] for person in people if person.key in remembered}

    def owners_by(ours: Callable[[Student], set[str]]) -> dict[str, set[str]]:
        owners = defaultdict(set)
        for student in roster.people.values():
            for value in ours(student) - {""}:
                owners[value].add(student.id)
        return owners

    def link(
        theirs: Callable[[Person], set[str]], owners: dict[str, set[str]], weak: bool = False
    ) -> list[Person]:
        claims = {
            person.key: {id for value in theirs(person) for id in owners.get(value, ())}
            for person in people
        }
        claimed = Counter(id for claim in claims.values() for id in claim)
        taken = set(found.values())
        if weak:  # one who has another key in this system is a namesake, unless we know better
            taken |= set(remembered.values())
        linked = []
        for person in people:
            if person.key in found or len(claims[person.key]) != 1:
                continue
            [id] = claims[person.key]
            if claimed[id] > 1 or id in taken:
                continue
            if not (weak and _addresses_differ(person, roster.people[id])):
                found[person.key] = id
                linked.append(person)
        return linked

    by_id = {id: {id} for id in roster.people}
    if user_ids:
        link(lambda person: {person.key}, owners_by(lambda each: {each.lms_user_id.lower()}))
    link(lambda person: {roster.find(person.login) or ""}, by_id)
    link(addresses, owners_by(lambda each: {each.email.lower(), each.id.lower()}))
    if not guess:
        return found
    link(lambda person: _number(person.login), owners_by(lambda each: _number(each.id)), weak=True)
    link(_mailboxes, owners_by(lambda each: {each.id.lower()}), weak=True)
    by_name = link(_name_if_no_login, owners_by(folded_names), weak=True)
    by_name += link(_spellings, owners_by(_names_if_no_login), weak=True)
    for person in by_name:
        if user_ids or person.login or fold(found[person.key]) != fold(person.name):
            notes["Matched by name alone, so check these"].append(f"{person}: {found[person.key]}")
    return found


def addresses(person: Person) -> set[str]:
    return {text.lower() for text in (person.email, person.login) if "@" in text}


def folded_names(student: Student) -> set[str]:
    return {fold(student.name), fold(student.last_name + student.first_name)}


def split_name(person: Person) -> tuple[str, str]:
    """Return a person's first and last name."""
    if person.first_name or person.last_name:
        return person.first_name, person.last_name
    if "," not in person.name:
        first, _, last = person.name.rpartition(" ")
        return first, last
    last, _, first = person.name.rpartition(",")
    if fold(first) in ("jr", "sr") and "," not in last:  # "Martin King, Jr."
        first, _, surname = last.rpartition(" ")
        return first, surname + person.name[len(last) :]
    return first, last


def _number(login: str) -> set[str]:
    """Return a student number without its leading zeros, which a spreadsheet drops."""
    return {login.lstrip("0")} if login.isdigit() else set()


def _mailboxes(person: Person) -> set[str]:
    return {address.partition("@")[0] for address in addresses(person)}


def _spellings(person: Person) -> set[str]:
    first, last = split_name(person)
    return {fold(first + last), fold(last + first)}


def _name_if_no_login(person: Person) -> set[str]:
    """Return the name of a person with no login. Different logins are different people."""
    return set() if person.login else {fold(person.name)}


def _names_if_no_login(student: Student) -> set[str]:
    """Return the names of a student whose id was made from their name, as `new_id` makes one."""
    names = folded_names(student)
    from_name = "-" in student.id and fold(student.id).rstrip("0123456789") in names
    return names if from_name and not student.email else set()


def _addresses_differ(person: Person, student: Student) -> bool:
    return bool(student.email and addresses(person) - {student.email.lower()})


def new_id(person: Person, taken: Collection[str], *, with_key: bool) -> str:
    """Make an id that is safe as a folder's name. `taken` holds those in use, in lower case.

    It is the login where one is known, so that a hub will agree. Otherwise it is the name, and
    `with_key` adds the person's key to that.
    """
    login = person.login or person.email.partition("@")[0]
    text = unicodedata.normalize("NFKD", login or person.name).lower()
    bare = "".join(letter for letter in text if not unicodedata.combining(letter))
    stem = re.sub(r"[^\w.@-]+", "-", unicodedata.normalize("NFC", bare))[:50].strip(".-@")
    key = re.sub(r"\W+", "-", person.key.lower())[:30].strip("-")
    keyed = "-".join(filter(None, [stem, key]))
    choices = [keyed]
    if login or not with_key or fold(person.key) == fold(stem):
        choices.insert(0, stem)
    numbered = (f"{keyed or 'student'}-{number}" for number in itertools.count(2))
    ids = (f"_{id}" if DEVICE.fullmatch(id) else id for id in itertools.chain(choices, numbered))
    return next(id for id in ids if id and id not in taken)
