"""Change the course's settings, which stand in its nbgrader_config.py."""

from collections.abc import Mapping

from autograde.common import times
from autograde.common.errors import CourseError
from autograde.course.changing import short_action
from autograde.course.folder import Course
from autograde.course.settings import write_setting


def change_settings(course: Course, zone: str, chosen: Mapping[str, str | bool], who: str) -> None:
    """Set the time zone, unless it is "", and the settings of `TextcatCourse` that are `chosen`."""
    changes: dict[str, tuple[object, str | bool]] = {}
    if zone not in ("", course.zone_name or "UTC"):
        place = str(times.find_zone(zone))
        if place not in times.places():
            raise CourseError(
                "Name a place, such as Europe/Paris, so that summer time is followed."
            )
        changes["NbGraderAPI.timezone"] = course.zone_name, place
    for name, value in chosen.items():
        if getattr(course.settings, name) != value:
            changes[f"TextcatCourse.{name}"] = getattr(course.settings, name), value
    with short_action(course, who) as edit:
        for name, (was, value) in changes.items():
            write_setting(course.root, name, value)
            edit.log("", "", name, was, value)
