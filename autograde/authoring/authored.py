"""What an author wrote in a notebook, read quickly: all that saving or running it leaves alone."""

import json
from pathlib import Path
from typing import Any

LABELS = ("grade", "grade_id", "locked", "points", "solution", "task")
# nbgrader's own steps for `generate_assignment`, less those that need a course or a database.
RELEASE_STEPS = (
    *("LockCells", "ClearSolutions", "ClearOutput", "CheckCellMetadata", "ClearHiddenTests"),
    *("ClearMarkScheme", "ComputeChecksums", "CheckCellMetadata"),
)


def authored_cells(path: Path) -> list[tuple[str, str, dict[str, Any]]] | None:
    """Each cell's type, text and grading labels. None if the file can't be read."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
        written = [(cell["cell_type"], "".join(cell["source"]), _labels(cell)) for cell in cells]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
    return [cell for cell in written if cell[1].strip() or cell[2]]  # running the last adds a blank


def points_in(path: Path) -> list[tuple[str, float]] | None:
    """The id and points of each cell that carries marks. None if the file can't be read."""
    if (cells := authored_cells(path)) is None:
        return None
    graded = (labels for *_, labels in cells if "grade" in labels or "task" in labels)
    return sorted((str(labels.get("grade_id")), labels.get("points", 0.0)) for labels in graded)


def _labels(cell: Any) -> dict[str, Any]:
    found = cell.get("metadata", {}).get("nbgrader", {})
    labels = {name: found[name] for name in LABELS if found.get(name)}
    if cell["cell_type"] == "code" and cell.get("metadata", {}).get("tags"):
        labels["tags"] = cell["metadata"]["tags"]  # one may say that it is not to be run
    return labels | {"points": float(labels["points"])} if "points" in labels else labels
