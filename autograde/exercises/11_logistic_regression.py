"""Exercises of lesson 11: logistic regression, calibration, and error rates on slices."""

import math
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.sparse import csr_matrix

from autograde.authoring import Case, Exercise, Question, Slips, samples
from autograde.reference import probabilities as reference
from autograde.reference.probabilities import Array, Fit, Parts, bootstrap_means, sigmoid
from autograde.reference.soft_margin import Matrix

LIBRARY = [
    "scipy.special.expit",
    "scipy.special.log_expit",
    "scipy.special.softmax",
    "scipy.special.log_softmax",
    "scipy.stats.binned_statistic",
    "scipy.stats.bootstrap",
    "scipy.stats.brunnermunzel",
    "scipy.stats.logistic",
    "scipy.stats.mannwhitneyu",
    "scipy.stats.ranksums",
    "scipy.stats.somersd",
    "sklearn.calibration",
    "sklearn.linear_model",
    "sklearn.metrics",
]


def digits(text: str) -> Array:
    return np.array([int(digit) for digit in text])


def draw_labels(rng: Generator, size: int) -> Array:
    """Both classes, in unequal numbers, since equal ones hide a wrong denominator."""
    return rng.permutation((np.arange(size) < 0.35 * size).astype(int))


def draw_scores(rng: Generator, y: Array, decimals: int = 2) -> Array:
    return rng.normal(y - 0.4, 1.2).round(decimals) + 0.0


def draw_probabilities(rng: Generator, size: int) -> Array:
    """Halfway between thousandths, so that none lies on a threshold or on the edge of a bin."""
    return ((rng.integers(1000, size=size) + 0.5) / 1000).round(4)


# ---- Sigmoid and softmax

squash = Exercise(
    "sigmoid_and_softmax",
    "Sigmoid and softmax",
    reference=[sigmoid, reference.softmax],
    forbid=LIBRARY,
    hints=[
        "`np.exp(1000)` is infinite. 1 divided by infinity is 0, which causes no problem. But "
        "infinity divided by infinity is `nan` (not a number).",
        "The softmax does not change if you subtract the same number from all the scores of a row. "
        "Which number makes the largest exponent exactly 0?",
        "With `axis=1, keepdims=True`, `max` and `sum` give a column with a value for each row.",
    ],
)


def squash_cases(scores: Any, *tables: Any) -> list[Case]:
    rows = [Case("softmax(scores)", scores=np.array(table, float)) for table in tables]
    return [Case("sigmoid(scores)", scores=np.array(scores, float)), *rows]


@squash.fixed("small scores", share=1)
def squash_examples() -> list[Case]:
    tables = [[[2, 0, -1]], [[0, 1], [3, 1]], [[2], [-1]], [[5, -5, 5], [1, 1, 1]]]
    return squash_cases([-2, 0, 0.5, 3], *tables)


@squash.random("random scores", share=2)
def squash_drawn(rng: Generator) -> list[Case]:
    tables = [rng.normal(0, 2, shape).round(2) for shape in [(4, 3), (2, 5)]]
    return squash_cases(rng.normal(0, 4, 6).round(2), *tables)


@squash.random("scores in the thousands", share=1)
def squash_extreme(rng: Generator) -> list[Case]:
    near = rng.normal(size=(2, 3)).round(2)
    apart = [[-1000, 1000, 1001.5], [0, 2000, -2000]]
    return squash_cases([-1000, near[0, 0], 1000], near + [[1000], [-1000]], apart)


@squash.mistake(
    "sigmoid-overflow",
    "Your sigmoid fails on a score that is far from 0, where the exponential is too large for a "
    "float. `math.exp` raises an error there. With `np.exp`, you must not divide infinity by "
    "infinity.",
    replaces="sigmoid",
)
def infinity_over_infinity(scores: Array) -> Array:
    return np.exp(scores) / (1 + np.exp(scores))


@squash.mistake("sigmoid-overflow", replaces="sigmoid")
def range_error(scores: Array) -> Array:
    return np.array([1 / (1 + math.exp(-score)) for score in scores])


@squash.mistake(
    "sigmoid-mirrored",
    "Your sigmoid falls as the score rises: these are the probabilities of the negative class. "
    "Look at the sign of the exponent.",
    replaces="sigmoid",
)
def mirrored(scores: Array) -> Array:
    return 1 / (1 + np.exp(scores))


@squash.mistake(
    "sigmoid-brackets",
    "Your values are 1 plus the exponential, not 1 divided by that sum. Python divides before it "
    "adds, so a denominator needs brackets.",
    replaces="sigmoid",
)
def no_brackets(scores: Array) -> Array:
    return 1 / 1 + np.exp(-scores)


@squash.mistake(
    "softmax-overflow",
    "Your softmax fails for scores that are far from 0, because the exponentials overflow or "
    "become 0. Only the differences within a row matter, so first subtract a suitable number from "
    "each row.",
    replaces="softmax",
)
def unshifted(scores: Array) -> Array:
    return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)


@squash.family(
    {
        "softmax-overflow": "",
        "one-shift-for-all": "In a row whose scores are far below those of other rows, all your "
        "exponentials become 0. This happens if you subtract one number from the whole array. Each "
        "row needs its own number.",
    },
    {
        "softmax-over-everything": "Your whole array adds up to 1. Each row is one document, so "
        "each row should add up to 1.",
        "softmax-over-columns": "Each of your columns adds up to 1. Each row is one document, so "
        "each row should add up to 1.",
    },
    replaces="softmax",
)
def softmax_slips(slips: Slips, scores: Array) -> Array:
    shifts = {"softmax-overflow": 0, "one-shift-for-all": scores.max()}
    powers = np.exp(scores - slips.pick(shifts, scores.max(axis=1, keepdims=True)))
    axis = slips.pick({"softmax-over-everything": None, "softmax-over-columns": 0}, 1)
    return powers / powers.sum(axis, keepdims=True)


@squash.property(
    "In your softmax, a row of probabilities does not add up to 1. Each row is one "
    "document, so each row should add up to 1.",
    of="softmax",
)
def rows_add_up(result: Any) -> bool:
    return np.allclose(np.sum(result, axis=1), 1)


# ---- Log loss and its gradient

gradient = Exercise(
    "log_loss_and_gradient",
    "Log loss and its gradient",
    reference=[reference.log_losses, reference.logistic_gradient],
    needs=[squash],
    forbid=LIBRARY,
    hints=[
        "Compute the loss from the score, because the probability may be rounded to exactly 0 or "
        "1. Since 1 is `exp(0)`, `np.logaddexp` can give the first term.",
        "For the gradient, first make the array of errors: probability minus label.",
        "`X.T @ v` adds up the rows of `X`, each weighted by its entry of `v`.",
    ],
)
LOSS_CALL = "log_losses(y, scores)"
GRADIENT_CALL = "logistic_gradient(X, y, w, b, C)"


