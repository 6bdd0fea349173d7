"""`textcat collect`: take an LMS download, or a folder for each student, into submitted/."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from nbgrader import api

from autograde.common.errors import CourseError
from autograde.common.progress import Progress, reporting, unwatched
from autograde.course.folder import Course
from autograde.course.gradebook import open_gradebook
from autograde.course.lessons.catalogue import shipped_catalogue
from autograde.course.marks.mark import Student
from autograde.course.people.due_dates import Deadline, deadline_in, lengthen_deadlines
from autograde.course.people.groups import groups_in
from autograde.grading.intake.choosing import is_notebook
from autograde.lms.blackboard import BLACKBOARD
from autograde.lms.canvas import CANVAS, feedback_name
from autograde.lms.clones import Folders
from autograde.lms.collect_log import CollectLog, read_log, write_log
from autograde.lms.download import Member, Unreadable, clones_in, open_download
from autograde.lms.enrolment import enrol, identify, known_students
from autograde.lms.group_uploads import (
    NO_KEY,
    listed_members,
    once_a_group,
    sheets_groups,
)
from autograde.lms.hand_in_times import HandInTimes, settle_zone
from autograde.lms.moodle import MOODLE
from autograde.lms.students import folded_names, without_groups
from autograde.lms.system import (
    NOT_PLACED,
    GradeSheet,
    Known,
    Lms,
    Notes,
    Person,
    Route,
    Upload,
)
from autograde.lms.uploads import SUPERSEDED, Outcome, StudentFolder, read_attempt

SYSTEMS = (MOODLE, BLACKBOARD, CANVAS)  # Canvas last, as the others' names can look like its own


@dataclass
class Collected:
    system: Route
    lesson: str
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by student id
    notes: Notes = field(default_factory=lambda: defaultdict(list))


def collect_download(
    course: Course,
    archive: Path,
    lesson: str,
    sheet: Path | None = None,
    timezone: str = "",
    drafts: bool = False,
    commit_times: bool = False,
    progress: Progress = unwatched,
) -> Collected:
    lesson = course.catalogue().find(lesson).id
    with open_download(archive) as members, course.locked(), open_gradebook(course) as book:
        log = read_log(course)
        settle_zone(log, timezone)
        result = Collected(_source(course, lesson, archive, members, commit_times), lesson)
        grades = result.system.read_grades(sheet) if sheet else None
        students, scope = known_students(course, book), result.system.scope(lesson)
        ids = log.students.setdefault(scope, {})
        if grades:
            ids = log.students[scope] = without_groups(ids, students, grades, result.notes)
        groups = listed_members(groups_in(book, lesson), students, ids, grades, result.system)
        uploads = _read_uploads(members, _known(students, ids, grades, groups), result)
        _check_groups(log, uploads, grades, result)
        people = _people(uploads, grades, result)
        _check_lesson(course, lesson, [file for files in uploads.values() for file in files])
        teams = sheets_groups(uploads, grades, groups.keys())
        # Feedback goes to members who handed nothing in themselves, so their keys are kept too.
        keys = {*uploads, *teams, *(p.key for g in groups.values() for p in g if p.key in people)}
        identify(people, keys, students, ids, result.system, result.notes)
        log.students[scope] = {key: id for key, id in ids.items() if not key.startswith(NO_KEY)}
        write_log(course, log)
        enrol(book, {ids[key]: people[key] for key in keys})
        uploads = once_a_group(course, book, uploads, teams, ids, grades, lesson, result.notes)
        times = HandInTimes("UTC" if commit_times else log.timezone, grades)
        deadline = _extend(course, book, ids, times, result)
        try:
            for key, files in reporting(uploads.items(), progress):
                history = log.history(lesson, ids[key])
                place = StudentFolder(course, ids[key], lesson, history, times.timestamp)
                try:
                    if not (grades and grades.hand_in(key).draft) or _admit(place, drafts, result):
                        _place(place, files, times, deadline, result)
                except (PermissionError, FileExistsError, NotADirectoryError) as error:
                    result.notes[NOT_PLACED].append(f"{place.student}: {error}")
        finally:
            write_log(course, log)
    return result


def _source(
    course: Course, lesson: str, archive: Path, members: list[Member], commit_times: bool
) -> Route:
    cloned = archive.is_dir() and bool(clones_in(archive))
    if commit_times and not cloned:
        raise CourseError(f"--commit-times is for git clones, and {archive} holds none.")
    named = {
        m: next((s.name for s in SYSTEMS if s.recognises(m)), "") for m in members * (not cloned)
    }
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
        others = {
            name for each in lessons if each.id != lesson for name in (each.id, *each.notebooks)
        }
        return Folders(archive, course.catalogue().find(lesson), others, commit_times).source()
    votes = Counter(named.values())
    system = max(SYSTEMS, key=lambda system: votes[system.name])
    if not votes[system.name]:
        found = ", ".join(repr(member.path) for member in members[:3]) or "no files"
        raise CourseError(
            f"No file in {archive} is named as Canvas, Moodle or Blackboard name them. It holds "
            f"{found}. Give the download as it came, or an unpacked folder that holds a folder "
            "for each student, or copy the work into submitted/<student>/<lesson>/."
        )
    return system


def _known(
    students: list[Student],
    ids: dict[str, str],
    grades: GradeSheet | None,
    groups: dict[str, list[Person]],
) -> Known:
    logins = {student.id.lower() for student in students}
    logins |= {person.login.lower() for person in grades.people.values()} if grades else set()
    keys = {id: key for key, id in ids.items()}
    names = {keys.get(each.id, each.lms_user_id): folded_names(each) for each in students}
    return Known(logins, names, grades, groups)


def _read_uploads(
    members: list[Member], known: Known, result: Collected
) -> dict[str, list[Upload]]:
    uploads, placed = defaultdict(list), set()
    for upload in result.system.read_uploads(members, known, result.notes):
        uploads[upload.person.key].append(upload)
        placed.add(upload.member)
    explained = [item for items in result.notes.values() for item in items]
    # Most of a student's own folder is for other lessons.
    for member in members if isinstance(result.system, Lms) else ():
        if member not in placed and not any(item.startswith(member.path) for item in explained):
            result.notes[NOT_PLACED].append(f"{member.path}: its name doesn't say whose it is")
    return uploads


def _check_groups(
    log: CollectLog, uploads: dict[str, list[Upload]], grades: GradeSheet | None, result: Collected
) -> None:
    """Once participants' ids are remembered, a group's id would pass for one of them."""
    scope = result.system.scope(result.lesson)
    if scope in log.by_groups and not grades:
        raise CourseError(
            f"{result.lesson} is handed in by groups, and the download doesn't say who is in "
            f"them. Give {result.system.sheet_name} as --sheet."
        )
    if any(files[0].by_group for files in uploads.values()):
        log.by_groups = sorted({*log.by_groups, scope})


def _people(
    uploads: dict[str, list[Upload]], grades: GradeSheet | None, result: Collected
) -> dict[str, Person]:
    """With those of the sheet who handed nothing in, as they may be namesakes."""
    people = {key: files[0].person for key, files in uploads.items()}
    if not grades:
        return people
    listed = {person.key: person for person in grades.people.values()}
    if people and listed.keys().isdisjoint(people):
        raise CourseError(
            f"No student of this download is in {grades.sheet.path}. "
            f"The sheet must be {result.system.sheet_name} for the same class and assignment."
        )
    for key, person in people.items():
        if key not in listed:
            result.notes["Collected, but not in the sheet"].append(str(person))
    return people | listed


def _check_lesson(course: Course, lesson: str, uploads: list[Upload]) -> None:
    """A slip in --lesson would put a whole class's work in the place of another lesson's."""
    names = [upload.name.lower() for upload in uploads if is_notebook(upload.name)]
    counts = {
        other.id: sum(any(each.lower() in name for each in other.notebooks) for name in names)
        for other in course.lessons()
    }
    likely = max(counts, key=lambda other: counts[other])
    if not counts[lesson] and counts[likely] > max(2, len(names) / 2):
        raise CourseError(
            f"{counts[likely]} of the {len(names)} notebooks are named after {likely}, and none "
            f"after {lesson}. Check the download, or give --lesson {likely}."
        )


def _extend(
    course: Course, book: api.Gradebook, ids: dict[str, str], times: HandInTimes, result: Collected
) -> Deadline:
    """The LMS's extensions and overrides become the course's own."""
    dates = {id: until for key, id in ids.items() if (until := times.own_due_date(key))}
    for student, until in lengthen_deadlines(course, book, result.lesson, dates).items():
        result.notes["Given the later due date that the sheet has for them"].append(
            f"{student}: {until:%Y-%m-%d %H:%M} UTC"
        )
    deadline = deadline_in(book, result.lesson)
    for student, until in deadline.extensions.items():
        if until > dates.get(student, until):
            result.notes["This course gives them more time than the sheet, and that holds"].append(
                f"{student}: {until:%Y-%m-%d %H:%M} UTC"
            )
    return deadline


def _admit(draft: StudentFolder, wanted: bool, result: Collected) -> bool:
    """A draft stays out of superseded/ too, where it would count as an earlier attempt."""
    if wanted:
        sentence = "Drafts, taken as if they were handed in"
    elif draft.folder.exists():
        sentence = (
            "Drafts, so not placed. What was collected earlier stays in submitted/ and will be "
            "graded, unless you move it away"
        )
    else:
        sentence = "Drafts that were never handed in, so not placed. To grade them, add --drafts"
    result.notes[sentence].append(draft.student)
    return wanted


def _place(
    place: StudentFolder,
    uploads: list[Upload],
    times: HandInTimes,
    deadline: Deadline,
    result: Collected,
) -> None:
    attempts, notes, student = defaultdict(list), result.notes, place.student
    for upload in uploads:
        attempts[upload.time or datetime.min].append(upload)
    kept = f"{SUPERSEDED}/<student>/{place.lesson}/"
    for time, files in sorted(attempts.items()):
        try:
            attempt = read_attempt(files, times.clock(files[0]), place.course.limits, notes)
        except Unreadable as problem:
            paths = ", ".join(upload.member.path for upload in files[:5])
            notes[NOT_PLACED].append(f"{paths}: {problem}")
            continue
        if time < max(attempts):
            place.keep(attempt)
            continue
        outcome = result.outcomes[student] = place.take(attempt)
        if outcome == "older":
            notes[
                "Older than the work in submitted/, which stays. To grade this one instead, move "
                "the student's folder away and collect again"
            ].append(student)
            continue
        place.history.canvas_file = feedback_name(files) if result.system is CANVAS else ""
        if outcome == "replaced" or len(attempts) > 1:
            notes[f"The latest attempt will be graded. Earlier ones are in {kept}"].append(student)
        if not any(map(is_notebook, attempt.files)):
            notes["No notebook in the latest attempt"].append(student)
        if place.has_old_time(attempt) and not files[0].time:
            notes[
                "The work has changed but its time in the sheet has not, so the time may be wrong. "
                "Download the submissions and the sheet together, and collect again"
            ].append(student)
        first = place.first_clock(attempt.digest)
        if first and attempt.clock and first != attempt.clock:
            notes["Sent the same work again, which keeps its first time"].append(
                f"{student}: {first}"
            )
        else:
            times.note_doubts(files[0], student, deadline, notes)
