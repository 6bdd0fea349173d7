"""Exercises of lesson 05: slack, the soft-margin objective and subgradient descent."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_matrix, issparse

from autograde.authoring import Case, Exercise, Question, Slips, samples
from autograde.reference import soft_margin
from autograde.reference.margins import Array, Hyperplane
from autograde.reference.soft_margin import Matrix, slack_values, svm_subgradient

Problem = dict[str, Any]  # X, y, w and b

LIBRARY = ["sklearn.svm", "sklearn.linear_model", "sklearn.metrics.hinge_loss"]


def problem(X: Any, y: Any, w: Any, b: float) -> Problem:
    X = X if issparse(X) else np.array(X, float)
    return {"X": X, "y": np.array(y), "w": np.array(w, float), "b": float(b)}


def small_problems() -> list[Problem]:
    """Return problems with exact arithmetic, and with points in every regime and on an edge."""
    return [
        problem([[5], [4], [3], [1]], [1, 1, 1, 1], [0.5], -1),
        problem([[6, 0], [5, 4], [2, 4], [7, 2], [3, 3]], [1, 1, -1, -1, -1], [0.5, -0.25], -1),
        problem([[3, 1], [0, 2]], [1, -1], [2, -1], -0.5),
    ]


def extreme_problems() -> list[Problem]:
    """Return problems with a tiny slack, with a huge one, and with a score of 0."""
    return [
        problem([[0.9999, 0], [2, 1]], [1, 1], [1, 0.5], 0),
        problem([[500, 2]], [-1], [1, 0.5], 0.25),
        problem([[1, 2], [3, 0], [0, 1]], [1, -1, -1], [0, 0], 0),
    ]


def draw_problem(rng: Generator, X: Matrix) -> Problem:
    """Noisy labels for X. Five decimals keep every margin off the hinge's corner."""
    w, b = rng.normal(size=X.shape[1]).round(5), round(rng.uniform(0.2, 0.6), 5)
    y = np.where(X @ w + b >= 0, 1, -1)
    y[:2] *= -1
    return problem(X, y, w, b)


def draw_dense(rng: Generator) -> list[Problem]:
    return [draw_problem(rng, rng.normal(size=shape).round(5)) for shape in [(7, 2), (5, 5)]]


def draw_text(rng: Generator) -> Problem:
    """Snippets as a sparse matrix of their most common words, each word with a random weight."""
    snippets = [samples.words(text) for text in samples.snippets(rng, 9)["text"]]
    common = Counter(word for snippet in snippets for word in snippet).most_common(12)
    counts = np.array([[snippet.count(word) for word, _ in common] for snippet in snippets])
    return draw_problem(rng, csr_matrix(counts * rng.uniform(0.2, 0.7, len(common)).round(5)))


def draw_price(rng: Generator) -> float:
    return round(rng.uniform(1.2, 3), 5)


def kept_sparse(X: Matrix) -> Matrix:
    """The same sparse matrix, but one that refuses to be made dense as a whole."""

    class KeptSparse(csr_matrix):
        def toarray(self, *args: Any, **options: Any) -> Any:
            if self.shape == X.shape:
                raise MemoryError("a whole corpus is too large to make dense")
            return super().toarray(*args, **options)

    return KeptSparse(X)


# ---- Hinge loss and slack

slack = Exercise(
    "slack_values",
    "Hinge loss and slack",
    reference=[soft_margin.hinge_loss, slack_values],
    forbid=LIBRARY,
    hints=[
        "`np.maximum` compares two arrays entry by entry. `np.max` and `max` return only one "
        "value.",
        "An example's slack is the hinge loss of its functional margin. The functional margin is "
        "the label times the score, and the score includes the bias.",
    ],
)
SLACK_CALL = "slack_values(X, y, w, b)"


@slack.fixed("all three regimes", share=1)
def slack_examples() -> list[Case]:
    margins = Case("hinge_loss(margins)", margins=np.array([2.5, 1, 0.25, 0, -2]))
    extremes = Case("hinge_loss(margins)", margins=np.array([0.9999, 1.0001, -500, 500, 0.5, 1]))
    problems = small_problems() + extreme_problems()
    return [margins, extremes, *(Case(SLACK_CALL, **given) for given in problems)]


@slack.random("random points", share=1)
def slack_drawn(rng: Generator) -> list[Case]:
    margins = Case("hinge_loss(margins)", margins=rng.uniform(-2, 3, 8).round(2))
    return [margins, *(Case(SLACK_CALL, **given) for given in draw_dense(rng))]


@slack.random("sparse text", share=1)
def slack_text(rng: Generator) -> list[Case]:
    return [Case(SLACK_CALL, **draw_text(rng))]


@slack.mistake(
    "slack-unclipped",
    "Some of your values are negative. The hinge loss is never negative: if the functional margin "
    "is above 1, the loss is 0.",
    replaces="hinge_loss",
)
def unclipped(margins: Array) -> Array:
    return 1 - margins


@slack.mistake("slack-unclipped", replaces="slack_values")
def unclipped_slack(X: Matrix, y: Array, w: Array, b: float) -> Array:
    return 1 - y * (X @ w + b)


@slack.mistake(
    "hinge-at-zero",
    "Your loss is above 0 only for examples on the wrong side. The hinge loss is above 0 whenever "
    "the functional margin is below 1.",
    replaces="hinge_loss",
)
def perceptron_loss(margins: Array) -> Array:
    return np.maximum(0, -margins)


@slack.mistake(
    "builtin-max",
    "Python's `max` and `if` need single numbers, but `margins` is an array. `np.maximum` "
    "compares entry by entry.",
    replaces="hinge_loss",
)
def builtin_max(margins: Any) -> Any:
    return max(0, 1 - margins)


@slack.mistake(
    "label-ignored",
    "You take the hinge loss of the score, but it needs the functional margin. Multiply the score "
    "by the label first.",
    replaces="slack_values",
)
def hinge_of_score(X: Matrix, y: Array, w: Array, b: float) -> Array:
    return np.maximum(0, 1 - (X @ w + b))


HINGES = {
    "slack-unclipped": "",
    "hinge-at-zero": "",
    "hinge-squared": "You square the loss, as some libraries do. The hinge loss is not squared.",
    "hinge-capped": "Your loss is never above 1. The hinge loss keeps growing as an example moves "
    "further to the wrong side.",
}
TOTALS = {
    "losses-added": "You return the sum of the losses. Return one value for each example.",
    "losses-averaged": "You return the mean of the losses. Return one value for each example.",
}


@slack.family(HINGES, TOTALS, replaces="hinge_loss")
def hinge_slips(slips: Slips, margins: Array) -> Any:
    right = np.maximum(0, 1 - margins)
    ways = {
        "slack-unclipped": 1 - margins,
        "hinge-at-zero": np.maximum(0, -margins),
        "hinge-squared": right**2,
        "hinge-capped": np.minimum(right, 1),
    }
    losses = slips.pick(ways, right)
    return slips.pick({"losses-added": losses.sum(), "losses-averaged": losses.mean()}, losses)


