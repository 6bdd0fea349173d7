"""`textcat report --to`: a lesson's feedback, as one zip for Canvas or Moodle to take back."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from autograde.common.archives import zipped
from autograde.common.errors import CourseError
from autograde.common.front_end import as_sheet
from autograde.course.folder import Course
from autograde.course.lessons.ordinary import why_left_to_nbgrader
from autograde.course.marks.current import read_marks
from autograde.course.marks.mark import LessonMark
from autograde.course.people.roster import Student
from autograde.lms.export import Exported, is_final
from autograde.lms.moodle_worksheet import WORKSHEET
from autograde.lms.remembered import Remembered, remembered
from autograde.lms.system import Lms
from autograde.reports.feedback_page import feedback_page
from autograde.reports.outline import outline_of

Page = Callable[[LessonMark], str]
Files = Iterator[tuple[str, bytes]]


def feedback_zip(course: Course, system: Lms, lesson_id: str) -> Exported:
    """Make the zip. Like a sheet, it holds only final marks."""
    lesson, result = course.catalogue().find(lesson_id), Exported()
    left = why_left_to_nbgrader(course, lesson)
    if left:
        raise CourseError(f"{lesson.id} is left to nbgrader, because {left}. It has no page.")
    marks = [mark for mark in read_marks(course, [lesson.id]) if is_final(mark, result.notes)]
    outline = outline_of(lesson, marks)

    def page(mark: LessonMark) -> str:
        return feedback_page(outline, mark, simulated=course.simulated)

    make = _for_moodle if system.per_assignment else _for_canvas
    files = dict(make(marks, page, remembered(course, system, lesson.id), result))
    result.content = zipped(files)
    return result


def _for_moodle(marks: list[LessonMark], page: Page, known: Remembered, result: Exported) -> Files:
    """Moodle reads the number after the first underscore, as a participant's, never a group's."""
    keys, notes = known.keys, result.notes
    for mark in marks:
        key = keys.get(mark.student.id)
        if not key or mark.student.id in known.unconfirmed:
            notes[
                "Left out, as no worksheet has given their Moodle id for this lesson. Download "
                f"{WORKSHEET}, and collect the submissions again with it {as_sheet()}"
            ].append(mark.student.id)
            continue
        name = " ".join(re.findall(r"[^\W_]+", mark.student.name or mark.student.id))[:50]
        folder = f"{name or 'Participant'}_{key}_assignsubmission_file"
        result.marks.append(mark)
        yield f"{folder}/{mark.lesson}-feedback.html", page(mark).encode()


def _for_canvas(marks: list[LessonMark], page: Page, known: Remembered, result: Exported) -> Files:
    """Canvas takes feedback only in answer to a file, and shows it under that file's name."""
    reached, notes = defaultdict(list), result.notes
    names = {mark.student.id: known.reply_to.get(mark.student.id) for mark in marks}
    for mark in marks:
        if name := names[mark.student.id]:
            reached[mark.group].append(mark.student.id)
            notebook = _as_notebook(page(_for_whole_group(mark) if mark.group else mark))
            packed = name.lower().endswith(".zip")
            yield name, zipped({"feedback.ipynb": notebook}) if packed else notebook
    for mark in marks:
        if mark.group and mark.adjustment:
            notes[
                "Canvas shows a group's feedback to every member, so it leaves out these students' "
                "adjustments. Tell them the reasons yourself"
            ].append(mark.student.id)
        if names[mark.student.id]:
            result.marks.append(mark)
            continue
        if mark.group and reached[mark.group]:
            result.marks.append(mark)
            sentence = "Reached through a teammate's file, if Canvas has them in the same group"
        else:
            sentence = (
                "Left out, as no notebook or zip of theirs is known from Canvas. If they handed "
                "one in, collect the download again"
            )
        notes[sentence].append(mark.student.id)


def _for_whole_group(mark: LessonMark) -> LessonMark:
    """Return the group's mark, with nothing that concerns one member alone."""
    return replace(
        mark,
        student=Student(mark.group),
        score=round(sum(cell.score or 0 for cell in mark.cells.values()) - mark.late_penalty, 2),
        notes=tuple(note for note in mark.notes if note.code != "adjusted"),
        adjustment=0.0,
        adjusted_for="",
    )


def _as_notebook(page: str) -> bytes:
    """Make a notebook that shows the page's body. Its style sheet would restyle all of Jupyter."""
    body = re.split(r"</?main\b[^>]*>", page)[1]
    # With no style sheet, a part reads best under one plain heading.
    body = re.sub(r"(?s)<summary>.*?</summary>", _as_heading, body)
    body = re.sub(r"<(/?)details\b[^>]*>", r"<\1div>", body)
    body = re.sub(r'class="[^"]*\btyped\b[^"]*"', 'style="white-space: pre-wrap"', body)
    data = {"text/html": body, "text/plain": "Open this notebook in Jupyter or Colab."}
    cell: dict[str, object] = {
        "id": "feedback",
        "cell_type": "code",
        "metadata": {},
        "source": "# This is your feedback, not your work. There is nothing to run.\n"
        "# If formulas look flat, choose Trust Notebook.",
        "execution_count": None,
        "outputs": [{"output_type": "display_data", "metadata": {}, "data": data}],
    }
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": [cell], "metadata": {"kernelspec": kernel}}
    return json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5}, indent=1).encode()


def _as_heading(summary: re.Match[str]) -> str:
    return f"<h3>{re.sub(r'<[^>]*>', '', summary[0].replace('</h3>', ' · '))}</h3>"
