"""The students' panel in a real JupyterLab, beside a desk that shares its exchange.

It needs no hub and no root. It is also the contract test of the panel's loader.
"""

import getpass
import shutil
import sys

import nbformat
import pytest
from author_tools import copy_of, editing
from browsers import free_port, offline_page, picture, run_job, serving
from class_tools import LESSON, cell, configured, mark_by_hand, marks_of, solved
from desk_tools import open_desk
from grading_cases import NAME, WRITTEN
from playwright.sync_api import expect

from autograde.actions.scheduling import set_due_date
from autograde.common import times
from autograde.course.folder import open_course
from autograde.hub import configuration, panel
from autograde.hub.assignments import places
from autograde.hub.dates import publish_dates

pytestmark = pytest.mark.slow
LOGIN = getpass.getuser()


@pytest.fixture(scope="module")
def site(course_template, tmp_path_factory):
    home = tmp_path_factory.mktemp("exchange")
    exchange = home / "exchange"
    for folder in (exchange, places.personal(exchange)):
        folder.mkdir()
    places.key_file(exchange, LOGIN).write_text("their key")
    course = configured(
        copy_of(course_template, home / "course"),
        f"c.Exchange.root = {str(exchange)!r}",
        "c.ExchangeFactory.release_feedback = 'autograde.hub.feedback.ReleaseFeedback'",
    )
    with open_desk(course, home) as site:
        yield site


@pytest.fixture(scope="module")
def desk(site):
    page = site.visitor("Instructor")
    run_job(page, "Release")
    return page


@pytest.fixture(scope="module")
def student(site, desk):
    home, port = site.home / "student", free_port()
    installed = site.home / "installed"
    files = panel.panel_files()
    configuration.write_files(installed, files)
    shutil.copytree(installed / "lab", installed / "share" / "labextensions" / panel.NAME)
    configuration.write_files(
        installed / "etc", configuration.student_config(site.course.exchange, "textcat")
    )
    (home / "work").mkdir(parents=True)
    command = [
        *("env", f"PYTHONPATH={installed}", f"JUPYTER_PATH={installed / 'share'}"),
        *(f"JUPYTER_CONFIG_PATH={installed / 'etc'}", sys.executable, "-m", "jupyterlab"),
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        "--IdentityProvider.token=student",
    ]
    with serving(command, port, home / "work", home):
        page = offline_page(site.browser, viewport={"width": 1100, "height": 700})
        page.set_default_timeout(60_000)
        page.goto(f"http://127.0.0.1:{port}/lab?token=student")
        page.folder = home / "work" / LESSON
        page.get_by_role("button", name="Fetch").click()
        expect(page.get_by_role("link", name=NAME)).to_be_visible()
        yield page


def card(site, student):
    """Show the panel afresh, with the dates that a hub's desk would publish."""
    publish_dates(open_course(site.course.root))
    student.reload()
    student.get_by_role("tab", name="Assignments").click()
    return student.locator(f"#{panel.NAME}")


def press(listing, button, said):
    listing.get_by_role("button", name=button, exact=True).click()
    expect(listing).to_contain_text(said)


def test_with_the_notebook_gone_there_is_fetch_and_submit_warns(site, student):
    (student.folder / NAME).unlink()
    nbformat.write(nbformat.from_dict(solved("03_naive_bayes")), student.folder / "other.ipynb")
    other = (student.folder / "other.ipynb").read_bytes()
    listing = student.locator(f"#{panel.NAME}")
    press(listing, "Submit", f"{LESSON} was not handed in. The notebook {NAME} is not there.")
    press(listing, "Submit anyway", "In what you handed in: The notebook")
    picture(student, "panel-notebook-gone")
    press(listing, "Fetch", NAME)
    expect(listing.get_by_role("button", name="Submit", exact=True)).to_be_visible()
    assert (student.folder / "other.ipynb").read_bytes() == other
    (student.folder / "other.ipynb").unlink()


def edit_the_answer_cell(site, desk, old, new):
    with editing(site.course.master_path(LESSON)) as notebook:
        answer = cell(notebook, "entropy-answer")
        assert old in answer.source
        answer.source = answer.source.replace(old, new, 1)
    desk.goto(f"{site.url}/lesson?lesson={LESSON}#release")
    desk.reload()
    assert "done" in run_job(desk, "Release again")


def their_answer(student):
    return cell(nbformat.read(student.folder / NAME, 4), "entropy-answer").source


def test_a_changed_answer_cell_reaches_a_student_who_has_answered_it(site, desk, student):
    with editing(student.folder / NAME) as notebook:
        answer = cell(notebook, "entropy-answer")
        answer.source = answer.source.replace("raise NotImplementedError()", "return 42")
        cell(notebook, WRITTEN).source = "My answer."
    edit_the_answer_cell(site, desk, '"""', '"""Mind the base. ')
    press(card(site, student), "Update", "is up to date")
    assert "Mind the base." in their_answer(student) and "return 42" in their_answer(student)

    before = their_answer(student)
    edit_the_answer_cell(site, desk, "def entropy(", "BASE = 2\n\n\ndef entropy(")
    press(card(site, student), "Update", "except in some cells that you have answered")
    expect(student.locator(".jp-FileEditor")).to_contain_text("It was:")
    picture(student, "panel-to-read")
    assert their_answer(student) == before


def test_the_same_work_is_not_called_late_and_the_desk_collects_before_it_exports(
    site, desk, student
):
    press(card(site, student), "Submit", "is handed in")
    desk.goto(site.url)
    run_job(desk, "Collect")
    run_job(desk, "Grade")
    mark_by_hand(site.course, WRITTEN, 1, student=LOGIN)
    mark_by_hand(site.course, "gain-of-an-artefact", 0, student=LOGIN)
    set_due_date(site.course, LESSON, times.now())
    desk.reload()
    run_job(desk, "Return feedback")
    expect(desk.get_by_role("link", name="Export", exact=True)).to_be_visible()

    with editing(student.folder / NAME) as notebook:
        notebook.metadata["saved"] = "again"
    listing = card(site, student)
    press(listing, "Submit", "It is the same work as on")
    expect(listing.locator(".receipt").first).to_contain_text("keeps that time: on time")
    picture(student, "panel-same-work")
    desk.reload()
    expect(desk.get_by_text("1 to collect")).to_be_visible()
    run_job(desk, "Collect")
    expect(desk.get_by_text("1 to collect")).to_have_count(0)
    assert marks_of(site.course)[LOGIN].seconds_late == 0

    with editing(student.folder / NAME) as notebook:
        cell(notebook, WRITTEN).source = "A better answer."
    press(listing, "Submit", " late.")


def test_feedback_on_a_teammates_work_stays_when_the_lesson_is_withdrawn(site, desk, student):
    """The student has sent nothing from this account, as a teammate has not."""
    shared = site.course.exchange / "textcat"
    page = places.by_hand_file(shared, "their key", LESSON, LESSON)
    page.write_text("<p>Your group's feedback</p>")
    for sent in student.folder.parents[1].glob("**/nbgrader_cache/textcat/*+*"):
        shutil.rmtree(sent)
    shutil.rmtree(shared / "outbound" / LESSON)
    listing = card(site, student)
    expect(listing.get_by_text("Handed in")).to_have_count(0)
    listing.get_by_role("button", name="View feedback").click()
    expect(student.get_by_role("tab", name=f"{LESSON}.html")).to_be_visible()
