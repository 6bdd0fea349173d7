"""A week at the desk, in a real browser. The tests run in order, on one course and one server."""

import csv
import io
import re
import shutil
import zipfile

import nbformat
import pytest
import requests
from browsers import run_job
from class_tools import FULL, LESSON, as_bytes, cell, configured, hand_in, marks_of, solved
from desk_tools import at_rest, choose_file, download, look, open_desk, section, submit
from grading_cases import CASES, NAME, NATURAL_LOG, PNG, WRITTEN, zipped
from nbgrader.api import Gradebook
from playwright.sync_api import expect

from autograde.course.folder import open_course
from autograde.desk.routes import ACTIONS, PAGES

pytestmark = pytest.mark.slow
HTML = '"></textarea><img src="x" onerror="window.ran=1"><script>window.ran=1</script>'
TEXTS = {
    "ann": "The **rule** stays; $H = -\\sum_i p_i \\log_2 p_i$ falls.\n\n![](attachment:a.png)",
    "bob": "The majority stays the same in both groups.",
    "cat": f"Purer groups help later. {HTML}",
    "dan": "No idea.",
}


def work(text, **answers):
    notebook = solved(**answers)
    cell(notebook, WRITTEN).update(source=text, attachments={"a.png": {"image/png": PNG}})
    cell(notebook, "gain-of-an-artefact")["source"] = "YOUR ANSWER HERE"
    return notebook


def written(site):
    marks = marks_of(open_course(site.course.root))
    return {id: mark.cells[WRITTEN] for id, mark in marks.items() if mark.cells}


@pytest.fixture(scope="module")
def site(course_template, tmp_path_factory):
    home = tmp_path_factory.mktemp("desk")
    course = open_course(shutil.copytree(course_template, home / "my course"))
    course = configured(course, 'c.AssignLatePenalties.plugin_class = "autograde.late.PerDay"')
    with open_desk(course, home) as site:
        yield site


@pytest.fixture(scope="module")
def page(site):
    return site.visitor(f"Lead {HTML}")


def test_every_route_refuses_a_stranger_and_a_forged_form(site, page):
    stranger = requests.Session()
    stranger.trust_env = False
    for name in PAGES:
        answer = stranger.get(f"{site.url}/{name}", allow_redirects=False)
        assert (answer.status_code, answer.headers["Location"][:6]) == (302, "/login")
    for name in ACTIONS:
        forged = {"headers": {"X-XSRFToken": "a"}, "cookies": {"_xsrf": "a"}}
        assert stranger.post(f"{site.url}/{name}", **forged).status_code == 403
        assert page.request.post(f"{site.url}/{name}").status == 403
        assert page.request.get(f"{site.url}/{name}").status == 405


def test_an_empty_course_says_what_comes_next(site, page):
    assert "token" not in page.url
    for name in ("reviews", "students", "report", f"mark?lesson={LESSON}", "student?student=x", ""):
        page.goto(f"{site.url}/{name}")
        page.wait_for_load_state("networkidle")
        look(page, f"empty-{name.partition('?')[0]}")
    assert "The student version is ready" in run_job(page, "Release")
    assert f"{LESSON}/{NAME}" in zipfile.ZipFile(io.BytesIO(download(page))).namelist()


def test_dates_are_set_in_the_courses_zone(site, page):
    page.get_by_role("link", name="Settings").first.click()
    page.get_by_label("time zone").fill(HTML)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("is not a time zone")
    look(page, "settings")
    page.get_by_label("time zone").fill("europe/paris")
    page.get_by_label("Show students the rubric").check()
    submit(page, "Save")
    page.goto(site.url)
    page.get_by_role("link", name="Set a date").click()
    page.get_by_label("For the class").fill("2026-07-01T12:00")
    for _ in range(2):
        submit(page, "Set")
    with Gradebook(site.course.directory.db_url) as book:
        assert str(book.find_assignment(LESSON).duedate) == "2026-07-01 10:00:00"