@slack.family(
    {
        "label-ignored": "",
        "label-misses-bias": "You multiply only the dot product by the label. Multiply the whole "
        "score, including the bias.",
        "bias-dropped": "The bias is missing from the score.",
        "bias-sign-flipped": "You subtract the bias, as some books do. In this course it is added.",
    },
    {"slack-unclipped": "", "hinge-at-zero": ""},
    TOTALS,
    replaces="slack_values",
)
def slack_slips(slips: Slips, X: Matrix, y: Array, w: Array, b: float) -> Any:
    biases = {"label-misses-bias": y * b, "bias-dropped": 0, "bias-sign-flipped": -b}
    scores = X @ w + slips.pick(biases, b)
    return hinge_slips(slips, scores if "label-ignored" in slips else y * scores)


# ---- The three regimes

regimes = Exercise(
    "slack_regimes",
    "Repair the count of the regimes",
    reference=[soft_margin.slack_regimes],
    hints=[
        "What is the slack of an example that is exactly on the decision boundary?",
        "Each example is in exactly one regime, so the three counts must add up to the number of "
        "examples.",
    ],
)


def regime_cases(*lists: Any) -> list[Case]:
    return [Case("slack_regimes(slack)", slack=np.array(values, float)) for values in lists]


@regimes.fixed("small examples, and slacks of 0 and 1", share=1)
def regime_examples() -> list[Case]:
    return regime_cases(
        [0, 0, 0, 0.5, 0.75, 3], [0, 1, 1], [0, 0], [0.001, 1.001, 1.5], [0, 1e-9, 2]
    )


@regimes.random("random slacks", share=1)
def regime_drawn(rng: Generator) -> list[Case]:
    shapes = [(0, 0), (0.01, 0.99), (1.01, 3)]
    lists = [
        np.concatenate([rng.uniform(*ends, rng.integers(1, 7)) for ends in shapes]) for _ in "abc"
    ]
    return regime_cases(*(rng.permutation(values).round(2) for values in lists))


@regimes.mistake(
    "as-given",
    "You still count every example with slack as an error. An example that is on the right side, "
    "inside the margin, has slack but is classified correctly.",
)
def any_slack_is_wrong(slack: Array) -> Any:
    return sum(slack == 0), sum((slack > 0) & (slack < 1)), sum(slack > 0)


@regimes.mistake(
    "boundary-misplaced",
    "An example with a slack of exactly 1 is on the decision boundary, and not on the wrong side. "
    "It belongs to the middle count.",
)
def boundary_is_wrong(slack: Array) -> Any:
    return sum(slack == 0), sum((slack > 0) & (slack < 1)), sum(slack >= 1)


@regimes.mistake("boundary-misplaced")
def boundary_is_lost(slack: Array) -> Any:
    return sum(slack == 0), sum((slack > 0) & (slack < 1)), sum(slack > 1)


@regimes.mistake("clear-counted-twice", "Your middle count includes the examples with no slack.")
def middle_includes_zero(slack: Array) -> Any:
    return sum(slack == 0), sum(slack <= 1), sum(slack > 1)


@regimes.family(
    {
        "clear-counted-twice": "",
        "small-slack-as-none": "You count a very small slack as no slack. In this task, the first "
        "count has only the slacks that are exactly 0.",
    },
    {"boundary-misplaced": ""},
    {"proportions-for-counts": "You return proportions. The task asks for numbers of examples."},
)
def regime_slips(slips: Slips, slack: Array) -> Any:
    clear = slack <= (1e-8 if "small-slack-as-none" in slips else 0)
    wrong = slack >= 1 if "boundary-misplaced" in slips else slack > 1
    inside = ~wrong if "clear-counted-twice" in slips else ~wrong & ~clear
    counts = np.sum([clear, inside, wrong], axis=1)
    return counts / len(slack) if "proportions-for-counts" in slips else counts


@regimes.property(
    "Your three counts do not add up to the number of examples, so an example is counted twice or "
    "not at all. Try each of your three conditions on the slacks 0, 0.5, 1 and 2. Exactly one "
    "should be true for each."
)
def each_example_once(result: Any, slack: Array) -> bool:
    return np.shape(result) != (3,) or sum(result) == len(slack)


# ---- The objective

objective = Exercise(
    "svm_objective",
    "The soft-margin objective",
    reference=[soft_margin.svm_objective],
    needs=[slack],
    forbid=LIBRARY,
    hints=[
        "There are two terms. The regularisation term uses only `w`. The loss term uses `C` and "
        "the slacks.",
        "Raise each slack to the power `k` first, and add them up afterwards.",
    ],
)
OBJECTIVE_CALL = "svm_objective(X, y, w, b, C)"
POWER_CALL = "svm_objective(X, y, w, b, C, k=k)"


@objective.fixed("small examples", share=1)
def objective_examples() -> list[Case]:
    cases = [Case(OBJECTIVE_CALL, **given, C=C) for given, C in zip(small_problems(), (1, 4, 0.5))]
    return cases + [Case(OBJECTIVE_CALL, **given, C=200) for given in extreme_problems()]


@objective.random("random points and sparse text", share=2)
def objective_drawn(rng: Generator) -> list[Case]:
    problems = [*draw_dense(rng), draw_text(rng)]
    return [Case(OBJECTIVE_CALL, **given, C=draw_price(rng)) for given in problems]


@objective.random("squared slack", share=1)
def objective_squared(rng: Generator) -> list[Case]:
    cases = [Case(POWER_CALL, **given, C=draw_price(rng), k=2) for given in draw_dense(rng)]
    return [*cases, Case(POWER_CALL, **draw_text(rng), C=draw_price(rng), k=2)]


@objective.mistake(
    "mean-for-sum",
    "You average the slacks, as many books do. This objective uses their sum.",
)
def mean_slack(X: Matrix, y: Array, w: Array, b: float, C: float, k: int = 1) -> Any:
    return w @ w / 2 + C * np.mean(slack_values(X, y, w, b) ** k)


@objective.mistake(
    "c-on-the-wrong-term",
    "C multiplies your regularisation term, as lambda does in the other usual form of the SVM. "
    "Here C is the penalty for slack, so it multiplies the sum of the slacks.",
)
def price_on_norm(X: Matrix, y: Array, w: Array, b: float, C: float, k: int = 1) -> Any:
    return C * (w @ w) / 2 + np.sum(slack_values(X, y, w, b) ** k)


@objective.mistake(
    "bias-regularised",
    "Your regularisation term includes the bias. Leave it out: the bias moves the decision "
    "boundary, but has no effect on the margin's width.",
)
def bias_in_norm(X: Matrix, y: Array, w: Array, b: float, C: float, k: int = 1) -> Any:
    return (w @ w + b * b) / 2 + C * np.sum(slack_values(X, y, w, b) ** k)


@objective.mistake(
    "norm-not-squared", "The first term is half the squared norm, not half the norm."
)
def plain_norm(X: Matrix, y: Array, w: Array, b: float, C: float, k: int = 1) -> Any:
    return np.linalg.norm(w) / 2 + C * np.sum(slack_values(X, y, w, b) ** k)


