import pytest
from every_lesson import *  # noqa: F403
from pytest import approx
from wrong_answers import assert_only_some_cases_fail, explanation, with_definition

from autograde.reference import information
from textcat_utils import load_loans

LESSON = "01_entropy"
REFERENCE = information


@pytest.mark.parametrize(("p", "bits"), [([0.5, 0.5], 1), ([0.2, 0.8], 0.722), ([1, 0], 0)])
def test_entropy(f, p, bits):
    assert f["entropy"](p) == approx(bits, abs=5e-4)


@pytest.mark.parametrize(
    ("attribute", "expected", "gain", "errors"),
    [
        ("age", 0.888, 0.083, 5),
        ("has_job", 0.647, 0.324, 4),
        ("own_house", 0.551, 0.420, 3),
        ("credit_rating", 0.608, 0.363, 3),
    ],
)
def test_the_loan_splits(f, attribute, expected, gain, errors):
    loans = load_loans().to_dict("list")
    split = loans[attribute], loans["approved"]
    assert f["expected_entropy"](*split) == approx(expected, abs=5e-4)
    assert f["information_gain"](*split) == approx(gain, abs=5e-4)
    assert f["majority_errors"](*split) == errors


def test_the_ratio_demotes_a_reference_number_to_third_place(f):
    columns = load_loans().to_dict("list") | {"reference": list(range(15))}
    labels = columns.pop("approved")
    ranked = sorted(columns, key=lambda name: -f["gain_ratio"](columns[name], labels))
    assert f["best_attribute"](columns, labels) == "reference"
    assert ranked == ["own_house", "has_job", "reference", "credit_rating", "age"]


def test_figures_quoted_in_the_prose(f, solved):
    assert f["entropy"]([0.6, 0.4]) == approx(0.971, abs=5e-4)
    assert f["entropy"]([0.05, 0.95]) == approx(0.286, abs=5e-4)
    assert f["entropy"]([433 / 7769, 7336 / 7769]) == approx(0.310, abs=5e-4)
    assert f["word_gain"]([227, 16], [206, 7320]) == approx(0.124, abs=5e-4)
    for output in (
        "433 of 7769 stories",
        "([227, 16], [206, 7320])",
        "([2, 4316], [431, 3020])",
        "informative word: 10 errors, gain 0.226 useless word: 10 errors, gain 0.000",
    ):
        assert output in solved.text


# Wrong answers that only an unusual input reveals. `right` is the master's function.
ONCE_ACCEPTED = [
    "class_distribution(labels): return {y: p for y, p in right(labels).items() if p > 0.01}",
    "class_distribution(labels): "
    "return {y: np.mean([str(y) in str(z) for z in labels]) for y in labels}",
    "entropy(p): return right(p) if sum(p) == 1 else 0",
    "entropy(p): return right(p) if np.sum(p) == 1 else 0",
    "expected_entropy(values, labels): return min(right(values, labels), 2)",
    "expected_entropy(values, labels): return right([str(v)[0] for v in values], labels)",
    "expected_entropy(values, labels): return right(values, [str(y)[0] for y in labels])",
    "information_gain(values, labels): return min(right(values, labels), 1)",
    "information_gain(values, labels): "
    "return right(values, labels) * (right(values, labels) > 0.001)",
    "information_gain(values, labels): return right(values, [str(y)[0] for y in labels])",
    "majority_errors(values, labels): return right(values, [str(y)[0] for y in labels])",
    "majority_errors(values, labels): return sum(n for v in set(values) for _, n in "
    "Counter(y for u, y in zip(values, labels) if u == v).most_common(4)[1:])",
    "gain_ratio(values, labels): "
    "return right(values, labels) * (max(class_distribution(values).values()) < 0.95)",
    "gain_ratio(values, labels): return right(values, [str(y)[0] for y in labels])",
    "best_attribute(cs, y): "
    "return right(cs, y) if expected_entropy(cs[right(cs, y)], y) < 2 else ''",
    "best_attribute(cs, y): return max(cs, key=lambda c: round(information_gain(cs[c], y), 2))",
    "best_attribute(cs, y): "
    "return max(cs, key=lambda c: (round(information_gain(cs[c], y), 2), c))",
    "best_attribute(cs, y): return right({c: cs[c] for c in cs if len(set(cs[c])) > 1}, y)",
    "best_attribute(cs, y): return right(cs, y) if len(set(y)) > 1 else None",
    "best_attribute(cs, y): return max(cs, key=lambda c: sum(n * n / cs[c].count(v) for (v, "
    "_), n in Counter(zip(cs[c], y)).items()))",
    "word_gain(present, absent): return min(right(present, absent), 0.99)",
    "word_gain(present, absent): return right(present, absent) * (sum(present) > 1)",
    "word_gain(present, absent): return right(present, absent) * (right(present, absent) > 0.001)",
]


@pytest.mark.parametrize("source", ONCE_ACCEPTED)
def test_the_public_cases_reach_what_the_task_allows(source):
    assert_only_some_cases_fail(LESSON, source)


# Wrong answers, and some words of what `check` says. `right` is the master's function.
EXPLAINED = [
    ("entropy(p): return 0 if 0 in p else right(p)", "only for two classes"),
    (
        "expected_entropy(v, y): return right(v, y) - entropy([1 / len(v)] * len(v))",
        "never negative",
    ),
    ("best_attribute(cs, y): return right(cs, y), 0.5", "several things"),
    ("best_attribute(cs, y): return list(cs)[-1]", "the last column"),
    ("best_attribute(cs, y): return list(cs)[len(cs) // 2]", "greater information gain"),
    ("majority_errors(v, y): return 1 - right(v, y) / len(y)", "correct predictions"),
    (
        "gain_ratio(v, y): return information_gain(v, y) / (np.log2(len(set(v))) or 1)",
        "the same size",
    ),
]


@pytest.mark.parametrize(("source", "words"), EXPLAINED)
def test_check_explains_a_common_fault(source, words):
    _, spec, answers = with_definition(LESSON, source)
    assert words in explanation(spec, answers)
