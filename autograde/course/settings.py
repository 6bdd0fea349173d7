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
        False,
        help="Whether `check` keeps to itself if the answer to a Question is right, and says only "
        "if it has the right form. Build the lessons, and any kit, again after a change.",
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
    """traitlets only warns of a misspelt setting, and a warning is easily missed."""
    section, known = dict(config.get(kind.__name__, {})), kind.class_trait_names(config=True)
    for name in section.keys() - set(known):
        raise CourseError(
            f"c.{kind.__name__}.{name} in {CONFIG} is not a setting. "
            f"Choose from: {', '.join(known)}."
        )
    try:
        return kind(config=Config({kind.__name__: section}))
    except TraitError as error:
        raise CourseError(f"c.{kind.__name__} in {CONFIG} has a fault: {error}") from error


def write_setting(root: Path, name: str, value: str | bool) -> None:
    """At the end of the file, where it has the last word, in place of a plain line for it."""
    plain = rf"""^c\.{re.escape(name)} = ("[^"\n]*"|'[^'\n]*'|\w+)[ \t]*(#.*)?\r?$\n?"""
    rest = re.sub(plain.encode(), b"", (root / CONFIG).read_bytes(), flags=re.MULTILINE)
    write_whole(root / CONFIG, rest.rstrip() + f"\nc.{name} = {value!a}\n".encode())
