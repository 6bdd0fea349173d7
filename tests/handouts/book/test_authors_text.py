"""Whatever an author's Markdown holds, its page runs no script and loads nothing remote."""

from hypothesis import given, settings
from hypothesis import strategies as st

from autograde.handouts.book.authors_text import AuthorsText
from autograde.handouts.book.book_page import titled_page
from autograde.handouts.book.linking import Linker

PIECES = [
    *(
        "$",
        "$$",
        "\n",
        "\n\n",
        "# ",
        "## ",
        "|",
        "`",
        "x^2",
        r"\qquad",
        r"\text{",
        "}",
        "lesson 01",
    ),
    *("<div>", "</div>", "<script>go()</script>", '<b onclick="go()">', "<style>", "<svg>"),
    *("![a](//example.org/a.png)", "<img src='https://example.org/a.png'>", "<img>", "<video>"),
    *("[a](javascript:go())", "[a](#b)", "[a](http://[)", "<a href='//['>", "https://example.org/"),
    *('<p style="background: url(https://example.org/a.png)">', r"\newcommand{\a}{\a}\a", "<math>"),
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_mixture_gives_a_safe_page(markdown):
    page = titled_page("lessons/a/a", AuthorsText().markdown(markdown), "A lesson")
    Linker([page], {}).link(page)
    assert page.title
    for element in [*page.heading.find_all(), *page.body.find_all()]:
        assert element.name not in ("script", "style", "link", "iframe", "svg")
        assert not {"src", "onclick"} & element.attrs.keys()
        assert "url(" not in element.get("style", "")
        assert element.get("href", "a.html").startswith(("http", "a.html"))
