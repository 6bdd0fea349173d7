"""Name an option as the reader knows it: a flag of the command, or a control of the desk."""

from contextvars import ContextVar

# The desk sets it, for each request and for its jobs.
AT_THE_DESK = ContextVar("at_the_desk", default=False)


def either(*, command: str, desk: str) -> str:
    """Return the words that suit the front end which is running this code."""
    return desk if AT_THE_DESK.get() else command


def as_sheet() -> str:
    """Return the words for how an LMS's sheet is given, as in "Give it as --sheet"."""
    return either(command="as --sheet", desk="as the grade sheet")


def with_time_zone() -> str:
    return either(command="--timezone", desk="the course's time zone set in Settings")


def with_drafts() -> str:
    return either(command="--drafts", desk="the option “Take drafts too”")
