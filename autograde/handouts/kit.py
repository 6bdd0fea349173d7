"""`textcat kit`: all that students get, as a folder that pip can install."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

import jinja2

import textcat_utils
from autograde.authoring.form_only import shipped_forms
from autograde.authoring.outputs import student_notebook
from autograde.common.archives import package_files, without_hidden
from autograde.common.digests import digest
from autograde.common.errors import CourseError
from autograde.common.files import MEGABYTE, was_edited, write_whole
from autograde.course.folder import Course
from autograde.course.gate.outward import Gate
from autograde.course.lessons.build import build_lessons
from autograde.course.lessons.catalogue import CHECKOUT, shipped_catalogue
from autograde.course.output_guard import KIT_RECORD, check_course_folders
from autograde.course.settings import CONFIG
from autograde.handouts.colab import FOLDER, Site, colab_files, links, site_at

MAX_KIT_MB = 1000
LIBRARIES = {
    "ipywidgets": ">=8.1",
    "jupyterlab": ">=4.2",
    "matplotlib": ">=3.9",
    "numpy": ">=2.0",
    "pandas": ">=2.2",
    "scikit-learn": ">=1.6",
    "scipy": ">=1.13",
}
DISTRIBUTION = "textcat-course"


def kit_files(*, instant_answers: bool = False) -> dict[str, bytes]:
    """Return all of a kit but the lessons."""
    return students_package(instant_answers=instant_answers) | packaging_files()


def students_package(*, instant_answers: bool) -> dict[str, bytes]:
    """Return the files of `textcat_utils`. A clone's copy may have gained some, so check them."""
    home = Path(textcat_utils.__file__).parent
    files = package_files(home)
    Gate(None).check_files(files, home.parent)
    return files if instant_answers else files | shipped_forms()


def packaging_files(colab: Mapping[str, object] | None = None) -> dict[str, bytes]:
    """Return the files at the top of a kit. `colab` is what the README says of that."""
    files = {"LICENSE": _licence()}
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), keep_trailing_newline=True, trim_blocks=True
    )
    python = f"{sys.version_info.major}.{sys.version_info.minor}"  # the grader's
    version = metadata.version(DISTRIBUTION)
    values = {"libraries": LIBRARIES, "version": version, "python": python, "colab": colab}
    for name in ("README.md", "environment.yml", "pyproject.toml", ".gitignore"):
        files[name] = templates.get_template(f"{name.lstrip('.')}.jinja").render(values).encode()
    return files


@dataclass
class Kit:
    lessons: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # files that were edited there, and left alone
    faults: dict[str, str] = field(default_factory=dict)  # by lesson: why it was left out
    site: Site | None = None  # where a kit for Colab must be published


def make_kit(
    folder: Path,
    course: Course | None,
    chosen: Sequence[str],
    colab: str | None = None,
    *,
    instant_answers: bool = False,
) -> Kit:
    """Write a kit. A course's lessons are built first. `colab` is remembered.

    Only with `instant_answers` can the kit's own checks confirm a guess at a Question. A course's
    lessons bring their own checks, which follow its settings.
    """
    if instant_answers and course:
        raise CourseError(
            "--instant-answers is for a kit without a course. For a course, set "
            f"c.TextcatCourse.questions_count = False in its {CONFIG}."
        )
    check_course_folders(course, folder)
    written, remembered = _read_record(folder)
    address = remembered if colab is None else colab
    kit, files = Kit(site=None if address is None else site_at(address)), dict[str, bytes]()
    if course is None:
        for lesson in shipped_catalogue().choose(chosen):
            kit.lessons.append(lesson.id)
            notebook = student_notebook(*lesson.masters).encode()
            Gate(None, lesson).check_release({f"{lesson.id}.ipynb": notebook})
            files[f"notebooks/{lesson.id}/{lesson.id}.ipynb"] = notebook
    else:
        with course.locked():
            for built in build_lessons(course, course.lessons(chosen)):
                if built.state == "broken":
                    kit.faults[built.lesson] = built.notes[0]
                    continue
                kit.lessons.append(built.lesson)
                for name, content in without_hidden(built.files).items():
                    files[f"notebooks/{built.lesson}/{name}"] = content
    package, readme = students_package(instant_answers=instant_answers), None
    if kit.site:
        files |= colab_files(kit.site, kit.lessons, files, package)
        readme = {"links": links(kit.site, [*written, *files]), "direct": kit.site.opens_in_colab}
    files |= package | packaging_files(readme)
    stale = _stale(written, files, kit.lessons)
    Gate(course).check_files(_not_replaced(folder, written, [*files, *stale]), folder)
    kit.kept = write_kit(folder, files, address, stale)
    return kit


