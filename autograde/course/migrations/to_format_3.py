"""Migrate format 2, which kept attempts, outside ids, wording and returns in files of their own."""

import re
from datetime import datetime
from typing import Any

import sqlalchemy as sql

from autograde.course.folder import Course
from autograde.course.migrations.old_attempts import migrate_attempts
from autograde.course.migrations.old_files import read_json, stored_results
from autograde.course.people.enrolment import remember_keys
from autograde.course.people.groups import groups_in, teammates
from autograde.course.people.roster import HUB, read_roster
from autograde.course.tables import (
    ADJUSTMENTS,
    COURSE_FACTS,
    EXTENSIONS,
    LESSON_FACTS,
    MEMBERS,
    RESULTS,
    RETURNS,
    put_row,
)
from autograde.course.work.attempts import read_attempts, work_of


def migrate(course: Course, db: sql.Connection) -> None:
    log = read_json(course.private / "lms.json")
    digests = migrate_attempts(course, db, log)
    _results(db, digests)
    _people(course, db, log)
    _lessons(course, db, log)
    _adjustments(course, db)


def _adjustments(course: Course, db: sql.Connection) -> None:
    """Let each adjustment stand for all the work that its student or their group has handed in."""
    for row in db.execute(ADJUSTMENTS.select()).all():
        attempts = read_attempts(course, db, row.lesson)
        members = teammates(groups_in(db, row.lesson)).get(row.student_id, [row.student_id])
        works = {work_of(each, course.limits) for id in members for each in attempts.get(id, [])}
        added = {"may_pass_maximum": True, "works": sorted(works)}
        its = ADJUSTMENTS.update().filter_by(lesson=row.lesson, student_id=row.student_id)
        db.execute(its, {"details": row.details | added})


def _results(db: sql.Connection, digests: dict[str, str]) -> None:
    """Turn sentences into reasons, and tie each fingerprint to an attempt's digest."""
    for row in stored_results(db):
        result, fingerprint = row.result, row.fingerprint
        cells = {exercise["id"]: exercise["cell"] for exercise in result["exercises"]}
        for kind in ("reasons", "repairs", "notes"):
            result[kind] = [
                {
                    "code": "text",
                    "fields": {"text": text},
                    "cell": cells.get(text.split(": ")[0], ""),
                }
                for text in result.get(kind, [])
            ]
        if fingerprint:
            content, _, _, points, rules, rendered = fingerprint.split(":")
            fingerprint = f"{digests.get(content, content)}:{points}:{rules}::{rendered}"
        values = {"result": result, "fingerprint": fingerprint}
        db.execute(RESULTS.update().filter_by(notebook_id=row.notebook_id), values)


def _people(course: Course, db: sql.Connection, log: Any) -> None:
    roster = read_roster(course, db)
    for scope, ids in log.get("students", {}).items():
        remember_keys(db, scope, {key: roster.find(id) or id for key, id in ids.items()})
    logins = read_json(course.private / "logins.json")
    remember_keys(db, HUB, {login: roster.find(login) or login for login in logins})
    # Ids that differ only in case are one student now, who keeps what was granted to either.
    for table in (MEMBERS, EXTENSIONS, ADJUSTMENTS):
        rows = {(row.lesson, row.student_id) for row in db.execute(table.select())}
        for lesson, id in sorted(rows):
            same = roster.find(id) or id
            if (lesson, same) not in rows:
                its = table.update().filter_by(lesson=lesson, student_id=id)
                db.execute(its, {"student_id": same})
                rows.add((lesson, same))


def _lessons(course: Course, db: sql.Connection, log: Any) -> None:
    zone = log.get("timezone", "")
    offset = re.fullmatch(r"Etc/GMT([-+]\d\d?)", zone)  # whose sign is the reverse of an offset's
    if zone:
        zone = f"{-int(offset[1]):+03}:00" if offset else zone
        put_row(db, COURSE_FACTS, {"name": "lms_zone"}, value=zone)
    for scope in log.get("by_groups", []):
        put_row(db, LESSON_FACTS, {"lesson": scope.partition("/")[2]}, by_groups=True)
    for path in course.private.glob("wording/*.json"):
        put_row(db, LESSON_FACTS, {"lesson": path.stem}, wording=read_json(path))
    for path in sorted(course.private.glob("jobs/*/job.json")):
        job = read_json(path)
        if (job["kind"], job["state"]) == ("release", "done"):
            at = datetime.strptime(job["id"], "%Y%m%d%H%M%S%f")
            put_row(db, LESSON_FACTS, {"lesson": job["lesson"]}, released=at)
    for path in course.private.glob("returned/*.json"):
        for student, gist in read_json(path).items():
            put_row(db, RETURNS, {"lesson": path.stem, "student_id": student}, gist=gist)
