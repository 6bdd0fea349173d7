"""Exercises of lesson 04: hyperplanes, margins and the hard-margin SVM."""

from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize

from autograde.authoring import Case, Exercise, Question, Slips, samples
from autograde.reference import margins
from autograde.reference.margins import Array, Hyperplane

Problem = dict[str, Any]  # some of X, y, w and b

DOCUMENTS = [[3, 1], [2, 0], [1, 2], [0, 1]]
TOPICS = [1, 1, -1, -1]
WORDS = ["wheat", "grain", "tonnes", "oil", "crude", "barrels"]


def problem(X: Any, y: Any, w: Any, b: float) -> Problem:
    return {"X": np.array(X, float), "y": np.array(y), "w": np.array(w, float), "b": float(b)}


def case(function: str, parameters: str, given: Problem) -> Case:
    """A call of `function` with just the named parts of a problem."""
    return Case(f"{function}({parameters})", **{p: given[p] for p in parameters.split(", ")})


def draw_weights(rng: Generator, size: int) -> Array:
    return (rng.uniform(0.8, 2.5, size) * rng.choice([-1, 1], size)).round(2)


def draw_separated(rng: Generator, count: int, size: int) -> Problem:
    """Points of both classes, each well clear of a hyperplane that misses the origin."""
    w, b = draw_weights(rng, size), draw_weights(rng, 1)[0]
    y = rng.permutation(np.resize([1, -1], count))
    X = rng.normal(size=(count, size))
    X += np.outer(y * rng.uniform(1.3, 5, count) - (X @ w + b), w) / (w @ w)
    return problem(X.round(2), y, w, b)


def draw_problems(rng: Generator) -> list[Problem]:
    return [draw_separated(rng, count, size) for count, size in [(3, 1), (5, 2), (4, 4), (7, 3)]]


def draw_stories(rng: Generator) -> Problem:
    """Word counts of a few stories. The bias ends in a half, so that no score is 0."""
    texts, inside = samples.stories(rng, "grain", inside=5, outside=3)
    counts = [[samples.words(text).count(word) for word in WORDS] for text in texts]
    return problem(counts, np.where(inside, 1, -1), [2, 3, 1, -2, -1, -4], -1.5)


# ---- Scores and labels

classifier = Exercise(
    "linear_labels",
    "A linear classifier",
    reference=[margins.linear_scores, margins.linear_labels],
    hints=[
        "`X @ w` takes the dot product of every row of `X` with `w`. Then add the bias.",
        "`np.where` chooses between two values by a condition. Which label should a score of "
        "exactly 0 get?",
    ],
)


def classifier_cases(problems: list[Problem]) -> list[Case]:
    names = ("linear_scores", "linear_labels")
    return [case(name, "X, w, b", given) for given in problems for name in names]


@classifier.fixed("the four documents", share=1)
def classifier_examples() -> list[Case]:
    return classifier_cases([problem(DOCUMENTS, TOPICS, [1, -1], b) for b in (-0.5, 0.75)])


@classifier.fixed("points on the boundary", share=1)
def classifier_ties() -> list[Case]:
    return classifier_cases(
        [
            problem([[1], [2], [3]], [], [2], -4),
            problem([[0, 0]], [], [1, 2], 0),
            problem([[-1e-9], [1e-9]], [], [1], 0),
            problem([[1, 2], [3, 0]], [], [0, 0], 0),
        ]
    )


@classifier.random("random points, and Reuters stories", share=2)
def classifier_drawn(rng: Generator) -> list[Case]:
    return classifier_cases([*draw_problems(rng), draw_stories(rng)])


@classifier.mistake(
    "bias-dropped",
    "The bias is missing from the score. Without it, every decision boundary passes through the "
    "origin.",
    replaces="linear_scores",
)
def scores_without_bias(X: Array, w: Array, b: float) -> Array:
    return X @ w


@classifier.mistake(
    "bias-sign-flipped",
    "You subtract the bias, so it acts as a threshold. Some books do that, but in this course the "
    "bias is added.",
    replaces="linear_scores",
)
def scores_less_bias(X: Array, w: Array, b: float) -> Array:
    return X @ w - b


@classifier.mistake(
    "labels-zero-one",
    "Your labels are 0 and 1, or False and True. An SVM uses the labels -1 and +1.",
    replaces="linear_labels",
)
def zero_or_one(X: Array, w: Array, b: float) -> Any:
    return (X @ w + b >= 0).astype(int)


@classifier.mistake(
    "zero-not-positive",
    "A score of exactly 0 must be predicted positive. `>` gives it the label -1, and `np.sign` "
    "gives it 0, which is not a label.",
    replaces="linear_labels",
)
def strictly_above(X: Array, w: Array, b: float) -> Any:
    return np.where(X @ w + b > 0, 1, -1)


@classifier.mistake("zero-not-positive", replaces="linear_labels")
def by_sign(X: Array, w: Array, b: float) -> Any:
    return np.sign(X @ w + b)


@classifier.family(
    {"bias-dropped": "", "bias-sign-flipped": ""},
    {"zero-not-positive": ""},
    {"labels-zero-one": ""},
    replaces="linear_labels",
)
def label_slips(slips: Slips, X: Array, w: Array, b: float) -> Any:
    scores = X @ w + slips.pick({"bias-dropped": 0, "bias-sign-flipped": -b}, b)
    positive = scores > 0 if "zero-not-positive" in slips else scores >= 0
    return np.where(positive, 1, 0 if "labels-zero-one" in slips else -1)


