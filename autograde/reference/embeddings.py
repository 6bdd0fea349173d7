"""Word vectors from counts, document vectors from the SVD, and ways to compare classifiers."""

import statistics
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import scipy.linalg
import scipy.sparse.linalg
from scipy.spatial.distance import cdist
from scipy.stats.contingency import expected_freq

Documents = Sequence[Sequence[str]]
Labels = Sequence[Hashable]
Pair = tuple[np.ndarray, np.ndarray]


def cooccurrence_counts(
    documents: Documents, vocabulary: Mapping[str, int], window: int
) -> np.ndarray:
    forwards = np.zeros((len(vocabulary), len(vocabulary)), dtype=int)
    for tokens in documents:
        for gap in range(1, window + 1):
            for left, right in zip(tokens, tokens[gap:]):
                if left in vocabulary and right in vocabulary:
                    forwards[vocabulary[left], vocabulary[right]] += 1
    return forwards + forwards.T


def nearest_words(word: str, vectors: np.ndarray, words: list[str], count: int) -> list[str]:
    from_word = cdist(vectors, vectors, "cosine")[words.index(word)]
    distances = dict(zip(words, np.nan_to_num(from_word, nan=1)))
    del distances[word]
    return sorted(distances, key=lambda other: distances[other])[:count]


def positive_pmi(counts: np.ndarray) -> np.ndarray:
    expected = expected_freq(counts)
    above = counts > expected
    scores = np.zeros(counts.shape)
    scores[above] = np.log2(counts[above] / expected[above])
    return scores


def truncated_svd(matrix: Any, k: int) -> Pair:
    if min(matrix.shape) > 100:  # a corpus, as when a simulated student's notebook is run whole
        directions = scipy.sparse.linalg.svds(matrix, k, random_state=0)[2][::-1]
        return matrix @ directions.T, directions
    # The cases are small, and a full decomposition gives the same signs on every run.
    entries = matrix @ np.eye(matrix.shape[1]) if scipy.sparse.issparse(matrix) else matrix
    directions = scipy.linalg.svd(entries, full_matrices=False)[2][:k]
    return entries @ directions.T, directions


def lsa_vectors(train: Any, new: Any, k: int) -> Pair:
    vectors, directions = truncated_svd(train, k)
    return vectors, (directions @ new.T).T


def mean_pool(token_vectors: np.ndarray, mask: np.ndarray) -> np.ndarray:
    padding = np.broadcast_to(mask[:, :, None] == 0, token_vectors.shape)
    return np.ma.masked_array(token_vectors, padding).mean(axis=1).filled(0)


def averaged_curve(
    accuracy_of: Callable[[Any], float], orders: Sequence[Any], sizes: Sequence[int]
) -> tuple[list[float], list[float]]:
    runs = [[float(accuracy_of(order[:size])) for order in orders] for size in sizes]
    return list(map(statistics.fmean, runs)), list(map(statistics.stdev, runs))


def who_is_right(actual: Labels, first: Labels, second: Labels) -> dict[str, list[int]]:
    one, two = (np.asarray(predicted) == np.asarray(actual) for predicted in (first, second))
    groups = {"both": one & two, "first": one & ~two, "second": ~one & two, "neither": ~one & ~two}
    return {name: np.flatnonzero(members).tolist() for name, members in groups.items()}
