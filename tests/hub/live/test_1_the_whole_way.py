"""Two lessons, from release to returned feedback, in a browser and with a restart between them."""

import csv
import io
import re
import signal
from pathlib import Path

import psutil
import pytest
from browser_tools import (
    Pages,
    card,
    cell_with,
    in_terminal,
    job,
    lesson_page,
    menu,
    open_browser,
    press,
    run_cell,
)
from browsers import picture
from desk_tools import section, submit
from hub_tools import LESSON, SECOND
from playwright.sync_api import expect

pytestmark = pytest.mark.hub
ENTROPY = """def entropy(probabilities):
    return sum(-p * np.{log}(p) for p in probabilities if p > 0)"""
ANSWER, COMMENT = "Gain also rewards a purer branch.", "Good. Say why <purity> helps."
POLICY = 'c.AssignLatePenalties.plugin_class = "autograde.late.PerDay"; c.PerDay.percent = 100'
MEND = "Mended on Tuesday."


@pytest.fixture(scope="module")
def pages(hub):
    with open_browser() as browser:
        yield Pages(browser, hub)


def as_instructor(pages, hub, command):
    page = pages[hub.teacher]
    page.goto(hub.desk)
    page.get_by_role("link", name="JupyterLab").click()
    expect(page.locator(".jp-DirListing-item").first).to_be_visible()
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    return in_terminal(page, hub, command)


def fetch(page, lesson):
    card(page, lesson).get_by_role("button", name="Fetch").click()
    card(page, lesson).get_by_role("link", name=f"{lesson}.ipynb").click()
    expect(page.get_by_text("| Idle")).to_be_visible()


def hand_in(page, lesson):
    card(page, lesson).get_by_role("button", name="Submit").click()
    expect(page.get_by_text(f"{lesson} is handed in")).to_be_visible()
    return card(page, lesson).locator(".receipt").first


def feedback(page, lesson):
    card(page, lesson).get_by_role("button", name="View feedback").click()
    return page.frame_locator(".jp-HTMLViewer:visible iframe").locator("body")


def test_an_instructor_arrives_in_the_desk_and_releases(hub, pages):
    page = pages[hub.teacher]
    expect(page.get_by_role("heading", name="Lessons")).to_be_visible()
    page.get_by_role("link", name="Settings").first.click()
    page.get_by_label("time zone").fill("Europe/Paris")
    submit(page, "Save")
    lesson_page(page, hub, LESSON)
    assert "can now fetch it" in job(page, "Release")
    section(page, "due").get_by_label("For the class").fill("2025-07-01T12:00")
    submit(page, "Set")
    section(page, "people").get_by_label("Extend for").fill(hub.student)
    page.get_by_label("until", exact=True).fill("2099-01-05T09:30")
    submit(page, "Grant")
    picture(page, "01-released")


def test_an_instructors_terminal_has_the_commands(hub, pages):
    add = "nbgrader db student add visitor"
    said = as_instructor(
        pages, hub, f"echo '{POLICY}' >> nbgrader_config.py; {add} && textcat due ."
    )
    assert f"{LESSON}: due Tue 2025-07-01 12:00 CEST" in said and "loses 100%" in said
    page = pages[hub.teacher]
    page.goto(hub.desk)
    page.get_by_role("link", name="Students").click()
    expect(page.get_by_text("No account on the hub: visitor.")).to_be_visible()
    picture(page, "02-no-account")


def test_a_student_sees_their_date_and_hands_in_what_they_see(hub, pages):
    page = pages[hub.student]
    expect(card(page, LESSON)).to_contain_text("Due Mon 2099-01-05 09:30 CET, with your extension")
    picture(page, "03-arrived")
    expect(menu(page, "Nbgrader")).to_have_text(["Assignment List"])
    page.keyboard.press("Escape")
    fetch(page, LESSON)
    work(page)
    run_cell(page, "YOUR ANSWER HERE", ANSWER)
    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(1)
    receipt = hand_in(page, LESSON)
    expect(receipt).to_contain_text(re.compile(r"Handed in .* CES?T: on time"))
    expect(receipt).to_contain_text(re.compile(rf"{LESSON}.ipynb: 2 of \d+ answers filled in"))
    picture(page, "09-receipt")