@classifier.family(
    {
        "bias-for-each-feature": "You add the bias once for each feature. This happens when it is "
        "added inside the sum. Add it once for each row."
    },
    {
        "score-not-reset": "Each score also includes the scores of the earlier rows. This happens "
        "when the total is not set back to 0 for each row."
    },
    replaces="linear_scores",
)
def score_slips(slips: Slips, X: Array, w: Array, b: float) -> Array:
    scores = X @ w + b * (len(w) if "bias-for-each-feature" in slips else 1)
    return scores.cumsum() if "score-not-reset" in slips else scores


# ---- From a threshold to a bias

form = Exercise(
    "linear_form",
    "From a threshold to a bias",
    reference=[margins.linear_form],
    hints=[
        "Loop over the vocabulary, and not over the dict: weight j belongs to column j.",
        "Write down 'total >= threshold', and rearrange it so that the right side is 0.",
    ],
)
FORM_CALL = "linear_form(points, threshold, vocabulary)"


@form.fixed("small rules", share=1)
def form_examples() -> list[Case]:
    rules = [({"ball": 2, "travel": -1}, 3), ({"travel": -1, "ball": 1}, -0.5), ({"ball": 4}, 0)]
    rules += [({}, 1)]
    cases = [
        Case(FORM_CALL, points=points, threshold=threshold, vocabulary=["ball", "travel"])
        for points, threshold in rules
    ]
    alike = ["us", "US", "bus"]
    return [*cases, Case(FORM_CALL, points={"US": 2, "us": -1}, threshold=1, vocabulary=alike)]


@form.random("random rules", share=1)
def form_drawn(rng: Generator) -> list[Case]:
    return [
        Case(
            FORM_CALL,
            points=dict(zip(rng.permutation(WORDS).tolist(), draw_weights(rng, size).tolist())),
            threshold=draw_weights(rng, 1)[0],
            vocabulary=rng.permutation(WORDS).tolist(),
        )
        for size in (2, 4, 6)
    ]


@form.mistake(
    "threshold-as-bias",
    "You use the threshold itself as the bias. A higher threshold must give fewer positive "
    "predictions, so it must lower the score.",
)
def same_sign(points: dict[str, float], threshold: float, vocabulary: list[str]) -> Any:
    return [points.get(word, 0) for word in vocabulary], threshold


@form.mistake(
    "order-of-the-rule",
    "Your weights are in the order of `points`. They must match the columns of `X`: one weight "
    "for each word of the vocabulary, in the same order.",
)
def rule_order(points: dict[str, float], threshold: float, vocabulary: list[str]) -> Any:
    return list(points.values()), -threshold


@form.mistake("unmentioned-word", "A word that is not in `points` still needs a weight: 0.")
def missing_word(points: dict[str, float], threshold: float, vocabulary: list[str]) -> Any:
    return [points[word] for word in vocabulary], -threshold


@form.family(
    {
        "order-of-the-rule": "",
        "vocabulary-sorted": "Your weights are in the alphabetical order of the words. Keep the "
        "order of `vocabulary`.",
        "unmentioned-left-out": "You leave out the words that are not in `points`. Each of them "
        "still needs a weight: 0.",
    },
    {
        "weights-truncated": "Your weights lose their fractions. This happens when you store them "
        "in an array of integers. Use an array of floats."
    },
    {"threshold-as-bias": ""},
)
def form_slips(
    slips: Slips, points: dict[str, float], threshold: float, vocabulary: list[str]
) -> Any:
    orders = {
        "order-of-the-rule": list(points),
        "vocabulary-sorted": sorted(vocabulary),
        "unmentioned-left-out": [word for word in vocabulary if word in points],
    }
    weights = [points.get(word, 0) for word in slips.pick(orders, vocabulary)]
    w = np.array(weights, int if "weights-truncated" in slips else float)
    return w, threshold if "threshold-as-bias" in slips else -threshold


# ---- Signed distance

distance = Exercise(
    "signed_distance",
    "Signed distance",
    reference=[margins.unit_normal, margins.signed_distance],
    needs=[classifier],
    hints=[
        "The norm is the square root of `w @ w`. It does not include the bias.",
        "A step of length 1 along the normal vector raises the score by the norm. How many such "
        "steps take the score from 0 to the score of the point?",
    ],
)


def distance_cases(problems: list[Problem]) -> list[Case]:
    normals = [case("unit_normal", "w", given) for given in problems]
    return normals + [case("signed_distance", "X, w, b", given) for given in problems]


@distance.fixed("both sides of a line, and on it", share=1)
def distance_examples() -> list[Case]:
    return distance_cases(
        [
            problem([[0, 0], [2, 1], [3, 4]], [], [3, 4], -10),
            problem([[0, 0]], [], [1 / 8.5, 1 / 9.5], -1),
            problem([[2, 5, 1]], [], [3e-6, 0, -4e-6], 1e-6),
        ]
    )


@distance.random("one to four dimensions", share=2)
def distance_drawn(rng: Generator) -> list[Case]:
    return distance_cases(draw_problems(rng))


@distance.mistake(
    "not-divided-by-norm",
    "You return scores, which change when `w` and `b` are rescaled. To get a distance, divide by "
    "the norm of `w`.",
    replaces="signed_distance",
)
def raw_scores(X: Array, w: Array, b: float) -> Array:
    return X @ w + b


