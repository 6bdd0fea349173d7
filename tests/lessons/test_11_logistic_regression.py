import numpy as np
import pytest
from every_lesson import *  # noqa: F403
from lesson_tools import exercises_of
from pytest import approx
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_validate
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from wrong_answers import explanation, with_expression

from autograde.authoring.compile import compile_exercise
from autograde.reference import probabilities
from textcat_utils import load_polarity
from textcat_utils.checking.libraries import first_match
from textcat_utils.checking.verdict import judge_namespace
from textcat_utils.figures.probabilities import SLOPES

LESSON = "11_logistic_regression"
REFERENCE = probabilities
pytestmark = pytest.mark.slow  # an optional lesson
KEEP_VARIABLES = True


def test_naive_bayes_is_right_more_often_with_worse_probabilities():
    reviews = load_polarity()
    measures = ["accuracy", "roc_auc", "neg_log_loss"]

    def five_folds(*steps):
        scores = cross_validate(
            make_pipeline(*steps), reviews["text"], reviews["label"], scoring=measures
        )
        return [abs(scores[f"test_{measure}"].mean()) for measure in measures]

    logistic = five_folds(TfidfVectorizer(), LogisticRegression())
    assert logistic == approx([0.764, 0.848, 0.520], abs=0.002)
    assert five_folds(CountVectorizer(), MultinomialNB()) == approx(
        [0.777, 0.856, 0.546], abs=0.002
    )


def test_the_worked_examples(f):
    stated = np.array([0.5, 0.99, 0.99])
    losses = f["log_losses"](np.array([1, 1, 0]), np.log(stated / (1 - stated)))
    assert losses == approx([0.693, 0.01, 4.6], rel=0.01)
    assert f["sigmoid"](np.array([0.0, 40.0])).tolist() == [0.5, 1]
    assert f["softmax"](np.array([[1.0, 3.0]]))[0, 1] == approx(f["sigmoid"](np.array([2.0]))[0])
    table = np.array([1, 1, 0, 0]), np.array([2.0, 1, 1, 0])
    assert f["roc_points"](*table) == [(0, 0), (0, 0.5), (0.5, 1), (1, 1)]
    assert f["roc_area"](*table) == 3.5 / 4
    assert f["cost_threshold"](9, 1) == approx(0.9)


def test_a_fair_bootstrap_passes_whatever_the_secret(answers):
    exercise = exercises_of(LESSON)["bootstrap_interval"]
    specs = [compile_exercise(exercise, f"secret {n}") for n in range(20)]
    assert {judge_namespace(spec, answers).state for spec in specs} == {"right"}


def test_descent_and_the_measures_agree_with_scikit_learn(variables):
    assert variables["w"] == approx(variables["logistic"].coef_[0], abs=0.002)
    for yours, theirs in variables["side_by_side"].values():
        assert yours == approx(theirs)


def test_a_straight_line_overshoots_at_both_ends(variables):
    scores = variables["svm"].decision_function(variables["vectors"]["dev"])
    line = np.polyval(np.polyfit(scores, variables["y_dev"], 1), scores)
    assert line.min() < 0 and line.max() > 1
    shares = [variables["y_dev"][np.abs(scores - s) < 0.15].mean() for s in (0, 1)]
    assert shares == approx([0.5, 0.9], abs=0.04)


def test_one_model_is_overconfident_and_the_other_underconfident(variables, solved):
    assert "regression: accuracy 0.756, log loss 0.541" in solved.text
    assert "Naive Bayes: accuracy 0.764, log loss 0.566" in solved.text
    timid, bold = map(np.transpose, variables["raw_points"].values())
    assert np.polyfit(*bold[:2], 1)[0] < 0.8 and np.polyfit(*timid[:2], 1)[0] > 1.2
    assert bold[2, [0, -1]].sum() > bold[2].sum() / 2
    assert timid[2, [0, -1]].max() < 10


def test_less_regularisation_fixes_the_underconfidence(variables):
    vectors = variables["vectors"]
    bolder = LogisticRegression(C=10).fit(vectors["train"], variables["y_train"])
    scores = bolder.decision_function(vectors["dev"])[:, None]
    assert LogisticRegression(C=1e6).fit(scores, variables["y_dev"]).coef_ == approx(1, abs=0.1)


