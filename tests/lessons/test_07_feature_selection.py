from types import SimpleNamespace

import numpy as np
import pytest
from every_lesson import *  # noqa: F403
from pytest import approx
from scipy.sparse import csr_matrix
from scipy.stats import binom, chi2_contingency
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import chi2, mutual_info_classif
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from wrong_answers import explanation, with_expression

from autograde.reference import selection
from textcat_utils import load_reuters
from textcat_utils.checking.verdict import judge_namespace

LESSON = "07_feature_selection"
REFERENCE = selection


@pytest.fixture(scope="module")
def reuters():
    """The lesson's training and validation stories."""
    stories = load_reuters("train")
    stories = stories[stories["topics"].str.len() == 1].assign(topic=lambda s: s["topics"].str[0])
    stories = stories[stories["topic"].isin(stories["topic"].value_counts().index[:8])]
    training, development = train_test_split(
        stories, test_size=0.3, stratify=stories["topic"], random_state=0
    )
    vectorizer = CountVectorizer(token_pattern="[a-z]{2,}")
    return SimpleNamespace(
        texts=training["text"],
        counts=vectorizer.fit_transform(training["text"]),
        labels=training["topic"].to_numpy(str),
        dev_counts=vectorizer.transform(development["text"]),
        words=vectorizer.get_feature_names_out(),
        dev_labels=development["topic"].to_numpy(str),
    )


def two_classes(W, X, Y, Z):
    """One term's tables, for a class and for its complement."""
    return np.array([[W, X], [X, W], [Y, Z], [Z, Y]])[:, :, None]


def small_corpus(classes):
    rng = np.random.default_rng(0)
    return csr_matrix(rng.poisson(0.7, (60, 8))), rng.choice(list(classes), 60)


def test_the_worked_example(f):
    tables = two_classes(30, 10, 20, 140)
    assert f["chi_squared"](*tables)[0, 0] == approx(66.7, abs=0.05)
    assert f["pointwise_mi"](*tables)[0, 0] == approx(1.585, abs=5e-4)
    assert f["expected_mi"](*tables)[0, 0] == approx(0.214, abs=5e-4)


def test_the_answers_to_the_predictions(f):
    tables = two_classes(30, 10, 20, 140)
    assert f["chi_squared"](*10 * tables) == approx(10 * f["chi_squared"](*tables))
    assert f["expected_mi"](*10 * tables) == approx(f["expected_mi"](*tables))
    assert f["pointwise_mi"](*two_classes(1, 0, 9, 150))[0, 0] == approx(4)


def test_with_two_classes_gain_equals_expected_mi(f):
    tables = f["term_tables"](*small_corpus("ab"))
    assert f["term_gain"](*tables) == approx(f["max_mi"](*tables))


def test_scikit_learn_measures_gain_in_nats(f):
    counts, labels = small_corpus("abc")
    nats = mutual_info_classif((counts > 0).astype(int), labels, discrete_features=True)
    assert f["term_gain"](*f["term_tables"](counts, labels)) == approx(nats / np.log(2))


def test_scikit_learn_leaves_absences_out_of_chi_squared(f):
    counts, labels = small_corpus("ab")
    W, X, Y, Z = f["term_tables"](counts, labels)
    expected = (W + X) * (W + Y) / len(labels)
    assert chi2((counts > 0).astype(int), labels)[0] == approx(
        ((W - expected) ** 2 / expected).sum(0)
    )


def test_hundreds_of_rare_ship_words_tie_for_the_best_pointwise_mi(answers, reuters):
    W, X, Y, Z = answers["term_tables"](reuters.counts, reuters.labels)
    scores = answers["pointwise_mi"](W, X, Y, Z)
    classes, terms = np.nonzero(np.isclose(scores, scores.max()))
    assert 200 < len(terms) < 1000
    assert set(np.unique(reuters.labels)[classes]) == {"ship"}
    assert np.median((W + X)[0, terms]) == 1


