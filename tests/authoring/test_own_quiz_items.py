"""An instructor's own quiz items, and all that can be wrong in one."""

import html
import json
import re
from pathlib import Path

import pytest
from author_tools import append, copy_of, fails, succeeds, swap
from hypothesis import given
from hypothesis import strategies as st

from autograde.authoring.quiz.drawing import quiz_items
from autograde.authoring.quiz.fields import fill, rounded_by_hand
from autograde.common.errors import CourseError
from autograde.handouts.quizzes.content import as_html
from textcat_utils.checking.quiz_data import rounded

OWN = "style"
GUIDE = (Path(__file__).parents[2] / "docs" / "exercises.md").read_text("utf-8")
[EXAMPLE] = re.findall(r"```python\n(@measuring.quiz.*?)```", GUIDE, re.DOTALL)
CHOICE = """
@measuring.quiz(
    "The more varied text",
    question="Which varies more: A with {{ a }} different words of 50, or B with {{ b }} of 100?",
    answer='"A" if a / 50 >= b / 100 else "B"',
    working='A has {{ x = a / 50 }} and B has {{ y = b / 100 }}, so {{ "A" if x >= y else "B" }}.',
)
def choice(rng):
    return {"a": rng.integers(10, 40), "b": rng.integers(20, 80), "options": ["A", "B"]}
"""

pytestmark = pytest.mark.usefixtures("warm")


@pytest.fixture(scope="module")
def template(tmp_path_factory, warm):
    root = tmp_path_factory.mktemp("own") / "course"
    succeeds("init", root, "--lesson", "none")
    (root / ".textcat" / "secret").write_text("fedcba9876543210" * 2)  # the same draw in every run
    succeeds("new", root, OWN)
    append(root / "exercises" / f"{OWN}.py", EXAMPLE)
    return root


@pytest.fixture
def course(template, tmp_path):
    return copy_of(template, tmp_path)


def items_of(course):
    return quiz_items(course.catalogue().find(OWN), course.secret)


def test_the_guides_item_reaches_the_quiz_and_the_students_practice(course, tmp_path):
    succeeds("build", course.root)
    assert "Questions: 2" in succeeds(
        "quiz", course.root, "--to", "canvas", "--output", tmp_path / "quiz.zip"
    )
    checks = json.loads((course.path("release", ".", OWN) / f"{OWN}.checks.json").read_bytes())
    practice, secret = checks["practice"][1], items_of(course)[1]
    assert practice["section"] == "Variety is the share of words that are new"
    for variant in practice["variants"]:
        total, different = map(int, re.findall(r"\d+", variant["question"])[:2])
        assert variant["answer"] == pytest.approx(different / total, abs=0.0006)
        assert variant["wrong"][0]["value"] == pytest.approx(total / different, abs=0.0006)
        assert variant["question"] not in [each.question for each in secret.variants]


def test_a_faulty_item_stops_the_build_and_names_its_line(course):
    module = course.exercises / f"{OWN}.py"
    swap(module, "words: {{ different / total }}", "words: {{ total / different }}")
    said = fails("build", course.root)
    assert re.search(rf"{OWN}\.py, line \d+: the quiz item 'The variety of a long text'", said)
    assert "the last field of its working gives" in said


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('catches=["upside-down"]', 'catches="upside down"', "Choose from: upside-down, capitals"),
        ('    catches=["upside-down"],\n', "", "the mistake 'capitals' gives the right answer"),
        ('"1 - different / total"', '"total / different"', "give the same answer"),
        ("rng.integers(20, 60), rng.integers(70, 200)", "rng.integers(2, 9), 10", "drawn before"),
        (
            "rng.integers(20, 60), rng.integers(70, 200)",
            "70, rng.integers(300, 400)",
            "good variants",
        ),
        ("rng.integers(20, 60), rng", "rng.integers(1, 3), 1000 + rng", "too close to 0"),
        ("rng.integers(20, 60)", "__import__('random').randint(20, 60)", "no randomness but `rng`"),
        ("{{ total }} words", "{{ totl }} words", "name 'totl' is not defined"),
        ("{{ total }} words", "{{total}} words", "needs a space"),
        ("{{ total }} words", "{{ total + }} words", "SyntaxError"),
        ("{{ total }} words", "{{ {1: 2} }} words", "a field can show"),
        ("What is its variety?", "What is $\\frac{a}{b}$?", 'r"""'),
        ("{{ total }} words", "{total} words", "needs a space"),
        ("{{ total }} words", "${{total}}$ words", "needs a space"),
        ("{{ total }} words", "{{ total:.2f }} words", "`total:.2f` gives SyntaxError"),
        ("{{ total }} words", "${{ total }} and ${{ total }}", "For money"),
        ("What is its variety?", "What is $\\nu$?", 'r"""'),
        ("What is its variety?", "\n\n    {{ [[1, 2]] }}", "a row of headings"),
        (
            'answer="variety(text)",\n    working="D',
            'answer="variety(text) * total**9",\n    working="D',
            "must be below",
        ),
        ("What is its variety?", "See ![this](a.png).", "picture"),
        ("    wrong=", "    decimals=0,\n    wrong=", "decimals=0"),
        ("    wrong=", "    decimals=7,\n    wrong=", "0, 1, 2 or 3"),
        ('"The variety of a long text"', '"The variety of a text"', "another quiz item"),
        ('return {"different"', 'return total, {"different"', "must return a dict"),
        (
            "words: {{ different / total }}",
            "words: {{ x = 1000 + different / total }} {{ x - 1000 }}",
            "rounding the steps",
        ),
    ],
)
def test_a_fault_in_an_item_is_named(course, old, new, says):
    swap(course.exercises / f"{OWN}.py", old, new)
    with pytest.raises(CourseError) as raised:
        items_of(course)
    assert says in str(raised.value)
    assert f"{OWN}.py, line" in str(raised.value)


