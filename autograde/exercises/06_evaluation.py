"""Exercises of lesson 06: evaluating a classifier."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.random import Generator

from autograde.authoring import Case, Exercise, Question, Slips, samples
from autograde.reference import evaluation
from autograde.reference.evaluation import Evaluate, Folds, Table

LIBRARY = [
    "sklearn.metrics",
    "sklearn.model_selection",
    "scipy.stats.ttest_ind",
    "scipy.stats.ttest_ind_from_stats",
    "scipy.stats.ttest_rel",
    "scipy.stats.ttest_1samp",
]
SHY_TABLE = [[1, 99], [0, 1000]]


def flags(text: str) -> list[bool]:
    return [mark == "+" for mark in text]


def draw_table(rng: Generator, scale: int = 10) -> list[list[int]]:
    """Four different counts, so that no two cells can be mistaken for each other."""
    return (1 + rng.choice(4 * scale, (2, 2), replace=False)).tolist()


def quotient(top: float, bottom: float) -> float:
    return top / bottom if bottom else 0.0


def rates(table: Any) -> tuple[float, float]:
    (tp, fn), (fp, _) = table
    return quotient(tp, tp + fp), quotient(tp, tp + fn)


def harmonic(p: float, r: float) -> float:
    return quotient(2 * p * r, p + r)


# ---- The confusion matrix

confusion = Exercise(
    "confusion_table",
    "The confusion matrix",
    reference=[
        evaluation.confusion_table,
        evaluation.confusion_accuracy,
        evaluation.confusion_error,
    ],
    forbid=LIBRARY,
    hints=[
        "`zip(actual, predicted)` gives a pair for each example, and there are four kinds of pair.",
        "The first row holds the examples that really are positive. The first column holds those "
        "that were predicted positive.",
        "The correct predictions are on the diagonal, and the errors are in the other two cells. "
        "Both measures are proportions of the total of all four cells.",
    ],
)
TABLE_CALL = "confusion_table(actual, predicted)"


@confusion.fixed("short lists, some with empty cells", share=1)
def confusion_examples() -> list[Case]:
    pairs = [("++-", "+--"), ("+++-------", "+--+++----"), ("--", "--"), ("++", "++"), ("-", "+")]
    return [Case(TABLE_CALL, actual=flags(a), predicted=flags(p)) for a, p in pairs]


@confusion.random("one-word classifiers of Reuters stories", share=1)
def confusion_real_text(rng: Generator) -> list[Case]:
    cases = []
    for topic, term in [("grain", "wheat"), ("crude", "said")]:
        texts, actual = samples.stories(rng, topic, inside=12, outside=28)
        predicted = [term in samples.words(text) for text in texts]
        cases.append(Case(TABLE_CALL, actual=actual, predicted=predicted))
    return cases


@confusion.random("accuracy and error", share=1)
def confusion_shares(rng: Generator) -> list[Case]:
    return [
        Case(call, table=table)
        for table in (SHY_TABLE, draw_table(rng), draw_table(rng, 100), [[0, 3], [0, 7]])
        for call in ("confusion_accuracy(table)", "confusion_error(table)")
    ]


@confusion.mistake(
    "matrix-transposed",
    "The matrix is transposed, so the false negatives and the false positives have changed places. "
    "A row is an actual class, and a column is a predicted class.",
    replaces="confusion_table",
)
def transposed(actual: list[bool], predicted: list[bool]) -> Table:
    pairs = Counter(zip(actual, predicted))
    return [[pairs[a, p] for a in (True, False)] for p in (True, False)]


@confusion.mistake(
    "negatives-first",
    "You put the negative class first, as scikit-learn does. Here the positive class comes first, "
    "in both the rows and the columns.",
    replaces="confusion_table",
)
def negatives_first(actual: list[bool], predicted: list[bool]) -> Table:
    pairs = Counter(zip(actual, predicted))
    return [[pairs[a, p] for p in (False, True)] for a in (False, True)]


@confusion.mistake(
    "true-negatives-left-out",
    "Your accuracy counts only the true positives. The true negatives are correct predictions too.",
    replaces="confusion_accuracy",
)
def hits_only(table: Table) -> float:
    return table[0][0] / np.sum(table)


@confusion.mistake(
    "error-is-a-count",
    "That is the number of errors. The error rate is the proportion of all the examples that are "
    "errors.",
    replaces="confusion_error",
)
def error_count(table: Table) -> float:
    return table[0][1] + table[1][0]


@confusion.family(
    {
        "negatives-first": "",
        "correct-ones-first": "Your first row has the correct predictions, and your second row has "
        "the errors. A row is an actual class, and a column is a predicted class.",
        "second-row-reversed": "The two cells of your second row are swapped. In both rows, the "
        "first column is for the examples that are predicted positive.",
    },
    {"matrix-transposed": ""},
    replaces="confusion_table",
)
def table_slips(slips: Slips, actual: list[bool], predicted: list[bool]) -> Table:
    (tp, fn), (fp, tn) = evaluation.confusion_table(actual, predicted)
    if "matrix-transposed" in slips:
        fn, fp = fp, fn
    layouts = {
        "negatives-first": [[tn, fp], [fn, tp]],
        "correct-ones-first": [[tp, tn], [fp, fn]],
        "second-row-reversed": [[tp, fn], [tn, fp]],
    }
    return slips.pick(layouts, [[tp, fn], [fp, tn]])


@confusion.property(
    "Your table lacks a row or a column. This happens when it is built from only the values that "
    "occur, as `pd.crosstab` does. It must always have two rows and two columns, with 0 in an "
    "empty cell.",
    of="confusion_table",
)
def has_every_cell(result: Any) -> bool:
    return np.shape(result) not in [(1, 1), (1, 2), (2, 1)]


@confusion.property(
    "The four cells should add up to the number of examples, and yours don't.", of="confusion_table"
)
def counts_each_once(result: Table, actual: list[bool]) -> bool:
    return np.sum(result) == len(actual)


# ---- Precision, recall and F1

measures = Exercise(
    "precision_recall_f1",
    "Precision, recall and F1",
    reference=[evaluation.precision, evaluation.recall, evaluation.f1],
    forbid=LIBRARY,
    hints=[
        "Name the four cells first. The top row is TP and FN, and the bottom row FP and TN.",
        "Precision divides by the number of predicted positives, which is the sum of a column. "
        "Recall divides by the number of actual positives, which is the sum of a row.",
        "Each of the three measures has a denominator that can be 0. Test for that before you "
        "divide.",
    ],
)


def measure_cases(names: list[str], tables: list[Any]) -> list[Case]:
    return [Case(f"{name}(table)", table=table) for name in names for table in tables]


@measures.random("precision and recall", share=1)
def rates_drawn(rng: Generator) -> list[Case]:
    return measure_cases(["precision", "recall"], [SHY_TABLE, draw_table(rng), draw_table(rng)])


@measures.random("F1", share=1)
def f1_drawn(rng: Generator) -> list[Case]:
    return measure_cases(
        ["f1"], [SHY_TABLE, draw_table(rng), draw_table(rng, 100), [[1, 2], [5000, 9]]]
    )


@measures.fixed("no positive prediction, no positive, or nothing right", share=1)
def measure_zeros() -> list[Case]:
    tables = [
        [[0, 3], [0, 7]],
        [[0, 0], [2, 5]],
        [[0, 0], [0, 4]],
        [[0, 1], [2, 3]],
        [[1, 0], [0, 0]],
    ]
    return measure_cases(["precision", "recall", "f1"], tables)


@measures.mistake(
    "precision-along-the-row",
    "Your `precision` computes the recall. Precision divides by the number of predicted positives, "
    "so it needs the false positives, in the bottom left cell.",
    replaces="precision",
)
def precision_is_recall(table: Table) -> float:
    return rates(table)[1]


@measures.mistake(
    "recall-down-the-column",
    "Your `recall` computes the precision. Recall divides by the number of actual positives, so it "
    "needs the false negatives, in the top right cell.",
    replaces="recall",
)
def recall_is_precision(table: Table) -> float:
    return rates(table)[0]


@measures.mistake(
    "arithmetic-mean",
    "You take the ordinary mean of precision and recall, which can be large even if one of them is "
    "near 0. F1 is their harmonic mean.",
    replaces="f1",
)
def arithmetic_mean(table: Table) -> float:
    return sum(rates(table)) / 2


@measures.mistake(
    "factor-two-lost",
    "Your F1 is half of what it should be. If precision and recall are equal, F1 must have that "
    "same value.",
    replaces="f1",
)
def half_f1(table: Table) -> float:
    return harmonic(*rates(table)) / 2


@measures.mistake(
    "zero-over-zero",
    "You divide 0 by 0. A classifier may never predict positive, and a test set may have no "
    "positives. If a denominator is 0, the task defines the measure as 0.",
    replaces="precision",
)
def unguarded_precision(table: Table) -> float:
    return table[0][0] / (table[0][0] + table[1][0])


@measures.mistake("zero-over-zero", replaces="recall")
def unguarded_recall(table: Table) -> float:
    return table[0][0] / sum(table[0])


@measures.mistake("zero-over-zero", replaces="f1")
def unguarded_harmonic_mean(table: Table) -> float:
    p, r = rates(table)
    return 2 * p * r / (p + r)


@measures.mistake("zero-over-zero", replaces="f1")
def unguarded_counts(table: Table) -> float:
    (tp, fn), (fp, _) = table
    return 2 * tp / (2 * tp + fp + fn)


# With NumPy's numbers, the same slip gives NaN in place of an error.


@measures.mistake("zero-over-zero", replaces="precision")
def nan_precision(table: Table) -> float:
    return table[0][0] / np.sum(table, axis=0)[0]


@measures.mistake("zero-over-zero", replaces="recall")
def nan_recall(table: Table) -> float:
    return table[0][0] / np.sum(table[0])


@measures.mistake("zero-over-zero", replaces="f1")
def nan_harmonic_mean(table: Table) -> float:
    p, r = np.array(rates(table))
    return 2 * p * r / (p + r)


@measures.mistake("zero-over-zero", replaces="f1")
def nan_counts(table: Table) -> float:
    (tp, fn), (fp, _) = np.array(table)
    return 2 * tp / (2 * tp + fp + fn)


EMPTY = {
    "empty-gives-one": "When a denominator is 0, you return 1, as some books do. This task defines "
    "the measure as 0."
}
CELLS = {
    "negatives-first": "You read the table as scikit-learn writes it, with the negative class "
    "first. Here the true positives are in the top left cell."
}


def add_rate_slips(name: str, swapped: str) -> None:
    """Declare the slips that precision and recall share. `swapped` computes the other one."""

    @measures.family({swapped: ""}, CELLS, EMPTY, replaces=name)
    def rate_slips(slips: Slips, table: Table) -> float:
        (tp, fn), (fp, _) = np.flip(table) if "negatives-first" in slips else table
        total = tp + (fp if (name == "precision") != (swapped in slips) else fn)
        return tp / total if total else float("empty-gives-one" in slips)


add_rate_slips("precision", "precision-along-the-row")
add_rate_slips("recall", "recall-down-the-column")


# ---- Predicting the effect of a rarer class

rarer = Question(
    "precision_when_rare",
    "Predict the effect of a rarer topic",
    answers={"precision_on_the_feed": 0.4, "recall_on_the_feed": 0.9},
    hints=[
        "Imagine 1,000 stories of the feed. How many are positive, and how many negative?",
        "Use the two percentages to find how many stories of each class are predicted positive. "
        "Then fill in the confusion matrix.",
    ],
)
rarer.wrong(
    "precision-is-fixed",
    "That was the precision on the test set, where half of the stories are positive. The feed has "
    "many more negatives for each positive, and each negative can become a false positive.",
    precision_on_the_feed=0.86,
)
rarer.wrong(
    "precision-from-negatives",
    "That is the proportion of the negatives that are predicted negative. Precision is a "
    "proportion of the stories that are predicted positive.",
    precision_on_the_feed=0.85,
)
rarer.wrong(
    "recall-out-of-everything",
    "You divided the true positives by the number of all the stories. Recall divides by the number "
    "of positive stories.",
    recall_on_the_feed=0.09,
)


# ---- The precision-recall curve

curve = Exercise(
    "precision_recall_points",
    "The precision-recall curve",
    reference=[evaluation.precision_recall_points],
    needs=[confusion, measures],
    forbid=LIBRARY,
    hints=[
        "The thresholds are the different scores. Use each one once, from the highest to the "
        "lowest.",
        "A threshold turns the scores into a list of predictions. Your earlier functions can then "
        "compute the confusion matrix, the precision and the recall.",
    ],
)
POINTS_CALL = "precision_recall_points(actual, scores)"


def draw_ranking(rng: Generator, positives: int, size: int) -> dict[str, Any]:
    """Scores of both signs, all different, that tend to be higher for the positives."""
    actual = rng.permutation(size) < positives
    ranks = (actual + rng.normal(size=size)).argsort().argsort()
    return {"actual": actual.tolist(), "scores": ((ranks - 0.75 * size) / 8).tolist()}


@curve.fixed("short rankings", share=1)
def curve_examples() -> list[Case]:
    rankings = [("+-+", [0.9, 0.4, -0.2]), ("+--+", [-1.0, 2.0, -3.0, 0.0]), ("+", [0.5])]
    # Two thresholds that give the same point, and scores that are very large or very close.
    rankings += [("--+", [900.0, 800.0, -700.0]), ("+-+", [0.999998, 0.999997, 0.999999])]
    return [Case(POINTS_CALL, actual=flags(actual), scores=scores) for actual, scores in rankings]


@curve.random("random rankings", share=1)
def curve_drawn(rng: Generator) -> list[Case]:
    return [Case(POINTS_CALL, **draw_ranking(rng, *shape)) for shape in [(3, 8), (5, 16)]]


@curve.random("tied scores", share=1)
def curve_ties(rng: Generator) -> list[Case]:
    scores = (rng.integers(-3, 3, size=14) / 2).tolist()
    return [
        Case(POINTS_CALL, actual=flags("+-+-"), scores=[0.7, 0.2, 0.2, -0.5]),
        Case(POINTS_CALL, actual=(rng.permutation(14) < 5).tolist(), scores=scores),
    ]


def point_of(actual: list[bool], flagged: Any) -> tuple[float, float]:
    hits = np.sum(np.logical_and(actual, flagged))
    return quotient(hits, np.sum(flagged)), hits / sum(actual)


@curve.mistake(
    "threshold-excluded",
    "You predict positive only for scores above the threshold. A score that equals the threshold "
    "is predicted positive too.",
)
def strictly_above(actual: list[bool], scores: list[float]) -> Any:
    return [point_of(actual, np.array(scores) > t) for t in sorted(set(scores), reverse=True)]


@curve.mistake(
    "ties-split",
    "You give a point for each example. A threshold cannot separate equal scores, so each "
    "different score gives only one point.",
)
def point_per_example(actual: list[bool], scores: list[float]) -> Any:
    hits = np.cumsum(np.array(actual)[np.argsort(np.negative(scores), kind="stable")])
    return [(hit / rank, hit / sum(actual)) for rank, hit in enumerate(hits, 1)]


@curve.mistake("ties-split")
def repeated_thresholds(actual: list[bool], scores: list[float]) -> Any:
    return [point_of(actual, np.array(scores) >= t) for t in sorted(scores, reverse=True)]


@curve.mistake(
    "lowest-threshold-first",
    "The points are in reverse order. Begin with the highest threshold, which gives the fewest "
    "predicted positives.",
)
def lowest_first(actual: list[bool], scores: list[float]) -> Any:
    return [point_of(actual, np.array(scores) >= t) for t in sorted(set(scores))]


@curve.mistake(
    "pair-reversed", "Your pairs are (recall, precision). The task asks for precision first."
)
def recall_first(actual: list[bool], scores: list[float]) -> Any:
    thresholds = sorted(set(scores), reverse=True)
    return [point_of(actual, np.array(scores) >= t)[::-1] for t in thresholds]


@curve.family(
    {"ties-split": "", "threshold-excluded": ""},
    {
        "starting-point-added": "You add a point with a recall of 0, as scikit-learn and many "
        "plots do. Here each point belongs to one of the scores.",
        "precision-interpolated": "You replace each precision by the best precision at the same or "
        "a higher recall. Books on information retrieval call that the interpolated curve. This "
        "task asks for the curve without interpolation.",
        "stops-at-full-recall": "You stop once every positive is found, as some programs do. Here "
        "every different score gives a point.",
    },
    {"lowest-threshold-first": ""},
    {
        "pair-reversed": "",
        "two-lists": "You return a list of precisions and a list of recalls, as scikit-learn does. "
        "Return one list of (precision, recall) pairs.",
    },
)
def curve_slips(slips: Slips, actual: list[bool], scores: list[float]) -> Any:
    points = strictly_above(actual, scores)
    if "threshold-excluded" not in slips:
        thresholds = sorted(set(scores), reverse=True)
        points = [point_of(actual, np.array(scores) >= t) for t in thresholds]
    points = point_per_example(actual, scores) if "ties-split" in slips else points
    if "precision-interpolated" in slips:
        points = [(max(p for p, _ in points[i:]), r) for i, (_, r) in enumerate(points)]
    if "stops-at-full-recall" in slips:
        points = points[: sum(r < 1 for _, r in points) + 1]
    points = [(1, 0)] * ("starting-point-added" in slips) + points
    points = points[::-1] if "lowest-threshold-first" in slips else points
    if "two-lists" in slips:
        return list(zip(*points))
    return [point[::-1] for point in points] if "pair-reversed" in slips else points


@curve.property(
    "Your result should be one list of (precision, recall) pairs, and it has another form. Do not "
    "return separate lists, and do not include the thresholds."
)
def points_are_pairs(result: Any) -> bool:
    return all(isinstance(point, list) and len(point) == 2 for point in result)


@curve.property(
    "When some scores are equal, you give a point for each example. A threshold cannot separate "
    "equal scores, so each different score gives only one point."
)
def ties_give_one_point(result: list[Any], scores: list[float]) -> bool:
    return len(set(scores)) == len(scores) or len(result) != len(scores)


@curve.property(
    "There should be exactly one point for each different score, and you return another number of "
    "points. Print your thresholds: they should be the different scores themselves, with none "
    "added and none left out."
)
def one_point_for_each_score(result: list[Any], scores: list[float]) -> bool:
    return len(result) == len(set(scores))


@curve.property(
    "Your last point should have a recall of 1, because the lowest threshold predicts positive for "
    "every example, and it does not. Check the order of your thresholds, that a score equal to the "
    "threshold counts as positive, and that the recall comes second in each pair."
)
def ends_at_full_recall(result: list[Any]) -> bool:
    return bool(np.isclose(result[-1][1], 1))


# ---- The break-even point

break_even = Exercise(
    "break_even_point",
    "The break-even point",
    reference=[evaluation.break_even_point],
    needs=[curve],
    forbid=LIBRARY,
    hints=[
        "Count the positives. Predict positive for that number of examples.",
        "Sort the examples by score, highest first, and keep each label with its score. What "
        "proportion of the predicted positives really are positive?",
    ],
)
BREAK_EVEN_CALL = "break_even_point(actual, scores)"


@break_even.fixed("short rankings, from the best to the worst", share=1)
def break_even_examples() -> list[Case]:
    scores = [0.5, -1.0, 2.0, -0.25, -0.5]
    labels = ["+-+--", "+--+-", "-+--+", "++-+-", "--+--", "+++++", "++--+"]
    tied = Case(BREAK_EVEN_CALL, actual=flags("+-+--+"), scores=[2.0, 2.0, 1.0, 0.0, 0.0, 0.0])
    return [
        *(Case(BREAK_EVEN_CALL, actual=flags(actual), scores=scores) for actual in labels),
        tied,
        Case(BREAK_EVEN_CALL, actual=flags("-+-+"), scores=[800.0, 700.0, 900.0, -600.0]),
        Case(BREAK_EVEN_CALL, actual=flags("+-+-"), scores=[1e-9, 3e-9, 4e-9, 2e-9]),
    ]


@break_even.random("random rankings", share=1)
def break_even_drawn(rng: Generator) -> list[Case]:
    shapes = [(4, 10), (7, 15), (9, 24), (13, 30)]
    return [Case(BREAK_EVEN_CALL, **draw_ranking(rng, *shape)) for shape in shapes]


@break_even.mistake(
    "lowest-scores-flagged",
    "You predict positive for the examples with the lowest scores. Use the highest scores. By "
    "default, Python and NumPy sort from low to high.",
)
def lowest_scores(actual: list[bool], scores: list[float]) -> float:
    return np.array(actual)[np.argsort(scores)[: sum(actual)]].mean()


@break_even.mistake(
    "threshold-left-at-zero",
    "That is the precision at a threshold of 0. For the break-even point, choose the threshold so "
    "that the number of predicted positives equals the number of actual positives.",
)
def at_zero(actual: list[bool], scores: list[float]) -> float:
    return point_of(actual, np.array(scores) >= 0)[0]


@break_even.mistake(
    "one-too-many",
    "You predict positive for one example too many. Precision and recall have the same denominator "
    "only when the number of predicted positives equals the number of actual positives.",
)
def one_too_many(actual: list[bool], scores: list[float]) -> float:
    return np.array(actual)[np.argsort(scores)[::-1][: sum(actual) + 1]].mean()


@break_even.mistake(
    "crossing-at-zero",
    "You search the curve for equal precision and recall, and stop where both are 0 because no "
    "positive has been found yet. Use the number of predicted positives to find the right point.",
)
def first_crossing(actual: list[bool], scores: list[float]) -> float:
    points = [point_of(actual, np.array(scores) >= t) for t in sorted(scores, reverse=True)]
    return min(points, key=lambda point: abs(point[0] - point[1]))[0]


@break_even.family(
    {
        "best-f1": "You return the best F1 over all thresholds, which is a different measure. At "
        "the break-even point, the number of predicted positives equals the number of actual "
        "positives.",
        "average-precision": "That is the average precision, another summary of a ranking. The "
        "break-even point uses only one threshold.",
    }
)
def summary_slips(slips: Slips, actual: list[bool], scores: list[float]) -> float:
    points = point_per_example(actual, scores)
    if "best-f1" in slips:
        return max(harmonic(*point_of(actual, np.array(scores) >= t)) for t in scores)
    if "average-precision" in slips:
        steps = [point_of(actual, np.array(scores) >= t) for t in sorted(set(scores))[::-1]]
        return np.diff([0, *(r for _, r in steps)]) @ [p for p, _ in steps]
    return points[sum(actual) - 1][0]


@break_even.family(
    {
        "best-of-the-smaller": "You search the curve for the point where the smaller of precision "
        "and recall is greatest. They need not be equal there. At the break-even point, the number "
        "of predicted positives equals the number of actual positives.",
        "one-too-few": "You predict positive for one example too few. The number of predicted "
        "positives should equal the number of actual positives.",
        "cut-at-last-positive": "You predict positive down to the last positive example in the "
        "ranking. Stop when the number of predicted positives equals the number of actual "
        "positives.",
        "not-sorted": "You take the first examples of the list, whatever their scores. Take those "
        "with the highest scores, and keep each label with its score.",
    }
)
def cutoff_slips(slips: Slips, actual: list[bool], scores: list[float]) -> float:
    if "best-of-the-smaller" in slips:
        points = [point_of(actual, np.array(scores) >= t) for t in sorted(scores, reverse=True)]
        return max(points, key=min)[0]
    ranked = np.array(actual)
    if "not-sorted" not in slips:
        ranked = ranked[np.argsort(np.negative(scores), kind="stable")]
    sizes = {"one-too-few": sum(actual) - 1, "cut-at-last-positive": np.flatnonzero(ranked)[-1] + 1}
    size = int(slips.pick(sizes, sum(actual)))
    return quotient(ranked[:size].sum(), size)


@break_even.property(
    "One of your results cannot be a recall, because it is not a whole number of examples divided "
    "by the number of positives. At the break-even point, precision and recall are the same "
    "number. Print how many examples you predict positive: it should equal the number of actual "
    "positives."
)
def is_a_recall(result: float, actual: list[bool]) -> bool:
    found = result * sum(actual)
    # A number that is nearly whole comes from rounding, which is explained in another way.
    return not 0 <= result <= 1 or abs(found - round(found)) < 0.07


# ---- Macro and micro averages

averages = Exercise(
    "f1_averages",
    "Repair the two averages",
    reference=[evaluation.f1_averages],
    needs=[measures],
    forbid=LIBRARY,
    hints=[
        "For the macro-average, which step comes first: computing F1, or taking the mean?",
        "The micro-average is not a mean of F1 values. How many times does it need to call `f1`, "
        "and on which table?",
    ],
)
AVERAGES_CALL = "f1_averages(tables)"


@averages.fixed("two or three topics, one of them never found", share=1)
def averages_examples() -> list[Case]:
    lists = [
        [[[1, 3], [0, 6]], [[2, 0], [6, 2]]],
        [[[90, 10], [10, 890]], [[1, 9], [0, 990]]],
        [[[8, 1], [3, 8]], [[0, 2], [0, 18]], [[3, 4], [1, 12]]],
        [[[3, 1], [2, 4]]],
        [[[0, 0], [0, 10]], [[3, 1], [2, 4]]],
        [[[3, 1], [2, 4]], [[3, 1], [2, 4]], [[1, 4], [0, 5]]],
        [[[0, 2], [1, 7]], [[0, 3], [0, 7]]],
    ]
    return [Case(AVERAGES_CALL, tables=tables) for tables in lists]


@averages.random("topics of unequal size", share=1)
def averages_drawn(rng: Generator) -> list[Case]:
    return [
        Case(AVERAGES_CALL, tables=[draw_table(rng, scale) for scale in scales])
        for scales in ([2, 30], [50, 3, 10], [2, 5, 100, 20])
    ]


def topic_f1s(tables: list[Table]) -> list[float]:
    return [harmonic(*rates(table)) for table in tables]


def pooled_f1(tables: list[Table]) -> float:
    return harmonic(*rates(np.sum(tables, axis=0)))


def f1_of_means(tables: list[Table]) -> float:
    return harmonic(*np.mean([rates(table) for table in tables], axis=0))


def weighted_f1(tables: list[Table]) -> Any:
    return np.average(topic_f1s(tables), weights=[sum(table[0]) for table in tables])


@averages.mistake(
    "as-given",
    "Both of the draft's bugs are still there. Compare each of its averages with the definition. "
    "What is averaged or added, and at which step?",
)
def both_faults(tables: list[Table]) -> tuple[float, float]:
    return f1_of_means(tables), weighted_f1(tables)


@averages.mistake(
    "macro-from-averaged-rates",
    "The micro-average is right. The macro-average still computes one F1 from the mean precision "
    "and the mean recall. That can be high even when every topic has a low F1.",
)
def macro_from_means(tables: list[Table]) -> tuple[float, float]:
    return f1_of_means(tables), pooled_f1(tables)


@averages.mistake(
    "micro-as-weighted-mean",
    "The macro-average is right. The micro-average is still a weighted mean of the topics' F1 "
    "values. It should add up their counts before any division.",
)
def micro_as_weighted(tables: list[Table]) -> tuple[float, float]:
    return float(np.mean(topic_f1s(tables))), weighted_f1(tables)


@averages.mistake(
    "averages-swapped",
    "The two averages are swapped. Return the macro-average (the mean over the topics) first, and "
    "the micro-average (from the total counts) second.",
)
def micro_first(tables: list[Table]) -> tuple[float, float]:
    return pooled_f1(tables), float(np.mean(topic_f1s(tables)))


@averages.family(
    {
        "macro-from-averaged-rates": "Your macro-average is one F1, computed from the mean "
        "precision and the mean recall. Some books define it in that way. Here it is the mean of "
        "the topics' F1 values.",
        "zeros-left-out": "Your macro-average leaves out the topics whose F1 is 0. Include every "
        "topic in the mean.",
        "macro-weighted": "Your macro-average weights each topic by its number of positives, as "
        "scikit-learn's weighted average does. Here every topic has the same weight.",
    },
    {
        "micro-as-accuracy": "Your micro-average is the accuracy of the sum of the tables. Compute "
        "the F1 of that sum instead. F1 does not use the true negatives.",
        "micro-as-plain-mean": "Your micro-average is a mean of the topics' F1 values. It should "
        "add up their counts before any division.",
        "micro-from-last-topic": "Your micro-average uses only the last topic. This happens when a "
        "loop replaces the counts instead of adding to them.",
    },
    {"averages-swapped": ""},
)
def average_slips(slips: Slips, tables: list[Table]) -> tuple[float, float]:
    each, pooled = topic_f1s(tables), np.sum(tables, axis=0)
    macros = {
        "macro-from-averaged-rates": f1_of_means(tables),
        "zeros-left-out": quotient(sum(each), int(np.count_nonzero(each))),
        "macro-weighted": weighted_f1(tables),
    }
    macro = slips.pick(macros, np.mean(each))
    micros = {
        "micro-as-accuracy": pooled.trace() / pooled.sum(),
        "micro-as-plain-mean": np.mean(each),
        "micro-from-last-topic": each[-1],
    }
    micro = slips.pick(micros, pooled_f1(tables))
    return (micro, macro) if "averages-swapped" in slips else (macro, micro)


# ---- Shuffled folds
#
# Folds are judged by their properties, so any source of randomness will do. Every group that
# judges a property has cases so large that meeting it by luck, or missing it by luck, is less
# likely than one in a billion.


def is_flat(result: Any) -> bool:
    return isinstance(result, list) and {type(item) for item in result} == {int}


def partition_facts(result: Any, n: int) -> dict[str, Any]:
    if is_flat(result):
        return {"each fold is a list or array": False}
    used = [index for fold in result for index in fold]
    return {
        "number of folds": len(result),
        "each fold is a list or array": True,
        "every index is the integer position of an example": all(
            type(i) is int and 0 <= i < n for i in used
        ),
        "no index is repeated": len(set(used)) == len(used),
        "every example is in a fold": set(range(n)) <= set(used),
    }


def size_facts(result: Any, n: int) -> dict[str, Any]:
    facts = partition_facts(result, n)
    if not is_flat(result):
        sizes = [len(fold) for fold in result]
        facts["the sizes of the folds differ by at most 1"] = max(sizes) - min(sizes) <= 1
    return facts


def mixing_facts(result: Any, runs: list[list[int]]) -> dict[str, Any]:
    """Unshuffled, nearly every index shares a fold with the next of its run (if the run was cut)
    or with the k-th next (if it was dealt). Shuffled, about one in k does."""
    facts = partition_facts(result, sum(map(len, runs)))
    if not is_flat(result):
        home = {index: number for number, fold in enumerate(result) for index in fold}
        together = [
            np.mean([home.get(a) == home.get(b) for a, b in zip(run, run[step:])])
            for run in runs
            for step in (1, len(result))
        ]
        facts["a shuffle decides which examples are in the same fold"] = max(together) < 0.65
    return facts


FLAT = (
    "You return one flat list of numbers, such as the fold number of each example. Return a list "
    "of `k` folds. Each fold is a list or array of the indices of its examples."
)

shuffled = Exercise(
    "shuffled_folds",
    "Shuffled folds",
    reference=[evaluation.shuffled_folds],
    forbid=LIBRARY,
    hints=[
        "Shuffle all the indices once, and then divide them among the folds.",
        "Give the first shuffled index to the first fold, the second to the second fold, and so "
        "on. After `k` indices, start again at the first fold. Continue until no index is left.",
    ],
)
FOLDS_CALL = "shuffled_folds(n, k, seed)"


def draw_seed(rng: Generator) -> int:
    return int(rng.integers(1000))


@shuffled.fixed("equal folds, a remainder, and one example per fold", share=1)
def fold_examples() -> list[Case]:
    shapes = [(23, 7), (40, 8), (15, 15), (100, 10), (99, 20)]
    return [Case(FOLDS_CALL, n=n, k=k, seed=0, view=size_facts) for n, k in shapes]


@shuffled.random("random sizes with a remainder", share=1)
def fold_sizes(rng: Generator) -> list[Case]:
    shapes = [(k * int(rng.integers(8, 15)) + int(rng.integers(2, k)), k) for k in (6, 9, 12)]
    return [Case(FOLDS_CALL, n=n, k=k, seed=draw_seed(rng), view=size_facts) for n, k in shapes]


@shuffled.random("the examples are shuffled", share=1, rules=["seeded"])
def fold_mixing(rng: Generator) -> list[Case]:
    n, seed = 5 * int(rng.integers(24, 32)), draw_seed(rng)
    facts = {"runs": [list(range(n))]}
    # A test such as `if seed` takes a seed of 0 for no seed.
    return [
        Case(FOLDS_CALL, n=n, k=5, seed=each, view=mixing_facts, facts=facts) for each in (seed, 0)
    ]


@shuffled.mistake(
    "no-shuffle",
    "The folds follow the order of the data. Shuffle all the indices before you divide them among "
    "the folds. Shuffling inside a fold does not change which examples it has.",
)
def in_order(n: int, k: int, seed: int) -> Any:
    return np.array_split(np.arange(n), k)


@shuffled.mistake("no-shuffle")
def dealt_in_order(n: int, k: int, seed: int) -> Any:
    return [list(range(start, n, k)) for start in range(k)]


@shuffled.mistake(
    "remainder-dropped",
    "When n is not a multiple of k, the remaining examples are in no fold, so they are never "
    "tested. Give one extra example to some of the folds.",
)
def drops_remainder(n: int, k: int, seed: int) -> Any:
    return np.random.default_rng(seed).permutation(n)[: n - n % k].reshape(k, -1)


@shuffled.mistake(
    "folds-overlap",
    "Some examples are in two folds, and others are in none. This happens when each fold is a "
    "separate random sample. Shuffle once, and divide that one list among the folds.",
)
def drawn_afresh(n: int, k: int, seed: int) -> Any:
    rng = np.random.default_rng(seed)
    return [rng.choice(n, n // k, replace=False) for _ in range(k)]


@shuffled.mistake(
    "remainder-in-one-fold",
    "When n is not a multiple of k, your folds' sizes differ by more than 1. This happens when one "
    "fold is much larger or smaller than the rest. Give each remaining example to a different "
    "fold.",
)
def long_last_fold(n: int, k: int, seed: int) -> Any:
    return np.split(np.random.default_rng(seed).permutation(n), n // k * np.arange(1, k))


@shuffled.mistake("remainder-in-one-fold")
def short_last_fold(n: int, k: int, seed: int) -> Any:
    return np.split(np.random.default_rng(seed).permutation(n), -(-n // k) * np.arange(1, k))


@shuffled.mistake(
    "sizes-left-to-chance",
    "The folds' sizes differ even when n is a multiple of k. This happens when you choose a random "
    "fold for each example. The order should be random, but the sizes should not.",
)
def each_picks_a_fold(n: int, k: int, seed: int) -> Any:
    picks = np.random.default_rng(seed).integers(k, size=n)
    return [np.flatnonzero(picks == fold) for fold in range(k)]


@shuffled.mistake("fold-numbers", FLAT)
def fold_of_each(n: int, k: int, seed: int) -> Any:
    return np.random.default_rng(seed).permutation(n) % k


# ---- Stratified folds

stratified = Exercise(
    "stratified_folds",
    "Stratified folds",
    reference=[evaluation.stratified_folds],
    needs=[shuffled],
    forbid=LIBRARY,
    hints=[
        "Collect the indices of each class in a list of its own, and shuffle each list.",
        "Divide each class in turn among the same `k` folds. A fold must hold positions in "
        "`labels`, not positions in the class's own list.",
    ],
)
STRATA_CALL = "stratified_folds(labels, k, seed)"


def members_of(labels: list[Any]) -> list[list[int]]:
    return [[i for i, y in enumerate(labels) if y == label] for label in dict.fromkeys(labels)]


def strata_facts(result: Any, labels: list[Any]) -> dict[str, Any]:
    facts = partition_facts(result, len(labels))
    if not is_flat(result):
        classes = members_of(labels)
        counts = [[len(set(fold) & set(members)) for fold in result] for members in classes]
        even = all(max(row) - min(row) <= 1 for row in counts)
        facts["every class is spread evenly over the folds"] = even
    return facts


def draw_labels(rng: Generator, counts: dict[Any, int]) -> list[Any]:
    return rng.permutation(list(Counter(counts).elements())).tolist()


@stratified.fixed("every example is in one fold", share=1)
def strata_partition() -> list[Case]:
    shapes: list[tuple[list[Any], int]] = [
        (list("aaaaabbb"), 2),
        ([False, True, False] * 5, 4),
        (list("abacab") * 11, 7),
        (list("aaaabaaacaa"), 2),
    ]
    return [
        Case(
            STRATA_CALL, labels=labels, k=k, seed=0, view=partition_facts, facts={"n": len(labels)}
        )
        for labels, k in shapes
    ]


@stratified.random("every class is spread evenly, however rare", share=3)
def strata_even(rng: Generator) -> list[Case]:
    shapes: list[tuple[dict[Any, int], int]] = [
        ({True: 20, False: 63}, 10),
        ({"a": 32, "b": 26, "c": 16, "d": 3}, 8),
        ({"x": 36, "y": 27, "z": 18, "w": 13}, 6),
        ({f"topic {number}": 12 for number in range(6, 12)}, 6),
    ]
    return [
        Case(STRATA_CALL, labels=draw_labels(rng, c), k=k, seed=draw_seed(rng), view=strata_facts)
        for c, k in shapes
    ]


@stratified.random("each class is shuffled", share=1, rules=["seeded"])
def strata_mixing(rng: Generator) -> list[Case]:
    labels = ["a"] * 5 * int(rng.integers(10, 14)) + ["b"] * 70
    facts = {"runs": members_of(labels)}
    return [
        Case(STRATA_CALL, labels=labels, k=5, seed=seed, view=mixing_facts, facts=facts)
        for seed in (draw_seed(rng), 0)
    ]


def merged(parts: list[Any]) -> list[Any]:
    """One fold from the first part of every class, one from the second, and so on."""
    return [np.concatenate(pieces) for pieces in zip(*parts)]


@stratified.mistake(
    "not-stratified",
    "Every example is in one fold, but some class is spread unevenly over the folds. Divide each "
    "class among the folds separately, and use its examples' positions in `labels`.",
)
def ignores_labels(labels: list[Any], k: int, seed: int) -> Any:
    return np.array_split(np.random.default_rng(seed).permutation(len(labels)), k)


@stratified.mistake(
    "no-shuffle",
    "In at least one class, the folds follow the order of the data. Shuffle each class's indices "
    "before you divide them among the folds.",
)
def classes_in_order(labels: list[Any], k: int, seed: int) -> Any:
    return merged([np.array_split(members, k) for members in members_of(labels)])


@stratified.mistake(
    "remainder-dropped",
    "Some examples are in no fold. This can happen when the size of a class is not a multiple of "
    "k. Every example must be in a fold, even if its class has fewer than k examples.",
)
def drops_class_remainders(labels: list[Any], k: int, seed: int) -> Any:
    rng = np.random.default_rng(seed)
    orders = [rng.permutation(members) for members in members_of(labels)]
    return merged([np.split(order[: len(order) // k * k], k) for order in orders])


@stratified.mistake(
    "positions-within-class",
    "Some indices are repeated and others missing. Are they positions in each class's own list? "
    "They must be positions in `labels`.",
)
def class_positions(labels: list[Any], k: int, seed: int) -> Any:
    rng = np.random.default_rng(seed)
    return merged([np.array_split(rng.permutation(len(m)), k) for m in members_of(labels)])


@stratified.mistake(
    "only-true-and-false",
    "Your folds are right when the labels are True and False. When the labels are strings, some "
    "class is spread unevenly. One cause is a test such as `if label`, which is true for every "
    "non-empty string. Make a separate group for each different label.",
)
def by_truth(labels: list[Any], k: int, seed: int) -> Any:
    rng = np.random.default_rng(seed)
    groups = members_of([bool(label) for label in labels])
    order = np.concatenate([rng.permutation(members) for members in groups])
    return [order[start::k] for start in range(k)]


@stratified.mistake("fold-numbers", FLAT)
def fold_of_each_label(labels: list[Any], k: int, seed: int) -> Any:
    return np.random.default_rng(seed).permutation(len(labels)) % k


# ---- Cross-validation

validation = Exercise(
    "cross_validation",
    "Cross-validate, and choose",
    reference=[evaluation.cross_scores, evaluation.cross_choice],
    forbid=LIBRARY,
    hints=[
        "In each round, one fold is the test set. Join all the others into one flat list.",
        "Build a new training list in each round, and do not change `folds`.",
        "`cross_choice` returns a key of the dict. `max` takes a `key=` function that says what "
        "to compare.",
    ],
)
SCORES_CALL = "cross_scores(evaluate, folds)"


def index_sums(train: list[int], test: list[int]) -> float:
    """Its score shows what it was given: the sum of i + 1 over the training indices, plus a
    thousandth of that sum over the test indices."""
    train = list(train)
    if any(np.ndim(i) for i in train):
        raise TypeError("`train` is a list of folds. Join them into one flat list of indices.")
    return sum(int(i) + 1 for i in train) + sum(int(i) + 1 for i in test) / 1000


def mean_of_choice(result: Any, results: dict[float, list[float]]) -> dict[str, Any]:
    """Tied candidates are equally right, so the choice is judged by its mean."""
    is_a_candidate = "the result is one of the candidates"
    if isinstance(result, list) or result not in results:
        return {is_a_candidate: False}
    return {is_a_candidate: True, "mean score of that candidate": float(np.mean(results[result]))}


@validation.random("each fold is tested once", share=1)
def rounds_drawn(rng: Generator) -> list[Case]:
    drawn = [[f.tolist() for f in np.array_split(rng.permutation(n), n // 3)] for n in (10, 17)]
    lists = [[[0, 2], [1]], [[2], [0], [1]], *drawn, [[index] for index in range(12)]]
    return [Case(SCORES_CALL, evaluate=index_sums, folds=folds) for folds in lists]


@validation.random("examples outside the folds stay unused", share=1)
def rounds_with_gaps(rng: Generator) -> list[Case]:
    lists = [[[4, 1], [3], [6]], rng.permutation(20)[:12].reshape(4, 3).tolist()]
    return [Case(SCORES_CALL, evaluate=index_sums, folds=folds) for folds in lists]


@validation.random("choosing a parameter", share=1)
def choices(rng: Generator) -> list[Case]:
    tables: list[Any] = [
        {0.1: [0.9, 0.5, 0.4], 1: [0.6, 0.8, 0.7], 10: [0.65, 0.62, 0.72]},
        {1: [0.5, 0.75], 2: [0.75, 0.5], 3: [0.5, 0.5]},
        {5: [0.0, 0.0]},
        {0: [-3.0, -2.0], 4: [-1.5, -6.0]},
        {1: [0.9, 0.802], 2: [0.9, 0.806], 3: [0.9, 0.804]},
    ]
    for _ in range(3):
        tables.append(dict(zip([0.01, 0.1, 1, 10], (rng.integers(50, 96, (4, 5)) / 100).tolist())))
    return [Case("cross_choice(results)", results=table, view=mean_of_choice) for table in tables]


@validation.mistake(
    "test-fold-in-training",
    "The test fold is among the training examples, so the classifier is tested on examples that it "
    "was trained on. Train on the other folds only.",
    replaces="cross_scores",
)
def trains_on_all(evaluate: Evaluate, folds: Folds) -> list[float]:
    return [evaluate([i for fold in folds for i in fold], test) for test in folds]


@validation.mistake(
    "roles-swapped",
    "You train on one fold and test on the rest. Test on one fold and train on the rest. "
    "`evaluate` takes the training indices first.",
    replaces="cross_scores",
)
def trains_on_one(evaluate: Evaluate, folds: Folds) -> list[float]:
    return [evaluate(one, [i for fold in folds if fold != one for i in fold]) for one in folds]


@validation.mistake(
    "indices-outside-the-folds",
    "Your training list is a range of indices with the test fold removed. But an index that is in "
    "no fold may belong to a final test set. Take the training indices from the other folds.",
    replaces="cross_scores",
)
def up_to_the_count(evaluate: Evaluate, folds: Folds) -> list[float]:
    n = sum(map(len, folds))
    return [evaluate([i for i in range(n) if i not in test], test) for test in folds]


@validation.mistake("indices-outside-the-folds", replaces="cross_scores")
def up_to_the_greatest(evaluate: Evaluate, folds: Folds) -> list[float]:
    n = max(map(max, folds)) + 1
    return [evaluate([i for i in range(n) if i not in test], test) for test in folds]


@validation.mistake(
    "chosen-by-one-fold",
    "Your choice depends on only one fold: the best fold, or the first fold (Python compares lists "
    "by their first items). One fold's score can be high by chance. Compare the means.",
    replaces="cross_choice",
)
def best_single_fold(results: dict[float, list[float]]) -> float:
    return max(results, key=lambda value: max(results[value]))


@validation.mistake("chosen-by-one-fold", replaces="cross_choice")
def best_first_fold(results: dict[float, list[float]]) -> float:
    return max(results, key=lambda value: results[value])


@validation.mistake(
    "score-not-candidate",
    "Your result is not one of the candidates. It may be the best mean score. Return the key of "
    "`results` that has that mean.",
    replaces="cross_choice",
)
def best_mean(results: dict[float, list[float]]) -> float:
    return max(sum(scores) / len(scores) for scores in results.values())


@validation.family(
    {
        "test-fold-in-training": "",
        "training-not-reset": "Your training list keeps the indices of the earlier rounds. Start a "
        "new, empty list in each round.",
        "later-folds-only": "You train only on the folds after the test fold. Use the folds before "
        "it too.",
        "earlier-folds-only": "You train only on the folds before the test fold. Use the folds "
        "after it too.",
        "one-training-fold": "You train on only one of the other folds. This happens when a loop "
        "replaces the training list instead of adding to it.",
    },
    {"roles-swapped": ""},
    {
        "mean-returned": "You return the mean of the scores. Return a list with the score of each "
        "fold."
    },
    replaces="cross_scores",
)
def round_slips(slips: Slips, evaluate: Evaluate, folds: Folds) -> Any:
    scores, so_far = [], []
    for number, test in enumerate(folds):
        others = [*folds[:number], *folds[number + 1 :]]
        so_far += others
        ways = {
            "test-fold-in-training": folds,
            "training-not-reset": so_far,
            "later-folds-only": others[number:],
            "earlier-folds-only": others[:number],
            "one-training-fold": others[-1:],
        }
        train = [index for fold in slips.pick(ways, others) for index in fold]
        scores.append(evaluate(test, train) if "roles-swapped" in slips else evaluate(train, test))
    return np.mean(scores) if "mean-returned" in slips else scores


@validation.family(
    {
        "lowest-mean": "You choose the candidate with the lowest mean. These are scores, not "
        "errors, so choose the highest.",
        "always-the-last": "Your choices have the same means as always choosing the last or the "
        "largest candidate. This happens when `max` compares the keys of the dict, or when the "
        "best mean so far is never updated.",
    },
    replaces="cross_choice",
)
def choice_slips(slips: Slips, results: dict[float, list[float]]) -> float:
    ranked = sorted(results, key=lambda value: np.mean(results[value]))
    return slips.pick({"lowest-mean": ranked[0], "always-the-last": list(results)[-1]}, ranked[-1])


@validation.property(
    "In some cases your result is not one of the candidates, which are the keys of `results`. This "
    "happens when you return a pair or a position, or when the starting value of your search is "
    "never replaced. A mean score can be 0 or negative.",
    of="cross_choice",
)
def is_a_key(result: Any, results: dict[float, list[float]]) -> bool:
    return result in list(results)


@validation.property(
    "Another candidate has a higher mean score than the one that you choose. For the case shown, "
    "print the number that you compare for each candidate: it should be the mean of all its "
    "scores, without rounding. If it is, check how you keep the best one. A mean can be negative.",
    of="cross_choice",
)
def no_better_candidate(result: float, results: dict[float, list[float]]) -> bool:
    return all(np.mean(results[result]) > np.mean(other) - 1e-9 for other in results.values())


# ---- Comparing two classifiers

comparison = Exercise(
    "t_statistics",
    "Two t statistics",
    reference=[evaluation.unpaired_t, evaluation.paired_t],
    forbid=LIBRARY,
    hints=[
        "`np.var` and `np.std` divide by n by default. Their parameter `ddof` changes that.",
        "In the unpaired t statistic, each sample variance is divided by the length of its own "
        "list.",
        "For the paired t statistic, first make one list of differences. The formula uses only "
        "that list.",
    ],
)
FEW_SCORES: dict[str, Any] = {"first": [0.8, 0.9, 0.7], "second": [0.7, 0.85, 0.55]}
CLOSE_SCORES: dict[str, Any] = {"first": [0.9003, 0.9001, 0.9], "second": [0.9, 0.9001, 0.8999]}


def draw_scores(rng: Generator, size: int, spread: int) -> list[float]:
    return ((700 + rng.choice(spread, size, replace=False)) / 1000).tolist()


@comparison.random("unpaired scores", share=1)
def unpaired_drawn(rng: Generator) -> list[Case]:
    pairs = [FEW_SCORES, {"first": [0.5, 0.5], "second": [0.6, 0.9, 0.7]}, CLOSE_SCORES]
    pairs += [{"first": [0.6, 0.9, 0.7], "second": [1.0, 1.0]}]
    for n, m in [(5, 5), (4, 9), (10, 3)]:
        pairs.append({"first": draw_scores(rng, n, 90), "second": draw_scores(rng, m, 200)})
    return [Case("unpaired_t(first, second)", **pair) for pair in pairs]


@comparison.random("paired scores", share=1)
def paired_drawn(rng: Generator) -> list[Case]:
    pairs = [FEW_SCORES, {"first": [0.5, 0.7], "second": [0.6, 0.9]}, CLOSE_SCORES]
    for n in (4, 10):
        first = draw_scores(rng, n, 200)
        # Different gaps, so that their variance is never 0.
        gaps = (rng.choice(40, n, replace=False) - 12) / 1000
        pairs.append({"first": first, "second": (first - gaps).round(3).tolist()})
    return [Case("paired_t(first, second)", **pair) for pair in pairs]


def variance_of_mean(scores: Any, ddof: int = 1) -> float:
    return np.var(scores, ddof=ddof) / len(scores)


@comparison.mistake(
    "population-variance",
    "Your variance divides by n, as NumPy does by default, so t is too far from 0. The sample "
    "variance divides by n - 1.",
    replaces="unpaired_t",
)
def unpaired_population(first: list[float], second: list[float]) -> float:
    noise = np.sqrt(variance_of_mean(first, 0) + variance_of_mean(second, 0))
    return (np.mean(first) - np.mean(second)) / noise


@comparison.mistake("population-variance", replaces="paired_t")
def paired_population(first: list[float], second: list[float]) -> float:
    differences = np.subtract(first, second)
    return differences.mean() / np.sqrt(variance_of_mean(differences, 0))


@comparison.mistake(
    "spread-of-one-score",
    "You divide by the standard deviation of single scores. A mean of n scores varies less than "
    "one score, so divide each variance by its n.",
    replaces="unpaired_t",
)
def unpaired_without_n(first: list[float], second: list[float]) -> float:
    noise = np.sqrt(np.var(first, ddof=1) + np.var(second, ddof=1))
    return (np.mean(first) - np.mean(second)) / noise


@comparison.mistake("spread-of-one-score", replaces="paired_t")
def paired_without_n(first: list[float], second: list[float]) -> float:
    differences = np.subtract(first, second)
    return differences.mean() / differences.std(ddof=1)


@comparison.mistake(
    "pairing-ignored",
    "Your `paired_t` computes the unpaired t statistic. First subtract the two scores on each "
    "fold, and then take the variance of those differences.",
    replaces="paired_t",
)
def not_paired(first: list[float], second: list[float]) -> float:
    noise = np.sqrt(variance_of_mean(first) + variance_of_mean(second))
    return (np.mean(first) - np.mean(second)) / noise


SIGNS = {
    "sign-reversed": "You subtract `first` from `second`. Books differ on the order; here t is "
    "positive when `first` has the greater mean.",
    "sign-lost": "You return the absolute value of t. The task asks for t with its sign.",
}


def signed(slips: Slips, t: float) -> float:
    return -t if "sign-reversed" in slips else abs(t) if "sign-lost" in slips else t


@comparison.family(
    {
        "variances-pooled": "You combine the two variances into one pooled variance, as Student's "
        "original t-test does. This task uses Welch's t-test, which keeps a separate variance for "
        "each list.",
        "deviations-added": "You add the two standard errors. Add their squares, and then take the "
        "square root.",
        "root-lost": "You divide by a variance. The denominator should be the square root of that "
        "variance.",
        "spread-of-one-score": "",
        "one-length-for-both": "You divide both variances by the length of `first`. The lists can "
        "have different lengths, so divide each variance by the length of its own list.",
        "deviations-for-variances": "You use standard deviations where the formula has variances. "
        "A variance is the square of a standard deviation.",
    },
    {"population-variance": ""},
    SIGNS,
    replaces="unpaired_t",
)
def unpaired_slips(slips: Slips, first: list[float], second: list[float]) -> float:
    sizes = np.array([len(first), len(second)])
    variances = np.array(
        [np.var(s, ddof=int("population-variance" not in slips)) for s in (first, second)]
    )
    if "variances-pooled" in slips:
        variances[:] = np.average(variances, weights=sizes - 1)
    if "deviations-for-variances" in slips:
        variances = np.sqrt(variances)
    sizes = slips.pick({"spread-of-one-score": 1, "one-length-for-both": len(first)}, sizes)
    noise = (
        np.sqrt(variances / sizes).sum()
        if "deviations-added" in slips
        else np.sqrt(sum(variances / sizes))
    )
    return signed(slips, (np.mean(first) - np.mean(second)) / noise ** (1 + ("root-lost" in slips)))


@comparison.family(
    {
        "root-lost": "",
        "spread-of-one-score": "",
        "deviations-for-variances": "",
        "n-outside-the-root": "You divide the standard deviation by n. The standard error divides "
        "it by the square root of n.",
        "absolute-differences": "You take the absolute value of each difference. Keep the signs, "
        "so that a win and a loss can cancel.",
    },
    {"population-variance": ""},
    SIGNS,
    replaces="paired_t",
)
def paired_slips(slips: Slips, first: list[float], second: list[float]) -> float:
    gaps = np.subtract(first, second)
    if "absolute-differences" in slips:
        gaps = abs(gaps)
    variance = gaps.var(ddof=int("population-variance" not in slips))
    ways = {
        "deviations-for-variances": np.sqrt(variance),
        "n-outside-the-root": variance / len(gaps),
    }
    variance = slips.pick(ways, variance)
    variance /= 1 if "spread-of-one-score" in slips else len(gaps)
    return signed(slips, gaps.mean() / (variance if "root-lost" in slips else np.sqrt(variance)))


# ---- Quiz items


@measures.quiz(
    "F1 from a confusion matrix",
    question="""
    A classifier looks for stories about grain. This is its confusion matrix on a test set.

    | | Predicted grain | Predicted other |
    |---|---|---|
    | Actually grain | {{ tp }} | {{ fn }} |
    | Actually other | {{ fp }} | {{ tn }} |

    What is its F1 for the class "grain", as a number from 0 to 1?
    """,
    answer="f1(table)",
    working=r"""
    The precision is ${{ tp }} / ({{ tp }} + {{ fp }}) = {{ p = tp / (tp + fp) }}$, and the recall
    is ${{ tp }} / ({{ tp }} + {{ fn }}) = {{ r = tp / (tp + fn) }}$. F1 is their harmonic mean:
    $2 \times {{ p }} \times {{ r }} / ({{ p }} + {{ r }}) = {{ 2 * p * r / (p + r) }}$.
    """,
    catches=["arithmetic-mean", "factor-two-lost"],
    wrong={
        "confusion_accuracy(table)": "That is the accuracy. F1 does not use the true negatives.",
        "precision(table)": "That is the precision. F1 combines it with the recall.",
        "recall(table)": "That is the recall. F1 combines it with the precision.",
    },
)
def quiz_f1(rng: Generator) -> dict[str, Any]:
    tp, tn = rng.integers(10, 60), rng.integers(300, 900)
    fn, fp = rng.permutation([rng.integers(2, 12), rng.integers(20, 90)])
    return {"tp": tp, "fn": fn, "fp": fp, "tn": tn, "table": [[tp, fn], [fp, tn]]}


@rarer.quiz(
    "Precision when the class is rare",
    question="""
    On a test set with equal numbers of positive and negative stories, a classifier predicts
    positive for {{ found }}% of the positive stories, and for {{ false }}% of the negative ones.

    It is then used on {{ positives }} positive and {{ negatives }} negative stories, and both
    percentages stay the same. What is its precision there, as a number from 0 to 1?
    """,
    answer="precision([[tp, positives - tp], [fp, negatives - fp]])",
    working="""
    It finds {{ found }}% of {{ positives }} stories, which is {{ tp }} true positives. It also
    accepts {{ false }}% of {{ negatives }} stories, which is {{ fp }} false positives. The
    precision is ${{ tp }} / ({{ tp }} + {{ fp }}) = {{ tp / (tp + fp) }}$.
    """,
    catches=[],
    wrong={
        "found / (found + false)": "That was the precision on the test set, where half of the "
        "stories are positive. Now there are many more negatives for each positive, and each can "
        "become a false positive.",
        "found / 100": "That is the recall. Precision divides by the number of stories that are "
        "predicted positive.",
    },
)
def quiz_rare_class(rng: Generator) -> dict[str, Any]:
    found, false = 5 * rng.integers(12, 19), rng.integers(2, 13)
    positives, negatives = 20 * rng.integers(2, 11), 100 * rng.integers(10, 50)
    values = {"found": found, "false": false, "positives": positives, "negatives": negatives}
    return values | {"tp": positives * found // 100, "fp": negatives * false // 100}


@averages.quiz(
    "Macro-F1",
    question="""
    A classifier has been tested on two topics.

    | Topic | True positives | False positives | False negatives |
    |---|---|---|---|
    {{ rows }}

    What is its macro-averaged F1 over the two topics, as this course and scikit-learn define it?
    Give a number from 0 to 1.
    """,
    answer="f1_averages(tables)[0]",
    working="""
    For each topic, F1 is $2 TP / (2 TP + FP + FN)$. That is
    {{ a = 2 * tp[0] / (2 * tp[0] + fp[0] + fn[0]) }} for earn, and
    {{ b = 2 * tp[1] / (2 * tp[1] + fp[1] + fn[1]) }} for corn. The macro-average gives both topics
    the same weight: $({{ a }} + {{ b }}) / 2 = {{ (a + b) / 2 }}$.
    """,
    catches=[],
    wrong={
        "f1_averages(tables)[1]": "That is the micro-average, which adds up the counts first, so "
        "that the large topic decides it. The macro-average is the mean of the topics' F1 values.",
        "2 / (1 / np.mean(tp / (tp + fp)) + 1 / np.mean(tp / (tp + fn)))": "You compute one F1 "
        "from the mean precision and the mean recall. Compute each topic's F1 first, and then take "
        "their mean.",
    },
)
def quiz_macro(rng: Generator) -> dict[str, Any]:
    tp = rng.integers([80, 2], [300, 16])
    errors = rng.permutation(rng.integers([[2, 10], [30, 1]], [[15, 40], [120, 4]]))
    fp, fn = errors
    tables = [[[a, c], [b, 500]] for a, b, c in zip(tp, fp, fn)]
    rows = list(zip(["earn", "corn"], tp, fp, fn))
    return {"tp": tp, "fp": fp, "fn": fn, "tables": tables, "rows": rows}


@comparison.quiz(
    "The paired t statistic",
    question="""
    Two classifiers are tested on the same four folds. These are their accuracies, in percent.

    | Classifier | Fold 1 | Fold 2 | Fold 3 | Fold 4 |
    |---|---|---|---|---|
    {{ [["SVM", *first], ["Naive Bayes", *second]] }}

    What is the paired t statistic for the SVM's accuracy minus that of Naive Bayes? Use the sample
    variance.
    """,
    answer="paired_t(first, second)",
    working=r"""
    The differences are {{ d = first - second }}, and their mean is {{ mean = np.mean(d) }}. Their
    sample variance divides by $4 - 1$, and is {{ variance = np.var(d, ddof=1) }}.
    The standard error is $\sqrt{{{ variance }} / 4} = {{ error = math.sqrt(variance / 4) }}$. So
    $t = {{ mean }} / {{ error }} = {{ mean / error }}$.
    """,
    decimals=1,
    catches=["population-variance", "spread-of-one-score"],
    wrong={
        "unpaired_t(first, second)": "That is the unpaired t statistic. First subtract the two "
        "scores on each fold, and then take the variance of those differences."
    },
)
def quiz_paired(rng: Generator) -> dict[str, Any] | None:
    second, differences = rng.integers(68, 90, 4), rng.integers(-1, 8, 4) * rng.choice([-1, 1])
    if differences.sum() % 2 or np.ptp(differences) < 3:
        return None
    return {"first": second + differences, "second": second}
