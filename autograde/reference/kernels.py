"""Kernels, and bounds on the true error of a classifier."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from sklearn.metrics import pairwise, zero_one_loss
from sklearn.model_selection import LeaveOneOut


def quadratic_map(X: np.ndarray) -> np.ndarray:
    first, second = np.triu_indices(X.shape[1])
    return X[:, first] * X[:, second] * np.where(first == second, 1, math.sqrt(2))


def poly_kernel(X: np.ndarray, Z: np.ndarray, degree: int, offset: float) -> np.ndarray:
    return pairwise.polynomial_kernel(X, Z, degree=degree, gamma=1, coef0=offset)


def rbf_kernel(X: np.ndarray, Z: np.ndarray, gamma: float) -> np.ndarray:
    return pairwise.rbf_kernel(X, Z, gamma=gamma)


def kernel_scores(K: np.ndarray, alphas: np.ndarray, labels: np.ndarray, b: float) -> np.ndarray:
    return np.einsum("ji,i,i->j", K, alphas, labels) + b


def loo_error_rate(labels: np.ndarray, predict_one: Callable[[list[int], int], int]) -> float:
    splits = LeaveOneOut().split(labels)
    return float(zero_one_loss(labels, [predict_one(rest.tolist(), row) for rest, [row] in splits]))


def support_vector_bound(alphas: np.ndarray) -> float:
    return np.count_nonzero(alphas > 1e-8) / len(alphas)


def vc_bound(training_error: float, d: int, m: int, delta: float) -> float:
    if m <= d:
        return math.inf
    log_labellings = (d + 1) * (1 + math.log(m) - math.log(d + 1))
    return training_error + math.sqrt(2 * log_labellings / m) + _confidence_term(m, delta)


def ramp_losses(margins: np.ndarray, rho: float) -> np.ndarray:
    return np.interp(margins, [0, rho], [1, 0])


def ramp_mean(margins: np.ndarray, rho: float) -> float:
    return float(ramp_losses(margins, rho).mean())


def share_up_to_rho(margins: np.ndarray, rho: float) -> float:
    return np.count_nonzero(margins <= rho) / len(margins)


def margin_bound(
    margins: np.ndarray, rho: float, radius: float, norm_limit: float, delta: float
) -> float:
    m = len(margins)
    capacity = 2 * radius * norm_limit / (rho * math.sqrt(m))
    return ramp_mean(margins, rho) + capacity + _confidence_term(m, delta)


def tuned_margin_bound(
    margins: np.ndarray, rhos: Sequence[float], radius: float, norm_limit: float, delta: float
) -> float:
    return min(margin_bound(margins, rho, radius, norm_limit, delta / len(rhos)) for rho in rhos)


def _confidence_term(m: int, delta: float) -> float:
    return math.sqrt(-math.log(delta) / (2 * m))