@objective.mistake(
    "power-of-the-sum",
    "You raise the total slack to the power k. Raise each slack to the power k, and then add them "
    "up.",
)
def power_of_sum(X: Matrix, y: Array, w: Array, b: float, C: float, k: int = 1) -> Any:
    return w @ w / 2 + C * np.sum(slack_values(X, y, w, b)) ** k


NORMS = {
    "half-lost": "Your regularisation term is not divided by 2. Some books leave out that factor, "
    "but this objective has it.",
    "regulariser-dropped": "The regularisation term is missing. Without it, nothing keeps the "
    "weights small.",
    "l1-norm": "Your regularisation term adds up the absolute values of the weights. That is L1 "
    "regularisation, which is also used in practice. This objective has half the squared norm.",
    "norm-not-squared": "Your norm is not squared. The first term is half the squared norm.",
    "bias-regularised": "Your regularisation term includes the bias, as in some libraries. Here "
    "the bias is not regularised.",
}
PRICES = {
    "c-on-the-wrong-term": "C multiplies your regularisation term, as lambda does in the other "
    "usual form of the objective. Here C multiplies the loss.",
    "lambda-form": "You divide the regularisation term by C. That form has the same solution, but "
    "its values are different. Here C multiplies the loss.",
    "price-dropped": "C has no effect on your result. It should multiply the loss.",
}
MEAN = {
    "mean-for-sum": "You average the loss over the examples, as many books do. This objective "
    "uses the sum."
}


def priced(slips: Slips, norm: Any, loss: Any, C: float, examples: int) -> Any:
    """The two terms, or their gradients, joined with any of PRICES and MEAN."""
    weights = {"c-on-the-wrong-term": (C, 1), "lambda-form": (1 / C, 1), "price-dropped": (1, 1)}
    on_norm, on_loss = slips.pick(weights, (1, C))
    return on_norm * norm + on_loss * loss / (examples if "mean-for-sum" in slips else 1)


def norm_term(slips: Slips, w: Array, b: float) -> Any:
    terms = {
        "half-lost": w @ w,
        "regulariser-dropped": 0,
        "l1-norm": abs(w).sum(),
        "norm-not-squared": np.sqrt(w @ w) / 2,
        "bias-regularised": (w @ w + b * b) / 2,
    }
    return slips.pick(terms, w @ w / 2)


@objective.family(NORMS, PRICES, MEAN)
def objective_slips(
    slips: Slips, X: Matrix, y: Array, w: Array, b: float, C: float, k: int = 1
) -> Any:
    return priced(slips, norm_term(slips, w, b), np.sum(slack_values(X, y, w, b) ** k), C, len(y))


@objective.family(
    {id: NORMS[id] for id in ("half-lost", "norm-not-squared")},
    MEAN,
    {
        "power-of-the-sum": "",
        "power-ignored": "`k` has no effect on your result. Raise each slack to the power `k`.",
        "errors-for-slack": "Your loss counts the wrongly classified examples. This objective adds "
        "up their slacks, and those of the examples inside the margin.",
        "slack-unclipped": "Examples outside the margin change your loss. Their slack is 0, and is "
        "never negative.",
        "half-on-both-terms": "You divide the loss term by 2. Only the regularisation term is "
        "divided by 2.",
    },
)
def loss_slips(slips: Slips, X: Matrix, y: Array, w: Array, b: float, C: float, k: int = 1) -> Any:
    slacks = slack_values(X, y, w, b)
    losses = {
        "power-of-the-sum": slacks.sum() ** k,
        "power-ignored": slacks.sum(),
        "errors-for-slack": np.sum(slacks > 1),
        "slack-unclipped": np.sum((1 - y * (X @ w + b)) ** k),
        "half-on-both-terms": np.sum(slacks**k) / 2,
    }
    return priced(slips, norm_term(slips, w, b), slips.pick(losses, np.sum(slacks**k)), C, len(y))


# ---- Given and learned

symbols = Question(
    "svm_symbols",
    "Given or learned",
    answers={"svm_role_of_c": "given", "svm_role_of_slack": "learned", "svm_unknowns": 1201},
    hints=[
        "Look under the word 'min' in the problem with constraints.",
        "There is a weight for each word. How many biases are there, and how many slacks?",
    ],
)
symbols.wrong(
    "c-is-learned",
    "If the solver could choose C, it would make C as small as possible, and there would be no "
    "penalty for slack.",
    svm_role_of_c="learned",
)
symbols.wrong(
    "slack-is-given",
    "An example's slack depends on the weights and the bias, so it cannot be known before "
    "training.",
    svm_role_of_slack="given",
)
symbols.wrong(
    "slacks-not-counted",
    "You count only the weights and the bias. The problem with constraints has more unknown "
    "values.",
    svm_unknowns=1001,
)
symbols.wrong(
    "bias-not-counted",
    "One of the unknown values is neither a weight nor a slack variable.",
    svm_unknowns=1200,
)


# ---- Predicting the effect of C

price = Question(
    "svm_price",
    "Predict the effect of C",
    answers={"svm_objective_at_zero": 600, "svm_c_for_doubled_data": 1.5},
    hints=[
        "With w = 0 and b = 0, every score is 0. What slack does that give each example?",
        "What happens to each of the objective's two terms when every example appears twice?",
    ],
)
price.wrong(
    "zero-is-free",
    "The regularisation term is 0, but the loss term is not. An example with a score of 0 is "
    "inside the margin.",
    svm_objective_at_zero=0,
)
price.wrong("mean-for-sum", "The slacks are added up, not averaged.", svm_objective_at_zero=3)
price.wrong(
    "copies-are-free",
    "Each copy of a document adds its own slack to the loss term, but the regularisation term "
    "does not change.",
    svm_c_for_doubled_data=3,
)
price.wrong(
    "price-reversed",
    "More examples already make the loss term larger. A larger C would increase it even more.",
    svm_c_for_doubled_data=6,
)


# ---- The subgradient

subgradient = Exercise(
    "svm_subgradient",
    "The subgradient",
    reference=[svm_subgradient],
    needs=[objective],
    forbid=LIBRARY,
    hints=[
        "Make a vector with one entry per example: its label if it has slack, and 0 if not.",
        "`X.T @ v` multiplies row i of `X` by `v[i]`, and adds up the rows. It also works for a "
        "sparse `X`.",
        "The regularisation term contributes to the gradient for `w`, but not to the gradient for "
        "`b`.",
    ],
)
GRADIENT_CALL = "svm_subgradient(X, y, w, b, C)"


@subgradient.fixed("points on the edge, and no slack at all", share=1)
def gradient_examples() -> list[Case]:
    cases = [Case(GRADIENT_CALL, **given, C=C) for given, C in zip(small_problems(), (1, 4, 0.5))]
    return cases + [Case(GRADIENT_CALL, **given, C=200) for given in extreme_problems()]


@subgradient.random("random points", share=2, rules=["unchanged"])
def gradient_drawn(rng: Generator) -> list[Case]:
    return [Case(GRADIENT_CALL, **given, C=draw_price(rng)) for given in draw_dense(rng)]


@subgradient.random("text that stays sparse", share=1, rules=["sparse"])
def gradient_text(rng: Generator) -> list[Case]:
    call = "svm_subgradient(kept_sparse(X), y, w, b, C)"
    return [Case(call, **draw_text(rng), C=draw_price(rng), kept_sparse=kept_sparse)]