@distance.mistake(
    "squared-norm",
    "You divide by the squared norm. The length of `w` is the square root of `w @ w`.",
    replaces="signed_distance",
)
def over_squared_norm(X: Array, w: Array, b: float) -> Array:
    return (X @ w + b) / (w @ w)


@distance.mistake(
    "sign-lost",
    "Your distances are never negative. Keep the sign, which says on which side of the decision "
    "boundary a point is.",
    replaces="signed_distance",
)
def unsigned(X: Array, w: Array, b: float) -> Array:
    return np.abs(X @ w + b) / np.linalg.norm(w)


@distance.mistake(
    "bias-not-divided",
    "You divide only the dot product by the norm. Divide the whole score, including the bias.",
    replaces="signed_distance",
)
def bias_added_late(X: Array, w: Array, b: float) -> Array:
    return X @ w / np.linalg.norm(w) + b


@distance.mistake(
    "normal-not-unit",
    "Your normal vector does not have length 1. Divide by the norm. Do not divide by the squared "
    "norm, or by the sum of the absolute values of the weights.",
    replaces="unit_normal",
)
def normal_over_square(w: Array) -> Array:
    return w / (w @ w)


@distance.mistake("normal-not-unit", replaces="unit_normal")
def normal_over_sum(w: Array) -> Array:
    return w / np.abs(w).sum()


@distance.family(
    {
        "not-divided-by-norm": "",
        "squared-norm": "",
        "bias-in-the-norm": "Your norm includes the bias. Use the norm of `w` alone.",
        "sum-for-norm": "You divide by the sum of the absolute values of the weights (the L1 "
        "norm). A distance needs the ordinary length of `w`, the square root of `w @ w`.",
    },
    {
        "bias-dropped": "The bias is missing from the score.",
        "bias-sign-flipped": "You subtract the bias, as some books do. In this course it is added.",
    },
    {"sign-lost": ""},
    replaces="signed_distance",
)
def distance_slips(slips: Slips, X: Array, w: Array, b: float) -> Array:
    norms = {
        "not-divided-by-norm": 1,
        "squared-norm": w @ w,
        "bias-in-the-norm": np.sqrt(w @ w + b * b),
        "sum-for-norm": abs(w).sum(),
    }
    bias = 0 if "bias-dropped" in slips else -b if "bias-sign-flipped" in slips else b
    distances = (X @ w + bias) / slips.pick(norms, np.sqrt(w @ w))
    return abs(distances) if "sign-lost" in slips else distances


# ---- Functional and geometric margins

margin = Exercise(
    "geometric_margin",
    "Functional and geometric margins",
    reference=[margins.functional_margins, margins.geometric_margin],
    needs=[distance],
    hints=[
        "Multiply each score by its label. The product is positive when the example is on the "
        "correct side of the decision boundary.",
        "Find the smallest functional margin. Then turn it into a distance, as you did with the "
        "scores in `signed_distance`.",
    ],
)


def margin_cases(problems: list[Problem]) -> list[Case]:
    names = ("functional_margins", "geometric_margin")
    return [case(name, "X, y, w, b", given) for given in problems for name in names]


@margin.fixed("the four documents", share=1)
def margin_examples() -> list[Case]:
    lines = [([2, -1], -2), ([1, 0], -1), ([0, -2], 3)]
    far_and_of_one_class = problem([[5000, 1], [3000, 2]], [1, 1], [2, -1], -2)
    return margin_cases(
        [*(problem(DOCUMENTS, TOPICS, w, b) for w, b in lines), far_and_of_one_class]
    )


@margin.random("separated points", share=1)
def margin_drawn(rng: Generator) -> list[Case]:
    return margin_cases(draw_problems(rng))


@margin.random("points on the wrong side", share=1)
def margin_errors(rng: Generator) -> list[Case]:
    problems = draw_problems(rng)[1:3]
    for given in problems:
        given["y"][:2] *= -1
    return margin_cases([*problems, draw_stories(rng)])


@margin.mistake(
    "size-for-margin",
    "You take the absolute value of each score. Multiply by the label instead: an "
    "example on the wrong side must have a negative functional margin.",
    replaces="functional_margins",
)
def absolute_scores(X: Array, y: Array, w: Array, b: float) -> Array:
    return np.abs(X @ w + b)


@margin.mistake(
    "label-misses-bias",
    "You multiply only the dot product by the label. Multiply the whole score, including the bias.",
    replaces="functional_margins",
)
def no_brackets(X: Array, y: Array, w: Array, b: float) -> Array:
    return y * (X @ w) + b


@margin.mistake(
    "not-divided-by-norm",
    "You return the smallest functional margin. The geometric margin is a distance, so divide by "
    "the norm.",
    replaces="geometric_margin",
)
def least_functional(X: Array, y: Array, w: Array, b: float) -> float:
    return min(y * (X @ w + b))


@margin.mistake(
    "size-for-margin",
    "You return the distance to the nearest point, on either side. A point on the wrong side "
    "must make the geometric margin negative, so keep the sign.",
    replaces="geometric_margin",
)
def nearest_point(X: Array, y: Array, w: Array, b: float) -> float:
    return float(min(abs(X @ w + b)) / np.linalg.norm(w))


@margin.mistake(
    "mean-margin",
    "You take the mean over the examples. The geometric margin of a hyperplane is the minimum.",
    replaces="geometric_margin",
)
def mean_margin(X: Array, y: Array, w: Array, b: float) -> float:
    return float(np.mean(y * (X @ w + b)) / np.linalg.norm(w))


