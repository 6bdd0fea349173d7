import math
import re

import numpy as np
import pytest
from every_lesson import *  # noqa: F403
from pytest import approx
from sklearn.svm import SVC
from wrong_answers import explanation, with_expression

from autograde.reference import kernels
from textcat_utils.checking.verdict import judge_namespace

LESSON = "08_kernels_and_bounds"
REFERENCE = kernels
pytestmark = pytest.mark.slow  # an optional lesson


@pytest.fixture
def points():
    return np.random.default_rng(0).normal(size=(80, 3))


def numbers_after(label, count, solved):
    """The numbers that follow `label` in the notebook's output."""
    found = re.search(re.escape(label) + r" ([\d.]+|NaN)" * count, solved.text)
    return [float(number) for number in found.groups()]


def test_the_quadratic_map_has_the_polynomial_kernel(f, points):
    mapped = f["quadratic_map"](points)
    assert mapped @ mapped.T == approx(f["poly_kernel"](points, points, 2, 0.0))


def test_scores_from_support_vectors_are_those_of_scikit_learn(f, points):
    labels = np.where(np.linalg.norm(points, axis=1) > 1.5, 1, -1)
    svm = SVC(gamma=0.7).fit(points, labels)
    K = f["rbf_kernel"](points, svm.support_vectors_, 0.7)
    scores = f["kernel_scores"](K, abs(svm.dual_coef_[0]), labels[svm.support_], svm.intercept_[0])
    assert scores == approx(svm.decision_function(points))


def test_a_narrow_kernel_keeps_every_point_and_falls_back_on_the_bias(answers, points):
    svm = SVC(gamma=1e6, C=1e4).fit(points, np.repeat([1, -1], [50, 30]))
    assert len(svm.support_) == answers["narrow_kernel_support_vectors"]
    assert svm.decision_function(points + 0.5) == approx(svm.intercept_[0])
    assert svm.intercept_[0] == approx(0.25, abs=0.01)


def test_the_vc_bound(f):
    assert f["vc_bound"](0, 2, 1000, 1) == approx(0.2021, abs=5e-5)  # the middle term alone
    assert f["vc_bound"](0, 10, 10, 0.05) == math.inf
    assert 1 < f["vc_bound"](0, 10, 11, 0.05) < math.inf


def test_the_margin_loss_lies_between_two_proportions(f, points):
    margins = points[:, 0]
    assert np.mean(margins <= 0) < f["ramp_mean"](margins, 0.5) < f["share_up_to_rho"](margins, 0.5)


def alt_text(solved):
    pictures = [output.get("metadata", {}).get("image/png", {}) for output in solved.outputs]
    return " ".join(picture.get("alt", "") for picture in pictures)


def test_a_wide_kernel_underfits_and_a_narrow_one_overfits(solved):
    found = re.findall(r"training error (\d\.\d+), test error (\d\.\d+)", alt_text(solved))
    training, test = np.array(found, dtype=float).T  # each is for wide, medium and narrow
    assert training[0] > training[1] > training[2] == 0
    assert test[1] < test[0] < test[2]


def test_leave_one_out_is_close_to_the_test_error_on_average(solved):
    assert "leave-one-out error (mean 0.112)" in alt_text(solved)
    assert "test error (mean 0.103)" in alt_text(solved)


def test_no_kernel_beats_the_linear_one_on_earn(solved):
    names = ["linear", "p = 2", "γ = 0.1", "γ = 1", "γ = 10"]
    _, training, test = zip(*(numbers_after(name, 3, solved) for name in names))
    assert set(training) == {0}
    assert test[0] == min(test)
    assert test[-1] == approx(0.376, abs=0.003)


def test_leave_one_out_stays_under_its_bound(solved):
    for m in (50, 200):
        bound, left_out, _ = numbers_after(f" {m} True", 3, solved)
        assert left_out < bound
    bound, _, test = numbers_after("2000 True", 3, solved)
    assert round(bound / test) == 10


@pytest.mark.parametrize(
    ("row", "bound", "error"),
    [
        ("earn, N = 5000, C = 0.01", 0.379, 0.095),
        ("earn, N = 5000, C = 1", 0.552, 0.022),
        ("earn, N = 50, C = 1", 1.336, 0.105),
        ("reviews, N = 5000, C = 1", 1.033, 0.249),
    ],
)
def test_the_margin_bounds(solved, row, bound, error):
    assert numbers_after(row, 2, solved) == approx([bound, error], abs=0.0015)


