"""Entropy and the measures built on it."""

from collections.abc import Hashable, Sequence

import numpy as np
import scipy.stats
from sklearn.metrics import mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

Column = Sequence[Hashable]


def class_distribution(labels: Column) -> dict[Hashable, float]:
    classes, counts = np.unique(np.asarray(labels), return_counts=True)
    return dict(zip(classes.tolist(), (counts / len(labels)).tolist()))


def entropy(probabilities: Sequence[float]) -> float:
    return float(scipy.stats.entropy(list(probabilities), base=2))


def expected_entropy(values: Column, labels: Column) -> float:
    return _column_entropy(labels) - information_gain(values, labels)


def information_gain(values: Column, labels: Column) -> float:
    return float(mutual_info_score(values, labels) / np.log(2))


def best_attribute(columns: dict[str, Column], labels: Column) -> str:
    return max(columns, key=lambda name: information_gain(columns[name], labels))


def majority_errors(values: Column, labels: Column) -> int:
    return len(labels) - int(contingency_matrix(values, labels).max(axis=1).sum())


def gain_ratio(values: Column, labels: Column) -> float:
    if len(set(values)) == 1:
        return 0.0
    return information_gain(values, labels) / _column_entropy(values)


def word_gain(present: Sequence[int], absent: Sequence[int]) -> float:
    table = np.array([present, absent])
    return float(mutual_info_score(None, None, contingency=table) / np.log(2))


def _column_entropy(column: Column) -> float:
    return entropy(list(class_distribution(column).values()))
