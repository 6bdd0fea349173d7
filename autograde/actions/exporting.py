"""Export the marks: as a plain CSV file, or as a sheet for an LMS. It changes no fact."""

from collections.abc import Sequence
from pathlib import Path

from autograde.actions.telling import ActionResult, Deliver, course_warnings
from autograde.common.errors import CourseError
from autograde.common.front_end import as_sheet
from autograde.course.folder import Course
from autograde.course.marks.counts import count_marks
from autograde.course.marks.current import read_marks
from autograde.lms.export import fill_sheet
from autograde.lms.plain_csv import marks_csv
from autograde.lms.reading_download import SYSTEMS
from autograde.lms.system import Lms
from autograde.reports.rendering import counted


def find_lms(name: str) -> Lms | None:
    return next((system for system in SYSTEMS if system.name.lower() == name.lower()), None)


def export_csv(course: Course, lessons: Sequence[str], deliver: Deliver) -> ActionResult:
    marks = read_marks(course, lessons, answers=False)
    deliver(_file_name(lessons), marks_csv(marks))
    result = ActionResult([f"Wrote {counted(len(marks), 'row')}."], course_warnings(course, marks))
    not_final = count_marks(marks).not_final
    if not_final:
        result.said.append(
            f"Marks that are not final: {not_final}. See the columns status and unmarked_points."
        )
    return result


def require_sheet(system: Lms, sheet: Path | None) -> Path:
    """Refuse to go on without the LMS's sheet. Any other could clear or misplace marks there."""
    if sheet is None:
        raise CourseError(
            f"Marks go back to {system.name} only in its own sheet. Download {system.sheet_name}, "
            f"and give it {as_sheet()}."
        )
    return sheet


def export_to_lms(
    course: Course,
    system: Lms,
    lessons: Sequence[str],
    deliver: Deliver,
    sheet: Path | None = None,
    column: str | None = None,
    scale: bool = False,
) -> ActionResult:
    """Fill in the LMS's `sheet`."""
    sheet = require_sheet(system, sheet)
    done = fill_sheet(course, system, sheet, lessons, column, scale)
    deliver(sheet.name, done.content)
    said = [f"Wrote {counted(len(done.marks), 'mark')} for {system.name}."]
    said += [f"{lesson} is in the column {heading!r}." for lesson, heading in done.columns.items()]
    return ActionResult(said, course_warnings(course, done.marks), done.notes)


def _file_name(lessons: Sequence[str]) -> str:
    return f"{lessons[0] if len(lessons) == 1 else 'all'}-marks.csv"
