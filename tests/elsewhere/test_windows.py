"""Windows CPython under Wine. Needs wine, wine64 and micromamba, and the network."""

import csv
import os
import re
import subprocess

import pytest
from class_tools import FULL, LESSON, as_bytes, run, solved
from lesson_tools import exercises_of, lesson_ids
from lms_tools import attempt, zipped

from autograde.common.files import DEVICE
from autograde.course.lessons.catalogue import CHECKOUT

pytestmark = pytest.mark.elsewhere
# Newer ones load code built with newer Rust, which needs a part of Windows that Wine 8 lacks.
FOR_WINE = "nh3==0.2.15\nrpds-py==0.18.0\ntyper==0.19.2\nclick==8.2.1\n"
RUN_CELLS = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell

shell = InteractiveShell.instance()
sys.stdout.reconfigure(encoding="utf-8")  # as a kernel's is
for source in json.load(open(sys.argv[1], encoding="utf-8")):
    shell.run_cell(source, store_history=True).raise_error()
"""
MAKE_PROGRAM = """
import sys
from pip._vendor.distlib.scripts import ScriptMaker

ScriptMaker(None, sys.argv[1]).make("textcat = autograde.cli:main")
"""


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    """Runs a program of a Windows environment that holds this project, and returns what it said."""
    home = tmp_path_factory.mktemp("windows")
    python, create = home / "python", ["micromamba", "create", "-y", "-c", "conda-forge", "-p"]
    run(*create, python, "--platform", "win-64", "python=3.11")
    run(*create, home / "uv", "uv")
    pins = (CHECKOUT / "constraints.txt").read_text()
    (home / "overrides.txt").write_text(FOR_WINE)
    (home / "pins.txt").write_text(re.sub(r"(?m)^(nh3|rpds-py|typer|click)==.*", "", pins))
    # Windows' own pip would do this too, but under Wine it takes many times as long.
    uv = [home / "uv/bin/uv", "pip", "install", "--target", python / "Lib" / "site-packages"]
    uv += ["--python-platform", "windows", "--python-version", "3.11", "-c", home / "pins.txt"]
    run(*uv, "--overrides", home / "overrides.txt", "pip", CHECKOUT)
    folders = (python, python / "Scripts", python / "Library" / "bin")
    variables = {name: value for name, value in os.environ.items() if "PYTHON" not in name} | {
        "WINEPREFIX": str(home / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml=",
        "WINEPATH": ";".join(map(on_windows, folders)),
        "MPLBACKEND": "Agg",
        "LC_ALL": "C.UTF-8",  # for names on disk. Windows' own code page is still 1252
    }

    def start(*command, cwd=home):
        how = {"cwd": cwd, "env": variables, "input": b"", "capture_output": True, "timeout": 1200}
        done = subprocess.run(["wine", *map(str, command)], **how)
        said = (done.stdout + done.stderr).decode(errors="replace")
        assert done.returncode == 0, said
        return said

    # Wine says that it is Windows 7, but has the pipes of 8, and Python's pools then hang.
    start("winecfg", "-v", "win10")
    # The program that pip would have made.
    start("python", "-c", MAKE_PROGRAM, on_windows(python / "Scripts"))
    for program in (python / "Lib" / "site-packages" / "bin").glob("ruff.exe"):
        program.rename(python / "Scripts" / program.name)
    yield start
    subprocess.run(["wineserver", "-k"], env=variables)


def test_the_demo(windows, tmp_path):
    said = windows("textcat", "demo", "démo 1", cwd=tmp_path)
    assert "ran unconfined" in said and "The grader failed" not in said, said
    assert (tmp_path / "démo 1" / "class-report.html").exists()


def test_names_that_windows_forbids_from_a_download_to_the_marks(windows, tmp_path):
    people = ("con", "aux.li", "NUL", "o'neil", "zoë", "李")
    files = {}
    for person in people:
        inner = {'what? "a:b" *.ipynb': as_bytes(solved()), "prn.txt": b"x", "com1/x. ": b"x"}
        files[attempt(person, "01-10", "work.zip")] = zipped(inner)
    (tmp_path / "download.zip").write_bytes(zipped(files))
    for command in (
        "init course --lesson 1",
        "collect course download.zip --lesson 1",
        "grade course --unconfined",
        "report course",
        "export course --to csv --output marks.csv",
        "kit kit --course course --colab github.com/you/kit",
        "gradescope course --lesson 1 --output bundle.zip",
    ):
        windows("textcat", *command.split(), cwd=tmp_path)
    rows = list(csv.DictReader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["autograded"]) for row in rows] == [FULL] * len(people)
    assert len(list(tmp_path.glob(f"course/feedback/*/{LESSON}/*.html"))) == len(people)
    assert len(list(tmp_path.glob("course/submitted/*/*/*/*prn.txt"))) == len(people)
    # Wine lets through some names that Windows does not.
    assert not [path for path in tmp_path.rglob("*") if DEVICE.fullmatch(path.name)]


@pytest.mark.parametrize("lesson", lesson_ids())
def test_a_solved_lessons_checks_pass(windows, lesson, tmp_path):
    cells = [cell["source"] for cell in solved(lesson)["cells"] if cell["cell_type"] == "code"]
    (tmp_path / "cells.json").write_bytes(as_bytes(cells))
    said = windows("python", "-c", RUN_CELLS, "cells.json", cwd=tmp_path)
    assert said.count(": right.") == len(exercises_of(lesson)), said
