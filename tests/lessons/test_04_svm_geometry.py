import numpy as np
import pytest
from every_lesson import *  # noqa: F403
from pytest import approx
from wrong_answers import assert_only_some_cases_fail, explanation, with_definition

from autograde.reference import margins
from textcat_utils.figures import margins as figures

LESSON = "04_svm_geometry"
REFERENCE = margins
X = np.array([[3.0, 1.0], [2.0, 0.0], [1.0, 2.0], [0.0, 1.0]])
Y = np.array([1, 1, -1, -1])
SPORTS = [[4, 0], [5, 2], [6, 0], [7, 1], [7, 4], [8, 3], [9, 5]]
VACATIONS = [[0, 3], [1, 5], [1, 8], [2, 4], [2, 6], [3, 7], [3, 9]]
ARTICLES = np.array(SPORTS + VACATIONS, dtype=float), np.repeat([1, -1], 7)


def test_the_four_documents(f):
    w, b = f["fit_hard_margin"](X, Y)
    assert [*w, b] == approx([2 / 3, -2 / 3, -1 / 3], abs=1e-4)
    assert f["geometric_margin"](X, Y, w, b) == approx(1.0607, abs=5e-5)
    assert f["margin_width"](w) == approx(2 * 1.0607, abs=1e-4)
    assert list(f["on_the_margin"](X, Y, w, b, 1e-3)) == [0, 1, 2, 3]


def test_the_ringed_articles_are_the_support_vectors(f, solved):
    X, y = ARTICLES
    w, b = f["fit_hard_margin"](X, y)
    rows = f["on_the_margin"](X, y, w, b, 1e-3)
    assert X[rows].tolist() == [[5, 2], [2, 4]]
    assert "Rings mark the support vectors, at (5, 2) and (2, 4)." in solved.text
    assert w == approx([6 / 13, -4 / 13], abs=1e-4)
    assert w == approx(2 / 13 * y[rows] @ X[rows], abs=1e-4)


def test_their_multipliers_are_not_unique(solved):
    assert solved.text.count("gives w = [ 0.6667 -0.6667]") == 3


def test_the_line_through_two_intercepts(f):
    w = np.array([1 / 8.5, 1 / 9.5])
    across, up = f["unit_normal"](w)
    assert -across / up == approx(-1.1176, abs=5e-5)
    assert f["signed_distance"](np.zeros((1, 2)), w, -1) == approx([-6.3346], abs=5e-5)


def test_the_predictions_come_true(f, answers):
    def best_margin(X, y):
        return f["geometric_margin"](X, y, *f["fit_hard_margin"](X, y))

    X, y = ARTICLES
    before = best_margin(X, y)
    assert len(f["on_the_margin"](X, y, *f["fit_hard_margin"](X, y), 1e-3)) == 2
    assert best_margin(np.vstack([X, [5, 4]]), np.append(y, 1)) < before - 0.01
    assert best_margin(2 * X, y) / before == approx(
        answers["margin_factor_for_doubled_counts"], 1e-3
    )


@pytest.mark.parametrize(
    ("turn", "shift", "title"),
    [(5, -0.1, "not yet larger"), (34, 0.05, "Margin 1.79: larger than"), (90, 3, "does not")],
)
def test_the_sliders_can_beat_the_record(monkeypatch, turn, shift, title):
    drawn = []
    monkeypatch.setattr(figures, "explore", lambda draw, *_, **__: drawn.append(draw(turn, shift)))
    figures.beat_the_margin(*ARTICLES, margins.geometric_margin, 1.06)
    assert title in "".join(drawn[0].axes[0].get_title(side) for side in ("left", "center"))


def test_figures_quoted_in_the_prose(solved):
    for output in (
        "classifies 90 of the 100 stories correctly",
        "A: functional 5.00, geometric 0.50 B: functional 2.00, geometric 0.89",
        "C: functional 1.50, geometric 1.06",
        "From 43 stories. Largest change in a weight: 0.00",
        "SVM 0.929; perceptrons 0.820 to 0.941, mean 0.885",
        "The perceptrons have margins of at most 0.048",
        "The SVM has a margin of 0.150",
        "((100, 160), (338, 160))",
        "width 0.299 0.299 bias 1.000 1.000",
        "2-MAR-1987",
        "3-MAR-1987",
        "support vectors 43.000 41.000",
    ):
        assert output in solved.text


