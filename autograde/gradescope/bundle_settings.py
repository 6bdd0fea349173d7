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
    exercise: str | None = None  # its id, unless it is an assert cell or a written answer
    can_be_guessed: bool = False  # a Question that counts


@dataclass(frozen=True)
class Settings:
    items: list[ScoredPart]
    limits: dict[str, float]
    visibility: str  # of the exercises' results, in Gradescope's word

    def shows(self, item: ScoredPart) -> str:
        """Say when students see an exercise's result. A guess is never confirmed at once."""
        if item.can_be_guessed and self.visibility == "visible":
            return "after_due_date"
        return self.visibility

    @property
    def last_visibility(self) -> str:
        """Say when students see all of the results."""
        later = {self.shows(item) for item in self.items} - {self.visibility}
        return later.pop() if later else self.visibility

    @property
    def automatic_points(self) -> float:
        return sum(item.points for item in self.items if item.question is None)
