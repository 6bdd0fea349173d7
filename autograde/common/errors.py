class CourseError(Exception):
    """A fault that the user can mend. Its message names the cause and the fix."""


class ClashError(CourseError):
    """What was to be changed is no longer as the person saw it, so nothing was saved.

    `version` is given if the message says all that is there now. A save that names it goes through.
    """

    def __init__(self, message: str, version: str = "") -> None:
        super().__init__(message)
        self.version = version
