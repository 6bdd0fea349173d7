"""`textcat init NEW --from OLD`: copy a course's lessons and settings, and nothing of its class."""

import json
import re
import shutil
from pathlib import Path

from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.course.folder import FORMAT, PRIVATE, Course, open_course
from autograde.course.gradebook import start_gradebook
from autograde.course.migrations.to_format_2 import migrate_record
from autograde.course.output_guard import check_place
from autograde.course.settings import CONFIG, write_setting

# A copy of these would have the new course write into the old one.
PLACES = re.compile(rb"^(?=c\.CourseDirectory\.(root|db_url) *=.*[^(\s]\s*$)", re.MULTILINE)
LEFTOVERS = shutil.ignore_patterns(".ipynb_checkpoints", "__pycache__")


def copy_course(old_root: Path, root: Path) -> list[str]:
    """Make `root` a course with the lessons and settings of another. Return what to tell.

    The old course is only read, and may be a clone that has no secret and no gradebook.
    """
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise CourseError(f"{root} is in use. With --from, name a new or empty folder.")
    old = open_course(old_root)
    if root.resolve().is_relative_to(old_root.resolve()):
        raise CourseError(f"{root} is inside {old_root}. Name a folder beside it.")
    check_place(old, root)
    existed = root.exists()
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        (root / PRIVATE).mkdir(mode=0o700)
        said = _copy_settings(old, old_root, root)
        return said + _copy_lessons(old, open_course(root))
    except BaseException:
        shutil.rmtree(root)
        if existed:
            root.mkdir()
        raise


def _copy_settings(old: Course, old_root: Path, root: Path) -> list[str]:
    for path in [
        *old_root.glob("*.py"),
        *old_root.glob("autotests.yml"),
        *old_root.glob(".gitignore"),
    ]:
        shutil.copy(path, root)  # with any module that the settings import
    content, count = PLACES.subn(b"# ", (root / CONFIG).read_bytes())
    write_whole(root / CONFIG, content)
    said = [f"{CONFIG} no longer names the old course's folder or gradebook."] if count else []
    new = open_course(root)
    steps = ("source", "release", "submitted", "autograded", "feedback")
    folders = [new.path(step, ".", ".").resolve() for step in steps]
    is_apart = all(folder.is_relative_to(root.resolve()) for folder in folders)
    if not is_apart or new.directory.db_url == old.directory.db_url:
        raise CourseError(
            f"A copy of {old_root / CONFIG} would still use the old course's folders or gradebook. "
            "Write its c.CourseDirectory settings without fixed paths, and try again."
        )
    id = new.directory.course_id
    if id and (new.exchange / id).exists():  # it holds the old class's work, under that id
        id = f"{id}-{re.sub(r'[^a-z0-9]+', '-', root.resolve().name.lower())}"
        write_setting(root, "CourseDirectory.course_id", id)
        said.append(f"The old course is still in the exchange, so this one has the id {id}.")
    return said


def _copy_lessons(old: Course, new: Course) -> list[str]:
    wanted = [old.path("source", ".", "."), old.exercises, old.shipped_copies]
    wanted += [old.private / "course.json"]
    wanted += [
        old.root / name for name in old.config.get("IncludeHeaderFooter", {}).values() if name
    ]
    for path in filter(Path.exists, wanted):
        _copy(old, new, path)
    said = []
    for lesson, place in old.settings.marking_texts.items():
        path = old.root / Path(place).expanduser()
        if Path(place).expanduser().is_absolute():
            raise CourseError(
                f"c.TextcatCourse.marking_texts gives a fixed path for {lesson}. Write it from the "
                "course's folder, as in private/texts.csv, and try again."
            )
        if path.exists():
            _copy(old, new, path)
        else:
            said.append(
                f"The marking texts of {lesson} are missing. Put them in {new.root / place}."
            )
    migrate_record(new)
    record = new.private / "course.json"
    if record.exists():
        content = json.loads(record.read_bytes()) | {"format": FORMAT}
        write_whole(record, json.dumps(content, indent=1).encode())
    start_gradebook(new)
    return said


def _copy(old: Course, new: Course, path: Path) -> None:
    if not path.is_relative_to(old.root):
        return  # the settings name it by its own path, which still holds
    copy = new.root / path.relative_to(old.root)
    copy.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir():
        shutil.copytree(path, copy, ignore=LEFTOVERS, dirs_exist_ok=True)
    else:
        shutil.copy(path, copy)