def test_the_best_factor_for_naive_bayes_is_a_half(variables):
    y, scores = variables["y_dev"], variables["bayes_scores"]["dev"]
    losses = {a: probabilities.log_losses(y, a * scores).mean() for a in SLOPES}
    assert min(losses, key=losses.get) == 0.5


def test_calibration_helps_unless_it_is_fitted_on_training_data(variables, solved):
    losses = [log_loss(variables["y_test"], p) for p in variables["calibrated"].values()]
    assert losses == approx([0.504, 0.491], abs=0.001)
    for points in variables["new_points"].values():
        assert max(abs(mean - share) for mean, share, _ in points) < 0.06
    for output in (
        "test: 3,162 snippets",
        "log loss 0.490",
        "slope 0.53, test log loss 0.491",
        "train, where the accuracy is 0.94: slope 1.32, test log loss 0.651",
    ):
        assert output in solved.text


def test_the_area_ignores_calibration_and_the_mixture(variables):
    y, area = variables["y_test"], probabilities.roc_area
    raw = area(y, variables["logistic_scores"]["test"])
    assert area(y, variables["calibrated"]["logistic regression"]) == approx(raw)
    rare, scores = variables["worlds"]["rare positives"]
    assert rare.mean() == approx(0.1, abs=0.01)
    assert area(rare, scores) == approx(raw, abs=0.02)
    assert rare[scores >= 0].mean() < y[variables["flagged"]].mean() / 2


def test_the_cost_threshold_needs_calibration(variables):
    timid, calibrated = variables["curves"].values()
    chosen = np.abs(variables["grid"] - 0.9).argmin()
    assert timid[-1] == approx(variables["y_test"].mean())  # nothing is printed
    assert min(timid[0], calibrated[0]) > 2 * timid[-1]
    assert min(timid) == approx(min(calibrated), abs=0.005)
    assert calibrated[chosen] < min(calibrated) + 0.01 < timid[chosen] - 0.05
    assert np.sum(variables["versions"]["uncalibrated"] >= 0.9) == 7


def test_the_lead_may_be_luck_and_the_repair_is_not(variables):
    paired, apart = (np.percentile(each, [2.5, 97.5]) for each in variables["leads"].values())
    assert apart[0] < paired[0] < 0 < paired[1] < apart[1]
    assert 0 < np.mean(variables["bayes_right"] - variables["logistic_right"]) < 0.01
    saved = probabilities.bootstrap_differences(variables["before"], variables["after"], 500, 0)
    assert np.percentile(saved, 2.5) > 0.05


def test_the_slices(variables, solved):
    alarms, misses = variables["rates"].values()
    assert [row.split("\n")[1] for row in alarms] == ["13 of 29", "53 of 111", "283 of 1,391"]
    she, he, neither = alarms.values()
    assert she == approx((0.45, 0.28, 0.62), abs=0.01)
    assert neither[0] == approx(0.2, abs=0.005) and neither[2] < min(she[1], he[1])
    _, lows, highs = zip(*misses.values())
    assert max(lows) < min(highs)
    weights = variables["weights"]
    assert weights[["his", "her"]].min() > 0.9 and weights[["he", "she"]].max() < 0
    assert "with these pronouns: 36 of 78" in solved.text
    assert "without them: 138 of 670" in solved.text


def test_the_swapped_names(variables, solved):
    shifts, weights = variables["shifts"], variables["weights"]
    assert len(shifts) == 6 and min(low for _, low, _ in shifts.values()) > 0
    assert shifts["ahmed\n0 in training"] == shifts["priya\n0 in training"]
    assert weights["john"] < 0 and np.mean(weights.abs() >= abs(weights["john"])) < 0.01
    for output in ("peter: 6 of 20 predicted classes change", "train: 25 of 30", "test: 10 of 20"):
        assert output in solved.text


