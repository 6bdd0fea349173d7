"""A first-time instructor, who has only the desk. The tests run in order, from an empty course."""

import csv
import io
import zipfile
from datetime import datetime

import pytest
from author_tools import editing
from browsers import run_job
from class_tools import FULL, LESSON, as_bytes, cell, marks_of, solved
from desk_tools import at_rest, choose_file, download, look, open_desk, press, section, submit
from grading_cases import NAME, WRITTEN
from lesson_tools import master
from lms_tools import zipped
from playwright.sync_api import expect

from autograde.course.folder import open_course
from autograde.course.init import init_course

pytestmark = pytest.mark.slow
ESSAY = (
    "Honestly my grandmother would sort beans the same way, keeping one bowl spotless while the "
    "other stays muddled, and nobody counts that as fewer slips until a second pass is done."
)
HEADER = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission)"
KEYS = {"ann": 11, "bob": 12, "cat": 13, "dan": 14, "eve": 15, "fay": 16}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = tmp_path_factory.mktemp("first-time")
    init_course(home / "course", ["none"])
    with open_desk(open_course(home / "course"), home) as site:
        yield site


@pytest.fixture(scope="module")
def page(site):
    return site.visitor("Instructor")


def marks(site):
    return marks_of(open_course(site.course.root))


def chosen(name, content):
    content = content if isinstance(content, bytes) else content.encode()
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def to_lesson(site, page, step):
    page.goto("about:blank")
    page.goto(f"{site.url}/lesson?lesson={LESSON}")
    expect(page.locator("[data-active]")).to_have_count(0)  # a job's end can fold a section
    return section(page, step)


def work(text):
    notebook = solved()
    cell(notebook, WRITTEN)["source"] = text
    cell(notebook, "gain-of-an-artefact")["source"] = "YOUR ANSWER HERE"
    return {NAME: as_bytes(notebook)}


def worksheet(times):
    rows = [HEADER]
    for id, key in KEYS.items():
        status = "Submitted for grading" if id in times else "No submission"
        time = times.get(id, "-")
        rows.append(f"Participant {key},Simulated {id},{id}@example.org,{status},,26,{time}")
    return "\n".join(rows)


def upload(site, page, works, times):
    files = {
        f"Simulated {id}_{KEYS[id]}_assignsubmission_file/{name}": content
        for id, theirs in works.items()
        for name, content in theirs.items()
    }
    to_lesson(site, page, "collect")
    choose_file(page, "The zip of submissions", chosen("week.zip", zipped(files)))
    if times:
        sheet = chosen("grades.csv", worksheet(times))
        choose_file(page, "The grade sheet, if you have it", sheet)
    said = run_job(page, "Upload")
    look(page, "first-upload")
    return said


def test_an_empty_course_gets_a_lesson_and_a_class(site, page):
    for name in ("reviews", "students", "report", "handouts", "settings", ""):
        page.goto(f"{site.url}/{name}")
        look(page, f"first-empty-{name}")
    expect(page.locator("main")).to_contain_text("Late work loses nothing until")
    page.get_by_label(LESSON).check()
    assert f"Added {LESSON}" in run_job(page, "Add them")

    page.get_by_role("link", name="Students").click()
    choose_file(page, "A roster with", chosen("wrong.csv", "a,b\n1,2\n"))
    page.get_by_role("button", name="Add them to the class").click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved. wrong.csv")
    rows = [f"{id};Simulated {id};{id}@example.org" for id in [*KEYS, "gus"] if id != "fay"]
    choose_file(page, "A roster with", chosen("class.csv", "\n".join(["ID;Name;Email", *rows])))
    page.get_by_label("Or one student").fill("fay")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("alert").last).to_contain_text("You chose class.csv, which this button")
    submit(page, "Add them to the class")
    expect(page.locator("#said")).to_contain_text("The class has 6 students")
    page.get_by_label("email", exact=True).fill("fay@example.org")
    submit(page, "Add", page.locator("form", has_text="Or one student"))
    look(page, "first-students")
    page.get_by_role("link", name="Simulated gus").click()
    submit(page, "Drop them", section(page, "roster"))
    assert list(marks(site)) == list(KEYS)