def draw_gradient(rng: Generator, X: Matrix) -> Case:
    w, b = rng.normal(size=X.shape[1]).round(2), round(rng.uniform(0.2, 0.8), 2)
    y, C = draw_labels(rng, X.shape[0]), round(rng.uniform(1.2, 3), 2)
    return Case(GRADIENT_CALL, X=X, y=y, w=w, b=b, C=C)


@gradient.fixed("the loss of a few scores", share=1)
def loss_examples() -> list[Case]:
    return [Case(LOSS_CALL, y=digits("1100"), scores=np.array([0, 2, 2, -0.5]))]


@gradient.random("the loss of random scores, some in the thousands", share=1)
def loss_drawn(rng: Generator) -> list[Case]:
    y = draw_labels(rng, 7)
    far = rng.integers(1000, 2000, 4) * np.array([1.0, -1, 1, -1])
    return [
        Case(LOSS_CALL, y=y, scores=draw_scores(rng, y)),
        Case(LOSS_CALL, y=digits("1100"), scores=far),
        # Nothing overflows here, but the probability of a score of 50 is already rounded to 1.
        Case(LOSS_CALL, y=digits("0110"), scores=np.array([50.0, -50, 11, -11])),
    ]


@gradient.random("the gradient on arrays", share=1, rules=["unchanged"])
def gradient_dense(rng: Generator) -> list[Case]:
    cases = [draw_gradient(rng, rng.normal(size=shape).round(1)) for shape in [(4, 2), (5, 5)]]
    # One feature, one class, a negative bias and a C below 1.
    X, w = np.array([[1.0], [-2.0], [3.0]]), np.array([0.5])
    return [*cases, Case(GRADIENT_CALL, X=X, y=digits("000"), w=w, b=-1.0, C=0.25)]


@gradient.random("the gradient on sparse text", share=1, rules=["sparse", "unchanged"])
def gradient_text(rng: Generator) -> list[Case]:
    snippets = [samples.words(text) for text in samples.snippets(rng, 8)["text"]]
    common = Counter(word for snippet in snippets for word in snippet).most_common(10)
    counts = [[snippet.count(word) for word, _ in common] for snippet in snippets]
    return [draw_gradient(rng, csr_matrix(np.array(counts) / 2))]


@gradient.mistake(
    "log-of-rounded-probability",
    "Your losses are wrong for scores that are far from 0. There a probability is rounded to "
    "exactly 0 or 1, or an exponential overflows. Compute the loss from the score, with "
    "`np.logaddexp`.",
    replaces="log_losses",
)
def through_probabilities(y: Array, scores: Array) -> Array:
    p = sigmoid(scores)
    return -(y * np.log(p) + (1 - y) * np.log(1 - p))


@gradient.mistake("log-of-rounded-probability", replaces="log_losses")
def through_the_true_class(y: Array, scores: Array) -> Array:
    return -np.log(np.where(y == 1, sigmoid(scores), 1 - sigmoid(scores)))


@gradient.mistake("log-of-rounded-probability", replaces="log_losses")
def through_the_exponential(y: Array, scores: Array) -> Array:
    return np.log(1 + np.exp(scores)) - y * scores


@gradient.mistake("log-of-rounded-probability", replaces="log_losses")
def through_both_exponentials(y: Array, scores: Array) -> Array:
    return y * np.log1p(np.exp(-scores)) + (1 - y) * np.log1p(np.exp(scores))


@gradient.mistake(
    "logaddexp-of-one",
    "Your first term is ln(e + e^s). `np.logaddexp` takes the exponential of both its arguments. "
    "Which number has an exponential of 1?",
    replaces="log_losses",
)
def one_as_exponent(y: Array, scores: Array) -> Array:
    return np.logaddexp(1, scores) - y * scores


@gradient.mistake(
    "labels-taken-as-signs",
    "Every negative example gets the loss ln 2, whatever its score. That happens with lesson 05's "
    "formula, which needs labels of −1 and +1. Here they are 0 and 1.",
    replaces="log_losses",
)
def as_in_lesson_05(y: Array, scores: Array) -> Array:
    return np.logaddexp(0, -y * scores)


@gradient.family(
    {
        "negatives-cost-nothing": "Your negative examples all have a loss of 0. Their loss should "
        "depend on the probability that the model gives to class 0."
    },
    {
        "loss-sign": "Your losses have the wrong sign. The logarithm of a probability is negative, "
        "but a loss should be positive."
    },
    {
        "loss-in-bits": "Your losses are in bits, as in lesson 01. This task uses natural "
        "logarithms."
    },
    {
        "losses-averaged": "You return the mean. The task asks for each example's own loss.",
        "losses-summed": "You return the total. The task asks for each example's own loss.",
    },
    replaces="log_losses",
)
def loss_slips(slips: Slips, y: Array, scores: Array) -> Any:
    losses = reference.log_losses(y, scores) * (y if "negatives-cost-nothing" in slips else 1)
    losses *= (-1 if "loss-sign" in slips else 1) / (np.log(2) if "loss-in-bits" in slips else 1)
    return slips.pick({"losses-averaged": losses.mean(), "losses-summed": losses.sum()}, losses)


@gradient.property(
    "If a score is on the wrong side of 0, its loss should be at least its absolute value. One of "
    "your losses is smaller. This can happen if you clip the probabilities (limit them to a "
    "range).",
    of="log_losses",
)
def no_ceiling(result: Any, y: Array, scores: Array) -> bool:
    wrong = (scores > 0) != y
    return not np.any(wrong & (np.array(result) < np.abs(scores) - 0.01))


@gradient.mistake(
    "gradient-sign",
    "In your gradient, the sum over the examples has the wrong sign. The error is the probability "
    "minus the label, in that order.",
    replaces="logistic_gradient",
)
def label_minus_probability(X: Matrix, y: Array, w: Array, b: float, C: float) -> Any:
    errors = y - sigmoid(X @ w + b)
    return w + C * (X.T @ errors), C * errors.sum()


@gradient.family(
    {
        "gradient-sign": "",
        "score-for-probability": "Your error is the score minus the label, as in least squares. "
        "Turn the score into a probability first.",
        "bias-left-out": "You compute the probabilities from scores without the bias. Add `b` to "
        "the scores.",
    },
    {
        "gradient-averaged": "You average over the examples, as many books do. Our objective "
        "function uses the sum of their losses.",
        "price-left-out": "The sum over the examples is not multiplied by `C`.",
        "price-left-off-bias": "The gradient for the bias is not multiplied by `C`.",
    },
    {
        "regulariser-dropped": "The regularisation term is missing from your gradient for the "
        "weights.",
        "bias-regularised": "You regularise the bias too. Only the weights should be regularised.",
    },
    replaces="logistic_gradient",
)
def gradient_slips(slips: Slips, X: Matrix, y: Array, w: Array, b: float, C: float) -> Any:
    scores = X @ w + (0 if "bias-left-out" in slips else b)
    errors = (scores if "score-for-probability" in slips else sigmoid(scores)) - y
    errors *= -1 if "gradient-sign" in slips else 1
    price = slips.pick({"gradient-averaged": C / len(y), "price-left-out": 1}, C)
    g_w = price * (X.T @ errors) + (0 if "regulariser-dropped" in slips else w)
    g_b = (1 if "price-left-off-bias" in slips else price) * errors.sum()
    return g_w, g_b + (b if "bias-regularised" in slips else 0)


