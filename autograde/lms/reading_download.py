"""Read a download and its sheet, check them, and copy the files. The gradebook is not changed."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from autograde.authoring.lesson import Lesson
from autograde.common import times
from autograde.common.errors import CourseError
from autograde.common.front_end import as_sheet, either
from autograde.common.notes import Notes, new_notes
from autograde.common.progress import Progress, reporting
from autograde.common.reasons import NeedsReview
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.lessons.catalogue import shipped_catalogue
from autograde.course.people.groups import groups_in
from autograde.course.people.identity import Person, folded_names
from autograde.course.people.roster import Roster, outside_ids, read_roster
from autograde.course.tables import lesson_fact
from autograde.course.work.attempts import Attempt, new_attempt
from autograde.grading.intake.choosing import is_notebook
from autograde.lms.blackboard import BLACKBOARD
from autograde.lms.canvas import CANVAS, feedback_name
from autograde.lms.clones import Folders
from autograde.lms.download import Member, clones_in, open_download
from autograde.lms.group_uploads import listed_members, sheets_groups
from autograde.lms.hand_in_times import HandInTimes, lms_zone
from autograde.lms.moodle import MOODLE, without_groups
from autograde.lms.system import NOT_PLACED, GradeSheet, Known, Lms, Route, Upload
from autograde.lms.uploads import read_upload
from autograde.lms.wrong_lesson import check_lesson

SYSTEMS = (MOODLE, BLACKBOARD, CANVAS)  # Canvas last, as the others' names can look like its own


@dataclass(frozen=True)
class CollectOptions:
    sheet: Path | None = None
    timezone: str = ""  # of the LMS's clock
    drafts: bool = False
    commit_times: bool = False


@dataclass
class ReadDownload:
    """Everything that a download and its sheet hold. People are given by their keys."""

    lesson: Lesson
    options: CollectOptions
    route: Route
    times: HandInTimes
    notes: Notes = field(default_factory=new_notes)
    people: dict[str, Person] = field(default_factory=dict)  # to enrol
    uploads: dict[str, list[Upload]] = field(default_factory=dict)
    attempts: dict[str, list[Attempt]] = field(default_factory=dict)  # the earliest first
    teams: dict[str, str] = field(default_factory=dict)  # each one's group, by the sheet
    false_keys: set[str] = field(default_factory=set)  # remembered, but of groups and not people


def read_download(
    course: Course, archive: Path, lesson: Lesson, options: CollectOptions, progress: Progress
) -> ReadDownload:
    with open_download(archive) as members:
        route = _route(course, lesson, archive, members, options.commit_times)
        grades = route.read_grades(options.sheet) if options.sheet else None
        with transaction(course) as db:
            zone = lms_zone(course, db, options.timezone)
            roster, remembered = read_roster(course, db), outside_ids(db, route.scope(lesson.id))
            groups, by_groups = groups_in(db, lesson.id), lesson_fact(db, lesson.id, "by_groups")
        if by_groups and route.per_assignment and not grades:
            # Once participants' ids are remembered, a group's id would pass for one of them.
            raise CourseError(
                f"{lesson.id} is handed in by groups, and the download doesn't say who is in "
                f"them. Give {route.sheet_name} {as_sheet()}."
            )
        found = ReadDownload(lesson, options, route, HandInTimes(zone, grades))
        ids = remembered
        if grades and route.per_assignment:
            ids = without_groups(remembered, roster, grades, found.notes)
            found.false_keys = remembered.keys() - ids.keys()
        members_of = listed_members(groups, roster, ids, grades, route)
        found.uploads = _uploads(
            route, members, _known(roster, ids, grades, members_of), found.notes
        )
        found.people = _people(found, grades)
        check_lesson(course.lessons(), lesson.id, found.uploads.values())
        found.teams = sheets_groups(found.uploads, grades, members_of.keys())
        _copy_files(course, found, _made_at(archive), progress)
    return found


def _route(
    course: Course, lesson: Lesson, archive: Path, members: list[Member], commit_times: bool
) -> Route:
    cloned = archive.is_dir() and bool(clones_in(archive))
    if commit_times and not cloned:
        raise CourseError(f"--commit-times is for git clones, and {archive} holds none.")
    named = {}
    if not cloned:
        named = {m: next((s.name for s in SYSTEMS if s.recognises(m)), "") for m in members}
    # In a student's own folder, a file may happen to be named as an LMS would name it.
    notebooks = [member for member in members if is_notebook(member.path)]
    sorted_by_hand = sum(len(member.parts) > 1 and not named.get(member) for member in notebooks)
    if cloned or (archive.is_dir() and sorted_by_hand > len(notebooks) / 2):
        if course.path("submitted", ".", ".").resolve().is_relative_to(archive.resolve()):
            raise CourseError(
                f"{archive} holds the course's own files. Give a folder that holds only a folder "
                "for each student."
            )
        lessons = (shipped_catalogue().lessons | course.catalogue().lessons).values()
        others = {n for each in lessons if each.id != lesson.id for n in (each.id, *each.notebooks)}
        return Folders(archive, lesson, others, commit_times).source()
    votes = Counter(named.values())
    system = max(SYSTEMS, key=lambda system: votes[system.name])
    if not votes[system.name]:
        found = ", ".join(repr(member.path) for member in members[:3]) or "no files"
        folders = either(
            command="or an unpacked folder that holds a folder for each student, ", desk=""
        )
        raise CourseError(
            f"No file in {archive} is named as Canvas, Moodle or Blackboard name them. It holds "
            f"{found}. Give the download as it came, {folders}or copy the work into "
            "submitted/<student>/<lesson>/."
        )
    return system


def _known(
    roster: Roster, ids: dict[str, str], grades: GradeSheet | None, groups: dict[str, list[Person]]
) -> Known:
    logins = set(roster.ids)
    if grades:
        logins |= {person.login.lower() for person in grades.people.values()}
    names = {each.lms_user_id: folded_names(each) for each in roster.people.values()}
    names |= {
        key: folded_names(roster.people[id]) for key, id in ids.items() if id in roster.people
    }
    return Known(logins, names, grades, groups)


def _uploads(
    route: Route, members: list[Member], known: Known, notes: Notes
) -> dict[str, list[Upload]]:
    uploads = defaultdict(list)
    for upload in route.read_uploads(members, known, notes):
        uploads[upload.person.key].append(upload)
        known.explained.add(upload.member)
    if isinstance(route, Lms):  # most of a student's own folder is for other lessons
        for member in members:
            if member not in known.explained:
                notes[NOT_PLACED].append(f"{member.path}: its name doesn't say whose it is")
    return dict(uploads)


def _people(found: ReadDownload, grades: GradeSheet | None) -> dict[str, Person]:
    """Return those who handed in, and everyone else whom the sheet names."""
    people = {key: files[0].person for key, files in found.uploads.items()}
    if not grades:
        return people
    listed = {person.key: person for person in grades.people.values() if person.key}
    if people and listed.keys().isdisjoint(people):
        raise CourseError(
            f"No student of this download is in {grades.sheet.path}. "
            f"The sheet must be {found.route.sheet_name} for the same class and assignment."
        )
    for key, person in people.items():
        if key not in listed:
            found.notes["Collected, but not in the sheet"].append(str(person))
    in_groups = {person.key for members in grades.groups.values() for person in members}
    for key, person in listed.items():
        # Under blind marking, a row with no work says nothing that another lesson could match.
        if key in people or key in in_groups or person.name or person.login or person.email:
            people[key] = person
    return people


def _made_at(archive: Path) -> datetime:
    """Return when the download was made, as far as can be told."""
    if archive.is_dir():
        return times.now()
    return min(times.stored(datetime.fromtimestamp(archive.stat().st_mtime, UTC)), times.now())


def _copy_files(course: Course, found: ReadDownload, made_at: datetime, progress: Progress) -> None:
    grades, copied = found.times.grades, dict[tuple[Member, ...], Attempt]()
    for key, uploads in reporting(found.uploads.items(), progress):
        if grades and grades.hand_in(key).draft and not found.options.drafts:
            continue
        found.attempts[key] = []
        for files in _by_attempt(uploads):
            members = tuple(upload.member for upload in files)  # a group's are read once
            if members not in copied:
                content = read_upload(files, course.limits, found.notes)
                copied[members] = new_attempt(course, content, found.route.name)
                if isinstance(content, NeedsReview):
                    found.notes["Held for review, as the files could not be taken"].append(
                        f"{files[0].person}: {content}"
                    )
            attempt = replace(copied[members], seen_at=made_at, reply_to=_reply_to(found, files))
            newest = max(files, key=lambda upload: upload.serial)
            found.attempts[key].append(found.times.dated(attempt, newest))


def _by_attempt(uploads: Iterable[Upload]) -> list[list[Upload]]:
    attempts = defaultdict(list)
    for upload in uploads:
        attempts[upload.time or datetime.min].append(upload)
    return [attempts[time] for time in sorted(attempts)]


def _reply_to(found: ReadDownload, files: list[Upload]) -> str:
    if found.route is CANVAS:
        return feedback_name(files)
    # Only the worksheet tells a participant's number from a group's.
    return files[0].person.key if found.route.per_assignment and found.times.grades else ""
