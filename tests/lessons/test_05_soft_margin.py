import re

import numpy as np
import pytest
from every_lesson import *  # noqa: F403
from pytest import approx
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import SVC, LinearSVC
from wrong_answers import assert_only_some_cases_fail, explanation, with_definition

from autograde.reference import margins, soft_margin
from textcat_utils import load_polarity
from textcat_utils.figures import soft_margin as figures

LESSON = "05_soft_margin"
REFERENCE = soft_margin
SPORTS = [[4, 0], [5, 2], [6, 0], [7, 1], [7, 4], [8, 3], [9, 5], [5, 4]]
VACATIONS = [[0, 3], [1, 5], [1, 8], [2, 4], [2, 6], [3, 7], [3, 9], [3, 3], [7, 2]]
X, Y = np.array(SPORTS + VACATIONS, dtype=float), np.repeat([1, -1], [8, 9])


@pytest.fixture(scope="module")
def snippets():
    rows = load_polarity().sample(frac=1, random_state=0)[:4000]
    return TfidfVectorizer().fit_transform(rows["text"]), np.where(rows["label"] == "pos", 1, -1)


def test_five_fold_accuracy_on_polarity_with_tfidf_and_linear_svc(solved):
    [accuracy] = re.findall(r"5-fold accuracy: ([\d.]+)", solved.text)
    assert float(accuracy) == approx(0.766, abs=0.002)


def test_noise_makes_the_hard_problem_infeasible(f):
    assert margins.fit_hard_margin(X, Y) is None
    slack = f["slack_values"](X, Y, np.array([0.5, -0.25]), -1)
    assert list(f["slack_regimes"](slack)) == [14, 2, 1]


@pytest.mark.parametrize(("C", "least", "most"), [(1, 1, 1.002), (10, 1.05, 1.15)])
def test_how_near_the_trainer_comes_to_svc(answers, snippets, C, least, most):
    exact = SVC(kernel="linear", C=C).fit(*snippets)
    optimum = soft_margin.svm_objective(*snippets, exact.coef_.toarray()[0], exact.intercept_[0], C)
    reached = soft_margin.svm_objective(*snippets, *answers["svm_descend"](*snippets, C, 1000), C)
    assert least <= reached / optimum <= most


def test_the_subgradient_passes_the_gradient_check(solved):
    estimate, formula = re.findall(r"(?:numerical estimate|your formula): \[(.*?)\]", solved.text)
    assert estimate.split() == formula.split()


def test_the_predictions_come_true(f, answers):
    rng = np.random.default_rng(0)
    X, y, w = rng.normal(size=(200, 3)), rng.choice([-1, 1], 200), rng.normal(size=3)
    assert f["svm_objective"](X, y, 0 * w, 0, 3) == answers["svm_objective_at_zero"]
    doubled = np.tile(X, (2, 1)), np.tile(y, 2), w, 0.5, answers["svm_c_for_doubled_data"]
    assert f["svm_objective"](*doubled) == approx(f["svm_objective"](X, y, w, 0.5, 3))


def test_the_slider_trades_slack_for_norm(monkeypatch):
    drawn = []
    monkeypatch.setattr(figures, "explore", lambda draw, _, C: drawn.extend(map(draw, C.options)))
    figures.price_of_slack(X, Y, soft_margin.slack_values)
    norms, totals = np.transpose([figure.axes[1].lines[1].get_xydata()[0] for figure in drawn])
    assert np.all(np.diff(norms) > -1e-3) and np.all(np.diff(totals) < 1e-3)
    assert totals[-1] == approx(totals[-2], abs=1e-3)
    assert totals[-1] > 1
    assert figures.PRICES[-2] == 1 and norms[-1] == approx(norms[-2], abs=1e-3)
    assert drawn[0].axes[0].get_title("left") == "C = 0.001: 16 articles have slack"


def test_the_objective_is_higher_after_three_steps_than_after_one(snippets):
    one, three = (soft_margin.svm_descend(*snippets, 1, steps) for steps in (1, 3))
    objective = soft_margin.svm_objective
    assert objective(*snippets, *three, 1) > objective(*snippets, *one, 1)


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_flipped_labels_have_more_slack_but_most_are_not_on_the_wrong_side(snippets, loss):
    X, y = snippets
    flipped = np.random.default_rng(0).random(len(y)) < 0.05
    y = np.where(flipped, -y, y)
    model = LinearSVC(loss=loss, max_iter=20_000, random_state=0).fit(X, y)
    slack = soft_margin.slack_values(X, y, model.coef_[0], model.intercept_[0])
    assert np.median(slack[~flipped]) < np.median(slack[flipped]) < 1


