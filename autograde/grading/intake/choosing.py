"""Pick the notebook to grade from whatever files were handed in."""

import io
import zipfile
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePosixPath

from autograde.common.files import MEGABYTE
from autograde.common.reasons import NeedsReview, reason
from autograde.grading.intake.from_colab import with_released_names
from autograde.grading.intake.notebook_cells import read_cells
from autograde.grading.intake.rebuild import RebuiltNotebook, rebuild, untouched
from autograde.grading.limits import TextcatLimits
from autograde.grading.master import Master

MAX_SIDE_FILES = 5 * MEGABYTE
LITTER = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


def is_litter(name: str) -> bool:
    return name.startswith(".") or name in LITTER


def is_notebook(name: str) -> bool:
    """Browsers and mail programs add endings such as .json and .txt."""
    return ".ipynb" in PurePosixPath(name).name.lower()


def choose_work(
    files: Mapping[str, bytes],
    master: Master,
    names: Mapping[str, Sequence[str]],
    limits: TextcatLimits,
    other_notebooks: Collection[str] = (),
) -> tuple[str, RebuiltNotebook]:
    """The chosen file's name and its work. Raises NeedsReview rather than guess."""
    expected, files = f"{master.name}.ipynb", unpacked(files, limits)
    files = with_released_names(files, [expected, *other_notebooks])
    notebooks = [name for name in files if is_notebook(name)]
    candidates = [name for name in notebooks if PurePosixPath(name).name not in other_notebooks]
    if not notebooks:
        candidates = [name for name in files if files[name][:100].lstrip().startswith(b"{")]
    elif not candidates:  # a part of an assignment that was left out earns nothing
        blank = list(map(untouched, master.cells))
        return expected, RebuiltNotebook(blank, [reason("notebook_left_out", name=expected)])
    if not files:
        raise NeedsReview(reason("no_files"))
    if not candidates:
        raise NeedsReview(reason("no_notebook", names=", ".join(sorted(files)[:5])))
    works, unreadable, foreign = {}, [], []
    for name in sorted(candidates, key=lambda name: (name != expected, len(name), name)):
        try:
            cells = read_cells(name, files[name], limits)
        except NeedsReview as problem:
            unreadable += problem.reasons
            continue
        try:
            works[name] = rebuild(name, cells, master, names, _side_files(files, name))
        except NeedsReview as problem:
            foreign += problem.reasons
    if not works:
        raise NeedsReview(*unreadable, *foreign)
    name = _fullest(works)
    work = works[name]
    if unreadable and not work.own_text:  # the work may well be in the damaged file
        raise NeedsReview(*unreadable, reason("file_untouched", name=name))
    others = [reason("file_adds_nothing", name=other) for other in works if other != name]
    if name != expected or len(candidates) > 1:
        work.repairs[:0] = [reason("file_graded", name=name), *others, *unreadable, *foreign]
    work.unread = {
        other: content
        for other, content in files.items()
        if other not in works and PurePosixPath(other).name not in other_notebooks
    }
    return name, work


def unpacked(files: Mapping[str, bytes], limits: TextcatLimits) -> dict[str, bytes]:
    """A zip with a notebook in it is a folder. Any other stays as it is, to be named as unread."""
    found, room = dict(files), limits.submission_mb * MEGABYTE - sum(map(len, files.values()))
    for name in (name for name in files if name.lower().endswith(".zip")):
        try:
            with zipfile.ZipFile(io.BytesIO(files[name])) as archive:
                members = [
                    member
                    for member in archive.infolist()
                    if not member.is_dir() and not any(map(is_litter, member.filename.split("/")))
                ]
                size = sum(member.file_size for member in members)
                if (
                    size <= room
                    and len(found) + len(members) <= limits.files
                    and any(is_notebook(member.filename) for member in members)
                    and all(member.compress_type <= zipfile.ZIP_DEFLATED for member in members)
                ):
                    found |= {f"{name}/{m.filename}": _read(archive, m) for m in members}
                    room -= size
                    del found[name]
        except Exception:  # damaged or locked, which zipfile reports in many ways
            continue
    return found


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size)  # and no more, whatever it unpacks to


def _fullest(works: Mapping[str, RebuiltNotebook]) -> str:
    if len(works) == 1:
        return next(iter(works))
    texts = {name: work.own_text for name, work in works.items()}
    for name, text in texts.items():
        if all(other <= text for other in texts.values()):
            return name
    worked = ", ".join(name for name, text in texts.items() if text)
    raise NeedsReview(reason("several_notebooks", names=worked))


def _side_files(files: Mapping[str, bytes], notebook: str) -> dict[str, bytes]:
    """Small files beside the notebook, such as a module that it imports."""
    home, kept, room = PurePosixPath(notebook).parent, {}, MAX_SIDE_FILES
    for name in sorted(files, key=lambda name: len(files[name])):
        path = PurePosixPath(name)
        if not is_notebook(name) and path.is_relative_to(home) and len(files[name]) <= room:
            kept[str(path.relative_to(home))] = files[name]
            room -= len(files[name])
    return kept
