"""`textcat kit`: all that students get, as a folder that pip can install."""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

import jinja2

import textcat_utils
from autograde.authoring.form_only import shipped_forms
from autograde.authoring.outputs import student_notebook
from autograde.common.archives import package_files
from autograde.common.digests import digest
from autograde.common.errors import CourseError
from autograde.common.files import was_edited, write_whole
from autograde.course.folder import Course
from autograde.course.lessons.build import build_lessons
from autograde.course.lessons.catalogue import CHECKOUT, shipped_catalogue
from autograde.handouts.colab import FOLDER, Site, colab_files, links, site_at

RECORD = ".textcat-kit.json"  # the digest of each file as written, which tells if it was edited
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


def kit_files(colab: Mapping[str, object] | None = None) -> dict[str, bytes]:
    """All but the lessons. `colab` is what the README says of that."""
    files = package_files(Path(textcat_utils.__file__).parent) | {"LICENSE": _licence()}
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
    folder: Path, course: Course | None, chosen: Sequence[str], colab: str | None = None
) -> Kit:
    """A course's lessons are built, and go in as they are released. `colab` is remembered."""
    written, remembered = _read_record(folder)
    address = remembered if colab is None else colab
    kit, files = Kit(site=None if address is None else site_at(address)), dict[str, bytes]()
    if course is None:
        for lesson in shipped_catalogue().choose(chosen):
            kit.lessons.append(lesson.id)
            notebook = student_notebook(*lesson.masters).encode()
            files[f"notebooks/{lesson.id}/{lesson.id}.ipynb"] = notebook
    else:
        files |= shipped_forms() if course.settings.questions_count else {}
        with course.locked():
            for built in build_lessons(course, course.lessons(chosen)):
                if built.state == "broken":
                    kit.faults[built.lesson] = built.notes[0]
                    continue
                kit.lessons.append(built.lesson)
                release = course.path("release", ".", built.lesson)
                for name, content in package_files(release).items():
                    files[f"notebooks/{built.lesson}/{name.partition('/')[2]}"] = content
    readme = None
    if kit.site:
        files |= colab_files(kit.site, kit.lessons, files)
        readme = {"links": links(kit.site, [*written, *files]), "direct": kit.site.opens_in_colab}
    kit.kept = write_kit(folder, kit_files(readme) | files, address)
    return kit


def write_kit(folder: Path, files: dict[str, bytes], colab: str | None = None) -> list[str]:
    """Make a kit, or update one. Returns the files that were edited there, and so left alone."""
    written, lasting = _read_record(folder)[0], ("notebooks/", f"{FOLDER}/")
    dropped = [name for name in written if name not in files and not name.startswith(lasting)]
    write_whole(folder / RECORD, _record(written, colab))  # so an interrupted run can be resumed
    kept = []
    for name in [*files, *dropped]:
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
    write_whole(folder / RECORD, _record(written, colab))
    return kept


def _read_record(folder: Path) -> tuple[dict[str, str], str | None]:
    """The files' digests, and the address for Colab."""
    if (folder / RECORD).exists():
        try:
            record = json.loads((folder / RECORD).read_bytes())
            files = dict(record["files"])
        except (ValueError, KeyError, TypeError):
            raise CourseError(f"{folder / RECORD} is damaged. Name a new folder.") from None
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
