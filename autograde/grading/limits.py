"""The limits on a submission. A course changes them in its nbgrader_config.py."""

from typing import Any

from traitlets import Float, TraitError, validate
from traitlets.config import Configurable


def _limit(default: float, help: str) -> "Float[float, float]":
    return Float(default, help=help).tag(config=True)


class TextcatLimits(Configurable):
    cell_seconds = _limit(30, "For one cell to run.")
    case_seconds = _limit(10, "For an answer to work out one case.")
    submission_seconds = _limit(300, "For a whole notebook, with its cases.")
    memory_mb = _limit(2048, "Of memory, for the notebook and all that it starts.")
    processes = _limit(16, "That the notebook may have running at once.")
    disk_mb = _limit(256, "That the notebook may write.")
    output_characters = _limit(20_000, "Kept of each cell's output.")
    submission_mb = _limit(200, "Of files handed in.")
    files = _limit(1000, "Handed in.")
    cells = _limit(2000, "In a notebook.")
    source_characters = _limit(2_000_000, "Of code, in all cells.")
    nesting = _limit(100, "Levels in the notebook's JSON.")

    @validate(*(name for name, value in vars().items() if isinstance(value, Float)))
    def _positive(self, proposal: Any) -> float:
        if not proposal.value > 0:
            raise TraitError(f"{proposal.trait.name} must be positive, not {proposal.value:g}.")
        return float(proposal.value)

    def values(self) -> dict[str, float]:
        return self.trait_values(config=True)
