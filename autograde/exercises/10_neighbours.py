"""Exercises of lesson 10: Rocchio and nearest neighbours."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from autograde.authoring import Case, Exercise, Question, Slips, samples
from autograde.reference import neighbours as reference

LIBRARY = [
    "scipy.spatial",
    "sklearn.metrics",
    "sklearn.model_selection",
    "sklearn.neighbors",
]
TOPICS = ["corn", "crude", "grain", "ship", "trade"]
Weights = dict[str, float]


def draw_counts(rng: Generator, rows: int, columns: int) -> csr_array:
    """About half zeros, but no empty row."""
    counts = rng.integers(1, 6, (rows, columns)) * (rng.random((rows, columns)) < 0.4)
    counts[np.arange(rows), rng.integers(columns, size=rows)] += 1
    return csr_array(counts)


def draw_labels(rng: Generator, classes: int, size: int) -> list[str]:
    return rng.choice(TOPICS[:classes], size).tolist()


def unit(vectors: np.ndarray, order: int = 2) -> np.ndarray:
    lengths = np.linalg.norm(vectors, order, axis=-1, keepdims=True)
    return vectors / np.where(lengths == 0, 1, lengths)


# ---- Cosine and distance

cosine = Exercise(
    "knn_cosines",
    "Cosine and distance",
    reference=[reference.knn_cosines, reference.unit_distances],
    forbid=LIBRARY,
    hints=[
        "`new @ stored.T` holds every dot product. That result is small enough for `.toarray()`.",
        "Entry `[i, j]` is divided by two norms. `np.outer` makes a table of their products. "
        "Where such a product is 0, the dot product is also 0, so you can divide by any other "
        "number there.",
        "The formula gives the squared distance. Use `np.maximum` to replace a negative value by "
        "0 before you take the square root.",
    ],
)
COSINES_CALL = "knn_cosines(new, stored)"
DISTANCES_CALL = "unit_distances(cosines)"


@cosine.fixed("cosines, also of an empty document", share=1)
def cosine_examples() -> list[Case]:
    pairs = [
        ([[3, 4]], [[6, 8], [4, 0], [0, 1]]),
        ([[2, 0], [1, 1]], [[0, 3], [3, 4]]),
        ([[0.5, 0.0], [0.0, 0.0]], [[0.3, 0.4], [0.0, 0.0], [0.0, 2.0]]),
        ([[0.003, 0.0], [0.0, 5.0]], [[1.0, 400.0]]),
    ]
    return [Case(COSINES_CALL, new=csr_array(a), stored=csr_array(b)) for a, b in pairs]


@cosine.random("cosines of random documents", share=3, rules=["sparse", "unchanged"])
def cosine_drawn(rng: Generator) -> list[Case]:
    return [
        Case(
            COSINES_CALL, new=draw_counts(rng, m, v) * scale, stored=draw_counts(rng, n, v) * scale
        )
        for m, n, v, scale in [(2, 3, 5, 1), (4, 4, 7, 0.1), (5, 2, 9, 1)]
    ]


@cosine.random("distances, also after rounding", share=2)
def distances_drawn(rng: Generator) -> list[Case]:
    lists = [[1.0, 0.5, 0.0], [1.000001, 0.875], [0.9999, -1.0], rng.random(5).round(3)]
    return [Case(DISTANCES_CALL, cosines=np.array(values)) for values in lists]


@cosine.mistake(
    "not-normalised",
    "These are dot products, which are greater for longer documents. For a cosine, divide by the "
    "norms of both vectors.",
    replaces="knn_cosines",
)
def dot_products(new: csr_array, stored: csr_array) -> np.ndarray:
    return (new @ stored.T).toarray()


@cosine.mistake(
    "empty-document",
    "A row of zeros has norm 0, and you divide by that norm. The task says that the cosines of "
    "such a row are 0.",
    replaces="knn_cosines",
)
def nan_when_empty(new: csr_array, stored: csr_array) -> np.ndarray:
    lengths = [np.sqrt(A.multiply(A).sum(axis=1)) for A in (new, stored)]
    return (new @ stored.T).toarray() / np.outer(*lengths)


@cosine.family(
    {
        "squared-lengths": "You divide by the squared norms. A norm is the square root of the sum "
        "of squares.",
        "sums-for-lengths": "You divide each row by its sum. Divide it by its norm, which is the "
        "square root of its sum of squares.",
        "one-length-for-all": "You divide by one norm for the whole matrix. This happens if you "
        "leave out `axis`. Each row has its own norm.",
    },
    {
        "new-not-scaled": "You normalise only the stored rows. Divide by the norms of the new "
        "rows too.",
        "stored-not-scaled": "You normalise only the new rows, so a long stored document seems "
        "similar to every document. Divide by the norms of the stored rows too.",
    },
    {
        "one-minus-cosine": "You return 1 minus the similarity, which some libraries call the "
        "cosine distance. The task asks for the cosine itself."
    },
    replaces="knn_cosines",
)
def cosine_slips(slips: Slips, new: csr_array, stored: csr_array) -> np.ndarray:
    def scaled(rows: np.ndarray) -> np.ndarray:
        if "one-length-for-all" in slips:
            return rows / np.linalg.norm(rows)
        if "squared-lengths" in slips:
            return rows / np.maximum((rows**2).sum(axis=1, keepdims=True), 1e-12)
        return unit(rows, 1 if "sums-for-lengths" in slips else 2)

    a, b = new.toarray(), stored.toarray()
    a = a if "new-not-scaled" in slips else scaled(a)
    b = b if "stored-not-scaled" in slips else scaled(b)
    return 1 - a @ b.T if "one-minus-cosine" in slips else a @ b.T


@cosine.mistake(
    "root-of-a-negative",
    "For a cosine slightly greater than 1, you take the square root of a negative number. The "
    "distance should be 0.",
    replaces="unit_distances",
)
def unclipped(cosines: np.ndarray) -> np.ndarray:
    return np.sqrt(2 - 2 * cosines)


@cosine.mistake(
    "distance-above-zero",
    "For a cosine slightly greater than 1, you return a small positive distance. This happens if "
    "you take an absolute value. The distance should be 0.",
    replaces="unit_distances",
)
def mirrored(cosines: np.ndarray) -> np.ndarray:
    return np.sqrt(abs(2 - 2 * cosines))


@cosine.family(
    {"squared-distance": "The square root is missing: the formula gives the squared distance."},
    {
        "factor-of-two": "You use 1 minus the cosine as the squared distance. For unit vectors, "
        "the squared distance is twice as large."
    },
    replaces="unit_distances",
)
def distance_slips(slips: Slips, cosines: np.ndarray) -> np.ndarray:
    squares = np.maximum(1 - cosines, 0) * (1 if "factor-of-two" in slips else 2)
    return squares if "squared-distance" in slips else np.sqrt(squares)


@cosine.property(
    "One of your cosines is greater than 1, which is impossible. Check what you divide by.",
    of="knn_cosines",
)
def at_most_one(result: Any) -> bool:
    return not np.any(np.array(result) > 1 + 1e-5)


# ---- Rocchio's decision boundary

line = Exercise(
    "rocchio_line",
    "Rocchio's decision boundary",
    reference=[reference.rocchio_line],
    forbid=LIBRARY,
    hints=[
        "`X[y]` holds the topic's rows and `X[~y]` holds the others. Take the mean of each column. "
        "`np.asarray(...).ravel()` makes sure that a result is one-dimensional.",
        "A vector's squared norm is its dot product with itself. Which centroid comes first in "
        "the formula for b?",
    ],
)
LINE_CALL = "rocchio_line(X, y)"


@line.fixed("a few points", share=1)
def line_examples() -> list[Case]:
    tables = [
        ([[4, 0], [0, 3], [2, 2]], [True, False, True]),
        ([[1, 0], [3, 4]], [False, True]),
        ([[-1.5, 2.0], [0.0, 1.0], [0.0, 0.0], [3.0, -4.0]], [True, False, False, False]),
        ([[2], [0], [5]], [True, True, False]),
    ]
    return [Case(LINE_CALL, X=csr_array(rows), y=np.array(y)) for rows, y in tables]


@line.random("random documents", share=2)
def line_drawn(rng: Generator) -> list[Case]:
    return [
        Case(LINE_CALL, X=draw_counts(rng, rows, columns), y=rng.permutation(rows) < inside)
        for rows, columns, inside in [(5, 3, 2), (6, 6, 4), (12, 5, 3)]
    ]


@line.mistake(
    "sum-for-mean",
    "You add up each class's rows, so the larger class gets the longer vector. A centroid is the "
    "mean of the rows.",
)
def summed(X: csr_array, y: np.ndarray) -> tuple[np.ndarray, float]:
    inside, outside = X[y].sum(axis=0), X[~y].sum(axis=0)
    return inside - outside, (outside @ outside - inside @ inside) / 2


@line.mistake(
    "threshold-for-bias",
    "Your b has the opposite sign, so it is the threshold for w · x. The task adds b to w · x, "
    "and compares the sum with 0.",
)
def threshold(X: csr_array, y: np.ndarray) -> tuple[np.ndarray, float]:
    inside, outside = X[y].mean(axis=0), X[~y].mean(axis=0)
    return inside - outside, (inside @ inside - outside @ outside) / 2


@line.family(
    {
        "sum-for-mean": "",
        "divided-by-all": "You divide each class's sum by the total number of rows. Divide it by "
        "the number of rows in that class.",
        "centre-of-everything": "Your negative centroid is the mean of all the rows. It should "
        "leave out the rows in the topic.",
        "centres-rescaled": "You normalise the centroids. In this exercise, use them without "
        "rescaling.",
    },
    {
        "threshold-for-bias": "",
        "classes-swapped": "Both w and b have the opposite sign, so the topic is on the negative "
        "side. w should point from the other stories towards the topic.",
    },
    {
        "half-lost": "Your b is missing the factor of one half, so the decision boundary is not "
        "halfway between the centroids."
    },
    {
        "lengths-not-squared": "Your b uses the norms of the centroids. The formula uses their "
        "squared norms.",
        "length-of-difference": "For b, you subtract the centroids and then take the squared "
        "norm. Take the squared norm of each centroid first, and then subtract.",
    },
)
def line_slips(slips: Slips, X: csr_array, y: np.ndarray) -> tuple[np.ndarray, float]:
    def centre(rows: np.ndarray) -> np.ndarray:
        count = slips.pick({"sum-for-mean": 1, "divided-by-all": len(y)}, len(rows))
        return unit(rows.sum(axis=0)) if "centres-rescaled" in slips else rows.sum(axis=0) / count

    rows = X.toarray()
    inside, outside = centre(rows[y]), centre(rows if "centre-of-everything" in slips else rows[~y])
    w, power = inside - outside, 1 if "lengths-not-squared" in slips else 2
    b = np.linalg.norm(outside) ** power - np.linalg.norm(inside) ** power
    b = (w @ w if "length-of-difference" in slips else b) / (1 if "half-lost" in slips else 2)
    if "classes-swapped" in slips:
        return -w, -b
    return w, -b if "threshold-for-bias" in slips else b


@line.property(
    "Your decision boundary is not halfway between the two centroids. With your w and b, the two "
    "centroids should get scores of the same size and opposite signs. Compare your b with the "
    "formula, and check which rows go into each centroid."
)
def halfway(result: Any, X: Any, y: np.ndarray) -> bool:
    w, b = result
    if np.ndim(w) != 1 or np.ndim(b) != 0:
        return True
    scores = X @ np.array(w) + b
    return bool(np.isclose(scores[y].mean(), -scores[~y].mean(), atol=0.05))


# ---- The negative class

direction = Exercise(
    "rocchio_direction",
    "Subtract the negative class",
    reference=[reference.rocchio_direction],
    forbid=LIBRARY,
    hints=[
        "First divide each centroid by its own norm, and then subtract. `np.linalg.norm` gives "
        "the norm.",
        "If a centroid has norm 0, do not divide it. Note that `v /= norm` would change the "
        "caller's array, while `v / norm` makes a new array.",
    ],
)


def direction_case(inside: Any, outside: Any, gamma: float) -> Case:
    call = "rocchio_direction(inside, outside, gamma)"
    return Case(call, inside=np.array(inside, float), outside=np.array(outside, float), gamma=gamma)


@direction.fixed("small centroids, some all zeros", share=1)
def direction_examples() -> list[Case]:
    return [
        direction_case([3, 4], [0, 2], 1),
        direction_case([4, 0], [3, 4], 0.5),
        direction_case([0.3, 0.4], [1, 1], 0),
        direction_case([0, 0], [3, 4], 0.5),
        direction_case([3, 4], [0, 0], 1),
        direction_case([0, 0], [0, 0], 1),
        direction_case([3, -4], [-2, 0], 0.5),
    ]


@direction.random("random centres", share=2, rules=["unchanged"])
def direction_drawn(rng: Generator) -> list[Case]:
    pairs = [rng.uniform(0.05, 0.5, (2, size)).round(2) for size in (3, 5, 8)]
    return [direction_case(a, b, gamma) for (a, b), gamma in zip(pairs, (0.25, 1, 1.5))]


@direction.mistake(
    "centres-not-scaled",
    "You do not normalise the centroids, so the longer centroid has more effect. Divide each "
    "centroid by its norm first.",
)
def raw_centres(inside: np.ndarray, outside: np.ndarray, gamma: float) -> np.ndarray:
    return inside - gamma * outside


@direction.mistake(
    "empty-centre",
    "A centroid of zeros has norm 0, and you divide by that norm. Use zeros for its part of the "
    "formula.",
)
def nan_for_no_stories(inside: np.ndarray, outside: np.ndarray, gamma: float) -> np.ndarray:
    return inside / np.linalg.norm(inside) - gamma * outside / np.linalg.norm(outside)


@direction.mistake(
    "other-centre-dropped",
    "When one centroid is all zeros, you return only zeros. The other centroid's part of the "
    "formula should still be in the result.",
)
def gives_up(inside: np.ndarray, outside: np.ndarray, gamma: float) -> np.ndarray:
    if not inside.any() or not outside.any():
        return np.zeros(len(inside))
    return inside / np.linalg.norm(inside) - gamma * outside / np.linalg.norm(outside)


@direction.family(
    {
        "centres-not-scaled": "",
        "sums-for-lengths": "You divide each centroid by its sum. Divide it by its norm, which is "
        "the square root of its sum of squares.",
        "squared-lengths": "You divide each centroid by its squared norm. A norm is the square "
        "root of the sum of squares.",
        "size-for-length": "You divide each centroid by its number of entries, which is what "
        "`len` gives. Divide it by its norm, which is the square root of its sum of squares.",
    },
    {
        "gamma-ignored": "You ignore `gamma`. Your result is right only when `gamma` is 1.",
        "no-negative-class": "Your result does not use the negative centroid.",
        "negative-class-added": "You add the negative centroid. It should be subtracted.",
        "gamma-on-the-topic": "You multiply the topic's centroid by `gamma`. It should multiply "
        "only the negative centroid.",
    },
    {
        "difference-scaled": "You normalise the difference. The formula normalises only the two "
        "centroids.",
        "negatives-clipped": "You set negative weights to 0, as search engines often do. Keep "
        "them here, because they are evidence against the topic.",
    },
)
def direction_slips(slips: Slips, inside: Any, outside: Any, gamma: float) -> np.ndarray:
    if "size-for-length" in slips:
        inside, outside = inside / len(inside), outside / len(outside)
    elif "sums-for-lengths" in slips:
        inside, outside = inside / (inside.sum() or 1), outside / (outside.sum() or 1)
    elif "squared-lengths" in slips:
        inside, outside = inside / (inside @ inside or 1), outside / (outside @ outside or 1)
    elif "centres-not-scaled" not in slips:
        inside, outside = unit(inside), unit(outside)
    factors = {"gamma-ignored": 1, "no-negative-class": 0, "negative-class-added": -gamma}
    w = inside - slips.pick(factors, gamma) * outside
    if "gamma-on-the-topic" in slips:
        w = gamma * inside - outside
    return slips.pick({"difference-scaled": unit(w), "negatives-clipped": w.clip(0)}, w)


# ---- Finding the neighbours

nearest = Exercise(
    "knn_nearest",
    "Find the neighbours",
    reference=[reference.knn_nearest],
    forbid=LIBRARY,
    hints=[
        "`np.argsort` gives positions, from the least value to the greatest. You want the "
        "greatest first.",
        "If you reverse a sorted order, you also reverse the order of the ties. What could you "
        "sort instead?",
    ],
)


def nearest_case(similarities: Any, k: int) -> Case:
    return Case("knn_nearest(similarities, k)", similarities=np.array(similarities, float), k=k)


@nearest.fixed("short lists, one with a tie", share=1)
def nearest_examples() -> list[Case]:
    return [
        nearest_case([0.2, 0.9, 0.1, 0.5], 2),
        nearest_case([0.3, 0.1, 0.8], 1),
        nearest_case([0.4, 0.0, 0.7], 5),
        nearest_case([-3, -1, -2], 2),
        nearest_case([0.5, 0.9, 0.5, 0.5], 3),
        nearest_case([1, 0.2, 2.5, 4], 3),
        nearest_case([0.3, 0.3000002, 0.3000001], 2),
    ]


@nearest.random("random similarities", share=1, rules=["unchanged"])
def nearest_drawn(rng: Generator) -> list[Case]:
    return [nearest_case(rng.permutation(100)[:n] / 100, k) for n, k in [(6, 3), (9, 9), (20, 5)]]


@nearest.random("many ties", share=1)
def nearest_tied(rng: Generator) -> list[Case]:
    # Long enough that NumPy's default sort does not keep ties in order by luck.
    return [nearest_case(rng.integers(4, size=n) / 4, k) for n, k in [(24, 10), (70, 30)]]


@nearest.mistake(
    "farthest-for-nearest",
    "You take the least similar documents. The nearest document has the smallest distance, but "
    "the greatest similarity.",
)
def least_similar(similarities: np.ndarray, k: int) -> Any:
    return np.argsort(similarities, kind="stable")[:k]


@nearest.mistake(
    "later-tie-first",
    "When similarities are equal, you put the later position first. This happens if you sort in "
    "ascending order and then reverse. The earlier position should come first.",
)
def reversed_sort(similarities: np.ndarray, k: int) -> Any:
    return np.argsort(similarities, kind="stable")[::-1][:k]


@nearest.mistake(
    "values-not-positions",
    "You return the similarities. Return their positions, because the vote needs to know which "
    "documents are the neighbours.",
)
def greatest_values(similarities: np.ndarray, k: int) -> Any:
    return sorted(similarities, reverse=True)[:k]


@nearest.mistake(
    "position-repeated",
    "When similarities are equal, you return the same position several times. This happens if you "
    "look up a value with `index`. Sort the positions, not the values.",
)
def looked_up(similarities: np.ndarray, k: int) -> Any:
    return [list(similarities).index(value) for value in sorted(similarities, reverse=True)[:k]]


@nearest.family(
    {
        "farthest-for-nearest": "",
        "by-size": "You rank by absolute value. Keep the signs: -1 is a greater similarity than "
        "-3.",
    },
    {"later-tie-first": ""},
    {
        "nearest-last": "Your list is in reverse order. The nearest neighbour should come first.",
        "in-stored-order": "Your list is in order of position. Order it by similarity, with the "
        "greatest first.",
        "first-skipped": "You skip the most similar document. Here the new story is not one of "
        "the stored documents, so the most similar document is a real neighbour.",
    },
)
def nearest_slips(slips: Slips, similarities: np.ndarray, k: int) -> list[int]:
    keys = {"farthest-for-nearest": similarities, "by-size": -abs(similarities)}
    key, tie = slips.pick(keys, -similarities), -1 if "later-tie-first" in slips else 1
    ranked = sorted(range(len(key)), key=lambda i: (key[i], tie * i))
    top = ranked[1 : k + 1] if "first-skipped" in slips else ranked[:k]
    return slips.pick({"nearest-last": top[::-1], "in-stored-order": sorted(top)}, top)


@nearest.property(
    "Two of your neighbours are equally similar, and you put the later position first. The "
    "earlier position should come first, so use a stable sort."
)
def ties_in_order(result: Any, similarities: np.ndarray) -> bool:
    return not any(a > b and similarities[a] == similarities[b] for a, b in zip(result, result[1:]))


@nearest.property(
    "Your list has the same position twice. This happens if you mark a chosen document by "
    "overwriting its similarity with a number such as 0 or -1, which can still be the greatest. "
    "It also happens if you go on choosing when no document is left."
)
def no_position_twice(result: Any) -> bool:
    positions = [item for item in result if isinstance(item, int)]
    return len(set(positions)) == len(positions)


@nearest.property(
    "Your list has the wrong length. It should have `k` positions, or all the positions if there "
    "are fewer than `k`. Documents with equal, zero or negative similarities count too."
)
def k_positions(result: Any, similarities: np.ndarray, k: int) -> bool:
    return np.ndim(result) != 1 or len(result) == min(k, len(similarities))


@nearest.property(
    "Your positions are not in order of similarity, with the greatest first. Check that they are "
    "positions in the original array, and that you sort the chosen ones."
)
def greatest_first(result: Any, similarities: np.ndarray) -> bool:
    return all(similarities[a] >= similarities[b] for a, b in zip(result, result[1:]))


# ---- Votes

votes = Exercise(
    "knn_vote",
    "Count the votes",
    reference=[reference.knn_tally, reference.knn_vote],
    forbid=LIBRARY,
    hints=[
        "Loop over the neighbours and their weights together, with `zip`. Keep each topic's total "
        "in a dict.",
        "If you put each label in its own list, `knn_vote` can use `knn_tally`.",
        "Find the greatest score. Then go through `labels` in order, and return the first label "
        "with that score.",
    ],
)
TALLY_CALL = "knn_tally(topic_lists, weights)"
VOTE_CALL = "knn_vote(labels, weights)"


def draw_weights(rng: Generator, size: int) -> list[float]:
    """Sixteenths add up exactly, so whether two scores tie never depends on rounding."""
    return sorted((rng.integers(1, 16, size) / 16).tolist(), reverse=True)


@votes.random("scores of several topics", share=2)
def tally_drawn(rng: Generator) -> list[Case]:
    tables = [
        ([["grain", "corn"], ["grain"]], [0.5, 0.25]),
        ([["ship"], [], ["crude", "ship"]], [1, 1, 1]),
        ([["oil", "corn"], ["veg-oil", "corn"]], [2.5, 0.00003]),
    ]
    for size in (5, 9):
        lists = [rng.permutation(TOPICS)[: rng.integers(1, 4)].tolist() for _ in range(size)]
        tables.append((lists, draw_weights(rng, size)))
    return [Case(TALLY_CALL, topic_lists=lists, weights=weights) for lists, weights in tables]


@votes.fixed("votes with a clear winner", share=1)
def vote_examples() -> list[Case]:
    ballots = [
        ("ship corn corn", [1, 1, 1]),
        ("ship corn corn", [0.9, 0.3, 0.2]),
        ("corn ship ship", [0.5, 0.4, 0.3]),
        ("corn ship ship", [0.8, 0.2, 0.1]),
        ("trade", [0.5]),
        ("corn ship ship", [0.5, 0.25001, 0.25]),
        ("veg-oil oil corn", [0.5, 0.4, 0.3]),
    ]
    return [Case(VOTE_CALL, labels=text.split(), weights=weights) for text, weights in ballots]


@votes.random("random votes, and ties", share=2)
def vote_drawn(rng: Generator) -> list[Case]:
    # Each tie comes both ways round, so that no fixed order of the labels can pass by luck.
    a, b, c = rng.permutation(TOPICS)[:3].tolist()
    cases = []
    for x, y in [(a, b), (b, a)]:
        for labels in ([x, y], [x, y, y, x], [c, x, y, x, y]):
            cases.append(Case(VOTE_CALL, labels=labels, weights=[1] * len(labels)))
        cases.append(Case(VOTE_CALL, labels=[x, y, y], weights=[0.75, 0.5, 0.25]))
        cases.append(Case(VOTE_CALL, labels=[x, y, y, x, x], weights=[0.5, 0.5, 0.5, 0.25, 0.25]))
    for size in (5, 7, 9, 12):
        labels, weights = draw_labels(rng, 3, size), draw_weights(rng, size)
        cases.append(Case(VOTE_CALL, labels=labels, weights=weights))
    return cases


@votes.mistake(
    "weights-ignored",
    "You count the neighbours and ignore their weights. Each neighbour should add its own weight, "
    "not 1.",
    replaces="knn_tally",
)
def counted(topic_lists: list[list[str]], weights: list[float]) -> dict[str, int]:
    return dict(Counter(topic for found in topic_lists for topic in found))


@votes.family(
    {
        "weights-ignored": "",
        "weight-shared": "You divide a neighbour's weight among its topics. Each topic should get "
        "the whole weight.",
        "inverse-weights": "You add 1 divided by each weight, which would suit distances. These "
        "weights are already greater for nearer neighbours.",
    },
    {
        "first-topic-only": "Only a neighbour's first topic gets its vote. Each of its topics "
        "should get the vote."
    },
    {
        "score-overwritten": "A topic's score is only the weight of its last neighbour. Add each "
        "weight to the score, and do not replace the score.",
        "scores-averaged": "You average the weights of a topic's neighbours, so two neighbours "
        "count no more than one. Add the weights.",
        "scores-as-shares": "You divide by the total weight. The task asks for the sums, without "
        "any division.",
    },
    replaces="knn_tally",
)
def tally_slips(slips: Slips, topic_lists: list[list[str]], weights: list[float]) -> Weights:
    given: dict[str, list[float]] = {}
    for found, weight in zip(topic_lists, weights):
        for topic in found[:1] if "first-topic-only" in slips else found:
            wrong = {"weight-shared": weight / len(found), "inverse-weights": 1 / weight}
            vote = slips.pick(wrong | {"weights-ignored": 1}, weight)
            given.setdefault(topic, []).append(vote)
    ways = {
        "score-overwritten": lambda each: each[-1],
        "scores-averaged": np.mean,
        "scores-as-shares": lambda each: sum(each) / sum(weights),
    }
    return {topic: slips.pick(ways, sum)(each) for topic, each in given.items()}


@votes.mistake(
    "tie-by-alphabet",
    "In a tie, you choose by alphabetical order. This happens if you sort or compare the labels. "
    "Return the tied label that occurs first in `labels`.",
    replaces="knn_vote",
)
def first_in_alphabet(labels: list[str], weights: list[float]) -> str:
    classes, which = np.unique(labels, return_inverse=True)
    return str(classes[np.bincount(which, weights).argmax()])


@votes.mistake("tie-by-alphabet", replaces="knn_vote")
def last_in_alphabet(labels: list[str], weights: list[float]) -> str:
    return max((sum(w for y, w in zip(labels, weights) if y == c), c) for c in labels)[1]


@votes.mistake("weights-ignored", replaces="knn_vote")
def commonest(labels: list[str], weights: list[float]) -> str:
    return max(labels, key=labels.count)


@votes.mistake(
    "greatest-name",
    "You always return the label that is last in alphabetical order. This happens with `max` of a "
    "dict, which compares the keys. Use `key=` to compare the scores.",
    replaces="knn_vote",
)
def greatest_name(labels: list[str], weights: list[float]) -> str:
    return max(labels)


@votes.property(
    "You return a single letter, not a whole label. This can happen if you give `knn_tally` a list "
    "of strings, because a loop over a string goes through its letters. Put each label in its own "
    "list.",
    of="knn_vote",
)
def a_whole_label(result: Any) -> bool:
    return not (isinstance(result, str) and len(result) == 1)


@votes.family(
    {
        "weights-ignored": "",
        "nearest-decides": "You always return the nearest neighbour's label. Add up the weights "
        "of all the neighbours that have each label.",
    },
    {
        "tie-by-alphabet": "",
        "tie-to-the-later": "In a tie, you choose the tied label whose first position in `labels` "
        "is the latest. Choose the one whose first position is the earliest.",
        "tie-to-the-quicker": "In a tie, you choose the label that reaches its total first. "
        "Choose the tied label that occurs first in `labels`.",
        "tie-to-any-nearest": "In a tie, you choose the nearest neighbour's label, even when it "
        "is not one of the tied labels.",
    },
    replaces="knn_vote",
)
def vote_slips(slips: Slips, labels: list[str], weights: list[float]) -> str:
    used: list[float] = [1] * len(labels) if "weights-ignored" in slips else weights
    scores = reference.knn_tally([[label] for label in labels], used)
    tied = [label for label in scores if scores[label] == max(scores.values())]
    winners = {
        "nearest-decides": labels[0],
        "tie-by-alphabet": min(tied),
        "tie-to-the-later": tied[-1],
        "tie-to-the-quicker": max(tied, key=labels[::-1].index),
        "tie-to-any-nearest": labels[0] if len(tied) > 1 else tied[0],
    }
    return slips.pick(winners, tied[0])


@votes.property(
    "Your label ties with a label that occurs earlier in `labels`. Return the earlier label. (If "
    "you use a set, note that it does not keep its items in order.)",
    of="knn_vote",
)
def no_earlier_equal(result: Any, labels: list[str], weights: list[float]) -> bool:
    scores = {c: sum(w for y, w in zip(labels, weights) if y == c) for c in labels}
    if result not in labels or scores[result] < max(scores.values()):
        return True
    return all(scores[c] < scores[result] for c in labels[: labels.index(result)])


@votes.property(
    "Your result is not one of the strings in `labels`. Return the winning label alone, without "
    "its score or its position.",
    of="knn_vote",
)
def one_of_the_labels(result: Any, labels: list[str]) -> bool:
    return result in labels


@votes.property(
    "Another label has a greater total weight than the one that you return. Add up the weights of "
    "each label without rounding them, and then choose the greatest total.",
    of="knn_vote",
)
def no_greater_total(result: Any, labels: list[str], weights: list[float]) -> bool:
    scores = {c: sum(w for y, w in zip(labels, weights) if y == c) for c in labels}
    return scores[result] == max(scores.values())


@votes.property(
    "The keys of your dict are not exactly the topics that occur in `topic_lists`. Start from an "
    "empty dict in each call, and loop over each neighbour's list of topics.",
    of="knn_tally",
)
def a_key_for_each_topic(result: Any, topic_lists: list[list[str]]) -> bool:
    return result.keys() == {topic for found in topic_lists for topic in found}


# ---- Predicting results

intuition = Question(
    "knn_intuition",
    "Predict the results",
    answers={
        "border_between_centres": 5,
        "verdict_of_all_hundred": "trade",
        "accuracy_on_own_stories": 1,
    },
    hints=[
        "Compute the two centroids, which are means. The decision boundary is equally far from "
        "both.",
        "With k = 100, which training stories are neighbours? With k = 1, if you classify a "
        "training story, which training story is nearest to it?",
    ],
)
intuition.wrong(
    "centre-for-border",
    "That is the topic's centroid. The decision boundary lies between the two centroids.",
    border_between_centres=6,
)
intuition.wrong(
    "border-in-the-gap",
    "That is the middle of the widest gap between two stories. Rocchio's classifier uses only the "
    "two centroids.",
    border_between_centres=7.5,
)
intuition.wrong(
    "mean-of-all-stories",
    "That is the mean of all six stories, which is nearer to the centroid of the larger class. "
    "The decision boundary depends on the two centroids, and not on the sizes of the classes.",
    border_between_centres=5.33,
)
intuition.wrong(
    "accuracy-in-percent",
    "That is a percentage. Give the accuracy as a proportion, from 0 to 1.",
    accuracy_on_own_stories=100,
)
intuition.wrong(
    "copy-decides",
    "The copied story is the nearest neighbour, but it has only one of the 100 equal votes.",
    verdict_of_all_hundred="money",
)


# ---- Leave-one-out

left_out = Exercise(
    "knn_left_out",
    "Repair leave-one-out",
    reference=[reference.knn_left_out],
    needs=[nearest, votes],
    forbid=LIBRARY,
    hints=[
        "In the draft, which document is nearest to document `i`?",
        "Leave a document out by its position, not by its rank or its similarity. `enumerate` "
        "gives each row's position.",
        "Make sure that `k` neighbours remain, and that their positions still match `labels`.",
    ],
)


def left_out_case(similarities: Any, labels: list[str], k: int) -> Case:
    call = "knn_left_out(similarities, labels, k)"
    return Case(call, similarities=np.array(similarities, float), labels=labels, k=k)


@left_out.fixed("a few stories, with copies and unrelated ones", share=1)
def left_out_examples() -> list[Case]:
    plain = [[1, 0.6, 0.2], [0.6, 1, 0.4], [0.2, 0.4, 1]]
    copies = [[1, 1, 0.3], [1, 1, 0.3], [0.3, 0.3, 1]]
    stranger = [[1, 0, 0], [0, 1, 0.5], [0, 0.5, 1]]
    labels = ["corn", "ship", "trade"]
    cases = [left_out_case(table, labels, 1) for table in (plain, copies, stranger)]
    # The last of three copies is not even among its own two nearest.
    cases += [left_out_case(plain, labels, 2), left_out_case(np.ones((3, 3)), labels, 1)]
    close = [[1, 0.5001, 0.5002], [0.5001, 1, 0.2], [0.5002, 0.2, 1]]
    cases += [left_out_case(close, labels, 1)]
    # Comparing positions with `is` works only up to 256.
    many = ["corn"] * 257 + ["ship"]
    return [*cases, Case("list(knn_left_out(np.eye(258), labels, 1))[-2:]", labels=many)]


@left_out.random("random stories", share=2, rules=["unchanged"])
def left_out_drawn(rng: Generator) -> list[Case]:
    cases = []
    for size, k in [(6, 1), (8, 2), (10, 3), (12, 4), (14, 3), (14, 5)]:
        vectors = unit(draw_counts(rng, size, 6).toarray())
        labels = rng.permutation(np.resize(TOPICS[:3], size)).tolist()
        # One copy under another label, which a story's own vote always gets wrong for k = 1.
        vectors[-1], labels[-1] = vectors[0], TOPICS[3]
        cases.append(left_out_case((vectors @ vectors.T).round(2), labels, k))
    return cases


@left_out.mistake(
    "as-given",
    "Each document is still among its own neighbours, so it votes for its own label.",
)
def own_neighbour(similarities: np.ndarray, labels: list[str], k: int) -> list[str]:
    rankings = np.argsort(-similarities, kind="stable")[:, :k]
    ballots = [[labels[j] for j in ranking] for ranking in rankings]
    return [max(ballot, key=ballot.count) for ballot in ballots]


@left_out.mistake(
    "first-dropped",
    "You remove the document that is ranked first. If that is a copy, the document itself remains "
    "and votes for its own label. Leave the document out by its position.",
)
def drops_the_first(similarities: np.ndarray, labels: list[str], k: int) -> list[str]:
    rankings = np.argsort(-similarities, kind="stable")[:, 1 : k + 1]
    ballots = [[labels[j] for j in ranking] for ranking in rankings]
    return [max(ballot, key=ballot.count) for ballot in ballots]


@left_out.mistake(
    "positions-compared-with-is",
    "In a long list, the later documents still vote for themselves. This happens if you compare "
    "positions with `is`, which tests for the same object. Compare numbers with `==` or `!=`.",
)
def by_identity(similarities: np.ndarray, labels: list[str], k: int) -> list[str]:
    rankings = np.argsort(-similarities, kind="stable")[:, : k + 1].tolist()
    ballots = [[labels[j] for j in top if j is not i][:k] for i, top in enumerate(rankings)]
    return [max(ballot, key=ballot.count) for ballot in ballots]


@left_out.family(
    {
        "first-dropped": "",
        "own-similarity-zero": "A document whose similarities to all the others are 0 still votes "
        "for itself. This happens if you set its own similarity to 0, because it then ties with "
        "the others.",
        "copies-dropped": "You leave out every document with a similarity of 1. A copy is another "
        "document, so it should still vote.",
        "labels-shifted": "For a neighbour that comes after the document, you use the label of the "
        "position before it. This happens if you delete the document from its row, because the "
        "later positions then go down by 1.",
    },
    {
        "one-voter-too-many": "Your predictions use k + 1 neighbours. They should use k.",
        "one-voter-too-few": "Your predictions use k - 1 neighbours when k is more than 1. Replace "
        "the document that you leave out by the next nearest document.",
    },
    {
        "votes-weighted": "You weight the votes by similarity. This task asks for equal votes.",
        "tie-by-alphabet": "When labels have equally many votes, you choose by alphabetical order. "
        "Choose the tied label that has the nearest neighbour, as `knn_vote` does.",
    },
)
def left_out_slips(slips: Slips, similarities: np.ndarray, labels: list[str], k: int) -> list[str]:
    voters = slips.pick({"one-voter-too-many": k + 1, "one-voter-too-few": max(k - 1, 1)}, k)
    verdicts = []
    for i, row in enumerate(similarities):
        own = np.arange(len(row)) == i
        ranked = np.argsort(-row * ~own if "own-similarity-zero" in slips else -row, kind="stable")
        others = ranked[ranked != i]
        rankings = {
            "first-dropped": ranked[1:],
            "own-similarity-zero": ranked,
            "copies-dropped": others[row[others] < 1] if row.min() < 1 else others,
            "labels-shifted": others - (others > i),
        }
        top = slips.pick(rankings, others)[:voters]
        weights = [row[j] if "votes-weighted" in slips else 1 for j in top]
        scores = reference.knn_tally([[labels[j]] for j in top], weights)
        candidates = sorted(scores) if "tie-by-alphabet" in slips else list(scores)
        verdicts.append(max(candidates, key=scores.__getitem__))
    return verdicts


@left_out.property(
    "You predict a label for a document although no other document has that label. So the "
    "document votes for itself, or a neighbour's position is matched with the wrong label. Leave "
    "the document out by its position, and keep the positions of the others."
)
def no_vote_for_itself(result: Any, labels: list[str]) -> bool:
    if len(result) != len(labels):
        return True
    return not any(given == own and labels.count(own) == 1 for given, own in zip(result, labels))


# ---- The inverted index

postings = Exercise(
    "inverted_index",
    "An inverted index",
    reference=[reference.inverted_index, reference.index_scores],
    forbid=LIBRARY,
    hints=[
        "Go through the documents once, with `enumerate`. Each term of a document adds one pair "
        "to that term's list. Create the list when you first see the term.",
        "To compute the scores, loop over the query's terms. For each term, loop over its "
        "postings. `index.get(term, [])` gives an empty list for an unknown term.",
        "For each posting, multiply two weights, and add the product to the score of the "
        "posting's document.",
    ],
)
INDEX_CALL = "inverted_index(documents)"
SCORES_CALL = "index_scores(query, index)"


def draw_documents(rng: Generator, count: int) -> list[Weights]:
    """The openings of film reviews, with weights of no meaning."""
    openings = (samples.words(text)[:8] for text in samples.snippets(rng, count)["text"])
    return [{word: int(rng.integers(1, 10)) / 10 for word in words} for words in openings]


@postings.random("building an index", share=1, rules=["unchanged"])
def index_drawn(rng: Generator) -> list[Case]:
    collections: list[list[Weights]] = [
        [{"oil": 0.6, "ship": 0.8}, {"oil": 1.0}],
        [{"corn": 0.5}, {}, {"corn": 0.5}],
        [],
        draw_documents(rng, 5),
        [{"US": 2.5}, {}, {"us": 0.0004}, *[{} for _ in range(7)], {"us": 3.0}],
    ]
    return [Case(INDEX_CALL, documents=documents) for documents in collections]


@postings.random("scoring a query", share=1, rules=["unchanged"])
def scores_drawn(rng: Generator) -> list[Case]:
    small = {"oil": [(0, 0.6), (2, 1.0)], "ship": [(0, 0.8)], "corn": [(1, 1.0)]}
    queries: list[Weights] = [{"oil": 0.5, "ship": 0.25}, {"gold": 0.6, "corn": 0.8}, {}]
    cases = [Case(SCORES_CALL, query=query, index=small) for query in queries]
    common = {"the": [(position, 0.02) for position in range(12)]}
    cases.append(Case(SCORES_CALL, query={"the": 0.01}, index=common))
    documents = draw_documents(rng, 7)
    query = {term: 1 - w / 2 for term, w in (documents[2] | documents.pop()).items()}
    return [*cases, Case(SCORES_CALL, query=query, index=reference.inverted_index(documents))]


@postings.mistake(
    "postings-overwritten",
    "Each term keeps only its last posting. Append to the term's list, and do not start a new "
    "list each time.",
    replaces="inverted_index",
)
def last_posting(documents: list[Weights]) -> dict[str, Any]:
    return {term: [(i, w)] for i, document in enumerate(documents) for term, w in document.items()}


@postings.family(
    {
        "counted-from-one": "Your positions start at 1. They should start at 0.",
        "position-looked-up": "Two equal documents get the same position. This happens with "
        "`documents.index`. Use `enumerate` to get the positions.",
        "empty-not-counted": "You skip empty documents when you count positions. An empty "
        "document has no postings, but it still has a position.",
    },
    {
        "pair-reversed": "Your pairs have the weight first. The position should come first.",
        "weights-left-out": "Your lists hold positions only. A posting has the weight too.",
    },
    {
        "first-posting-lost": "Each term's first posting is missing. When you create a term's "
        "list, also add the current document to it."
    },
    replaces="inverted_index",
)
def index_slips(slips: Slips, documents: list[Weights]) -> dict[str, Any]:
    index: dict[str, Any] = {}
    kept = [d for d in documents if d or "empty-not-counted" not in slips]
    for i, document in enumerate(kept):
        at = slips.pick({"counted-from-one": i + 1, "position-looked-up": kept.index(document)}, i)
        for term, w in document.items():
            posting = slips.pick({"pair-reversed": (w, at), "weights-left-out": at}, (at, w))
            index.setdefault(term, []).append(posting)
    return {t: found[1:] for t, found in index.items()} if "first-posting-lost" in slips else index


@postings.property(
    "A term's list has a posting for a document that does not contain the term. This happens if "
    "all the terms share one list, as with `dict.fromkeys`, or if you count positions in another "
    "way than `enumerate(documents)` does.",
    of="inverted_index",
)
def only_real_postings(result: Any, documents: list[Weights]) -> bool:
    return all(term in documents[i] for term, found in result.items() for i, _ in found)


@postings.mistake(
    "query-weights-ignored",
    "You add up only the documents' weights. For a dot product, multiply each one by the term's "
    "weight in the query.",
    replaces="index_scores",
)
def without_query(query: Weights, index: dict[str, Any]) -> dict[int, float]:
    scores: dict[int, float] = {}
    for term in query:
        for position, weight in index.get(term, []):
            scores[position] = scores.get(position, 0) + weight
    return scores


@postings.mistake(
    "unknown-term",
    "Your function stops with a `KeyError` when a term of the query is not in the index. Such a "
    "term has no postings, so skip it.",
    replaces="index_scores",
)
def every_term_known(query: Weights, index: dict[str, Any]) -> dict[int, float]:
    scores: dict[int, float] = {}
    for term in query:
        for position, weight in index[term]:
            scores[position] = scores.get(position, 0) + query[term] * weight
    return scores


@postings.family(
    {
        "query-weights-ignored": "",
        "stored-weights-ignored": "You add up only the query's weights. For a dot product, "
        "multiply each one by the term's weight in the document.",
    },
    {
        "sum-overwritten": "A document's score comes from only one of the terms that it has in "
        "common with the query. Add up the products for all those terms."
    },
    {
        "every-document-scored": "You include documents that have no term in common with the "
        "query. Leave them out: the index saves time because we never read them."
    },
    replaces="index_scores",
)
def scores_slips(slips: Slips, query: Weights, index: dict[str, Any]) -> dict[int, float]:
    everyone = {i: 0.0 for found in index.values() for i, _ in found}
    scores = everyone if "every-document-scored" in slips else {}
    for term, asked in query.items():
        for i, w in index.get(term, []):
            wrong = {"query-weights-ignored": w, "stored-weights-ignored": asked}
            so_far = 0 if "sum-overwritten" in slips else scores.get(i, 0)
            scores[i] = so_far + slips.pick(wrong, asked * w)
    return scores


# ---- Bias and variance

parts = Exercise(
    "bias_variance",
    "Bias and variance",
    reference=[reference.bias_variance],
    forbid=[*LIBRARY, "mlxtend"],
    hints=[
        "Each story has its own p: the mean of its column. `True` counts as 1 in a mean.",
        "First compute both formulas for every story, and then average over the stories. The two "
        "results should add up to the error rate.",
    ],
)


def parts_case(predictions: Any, truth: Any) -> Case:
    call = "bias_variance(predictions, truth)"
    return Case(call, predictions=np.array(predictions, bool), truth=np.array(truth, bool))


@parts.fixed("learners with and without variance", share=1)
def parts_examples() -> list[Case]:
    return [
        parts_case([[1, 1], [1, 0]], [1, 0]),
        parts_case([[1, 0, 0]], [0, 1, 0]),
        parts_case([[1], [0], [0], [0]], [1]),
        parts_case([[1, 0, 1], [1, 0, 0], [0, 0, 0]], [1, 1, 0]),
    ]


@parts.random("random predictions", share=2)
def parts_drawn(rng: Generator) -> list[Case]:
    return [
        parts_case(rng.random((sets, stories)) < rng.random(stories), rng.random(stories) < 0.5)
        for sets, stories in [(5, 4), (6, 6), (7, 12)]
    ]


@parts.mistake(
    "averaged-too-soon",
    "You average over all the stories before you use the formulas, so errors in opposite "
    "directions cancel. Each story has its own p.",
)
def one_share(predictions: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    p = predictions.mean()
    return (p - truth.mean()) ** 2, p * (1 - p)


@parts.mistake(
    "error-for-bias",
    "Your first number is the whole error rate. The squared bias compares the true label with the "
    "average prediction, not with each prediction.",
)
def whole_error(predictions: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    return np.mean(predictions != truth), predictions.var(axis=0).mean()


@parts.family(
    {
        "bias-not-squared": "You average the absolute value of each story's bias. Average the "
        "squares instead.",
        "bias-with-sign": "You average each story's bias with its sign. Square it first.",
        "mean-then-square": "You square the mean of the stories' biases, so positive and negative "
        "biases cancel. Square first, and then average.",
        "majority-verdict": "Your first number is the error rate of each story's most common "
        "prediction. Some books define bias in that way, but this task uses the proportion p.",
    },
    {
        "sample-variance": "Your variance divides by the number of training sets minus 1. Use p(1 "
        "- p), so that the two parts add up to the error rate.",
        "variance-across-stories": "You measure how one training set's predictions vary over the "
        "stories. Measure how one story's predictions vary over the training sets.",
        "variance-of-everything": "You compute one variance for the whole array. Compute the "
        "variance for each story, and then average.",
        "standard-deviation": "You average standard deviations. The variance has no square root.",
    },
    {"summed-over-stories": "You add up over the stories. The task asks for their average."},
)
def parts_slips(slips: Slips, predictions: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    p, sets = predictions.mean(axis=0), len(predictions)
    biases = {
        "bias-not-squared": abs(p - truth),
        "bias-with-sign": p - truth,
        "mean-then-square": np.mean(p - truth) ** 2,
        "majority-verdict": (p > 0.5) != truth,
    }
    spreads = {
        "sample-variance": p * (1 - p) * (sets / (sets - 1) if sets > 1 else np.nan),
        "variance-across-stories": predictions.var(axis=1),
        "variance-of-everything": predictions.var(),
        "standard-deviation": predictions.std(axis=0),
    }
    over = np.sum if "summed-over-stories" in slips else np.mean
    return over(slips.pick(biases, (p - truth) ** 2)), over(slips.pick(spreads, p * (1 - p)))


@parts.property(
    "Your two numbers do not add up to the error rate, which is the proportion of wrong "
    "predictions."
)
def add_up_to_the_error(result: Any, predictions: np.ndarray, truth: np.ndarray) -> bool:
    return bool(np.isclose(sum(result), np.mean(predictions != truth), atol=1e-5))


# ---- Quiz items


@cosine.quiz(
    "Cosine similarity",
    question="""
    Two stories are represented by these vectors of counts, with no other weighting.

    | Story | oil | price | wheat | export |
    |---|---|---|---|---|
    {{ [["First", *x], ["Second", *z]] }}

    What is their cosine similarity?
    """,
    answer="knn_cosines(csr_array([x]), csr_array([z]))[0, 0]",
    working=r"""
    The dot product is {{ x @ z }}. The norms are $\sqrt{{{ x @ x }}} = {{ a = math.sqrt(x @ x) }}$
    and $\sqrt{{{ z @ z }}} = {{ b = math.sqrt(z @ z) }}$. So the cosine is
    ${{ x @ z }} / ({{ a }} \times {{ b }}) = {{ x @ z / (a * b) }}$.
    """,
    catches=["not-normalised", "squared-lengths", "sums-for-lengths", "one-minus-cosine"],
)
def quiz_cosine(rng: Generator) -> dict[str, Any]:
    x, z = (rng.permutation([0, *rng.integers(1, 6, 3)]).astype(float) for _ in range(2))
    return {"x": x, "z": z}


@votes.quiz(
    "A weighted vote of neighbours",
    question="""
    The table gives the cosine similarity between a new story and each of seven training stories.

    | Training story | Similarity | Topic |
    |---|---|---|
    {{ rows }}

    A $k$-nearest-neighbours classifier has $k = {{ k }}$, and each neighbour's vote has a weight
    equal to its similarity. What is the total weight of the votes for "grain"?
    """,
    answer="""knn_tally(
        [[topics[i]] for i in knn_nearest(similarities, k)],
        [similarities[i] for i in knn_nearest(similarities, k)],
    ).get("grain", 0)""",
    working="""
    The {{ k }} nearest stories are those with the greatest similarities: stories
    {{ [i + 1 for i in nearest] }}. The grain stories among them have the similarities
    {{ weights = [similarities[i] for i in nearest if topics[i] == "grain"] }}, which add up to
    {{ sum(weights) }}.
    """,
    catches=["weights-ignored", "scores-averaged", "scores-as-shares", "farthest-for-nearest"],
    wrong={
        'similarities[topics == "grain"].sum()': "You let every grain story vote. Only the k "
        "nearest stories are neighbours."
    },
)
def quiz_vote(rng: Generator) -> dict[str, Any] | None:
    similarities, k = rng.choice(range(5, 90), 7, replace=False) / 100, int(rng.integers(4, 6))
    topics = rng.permutation(["grain"] * 4 + ["crude", "trade", "trade"])
    nearest = np.argsort(-similarities)[:k]
    if not 2 <= (topics[nearest] == "grain").sum() <= 3:
        return None
    rows = list(zip(range(1, 8), similarities, topics))
    values = {"similarities": similarities, "topics": topics, "k": k}
    return values | {"nearest": nearest, "rows": rows}