def work(page):
    run_cell(page, "start_lesson()")
    run_cell(page, "def entropy(", ENTROPY.format(log="log"))
    check = run_cell(page, 'check("entropy")')
    expect(check).to_contain_text("You used the natural logarithm")
    cell_with(page, 'check("entropy")')
    picture(page, "05-diagnosis")
    run_cell(page, "def entropy(", ENTROPY.format(log="log2"))
    expect(run_cell(page, 'check("entropy")')).to_contain_text("public cases pass")
    picture(page, "06-right")

    figure = run_cell(page, "figures.class_mix(")
    image = figure.locator(".jp-OutputArea img:visible")
    before = image.get_attribute("src")
    cell_with(page, "figures.class_mix(")
    picture(page, "07-widget")
    track = figure.locator(".noUi-base").first
    track.click(position={"x": 20, "y": 2})
    expect(image).not_to_have_attribute("src", before)
    expect(image).to_have_attribute("src", re.compile("^data:image/png"))
    picture(page, "08-widget-moved")

    page.get_by_role("button", name="Validate").click()
    dialog = page.locator(".jp-Dialog")
    expect(dialog).to_contain_text("not attempted yet")
    assert 'check("entropy")' not in dialog.inner_text()
    dialog.get_by_role("button").last.click()


def test_a_late_joiner_hands_in_a_renamed_notebook_and_a_second(hub, pages):
    said = hub.change_roster(hub.roster([*hub.students, hub.joiner]))
    assert f"to create (1): {hub.joiner}" in said and hub.has_server(hub.student)
    page = pages[hub.joiner]
    expect(card(page, LESSON)).to_contain_text(re.compile(r"Due Tue 2025-07-01 12:00 CEST(?!,)"))
    fetch(page, LESSON)
    run_cell(page, "def entropy(", ENTROPY.format(log="log2"))
    run_cell(page, "YOUR ANSWER HERE", "It halves $H = -\\sum_i p_i \\log_2 p_i$.")
    page.get_by_role("tab", name=f"{LESSON}.ipynb").click(button="right")
    page.get_by_text("Rename Notebook…").click()
    page.locator(".jp-Dialog input").fill("mine.ipynb")
    page.keyboard.press("Enter")
    expect(page.get_by_role("tab", name="mine.ipynb")).to_be_visible()
    new = f"import nbformat as n; n.write(n.v4.new_notebook(), '{LESSON}/Untitled.ipynb')"
    in_terminal(page, hub, f'cd; python -c "{new}"')
    receipt = hand_in(page, LESSON)
    expect(receipt).to_contain_text(re.compile(r"days.* late.*Untitled.ipynb.*mine.ipynb: 2", re.S))
    picture(page, "10-late")


def test_two_instructors_mark_at_once(hub, pages):
    first, second = markers = pages[hub.teacher], pages[hub.assistant]
    expect(second.get_by_role("heading", name="Lessons")).to_be_visible()
    lesson_page(first, hub, LESSON)
    assert "2 handed in, with 2 to grade" in job(first, "Collect")
    assert "Graded 2;" in (said := job(first, "Grade")) and "confined" not in said
    for page in markers:
        page.goto(hub.desk)
        page.get_by_role("link", name="Mark", exact=True).click()
        expect(page.locator("#answer")).to_have_attribute("data-grade", re.compile("."))
    assert sum(ANSWER in page.inner_text("#answer") for page in markers) == 1
    picture(second, "11-marking")
    for page in markers:
        page.get_by_label("Comment").fill(COMMENT)
        page.locator("#mark").fill("1.5")
        page.keyboard.press("Enter")
        expect(page.locator("#answer")).to_contain_text(re.compile("other markers|are marked"))
    first.goto(hub.desk)  # an empty answer is left to a person, as it may be in the second notebook
    first.get_by_role("link", name="Mark", exact=True).click()
    expect(first.locator("#answer")).to_contain_text("may be elsewhere")
    first.keyboard.press("0")
    first.keyboard.press("ArrowRight")
    expect(first.locator("#answer")).to_contain_text("is marked")
    history = ""
    for login in (hub.student, hub.joiner):
        first.goto(f"{hub.desk}/student?student={login}")
        history += first.locator("main").text_content()
    assert hub.teacher in history and hub.assistant in history
    second.get_by_role("link", name="Log out").click()
    second.goto(hub.desk)
    expect(second.get_by_label("Password")).to_be_visible()
    pages.close(hub.assistant)