def pulls(X: Matrix, y: Array, w: Array, b: float, below: float = 1) -> Array:
    return y * (y * (X @ w + b) < below)


@subgradient.mistake(
    "regulariser-dropped",
    "The gradient of the regularisation term is missing. Without it, nothing keeps the weights "
    "small and the margin wide.",
)
def hinge_only(X: Matrix, y: Array, w: Array, b: float, C: float) -> Hyperplane:
    pull = pulls(X, y, w, b)
    return -C * (X.T @ pull), -C * pull.sum()


@subgradient.mistake(
    "bias-regularised",
    "You add `b` to the gradient for the bias. The regularisation term does not include the bias.",
)
def bias_shrinks(X: Matrix, y: Array, w: Array, b: float, C: float) -> Hyperplane:
    pull = pulls(X, y, w, b)
    return w - C * (X.T @ pull), b - C * pull.sum()


@subgradient.mistake(
    "only-errors-pull",
    "Your sums include only the wrongly classified examples. Examples on the right side, inside "
    "the margin, have slack too.",
)
def errors_only(X: Matrix, y: Array, w: Array, b: float, C: float) -> Hyperplane:
    pull = pulls(X, y, w, b, below=0)
    return w - C * (X.T @ pull), -C * pull.sum()


@subgradient.mistake(
    "edge-pulls",
    "You count the examples with a functional margin of exactly 1. That is a valid subgradient "
    "too, but the task asks for the one in which they contribute nothing.",
)
def edge_included(X: Matrix, y: Array, w: Array, b: float, C: float) -> Hyperplane:
    pull = y * (y * (X @ w + b) <= 1)
    return w - C * (X.T @ pull), -C * pull.sum()


@subgradient.mistake(
    "mean-for-sum",
    "You average over the examples, as many books do. This objective is a sum over the examples, "
    "so its gradient is a sum too.",
)
def mean_pull(X: Matrix, y: Array, w: Array, b: float, C: float) -> Hyperplane:
    pull = pulls(X, y, w, b) / len(y)
    return w - C * (X.T @ pull), -C * pull.sum()


@subgradient.mistake(
    "made-dense",
    "You convert `X` to a dense array. For a real corpus, that needs too much memory. `@` works "
    "on sparse matrices.",
)
def dense_first(X: Matrix, y: Array, w: Array, b: float, C: float) -> Hyperplane:
    X = X.toarray() if issparse(X) else X
    pull = pulls(X, y, w, b)
    return w - C * (X.T @ pull), -C * pull.sum()


@subgradient.family(
    {
        "half-lost": "Your gradient of the regularisation term is twice as large as it should be. "
        "Some books do not divide that term by 2, but this objective does.",
        "regulariser-dropped": "",
        "regulariser-for-each": "You add the gradient of the regularisation term once for each "
        "example. The objective has that term only once.",
    },
    PRICES,
    {"mean-for-sum": ""},
    {
        "loss-sign-flipped": "Your gradient of the loss term has the wrong sign. Subtracting it "
        "should increase the functional margins of the examples with slack.",
        "bias-sign-flipped": "Your gradient for the bias has the wrong sign. Some books subtract "
        "the bias in the score, but we add it.",
        "edge-pulls": "",
    },
)
def gradient_slips(slips: Slips, X: Matrix, y: Array, w: Array, b: float, C: float) -> Hyperplane:
    pull = pulls(X, y, w, b, below=1 + 1e-12 * ("edge-pulls" in slips))
    pull = pull if "loss-sign-flipped" in slips else -pull
    times = {"half-lost": 2, "regulariser-dropped": 0, "regulariser-for-each": len(y)}
    norm = w * slips.pick(times, 1)
    on_bias = -pull.sum() if "bias-sign-flipped" in slips else pull.sum()
    return priced(slips, norm, X.T @ pull, C, len(y)), priced(slips, 0, on_bias, C, len(y))


@subgradient.family(
    {
        "only-errors-pull": "",
        "every-example-pulls": "Your sums include every example. An example with no slack adds "
        "nothing to the subgradient.",
        "weighted-by-slack": "You weight each example by its slack. The slope of the hinge loss is "
        "the same for every example that has slack, however much it has.",
        "margin-without-bias": "You leave out the bias when you decide which examples have slack. "
        "The score includes the bias.",
    },
    {
        "bias-regularised": "",
        "bias-without-c": "Your gradient for the bias is not multiplied by C. C multiplies the "
        "whole loss term, so it belongs in both gradients.",
        "bias-gradient-zero": "Your gradient for the bias is always 0. The slacks depend on the "
        "bias, so the examples with slack contribute to it.",
    },
    {"mean-for-sum": ""},
)
def pull_slips(slips: Slips, X: Matrix, y: Array, w: Array, b: float, C: float) -> Hyperplane:
    ways = {
        "only-errors-pull": pulls(X, y, w, b, below=0),
        "every-example-pulls": y,
        "weighted-by-slack": y * slack_values(X, y, w, b),
        "margin-without-bias": pulls(X, y, w, 0),
    }
    pull = slips.pick(ways, pulls(X, y, w, b)) / (len(y) if "mean-for-sum" in slips else 1)
    on_bias = {
        "bias-regularised": b - C * pull.sum(),
        "bias-without-c": -pull.sum(),
        "bias-gradient-zero": 0,
    }
    return w - C * (X.T @ pull), slips.pick(on_bias, -C * pull.sum())


# ---- The trainer

trainer = Exercise(
    "svm_descend",
    "Subgradient descent",
    reference=[soft_margin.svm_descend],
    needs=[subgradient],
    forbid=LIBRARY,
    patience=2,
    hints=[
        "`X.shape` gives the numbers of examples and of words. `len(X)` fails on a sparse matrix.",
        "t runs from 1 to `steps`, both included. Compute the subgradient once in each step, and "
        "use it for both updates.",
    ],
)


def trainer_case(given: Problem, C: float, steps: int) -> Case:
    return Case("svm_descend(X, y, C, steps)", X=given["X"], y=given["y"], C=C, steps=steps)


@trainer.fixed("the first few steps", share=1)
def trainer_examples() -> list[Case]:
    return [trainer_case(small_problems()[1], 0.37, steps) for steps in (1, 2, 3, 120)]


@trainer.random("random points", share=2)
def trainer_drawn(rng: Generator) -> list[Case]:
    return [trainer_case(g, draw_price(rng), steps) for g, steps in zip(draw_dense(rng), (25, 8))]


@trainer.random("sparse text", share=1)
def trainer_text(rng: Generator) -> list[Case]:
    return [trainer_case(draw_text(rng), draw_price(rng), 10)]


def descend(
    gradient: Callable[..., Hyperplane], X: Matrix, y: Array, C: float, rates: Any, damping: float
) -> Hyperplane:
    w, b = np.zeros(X.shape[1]), 0.0
    for rate in rates:
        along_w, along_b = gradient(X, y, w, b, C)
        w, b = w - rate * along_w, b - rate * along_b / damping
    return w, b


