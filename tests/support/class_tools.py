"""Ways for tests to make a course, hand in work and read the marks."""

import contextlib
import copy
import csv
import json
import sqlite3
import subprocess

import nbformat
from lesson_tools import solved_notebook
from nbgrader.api import Gradebook

from autograde.course.folder import open_course
from autograde.course.gradebook import transaction
from autograde.course.init import init_course
from autograde.course.marks.current import read_marks
from autograde.course.people.groups import groups_in
from autograde.course.people.roster import read_roster
from autograde.course.work.attempts import read_attempts
from autograde.course.work.strays import find_strays

LESSON = "01_entropy"
FULL = 22  # its autograded marks
MARKS = """
    select s.student_id, c.name, g.auto_score, g.needs_manual_grade, n.flagged, r.result
    from submitted_assignment s
    left join submitted_notebook n on n.assignment_id = s.id
    left join grade g on g.notebook_id = n.id
    left join base_cell c on c.id = g.cell_id
    left join textcat_result r on r.notebook_id = n.id
"""


def make_course(root, lessons=(LESSON,), **limits):
    init_course(root, lessons)
    with (root / "nbgrader_config.py").open("a") as config:
        config.writelines(f"c.TextcatLimits.{name} = {value}\n" for name, value in limits.items())
    return open_course(root)


def hand_in(course, student, work, lesson=LESSON):
    """`work` is a notebook, a file's bytes, or a dict from file names to either."""
    files = work if isinstance(work, dict) and "nbformat" not in work else {f"{lesson}.ipynb": work}
    folder = course.path("submitted", student, lesson)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else as_bytes(content))
    return folder


def as_bytes(notebook):
    return json.dumps(notebook).encode()


def marks_of(course, lesson=LESSON):
    return {mark.student.id: mark for mark in read_marks(course, [lesson])}


def codes(reasons):
    return [reason.code for reason in reasons]


def groups_of(course, lesson=LESSON):
    with transaction(course) as db:
        return groups_in(db, lesson)


def attempts_of(course, student, lesson=LESSON):
    with transaction(course) as db:
        return read_attempts(course, db, lesson).get(student, [])


def strays_of(course):
    with transaction(course) as db:
        return find_strays(course, read_roster(course, db))


def mark_by_hand(course, graded_cell, score, comment=None, *, extra=None, student="s1"):
    """As Formgrader saves it."""
    with Gradebook(course.directory.db_url) as book:
        grade = book.find_grade(graded_cell, LESSON, LESSON, student)
        grade.manual_score, grade.extra_credit, grade.needs_manual_grade = score, extra, False
        if comment:
            book.find_comment(graded_cell, LESSON, LESSON, student).manual_comment = comment
        book.db.commit()


def edit_master(course, change):
    notebook = nbformat.read(course.master_path(LESSON), as_version=4)
    change(notebook)
    nbformat.write(notebook, course.master_path(LESSON))


def reword(notebook):
    for each in notebook.cells:
        if each.cell_type == "markdown" and not each.metadata.get("nbgrader"):
            each.source += "\n\nThink about it."


def configured(course, *lines):
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.writelines(f"{line}\n" for line in lines)
    return open_course(course.root)


def gradebook_rows(root):
    with contextlib.closing(sqlite3.connect(root / "gradebook.db", timeout=30)) as db:
        return set(db.execute(MARKS))


def cell(notebook, id):
    """By nbgrader's id. A cell made in JupyterLab has another, random one of its own."""
    return next(
        each
        for each in notebook["cells"]
        if id in (each.get("id"), each["metadata"].get("nbgrader", {}).get("grade_id"))
    )


def code(source):
    return {
        "cell_type": "code",
        "metadata": {},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }


def prose(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def solved(lesson=LESSON, /, **answers):
    """The solved notebook, with the answer cells of some exercises replaced."""
    notebook = solved_notebook(lesson)
    for exercise, source in answers.items():
        cell(notebook, f"{exercise}-answer")["source"] = source
    return notebook


def insert_after(notebook, id, *new):
    place = notebook["cells"].index(cell(notebook, id)) + 1
    notebook["cells"][place:place] = copy.deepcopy(list(new))
    return notebook


def run(*command, cwd=None, check=True):
    done = subprocess.run([*map(str, command)], cwd=cwd, capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def exported_rows(path):
    """Return an export's rows without the wording of their notes, which may change."""
    with path.open(encoding="utf-8", newline="") as file:
        return [row | {"notes": bool(row["notes"])} for row in csv.DictReader(file)]