# Wrong answers that once passed every public case. `right` is the master's answer.
ONCE_ACCEPTED = [
    ("softmax", "lambda s: right(s) if s.shape[1] > 1 else sigmoid(s)"),
    ("softmax", "lambda s: right(s) * (right(s) > 1e-4)"),
    (
        "log_losses",
        "lambda y, s: np.where(abs(s) < 500, np.minimum(right(y, s), 34.5), right(y, s))",
    ),
    ("log_losses", "lambda y, s: np.where(abs(s) > 10, np.maximum(s, 0) - y * s, right(y, s))"),
    ("logistic_gradient", "lambda X, y, w, b, C: right(X, y, w, abs(b), C)"),
    ("logistic_gradient", "lambda X, y, w, b, C: right(X, y, w, b, max(C, 1 / C))"),
    ("logistic_gradient", "lambda X, y, w, b, C: right(X, 1 * (y == y.max()), w, b, C)"),
    ("reliability_points", "lambda y, p, bins: right(y, p, min(bins, 10))"),
    (
        "reliability_points",
        "lambda y, p, bins: right(y[np.unique(p, True)[1]], np.unique(p), bins)",
    ),
    ("reliability_points", "lambda y, p, bins: right(y, p.round(4), bins)"),
    ("calibrate", "lambda fit, *sets: right(lambda *s: (abs(fit(*s)[0]), fit(*s)[1]), *sets)"),
    ("calibrate", "lambda *given: right(*given).clip(1e-3, 1 - 1e-3)"),
    ("roc_points", "lambda y, scores: right(y, scores.round(6))"),
    ("roc_points", "lambda y, scores: right(y, sigmoid(scores))"),
    ("roc_area", "lambda y, scores: right(y, scores.round(6))"),
    ("roc_area", "lambda y, scores: right(y, sigmoid(scores))"),
    ("cost_threshold", "lambda fp, fn: np.clip(right(fp, fn), 0.01, 0.99)"),
    ("mean_cost", "lambda y, p, threshold, *costs: right(y, p, threshold or 0.5, *costs)"),
    ("mean_cost", "lambda y, *rest: right(y, *rest) + 0 * y[y == 1].mean()"),
    ("mean_cost", "lambda y, *rest: right(y, *rest) + 0 * y[y == 0].mean()"),
    ("bootstrap_means", "lambda values, rounds, seed: right(values.astype(int), rounds, seed)"),
    ("bootstrap_means", "lambda values, rounds, seed: right(values, rounds, seed or None)"),
    ("bootstrap_means", "lambda v, *rest: right(np.resize(np.unique(v), len(v)), *rest)"),
    ("bootstrap_differences", "lambda *given: abs(right(*given))"),
    ("bootstrap_differences", "lambda a, b, rounds, seed: right(a, b, rounds, seed or None)"),
    ("bootstrap_differences", "lambda a, b, *rest: right(a.astype(int), b.astype(int), *rest)"),
    ("slice_rates", "lambda y, f, inside: right(y, f, inside) if f[inside].any() else (0, 0)"),
    ("slice_rates", "lambda y, f, inside: (0, 0) if f[inside].all() else right(y, f, inside)"),
]


@pytest.mark.parametrize(("name", "wrong"), ONCE_ACCEPTED)
def test_the_cases_reach_what_the_task_allows(answers, name, wrong):
    spec, mistaken = with_expression(LESSON, answers, name, wrong, globals())
    assert judge_namespace(spec, mistaken).state == "wrong"


# Wrong answers, and a part of what `check` should say about each.
EXPLAINED = [
    (
        "logistic_gradient",
        "lambda X, y, w, b, C: [g / C / len(y) for g in right(X, y, w, b, C)]",
        "use lambda",
    ),
    ("roc_points", "lambda y, scores: right(y, scores.round())", "too few points"),
    (
        "bootstrap_means",
        "lambda *given: np.percentile(right(*given), [2.5, 97.5])",
        "one mean for each round",
    ),
    ("calibrate", "lambda *given: 1 - right(*given)", "negative class"),
]


@pytest.mark.parametrize(("name", "wrong", "words"), EXPLAINED)
def test_check_explains_common_faults(answers, name, wrong, words):
    spec, mistaken = with_expression(LESSON, answers, name, wrong, globals())
    assert words in explanation(spec, mistaken)


def test_only_functions_that_do_the_task_are_forbidden():
    forbid = exercises_of(LESSON)["roc_curve_and_area"].forbid
    assert not first_match(["scipy.stats.rankdata"], forbid)
    assert first_match(["scipy.stats.mannwhitneyu"], forbid)