@margin.family(
    {
        "not-divided-by-norm": "",
        "squared-norm": "You divide by the squared norm. A distance needs the norm itself.",
        "bias-in-the-norm": "Your norm includes the bias. Use the norm of `w` alone.",
    },
    {
        "sign-lost": "You use absolute values, which are never negative. An example on the wrong "
        "side must have a negative geometric margin."
    },
    {
        "mean-margin": "",
        "greatest-margin": "You take the maximum over the examples. The geometric margin of a "
        "hyperplane is the minimum.",
        "every-margin": "You return a margin for each example. The task asks for a single number, "
        "the geometric margin of the hyperplane.",
        "width-for-margin": "You return the margin width, which some books call the margin. In "
        "this course the margin is the distance from the decision boundary to one edge.",
    },
    replaces="geometric_margin",
)
def margin_slips(slips: Slips, X: Array, y: Array, w: Array, b: float) -> Any:
    each = distance_slips(slips, X, w, b) * (1 if "sign-lost" in slips else y)
    ways = {
        "mean-margin": each.mean(),
        "greatest-margin": each.max(),
        "every-margin": each,
        "width-for-margin": 2 * each.min(),
    }
    return slips.pick(ways, each.min())


@margin.family(
    {
        "label-misses-bias": "",
        "bias-dropped": "The bias is missing from the score.",
        "bias-sign-flipped": "You subtract the bias, as some books do. In this course it is added.",
    },
    {
        "size-for-margin": "",
        "label-ignored": "You do not multiply the scores by the labels. A margin must be positive "
        "for every example on the correct side, in both classes.",
    },
    {
        "divided-too-soon": "Your functional margins are divided by the norm of `w`. Only the "
        "geometric margin is divided by it.",
        "smallest-only": "You return only the smallest functional margin. `functional_margins` "
        "should return one for each example.",
    },
    replaces="functional_margins",
)
def functional_slips(slips: Slips, X: Array, y: Array, w: Array, b: float) -> Any:
    biases = {"label-misses-bias": y * b, "bias-dropped": 0, "bias-sign-flipped": -b}
    scores = X @ w + slips.pick(biases, b)
    each = slips.pick({"size-for-margin": abs(scores), "label-ignored": scores}, y * scores)
    ways = {"divided-too-soon": each / np.linalg.norm(w), "smallest-only": each.min()}
    return slips.pick(ways, each)


@margin.family(
    {
        "label-ignored": "",
        "wrong-side-skipped": "You leave out the examples on the wrong side. They count too, and "
        "they make the geometric margin negative.",
        "negative-made-zero": "You return 0 when an example is on the wrong side. The geometric "
        "margin is then negative.",
        "canonical-scale-assumed": "You return 1 divided by the norm. That is the geometric margin "
        "only when the smallest functional margin is 1. Compute that smallest value from the "
        "examples.",
    },
    replaces="geometric_margin",
)
def smallest_slips(slips: Slips, X: Array, y: Array, w: Array, b: float) -> float:
    each = y * (X @ w + b)
    ways = {
        "label-ignored": min(X @ w + b),
        "wrong-side-skipped": min(each[each > 0], default=np.inf),
        "negative-made-zero": max(min(each), 0),
        "canonical-scale-assumed": 1,
    }
    return slips.pick(ways, min(each)) / np.linalg.norm(w)


# ---- The canonical scale

canonical = Exercise(
    "canonical_scale",
    "The canonical scale and the width",
    reference=[margins.canonical_scale, margins.margin_width],
    needs=[margin],
    hints=[
        "If you divide `w` and `b` by a number, every functional margin is divided by that "
        "number. Which number makes the smallest functional margin 1?",
        "The two edges of the margin are at the same distance from the decision boundary, one on "
        "each side.",
    ],
)


def canonical_cases(problems: list[Problem]) -> list[Case]:
    widths = [case("margin_width", "w", given) for given in problems]
    return widths + [case("canonical_scale", "X, y, w, b", given) for given in problems]


@canonical.fixed("the four documents", share=1)
def canonical_examples() -> list[Case]:
    lines = [([4, -4], -2), ([0.5, 0], -0.875), ([2, -2], -1)]
    # Very large, very small, and nearly canonical. In the first, a negative example is nearest.
    lines += [([4000, -4000], 1000), ([4e-6, -4e-6], -2e-6), ([0.67, -0.67], -0.335)]
    return canonical_cases([problem(DOCUMENTS, TOPICS, w, b) for w, b in lines])


@canonical.random("random separators", share=2)
def canonical_drawn(rng: Generator) -> list[Case]:
    return canonical_cases(draw_problems(rng))


@canonical.mistake(
    "bias-not-rescaled",
    "You rescale `w` but not `b`, and this moves the decision boundary. Both must change by the "
    "same factor.",
    replaces="canonical_scale",
)
def weights_only(X: Array, y: Array, w: Array, b: float) -> Hyperplane:
    return w / min(y * (X @ w + b)), b


@canonical.mistake(
    "unit-norm-scale",
    "You scale `w` to length 1. In the canonical scale, it is the smallest functional margin that "
    "must be 1.",
    replaces="canonical_scale",
)
def to_unit_norm(X: Array, y: Array, w: Array, b: float) -> Any:
    return w / np.linalg.norm(w), b / np.linalg.norm(w)


@canonical.mistake(
    "margin-for-width",
    "You return the margin, which is the distance from the decision boundary to one edge. The "
    "margin width is the distance between the two edges.",
    replaces="margin_width",
)
def one_side(w: Array) -> float:
    return float(1 / np.linalg.norm(w))