@gradient.family(
    {
        "gradient-averaged": "",
        "objective-averaged": "You divide the whole gradient by the number of examples, as many "
        "books do. Our objective function has no such division.",
    },
    {
        "price-left-out": "",
        "price-on-the-weights": "You multiply the regularisation term by `C`. Here `C` multiplies "
        "the sum over the examples, and not the regularisation term.",
        "lambda-for-price": "You divide the regularisation term by `C`, as books that use lambda "
        "do. Here `C` multiplies the sum over the examples, and the regularisation term has no "
        "factor.",
    },
    {
        "gradient-sign": "",
        "regulariser-dropped": "",
        "regulariser-doubled": "Your regularisation term is twice as large as it should be. The 2 "
        "from the derivative of the square cancels the factor of one half.",
        "prediction-for-probability": "Your error is the predicted class minus the label, as in "
        "the perceptron. Use the probability, and not the predicted class.",
    },
    replaces="logistic_gradient",
)
def convention_slips(slips: Slips, X: Matrix, y: Array, w: Array, b: float, C: float) -> Any:
    """Make the slips that come from the objective functions of other books."""
    p = sigmoid(X @ w + b)
    errors = slips.pick(
        {"gradient-sign": y - p, "prediction-for-probability": (p >= 0.5) - y}, p - y
    )
    factors = {
        "price-left-out": (1, 1),
        "price-on-the-weights": (1, C),
        "lambda-for-price": (1, 1 / C),
    }
    price, penalty = slips.pick(factors, (C, 1))
    penalty *= slips.pick({"regulariser-dropped": 0, "regulariser-doubled": 2}, 1)
    if "gradient-averaged" in slips or "objective-averaged" in slips:
        price /= len(y)
    if "objective-averaged" in slips:
        penalty /= len(y)
    return price * (X.T @ errors) + penalty * w, price * errors.sum()


# ---- The reliability diagram

reliability = Exercise(
    "reliability_points",
    "The points of a reliability diagram",
    reference=[reference.reliability_points],
    forbid=LIBRARY,
    hints=[
        "Multiply a probability by the number of bins, and round down. The result is the index of "
        "its bin, unless the probability is exactly 1.",
        "For each bin, make a Boolean mask of the examples in it. The mean of labels that are 0 or "
        "1 is the proportion of positives.",
    ],
)


def bin_case(y: Array, probabilities: Any, bins: int) -> Case:
    call = "reliability_points(y, probabilities, bins)"
    return Case(call, y=y, probabilities=np.array(probabilities), bins=bins)


@reliability.fixed("full bins, and empty ones", share=1)
def bin_examples() -> list[Case]:
    return [
        bin_case(digits("10011"), [0.9, 0.1, 0.7, 0.2, 0.8], 2),
        bin_case(digits("101"), [0.95, 0.05, 0.85], 4),
        bin_case(digits("100"), [0.3, 0.6, 0.2], 1),
        bin_case(digits("10011"), [0.72, 0.15, 0.72, 0.77, 0.72], 16),
    ]


@reliability.fixed("probabilities on the edge of a bin", share=1)
def bin_edges() -> list[Case]:
    # Halves and quarters are exact in binary, so every way of finding the edges agrees.
    return [
        bin_case(digits("0101"), [0.2, 0.5, 0.7, 0.4], 2),
        bin_case(digits("0101"), [0.0, 1.0, 0.8, 0.1], 2),
        bin_case(digits("01101"), [0.0, 0.25, 0.3, 0.75, 1.0], 4),
        bin_case(digits("011"), [0.49999, 0.50001, 0.3], 2),
    ]


@reliability.random("random probabilities", share=2)
def bin_drawn(rng: Generator) -> list[Case]:
    shapes = [(12, 3), (20, 5), (25, 10)]
    return [bin_case(draw_labels(rng, n), draw_probabilities(rng, n), bins) for n, bins in shapes]


@reliability.mistake(
    "certainty-in-no-bin",
    "A probability of exactly 1 is in none of your bins. The last bin includes its upper edge too.",
)
def open_at_the_top(y: Array, probabilities: Array, bins: int) -> Any:
    masks = [np.floor(probabilities * bins) == k for k in range(bins)]
    return [(probabilities[m].mean(), y[m].mean(), m.sum()) for m in masks if m.any()]


@reliability.mistake(
    "empty-bins-kept", "You return a point for an empty bin. Leave out the empty bins."
)
def with_empty_bins(y: Array, probabilities: Array, bins: int) -> Any:
    masks = [np.minimum(np.floor(probabilities * bins), bins - 1) == k for k in range(bins)]
    return [(probabilities[m].mean(), y[m].mean(), m.sum()) for m in masks]


@reliability.family(
    {
        "certainty-in-no-bin": "",
        "certainty-in-its-own-bin": "You put a probability of exactly 1 in an extra bin. It "
        "belongs in the last bin.",
        "edge-in-lower-bin": "You put a probability on the edge between two bins in the lower bin. "
        "It belongs in the upper bin.",
        "edge-in-both-bins": "A probability on the edge between two bins is counted in both.",
    },
    {
        "bin-centre": "You give the middle of each bin. The task asks for the mean of the "
        "probabilities in the bin, which can be different."
    },
    {
        "accuracy-for-share": "You give each bin's accuracy. A reliability diagram needs the "
        "proportion of the bin's examples that are positive."
    },
)
def bin_slips(slips: Slips, y: Array, probabilities: Array, bins: int) -> Any:
    place = probabilities * bins
    homes = {
        "certainty-in-no-bin": np.where(place < bins, np.floor(place), -1),
        "certainty-in-its-own-bin": np.floor(place),
        "edge-in-lower-bin": np.maximum(np.ceil(place) - 1, 0),
    }
    home = slips.pick(homes, np.minimum(np.floor(place), bins - 1))
    counted = (probabilities >= 0.5) == y if "accuracy-for-share" in slips else y
    points = []
    for k in range(bins + 1):
        inside = (home == k) | ((place == k + 1) & ("edge-in-both-bins" in slips))
        if inside.any():
            mean = (k + 0.5) / bins if "bin-centre" in slips else probabilities[inside].mean()
            points.append((mean, counted[inside].mean(), inside.sum()))
    return points


