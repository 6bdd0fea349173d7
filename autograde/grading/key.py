"""All that the judge needs to grade one notebook, as data."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from autograde.grading.intake.rebuild import Cell
from autograde.grading.master import Master
from autograde.grading.names import as_python, global_names
from autograde.grading.plan import supporting_cells

if TYPE_CHECKING:  # it loads pandas, which a run with nothing to grade should not wait for
    from textcat_utils.checking.spec import Spec


@dataclass(frozen=True)
class AnswerKey:
    master: Master
    specs: "dict[str, Spec]"  # in the lesson's order, hidden cases included
    forbid: dict[str, tuple[str, ...]]
    patience: dict[str, float]
    given_files: dict[str, bytes] = field(default_factory=dict)  # released beside the notebook
    other_notebooks: tuple[str, ...] = ()  # the file names of the rest of the assignment
    # Given files of which the student's copy counts, as they were released; and with solutions.
    files_to_edit: dict[str, bytes] = field(default_factory=dict)
    solved_files: dict[str, bytes] = field(default_factory=dict)
    runs_whole: bool = False  # an answer may be a variable, which any cell above can affect
    ignored_stderr: str = ""  # a pattern

    @property
    def names(self) -> dict[str, list[str]]:
        return {id: spec.names for id, spec in self.specs.items()}

    def solved_work(self) -> dict[str, bytes]:
        """Return the files that a student with the master's answers would hand in."""
        notebook = json.dumps(self.master.solved_version()).encode()
        return self.files_to_edit | self.solved_files | {f"{self.master.name}.ipynb": notebook}


def stand_in_sources(master: Master, exercise: str, needs: Collection[str]) -> list[str]:
    """Code that defines the master's answers to `needs`, and no other answer."""
    cells = []
    for ours in master.cells:
        if ours.exercise == exercise:
            break
        if ours.is_code and ours.role in ("locked", "answer", "illustration"):
            source = ours.source if ours.exercise in needs else ours.blank
            cells.append(Cell(as_python(source), True, ours, own=False))
    given = [cell for cell in cells if cell.role != "illustration"]
    defined = {name for cell in given for name in global_names(cell.source).binds}
    wanted = {name for cell in given for name in global_names(cell.source).reads} - defined
    needed = supporting_cells(cells, wanted)  # such as an import in a cell that is not locked
    return [cell.source for cell in cells if cell in given or cell in needed]
