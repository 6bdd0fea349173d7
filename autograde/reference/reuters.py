"""The parts of a system that files stories under several topics."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

Learner = Callable[[Any, np.ndarray, Any], np.ndarray]
TopicLists = list[list[str]]


def rule_matches(texts: list[str], any_of: list[str], none_of: list[str]) -> list[bool]:
    words_of = CountVectorizer(token_pattern="[a-z]+").build_analyzer()
    found = (set(words_of(text)) for text in texts)
    return [not words.isdisjoint(any_of) and words.isdisjoint(none_of) for words in found]


def most_uncertain(scores: np.ndarray, labelled: list[int], count: int) -> list[int]:
    candidates = set(range(len(scores))) - set(labelled)
    return sorted(candidates, key=lambda story: abs(scores[story]))[:count]


def topic_break_even(truth: np.ndarray, scores: np.ndarray) -> float:
    ranked = sorted(range(len(truth)), key=lambda story: -scores[story])
    return float(truth[ranked[: truth.sum()]].mean())


def learning_curve_points(
    learner: Learner,
    measure: Callable[[np.ndarray, np.ndarray], Any],
    X: Any,
    y: np.ndarray,
    X_dev: Any,
    y_dev: np.ndarray,
    sizes: list[int],
) -> list[Any]:
    def scores(size: int) -> np.ndarray:
        if len(np.unique(y[:size])) == 1:
            return np.full(len(y_dev), 2.0 * y[0] - 1)
        return learner(X[:size], y[:size], X_dev)

    return [measure(y_dev, scores(size)) for size in sizes]


def topic_matrix(topic_lists: TopicLists, topics: list[str]) -> np.ndarray:
    known = [set(story) & set(topics) for story in topic_lists]
    return MultiLabelBinarizer(classes=topics).fit_transform(known).astype(bool)


def one_vs_rest_scores(learner: Learner, X: Any, Y: np.ndarray, X_new: Any) -> np.ndarray:
    return np.apply_along_axis(lambda y: learner(X, y, X_new), 0, Y)


def overall_break_even(truth: np.ndarray, scores: np.ndarray) -> tuple[float, float]:
    sizes = truth.sum(axis=0)
    present = np.flatnonzero(sizes)
    points = [topic_break_even(truth[:, topic], scores[:, topic]) for topic in present]
    return float(np.mean(points)), float(np.average(points, weights=sizes[present]))


def assign_topics(scores: np.ndarray, topics: Sequence[str], threshold: float) -> TopicLists:
    chosen = scores >= threshold
    # Where any topic reaches the threshold the best one does, so this changes only the other rows.
    chosen[np.arange(len(scores)), scores.argmax(axis=1)] = True
    return [np.asarray(topics)[row].tolist() for row in chosen]


def topic_pipeline(texts: list[str], topic_lists: TopicLists, new_texts: list[str]) -> TopicLists:
    """One sound pipeline of many. It has only to reach every target."""
    words = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    labels = MultiLabelBinarizer()
    model = OneVsRestClassifier(LinearSVC(class_weight="balanced", random_state=0))
    model.fit(words.fit_transform(texts), labels.fit_transform(topic_lists))
    scores = model.decision_function(words.transform(new_texts))
    return assign_topics(scores, labels.classes_.tolist(), -0.2)
