"""`textcat init`: make a course folder, or update one without losing an edit or a mark."""

import contextlib
import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.common.progress import Progress, reporting, unwatched
from autograde.course.backups import back_up, gradebook_file
from autograde.course.folder import FORMAT, PRIVATE, Course, open_course
from autograde.course.gradebook import start_gradebook, transaction
from autograde.course.in_git import keep_private_files_out_of_git
from autograde.course.lessons.build import build_lessons
from autograde.course.lessons.catalogue import shipped_catalogue
from autograde.course.lessons.upgrade import (
    Upgrade,
    apply_upgrade,
    master_digest,
    plan_upgrade,
)
from autograde.course.output_guard import check_place
from autograde.course.settings import CONFIG

NO_LESSON = "none"
HOOK = """\
from autograde.nbgrader_plugin import configure

c = get_config()  # noqa: F821
configure(c, __file__)  # nbgrader and Formgrader use the textcat grader in this course
"""
SETTINGS = """
c.CourseDirectory.course_id = "textcat"

# Limits on each submission can be changed here. For example:
# c.TextcatLimits.cell_seconds = 60

# The time zone for due dates, and a late policy. Without one, late work loses nothing.
# c.NbGraderAPI.timezone = "Europe/Paris"
# c.AssignLatePenalties.plugin_class = "autograde.late.PerDay"
# c.PerDay.percent = 10
# c.TextcatCourse.late_attempts = "best"  # of a late attempt and one that was on time

# To have `check` say at once whether a guess at a Question is right:
# c.TextcatCourse.questions_count = False

# To mark the project on texts of your own:
# c.TextcatCourse.marking_texts = {"09_reuters_project": "private/texts.csv"}
"""


@dataclass
class Initialised:
    upgrades: dict[str, Upgrade] = field(default_factory=dict)  # by lesson
    faults: dict[str, str] = field(default_factory=dict)  # of the lessons that could not be built
    others: list[str] = field(default_factory=list)  # shipped, here already, and not chosen now
    offered: list[str] = field(default_factory=list)  # shipped since the course took them all


def init_course(
    root: Path,
    lessons: Sequence[str] = (),
    *,
    upgrade: Sequence[str] = (),
    write: bool = True,
    new_gradebook: bool = False,
    build_all: bool = False,
    progress: Progress = unwatched,
) -> Initialised:
    """Take the shipped `lessons`: by default those chosen before, or all in a new course.

    Those in `upgrade` are brought up to date even if work has been handed in. With `build_all`,
    the course's own lessons are built too.
    """
    if root.exists() and not root.is_dir():
        raise CourseError(f"{root} is a file. Name a folder, new or existing.")
    shipped, done = shipped_catalogue(), Initialised()
    chosen = sorted({shipped.find(name).id for name in lessons if name.lower() != NO_LESSON})
    insisted = {shipped.find(name).id for name in upgrade}
    if not (root / PRIVATE).exists():
        check_place(None, root)
    if write:
        _write_settings(root)
    course = open_course(root)
    if write:
        keep_private_files_out_of_git(course)
    with course.locked() if write else contextlib.nullcontext():
        is_new = not (course.private / "course.json").exists()
        if write and new_gradebook:
            _replace_gradebook(course)
        elif write and is_new:
            start_gradebook(course)
        elif not is_new:
            with transaction(course):  # first, so that nothing is changed if it is missing
                pass
        record = _read_record(course)
        if lessons:
            record["lessons"] = chosen
        # A lesson that is newer than the course is offered, as a term may be under way.
        wanted = {*insisted, *record.get("lessons", record["masters"] or shipped.lessons)}
        here = course.catalogue().lessons.keys() & shipped.lessons.keys()
        if lessons:
            done.others = sorted(here - wanted)
        else:
            wanted |= here
            done.offered = [] if "lessons" in record else sorted(shipped.lessons.keys() - wanted)
        for id in (id for id in shipped.lessons if id in wanted):
            copied, insist = record["masters"].get(id), id in insisted
            done.upgrades[id] = plan_upgrade(course, shipped.lessons[id], copied, insist=insist)
        if write:
            _carry_out(course, record, done, build_all, progress)
            back_up(course)
    return done


def _replace_gradebook(course: Course) -> None:
    """Start an empty gradebook. One that is there is set aside, not deleted."""
    if (file := gradebook_file(course)) and file.exists():
        file.rename(f"{file}.{datetime.now(UTC):%Y-%m-%d-%H%M%S}")
    start_gradebook(course)


def _carry_out(
    course: Course, record: Any, done: Initialised, build_all: bool, progress: Progress
) -> None:
    for id, upgrade in done.upgrades.items():
        apply_upgrade(course, id, upgrade)
        if upgrade.master:
            record["masters"][id] = master_digest(upgrade.master)
    write_whole(course.private / "course.json", json.dumps(record, indent=1).encode())
    taken = [lesson for lesson in course.lessons() if build_all or lesson.id in done.upgrades]
    for built in build_lessons(course, reporting(taken, progress)):
        if built.state == "broken":
            done.faults[built.lesson] = built.notes[0]


def _read_record(course: Course) -> Any:
    """Return the lessons that were chosen, if any, and each master's digest as it was taken."""
    path = course.private / "course.json"
    return json.loads(path.read_bytes()) if path.exists() else {"format": FORMAT, "masters": {}}


def _write_settings(root: Path) -> None:
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    (root / PRIVATE).mkdir(mode=0o700, exist_ok=True)
    if not (secret := root / PRIVATE / "secret").exists():
        write_whole(secret, secrets.token_hex(32).encode())
    config = root / CONFIG
    if not config.exists():
        write_whole(config, (HOOK + SETTINGS).encode())
    elif b"autograde.nbgrader_plugin" not in (theirs := config.read_bytes()):
        write_whole(config, theirs + b"\n" + HOOK.encode())
