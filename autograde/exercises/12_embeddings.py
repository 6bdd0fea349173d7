"""Exercises of lesson 12: embeddings."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array, csr_matrix, vstack
from scipy.sparse.linalg import svds

from autograde.authoring import Case, Exercise, Question, Slips, samples
from autograde.reference import embeddings
from autograde.reference.embeddings import Documents, Labels, Pair, truncated_svd

LIBRARY = ["sklearn"]

# A mistake takes its function's name in a notebook, so it must reach the right one by another.
right_nearest = embeddings.nearest_words
right_ppmi = embeddings.positive_pmi
right_svd = embeddings.truncated_svd
right_lsa = embeddings.lsa_vectors
right_curve = embeddings.averaged_curve
right_groups = embeddings.who_is_right


# ---- Co-occurrence counts

cooccurrence = Exercise(
    "cooccurrence_counts",
    "Co-occurrence counts",
    reference=[embeddings.cooccurrence_counts],
    forbid=LIBRARY,
    hints=[
        "Start from a square array of zeros. For each position in each document, loop over the "
        "positions around it. Add 1 to an entry if both tokens are in the vocabulary.",
        "A negative index counts from the end of a list, so keep the window's start at 0 or more. "
        "A range or a slice stops just before its end.",
        "To leave a token out of its own context, compare positions, not words.",
    ],
)


def window_case(documents: Documents, words: Sequence[str], window: int) -> Case:
    return Case(
        "cooccurrence_counts(documents, vocabulary, window)",
        documents=documents,
        vocabulary={word: row for row, word in enumerate(words)},
        window=window,
    )


@cooccurrence.fixed("short documents", share=1)
def window_examples() -> list[Case]:
    return [
        window_case([["oil", "rose", "again"]], ["oil", "rose", "again"], 1),
        window_case([["oil", "rose"], ["gas", "fell"]], ["oil", "gas", "rose", "fell"], 1),
        window_case([["oil", "and", "gas", "rose"]], ["rose", "oil", "gas", "and"], 2),
        window_case([["oil", "rose"]], ["oil", "rose"], 3),
        window_case([["oil", "is", "at", "a", "very", "new", "high"]], ["oil", "high"], 6),
        # The dict's order is not that of its row numbers.
        Case(
            "cooccurrence_counts(documents, vocabulary, window)",
            documents=[["oil", "rose", "again"]],
            vocabulary={"again": 2, "oil": 0, "rose": 1},
            window=1,
        ),
    ]


@cooccurrence.fixed("repeats, unknown words and empty documents", share=1)
def window_edges() -> list[Case]:
    return [
        window_case([["oil", "oil", "zib", "up"]], ["oil", "up"], 2),
        window_case([["oil", "zib", "up"]], ["oil", "up"], 1),
        window_case([["up", "oil", "up"]], ["oil", "up", "gas"], 1),
        window_case([[], ["oil"], ["up", "oil"]], ["oil", "up"], 2),
        window_case([["US", "oil"], ["US", "oil"], ["us", "oil"]], ["US", "us", "oil"], 1),
    ]


@cooccurrence.random("snippets of film reviews", share=2)
def window_drawn(rng: Generator) -> list[Case]:
    cases = []
    for window in (1, 2, 4):
        documents = [samples.words(text) for text in samples.snippets(rng, 5)["text"]]
        commonest = Counter(token for tokens in documents for token in tokens).most_common(12)
        cases.append(window_case(documents, [word for word, _ in commonest], window))
    return cases


def window_slips(
    slips: Slips, documents: Documents, vocabulary: Mapping[str, int], window: int
) -> np.ndarray:
    counts = np.zeros((len(vocabulary), len(vocabulary)), dtype=int)
    if "documents-joined" in slips:
        documents = [[token for tokens in documents for token in tokens]]
    parts = {"first-document-only": documents[:1], "last-document-only": documents[-1:]}
    documents = slips.pick(parts, documents)
    if "unknown-tokens-removed" in slips:
        documents = [[token for token in tokens if token in vocabulary] for tokens in documents]
    for tokens in documents:
        for i, word in enumerate(tokens):
            start = i if "one-side-only" in slips else max(i - window, 0)
            stop = i + window + ("window-short-on-the-right" not in slips)
            places = list(range(len(tokens)))
            around = places[start:stop]
            if "negative-start" in slips:
                around = places[i - window : i] + places[i:stop]
            if "always-next-door" in slips:
                around = [j for j in around if abs(j - i) == 1] * window
            if "window-edges-only" in slips:
                around = [j for j in around if abs(j - i) == window]
            for j in around:
                if j == i and "own-context" not in slips:
                    continue
                if tokens[j] == word and "same-word-skipped" in slips:
                    continue
                if word in vocabulary and tokens[j] in vocabulary:
                    counts[vocabulary[word], vocabulary[tokens[j]]] += 1
    return slips.pick({"pairs-counted-twice": 2 * counts, "met-or-not": np.sign(counts)}, counts)


cooccurrence.family(
    {
        "one-side-only": "You count only the tokens after a word. Its context includes the tokens "
        "before it too.",
        "window-short-on-the-right": "Your window is one position too short on the right. A range "
        "or a slice stops just before its end.",
        "negative-start": "Near the start of a document you lose the tokens on the left. A slice "
        "that starts below 0 counts from the end of the list.",
    },
    {
        "own-context": "You count each token as part of its own context, so the diagonal is too "
        "large. Skip the token's own position.",
        "same-word-skipped": "Your diagonal is always 0. Skip only the token's own position: the "
        "same word at another position in the window is counted.",
    },
    {
        "pairs-counted-twice": "Every count is doubled. A loop over all the tokens visits each "
        "pair twice, once from each token. In such a loop, add 1 to only one entry at each visit.",
        "met-or-not": "Your entries say only whether two words occur together. They should count "
        "how often.",
    },
)(window_slips)


@cooccurrence.mistake(
    "unknown-tokens-removed",
    "You remove the out-of-vocabulary tokens first, which moves distant words together. These "
    "tokens are not counted, but they still occupy their positions.",
)
def closed_up(documents: Documents, vocabulary: Mapping[str, int], window: int) -> np.ndarray:
    return window_slips(Slips({"unknown-tokens-removed"}), documents, vocabulary, window)


@cooccurrence.mistake(
    "documents-joined",
    "Your windows continue from one document into the next. A context stops at the ends of its "
    "document.",
)
def one_long_text(documents: Documents, vocabulary: Mapping[str, int], window: int) -> np.ndarray:
    return window_slips(Slips({"documents-joined"}), documents, vocabulary, window)


@cooccurrence.mistake(
    "wrapped-round",
    "Near the start of a document, your window includes the document's last tokens. A position "
    "below 0 counts from the end of the list.",
)
def wrapped(documents: Documents, vocabulary: Mapping[str, int], window: int) -> np.ndarray:
    counts = np.zeros((len(vocabulary), len(vocabulary)), dtype=int)
    for tokens in documents:
        for i, word in enumerate(tokens):
            for j in range(i - window, min(i + window + 1, len(tokens))):
                if j != i and word in vocabulary and tokens[j] in vocabulary:
                    counts[vocabulary[word], vocabulary[tokens[j]]] += 1
    return counts


cooccurrence.family(
    {
        "documents-joined": "",
        "first-document-only": "You count only the first document. This happens if `return` is "
        "inside the loop over the documents.",
        "last-document-only": "You count only the last document. This happens if you create the "
        "matrix inside the loop over the documents.",
    },
    {"unknown-tokens-removed": ""},
    {
        "window-short-on-the-right": "",
        "always-next-door": "You count only the tokens directly beside a word, once for each step "
        "of the window. Each step should look one position farther away.",
        "window-edges-only": "You count only the tokens that are exactly `window` positions away. "
        "The nearer tokens are in the context too.",
    },
)(window_slips)


@cooccurrence.property(
    "Your matrix is not equal to its transpose. It should be, because two words that are near "
    "each other are each in the other's context."
)
def symmetric(result: Any) -> bool:
    table = np.asarray(result)
    return table.ndim != 2 or len(table) != table.shape[1] or np.array_equal(table, table.T)


@cooccurrence.property(
    "Two words of the vocabulary are next to each other in a document, but your count for them is "
    "0. Check that you visit every document and every position, and that you take each word's row "
    "and column from `vocabulary`."
)
def neighbours_counted(result: Any, documents: Documents, vocabulary: Mapping[str, int]) -> bool:
    if np.shape(result) != (len(vocabulary), len(vocabulary)):
        return True
    pairs = [pair for tokens in documents for pair in zip(tokens, tokens[1:])]
    known = [(a, b) for a, b in pairs if a in vocabulary and b in vocabulary]
    return all(result[vocabulary[a]][vocabulary[b]] for a, b in known)


# ---- The nearest words

nearest = Exercise(
    "nearest_words",
    "The nearest words",
    reference=[embeddings.nearest_words],
    forbid=LIBRARY,
    hints=[
        "`words.index(word)` finds the word's row. One matrix product gives its dot product with "
        "every row, and `np.linalg.norm` with `axis=1` gives every row's norm.",
        "`np.argsort` puts the smallest value first. Remove the word itself by its name or its "
        "row number, because another word may have the same cosine.",
        "Before you divide, replace any norm of 0 by 1. That row's dot product is 0 anyway.",
    ],
)
GOODS = ["wheat", "corn", "oil", "gas", "gold", "tin", "rice", "tea", "zinc"]
GOODS += ["oilseed", "cocoa", "sugar"]


def cosines_of_choice(result: Any, word: str, cosines: dict[str, float]) -> dict[str, Any]:
    """Tied words are equally right, so each is judged by its cosine."""
    if not all(isinstance(each, str) for each in result):
        return {"every item is a word": False}
    return {
        "cosines of the words": [cosines[each] for each in result],
        "no word is in the list twice": len(set(result)) == len(result),
        "the word itself is left out": word not in result,
    }


def cosines_with(own: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1) * np.linalg.norm(own)
    return vectors @ own / np.where(lengths == 0, 1, lengths)


def nearest_case(row: int, vectors: Any, count: int) -> Case:
    vectors = np.array(vectors)
    words = GOODS[: len(vectors)]
    return Case(
        "nearest_words(word, vectors, words, count)",
        word=words[row],
        vectors=vectors,
        words=words,
        count=count,
        view=cosines_of_choice,
        facts={"cosines": dict(zip(words, cosines_with(vectors[row], vectors).tolist()))},
    )


@nearest.fixed("long and short vectors", share=1)
def nearest_examples() -> list[Case]:
    return [
        nearest_case(0, [[2, 1], [9, 4], [1, 2], [5, 20]], 2),
        nearest_case(2, [[0.1, 0.4], [3.0, 2.0], [0.2, 0.5], [-0.2, -0.4]], 3),
        nearest_case(1, [[1, 0, 1], [1, 2, 0], [0, 1, 1]], 1),
        nearest_case(0, [[0.004, 0.001], [0.001, 0.004], [0.003, 0.001], [0.002, 0.002]], 2),
    ]


@nearest.fixed("equal vectors and zero vectors", share=1)
def nearest_edges() -> list[Case]:
    twins = [[2.0, 0.0], [1.0, 1.0], [4.0, 0.0], [0.0, 3.0]]
    zero = [[1.0, 2.0], [0.0, 0.0], [-1.0, -1.0], [2.0, 1.0]]
    return [
        nearest_case(0, twins, 2),
        nearest_case(2, twins, 2),
        nearest_case(0, zero, 3),
        nearest_case(1, zero, 3),
        # An opposite vector has the least cosine that is possible, but is still another word's.
        nearest_case(0, [[1.0, 0.0], [-2.0, 0.0], [1.0, 1.0]], 2),
        nearest_case(1, [[1.0, 0.0], [-2.0, 0.0], [1.0, 1.0]], 2),
    ]


@nearest.random("random vectors", share=2)
def nearest_drawn(rng: Generator) -> list[Case]:
    cases = [
        nearest_case(
            int(rng.integers(rows)),
            (rng.normal(size=(rows, columns)) * rng.uniform(0.2, 5, (rows, 1))).round(2),
            count,
        )
        for rows, columns, count in ((6, 3, 3), (9, 4, 8), (9, 2, 5), (7, 7, 4))
    ]
    # All the other words for "oil", one of which contains it.
    return [*cases, nearest_case(GOODS.index("oil"), rng.normal(size=(12, 2)).round(2), 11)]


def ranked(word: str, words: list[str], scores: np.ndarray) -> list[str]:
    return [words[i] for i in np.argsort(-scores, kind="stable") if words[i] != word]


@nearest.mistake(
    "dot-product-for-cosine",
    "You sort by dot product, which favours vectors with large norms, and so common words. For "
    "the cosine, divide by the norms of both vectors.",
)
def by_dot_product(word: str, vectors: np.ndarray, words: list[str], count: int) -> list[str]:
    return ranked(word, words, vectors @ vectors[words.index(word)])[:count]


@nearest.mistake(
    "distance-for-cosine",
    "You sort by distance, which depends on the norms of the vectors. The cosine depends only on "
    "their directions.",
)
def by_distance(word: str, vectors: np.ndarray, words: list[str], count: int) -> list[str]:
    distances = np.linalg.norm(vectors - vectors[words.index(word)], axis=1)
    return ranked(word, words, -distances)[:count]


@nearest.mistake(
    "least-cosine-first",
    "These are the farthest words. The nearest word has the greatest cosine, but sorting puts the "
    "smallest value first.",
)
def farthest(word: str, vectors: np.ndarray, words: list[str], count: int) -> list[str]:
    return ranked(word, words, -cosines_with(vectors[words.index(word)], vectors))[:count]


@nearest.mistake(
    "own-neighbour", "The word itself is in your list. The task asks for the nearest other words."
)
def with_itself(word: str, vectors: np.ndarray, words: list[str], count: int) -> list[str]:
    return [word, *right_nearest(word, vectors, words, count - 1)]


@nearest.mistake("own-neighbour")
def among_the_rest(word: str, vectors: np.ndarray, words: list[str], count: int) -> list[str]:
    return ranked("", words, cosines_with(vectors[words.index(word)], vectors))[:count]


@nearest.mistake("own-neighbour")
def own_cosine_zeroed(word: str, vectors: np.ndarray, words: list[str], count: int) -> list[str]:
    cosines = cosines_with(vectors[words.index(word)], vectors)
    cosines[words.index(word)] = 0
    return ranked("", words, cosines)[:count]


@nearest.mistake(
    "nearest-last", "Your list is in reverse order. The nearest word should come first."
)
def nearest_last(word: str, vectors: np.ndarray, words: list[str], count: int) -> list[str]:
    return right_nearest(word, vectors, words, count)[::-1]


def bare_cosines(own: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return vectors @ own / (np.linalg.norm(vectors, axis=1) * np.linalg.norm(own))


@nearest.mistake(
    "zero-vector-misplaced",
    "A vector of zeros is at one end of your ranking, probably because 0 / 0 gives NaN. Its "
    "cosine is 0, so it belongs between the positive and the negative cosines.",
)
def nan_last(word: str, vectors: np.ndarray, words: list[str], count: int) -> list[str]:
    return ranked(word, words, bare_cosines(vectors[words.index(word)], vectors))[:count]


@nearest.mistake("zero-vector-misplaced")
def nan_first(word: str, vectors: np.ndarray, words: list[str], count: int) -> list[str]:
    return ranked(word, words, -bare_cosines(vectors[words.index(word)], vectors))[::-1][:count]


@nearest.mistake(
    "first-place-dropped",
    "You remove the word that is ranked first, but that is not always the word itself. For "
    "example, another word may tie with it. Remove the word itself by its name or its row number.",
)
def after_the_first(word: str, vectors: np.ndarray, words: list[str], count: int) -> list[str]:
    return ranked("", words, cosines_with(vectors[words.index(word)], vectors))[1 : count + 1]


@nearest.mistake("first-place-dropped")
def before_the_last(word: str, vectors: np.ndarray, words: list[str], count: int) -> list[str]:
    order = np.argsort(cosines_with(vectors[words.index(word)], vectors), kind="stable")
    return [words[i] for i in order[::-1][1 : count + 1]]


@nearest.family(
    {"dot-product-for-cosine": "", "distance-for-cosine": ""},
    {"own-neighbour": "", "first-place-dropped": ""},
    {"nearest-last": ""},
)
def nearest_slips(
    slips: Slips, word: str, vectors: np.ndarray, words: list[str], count: int
) -> list[str]:
    own = vectors[words.index(word)]
    scores = {
        "dot-product-for-cosine": vectors @ own,
        "distance-for-cosine": -np.linalg.norm(vectors - own, axis=1),
    }
    ranking = ranked("", words, slips.pick(scores, cosines_with(own, vectors)))
    others = [each for each in ranking if each != word]
    kept = slips.pick({"own-neighbour": ranking, "first-place-dropped": ranking[1:]}, others)
    return kept[:count][::-1] if "nearest-last" in slips else kept[:count]


@nearest.mistake(
    "not-only-words",
    "Your list holds something other than words, such as row numbers or cosines. Return the words.",
)
def row_numbers(word: str, vectors: np.ndarray, words: list[str], count: int) -> list[int]:
    return [words.index(each) for each in right_nearest(word, vectors, words, count)]


@nearest.property(
    "Your list does not have `count` words. Remove the word itself first, and then take `count` "
    "of the others, even if their cosines are 0 or negative."
)
def count_words(result: Any, count: int) -> bool:
    return not isinstance(result, list) or len(result) == count


@nearest.property(
    "The word itself is in your list. This happens if you only lower its cosine to a number that "
    "another word can also have, or if the rows no longer match `words`. Remove it by its name or "
    "its row number."
)
def without_itself(result: Any, word: str) -> bool:
    return word not in result


@nearest.property(
    "Your words are not in order of cosine, with the greatest first. Check that you divide each "
    "dot product by the norm of its own row, that you keep the signs, and that the rows still "
    "match `words`."
)
def greatest_cosine_first(result: Any, cosines: dict[str, float]) -> bool:
    return all(cosines[a] >= cosines[b] - 1e-6 for a, b in zip(result, result[1:]))


# ---- Positive PMI

ppmi = Exercise(
    "positive_pmi",
    "Positive PMI",
    reference=[embeddings.positive_pmi],
    forbid=LIBRARY,
    hints=[
        "First compute the expected counts: the outer product of the row sums and the column "
        "sums, divided by the total.",
        "The PMI is positive only where a count is above its expected count. Every other entry of "
        "the result is 0, so you need not divide or take a logarithm there.",
    ],
)


def table_cases(*tables: Any) -> list[Case]:
    return [Case("positive_pmi(counts)", counts=np.array(table)) for table in tables]


@ppmi.fixed("small tables", share=1, rules=["unchanged"])
def ppmi_examples() -> list[Case]:
    return table_cases(
        [[3, 1], [1, 3]],
        [[6, 1], [4, 5]],
        [[1.0, 2.0, 9.0], [7.0, 3.0, 1.0]],
        [[1, 2], [3, 50_000]],
        [[2, 5, 1]],
    )


@ppmi.fixed("zeros, and empty rows and columns", share=1)
def ppmi_zeros() -> list[Case]:
    return table_cases(
        [[5, 0], [1, 2]], [[2, 1], [0, 0], [1, 4]], [[1, 0, 0], [0, 0, 6]], [[1, 2], [2, 4]]
    )


@ppmi.random("random tables", share=2)
def ppmi_drawn(rng: Generator) -> list[Case]:
    shapes = [(3, 3), (3, 5), (6, 4)]
    tables = [
        rng.poisson(rng.exponential(6, shape)) + np.eye(*shape, dtype=int) for shape in shapes
    ]
    return table_cases(*tables)


@ppmi.family(
    {
        "natural-log": "Your results are in nats, because you use the natural logarithm. The task "
        "asks for bits.",
        "log-base-ten": "You use logarithms to base 10. Bits need base 2.",
        "no-logarithm": "You return the observed counts divided by the expected counts. PMI is "
        "the logarithm of that ratio.",
    },
    {
        "negative-pmi-kept": "You keep the negative PMI of pairs whose count is below the "
        "expected count. Positive PMI replaces negative values by 0.",
    },
    {
        "total-left-out": "Your formula leaves out the total of all the counts. The expected "
        "count is the row's sum times the column's sum, divided by that total.",
        "column-sums-left-out": "You compare a count only with the sum of its row. The expected "
        "count also depends on the sum of its column, which says how common the context word is.",
    },
)
def ppmi_slips(slips: Slips, counts: np.ndarray) -> np.ndarray:
    rows, columns = counts.sum(axis=1, keepdims=True), counts.sum(axis=0)
    shares = slips.pick(
        {"total-left-out": columns, "column-sums-left-out": 1 / counts.sum()},
        columns / counts.sum(),
    )
    logs = {"natural-log": np.log, "log-base-ten": np.log10, "no-logarithm": np.positive}
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.where(counts > 0, slips.pick(logs, np.log2)(counts / (rows * shares)), 0)
    return scores if "negative-pmi-kept" in slips else np.maximum(scores, 0)


def plain_pmi(counts: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log2(counts * counts.sum() / np.outer(counts.sum(axis=1), counts.sum(axis=0)))


@ppmi.mistake("negative-pmi-kept")
def nothing_clipped(counts: np.ndarray) -> np.ndarray:
    return plain_pmi(counts)


@ppmi.mistake(
    "empty-row-or-column",
    "You return NaN (not a number) for a row or column of zeros, where the formula divides 0 by 0. "
    "`np.maximum` does not remove a NaN. A count of 0 should give 0.",
)
def nan_when_empty(counts: np.ndarray) -> np.ndarray:
    return np.maximum(plain_pmi(counts), 0)


@ppmi.mistake(
    "scores-cut-to-integers",
    "Your results have been cut to whole numbers. If `counts` holds integers, so does an array "
    "made from it by `copy` or `np.zeros_like`. Use an array of floats.",
)
def like_the_counts(counts: np.ndarray) -> np.ndarray:
    return right_ppmi(counts).astype(counts.dtype)


@ppmi.property("One of your results is negative, but positive PMI is never below 0.")
def never_negative(result: Any) -> bool:
    return not np.any(np.asarray(result, dtype=float) < -1e-6)


@ppmi.property(
    "A count of 0 should give 0, and you give it a positive score. This happens if you add a "
    "number to the counts to avoid zeros, or replace an infinity by a finite number."
)
def zero_stays_zero(result: Any, counts: np.ndarray) -> bool:
    return not np.any(np.asarray(result, dtype=float)[counts == 0] > 1e-6)


# ---- The truncated SVD

svd = Exercise(
    "truncated_svd",
    "The truncated SVD",
    reference=[truncated_svd],
    forbid=LIBRARY,
    hints=[
        "`svds(matrix, k=k)` returns `U`, `s` and `Vt`. Each singular value in `s` belongs to one "
        "column of `U` and one row of `Vt`.",
        "`np.argsort(-s)` gives the order from largest to smallest. Apply it to `s`, the columns "
        "of `U` and the rows of `Vt`.",
        "Multiplying `U` by a one-dimensional array scales each of its columns.",
    ],
)


def signs_aside(result: Any, names: list[str], right: Any) -> dict[str, Any]:
    """Both parts of a pair may have an axis negated, so long as they have it together."""
    if len(result) != 2:
        return {"number of items that you return": len(result)}
    parts = [np.asarray(part, dtype=float) for part in result]
    if [part.shape for part in parts] != [np.shape(part) for part in right]:
        return {f"shape of {name}": part.shape for name, part in zip(names, parts)}
    seen = {f"absolute values of {name}": np.abs(part) for name, part in zip(names, parts)}
    # The signs of a wrong answer may be random, and would hide which mistake it is.
    if not all(np.allclose(np.abs(a), np.abs(b), atol=1e-4) for a, b in zip(parts, right)):
        return seen
    signs = np.sign(np.sum(parts[0] * right[0], axis=0))
    turned = parts[0] * signs, parts[1] * (signs[:, None] if "directions" in names else signs)
    agree = all(np.allclose(a, b, atol=1e-3) for a, b in zip(turned, right))
    return seen | {
        "the signs of the two arrays match, as if they came from one call of svds": agree
    }


def pair_facts(names: list[str], pair: Pair) -> dict[str, Any]:
    """With signs of our own choosing, as those of the SVD differ between computers."""
    first, second = pair
    signs = np.sign(first[np.abs(first).argmax(axis=0), range(first.shape[1])])
    second = second * (signs[:, None] if "directions" in names else signs)
    return {
        "names": names,
        "right": [(part.round(6) + 0.0).tolist() for part in (first * signs, second)],
    }


def svd_case(matrix: Any, k: int) -> Case:
    facts = pair_facts(["vectors", "directions"], truncated_svd(matrix, k))
    return Case("truncated_svd(matrix, k)", matrix=matrix, k=k, view=signs_aside, facts=facts)


def weights(rng: Generator, rows: int, columns: int) -> np.ndarray:
    """Some zeros, and a diagonal that keeps the rank full so that the directions are unique."""
    kept = (rng.random((rows, columns)) < 0.6) | np.eye(rows, columns, dtype=bool)
    kept[0, -1] = False
    return (rng.uniform(0.5, 4, (rows, columns)) * kept).round(2)


@svd.fixed("small tables", share=1)
def svd_examples() -> list[Case]:
    return [
        svd_case(np.array([[3.0, 1, 0], [2, 2, 0], [0, 1, 2], [0, 0, 1]]), 2),
        svd_case(np.array([[4.0, 1, 0], [2, 3, -1]]), 1),
        svd_case(np.array([[3.0, 1, 0], [0, 0, 0], [1, 2, 0], [0, 1, 0]]), 1),
    ]


@svd.random("random tables", share=1)
def svd_drawn(rng: Generator) -> list[Case]:
    return [svd_case(weights(rng, n, m), k) for n, m, k in ((5, 5, 3), (7, 5, 4), (4, 6, 2))]


@svd.random("sparse matrices", share=1, rules=["sparse"])
def svd_sparse(rng: Generator) -> list[Case]:
    return [svd_case(csr_array(weights(rng, 6, 8)), 3), svd_case(csr_matrix(weights(rng, 7, 5)), 2)]


@svd.family(
    {
        "singular-values-dropped": "Your vectors are `U` alone, so all directions count equally. "
        "Multiply each column by its singular value.",
        "singular-values-twice": "Your vectors are multiplied by the singular values twice. "
        "`matrix @ Vt.T` is already `U` times the singular values.",
        "singular-values-rooted": "You multiply by the square roots of the singular values, as "
        "some methods for word vectors do. This task asks for the singular values themselves.",
        "directions-scaled": "You multiply the directions by the singular values, but they should "
        "stay unit vectors. Multiply the columns of `U` instead.",
    },
    {
        "weakest-first": "Your results have the smallest singular value first, which is the order "
        "that `svds` often returns. Put the largest first.",
        "only-vectors-sorted": "The columns of your vectors are in the right order, but the rows "
        "of your directions are not. Sort both in the same way.",
    },
)
def svd_slips(slips: Slips, matrix: Any, k: int) -> Pair:
    vectors, directions = right_svd(matrix, k)
    s = np.linalg.norm(vectors, axis=0)
    powers = {
        "singular-values-dropped": 0,
        "directions-scaled": 0,
        "singular-values-rooted": 0.5,
        "singular-values-twice": 2,
    }
    vectors = vectors / s * s ** slips.pick(powers, 1)
    if "directions-scaled" in slips:
        directions = directions * s[:, None]
    if "weakest-first" in slips:
        return vectors[:, ::-1], directions[::-1]
    return vectors, directions[::-1] if "only-vectors-sorted" in slips else directions


@svd.mistake(
    "directions-as-columns",
    "Your array of directions has the shape (columns, k), and it should have the shape (k, "
    "columns). Each direction should be a row, as in the `Vt` from `svds`.",
)
def transposed(matrix: Any, k: int) -> Pair:
    vectors, directions = right_svd(matrix, k)
    return vectors, directions.T


@svd.mistake(
    "rebuilt-not-reduced",
    "Your vectors have as many columns as the matrix itself, but an embedding has only `k` "
    "entries. This happens if you multiply the vectors by the directions.",
)
def rebuilt(matrix: Any, k: int) -> Pair:
    vectors, directions = right_svd(matrix, k)
    return vectors @ directions, directions


@svd.mistake(
    "three-factors",
    "You return three items. The task asks for two arrays: `U` times the singular values, and the "
    "directions.",
)
def factors(matrix: Any, k: int) -> tuple[np.ndarray, ...]:
    vectors, directions = right_svd(matrix, k)
    s = np.linalg.norm(vectors, axis=0)
    return vectors / s, s, directions


@svd.property(
    "Your directions are not unit vectors. Each direction should be one row of `Vt`, without any "
    "scaling."
)
def unit_directions(result: Any, matrix: Any, k: int) -> bool:
    _, directions = result
    if np.shape(directions) != (k, matrix.shape[1]):
        return True
    return np.allclose(np.linalg.norm(directions, axis=1), 1, atol=1e-3)


@svd.property(
    "Your vectors are not the coordinates of the matrix's rows along your directions. Check that "
    "you reorder only the columns of `U` and the rows of `Vt`, in the same way as the singular "
    "values, and that you scale each column of `U` by its own singular value."
)
def parts_belong_together(result: Any, matrix: Any, k: int) -> bool:
    vectors, directions = (np.array(part) for part in result)
    if (vectors.shape, directions.shape) != ((matrix.shape[0], k), (k, matrix.shape[1])):
        return True
    return np.allclose((directions @ matrix.T).T, vectors, atol=1e-3)


# ---- Folding in

lsa = Exercise(
    "lsa_vectors",
    "Repair the document vectors",
    reference=[embeddings.lsa_vectors],
    needs=[svd],
    forbid=LIBRARY,
    hints=[
        "The draft does not use the second result of `truncated_svd`. Call that function only "
        "once, and keep both results.",
        "You want the dot product of each new row with each direction. The directions are also "
        "rows, so you must transpose one of the two matrices.",
    ],
)


def lsa_case(train: Any, new: Any, k: int, form: Any = csr_array) -> Case:
    train, new = form(np.array(train, dtype=float)), form(np.array(new, dtype=float))
    facts = pair_facts(
        ["the vectors of train", "the vectors of new"], embeddings.lsa_vectors(train, new, k)
    )
    call = "lsa_vectors(train, new, k)"
    return Case(call, train=train, new=new, k=k, view=signs_aside, facts=facts)


@lsa.fixed("a few documents, one of them empty", share=1)
def lsa_examples() -> list[Case]:
    train = [[3, 1, 0], [2, 2, 0], [0, 1, 2], [0, 0, 1]]
    return [
        lsa_case(train, [[1, 0, 0], [0, 1, 3]], 1),
        lsa_case(train, [[3, 1, 0], [0, 0, 0], [1, 0, 4]], 2),
        lsa_case(train, [[1, 0, 2]], 2),
    ]


@lsa.random("random documents", share=2)
def lsa_drawn(rng: Generator) -> list[Case]:
    """`svds` varies its signs on wide matrices. With many axes, two calls won't agree by luck."""
    shapes = [(4, 5, 3, 2), (5, 8, 5, 3), (7, 8, 9, 5), (8, 10, 7, 6), (8, 9, 7, 6), (9, 10, 8, 7)]
    return [
        lsa_case(weights(rng, old, columns), weights(rng, new, columns), k, form)
        for (old, columns, new, k), form in zip(shapes, [csr_array, csr_matrix] * 3)
    ]


