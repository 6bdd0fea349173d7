"""Exercises of lesson 08: kernels, and bounds on the generalisation error."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.random import Generator

from autograde.authoring import Case, Exercise, Question, Slips
from autograde.reference import kernels
from autograde.reference.kernels import margin_bound, ramp_mean, share_up_to_rho

Predictor = Callable[[list[int], int], int]


def floats(values: Any) -> ndarray:
    return np.array(values, dtype=float)


def draw_points(rng: Generator, count: int, dimensions: int) -> ndarray:
    return rng.uniform(-1.2, 1.2, (count, dimensions)).round(2)


def draw_number(rng: Generator, low: float, high: float) -> float:
    return round(rng.uniform(low, high), 3)


def draw_labels(rng: Generator, count: int) -> ndarray:
    """Both classes occur, in unequal numbers."""
    return rng.permutation(np.where(np.arange(count) % 3 == 0, -1, 1))


def draw_margins(rng: Generator, rho: float, count: int) -> ndarray:
    """Some below 0, some on the ramp and some beyond it, and none close to a corner."""
    starts = np.resize([1.1, 0.1, -0.9, -2.0, 2.0], count)
    return (rho * rng.permutation(starts + rng.uniform(0, 0.8, count))).round(3)


# ---- The quadratic feature map

feature_map = Exercise(
    "quadratic_map",
    "The quadratic feature map",
    reference=[kernels.quadratic_map],
    forbid=["sklearn.preprocessing.PolynomialFeatures", "sklearn.kernel_approximation"],
    hints=[
        "Expand the square of a sum of three terms. Which products occur once, and which occur "
        "twice?",
        "Make one column for each pair of positions i <= j. If you multiply a column by a factor, "
        "the dot product contains that factor twice, once from each point.",
    ],
)


def geometry(result: Any) -> dict[str, Any]:
    """The order of the columns is free, so a map is judged by its size and its dot products."""
    mapped = np.array(result, dtype=float)
    return {"number of columns": mapped.shape[1], "dot products of the rows": mapped @ mapped.T}


def map_case(X: Any) -> Case:
    return Case("quadratic_map(X)", X=floats(X), view=geometry)


@feature_map.fixed("one and two dimensions", share=1)
def map_examples() -> list[Case]:
    tables = [[[1, 2], [3, 1]], [[2], [-3]], [[1, -1], [0, 2], [3, 2]], [[2, -1]], [[0, 0], [1, 3]]]
    return [map_case(X) for X in tables]


@feature_map.random("more dimensions", share=2)
def map_drawn(rng: Generator) -> list[Case]:
    return [map_case(draw_points(rng, *shape)) for shape in ((4, 3), (3, 5))]


@feature_map.mistake(
    "cross-terms-unweighted",
    "Each product of two different coordinates counts only once in your dot product. In the "
    "square of a sum, each such product occurs twice, so its column needs a scale factor.",
)
def unweighted_products(X: ndarray) -> ndarray:
    first, second = np.triu_indices(X.shape[1])
    return X[:, first] * X[:, second]


@feature_map.mistake(
    "cross-terms-doubled",
    "You multiply the products of different coordinates by 2. Both points have that factor, so "
    "the dot product contains a factor of 4.",
)
def doubled_products(X: ndarray) -> ndarray:
    first, second = np.triu_indices(X.shape[1])
    return X[:, first] * X[:, second] * np.where(first == second, 1, 2)


@feature_map.mistake(
    "squares-only",
    "You return only the squares of the coordinates. The feature map also needs the product of "
    "each pair of different coordinates.",
)
def squares_only(X: ndarray) -> ndarray:
    return X**2


@feature_map.mistake(
    "every-ordered-pair",
    "The dot products are right, but each product of two different coordinates has two identical "
    "columns. Replace each such pair of columns by one column.",
)
def ordered_pairs(X: ndarray) -> ndarray:
    return np.array([np.outer(x, x).ravel() for x in X])


@feature_map.property(
    "Your result has the wrong number of columns. Points with d coordinates need d(d + 1)/2 "
    "columns: one for the square of each coordinate, one for the product of each pair of different "
    "coordinates, and no others."
)
def has_its_columns(result: Any, X: ndarray) -> bool:
    return len(result[0]) == X.shape[1] * (X.shape[1] + 1) // 2


@feature_map.property(
    "The dot product of one of your rows with itself is not the square of that point's dot "
    "product with itself. Expand the square of a sum, and check the scale factor of each column. "
    "Remember that the factor occurs twice in a dot product."
)
def keeps_the_squared_norms(result: Any, X: ndarray) -> bool:
    if len(result) != len(X):
        return True
    return np.allclose(np.sum(np.square(result), axis=1), np.sum(X**2, axis=1) ** 2)


# ---- Two kernels

two_kernels = Exercise(
    "two_kernels",
    "The polynomial and RBF kernels",
    reference=[kernels.poly_kernel, kernels.rbf_kernel],
    forbid=["sklearn.metrics", "sklearn.gaussian_process"],
    hints=[
        "One matrix product gives the dot product of every row of X with every row of Z.",
        "For the squared distances, try two loops first. Or use the lesson's formula for a "
        "squared distance, with the squared norms of X's rows as a column and those of Z's rows "
        "as a row.",
    ],
)
POLY_CALL, RBF_CALL = "poly_kernel(X, Z, degree, offset)", "rbf_kernel(X, Z, gamma)"
FEW, MORE = [[1, 2], [0, 0]], [[1, 2], [3, 1], [0, -1]]


@two_kernels.fixed("polynomial: small examples", share=1)
def poly_examples() -> list[Case]:
    return [
        Case(POLY_CALL, X=floats(FEW), Z=floats(MORE), degree=degree, offset=offset)
        for degree, offset in ((2, 0.0), (2, 1.0), (1, 0.0), (1, 2.0), (3, 0.5))
    ]


@two_kernels.random("polynomial: random points", share=1)
def poly_drawn(rng: Generator) -> list[Case]:
    return [
        Case(
            POLY_CALL,
            X=draw_points(rng, n, d),
            Z=draw_points(rng, 3, d),
            degree=degree,
            offset=draw_number(rng, 1.2, 2),
        )
        for n, d, degree in ((3, 3, 3), (1, 4, 4))
    ]


@two_kernels.fixed("RBF: small examples", share=1)
def rbf_examples() -> list[Case]:
    return [
        Case(RBF_CALL, X=floats(FEW), Z=floats(MORE), gamma=gamma) for gamma in (1.0, 0.25, 2.0)
    ]


@two_kernels.random("RBF: random points", share=1)
def rbf_drawn(rng: Generator) -> list[Case]:
    return [
        Case(
            RBF_CALL,
            X=draw_points(rng, n, d),
            Z=draw_points(rng, k, d),
            gamma=draw_number(rng, 0.1, 0.6),
        )
        for n, k, d in ((3, 3, 3), (4, 1, 2), (1, 2, 5))
    ]


def squared_distances(X: ndarray, Z: ndarray) -> ndarray:
    return ((X[:, None] - Z) ** 2).sum(axis=2)


@two_kernels.mistake(
    "offset-outside-the-power",
    "You add the offset after taking the power. Add it to the dot product first, so that the "
    "kernel includes the products of lower degree.",
    replaces="poly_kernel",
)
def offset_outside(X: ndarray, Z: ndarray, degree: int, offset: float) -> ndarray:
    return (X @ Z.T) ** degree + offset


@two_kernels.mistake(
    "distance-not-squared",
    "The exponent of the RBF kernel contains the squared distance. You use the distance without "
    "squaring it.",
    replaces="rbf_kernel",
)
def plain_distance(X: ndarray, Z: ndarray, gamma: float) -> ndarray:
    return np.exp(-gamma * np.sqrt(squared_distances(X, Z)))


@two_kernels.mistake(
    "gamma-as-width",
    "You divide by gamma, as if it were the width sigma that many books use. Here gamma "
    "multiplies the squared distance, so a larger gamma makes a narrower kernel.",
    replaces="rbf_kernel",
)
def over_gamma(X: ndarray, Z: ndarray, gamma: float) -> ndarray:
    return np.exp(-squared_distances(X, Z) / gamma)


@two_kernels.mistake("gamma-as-width", replaces="rbf_kernel")
def gamma_for_sigma(X: ndarray, Z: ndarray, gamma: float) -> ndarray:
    return np.exp(-squared_distances(X, Z) / (2 * gamma**2))


@two_kernels.mistake(
    "similarity-grows",
    "The minus sign in the exponent is missing, so your kernel value increases with the distance. "
    "It should decrease.",
    replaces="rbf_kernel",
)
def positive_exponent(X: ndarray, Z: ndarray, gamma: float) -> ndarray:
    return np.exp(gamma * squared_distances(X, Z))


@two_kernels.family(
    {
        "offset-of-one": "You always add 1, as many books do. Here you must add the argument "
        "`offset`.",
        "offset-outside-the-power": "",
        "offset-dropped": "You leave out the offset. Add it to the dot product before you take "
        "the power.",
    },
    {
        "scaled-by-dimensions": "You divide the dot product by the number of coordinates, as "
        "scikit-learn does by default. The lesson's polynomial kernel has no such division."
    },
    {"always-quadratic": "You always take the square. Use the argument `degree` as the power."},
    replaces="poly_kernel",
)
def poly_slips(slips: Slips, X: ndarray, Z: ndarray, degree: int, offset: float) -> ndarray:
    dots = X @ Z.T / (X.shape[1] if "scaled-by-dimensions" in slips else 1)
    degree = 2 if "always-quadratic" in slips else degree
    if "offset-outside-the-power" in slips:
        return dots**degree + offset
    return (dots + slips.pick({"offset-of-one": 1, "offset-dropped": 0}, offset)) ** degree


@two_kernels.family(
    {
        "gamma-as-width": "",
        "gamma-as-variance": "You divide by twice gamma, as if gamma were the variance that many "
        "books use. Here gamma multiplies the squared distance.",
        "gamma-halved": "Your exponent has a factor of 1/2, as in the Gaussian density. Here the "
        "only factor of the squared distance is -gamma.",
    },
    {
        "distance-not-squared": "",
        "manhattan-distance": "You add up the absolute values of the differences, as the "
        "Laplacian kernel does. The RBF kernel adds up their squares.",
        "square-of-the-sum": "You add up the differences, and then square the total. Square each "
        "coordinate's difference first, and then add.",
        "cross-term-not-doubled": "Your squared distance subtracts the dot product only once. The "
        "square of a difference contains it twice.",
    },
    replaces="rbf_kernel",
)
def rbf_slips(slips: Slips, X: ndarray, Z: ndarray, gamma: float) -> ndarray:
    rates = {
        "gamma-as-width": 0.5 / gamma**2,
        "gamma-as-variance": 0.5 / gamma,
        "gamma-halved": gamma / 2,
    }
    squares = squared_distances(X, Z)
    distances = {
        "distance-not-squared": np.sqrt(squares),
        "manhattan-distance": abs(X[:, None] - Z).sum(axis=2),
        "square-of-the-sum": (X[:, None] - Z).sum(axis=2) ** 2,
        "cross-term-not-doubled": squares + X @ Z.T,
    }
    return np.exp(-slips.pick(distances, squares) * slips.pick(rates, gamma))


@two_kernels.property(
    "The RBF kernel of a point with itself is 1, and no kernel value is greater than 1. Your "
    "result breaks at least one of these rules.",
    of="rbf_kernel",
)
def peaks_at_one(result: Any, X: ndarray, Z: ndarray) -> bool:
    same = (X[:, None] == Z).all(axis=2)
    return np.allclose(np.array(result)[same], 1) and np.max(result) <= 1 + 1e-9


# ---- Prediction from support vectors

prediction = Exercise(
    "kernel_scores",
    "Scores from support vectors",
    reference=[kernels.kernel_scores],
    hints=[
        "Take one row of K. Each entry is the similarity between that new point and one support "
        "vector.",
        "Multiply each kernel value by that support vector's Lagrange multiplier and label. Add "
        "up these products, and then add the bias once.",
    ],
)
SCORES_CALL = "kernel_scores(K, alphas, labels, b)"


@prediction.fixed("two support vectors", share=1)
def scores_examples() -> list[Case]:
    examples: list[tuple[Any, float, float]] = [
        ([[1, 0.25]], 2, 0.0),
        ([[1, 0.5], [0, 1], [0.5, 0.5]], 2, -0.5),
    ]
    # A polynomial kernel can have large values, and then the multipliers are tiny.
    examples += [([[400_000, 100_000], [0, 200_000]], 0.000002, 0.25)]
    return [
        Case(SCORES_CALL, K=floats(K), alphas=floats([alpha, alpha]), labels=np.array([1, -1]), b=b)
        for K, alpha, b in examples
    ]


@prediction.random("several support vectors", share=1)
def scores_drawn(rng: Generator) -> list[Case]:
    return [
        Case(
            SCORES_CALL,
            K=draw_points(rng, points, vectors),
            alphas=rng.uniform(0.1, 3, vectors).round(2),
            labels=draw_labels(rng, vectors),
            b=draw_number(rng, 0.2, 2),
        )
        for points, vectors in ((4, 4), (2, 5))
    ]


@prediction.mistake(
    "votes-unsigned",
    "Your sum does not use the labels, so it treats every support vector as positive. The "
    "Lagrange multipliers are never negative: the sign comes from the label.",
)
def without_labels(K: ndarray, alphas: ndarray, labels: ndarray, b: float) -> ndarray:
    return K @ alphas + b


@prediction.mistake("bias-dropped", "The bias is missing. Add it once to each point's sum.")
def without_bias(K: ndarray, alphas: ndarray, labels: ndarray, b: float) -> ndarray:
    return K @ (alphas * labels)


@prediction.mistake(
    "bias-for-each-vector",
    "You add the bias once for each support vector. Add it only once, after the sum.",
)
def bias_inside(K: ndarray, alphas: ndarray, labels: ndarray, b: float) -> ndarray:
    return (K * alphas * labels + b).sum(axis=1)


@prediction.mistake(
    "classes-not-scores",
    "You return the predicted classes. Return the scores themselves, not their signs.",
)
def signs(K: ndarray, alphas: ndarray, labels: ndarray, b: float) -> ndarray:
    return np.where(K @ (alphas * labels) + b >= 0, 1, -1)


@prediction.family(
    {
        "votes-unsigned": "",
        "multipliers-ignored": "Your sum does not use the Lagrange multipliers. Multiply each "
        "kernel value by both the multiplier and the label of its support vector.",
        "total-not-reset": "Each of your scores includes the sums of the points before it. Start "
        "the sum from 0 for each new point.",
        "votes-averaged": "You average over the support vectors. The score uses their sum.",
    },
    {
        "bias-dropped": "",
        "bias-for-each-vector": "",
        "bias-subtracted": "You subtract the bias, as some books do. In this lesson it is added.",
    },
    {"classes-not-scores": ""},
)
def scores_slips(slips: Slips, K: ndarray, alphas: ndarray, labels: ndarray, b: float) -> ndarray:
    sums = K @ (alphas * labels)
    others = {
        "votes-unsigned": K @ alphas,
        "multipliers-ignored": K @ labels,
        "total-not-reset": np.cumsum(sums),
        "votes-averaged": sums / len(alphas),
    }
    biases = {"bias-dropped": 0, "bias-for-each-vector": b * len(alphas), "bias-subtracted": -b}
    scores = slips.pick(others, sums) + slips.pick(biases, b)
    return np.where(scores >= 0, 1, -1) if "classes-not-scores" in slips else scores


# ---- Predicting what a narrow kernel does

narrow = Question(
    "narrow_kernel",
    "Predict the effect of a narrow kernel",
    answers={"narrow_kernel_score": "bias", "narrow_kernel_support_vectors": 80},
    hints=[
        "When gamma is extremely large, what is the kernel of two different points? What is the "
        "kernel of a point with itself?",
        "Every training point needs a functional margin of at least 1. Which terms of the sum in "
        "its score are not close to 0?",
    ],
)
narrow.wrong(
    "silence-is-zero",
    "The kernel values do become 0. But the formula for the score contains more than the sum over "
    "the support vectors.",
    narrow_kernel_score="zero",
)
narrow.wrong(
    "gamma-amplifies",
    "Gamma is in a negative exponent. So an RBF kernel is never greater than 1, even when gamma "
    "is very large.",
    narrow_kernel_score="huge",
)
narrow.wrong(
    "one-vector-per-class",
    "One support vector for each class is not enough here. A support vector affects another "
    "point's score only if their kernel value is not close to 0.",
    narrow_kernel_support_vectors=2,
)
narrow.wrong(
    "bias-carries-a-class",
    "The majority class needs support vectors too. In the dual problem, the Lagrange multipliers "
    "of the two classes must have the same sum.",
    narrow_kernel_support_vectors=30,
)


# ---- Leave-one-out error and the support vectors

leave_one_out = Exercise(
    "support_vector_bound",
    "Leave-one-out error and its bound",
    reference=[kernels.loo_error_rate, kernels.support_vector_bound],
    forbid=["sklearn.model_selection"],
    hints=[
        "For each row number, make a list of all the other row numbers. Then compare the "
        "prediction with that row's label.",
        "Both results are proportions of all N examples. For the bound, count the multipliers "
        "that are greater than the threshold. Do not add up their values.",
    ],
)


def nearest_neighbour(points: list[float], labels: ndarray) -> Predictor:
    """`predict_one` gives the label of the training row whose point is nearest."""
    return lambda rows, row: labels[min(rows, key=lambda i: (abs(points[i] - points[row]), i))]


def majority_vote(labels: ndarray) -> Predictor:
    """`predict_one` gives the commoner label of the training rows, and +1 in a tie."""
    return lambda rows, row: 1 if sum(labels[i] for i in rows) >= 0 else -1


def spot_the_row(rows: list[int], row: int) -> int:
    """As `predict_one`, it gives +1 if the row is among the training rows, and -1 if not."""
    return 1 if row in rows else -1


def neighbour_case(points: list[float], labels: Any) -> Case:
    call = "loo_error_rate(labels, nearest_neighbour(points, labels))"
    return Case(call, points=points, labels=np.array(labels), nearest_neighbour=nearest_neighbour)


@leave_one_out.fixed("leave-one-out: worked examples", share=1)
def loo_examples() -> list[Case]:
    call = "loo_error_rate(labels, majority_vote(labels))"
    return [
        neighbour_case([0, 1, 3, 7, 8], [1, 1, -1, -1, -1]),
        neighbour_case([0, 2, 3, 7], [-1, 1, 1, -1]),
        Case(call, labels=np.array([1, -1, -1, 1]), majority_vote=majority_vote),
        # Comparing row numbers with `is` works only up to 256.
        Case("loo_error_rate(labels, spot)", labels=np.full(260, -1), spot=spot_the_row),
    ]


@leave_one_out.random("leave-one-out: random points", share=2)
def loo_drawn(rng: Generator) -> list[Case]:
    return [
        neighbour_case(rng.choice(99, m, replace=False).tolist(), draw_labels(rng, m))
        for m in (7, 11, 13)
    ]


@leave_one_out.random("the share of support vectors", share=1)
def support_drawn(rng: Generator) -> list[Case]:
    drawn = [
        rng.permutation([*rng.uniform(0.1, 3, rng.integers(2, 7)).round(2), 1e-6, 1e-11, *zeros])
        for zeros in ([0], [0] * 8)
    ]
    edges = [floats([0.5, 0, 0.5, 0, 0]), floats([2, 2]), floats([1, 1e-8, 1])]
    edges += [floats([1, 1.2e-8, 0, 1])]
    return [Case("support_vector_bound(alphas)", alphas=alphas) for alphas in edges + drawn]


def loo_misses(labels: ndarray, predict_one: Predictor) -> int:
    rows = range(len(labels))
    return sum(predict_one([i for i in rows if i != row], row) != labels[row] for row in rows)


@leave_one_out.mistake(
    "nothing-left-out",
    "Your result is the training error. This happens if the row that you predict is still one of "
    "the training rows. Leave that row out of `rows`.",
    replaces="loo_error_rate",
)
def training_error_rate(labels: ndarray, predict_one: Predictor) -> float:
    rows = list(range(len(labels)))
    return sum(predict_one(rows, row) != labels[row] for row in rows) / len(rows)


@leave_one_out.mistake(
    "accuracy-for-error",
    "You count the correct predictions. The error is the proportion of predictions that are wrong.",
    replaces="loo_error_rate",
)
def loo_accuracy(labels: ndarray, predict_one: Predictor) -> float:
    return 1 - loo_misses(labels, predict_one) / len(labels)


@leave_one_out.mistake(
    "divided-by-training-size",
    "You divide by N - 1. That is the size of each training set, but there are N predictions.",
    replaces="loo_error_rate",
)
def over_training_size(labels: ndarray, predict_one: Predictor) -> float:
    return loo_misses(labels, predict_one) / (len(labels) - 1)


@leave_one_out.mistake(
    "rounding-noise-counted",
    "You count tiny multipliers, which are below the task's threshold. Because of rounding errors, "
    "a solver can give a tiny number instead of 0, so count only those above the threshold.",
    replaces="support_vector_bound",
)
def above_zero(alphas: ndarray) -> float:
    return float(np.mean(alphas > 0))


@leave_one_out.mistake(
    "threshold-included",
    "You count a multiplier that equals the threshold. The task counts only those that are "
    "greater than the threshold.",
    replaces="support_vector_bound",
)
def from_the_threshold(alphas: ndarray) -> float:
    return float(np.mean(alphas >= 1e-8))


@leave_one_out.mistake(
    "count-not-share",
    "You return the number of support vectors. The bound is a proportion, so divide by the number "
    "of examples.",
    replaces="support_vector_bound",
)
def support_count(alphas: ndarray) -> int:
    return int(np.sum(alphas > 1e-8))


@leave_one_out.family(
    {
        "nothing-left-out": "",
        "last-row-untested": "You never test the last example. Each of the N examples must be "
        "left out once.",
    },
    {"accuracy-for-error": ""},
    {
        "divided-by-training-size": "",
        "errors-not-divided": "You return a number of examples. The error is a proportion, so "
        "divide by the number of all the examples.",
    },
    replaces="loo_error_rate",
)
def loo_slips(slips: Slips, labels: ndarray, predict_one: Predictor) -> float:
    rows, count = list(range(len(labels))), 0
    for row in rows[:-1] if "last-row-untested" in slips else rows:
        others = rows if "nothing-left-out" in slips else rows[:row] + rows[row + 1 :]
        is_right = predict_one(others, row) == labels[row]
        count += is_right if "accuracy-for-error" in slips else not is_right
    divisors = {"divided-by-training-size": len(rows) - 1, "errors-not-divided": 1}
    return count / slips.pick(divisors, len(rows))


@leave_one_out.family(
    {
        "rounding-noise-counted": "",
        "threshold-included": "",
        "threshold-too-high": "You leave out some small multipliers that are greater than `1e-8`. "
        "Use exactly the task's threshold.",
        "multipliers-summed": "You add up the multipliers. The bound counts how many of them are "
        "greater than the threshold.",
    },
    {
        "count-not-share": "",
        "divided-by-one-more": "You divide by N + 1, as some books do. Here `alphas` holds all N "
        "multipliers, so divide by N.",
        "divided-by-one-fewer": "You divide by N - 1. Divide by N, the number of all the "
        "multipliers.",
    },
    replaces="support_vector_bound",
)
def support_slips(slips: Slips, alphas: ndarray) -> float:
    counted = {
        "rounding-noise-counted": alphas > 0,
        "threshold-included": alphas >= 1e-8,
        "threshold-too-high": alphas > 1e-5,
        "multipliers-summed": alphas,
    }
    N = len(alphas)
    divisors = {"count-not-share": 1, "divided-by-one-more": N + 1, "divided-by-one-fewer": N - 1}
    return slips.pick(counted, alphas > 1e-8).sum() / slips.pick(divisors, N)


# ---- The VC bound

vc = Exercise(
    "vc_bound",
    "The VC bound",
    reference=[kernels.vc_bound],
    hints=[
        "First handle the case in which the theorem does not apply. Then compute the three terms "
        "on three lines. The parameter `m` is the formula's N.",
        "`np.log` is the natural logarithm, and `np.e` is e. Remember the brackets around `d + 1` "
        "and around `2 * m`.",
    ],
)


def vc_case(training_error: float, d: int, m: int, delta: float) -> Case:
    call = "vc_bound(training_error, d, m, delta)"
    return Case(call, training_error=training_error, d=d, m=m, delta=delta)


@vc.fixed("the worked example, and too few examples", share=1)
def vc_examples() -> list[Case]:
    sizes = [(2, 1000), (10, 11), (10, 10), (50, 30), (5000, 100)]
    return [*(vc_case(0.0, d, m, 0.05) for d, m in sizes), vc_case(0.75, 1, 400, 0.6)]


@vc.random("random sizes", share=2)
def vc_drawn(rng: Generator) -> list[Case]:
    return [
        vc_case(
            draw_number(rng, 0.01, 0.3),
            int(rng.integers(3, 40)),
            int(rng.integers(least, 2 * least)),
            draw_number(rng, 0.005, 0.2),
        )
        for least in (50, 800, 100_000)
    ]


def vc_sum(error: float, size: int, m: int, delta: float, log: Any = np.log) -> float:
    return (
        error + np.sqrt(2 * size * log(math.e * m / size) / m) + np.sqrt(log(1 / delta) / (2 * m))
    )


@vc.mistake(
    "bias-not-counted",
    "You use d where the formula has d + 1. The bias lets a hyperplane shatter one more point.",
)
def without_the_bias(training_error: float, d: int, m: int, delta: float) -> float:
    return vc_sum(training_error, d, m, delta) if m > d else math.inf


@vc.mistake("log-base-two", "These bounds use the natural logarithm, not the one to base 2.")
def in_bits(training_error: float, d: int, m: int, delta: float) -> float:
    return vc_sum(training_error, d + 1, m, delta, np.log2) if m > d else math.inf


@vc.mistake(
    "used-outside-its-range",
    "You apply the formula when N (the parameter `m`) is at most d. The theorem does not apply in "
    "that case, even if the formula gives a number.",
)
def unguarded(training_error: float, d: int, m: int, delta: float) -> float:
    return vc_sum(training_error, d + 1, m, delta)


@vc.mistake("used-outside-its-range")
def unguarded_with_math(training_error: float, d: int, m: int, delta: float) -> float:
    capacity = math.sqrt(2 * (d + 1) * math.log(math.e * m / (d + 1)) / m)
    return training_error + capacity + math.sqrt(math.log(1 / delta) / (2 * m))


@vc.mistake("used-outside-its-range")
def guard_off_by_one(training_error: float, d: int, m: int, delta: float) -> float:
    return vc_sum(training_error, d + 1, m, delta) if m >= d else math.inf


@vc.mistake(
    "range-too-narrow",
    "You return infinity when N (the parameter `m`) equals d + 1. That is "
    "greater than d, so the theorem applies.",
)
def guard_too_strict(training_error: float, d: int, m: int, delta: float) -> float:
    return vc_sum(training_error, d + 1, m, delta) if m > d + 1 else math.inf


@vc.mistake(
    "confidence-for-risk",
    "You use 1 - delta in the confidence term (the last term). Delta is the probability that the "
    "bound fails, so a smaller delta must make that term larger.",
)
def one_minus_delta(training_error: float, d: int, m: int, delta: float) -> float:
    return vc_sum(training_error, d + 1, m, 1 - delta) if m > d else math.inf


RISKS = {
    "two-sided-risk": "Your confidence term (the last term) has 2/delta, which is for a bound "
    "with both an upper and a lower limit. This bound is only an upper limit.",
    "risk-term-not-halved": "Your confidence term (the last term) divides by N. The formula "
    "divides by 2N.",
    "risk-term-brackets": "Your confidence term (the last term) is multiplied by N under the "
    "square root, where it should be divided by N. This happens if the denominator 2N has no "
    "brackets.",
    "risk-root-missing": "The square root of the confidence term (the last term) is missing.",
    "risk-term-dropped": "The confidence term is missing. It is the last term, which depends on "
    "delta.",
}
BASES = {
    "log-base-two": "You use logarithms to base 2, as some books do. These bounds use natural "
    "logarithms.",
    "log-base-ten": "You use logarithms to base 10. These bounds use natural logarithms.",
}

CAPPED = {
    "capped-at-one": "Your result is never greater than 1 where the formula applies. The task "
    "asks for the value of the formula, even if it is greater than 1."
}


def log_for(slips: Slips) -> Any:
    return np.log2 if "log-base-two" in slips else np.log10 if "log-base-ten" in slips else np.log


def risk_term(slips: Slips, m: int, delta: float) -> float:
    top = log_for(slips)((2 if "two-sided-risk" in slips else 1) / delta)
    terms = {
        "risk-term-not-halved": np.sqrt(top / m),
        "risk-term-brackets": np.sqrt(top / 2 * m),
        "risk-root-missing": top / (2 * m),
        "risk-term-dropped": 0,
    }
    return slips.pick(terms, np.sqrt(top / (2 * m)))


@vc.family(
    {
        "vapniks-form": "You use Vapnik's original form of the bound, which has only one square "
        "root. It is also a valid bound, but the task asks for the lesson's form, which has two "
        "square roots.",
        "factor-two-lost": "In your complexity term (the middle term), the 2 under the square "
        "root is missing.",
        "e-left-out": "In your complexity term (the middle term), the factor e inside the "
        "logarithm is missing.",
        "one-root-for-both": "You put the last two terms under one square root. Each has its own "
        "square root.",
        "training-error-dropped": "The training error is missing. The bound is the training error "
        "plus the two other terms.",
        **RISKS,
    },
    {"bias-not-counted": ""},
    BASES | CAPPED,
)
def vc_slips(slips: Slips, training_error: float, d: int, m: int, delta: float) -> float:
    size, log = d + ("bias-not-counted" not in slips), log_for(slips)
    if m <= d:
        return math.inf
    if "vapniks-form" in slips:
        return training_error + np.sqrt((size * (log(2 * m / size) + 1) + log(4 / delta)) / m)
    growth = log((1 if "e-left-out" in slips else math.e) * m / size)
    freedom = np.sqrt((1 if "factor-two-lost" in slips else 2) * size * growth / m)
    risk = risk_term(slips, m, delta)
    totals = {
        "one-root-for-both": training_error + np.hypot(freedom, risk),
        "training-error-dropped": freedom + risk,
    }
    total = slips.pick(totals, training_error + freedom + risk)
    return min(total, 1) if "capped-at-one" in slips else total


@vc.property(
    "When N (the parameter `m`) is at most d, the theorem does not apply, and the task asks for "
    "`np.inf`. You return something else."
)
def infinite_outside_its_range(result: Any, d: int, m: int) -> bool:
    return m > d or result == math.inf


# ---- The ramp loss

ramp = Exercise(
    "ramp_loss",
    "The ramp loss",
    reference=[kernels.ramp_losses, ramp_mean, share_up_to_rho],
    hints=[
        "Between 0 and rho, the ramp loss is a straight line. What must the loss be where that "
        "line is above 1, and where it is below 0?",
        "The proportion counts every margin that is at most rho. That includes negative margins, "
        "and margins equal to rho.",
    ],
)
RAMP_CALLS = [f"{name}(margins, rho)" for name in ramp.reference]


@ramp.fixed("margins on the corners", share=1)
def ramp_examples() -> list[Case]:
    examples = [([-2, 0, 0.25, 1, 3], 1.0), ([0.5, 0.125, 0.75], 0.5)]
    # No margin up to rho, none beyond it, and one that is only just beyond it.
    examples += [([3, 4], 2.0), ([0.5, -1, 0.5], 2.0), ([1.0000001, 0.5], 1.0)]
    return [Case(call, margins=floats(u), rho=rho) for call in RAMP_CALLS for u, rho in examples]


def add_ramp_group(name: str, call: str) -> None:
    @ramp.random(name, share=1)
    def drawn(rng: Generator) -> list[Case]:
        rhos = [draw_number(rng, 0.1, 0.8), draw_number(rng, 1.5, 3)]
        return [
            Case(call, margins=draw_margins(rng, rho, int(rng.integers(6, 12))), rho=rho)
            for rho in rhos
        ]


for group_name, ramp_call in zip(["the losses", "their mean", "the share up to rho"], RAMP_CALLS):
    add_ramp_group(group_name, ramp_call)


@ramp.mistake(
    "ramp-uncapped",
    "Your loss is greater than 1 for a negative margin, like the hinge loss. The ramp loss is "
    "never greater than 1.",
    replaces="ramp_losses",
)
def hinge(margins: ndarray, rho: float) -> ndarray:
    return np.maximum(0, 1 - margins / rho)


@ramp.mistake(
    "ramp-below-zero",
    "Your loss is negative for a margin greater than rho. The ramp loss is never less than 0.",
    replaces="ramp_losses",
)
def no_floor(margins: ndarray, rho: float) -> ndarray:
    return np.minimum(1, 1 - margins / rho)


@ramp.mistake(
    "ramp-ignores-rho",
    "Your ramp loss always reaches 0 at a margin of 1. It should reach 0 at a margin of rho.",
    replaces="ramp_losses",
)
def unit_ramp(margins: ndarray, rho: float) -> ndarray:
    return np.clip(1 - margins, 0, 1)


@ramp.mistake(
    "ramp-summed",
    "You return the sum of the losses. The margin loss is their mean, so that we can compare it "
    "with an error rate.",
    replaces="ramp_mean",
)
def summed(margins: ndarray, rho: float) -> float:
    return float(np.clip(1 - margins / rho, 0, 1).sum())


@ramp.mistake(
    "rho-itself-left-out",
    'Your proportion leaves out a margin of exactly rho. "At most rho" includes rho itself.',
    replaces="share_up_to_rho",
)
def strictly_below(margins: ndarray, rho: float) -> float:
    return float(np.mean(margins < rho))


@ramp.mistake(
    "errors-left-out",
    "You count only the examples near the decision boundary. An example far on the wrong side has "
    "a negative margin, which is also less than rho.",
    replaces="share_up_to_rho",
)
def inside_the_band(margins: ndarray, rho: float) -> float:
    return float(np.mean(np.abs(margins) <= rho))


@ramp.mistake("errors-left-out", replaces="share_up_to_rho")
def on_the_ramp(margins: ndarray, rho: float) -> float:
    return float(np.mean((margins > 0) & (margins <= rho)))


@ramp.family(
    {
        "ramp-ignores-rho": "",
        "ramp-not-divided": "Your loss is rho minus the margin. Divide that by rho, so that the "
        "loss is 1 at a margin of 0.",
        "ramp-rises": "Your loss rises with the margin. It should fall from 1 at a margin of 0 to "
        "0 at a margin of rho.",
        "ramp-brackets": "You divide 1 minus the margin by rho. Divide only the margin by rho.",
    },
    {
        "ramp-uncapped": "",
        "ramp-below-zero": "",
        "zero-margin-free": "A margin of exactly 0 gets a loss of 0, but it should get 1. This "
        "happens if none of your conditions includes 0 itself.",
    },
    replaces="ramp_losses",
)
def ramp_slips(slips: Slips, margins: ndarray, rho: float) -> ndarray:
    lines = {
        "ramp-ignores-rho": 1 - margins,
        "ramp-not-divided": rho - margins,
        "ramp-rises": margins / rho,
        "ramp-brackets": (1 - margins) / rho,
    }
    line = slips.pick(lines, 1 - margins / rho)
    limited = {
        "ramp-uncapped": np.maximum(line, 0),
        "ramp-below-zero": np.minimum(line, 1),
        "zero-margin-free": line.clip(0, 1) * (margins != 0),
    }
    return slips.pick(limited, line.clip(0, 1))


@ramp.family(
    {
        "rho-itself-left-out": "",
        "errors-left-out": "",
        "share-of-errors": "You count the margins that are at most 0. The task counts those that "
        "are at most rho.",
        "share-beyond-rho": "You count the margins that are greater than rho. The task counts "
        "those that are at most rho.",
    },
    {
        "share-not-divided": "You return a number of margins. The task asks for a proportion, so "
        "divide by the number of all the margins."
    },
    replaces="share_up_to_rho",
)
def share_slips(slips: Slips, margins: ndarray, rho: float) -> float:
    ways = {
        "rho-itself-left-out": margins < rho,
        "errors-left-out": (margins >= 0) & (margins <= rho),
        "share-of-errors": margins <= 0,
        "share-beyond-rho": margins > rho,
    }
    counted = slips.pick(ways, margins <= rho)
    return counted.sum() if "share-not-divided" in slips else counted.mean()


# ---- The margin bound

bound = Exercise(
    "margin_bound",
    "The margin bound",
    reference=[margin_bound],
    needs=[ramp],
    hints=[
        "The number of examples is not an argument. Which argument has one entry per example?",
        "You have already written a function for the first term, the margin loss. The confidence "
        "term is the same as in the VC bound.",
    ],
)
BOUND_CALL = "margin_bound(margins, rho, radius, norm_limit, delta)"


def draw_limits(rng: Generator) -> dict[str, Any]:
    return {
        "radius": draw_number(rng, 1.2, 2),
        "norm_limit": draw_number(rng, 2.2, 3),
        "delta": draw_number(rng, 0.005, 0.2),
    }


@bound.fixed("four margins", share=1)
def bound_examples() -> list[Case]:
    margins = floats([-0.25, 0.25, 0.5, 1])
    return [
        Case(BOUND_CALL, margins=margins, rho=rho, radius=radius, norm_limit=limit, delta=0.05)
        for rho, radius, limit in (
            (1.0, 1.0, 1.0),
            (0.5, 3.0, 1.0),
            (2.0, 0.5, 6.0),
            (0.75, 4.0, 0.25),
        )
    ]


@bound.random("random margins and limits", share=2)
def bound_drawn(rng: Generator) -> list[Case]:
    rhos = {7: draw_number(rng, 0.1, 0.4), 30: draw_number(rng, 0.5, 0.9)}
    return [
        Case(BOUND_CALL, margins=draw_margins(rng, rho, m), rho=rho, **draw_limits(rng))
        for m, rho in rhos.items()
    ]


def penalties(m: int, ratio: float, delta: float) -> float:
    return 2 * ratio / np.sqrt(m) + np.sqrt(np.log(1 / delta) / (2 * m))


@bound.mistake(
    "training-error-for-loss",
    "Your first term is the training error. The theorem needs the margin loss, which also "
    "includes correct examples whose margin is less than rho.",
)
def from_errors(margins: ndarray, rho: float, radius: float, limit: float, delta: float) -> float:
    return np.mean(margins <= 0) + penalties(len(margins), radius * limit / rho, delta)


@bound.mistake(
    "share-for-loss",
    "Your first term is the proportion of margins that are at most rho. That gives a valid bound, "
    "but a larger one than the task asks for. Use the margin loss, which is the mean ramp loss.",
)
def from_share(margins: ndarray, rho: float, radius: float, limit: float, delta: float) -> float:
    return share_up_to_rho(margins, rho) + penalties(len(margins), radius * limit / rho, delta)


@bound.mistake(
    "squares-lost",
    "Under the square root, the radius, the norm limit and rho must all be squared. You have not "
    "squared all three.",
)
def no_squares(margins: ndarray, rho: float, radius: float, limit: float, delta: float) -> float:
    return ramp_mean(margins, rho) + penalties(len(margins), np.sqrt(radius * limit / rho), delta)


@bound.mistake("squares-lost")
def plain_rho(margins: ndarray, rho: float, radius: float, limit: float, delta: float) -> float:
    return ramp_mean(margins, rho) + penalties(len(margins), radius * limit / np.sqrt(rho), delta)


@bound.mistake("squares-lost")
def plain_radius(margins: ndarray, rho: float, radius: float, limit: float, delta: float) -> float:
    return ramp_mean(margins, rho) + penalties(len(margins), np.sqrt(radius) * limit / rho, delta)


@bound.mistake(
    "factor-two-lost",
    "In your complexity term (the middle term), the 2 in front of the square root is missing.",
)
def halved(margins: ndarray, rho: float, radius: float, limit: float, delta: float) -> float:
    return ramp_mean(margins, rho) + penalties(len(margins), radius * limit / rho / 2, delta)


@bound.family(
    {
        "training-error-for-loss": "",
        "share-for-loss": "",
        "loss-dropped": "The first term, the margin loss, is missing.",
    },
    {
        "factor-two-lost": "",
        "factor-two-under-the-root": "In your complexity term (the middle term), the 2 is under "
        "the square root. It belongs in front of it.",
        "complexity-root-missing": "The square root of the complexity term (the middle term) is "
        "missing.",
    },
    RISKS | BASES | CAPPED,
)
def bound_slips(
    slips: Slips, margins: ndarray, rho: float, radius: float, limit: float, delta: float
) -> float:
    losses = {
        "training-error-for-loss": np.mean(margins <= 0),
        "share-for-loss": np.mean(margins <= rho),
        "loss-dropped": 0,
    }
    root = radius * limit / rho / np.sqrt(len(margins))
    terms = {
        "factor-two-lost": root,
        "factor-two-under-the-root": np.sqrt(2) * root,
        "complexity-root-missing": 2 * root**2,
    }
    loss, freedom = slips.pick(losses, ramp_mean(margins, rho)), slips.pick(terms, 2 * root)
    total = loss + freedom + risk_term(slips, len(margins), delta)
    return min(total, 1) if "capped-at-one" in slips else total


# ---- Choosing rho after seeing the data

tuned = Exercise(
    "tuned_margin_bound",
    "Repair the tuned bound",
    reference=[kernels.tuned_margin_bound],
    needs=[bound],
    hints=[
        "The smallest bound holds if all the bounds hold. In the draft, how large can the "
        "probability be that at least one of them fails?",
        "Keep the minimum. Change each candidate's probability of failure, so that these "
        "probabilities add up to delta.",
    ],
)
TUNED_CALL = "tuned_margin_bound(margins, rhos, radius, norm_limit, delta)"


@tuned.fixed("one, two and three candidates", share=1)
def tuned_examples() -> list[Case]:
    margins = floats([-0.25, 0.25, 0.5, 1])
    cases = [
        Case(TUNED_CALL, margins=margins, rhos=rhos, radius=1.0, norm_limit=1.0, delta=0.05)
        for rhos in ([0.5], [0.5, 1.0], [0.25, 1.0, 0.5])
    ]
    # Here the best candidate comes first, and is above 1.
    first = Case(
        TUNED_CALL, margins=margins, rhos=[2.0, 0.5], radius=1.0, norm_limit=3.0, delta=0.05
    )
    return [*cases, first]


@tuned.random("random margins and candidates", share=2)
def tuned_drawn(rng: Generator) -> list[Case]:
    # So many wide margins that the best candidate is not simply the greatest.
    wide = rng.uniform(0.9, 1, 150).round(2)
    limits: dict[str, Any] = {
        "radius": 1.0,
        "norm_limit": 1.0,
        "delta": draw_number(rng, 0.005, 0.2),
    }
    rhos = [draw_number(rng, 0.1, 0.9) for _ in range(5)]
    return [
        Case(TUNED_CALL, margins=wide, rhos=[0.1, 0.9, 4.0, 0.3], **limits),
        Case(TUNED_CALL, margins=draw_margins(rng, 0.5, 9), rhos=rhos, **draw_limits(rng)),
    ]


@tuned.mistake(
    "as-given",
    "You still use the whole of delta for each candidate. With several candidates, the "
    "probability that at least one of their bounds fails can be greater than delta.",
)
def free_choice(margins: ndarray, rhos: Any, radius: float, limit: float, delta: float) -> float:
    return min(margin_bound(margins, rho, radius, limit, delta) for rho in rhos)


@tuned.mistake(
    "risk-multiplied",
    "You increase each candidate's probability of failure, which makes the bound smaller. With "
    "more candidates, each one needs a smaller probability of failure.",
)
def more_risk(margins: ndarray, rhos: Any, radius: float, limit: float, delta: float) -> float:
    return min(margin_bound(margins, rho, radius, limit, delta * len(rhos)) for rho in rhos)


@tuned.mistake(
    "risk-shared-by-examples",
    "You divide delta by the number of examples. But there is one bound that can fail for each "
    "candidate rho, not for each example.",
)
def per_example(margins: ndarray, rhos: Any, radius: float, limit: float, delta: float) -> float:
    return min(margin_bound(margins, rho, radius, limit, delta / len(margins)) for rho in rhos)


@tuned.mistake(
    "worst-candidate",
    "You return the largest of the bounds. That is valid, but larger than necessary. When all the "
    "bounds are true at the same time, you can return the smallest.",
)
def worst_shared(margins: ndarray, rhos: Any, radius: float, limit: float, delta: float) -> float:
    return max(margin_bound(margins, rho, radius, limit, delta / len(rhos)) for rho in rhos)


@tuned.family(
    {
        "as-given": "",
        "risk-multiplied": "",
        "risk-divided-again": "Each candidate gets a smaller delta than the one before it. This "
        "happens if you overwrite `delta` inside the loop. Every candidate should get the same "
        "part of the original delta.",
        "risk-halved": "You always divide delta by 2. Each candidate's part of delta should "
        "depend on the number of candidates.",
        "risk-to-a-power": "You raise delta to a power. The candidates' probabilities of failure "
        "should add up to delta.",
        "risks-independent": "You share out delta as if the bounds failed independently. They use "
        "the same data, so use the union bound: the probabilities of failure should add up to "
        "delta.",
    },
    {
        "worst-candidate": "",
        "candidates-averaged": "You return the mean of the bounds. When all the bounds are true "
        "at the same time, you can return the smallest.",
        "first-candidate": "You return the bound of the first candidate. Compute the bound of "
        "every candidate, and return the smallest.",
        "last-candidate": "You return the bound of the last candidate. Keep the smallest of all "
        "the bounds.",
        "bound-times-candidates": "You multiply the bound by the number of candidates. The union "
        "bound changes each probability of failure, and not the bound itself.",
        "bounds-listed": "You return all the bounds. The task asks for only the smallest.",
    },
)
def tuned_slips(
    slips: Slips, margins: ndarray, rhos: Any, radius: float, limit: float, delta: float
) -> Any:
    count, bounds = len(rhos), []
    for passes, rho in enumerate(rhos, start=1):
        risks = {
            "as-given": delta,
            "risk-multiplied": delta * count,
            "risk-divided-again": delta / count**passes,
            "risk-halved": delta / 2,
            "risk-to-a-power": delta**count,
            "risks-independent": 1 - (1 - delta) ** (1 / count),
        }
        bounds.append(margin_bound(margins, rho, radius, limit, slips.pick(risks, delta / count)))
    choices = {
        "worst-candidate": max(bounds),
        "candidates-averaged": np.mean(bounds),
        "first-candidate": bounds[0],
        "last-candidate": bounds[-1],
        "bound-times-candidates": min(bounds) * count,
        "bounds-listed": bounds,
    }
    return slips.pick(choices, min(bounds))


# ---- Quiz items


@prediction.quiz(
    "The score of a kernel SVM",
    question=r"""
    An SVM uses the RBF kernel
    $K(\mathbf{x}, \mathbf{z}) = \exp(-\gamma \lVert \mathbf{x} - \mathbf{z} \rVert^2)$, with
    $\gamma = {{ gamma }}$. Its bias is $b = {{ b }}$, and it has two support vectors.

    | $x_1$ | $x_2$ | Label | Lagrange multiplier |
    |---|---|---|---|
    {{ [[*Z[0], "+1", alpha], [*Z[1], "−1", alpha]] }}

    What is its score for the point $({{ x }})$?
    """,
    answer="kernel_scores(rbf_kernel(np.array([x]), Z, gamma), alphas, np.array([1, -1]), b)[0]",
    working=r"""
    The squared distances from the point to the support vectors are {{ squared }}. So the kernel
    values are {{ first = math.exp(-gamma * squared[0]) }} and
    {{ second = math.exp(-gamma * squared[1]) }}. Multiply each by its label and its multiplier,
    and add the bias: ${{ alpha }} \times {{ first }} - {{ alpha }} \times {{ second }} + {{ b }}
    = {{ alpha * first - alpha * second + b }}$.
    """,
    catches=["votes-unsigned", "bias-dropped", "bias-for-each-vector", "distance-not-squared"],
)
def quiz_kernel_score(rng: Generator) -> dict[str, Any] | None:
    Z, x = rng.integers(0, 5, (2, 2)).astype(float), rng.integers(0, 5, 2).astype(float)
    squared, alpha = ((Z - x) ** 2).sum(axis=1), rng.choice([1.5, 2, 2.5, 3])
    if squared.min() < 2 or squared[0] == squared[1]:
        return None
    gamma, b = rng.choice([0.1, 0.2, 0.25]), rng.integers(1, 8) * rng.choice([-1, 1]) / 10
    values = {"Z": Z, "x": x, "squared": squared, "gamma": gamma, "b": b}
    return values | {"alpha": alpha, "alphas": np.array([alpha, alpha])}


@ramp.quiz(
    "The margin loss",
    question=r"""
    Five training examples have the functional margins {{ z }}.

    The ramp loss falls in a straight line from 1, at a margin of 0, to 0, at a margin of $\rho$.
    Outside that range it is constant.

    What is the mean of the five ramp losses, for $\rho = {{ rho }}$?
    """,
    answer="ramp_losses(z, rho).mean()",
    working=r"""
    The ramp loss is 1 for a margin $z$ of 0 or less, and 0 for a margin of $\rho$ or more. Between
    those it is $1 - z / \rho$. So the losses are {{ losses = np.clip(1 - z / rho, 0, 1) }}, and
    their mean is ${{ sum(losses) }} / 5 = {{ sum(losses) / 5 }}$.
    """,
    catches=["ramp-uncapped", "ramp-below-zero", "ramp-ignores-rho"],
    wrong={
        "np.mean(z <= 0)": "That is the training error. The margin loss also includes the correct "
        "examples whose margin is less than rho."
    },
)
def quiz_ramp(rng: Generator) -> dict[str, Any] | None:
    rho = rng.choice([0.5, 2, 2.5, 4])
    z = rng.choice(np.arange(-int(8 * rho), int(20 * rho)), 5, replace=False) / 10
    if ((z > 0) & (z < rho)).sum() != 2 or 0 in z or rho in z:
        return None
    return {"z": z, "rho": rho}