@trainer.mistake(
    "uphill", "You add the subgradient, which makes the objective larger. Subtract it."
)
def ascent(X: Matrix, y: Array, C: float, steps: int) -> Hyperplane:
    return descend(svm_subgradient, X, y, C, -1 / np.arange(1, steps + 1), len(y))


@trainer.mistake(
    "one-step-short", "You take one step too few. `range(1, steps)` stops before `steps`."
)
def stops_early(X: Matrix, y: Array, C: float, steps: int) -> Hyperplane:
    return descend(svm_subgradient, X, y, C, 1 / np.arange(1, steps), len(y))


@trainer.mistake(
    "steps-do-not-shrink",
    "Your learning rate is the same in every step. Divide by t, the number of the current step.",
)
def constant_rate(X: Matrix, y: Array, C: float, steps: int) -> Hyperplane:
    return descend(svm_subgradient, X, y, C, [1 / steps] * steps, len(y))


@trainer.mistake(
    "bias-step-too-large",
    "You use the same learning rate for the bias as for the weights. For the bias, also divide by "
    "the number of examples.",
)
def undamped_bias(X: Matrix, y: Array, C: float, steps: int) -> Hyperplane:
    return descend(svm_subgradient, X, y, C, 1 / np.arange(1, steps + 1), 1)


@trainer.mistake(
    "bias-step-multiplied",
    "You multiply the bias's learning rate by the number of examples, but you should divide by "
    "it. Check the brackets: `a / t * N` is not `a / (t * N)`.",
)
def amplified_bias(X: Matrix, y: Array, C: float, steps: int) -> Hyperplane:
    return descend(svm_subgradient, X, y, C, 1 / np.arange(1, steps + 1), 1 / len(y))


@trainer.mistake("len-of-sparse", "A sparse matrix has no `len`. Count its rows with `X.shape[0]`.")
def length_of_matrix(X: Matrix, y: Array, C: float, steps: int) -> Hyperplane:
    return descend(svm_subgradient, X, y, C, 1 / np.arange(1, steps + 1), len(X))


@trainer.family(
    {
        "root-schedule": "Your learning rate is 1 divided by the square root of t, which is "
        "another common choice. This task divides by t itself.",
        "schedule-starts-late": "In your first step, you divide by 2. The task counts t from 1.",
        "pegasos-schedule": "You multiply the learning rate by C, as the Pegasos algorithm does. "
        "Here C is used only inside the subgradient.",
        "steps-do-not-shrink": "",
        "weights-step-too-small": "You divide the learning rate of the weights by the number of "
        "examples. Only the bias's learning rate is divided by it.",
    },
    {"one-step-short": "", "one-step-more": "You take one step too many."},
    {
        "bias-step-multiplied": "",
        "bias-step-too-large": "",
        "bias-not-learned": "Your bias stays at 0. Some algorithms leave out the bias, but this "
        "one updates it.",
    },
)
def trainer_slips(slips: Slips, X: Matrix, y: Array, C: float, steps: int) -> Hyperplane:
    t = np.arange(1, steps + 1 + ("one-step-more" in slips) - ("one-step-short" in slips))
    rates = {
        "root-schedule": t**-0.5,
        "schedule-starts-late": 1 / (t + 1),
        "pegasos-schedule": C / t,
        "steps-do-not-shrink": np.full(len(t), 1 / steps),
        "weights-step-too-small": 1 / t / len(y),
    }
    dampings = {
        "bias-step-too-large": 1,
        "bias-step-multiplied": 1 / len(y),
        "bias-not-learned": np.inf,
    }
    damping = slips.pick(dampings, len(y))
    if "weights-step-too-small" in slips:
        damping /= len(y)
    return descend(svm_subgradient, X, y, C, slips.pick(rates, 1 / t), damping)


@trainer.family(
    {
        "best-step-returned": "You return the weights of the step with the lowest objective, as "
        "some books do. This task asks for the weights after the last step.",
        "steps-averaged": "You return the mean of the weights over all the steps, as some books "
        "do. This task asks for the weights after the last step.",
        "bias-from-new-weights": "You compute the subgradient again after you have changed `w`, "
        "and use that for the bias. Compute it once in each step, and use it for both updates.",
    }
)
def iterate_slips(slips: Slips, X: Matrix, y: Array, C: float, steps: int) -> Any:
    w, b, visited = np.zeros(X.shape[1]), 0.0, []
    for t in range(1, steps + 1):
        along_w, along_b = svm_subgradient(X, y, w, b, C)
        w = w - along_w / t
        if "bias-from-new-weights" in slips:
            along_b = svm_subgradient(X, y, w, b, C)[1]
        b -= along_b / t / len(y)
        visited.append((w, b))
    if "best-step-returned" in slips:
        return min(visited, key=lambda m: soft_margin.svm_objective(X, y, m[0], m[1], C))
    if "steps-averaged" in slips:
        return [np.mean(part, axis=0) for part in zip(*visited)]
    return w, b


@trainer.property(
    "Your weights are already wrong after one step. Start from all zeros. In the first step t is "
    "1, so the learning rate for the weights is exactly 1. Print your starting weights, your "
    "subgradient and your learning rate with `steps=1`."
)
def first_step_of_weights(result: Any, X: Matrix, y: Array, C: float, steps: int) -> bool:
    if steps != 1 or len(result) != 2 or np.shape(result[0]) != X.shape[1:]:
        return True
    return np.allclose(result[0], C * (X[y > 0].sum(axis=0) - X[y < 0].sum(axis=0)))


@trainer.property(
    "Your bias is already wrong after one step. It starts at 0, and its first learning rate is 1 "
    "divided by the number of examples. Print that rate and the bias's subgradient with `steps=1`."
)
def first_step_of_bias(result: Any, y: Array, C: float, steps: int) -> bool:
    if steps != 1 or len(result) != 2 or np.ndim(result[1]):
        return True
    return bool(np.isclose(result[1], C * np.mean(y)))


# ---- Choosing C

choice = Exercise(
    "svm_choose_c",
    "Choosing C",
    reference=[soft_margin.svm_accuracy, soft_margin.svm_choose_c],
    needs=[slack, regimes],
    hints=[
        "Use the model to predict a label for each row. Then find the proportion of the "
        "predictions that agree with `y`.",
        "If several items tie, `max` returns the first of them. So the order of the values of C "
        "decides which one you get.",
    ],
)
ACCURACY_CALL = "svm_accuracy(model, X, y)"
CHOICE_CALL = "svm_choose_c(models, X, y)"


@choice.fixed("ties, and scores of 0", share=1)
def choice_examples() -> list[Case]:
    X, y = np.array([[1.0], [2.0], [3.0], [4.0]]), np.array([-1, -1, 1, 1])
    biases = [
        {0.1: -0.5, 1.0: -2.5, 10.0: -3.5},
        {10.0: -2.5, 0.1: -2.25, 1.0: -2.75},
        {0.1: -2.0, 1.0: -3.0, 10.0: -1.5},
        {5.0: -0.5},
        {10.0: -2.5, 2.0: -2.25},
    ]
    all_wrong = Case(CHOICE_CALL, models={2.0: (-np.ones(1), 2.5)}, X=X, y=y)
    choices = [
        Case(CHOICE_CALL, models={C: (np.ones(1), b) for C, b in each.items()}, X=X, y=y)
        for each in biases
    ]
    # The two accuracies differ by only one row in 301.
    close = Case(
        "svm_choose_c(models, X.repeat(copies, axis=0), y.repeat(copies))",
        models={0.1: (np.ones(1), -1.5), 1.0: (np.ones(1), -2.5)},
        X=X,
        y=y,
        copies=[100, 1, 100, 100],
    )
    return [
        *(Case(ACCURACY_CALL, model=(np.ones(1), b), X=X, y=y) for b in (-2.0, -3.0)),
        Case(ACCURACY_CALL, model=(np.full(1, 1e-9), -2.5e-9), X=X, y=y),
        *choices,
        all_wrong,
        close,
    ]