def _stale(written: Mapping[str, str], files: Mapping[str, bytes], lessons: list[str]) -> list[str]:
    """Return what an earlier run wrote, and no longer belongs. Other lessons stay."""
    stale = []
    for name in written.keys() - files.keys():
        top, _, rest = name.partition("/")
        if top not in ("notebooks", FOLDER) or rest.partition("/")[0] in lessons:
            stale.append(name)
    return stale


def _not_replaced(folder: Path, written: Mapping[str, str], ours: list[str]) -> dict[str, bytes]:
    """Return the files that will stay in a kit as they are: other lessons, and anyone's edits."""
    paths: list[Path] = []
    for at, folders, names in os.walk(folder):
        # A repository and an environment are not what is handed out.
        folders[:] = [name for name in folders if name not in (".git", "__pycache__")]
        if "pyvenv.cfg" in names or "conda-meta" in folders:
            folders.clear()
        else:
            paths += filter(Path.is_file, (Path(at, name) for name in names))
    if sum(path.stat().st_size for path in paths) > MAX_KIT_MB * MEGABYTE:
        raise CourseError(f"{folder} holds more than {MAX_KIT_MB} MB, too much to check.")
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    for name in ours:
        if name in files and digest(files[name]) == written.get(name):
            del files[name]
    return files


def write_kit(
    folder: Path, files: dict[str, bytes], colab: str | None = None, stale: Sequence[str] = ()
) -> list[str]:
    """Make a kit, or update one. Return the files that were edited there, and so left alone."""
    written = _read_record(folder)[0]
    write_whole(
        folder / KIT_RECORD, _record(written, colab)
    )  # so an interrupted run can be resumed
    kept = []
    for name in [*files, *stale]:
        path, content = folder / name, files.get(name)
        if was_edited(path, written.get(name), None if content is None else digest(content)):
            kept.append(name)
        elif content is None:
            path.unlink(missing_ok=True)
            del written[name]
        else:
            if not path.exists() or was_edited(path, digest(content)):
                write_whole(path, content)
            written[name] = digest(content)
    write_whole(folder / KIT_RECORD, _record(written, colab))
    return kept


def _read_record(folder: Path) -> tuple[dict[str, str], str | None]:
    """Return the digest of each file as it was written, and the address for Colab."""
    if (folder / KIT_RECORD).exists():
        try:
            record = json.loads((folder / KIT_RECORD).read_bytes())
            files = dict(record["files"])
        except (ValueError, KeyError, TypeError):
            raise CourseError(f"{folder / KIT_RECORD} is damaged. Name a new folder.") from None
        inside = folder.resolve()
        files = {n: d for n, d in files.items() if (inside / n).resolve().is_relative_to(inside)}
        return files, record.get("colab")
    if folder.is_file():
        raise CourseError(f"{folder} is a file. Name a new or empty folder.")
    # A fresh clone of a new repository may hold these. Anything else could be an answer.
    harmless = {".git", ".gitignore", ".DS_Store", "README.md", "LICENSE"}
    if others := sorted({path.name for path in folder.glob("*")} - harmless):
        raise CourseError(
            f"{folder} is not a kit, and holds {others[0]}, which students would get too. "
            "Name a new or empty folder."
        )
    return {}, None


def _record(written: dict[str, str], colab: str | None) -> bytes:
    record = {"format": 1, "files": written} | ({"colab": colab} if colab else {})
    return json.dumps(record, indent=1, sort_keys=True).encode() + b"\n"


def _licence() -> bytes:
    if CHECKOUT:
        return (CHECKOUT / "LICENSE").read_bytes()
    return (metadata.distribution(DISTRIBUTION).read_text("licenses/LICENSE") or "").encode()
