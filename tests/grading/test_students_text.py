"""What students write stays text, in the marked notebook and in a real Formgrader."""

import base64

import pytest
from browsers import chromium, free_port, offline_page, serving
from bs4 import BeautifulSoup
from class_tools import LESSON, cell, code, hand_in, insert_after, prose, solved
from grading_cases import PNG, WRITTEN
from hypothesis import given
from hypothesis import strategies as st
from nbconvert.filters import markdown2html

from autograde.actions.grade import grade_course
from autograde.course.changing import short_action
from autograde.course.people.enrolment import store_people
from autograde.course.people.identity import Person
from autograde.course.people.roster import Roster
from autograde.grading.marked_notebook import _inert
from autograde.grading.safe_text import TAGS

RUN = "window.ran=1"
IMAGE = f"<img src=x onerror={RUN}>"
ATTEMPTS = [
    f'<img src="x" onerror="{RUN}">',
    *(IMAGE, f"<script>{RUN}</script>", f"<svg onload={RUN}>", f"[a](javascript:{RUN})"),
    *(f'<a href="javascript:{RUN}">a</a>', "<iframe srcdoc='<script>parent.ran=1</script>'>"),
    *(f"${IMAGE}$", f"$$\n{IMAGE}\n$$", f"\\begin{{a}}{IMAGE}\\end{{a}}", f"`{IMAGE}`"),
    *(f'![" onerror="{RUN}](x)', f"```mermaid\n{IMAGE}\n```", "[a](page.html)", "</div></div>"),
    *("<style>*{display:none}</style>", f"$\\href{{javascript:{RUN}}}{{a}}$", "<!--"),
    *(f"$&#92;href{{javascript:{RUN}}}{{a}}$", f"# {WRITTEN}", "![](attachment:gone.png)"),
    *(f"{WRITTEN}\n---", "![](https://example.org/a.png)"),
]


def as_formgrader_shows(text):
    return BeautifulSoup(markdown2html(_inert(text, lambda name: None)), "html.parser")


@given(
    st.lists(st.sampled_from([*ATTEMPTS, *"$`\n*>\\ |", "\n\n", "    "]), max_size=8).map("".join)
)
def test_no_mixture_of_tricks_leaves_anything_active(text):
    shown = as_formgrader_shows(text)
    assert "\\href" not in shown.get_text()
    for tag in shown.find_all():
        assert tag.name in TAGS
        assert set(tag.attrs) <= {"href", "rel", "alt"}
        assert tag.get("href", "https://").startswith("https://")


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (
            "**Gain** is $a<b$ and $x_1 * y_2 * z$",
            "<strong>Gain</strong> is $a&lt;b$ and $x_1 * y_2 * z$",
        ),
        ("the word <unk> [counts]", "the word &lt;unk&gt; [counts]"),
        ("H<sub>2</sub>", "H<sub>2</sub>"),
        ("```\nif a < b:\n\n    c\n```", "if a &lt; b:\n\n    c"),
        ("|a|b|\n|-|-|\n|1|<|", "<td>&lt;</td>"),
        ("$$\n\\begin{matrix}1&2\\\\3&4\\end{matrix}\n$$", "\\begin{matrix}1&amp;2\\\\3&amp;4"),
    ],
)
def test_ordinary_markdown_and_tex_are_kept(text, kept):
    assert kept in str(as_formgrader_shows(text))


@pytest.mark.slow
def test_nothing_runs_in_formgrader_and_pictures_are_shown(empty_course, tmp_path):
    course, notebook = empty_course, solved(entropy=f"raise ValueError({IMAGE!r})  # {IMAGE}")
    pictures = f"![a](attachment:a b.png) ![b](data:image/png;base64,{PNG}) ![c](plot.png)"
    answer = cell(notebook, WRITTEN)
    answer["source"] = "\n\n".join([pictures, "**Gain** is $a<b$.", *ATTEMPTS])
    answer["attachments"] = {"a b.png": {"image/png": PNG}}
    shows = f"from IPython.display import *\nprint({IMAGE!r})\n"
    shows += f"display(HTML({IMAGE!r}), Javascript({RUN!r}))"
    insert_after(notebook, "setup-01", code(shows), code(f"%%html\n{IMAGE}"), *map(prose, ATTEMPTS))
    notebook["metadata"]["title"] = IMAGE
    files = {f"{IMAGE}.ipynb": notebook, "plot.png": base64.b64decode(PNG), f"{IMAGE}.txt": b""}
    for student in ("o'neil&lt;", f'">{IMAGE}'):
        hand_in(course, student, files)
    with short_action(course) as edit:
        store_people(edit, Roster(), {"o'neil&lt;": Person("1", name=f"{IMAGE}, {IMAGE}")})
    grade_course(course, render=True)
    port = free_port()
    server = [
        "jupyter-server",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        "--IdentityProvider.token=t",
    ]
    with serving(server, port, course.root, tmp_path), chromium() as browser:
        page, home = offline_page(browser), f"http://127.0.0.1:{port}/formgrader"
        for path in (
            "manage_students",
            f"manage_submissions/{LESSON}",
            f"gradebook/{LESSON}/{LESSON}",
        ):
            page.goto(f"{home}/{path}?token=t")
            page.locator("tbody a").first.wait_for()
            assert page.evaluate("window.ran") is None
        page.locator("tbody a").first.click()
        page.wait_for_load_state("networkidle")
        assert page.evaluate("window.ran") is None
        assert page.locator("input.score:visible").count() == 11
        assert page.locator(f"[id='{WRITTEN}']").count() == 1
        shown = page.locator(".nbgrader_cell", has=page.locator(f"#{WRITTEN}"))
        assert (
            shown.locator("img[src]").evaluate_all("all => all.map(a => a.naturalWidth)") == [1] * 3
        )
        assert shown.locator("strong").inner_text() == "Gain"
        assert not any("example.org" in address for address in page.outside)
        shown.screenshot(path=tmp_path / "answer.png")