def test_a_choice_has_no_ties_and_no_favourite(course):
    append(course.exercises / f"{OWN}.py", CHOICE)
    variants = items_of(course)[2].variants
    assert sum(variant.answer for variant in variants) == 30
    for variant in variants:
        a, _, b, _ = map(int, re.findall(r"\d+", variant.question))
        assert abs(2 * a - b) >= 2
        assert variant.answer == (b > 2 * a)


def test_a_tie_between_whole_numbers_is_rejected(course):
    counts = CHOICE.replace("x = a / 50", "x = 2 * a").replace("y = b / 100", "y = b")
    append(
        course.exercises / f"{OWN}.py",
        counts.replace("rng.integers(20, 80)", "2 * rng.integers(10, 40)"),
    )
    for variant in items_of(course)[2].variants:
        a, _, b, _ = map(int, re.findall(r"\d+", variant.question))
        assert 2 * a != b


def test_a_wrong_value_never_rounds_to_the_right_whole_number(course):
    item = EXAMPLE.replace("long text", "page").replace('"variety(text)"', '"math.ceil(total / 9)"')
    item = item.replace("{{ different / total }}", "{{ math.ceil(total / 9) }}")
    item = item.replace('catches=["upside-down"]', "decimals=0").replace(
        "1 - different / total", "total / 9"
    )
    append(course.exercises / f"{OWN}.py", item)
    for variant in items_of(course)[2].variants:
        assert variant.written(variant.wrong[0].value) != variant.written(variant.answer)


def test_a_question_that_was_given_a_name_is_recognised_too(course):
    module = course.exercises / f"{OWN}.py"
    question = re.search(r'question=(""".*?""")', EXAMPLE, re.DOTALL)[1]
    swap(module, question, "QUESTION")
    swap(module, "splitting = ", f"QUESTION = {question}\nsplitting = ")
    (course.path("source", ".", OWN) / "hint.md").write_text(
        items_of(course)[1].variants[0].question
    )
    assert "the course's quiz" in fails("build", course.root)


def test_a_working_may_not_give_away_a_model_answer(course):
    model = "No. The longer a text runs, the more of its words have been used already, so variety "
    swap(
        course.exercises / f"{OWN}.py", "Divide the different", f"{model}falls with length. Divide"
    )
    assert "in a practice question" in fails("build", course.root)


def test_fields_are_written_as_a_reader_expects():
    names = {"a": -2.0, "b": 0.1 + 0.2, "rows": [["x|y", True], ["$5", -1]]}
    filled = fill(r"{{ a }}, $\frac{{{ b }}}{1} + {{ a }} = {{ a }}^2$" + "\n{{ rows }}", names)
    assert filled.text.splitlines() == [
        r"−2, $\frac{0.3}{1} + (-2) = (-2)^2$",
        r"| x\|y | yes |",
        r"| \$5 | −1 |",
    ]


@given(st.text(st.characters(min_codepoint=33, max_codepoint=126), min_size=1, max_size=20))
def test_a_drawn_text_is_shown_as_it_is(text):
    shown = as_html(fill("Text: {{ text }} end", {"text": text}).text)
    assert html.unescape(shown) == f"<p>Text: {text} end</p>"


@pytest.mark.parametrize(
    "text", ["+", "-", "- a", "---", "1987. A year", "2) b", "===", "+1", "3.5"]
)
def test_a_drawn_text_starts_no_list_or_heading(text):
    assert as_html(fill("Text\n{{ text }}", {"text": text}).text) == f"<p>Text\n{text}</p>"
    assert as_html(fill("{{ text }}", {"text": text}).text) == f"<p>{text}</p>"


def test_a_field_in_code_is_not_escaped_and_loses_control_characters():
    assert fill("`{{ a }}` and {{ a }}", {"a": "a_b\x03"}).text == r"`a_b` and a\_b"


def test_numbers_are_rounded_as_by_hand():
    assert [rounded(x, 2) for x in (0.125, -0.125, 1.005, 0.1249, -0.001)] == [
        0.13,
        -0.13,
        1.01,
        0.12,
        0,
    ]
    assert [rounded_by_hand(x, 2) for x in (0.004567, 12.345, 1e-17)] == [0.0046, 12.35, 0]