@lsa.mistake(
    "as-given",
    "You still compute a separate SVD for `new`, so its coordinates are along different "
    "directions. Use the directions of `train`.",
)
def two_decompositions(train: Any, new: Any, k: int) -> Pair:
    svds(new, k=k)  # unlike the reference, a student's SVD raises an error for too few rows
    return truncated_svd(train, k)[0], truncated_svd(new, k)[0]


@lsa.mistake(
    "fitted-on-both",
    "Your directions come from both sets together, so the features depend on the new documents. "
    "That is data leakage. Compute the directions from `train` only.",
)
def stacked(train: Any, new: Any, k: int) -> Pair:
    vectors = truncated_svd(vstack([train, new]), k)[0]
    return vectors[: train.shape[0]], vectors[train.shape[0] :]


@lsa.mistake(
    "fitted-on-new",
    "Your directions come from `new`. They are learned from data, so they must come from `train`.",
)
def roles_swapped(train: Any, new: Any, k: int) -> Pair:
    svds(new, k=k)  # unlike the reference, a student's SVD raises an error for too few rows
    folded, old = right_lsa(new, train, k)
    return old, folded


@lsa.mistake(
    "new-as-columns",
    "Your array of new vectors has a column for each document. Each document should be a row, as "
    "for `train`.",
)
def folded_transposed(train: Any, new: Any, k: int) -> Pair:
    old, folded = right_lsa(train, new, k)
    return old, folded.T