def test_a_download_is_collected_and_graded_through_a_reload(site, page, tmp_path):
    files = {}
    for id, text in TEXTS.items():
        stem = f"Entropy_{id}_attempt_2026-07-01-{'13' if id in ('bob', 'dan') else '11'}-00-00"
        answers = {"entropy": NATURAL_LOG + "  # by Cat"} if id == "cat" else {}
        files[f"{stem}_{NAME}"] = as_bytes(work(text, **answers))
        files[f"{stem}.txt"] = f"Name: Simulated {id.title()} <b> ({id})\n"
    (tmp_path / "week 1.zip").write_bytes(b"not a zip")
    choose_file(page, "The zip of submissions", tmp_path / "week 1.zip")
    assert "failed" in (said := run_job(page, "Upload")) and ".textcat" not in said
    (tmp_path / "week 1.zip").write_bytes(zipped(files))
    choose_file(page, "The zip of submissions", tmp_path / "week 1.zip")
    assert "4 handed in, with 4 to grade" in run_job(page, "Upload")
    page.get_by_role("button", name="Grade", exact=True).click()
    page.locator("[data-active]").wait_for()
    page.reload()
    expect(page.locator("#jobs")).to_contain_text("Graded 4; 0 unchanged")
    expect(page.locator("#written")).to_contain_text("4 answers to mark")
    section(page, "people")
    page.get_by_label("Extend for").fill("Dan")
    page.get_by_label("until", exact=True).fill("2026-07-02T12:00")
    submit(page, "Grant")
    look(page, "lesson")


def shown(page):
    expect(page.locator("#answer")).to_have_attribute("data-grade", re.compile("."))
    return at_rest(page)


def move_on(page, *keys):
    before = shown(page)
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#answer")).not_to_have_attribute("data-grade", before)


def open_answer(site, page, student):
    page.goto("about:blank")
    page.goto(f"{site.url}/mark?lesson={LESSON}&part={WRITTEN}#{written(site)[student].grade}")
    shown(page)


def test_two_markers_draw_from_one_queue_by_keyboard(site, page):
    other = site.visitor("Assistant")
    for each in (page, other):
        each.goto(site.url)
        each.get_by_role("link", name="Mark", exact=True).click()
        shown(each)
    assert shown(page) != shown(other)
    assert not re.search(r"\b(ann|bob|cat|dan)\b", page.url + page.inner_text("main"), re.I)
    move_on(page, "1", "ArrowRight")
    other.keyboard.press("c")
    other.keyboard.type(f"Say why. {HTML}")
    move_on(other, "Escape", "1", "2", "ArrowRight")
    move_on(other, "0", "ArrowRight")
    expect(other.locator("#answer")).to_contain_text("with other markers")
    move_on(page, "ArrowLeft")
    move_on(page, "ArrowRight")
    move_on(page, "q", "2", "m", "0", ".", "5", "Enter")
    expect(page.locator("#answer")).to_contain_text("All 4 answers here are marked")
    look(page, "finished")
    given = sorted((each.score, each.comment[:8]) for each in written(site).values())
    assert given == [(0, ""), (0.5, "Say why."), (1, ""), (2, "Say why.")]
    other.close()


def test_shares_part_the_class_between_them(site, page):
    open_answer(site, page, "ann")
    totals = []
    for share in ("1/2", "2/2", ""):
        with page.expect_response("**/show") as answer:
            page.locator("#share").select_option(share)
        totals.append(answer.value.json()["total"])
    assert totals[0] + totals[1] == totals[2] == 4


def test_a_changed_item_reaches_everyone_and_a_new_one_can_be_ticked(site, page):
    open_answer(site, page, "ann")
    expect(page.locator("#answer math")).to_have_count(1)
    assert page.locator("#answer img").evaluate("image => image.naturalWidth") == 1
    for key in ["a", *"Neat $x^2$", "Tab", *"0,25"]:
        page.keyboard.press(key)
    page.get_by_label("Item", exact=True).first.fill(f"The majority stays. {HTML}")
    page.get_by_label("Its worth").first.fill("0.75")
    look(page, "rubric")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("This will change 2 marks")
    look(page, "rubric-question")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#said")).to_contain_text("2 marks changed")
    assert sorted(each.score for each in written(site).values()) == [0, 0.5, 0.75, 1.75]
    page.get_by_role("button", name="No marks").click()
    for key in "13":
        page.keyboard.press(key)
    expect(page.locator("#saved")).to_have_text("Saved")
    assert written(site)["ann"].score == 1
    look(page, "marking")


