"""The feedback pages and the class report, read in a real browser."""

import html
import shutil
from collections import Counter
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from pathlib import Path

import nbformat
import pytest
from browsers import chromium
from class_tools import LESSON, cell, hand_in, make_course, marks_of, run, solved
from grading_cases import NATURAL_LOG
from hypothesis import given
from hypothesis import strategies as st
from lesson_tools import SHIPPED, master
from nbgrader.api import Gradebook
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from typer.testing import CliRunner

from autograde.actions.grade import grade_course
from autograde.cli import app
from autograde.cli.demo.simulate import add_slip
from autograde.common.errors import CourseError
from autograde.common.reasons import reason
from autograde.course.folder import open_course
from autograde.course.marks.current import read_marks
from autograde.course.marks.mark import LessonMark
from autograde.course.people.roster import Student
from autograde.grading.result import NotebookResult
from autograde.nbgrader_plugin import exporter
from autograde.reports.class_report import report_page
from autograde.reports.feedback_page import feedback_page
from autograde.reports.findings import findings_of
from autograde.reports.outline import outline_of
from autograde.reports.rendering import duration, python, ticks
from autograde.reports.writing import write_pages

FIRST, SECOND = "errors-against-gain", "gain-of-an-artefact"
MARKUP = '</pre><b id="live">"\'</b><img src="x.png"><script>window.ran=1</script>{{7*7}}=1+1'
MARKUP_ID = "a&b #1 <i>"
TELLS_INPUTS = """
def entropy(probabilities):
    print("SEEN" + "CASE", probabilities)
    raise type("SEEN" + "CASE", (Exception,), {})("SEEN" + "CASE" + repr(probabilities))
print("CELL" + "OUTPUT")
"""
CONSTANT = "def word_gain(present, absent):\n    return 0.4321"
LIBRARY = "import scipy.stats\ndef entropy(p):\n    return scipy.stats.entropy(p, base=2)"


def work(written="My own words.", **answers):
    notebook = solved(**answers)
    for id in (FIRST, SECOND):
        cell(notebook, id)["source"] = written
    return notebook


def mark_by_hand(book, student, id, score, comment=None):
    book.find_grade(id, LESSON, LESSON, student).manual_score = score
    answer = id.replace("-test", "-answer")
    book.find_comment(answer, LESSON, LESSON, student).manual_comment = comment
    book.db.commit()


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("reports") / "course"
    make_course(root)
    (root.parent / "exchange").mkdir()
    with (root / "nbgrader_config.py").open("a") as config:
        config.write(f"c.Exchange.root = {str(root.parent / 'exchange')!r}\n")
        config.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    course = open_course(root)
    marked_up = work(MARKUP + "\ud800", entropy=f"raise ValueError('''{MARKUP}''')")
    handed_in = {
        "right": work(),
        "nats": work(entropy=NATURAL_LOG, word_gain=CONSTANT),
        "overridden": work(entropy=NATURAL_LOG, word_gain=CONSTANT),
        "late": work(),
        "blank": master(LESSON).student_version(),
        "tells": work(entropy=TELLS_INPUTS),
        "library": work(entropy=LIBRARY),
        "damaged": b"{",
        MARKUP_ID: {"<img src=x.png>.ipynb": marked_up},
    }
    add_slip(master(LESSON), handed_in["late"])
    for student, files in handed_in.items():
        folder = hand_in(course, student, files)
        day = 12 if student == "late" else 9
        (folder / "timestamp.txt").write_text(f"2025-03-{day:02} 15:00:00.000000 UTC")
        (folder / "submission_secret.txt").write_text(f"secret of {student}")
    grade_course(course, jobs=1)
    with Gradebook(course.directory.db_url) as book:
        book.update_or_create_assignment(LESSON, duedate=datetime(2025, 3, 10, 12))
        book.update_or_create_student(MARKUP_ID, first_name=MARKUP, last_name="King, Jr.")
        book.add_student("absent")
        mark_by_hand(book, MARKUP_ID, FIRST, 1, MARKUP)
        mark_by_hand(book, "overridden", "entropy-test", 2.5, "Only the base is wrong.")
        mark_by_hand(book, "right", FIRST, 2)
        mark_by_hand(book, "right", SECOND, 1.5, "Say why it would not carry over.")
    hand_in(course, "ungraded", work())
    return course


@pytest.fixture(scope="module")
def pages(course):
    return write_pages(course, read_marks(course))


@pytest.fixture(scope="module")
def tab():
    with chromium() as browser:
        # Without the pages' own policy, which would hide a fault in the escaping.
        yield browser.new_page(bypass_csp=True)


def read(tab, path, selector="main"):
    tab.goto(path.as_uri())
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    return " ".join(tab.inner_text(selector).split())


