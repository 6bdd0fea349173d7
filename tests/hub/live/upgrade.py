"""A hub that an earlier commit set up starts under this one. `make test-upgrade` runs it."""

import csv
import os
import subprocess

import pytest
from browser_tools import Pages, card, job, lesson_page, open_browser
from hub_tools import LESSON
from playwright.sync_api import expect

from autograde.common.archives import package_files
from autograde.course.lessons.catalogue import CHECKOUT

pytestmark = pytest.mark.hub


def marks(hub):
    file = hub.home(hub.layout.account) / "marks.csv"
    file.unlink(missing_ok=True)  # a release replaces only what it wrote itself
    hub.as_grader("textcat", "export", hub.layout.course, "--to", "csv", "--output", file)
    rows = csv.DictReader(file.read_text().splitlines())
    return [(row["student_id"], row["status"], row["score"]) for row in rows]


def test_accounts_work_and_marks_are_kept(site):
    hub, course, earlier = site, site.layout.course, site.folder / "earlier"
    earlier.mkdir(mode=0o700)
    packed = subprocess.check_output(
        ["git", "archive", os.environ["TEXTCAT_UPGRADE_FROM"]], cwd=CHECKOUT
    )
    subprocess.run(["tar", "-x", "--no-overwrite-dir", "-C", earlier], input=packed, check=True)
    hub.variables["PYTHONPATH"] = str(earlier)
    hub.start("--roster", roster := hub.roster([hub.student, hub.classmate]), "--yes")
    installed = package_files(hub.layout.grader / "lib" / "autograde")
    assert package_files(earlier / "autograde").items() <= installed.items()
    hub.as_grader("nbgrader", "release_assignment", LESSON)
    hub.as_grader("textcat", "due", course, "--lesson", "1", "--at", "2099-01-05 09:30 UTC")
    hub.run_as(hub.student, "nbgrader", "fetch_assignment", LESSON)
    notebook = hub.home(hub.student) / LESSON / f"{LESSON}.ipynb"
    answer = "return sum(-p * np.log2(p) for p in probabilities if p > 0)"
    work = notebook.read_text().replace("raise NotImplementedError()", answer, 2)
    notebook.write_text(work)
    hub.run_as(hub.student, "nbgrader", "submit", LESSON)
    hub.as_grader("nbgrader", "collect", LESSON)
    hub.as_grader("textcat", "grade", course)
    hub.as_grader("textcat", "report", course)
    hub.as_grader("nbgrader", "release_feedback", LESSON)
    before, passwords = marks(hub), hub.passwords()
    assert (hub.student, "graded", "3") in before

    hub.variables["PYTHONPATH"] = str(hub.checkout)
    assert "hub is running" in hub.refusal("--roster", roster, "--yes")
    hub.stop()
    hub.start()
    assert (marks(hub), hub.passwords(), notebook.read_text()) == (before, passwords, work)
    with open_browser() as browser:
        pages = Pages(browser, hub)
        teacher, student = pages[hub.teacher], pages[hub.student]
        expect(card(student, LESSON)).to_contain_text("Due Mon 2099-01-05 09:30 UTC")
        expect(card(student, LESSON)).to_contain_text("on time")
        expect(student.get_by_role("button", name="Update")).to_have_count(0)
        student.get_by_role("button", name="View feedback").click()
        expect(student.frame_locator(".jp-HTMLViewer iframe").locator("body")).to_contain_text(
            "3 of"
        )
        expect(teacher.get_by_role("heading", name="Lessons")).to_be_visible()
        lesson_page(teacher, hub, LESSON)
        assert "1 handed in" in job(teacher, "Collect")
        job(teacher, "Grade")
    assert marks(hub) == before
