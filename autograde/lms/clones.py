"""Read a folder for each student or group, as git clones them or a person sorts them."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from autograde.authoring.lesson import Lesson
from autograde.common.errors import CourseError
from autograde.common.front_end import as_sheet
from autograde.common.notes import Notes
from autograde.common.sheets import fold
from autograde.course.people.identity import Person, split_name
from autograde.course.people.people_sheet import GROUP, faults_in, read_people, refuse_rows
from autograde.grading.intake.choosing import is_notebook
from autograde.lms.commit_times import last_commit
from autograde.lms.download import Member, clones_in
from autograde.lms.system import NOT_PLACED, GradeSheet, Known, Route, Upload

# The folder of clones is named <prefix>-submissions, or <prefix>_submissions_<time>.
DOWNLOAD = re.compile(r"(.+)[-_]submissions(_[\dT_]+)?")
# What a starter repository holds for all its lessons.
STARTER = re.compile(
    r"(.*/)?textcat_utils(\.egg-info)?/.*|readme(\.md)?|licen[sc]e(\.\w+)?|environment\.yml|makefile"
    r"|pyproject\.toml|(requirements|constraints)\.txt|(build|[^/]*\.egg-info)/.*|.*\.checks\.json",
    re.I | re.S,
)


def read_folder_roster(path: Path) -> GradeSheet:
    """Read any roster. It may give groups, and name each student's repository."""
    listed = read_people(path)
    group = listed.sheet.column(*GROUP)
    people = {row: person for row, person in listed.people.items() if person.key}
    refuse_rows(faults_in(replace(listed, people=people)))
    grades, groups = GradeSheet(listed.sheet, {}, []), dict[str, str]()
    for row, person in people.items():
        if person.key not in groups:
            grades.people[row], groups[person.key] = person, row[group]
            if row[group]:
                grades.groups.setdefault(row[group], []).append(person)
        elif groups[person.key] != row[group]:
            raise CourseError(
                f"{listed.sheet.where(row)}: {person.key} is in {row[group]!r}, and also in "
                f"{groups[person.key]!r}. A student has one group for a lesson."
            )
    return grades


def _by_folder_name(roster: GradeSheet | None) -> dict[str, Person]:
    """Return each person under every name that a folder of theirs, and no other's, may have."""
    owners = defaultdict[str, set[Person]](set)
    for row, person in roster.people.items() if roster else ():
        first, last = split_name(person)
        mailbox = person.email.partition("@")[0]
        # Each school has its own heading for a student's number. A shorter one may be a group's.
        numbers = [cell for cell in row.cells if re.fullmatch(r"\d{4,}", cell.strip())]
        for name in (person.login, person.email, mailbox, first + last, last + first, *numbers):
            owners[fold(name)].add(person)
    return {name: found.pop() for name, found in owners.items() if name and len(found) == 1}


def _is_inside(parts: tuple[str, ...], folders: set[tuple[str, ...]]) -> bool:
    return any(parts[:depth] in folders for depth in range(1, len(parts)))


