"""Downloads and sheets in the forms of the three systems, and a way to run the command."""

import csv
import io
import zipfile

from class_tools import LESSON
from typer.testing import CliRunner

from autograde.cli import app
from autograde.course.work.submitted import submitted_folders


def textcat(*arguments):
    """What it prints. A CourseError is raised as it is."""
    done = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def collect(course, files, *options, lesson="1"):
    archive = course.root.parent / "download.zip"
    archive.write_bytes(files if isinstance(files, bytes) else zipped(files))
    return textcat("collect", course.root, archive, "--lesson", lesson, *options)


def saved(course, content, name="sheet.csv"):
    path = course.root.parent / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def table(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def work(course, lesson=LESSON):
    return {id: f.files(course.limits) for id, f in submitted_folders(course, lesson).items()}


def handed_in_at(course):
    return {id: folder.timestamp() for id, folder in submitted_folders(course, LESSON).items()}


def moodle(name, key, file="a.ipynb"):
    return f"{name}_{key}_assignsubmission_file/{file}"


def attempt(username, time, file=None, assignment="Lab_1"):
    """A name in a Blackboard download: a file's, or the receipt's."""
    return f"{assignment}_{username}_attempt_2026-03-{time}-00-00" + (
        f"_{file}" if file else ".txt"
    )
