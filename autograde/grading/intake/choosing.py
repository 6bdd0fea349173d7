"""Pick the notebook to grade from whatever files were handed in."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePosixPath

from autograde.grading.intake.reading import NeedsReview, read_cells
from autograde.grading.intake.rebuild import RebuiltNotebook, rebuild, untouched
from autograde.grading.limits import MEGABYTE, TextcatLimits
from autograde.grading.master import Master

MAX_SIDE_FILES = 5 * MEGABYTE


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
    expected = f"{master.name}.ipynb"
    notebooks = [name for name in files if is_notebook(name)]
    candidates = [name for name in notebooks if PurePosixPath(name).name not in other_notebooks]
    if not notebooks:
        candidates = [name for name in files if files[name][:100].lstrip().startswith(b"{")]
    elif not candidates:  # a part of an assignment that was left out earns nothing
        blank = list(map(untouched, master.cells))
        return expected, RebuiltNotebook(blank, [f"{expected} was not handed in."])
    if not candidates:
        found = f": only {', '.join(sorted(files)[:5])}" if files else ""
        raise NeedsReview(f"No notebook was handed in{found}.")
    works, unreadable, foreign = {}, [], []
    for name in sorted(candidates, key=lambda name: (name != expected, len(name), name)):
        try:
            cells = read_cells(name, files[name], limits)
        except NeedsReview as problem:
            unreadable.append(str(problem))
            continue
        try:
            works[name] = rebuild(name, cells, master, names)
        except NeedsReview as problem:
            foreign.append(str(problem))
    if not works:
        raise NeedsReview(" ".join(unreadable + foreign))
    name = _fullest(works)
    work = works[name]
    if unreadable and not work.own_text:  # the work may well be in the damaged file
        raise NeedsReview(" ".join([*unreadable, f"{name} is untouched."]))
    others = [f"{other} holds no work that it lacks." for other in works if other != name]
    if name != expected or len(candidates) > 1:
        work.repairs.insert(
            0, " ".join([f"The file {name} was graded.", *others, *unreadable, *foreign])
        )
    return name, work


def _fullest(works: Mapping[str, RebuiltNotebook]) -> str:
    if len(works) == 1:
        return next(iter(works))
    texts = {name: work.own_text for name, work in works.items()}
    for name, text in texts.items():
        if all(other <= text for other in texts.values()):
            return name
    worked = ", ".join(name for name, text in texts.items() if text)
    raise NeedsReview(f"Several notebooks hold different work: {worked}. Remove all but one.")


def side_files(files: Mapping[str, bytes], notebook: str) -> dict[str, bytes]:
    """Small files beside the notebook, such as a module that it imports."""
    home, kept, room = PurePosixPath(notebook).parent, {}, MAX_SIDE_FILES
    for name in sorted(files, key=lambda name: len(files[name])):
        path = PurePosixPath(name)
        if not is_notebook(name) and path.is_relative_to(home) and len(files[name]) <= room:
            kept[str(path.relative_to(home))] = files[name]
            room -= len(files[name])
    return kept