@choice.random("random models", share=1)
def choice_drawn(rng: Generator) -> list[Case]:
    cases = []
    for given in [*draw_dense(rng), draw_text(rng), draw_text(rng)]:
        prices = rng.permutation([0.01, 0.1, 1.0, 10.0]).tolist()
        rivals = [draw_problem(rng, given["X"]) for _ in prices]
        models = {C: (rival["w"], rival["b"]) for C, rival in zip(prices, rivals)}
        cases.append(Case(CHOICE_CALL, models=models, X=given["X"], y=given["y"]))
    # The last problem is sparse text, and its own hyperplane makes exactly two errors.
    return [*cases, Case(ACCURACY_CALL, model=(given["w"], given["b"]), X=given["X"], y=given["y"])]


def accuracies(models: dict[float, Hyperplane], X: Matrix, y: Array) -> dict[float, float]:
    return {C: np.mean(np.where(X @ w + b >= 0, 1, -1) == y) for C, (w, b) in models.items()}


@choice.mistake(
    "accuracy-not-c",
    "You return the best accuracy. Return the C that gives this accuracy.",
    replaces="svm_choose_c",
)
def best_accuracy(models: dict[float, Hyperplane], X: Matrix, y: Array) -> float:
    return max(accuracies(models, X, y).values())


@choice.mistake(
    "tie-not-to-smallest",
    "When several values of C tie, you do not always return the smallest. Return the smallest, "
    "whatever its position in the dict. It gives the widest margin.",
    replaces="svm_choose_c",
)
def first_of_the_best(models: dict[float, Hyperplane], X: Matrix, y: Array) -> float:
    found = accuracies(models, X, y)
    return max(found, key=lambda C: found[C])


@choice.mistake("tie-not-to-smallest", replaces="svm_choose_c")
def largest_of_the_best(models: dict[float, Hyperplane], X: Matrix, y: Array) -> float:
    return max((accuracy, C) for C, accuracy in accuracies(models, X, y).items())[1]


@choice.mistake(
    "zero-not-positive",
    "Your accuracy is wrong when a score is exactly 0. That score predicts +1, as in lesson 04.",
    replaces="svm_accuracy",
)
def by_sign(model: Hyperplane, X: Matrix, y: Array) -> float:
    return np.mean(np.sign(X @ model[0] + model[1]) == y)


@choice.mistake("zero-not-positive", replaces="svm_accuracy")
def strictly_above(model: Hyperplane, X: Matrix, y: Array) -> float:
    return np.mean(np.where(X @ model[0] + model[1] > 0, 1, -1) == y)


@choice.family(
    {
        "bias-dropped": "The bias is missing from your scores. A model is a pair of the weights "
        "and the bias.",
        "margin-required": "You count an example as correct only if it has no slack. An example "
        "inside the margin is correct too, if it is on the right side.",
        "labels-zero-one": "No negative example counts as correct. This happens when your "
        "predictions are 0 and 1, or False and True. The labels in `y` are -1 and +1.",
    },
    {
        "error-rate": "You count the wrong predictions. Accuracy counts the correct ones.",
    },
    {
        "count-for-proportion": "You return a number of examples. Accuracy is a proportion.",
        "percentage": "You return a percentage. Accuracy is a proportion, from 0 to 1.",
    },
    replaces="svm_accuracy",
)
def accuracy_slips(slips: Slips, model: Hyperplane, X: Matrix, y: Array) -> float:
    scores = X @ model[0] + (0 if "bias-dropped" in slips else model[1])
    ways = {"margin-required": y * scores >= 1, "labels-zero-one": (scores >= 0) == y}
    right = slips.pick(ways, np.where(scores >= 0, 1, -1) == y)
    share = np.mean(~right if "error-rate" in slips else right)
    return share * slips.pick({"count-for-proportion": len(y), "percentage": 100}, 1)


@choice.family(
    {
        "lowest-accuracy": "You choose the C with the lowest accuracy. Choose the one with the "
        "highest.",
        "always-the-smallest": "You always return the smallest C. Compare the accuracies first, "
        "and use the size of C only when they tie.",
        "always-the-largest": "You always return the largest C. This happens when `max` compares "
        "the keys of a dict, or when the best accuracy so far is never updated.",
        "always-the-last": "You always return the last C in the dict. This happens when the best "
        "accuracy so far is never updated.",
    },
    replaces="svm_choose_c",
)
def choice_slips(slips: Slips, models: dict[float, Hyperplane], X: Matrix, y: Array) -> float:
    found = accuracies(models, X, y)
    ways = {
        "lowest-accuracy": min(sorted(found), key=lambda C: found[C]),
        "always-the-smallest": min(found),
        "always-the-largest": max(found),
        "always-the-last": list(found)[-1],
    }
    return slips.pick(ways, max(sorted(found), key=lambda C: found[C]))


@choice.property(
    "In some cases your result is not one of the values of C, which are the keys of `models`. This "
    "happens when you return a model, a pair or a position, or when the starting value of your "
    "search is never replaced. The best accuracy can be 0.",
    of="svm_choose_c",
)
def is_a_value_of_c(result: Any, models: dict[float, Hyperplane]) -> bool:
    return result in list(models)


# ---- Two other objectives

others = Exercise(
    "logistic_objective",
    "Two other objectives",
    reference=[soft_margin.logistic_objective, soft_margin.generative_objective],
    forbid=[*LIBRARY, "sklearn.metrics.log_loss", "sklearn.naive_bayes"],
    hints=[
        "1 is exp(0), so `np.logaddexp(0, a)` is ln(1 + exp(a)).",
        "`X @ np.log(word_probs).T` has a row for each document and a column for each class. "
        "Each document needs only the column of its own class.",
        "The class with label -1 is at index 0. If you use -1 itself as an index, you get the "
        "last entry.",
    ],
)
LOGISTIC_CALL = "logistic_objective(X, y, w, b, C)"
GENERATIVE_CALL = "generative_objective(X, y, priors, word_probs)"


