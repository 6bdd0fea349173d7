"""What a bundle knows of its lesson, besides the keys."""

from dataclasses import dataclass

KEYS, SETTINGS = "keys.pickle", "settings.pickle"


@dataclass(frozen=True)
class ScoredPart:
    """An exercise or a written answer. Each is one of Gradescope's tests."""

    notebook: int  # its place among the keys
    cell: str  # that holds its mark
    title: str
    points: float
    question: str | None  # None for an exercise


@dataclass(frozen=True)
class Settings:
    items: list[ScoredPart]
    limits: dict[str, float]
    visibility: str  # of the exercises' results, in Gradescope's word

    @property
    def automatic_points(self) -> float:
        return sum(item.points for item in self.items if item.question is None)
