"""Find, build and upgrade the lessons of a course."""
