"""Draw the variants of quiz items, and prove each one. docs/exercises.md is the guide."""