@others.fixed("small examples, and a huge error", share=1)
def other_examples() -> list[Case]:
    given = small_problems()[1]
    priors, word_probs = np.array([0.6, 0.4]), np.array([[0.3, 0.7], [0.8, 0.2]])
    # The probability of the first document underflows, and each `y` has only one class.
    lengthy: Problem = {"X": np.array([[900.0, 600.0], [1.0, 0.0]]), "priors": priors}
    barely_smoothed = np.array([[0.3, 0.7], [1e-12, 1 - 1e-12]])
    return [
        Case(LOGISTIC_CALL, **given, C=2),
        Case(LOGISTIC_CALL, **problem([[1000]], [-1], [1], 0), C=1),
        Case(LOGISTIC_CALL, **problem([[1000], [-1]], [1, 1], [1], 0), C=1),
        Case(GENERATIVE_CALL, X=given["X"], y=given["y"], priors=priors, word_probs=word_probs),
        Case(GENERATIVE_CALL, **lengthy, y=np.array([-1, -1]), word_probs=word_probs),
        Case(GENERATIVE_CALL, **lengthy, y=np.array([1, 1]), word_probs=barely_smoothed),
    ]


@others.random("logistic regression", share=1)
def logistic_drawn(rng: Generator) -> list[Case]:
    problems = [*draw_dense(rng), draw_text(rng)]
    return [Case(LOGISTIC_CALL, **given, C=draw_price(rng)) for given in problems]


@others.random("Naive Bayes", share=1)
def generative_drawn(rng: Generator) -> list[Case]:
    return [
        Case(
            GENERATIVE_CALL,
            X=X,
            y=rng.permutation(np.resize([1, -1], X.shape[0])),
            priors=rng.dirichlet([3, 3]),
            word_probs=rng.dirichlet([3] * X.shape[1], size=2),
        )
        for X in (rng.integers(4, size=(5, 3)).astype(float), draw_text(rng)["X"])
    ]


@others.mistake(
    "exp-overflows",
    "For a very negative functional margin, your loss is infinite, but the true value is finite. "
    "An intermediate result, such as an exponential, is too large or too small for a float. "
    "`np.logaddexp` avoids this.",
    replaces="logistic_objective",
)
def overflows(X: Matrix, y: Array, w: Array, b: float, C: float) -> float:
    return w @ w / 2 + C * np.log(1 + np.exp(-y * (X @ w + b))).sum()


@others.mistake(
    "margin-sign-lost",
    "Your loss increases with the functional margin, so correct predictions get the largest loss. "
    "Check the sign of the exponent.",
    replaces="logistic_objective",
)
def punishes_right(X: Matrix, y: Array, w: Array, b: float, C: float) -> float:
    return w @ w / 2 + C * np.logaddexp(0, y * (X @ w + b)).sum()