@canonical.mistake(
    "squared-norm",
    "You divide by the squared norm. A width is a distance, so it needs the norm itself.",
    replaces="margin_width",
)
def width_over_square(w: Array) -> float:
    return float(2 / (w @ w))


@canonical.family(
    {
        "geometric-for-functional": "You divide by the geometric margin. It is the smallest "
        "functional margin that must become 1, so use that.",
        "multiplied-not-divided": "You multiply by the smallest functional margin, which squares "
        "it. It must become 1.",
        "positives-only": "You scale by the nearest positive example. The smallest functional "
        "margin can belong to either class.",
        "greatest-margin": "You make the greatest functional margin 1. It is the smallest that "
        "must be 1.",
        "unit-norm-scale": "",
    },
    {"bias-not-rescaled": ""},
    replaces="canonical_scale",
)
def canonical_slips(slips: Slips, X: Array, y: Array, w: Array, b: float) -> Hyperplane:
    each = y * (X @ w + b)
    divisors = {
        "geometric-for-functional": min(each) / np.linalg.norm(w),
        "multiplied-not-divided": 1 / min(each),
        "positives-only": min(each[y == 1]),
        "greatest-margin": max(each),
        "unit-norm-scale": np.linalg.norm(w),
    }
    divisor = slips.pick(divisors, min(each))
    return w / divisor, b if "bias-not-rescaled" in slips else b / divisor


@canonical.family(
    {"margin-for-width": ""},
    {
        "squared-norm": "",
        "sum-for-norm": "You divide by the sum of the absolute values of the weights (the L1 "
        "norm). A width needs the ordinary length of `w`.",
        "multiplied-by-norm": "You multiply by the norm. Larger weights give a narrower margin, so "
        "divide by it.",
    },
    replaces="margin_width",
)
def width_slips(slips: Slips, w: Array) -> float:
    norm = np.linalg.norm(w)
    norms = {"squared-norm": norm**2, "sum-for-norm": abs(w).sum(), "multiplied-by-norm": 1 / norm}
    return (1 if "margin-for-width" in slips else 2) / slips.pick(norms, norm)


# ---- Predicting the effect of a rescaling

rescaling = Question(
    "margin_rescaling",
    "Predict the margins",
    answers={"tripled_functional_margin": 6, "tripled_geometric_margin": 0.5, "canonical_norm": 2},
    hints=[
        "Does multiplying `w` and `b` by 3 change the scores? Does it move the decision boundary, "
        "or the examples?",
        "In the canonical scale, which formula gives the geometric margin from the norm?",
    ],
)
rescaling.wrong(
    "functional-margin-fixed",
    "A functional margin is a score times a label, and every score changes when `w` and `b` are "
    "rescaled.",
    tripled_functional_margin=2,
)
rescaling.wrong(
    "distance-grows",
    "The decision boundary and the examples have not moved, so the distances between them have "
    "not changed.",
    tripled_geometric_margin=1.5,
)
rescaling.wrong(
    "norm-not-canonical",
    "Either you gave the norm in the original scale, or you used the formula for the width "
    "instead of the margin. In the canonical scale, the smallest functional margin is 1.",
    canonical_norm=4,
)
rescaling.wrong(
    "unit-norm-scale",
    "In the canonical scale, the smallest functional margin is 1. The norm does not have to be 1.",
    canonical_norm=1,
)


# ---- The hard-margin problem

solver = Exercise(
    "fit_hard_margin",
    "The hard-margin SVM",
    reference=[margins.fit_hard_margin],
    needs=[canonical],
    forbid=["sklearn.svm", "sklearn.linear_model"],
    tolerance=1e-2,
    patience=3,
    hints=[
        "Put all the unknowns in one vector `v`: `v[:-1]` is w and `v[-1]` is b. So its length is "
        "the number of columns of `X`, plus 1. You can start from all zeros.",
        "The objective uses only w. The constraint function returns one number per example. That "
        "number must be at least 0 if and only if the example's functional margin is at least 1.",
        "Check `result.success` before you take w and b from `result.x`.",
    ],
)


def solver_case(X: Any, y: Any, call: str = "fit_hard_margin(X, y)") -> Case:
    return Case(call, X=np.array(X, float), y=np.array(y))


@solver.fixed("small examples", share=1)
def solver_examples() -> list[Case]:
    # A narrow margin needs large weights, as tf-idf vectors do.
    narrow = solver_case([[0.8, 0.6], [0.6, 0.5], [0.5, 0.3], [0.1, 0.3]], TOPICS)
    return [
        solver_case([[1], [2], [6]], [-1, -1, 1]),
        solver_case(DOCUMENTS, TOPICS),
        narrow,
        solver_case([[0], [0.01]], [-1, 1]),  # a large weight
        solver_case([[100], [102]], [-1, 1]),  # a large bias
    ]


@solver.fixed("no separator exists", share=1)
def solver_impossible() -> list[Case]:
    call = "fit_hard_margin(X, y) is None"
    return [
        solver_case([[1], [2], [4]], [1, -1, 1], call),
        solver_case([[0, 0], [1, 1], [0, 1], [1, 0]], [1, 1, -1, -1], call),
        solver_case([[1], [3], [3]], [-1, 1, -1], call),
        # So that an answer which always gives up earns nothing here.
        solver_case([[-1], [2]], [1, -1], call),
    ]


