"""Hyperplanes, their margins, and the hard-margin support vector machine."""

from collections.abc import Mapping, Sequence

import numpy as np
import scipy.linalg
from numpy.typing import NDArray
from scipy.optimize import linprog
from sklearn.svm import SVC

Array = NDArray[np.float64]
Hyperplane = tuple[Array, float]


def linear_scores(X: Array, w: Array, b: float) -> Array:
    return np.inner(X, w) + b


def linear_labels(X: Array, w: Array, b: float) -> Array:
    return 2 * np.heaviside(linear_scores(X, w, b), 1) - 1


def linear_form(
    points: Mapping[str, float], threshold: float, vocabulary: Sequence[str]
) -> Hyperplane:
    return np.array([points.get(word, 0.0) for word in vocabulary]), -threshold


def unit_normal(w: Array) -> Array:
    return w / scipy.linalg.norm(w)


def signed_distance(X: Array, w: Array, b: float) -> Array:
    return linear_scores(X, w, b) / scipy.linalg.norm(w)


def functional_margins(X: Array, y: Array, w: Array, b: float) -> Array:
    return y * linear_scores(X, w, b)


def geometric_margin(X: Array, y: Array, w: Array, b: float) -> float:
    return float(np.min(y * signed_distance(X, w, b)))


def canonical_scale(X: Array, y: Array, w: Array, b: float) -> Hyperplane:
    least = functional_margins(X, y, w, b).min()
    return w / least, b / least


def margin_width(w: Array) -> float:
    return float(2 / scipy.linalg.norm(w))


def fit_hard_margin(X: Array, y: Array) -> Hyperplane | None:
    if not _separable(X, y):
        return None
    # On separable data, a large enough price on slack gives exactly the hard margin.
    model = SVC(kernel="linear", C=1e8, tol=1e-6).fit(X, y)
    return model.coef_[0], float(model.intercept_[0])


def on_the_margin(X: Array, y: Array, w: Array, b: float, tolerance: float) -> list[int]:
    on_edge = np.isclose(functional_margins(X, y, w, b), 1, rtol=0, atol=tolerance)
    return [int(row) for row in np.flatnonzero(on_edge)]


def _separable(X: Array, y: Array) -> bool:
    rows = y[:, None] * np.column_stack([X, np.ones(len(y))])
    return bool(
        linprog(np.zeros(rows.shape[1]), -rows, -np.ones(len(y)), bounds=(None, None)).success
    )
