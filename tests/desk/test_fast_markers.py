"""Two markers who never wait for the page, on a slow network."""

import os
import random

import pytest
import sqlalchemy as sql
from author_tools import copy_of
from desk_tools import at_rest, delay, look, open_desk, press, section, submit
from playwright.sync_api import expect
from quiz_tools import QUIZ, WRITTEN, WRONG, give_mark, put_in, quiz_marks, quiz_work, standing

from autograde.actions.grade import grade_course
from autograde.course import tables
from autograde.course.gradebook import transaction
from autograde.course.marks.by_hand import read_answer
from autograde.course.marks.rubric import Item, store_rubric

pytestmark = pytest.mark.slow
STUDENTS = [f"s{n}" for n in range(8)]
ITEMS = [Item("1", "Names the cause.", 1), Item("2", "Gives an example.", 0.5)]
SENTENCE = "Quite a good try, 1 more example would make it 2. Café"  # full of shortcuts


@pytest.fixture(scope="module")
def site(quiz_template, tmp_path_factory):
    home = tmp_path_factory.mktemp("markers")
    course = copy_of(quiz_template, home / "course")
    for student in STUDENTS:
        put_in(course, student, quiz_work(course, text=f"The answer of {student}."))
    grade_course(course)
    with open_desk(course, home) as site:
        yield site


@pytest.fixture
def markers(site):
    """Two pages, each on an answer of its own. Nothing is marked yet."""
    with transaction(site.course) as db:
        unmarked = {"manual_score": None, "extra_credit": None, "needs_manual_grade": True}
        db.execute(tables.GRADES.update().filter_by(auto_score=None), unmarked)
        db.execute(tables.COMMENTS.update(), {"manual_comment": None})
        for table in (tables.TICKS, tables.HISTORY, tables.ADJUSTMENTS):
            db.execute(table.delete())
        db.execute(tables.RESULTS.update(), {"changed_answers": {}})
        grade = db.scalar(sql.select(tables.GRADES.c.id).filter_by(auto_score=None))
        store_rubric(db, read_answer(db, grade).cell, ITEMS)
    pages = [site.visitor(name) for name in ("First", "Second")]
    for page in pages:
        page.goto(f"{site.url}/mark?lesson={QUIZ}")
        at_rest(page)
        delay(page, 300)
    yield pages
    for page in pages:
        assert page.errors == []
        page.request.post(  # so that the next test finds every answer free
            f"{site.url}/hold",
            form={"tab": page.evaluate("sessionStorage.tab ?? ''")},
            headers={"X-XSRFToken": page.evaluate("document.body.dataset.xsrf")},
        )
        page.context.close()


def stored(site):
    """Return each marked answer's mark and comment, by its grade."""
    cells = (mark.cells[WRITTEN] for mark in quiz_marks(site.course).values() if mark.cells)
    return {c.grade: (c.score, c.comment) for c in cells if c.by_hand or c.comment}


def grade_of(site, student):
    return quiz_marks(site.course)[student].cells[WRITTEN].grade


def go_to(page, grade):
    section(page, "all-answers").locator(f"[data-grade='{grade}']").click()
    assert at_rest(page) == grade


def order_of(page):
    buttons = section(page, "all-answers").locator("button")
    buttons.first.wait_for()
    return [button.get_attribute("data-grade") for button in buttons.all()]