def test_a_change_of_zone_asks_what_the_dates_keep(site, page):
    to_lesson(site, page, "due").get_by_label("For the class").fill("2026-07-01T17:00")
    submit(page, "Set")
    expect(page.locator("#due summary")).to_contain_text("Late work loses nothing")
    look(page, "first-lesson")
    for zone, keep, hour in (("Asia/Tokyo", "clock times", 8), ("America/New_York", "moments", 8)):
        page.get_by_role("link", name="Settings").first.click()
        page.get_by_label("time zone").fill(zone)
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("alert")).to_contain_text("set already: 1")
        look(page, "first-zone")
        submit(page, f"Keep their {keep}")
        assert marks(site)["ann"].due == datetime(2026, 7, 1, hour)
    to_lesson(site, page, "due")
    expect(page.get_by_label("For the class")).to_have_value("2026-07-01T04:00")
    assert "UTC" not in page.text_content("main")


def test_an_edit_is_shown_as_unreleased_unless_students_would_not_see_it(site, page):
    to_lesson(site, page, "release")
    run_job(page, "Release")
    with editing(site.course.master_path(LESSON)) as notebook:
        cell(notebook, WRITTEN).source += " Be generous."
    page.goto(site.url)
    expect(page.get_by_text("edited since")).to_have_count(0)
    with editing(site.course.master_path(LESSON)) as notebook:
        notebook.cells[0].source += "\n\nBring a pencil."
    page.goto(site.url)
    expect(page.get_by_text("edited since")).to_be_visible()
    look(page, "first-edited")
    run_job(page, "Release again")
    expect(page.get_by_text("edited since")).to_have_count(0)


def test_work_is_collected_in_the_courses_zone_and_a_late_policy_says_what_it_changes(site, page):
    works = {"ann": work(ESSAY), "bob": work(ESSAY), "cat": work("No idea.")}
    works["dan"] = {NAME: work("Damaged.")[NAME][:900]}
    works["eve"] = {
        NAME: as_bytes(master(LESSON).student_version()),
        "mine.py": b"def entropy(p):\n    return 42",
    }
    assert "as the grade sheet" in upload(site, page, works, {})
    times = dict.fromkeys(works, "2026-07-01 03:30") | {"cat": "2026-07-01 04:30"}
    upload(site, page, works, times)
    run_job(page, "Grade")
    late = {id: mark.seconds_late for id, mark in marks(site).items() if mark.seconds_late}
    assert late == {"cat": 1800}

    page.get_by_role("link", name="Settings").first.click()
    page.get_by_label("% of its marks").fill("12,5")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("This will change 1 student's total")
    assert marks(site)["cat"].score == FULL
    submit(page, "Change them")
    expect(page.locator("#said")).to_contain_text("Late work loses 12.5% of the earned marks")
    assert marks(site)["cat"].score == FULL * 0.875
    look(page, "first-settings")


def test_good_work_after_a_zero_is_one_decision_and_a_review_shows_the_other_file(site, page):
    page.goto(f"{site.url}/reviews?of={LESSON}&student=eve")
    expect(page.locator("#review")).to_contain_text("“Entropy in bits”: the notebook has no answer")
    expect(page.locator("#review pre").first).to_contain_text("return 42")
    look(page, "first-review-file")
    page.goto(f"{site.url}/reviews")
    choose_file(page, "Grade another notebook", chosen("x.pdf", "%PDF-1.7"))
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved. x.pdf is a PDF")
    page.get_by_role("button", name="Give 0 for it").click()
    submit(page, "Go on without it")
    assert marks(site)["dan"].score == 0
    upload(site, page, {"dan": work("Sent again.")}, {"dan": "2026-07-01 03:45"})
    run_job(page, "Grade")
    assert len(marks(site)["dan"].reasons) == 1
    page.get_by_role("link", name="Review", exact=True).click()
    expect(page.locator("#review button")).to_have_count(2)
    look(page, "first-review-replaced")
    submit(page, "count the new work")
    assert (marks(site)["dan"].score, marks(site)["dan"].unmarked) == (FULL, [WRITTEN])