# Wrong answers that only an unusual input reveals. `right` is the master's function.
ONCE_ACCEPTED = [
    "linear_labels(X, w, b): return np.where(X @ w + b > -1e-8, 1, -1)",
    "linear_labels(X, w, b): return np.where(signed_distance(X, w, b) >= 0, 1, -1)",
    "linear_form(points, t, words): return right(points, t, [word.lower() for word in words])",
    "linear_form(points, t, words): "
    "return (np.array([sum(points[p] for p in points if p in v) for v in words]), -t)",
    "unit_normal(w): return w / max(np.linalg.norm(w), 1e-3)",
    "unit_normal(w): return right(w[w != 0])",
    "signed_distance(X, w, b): return (X @ w + b) / max(np.linalg.norm(w), 1e-3)",
    "geometric_margin(X, y, w, b): return min(right(X, y, w, b), 1000)",
    "geometric_margin(X, y, w, b): return min(right(X[y == c], y[y == c], w, b) for c in (-1, 1))",
    "canonical_scale(X, y, w, b): "
    "return (w / (m := min(1000, *functional_margins(X, y, w, b))), b / m)",
    "canonical_scale(X, y, w, b): return right(X[y > 0], y[y > 0], w, b)",
    "canonical_scale(X, y, w, b): "
    "return right(X, y, w, b) if abs(min(y * (X @ w + b)) - 1) > 0.01 else (w, b)",
    "margin_width(w): return 2 / max(np.linalg.norm(w), 1e-3)",
    "fit_hard_margin(X, y): return (m := right(X, y)) and (m[0].clip(-100, 100), m[1])",
    "fit_hard_margin(X, y): return (m := right(X, y)) and (m[0], np.clip(m[1], -50, 50))",
    "fit_hard_margin(X, y): "
    "return right(X[(i := np.unique(X, axis=0, return_index=True)[1])], y[i])",
    "on_the_margin(X, y, w, b, t): return np.flatnonzero(y * (X @ w + b) <= 1 + t)",
    "on_the_margin(X, y, w, b, t): return list(set(right(X, y, w, b, t).tolist()))",
    "on_the_margin(X, y, w, b, t): return right(X, y, w, b, t).squeeze()",
    "on_the_margin(X, y, w, b, t): return right(X, y, w, b, t or 0.001)",
    "on_the_margin(X, y, w, b, t): return right(X, y, w, b, max(t, 0.001))",
    "on_the_margin(X, y, w, b, t): "
    "return [X.tolist().index(X[i].tolist()) for i in right(X, y, w, b, t)]",
]


@pytest.mark.parametrize("source", ONCE_ACCEPTED)
def test_the_public_cases_reach_what_the_task_allows(source):
    assert_only_some_cases_fail(LESSON, source)


# Wrong answers, and some words of what `check` says. `right` is the master's function.
EXPLAINED = [
    ("linear_labels(X, w, b): return X @ w + b > 0", "exactly 0"),
    ("linear_form(points, t, words): return right(points, -t, sorted(words))", "alphabetical"),
    ("geometric_margin(X, y, w, b): return max(right(X, y, w, b), 0)", "You return 0"),
    ("margin_width(w): return 1 / (w @ w)", "squared norm"),
    ("fit_hard_margin(X, y): return right(X, y) if X.max() < 50 else None", "can separate"),
    ("on_the_margin(X, y, w, b, t): return y * (X @ w + b) <= 1 + t", "both directions"),
]


@pytest.mark.parametrize(("source", "words"), EXPLAINED)
def test_check_explains_a_common_fault(source, words):
    _, spec, answers = with_definition(LESSON, source)
    assert words in explanation(spec, answers)
