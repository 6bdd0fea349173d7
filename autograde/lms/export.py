"""`textcat export` for an LMS: fill in the instructor's sheet, or make a bare one."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograde.common.errors import CourseError
from autograde.common.sheets import Row, Sheet, cell_text, fold, read_number, read_sheet
from autograde.course.folder import Course
from autograde.course.marks.current import read_marks
from autograde.course.marks.mark import LessonMark
from autograde.course.people.due_dates import Deadline, read_deadlines
from autograde.lms.canvas import CANVAS
from autograde.lms.collect_log import read_log
from autograde.lms.columns import choose_columns, scale_factor, worksheet_lessons
from autograde.lms.hand_in_times import NOT_CALLED_LATE, HandInTimes
from autograde.lms.students import match_students, without_groups
from autograde.lms.system import Column, GradeSheet, Lms, Notes, Person

EXCUSED = ("ex", "excused", "exempt")
NOT_FINAL = "Left out, as there is no final mark"


@dataclass
class Exported:
    content: bytes = b""
    columns: dict[str, str] = field(default_factory=dict)  # the heading that each lesson went under
    written: int = 0
    outdated: int = 0  # of the final marks
    notes: Notes = field(default_factory=lambda: defaultdict(list))


def fill_sheet(
    course: Course,
    system: Lms,
    path: Path,
    lessons: Sequence[str] = (),
    column: str | None = None,
    scale: bool = False,
) -> Exported:
    grades, log, result = system.read_grades(path), read_log(course), Exported()
    if system.per_assignment:
        lessons = worksheet_lessons(course, system, grades, log, lessons)
    by_lesson = _marks_by_lesson(course, lessons, one=system.per_assignment or bool(column))
    columns = choose_columns(grades, system, list(by_lesson), column, bool(lessons), result.notes)
    first = next(iter(columns))  # every lesson has a mark for every student, and keys agree
    students = [mark.student for mark in by_lesson[first].values()]
    remembered = log.students.get(system.scope(first), {})
    kept = without_groups(remembered, students, grades, result.notes)
    if remembered and not kept:
        raise CourseError(
            f"{first} was handed in by groups, which were collected as if they were students. "
            f"Collect the download again with --sheet {path}, and grade."
        )
    by_groups = system.per_assignment and grades.sheet.column("Group") is not None
    if kept and by_groups and system.scope(first) not in log.by_groups:
        result.notes[
            "This is a group assignment, but it was not collected by groups. Unless the download "
            "had a folder for each member, these marks may be in the wrong rows: don't upload "
            "them, but collect again with this sheet"
        ] = []
    ids = match_students(
        set(grades.people.values()),
        students,
        kept,
        result.notes,
        user_ids=not system.per_assignment,
    )
    if not ids:
        raise CourseError(
            f"No student in {path} is known to this course by id, login, email or name. Check "
            "that it is this class's sheet."
        )
    changes: dict[tuple[Row, int], str | float] = {}
    times = HandInTimes(log.timezone, grades)
    for lesson, chosen in columns.items():
        marks, [deadline] = by_lesson[lesson], read_deadlines(course, [lesson])
        factor = scale_factor(grades.sheet, chosen, next(iter(marks.values())), scale, result.notes)
        for row, person in grades.people.items():
            mark = marks.get(ids.get(person.key, ""))
            if mark and (score := final_score(mark, result)) is not None:
                if _penalty_in_doubt(times, person, mark, deadline, result.notes):
                    continue
                score = round(score * factor, 2)
                if _may_write(grades, row, chosen, mark, score, result.notes):
                    # Always a point for Moodle: it reads a comma only in languages that use one.
                    changes[row, chosen.index] = (
                        cell_text(score) if system.per_assignment else score
                    )
        _note_adjusted(system, marks, result.notes)
        result.columns[lesson] = grades.sheet.header[chosen.index]
    _note_unmatched(grades, ids, [by_lesson[lesson] for lesson in columns], result.notes)
    result.written = len(changes)
    result.content = _importable(grades.sheet, changes, system, result.notes)
    if system.upload_advice:
        result.notes[system.upload_advice] = []
    return result


def bare_sheet(course: Course, system: Lms, lessons: Sequence[str] = ()) -> Exported:
    """For when there is no download to fill in: the students who have a final mark."""
    by_lesson, result = _marks_by_lesson(course, lessons, one=system.per_assignment), Exported()
    log = read_log(course)
    rows: dict[Person, dict[str, float]] = defaultdict(dict)
    for lesson, marks in by_lesson.items():
        keys = {id: key for key, id in log.students.get(system.scope(lesson), {}).items()}
        if system.per_assignment and not keys:
            raise CourseError(
                f"{system.name} needs its own id for each student, and no {system.name} download "
                f"was collected for {lesson}. Download {system.sheet_name} and give it as --sheet."
            )
        _note_adjusted(system, marks, result.notes)
        for id, mark in marks.items():
            student = mark.student
            key = keys.get(id) or ("" if system.per_assignment else student.lms_user_id)
            if (score := final_score(mark, result)) is None:
                continue
            if key.startswith("anon_") or (system.per_assignment and not key):
                result.notes[f"Left out, as their {system.name} id is unknown"].append(id)
                continue
            name = ", ".join(filter(None, [student.last_name, student.first_name]))
            rows[Person(key, name or id, "" if key else id)][lesson] = score
            result.written += 1
    result.columns = {lesson: "Grade" if system.per_assignment else lesson for lesson in by_lesson}
    points = {lesson: next(iter(marks.values())).max_score for lesson, marks in by_lesson.items()}
    result.content = _as_csv([list(map(cell_text, row)) for row in system.new_sheet(rows, points)])
    result.notes[
        f"This sheet was made from nothing. To fill in an assignment that {system.name} already "
        f"has, it is safer to download {system.sheet_name} and give it as --sheet"
    ] = []
    if system.per_assignment and not any(system.scope(id) in log.by_groups for id in by_lesson):
        result.notes[
            "If this is a group assignment, don't upload it: a group's id would pass for a "
            "student's. Collect again with --sheet first"
        ] = []
    if system.upload_advice:
        result.notes[system.upload_advice] = []
    return result


def is_download(course: Course, system: Lms, path: Path) -> bool:
    """Whether a file that is about to be written is the instructor's own sheet, not a bare one."""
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


