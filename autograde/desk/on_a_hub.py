"""What the desk does only on a hub."""

import logging
import time

from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.people.roster import HUB, Student, keys_by_student
from autograde.desk.course_now import CourseNow
from autograde.hub.dates import dates_stamp, publish_dates


def keep_dates_published(now: CourseNow, log: logging.Logger) -> None:
    """Watch the due dates for ever, and publish them. Commands and nbgrader also set dates."""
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


def without_account(course: Course, students: list[Student]) -> list[str]:
    """Return the students of the class who can't log in, if the course is on a hub."""
    with transaction(course) as db:
        logins = keys_by_student(db, HUB)
    if not logins:
        return []
    return [each.id for each in students if each.id not in logins]