def test_at_thirty_terms_the_maximum_rescues_chi_squared(answers, reuters):
    def f1_by_topic(scores):
        keep = answers["top_k"](scores, 30)
        model = MultinomialNB().fit(reuters.counts[:, keep], reuters.labels)
        predicted = model.predict(reuters.dev_counts[:, keep])
        return dict(zip(model.classes_, f1_score(reuters.dev_labels, predicted, average=None)))

    tables = answers["term_tables"](reuters.counts, reuters.labels)
    by_mean, by_max = answers["chi_squared_mean"](*tables), answers["chi_squared"](*tables).max(0)
    with_mean, with_max = f1_by_topic(by_mean), f1_by_topic(by_max)
    assert np.mean(list(with_mean.values())) < 0.4
    assert np.mean(list(with_max.values())) > 0.6
    assert (with_mean["ship"], with_max["ship"]) == approx((0.04, 0.72), abs=0.005)
    ship_words = {"shipping", "ships", "port", "vessels"}
    assert ship_words <= set(reuters.words[answers["top_k"](by_max, 30)])
    assert {"oil", "tariffs", "shipping"} <= set(reuters.words[answers["top_k"](by_max, 12)])


def test_a_perfect_term_of_a_small_class_has_full_chi_squared_but_low_mi(f):
    small, large = two_classes(4, 0, 0, 196), two_classes(100, 0, 0, 100)
    assert f["chi_squared"](*small) == approx(f["chi_squared"](*large))
    assert f["max_mi"](*small)[0] < f["max_mi"](*large)[0] / 5


def test_yates_correction_subtracts_a_half_from_each_difference():
    corrected = sum(19.5**2 / expected for expected in (10, 30, 40, 120))
    assert chi2_contingency([[30, 10], [20, 140]]).statistic == approx(corrected)


def test_the_svm_is_one_vs_rest():
    counts, labels = small_corpus("abc")
    model = LinearSVC(random_state=0).fit(counts, labels)
    binary_models = [LinearSVC(random_state=0).fit(counts, labels == name) for name in "abc"]
    scores = np.column_stack([binary.decision_function(counts) for binary in binary_models])
    assert model.decision_function(counts) == approx(scores, abs=1e-3)
    assert list(model.predict(counts)) == list(model.classes_[scores.argmax(axis=1)])


def test_the_majority_baseline_of_the_eight_topics(reuters):
    assert np.mean(reuters.labels == "earn") == approx(0.51, abs=0.005)


def test_a_bigram_repeats_its_parts(answers, reuters):
    counts = CountVectorizer(
        token_pattern="[a-z]{2,}", ngram_range=(1, 2), vocabulary=["vs", "cts vs", "trade"]
    ).transform(reuters.texts)
    has_vs = counts[:, [0]].toarray().ravel() > 0

    def gains(rows):
        assert len(set(reuters.labels[rows])) >= 2  # as the exercises promise
        return answers["term_gain"](*answers["term_tables"](counts[rows], reuters.labels[rows]))

    left = sum(side.mean() * gains(side) for side in (has_vs, ~has_vs)) / gains(slice(None))
    assert left[1] < 0.01
    assert left[2] > 0.8


def test_figures_quoted_in_the_prose(solved):
    assert 2 * binom.sf(8, 10, 0.5) == approx(0.02, abs=0.002)
    for output in (
        "earn 1988 acq 1117",
        "(3908, 16660)",
        "company (558, 563, 559, 2228)",
        "48% of the terms",
        "company 345.9 mln 11.0 cts 867.3",
        "50% with “company”, and 20% without",
        "26% with “mln”, and 31% without",
        "1% with “cts”",
        "critical value: 3.84 mln: chi-squared 11.0, p-value 0.0009 828 terms have a higher score",
        "gain equals expected MI: True",
        "yours 345.9 SciPy, correction=False 345.9 SciPy, default 344.5 scikit-learn 246.7",
        "yours 0.0976 bits; scikit-learn 0.0677 nats = 0.0976 bits",
    ):
        assert output in solved.text


def test_f1_against_k(solved):
    by_measure = [
        "10 0.30 0.33 0.27 0.53",
        "30 0.66 0.62 0.37 0.69",
        "100 0.77 0.77 0.76 0.81",
        "300 0.82 0.83 0.81 0.85",
        "3000 0.88 0.89",
        "10000 0.91 0.91",
        "16660 0.88 0.88",
    ]
    baseline_and_pointwise = ["30 0.48 0.09", "1000 0.85 0.29"]
    by_model = ["1000 0.91 0.86 0.74", "16660 0.92 0.88 0.42"]
    for row in by_measure + baseline_and_pointwise + by_model:
        assert row in solved.text


