"""Which column of an LMS's sheet takes which lesson's marks, and out of how many points."""

import re
from collections.abc import Sequence

from autograde.common.errors import CourseError
from autograde.common.front_end import either
from autograde.common.notes import Notes
from autograde.common.sheets import Sheet, fold
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.marks.mark import LessonMark
from autograde.course.people.roster import outside_ids
from autograde.lms.system import Column, GradeSheet, Lms


def worksheet_lessons(
    course: Course, system: Lms, grades: GradeSheet, chosen: Sequence[str]
) -> Sequence[str]:
    """Tell a worksheet's lesson from its participant ids, as it doesn't name its assignment."""
    keys = {person.key for person in grades.people.values()}
    with transaction(course) as db:
        known = {id: outside_ids(db, system.scope(id)) for id in course.catalogue().lessons}
    fitting = [lesson for lesson, ids in known.items() if not keys.isdisjoint(ids)]
    if not chosen and fitting:
        return fitting
    lessons = [each.id for each in course.lessons(chosen) if chosen or known[each.id]]
    if lessons and set(lessons).isdisjoint(fitting) and (fitting or all(map(known.get, lessons))):
        hint = f"is for {', '.join(fitting)}" if fitting else "is for another assignment"
        raise CourseError(
            f"By its participant ids, {grades.sheet.path} {hint}, not {', '.join(lessons)}. "
            "Download the worksheet of the right assignment, or "
            + either(command="change --lesson.", desk="export from that lesson's page.")
        )
    return chosen


def choose_columns(
    grades: GradeSheet,
    system: Lms,
    lessons: list[str],
    name: str | None,
    all_needed: bool,
    notes: Notes,
) -> dict[str, Column]:
    headings, chosen = grades.sheet.header, {}
    how = either(
        command="with --lesson and --column", desk="under More options, on the lesson's page"
    )
    for lesson in lessons:
        if name:
            found = [c for c in grades.columns if fold(name) == fold(headings[c.index])]
            found = found or [c for c in grades.columns if fold(name) == fold(c.title)]
        else:
            found = [c for c in grades.columns if system.per_assignment or _names(c.title, lesson)]
        if len(found) == 1:
            chosen[lesson] = found[0]
        elif found or all_needed or (not chosen and lesson == lessons[-1]):
            choices = ", ".join(repr(headings[c.index]) for c in found or grades.columns) or "none"
            raise CourseError(
                f"{grades.sheet.where(headings)}: {'several columns' if found else 'no column'} "
                f"for {name or lesson!r}. Name one {how}, or add the "
                f"assignment in {system.name} and download the sheet again. Columns: {choices}."
            )
        else:
            notes[f"No column is named after these. Name one {how}"].append(lesson)
    return chosen


def _names(title: str, lesson: str) -> bool:
    """Say whether a title names a lesson, as "Entropy" or "Lab 1: Entropy" names 01_entropy."""
    number, _, topic = lesson.partition("_")
    numbered = rf"([^\W\d]*0*{number.lstrip('0')})?{fold(topic)}"
    return fold(lesson) in fold(title) or bool(re.fullmatch(numbered, fold(title)))


def scale_factor(
    sheet: Sheet, column: Column, mark: LessonMark, scale: bool, notes: Notes
) -> float:
    if (points := column.points()) is None:
        if scale:
            raise CourseError(
                f"{sheet.path} doesn't say what {sheet.header[column.index]!r} is out of, which "
                f"{either(command='--scale', desk='converting the marks')} needs. Download the "
                "sheet again."
            )
        notes["The sheet gives no maximum for these, so check that the assignment has it"].append(
            f"{mark.lesson}: out of {mark.max_score:g}"
        )
    if not points or not mark.max_score or abs(points - mark.max_score) < 0.005:
        return 1
    if not scale:
        how = either(command="Give --scale", desk="Tick “Convert to its points”")
        raise CourseError(
            f"{sheet.path}: {sheet.header[column.index]!r} is out of {points:g}, but {mark.lesson} "
            f"is out of {mark.max_score:g}. {how} to convert the marks, or change the "
            "assignment's points and download the sheet again."
        )
    return points / mark.max_score