@lsa.family(
    {
        "new-divided-by-singular-values": "You divide the new vectors by the singular values. "
        "Some books do that, because their embedding is `U` alone. Our training vectors are `U` "
        "times the singular values, so do not divide.",
        "new-times-singular-values": "You multiply the new vectors by the singular values. The "
        "dot products with the directions already have the same scale as the training vectors.",
    },
    {
        "train-without-singular-values": "Your training vectors are `U` alone. Multiply each "
        "column by its singular value."
    },
    {"weakest-first": "Your first column has the smallest singular value. Put the largest first."},
)
def lsa_slips(slips: Slips, train: Any, new: Any, k: int) -> Pair:
    old, folded = right_lsa(train, new, k)
    s = np.linalg.norm(old, axis=0)
    powers = {"new-divided-by-singular-values": -1, "new-times-singular-values": 1}
    folded = folded * s ** slips.pick(powers, 0)
    old = old / s if "train-without-singular-values" in slips else old
    return (old[:, ::-1], folded[:, ::-1]) if "weakest-first" in slips else (old, folded)


# ---- Mean pooling

pooling = Exercise(
    "mean_pool",
    "Mean pooling",
    reference=[embeddings.mean_pool],
    forbid=LIBRARY,
    hints=[
        "Multiplying by the attention mask turns the padding's vectors into zeros. `mask[:, :, "
        "None]` adds a third axis, so that broadcasting works. You may also use a loop over the "
        "texts.",
        "Add up over the positions, which are axis 1. Then divide each text by its own number of "
        "real tokens, or by 1 if it has none.",
    ],
)


