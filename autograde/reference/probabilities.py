"""Probabilities from scores, and the measures that say how far to trust them."""

from collections.abc import Callable, Mapping

import numpy as np
import scipy.special
import scipy.stats
from sklearn.metrics import confusion_matrix, roc_auc_score, roc_curve

from autograde.reference.soft_margin import Matrix

Array = np.ndarray
Parts = Mapping[str, Array]  # under "train", "dev" and "test"
Fit = Callable[[Array, Array], tuple[float, float]]


def sigmoid(scores: Array) -> Array:
    return scipy.special.expit(scores)


def softmax(scores: Array) -> Array:
    return scipy.special.softmax(scores, axis=1)


def log_losses(y: Array, scores: Array) -> Array:
    return -scipy.special.log_expit(np.where(y == 1, scores, -scores))


def logistic_gradient(X: Matrix, y: Array, w: Array, b: float, C: float) -> tuple[Array, float]:
    signs = 2 * y - 1
    pulls = C * signs * scipy.special.expit(-signs * (X @ w + b))
    return w - X.T @ pulls, float(-pulls.sum())


def reliability_points(y: Array, probabilities: Array, bins: int) -> list[tuple[float, float, int]]:
    means, shares, counts = (
        scipy.stats.binned_statistic(probabilities, values, statistic, bins, (0, 1)).statistic
        for values, statistic in [(probabilities, "mean"), (y, "mean"), (y, "count")]
    )
    return [(mean, share, int(count)) for mean, share, count in zip(means, shares, counts) if count]


def calibrate(fit: Fit, scores: Parts, labels: Parts) -> Array:
    return scipy.special.expit(np.polyval(fit(scores["dev"], labels["dev"]), scores["test"]))


def roc_points(y: Array, scores: Array) -> list[tuple[float, float]]:
    false_rates, true_rates, _ = roc_curve(y, scores, drop_intermediate=False)
    return list(zip(false_rates.tolist(), true_rates.tolist()))


def roc_area(y: Array, scores: Array) -> float:
    return float(roc_auc_score(y, scores))


def cost_threshold(cost_fp: float, cost_fn: float) -> float:
    return 1 / (1 + cost_fn / cost_fp)


def mean_cost(
    y: Array, probabilities: Array, threshold: float, cost_fp: float, cost_fn: float
) -> float:
    (_, fp), (fn, _) = confusion_matrix(y, probabilities >= threshold, labels=[0, 1])
    return float((cost_fp * fp + cost_fn * fn) / len(y))


def bootstrap_means(values: Array, rounds: int, seed: int) -> Array:
    n = len(values)
    times_drawn = np.random.default_rng(seed).multinomial(n, np.full(n, 1 / n), rounds)
    return times_drawn @ values / n


def bootstrap_differences(first: Array, second: Array, rounds: int, seed: int) -> Array:
    # One seed draws the same rows for both.
    return bootstrap_means(first, rounds, seed) - bootstrap_means(second, rounds, seed)


def slice_rates(y: Array, flagged: Array, inside: Array) -> tuple[float, float]:
    (tn, fp), (fn, tp) = confusion_matrix(y[inside], flagged[inside], labels=[0, 1])
    return float(fp / (fp + tn)), float(fn / (fn + tp))