@others.mistake(
    "prior-dropped",
    "The prior is missing. Each document contributes the log probability of its class, as well as "
    "that of its words.",
    replaces="generative_objective",
)
def words_only(X: Matrix, y: Array, priors: Array, word_probs: Array) -> float:
    return -(X @ np.log(word_probs).T)[np.arange(len(y)), (y + 1) // 2].sum()


@others.mistake(
    "label-as-index",
    "You treat every document as positive. As an index, -1 selects the last row, which is the "
    "same row that 1 selects.",
    replaces="generative_objective",
)
def indexed_by_label(X: Matrix, y: Array, priors: Array, word_probs: Array) -> float:
    return -(X @ np.log(word_probs).T + np.log(priors))[np.arange(len(y)), y].sum()


@others.mistake(
    "array-not-number",
    "The value is right, but it is inside an array. A row of a `csr_matrix` is still a matrix, so "
    "its product with a vector is an array with one number. Return the number itself.",
    replaces="generative_objective",
)
def row_by_row(X: Matrix, y: Array, priors: Array, word_probs: Array) -> Any:
    classes = enumerate((y + 1) // 2)
    return -sum(np.log(priors[c]) + X[i] @ np.log(word_probs[c]) for i, c in classes)


@others.family(
    {id: NORMS[id] for id in ("half-lost", "regulariser-dropped", "bias-regularised")},
    PRICES,
    MEAN,
    {
        "log-base-two": "You use logarithms to base 2, as some books do. This task uses natural "
        "logarithms."
    },
    replaces="logistic_objective",
)
def logistic_slips(slips: Slips, X: Matrix, y: Array, w: Array, b: float, C: float) -> float:
    loss = np.logaddexp(0, -y * (X @ w + b)).sum() / (np.log(2) if "log-base-two" in slips else 1)
    return priced(slips, norm_term(slips, w, b), loss, C, len(y))


@others.family(
    {
        "label-ignored": "Your loss uses the score, but it needs the functional margin. Multiply "
        "the score by the label first.",
        "label-misses-bias": "You multiply only the dot product by the label. Multiply the whole "
        "score, including the bias.",
        "bias-dropped": "The bias is missing from the score.",
        "margin-sign-lost": "",
    },
    {"half-lost": ""},
    MEAN,
    replaces="logistic_objective",
)
def exponent_slips(slips: Slips, X: Matrix, y: Array, w: Array, b: float, C: float) -> float:
    ways = {
        "label-ignored": X @ w + b,
        "label-misses-bias": y * (X @ w) + b,
        "bias-dropped": y * (X @ w),
        "margin-sign-lost": -y * (X @ w + b),
    }
    loss = np.logaddexp(0, -slips.pick(ways, y * (X @ w + b))).sum()
    return priced(slips, norm_term(slips, w, b), loss, C, len(y))


@others.property(
    "For an example that is very far on the wrong side, your loss is too small. The loss should "
    "keep growing with the distance. This happens when you clip the margins or the probabilities, "
    "or add a tiny number inside the logarithm. `np.logaddexp` needs neither.",
    of="logistic_objective",
)
def loss_is_not_capped(result: float, X: Matrix, y: Array) -> bool:
    """Test the case whose only example is negative, and has a score of 1000."""
    return X.shape != (1, 1) or y[0] > 0 or not 1 < result < X[0, 0]


@others.family(
    {
        "label-as-index": "",
        "classes-swapped": "You score each document with the other class. The label -1 is at index "
        "0, and the label +1 is at index 1.",
        "both-classes-added": "You add up the log probabilities of both classes. Each document "
        "contributes only that of its own class.",
    },
    {
        "prior-dropped": "",
        "repeats-ignored": "You use each word of a document once. Multiply its log probability by "
        "its count.",
    },
    {
        "sign-lost": "The minus sign is missing. The objective is the negative of the log "
        "probability."
    },
    MEAN,
    replaces="generative_objective",
)
def generative_slips(slips: Slips, X: Matrix, y: Array, priors: Array, word_probs: Array) -> float:
    scores = (X > 0 if "repeats-ignored" in slips else X) @ np.log(word_probs).T
    if "prior-dropped" not in slips:
        scores += np.log(priors)
    columns = slips.pick({"label-as-index": y, "classes-swapped": (1 - y) // 2}, (y + 1) // 2)
    used = scores if "both-classes-added" in slips else scores[np.arange(len(y)), columns]
    total = used.sum() / (len(y) if "mean-for-sum" in slips else 1)
    return total if "sign-lost" in slips else -total


# ---- Quiz items


def three_examples(rng: Generator) -> dict[str, Any] | None:
    """Return a model, and examples beyond its margin, inside it and on the wrong side."""
    w = rng.choice(range(2, 10), 2, replace=False) * rng.permutation([-1, 1]) / 10
    b = rng.integers(2, 10) * rng.choice([-1, 1]) / 10
    points = rng.integers(1, 6, (40, 2)).astype(float)
    labels = rng.choice([-1.0, 1.0], 40)
    z = (labels * (points @ w + b)).round(1)
    kinds = [z > 1.15, (z > 0.15) & (z < 0.85), z < -0.15]
    if not all(kind.any() for kind in kinds):
        return None
    chosen = rng.permutation([kind.argmax() for kind in kinds])
    X, y = points[chosen], labels[chosen]
    if len(set(y)) < 2 or len(np.unique(X, axis=0)) < 3:
        return None
    rows = [[*x, "+1" if label > 0 else "−1"] for x, label in zip(X, y)]
    return {"w": w, "b": b, "X": X, "y": y, "z": z[chosen], "rows": rows}


@slack.quiz(
    "The total slack",
    question=r"""
    A soft-margin SVM has the score $\mathbf{w} \cdot \mathbf{x} + b$, with
    $\mathbf{w} = ({{ w }})$ and $b = {{ b }}$.

    | $x_1$ | $x_2$ | Label |
    |---|---|---|
    {{ rows }}

    What is the sum of the slacks of these three examples?
    """,
    answer="hinge_loss(y * (X @ w + b)).sum()",
    working=r"""
    An example's functional margin $z$ is its label times its score, which gives {{ z }}. Its slack
    is $\max(0, 1 - z)$, which gives {{ slacks = np.maximum(0, 1 - z) }}. Their sum is
    {{ sum(slacks) }}.
    """,
    catches=["slack-unclipped", "hinge-at-zero"],
    wrong={
        "hinge_loss(X @ w + b).sum()": "You take the hinge loss of the score, but it needs the "
        "functional margin. Multiply the score by the label first.",
        "1 - min(z)": "You count only the example on the wrong side. An example on the correct "
        "side has slack too, if it is inside the margin.",
    },
)
def quiz_slack(rng: Generator) -> dict[str, Any] | None:
    return three_examples(rng)


@objective.quiz(
    "The soft-margin objective",
    question=r"""
    A soft-margin SVM has $\mathbf{w} = ({{ w }})$, $b = {{ b }}$ and $C = {{ C }}$. Its four
    training examples have the functional margins {{ z }}.

    What is the value of the objective function,
    $\frac{1}{2} \lVert \mathbf{w} \rVert^2 + C \sum_i \xi_i$?
    """,
    answer="svm_objective(X, np.ones(4), w, b, C, 1)",
    working=r"""
    A functional margin $z$ gives a slack of $\max(0, 1 - z)$, so the slacks are
    {{ slacks = np.maximum(0, 1 - z) }}. The objective is
    $\frac{1}{2} \times {{ w @ w }} + {{ C }} \times {{ sum(slacks) }}
    = {{ w @ w / 2 + C * sum(slacks) }}$.
    """,
    catches=[
        "mean-for-sum",
        "c-on-the-wrong-term",
        "half-lost",
        "norm-not-squared",
        "bias-regularised",
        "price-dropped",
    ],
)
def quiz_objective(rng: Generator) -> dict[str, Any]:
    w = rng.choice([-3.0, -2.0, -1.0, 1.0, 2.0, 3.0, 4.0], 2, replace=False)
    b, C = rng.choice([-3.0, -2.0, 2.0, 3.0]), rng.choice([0.5, 2, 3, 4, 5])
    z = rng.permutation(rng.integers([-15, 1, 11, 11], [0, 10, 20, 35])) / 10
    return {"w": w, "b": b, "C": C, "z": z, "X": np.outer(z - b, w / (w @ w))}


@price.quiz(
    "How C changes the margin",
    question="""
    Four soft-margin SVMs are trained on the same data, with the values {{ values }} for $C$. The
    table gives {{ measure }} of each model. The models are not in order of $C$.

    | Model 1 | Model 2 | Model 3 | Model 4 |
    |---|---|---|---|
    {{ [found] }}

    Which model was trained with $C = {{ values[rank] }}$?
    """,
    answer="options[by_c[rank]]",
    working="""
    A larger $C$ makes slack more expensive. So the SVM has less total slack, and pays for that with
    larger weights, which give a narrower margin. In order of rising $C$, the models are therefore
    {{ [number + 1 for number in by_c] }}. The one with $C = {{ values[rank] }}$ is
    {{ options[by_c[rank]] }}.
    """,
    wrong={
        "options[by_c[3 - rank]]": "You have the effect of C the wrong way round. C multiplies the "
        "slack, so a larger C means less regularisation."
    },
)
def quiz_effect_of_c(rng: Generator) -> dict[str, Any]:
    values = sorted(rng.choice([0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30], 4, replace=False))
    measure = rng.choice(["the margin width", "the norm of the weights", "the total slack"])
    found = rng.permutation(rng.integers([4, 12, 25, 45], [10, 22, 40, 90]))
    # Only the norm grows with C.
    by_c = np.argsort(found if "norm" in measure else -found)
    return {
        "options": [f"Model {number}" for number in (1, 2, 3, 4)],
        "values": values,
        "measure": measure,
        "found": list(found if "slack" in measure else found / 10),
        "by_c": by_c,
        "rank": rng.integers(4),
    }


@subgradient.quiz(
    "One step of subgradient descent",
    question=r"""
    A soft-margin SVM minimises $\frac{1}{2} \lVert \mathbf{w} \rVert^2 + C \sum_i \xi_i$, with
    $C = {{ C }}$. Currently, $\mathbf{w} = ({{ w }})$ and $b = {{ b }}$. This is the whole
    training set, with each example's current functional margin.

    | $x_1$ | $x_2$ | Label | Functional margin |
    |---|---|---|---|
    {{ [[*row, margin] for row, margin in zip(rows, z)] }}

    What is the first weight, $w_1$, after one step of subgradient descent on the whole training
    set, with a learning rate of {{ rate }}?
    """,
    answer="w[0] - rate * svm_subgradient(X, y, w, b, C)[0][0]",
    working=r"""
    Only the examples with a functional margin below 1 have slack. For those, the label times $x_1$
    is {{ pulls = (y * X[:, 0])[z < 1] }}. The subgradient for $w_1$ is $w_1$ minus $C$ times their
    sum: ${{ w[0] }} - {{ C }} \times {{ sum(pulls) }} = {{ slope = w[0] - C * sum(pulls) }}$. The
    new weight is ${{ w[0] }} - {{ rate }} \times {{ slope }} = {{ w[0] - rate * slope }}$.
    """,
    catches=["only-errors-pull", "regulariser-dropped", "loss-sign-flipped", "price-dropped"],
    wrong={
        "w[0] + rate * svm_subgradient(X, y, w, b, C)[0][0]": "You add the subgradient, which "
        "makes the objective larger. Subtract it.",
        "w[0] - rate * (w[0] - C * y @ X[:, 0])": "You use all three examples. An example with a "
        "functional margin above 1 has no slack, and adds nothing to the subgradient.",
    },
)
def quiz_step(rng: Generator) -> dict[str, Any] | None:
    values = three_examples(rng)
    if values is None:
        return None
    return values | {"C": rng.choice([2, 3, 4]), "rate": rng.choice([0.1, 0.2])}