def test_feedback_reaches_both(hub, pages):
    lesson_page(pages[hub.teacher], hub, LESSON)
    assert "Returned to 2 students" in job(pages[hub.teacher], "Return feedback")
    for login, mark in ((hub.joiner, "0"), (hub.student, "4.5")):
        shown = feedback(pages[login], LESSON)
        expect(shown).to_contain_text(f"{mark} of 26")
        expect(shown).to_contain_text(COMMENT)
    picture(pages[hub.student], "12-feedback")


def test_formgrader_agrees_with_the_export_and_fetches_nothing(hub, pages):
    page = pages[hub.teacher]
    job(page, "Export a plain CSV file")
    with page.expect_download() as started:
        page.locator("#jobs").get_by_role("link", name="Download").first.click()
    rows = csv.DictReader(io.StringIO(started.value.path().read_text()))
    scores = {row["student_id"]: row["score"] for row in rows if row["status"] != "missing"}
    assert scores == {hub.student: "4.5", hub.joiner: "0"}

    page.get_by_role("link", name="Formgrader").click()
    lesson = page.get_by_role("row").filter(has_text=LESSON)
    expect(lesson).to_contain_text("2025-07-01 12:00:00")
    expect(lesson.locator("td.edit a")).to_be_hidden()
    expect(page.get_by_text("Add new assignment...", exact=True)).to_be_hidden()
    picture(page, "13-formgrader")
    master = page.request.get(lesson.locator("td.name a").evaluate("link => link.href"))
    assert master.ok and f"/services/textcat/tree/source/{LESSON}" in master.url
    lesson.locator("td.num-submissions a").click()
    for _ in ("submissions", "students"):
        for login, score in scores.items():
            row = page.get_by_role("row").filter(has_text=login)
            expect(row.locator("td.score")).to_contain_text(re.compile(f"^{score} /"))
        page.get_by_role("link", name="Manage Students").click()
    expect(page.get_by_text("Add new student...")).to_be_hidden()
    for link in (page.get_by_role("row").filter(has_text=hub.joiner).locator("td.name a"), None):
        (link or page.get_by_role("link", name=LESSON)).click()
        expect(page.locator("td.score").get_by_text("0 / 26", exact=True)).to_be_visible()
    page.locator("td.name").get_by_role("link", name=LESSON).click()
    expect(page.locator("p").filter(has_text="It halves").locator("math")).to_be_visible()
    picture(page, "14-formgrader-notebook")
    assert page.outside == []


def test_formgrader_never_takes_back_a_mark(hub, pages):
    student, page = pages[hub.student], pages[hub.teacher]
    student.get_by_role("tab", name=f"{LESSON}.ipynb").click()
    run_cell(student, ANSWER, f"{ANSWER} Always.")
    hand_in(student, LESSON)
    page.goto(hub.desk.replace("/desk", "/formgrader"))
    assert hub.student in press(page, "collect")
    press(page, "generate-feedback")
    assert f"{hub.student} keeps the feedback" in press(page, "release-feedback")
    expect(feedback(student, LESSON)).to_contain_text("4.5 of 26")
    lesson_page(page, hub, LESSON)
    assert "Graded 1;" in job(page, "Grade")