@dataclass(frozen=True)
class Folders:
    root: Path
    lesson: Lesson
    others: Collection[str]  # the names of other lessons, and of their notebooks
    commit_times: bool

    def source(self) -> Route:
        name = "GitHub" if clones_in(self.root) else "Folder"
        return Route(name, "a roster of the class", self.read_uploads, read_folder_roster)

    def read_uploads(self, members: list[Member], known: Known, notes: Notes) -> list[Upload]:
        folders = defaultdict(list)
        for member in members:
            if len(member.parts) > 1:
                folders[member.parts[0]].append(member)
            elif is_notebook(member.path) or member.link:
                notes[NOT_PLACED].append(f"{member.path}: it is a link, or in nobody's folder")
        self._check_level(folders)
        uploads, owners = [], self._owners(folders, known, notes)
        for folder, (people, group) in owners.items():
            files = self._work(folders[folder], notes)
            if not files:
                notes[f"Not placed, as there is no notebook for {self.lesson.id}"].append(folder)
            uploads += [replace(f, person=p, group=group) for f in files for p in people]
        if clones_in(self.root) and not self.commit_times:
            notes[
                "No time of handing in is taken, as a student can set a commit's. To use those "
                "for late penalties anyway, add --commit-times"
            ] = []
        return uploads

    def _check_level(self, folders: Mapping[str, list[Member]]) -> None:
        """Refuse a folder that is one level above or below the students' folders."""
        clones = clones_in(self.root)
        for name in sorted(folders.keys() - clones):
            below = (member.parts for member in folders[name] if len(member.parts) > 2)
            homes = {parts[1] for parts in below if self._is_named(parts[-1])}
            if len(folders) == 1 < len(homes) or any((self.root / name).glob("*/.git")):
                raise CourseError(
                    f"The students' folders seem to be in {self.root / name}. Give that."
                )
            if name in (*self.others, self.lesson.id, "notebooks", "textcat_utils"):
                raise CourseError(
                    f"{self.root} holds {name}, so it looks like one student's work. Give the "
                    "folder that holds a folder for each student."
                )

    def _owners(
        self, folders: Collection[str], known: Known, notes: Notes
    ) -> dict[str, tuple[list[Person], str]]:
        """Return each folder's owners, and the name of their group if it is a group's."""
        grades, prefix = known.grades, self._prefix(folders, known)
        people = {person.key: person for person in grades.people.values()} if grades else {}
        groups = grades.groups if grades and grades.groups else known.groups
        named = defaultdict(list)
        for row, person in grades.people.items() if grades else ():
            repository = row[grades.sheet.column("student_repository_name")] if grades else ""
            named[repository.lower()].append(person)
        group_of = {person: name for name, members in groups.items() for person in members}
        members, by_name = {p.login.lower() for p in group_of}, _by_folder_name(grades)
        owners = {}
        for folder in folders:
            rest = folder.removeprefix(prefix)
            fitting = [name for name in groups if fold(name) == fold(rest) != ""]
            if listed := named.get(folder.lower()):
                owners[folder] = listed, group_of.get(listed[0], "")
            elif rest.lower() in people:
                owners[folder] = [people[rest.lower()]], ""
            elif rest.lower() in members or not fitting:
                name, login = (rest, "") if " " in rest else ("", rest)
                stranger = Person(rest.lower(), name, login)
                owners[folder] = [by_name.get(fold(rest), stranger)], ""
            elif len(fitting) == 1:
                owners[folder] = groups[fitting[0]], fitting[0]
            else:
                notes[NOT_PLACED].append(f"{folder}: its name fits {' and '.join(fitting)}")
        claims = defaultdict(set)
        for folder, (its_people, _) in owners.items():
            for person in its_people:
                claims[person.key].add(folder)
        for folder in sorted({f for found in claims.values() if len(found) > 1 for f in found}):
            notes["Not placed, as a student has several folders. Leave one"].append(folder)
            del owners[folder]
        return owners

    def _prefix(self, folders: Collection[str], known: Known) -> str:
        """Find what stands before the username. Both may hold hyphens."""
        cloned = clones_in(self.root).intersection(folders)
        clones = cloned or folders
        shared = os.path.commonprefix(sorted(clones))
        stated = DOWNLOAD.fullmatch(self.root.resolve().name)
        if stated and any(name.startswith(f"{stated[1]}-") for name in clones):
            return f"{stated[1]}-"
        cuts = [0, *(match.end() for match in re.finditer("-", shared))]
        groups = [*known.groups, *(known.grades.groups if known.grades else ())]
        listed = list(known.grades.people.values()) if known.grades else []
        keys = [*(person.key for person in listed), *_by_folder_name(known.grades)]
        names = set(map(fold, [*known.logins, *known.names, *keys, *groups])) - {""}
        fits = {cut: sum(fold(name[cut:]) in names for name in clones) for cut in cuts}
        if fits[best := max(cuts, key=lambda cut: fits[cut])] or not cloned:
            return shared[:best]
        if len(cuts) > 2:
            raise CourseError(
                f"The folders' names begin with {shared[: cuts[-1]]!r}, and it is unclear where "
                f"a username starts. Give a roster {as_sheet()}, or rename {self.root} to "
                "<assignment>-submissions."
            )
        return shared[: cuts[-1]] if len(clones) > 1 else ""

    def _work(self, members: list[Member], notes: Notes) -> list[Upload]:
        """Return every notebook that may be the lesson's, and the files beside them.

        The rest is left, so that work on another lesson is no new attempt at this one.
        """
        ours = [member for member in members if self._may_be_ours(member.parts[1:])]
        for link in (member for member in ours if member.link):
            notes["Left out, as links"].append(link.path)
        notebooks = [member for member in ours if is_notebook(member.path)]
        if not notebooks or any(m.link and self._is_named(m.parts[-1]) for m in notebooks):
            return []
        homes = {member.parts[:-1] for member in notebooks if not member.link}
        depth = len(os.path.commonprefix(sorted(homes)))
        files = [m for m in ours if not m.link and _is_inside(m.parts, homes)]
        time = None
        if self.commit_times and files:
            dated = [m for m in notebooks if self._is_named(m.parts[-1])] or notebooks
            folder = files[0].parts[0]
            time = last_commit(self.root / folder, ["/".join(m.parts[1:]) for m in dated])
            if not time:
                notes["No commit of the notebook was found, so no time is taken"].append(folder)
        return [
            Upload(
                m,
                Person(""),
                "/".join(m.parts[depth:]),
                committed=time,
                late=None if time else False,
            )
            for m in files
        ]

    def _may_be_ours(self, parts: tuple[str, ...]) -> bool:
        if STARTER.fullmatch("/".join(parts)):
            return False
        if self._is_named(parts[-1]) and self._named_after(parts[-1]).isdisjoint(self.others):
            return True
        return not any(
            self._named_after(part) - set(self.lesson.notebooks) - {self.lesson.id}
            for part in parts
        )

    def _is_named(self, file: str) -> bool:
        return is_notebook(file) and not self._named_after(file).isdisjoint(self.lesson.notebooks)

    def _named_after(self, part: str) -> set[str]:
        """Return the lessons and notebooks whose names are in `part`. "ps1" is not in "ps10"."""
        names = (*self.others, *self.lesson.notebooks, self.lesson.id)
        found = {n for n in names if re.search(rf"(?<![^\W_]){re.escape(n)}(?![^\W_])", part, re.I)}
        return {name for name in found if not any(name in other for other in found - {name})}
