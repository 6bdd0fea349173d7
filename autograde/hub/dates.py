"""Put due dates and extensions in the exchange, where the students' Assignment List reads them."""

import json
from pathlib import Path

from autograde.common.files import write_whole
from autograde.course.folder import Course
from autograde.course.gradebook import open_gradebook
from autograde.course.people.penalties import late_rules
from autograde.hub.assignments import places
from autograde.hub.exchange import exchange_root


def publish_dates(course: Course) -> None:
    """Everyone can read the class's dates, and only its own student an extension."""
    root = exchange_root(course)
    shared = root / course.directory.course_id
    if not (released := sorted(path.name for path in shared.glob("outbound/*"))):
        return
    with open_gradebook(course) as book:
        rules = {lesson: late_rules(course, book, lesson) for lesson in released}
    due = {lesson: each.due for lesson, each in rules.items() if each.due}
    _publish(shared / places.DATES, {"zone": course.zone_name, "due": due})
    (shared / "feedback").mkdir(mode=0o711, exist_ok=True)
    for file in places.personal(root).glob("*.key"):
        own = {id: due[id] + more for id in due if (more := rules[id].extension(file.stem))}
        if key := places.read_text(file):
            _publish(places.extensions_file(shared, key), own)


def _publish(path: Path, content: object) -> None:
    if (text := json.dumps(content, default=str)) != (places.read_text(path) or "{}"):
        write_whole(path, text.encode())
        path.chmod(0o644)


def dates_stamp(course: Course) -> object:
    """Changes whenever what `publish_dates` would write may have."""
    root = exchange_root(course)
    watched = [*course.root.glob("gradebook.db*"), places.personal(root)]
    watched.append(root / course.directory.course_id / "outbound")
    return course.zone_name, [path.stat().st_mtime_ns for path in watched if path.exists()]
