"""What a notebook's names would be if it were run from its top, as the grader runs it."""

import functools
import re
from dataclasses import dataclass, replace

from textcat_utils.checking import stored
from textcat_utils.kernel.origins import Origins
from textcat_utils.kernel.saved import SavedCell
from textcat_utils.kernel.statements import names_set, statements

Cells = tuple[SavedCell, ...]


@dataclass(frozen=True)
class FreshRun:
    cells: Cells
    after: list[Origins]  # `after[n]` is the state once n cells have run

    def place_of_check(self, exercise: str) -> int:
        """Return how many cells are above an exercise's check, or 0 if it is gone."""
        call = re.compile(rf"""^check\(\s*["']{re.escape(exercise)}["']""", re.MULTILINE)
        places = [n for n, cell in enumerate(self.cells) if call.search(cell.source)]
        labelled = [n for n in places if self.cells[n].grade_id]
        return max(labelled or places, default=0)


@functools.lru_cache(maxsize=4)
def fresh_run(cells: Cells) -> FreshRun:
    """Follow a notebook's statements in order, as if each succeeded. Nothing is really run."""
    after = [Origins()]
    for cell in cells:
        origins, previous = Origins(after[-1]), None
        for statement in statements(cell.source) if cell.is_code or cell.is_answer else ():
            if statement.is_raise:
                break
            # The grader doesn't let an untouched answer cell undo an answer that is above it.
            if statement.is_blank and statement.sets <= origins.keys() and asks_for(cell):
                continue
            previous = origins.run(statement, cell, previous)
        after.append(origins)
    return FreshRun(cells, after)


def asks_for(cell: SavedCell) -> list[str]:
    """Return the names that a cell must define, if it is an answer cell as it was handed out."""
    return stored.names_asked_for(cell.source) if "NotImplementedError" in cell.source else []


def with_runs(cells: list[SavedCell], runs: list[SavedCell]) -> tuple[Cells, list[SavedCell]]:
    """Bring saved cells up to date with the runs since. Also return the runs of new cells."""
    current, unplaced = list(cells), []
    for run in runs:
        places = [n for n, cell in enumerate(current) if run.id and cell.id == run.id]
        places = places or [n for n, cell in enumerate(current) if cell.source == run.source]
        if places:
            current[places[0]] = replace(current[places[0]], source=run.source, is_code=True)
        elif statements(run.source) or names_set(run.source):
            unplaced.append(run)
    return tuple(current), unplaced
