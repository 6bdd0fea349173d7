"""The marks as a plain CSV file, a row per student and lesson."""

import csv
import io

from autograde.common.reasons import in_words
from autograde.common.sheets import cell_text
from autograde.course.marks.mark import LessonMark

COLUMNS = (
    "student_id lesson score max_score status autograded max_autograded unmarked_points "
    "late_penalty last_name first_name notes"
)


def marks_csv(marks: list[LessonMark]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    extended = any(mark.group or mark.adjustment for mark in marks)
    writer.writerow(COLUMNS.split() + ["group", "adjustment"] * extended)
    for mark in marks:
        marked = mark.state in ("unmarked", "final")
        unmarked = sum(mark.cells[id].points for id in mark.unmarked)
        details = (*mark.autograded, unmarked, mark.late_penalty) if marked else (None,) * 4
        notes = in_words(mark.remarks)
        student = mark.student
        row = (student.id, mark.lesson, mark.score, mark.max_score, mark.status, *details)
        more = [mark.group, mark.adjustment if marked else None] * extended
        writer.writerow(map(cell_text, (*row, student.last_name, student.first_name, notes, *more)))
    return text.getvalue().encode()