@pytest.fixture
def feedback(tab, pages):
    return lambda student, selector="main": read(tab, pages.feedback[student, LESSON], selector)


def test_a_mistake_is_named_with_its_cases_its_section_and_the_code(feedback):
    text = feedback("nats", "#entropy-test")
    for part in ("0 / 3", "natural logarithm", "many classes", "Entropy measures uncertainty"):
        assert part in text
    assert " ".join(NATURAL_LOG.split()) in text
    followed = feedback("nats", "#information_gain-test")
    assert "2 / 2 This builds on “Entropy in bits”," in followed


def test_totals_say_whether_they_are_final(feedback):
    assert feedback("right", "#summary").startswith("25.5 of 26 Sections to read again")
    assert "Your marker says: Say why it would not carry over." in feedback("right", f"#{SECOND}")
    assert "16 of 26 so far 2 written answers, worth 4 marks" in feedback("nats", "#summary")
    assert "not marked yet – / 2" in feedback("nats", f"#{FIRST}")
    assert feedback("blank").count("not attempted") == 11


def test_a_manual_mark_is_shown_beside_the_automatic_one(feedback):
    text = feedback("overridden", "#entropy-test")
    assert "2.5 / 3 Your marker says: Only the base is wrong." in text
    assert "The automatic checks gave 0." in text
    assert feedback("overridden", "#summary").startswith("18.5 of 26")


def test_lateness_and_repairs_are_explained(feedback):
    late = "Handed in 2 days 3 hours late. The total is after a penalty of 19 marks."
    assert late in feedback("late", "#summary")
    assert "late" not in feedback("right", "#summary")
    assert "The file <img src=x.png>.ipynb was graded." in feedback(MARKUP_ID, "#summary")


@pytest.mark.parametrize("student, cause", [("damaged", "cut short"), ("library", "from scratch")])
def test_work_under_review_has_a_reason_and_no_total(feedback, student, cause):
    text = feedback(student, "#summary")
    assert text.startswith("No mark yet") and cause in text


def test_students_are_not_told_what_is_meant_for_the_instructor():
    reasons = [reason("grader_failed", error="KeyError", place="some_function")]
    for result in (None, NotebookResult(reasons=reasons, retry=True)):
        mark = LessonMark(Student("a"), LESSON, "ungraded", 26, reasons=reasons, result=result)
        page = feedback_page(outline_of(SHIPPED[LESSON]), mark, simulated=False)
        assert "waiting to be graded" in page and "some_function" not in page


def test_feedback_holds_no_case_output_or_solution(course, pages, feedback):
    assert "Your code raised an error." in feedback("tells")
    assert "SEENCASE" in marks_of(course)["tells"].result.exercises[1].wrong_result
    for path in pages.feedback.values():
        for secret in ("SEENCASE", "CELLOUTPUT", "gave 0.4321", "Rubric", "Model answer"):
            assert secret not in path.read_text("utf-8")
    withheld = {
        " ".join(line.split())
        for ours in master(LESSON).cells
        for line in ours.source.splitlines()
        if line not in ours.blank and len(line.strip()) > 15
    }
    assert len(withheld) > 20
    for student in ("blank", "damaged"):
        text = feedback(student)
        assert [line for line in withheld if line in text] == []


def test_markup_stays_text_and_nothing_is_fetched(tab, pages):
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    theirs = pages.feedback[MARKUP_ID, LESSON]
    places = [(theirs, part) for part in ("header", f"#{FIRST} .said", f"#{FIRST} dl")]
    places += [(theirs, "#entropy-test .said"), (theirs, "#entropy-test pre")]
    places += [(pages.report, part) for part in ("#unmarked", ".unexplained", "#progress")]
    for path, part in places:
        assert MARKUP in read(tab, path, part)
        assert tab.locator("#live, img, script").count() == 0
    assert set(asked) == {theirs.as_uri(), pages.report.as_uri()}


@pytest.mark.parametrize("width", [360, 1280])
def test_pages_fit_the_screen(tab, pages, width):
    tab.set_viewport_size({"width": width, "height": 800})
    for path in (pages.report, pages.feedback[MARKUP_ID, LESSON], pages.feedback["nats", LESSON]):
        read(tab, path)
        assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_the_report_starts_with_what_needs_a_person(tab, pages):
    review = read(tab, pages.report, "main > section >> nth=0")
    for part in ("damaged", "cut short", "library", "from scratch", "ungraded", "textcat grade"):
        assert part in review
    assert "nats" not in review and "simulated" not in read(tab, pages.report)
    first = read(tab, pages.report, ".marking >> nth=0")
    assert "5 to mark" in first and "Rubric. 1 mark: the majority class" in first
    assert first.count("My own words.") == 5  # the damaged file waits for its review