@reliability.family({"edge-in-lower-bin": ""}, {"bin-centre": ""})
def cut_slips(slips: Slips, y: Array, probabilities: Array, bins: int) -> Any:
    """Make the same slips with `pd.cut`, which rounds its edges and starts just below 0."""
    if "edge-in-lower-bin" not in slips or "bin-centre" not in slips:
        return bin_slips(slips, y, probabilities, bins)
    homes = pd.cut(probabilities, np.linspace(0, 1, bins + 1), include_lowest=True)
    groups = pd.Series(y).groupby(homes, observed=True)
    return [(home.mid, labels.mean(), len(labels)) for home, labels in groups]


@reliability.property(
    "The counts of your bins do not add up to the number of examples. Each "
    "example belongs in exactly one bin."
)
def everyone_counted(result: Any, y: Array) -> bool:
    return sum(count for _, _, count in result) == len(y)


@reliability.property(
    "Your bins do not account for the positive examples. The second number of each tuple should "
    "be the proportion of that bin's examples whose label is 1, and the third should be the bin's "
    "size."
)
def positives_counted(result: Any, y: Array) -> bool:
    return abs(sum(share * count for _, share, count in result) - y.sum()) < 0.2  # if rounded


@reliability.property(
    "Your tuples are not in order, from the lowest bin to the highest. This happens if you list "
    "the bins in the order in which you first meet them."
)
def lowest_bin_first(result: Any) -> bool:
    return not any(one[0] > following[0] for one, following in zip(result, result[1:]))


# ---- Calibration

repair = Exercise(
    "calibrate",
    "Repair the calibration",
    reference=[reference.calibrate],
    needs=[squash],
    forbid=["sklearn.calibration"],
    hints=[
        "Which labels are you allowed to use for fitting? And in which set are the classifier's "
        "scores like its scores on new snippets?",
        "Compare the draft's last line with the formula. Look at the brackets.",
    ],
)


def quick_fit(scores: Array, y: Array) -> tuple[float, float]:
    """`fit` finds a slope and an offset from the scores and labels that it is given."""
    scores, y = np.asarray(scores), np.asarray(y)
    high, low = scores[y == 1].mean(), scores[y == 0].mean()
    slope = (high - low) / scores.var()
    return float(slope), float(np.log(y.mean() / (1 - y.mean())) - slope * (high + low) / 2)


def calibration_case(scores: Parts, labels: Parts) -> Case:
    return Case("calibrate(fit, scores, labels)", fit=quick_fit, scores=scores, labels=labels)


@repair.fixed("three small sets", share=1)
def calibration_examples() -> list[Case]:
    scores = {"train": [-6.0, 5, 7], "dev": [-3.0, 2, 1, 4, 5], "test": [-2.0, 0, 3]}
    labels = {"train": digits("011"), "dev": digits("00111"), "test": digits("010")}
    arrays = {part: np.array(s) for part, s in scores.items()}
    # A classifier that is mostly wrong gets a negative slope. The test scores are far from 0.
    mostly_wrong = arrays | {"dev": -arrays["dev"], "test": np.array([-20.0, 1, 20])}
    return [calibration_case(arrays, labels), calibration_case(mostly_wrong, labels)]


@repair.random("random sets", share=1)
def calibration_drawn(rng: Generator) -> list[Case]:
    cases = []
    for sizes in [(8, 7, 5), (9, 8, 8)]:
        labels = {part: draw_labels(rng, n) for part, n in zip(["train", "dev", "test"], sizes)}
        cases.append(calibration_case({p: draw_scores(rng, y) for p, y in labels.items()}, labels))
    return cases


@repair.mistake(
    "as-given",
    "Both of the draft's bugs are still there. Check which labels it uses for fitting, and compare "
    "its last line with the formula.",
)
def draft(fit: Fit, scores: Parts, labels: Parts) -> Array:
    a, c = fit(scores["test"], labels["test"])
    return sigmoid(a * (scores["test"] + c))


@repair.mistake(
    "calibrated-on-test",
    "You fit on the test set. The test labels then influence the probabilities, so they can no "
    "longer give an independent evaluation.",
)
def on_test(fit: Fit, scores: Parts, labels: Parts) -> Array:
    a, c = fit(scores["test"], labels["test"])
    return sigmoid(a * scores["test"] + c)


@repair.mistake(
    "calibrated-on-training",
    "You fit on the training set. The calibration will be used on documents that the classifier "
    "was not trained on, so it must be fitted on such documents.",
)
def on_training(fit: Fit, scores: Parts, labels: Parts) -> Array:
    a, c = fit(scores["train"], labels["train"])
    return sigmoid(a * scores["test"] + c)


@repair.mistake(
    "offset-multiplied",
    "The slope multiplies your offset too. In the formula it multiplies only the score.",
)
def bracketed(fit: Fit, scores: Parts, labels: Parts) -> Array:
    a, c = fit(scores["dev"], labels["dev"])
    return sigmoid(a * (scores["test"] + c))


@repair.family(
    {"calibrated-on-training": "", "calibrated-on-test": ""},
    {
        "offset-multiplied": "",
        "offset-dropped": "You leave out the offset.",
        "slope-and-offset-swapped": "You have swapped the slope and the offset. `fit` returns the "
        "slope first, and the slope multiplies the score.",
    },
    {
        "development-returned": "These are probabilities for the validation set. The task asks for "
        "those of the test set."
    },
    {
        "scores-returned": "These are still scores. The sigmoid turns them into probabilities.",
        "negative-class-returned": "These are the probabilities of the negative class. This "
        "happens if the exponent of your sigmoid has the wrong sign. Some papers use the opposite "
        "sign for the slope and the offset.",
        "sigmoid-twice": "You apply the slope and offset to probabilities. They were fitted to "
        "scores.",
    },
)
def calibration_slips(slips: Slips, fit: Fit, scores: Parts, labels: Parts) -> Array:
    part = slips.pick({"calibrated-on-training": "train", "calibrated-on-test": "test"}, "dev")
    a, c = fit(scores[part], labels[part])
    if "slope-and-offset-swapped" in slips:
        a, c = c, a
    offset = slips.pick({"offset-multiplied": a * c, "offset-dropped": 0}, c)
    old = scores["dev" if "development-returned" in slips else "test"]
    new = a * (sigmoid(old) if "sigmoid-twice" in slips else old) + offset
    others = {"scores-returned": new, "negative-class-returned": sigmoid(-new)}
    return slips.pick(others, sigmoid(new))


# ---- The ROC curve

roc = Exercise(
    "roc_curve_and_area",
    "The ROC curve and the AUC",
    reference=[reference.roc_points, reference.roc_area],
    forbid=LIBRARY,
    hints=[
        "Separate the scores of the positives from those of the negatives. Each rate is the "
        "proportion of one of these arrays that is at or above the threshold.",
        "`np.unique` gives the different scores, from the lowest to the highest.",
        "`positives[:, None] > negatives` is a table with an entry for every pair.",
    ],
)


