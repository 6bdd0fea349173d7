"""A very small assignment, for tests of the record that should not wait for a whole lesson."""

import csv
import io
import json
import os
import shutil
from datetime import datetime
from pathlib import Path

import sqlalchemy as sql
from author_tools import labelled, solution, write_master
from class_tools import cell, configured
from nbformat.v4 import new_markdown_cell

from autograde.actions.exporting import export_csv
from autograde.actions.giving_marks import override_mark
from autograde.actions.scheduling import set_due_date
from autograde.course.folder import open_course
from autograde.course.gradebook import transaction
from autograde.course.init import init_course
from autograde.course.lessons.build import build_lessons
from autograde.course.lessons.keys import packed_keys
from autograde.course.marks.by_hand import Marking, read_answer
from autograde.course.marks.current import read_marks
from autograde.hub.collect import Collect

QUIZ, FILE, CODE, WRITTEN = "quiz", "work.ipynb", "test", "why"
DUE = datetime(2026, 3, 2, 12)
RIGHT, WRONG = "x = 1", "x = 2"
UNWRITTEN = "YOUR ANSWER HERE"


def make_quiz_course(root):
    """Its one assignment is out of 10: 5 for anything, 3 for `x = 1`, and 2 for a written answer.

    It is due at `DUE`, and late work loses a quarter for each day.
    """
    init_course(root, ["none"])
    policy = 'c.AssignLatePenalties.plugin_class = "autograde.late.PerDay"'
    course = configured(open_course(root), policy, "c.PerDay.percent = 25")
    cells = [
        new_markdown_cell("# Quiz"),
        labelled("answer", "answer", solution("", RIGHT)),
        labelled("test", CODE, "assert x == 1", 3),
        labelled("test", "easy", "assert x", 5),
        labelled("written", WRITTEN, "Because.", 2, markdown=True),
    ]
    write_master(course, QUIZ, cells)
    (course.root / "source" / QUIZ / f"{QUIZ}.ipynb").rename(course.root / "source" / QUIZ / FILE)
    [built] = build_lessons(course, course.lessons())
    assert built.state == "built", built.notes
    packed_keys(course, course.catalogue().find(QUIZ))
    set_due_date(course, QUIZ, DUE)
    shutil.copy(course.root / "release" / QUIZ / FILE, course.root / "blank.json")
    return course


def quiz_work(course, answer=RIGHT, text=UNWRITTEN, saved=0):
    """Return a notebook's bytes. `saved` changes them and not the work, as saving would."""
    notebook = json.loads((course.root / "blank.json").read_bytes())
    cell(notebook, "answer")["source"] = answer
    cell(notebook, WRITTEN)["source"] = text
    notebook["metadata"]["saved"] = saved
    return json.dumps(notebook).encode()


def put_in(course, student, content, time=None, lesson=QUIZ):
    """Replace a student's folder by hand."""
    folder = course.path("submitted", student, lesson)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / FILE).write_bytes(content)
    if time:
        (folder / "timestamp.txt").write_text(f"{time} UTC")
    return folder


def quiz_marks(course, lesson=QUIZ):
    return {mark.student.id: mark for mark in read_marks(course, [lesson])}


def standing(course, lesson=QUIZ):
    """Return each student's score, or their state if they have none."""
    marks = quiz_marks(course, lesson).items()
    return {id: mark.state if mark.score is None else mark.score for id, mark in marks}


def exported(course, lesson=QUIZ):
    files = []
    export_csv(course, [lesson], lambda name, content: files.append(content))
    return {row["student_id"]: row for row in csv.DictReader(io.StringIO(files[0].decode()))}


def give_mark(course, student, score, part=WRITTEN, extra=None, lesson=QUIZ, comment=""):
    grade = quiz_marks(course, lesson)[student].cells[part].grade
    with transaction(course) as db:
        seen = read_answer(db, grade).version
    override_mark(course, grade, seen, Marking(score, extra, comment), "Marked.", "marker")


def moodle_download(rows, lesson_key=10):
    """Return files and a worksheet, from each student's (content, time) or None for no work."""
    files = {}
    sheet = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,"
    sheet += "Last modified (submission)\n"
    for key, (student, sent) in enumerate(rows.items(), lesson_key + 1):
        status, time = "No submission", "-"
        if sent:
            files[f"Simulated {student}_{key}_assignsubmission_file/{FILE}"] = sent[0]
            status, time = "Submitted for grading", f"{sent[1]:%Y-%m-%d %H:%M}"
        sheet += (
            f"Participant {key},Simulated {student},{student}@example.org,{status},,10,{time}\n"
        )
    return files, sheet


def collect_exchange(course, sent, lesson=QUIZ, **options):
    """Run the hub's Collect on an exchange that holds each (login, content, time) of `sent`."""
    root = course.root.parent / "exchange"
    shutil.rmtree(root, ignore_errors=True)
    (root / "textcat" / "inbound").mkdir(parents=True)
    for login, content, time in sent:
        folder = root / "textcat" / "inbound" / f"{login}+{lesson}+{time} UTC+x"
        folder.mkdir()
        (folder / FILE).write_bytes(content)
        (folder / "timestamp.txt").write_text(f"{time} UTC")
        (folder / "submission_secret.txt").write_text(f"{login} {time}")
    opened = open_course(course.root)
    opened.config.Exchange.root, opened.directory.assignment_id = str(root), lesson
    options = {"update": True, "check_owner": False} | options
    Collect(coursedir=opened.directory, config=opened.config, **options).start()


def killed_at(step, action):
    """Run `action` in a process that dies just before its `step`-th commit or move of a file.

    Return whether it died, and did not finish first.
    """
    child = os.fork()
    if child:
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, 9), "The action failed."
        return code == 9
    left = step

    def count(*_):
        nonlocal left
        left -= 1
        if left == 0:
            os._exit(9)

    def counted(function):
        return lambda *arguments: (count(), function(*arguments))[1]

    try:
        sql.event.listen(sql.Engine, "commit", count)
        shutil.move, Path.replace = counted(shutil.move), counted(Path.replace)
        action()
        os._exit(0)
    finally:
        os._exit(1)
