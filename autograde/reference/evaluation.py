"""Measures of a classifier, cross-validation, and tests of a difference."""

from collections.abc import Callable, Hashable, Mapping, Sequence

import numpy as np
import scipy.stats
from sklearn import metrics
from sklearn.model_selection import KFold, StratifiedKFold

Table = Sequence[Sequence[int]]  # [[TP, FN], [FP, TN]]
Folds = list[list[int]]
Evaluate = Callable[[list[int], list[int]], float]

# One example for each cell of a table. Weighted by the cells' counts, they stand for the table.
_CELLS = np.array([1, 1, 0, 0]), np.array([1, 0, 1, 0])


def confusion_table(actual: Sequence[bool], predicted: Sequence[bool]) -> list[list[int]]:
    return metrics.confusion_matrix(actual, predicted, labels=[True, False]).tolist()


def confusion_accuracy(table: Table) -> float:
    return float(metrics.accuracy_score(*_CELLS, sample_weight=np.ravel(table)))


def confusion_error(table: Table) -> float:
    return float(metrics.zero_one_loss(*_CELLS, sample_weight=np.ravel(table)))


def precision(table: Table) -> float:
    return float(metrics.precision_score(*_CELLS, sample_weight=np.ravel(table), zero_division=0))


def recall(table: Table) -> float:
    return float(metrics.recall_score(*_CELLS, sample_weight=np.ravel(table), zero_division=0))


def f1(table: Table) -> float:
    return float(metrics.f1_score(*_CELLS, sample_weight=np.ravel(table), zero_division=0))


def precision_recall_points(
    actual: Sequence[bool], scores: Sequence[float]
) -> list[tuple[float, float]]:
    precisions, recalls, _ = metrics.precision_recall_curve(actual, scores)
    # scikit-learn starts at the lowest threshold, and ends with a point that has none.
    return list(zip(precisions[-2::-1].tolist(), recalls[-2::-1].tolist()))


def break_even_point(actual: Sequence[bool], scores: Sequence[float]) -> float:
    ranks = scipy.stats.rankdata(np.negative(scores), method="ordinal")
    return float(np.mean(np.asarray(actual)[ranks <= sum(actual)]))


def f1_averages(tables: Sequence[Table]) -> tuple[float, float]:
    return float(np.mean([f1(table) for table in tables])), f1(np.sum(tables, axis=0).tolist())


def shuffled_folds(n: int, k: int, seed: int) -> Folds:
    splits = KFold(k, shuffle=True, random_state=seed).split(np.zeros(n))
    return [test.tolist() for _, test in splits]


def stratified_folds(labels: Sequence[Hashable], k: int, seed: int) -> Folds:
    splits = StratifiedKFold(k, shuffle=True, random_state=seed).split(labels, labels)
    return [test.tolist() for _, test in splits]


def cross_scores(evaluate: Evaluate, folds: Folds) -> list[float]:
    return [evaluate(np.setdiff1d(np.concatenate(folds), test).tolist(), test) for test in folds]


def cross_choice(results: Mapping[float, Sequence[float]]) -> float:
    return list(results)[np.mean(list(results.values()), axis=1).argmax()]


def unpaired_t(first: Sequence[float], second: Sequence[float]) -> float:
    return float(scipy.stats.ttest_ind(first, second, equal_var=False).statistic)


def paired_t(first: Sequence[float], second: Sequence[float]) -> float:
    return float(scipy.stats.ttest_rel(first, second).statistic)
