import numpy as np
import pytest
from every_lesson import *  # noqa: F403
from lesson_tools import definitions_of
from pytest import approx
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import StratifiedKFold
from wrong_answers import assert_only_some_cases_fail, explanation, with_definition

from autograde.authoring import samples
from autograde.reference import naive_bayes

LESSON = "03_naive_bayes"
REFERENCE = naive_bayes
tiny_corpus = definitions_of(LESSON).tiny_corpus


@pytest.fixture(scope="module")
def polarity():
    corpus = samples.polarity()
    return CountVectorizer().fit_transform(corpus["text"]), np.where(corpus["label"] == "pos", 1, 0)


def scores_of(f, X, y, X_new, alpha=1):
    priors, _ = f["nb_priors_and_counts"](X, y)
    return f["nb_log_scores"](X_new, priors, f["nb_likelihoods"](X, y, alpha))


def predictions(f, X, y, train, test, alpha=1):
    """Classes for the rows `test`, with a vocabulary from the rows `train` alone."""
    X = X[:, X[train].getnnz(axis=0) > 0]
    return f["nb_predict"](scores_of(f, X[train], y[train], X[test], alpha))


def test_five_fold_accuracy_on_the_polarity_corpus(f, polarity):
    X, y = polarity
    folds = StratifiedKFold(5).split(X, y)
    accuracies = [np.mean(predictions(f, X, y, train, test) == y[test]) for train, test in folds]
    assert np.mean(accuracies) == approx(0.777, abs=1e-3)


def test_the_loan_applicant_is_refused(f):
    columns = samples.loans().to_dict("list")
    labels = columns.pop("approved")
    applicant = dict(zip(columns, ["young", "false", "false", "good"]))
    assert f["nb_table_posterior"](columns, labels, applicant)["No"] == approx(0.88, abs=5e-3)


def test_the_answers_worked_by_hand(f, answers):
    X, y = tiny_corpus()
    assert f["nb_likelihoods"](X, y, 1)[0, 3] == approx(answers["slow_given_negative"])
    [[negative, _]] = f["nb_posteriors"](scores_of(f, X, y, np.array([[0, 2, 0, 0]]), alpha=1e9))
    assert negative == approx(answers["negative_under_huge_alpha"])


def test_what_the_smoothing_slider_shows(answers, polarity):
    X, y = polarity
    dev, train = np.split(
        samples.polarity().sample(frac=1, random_state=0).index.to_numpy(), [2000]
    )
    guesses = {a: predictions(answers, X, y, train, dev, a) for a in (0.0001, 0.3, 1, 3, 1000)}
    accuracy = {alpha: np.mean(guess == y[dev]) for alpha, guess in guesses.items()}
    assert max(accuracy, key=accuracy.get) == 1
    assert accuracy[0.0001] == approx(0.72, abs=5e-3)
    memorised = predictions(answers, X, y, train, train, 0.0001)
    assert np.mean(memorised == y[train]) == approx(0.96, abs=5e-3)
    assert samples.polarity()["text"][dev[1167]].startswith("vaguely interesting")
    assert (guesses[0.0001][1167], guesses[1][1167]) == (1, 0)


def test_how_smoothing_changes_the_evidence_of_vaguely(answers):
    train = samples.polarity().sample(frac=1, random_state=0)[2000:]
    vectorizer = CountVectorizer()
    X, y = vectorizer.fit_transform(train["text"]), np.where(train["label"] == "pos", 1, 0)
    for alpha, ratio in [(0.0001, 30_000), (1, 4)]:
        negative, positive = answers["nb_likelihoods"](X, y, alpha)
        assert (positive / negative)[vectorizer.vocabulary_["vaguely"]] == approx(ratio, rel=0.05)


def test_long_stories_underflow_and_bernoulli_takes_them_for_grain(answers):
    train, test = samples.reuters("train"), samples.reuters("test")
    vectorizer = CountVectorizer()
    X, X_test = vectorizer.fit_transform(train["text"]), vectorizer.transform(test["text"])
    y, y_test = (np.array([int("grain" in t) for t in s["topics"]]) for s in (train, test))
    presence = answers["nb_bernoulli_presence"](X, y, 1)
    scores = answers["nb_bernoulli_scores"](X_test, np.bincount(y) / len(y), presence)
    lengths = np.ravel(X_test.sum(axis=1))
    assert y.sum() == 433
    assert np.median(presence[0]) < presence[1].min() == approx(1 / 435)
    assert np.median(lengths[scores.argmax(axis=1) > y_test]) > 5 * np.median(lengths)
    underflows = np.exp(scores_of(answers, X, y, X_test)).sum(axis=1) == 0
    assert np.mean(underflows == (lengths > 110)) > 0.95


