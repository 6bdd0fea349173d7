"""A page is redrawn while a job runs and when it ends. What a person is doing must survive that."""

import os
import shutil

import pytest
from browsers import run_job
from class_tools import LESSON
from desk_tools import open_desk, section
from playwright.sync_api import expect

from autograde.course.folder import open_course
from autograde.desk.jobs import Job, _identity

pytestmark = pytest.mark.slow
NOT_A_ZIP = {"name": "week.zip", "mimeType": "application/zip", "buffer": b"not a zip"}


@pytest.fixture(scope="module")
def site(course_template, tmp_path_factory):
    home = tmp_path_factory.mktemp("busy-desk")
    with open_desk(open_course(shutil.copytree(course_template, home / "course")), home) as site:
        yield site


@pytest.fixture
def job(site):
    """Return a running job that goes on until the test ends it. Two jobs came before it."""
    root, this_process = site.course.root, _identity(os.getpid())
    shutil.rmtree(root / ".textcat" / "jobs", ignore_errors=True)
    for day, state in ((1, "done"), (2, "done"), (3, "running")):
        job = Job(f"2020010{day}120000000000", "grade", LESSON, "me", {}, this_process, state)
        job.save(root)
    return job


@pytest.fixture
def page(site, job):
    page = site.visitor("Instructor")
    page.goto(f"{site.url}/lesson?lesson={LESSON}")
    page.locator("[data-active]").wait_for()
    yield page
    assert page.errors == []
    page.context.close()


def end(site, page, job):
    """End the job, and wait until the page has been sent its new state."""
    job.state = "done"
    with page.expect_request_finished(lambda request: request.url == page.url):
        job.save(site.course.root)
    page.wait_for_timeout(200)


def press_and_hold(page, target):
    target.hover()
    page.mouse.down()


def test_a_click_counts_if_the_job_ends_while_the_button_is_down(site, page, job):
    press_and_hold(page, section(page, "release").get_by_role("button", name="Release").first)
    end(site, page, job)
    page.mouse.up()
    expect(page.locator("#jobs")).to_contain_text("The student version is ready")


def test_a_file_can_be_chosen_in_a_dialog_that_was_open_when_the_job_ended(site, page, job):
    field = section(page, "collect").get_by_label("The zip of submissions")
    with page.expect_file_chooser() as dialog:
        field.click()
    field.blur()  # as in Safari, where a click gives it no focus
    end(site, page, job)
    dialog.value.set_files(NOT_A_ZIP)
    assert "week.zip" in run_job(page, "Upload")


@pytest.mark.parametrize("refused", ["before the job ends", "after it"])
def test_a_refusal_stays_in_sight(site, page, job, refused):
    requests = []
    page.route("**/start_job", lambda route: requests.append(route))
    section(page, "release").get_by_role("button", name="Release").first.click()
    while not requests:
        page.wait_for_timeout(20)
    if refused == "after it":
        end(site, page, job)
    requests[0].abort()
    if refused == "before the job ends":
        page.get_by_role("alert").wait_for()
        end(site, page, job)
    expect(page.locator("[data-active]")).to_have_count(0)
    expect(page.get_by_role("alert")).to_contain_text("Not saved.")


def test_the_earlier_jobs_can_be_opened_and_stay_open_as_the_progress_moves(site, page, job):
    press_and_hold(page, page.get_by_text("2 earlier jobs"))
    job.done, job.total = 1, 9
    job.save(site.course.root)
    page.wait_for_timeout(600)
    page.mouse.up()
    job.done = 2
    job.save(site.course.root)
    expect(page.locator("#jobs")).to_contain_text("2 of 9")
    expect(page.locator("#jobs details [data-job]").first).to_be_visible()