def test_a_dropped_student_is_out_without_a_restart(hub, pages):
    assert "No longer able to log in" in hub.change_roster(hub.roster(hub.students))
    assert hub.session(hub.joiner) is None
    hub.wait_until(lambda: not hub.has_server(hub.joiner))
    pages[hub.joiner].goto(hub.url)
    expect(pages[hub.joiner].get_by_label("Password")).to_be_visible()
    assert (hub.home(hub.joiner) / LESSON / "mine.ipynb").exists() and hub.has_server(hub.student)


def test_after_a_restart_a_mended_lesson_reaches_those_who_fetched_it(hub, pages):
    pages.close()
    for child in psutil.Process(hub.process.pid).children():  # the hub stops them with Ctrl-C
        status = Path(f"/proc/{child.pid}/status").read_text()
        ignored = int(re.search(r"SigIgn:\s*(\w+)", status)[1], 16)
        assert not ignored & 1 << (signal.SIGINT - 1), child.cmdline()
    hub.stop()
    assert "KeyboardInterrupt" not in hub.log.read_text()
    with (hub.layout.private / "site_config.py").open("a") as settings:
        settings.write('c.Spawner.mem_limit = "1G"\n')
    hub.start()
    teacher, student = pages[hub.teacher], pages[hub.student]
    expect(teacher.get_by_role("heading", name="Lessons")).to_be_visible()
    lesson_page(teacher, hub, SECOND)
    job(teacher, "Release")
    fetch(student, SECOND)
    master = f"source/{SECOND}/{SECOND}.ipynb"
    as_instructor(pages, hub, f"sed -i 's/# Lesson 02:/# {MEND}/' {master}")
    lesson_page(teacher, hub, SECOND)
    job(teacher, "Release again")
    run_cell(student, "YOUR ANSWER HERE", ANSWER)
    expect(student.get_by_text(f"Your instructor has changed {SECOND}")).to_be_visible()
    picture(student, "15-told")
    card(student, SECOND).get_by_role("button", name="Update").click()
    expect(student.get_by_text("up to date, with your answers kept")).to_be_visible()
    expect(student.get_by_role("button", name="Update")).to_have_count(0)
    picture(student, "16-updated")
    student.get_by_role("tab", name=f"{SECOND}.ipynb").click()
    student.locator(".jp-Notebook .jp-WindowedPanel-outer:visible").evaluate(
        "e => e.scrollTo(0, 0)"
    )
    expect(cell_with(student, MEND)).to_be_visible()
    expect(cell_with(student, ANSWER)).to_be_visible()
    [old] = (hub.home(hub.student) / "earlier-copies").glob(f"*/{SECOND}.ipynb")
    assert ANSWER in old.read_text() and MEND not in old.read_text()


def test_feedback_on_work_put_in_by_hand_reaches_the_list(hub, pages):
    teacher, folder = pages[hub.teacher], f"submitted/{hub.student}"
    grade = f"textcat grade . --lesson {SECOND}"
    assert "Graded 1;" in as_instructor(pages, hub, f"cp -r release/{SECOND} {folder} && {grade}")
    teacher.goto(hub.desk.replace("/desk", "/formgrader"))
    assert f"No feedback on {SECOND} was released" in press(teacher, "release-feedback", SECOND)
    lesson_page(teacher, hub, SECOND)
    assert "Returned to 1 student" in job(teacher, "Return feedback")
    expect(feedback(pages[hub.student], SECOND)).to_contain_text(MEND)


def test_a_student_over_the_memory_limit_is_told_and_can_log_out(hub, pages):
    page = pages[hub.student]
    page.get_by_role("tab", name=f"{SECOND}.ipynb").click()
    run_cell(page, ANSWER)
    page.keyboard.press("b")
    page.keyboard.press("Enter")
    page.keyboard.insert_text("held = b'x' * 1_200_000_000")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("You went over your 1 GB of memory")).to_be_visible()
    picture(page, "17-memory")
    page.locator(".jp-Dialog").get_by_role("button").last.click()
    page.get_by_role("link", name="Log out").click()
    expect(page.get_by_label("Password")).to_be_visible()
    page.goto(f"{hub.url}/user/{hub.student}/lab")
    expect(page.get_by_label("Password")).to_be_visible()
