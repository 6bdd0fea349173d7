"""Small parts that every package uses. None of them knows about a course."""