def test_a_clash_is_shown_with_formgrader_too(site, page):
    open_answer(site, page, "cat")
    other = site.visitor("Assistant")
    other.goto(site.url.replace("/desk", f"/formgrader/gradebook/{LESSON}/{LESSON}"))
    with Gradebook(site.course.directory.db_url) as book:
        notebook = book.find_submission_notebook(LESSON, LESSON, "cat").id
    other.goto(site.url.replace("/desk", f"/formgrader/submissions/{notebook}/"))
    other.wait_for_load_state("networkidle")
    with other.expect_response("**/api/grade/*"):
        other.locator(f"#{WRITTEN}").fill("1.25")
        other.keyboard.press("Tab")
    other.close()
    for key in ("m", "2", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("alert")).to_contain_text("by Assistant.\nIt now has 1.25 of 2")
    assert written(site)["cat"].score == 1.25
    look(page, "clash")
    page.get_by_role("button", name="Save mine instead").click()
    expect(page.locator("#saved")).to_have_text("Saved")
    assert written(site)["cat"].score == 2


def test_a_killed_server_loses_no_typing(site, page):
    open_answer(site, page, "bob")
    site.running.close()
    page.get_by_label("Comment").fill("Typed while it was down.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("Not saved. The server doesn't answer")
    look(page, "failed-save")
    site.start()
    page.goto(site.address)
    open_answer(site, page, "bob")
    expect(page.get_by_label("Comment")).to_have_value("Typed while it was down.")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert written(site)["bob"].comment == "Typed while it was down."


def test_each_kind_of_review_shows_its_evidence_and_can_be_settled(site, page):
    course = site.course
    hand_in(course, "bob", work(f"Purity matters. {HTML}"))
    hand_in(course, "eve", CASES["library_function"].make(course))
    hand_in(
        course,
        "fay",
        {
            NAME: work("Mine.", entropy=NATURAL_LOG),
            f"{HTML[:30]}.ipynb".replace("/", ""): work("Mine."),
        },
    )
    hand_in(course, "gus", b"%PDF-1.7")
    hand_in(course, "hal", {NAME: work("Here.")}, lesson=".")
    hand_in(course, "hal", {"notes.txt": b""}, lesson="misc")
    page.goto(site.url)
    assert "5 to review" in run_job(page, "Grade")
    look(page, "lessons")
    page.get_by_role("link", name="Review", exact=True).click()
    review = page.locator("#review")
    for name, evidence, choice in (
        ("changed", [TEXTS["bob"], "Purity matters.", "Typed while"], "Keep what was given"),
        ("library", ["uses scipy.stats.entropy", "return st.entropy(p, base=2)"], "Give 0 of 3"),
        ("two-notebooks", ["np.log(x)", "np.log2(p)"], "Grade this one"),
        ("pdf", ["is a PDF"], "Give 0 for it"),
        ("misplaced", ["work belongs in", "Here."], "Move it there"),
    ):
        for text in evidence:
            expect(review).to_contain_text(text)
        look(page, f"review-{name}")
        submit(page, choice)
        expect(page.locator("[data-active]")).to_have_count(0)
    submit(page, "Go")
    expect(page.get_by_text("No submission is waiting")).to_be_visible()
    page.goto(site.url)
    expect(page.locator("[data-active]")).to_have_count(0)
    assert {mark.status for mark in marks_of(course).values()} <= {"graded", "repaired"}
    with Gradebook(course.directory.db_url) as book:
        assert not any(each.flagged for each in book.notebook_submissions(LESSON, LESSON))
    assert len(list(course.root.glob("superseded/set aside*/**/*.*"))) == 2


def test_an_override_needs_a_reason_and_every_total_agrees_with_the_export(site, page):
    page.get_by_role("link", name="Students").click()
    page.get_by_label("Find").fill("BOB")
    page.locator("tbody tr:visible a").click()
    section(page, LESSON)
    page.get_by_role("link", name="Entropy in bits", exact=True).click()
    page.get_by_label("Mark", exact=False).first.fill("2")
    page.get_by_label("Extra credit").fill("1,5")
    page.get_by_label("Comment").fill(HTML)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Give a reason")
    page.get_by_label("Reason").fill(HTML)
    look(page, "override")
    submit(page, "Save")
    expect(page.locator("#history p").first).to_contain_text(
        "mark none → 2; extra credit none → 1.5"
    )
    total = page.locator(".total b").inner_text()
    look(page, "student")
    page.get_by_role("link", name="Students").click()
    look(page, "students")
    listed = [text.rstrip("+") for text in page.locator("tbody td").all_inner_texts()]
    page.goto(site.url)
    run_job(page, "Export all marks as CSV")
    rows = {row["student_id"]: row for row in csv.DictReader(io.StringIO(download(page).decode()))}
    assert listed == [row["score"] for row in rows.values()]
    assert total == rows["bob"]["score"]
    assert (float(rows["bob"]["late_penalty"]) > 2, rows["dan"]["late_penalty"]) == (True, "0")


def test_feedback_is_returned_once_it_is_final(site, page):
    page.goto(f"{site.url}/lesson?lesson={LESSON}")
    section(page, "return")
    assert "5 pages" in (said := run_job(page, "Return feedback")) and "not final: 3" in said
    expect(page.locator("#return")).to_contain_text("5 returned")
    pages = zipfile.ZipFile(io.BytesIO(download(page)))
    page.goto(f"{site.url}/feedback?lesson={LESSON}&student=ann")
    assert page.request.get(page.url).body() == pages.read(f"ann/{LESSON}.html")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.locator(f"#{WRITTEN} math").count() >= 2 and page.locator("img").count() == 1
    assert "$" not in page.inner_text("main") and "Neat" in page.inner_text("main")
    look(page, "feedback")
    page.goto(f"{site.url}/feedback?lesson={LESSON}&student=bob")
    assert "Your marker gave 2 marks, and 1.5 of extra credit" in page.inner_text("main")
    look(page, "feedback-override")
    page.goto(f"{site.url}/feedback?lesson={LESSON}&student=eve")
    assert "“Entropy in bits”: the answer uses scipy.stats.entropy" in page.inner_text("main")
    page.goto(f"{site.url}/work?lesson={LESSON}&student=cat")
    look(page, "work")


def test_the_reports_links_work_and_it_can_be_shown_without_names(site, page):
    page.goto(f"{site.url}/report")
    look(page, "report")
    page.locator(".finding summary").first.click()
    page.locator(".finding a").first.click()
    expect(page.get_by_text("Feedback for Simulated")).to_be_visible()
    page.go_back()
    page.get_by_role("link", name="Without names").click()
    expect(page.get_by_text("natural logarithm").first).to_be_visible()
    assert not re.search(r"\b(ann|bob|cat|dan|eve|fay)\b", page.content(), re.I)
    look(page, "projected")
    page.goto(f"{site.url}/lesson?lesson={LESSON}")
    section(page, "grade").get_by_role("link", name="Look for similar work").click()
    expect(page.get_by_role("heading", name="Similar work")).to_be_visible()
    assert page.evaluate("window.ran") is None


def test_a_groups_work_is_chosen_once_and_a_member_is_adjusted_alone(site, page, tmp_path):
    (tmp_path / "groups.csv").write_text("Student;Team\nann;Owls\ncat;Owls\n")
    page.goto(f"{site.url}/lesson?lesson={LESSON}")
    section(page, "people")
    choose_file(page, "A sheet with the columns", tmp_path / "groups.csv")
    assert "has 1 group" in run_job(page, "Set the groups")
    page.get_by_role("link", name="Review", exact=True).click()
    expect(page.locator("#review")).to_contain_text("Purer groups help later")
    look(page, "review-group")
    submit(page, "Count ann")
    page.goto(f"{site.url}/student?student=cat#{LESSON}")
    page.get_by_label("Adjust their total by").fill("-2")
    page.get_by_label("and tell them why").fill(HTML)
    submit(page, "Adjust")
    expect(page.locator("#history p").first).to_contain_text("adjustment none → -2")
    marks = marks_of(site.course)
    assert (marks["ann"].score, marks["cat"].score) == (FULL + 1, FULL - 1)
    assert page.evaluate("window.ran") is None


def test_a_total_above_the_maximum_is_confirmed_and_an_excusal_is_shown(site, page):
    page.goto(f"{site.url}/student?student=cat#{LESSON}")
    expect(page.get_by_text("This replaces the adjustment of -2")).to_be_visible()
    expect(page.get_by_text("but the group's work is that of ann")).to_be_visible()
    page.get_by_label("Adjust their total by").fill("20")
    page.get_by_role("button", name="Adjust", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("maximum")
    assert marks_of(site.course)["cat"].adjustment == -2
    look(page, "above-the-maximum")
    submit(page, "Allow that")
    assert marks_of(site.course)["cat"].adjustment == 20

    page.goto(f"{site.url}/student?student=gus#{LESSON}")
    page.get_by_label("Excuse them from this lesson").fill(f"Ill. {HTML}")
    submit(page, "Excuse")
    expect(page.locator("details.card > summary").first).to_contain_text("excused")
    expect(page.locator("#history")).to_contain_text("Entropy in bits: mark none → 0")
    look(page, "excused")
    page.get_by_role("link", name="The page that they see").click()
    expect(page.locator("main")).to_contain_text("This lesson does not count")
    look(page, "feedback-excused")
    page.goto(f"{site.url}/students")
    expect(page.locator("tbody tr", has_text="gus")).to_contain_text("excused")
    look(page, "students-excused")


def test_an_unclear_order_is_asked_about_and_a_collect_is_undone(site, page, tmp_path):
    def upload(text, hour):
        stem = f"Entropy_ida_attempt_2026-07-01-{hour}-00-00"
        files = {f"{stem}_{NAME}": as_bytes(work(text)), f"{stem}.txt": "Name: Simulated (ida)\n"}
        (tmp_path / "more.zip").write_bytes(zipped(files))
        page.goto(f"{site.url}/lesson?lesson={LESSON}")
        expect(page.locator("[data-active]")).to_have_count(0)  # a job's end can fold a section
        section(page, "collect")
        choose_file(page, "The zip of submissions", tmp_path / "more.zip")
        run_job(page, "Upload")

    def counted_text():
        notebook = site.course.path("submitted", "ida", LESSON) / NAME
        return cell(nbformat.read(notebook, as_version=4), WRITTEN).source

    hand_in(site.course, "ida", work("Sent by email."))
    upload("Sent to the LMS.", "09")
    page.goto(f"{site.url}/reviews?of={LESSON}&student=ida")
    for text in ("Which attempt counts?", "Sent by email.", "Sent to the LMS."):
        expect(page.locator("#review")).to_contain_text(text)
    look(page, "review-order")
    submit(page, "Count attempt 1")
    page.goto(site.url)
    expect(page.locator("[data-active]")).to_have_count(0)
    assert (marks_of(site.course)["ida"].status, counted_text()) == ("graded", "Sent by email.")

    page.goto(f"{site.url}/student?student=ida#{LESSON}")
    look(page, "attempts")
    submit(page, "Count attempt 2")
    assert counted_text() == "Sent to the LMS."
    upload("From the wrong week.", "10")
    assert counted_text() == "From the wrong week."
    page.get_by_role("button", name="Undo the last collect").click()
    run_job(page, "Undo it")
    look(page, "undone")
    assert counted_text() == "Sent to the LMS."


def test_the_marks_of_a_renamed_lesson_are_carried_over(site, page):
    before = {id: mark.adjustment for id, mark in marks_of(site.course).items()}
    (site.course.root / "source" / LESSON).rename(site.course.root / "source" / "week1")
    page.goto(site.url)
    expect(page.locator("main")).to_contain_text(f"{LESSON}, which is no longer in source/")
    look(page, "renamed")
    page.get_by_label(f"{LESSON} is now").select_option("week1")
    submit(page, "Carry everything over")
    after = marks_of(open_course(site.course.root), "week1")
    assert {id: mark.adjustment for id, mark in after.items()} == before
