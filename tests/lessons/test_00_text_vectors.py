import re

import numpy as np
import pytest
from every_lesson import *  # noqa: F403
from pytest import approx
from scipy.sparse import csr_array
from sklearn.decomposition import PCA
from wrong_answers import assert_only_some_cases_fail, explanation, with_definition

from autograde.reference import vectors

LESSON = "00_text_vectors"
REFERENCE = vectors
KEEP_VARIABLES = True


def test_the_worked_examples(f):
    documents = [["oil", "up", "up"], ["oil", "gas"]]
    assert f["tokenize"]("U.S. wheat up 3.5%") == ["u", "s", "wheat", "up"]
    assert f["ngrams"](["interest", "rates", "rose"], 2) == ["interest rates", "rates rose"]
    assert f["build_vocabulary"](documents, 1) == {"gas": 0, "oil": 1, "up": 2}
    assert f["build_vocabulary"](documents, 2) == {"oil": 0}


def test_the_two_headlines(f):
    first, second = map(f["tokenize"], ["Oil up as wheat falls", "Wheat up as oil falls"])
    assert sorted(first) == sorted(second)
    assert set(f["ngrams"](first, 2)) & set(f["ngrams"](second, 2)) == {"up as"}


def test_idf_of_terms_in_all_a_tenth_and_a_hundredth(f):
    counts = csr_array((np.arange(100)[:, None] < [100, 10, 1]).astype(int))
    assert f["idf_weights"](counts) == approx([0, 2.3, 4.6], abs=0.01)


def test_doubling_a_story_leaves_its_vector_alone(f):
    once, twice = f["tfidf_vectors"](csr_array([[1, 3], [2, 6]]), np.array([2, 0.5])).toarray()
    assert once == approx(twice)


def test_the_small_vectors(f):
    assert f["class_centres"](csr_array([[1, 0], [3, 4]]), ["a", "a"])["a"] == approx([2, 2])
    for row in f["tfidf_vectors"](csr_array([[3, 4], [6, 8]]), np.ones(2)).toarray():
        assert row == approx([0.6, 0.8])


def test_the_tokenizer_is_only_for_english(f, variables):
    hindi, chinese = "भारत", "中国进口小麦"
    assert f["tokenize"]("Zürich") == ["z", "rich"]
    assert f["tokenize"](hindi) == f["tokenize"](chinese) == []
    assert re.findall(r"\w+", f"zürich {chinese}") == ["zürich", chinese]
    assert len(re.findall(r"\w+", hindi)) == 2
    assert "小麦" in variables["character_pairs"](chinese)


def test_the_fruit_example(variables):
    assert variables["customer_totals"].tolist() == [10, 25]
    with pytest.raises(ValueError, match="shapes"):
        variables["coins_spent"].multiply(variables["row_factors"])


def test_barrels_is_in_a_minority_of_energy_stories(f, variables):
    energy = [text for text, desk in variables["stories"] if desk == "energy"]
    assert np.mean(["barrels" in f["tokenize"](text) for text in energy]) == approx(0.37, abs=0.005)


def test_counts_mostly_show_common_words_and_length(variables):
    totals = variables["train_counts"].sum(axis=0)
    assert variables["terms"][np.argsort(-totals)[:3]].tolist() == ["the", "to", "of"]
    counts = variables["versions"]["counts"].astype(float)
    across = PCA(2, svd_solver="arpack", random_state=0).fit_transform(counts)[:, 0]
    assert np.corrcoef(across, counts.sum(axis=1))[0, 1] > 0.9


def test_a_short_energy_story_goes_to_farming(f, variables):
    assert variables["point_centres"]["energy"][0] == approx(4, abs=0.2)
    assert f["nearest_centre"](csr_array([[1, 0]]), variables["point_centres"]) == ["farming"]


def test_tfidf_sends_the_short_story_to_energy(variables):
    assert variables["send_to_desks"](["oil"]) == ["energy"]


def test_the_idf_formula_explains_the_difference_from_scikit_learn(f, variables):
    counts, vocabulary = variables["train_counts"], variables["vocabulary"]
    idf = np.log((1 + counts.shape[0]) / (1 + (counts > 0).sum(axis=0))) + 1
    training = csr_array(f["tfidf_vectors"](counts, idf))
    centroids = f["class_centres"](training, variables["train_desks"])
    documents = [f["tokenize"](text) for text in variables["test_texts"]]
    test = csr_array(f["tfidf_vectors"](f["bag_of_words"](documents, vocabulary), idf))
    predicted = f["nearest_centre"](test, centroids)
    assert f["accuracy"](predicted, variables["test_desks"]) == approx(0.923, abs=1e-3)


def test_better_vectors_give_better_accuracy(variables):
    assert list(variables["trials"].values()) == approx(
        [0.287, 0.543, 0.887, 0.893, 0.957, 0.957], abs=1e-3
    )
    assert len(variables["larger"]) > 4 * len(variables["vocabulary"])