def final_score(mark: LessonMark, result: Exported) -> float | None:
    if mark.status == "missing":
        reason = "nothing was handed in"
    elif mark.status == "review":
        reason = " ".join(mark.reasons)
    elif mark.unmarked:
        reason = f"unmarked: {', '.join(mark.unmarked)}"
    else:
        result.outdated += mark.outdated
        return mark.score
    result.notes[NOT_FINAL].append(f"{mark.student.id}, {mark.lesson}: {reason}")
    return None


def _note_adjusted(system: Lms, marks: dict[str, LessonMark], notes: Notes) -> None:
    for id, mark in marks.items():
        if system is CANVAS and mark.group and mark.adjustment:
            notes[
                "Adjusted apart from their group. In a Canvas group assignment, first tick 'Assign "
                "Grades to Each Student Individually', or one member's mark goes to all"
            ].append(f"{id}, {mark.lesson}")


def _penalty_in_doubt(
    times: HandInTimes, person: Person, mark: LessonMark, deadline: Deadline, notes: Notes
) -> bool:
    """An extension is often granted after the work was collected."""
    if not mark.late_penalty:
        return False
    who = f"{mark.student.id}, {mark.lesson}"
    if times.misses_extension(person.key, mark.student.id, deadline):
        notes[
            "Left out, as they are penalised here but the sheet may give them more time. Collect "
            "again with this sheet and --timezone, and export again"
        ].append(who)
        return True
    if times.not_called_late(person.key):
        notes[NOT_CALLED_LATE].append(who)
    return False


def _may_write(
    grades: GradeSheet, row: Row, column: Column, mark: LessonMark, score: float, notes: Notes
) -> bool:
    old, who = row[column.index], f"{mark.student.id}, {mark.lesson}"
    if fold(old) in EXCUSED or row in grades.locked:
        notes["Left as they were, being excused or locked"].append(who)
        return False
    if grades.hand_in(grades.people[row].key).draft:
        notes["Given a mark, though the sheet says that their work is a draft"].append(who)
    if read_number(old) not in (None, score):
        notes["An earlier mark is replaced"].append(f"{who}: {old} becomes {score:g}")
    if score > (column.points() or score):
        notes["Above the column's maximum, so check that the import takes these"].append(
            f"{who}: {score:g}"
        )
    return True


def _note_unmatched(
    grades: GradeSheet, ids: dict[str, str], lessons: list[dict[str, LessonMark]], notes: Notes
) -> None:
    for person in grades.people.values():
        if person.key not in ids:
            notes["In the sheet, but with no work in this course"].append(str(person))
    handed_in = {id for marks in lessons for id, mark in marks.items() if mark.status != "missing"}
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