@solver.random("random separable points", share=3)
def solver_drawn(rng: Generator) -> list[Case]:
    problems = [draw_separated(rng, count, size) for count, size in [(7, 2), (9, 3), (4, 5)]]
    return [solver_case(given["X"], given["y"]) for given in problems]


def solve(X: Array, y: Array, least: float = 1, bias_cost: float = 0, bias: float = 1) -> Any:
    """The solver's result for the hard-margin problem, or for one of its misreadings."""
    return minimize(
        lambda v: (v[:-1] @ v[:-1] + bias_cost * v[-1] ** 2) / 2,
        np.zeros(X.shape[1] + 1),
        method="SLSQP",
        constraints={"type": "ineq", "fun": lambda v: y * (X @ v[:-1] + bias * v[-1]) - least},
    )


def unpacked(result: Any) -> Hyperplane | None:
    return (result.x[:-1], result.x[-1]) if result.success else None


@solver.mistake(
    "bias-in-objective",
    "Your objective includes the bias, and this moves the decision boundary towards the origin. "
    "The margin width depends only on `w`.",
)
def bias_penalised(X: Array, y: Array) -> Hyperplane | None:
    return unpacked(solve(X, y, bias_cost=1))


@solver.mistake(
    "zero-is-allowed",
    "Your weights are 0, or very near 0. This happens when constraints are missing, or allow "
    "w = 0. Every example needs a functional margin of at least 1. SciPy's 'ineq' only requires "
    "that your function's value is at least 0.",
)
def margin_of_zero(X: Array, y: Array) -> Hyperplane | None:
    return unpacked(solve(X, y, least=0))


@solver.mistake(
    "bias-sign-flipped",
    "The weights are right, but the bias has the wrong sign. The bias is added to the dot product.",
)
def bias_subtracted(X: Array, y: Array) -> Hyperplane | None:
    return unpacked(solve(X, y, bias=-1))


@solver.mistake(
    "failure-ignored",
    "When no separator exists, you do not return None. A solver that fails still gives the last "
    "values that it tried. Check whether it succeeded, and return None itself if it did not.",
)
def never_gives_up(X: Array, y: Array) -> Hyperplane:
    v = solve(X, y).x
    return v[:-1], v[-1]


@solver.property(
    "You return None for data that a hyperplane can separate. This happens when the constraints "
    "cannot all be met, so that the solver fails. Check that they are inequalities, that they use "
    "the labels and the bias, and that the unknowns may be negative."
)
def finds_a_separator(result: Any) -> bool:
    return result is not None


# ---- Support vectors

support = Exercise(
    "on_the_margin",
    "Repair the search for support vectors",
    reference=[margins.on_the_margin],
    needs=[margin],
    hints=[
        "What score does a negative example have when it lies on the edge of the margin?",
        "A solver may return 0.9999999 or 1.0000001 instead of 1. Compare the absolute value of "
        "the difference with `tolerance`.",
    ],
)


def support_case(given: Problem, tolerance: float) -> Case:
    return Case("on_the_margin(X, y, w, b, tolerance)", **given, tolerance=tolerance)


@support.fixed("small examples", share=1)
def support_examples() -> list[Case]:
    line = problem([[0], [1], [3], [3.25], [5]], [-1, -1, 1, 1, 1], [1], -2)
    documents = problem(DOCUMENTS, TOPICS, [0.6667, -0.6667], -0.3333)
    # Row 8 repeats row 1. Only row 2 is exactly on an edge, and row 3 is just inside the margin.
    places = [0, 0.9995, 3, 2.998, 4, 5, 6, 7, 0.9995]
    crowded = problem(np.c_[places], [-1, -1, 1, 1, 1, 1, 1, 1, -1], [1], -2)
    return [
        support_case(line, 0.001),
        support_case(line, 0.25),
        support_case(documents, 0.001),
        support_case(crowded, 0.001),
        support_case(crowded, 0),
    ]


@support.random("solutions with rounding errors", share=2)
def support_drawn(rng: Generator) -> list[Case]:
    cases = []
    for size, tolerance in [(2, 0.001), (3, 0.05)]:
        given = draw_separated(rng, 8, size)
        X, y, w, b = given.values()
        # Four points are moved to within the tolerance of an edge, and one to just outside it.
        rows = [*np.flatnonzero(y == 1)[:2], *np.flatnonzero(y == -1)[:3]]
        wanted = 1 + tolerance * np.array([0.7, -0.4, -0.7, 0.4, 1.4])
        X[rows] += np.outer(y[rows] * wanted - (X[rows] @ w + b), w) / (w @ w)
        cases.append(support_case(given | {"X": X.round(6)}, tolerance))
    return cases


@support.mistake(
    "as-given",
    "Your result is the same as the draft's. The draft checks only one edge of the margin, and it "
    "does not allow for the solver's small errors.",
)
def exact_score(X: Array, y: Array, w: Array, b: float, tolerance: float) -> Any:
    return np.flatnonzero(X @ w + b == 1)


@support.mistake(
    "one-edge-only",
    "You find only the positive examples. Those on the other edge have a score of -1, and a "
    "functional margin of 1.",
)
def positive_edge(X: Array, y: Array, w: Array, b: float, tolerance: float) -> Any:
    return np.flatnonzero(abs(X @ w + b - 1) <= tolerance)


@support.mistake(
    "exact-comparison",
    "You find only the examples with a functional margin of exactly 1, but a solver's result is "
    "rarely exact. Use `tolerance`.",
)
def exact_margin(X: Array, y: Array, w: Array, b: float, tolerance: float) -> Any:
    return np.flatnonzero(y * (X @ w + b) == 1)


