"""Keep the gradebook's list of a lesson's cells in step with its master."""

import contextlib
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.api import Comment, Grade, Gradebook, MissingEntry

from autograde.authoring.authored import points_in
from autograde.authoring.lesson import Lesson
from autograde.common.errors import CourseError
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.history import Edit, current_user
from autograde.course.marks.known_cells import KnownNotebook, known_notebooks
from autograde.course.marks.questioned import question_for_points
from autograde.course.tables import LESSON_FACTS, MASTERS, lesson_fact, put_row
from autograde.grading.master import Master


class SaveCells(preprocessors.SaveCells):
    """nbgrader's step, which refuses to add or remove a cell once there are submissions.

    This one does both, and refuses only to remove a cell that a person has marked.
    """

    def _create_notebook(self, nb: NotebookNode) -> None:
        book, where = self.gradebook, (self.notebook_id, self.assignment_id)
        try:
            notebook = book.find_notebook(*where)
        except MissingEntry:
            super()._create_notebook(nb)
            return
        if notebook.submissions:
            new_cells = self.new_grade_cells | self.new_task_cells
            for cell in notebook.grade_cells + notebook.task_cells:
                if new_cells.get(cell.name, {}).get("max_score") not in (None, cell.max_score):
                    question_for_points(book.db.connection(), cell.id, cell.name, cell.max_score)
            for kind in ("grade", "solution", "task", "source"):
                wanted = getattr(self, f"new_{kind}_cells")
                for cell in getattr(notebook, f"{kind}_cells"):
                    if cell.name not in wanted:
                        self._remove(cell)
            book.db.commit()
            for kind in ("grade", "solution", "task", "source"):
                for name, details in getattr(self, f"new_{kind}_cells").items():
                    getattr(book, f"update_or_create_{kind}_cell")(name, *where, **details)
            for work in notebook.submissions:
                graded = notebook.grade_cells + notebook.task_cells
                for cell in set(graded) - {grade.cell for grade in work.grades}:
                    book.db.add(Grade(cell_id=cell.id, notebook=work))
                commented = notebook.solution_cells + notebook.task_cells
                for cell in set(commented) - {comment.cell for comment in work.comments}:
                    book.db.add(Comment(cell_id=cell.id, notebook=work))
            book.db.commit()
        super()._create_notebook(nb)

    def _remove(self, cell: Any) -> None:
        _refuse_if_marked(cell, self.assignment_id)
        for row in (*_rows(cell, "grades"), *_rows(cell, "comments"), cell):
            self.gradebook.db.delete(row)


def follow_renamed_notebooks(course: Course, lesson: Lesson) -> None:
    """Give the marks of a notebook that is gone to a new one, if only that one has its cells."""
    with transaction(course) as db:
        known = known_notebooks(db, lesson.id)
        gone = [
            each for each in known.values() if not (lesson.folder / f"{each.name}.ipynb").exists()
        ]
        new = {
            name: {id for id, _ in points_in(path) or []}
            for name, path in lesson.notebooks.items()
            if name not in known
        }
        pairs = [
            (old, name)
            for old in gone
            for name, cells in new.items()
            if cells and cells == {id for id, _ in old.graded.values()}
        ]
        for old, name in pairs:
            if sum(old is other or name == other_name for other, other_name in pairs) == 1:
                rename_notebook(Edit(course, db, current_user()), lesson.id, old, name)


def rename_notebook(edit: Edit, lesson: str, old: KnownNotebook, name: str) -> None:
    edit.db.execute(MASTERS.update().filter_by(id=old.id), {"name": name})
    wording = lesson_fact(edit.db, lesson, "wording") or {}
    wording[name] = wording.pop(old.name, {}) | wording.get(name, {})
    put_row(edit.db, LESSON_FACTS, {"lesson": lesson}, wording=wording)
    edit.log(lesson, "", "notebook", old.name, name)


def check_marks_survive(book: Gradebook, lesson: str, master: Master) -> None:
    """Raise an error if this master lacks a cell that a person has marked. Change nothing."""
    with contextlib.suppress(MissingEntry):
        known = book.find_notebook(master.name, lesson)
        graded = {cell.id for cell in master.cells if cell.role in ("test", "written")}
        answers = {cell.id for cell in master.cells if cell.role in ("answer", "written")}
        for cell in known.grade_cells + known.task_cells + known.solution_cells:
            if cell.name not in (answers if cell in known.solution_cells else graded):
                _refuse_if_marked(cell, lesson)


def _rows(cell: Any, kind: str) -> list[Any]:
    return list(getattr(cell, kind, None) or [])


def _refuse_if_marked(cell: Any, lesson: str) -> None:
    if any(g.manual_score is not None or g.extra_credit for g in _rows(cell, "grades")) or any(
        comment.manual_comment for comment in _rows(cell, "comments")
    ):
        raise CourseError(
            f"The master of {lesson} no longer has the cell '{cell.name}', which holds manual "
            "marks or comments. Put the cell back, or clear those in Formgrader first."
        )


def sync_cells(course: Course, book: Gradebook, lesson: Lesson, master: Master) -> None:
    """Record the master's cells and points, as `generate_assignment` does, if they have changed."""
    graded = [cell for cell in master.cells if cell.role in ("test", "written")]
    with_ids = {cell.id for cell in master.cells if cell.role not in ("prose", "illustration")}
    try:
        known = book.find_notebook(master.name, lesson.id)
        points = {cell.name: cell.max_score for cell in known.grade_cells + known.task_cells}
        if points == {cell.id: cell.points for cell in graded} and with_ids <= {
            cell.name for cell in known.source_cells
        }:
            return
    except MissingEntry:
        book.update_or_create_assignment(lesson.id)
    finally:
        book.db.commit()
    notebook = nbformat.read(lesson.notebooks[master.name], as_version=4)
    details = {"notebook": master.name, "assignment": lesson.id, "db_url": course.directory.db_url}
    for step in (preprocessors.ClearSolutions, preprocessors.ComputeChecksums, SaveCells):
        notebook, _ = step(config=course.config).preprocess(notebook, {"nbgrader": details})
    book.db.expire_all()