def test_each_key_reaches_the_answer_that_it_was_meant_for(site, markers):
    page, other = markers
    order = [grade for grade in order_of(page) if grade != at_rest(other)]
    page.locator("#answer").focus()
    press(page, "1", "2", "ArrowRight", "c", [SENTENCE], "Escape", "2", "ArrowRight")
    assert page.locator("#answer").get_attribute("data-grade") in order[:2]  # we are ahead of it
    press(page, "1", "m", ["1,25"], "Enter", "0", "c", ["Oops"], *["Backspace"] * 4, ["No."])
    press(page, "Control+Enter", "c", ["Still typing"])
    assert at_rest(page) == order[4]
    press(page, [" as it comes."])
    expect(page.get_by_label("Comment")).to_have_value("Still typing as it comes.")
    expected = [(1.5, ""), (0.5, SENTENCE), (1.25, ""), (0, "No.")]
    assert stored(site) == dict(zip(order, expected))
    expect(page.locator("#questions")).to_contain_text("4/8")
    expect(page.locator("#answers b")).to_have_text(["1.5", "0.5", "1.25", "0"])
    look(page, "answer-list")


def test_keys_that_follow_a_failed_save_reach_no_answer_and_the_text_is_kept(site, markers):
    page, other = markers
    grade = at_rest(page)
    go_to(other, grade)
    press(other, "2", "ArrowRight")
    at_rest(other)
    press(page, "1", "ArrowRight", "2", "c", ["Begun before, "])
    expect(page.get_by_role("alert")).to_contain_text("by Second.\nIt now has 0.5 of 2 (item 2)")
    press(page, [SENTENCE], "Enter", "Escape", "1", "ArrowRight", "Control+Enter")
    expect(page.get_by_label("Text that was not used")).to_have_value(
        f"Begun before, {SENTENCE}\n1"
    )
    assert stored(site) == {grade: (0.5, "")}
    look(page, "typed-past-a-clash")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("It now has 0.5 of 2")
    page.get_by_role("button", name="Save mine instead").click()
    expect(page.locator("#saved")).to_have_text("Saved")
    assert stored(site) == {grade: (1, "")}


def test_a_comment_that_is_typed_past_the_last_answer_is_kept(site, markers):
    page, _ = markers
    press(page, *["0", "ArrowRight"] * 7, "c", [SENTENCE])
    expect(page.get_by_label("Text that was not used")).to_have_value(SENTENCE)
    assert list(stored(site).values()) == [(0, "")] * 7


def test_a_slow_click_just_after_typing_is_not_lost(site, markers):
    page, _ = markers
    grade = at_rest(page)
    press(page, "c", ["Typed."])
    page.get_by_role("button", name="Gives an example").click(delay=100)
    press(page, "m", [".75"])
    page.get_by_role("button", name="Next").click(delay=100)
    at_rest(page)
    assert stored(site) == {grade: (0.75, "Typed.")}
    press(page, "ArrowLeft")
    expect(page.locator("#items [aria-pressed=true]")).to_contain_text("Gives an example")


def test_going_back_and_forth_returns_to_the_same_answers_and_a_typed_mark_replaces(site, markers):
    page, _ = markers
    press(page, "1", "ArrowRight")
    second = at_rest(page)
    press(page, "1", "2", "ArrowRight", "ArrowLeft", "ArrowLeft", "ArrowRight", "m")
    assert at_rest(page) == second
    press(page, "2", "Enter")
    at_rest(page)
    assert stored(site)[second] == (2, "")


def test_a_link_saves_first(site, markers):
    page, _ = markers
    grade = at_rest(page)
    press(page, "1", "c", ["Before I go."])
    page.get_by_role("link", name="Students").click()
    expect(page.get_by_role("heading", name="Students").first).to_be_visible()
    assert stored(site) == {grade: (1, "Before I go.")}


def test_rubric_items_can_be_added_one_after_another(site, markers):
    page, _ = markers
    press(page, "a", ["Mentions purity"], "Tab", ["0.5"], "Enter")
    press(page, "a", ["Gives the 2 required points"], "Tab", ["1"], "Enter", "4")
    grade = at_rest(page)
    expect(page.locator("#items button")).to_have_count(5)
    expect(page.locator("#saved")).to_have_text("Saved")
    assert stored(site) == {grade: (1, "")}