@pytest.mark.parametrize(
    "output",
    [
        "shape before: (4, 1) shape after: (4,)",
        "array([102, 30, 1, 410])",
        "could not be broadcast together with shapes (2,3) (2,)",
        "63% of the terms occur in one class only",
        "Validation accuracy is highest at α = 1.",
        "negative 0 57 699 1408 236 292 188 positive 3 41 651 1382 123 75 129",
        "the true class scores 0: 34%",
        "validation accuracy: 0.777",
        "982 of 3019 stories get 'not a number'",
        "threshold -0.018; the rule agrees with nb_predict on 100%",
        "row 97: true class pos",
        "row 354: true class neg",
        "row 1459: true class neg",
        "as written: accuracy 0.777 23% have a confidence above 0.99, and 5.4% of those are wrong",
        "three times: accuracy 0.778 68% have a confidence above 0.99",
        "0.951 multinomial 0.777 0.963 Bernoulli 0.776 0.922",
        "MultinomialNB() gives your posteriors: True BernoulliNB() gives your posteriors: True",
        "5-fold accuracy: 0.777",
    ],
)
def test_outputs_that_the_prose_relies_on(solved, output):
    assert output in solved.text


# Wrong answers that only an unusual input reveals. `right` is the master's function.
ONCE_ACCEPTED = [
    "nb_table_posterior(cs, y, x): "
    "return right({a: [x[a] if x[a] in v else v for v in cs[a]] for a in cs}, y, x)",
    "nb_table_posterior(cs, y, x): return right(cs, y, {a: x[a] for a in x if x[a] != 'fair'})",
    "nb_priors_and_counts(X, y): return [part[sorted(set(y), key=str)] for part in right(X, y)]",
    "nb_priors_and_counts(X, y): return [part.squeeze() for part in right(X, y)]",
    "nb_priors_and_counts(X, y): return [part[right(X, y)[1].any(axis=1)] for part in right(X, y)]",
    "nb_likelihoods(X, y, alpha): return right(X, y, alpha)[sorted(set(y), key=str)]",
    "nb_likelihoods(X, y, alpha): "
    "return right(X, y, alpha)[nb_priors_and_counts(X, y)[1].any(axis=1)]",
    "nb_bernoulli_presence(X, y, alpha): return right(X, y, alpha)[sorted(set(y), key=str)]",
    "nb_bernoulli_presence(X, y, alpha): return right(X, y, alpha).clip(0.01, 0.99)",
    "nb_log_scores(X, priors, p): return right(X, priors, p.clip(1e-10))",
    "nb_predict(scores): return right(np.exp(scores))",
    "nb_predict(scores): return right(scores.round(2))",
    "nb_predict(scores): return right(scores.clip(-99999))",
    "nb_predict(scores): return right(scores.astype(int))",
    "log_sum_exp(v): return np.log(np.exp(v + abs(v).min()).sum()) - abs(v).min()",
    "log_sum_exp(v): return np.log(np.exp(v - v[:2].max()).sum()) + v[:2].max()",
    "log_sum_exp(v): return np.log(np.exp(v - max(-99999, *v)).sum()) + max(-99999, *v)",
    "nb_posteriors(s): "
    "return np.exp(s - s[:, 1:2]) / np.exp(s - s[:, 1:2]).sum(axis=1, keepdims=True)",
    "nb_hyperplane(priors, p): return right(priors, p.clip(1e-10))",
    "nb_hyperplane(priors, p): return right(priors, p.T if p.shape[1] == 2 else p)",
    "nb_worst_errors(p, y, n): "
    "return [i for i in np.argsort(-p.max(axis=1)) if p[i, y[i]] < 0.5][:n]",
    "nb_worst_errors(p, y, n): return right(p.round(2), y, n)",
    "nb_worst_errors(p, y, n): return right(p.astype(np.float32), y, n)",
    "nb_worst_errors(p, y, n): return [i for i in right(p, y, len(y)) if p[i].max() > 0.5][:n]",
    "nb_bernoulli_scores(X, priors, p): return np.log(np.exp(right(X, priors, p)))",
    "nb_bernoulli_scores(X, priors, p): return right(X, priors, p.clip(1e-10))",
]


@pytest.mark.parametrize("source", ONCE_ACCEPTED)
def test_the_public_cases_reach_what_the_task_allows(source):
    assert_only_some_cases_fail(LESSON, source)


# Wrong answers, and some words of what `check` says. `right` is the master's function.
EXPLAINED = [
    ("nb_likelihoods(X, y, alpha): return right(X, y, alpha) ** 1.5 + 0.3", "add up to 1"),
    ("nb_log_scores(X, priors, p): return right(X, priors, p + 1e-10)", "tiny number"),
    ("nb_predict(scores): return right(np.exp(scores))", "apply `exp` first"),
    ("nb_posteriors(s): return s / s.sum(axis=1, keepdims=True)", "sum of the log scores"),
    ("nb_hyperplane(priors, p): return np.log10(p[1] / p[0]), 0", "always 0"),
    ("nb_worst_errors(p, y, n): return np.argsort(-p.max(axis=1))[:n]", "classified correctly"),
]


@pytest.mark.parametrize(("source", "words"), EXPLAINED)
def test_check_explains_a_common_fault(source, words):
    _, spec, answers = with_definition(LESSON, source)
    assert words in explanation(spec, answers)
