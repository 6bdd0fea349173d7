"""A book of lessons as instructors really write them."""

import base64
import io
import re
import zipfile

import pytest
from author_tools import fails, labelled, sharing, solution, write_master
from book_tools import all_text, dead_links, page_of, read_page
from browsers import chromium, offline_page, serious_faults
from leak_tools import HIDDEN, MODEL, PICTURE, RIVERS, SOLUTION, write_rivers
from nbformat.v4 import new_code_cell as code
from nbformat.v4 import new_markdown_cell as prose
from PIL import Image

from autograde.course.folder import open_course
from autograde.course.init import init_course

TITLE = "Rivers <img src=x onerror=alert(1)> & {{ lakes }}"
ODD = "Semaine 2 é"
SAVED_ON_A_MAC = "re\u0301sume\u0301 #10, 50%"
WORDS = r"""# 1) Costs *in* `<img src=x>` & <b>pounds</b>
It costs $5 and $10. $\newcommand{\norm}[1]{\lVert #1 \rVert}$ Now $\norm{w} < 1$.

.. include:: conf.py

[Rivers](../rivers/rivers.ipynb#Rivers), [below](#The-end), [part two](part%20two.ipynb),
[the data](data/depths.csv), [a lost file](lost.pdf), [a broken lesson](../broken/broken.ipynb).

![A dot](dot.png) ![A pasted dot](attachment:dot.png) ![A remote map](https://example.org/map.png)

<script>document.title = "ran"</script><iframe src="https://example.org/film"></iframe>
<link rel="stylesheet" href="https://example.org/style.css">

<div class="alert alert-info"><h4>Note</h4>3$\times$3 is $3^2$.</div>
<div style="display: none">A note to self.</div>

| Event | Probability |
|---|---|
| $P(A|B)$ | 0.3 |

See https://example.org/page. [The second task](#1.2-Task), [its anchor](#cost).

## 1.1 Task

## 1.2 Task

## It takes $2^{10}$ steps <a id="cost"></a>

#### The end
"""
SLIDER = """import ipywidgets, matplotlib.pyplot as plt

@ipywidgets.interact(slope=(0, 6))
def line(slope=2):
    plt.plot([0, slope])
    plt.show()"""


def answered(*after):
    """The cells of a lesson with a function to write and a value to predict."""
    return [
        labelled("answer", "triple", solution("def triple(x):", "return sum([x] * 2, start=x)")),
        labelled("test", "triple-test", "assert triple(1) == 3", 1),
        labelled("answer", "guess", solution("", "guess = 7919")),
        labelled("test", "guess-test", "assert hash(guess) % 7 == 2", 1),
        *after,
    ]


def leaky_cells():
    """Ways in which a supplied cell shows an answer without naming a tested variable."""
    answers = [
        solution("def answer_one():", "return 'hidden-1'"),
        solution("", "best = 'hidden-2'; chosen = best; list = None"),
        solution("import pandas as pd", "table = pd.DataFrame({'hidden-3': [1]})"),
        solution("from sklearn.svm import SVC", "model = SVC(C=7919)"),
    ]
    shown = ["answer_one()", "print(best)", "table", "model", "!echo {chosen}", "print(message)"]
    shown += [
        "import traceback\ntry: triple(None)\nexcept TypeError: print(traceback.format_exc())"
    ]
    return [
        *(labelled("answer", f"answer-{n}", answer) for n, answer in enumerate(answers)),
        labelled("test", "fixed", "message = f'It is {chosen}'\nassert answer_one()", 1),
        labelled("written", "by-hand", solution("why = None", "why = 'hidden-4'"), 1),
        *map(code, [*shown, "print(why)"]),
    ]


@pytest.fixture(scope="module")
def made(tmp_path_factory, launcher):
    folder = tmp_path_factory.mktemp("book")
    init_course(folder / "course", ["01_entropy"])
    course = open_course(folder / "course")
    write_rivers(course)
    words = prose(WORDS)
    words.attachments = {"dot.png": {"image/png": base64.b64encode(PICTURE).decode()}}
    write_master(course, ODD, [words, *answered(code(SLIDER))])
    two = "import units\nprint(open('data/depths.csv').read(), file=open('out/copy', 'w'))"
    write_master(course, ODD, [code(two)], name="part two")
    write_master(course, ODD, [code("print(open('out/copy').read())")], name=SAVED_ON_A_MAC)
    source = course.path("source", ".", ODD)
    (source / "out").mkdir()
    (source / "units.py").write_text("METRE = 1")
    (source / "dot.png").write_bytes(PICTURE)
    (source / "data").mkdir()
    (source / "data" / "depths.csv").write_text("depth\n4.25\n")
    tagged = code("print('tagged', triple(2639))", metadata={"tags": ["shows-answer"]})
    meant = code("triple(None)", metadata={"tags": ["raises-exception"]})
    shown = ["print('direct', guess)", "more = guess + 0", "more", "print('free', triple(14))"]
    write_master(course, "outputs", answered(*map(code, shown), tagged, meant))
    write_master(course, "broken", answered(code("1 / 0")))
    write_master(course, "leaky", [*answered(), *leaky_cells()])
    lessons = [f"--lesson={id}" for id in (RIVERS, ODD, "outputs", "broken", "leaky")]
    options = ["--title", TITLE, "--colab", "https://github.com/you/kit", *lessons]
    with sharing(launcher):
        return folder / "book", fails("book", folder / "book", "--course", course.root, *options)


