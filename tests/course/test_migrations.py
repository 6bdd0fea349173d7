"""A whole term that format 2 stored opens with nothing lost.

released/course-format-2-full.tar.xz has simulated students' work from Moodle, Canvas, the exchange
and by hand: late and replaced attempts, groups, ticks, a flagged mark and returned feedback. Its
marks.csv and facts.json hold what that release read from it.
"""

import contextlib
import json
import shutil
import sqlite3
import tarfile
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from class_tools import LESSON, attempts_of, exported_rows, marks_of
from lms_tools import collect, files_in, moodle, saved, textcat
from quiz_tools import killed_at

from autograde.actions.grade import grade_course
from autograde.actions.releasing import is_released
from autograde.common.errors import CourseError
from autograde.course.backups import backups
from autograde.course.folder import FORMAT, open_course
from autograde.course.gradebook import transaction
from autograde.course.marks.returned import returned_to
from autograde.course.tables import COURSE_FACTS

ARCHIVE = Path(__file__).parents[1] / "released" / "course-format-2-full.tar.xz"
KEPT = "grade comment textcat_history textcat_ticks textcat_rubric textcat_extension"


def unpacked(folder):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return open_course(folder)


@pytest.fixture
def course(tmp_path):
    return unpacked(tmp_path / "course")


def rows(course, tables=KEPT):
    with contextlib.closing(sqlite3.connect(course.root / "gradebook.db")) as db:
        return {name: db.execute(f"select * from {name}").fetchall() for name in tables.split()}


def check_nothing_is_lost(course):
    facts = json.loads((course.root / "facts.json").read_bytes())
    textcat("export", course.root, "--to", "csv", "--output", course.root.parent / "now.csv")
    assert exported_rows(course.root.parent / "now.csv") == exported_rows(course.root / "marks.csv")
    for lesson, students in facts["marks"].items():
        marks = marks_of(course, lesson)
        for id, stored in students.items():
            cells = {
                name: [c.score, c.comment, [item.text for item in c.earned], c.questioned]
                for name, c in marks[id].cells.items()
            }
            assert cells == stored["cells"], (lesson, id)
            assert not cells or str(marks[id].handed_in) == str(stored["handed_in"])
            times = [str(each.time) for each in attempts_of(course, id, lesson) if each.time]
            assert sorted(times) == stored["attempts"], (lesson, id)
        with transaction(course) as db:
            assert sorted(returned_to(db, lesson, marks.values())) == facts["returned"][lesson]


def test_every_mark_comment_tick_attempt_and_history_entry_is_kept(course):
    before, files = rows(course), files_in(course.root)
    check_nothing_is_lost(course)
    assert rows(course) == before and is_released(course, LESSON)
    now = files_in(course.root)
    assert {name for name in files if files[name] != now[name]} == {
        "gradebook.db",
        ".textcat/course.json",
    }
    stored = set(files_in(course.private / "files").values())
    for name, content in files.items():
        if name.startswith(("submitted/", "superseded/sim", ".textcat/attempts/")):
            assert content in stored or not name.endswith(".ipynb")
    [backup] = course.private.glob("backups/before-format-3-*.db")
    shutil.copy(backup, course.root / "gradebook.db")
    assert rows(course) == before
    check_nothing_is_lost(course)  # an old backup is migrated again


def test_grading_again_moves_no_mark(course, warm_grader):
    shutil.rmtree(course.path("submitted", "simulated-6", "lakes"))  # it was never graded
    before = {id: marks_of(course, id) for id in course.catalogue().lessons}
    assert grade_course(course, jobs=1).faults == {}
    for lesson, marks in before.items():
        after = marks_of(course, lesson)
        assert {id: (m.state, m.score) for id, m in marks.items()} == {
            id: (m.state, m.score) for id, m in after.items()
        }
        assert not any(mark.outdated for mark in after.values())


def test_the_lmss_ids_and_downloads_are_still_known(course, tmp_path):
    name = f"{LESSON}.ipynb"
    latest = (course.path("submitted", "simulated-3", LESSON) / name).read_bytes()
    earlier = (course.root / "superseded" / "simulated-3" / LESSON / "1" / name).read_bytes()
    for content, time, effect in (
        (latest, "2026-03-02 10:00", "unchanged"),
        (earlier, "2026-03-01 12:00", "older"),
        (b"new", "2026-03-02 10:30", "replaced"),
    ):
        sheet = f"Identifier,Full name,Grade,Last modified (submission)\nParticipant 13,X,,{time}\n"
        said = collect(course, {moodle("X", 13, name): content}, "--sheet", saved(course, sheet))
        assert f"1 {effect}." in said
    assert attempts_of(course, "simulated-3")[2].time == datetime(2026, 3, 2, 9, 30)  # in Berlin
    textcat(
        "report", course.root, "--lesson", "rivers", "--to", "canvas", "--output", tmp_path / "f"
    )
    assert "owls_501_9011_rivers-1.ipynb" in zipfile.ZipFile(tmp_path / "f").namelist()


def test_a_repaired_download_is_still_recognised(course):
    path = course.path("submitted", "simulated-5", "rivers") / "rivers (1).ipynb"
    original = path.read_bytes()
    path.write_bytes(original.replace(b"Alone.", b"Repaired."))
    assert "1 unchanged" in collect(
        course, {"simulated_505_9004_rivers (1).ipynb": original}, lesson="rivers"
    )
    assert b"Repaired." in path.read_bytes()


@pytest.mark.parametrize(("zone", "refused"), [("EST", True), ("Etc/GMT+5", False)])
def test_a_remembered_zone_is_read_as_today_or_refused(course, zone, refused):
    log = json.loads((course.private / "lms.json").read_bytes())
    (course.private / "lms.json").write_text(json.dumps(log | {"timezone": zone}))
    files = {"Lab_new_attempt_2026-07-01-12-00-00_a.ipynb": b"a"}
    if refused:
        with pytest.raises(CourseError, match="remembers a zone.*'EST'"):
            collect(course, files)
    else:
        collect(course, files)
        assert attempts_of(course, "new")[0].time == datetime(2026, 7, 1, 17)


@pytest.mark.slow
def test_a_migration_that_is_killed_at_any_step_loses_nothing(tmp_path):
    step = 0
    while True:
        step += 1
        course = unpacked(tmp_path / str(step) / "course")
        before = rows(course)
        if not killed_at(step, lambda course=course: marks_of(course)):
            break
        check_nothing_is_lost(course)
        assert rows(course) == before
    assert step > 20


def test_a_course_of_a_later_release_is_refused(course):
    with transaction(course) as db:
        db.execute(COURSE_FACTS.update().filter_by(name="format"), {"value": FORMAT + 1})
    with pytest.raises(CourseError, match="newer textcat-course"):
        marks_of(course)
    assert backups(course)