def pool_case(token_vectors: Any, mask: Any) -> Case:
    vectors = np.array(token_vectors, dtype=float)
    return Case("mean_pool(token_vectors, mask)", token_vectors=vectors, mask=np.array(mask))


@pooling.fixed("small batches", share=1, rules=["unchanged"])
def pool_examples() -> list[Case]:
    return [
        pool_case([[[1, 2], [3, 6], [9, 9]]], [[1, 1, 0]]),
        pool_case([[[1, 0], [2, 4], [6, 2]], [[5, -1], [7, 7], [8, 8]]], [[1, 1, 1], [1, 0, 0]]),
    ]


@pooling.fixed("padding first, and nothing but padding", share=1)
def pool_edges() -> list[Case]:
    return [
        pool_case([[[9, 9], [0, 0], [3, -4]]], [[0, 1, 1]]),
        pool_case([[[1, 2, 3], [3, 2, 5]], [[7, 7, 7], [8, 8, 8]]], [[1, 1], [0, 0]]),
        pool_case([[[1], [4], [9]], [[9], [2], [6]]], [[1, 1, 0], [0, 1, 1]]),
    ]


@pooling.random("random batches", share=2)
def pool_drawn(rng: Generator) -> list[Case]:
    cases = []
    for texts, positions, dimensions in ((3, 5, 2), (4, 4, 4), (2, 6, 3)):
        lengths = rng.choice(np.arange(1, positions + 1), (texts, 1), replace=False)
        vectors = rng.normal(size=(texts, positions, dimensions)).round(2)
        cases.append(pool_case(vectors, (np.arange(positions) < lengths).astype(int)))
    return cases


