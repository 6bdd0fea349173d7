"""`textcat export` for an LMS: fill in the instructor's sheet, or make a bare one."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograde.common.errors import CourseError
from autograde.common.notes import Notes, new_notes
from autograde.common.reasons import in_words
from autograde.common.sheets import Row, Sheet, cell_text, fold, read_number, read_sheet
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.marks.current import read_marks
from autograde.course.marks.mark import LessonMark
from autograde.course.people.due_dates import DueDates, read_due_dates
from autograde.course.people.identity import Person, match_students
from autograde.course.people.roster import read_roster
from autograde.lms.canvas import CANVAS
from autograde.lms.columns import choose_columns, scale_factor, worksheet_lessons
from autograde.lms.hand_in_times import NOT_CALLED_LATE, HandInTimes, lms_zone
from autograde.lms.moodle import without_groups
from autograde.lms.remembered import remembered
from autograde.lms.system import Column, GradeSheet, Lms

EXCUSED = ("ex", "excused", "exempt")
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
        marks = by_lesson[lesson]
        factor = scale_factor(grades.sheet, chosen, next(iter(marks.values())), scale, result.notes)
        for row, person in grades.people.items():
            mark = marks.get(ids.get(person.key, ""))
            value = _cell_value(system, mark, factor, result.notes) if mark else None
            if mark is None or value is None:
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
            f"Collect the download again with --sheet {path}, and grade."
        )
    by_groups = system.per_assignment and grades.sheet.column("Group") is not None
    if kept and by_groups and not known.by_groups:
        notes[
            "This is a group assignment, but it was not collected by groups. Unless the download "
            "had a folder for each member, these marks may be in the wrong rows: don't upload "
            "them, but collect again with this sheet"
        ] = []
    people = set(grades.people.values())
    ids = match_students(people, roster, kept, notes, user_ids=not system.per_assignment)
    if not ids:
        raise CourseError(
            f"No student in {path} is known to this course by id, login, email or name. Check "
            "that it is this class's sheet."
        )
    return ids


def bare_sheet(course: Course, system: Lms, lessons: Sequence[str] = ()) -> Exported:
    """Make a sheet of the final marks, for when there is no download to fill in."""
    by_lesson, result = _marks_by_lesson(course, lessons, one=system.per_assignment), Exported()
    known = {lesson: remembered(course, system, lesson) for lesson in by_lesson}
    rows: dict[Person, dict[str, float | str]] = defaultdict(dict)
    for lesson, marks in by_lesson.items():
        keys = known[lesson].keys
        if system.per_assignment and not keys:
            raise CourseError(
                f"{system.name} needs its own id for each student, and no {system.name} download "
                f"was collected for {lesson}. Download {system.sheet_name} and give it as --sheet."
            )
        _note_adjusted(system, marks, result.notes)
        for id, mark in marks.items():
            student = mark.student
            key = keys.get(id) or ("" if system.per_assignment else student.lms_user_id)
            value = _cell_value(system, mark, 1, result.notes)
            if value is None:
                continue
            if key.startswith("anon_") or (system.per_assignment and not key):
                result.notes[f"Left out, as their {system.name} id is unknown"].append(id)
                continue
            name = ", ".join(filter(None, [student.last_name, student.first_name]))
            rows[Person(key, name or id, "" if key else id)][lesson] = value
            result.marks.append(mark)
    result.columns = {lesson: "Grade" if system.per_assignment else lesson for lesson in by_lesson}
    points = {lesson: next(iter(marks.values())).max_score for lesson, marks in by_lesson.items()}
    result.content = _as_csv([list(map(cell_text, row)) for row in system.new_sheet(rows, points)])
    result.notes[
        f"This sheet was made from nothing. To fill in an assignment that {system.name} already "
        f"has, it is safer to download {system.sheet_name} and give it as --sheet"
    ] = []
    if system.per_assignment and not any(each.by_groups for each in known.values()):
        result.notes[
            "If this is a group assignment, don't upload it: a group's id would pass for a "
            "student's. Collect again with --sheet first"
        ] = []
    if system.upload_advice:
        result.notes[system.upload_advice] = []
    return result


def is_download(course: Course, system: Lms, path: Path) -> bool:
    """Say whether a file that is about to be replaced is a sheet from the LMS itself."""
    if not path.is_file() or not path.stat().st_size:
        return False
    try:
        system.read_grades(path)
    except CourseError as error:
        raise CourseError(
            f"{path} exists, and is not a {system.name} sheet to fill in. Choose another --output. "
            f"({error})"
        ) from None
    headings = read_sheet(path).header.cells
    ours, rest = headings[: len(system.headings)], headings[len(system.headings) :]
    return ours != tuple(system.headings) or not set(rest) <= course.catalogue().lessons.keys()


def _marks_by_lesson(
    course: Course, lessons: Sequence[str], *, one: bool
) -> dict[str, dict[str, LessonMark]]:
    by_lesson: dict[str, dict[str, LessonMark]] = defaultdict(dict)
    for mark in read_marks(course, lessons):
        by_lesson[mark.lesson][mark.student.id] = mark
    if not by_lesson:
        raise CourseError("There are no marks yet. Collect some work and run `textcat grade`.")
    if one and len(by_lesson) > 1:
        raise CourseError(
            f"One column takes one lesson. Choose it with --lesson: {', '.join(by_lesson)}."
        )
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
        "unmarked": f"unmarked: {', '.join(mark.unmarked)}",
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
            "again with this sheet and --timezone, and export again"
        ].append(who)
        return True
    if times.not_called_late(person.key):
        notes[NOT_CALLED_LATE].append(who)
    return False


def _may_write(
    grades: GradeSheet, row: Row, column: Column, mark: LessonMark, score: float | str, notes: Notes
) -> bool:
    old, who = row[column.index], f"{mark.student.id}, {mark.lesson}"
    if row in grades.locked or (fold(old) in EXCUSED and mark.state != "excused"):
        notes["Left as they were, being excused or locked"].append(who)
        return False
    if grades.hand_in(grades.people[row].key).draft:
        notes["Given a mark, though the sheet says that their work is a draft"].append(who)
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