def test_the_leak_and_its_repair(solved):
    for output in (
        "select, then split: 0.980",
        "split, then select: 0.495",
        "1000 0.82 0.68",
        "7653 0.69 0.69",
        "pipeline with 1,000 terms: 0.68",
    ):
        assert output in solved.text


def test_shuffling_detects_only_the_leak_that_uses_the_labels(solved):
    for output in (
        "majority baseline: 0.52",
        "no leakage 0.68 0.50",
        "selection first 0.82 0.78",
        "every review twice 0.80 0.49",
        "label in the text 1.00 0.50",
    ):
        assert output in solved.text


# Wrong answers that once passed every public case. `right` is the master's answer.
ONCE_ACCEPTED = [
    (
        "term_table",
        "lambda d, y, t, c: right([[w.lower() for w in x] for x in d], y, t.lower(), c)",
    ),
    (
        "term_table",
        "lambda d, y, t, c: right(d, [c if c in label else label for label in y], t, c)",
    ),
    ("term_table", "lambda d, y, t, c: right(*zip(*dict(zip(map(tuple, d), y)).items()), t, c)"),
    ("term_tables", "lambda X, y: [cell.astype(np.uint8) for cell in right(X, y)]"),
    ("term_tables", "lambda X, y: [np.squeeze(cell) for cell in right(X, y)]"),
    ("term_document_frequency", "lambda X: right(X).astype(np.uint8)"),
    ("term_document_frequency", "lambda X: right(X.astype(np.int8))"),
    (
        "chi_squared_mean",
        "lambda W, X, Y, Z: right(W, X, Y, Z) * ((W * Z - X * Y) ** 2 >= 0).all()",
    ),
    ("chi_squared_mean", "lambda *cells: np.squeeze(right(*cells))"),
    ("pointwise_mi", "lambda *cells: np.minimum(right(*cells), 8)"),
    (
        "pointwise_mi",
        "lambda W, *rest: np.where(W / (W + sum(rest)) > 1e-5, right(W, *rest), -np.inf)",
    ),
    ("max_mi", "lambda *cells: expected_mi(*cells)[:8].max(axis=0)"),
    ("term_gain", "lambda *cells: right(*(cell[:8] for cell in cells))"),
    ("top_k", "lambda scores, k: right(scores.round(4), k)"),
    ("top_k", "lambda scores, k: right(scores, k) if scores.max() > 0 else []"),
    (
        "select_then_split",
        "lambda X, y, s, *f: right(X, y, [(np.delete(range(len(y)), b), b) for _, b in s], *f)",
    ),
    (
        "split_then_select",
        "lambda X, y, s, *f: right(X, y, [(np.delete(range(len(y)), b), b) for _, b in s], *f)",
    ),
]


@pytest.mark.parametrize(("name", "wrong"), ONCE_ACCEPTED)
def test_the_cases_reach_what_the_task_allows(answers, name, wrong):
    spec, mistaken = with_expression(LESSON, answers, name, wrong, globals())
    assert judge_namespace(spec, mistaken).state == "wrong"


# Wrong answers, and a part of what `check` should say about each.
EXPLAINED = [
    (
        "term_tables",
        "lambda *given: [c + 1 if k == 3 else c for k, c in enumerate(right(*given))]",
        "Check Z",
    ),
    ("chi_squared", "lambda *cells: right(*cells) ** 3", "between 0 and N"),
    ("pointwise_mi", "lambda *cells: np.maximum(right(*cells), -40)", "you return a finite number"),
    ("term_gain", "lambda *cells: max_mi(*cells) * np.log(2)", "as `max_mi` does"),
    ("top_k", "lambda scores, k: sorted(right(abs(scores), k))", "absolute value"),
    (
        "split_then_select",
        "lambda c, y, s, *tools: right(c, y, [p[::-1] for p in s], *tools)",
        "select the terms from the test rows",
    ),
]


@pytest.mark.parametrize(("name", "wrong", "words"), EXPLAINED)
def test_check_explains_common_faults(answers, name, wrong, words):
    spec, mistaken = with_expression(LESSON, answers, name, wrong, globals())
    assert words in explanation(spec, mistaken)
