"""Scores for terms, and selection by them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.stats.contingency import chi2_contingency, expected_freq
from sklearn.metrics import confusion_matrix, mutual_info_score

Array = np.ndarray
Splits = Sequence[tuple[Array, Array]]


def term_table(
    documents: Sequence[Sequence[str]], labels: Sequence[str], term: str, target: str
) -> list[int]:
    present = [term in document for document in documents]
    inside = [label == target for label in labels]
    return confusion_matrix(present, inside, labels=[True, False]).ravel().tolist()


def term_document_frequency(counts: Any) -> Array:
    return np.count_nonzero(counts.toarray(), axis=0)


def term_tables(counts: Any, labels: Array) -> list[Array]:
    present = counts.toarray() > 0
    inside = np.unique(labels)[:, None] == labels
    return [rows.astype(int) @ side for side in (present, ~present) for rows in (inside, ~inside)]


def chi_squared(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    def statistic(table: Array) -> float:
        if not expected_freq(table).all():
            return 0.0
        return chi2_contingency(table, correction=False).statistic

    return _for_each_table(statistic, W, X, Y, Z)


def chi_squared_mean(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return np.average(chi_squared(W, X, Y, Z), axis=0, weights=W + Y)


def pointwise_mi(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    def log_ratio(table: Array) -> float:
        return np.log2(table[0, 0] / expected_freq(table)[0, 0]) if table[0, 0] else -np.inf

    return _for_each_table(log_ratio, W, X, Y, Z)


def expected_mi(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return _for_each_table(_bits, W, X, Y, Z)


def max_mi(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return expected_mi(W, X, Y, Z).max(axis=0)


def term_gain(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return np.array([_bits(np.array(sides)) for sides in zip(W.T, Y.T)])


def top_k(scores: Array, k: int) -> list[int]:
    return sorted(range(len(scores)), key=scores.__getitem__, reverse=True)[:k]


def select_then_split(
    counts: Any, labels: Array, splits: Splits, select: Callable, evaluate: Callable
) -> list[float]:
    keep = select(counts, labels)
    return split_then_select(counts, labels, splits, lambda *_: keep, evaluate)


def split_then_select(
    counts: Any, labels: Array, splits: Splits, select: Callable, evaluate: Callable
) -> list[float]:
    results = []
    for train, test in splits:
        reduced = counts[:, select(counts[train], labels[train])]
        results.append(evaluate(reduced[train], labels[train], reduced[test], labels[test]))
    return results


def _for_each_table(measure: Callable[[Array], float], *cells: Array) -> Array:
    tables = np.stack(cells, axis=-1).reshape(-1, 2, 2).astype(float)
    return np.reshape([measure(table) for table in tables], cells[0].shape)


def _bits(table: Array) -> float:
    return float(mutual_info_score(None, None, contingency=table) / np.log(2))
