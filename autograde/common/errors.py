class CourseError(Exception):
    """A fault that the user can mend. Its message names the cause and the fix."""
