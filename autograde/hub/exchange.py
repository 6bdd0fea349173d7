"""nbgrader's exchange, through whichever classes the course's settings name."""

import copy
import logging
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory

from autograde.common.errors import CourseError
from autograde.course.folder import Course
from autograde.hub.assignments import places
from autograde.hub.feedback import NothingReleasedError, login_of


def has_exchange(course: Course) -> bool:
    classes = set(course.config.ExchangeFactory) - {"release_assignment"}  # every course has that
    return "root" in course.config.Exchange or bool(classes) or course.exchange.is_dir()


def is_released(course: Course, lesson: str) -> bool:
    return (course.exchange / course.directory.course_id / "outbound" / lesson).is_dir()


def release(course: Course, lesson: str) -> list[str]:
    """Returns nbgrader's warnings, as do the others."""
    return _run(course, "ReleaseAssignment", lesson, force=True)


def collect(course: Course, lesson: str, who: str) -> list[str]:
    """Collect through our own class, unless the settings name one for another kind of exchange."""
    config = copy.deepcopy(course.config)
    config.Collect.who = who
    if "collect" not in config.ExchangeFactory and os.name == "posix":
        config.ExchangeFactory.collect = "autograde.hub.collect.Collect"
    return _run(Course(config, course.directory), "Collect", lesson, update=True)


def release_feedback(course: Course, lesson: str, student: str, page: Path) -> bool:
    """Whether the student can now fetch it."""
    has_key = places.key_file(course.exchange, login_of(course, student)).exists()
    if not has_exchange(course) or not (has_key or page.with_name(places.SECRET).exists()):
        return False
    try:
        _run(course, "ReleaseFeedback", lesson, student)
    except CourseError as error:
        if not isinstance(error.__cause__, NothingReleasedError):
            raise
        return False
    return True


@dataclass(eq=False)
class _Warnings(logging.Handler):
    said: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        super().__init__(logging.WARNING)

    def emit(self, record: logging.LogRecord) -> None:
        self.said.append(record.getMessage())


def _run(course: Course, step: str, lesson: str, student: str = "*", **options: Any) -> list[str]:
    config, log, heard = copy.deepcopy(course.config), logging.Logger("exchange"), _Warnings()
    log.addHandler(heard)
    directory = CourseDirectory(config=config, assignment_id=lesson, student_id=student)
    make = getattr(ExchangeFactory(config=config), step)
    shared = {"config": config, "log": log}
    try:
        make(
            coursedir=directory, authenticator=Authenticator(**shared), **shared, **options
        ).start()
    except ExchangeError as error:
        raise CourseError(str(error)) from error
    return heard.said
