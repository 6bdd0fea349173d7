"""Sort out the files that came with the notebook, from those that a student handed in."""

import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from autograde.common.digests import digest
from autograde.common.reasons import reason
from autograde.grading.intake.rebuild import RebuiltNotebook


def take_given_files(
    work: RebuiltNotebook,
    fixed: Mapping[str, bytes],
    to_edit: Mapping[str, bytes],
    needed: Collection[str],
) -> None:
    """Set up the working folder, with our copy of each `fixed` file and theirs of each `to_edit`.

    Those that are `needed` hold answers, so a missing one is recorded.
    """
    for name, blank in to_edit.items():
        copy = _copy_of(name, work.unread)
        if copy is None:
            work.beside[name] = blank
            if name in needed:
                work.left_out.append(name)
            continue
        work.beside[name] = work.unread.pop(copy)
        if digest(work.beside[name]) != digest(blank):
            work.edited[name] = work.beside[name]
    for name, content in fixed.items():
        for copy in [each for each in work.unread if f"/{each}".endswith(f"/{name}")]:
            theirs = work.unread.pop(copy)
            if name.endswith(".py") and digest(theirs) != digest(content):
                work.repairs.append(reason("given_file_changed", name=name))
        work.beside[name] = content


def _copy_of(name: str, files: Mapping[str, bytes]) -> str | None:
    """Find a file under its own path, or else as a browser or an LMS renames it, as `x (1).py`."""
    exact = [each for each in files if f"/{each}".endswith(f"/{name}")]
    path = PurePosixPath(name)
    renamed = re.compile(
        rf"{re.escape(path.stem)}(-\d+| ?\(\d+\))*{re.escape(path.suffix)}(\.txt)?"
    )
    near = [each for each in files if renamed.fullmatch(PurePosixPath(each).name)]
    if len({digest(files[each]) for each in near}) > 1 and len(exact) != 1:
        return None  # which of them is meant is for a person to say
    return min(exact or near, key=len, default=None)