def roc_cases(*problems: tuple[Array, Any]) -> list[Case]:
    return [
        Case(f"{name}(y, scores)", y=y, scores=np.array(scores, float))
        for y, scores in problems
        for name in ("roc_points", "roc_area")
    ]


@roc.fixed("no ties", share=1)
def roc_examples() -> list[Case]:
    return roc_cases(
        (digits("01001"), [0.4, 0.9, -1, -0.6, -0.2]),
        (digits("100"), [-1, 2, 3]),
        (digits("1011"), [0.9999999, 0.9999996, 0.2, 0.9999998]),
        (digits("0101"), [50, 60, -900, -800]),
    )


@roc.random("random scores", share=1)
def roc_drawn(rng: Generator) -> list[Case]:
    labels = [draw_labels(rng, size) for size in (9, 20)]
    return roc_cases(*((y, draw_scores(rng, y, 4)) for y in labels))


@roc.random("tied scores", share=1)
def roc_tied(rng: Generator) -> list[Case]:
    y = draw_labels(rng, 17)
    small = [(digits("0110"), [1, 1, 2, 0]), (digits("100"), [3, 3, 3])]
    return roc_cases(*small, (y, draw_scores(rng, y, 0)))


@roc.mistake(
    "ties-split",
    "You make a point for each example. No threshold can separate examples with equal scores, so "
    "together they make only one point.",
    replaces="roc_points",
)
def one_at_a_time(y: Array, scores: Array) -> Any:
    ranked = y[np.argsort(-scores, kind="stable")]
    return [(0, 0), *zip(np.cumsum(1 - ranked) / sum(1 - y), np.cumsum(ranked) / sum(y))]


@roc.mistake("ties-split", replaces="roc_points")
def one_at_a_time_from_the_end(y: Array, scores: Array) -> Any:
    ranked = y[np.argsort(scores, kind="stable")[::-1]]
    return [(0, 0), *zip(np.cumsum(1 - ranked) / sum(1 - y), np.cumsum(ranked) / sum(y))]


@roc.mistake("ties-split", replaces="roc_points")
def one_at_a_time_positives_first(y: Array, scores: Array) -> Any:
    ranked = np.array([label for _, label in sorted(zip(scores, y), reverse=True)])
    return [(0, 0), *zip(np.cumsum(1 - ranked) / sum(1 - y), np.cumsum(ranked) / sum(y))]


@roc.mistake(
    "labels-as-positions",
    "Your result is what `scores[y]` and `scores[~y]` give. The labels are integers, so NumPy "
    "treats them as positions. You need a Boolean mask, which you can get from a comparison.",
    replaces="roc_points",
)
def indexed_by_labels(y: Array, scores: Array) -> Any:
    thresholds = np.unique(scores)[::-1]
    return [(0, 0), *((np.mean(scores[~y] >= t), np.mean(scores[y] >= t)) for t in thresholds)]


@roc.family(
    {
        "origin-missing": "The first point is missing. It is (0, 0), where no example is predicted "
        "positive."
    },
    {
        "threshold-excluded": "You predict negative when a score equals the threshold, so the "
        "lowest score is never predicted positive. A score at or above the threshold is positive.",
        "thresholds-repeated": "A score that occurs twice gives its point twice. Take each "
        "different score once.",
    },
    {
        "rates-swapped": "The two rates in each pair are in the wrong order. The false positive "
        "rate comes first."
    },
    {
        "rates-over-everyone": "You divide by the number of all examples. Divide each count by the "
        "size of its own class."
    },
    replaces="roc_points",
)
def curve_slips(slips: Slips, y: Array, scores: Array) -> Any:
    points: list[Any] = [] if "origin-missing" in slips else [(0, 0)]
    for threshold in sorted(scores if "thresholds-repeated" in slips else set(scores))[::-1]:
        flagged = scores > threshold if "threshold-excluded" in slips else scores >= threshold
        sizes = len(y) if "rates-over-everyone" in slips else np.bincount(y)
        rates = np.bincount(y[flagged], minlength=2) / sizes
        points.append(rates[::-1] if "rates-swapped" in slips else rates)
    return points


@roc.mistake("labels-as-positions", replaces="roc_area")
def pairs_indexed_by_labels(y: Array, scores: Array) -> float:
    return np.mean(np.heaviside(scores[y][:, None] - scores[~y], 0.5))


@roc.mistake(
    "ties-lost",
    "A tie between a positive and a negative counts as 0 in your AUC. It should count as half.",
    replaces="roc_area",
)
def strict_wins(y: Array, scores: Array) -> float:
    return np.mean(scores[y == 1][:, None] > scores[y == 0])


@roc.family(
    {
        "ties-lost": "",
        "ties-won": "A tie between a positive and a negative counts as 1 in your AUC. It should "
        "count as half.",
    },
    {
        "area-above": "This is the area above the curve. You count the pairs in which the negative "
        "has the higher score."
    },
    {
        "pairs-counted": "This is a number of pairs. The AUC is a proportion of all the pairs of a "
        "positive and a negative."
    },
    replaces="roc_area",
)
def area_slips(slips: Slips, y: Array, scores: Array) -> float:
    leads = (scores[y == 1][:, None] - scores[y == 0]) * (-1 if "area-above" in slips else 1)
    wins = np.heaviside(leads, slips.pick({"ties-lost": 0, "ties-won": 1}, 0.5))
    return wins.sum() if "pairs-counted" in slips else wins.mean()


@roc.property(
    "You have too many points. After (0, 0), there is one point for each different score. Equal "
    "scores give only one threshold.",
    of="roc_points",
)
def a_point_for_each_score(result: Any, scores: Array) -> bool:
    return len(result) <= len(set(scores)) + 1


@roc.property(
    "Your list of points does not run from (0, 0) to (1, 1). The first point should be "
    "(0, 0), and the last point should be (1, 1).",
    of="roc_points",
)
def corner_to_corner(result: Any) -> bool:
    return np.allclose([result[0], result[-1]], [[0, 0], [1, 1]])


@roc.property(
    "You have too few points. After (0, 0), there is one point for each different score. Use the "
    "scores themselves as the thresholds, without rounding, and keep the points that lie on a "
    "straight line.",
    of="roc_points",
)
def no_score_missed(result: Any, scores: Array) -> bool:
    return np.shape(result)[1] != 2 or len(result) > len(set(scores))


@roc.property(
    "One of your rates falls from one point to the next. When the threshold goes from the highest "
    "score to the lowest, both rates can only rise or stay the same.",
    of="roc_points",
)
def never_falls(result: Any) -> bool:
    return not np.any(np.diff(result, axis=0) < -1e-9)


@roc.property(
    "When all the scores are equal, every pair is a tie, so the AUC is one half. Yours is not. "
    "This happens if you break ties by position, or add up rectangles under the curve and not "
    "trapezoids.",
    of="roc_area",
)
def half_for_all_ties(result: Any, scores: Array) -> bool:
    return len(set(scores)) > 1 or not 0 <= result <= 1 or abs(result - 0.5) < 1e-6


