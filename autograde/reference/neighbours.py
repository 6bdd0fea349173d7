"""Rocchio, nearest neighbours, and the bias and variance of a learner."""

import heapq
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

Weights = Mapping[str, float]
Index = Mapping[str, Sequence[tuple[int, float]]]


def knn_cosines(new: csr_array, stored: csr_array) -> np.ndarray:
    return cosine_similarity(new, stored)


def unit_distances(cosines: np.ndarray) -> np.ndarray:
    return 2 * np.sin(np.arccos(np.clip(cosines, -1, 1)) / 2)  # the chord of that angle


def rocchio_line(X: csr_array, y: np.ndarray) -> tuple[np.ndarray, float]:
    inside, outside = normalize(np.array([y, ~y], dtype=float), "l1") @ X
    w = inside - outside
    return w, float(-w @ (inside + outside) / 2)  # the border passes through the midpoint


def rocchio_direction(inside: np.ndarray, outside: np.ndarray, gamma: float) -> np.ndarray:
    return np.array([1, -gamma]) @ normalize([inside, outside])


def knn_nearest(similarities: np.ndarray, k: int) -> list[int]:
    return heapq.nlargest(k, range(len(similarities)), key=similarities.__getitem__)


def knn_tally(topic_lists: Sequence[Sequence[str]], weights: Sequence[float]) -> dict[str, float]:
    topics = dict.fromkeys(topic for story in topic_lists for topic in story)
    return {t: float(np.dot([t in story for story in topic_lists], weights)) for t in topics}


def knn_vote(labels: Sequence[str], weights: Sequence[float]) -> str:
    support = np.equal.outer(np.array(labels, object), np.array(labels, object)) @ np.array(weights)
    return labels[support.argmax()]


def knn_left_out(similarities: np.ndarray, labels: Sequence[str], k: int) -> list[str]:
    rankings = (knn_nearest(row, len(row)) for row in similarities)
    others = ([labels[j] for j in ranking if j != i] for i, ranking in enumerate(rankings))
    return [knn_vote(ranked[:k], [1] * k) for ranked in others]


def inverted_index(documents: Sequence[Weights]) -> Index:
    terms = sorted(set().union(*documents))
    return {t: [(i, d[t]) for i, d in enumerate(documents) if t in d] for t in terms}


def index_scores(query: Weights, index: Index) -> dict[int, float]:
    columns = {term: dict(index[term]) for term in query if term in index}
    reached = sorted(set().union(*columns.values()))
    return {i: sum(query[t] * column.get(i, 0) for t, column in columns.items()) for i in reached}


def bias_variance(predictions: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    variance = float(np.var(predictions, axis=0).mean())
    return float(np.mean(predictions != truth)) - variance, variance
