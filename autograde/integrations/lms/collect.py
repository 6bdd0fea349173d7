"""`textcat collect`: take an LMS download into submitted/."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from nbgrader import api

from autograde.course.folder import Course
from autograde.course.gradebook import open_gradebook
from autograde.course.marks import Student
from autograde.grading.errors import CourseError
from autograde.grading.intake.choosing import is_notebook
from autograde.integrations.lms.archive import Member, Unreadable, open_download
from autograde.integrations.lms.attempts import SUPERSEDED, Outcome, StudentFolder, read_attempt
from autograde.integrations.lms.blackboard import BLACKBOARD
from autograde.integrations.lms.canvas import CANVAS
from autograde.integrations.lms.collect_log import read_log, write_log
from autograde.integrations.lms.enrolment import enrol, identify, known_students
from autograde.integrations.lms.hand_in_times import HandInTimes, lms_zone
from autograde.integrations.lms.moodle import MOODLE
from autograde.integrations.lms.system import GradeSheet, Lms, Notes, Person, Upload

SYSTEMS = (MOODLE, BLACKBOARD, CANVAS)  # Canvas last, as the others' names can look like its own
NOT_PLACED = "Not placed"


@dataclass
class Collected:
    system: Lms
    lesson: str
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by student id
    notes: Notes = field(default_factory=lambda: defaultdict(list))


def collect_download(
    course: Course, archive: Path, lesson: str, sheet: Path | None = None, timezone: str = ""
) -> Collected:
    lesson = course.catalogue().find(lesson).id
    with open_download(archive) as members, course.locked(), open_gradebook(course) as book:
        log = read_log(course)
        if zone := timezone or log.timezone:
            lms_zone(zone)  # refuses an unclear one before anything is placed
            log.timezone = zone
        result = Collected(_recognise(archive, members), lesson)
        grades = result.system.read_grades(sheet) if sheet else None
        students = known_students(course, book)
        uploads = _read_uploads(members, students, grades, result)
        people = _people(uploads, grades, result)
        _check_lesson(course, lesson, [file for files in uploads.values() for file in files])
        ids = log.students.setdefault(result.system.scope(lesson), {})
        identify(people, set(uploads), students, ids, result.system, result.notes)
        write_log(course, log)
        enrol(book, {ids[key]: people[key] for key in uploads})
        assignment = book.db.query(api.Assignment).filter_by(name=lesson).first()
        times = HandInTimes(log.timezone, assignment.duedate if assignment else None, grades)
        try:
            for key, files in uploads.items():
                place = StudentFolder(course, ids[key], lesson, log.history(lesson, ids[key]))
                _place(place, files, times, result)
        finally:
            write_log(course, log)
    return result


def _recognise(archive: Path, members: list[Member]) -> Lms:
    votes = Counter(
        next((system.name for system in SYSTEMS if system.recognises(member)), "")
        for member in members
    )
    system = max(SYSTEMS, key=lambda system: votes[system.name])
    if not votes[system.name]:
        found = ", ".join(repr(member.path) for member in members[:3]) or "no files"
        raise CourseError(
            f"No file in {archive} is named as Canvas, Moodle or Blackboard name them. It holds "
            f"{found}. Give the download as it came, or copy the work into "
            "submitted/<student>/<lesson>/."
        )
    return system


def _read_uploads(
    members: list[Member], students: list[Student], grades: GradeSheet | None, result: Collected
) -> dict[str, list[Upload]]:
    logins = {student.id.lower() for student in students}
    logins |= {person.login.lower() for person in grades.people.values()} if grades else set()
    uploads, placed = defaultdict(list), set()
    for upload in result.system.read_uploads(members, logins):
        uploads[upload.person.key].append(upload)
        placed.add(upload.member)
    for member in members:
        if member not in placed:
            result.notes[NOT_PLACED].append(f"{member.path}: its name doesn't say whose it is")
    return uploads


def _people(
    uploads: dict[str, list[Upload]], grades: GradeSheet | None, result: Collected
) -> dict[str, Person]:
    """With those of the sheet who handed nothing in, as they may be namesakes."""
    people = {key: files[0].person for key, files in uploads.items()}
    if not grades:
        return people
    listed = {person.key: person for person in grades.people.values()}
    if listed.keys().isdisjoint(people):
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


def _place(
    place: StudentFolder, uploads: list[Upload], times: HandInTimes, result: Collected
) -> None:
    attempts, notes, student = defaultdict(list), result.notes, place.student
    for upload in uploads:
        attempts[upload.time or datetime.min].append(upload)
    kept = f"{SUPERSEDED}/<student>/{place.lesson}/"
    for time, files in sorted(attempts.items()):
        try:
            attempt = read_attempt(files, times.timestamp(files[0]), place.course.limits, notes)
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
        if outcome == "replaced" or len(attempts) > 1:
            notes[f"The latest attempt will be graded. Earlier ones are in {kept}"].append(student)
        if not any(map(is_notebook, attempt.files)):
            notes["No notebook in the latest attempt"].append(student)
        times.note_doubts(files[0], student, notes)