def test_figures_quoted_in_the_prose(solved):
    for output in (
        "The majority baseline has a test error of 0.376",
        "The RBF kernels agree: True The polynomial kernels agree: True",
        "Our 2,000 stories: test error 0.023",
        "N = 2,000: bound inf N = 10,000: bound 1.413",
        "N = 10,000,000: bound 0.115",
    ):
        assert output in solved.text
    fits = re.findall(r"training error 0.0, (\d+) support vectors, margin ([\d.]+)", solved.text)
    (real_vectors, real_margin), (coin_vectors, coin_margin) = np.array(fits, dtype=float)
    assert real_vectors < coin_vectors
    assert real_margin > coin_margin


# Wrong answers that once passed every public case. `right` is the master's answer.
ONCE_ACCEPTED = [
    ("quadratic_map", "lambda X: right(X[X.any(axis=1)])"),
    ("poly_kernel", "lambda X, Z, p, c: X @ Z.T if p == 1 else right(X, Z, p, c)"),
    ("poly_kernel", "lambda X, Z, p, c: abs(right(X, Z, p, c)) if p > 1 else right(X, Z, p, c)"),
    ("rbf_kernel", "lambda X, Z, gamma: right(X, Z, min(gamma, 1 / gamma))"),
    ("kernel_scores", "lambda K, alphas, y, b: right(K, alphas * (alphas > 1e-5), y, b)"),
    ("support_vector_bound", "lambda alphas: np.mean(alphas > 1e-7)"),
    ("support_vector_bound", "lambda alphas: np.mean(alphas.round(8) > 1e-8)"),
    ("vc_bound", "lambda error, d, m, delta: right(min(error, 1 - error), d, m, delta)"),
    ("vc_bound", "lambda error, d, m, delta: right(error, d, m, min(delta, 1 - delta))"),
    ("ramp_mean", "lambda margins, rho: right(np.unique(margins), rho)"),
    ("ramp_mean", "lambda z, rho: np.mean(z <= rho) * right(z[z <= rho], rho)"),
    ("share_up_to_rho", "lambda z, rho: np.argmax(np.sort(z) > rho) / len(z)"),
    ("share_up_to_rho", "lambda margins, rho: right(margins, rho + 1e-6)"),
    ("margin_bound", "lambda z, rho, *rest: right(z, min(rho, 1), *rest)"),
    (
        "margin_bound",
        "lambda z, rho, r, limit, delta: right(z, rho, max(r, 1), max(limit, 1), delta)",
    ),
    ("tuned_margin_bound", "lambda z, rhos, *rest: right(z, [min(rho, 1) for rho in rhos], *rest)"),
    ("tuned_margin_bound", "lambda z, rhos, *rest: right(z, [rhos[-1], *rhos[1:]], *rest)"),
]


@pytest.mark.parametrize(("name", "wrong"), ONCE_ACCEPTED)
def test_the_cases_reach_what_the_task_allows(answers, name, wrong):
    spec, mistaken = with_expression(LESSON, answers, name, wrong, globals())
    assert judge_namespace(spec, mistaken).state == "wrong"


# Wrong answers, and a part of what `check` should say about each.
EXPLAINED = [
    (
        "kernel_scores",
        "lambda K, alphas, y, b: np.cumsum(right(K, alphas, y, 0)) - b",
        "from 0 for each",
    ),
    ("support_vector_bound", "lambda alphas: np.sum(alphas > 1e-4) / (len(alphas) + 1)", "N + 1"),
    ("vc_bound", "lambda error, d, m, delta: right(0, d, m, delta)", "training error is missing"),
    ("margin_bound", "lambda *given: min(1, right(*given))", "never greater than 1"),
    (
        "tuned_margin_bound",
        "lambda u, rhos, r, n, delta: margin_bound(u, rhos[-1], r, n, delta / 2)",
        "last candidate",
    ),
]


@pytest.mark.parametrize(("name", "wrong", "words"), EXPLAINED)
def test_check_explains_common_faults(answers, name, wrong, words):
    spec, mistaken = with_expression(LESSON, answers, name, wrong, globals())
    assert words in explanation(spec, mistaken)