def test_a_sentence_does_not_agree_to_a_change_of_marks(site, markers):
    page, _ = markers
    press(page, "1", "ArrowRight")
    at_rest(page)
    before = stored(site)
    press(page, "a")
    page.get_by_label("Its worth").first.fill("2")
    press(page, "Enter")
    expect(page.locator("#rubric")).to_contain_text("This will change 1 mark")
    press(page, [SENTENCE[:-5]], "Control+Enter")
    expect(page.get_by_label("Text that was not used")).to_have_value(SENTENCE[:-5])
    assert stored(site) == before


def change_worth(page, worth, marks):
    press(page, "a")
    page.get_by_label("Its worth").first.fill(worth)
    press(page, "Control+Enter")
    if marks:
        expect(page.locator("#rubric")).to_contain_text(f"This will change {marks} mark")
        press(page, "Control+Enter")
    expect(page.locator("#said")).to_contain_text("The rubric is saved")


def test_a_typed_mark_is_never_moved_by_a_change_of_worth_that_its_marker_has_not_seen(
    site, markers
):
    page, other = markers
    grade = at_rest(page)
    change_worth(other, "1.5", 0)
    press(page, "1", "m", ["1.25"], "Enter")
    expect(page.get_by_role("alert")).to_contain_text("The rubric has changed since you saw it")
    expect(page.get_by_role("alert")).to_contain_text("Yours would give 1.25 of 2")
    assert stored(site) == {}
    page.get_by_role("button", name="Save mine instead").click()
    expect(page.locator("#saved")).to_have_text("Saved")
    assert stored(site) == {grade: (1.25, "")}

    change_worth(other, "1", 1)
    press(page, "c", ["Only a comment."], "Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("It now has 0.75 of 2")
    assert stored(site) == {grade: (0.75, "")}


def test_removing_an_item_says_how_many_marks_change_and_can_be_undone(site, markers):
    page, other = markers
    press(page, "1", "2", "ArrowRight", "1", "ArrowRight", "2", "ArrowRight")
    at_rest(page)
    before = stored(site)
    press(page, "a")
    page.get_by_label("Item", exact=True).first.fill("")
    press(page, "Control+Enter")
    expect(page.locator("#rubric")).to_contain_text("This will change 2 marks")
    assert stored(site) == before
    page.get_by_role("button", name="Save, and change 2 marks").click()
    expect(page.locator("#said")).to_contain_text("2 marks changed")
    assert sorted(mark for mark, _ in stored(site).values()) == [0, 0.5, 0.5]

    other.reload()
    other.get_by_role("button", name="Undo the rubric's last change").click()
    expect(other.get_by_role("alert")).to_contain_text("This will change 2 marks")
    other.get_by_role("button", name="Undo the change").click()
    expect(other.locator("#items")).to_contain_text("Names the cause")
    assert stored(site) == before


def resubmit(site, student, text, **more):
    put_in(site.course, student, quiz_work(site.course, text=text, **more))
    grade_course(site.course)


def test_old_extra_credit_is_shown_and_is_not_confirmed_unseen(site, markers):
    page, _ = markers
    give_mark(site.course, "s3", 1, extra=1.5)
    resubmit(site, "s3", "It costs $5 and $10.")
    grade = grade_of(site, "s3")
    page.get_by_label("Marked ones too").check()
    order = order_of(page)
    go_to(page, grade)
    go_to(page, next(each for each in order if each != grade))
    press(page, "ArrowLeft", "1", "ArrowRight")
    expect(page.get_by_role("alert")).to_contain_text("Look at it before you go on")
    assert at_rest(page) == grade and standing(site.course)["s3"] == "review"
    expect(page.locator("#answer")).to_contain_text("It was given 1.5 of extra credit")
    expect(page.locator("#answer")).to_contain_text("It costs $5 and $10.")
    expect(page.locator("#answer math")).to_have_count(0)
    look(page, "questioned")
    expect(page.get_by_label("Extra credit")).to_have_value("1.5")
    page.get_by_label("Extra credit").fill("")
    press(page, "Enter")
    at_rest(page)
    assert standing(site.course)["s3"] == 9


def adjust(page, by, reason):
    page.get_by_label("Adjust their total by").fill(by)
    page.get_by_label("and tell them why").fill(reason)
    page.get_by_role("button", name="Adjust", exact=True).click()


def test_two_adjustments_clash_and_one_is_reviewed_after_a_resubmission(site, markers):
    page, other = markers
    for each in markers:
        each.goto(f"{site.url}/student?student=s5#{QUIZ}")
    adjust(page, "-1", "Untidy")
    expect(page.locator("#said")).to_contain_text("adjusted by -1")
    adjust(other, "-2", "Absent")
    expect(other.get_by_role("alert")).to_contain_text(
        "-1: “Untidy”. Attempt 1 counts. The last change was by First"
    )
    assert standing(site.course)["s5"] == 7
    look(other, "adjustments-clash")
    submit(other, "Save mine instead")
    assert standing(site.course)["s5"] == 6

    resubmit(site, "s5", "The answer of s5.", saved=1)
    assert standing(site.course)["s5"] == 6
    resubmit(site, "s5", "The answer of s5.", answer=WRONG)
    assert standing(site.course)["s5"] == "review"
    page.goto(f"{site.url}/reviews?of={QUIZ}&student=s5")
    expect(page.locator("#review")).to_contain_text("(“Absent”), and other work counts now")
    look(page, "review-adjustment")
    submit(page, "Keep this adjustment")
    assert standing(site.course)["s5"] == 3


def test_excusals_and_settings_clash_and_ones_own_save_does_not(site, markers):
    page, other = markers
    for each, reason in zip(markers, ("Ill", "Away")):
        each.goto(f"{site.url}/lesson?lesson={QUIZ}#people")
        each.get_by_label("Excuse", exact=True).fill("s7")
        each.get_by_label("and tell them why").fill(reason)
    submit(page, "Excuse")
    other.get_by_role("button", name="Excuse").click()
    expect(other.get_by_role("alert")).to_contain_text("s7 is excused already: “Ill”")
    submit(page, "Withdraw the excusal")

    page.goto(f"{site.url}/student?student=s7#{QUIZ}")
    page.get_by_label("Excuse them from this lesson").fill("Ill")
    adjust(page, "-1", "Untidy")
    expect(page.locator("#said")).to_contain_text("adjusted by -1")
    submit(page, "Excuse")
    submit(page, "Withdraw the excusal")

    for each in markers:
        each.goto(f"{site.url}/settings")
    page.get_by_label("Show students the rubric").check()
    submit(page, "Save")
    other.get_by_label("minutes of grace").fill("5")
    other.get_by_role("button", name="Save").click()
    expect(other.get_by_role("alert")).to_contain_text("rubric items are shown")


def test_two_due_dates_clash_and_typing_in_another_form_outlasts_a_save(site, markers):
    page, other = markers
    for each in markers:
        each.goto(f"{site.url}/lesson?lesson={QUIZ}#due")
    section(page, "people").get_by_label("and tell them why").fill("Half written")
    page.get_by_label("For the class").fill("2026-03-03T12:00")
    submit(page, "Set")
    expect(page.get_by_label("and tell them why")).to_have_value("Half written")
    other.get_by_label("For the class").fill("2026-03-04T12:00")
    other.get_by_role("button", name="Set", exact=True).click()
    expect(other.get_by_role("alert")).to_contain_text("The due date is Tue 2026-03-03 12:00 UTC")
    submit(other, "Drop mine")
    expect(other.get_by_label("For the class")).to_have_value("2026-03-03T12:00")


class RandomMarkers:
    """Keeps what each marker last saw on the page and saved, by the page alone."""

    def __init__(self, site, pages, seed):
        self.site, self.pages, self.rng = site, pages, random.Random(seed)
        self.saved, self.order, self.clashes = {}, order_of(pages[0]), 0

    def on_page(self, page):
        mark = page.locator("#mark").input_value()
        return float(mark.replace(",", ".")) if mark else None, page.locator(
            "#comment"
        ).input_value()

    def type_a_mark(self, page):
        page.locator("#answer").focus()
        press(page, *self.rng.choices("1120", k=self.rng.randint(1, 3)))
        if self.rng.random() < 0.4:
            press(page, "m", [self.rng.choice(["0.25", "1.25", "2", ".75", "1,5"])], "Escape")
        press(page, "c", "Control+a", [f"Note {self.rng.randrange(10**6)} a q 1"], "Escape")
        return at_rest(page), self.on_page(page)

    def finish(self, page, grade, seen):
        """Wait for a save, and settle its clash if there is one."""
        at_rest(page)
        if not page.locator("#trouble").is_visible():
            self.saved[grade] = seen
            return
        self.clashes += 1
        button = self.rng.choice(["Keep that", "Save mine instead"])
        seen = self.on_page(page)
        page.get_by_role("button", name=button).click()
        page.evaluate("steps")
        if page.locator("#trouble").is_visible():  # it changed once more
            return self.finish(page, grade, seen)
        if button == "Save mine instead":
            self.saved[grade] = seen
        assert self.on_page(page) == self.saved.get(grade, (None, ""))

    def mark(self, page, other):
        grade, seen = self.type_a_mark(page)
        press(page, self.rng.choice(["ArrowRight", "ArrowLeft"]))
        self.finish(page, grade, seen)

    def follow(self, page, other):
        go_to(page, at_rest(other))

    def save_at_once(self, page, other):
        go_to(page, at_rest(other))
        drafts = {}
        for each in (page, other):
            drafts[each] = self.type_a_mark(each)
            each.locator("#comment").focus()  # so that no timer saves it
            press(each, "End", "!")
            drafts[each] = drafts[each][0], self.on_page(each)
        for each in drafts:
            press(each, "Control+Enter")
        for each in drafts:
            at_rest(each)
        for each in sorted(drafts, key=lambda each: each.locator("#trouble").is_visible()):
            self.finish(each, *drafts[each])

    def change_a_worth(self, page, other):
        page.locator("#answer").focus()
        press(page, "a")
        page.get_by_label("Its worth").nth(self.rng.randrange(2)).fill(
            self.rng.choice(["0.25", "0.75", "1"])
        )
        told = 0
        while page.locator("#rubric").is_visible():
            if page.locator("#rubric-question").is_visible():
                told = int(page.locator("#rubric-question").inner_text().split()[3])
            page.locator("#rubric .main").click()
            at_rest(page)
        now = stored(self.site)
        assert sum(now[grade] != self.saved[grade] for grade in now) == told
        assert {g: comment for g, (_, comment) in now.items()} == {
            g: c for g, (_, c) in self.saved.items()
        }
        self.saved = now

    def step(self):
        page, other = self.rng.sample(self.pages, 2)
        for each in self.pages:
            if not at_rest(each):  # it has gone past the end
                go_to(each, self.rng.choice(self.order))
            delay(each, self.rng.choice([0, 30, 150]))
        actions = [self.mark] * 4 + [self.follow, self.save_at_once, self.change_a_worth]
        self.rng.choice(actions)(page, other)


@pytest.mark.parametrize("seed", range(int(os.environ.get("TEXTCAT_MARKER_SEEDS", 2))))
def test_after_random_actions_each_mark_is_what_its_marker_last_saw_and_saved(site, markers, seed):
    for page in markers:
        page.get_by_label("Marked ones too").check()
    term = RandomMarkers(site, markers, seed)
    for _ in range(30):
        term.step()
        assert stored(site) == term.saved
    assert term.clashes and len(term.saved) > 1
