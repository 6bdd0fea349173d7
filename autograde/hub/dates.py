"""Put due dates and extensions in the exchange, where the students' Assignment List reads them."""

import json
from pathlib import Path

import sqlalchemy as sql

from autograde.common.files import write_whole
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.marks.known_cells import known_notebooks
from autograde.course.people.due_dates import read_due_dates
from autograde.course.people.roster import read_roster
from autograde.course.tables import ATTEMPTS
from autograde.hub.assignments import places


def publish_dates(course: Course) -> None:
    """Write the class's dates for all to read, and each extension for its own student alone.

    A lesson that has been withdrawn stays listed if it has work, so that its feedback can be found.
    """
    root = course.exchange
    shared = root / course.directory.course_id
    if not (shared / "outbound").is_dir():
        return
    with transaction(course) as db:
        roster = read_roster(course, db)
        with_work = set(db.scalars(sql.select(ATTEMPTS.c.lesson).distinct()))
        listed = sorted({path.name for path in shared.glob("outbound/*")} | with_work)
        lessons = [read_due_dates(db, lesson) for lesson in listed]
        notebooks = {lesson: sorted(known_notebooks(db, lesson)) for lesson in sorted(with_work)}
    due = {dates.lesson: dates.due for dates in lessons if dates.due}
    public = {"zone": course.zone_name or "UTC", "due": due, "notebooks": notebooks}
    _publish(shared / places.DATES, public)
    (shared / "feedback").mkdir(mode=0o711, exist_ok=True)
    for file in places.personal(root).glob("*.key"):
        student, key = roster.find(file.stem) or file.stem, places.read_text(file)
        own = {each.lesson: each.of(student) for each in lessons if each.of(student) != each.due}
        if key:
            _publish(places.extensions_file(shared, key), own)


def _publish(path: Path, content: object) -> None:
    if (text := json.dumps(content, default=str)) != (places.read_text(path) or "{}"):
        write_whole(path, text.encode())
        path.chmod(0o644)


def dates_stamp(course: Course) -> object:
    """Changes whenever what `publish_dates` would write may have."""
    root = course.exchange
    watched = [*course.root.glob("gradebook.db*"), places.personal(root)]
    watched.append(root / course.directory.course_id / "outbound")
    return course.zone_name, [path.stat().st_mtime_ns for path in watched if path.exists()]
