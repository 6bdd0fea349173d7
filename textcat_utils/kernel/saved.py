"""The student's notebook as it was last saved. A kernel has no other view of its cells."""

import functools
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textcat_utils.checking import stored


@dataclass(frozen=True)
class SavedCell:
    id: str
    source: str
    is_code: bool = True
    grade_id: str = ""
    is_answer: bool = False  # by its label. The grader runs it, even if it is Markdown now

    @property
    def opening(self) -> str:
        """Return the start of its first line, by which a student can find it."""
        line = self.source.strip().partition("\n")[0].replace("`", "'")
        return line[:40] + "…" * (len(line) > 40)


def notebook_path() -> Path | None:
    """None if there is no telling, as on Colab."""
    if (named := Path(os.environ.get("JPY_SESSION_NAME", ""))).is_file():
        return named
    # It has been renamed since the kernel started, or the editor is not Jupyter's.
    beside = list(stored.STARTED_IN.glob("[!.]*.ipynb"))
    return beside[0] if len(beside) == 1 else None


def save_stamp() -> tuple[Path, int] | None:
    """Changes each time that the notebook is saved."""
    try:
        return (path, path.stat().st_mtime_ns) if (path := notebook_path()) else None
    except OSError:
        return None


def saved_cells() -> list[SavedCell]:
    """None at all, if the notebook can't be found or read."""
    return _read(*stamp) if (stamp := save_stamp()) else []


@functools.lru_cache(maxsize=1)
def _read(path: Path, _changed: int) -> list[SavedCell]:
    try:
        cells = [_cell(cell) for cell in json.loads(path.read_bytes())["cells"]]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return []
    return cells if any("textcat_utils" in cell.source for cell in cells) else []


def _cell(cell: dict[str, Any]) -> SavedCell:
    label = cell["metadata"].get("nbgrader", {})
    return SavedCell(
        id=cell.get("id", ""),
        source="".join(cell["source"]),
        is_code=cell["cell_type"] == "code",
        grade_id=label.get("grade_id", ""),
        is_answer=bool(label.get("solution") and not label.get("grade")),
    )
