"""What the desk does only on a hub."""

import json
import logging
import time

from autograde.course.folder import Course
from autograde.desk.course_now import CourseNow
from autograde.hub.dates import dates_stamp, publish_dates
from autograde.hub.enrol import LOGINS


def keep_dates_published(now: CourseNow, log: logging.Logger) -> None:
    """For ever. It watches, as dates are also set by commands, by LMS downloads and by nbgrader."""
    published, fault = None, ""
    while True:
        try:
            course = now.course()
            # Each minute in any case, for a gradebook that is not a file.
            if (stamp := (dates_stamp(course), time.time() // 60)) != published:
                publish_dates(course)
                published = stamp
        except Exception as error:  # a broken setting or a busy gradebook will pass
            if str(error) != fault:
                log.warning("Students' due dates could not be updated: %s", error)
            fault = str(error)
        time.sleep(1)


def without_account(course: Course, students: list[str]) -> list[str]:
    if not (path := course.private / LOGINS).exists():
        return []
    return sorted(set(students) - set(json.loads(path.read_bytes())))