# ---- What changes the AUC

intuition = Question(
    "roc_intuition",
    "Predict what changes the AUC",
    answers={
        "area_after_calibration": "same",
        "area_with_rare_positives": "same",
        "precision_with_rare_positives": 0.25,
    },
    hints=[
        "Take any pair of a positive and a negative. The AUC depends only on which of the two has "
        "the higher score.",
        "Imagine 100 positives and 900 negatives. How many of each are predicted positive?",
    ],
)
for guess in ("higher", "lower"):
    intuition.wrong(
        "calibration-reorders",
        "Take any two scores, multiply both by the same positive number, and add the same offset "
        "to each. Can their order change?",
        area_after_calibration=guess,
    )
    intuition.wrong(
        "area-follows-the-mixture",
        "The AUC compares one random positive with one random negative. Does that comparison "
        "depend on the number of examples in each class?",
        area_with_rare_positives=guess,
    )
intuition.wrong(
    "precision-when-balanced",
    "That is the precision when the classes are equally common. Here there are nine negatives for "
    "each positive.",
    precision_with_rare_positives=0.75,
)
intuition.wrong(
    "recall-for-precision",
    "That is the recall. Precision is the proportion of the predicted positives that really are "
    "positive.",
    precision_with_rare_positives=0.6,
)


# ---- Costs

costs = Exercise(
    "cost_threshold",
    "A threshold from costs",
    reference=[reference.cost_threshold, reference.mean_cost],
    forbid=LIBRARY,
    hints=[
        "At the threshold, the two expected costs are equal. Move all the terms with `p` to one "
        "side of the equation.",
        "A false positive is predicted positive and has label 0. A false negative is predicted "
        "negative and has label 1. Count each kind, and multiply the count by its cost.",
    ],
)


def cost_cases(y: Array, probabilities: Any, threshold: float, fp: float, fn: float) -> list[Case]:
    call = "mean_cost(y, probabilities, threshold, cost_fp, cost_fn)"
    given: Any = {"y": y, "probabilities": np.array(probabilities), "threshold": threshold}
    return [
        Case("cost_threshold(cost_fp, cost_fn)", cost_fp=fp, cost_fn=fn),
        Case(call, cost_fp=fp, cost_fn=fn, **given),
    ]


@costs.fixed("a few decisions, some on the threshold", share=1)
def cost_examples() -> list[Case]:
    return [
        *cost_cases(digits("00111"), [0.9, 0.6, 0.7, 0.2, 0.95], 0.8, 4, 1),
        *cost_cases(digits("011"), [0.5, 0.5, 0.1], 0.5, 2, 7),
        *cost_cases(digits("01"), [0.1, 0.9], 0.3, 3, 3),
        # Only one class, a threshold at each end, and very unequal costs.
        *cost_cases(digits("000"), [0.0, 0.2, 0.7], 0.0, 1, 499),
        *cost_cases(digits("111"), [1.0, 0.9, 0.4], 1.0, 199, 1),
    ]


@costs.random("random costs", share=1)
def cost_drawn(rng: Generator) -> list[Case]:
    cases = []
    for size in (11, 25):
        fp, fn = rng.permutation([rng.uniform(0.5, 2), rng.uniform(3, 9)]).round(1).tolist()
        y, threshold = draw_labels(rng, size), round(rng.uniform(0.3, 0.7), 2)
        cases += cost_cases(y, draw_probabilities(rng, size), threshold, fp, fn)
    return cases


@costs.mistake(
    "threshold-reversed",
    "Your threshold falls when the cost of a false positive rises. If false positives cost more, "
    "you should need a higher probability to predict positive.",
    replaces="cost_threshold",
)
def other_cost_on_top(cost_fp: float, cost_fn: float) -> float:
    return cost_fn / (cost_fp + cost_fn)


@costs.mistake(
    "threshold-on-odds",
    "That is the threshold for the odds, p / (1 − p). The task asks for the threshold for p.",
    replaces="cost_threshold",
)
def ratio_of_costs(cost_fp: float, cost_fn: float) -> float:
    return cost_fp / cost_fn


@costs.family(
    {
        "costs-swapped": "You have swapped the two costs. A false positive is predicted positive, "
        "and has label 0."
    },
    {
        "cost-summed": "This is the total cost. The task asks for the mean over all the examples.",
        "cost-over-errors": "You average over only the wrong predictions. Average over all the "
        "examples: a right prediction has a cost of 0.",
    },
    {
        "threshold-not-flagged": "You predict negative when a probability equals the threshold. "
        "The task predicts positive there.",
        "threshold-one-half": "You always use a threshold of 0.5. Use the argument `threshold`.",
        "threshold-recomputed": "You compute the threshold from the costs. Use the argument "
        "`threshold`, so that we can try other thresholds too.",
    },
    replaces="mean_cost",
)
def cost_slips(
    slips: Slips, y: Array, probabilities: Array, threshold: float, cost_fp: float, cost_fn: float
) -> float:
    others = {
        "threshold-not-flagged": np.nextafter(threshold, np.inf),
        "threshold-one-half": 0.5,
        "threshold-recomputed": cost_fp / (cost_fp + cost_fn),
    }
    prices = (cost_fn, cost_fp) if "costs-swapped" in slips else (cost_fp, cost_fn)
    threshold = slips.pick(others, threshold)
    total = reference.mean_cost(y, probabilities, threshold, *prices) * len(y)
    errors = np.sum((probabilities >= threshold) != y)
    return total / slips.pick({"cost-summed": 1, "cost-over-errors": max(errors, 1)}, len(y))


# ---- The bootstrap
#
# Resamples are judged by their centre and spread, so any source of randomness will do. Each limit
# is over six standard errors from what a right answer gives.

bootstrap = Exercise(
    "bootstrap_interval",
    "The bootstrap",
    reference=[bootstrap_means, reference.bootstrap_differences],
    forbid=LIBRARY,
    hints=[
        "Create the random number generator once, before any loop. `rng.choice(values, size)` "
        "draws with replacement.",
        "Row `i` of `first` and row `i` of `second` must be drawn together. Is there a single "
        "array whose mean is the difference of their means?",
    ],
)


