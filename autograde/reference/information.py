"""Entropy and the measures built on it."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.special import entr, rel_entr
from scipy.stats.contingency import crosstab

Column = Sequence[Hashable]


def class_distribution(labels: Column) -> dict[Hashable, float]:
    classes, counts = np.unique(np.asarray(labels), return_counts=True)
    return dict(zip(classes.tolist(), (counts / len(labels)).tolist()))


def entropy(probabilities: Sequence[float]) -> float:
    given = np.array(list(probabilities), dtype=float)
    return float(entr(given / given.sum()).sum() / np.log(2))


def expected_entropy(values: Column, labels: Column) -> float:
    return _column_entropy(labels) - information_gain(values, labels)


def information_gain(values: Column, labels: Column) -> float:
    return _mutual_information(crosstab(values, labels).count)


def best_attribute(columns: dict[str, Column], labels: Column) -> str:
    return max(columns, key=lambda name: information_gain(columns[name], labels))


def majority_errors(values: Column, labels: Column) -> int:
    return len(labels) - int(crosstab(values, labels).count.max(axis=1).sum())


def gain_ratio(values: Column, labels: Column) -> float:
    if len(set(values)) == 1:
        return 0.0
    return information_gain(values, labels) / _column_entropy(values)


def word_gain(present: Sequence[int], absent: Sequence[int]) -> float:
    return _mutual_information(np.array([present, absent]))


def _mutual_information(counts: np.ndarray) -> float:
    """Return, in bits, how far a table of counts is from independence.

    scikit-learn has this too, but checking its arguments would take most of a build's time.
    """
    joint = counts / counts.sum()
    independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    return max(float(rel_entr(joint, independent).sum() / np.log(2)), 0.0)


def _column_entropy(column: Column) -> float:
    return entropy(list(class_distribution(column).values()))
