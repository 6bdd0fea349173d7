"""The student's notebook as it was last saved. A kernel has no other view of its cells."""

import functools
import json
import os
from dataclasses import dataclass
from pathlib import Path

from textcat_utils.checking import stored


@dataclass(frozen=True)
class SavedCell:
    id: str
    grade_id: str
    is_code: bool
    source: str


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
        cells = [
            SavedCell(
                cell.get("id", ""),
                cell["metadata"].get("nbgrader", {}).get("grade_id", ""),
                cell["cell_type"] == "code",
                "".join(cell["source"]),
            )
            for cell in json.loads(path.read_bytes())["cells"]
        ]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return []
    return cells if any("textcat_utils" in cell.source for cell in cells) else []
