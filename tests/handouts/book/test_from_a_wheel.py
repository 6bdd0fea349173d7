"""The book of the shipped lessons, made by an installed wheel and read in a real browser."""

import re
import sys
import tomllib

import nbformat
import pytest
from author_tools import editing
from book_tools import all_text, dead_links, hosted, page_of
from browsers import chromium, offline_page, picture, serious_faults
from class_tools import LESSON, run
from environments import declared_needs, install
from lesson_tools import lesson_ids, master
from PIL import Image
from playwright.sync_api import expect

from autograde.course.gate.outward import Gate
from autograde.course.lessons.catalogue import CHECKOUT

pytestmark = pytest.mark.slow
PHONE, LAPTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
PROSE = """() => {
    const copy = document.querySelector("article").cloneNode(true);
    copy.querySelectorAll("pre, code, table.dataframe").forEach(element => element.remove());
    return copy.textContent;
}"""


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    run(sys.executable, "-m", "build", "--no-isolation", "--wheel", "--outdir", folder, CHECKOUT)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        yield folder


@pytest.fixture(scope="module")
def textcat(outside):
    """Runs the command with only the libraries that we declare."""
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    needs = declared_needs(CHECKOUT) + project["optional-dependencies"]["book"]
    scripts = install(next(outside.glob("*.whl")), needs, outside / "env", copy=True)
    return lambda *arguments: run(scripts / "textcat", *arguments, cwd=outside).stdout


@pytest.fixture(scope="module")
def book(textcat, outside):
    said = textcat("book", "book").splitlines()
    count = len(lesson_ids())
    assert said[: count + 1] == [f"Running lessons: {n} of {count} done." for n in range(count + 1)]
    assert said[count + 1].startswith(f"Wrote {count} lessons")  # and no remark came before it
    return outside / "book"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def test_without_the_extra_it_says_what_to_install(outside):
    scripts = install(next(outside.glob("*.whl")), declared_needs(CHECKOUT), outside / "plain")
    said = run(scripts / "textcat", "book", "none", cwd=outside, check=False).stderr
    assert "pip install sphinx" in said and not (outside / "none").exists()


def test_a_course_with_an_edited_lesson_and_one_of_its_own(textcat, outside):
    textcat("init", "course", "--lesson", "1")
    textcat("new", "course", "word_variety")
    with editing(outside / "course" / "source" / LESSON / f"{LESSON}.ipynb") as notebook:
        notebook.cells.append(nbformat.v4.new_code_cell("print('Two rows:', entropy([0.5, 0.5]))"))
    assert "Wrote 2 lessons" in textcat("book", "ours", "--course", "course")
    assert "Two rows: 1.0" in page_of(outside / "ours", LESSON).text
    assert "YOUR CODE HERE" in page_of(outside / "ours", "word_variety").text
    assert dead_links(outside / "ours") == []


def test_no_link_is_dead(book):
    assert dead_links(book) == []
    linked = [link["href"] for link in page_of(book, LESSON).select("a[href]")]
    assert "../02_decision_trees/02_decision_trees.html" in linked


def test_it_holds_nothing_that_is_withheld(book):
    files = (path for path in book.rglob("*") if path.is_file())
    Gate(None).check_files({str(path.relative_to(book)): path.read_bytes() for path in files}, book)
    assert not re.search(r"BEGIN (SOLUTION|HIDDEN|MARK)|Model answer\.|Rubric\.", all_text(book))


@pytest.mark.parametrize("lesson", lesson_ids())
def test_a_page_has_its_lessons_code_and_figures(book, lesson):
    page, folder = page_of(book, lesson), book / "lessons" / lesson
    given = CHECKOUT / "notebooks" / lesson / f"{lesson}.ipynb"
    assert (folder / given.name).read_bytes() == given.read_bytes()
    code = [cell.blank.strip() for cell in master(lesson).cells if cell.is_code]
    assert [cell.text.strip() for cell in page.select(".cell-code")] == list(filter(None, code))
    images = page.select("figure img")
    assert images == page.select("img")  # a slider's picture is there once
    assert len(images) >= 4 and "Traceback" not in page.text
    for image in images:
        assert len(image["alt"]) > 40
        assert Image.open(folder / image["src"]).width >= 1000


def test_a_subset_runs_nothing_again_and_has_no_dead_link(book, textcat, outside):
    assert "had to run 0" in textcat("book", "two", "--lesson", "1", "--lesson", "4")
    assert dead_links(outside / "two") == []
    assert "02_decision_trees" not in all_text(outside / "two")


@pytest.mark.parametrize(("size", "scheme"), [(LAPTOP, "light"), (PHONE, "dark")])
def test_every_page_works_from_a_folder(book, browser, size, scheme):
    page, errors = offline_page(browser, viewport=size, color_scheme=scheme), []
    page.on("pageerror", lambda error: errors.append(error))
    failed = []
    page.on("requestfailed", lambda request: failed.append(request))
    for path in sorted(book.rglob("*.html")):
        page.goto(path.as_uri())
        picture(page, f"book-{path.stem}-{scheme}")
        assert page.locator("html").get_attribute("data-theme") == scheme
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], path
        assert serious_faults(page) == [], path
        if path.name != "search.html":
            assert not re.findall(r"\\\S+|\$\S*[_^{=]\S*|[_^]\{", page.evaluate(PROSE)), path
            assert not re.search(r"<code>(\$|\\begin)", page.content()), path
    assert page.outside == [] and errors == []
    # It is axe that asks for the styles again, as a script may not do in a folder.
    assert [request.url for request in failed if request.resource_type != "xhr"] == []


@pytest.mark.parametrize("is_hosted", [False, True])
def test_a_search_finds_the_lesson_and_the_glossary_entry(book, browser, tmp_path, is_hosted):
    page = offline_page(browser, viewport=LAPTOP)
    with hosted(book, tmp_path) as address:
        page.goto(f"{address if is_hosted else book.as_uri()}/index.html")
        page.get_by_role("button", name="Search").first.click()
        page.keyboard.type("hyperparameter\n")
        expect(page.locator(".search-summary")).to_contain_text("Search finished")
        results = page.locator("ul.search")
        expect(results.get_by_role("link", name="Lesson 06").first).to_be_visible()
        assert serious_faults(page) == []
        results.locator('a[href$="glossary.html#hyperparameter"]').click()
        expect(page.locator("#hyperparameter h2")).to_be_in_viewport()
    assert page.outside == []


def test_a_page_is_printed_in_the_light_theme(book, browser):
    page = offline_page(browser, color_scheme="dark")
    page.goto((book / "notation.html").as_uri())
    theme = "document.documentElement.dataset.theme"
    page.evaluate(f"addEventListener('beforeprint', () => window.printedIn = {theme})")
    page.pdf()
    assert page.evaluate(f"[window.printedIn, {theme}]") == ["light", "dark"]


def test_a_phone_can_reach_the_other_lessons(book, browser):
    page = offline_page(browser, viewport=PHONE)
    page.goto((book / "glossary.html").as_uri())
    page.locator(".primary-toggle:visible").click()
    page.get_by_role("link", name="Lesson 03: Naive Bayes").click()
    expect(page.locator("article h1")).to_contain_text("Naive Bayes")