def resampling_facts(result: Any, whole_numbers: Array, unit: float) -> dict[str, Any]:
    """Describe the means of resamples, for data that are `whole_numbers` times `unit`."""
    means, centre = np.array(result, float) / unit, np.mean(whole_numbers)
    error = np.std(whole_numbers) / np.sqrt(len(whole_numbers))
    if means.ndim != 1 or len(means) < 2:
        return {"the result is an array with one number for each round": False}
    if np.ptp(means) < 1e-9:
        same = "the mean of the data" if abs(means[0] - centre) < 1e-9 else "another number"
        return {"number of means": len(means), "value that every round gives": same}
    reach, spread = 6.5 * means.std() / np.sqrt(len(means)), means.std() / error
    places = {"the mean of the data": centre, "minus the mean of the data": -centre}
    near = [name for name, place in places.items() if abs(means.mean() - place) < reach]
    widths = {"too narrow": 0.8, "as expected": 1.22, "too wide": 15, "far too wide": np.inf}
    totals = means * len(whole_numbers)
    return {
        "number of means": len(means),
        "centre of the means": near[0] if near else "something else",
        "spread of the means": next(
            (name for name, limit in widths.items() if spread < limit), "unknown"
        ),
        "each number could be the mean of a resample as long as the data": bool(
            np.allclose(totals, totals.round(), atol=1e-3)
        ),
    }


def means_case(values: Array, rounds: int, seed: int, unit: float = 1.0) -> Case:
    return Case(
        "bootstrap_means(values, rounds, seed)",
        values=values * unit,
        rounds=rounds,
        seed=seed,
        view=resampling_facts,
        facts={"whole_numbers": values, "unit": unit},
    )


@bootstrap.random("resamples of one array", share=1, rules=["seeded"])
def means_drawn(rng: Generator) -> list[Case]:
    # In the first, the centre moves a long way if either end is never drawn.
    arrays = [np.array([-50, 1, 2, 4, 8, 16, 32, 150]), rng.integers(100, size=13)]
    cases = [means_case(a, n, int(rng.integers(1000))) for a, n in zip(arrays, (600, 550))]
    # Fractions, repeated values, and a seed that counts as false.
    return [*cases, means_case(np.array([1, 1, 1, 1, 1, 1, 12, 29, 47]), 550, 0, unit=1 / 64)]


def differences_case(first: Array, second: Array, seed: int, unit: float = 1.0) -> Case:
    return Case(
        "bootstrap_differences(first, second, rounds, seed)",
        first=first * unit,
        second=second * unit,
        rounds=550,
        seed=seed,
        view=resampling_facts,
        facts={"whole_numbers": first - second, "unit": unit},
    )


@bootstrap.random("paired resamples", share=1, rules=["seeded"])
def differences_drawn(rng: Generator) -> list[Case]:
    # The two arrays rise and fall together, so drawing them apart gives far too wide a spread.
    second = rng.permutation(11) * 100.0
    first = second + rng.permutation(11) * 3 + rng.integers(1, 9, 11)
    drawn = differences_case(first, second, int(rng.integers(1000)))
    # Fractions, differences of both signs with a negative mean, and a seed that counts as false.
    second = np.arange(1, 10) * 100.0
    first = second + np.array([-31, 5, -17, -2, 11, -23, -7, -13, 3])
    return [drawn, differences_case(first, second, 0, unit=1 / 1000)]


@bootstrap.mistake(
    "without-replacement",
    "Every one of your means is the mean of the data. This happens if you draw all the values "
    "without replacement, which only changes their order. Draw with replacement, so that a value "
    "can be drawn more than once.",
    replaces="bootstrap_means",
)
def reordered(values: Array, rounds: int, seed: int) -> Array:
    rng = np.random.default_rng(seed)
    return np.array([rng.permutation(values).mean() for _ in range(rounds)])


@bootstrap.mistake(
    "seeded-every-round",
    "Every round gives the same mean. This happens if you create the generator from the seed again "
    "in each round. Create it only once.",
    replaces="bootstrap_means",
)
def reseeded(values: Array, rounds: int, seed: int) -> Array:
    draws = [np.random.default_rng(seed).choice(values, len(values)) for _ in range(rounds)]
    return np.mean(draws, axis=1)


@bootstrap.mistake(
    "resamples-too-small",
    "Your means vary too much. This happens if a resample is shorter than the data. Each round "
    "should draw `len(values)` values, and compute their mean.",
    replaces="bootstrap_means",
)
def single_draws(values: Array, rounds: int, seed: int) -> Array:
    return np.random.default_rng(seed).choice(values, rounds)


@bootstrap.mistake(
    "resampled-apart",
    "Your differences vary far too much. This happens if the two arrays are resampled separately. "
    "In each round, use the same rows of both arrays.",
    replaces="bootstrap_differences",
)
def apart(first: Array, second: Array, rounds: int, seed: int) -> Array:
    return bootstrap_means(first, rounds, seed) - bootstrap_means(second, rounds, seed + 1)


@bootstrap.mistake(
    "difference-reversed",
    "Your differences have the opposite sign. The task asks for `first` minus `second`.",
    replaces="bootstrap_differences",
)
def second_minus_first(first: Array, second: Array, rounds: int, seed: int) -> Array:
    return bootstrap_means(second - first, rounds, seed)


@bootstrap.property(
    "Your result does not have one mean for each round. It should be a one-dimensional array of "
    "length `rounds`, and not a summary such as an interval.",
    of="bootstrap_means",
)
@bootstrap.property(
    "Your result does not have one difference for each round. It should be a one-dimensional "
    "array of length `rounds`, and not a summary such as an interval.",
    of="bootstrap_differences",
)
def one_for_each_round(result: Any, rounds: int) -> bool:
    return np.shape(result) == (rounds,)


@bootstrap.property(
    "On average, your means are far from the mean of the data. Check that every value can be "
    "drawn, including the first and the last, and that you average the drawn values and not their "
    "positions.",
    of="bootstrap_means",
)
def centred_on_the_data(result: Any, values: Array, rounds: int) -> bool:
    return abs(np.mean(result) - values.mean()) < 6.5 * np.std(result) / np.sqrt(rounds) + 1e-9


@bootstrap.property(
    "Every round gives the same difference. This happens if you draw without replacement, or "
    "create the generator from the seed again in each round.",
    of="bootstrap_differences",
)
def rounds_differ(result: Any) -> bool:
    return np.ptp(result) > 1e-9


# ---- Slices

audit = Exercise(
    "slice_rates",
    "Error rates on a slice",
    reference=[reference.slice_rates],
    forbid=LIBRARY,
    hints=[
        "`inside & (y == 0)` selects the slice's negatives. What proportion of them are predicted "
        "positive?",
        "For the second rate, select the slice's positives. What proportion of them are predicted "
        "negative?",
    ],
)
SLICE_CALL = "slice_rates(y, flagged, inside)"


@audit.fixed("a small slice", share=1)
def slice_examples() -> list[Case]:
    tables = [("0001101", "1001010", "1111100"), ("0111", "0100", "1111")]
    tables += [("01101", "00011", "11100"), ("01001", "11100", "11100")]  # none flagged, and all
    return [
        Case(SLICE_CALL, y=digits(y), flagged=digits(flagged) == 1, inside=digits(inside) == 1)
        for y, flagged, inside in tables
    ]


