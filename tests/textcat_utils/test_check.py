"""What `check` and `hint` tell a student."""

import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from lesson_tools import master_answers

from textcat_utils import check, hint
from textcat_utils.checking import inputs, results
from textcat_utils.kernel.diagnose import diagnose


def told(exercise, source):
    answers = master_answers("01_entropy")
    exec(source, answers)
    return diagnose(exercise, answers)


def test_an_unknown_mistake_shows_the_smallest_failing_case():
    assert repr(told("entropy", "def entropy(p): return 0.25")).splitlines() == [
        "✗ Entropy in bits: not right yet.",
        "Your result is always the same number.",
        "The smallest case that shows it:",
        "  call:     entropy(p)",
        "  input:    p = [1.0]",
        "  got:      0.25",
        "  expected: 0.0",
        'Stuck? Run `hint("entropy")` in a new cell.',
    ]


@pytest.mark.parametrize(
    ("exercise", "source", "words"),
    [
        ("entropy", "def entropy(p): print(1)", "reaches a `return`"),
        ("entropy", "def entropy(p): return p.sum()", "AttributeError: 'list' object"),
        ("entropy", "def entropy(): return 1", "takes 0 positional arguments"),
        ("entropy", "entropy = 0.97", "'float' object is not callable"),
        ("entropy", "def entropy(p): raise SystemExit", "SystemExit"),
        ("entropy", "def entropy(p): return object()", "<a object>"),
        ("entropy", "import itertools\ndef entropy(p): return itertools.count()", "500,000"),
        ("entropy_intuition", "more_uncertain_desk = ...", "`more_uncertain_desk` is not written"),
        ("entropy_intuition", "bits_for_eight_topics = 2", "again about `bits_for_eight_topics`"),
        ("entropi", "", 'Did you mean `"entropy"`?'),
        (len, "", "Name the exercise in quotes"),
    ],
)
def test_each_kind_of_trouble_has_its_words(exercise, source, words):
    message = told(exercise, source)
    assert message.tone == "wrong"
    assert words in repr(message)
    assert "Traceback" not in repr(message)


def test_an_answer_that_rests_on_a_wrong_one_is_not_called_wrong():
    message = told("information_gain", "def entropy(p): return 0")
    assert message.tone == "waiting" and 'Start with `check("entropy")`' in repr(message)


def test_a_question_forgives_case_and_type_and_keeps_its_answer():
    assert told("entropy_intuition", "bits_for_eight_topics = np.log2(8)").tone == "right"
    assert told("entropy_intuition", "more_uncertain_desk = ' B'").tone == "right"
    assert "expected" not in repr(told("entropy_intuition", "bits_for_eight_topics = 2"))


def test_a_result_that_looks_like_html_stays_text():
    page = told("entropy", "def entropy(p): return '<script>alert(1)</script>'")._repr_html_()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page


def test_check_and_hint_print_outside_a_notebook(capsys):
    check("entropy")
    hint("entropy")
    first = capsys.readouterr().out
    hint("entropy")
    assert "not attempted yet" in first
    assert "hint 1 of 3" in first and "base 2" not in first
    assert "base 2" in capsys.readouterr().out


def plain(value):
    return results.restore(json.loads(json.dumps(results.flatten(value))))


@pytest.mark.parametrize(
    ("got", "expected", "same"),
    [
        ((1, 2.0000001), [1, 2], True),
        (np.array([[1, 2]]), [[1, 2]], True),
        (scipy.sparse.csr_array([[0, 2]]), [[0, 2]], True),
        (pd.Series([1, 2], index=["a", "b"]), [1, 2], True),
        (pd.Series([1, 2], index=["a", "b"]), {"b": 2, "a": 1}, True),
        ({(1, "a"): Decimal("0.5")}, {(1, "a"): 0.5}, True),
        (map(abs, [-1]), [1], True),
        ({"a": 1}.keys(), ["a"], True),
        (np.float32(0.5), 0.5, True),
        ([1, 2], [1, 2, 3], False),
        ([1.0], 1.0, False),
        ("1", 1, False),
        (float("nan"), 1.0, False),
        (10**400, 1.0, False),
        ({1, 2}, [1, 2], False),
    ],
)
def test_results_are_compared_as_plain_data(got, expected, same):
    assert results.close(plain(got), plain(expected), 1e-6) is same


@pytest.mark.parametrize(
    "value",
    [
        {("a", 1): [{2, 3}, None]},
        np.array([["a", "bc"]]),
        np.zeros((0, 3), dtype=np.int32),
        pd.Series([1.5], index=["x"], name="n"),
        pd.DataFrame({"a": ["x"], "b": [1]}, index=[4]),
        scipy.sparse.csr_matrix([[0, 2]]),
    ],
)
def test_inputs_keep_their_type(value):
    back = inputs.decode(json.loads(json.dumps(inputs.encode(value))))
    assert (type(back), repr(back)) == (type(value), repr(value))
