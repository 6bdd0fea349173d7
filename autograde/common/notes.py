"""Gather what an action has to tell the instructor, so that each thing is said once."""

from collections import defaultdict

# A sentence, and the names that it is about. Notes are only ever shown, never read by code.
Notes = defaultdict[str, list[str]]


def new_notes() -> Notes:
    return defaultdict(list)