@audit.random("random slices", share=1)
def slice_drawn(rng: Generator) -> list[Case]:
    cases = []
    for size in (20, 40):
        y = draw_labels(rng, size)
        inside = rng.random(size) < 0.6
        inside[[y.argmin(), y.argmax()]] = True  # the task promises both classes
        cases.append(Case(SLICE_CALL, y=y, flagged=draw_scores(rng, y) > 0, inside=inside))
    return cases


@audit.mistake(
    "rates-over-the-slice",
    "You divide by the size of the whole slice. Each rate is a proportion of one class within the "
    "slice.",
    replaces="slice_rates",
)
def over_the_slice(y: Array, flagged: Array, inside: Array) -> Any:
    return np.mean((flagged & (y == 0))[inside]), np.mean((~flagged & (y == 1))[inside])


@audit.mistake(
    "slice-ignored", "These are the rates of all the examples, not of those in the slice."
)
def over_everything(y: Array, flagged: Array, inside: Array) -> Any:
    return np.mean(flagged[y == 0]), np.mean(~flagged[y == 1])


@audit.family(
    {"slice-ignored": ""},
    {
        "rates-over-the-slice": "",
        "rates-over-predictions": "You divide by the number of predicted positives or predicted "
        "negatives, as in precision. Each rate is a proportion of the examples with one true "
        "label.",
        "rates-over-whole-classes": "You count the errors in the slice, but divide by the sizes "
        "of the classes among all the examples. Divide by the size of each class in the slice.",
        "rates-over-everyone": "You divide by the number of all the examples. Each rate is a "
        "proportion of one class within the slice.",
        "class-sizes-swapped": "You divide each count by the size of the other class. False "
        "positives are a proportion of the negatives, and false negatives are a proportion of the "
        "positives.",
        "errors-counted": "These are counts. Divide each by the size of its class in the slice.",
    },
    {
        "recall-for-misses": "Your second number counts the positives that are predicted positive. "
        "The false negative rate counts the positives that are predicted negative.",
        "slice-rates-swapped": "Your two rates are in the wrong order. The false positive rate is "
        "first.",
    },
    replaces="slice_rates",
)
def slice_slips(slips: Slips, y: Array, flagged: Array, inside: Array) -> Any:
    cells = 2 * y + flagged
    tn, fp, fn, tp = np.bincount(cells if "slice-ignored" in slips else cells[inside], minlength=4)
    sizes = {
        "rates-over-the-slice": tn + fp + fn + tp,
        "rates-over-predictions": [fp + tp, fn + tn],
        "rates-over-whole-classes": np.bincount(y),
        "rates-over-everyone": len(y),
        "class-sizes-swapped": [fn + tp, fp + tn],
        "errors-counted": 1,
    }
    counts = np.array([fp, tp if "recall-for-misses" in slips else fn])
    rates = counts / slips.pick(sizes, [fp + tn, fn + tp])
    return rates[::-1] if "slice-rates-swapped" in slips else rates


# ---- Quiz items


@gradient.quiz(
    "The log loss of one example",
    question=r"""
    A logistic regression model has $\mathbf{w} = ({{ w }})$ and $b = {{ b }}$. Its score is
    $\mathbf{w} \cdot \mathbf{x} + b$, and a high score means class 1.

    An example has $\mathbf{x} = ({{ x }})$ and the label {{ label }}. What is its log loss, with
    the natural logarithm?
    """,
    answer="log_losses(np.array([label]), np.array([score]))[0]",
    working=r"""
    The score is {{ score }}, so the probability of class 1 is
    $\sigma({{ score }}) = {{ p = 1 / (1 + math.exp(-score)) }}$. The probability of the true class,
    which is {{ label }}, is {{ right = p if label else 1 - p }}. The log loss is
    $-\ln {{ right }} = {{ -math.log(right) }}$.
    """,
    catches=["loss-sign", "loss-in-bits"],
    wrong={
        "log_losses(np.array([1 - label]), np.array([score]))[0]": "That is the loss for the other "
        "label. The log loss uses the probability that the model gives to the true class.",
        "sigmoid(score if label else -score)": "That is the probability of the true class. The log "
        "loss is minus its logarithm.",
    },
)
def quiz_log_loss(rng: Generator) -> dict[str, Any] | None:
    w = rng.integers(2, 10, 2) * rng.permutation([-1, 1]) / 10
    x, b = rng.integers(1, 4, 2), rng.integers(1, 9) * rng.choice([-1, 1]) / 10
    score = round(w @ x + b, 1)
    if not 0.3 <= abs(score) <= 2:
        return None
    return {"w": w, "x": x, "b": b, "score": score, "label": int(rng.integers(2))}


@roc.quiz(
    "The area under the ROC curve",
    question="""
    A classifier gives the scores {{ positives }} to the four positive examples of a test set. It
    gives the scores {{ negatives }} to the five negative examples.

    What is the area under its ROC curve (AUC)?
    """,
    answer="roc_area(np.repeat([1, 0], [4, 5]), np.concatenate([positives, negatives]))",
    working="""
    The AUC is the proportion of the 20 pairs of a positive and a negative example in which the
    positive example has the higher score. That is so in
    {{ won = int((positives[:, None] > negatives).sum()) }} pairs. One pair is a tie, which counts
    as half. So the AUC is ${{ won + 0.5 }} / 20 = {{ (won + 0.5) / 20 }}$.
    """,
    decimals=3,
    catches=["ties-lost", "ties-won", "area-above", "pairs-counted"],
)
def quiz_area(rng: Generator) -> dict[str, Any]:
    scores = rng.choice(range(1, 20), 8, replace=False) / 10
    # The shared score is a tie between a positive and a negative example.
    return {"positives": np.sort(scores[:4])[::-1], "negatives": np.sort(scores[3:])[::-1]}


@costs.quiz(
    "The threshold for unequal costs",
    question="""
    A filter gives each message a calibrated probability that it is abusive, and blocks the messages
    whose probability is above a threshold. Blocking a harmless message costs {{ cost_fp }} units.
    Not blocking an abusive message costs {{ cost_fn }} units. Correct decisions cost nothing.

    Which threshold gives the least expected cost?
    """,
    answer="cost_threshold(cost_fp, cost_fn)",
    working=r"""
    For a probability $p$, blocking has an expected cost of $(1 - p) \times {{ cost_fp }}$, and not
    blocking has an expected cost of $p \times {{ cost_fn }}$. These are equal when
    $p = {{ cost_fp }} / ({{ cost_fp }} + {{ cost_fn }}) = {{ cost_fp / (cost_fp + cost_fn) }}$.
    """,
    catches=["threshold-reversed", "threshold-on-odds"],
    wrong={"0.5": "A threshold of 0.5 is the best only when the two errors have the same cost."},
)
def quiz_threshold(rng: Generator) -> dict[str, Any]:
    cost_fp, cost_fn = rng.permutation([rng.integers(2, 20), rng.integers(20, 60)]).tolist()
    return {"cost_fp": cost_fp, "cost_fn": cost_fn}
