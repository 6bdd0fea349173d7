"""Work out a late penalty by the course's policy, which is a plugin of nbgrader's."""

from dataclasses import dataclass

from nbgrader.plugins import BasePlugin, LateSubmissionPlugin
from traitlets import TraitError, Type
from traitlets.config import LoggingConfigurable

from autograde.common.errors import CourseError
from autograde.course.folder import Course
from autograde.course.gradebook import QUIET
from autograde.course.settings import CONFIG
from autograde.late import PerDay


class AssignLatePenalties(LoggingConfigurable):
    """Reads the setting of nbgrader's step of this name, which would load all of nbconvert."""

    plugin_class = Type(LateSubmissionPlugin, klass=BasePlugin).tag(config=True)


@dataclass(frozen=True)
class LatePolicy:
    plugin: BasePlugin

    def penalty(self, student: str, score: float, seconds_late: float) -> float:
        """Return the marks to take off, which are from 0 to `score`."""
        if not seconds_late:
            return 0.0
        penalty = self.plugin.late_submission_penalty(student, score, seconds_late)
        return float(min(max(penalty or 0, 0), score))

    @property
    def kind(self) -> str:
        """Return "none", "zero", "per_day", or "other" for a plugin of the instructor's own."""
        if type(self.plugin) is LateSubmissionPlugin:
            return str(self.plugin.penalty_method)
        return "per_day" if type(self.plugin) is PerDay else "other"

    def __str__(self) -> str:
        """Say what late work loses."""
        if type(self.plugin) is LateSubmissionPlugin:
            return "all its marks" if self.kind == "zero" else "nothing: no policy is set"
        if isinstance(self.plugin, PerDay):
            return str(self.plugin)
        return f"what {type(self.plugin).__name__} says"


def late_policy(course: Course) -> LatePolicy:
    try:
        step = AssignLatePenalties(config=course.config, log=QUIET)
        return LatePolicy(step.plugin_class(parent=step))
    except (TraitError, ImportError) as error:
        raise CourseError(
            f"The late policy in {course.root / CONFIG} has a fault: {error}"
        ) from error