def test_figures_quoted_in_the_prose(solved):
    for output in (
        "1 distinct text",
        "(14, 2, 3)",
        "(4000, 11283): 67,009 entries",
        "heavy-handed",
        "contrived",
        "collapses",
        "C = 1: test accuracy 0.75",
        "Naive Bayes 2070 2432 0.752",
        "your SVM 1744 2388 0.73",
        "SVC: objective 1741 with k = 1, 1550 with k = 2",
        "LinearSVC: objective 1961 with k = 1, 1275 with k = 2",
        "1 1:5 2:4 -1 2:3",
    ):
        assert output in solved.text
    clear, inside, wrong = map(int, re.findall(r"(?:the margin|wrong side): (\d+)", solved.text))
    assert inside > clear + wrong


# Wrong answers that only an unusual input reveals. `right` is the master's function.
ONCE_ACCEPTED = [
    "hinge_loss(margins): return np.clip(1 - margins, 0, 100)",
    "hinge_loss(margins): return np.where(margins < 0.999, 1 - margins, 0)",
    "slack_values(X, y, w, b): return right(X, y, w, b).squeeze()",
    "slack_values(X, y, w, b): return right(X, y, w, b).clip(0, 100)",
    "slack_regimes(slack): return right(slack.round(6))",
    "svm_objective(X, y, w, b, C, k=1): return right(X, y, w, b, C, k) if w.any() else 0",
    "svm_objective(X, y, w, b, C, k=1): "
    "return right(X if k == 1 else np.asarray(X), y, w, b, C, k)",
    "svm_subgradient(X, y, w, b, C): "
    "return right(X[(m := y * (X @ w + b) < 0.999)], y[m], w, b, C)",
    "svm_subgradient(X, y, w, b, C): return right(X[(m := X @ w + b != 0)], y[m], w, b, C)",
    "svm_subgradient(X, y, w, b, C): return [np.clip(g, -100, 100) for g in right(X, y, w, b, C)]",
    "svm_descend(X, y, C, steps): return right(X, y, C, min(steps, 100))",
    "svm_accuracy(model, X, y): return right((model[0], model[1] + 1e-8), X, y)",
    "svm_choose_c(ms, X, y): "
    "return max(sorted(ms, key=str), key=lambda C: svm_accuracy(ms[C], X, y))",
    "svm_choose_c(ms, X, y): "
    "return max(sorted(ms), key=lambda C: round(svm_accuracy(ms[C], X, y), 2))",
    "generative_objective(X, y, priors, p): "
    "return right(X, np.where(y == y.min(), -1, 1), priors, p)",
    "generative_objective(X, y, priors, p): "
    "return right(X, np.where(y == y.max(), 1, -1), priors, p)",
    "generative_objective(X, y, priors, p): return -np.log(np.exp(-right(X, y, priors, p)))",
    "generative_objective(X, y, priors, p): return right(X, y, priors, p.clip(1e-10))",
]


@pytest.mark.parametrize("source", ONCE_ACCEPTED)
def test_the_public_cases_reach_what_the_task_allows(source):
    assert_only_some_cases_fail(LESSON, source)


# Wrong answers, and some words of what `check` says. `right` is the master's function.
EXPLAINED = [
    ("slack_values(X, y, w, b): return right(X, y, w, -b).mean()", "subtract the bias"),
    ("slack_regimes(s): return sum(s == 0), sum(s > 0), sum(s > 1)", "counted twice"),
    (
        "svm_objective(X, y, w, b, C, k=1): return right(X, y, w, b, C / len(y))",
        "`k` has no effect",
    ),
    ("svm_subgradient(*given): return right(*given)[0], 0", "always 0"),
    ("svm_descend(X, y, C, steps): return right(X, y, C / 7, steps)", "after one step"),
    ("svm_choose_c(models, X, y): return max(models)", "the largest C"),
    ("logistic_objective(X, y, w, b, C): return min(right(X, y, w, b, C), 500)", "when you clip"),
]


@pytest.mark.parametrize(("source", "words"), EXPLAINED)
def test_check_explains_a_common_fault(source, words):
    _, spec, answers = with_definition(LESSON, source)
    assert words in explanation(spec, answers)