@pytest.fixture
def book(made):
    return made[0]


@pytest.mark.slow
def test_a_lesson_that_fails_is_named_and_stops_no_other(made):
    book, said = made
    assert "broken was left out" in said and "ZeroDivisionError" in said
    assert {each.name for each in (book / "lessons").iterdir()} == {RIVERS, ODD, "outputs", "leaky"}


def test_no_solution_model_answer_or_hidden_test_is_anywhere(book):
    text = all_text(book)
    for line in [*SOLUTION.splitlines(), *HIDDEN.splitlines(), MODEL[30:80], "start=x"]:
        assert line.strip() not in text
    assert not re.search(r"cross_sect|\b2233\b|overstat", text)  # as they would be in an index
    assert "assert discharge(1, [1], 1) == 1" in page_of(book, RIVERS).text


def test_an_output_that_states_an_answer_is_left_out(book):
    page = page_of(book, "outputs")
    assert not re.search(r"\b791[79]\b", all_text(book))
    assert page.text.count("would give away an answer") == 3
    assert "free 42" in page.text and "TypeError" in page.text


def test_an_answer_is_left_out_however_a_cell_reaches_it(made):
    book, said = made
    assert "hidden-" not in all_text(book) and "holds a line of an answer" in said
    assert page_of(book, "leaky").text.count("would give away an answer") == 8


def test_a_slider_is_a_still_picture_of_a_slides_size(book):
    page = page_of(book, ODD)
    [image] = page.select("figure img")
    assert "its settings (slope: 2)" in page.text and int(image["width"]) < 700
    assert Image.open(book / "lessons" / ODD / f"{ODD}-figure-1.png").width > 1400


def test_links_work_or_become_words(made):
    book, said = made
    assert dead_links(book) == []
    page = page_of(book, ODD)
    links = {link.text: link["href"] for link in page.select("a[href]")}
    assert links["Rivers"] == "../rivers/rivers.html#Rivers" and "https://example.org/page" in links
    for words, heading in {
        "below": "The end",
        "The second task": "1.2",
        "its anchor": "It",
    }.items():
        assert page.find(id=links[words].partition("#")[2]).parent.text.startswith(heading)
    assert links["part two"] == "part%20two.html" and links["the data"] == "data/depths.csv"
    assert "a lost file, a broken lesson." in page.text and "a lost file" not in links
    assert "lost.pdf leads nowhere" in said and "example.org/map.png is a link" in said
    assert {"A dot", "A pasted dot"} <= {image["alt"] for image in page.select("img")}


def test_a_lesson_offers_its_files_and_colab(book):
    links = {link.text: link["href"] for link in page_of(book, RIVERS).select(".downloads a")}
    assert links["Download the notebook"] == "rivers.ipynb"
    assert links["Open in Colab"] == (
        "https://colab.research.google.com/github/you/kit/blob/main/notebooks/rivers/rivers.ipynb"
    )
    archive = zipfile.ZipFile(io.BytesIO((book / "lessons" / ODD / f"{ODD}.zip").read_bytes()))
    assert {f"{ODD}/data/depths.csv", f"{ODD}/part two.ipynb"} <= set(archive.namelist())
    assert "4.25" in page_of(book, ODD, "résumé _10, 50_").text


def test_an_authors_text_stays_text_and_loads_nothing(book):
    page = page_of(book, ODD)
    assert page.h1.text.startswith("1) Costs in <img src=x> & pounds")
    assert "It costs $5 and $10." in page.text and ".. include:: conf.py" in page.text
    formulas = [formula.text for formula in page.select("math")]
    assert formulas == ["‖w‖<1", "×", "32", "P(A|B)", "210"] and page.select("td")[1].text == "0.3"
    assert "A note to self" not in page.text
    assert "It takes 2^10 steps" in page.find_parent("body").select_one("nav.page-toc").text
    assert read_page(book / "index.html").select_one(".logo__title").text == TITLE
    with chromium() as browser:
        tab = offline_page(browser, color_scheme="dark")
        for path in sorted(book.rglob("*.html")):
            tab.goto(path.as_uri())
            assert TITLE in tab.title() and tab.locator("[onerror]").count() == 0
            assert serious_faults(tab) == []
        assert tab.outside == []
