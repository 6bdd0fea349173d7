"""`textcat export` for an LMS: fill in the sheet that the instructor downloaded."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograde.common.errors import CourseError
from autograde.common.front_end import as_sheet, either, with_drafts, with_time_zone
from autograde.common.notes import Notes, new_notes
from autograde.common.reasons import in_words
from autograde.common.sheets import Row, Sheet, cell_text, fold, read_number
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.marks.current import read_marks
from autograde.course.marks.mark import LessonMark
from autograde.course.people.due_dates import DueDates, read_due_dates
from autograde.course.people.identity import Person, match_students
from autograde.course.people.roster import Roster, read_roster
from autograde.lms.canvas import CANVAS
from autograde.lms.columns import choose_columns, scale_factor, worksheet_lessons
from autograde.lms.hand_in_times import HandInTimes, lms_zone, not_called_late_note
from autograde.lms.moodle import same_name, without_groups
from autograde.lms.remembered import Remembered, remembered
from autograde.lms.system import Column, GradeSheet, Lms
from autograde.reports.rendering import counted

EXCUSED = ("ex", "excused", "exempt")
NOT_ASSIGNED = "N/A"
NOT_FINAL = "Left out, as there is no final mark"


@dataclass
class Exported:
    content: bytes = b""
    columns: dict[str, str] = field(default_factory=dict)  # the heading that each lesson went under
    marks: list[LessonMark] = field(default_factory=list)  # those that the file holds
    notes: Notes = field(default_factory=new_notes)


def fill_sheet(
    course: Course,
    system: Lms,
    path: Path,
    lessons: Sequence[str] = (),
    column: str | None = None,
    scale: bool = False,
) -> Exported:
    grades, result = system.read_grades(path), Exported()
    if system.per_assignment:
        lessons = worksheet_lessons(course, system, grades, lessons)
    by_lesson = _marks_by_lesson(course, lessons, one=system.per_assignment or bool(column))
    columns = choose_columns(grades, system, list(by_lesson), column, bool(lessons), result.notes)
    ids = _students_in(course, system, grades, next(iter(columns)), result.notes)
    with transaction(course) as db:
        times = HandInTimes(lms_zone(course, db), grades)
        dates = {lesson: read_due_dates(db, lesson) for lesson in columns}
    changes: dict[tuple[Row, int], str | float] = {}
    for lesson, chosen in columns.items():
        marks, known = by_lesson[lesson], remembered(course, system, lesson)
        factor = scale_factor(grades.sheet, chosen, next(iter(marks.values())), scale, result.notes)
        for row, person in grades.people.items():
            mark = marks.get(ids.get(person.key, ""))
            value = _cell_value(system, mark, factor, result.notes) if mark else None
            if mark is None or value is None:
                continue
            if _is_of_other_work(times, known, person, mark, result.notes):
                continue
            if _penalty_in_doubt(times, person, mark, dates[lesson], result.notes):
                continue
            if _may_write(grades, row, chosen, mark, value, result.notes):
                # Always a point for Moodle: it reads a comma only in languages that use one.
                changes[row, chosen.index] = cell_text(value) if system.per_assignment else value
                result.marks.append(mark)
        _note_adjusted(system, marks, result.notes)
        result.columns[lesson] = grades.sheet.header[chosen.index]
    _note_unmatched(grades, ids, [by_lesson[lesson] for lesson in columns], result.notes)
    result.content = _importable(grades.sheet, changes, system, result.notes)
    if system.upload_advice:
        result.notes[system.upload_advice] = []
    return result


def is_download(system: Lms, path: Path) -> bool:
    """Say whether a file is a sheet from the LMS itself."""
    try:
        grades = system.read_grades(path)
    except (CourseError, OSError):
        return False
    # Canvas writes an id after each assignment's name. Without, an empty cell could clear a mark.
    headings = grades.sheet.header
    return system is not CANVAS or any(headings[c.index] != c.title for c in grades.columns)


def _students_in(
    course: Course, system: Lms, grades: GradeSheet, lesson: str, notes: Notes
) -> dict[str, str]:
    """Return the student id for each key in a sheet, as far as it can be told."""
    known, path = remembered(course, system, lesson), grades.sheet.path
    with transaction(course) as db:
        roster = read_roster(course, db)
    kept = without_groups(known.ids, roster, grades, notes)
    if known.ids and not kept:
        raise CourseError(
            f"{lesson} was handed in by groups, which were collected as if they were students. "
            f"Collect the download again with {path} {as_sheet()}, and grade."
        )
    if system.per_assignment:
        kept = _without_unconfirmed(kept, known, roster, grades, notes)
    people = set(grades.people.values())
    ids = match_students(people, roster, kept, notes, user_ids=not system.per_assignment)
    if not ids:
        raise CourseError(
            f"No student in {path} is known to this course by id, login, email or name. Check "
            f"that it is this class's sheet, and collect the download again with it {as_sheet()}."
        )
    return ids


def _without_unconfirmed(
    ids: dict[str, str], known: Remembered, roster: Roster, grades: GradeSheet, notes: Notes
) -> dict[str, str]:
    """Leave out a number from a folder's name, unless the row with it is surely that student's."""
    rows, kept = {person.key: person for person in grades.people.values()}, {}
    for key, id in ids.items():
        row = rows.get(key)
        if (
            row is None
            or id not in known.unconfirmed
            or same_name(roster.people[id].name, row.name)
            or not (row.name or grades.groups)
        ):
            kept[key] = id
        else:
            notes[
                "Collected without a worksheet, from a folder whose number may be a group's. "
                f"Collect the download again with this sheet {as_sheet()}"
            ].append(id)
    return kept


def _marks_by_lesson(
    course: Course, lessons: Sequence[str], *, one: bool
) -> dict[str, dict[str, LessonMark]]:
    by_lesson: dict[str, dict[str, LessonMark]] = defaultdict(dict)
    for mark in read_marks(course, lessons):
        by_lesson[mark.lesson][mark.student.id] = mark
    if not by_lesson:
        raise CourseError("There are no marks yet. Collect some work, and grade it.")
    if one and len(by_lesson) > 1:
        how = either(command="Choose it with --lesson", desk="Export it from its own page")
        raise CourseError(f"One column takes one lesson. {how}: {', '.join(by_lesson)}.")
    return by_lesson


def _cell_value(system: Lms, mark: LessonMark, factor: float, notes: Notes) -> float | str | None:
    """Return what to write for a mark, or None to leave its cell as it is."""
    if mark.state == "excused" and system.excused:
        return system.excused
    if mark.state == "excused":
        notes[f"Excused here, which {system.name}'s import can't say. Excuse them there"].append(
            f"{mark.student.id}, {mark.lesson}"
        )
        return None
    if not is_final(mark, notes) or mark.score is None:
        return None
    return round(mark.score * factor, 2)


def is_final(mark: LessonMark, notes: Notes) -> bool:
    """Say whether a mark is final, and note why if it is not."""
    if mark.state == "final":
        return True
    why = {
        "missing": "nothing was handed in",
        "excused": "excused",
        "unmarked": f"unmarked: {counted(len(mark.unmarked), 'written answer')}",
    }.get(mark.state, in_words(mark.reasons))
    notes[NOT_FINAL].append(f"{mark.student.id}, {mark.lesson}: {why}")
    return False


def _note_adjusted(system: Lms, marks: dict[str, LessonMark], notes: Notes) -> None:
    for id, mark in marks.items():
        if system is CANVAS and mark.group and mark.adjustment:
            notes[
                "Adjusted apart from their group. In a Canvas group assignment, first tick 'Assign "
                "Grades to Each Student Individually', or one member's mark goes to all"
            ].append(f"{id}, {mark.lesson}")


def _is_of_other_work(
    times: HandInTimes, known: Remembered, person: Person, mark: LessonMark, notes: Notes
) -> bool:
    """Say whether the sheet shows that the mark may not be for what the student handed in."""
    if not (mark.has_work and times.grades):
        return False
    who = f"{mark.student.id}, {mark.lesson}"
    collected = max(known.latest.get(id, "") for id in (mark.student.id, mark.holder))
    if times.is_after(person.key, collected):
        notes[
            "Left out, as the sheet shows later work than was collected. Download the submissions "
            "again, collect them with this sheet, and grade"
        ].append(who)
        return True
    if times.grades.hand_in(person.key).draft and mark.holder in known.unconfirmed:
        notes[
            "Left out, as the sheet says that their work is a draft. To give it a mark, collect "
            f"again with this sheet and {with_drafts()}"
        ].append(who)
        return True
    return False


def _penalty_in_doubt(
    times: HandInTimes, person: Person, mark: LessonMark, dates: DueDates, notes: Notes
) -> bool:
    """An extension is often granted after the work was collected."""
    if not mark.late_penalty:
        return False
    who = f"{mark.student.id}, {mark.lesson}"
    if times.misses_extension(person.key, mark.student.id, dates):
        notes[
            "Left out, as they are penalised here but the sheet may give them more time. Collect "
            f"again with this sheet and {with_time_zone()}, and export again"
        ].append(who)
        return True
    if times.not_called_late(person.key):
        notes[not_called_late_note()].append(who)
    return False


def _may_write(
    grades: GradeSheet, row: Row, column: Column, mark: LessonMark, score: float | str, notes: Notes
) -> bool:
    old, who = row[column.index], f"{mark.student.id}, {mark.lesson}"
    if row in grades.locked or (fold(old) in EXCUSED and mark.state != "excused"):
        notes["Left as they were, being excused or locked"].append(who)
        return False
    if fold(old) == fold(NOT_ASSIGNED):
        notes[
            "Left out, as the sheet says N/A, and its import would drop the mark. Assign the work "
            "to them in the LMS, and download the sheet again"
        ].append(f"{who}: {cell_text(score)}")
        return False
    if read_number(old) not in (None, score):
        notes["An earlier mark is replaced"].append(f"{who}: {old} becomes {cell_text(score)}")
    if not isinstance(score, str) and score > (column.points() or score):
        notes["Above the column's maximum, so check that the import takes these"].append(
            f"{who}: {score:g}"
        )
    return True


def _note_unmatched(
    grades: GradeSheet, ids: dict[str, str], lessons: list[dict[str, LessonMark]], notes: Notes
) -> None:
    for person in grades.people.values():
        if person.key not in ids and not person.staff:
            notes["In the sheet, but not in this course"].append(str(person))
    handed_in = {id for marks in lessons for id, mark in marks.items() if mark.has_work}
    if absent := handed_in - set(ids.values()):
        notes["Handed in work, but match no row of the sheet"] = sorted(absent)


def _importable(
    sheet: Sheet, changes: dict[tuple[Row, int], str | float], system: Lms, notes: Notes
) -> bytes:
    """Undoes what a spreadsheet did that the LMS would refuse. No cell of the table is touched."""
    content = sheet.without_padding().to_bytes(changes)
    for row in sheet.padding:
        if any(row.cells):
            notes["Left off, as the import needs the headings first"].append(row.text.strip())
    for heading in system.headings:
        if (column := sheet.column(heading)) is not None and sheet.header[column] != heading:
            notes[f"Check these headings, as {system.name} may want its own spelling"].append(
                f"{sheet.header[column]!r} for {heading!r}"
            )
    if sheet.separator in system.separators:
        return content
    notes[f"Saved with commas, as {system.name} may not read {sheet.separator!r}"] = []
    text = io.StringIO(content[len(sheet.byte_order_mark) :].decode(sheet.encoding), newline="")
    return _as_csv(list(csv.reader(text, delimiter=sheet.separator, skipinitialspace=True)))


def _as_csv(rows: list[list[str]]) -> bytes:
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(rows)  # as Blackboard asks
    return text.getvalue().encode()
