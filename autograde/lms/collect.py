"""Enter a download in the gradebook: its people, their groups and dates, and their attempts."""

from datetime import datetime, tzinfo

from autograde.common import times
from autograde.common.front_end import either, with_drafts
from autograde.common.notes import Notes
from autograde.course.history import Edit
from autograde.course.people.due_dates import DueDates, read_due_dates, store_extension
from autograde.course.people.enrolment import enrol, forget_keys
from autograde.course.tables import COURSE_FACTS, LESSON_FACTS, put_row
from autograde.course.work.lesson_work import LessonWork, read_lesson_work
from autograde.course.work.receiving import Received, has_anothers_stamp, receive
from autograde.grading.intake.choosing import is_notebook
from autograde.lms.group_uploads import NO_KEY, once_a_group
from autograde.lms.reading_download import ReadDownload


def take_download(edit: Edit, download: ReadDownload) -> dict[str, Received]:
    """Return what became of each student's work. The rest is added to the download's notes."""
    lesson, notes = download.lesson, download.notes
    if download.options.timezone:
        # The course's own zone is not remembered, so that a later change of it is followed.
        is_ours = edit.course.zone_name and download.times.zone == edit.course.zone
        zone = "" if is_ours else download.options.timezone
        put_row(edit.db, COURSE_FACTS, {"name": "lms_zone"}, value=zone)
    if any(files[0].by_group for files in download.uploads.values()):
        put_row(edit.db, LESSON_FACTS, {"lesson": lesson.id}, by_groups=True)
    ids = _enrol(edit, download)
    work = read_lesson_work(edit.course, edit.db, lesson)
    keys = once_a_group(
        edit, work, download.uploads, download.teams, ids, download.times.grades, notes
    )
    dates = _extend(edit, download, ids)
    taken = [key for key in keys if _is_taken(download, work, key, ids[key])]
    offered = {ids[key]: download.attempts[key] for key in taken}
    _, received = receive(edit, lesson, offered, zone=download.times.zone)
    for key in taken:
        _note_attempt(download, key, ids[key], received[ids[key]], dates, edit.course.zone)
    return received


def _enrol(edit: Edit, download: ReadDownload) -> dict[str, str]:
    route = download.route
    scope = route.scope(download.lesson.id)
    forget_keys(edit.db, scope, download.false_keys)
    people = [each for key, each in download.people.items() if not key.startswith(NO_KEY)]
    ids = enrol(edit, people, scope, download.notes, lasting_keys=not route.per_assignment)
    return ids | {key: key.removeprefix(NO_KEY) for key in download.people.keys() - ids.keys()}


def _extend(edit: Edit, download: ReadDownload, ids: dict[str, str]) -> DueDates:
    """Grant the LMS's extensions and overrides where they give more time, and never less.

    The lesson need have no due date yet, so that setting one later penalises none of them.
    """
    dates, notes = read_due_dates(edit.db, download.lesson.id), download.notes
    for key, student in ids.items():
        until = download.times.own_due_date(key)
        own = dates.extensions.get(student)
        if until is None:
            continue
        if until > max(filter(None, [dates.due, own]), default=datetime.min):
            store_extension(edit, dates, student, until, f"From {download.route.name}'s sheet.")
            notes["Given the later due date that the sheet has for them"].append(
                f"{student}: {times.shown(until, edit.course.zone)}"
            )
        elif own and own > until:
            notes["This course gives them more time than the sheet, and that holds"].append(
                f"{student}: {times.shown(own, edit.course.zone)}"
            )
    return read_due_dates(edit.db, download.lesson.id)


def _is_taken(download: ReadDownload, work: LessonWork, key: str, student: str) -> bool:
    """Say whether someone's files are received, and note why if they are a draft or not theirs."""
    grades, notes = download.times.grades, download.notes
    if work.roster.is_staff(student):
        notes["Not taken, as they are on the staff"].append(student)
        return False
    if not (grades and grades.hand_in(key).draft):
        return True
    if download.options.drafts:
        sentence = "Drafts, taken as if they were handed in"
    elif student in work.choices:
        sentence = (
            "Drafts, so not placed. What was collected earlier stays in submitted/ and will be "
            "graded, unless you move it away"
        )
    else:
        sentence = (
            f"Drafts that were never handed in, so not placed. To grade them, add {with_drafts()}"
        )
    notes[sentence].append(student)
    return download.options.drafts


def _note_attempt(
    download: ReadDownload,
    key: str,
    student: str,
    received: Received,
    dates: DueDates,
    zone: tzinfo,
) -> None:
    notes, attempt = download.notes, received.attempt
    last = max(download.uploads[key], key=lambda upload: upload.time or datetime.min)
    note_effect(student, received, notes)
    if received.effect == "older" or attempt.problem:
        return
    if attempt.path and not any(is_notebook(path.name) for path in attempt.path.rglob("*")):
        notes["No notebook in the latest attempt"].append(student)
    if has_anothers_stamp(attempt, received.attempts) and attempt.time_source == "lms":
        notes[
            "The work has changed but its time in the sheet has not, so the time may be wrong. "
            "Download the submissions and the sheet together, and collect again"
        ].append(student)
    earlier = [
        each.time
        for each in received.attempts
        if each.state == "active" and each.digest == attempt.digest and each.time
    ]
    if attempt.time and earlier and min(earlier) < attempt.time:
        notes["Sent the same work again, which keeps its first time"].append(
            f"{student}: {times.shown(min(earlier), zone)}"
        )
    else:
        download.times.note_doubts(last, student, dates, notes)


def note_effect(student: str, received: Received, notes: Notes) -> None:
    sentence = {
        "replaced": "The latest attempt will be graded. "
        + either(command="`textcat attempts`", desk="The student's page")
        + " lists the earlier ones",
        "older": "Older than the work that we have, which still counts",
        "in doubt": "Held for review, as it is unclear which attempt is the latest. Choose one "
        + either(command="in the desk, or with `textcat attempts`", desk="under Reviews"),
    }.get(received.effect)
    if sentence:
        notes[sentence].append(student)