def test_the_report_counts_mistakes_marks_and_unexplained_results(tab, pages):
    assert read(tab, pages.report, ".misconceptions .finding").startswith(
        "2 of 8 You used the natural logarithm"
    )
    common = read(tab, pages.report, ".unexplained > .finding")
    assert common.startswith("2 of 8 Your result is always the same") and "gave 0.4321" in common
    assert " // " in read(tab, pages.report, ".unexplained .more")  # the demo's slip
    bar = tab.locator(".stack").nth(1).get_attribute("aria-label")
    assert bar == "full marks: 2, some: 1, none: 3, not attempted: 1, to mark: 2"
    assert sum(map(int, tab.inner_text(".histogram").split())) == 7
    assert "absent missing" in read(tab, pages.report, "#progress table")


def test_the_report_links_to_each_page(tab, pages):
    read(tab, pages.report)
    assert tab.locator("table a").count() == len(pages.feedback) == 9
    tab.locator("#progress tr", has_text="King, Jr.").locator("a").click()
    assert MARKUP_ID in tab.inner_text("header")


def test_one_early_submission_does_not_become_the_open_lesson(course):
    marks = list(marks_of(course).values())
    later = SHIPPED["02_decision_trees"]
    missing = [LessonMark(mark.student, later.id, "missing", 26) for mark in marks]
    missing[0] = replace(missing[0], state="review")
    lessons = [findings_of(SHIPPED[LESSON], marks), findings_of(later, missing)]
    page = report_page(lessons, {}, simulated=False, zone=timezone(timedelta(hours=5)))
    assert "UTC+05:00" in page
    assert f'id="{LESSON}" open' in page and f'id="{later.id}">' in page


def contents(pages):
    return {whose: path.read_text("utf-8") for whose, path in pages.feedback.items()}


def test_formgrader_writes_and_releases_the_same_pages(course, pages, monkeypatch):
    ours, readings = contents(pages), []
    monkeypatch.setattr(
        exporter, "read_marks", lambda *given: readings.append(given) or read_marks(*given)
    )
    api = NbGraderAPI(CourseDirectory(config=course.config), config=course.config)

    def released():
        outbox = Path(course.config.Exchange.root, "textcat", "feedback")
        shutil.rmtree(outbox, ignore_errors=True)
        assert api.release_feedback(LESSON)["success"]
        return Counter(path.read_text("utf-8") for path in outbox.iterdir())

    assert released() == Counter(ours.values())
    shutil.rmtree(course.root / "feedback")
    assert api.generate_feedback(LESSON)["success"]
    assert contents(pages) == ours and released() == Counter(ours.values())
    assert len(readings) == 1  # for the whole class


def test_the_command_line_too_and_other_assignments_are_left_alone(course, pages):
    ours, empty = contents(pages), nbformat.v4.new_notebook(metadata=master(LESSON).metadata)
    quiz = course.path("autograded", "right", "quiz")
    quiz.mkdir()
    nbformat.write(empty, quiz / "quiz.ipynb")
    with Gradebook(course.directory.db_url) as book:
        book.add_assignment("quiz")
        book.add_notebook("quiz", "quiz")
        book.add_submission("quiz", "right")
    shutil.rmtree(course.root / "feedback")
    run("nbgrader", "generate_feedback", "*", cwd=course.root)
    assert contents(pages) == ours
    theirs = course.path("feedback", "right", "quiz") / "quiz.html"
    assert "quiz (Score: 0.0 / 0.0)" in theirs.read_text("utf-8")


def test_textcat_report_says_when_the_class_is_simulated(course, pages, tab):
    (label := course.private / "simulated").touch()
    try:
        printed = CliRunner().invoke(app, ["report", str(course.root)]).output
        assert str(pages.report) in printed and "Feedback pages: 9," in printed
        assert "This class is simulated" in read(tab, pages.report, "header")
        assert "This student is simulated" in read(tab, pages.feedback["nats", LESSON], "header")
    finally:
        label.unlink()
        write_pages(course, read_marks(course))


def test_a_course_with_no_work_is_told_where_it_goes(course):
    with pytest.raises(CourseError, match="no work to report on.*submitted"):
        write_pages(course, [])


@given(st.text("<>&\"'`ab=#\n ;"))
def test_filters_add_only_their_own_tags(text):
    plain = str(ticks(text)).replace("<code>", "`").replace("</code>", "`")
    assert "<" not in plain and html.unescape(plain) == text
    coloured = str(python(text))
    assert coloured.count("<") == 2 * coloured.count('<span class="')


@pytest.mark.parametrize(
    "seconds, words", [(1, "1 minute"), (3600, "1 hour"), (3661, "1 hour 2 minutes")]
)
def test_lateness_in_words(seconds, words):
    assert duration(seconds) == words


def test_backticks_become_code_and_the_rest_stays_text():
    assert ticks("`a<b` & c") == "<code>a&lt;b</code> &amp; c"