@support.mistake(
    "no-lower-limit",
    "You include examples whose functional margin is below 1 by more than `tolerance`. The "
    "difference from 1 must be at most `tolerance` in both directions.",
)
def at_most(X: Array, y: Array, w: Array, b: float, tolerance: float) -> Any:
    return np.flatnonzero(y * (X @ w + b) <= 1 + tolerance)


@support.mistake("mask-not-rows", "You return True or False for each row. Return the row numbers.")
def mask(X: Array, y: Array, w: Array, b: float, tolerance: float) -> Any:
    return abs(y * (X @ w + b) - 1) <= tolerance


@support.mistake(
    "rows-in-a-tuple",
    "The row numbers are right, but they are inside a tuple: `np.where` returns one array for "
    "each axis. Take the first array, or use `np.flatnonzero`.",
)
def wrapped(X: Array, y: Array, w: Array, b: float, tolerance: float) -> Any:
    return np.where(abs(y * (X @ w + b) - 1) <= tolerance)


@support.family(
    {
        "distance-for-margin": "You compare distances with 1. It is the functional margin that is "
        "1 on an edge, so do not divide by the norm.",
        "nearest-for-edge": "You compare each example with the nearest example. Compare its "
        "functional margin with 1.",
        "nearest-by-distance": "You compare each example's distance with the smallest distance. "
        "The task applies `tolerance` to functional margins, and compares them with 1.",
        "one-edge-only": "",
        "bias-dropped": "The bias is missing from the score.",
    },
    {
        "no-lower-limit": "",
        "no-upper-limit": "You include examples whose functional margin is far above 1. The "
        "difference from 1 must be at most `tolerance` in both directions.",
        "tolerance-excluded": "You leave out an example whose difference from 1 is exactly "
        "`tolerance`. The task includes it.",
    },
    {"mask-not-rows": "", "rows-in-a-tuple": ""},
)
def support_slips(slips: Slips, X: Array, y: Array, w: Array, b: float, tolerance: float) -> Any:
    each, norm = y * (X @ w + b), np.linalg.norm(w)
    differences = {
        "distance-for-margin": each / norm - 1,
        "nearest-for-edge": each - min(each),
        "nearest-by-distance": (each - min(each)) / norm,
        "one-edge-only": X @ w + b - 1,
        "bias-dropped": y * (X @ w) - 1,
    }
    gaps = slips.pick(differences, each - 1)
    tests = {
        "no-lower-limit": gaps <= tolerance,
        "no-upper-limit": gaps >= -tolerance,
        "tolerance-excluded": abs(gaps) < tolerance,
    }
    found = slips.pick(tests, abs(gaps) <= tolerance)
    forms = {"mask-not-rows": found, "rows-in-a-tuple": np.where(found)}
    return slips.pick(forms, np.flatnonzero(found))


# ---- Predicting the effect of new data

new_data = Question(
    "margin_new_data",
    "Predict the new margin",
    answers={"margin_after_intruder": "smaller", "margin_factor_for_doubled_counts": 2},
    hints=[
        "Does the old solution satisfy the new example's constraint? Can an extra constraint ever "
        "allow a smaller norm?",
        "Doubling every count gives the same picture at a different scale. What happens to the "
        "distances in it?",
    ],
)
new_data.wrong(
    "right-side-is-enough",
    "The correct side is not enough: no example may be inside the margin. So the old solution is "
    "no longer allowed, and it was the only separator with such a large margin.",
    margin_after_intruder="same",
)
new_data.wrong(
    "data-like-weights",
    "Rescaling `w` and `b` does not change any distance, but rescaling the data moves the "
    "examples apart.",
    margin_factor_for_doubled_counts=1,
)
new_data.wrong(
    "norm-for-margin",
    "That is the factor for the norm of `w`. The margin is 1 divided by the norm.",
    margin_factor_for_doubled_counts=0.5,
)


# ---- Quiz items


def small_hyperplane(rng: Generator) -> dict[str, Any]:
    """Return two whole weights and a whole bias, none of which is 0."""
    w = rng.choice(range(1, 6), 2, replace=False) * rng.choice([-1, 1], 2)
    return {"w": w.astype(float), "b": float(rng.integers(2, 9) * rng.choice([-1, 1]))}


@distance.quiz(
    "The distance from a decision boundary",
    question=r"""
    A linear classifier has the score $s(\mathbf{x}) = \mathbf{w} \cdot \mathbf{x} + b$, with
    $\mathbf{w} = ({{ w }})$ and $b = {{ b }}$.

    What is the signed distance of the point $({{ x }})$ from the decision boundary? It is positive
    on the side where the scores are positive.
    """,
    answer="signed_distance(np.array([x]), w, b)[0]",
    working=r"""
    The score is ${{ w[0] }} \times {{ x[0] }} + {{ w[1] }} \times {{ x[1] }} + {{ b }}
    = {{ score = w @ x + b }}$. The norm of $\mathbf{w}$ is
    $\sqrt{{{ w @ w }}} = {{ norm = math.sqrt(w @ w) }}$. The distance is the score divided by the
    norm: ${{ score }} / {{ norm }} = {{ score / norm }}$.
    """,
    catches=["squared-norm", "bias-dropped", "bias-in-the-norm", "sum-for-norm"],
    wrong={
        "w @ x + b": "That is the score, which changes when the weights and the bias are rescaled. "
        "To get a distance, divide it by the norm of the weights."
    },
)
def quiz_distance(rng: Generator) -> dict[str, Any]:
    return small_hyperplane(rng) | {"x": rng.integers(1, 7, 2).astype(float)}