def test_accuracy_falls_when_the_stories_change(variables):
    assert list(variables["shifted"].values()) == approx([0.943, 0.9, 0.42], abs=1e-3)


def test_outputs_that_the_prose_relies_on(solved):
    ours, theirs = map(float, re.findall(r"test accuracy: ([\d.]+)", solved.text))
    assert (ours, theirs) == approx((0.943, 0.923), abs=1e-3)
    for output in (
        "entries that differ from yours: 0",
        "energy oil crude",
        "{'farming': 29, 'energy': 22, 'trade': 18}",
    ):
        assert output in solved.text


# Wrong answers that only an unusual input reveals. `right` is the master's function.
ONCE_ACCEPTED = [
    "tokenize(text): return right(re.sub('<.*?>', ' ', text))",
    "tokenize(text): return right(re.sub(r'http\\S+', ' ', text))",
    "tokenize(text): return right(text.replace('\"', ''))",
    "tokenize(text): return re.findall('[a-z|]+', text.lower())",
    "tokenize(text): return re.findall('[(a-z)]+', text.lower())",
    "three_way_split(items, dev, test): return right(items, dev, test) if items else None",
    "three_way_split(items, dev, test): return right(items, dev, test % len(items))",
    "three_way_split(items, dev, test): return right(items, min(dev, len(items) - 1), test)",
    "build_vocabulary(docs, k): "
    "return right([[t for t in sum(docs, []) if t in ' '.join(d)] for d in docs], k)",
    "build_vocabulary(docs, k): return right(set(map(tuple, docs)), k)",
    "build_vocabulary(docs, k): return right(docs, min(k, len(docs)))",
    "bag_of_words(docs, v): "
    "return right([d * (docs.index(d) == i) for i, d in enumerate(docs)], v)",
    "bag_of_words(docs, v): return right(sorted(docs, key=lambda d: not d), v)",
    "class_centres(X, labels): return right(X.astype(int), labels)",
    "class_centres(X, labels): "
    "return right(X[X.sum(axis=1) > 0], np.array(labels)[X.sum(axis=1) > 0])",
    "class_centres(X, labels): "
    "return {c: X[[c in y for y in labels]].mean(axis=0) for c in labels}",
    "class_centres(X, labels): return {c: np.unique(X.toarray()[np.array(labels) == c], "
    "axis=0).mean(axis=0) for c in labels}",
    "nearest_centre(X, cs): "
    "return [min(cs, key=lambda c: round(sum((x - cs[c]) ** 2), 2)) for x in X.toarray()]",
    "nearest_centre(X, cs): return right(X, dict(list(cs.items())[:3]))",
    "accuracy(predicted, actual): return np.mean([p in a for p, a in zip(predicted, actual)])",
    "accuracy(predicted, actual): return right([p[0] for p in predicted], [a[0] for a in actual])",
    "baseline_accuracy(train, actual): return right([sorted(train)[len(train) // 2]], actual)",
    "baseline_accuracy(train, actual): "
    "return ' '.join(actual).count(max(train, key=train.count)) / len(actual)",
    "baseline_accuracy(train, actual): "
    "return right([max(train, key=' '.join(train).count)], actual)",
    "idf_weights(counts): return right(counts.astype(np.int8))",
    "idf_weights(counts): return np.minimum(right(counts), 2)",
    "tfidf_vectors(counts, idf): return right(counts.astype(np.int8), idf)",
    "tfidf_vectors(counts, idf): return right(counts, idf * (idf > 0.01))",
]


@pytest.mark.parametrize("source", ONCE_ACCEPTED)
def test_the_public_cases_reach_what_the_task_allows(source):
    assert_only_some_cases_fail(LESSON, source)


# Wrong answers, and some words of what `check` says. `right` is the master's function.
EXPLAINED = [
    ("tokenize(text): return re.split('[^a-z]+', text.lower())", "empty strings"),
    ("ngrams(t, n): return [tuple(t[i : i + n]) for i in range(len(t) - n)]", "a tuple or a list"),
    ("three_way_split(x, d, t): return right(x[::-1], d, t)", "original order"),
    (
        "bag_of_words(ds, v): return right([[t for t in d if v.get(t)] for d in ds], v)",
        "column 0 is never counted",
    ),
    (
        "class_centres(X, y): return {c: X[np.array(y) == c].sum(axis=0) / len(y) for c in y}",
        "number of all the rows",
    ),
    (
        "nearest_centre(X, cs): return [list(cs).index(c) for c in right(X, cs)]",
        "should hold labels",
    ),
    ("baseline_accuracy(t, a): return a.count(max(t))", "last in the alphabet"),
]


@pytest.mark.parametrize(("source", "words"), EXPLAINED)
def test_check_explains_a_common_fault(source, words):
    _, spec, answers = with_definition(LESSON, source)
    assert words in explanation(spec, answers)
