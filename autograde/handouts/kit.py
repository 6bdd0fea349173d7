"""`textcat kit`: all that students get, as a folder that pip can install."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import jinja2

import textcat_utils
from autograde.authoring.form_only import shipped_forms
from autograde.common.archives import package_files
from autograde.common.digests import digest, digest_of
from autograde.common.errors import CourseError
from autograde.course.folder import Course
from autograde.course.gate.outward import Gate
from autograde.course.lessons.catalogue import CHECKOUT
from autograde.course.output_guard import check_course_folders
from autograde.course.settings import CONFIG
from autograde.handouts.colab import FOLDER, Site, colab_files, links, site_at
from autograde.handouts.public_folder import PublicFolder
from autograde.handouts.student_versions import student_versions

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
_passed_the_gate: set[str] = set()  # digests of `textcat_utils`, which takes seconds to search


def kit_files(*, instant_answers: bool = False) -> dict[str, bytes]:
    """Return all of a kit but the lessons."""
    return students_package(instant_answers=instant_answers) | packaging_files()


def students_package(*, instant_answers: bool) -> dict[str, bytes]:
    """Return the files of `textcat_utils`. A clone's copy may have gained some, so check them."""
    home = Path(textcat_utils.__file__).parent
    files = package_files(home)
    version = digest_of({name: digest(content) for name, content in files.items()})
    if version not in _passed_the_gate:
        Gate(None).check_files(files, home.parent)
        _passed_the_gate.add(version)
    return files if instant_answers else files | shipped_forms()


def packaging_files(colab: Mapping[str, object] | None = None) -> dict[str, bytes]:
    """Return the files at the top of a kit. `colab` is what the README says of that."""
    files = {"LICENSE": licence()}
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
    lessons: list[str]
    kept: list[str]  # files that were edited there, and left alone
    faults: dict[str, str]  # by lesson: why it was left out
    site: Site | None  # where a kit for Colab must be published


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
    out = PublicFolder(folder, "kit")
    if colab is not None:
        out.options["colab"] = colab
    site = site_at(out.options["colab"]) if "colab" in out.options else None
    versions = student_versions(course, chosen)
    lessons = list(versions.ready)
    earlier = [name.split("/")[1] for name in out.written if name.startswith("notebooks/")]
    files = {}
    for id, version in versions.ready.items():
        for name, content in version.files_among({*lessons, *earlier}).items():
            files[f"notebooks/{id}/{name}"] = content
    package, readme = students_package(instant_answers=instant_answers), None
    if site:
        files |= colab_files(site, lessons, files, package)
        readme = {"links": links(site, [*out.written, *files]), "direct": site.opens_in_colab}
    files |= package | packaging_files(readme)
    stale = _stale(out.written, files, lessons)
    Gate(course).check_files(out.files_that_stay([*files, *stale]), folder)
    return Kit(lessons, out.write(files, stale), versions.faults, site)


def _stale(written: Mapping[str, str], files: Mapping[str, bytes], lessons: list[str]) -> list[str]:
    """Return what an earlier run wrote, and no longer belongs. Other lessons stay."""
    stale = []
    for name in written.keys() - files.keys():
        top, _, rest = name.partition("/")
        if top not in ("notebooks", FOLDER) or rest.partition("/")[0] in lessons:
            stale.append(name)
    return stale


def licence() -> bytes:
    """Return the text of the project's licence."""
    if CHECKOUT:
        return (CHECKOUT / "LICENSE").read_bytes()
    return (metadata.distribution(DISTRIBUTION).read_text("licenses/LICENSE") or "").encode()