@pooling.mistake(
    "mask-ignored",
    "You average over all the positions, including the padding. Use only the positions where the "
    "attention mask is 1.",
)
def plain_mean(token_vectors: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return token_vectors.mean(axis=1)


@pooling.mistake(
    "no-real-tokens",
    "For a text that is all padding, you divide 0 by 0. Return a vector of zeros for that text.",
)
def nan_when_all_padding(token_vectors: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return (token_vectors * mask[:, :, None]).sum(axis=1) / mask.sum(axis=1, keepdims=True)


@pooling.mistake(
    "mask-as-positions",
    "You use the mask's 0s and 1s as indices, so you select only the first two vectors. To select "
    "the real tokens, use a Boolean mask such as `mask == 1`.",
)
def indexed_by_mask(token_vectors: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.array([vectors[row].mean(axis=0) for vectors, row in zip(token_vectors, mask)])


@pooling.family(
    {
        "padding-summed": "You divide by the number of real tokens, but the padding's vectors are "
        "still in your sum. They need not be zeros.",
        "padding-taken-to-be-last": "You assume that the real tokens come first. Padding may come "
        "first, so use the attention mask to find them.",
    },
    {
        "padding-counted": "You leave the padding out of the sum, but divide by the number of all "
        "positions. Divide by the number of real tokens.",
        "sum-for-mean": "You return the sum of the vectors, not their mean. Divide each text's "
        "sum by its number of real tokens.",
        "one-count-for-the-batch": "You divide by the number of real tokens in the whole batch. "
        "Divide each text's sum by its own number of real tokens.",
        "means-rescaled": "You normalise each mean to a unit vector. A sentence encoder does that "
        "afterwards, but this task asks only for the means.",
    },
)
def pool_slips(slips: Slips, token_vectors: np.ndarray, mask: np.ndarray) -> np.ndarray:
    real = mask.sum(axis=1, keepdims=True)
    masks = {"padding-summed": np.ones_like(mask), "padding-taken-to-be-last": -np.sort(-mask)}
    totals = np.einsum("tpd,tp->td", token_vectors, slips.pick(masks, mask))
    divisors = {
        "padding-counted": mask.shape[1],
        "sum-for-mean": 1,
        "one-count-for-the-batch": mask.sum(),
        "means-rescaled": np.linalg.norm(totals, axis=1, keepdims=True),
    }
    divisor = slips.pick(divisors, real)
    return totals / np.where(divisor == 0, 1, divisor)


# ---- Predicting the properties of embeddings

intuition = Question(
    "embedding_intuition",
    "Predict the properties of embeddings",
    answers={"cosine_after_swap": 1, "length_if_all_unseen": 0, "takes_more_memory": "dense"},
    hints=[
        "Which vectors go into each of the two sums? And what is the tf-idf row of a snippet "
        "with no known word?",
        "A sparse row stores a value and a column number for each entry that is not 0, and "
        "nothing for the others.",
    ],
)
intuition.wrong(
    "mean-keeps-order",
    "The two sentences mean different things. But does a sum depend on the order in which you add "
    "the vectors?",
    cosine_after_swap=-1,
)
intuition.wrong(
    "swapped-is-unrelated",
    "A cosine of 0 means that the vectors are perpendicular. Write down the word vectors in each "
    "of the two means.",
    cosine_after_swap=0,
)
intuition.wrong(
    "folding-in-knows-new-words",
    "Folding in starts from the tf-idf row, which has columns only for the training set's words. "
    "It does not normalise its result.",
    length_if_all_unseen=1,
)
intuition.wrong(
    "entries-for-length",
    "That is the vector's number of entries. The question asks for its norm.",
    length_if_all_unseen=100,
)
intuition.wrong(
    "more-columns-more-memory",
    "A sparse row does not store its zeros. Count the bytes that each of the two vectors stores.",
    takes_more_memory="sparse",
)


# ---- An averaged learning curve

curve = Exercise(
    "averaged_curve",
    "An averaged learning curve",
    reference=[embeddings.averaged_curve],
    forbid=LIBRARY,
    hints=[
        "For one size, collect an accuracy from each order. That list gives one mean and one "
        "standard deviation.",
        "`np.std` divides by the number of values, unless you give it `ddof=1`.",
    ],
)


def toy_accuracy(rows: Any) -> float:
    """Stands in for training: the accuracy is 1 - 1 / (2 + sum(rows) / 10)."""
    return 1 - 1 / (2 + float(sum(rows)) / 10)


def curve_case(orders: Any, sizes: list[int]) -> Case:
    call = "averaged_curve(toy_accuracy, orders, sizes)"
    return Case(call, toy_accuracy=toy_accuracy, orders=list(np.array(orders)), sizes=sizes)


@curve.fixed("two and three orders", share=1)
def curve_examples() -> list[Case]:
    return [
        curve_case([[0, 5, 30], [30, 0, 5]], [1, 2, 3]),
        curve_case([[1, 8, 20, 4], [20, 4, 1, 8], [8, 20, 4, 1]], [2]),
        curve_case([[0, 5, 30], [30, 0, 5]], [2, 1, 2]),
    ]


@curve.random("random orders", share=1)
def curve_drawn(rng: Generator) -> list[Case]:
    cases = []
    for repeats, sizes in ((3, [1, 3, 6]), (5, [2, 7]), (4, [5, 1, 3])):
        rows = rng.choice(40, 8, replace=False)
        cases.append(curve_case([rng.permutation(rows) for _ in range(repeats)], sizes))
    return cases


@curve.family(
    {
        "divided-by-repeats": "Your standard deviations divide by the number of orders, as "
        "`np.std` does by default. The formula divides by that number minus 1.",
    },
    {
        "variance-for-deviation": "You return variances. A standard deviation is the square root "
        "of a variance.",
        "standard-error": "You divide each standard deviation by the square root of the number of "
        "orders, which gives the standard error. The task asks for the standard deviation of the "
        "accuracies.",
    },
    {
        "averaged-over-sizes": "You have an entry for each order. Average across the orders, to "
        "get an entry for each size.",
        "last-rows": "You train on the last rows of each order. The task asks for the first rows.",
        "size-ignored": "You train on the whole of each order, whatever the size.",
        "accuracies-not-reset": "Each of your entries also includes the accuracies of the earlier "
        "sizes. Start a new list of accuracies for each size.",
    },
)
def curve_slips(
    slips: Slips, accuracy_of: Callable[[Any], float], orders: Sequence[Any], sizes: Sequence[int]
) -> Pair:
    parts = [
        slips.pick({"last-rows": slice(-n, None), "size-ignored": slice(None)}, slice(n))
        for n in sizes
    ]
    table = np.array([[accuracy_of(order[part]) for order in orders] for part in parts])
    groupings = {
        "averaged-over-sizes": table.T,
        "accuracies-not-reset": [table[: end + 1] for end in range(len(table))],
    }
    groups = slips.pick(groupings, table)
    spread = np.array([each.std(ddof=0 if "divided-by-repeats" in slips else 1) for each in groups])
    others = {"variance-for-deviation": spread**2, "standard-error": spread / len(orders) ** 0.5}
    return np.array([each.mean() for each in groups]), slips.pick(others, spread)


@curve.mistake(
    "a-pair-for-each-size",
    "You return a pair for each size. The task asks for one pair: a list of all the means, and a "
    "list of all the standard deviations.",
)
def pairs(accuracy_of: Callable[[Any], float], orders: Sequence[Any], sizes: list[int]) -> Any:
    return list(zip(*right_curve(accuracy_of, orders, sizes)))


@curve.mistake("divided-by-repeats")
def numpy_default(accuracy_of: Callable[[Any], float], orders: Sequence[Any], sizes: Any) -> Pair:
    table = np.array([[accuracy_of(order[:n]) for order in orders] for n in sizes])
    return table.mean(axis=1), table.std(axis=1)


# ---- Who is right

verdicts = Exercise(
    "who_is_right",
    "Who is right",
    reference=[embeddings.who_is_right],
    forbid=LIBRARY,
    hints=[
        "Start with four empty lists. `enumerate(zip(...))` gives each position with its three "
        "labels.",
        "Compare each prediction with the true label, not with the other prediction. Each "
        "position belongs in just one list.",
    ],
)


def verdict_case(actual: Any, first: Any, second: Any) -> Case:
    call = "who_is_right(actual, first, second)"
    return Case(call, actual=list(actual), first=list(first), second=list(second))


@verdicts.fixed("two classes, three classes, and empty groups", share=1)
def verdict_examples() -> list[Case]:
    return [
        verdict_case([1, 0, 1, 0, 0], [1, 0, 0, 1, 0], [1, 1, 1, 1, 0]),
        verdict_case("abc", "bbc", "cac"),
        verdict_case([0, 1], [0, 1], [0, 1]),
        verdict_case(
            ["oil", "oilseed", "corn"], ["oilseed", "oil", "corn"], ["oil", "oil", "cocoa"]
        ),
        verdict_case([], [], []),
    ]


@verdicts.random("random predictions", share=1)
def verdict_drawn(rng: Generator) -> list[Case]:
    choices: list[tuple[Any, int]] = [
        ([0, 1], 14),
        (["corn", "oil", "tin"], 20),
        ([3, 700, 900], 16),
    ]
    return [verdict_case(*rng.choice(labels, (3, size)).tolist()) for labels, size in choices]


@verdicts.mistake(
    "sizes-for-positions",
    "You return the size of each group. The task asks for lists of positions.",
)
def group_sizes(actual: Labels, first: Labels, second: Labels) -> dict[str, int]:
    groups = right_groups(actual, first, second)
    return {name: len(positions) for name, positions in groups.items()}


@verdicts.mistake(
    "empty-groups-missing",
    "A group with no positions is missing from your dict. All four keys should be there.",
)
def only_those_met(actual: Labels, first: Labels, second: Labels) -> dict[str, list[int]]:
    groups = right_groups(actual, first, second)
    return {name: positions for name, positions in groups.items() if positions}


@verdicts.family(
    {
        "groups-overlap": 'Your "first" and "second" include the positions at which both '
        "classifiers are right. Each should hold the positions at which only that classifier is "
        "right.",
        "agreement-for-right": 'Your "both" holds every position at which the two classifiers '
        "agree. They can agree and both be wrong.",
        "one-must-be-right": "Where the classifiers disagree and the first is wrong, you assume "
        "that the second is right. With more than two classes, both can be wrong.",
    },
    {
        "named-for-the-wrong-one": 'Your "first" and "second" are swapped. Each key names the '
        "classifier that is right."
    },
)
def verdict_slips(slips: Slips, actual: Labels, first: Labels, second: Labels) -> dict[str, Any]:
    groups = right_groups(actual, first, second)
    if "groups-overlap" in slips:
        groups |= {name: groups[name] + groups["both"] for name in ("first", "second")}
    for i in list(groups["neither"]):
        slip, name = (
            ("agreement-for-right", "both")
            if first[i] == second[i]
            else ("one-must-be-right", "second")
        )
        if slip in slips:
            groups["neither"].remove(i)
            groups[name].append(i)
    if "named-for-the-wrong-one" in slips:
        groups["first"], groups["second"] = groups["second"], groups["first"]
    return {name: sorted(positions) for name, positions in groups.items()}


@verdicts.property(
    "Your four lists do not hold each position exactly once. Positions count from 0, and each "
    "belongs in just one list. Check that the four keys have separate lists, and that you get "
    "positions from `enumerate` and not from `index`."
)
def each_position_once(result: Any, actual: Labels) -> bool:
    return sorted(i for positions in result.values() for i in positions) == [*range(len(actual))]


# ---- Quiz items


@nearest.quiz(
    "The nearest word",
    question="""
    These are the embeddings of five words, in two dimensions.

    | Word | First entry | Second entry |
    |---|---|---|
    {{ rows }}

    Which word is the most similar to "wheat", by cosine similarity?
    """,
    answer='nearest_words("wheat", vectors, ["wheat", *options], 1)[0]',
    working="""
    Divide each dot product by the norms of both vectors. The cosine with "wheat" is
    {{ a = cosines[0] }} for "barley", {{ b = cosines[1] }} for "corn", {{ c = cosines[2] }} for
    "oats" and {{ d = cosines[3] }} for "rice". The greatest is that of
    {{ options[np.argmax([a, b, c, d])] }}.
    """,
    catches=["dot-product-for-cosine", "distance-for-cosine"],
)
def quiz_nearest_word(rng: Generator) -> dict[str, Any] | None:
    options, direction = ["barley", "corn", "oats", "rice"], rng.uniform(0, 2 * np.pi)
    # After "wheat" come a vector at a small angle, a long one, a near one and an unrelated one.
    angles = direction + rng.uniform([0, 0.05, 0.45, -0.7, 1], [0, 0.2, 0.7, -0.45, 2])
    lengths = rng.uniform([5, 1.4, 8, 4, 1], [6, 2.3, 11, 6, 2.3])
    vectors = (lengths * [np.cos(angles), np.sin(angles)]).T.round() + 0.0
    vectors[1:] = rng.permutation(vectors[1:])
    products, norms = vectors[1:] @ vectors[0], np.linalg.norm(vectors, axis=1)
    distances = np.linalg.norm(vectors[1:] - vectors[0], axis=1)
    if len(set(products)) < 4 or len(set(distances)) < 4:
        return None
    return {
        "options": options,
        "vectors": vectors,
        "rows": list(zip(["wheat", *options], *vectors.T)),
        "cosines": products / norms[1:] / norms[0],
    }


@ppmi.quiz(
    "Positive PMI of a word and a context",
    question="""
    This table holds all the co-occurrence counts. A row is a word, and a column is a context word.

    | Word | barrel | harvest | said |
    |---|---|---|---|
    {{ list(zip(["oil", "wheat", "bank"], *counts.T)) }}

    What is the positive pointwise mutual information (PPMI) of the word "oil" and the context word
    "barrel", in bits?
    """,
    answer="positive_pmi(counts)[0, 0]",
    working=r"""
    The row adds up to {{ row = counts[0].sum() }}, the column to {{ column = counts[:, 0].sum() }},
    and the whole table to {{ total = counts.sum() }}. So the expected count is
    ${{ row }} \times {{ column }} / {{ total }} = {{ expected = row * column / total }}$. The PMI
    is $\log_2({{ counts[0, 0] }} / {{ expected }})$. It is above 0, so the positive PMI is the
    same: {{ math.log2(counts[0, 0] / expected) }}.
    """,
    catches=["natural-log", "log-base-ten", "no-logarithm"],
)
def quiz_positive_pmi(rng: Generator) -> dict[str, Any]:
    low, high = [[8, 0, 4], [0, 6, 10], [0, 0, 15]], [[25, 4, 25], [6, 20, 30], [6, 4, 45]]
    return {"counts": rng.integers(low, high)}


@pooling.quiz(
    "Mean pooling",
    question="""
    An encoder gives a vector for each of the six positions of a padded text. The table has the
    attention mask, and the first entry of each vector.

    | Position | 1 | 2 | 3 | 4 | 5 | 6 |
    |---|---|---|---|---|---|---|
    {{ [["Attention mask", *mask], ["First entry", *entries]] }}

    What is the first entry of the text's embedding after mean pooling, and before it is normalised?
    """,
    answer="mean_pool(entries.reshape(1, 6, 1), mask.reshape(1, 6))[0, 0]",
    working="""
    A mask of 0 marks padding, which belongs neither in the sum nor in the count. The
    {{ count = mask.sum() }} real tokens add up to {{ total = entries @ mask }}, so their mean is
    {{ total / count }}.
    """,
    catches=["mask-ignored", "padding-summed", "padding-counted"],
)
def quiz_pooling(rng: Generator) -> dict[str, Any]:
    mask = (np.arange(6) < rng.integers(3, 5)).astype(int)
    return {"mask": mask, "entries": rng.integers(-12, 25, 6) / 10}
