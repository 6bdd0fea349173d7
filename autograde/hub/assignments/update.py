"""Bring a student's copy of a lesson up to date with the released one, and keep their work."""

import secrets
import shutil
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.exchange import ExchangeError

from .stubs import with_new_wording

TO_READ = "changes to your answer cells.txt"  # among the earlier copies
Files = Mapping[str, bytes]
Cell = Any


def files_in(folder: Path) -> dict[str, bytes]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def take(released: Path, own: Path, fetched: Path, backup: Path) -> bool:
    """Update a student's folder, and say whether anything was put in `backup`.

    `fetched` holds the release as they last took it.
    """
    new, to_read = files_in(released), list[str]()
    changed = changes(own, files_in(fetched), new, to_read)
    if to_read:
        _write(backup / TO_READ, "\n\n\n".join(to_read).encode())
    replaced = [name for name in changed if (own / name).exists()]
    for name in replaced:
        _write(backup / name, (own / name).read_bytes())
    for name, content in changed.items():
        _write(own / name, content)
    shutil.rmtree(fetched, ignore_errors=True)
    for name, content in new.items():
        _write(fetched / name, content)
    return bool(replaced or to_read)


def _write(path: Path, content: bytes) -> None:
    """Write a file whole, and keep its mode. Students don't have `autograde.common`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    draft.write_bytes(content)
    if path.exists():
        shutil.copymode(path, draft)
    draft.replace(path)


def changes(own: Path, old: Files, new: Files, to_read: list[str]) -> dict[str, bytes]:
    """Return the files to write. `old` is empty for a lesson that was fetched by other means.

    Any change that the student must make for themselves is added to `to_read`.
    """
    found = {}
    for name, content in new.items():
        if not name.endswith(".ipynb"):
            here = own / name
            if not here.exists() or content not in (old.get(name), here.read_bytes()):
                found[name] = content
        elif not (path := their_copy(own, name, new)):
            found[name] = content
        elif content != old.get(name):
            mine = read_notebook(path.read_bytes(), path.name)
            before = read_notebook(old[name], name).cells if name in old else None
            cells = merged(before, mine.cells, read_notebook(content, name).cells, to_read)
            if _gist(cells) != _gist(mine.cells):
                mine.cells = cells
                found[path.relative_to(own).as_posix()] = nbformat.writes(mine).encode()
    return found


def read_notebook(content: bytes, name: str) -> Any:
    try:
        notebook = nbformat.reads(content.decode(), as_version=4)
        _gist(notebook.cells)
    except Exception:  # nbformat has no one class for a damaged file
        raise ExchangeError(f"{name} can't be read as a notebook. Mend it or rename it.") from None
    return notebook


def their_copy(own: Path, name: str, new: Files) -> Path | None:
    """Find the student's copy of a notebook, also if they have renamed it."""
    if (own / name).exists():
        return own / name
    released = read_notebook(new[name], name).cells
    for path in sorted(own.glob("*.ipynb"), key=lambda path: -path.stat().st_mtime):
        try:
            cells = [] if path.name in new else read_notebook(path.read_bytes(), name).cells
        except ExchangeError:
            continue
        if is_copy(cells, released):
            return path
    return None


def is_copy(cells: list[Cell], released: list[Cell]) -> bool:
    """Say whether most labels are the released notebook's. Any two lessons share a few."""
    labels = set(map(_label, cells)) - {None}
    return 2 * len(labels.intersection(map(_label, released))) > len(labels)


def merged(
    old: list[Cell] | None, mine: list[Cell], new: list[Cell], to_read: list[str]
) -> list[Cell]:
    """Return the new cells in their order, with the student's text wherever they wrote any."""
    result, placed = [], {}
    left = list(mine)
    for cell in new:
        if (own := _match(cell, left)) is None:
            result.append(cell)
            continue
        left = [each for each in left if each is not own]
        was = _match(own, old or [])
        edited = own.source != was.source if was else is_answer(own)
        if own.source == cell.source or (edited and _may_stay(cell, was)):
            source = _reworded(own, was, cell, to_read) if is_answer(cell) else own.source
            kept = [nbformat.from_dict(own | {"metadata": cell.metadata, "source": source})]
        else:
            kept = [cell, _as_own(own)] if edited and not _is_locked(own) else [cell]
        result += kept
        placed[id(own)] = kept[-1]
    place = 0
    for own in mine:  # their own cells follow whatever they followed
        if id(own) in placed:
            place = 1 + next(n for n, cell in enumerate(result) if cell is placed[id(own)])
        elif not _is_withdrawn(own, old, new):
            result.insert(place, _as_own(own) if _label(own) else own)
            place += 1
    return result


def _reworded(own: Cell, was: Cell | None, cell: Cell, to_read: list[str]) -> str:
    """Return a student's answer with the cell's new wording, or else add that to `to_read`."""
    source: str = own.source
    if was:
        unchanged = was.source == cell.source
    else:  # nbgrader's checksum is that of the starting text
        unchanged = _marks(own).get("checksum") == _marks(cell).get("checksum")
    if unchanged or source == cell.source:
        return source
    if was and cell.cell_type == "code":
        reworded = with_new_wording(source, was.source, cell.source)
        if reworded is not None:
            return reworded
    said = ["Your instructor has changed the starting text of a cell that you have answered."]
    if was:
        said += ["It was:", textwrap.indent(was.source, "    ")]
    said += ["It is now:", textwrap.indent(cell.source, "    ")]
    to_read.append("\n\n".join([*said, "Your answer is as you left it. Check that it still fits."]))
    return source


def _may_stay(cell: Cell, was: Cell | None) -> bool:
    return is_answer(cell) or bool(was and was.source == cell.source and not _is_locked(cell))


def _is_withdrawn(own: Cell, old: list[Cell] | None, new: list[Cell]) -> bool:
    if old is None:
        return _is_locked(own)
    was = _match(own, old)
    return bool(was and was.source == own.source and not _match(was, new))


def _match(cell: Cell, among: list[Cell]) -> Cell | None:
    for key in (_label, lambda each: each.get("id"), lambda each: not _label(each) and each.source):
        for other in among:
            if key(cell) and key(other) == key(cell):
                return other
    return None


def _as_own(cell: Cell) -> Cell:
    """No longer the lesson's, so a later update leaves it alone."""
    id = {"id": secrets.token_hex(4)} if "id" in cell else {}
    return nbformat.from_dict(cell | id | {"metadata": {}})


def _marks(cell: Cell) -> Any:
    return cell.metadata.get("nbgrader", {})


def _label(cell: Cell) -> str | None:
    return _marks(cell).get("grade_id")


def is_answer(cell: Cell) -> bool:
    return bool(_marks(cell).get("solution"))


def _is_locked(cell: Cell) -> bool:
    return not is_answer(cell) and bool(_marks(cell).get("locked") or _marks(cell).get("grade"))


def _gist(cells: list[Cell]) -> list[object]:
    return [
        (cell.cell_type, cell.source, _label(cell), _marks(cell).get("points")) for cell in cells
    ]
