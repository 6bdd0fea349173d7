"""A course's settings. They all stand in its nbgrader_config.py."""

import re
from pathlib import Path
from typing import TypeVar

from traitlets import Bool, CaselessStrEnum, Dict, List, TraitError, Unicode
from traitlets.config import Config, Configurable

from autograde.common.errors import CourseError
from autograde.common.files import write_whole

CONFIG = "nbgrader_config.py"
Section = TypeVar("Section", bound=Configurable)


class TextcatCourse(Configurable):
    leave_to_nbgrader = List(
        Unicode(),
        help="Ordinary assignments for `nbgrader autograde` to run as it always does, unconfined.",
    ).tag(config=True)
    late_attempts = CaselessStrEnum(
        ["latest", "best"],
        "latest",
        help="Where late work differs from what was in on time: whether the latest counts, or the "
        "better of the two after the penalty.",
    ).tag(config=True)
    questions_count = Bool(
        True,
        help="For a Question that carries marks, `check` says only whether the answer has the "
        "right form. With False, it says at once whether the answer is right.",
    ).tag(config=True)
    may_hold_answers = List(
        Unicode(),
        help="Files in source/ that go to students although they look like answers, or can't be "
        'checked. As in ["week2/helpers.py"].',
    ).tag(config=True)
    unconfined = Bool(
        False,
        help="Whether to run students' code where it can't be confined. It then has your rights.",
    ).tag(config=True)
    marking_texts = Dict(
        Unicode(),
        key_trait=Unicode(),
        help="By lesson: a file or folder of labelled texts of your own, inside the course's "
        'folder, to mark its project on. As in {"09_reuters_project": "private/texts.csv"}.',
    ).tag(config=True)
    show_rubric = Bool(
        False, help="Whether feedback pages list the rubric items that a written answer earned."
    ).tag(config=True)


def read_section(kind: type[Section], config: Config) -> Section:
    """Return one section's settings, or raise an error that names a wrong value."""
    section = dict(config.get(kind.__name__, {}))
    try:
        return kind(config=Config({kind.__name__: section}))
    except TraitError as error:
        raise CourseError(f"c.{kind.__name__} in {CONFIG} has a fault: {error}") from error


def write_setting(root: Path, name: str, value: str | bool | float) -> None:
    """Write a setting at the end of the file, where it has the last word. Drop its earlier line."""
    plain = rf"""^c\.{re.escape(name)} = ("[^"\n]*"|'[^'\n]*'|[\w.]+)[ \t]*(#.*)?\r?$\n?"""
    rest = re.sub(plain.encode(), b"", (root / CONFIG).read_bytes(), flags=re.MULTILINE)
    write_whole(root / CONFIG, rest.rstrip() + f"\nc.{name} = {value!a}\n".encode())