@margin.quiz(
    "The geometric margin",
    question=r"""
    A linear classifier has the score $\mathbf{w} \cdot \mathbf{x} + b$, with
    $\mathbf{w} = ({{ w }})$ and $b = {{ b }}$. This is its whole training set.

    | $x_1$ | $x_2$ | Label |
    |---|---|---|
    {{ rows }}

    What is the geometric margin of the classifier on this set? Give a distance from the decision
    boundary, and not the full width of the margin.
    """,
    answer="geometric_margin(X, y, w, b)",
    working=r"""
    An example's functional margin is its label times its score, which gives
    {{ z = y * (X @ w + b) }}. The geometric margin is the smallest of these, divided by the norm of
    $\mathbf{w}$. The norm is $\sqrt{{{ w @ w }}} = {{ norm = math.sqrt(w @ w) }}$, so the margin is
    ${{ min(z) }} / {{ norm }} = {{ min(z) / norm }}$.
    """,
    catches=["not-divided-by-norm", "mean-margin", "squared-norm", "greatest-margin"],
)
def quiz_margin(rng: Generator) -> dict[str, Any] | None:
    plane, X = small_hyperplane(rng), rng.integers(0, 7, (3, 2)).astype(float)
    scores = X @ plane["w"] + plane["b"]
    if len(set(np.sign(scores))) < 2 or abs(scores).min() < 2 or len(set(abs(scores))) < 3:
        return None
    rows = [[*x, "+1" if score > 0 else "−1"] for x, score in zip(X, scores)]
    return plane | {"X": X, "y": np.sign(scores), "rows": rows}


@canonical.quiz(
    "The width of the margin",
    question=r"""
    A separator has $\mathbf{w} = ({{ w }})$ and $b = {{ b }}$. The smallest functional margin in
    its training set is {{ least }}, and both classes have an example with that functional margin.

    What is the margin width, which is the distance between the two edges of the margin?
    """,
    answer="margin_width(canonical_scale(X, y, w, b)[0])",
    working=r"""
    The width is $2 / \lVert \mathbf{w} \rVert$ only in the canonical scale, where the smallest
    functional margin is 1. So divide $\mathbf{w}$ and $b$ by {{ least }} first. The norm was
    $\sqrt{{{ w @ w }}} = {{ norm = math.sqrt(w @ w) }}$, so the width is
    $2 \times {{ least }} / {{ norm }} = {{ 2 * least / norm }}$.
    """,
    catches=["margin-for-width"],
    wrong={
        "margin_width(w)": "You use the formula for the width with the weights as they are. It "
        "holds only in the canonical scale, where the smallest functional margin is 1.",
        "2 * least / (w @ w)": "You divide by the squared norm. A width is a distance, so it needs "
        "the norm itself.",
        "2 * least": "That is the difference between the scores on the two edges. To get a "
        "distance, divide it by the norm of the weights.",
    },
)
def quiz_width(rng: Generator) -> dict[str, Any]:
    plane, least, y = small_hyperplane(rng), rng.integers(2, 8), np.array([1.0, -1.0])
    w = plane["w"]
    return plane | {"least": least, "X": np.outer(y * least - plane["b"], w / (w @ w)), "y": y}


@new_data.quiz(
    "Which new example changes the solution",
    question=r"""
    A hard-margin SVM has been trained. In the canonical scale, its score is
    $\mathbf{w} \cdot \mathbf{x} + b$, with $\mathbf{w} = ({{ w }})$ and $b = {{ b }}$.

    One of the examples below is added to the training set, and the SVM is trained again. Which
    example, if it is added, changes $\mathbf{w}$ or $b$?
    """,
    answer="options[int(np.argmin(functional_margins(X, y, w, b)))]",
    working="""
    The old solution stays the best if the new example has a functional margin of at least 1. The
    functional margins, label times score, are {{ a = z[0] }}, {{ b = z[1] }}, {{ c = z[2] }} and
    {{ d = z[3] }}. All are on the correct side, but one is inside the margin. It is
    {{ options[np.argmin([a, b, c, d])] }}.
    """,
    catches=[],
    wrong={
        "options[int(np.argmax(z))]": "That example is the farthest from the decision boundary, "
        "and on the correct side. Only examples on or inside the margin affect the solution."
    },
)
def quiz_new_example(rng: Generator) -> dict[str, Any] | None:
    plane = small_hyperplane(rng)
    w, b = plane["w"] / 5, plane["b"] / 2
    points = rng.permutation(np.indices((9, 9)).reshape(2, -1).T).astype(float)
    sizes = abs(points @ w + b)
    inside, outside = points[(sizes > 0.15) & (sizes < 0.85)], points[(sizes > 1.15) & (sizes < 5)]
    if len(inside) < 1 or len(outside) < 3:
        return None
    X = rng.permutation([inside[0], *outside[:3]])
    y, z = np.sign(X @ w + b), abs(X @ w + b).round(1)
    if y.sum() != 0 or len(set(z)) < 4:
        return None
    options = [f"the point ({p:g}, {q:g}), with label {label:+g}" for (p, q), label in zip(X, y)]
    options = [option.replace("-", "−") for option in options]
    return {"w": w, "b": b, "X": X, "y": y, "z": z, "options": options}
