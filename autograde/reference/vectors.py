"""From text to vectors, and a first classifier on them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import accuracy_score
from sklearn.preprocessing import normalize

Documents = Sequence[Sequence[str]]


def tokenize(text: str) -> list[str]:
    return CountVectorizer(token_pattern="[a-z]+").build_analyzer()(text)


def ngrams(tokens: Sequence[str], n: int) -> list[str]:
    runs = CountVectorizer(token_pattern=r"\S+", ngram_range=(n, n), lowercase=False)
    return runs.build_analyzer()(" ".join(tokens))


def three_way_split(items: list[Any], n_dev: int, n_test: int) -> list[list[Any]]:
    ends = np.cumsum([len(items) - n_dev - n_test, n_dev])
    return [[items[i] for i in part] for part in np.split(np.arange(len(items)), ends)]


def build_vocabulary(documents: Documents, min_df: int) -> dict[str, int]:
    vectorizer = CountVectorizer(analyzer=list, binary=True)
    frequencies = np.ravel(vectorizer.fit_transform(documents).sum(axis=0))
    kept = vectorizer.get_feature_names_out()[frequencies >= min_df]
    return {term: column for column, term in enumerate(kept)}


def bag_of_words(documents: Documents, vocabulary: Mapping[str, int]) -> csr_array:
    return csr_array(CountVectorizer(analyzer=list, vocabulary=vocabulary).transform(documents))


def class_centres(vectors: csr_array, labels: Sequence[str]) -> dict[str, np.ndarray]:
    classes, index = np.unique(labels, return_inverse=True)
    members = np.eye(len(classes))[index].T
    return dict(zip(classes.tolist(), members @ vectors / members.sum(axis=1, keepdims=True)))


def nearest_centre(vectors: csr_array, centres: Mapping[str, np.ndarray]) -> list[str]:
    distances = cdist(vectors.toarray(), list(centres.values()))
    return [list(centres)[index] for index in distances.argmin(axis=1)]


def accuracy(predicted: Sequence[str], actual: Sequence[str]) -> float:
    return float(accuracy_score(actual, predicted))


def baseline_accuracy(train_labels: Sequence[str], actual: Sequence[str]) -> float:
    dummy = DummyClassifier(strategy="most_frequent").fit(train_labels, train_labels)
    return float(dummy.score(actual, actual))


def idf_weights(counts: csr_array) -> np.ndarray:
    return TfidfTransformer(smooth_idf=False).fit(counts).idf_ - 1  # scikit-learn adds 1


def tfidf_vectors(counts: csr_array, idf: np.ndarray) -> csr_array:
    return csr_array(normalize(counts.multiply(idf).tocsr()))
