"""Exercises of lesson 10: Rocchio and nearest neighbours."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from autograde.authoring import Case, Exercise, Question, Slips, samples
from autograde.reference import neighbours as reference

LIBRARY = ["sklearn", "scipy.spatial"]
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
        "Entry `[i, j]` is divided by two lengths. `np.outer` makes a table of their products. "
        "Where a product is 0 the dot product is 0 too, so any other divisor will do.",
        "The formula gives the squared distance. `np.maximum` can keep it from going below 0.",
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
    "These are plain dot products, which grow with a document's length. A cosine divides by the "
    "lengths of both vectors.",
    replaces="knn_cosines",
)
def dot_products(new: csr_array, stored: csr_array) -> np.ndarray:
    return (new @ stored.T).toarray()


@cosine.mistake(
    "empty-document",
    "A row of zeros has length 0, and you divide by it. The task sets its cosines to 0.",
    replaces="knn_cosines",
)
def nan_when_empty(new: csr_array, stored: csr_array) -> np.ndarray:
    lengths = [np.sqrt(A.multiply(A).sum(axis=1)) for A in (new, stored)]
    return (new @ stored.T).toarray() / np.outer(*lengths)


@cosine.family(
    {
        "squared-lengths": "You divide by the squared lengths. A length is the square root of "
        "the sum of squares.",
        "sums-for-lengths": "You divide by each row's sum. Its length is the square root of its "
        "sum of squares.",
        "one-length-for-all": "You divide by one length for a whole matrix, as a norm without "
        "`axis` gives. Each row has a length of its own.",
    },
    {
        "new-not-scaled": "Only the stored rows are scaled. The new rows' lengths count too.",
        "stored-not-scaled": "Only the new rows are scaled, so a long stored document looks "
        "similar to everything. Its length counts too.",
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
    "A cosine just above 1 leaves a negative number under the root. Its distance should be 0.",
    replaces="unit_distances",
)
def unclipped(cosines: np.ndarray) -> np.ndarray:
    return np.sqrt(2 - 2 * cosines)


@cosine.mistake(
    "distance-above-zero",
    "A cosine just above 1 gets a small distance, as an absolute value would give. It should be 0.",
    replaces="unit_distances",
)
def mirrored(cosines: np.ndarray) -> np.ndarray:
    return np.sqrt(abs(2 - 2 * cosines))


@cosine.family(
    {"squared-distance": "The square root is missing: the formula gives the squared distance."},
    {
        "factor-of-two": "You start from 1 minus the cosine. The squared distance between unit "
        "vectors is twice that."
    },
    replaces="unit_distances",
)
def distance_slips(slips: Slips, cosines: np.ndarray) -> np.ndarray:
    squares = np.maximum(1 - cosines, 0) * (1 if "factor-of-two" in slips else 2)
    return squares if "squared-distance" in slips else np.sqrt(squares)


@cosine.property(
    "A cosine is never greater than 1, and one of yours is. Look at what you divide by.",
    of="knn_cosines",
)
def at_most_one(result: Any) -> bool:
    return not np.any(np.array(result) > 1 + 1e-5)


# ---- Rocchio's line

line = Exercise(
    "rocchio_line",
    "Rocchio's line",
    reference=[reference.rocchio_line],
    forbid=LIBRARY,
    hints=[
        "`X[y]` holds the topic's rows and `X[~y]` the others. Take the mean of each column.",
        "A vector's squared length is its dot product with itself. Which centre comes first in b?",
    ],
)
LINE_CALL = "rocchio_line(X, y)"


@line.fixed("a few points", share=1)
def line_examples() -> list[Case]:
    tables = [
        ([[4, 0], [0, 3], [2, 2]], [True, False, True]),
        ([[1, 0], [3, 4]], [False, True]),
        ([[-1.5, 2.0], [0.0, 1.0], [0.0, 0.0], [3.0, -4.0]], [True, False, False, False]),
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
    "You add up each class's rows, so the larger class gets the longer vector. A centre is their "
    "mean.",
)
def summed(X: csr_array, y: np.ndarray) -> tuple[np.ndarray, float]:
    inside, outside = X[y].sum(axis=0), X[~y].sum(axis=0)
    return inside - outside, (outside @ outside - inside @ inside) / 2


@line.mistake(
    "threshold-for-bias",
    "Your b has the opposite sign: it is the threshold that w · x must reach. The task adds b to "
    "w · x, and compares with 0.",
)
def threshold(X: csr_array, y: np.ndarray) -> tuple[np.ndarray, float]:
    inside, outside = X[y].mean(axis=0), X[~y].mean(axis=0)
    return inside - outside, (inside @ inside - outside @ outside) / 2


@line.family(
    {
        "sum-for-mean": "",
        "divided-by-all": "You divide each class's sum by the number of all the rows. A centre is "
        "the mean of its own class's rows.",
        "centre-of-everything": "Your negative centre is the mean of all the rows. It should "
        "leave out those in the topic.",
        "centres-rescaled": "You scale the centres to length 1. This line uses them as they are.",
    },
    {
        "threshold-for-bias": "",
        "classes-swapped": "Both w and b have the opposite sign, so the topic is on the negative "
        "side. w should point from the other stories towards the topic.",
    },
    {"half-lost": "Your b lacks its factor of one half, so the border is not halfway."},
    {
        "lengths-not-squared": "Your b uses the centres' lengths. The formula has their squares.",
        "length-of-difference": "Your b uses the squared length of the centres' difference. The "
        "formula has the difference of their squared lengths.",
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


# ---- The negative class

direction = Exercise(
    "rocchio_direction",
    "Subtract the negative class",
    reference=[reference.rocchio_direction],
    forbid=LIBRARY,
    hints=[
        "Scale each centre by its own length first, and only then subtract. `np.linalg.norm` "
        "gives a length.",
        "A centre of length 0 is fine as it is. `v /= length` would change the caller's array, "
        "while `v / length` makes a new one.",
    ],
)


def direction_case(inside: Any, outside: Any, gamma: float) -> Case:
    call = "rocchio_direction(inside, outside, gamma)"
    return Case(call, inside=np.array(inside, float), outside=np.array(outside, float), gamma=gamma)


@direction.fixed("small centres, some all zeros", share=1)
def direction_examples() -> list[Case]:
    return [
        direction_case([3, 4], [0, 2], 1),
        direction_case([4, 0], [3, 4], 0.5),
        direction_case([0.3, 0.4], [1, 1], 0),
        direction_case([0, 0], [3, 4], 0.5),
        direction_case([3, 4], [0, 0], 1),
    ]


@direction.random("random centres", share=2, rules=["unchanged"])
def direction_drawn(rng: Generator) -> list[Case]:
    pairs = [rng.uniform(0.05, 0.5, (2, size)).round(2) for size in (3, 5, 8)]
    return [direction_case(a, b, gamma) for (a, b), gamma in zip(pairs, (0.25, 1, 1.5))]


@direction.mistake(
    "centres-not-scaled",
    "You use the centres as they are. Scale each to length 1 first, or the longer one counts for "
    "more.",
)
def raw_centres(inside: np.ndarray, outside: np.ndarray, gamma: float) -> np.ndarray:
    return inside - gamma * outside


@direction.mistake(
    "empty-centre",
    "A centre of zeros has length 0, and you divide by it. It should contribute zeros.",
)
def nan_for_no_stories(inside: np.ndarray, outside: np.ndarray, gamma: float) -> np.ndarray:
    return inside / np.linalg.norm(inside) - gamma * outside / np.linalg.norm(outside)


@direction.mistake(
    "other-centre-dropped",
    "When one centre is all zeros, your whole result is. The other centre still contributes.",
)
def gives_up(inside: np.ndarray, outside: np.ndarray, gamma: float) -> np.ndarray:
    if not inside.any() or not outside.any():
        return np.zeros(len(inside))
    return inside / np.linalg.norm(inside) - gamma * outside / np.linalg.norm(outside)


@direction.family(
    {
        "centres-not-scaled": "",
        "sums-for-lengths": "You divide each centre by its sum. Its length is the square root of "
        "its sum of squares.",
        "size-for-length": "You divide each centre by its number of entries, which is what `len` "
        "gives. Its length is the square root of its sum of squares.",
    },
    {
        "gamma-ignored": "Your result is that for a gamma of 1, whatever `gamma` is.",
        "no-negative-class": "The negative class plays no part in your result.",
        "negative-class-added": "You add the negative class. It should be taken away.",
    },
    {
        "difference-scaled": "You scale the difference to length 1. The formula scales only the "
        "two centres.",
        "negatives-clipped": "You set negative weights to 0, as search engines often do. Here "
        "they stay, as evidence against the topic.",
    },
)
def direction_slips(slips: Slips, inside: Any, outside: Any, gamma: float) -> np.ndarray:
    if "size-for-length" in slips:
        inside, outside = inside / len(inside), outside / len(outside)
    elif "centres-not-scaled" not in slips:
        inside, outside = unit(np.array([inside, outside]), 1 if "sums-for-lengths" in slips else 2)
    factors = {"gamma-ignored": 1, "no-negative-class": 0, "negative-class-added": -gamma}
    w = inside - slips.pick(factors, gamma) * outside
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
        "Reversing a sorted order reverses its ties too. What could you sort instead?",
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
    "You take the least similar documents. With a distance the least is the nearest, but with a "
    "similarity it is the greatest.",
)
def least_similar(similarities: np.ndarray, k: int) -> Any:
    return np.argsort(similarities, kind="stable")[:k]


@nearest.mistake(
    "later-tie-first",
    "Among equal similarities you prefer the later position, as happens when an ascending order "
    "is read from its end. The earlier one should rank higher.",
)
def reversed_sort(similarities: np.ndarray, k: int) -> Any:
    return np.argsort(similarities, kind="stable")[::-1][:k]


@nearest.mistake(
    "values-not-positions",
    "These are the similarities themselves. The vote needs to know whose they are: return their "
    "positions.",
)
def greatest_values(similarities: np.ndarray, k: int) -> Any:
    return sorted(similarities, reverse=True)[:k]


@nearest.mistake(
    "position-repeated",
    "Equal similarities give you the same position again and again, as looking a value up with "
    "`index` does. Sort the positions, not the values.",
)
def looked_up(similarities: np.ndarray, k: int) -> Any:
    return [list(similarities).index(value) for value in sorted(similarities, reverse=True)[:k]]


@nearest.family(
    {"farthest-for-nearest": "", "by-size": "You rank by absolute value. -1 is greater than -3."},
    {"later-tie-first": ""},
    {
        "nearest-last": "Your list runs backwards. The nearest neighbour should come first.",
        "in-stored-order": "Your list is in order of position. The nearest should come first.",
        "first-skipped": "You skip the first of the ranking. The new story is not among the "
        "stored ones here, so that is a true neighbour.",
    },
)
def nearest_slips(slips: Slips, similarities: np.ndarray, k: int) -> list[int]:
    keys = {"farthest-for-nearest": similarities, "by-size": -abs(similarities)}
    key, tie = slips.pick(keys, -similarities), -1 if "later-tie-first" in slips else 1
    ranked = sorted(range(len(key)), key=lambda i: (key[i], tie * i))
    top = ranked[1 : k + 1] if "first-skipped" in slips else ranked[:k]
    return slips.pick({"nearest-last": top[::-1], "in-stored-order": sorted(top)}, top)


@nearest.property(
    "Two of your neighbours are equally similar, and the later position comes first. The task "
    "asks for the earlier, which needs a stable sort."
)
def ties_in_order(result: Any, similarities: np.ndarray) -> bool:
    return not any(a > b and similarities[a] == similarities[b] for a, b in zip(result, result[1:]))


# ---- Votes

votes = Exercise(
    "knn_vote",
    "Count the votes",
    reference=[reference.knn_tally, reference.knn_vote],
    forbid=LIBRARY,
    hints=[
        "Walk through the neighbours and their weights together with `zip`, and keep a running "
        "total for each topic in a dict.",
        "A single label is a list of one topic, so `knn_vote` can use `knn_tally`.",
        "Find the greatest score, then go through `labels` in order until one has it.",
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
    for size in (5, 7, 9, 12):
        labels, weights = draw_labels(rng, 3, size), draw_weights(rng, size)
        cases.append(Case(VOTE_CALL, labels=labels, weights=weights))
    return cases


@votes.mistake(
    "weights-ignored",
    "You count the neighbours, whatever their weights. Each should add its own weight, not 1.",
    replaces="knn_tally",
)
def counted(topic_lists: list[list[str]], weights: list[float]) -> dict[str, int]:
    return dict(Counter(topic for found in topic_lists for topic in found))


@votes.family(
    {
        "weights-ignored": "",
        "weight-shared": "You share a neighbour's weight among its topics. Each gets all of it.",
        "inverse-weights": "You add 1 over each weight, as one does with distances. These weights "
        "are greater for nearer neighbours already.",
    },
    {"first-topic-only": "Only a neighbour's first topic gets its vote. All of them should."},
    {
        "score-overwritten": "A topic's score is just that of its last neighbour. Add to the "
        "score so far, instead of replacing it.",
        "scores-averaged": "You average the weights of a topic's neighbours, so two count for no "
        "more than one. Add them up.",
        "scores-as-shares": "You divide by the total weight. The task asks for the plain sums.",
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
    "Your ties are settled by the alphabet, as happens when labels are sorted or compared. The "
    "tied label that occurs first in `labels` should win.",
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
    "Your winner is always the label that is last in the alphabet: `max` over a dict compares its "
    "keys. Tell it to compare the scores.",
    replaces="knn_vote",
)
def greatest_name(labels: list[str], weights: list[float]) -> str:
    return max(labels)


@votes.property(
    "Your winner is a single letter. A loop over a string goes through its letters, so "
    "`knn_tally` needs each label in a list of its own.",
    of="knn_vote",
)
def a_whole_label(result: Any) -> bool:
    return not (isinstance(result, str) and len(result) == 1)


@votes.family(
    {
        "weights-ignored": "",
        "nearest-decides": "Your winner is always the nearest neighbour's label. The weights of "
        "a label's neighbours should be added up.",
    },
    {
        "tie-by-alphabet": "",
        "tie-to-the-later": "Of the tied labels you choose the one that turns up last. The first "
        "should win.",
        "tie-to-the-quicker": "Of the tied labels you choose the one that reaches its total "
        "first. The one that occurs first should win.",
        "tie-to-any-nearest": "In a tie you choose the nearest neighbour's label, even when that "
        "is not one of the tied.",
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
    "Your winner ties with a label that occurs earlier in `labels`, and the earlier should win. "
    "(A set, for one, does not keep its items in order.)",
    of="knn_vote",
)
def no_earlier_equal(result: Any, labels: list[str], weights: list[float]) -> bool:
    scores = {c: sum(w for y, w in zip(labels, weights) if y == c) for c in labels}
    if result not in labels or scores[result] < max(scores.values()):
        return True
    return all(scores[c] < scores[result] for c in labels[: labels.index(result)])


# ---- Predicting verdicts

intuition = Question(
    "knn_intuition",
    "Predict the verdicts",
    answers={
        "border_between_centres": 5,
        "verdict_of_all_hundred": "trade",
        "accuracy_on_own_stories": 1,
    },
    hints=[
        "Work out the two means. The border is as far from one as from the other.",
        "With k = 100, which stories get no vote? With k = 1, which stored story is nearest to a "
        "stored story?",
    ],
)
intuition.wrong(
    "centre-for-border",
    "That is the topic's centre. The border lies between the two centres.",
    border_between_centres=6,
)
intuition.wrong(
    "border-in-the-gap",
    "That is the middle of the widest gap. Rocchio looks only at the two means.",
    border_between_centres=7.5,
)
intuition.wrong(
    "mean-of-all-stories",
    "That is the mean of all six stories, which leans towards the larger class. Each class has "
    "one centre, however many stories it has.",
    border_between_centres=5.33,
)
intuition.wrong(
    "accuracy-in-percent",
    "That is a percentage. Give the accuracy as a share, from 0 to 1.",
    accuracy_on_own_stories=100,
)
intuition.wrong(
    "copy-decides",
    "The copy is the nearest neighbour, but with equal votes it is only one voter in a hundred.",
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
        "Make sure that `k` voters remain, and that their positions still match `labels`.",
    ],
)


def left_out_case(similarities: Any, labels: list[str], k: int) -> Case:
    call = "knn_left_out(similarities, labels, k)"
    return Case(call, similarities=np.array(similarities, float), labels=labels, k=k)


@left_out.fixed("a few stories, with copies and strangers", share=1)
def left_out_examples() -> list[Case]:
    plain = [[1, 0.6, 0.2], [0.6, 1, 0.4], [0.2, 0.4, 1]]
    copies = [[1, 1, 0.3], [1, 1, 0.3], [0.3, 0.3, 1]]
    stranger = [[1, 0, 0], [0, 1, 0.5], [0, 0.5, 1]]
    labels = ["corn", "ship", "trade"]
    cases = [left_out_case(table, labels, 1) for table in (plain, copies, stranger)]
    # The last of three copies is not even among its own two nearest.
    cases += [left_out_case(plain, labels, 2), left_out_case(np.ones((3, 3)), labels, 1)]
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
    "You drop the first of the ranking. When a copy ranks ahead, that drops the copy and lets the "
    "document vote for itself. Leave it out by its position.",
)
def drops_the_first(similarities: np.ndarray, labels: list[str], k: int) -> list[str]:
    rankings = np.argsort(-similarities, kind="stable")[:, 1 : k + 1]
    ballots = [[labels[j] for j in ranking] for ranking in rankings]
    return [max(ballot, key=ballot.count) for ballot in ballots]


@left_out.mistake(
    "positions-compared-with-is",
    "Documents far down a long list still vote for themselves. Comparing positions with `is` has "
    "this effect: it asks for the same object, and `==` or `!=` for the same number.",
)
def by_identity(similarities: np.ndarray, labels: list[str], k: int) -> list[str]:
    rankings = np.argsort(-similarities, kind="stable")[:, : k + 1].tolist()
    ballots = [[labels[j] for j in top if j is not i][:k] for i, top in enumerate(rankings)]
    return [max(ballot, key=ballot.count) for ballot in ballots]


@left_out.family(
    {
        "first-dropped": "",
        "own-similarity-zero": "A document that shares nothing with the others still votes for "
        "itself, as happens if its own similarity is set to 0: that ties with theirs.",
        "copies-dropped": "You leave out every document with a similarity of 1. A copy is another "
        "document, and keeps its vote.",
        "labels-shifted": "After you remove a document from its row, the later positions are one "
        "too low, and point at the wrong labels.",
    },
    {
        "one-voter-too-many": "Your verdicts are those of k + 1 voters. There should be k.",
        "one-voter-too-few": "Your verdicts are those of k - 1 voters. The document that is left "
        "out must be replaced by the next nearest.",
    },
    {"votes-weighted": "You weight the votes by similarity. This task asks for equal votes."},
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
        verdicts.append(max(scores, key=scores.__getitem__))
    return verdicts


# ---- The inverted index

postings = Exercise(
    "inverted_index",
    "An inverted index",
    reference=[reference.inverted_index, reference.index_scores],
    forbid=LIBRARY,
    hints=[
        "Go through the documents once, with `enumerate`. Each term of a document adds one pair "
        "to that term's list, which you start when you first meet the term.",
        "To score, loop over the query's terms, and for each over its postings. "
        "`index.get(term, [])` has none for an unknown term.",
        "Each posting adds the product of two weights to its document's running sum.",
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
    ]
    return [Case(INDEX_CALL, documents=documents) for documents in collections]


@postings.random("scoring a query", share=1, rules=["unchanged"])
def scores_drawn(rng: Generator) -> list[Case]:
    small = {"oil": [(0, 0.6), (2, 1.0)], "ship": [(0, 0.8)], "corn": [(1, 1.0)]}
    queries: list[Weights] = [{"oil": 0.5, "ship": 0.25}, {"gold": 0.6, "corn": 0.8}, {}]
    cases = [Case(SCORES_CALL, query=query, index=small) for query in queries]
    documents = draw_documents(rng, 7)
    query = {term: 1 - w / 2 for term, w in (documents[2] | documents.pop()).items()}
    return [*cases, Case(SCORES_CALL, query=query, index=reference.inverted_index(documents))]


@postings.mistake(
    "postings-overwritten",
    "Each term keeps only its last posting. Add to its list, instead of starting a new one.",
    replaces="inverted_index",
)
def last_posting(documents: list[Weights]) -> dict[str, Any]:
    return {term: [(i, w)] for i, document in enumerate(documents) for term, w in document.items()}


@postings.family(
    {
        "counted-from-one": "Your positions start at 1. They should start at 0.",
        "position-looked-up": "Two equal documents get the same position, as happens with "
        "`documents.index`. Count the positions as you go.",
        "empty-not-counted": "An empty document has no postings, but it still takes up a position.",
    },
    {
        "pair-reversed": "Your pairs have the weight first. The position should come first.",
        "weights-left-out": "Your lists hold positions only. A posting has the weight too.",
    },
    {
        "first-posting-lost": "Each term lacks its first posting. When you start a term's list, "
        "that document belongs in it too."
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


@postings.mistake(
    "query-weights-ignored",
    "You add up the documents' weights alone. In a dot product each is multiplied by the term's "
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
    "You look up a term of the query that the index lacks. It has no postings, so skip it.",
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
        "stored-weights-ignored": "You add up the query's weights alone. In a dot product each "
        "is multiplied by the term's weight in the document.",
    },
    {
        "sum-overwritten": "A document's score comes from just one of the terms that it shares. "
        "Add each product to the sum so far."
    },
    {
        "every-document-scored": "You list documents that share no term with the query. The "
        "point of the index is never to visit them."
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
        "Work out both formulas for every story, and average over the stories last. The two "
        "results should add up to the share of wrong predictions.",
    ],
)


def parts_case(predictions: Any, truth: Any) -> Case:
    call = "bias_variance(predictions, truth)"
    return Case(call, predictions=np.array(predictions, bool), truth=np.array(truth, bool))


@parts.fixed("steady and wavering learners", share=1)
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
    "directions cancel. Each story has a p of its own.",
)
def one_share(predictions: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    p = predictions.mean()
    return (p - truth.mean()) ** 2, p * (1 - p)


@parts.mistake(
    "error-for-bias",
    "Your first number is the whole error rate. The squared bias compares the truth with the "
    "average verdict, not with each verdict.",
)
def whole_error(predictions: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    return np.mean(predictions != truth), predictions.var(axis=0).mean()


@parts.family(
    {
        "bias-not-squared": "You average the size of each story's bias. Square it first.",
        "bias-with-sign": "You average each story's bias with its sign. Square it first.",
        "mean-then-square": "You square the mean of the stories' biases, in which opposite signs "
        "cancel. Square first, and then average.",
        "majority-verdict": "Your first number is the error of the majority's verdict, as some "
        "books define bias. This task uses the share p.",
    },
    {
        "sample-variance": "Your variance divides by one less than the number of training sets. "
        "The parts add up to the error rate only with p(1 - p).",
        "variance-across-stories": "You measure how each training set's verdicts vary over the "
        "stories. Variance is how one story's verdicts vary over the training sets.",
        "variance-of-everything": "You take one variance of the whole table. Take each story's, "
        "and then average.",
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


@parts.property("Your two numbers should add up to the share of wrong predictions, and don't.")
def add_up_to_the_error(result: Any, predictions: np.ndarray, truth: np.ndarray) -> bool:
    return bool(np.isclose(sum(result), np.mean(predictions != truth), atol=1e-5))