def test_similar_work_links_to_both_and_keeps_who_looked(site, page):
    to_lesson(site, page, "grade").get_by_role("link", name="Look for similar work").click()
    pair = page.locator("details", has_text="grandmother").first
    pair.evaluate("details => details.open = true")
    pair.get_by_label("A note").fill("Asked them <b>both</b>.")
    submit(page, "Record that I looked", pair)
    page.reload()
    expect(pair.locator("summary")).to_contain_text("looked at")
    pair.locator("summary").click()
    expect(pair).to_contain_text("Asked them <b>both</b>. Instructor")
    look(page, "first-similar")
    links = pair.get_by_role("link", name="all of their work")
    assert [link.get_attribute("href")[-3:] for link in links.all()] == ["ann", "bob"]
    links.last.click()
    expect(page.locator("main")).to_contain_text("grandmother")


def test_the_class_is_marked_excused_returned_and_exported(site, page):
    people = to_lesson(site, page, "people")
    for id in ("eve", "fay"):
        people.get_by_label("Excuse", exact=True).fill(id)
        people.get_by_label("and tell them why").fill("Ill")
        submit(page, "Excuse")
    expect(page.locator("#written")).to_contain_text("0 of 4 marked")
    look(page, "first-people")
    page.get_by_role("link", name="Written answer 1").click()
    at_rest(page)
    press(page, *["1", "ArrowRight"] * 4)
    expect(page.locator("#answer")).to_contain_text("All 4 answers here are marked")
    page.goto(site.url)
    assert "4 pages" in run_job(page, "Return feedback")
    page.get_by_role("link", name="Export", exact=True).click()
    choose_file(page, "Your LMS's grade sheet", chosen("g.csv", worksheet({})))
    page.get_by_role("button", name="Export a plain CSV file").click()
    expect(page.get_by_role("alert")).to_contain_text("You chose g.csv")
    look(page, "first-export")
    page.get_by_label("from", exact=False).last.select_option("Moodle")
    run_job(page, "Fill it in")
    rows = csv.DictReader(io.StringIO(download(page).decode("utf-8-sig")))
    assert [float(row["Grade"]) for row in rows if row["Grade"]] == [23, 23, 20.12, 23]

    page.get_by_role("link", name="Class report").click()
    expect(page.locator("#totals tbody tr").first.locator("td")).to_have_text(
        ["26", "4", "4", "22.3", "23", "20.1", "23"]
    )
    page.get_by_text("Every student's totals").click()
    expect(page.locator("#totals tr", has_text="cat")).to_contain_text("20.12 of 26")
    look(page, "first-report")


def test_a_file_that_a_job_would_not_read_is_refused(site, page):
    page.goto(site.url)
    answer = page.request.post(
        f"{site.url}/start_job",
        multipart={"kind": "export", "lesson": LESSON, "sheet": chosen("g.csv", "x")},
        headers={"X-XSRFToken": page.evaluate("document.body.dataset.xsrf")},
    )
    assert (answer.status, "g.csv" in answer.json()["error"]) == (400, True)


@pytest.mark.parametrize(
    ("name", "file"),
    [("quiz", "quiz-key.html"), ("kit", "student-kit/README.md"), ("book", "book/index.html")],
)
def test_a_handout_is_made_and_downloaded(site, page, name, file):
    page.goto(f"{site.url}/handouts")
    section(page, name).get_by_label("Entropy").check()
    expect.set_options(timeout=300_000)
    assert "done" in run_job(page, f"Make the {name}")
    expect.set_options(timeout=45_000)
    assert file in zipfile.ZipFile(io.BytesIO(download(page))).namelist()
    look(page, f"first-{name}")
