"""A kit's part for Colab, which opens a notebook with no files beside it."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from autograde.common.archives import zipped
from autograde.common.errors import CourseError
from autograde.grading.intake.from_colab import SET_UP

FOLDER = "colab"
PACKAGE_ZIP = f"{FOLDER}/textcat_utils.zip"
NOTEBOOK = re.compile(r"notebooks/([^/]+)/([^/]+)\.ipynb")
GITHUB = re.compile(
    r"(?:(?:https?://)?(?:www\.)?github\.com/|git@github\.com:)(?P<repository>[\w.-]+/[\w.-]+?)"
    r"(?:\.git|/(?:tree|blob)/(?P<path>[^?#]+))?(?:[?#].*)?"
)
RAW = re.compile(
    r"https://raw\.githubusercontent\.com/(?P<repository>[\w.-]+/[\w.-]+)/(?:refs/heads/)?"
    r"(?P<path>[^?#]+)"
)
# Students run the code that is fetched, so it must not cross a network in the clear.
WEB = re.compile(r"(https://[\w.-]+|http://(localhost|127\.0\.0\.1))(:\d+)?(/[^?#]*)?")
NO_FOLDERS = re.compile(r"https://([\w.-]+\.)?(google|github|dropbox)\.com(/|$)")


@dataclass(frozen=True)
class Site:
    files: str  # the address of the kit's folder, for a program
    pages: str  # and for a student's browser

    @property
    def opens_in_colab(self) -> bool:
        """Colab opens a notebook by a link only from GitHub."""
        return self.pages != self.files

    @property
    def package(self) -> str:
        return f"{self.files}/{PACKAGE_ZIP}"


def site_at(address: str) -> Site:
    address = quote(address.strip().rstrip("/"), safe="%/:@?#=&~+")
    if found := GITHUB.fullmatch(address) or RAW.fullmatch(address):
        repository, path = found["repository"], found["path"] or "main"
        return Site(
            f"https://raw.githubusercontent.com/{repository}/{path}",
            f"https://colab.research.google.com/github/{repository}/blob/{path}",
        )
    if WEB.fullmatch(address) and not NO_FOLDERS.match(address):
        return Site(address, address)
    raise CourseError(
        "--colab takes the public place where the kit will be: a repository, such as "
        "https://github.com/you/kit, or a web server's folder that starts with https://. "
        "A sharing link, or one with a password or a ?, can't serve its files."
    )


def colab_files(
    site: Site, lessons: list[str], files: Mapping[str, bytes], package: Mapping[str, bytes]
) -> dict[str, bytes]:
    """Return the notebooks among `files` with a new first cell, and the zips that it fetches."""
    made = {PACKAGE_ZIP: zipped(package)}
    for lesson in lessons:
        home, beside = f"notebooks/{lesson}/", {}
        addresses = site.package, f"{site.files}/{quote(_lesson_zip(lesson))}"
        for name in (name for name in files if name.startswith(home)):
            if NOTEBOOK.fullmatch(name):
                made[name] = _with_set_up(files[name], addresses)
            else:
                beside[name.removeprefix(home)] = files[name]
        made[_lesson_zip(lesson)] = zipped(beside)
    return made


def links(site: Site, names: Iterable[str]) -> dict[str, str]:
    """By a label that is safe in Markdown: each notebook among `names` that can set itself up."""
    names, found = sorted(set(names)), {}
    for match in filter(None, map(NOTEBOOK.fullmatch, names)):
        lesson, notebook = match.groups()
        if _lesson_zip(lesson) in names:
            label = lesson if notebook == lesson else f"{lesson}: {notebook}"
            found[re.sub(r"[][\\<>*`&]", r"\\\g<0>", label)] = f"{site.pages}/{quote(match[0])}"
    return found


def _lesson_zip(lesson: str) -> str:
    return f"{FOLDER}/lessons/{lesson}.zip"


def _with_set_up(content: bytes, addresses: tuple[str, str]) -> bytes:
    notebook = json.loads(content)
    if notebook["metadata"].get("kernelspec", {}).get("language", "python").lower() != "python":
        return content
    source = (Path(__file__).parent / "templates" / "colab_cell.py.txt").read_text("utf-8")
    source += f"{SET_UP}({', '.join(map(json.dumps, addresses))})"
    cell = {
        "cell_type": "code",
        "execution_count": None,
        **({"id": "colab-set-up"} if notebook["nbformat_minor"] >= 5 else {}),
        "metadata": {"cellView": "form", "jupyter": {"source_hidden": True}},  # folded, in both
        "outputs": [],
        "source": source.splitlines(keepends=True),
    }
    notebook["cells"].insert(0, cell)
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()
