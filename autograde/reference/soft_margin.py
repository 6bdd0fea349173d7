"""Slack, the soft-margin objective and its rivals, and subgradient descent."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import log_expit

from autograde.reference.margins import Array, Hyperplane

Matrix = Any  # a NumPy array or a SciPy sparse matrix


def hinge_loss(margins: Array) -> Array:
    return np.clip(1 - margins, 0, None)


def slack_values(X: Matrix, y: Array, w: Array, b: float) -> Array:
    return hinge_loss(y * (X @ w + b))


def slack_regimes(slack: Array) -> list[int]:
    regime = np.digitize(slack, [0, 1], right=True)
    return [int(count) for count in np.bincount(regime, minlength=3)]


def svm_objective(X: Matrix, y: Array, w: Array, b: float, C: float, k: int = 1) -> float:
    return float(np.linalg.norm(w) ** 2 / 2 + C * np.linalg.norm(slack_values(X, y, w, b), k) ** k)


def svm_subgradient(X: Matrix, y: Array, w: Array, b: float, C: float) -> Hyperplane:
    paying = np.flatnonzero(slack_values(X, y, w, b))
    return w - C * (y[paying] @ X[paying]), float(-C * y[paying].sum())


def svm_descend(X: Matrix, y: Array, C: float, steps: int) -> Hyperplane:
    w, b = np.zeros(X.shape[1]), 0.0
    for rate in 1 / np.arange(1, steps + 1):
        along_w, along_b = svm_subgradient(X, y, w, b, C)
        w, b = w - rate * along_w, b - rate * along_b / len(y)
    return w, b


def svm_accuracy(model: Hyperplane, X: Matrix, y: Array) -> float:
    w, b = model
    return np.count_nonzero((X @ w + b >= 0) == (y == 1)) / len(y)


def svm_choose_c(models: Mapping[float, Hyperplane], X: Matrix, y: Array) -> float:
    return min(models, key=lambda C: (-svm_accuracy(models[C], X, y), C))


def logistic_objective(X: Matrix, y: Array, w: Array, b: float, C: float) -> float:
    return float(w @ w / 2 - C * log_expit(y * (X @ w + b)).sum())


def generative_objective(X: Matrix, y: Array, priors: Array, word_probs: Array) -> float:
    joint = X @ np.log(word_probs).T + np.log(priors)
    return float(-np.where(y == 1, joint[:, 1], joint[:, 0]).sum())
