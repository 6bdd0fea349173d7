"""What an exercise module is written with. docs/exercises.md is the guide."""

from autograde.authoring.definition import Case, Exercise, Question, Slips

__all__ = ["Case", "Exercise", "Question", "Slips"]
