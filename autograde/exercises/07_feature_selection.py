"""Exercises of lesson 07: feature selection."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_matrix

from autograde.authoring import Case, Exercise, Question, Slips, samples
from autograde.reference import selection
from autograde.reference.selection import Array, Splits, chi_squared, expected_mi

LIBRARY = [
    "scipy.stats.chi2_contingency",
    "scipy.stats.chisquare",
    "scipy.stats.contingency",
    "scipy.stats.entropy",
    "scipy.stats.power_divergence",
    "sklearn.feature_selection",
    "sklearn.metrics",
]
TOPICS = ["acq", "crude", "earn", "ship", "trade"]
Documents = list[list[str]]


def draw_labels(rng: Generator, sizes: list[int]) -> Array:
    """Shuffled topics, with `sizes` documents each."""
    return rng.permutation(np.repeat(rng.choice(TOPICS, len(sizes), replace=False), sizes))


def tables_case(function: str, present: Any, sizes: Any, dtype: type = np.int64) -> Case:
    """From W, a row per class and a column per term, and the number of documents in each class."""
    W = np.array(present)
    X, Y = W.sum(axis=0) - W, np.array(sizes)[:, None] - W
    cells = zip("WXYZ", (W, X, Y, sum(sizes) - W - X - Y))
    arguments: dict[str, Any] = {name: cell.astype(dtype) for name, cell in cells}
    return Case(f"{function}(W, X, Y, Z)", **arguments)


def worked_tables(function: str) -> list[Case]:
    return [
        tables_case(function, [[30], [10]], [50, 150]),
        tables_case(function, [[1, 2], [3, 1], [2, 7]], [4, 5, 9], float),
    ]


def tables_with_zeros(function: str) -> list[Case]:
    """Terms that mark one class exactly, occur once, occur nowhere and occur everywhere."""
    return [tables_case(function, [[2, 0, 0, 2], [0, 1, 0, 3], [0, 0, 0, 1]], [2, 3, 1])]


def rare_term_tables(function: str) -> Case:
    """Return a case with a term that is in only two documents of a million."""
    return tables_case(function, [[1], [1]], [1000, 999_000])


def ten_class_tables(function: str) -> Case:
    """Return a case with more classes than the lesson has, and a term that marks the last."""
    return tables_case(function, [[1], [0], [1], [2], [0], [1], [0], [1], [1], [9]], range(3, 13))


def drawn_tables(function: str, rng: Generator, scale: int = 1, dtype: type = np.int64) -> Case:
    """Classes of different sizes, since equal ones hide a missing weight, and no empty cell."""
    sizes = scale * rng.choice(np.arange(8, 60), rng.integers(3, 5), replace=False)
    return tables_case(function, rng.integers(1, sizes[:, None], (len(sizes), 3)), sizes, dtype)


# ---- One table

table = Exercise(
    "term_table",
    "The table of one term",
    reference=[selection.term_table],
    forbid=LIBRARY,
    hints=[
        "Ask two yes-or-no questions about each document. Does it contain the term? Is its label "
        "the target?",
        "Each document adds 1 to exactly one cell, so the four cells add up to the number of "
        "documents.",
    ],
)


def table_case(documents: Documents, labels: list[str], term: str, target: str) -> Case:
    call = "term_table(documents, labels, term, target)"
    return Case(call, documents=documents, labels=labels, term=term, target=target)


@table.fixed("repeated, missing and embedded words", share=1)
def table_examples() -> list[Case]:
    texts = ["oil price oil", "oil tanker", "soil report", "oil oil stake", "opec", "", "net"]
    labels = ["crude", "ship", "grain", "acq", "crude", "earn", "earn"]
    questions = [("oil", "crude"), ("oil", "earn"), ("gold", "crude"), ("net", "earn")]
    questions += [("oil", "trade")]
    cases = [table_case([t.split() for t in texts], labels, *question) for question in questions]
    # Tokens that differ only in their capitals, a copy, and one class's name inside another's.
    alike = table_case(
        [["US"], ["us"], ["US"], ["US"]], ["oil", "oil", "veg-oil", "oil"], "US", "oil"
    )
    return [*cases, alike]


@table.random("film-review snippets", share=1)
def table_drawn(rng: Generator) -> list[Case]:
    cases = []
    for term, target in (("the", "pos"), ("and", "neg"), ("of", "pos")):
        drawn = samples.snippets(rng, 13)
        documents = [samples.words(text)[:12] for text in drawn["text"]]
        cases.append(table_case(documents, drawn["label"].tolist(), term, target))
    return cases


def cells_from(has: list[Any], labels: list[str], target: str) -> tuple[int, int, int, int]:
    inside = [h for h, label in zip(has, labels) if label == target]
    outside = [h for h, label in zip(has, labels) if label != target]
    return sum(inside), sum(outside), inside.count(0), outside.count(0)


@table.mistake(
    "tokens-for-documents",
    "You count occurrences of the term, but the table counts documents. A document that uses the "
    "term three times still adds only 1.",
)
def occurrences(documents: Documents, labels: list[str], term: str, target: str) -> Any:
    return cells_from([document.count(term) for document in documents], labels, target)


@table.mistake(
    "cells-swapped",
    "You have swapped X and Y. X counts the documents that contain the term and are not in the "
    "class. Y counts the documents of the class that do not contain the term.",
)
def transposed(documents: Documents, labels: list[str], term: str, target: str) -> Any:
    W, X, Y, Z = cells_from([term in document for document in documents], labels, target)
    return W, Y, X, Z


@table.mistake(
    "substring-match",
    "You find the term inside longer words, as 'oil' is inside 'soil'. Compare whole tokens.",
)
def substrings(documents: Documents, labels: list[str], term: str, target: str) -> Any:
    return cells_from([term in " ".join(document) for document in documents], labels, target)


@table.family(
    {"substring-match": "", "tokens-for-documents": ""},
    {
        "capitals-ignored": "You treat tokens that differ only in their capitals, such as 'US' and "
        "'us', as the same term. Compare the tokens exactly as they are given."
    },
    {"cells-swapped": ""},
)
def table_slips(
    slips: Slips, documents: Documents, labels: list[str], term: str, target: str
) -> Any:
    if "capitals-ignored" in slips:
        documents = [[token.lower() for token in document] for document in documents]
        term = term.lower()
    ways = {
        "substring-match": [term in " ".join(document) for document in documents],
        "tokens-for-documents": [document.count(term) for document in documents],
    }
    has = slips.pick(ways, [term in document for document in documents])
    W, X, Y, Z = cells_from(has, labels, target)
    return (W, Y, X, Z) if "cells-swapped" in slips else (W, X, Y, Z)


@table.family(
    {"tokens-for-documents": ""},
    {
        "class-inside-a-name": "You find the target inside a longer label, as 'oil' is inside "
        "'veg-oil'. Compare whole labels."
    },
    {
        "cells-swapped": "",
        "cells-reversed": "Your four counts are in reverse order. W comes first: the documents "
        "that contain the term and are in the class.",
        "absent-cells-swapped": "You have swapped Y and Z. Y counts the documents of the class "
        "that do not contain the term. Z counts those outside the class that do not contain it.",
    },
)
def subtraction_slips(
    slips: Slips, documents: Documents, labels: list[str], term: str, target: str
) -> Any:
    """Make slips in an answer that gets Y and Z from the sizes of the classes."""
    has = np.array([document.count(term) for document in documents])
    if "tokens-for-documents" not in slips:
        has = has > 0
    loosely = "class-inside-a-name" in slips
    inside = np.array([target in label if loosely else target == label for label in labels])
    W, X = has[inside].sum(), has[~inside].sum()
    Y, Z = inside.sum() - W, (~inside).sum() - X
    orders = {
        "cells-swapped": (W, Y, X, Z),
        "cells-reversed": (Z, Y, X, W),
        "absent-cells-swapped": (W, X, Z, Y),
    }
    return slips.pick(orders, (W, X, Y, Z))


@table.property(
    "Your four counts do not add up to the number of documents. Each document belongs in exactly "
    "one cell."
)
def counts_each_once(result: Any, documents: Documents) -> bool:
    return np.sum(result) == len(documents)


@table.property(
    "Your W + Y is not the number of documents in the class `target`. The first and the third "
    "count should divide that class into the documents with the term and those without it."
)
def class_is_divided(result: Any, labels: list[str], target: str) -> bool:
    W, _, Y, _ = result
    return labels.count(target) == W + Y


# ---- All the tables

tables = Exercise(
    "term_tables",
    "All the tables at once",
    reference=[selection.term_document_frequency, selection.term_tables],
    forbid=LIBRARY,
    hints=[
        "`counts > 0` is a new sparse matrix that says where each term is present. To add up each "
        "column of a sparse matrix `B`, write `np.asarray(B.sum(axis=0)).ravel()`.",
        "The row of W for a class is the document frequency, computed from only the documents of "
        "that class. `np.unique(labels)` gives the classes in sorted order.",
        "Get X, Y and Z by subtraction. W + X is the term's document frequency, W + Y is the size "
        "of the class, and all four add up to N.",
    ],
)
SMALL_COUNTS = [[2, 0, 1, 0], [1, 0, 3, 0], [0, 1, 1, 0], [0, 0, 1, 0], [4, 0, 2, 0]]


def draw_counts(rng: Generator, rows: int, columns: int) -> Any:
    return csr_matrix(rng.poisson(0.8, (rows, columns)))


@tables.fixed("a small matrix, which must stay unchanged", share=1, rules=["unchanged", "sparse"])
def tables_examples() -> list[Case]:
    counts, labels = csr_matrix(SMALL_COUNTS), np.array(["ship", "acq", "ship", "earn", "ship"])
    return [
        Case("term_document_frequency(counts)", counts=counts),
        Case("term_tables(counts, labels)", counts=counts, labels=labels),
        Case("(term_tables(counts, labels), counts)", counts=counts, labels=labels),
        # Counts and frequencies that are too large for one byte.
        Case("term_document_frequency(counts)", counts=csr_matrix([[256, 1], [130, 0]])),
        Case("term_document_frequency(counts[[0] * 300])", counts=counts),
        Case(
            "term_tables(counts[[0, 1] * 300], labels[[0, 1] * 300])", counts=counts, labels=labels
        ),
        Case("term_tables(counts, labels)", counts=counts[:, [0]], labels=labels),
    ]


@tables.random("document frequencies of random matrices", share=1)
def frequency_drawn(rng: Generator) -> list[Case]:
    return [Case("term_document_frequency(counts)", counts=draw_counts(rng, 9, 6))]


@tables.random("tables of random matrices", share=2)
def tables_drawn(rng: Generator) -> list[Case]:
    call = "term_tables(counts, labels)"
    return [
        Case(call, counts=draw_counts(rng, sum(sizes), 5), labels=draw_labels(rng, sizes))
        for sizes in ([3, 6], [1, 2, 4, 7])
    ]


def tables_from(present: Any, labels: Array, classes: Any) -> tuple[Array, Array, Array, Array]:
    inside = np.array([labels == name for name in classes], dtype=int)
    W = inside @ present.toarray()
    X, Y = W.sum(axis=0) - W, inside.sum(axis=1, keepdims=True) - W
    return W, X, Y, len(labels) - W - X - Y


@tables.mistake(
    "tokens-for-documents",
    "You add up the counts, which gives numbers of tokens and not of documents. First turn each "
    "count into present or absent, so that a document adds at most 1.",
    replaces="term_tables",
)
def summed_counts(counts: Any, labels: Array) -> Any:
    return tables_from(counts, labels, np.unique(labels))


@tables.mistake("tokens-for-documents", replaces="term_document_frequency")
def collection_frequency(counts: Any) -> Array:
    return np.asarray(counts.sum(axis=0)).ravel()


@tables.mistake(
    "one-row-matrix",
    "Your result has two dimensions, as the column sums of a `csr_matrix` do. Use "
    "`np.asarray(...).ravel()` to get a one-dimensional array, with one number per term.",
    replaces="term_document_frequency",
)
def not_flattened(counts: Any) -> Any:
    return (counts > 0).sum(axis=0)


@tables.mistake(
    "cells-swapped",
    "You have swapped X and Y. X is the term's document frequency minus W, and Y is the size of "
    "the class minus W.",
    replaces="term_tables",
)
def all_transposed(counts: Any, labels: Array) -> Any:
    W, X, Y, Z = tables_from(counts > 0, labels, np.unique(labels))
    return W, Y, X, Z


@tables.mistake(
    "classes-unsorted",
    "Your rows follow the order in which the classes first appear. The task asks for sorted order.",
    replaces="term_tables",
)
def in_order_of_appearance(counts: Any, labels: Array) -> Any:
    return tables_from(counts > 0, labels, dict.fromkeys(labels))


@tables.mistake(
    "counts-overwritten",
    "The tables are right, but you change the matrix `counts`, which the classifier still needs. "
    "Store the presence of the terms in a new matrix.",
    replaces="term_tables",
)
def in_place(counts: Any, labels: Array) -> Any:
    counts.data[:] = 1
    return tables_from(counts, labels, np.unique(labels))


@tables.family(
    {"tokens-for-documents": ""},
    {"classes-unsorted": ""},
    {
        "cells-swapped": "",
        "x-includes-the-class": "Your X is the term's whole document frequency. X counts only the "
        "documents outside the class, so subtract W.",
        "y-over-all-classes": "Your Y counts documents of every class. It should count only the "
        "documents of the row's class that do not contain the term.",
    },
    {
        "row-per-term": "Your arrays have a row per term. They need a row per class and a column "
        "per term."
    },
    replaces="term_tables",
)
def tables_slips(slips: Slips, counts: Any, labels: Array) -> Any:
    classes = dict.fromkeys(labels) if "classes-unsorted" in slips else np.unique(labels)
    present = counts if "tokens-for-documents" in slips else counts > 0
    W, X, Y, Z = tables_from(present, labels, classes)
    ways = {
        "cells-swapped": (W, Y, X, Z),
        "x-includes-the-class": (W, W + X, Y, Z - W),
        "y-over-all-classes": (W, X, Y + Z, 0 * Z),
    }
    return [cell.T if "row-per-term" in slips else cell for cell in slips.pick(ways, (W, X, Y, Z))]


def has_four_tables(result: Any, counts: Any, labels: Array) -> bool:
    """Say whether a result has the shape that the properties below are written for."""
    return len(result) == 4 and np.shape(result) == (4, len(set(labels)), counts.shape[1])


@tables.property(
    "In one of your rows, W + Y is not the number of documents in that row's class. Check the "
    "order of the classes, and that each row of Y uses the size of its own class.",
    of="term_tables",
)
def rows_hold_their_class(result: Any, counts: Any, labels: Array) -> bool:
    if not has_four_tables(result, counts, labels):
        return True
    W, _, Y, _ = np.array(result)
    return bool(np.all(np.unique(labels, return_counts=True)[1] == (W + Y).T))


@tables.property(
    "Your W + X is not the same as the sum of W over the classes. Both should be the term's "
    "document frequency. X counts the documents with the term in all the other classes.",
    of="term_tables",
)
def columns_hold_their_term(result: Any, counts: Any, labels: Array) -> bool:
    if not has_four_tables(result, counts, labels):
        return True
    W, X, _, _ = np.array(result)
    return bool(np.all(W.sum(axis=0) == W + X))


@tables.property(
    "Your four cells do not add up to the number of documents. Check Z, which counts the "
    "documents that are outside the class and do not contain the term.",
    of="term_tables",
)
def cells_hold_everyone(result: Any, counts: Any, labels: Array) -> bool:
    if not has_four_tables(result, counts, labels):
        return True
    return bool(np.all(np.array(result).sum(axis=0) == len(labels)))


# ---- Chi-squared

chi = Exercise(
    "chi_squared",
    "Chi-squared",
    reference=[chi_squared, selection.chi_squared_mean],
    forbid=LIBRARY,
    hints=[
        "Arithmetic on arrays works entry by entry, so the formula needs no loop. Convert all "
        "four arrays to floats before you multiply anything.",
        "Where the denominator is 0, the numerator is 0 too. So you can replace those "
        "denominators by any other number, and the result there will be right.",
        "(W + Y) / N gives the prior of each class, repeated in every column. The classes are the "
        "rows, so add up along axis 0.",
    ],
)


@chi.fixed("worked examples and empty cells", share=1)
def chi_examples() -> list[Case]:
    # With two documents the denominator is 1, so a guard against 0 must not alter it.
    smallest = tables_case("chi_squared", [[1], [0]], [1, 1])
    return [*worked_tables("chi_squared"), *tables_with_zeros("chi_squared"), smallest]


@chi.random("small and very large corpora", share=2)
def chi_drawn(rng: Generator) -> list[Case]:
    kinds = [(1, np.int64), (100, np.int32), (20_000, np.int64)]
    return [drawn_tables("chi_squared", rng, *kind) for kind in kinds]


@chi.random("the mean over classes", share=1)
def chi_mean_drawn(rng: Generator) -> list[Case]:
    return [
        drawn_tables("chi_squared_mean", rng),
        *tables_with_zeros("chi_squared_mean"),
        tables_case("chi_squared_mean", [[300_000], [100_000]], [500_000, 1_500_000]),
    ]


def chi_parts(W: Array, X: Array, Y: Array, Z: Array) -> tuple[Array, Array]:
    return (W + X + Y + Z) * (W * Z - Y * X) ** 2, (W + Y) * (X + Z) * (W + X) * (Y + Z)


@chi.mistake(
    "integer-overflow",
    "Your results are right for small tables. On a large corpus, the products are too large for "
    "NumPy's integers, which overflow and give wrong values without a warning. Convert to floats "
    "before you multiply.",
    replaces="chi_squared",
)
def in_integers(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    above, below = chi_parts(W, X, Y, Z)
    return above / np.where(below == 0, 1, below)


@chi.mistake("integer-overflow", replaces="chi_squared")
def in_integers_clipped(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    above, below = chi_parts(W, X, Y, Z)
    return above / np.maximum(below, 1)


@chi.mistake("integer-overflow", replaces="chi_squared")
def in_integers_masked(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    above, below = chi_parts(W, X, Y, Z)
    return np.where(below > 0, above / below, 0)


@chi.mistake("integer-overflow", replaces="chi_squared")
def denominator_in_integers(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    above, below = chi_parts(W * 1.0, X * 1.0, Y * 1.0, Z * 1.0)[0], chi_parts(W, X, Y, Z)[1]
    return np.where(below > 0, above / below, 0)


@chi.mistake("integer-overflow", replaces="chi_squared")
def denominator_in_integers_signed(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    above, below = chi_parts(W * 1.0, X * 1.0, Y * 1.0, Z * 1.0)[0], chi_parts(W, X, Y, Z)[1]
    return np.where(below != 0, above / below, 0)


@chi.mistake("integer-overflow", replaces="chi_squared")
def numerator_in_integers(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    above, below = chi_parts(W, X, Y, Z)[0], chi_parts(W * 1.0, X * 1.0, Y * 1.0, Z * 1.0)[1]
    return above / np.maximum(below, 1)


@chi.mistake(
    "zero-over-zero",
    "You return NaN (not a number) for a term that is in no document, or in every document, where "
    "the formula gives 0/0. Such a term gives no information about the class, and the task defines "
    "its score as 0.",
    replaces="chi_squared",
)
def unguarded(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    above, below = chi_parts(W * 1.0, X * 1.0, Y * 1.0, Z * 1.0)
    return above / below


@chi.mistake(
    "absences-ignored",
    "You sum over only the two cells where the term is present. The two cells where it is absent "
    "also differ from their expected counts. Use all four cells.",
    replaces="chi_squared",
)
def chi_of_presence(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    above, below = chi_parts(W * 1.0, X * 1.0, Y * 1.0, Z * 1.0)
    return above / np.maximum(below, 1) * (Y + Z) / (W + X + Y + Z)


@chi.mistake(
    "factor-n-dropped",
    "The factor N is missing. It is the number of documents: the sum of one table's four cells.",
    replaces="chi_squared",
)
def without_n(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    above, below = chi_parts(W * 1.0, X * 1.0, Y * 1.0, Z * 1.0)
    return above / np.maximum(below, 1) / (W + X + Y + Z)


@chi.mistake(
    "classes-unweighted",
    "Your mean gives every class the same weight. Weight each class by its prior, which is its "
    "proportion of the documents.",
    replaces="chi_squared_mean",
)
def plain_mean(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return chi_squared(W, X, Y, Z).mean(axis=0)


@chi.mistake(
    "weighted-by-term",
    "You weight by the proportion of documents that contain the term. The prior is the proportion "
    "of documents that belong to the class.",
    replaces="chi_squared_mean",
)
def weighted_by_term(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return (chi_squared(W, X, Y, Z) * (W + X) / (W + X + Y + Z)).sum(axis=0)


@chi.family(
    {
        "yates-correction": "You apply Yates's correction, as SciPy does by default. This task "
        "uses the statistic without that correction.",
        "products-added": "You add the two products in the numerator. The formula subtracts one "
        "from the other.",
        "difference-not-squared": "The difference in your numerator is not squared.",
        "denominator-plus-one": "You add 1 to the denominator. That avoids dividing by 0, but it "
        "changes every score. Change the denominator only where it is 0.",
    },
    {
        "factor-n-dropped": "",
        "n-over-all-tables": "Your N is the sum over all the classes and terms. N is the sum of "
        "the four cells of one table, so add the four arrays entry by entry.",
    },
    {"zero-over-zero": ""},
    replaces="chi_squared",
)
def chi_slips(slips: Slips, W: Array, X: Array, Y: Array, Z: Array) -> Array:
    W, X, Y, Z = (cell.astype(float) for cell in (W, X, Y, Z))
    N, gap, below = W + X + Y + Z, W * Z - Y * X, chi_parts(W, X, Y, Z)[1]
    numerators = {
        "yates-correction": np.maximum(abs(gap) - N / 2, 0) ** 2,
        "products-added": (W * Z + Y * X) ** 2,
        "difference-not-squared": gap,
    }
    factor = slips.pick({"factor-n-dropped": 1, "n-over-all-tables": N.sum()}, N)
    above = factor * slips.pick(numerators, gap**2)
    if "denominator-plus-one" in slips:
        below = below + 1
    return above / (below if "zero-over-zero" in slips else np.maximum(below, 1))


@chi.family(
    {
        "maximum-for-mean": "You take each term's maximum over the classes. That is also a common "
        "way to combine them, but this function must return their weighted mean.",
        "sum-for-mean": "You add up the scores of the classes without weights. Multiply each "
        "score by the prior of its class, which is the class's proportion of the documents.",
        "weighted-by-sizes": "You multiply each score by the size of its class. The prior is that "
        "size divided by the number of documents.",
        "divided-by-classes": "You weight the scores, and then also divide by the number of "
        "classes. The priors already add up to 1, so only add up the weighted scores.",
    },
    {
        "combined-over-terms": "You combine the scores of the terms, which gives one number per "
        "class. Combine the classes, which are the rows, to get one number per term."
    },
    replaces="chi_squared_mean",
)
def combining_slips(slips: Slips, W: Array, X: Array, Y: Array, Z: Array) -> Array:
    scores, priors = chi_slips(Slips(), W, X, Y, Z), (W + Y) / (W + X + Y + Z)
    axis = 1 if "combined-over-terms" in slips else 0
    if "maximum-for-mean" in slips:
        return scores.max(axis=axis)
    weights = {"sum-for-mean": 1, "weighted-by-sizes": W + Y, "divided-by-classes": priors / len(W)}
    return (scores * slips.pick(weights, priors)).sum(axis=axis)


@chi.property(
    "One of your scores is negative or greater than N, the number of documents in its table. "
    "Chi-squared is always between 0 and N. Compare your numerator and the four totals of your "
    "denominator with the formula, and compute with floats.",
    of="chi_squared",
)
def between_zero_and_n(result: Any, W: Array, X: Array, Y: Array, Z: Array) -> bool:
    scores = np.array(result, dtype=float)
    return scores.shape != W.shape or not np.any((scores < -1e-6) | (scores > W + X + Y + Z + 1e-3))


# ---- Mutual information

mutual = Exercise(
    "term_mi",
    "Two kinds of mutual information",
    reference=[selection.pointwise_mi, expected_mi, selection.max_mi],
    forbid=LIBRARY,
    hints=[
        "For each cell, compute the logarithm of its observed count divided by its expected "
        "count. The expected count is the row total times the column total, divided by N.",
        "In NumPy, both 0/0 and 0 times the logarithm of 0 give NaN, and a sum that contains NaN "
        "is NaN. Use `np.where` to give each empty cell its correct value before you add up the "
        "four cells.",
        "`pointwise_mi` gives the log ratio of any cell if you change the order of its arguments. "
        "Pass that cell first, the other cell of its row second, and the other cell of its column "
        "third.",
    ],
)


@mutual.fixed("worked examples", share=1)
def mi_examples() -> list[Case]:
    worked = worked_tables("pointwise_mi") + worked_tables("expected_mi")
    return [*worked, rare_term_tables("pointwise_mi")]


@mutual.fixed("empty cells", share=1)
def mi_zeros() -> list[Case]:
    return [case for name in mutual.reference for case in tables_with_zeros(name)]


@mutual.random("pointwise MI of random tables", share=1)
def pointwise_drawn(rng: Generator) -> list[Case]:
    return [drawn_tables("pointwise_mi", rng)]


@mutual.random("expected MI of random tables", share=2)
def expected_drawn(rng: Generator) -> list[Case]:
    return [drawn_tables("expected_mi", rng)]


@mutual.random("the maximum over classes", share=1)
def max_drawn(rng: Generator) -> list[Case]:
    return [drawn_tables("max_mi", rng), ten_class_tables("max_mi")]


def log_ratio(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return np.log2(W * (W + X + Y + Z) / ((W + X) * (W + Y)))


def contributions(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    """What each of the four cells adds to the expected MI; NaN for an empty cell."""
    corners = [(W, X, Y, Z), (X, W, Z, Y), (Y, Z, W, X), (Z, Y, X, W)]
    return np.array([cells[0] / (W + X + Y + Z) * log_ratio(*cells) for cells in corners])


@mutual.mistake(
    "natural-log",
    "You used the natural logarithm, as many books do, so your result is in nats. This task asks "
    "for bits, so use the logarithm to base 2.",
    replaces="expected_mi",
)
def expected_in_nats(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return np.nansum(contributions(W, X, Y, Z), axis=0) * np.log(2)


@mutual.mistake("natural-log", replaces="pointwise_mi")
def pointwise_in_nats(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return np.where(W > 0, log_ratio(W, X, Y, Z) * np.log(2), -np.inf)


@mutual.mistake(
    "never-together-is-zero",
    "You return 0 where a term never occurs in a class. A pointwise MI of 0 means that the term "
    "and the class are independent. Where W is 0, the task asks for minus infinity.",
    replaces="pointwise_mi",
)
def zero_when_apart(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return np.where(W > 0, log_ratio(W, X, Y, Z), 0)


@mutual.mistake(
    "unseen-term",
    "You return NaN (not a number) for a term that is in no document, where the formula gives 0/0. "
    "The task asks for minus infinity wherever W is 0.",
    replaces="pointwise_mi",
)
def nan_when_unseen(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return log_ratio(W, X, Y, Z)


@mutual.mistake(
    "absences-ignored",
    "You leave out the cells where the term is absent. Expected MI averages over all four cells.",
    replaces="expected_mi",
)
def top_row_only(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return np.nansum(contributions(W, X, Y, Z)[:2], axis=0)


@mutual.mistake("absences-ignored", replaces="expected_mi")
def first_cell_only(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return np.nansum(contributions(W, X, Y, Z)[:1], axis=0)


@mutual.mistake(
    "zero-log-zero",
    "An empty cell turns the whole sum into NaN. We define 0 log 0 as 0, so that cell adds "
    "nothing. The other cells must still be added.",
    replaces="expected_mi",
)
def nan_for_empty_cell(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return contributions(W, X, Y, Z).sum(axis=0)


@mutual.mistake(
    "maximum-over-terms",
    "You take the maximum over the terms, for each class. The task asks for the maximum over the "
    "classes, which gives one number for each term.",
    replaces="max_mi",
)
def along_rows(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return expected_mi(W, X, Y, Z).max(axis=1)


BASES = {
    "natural-log": "You use natural logarithms, as many books do, so your result is in nats. This "
    "task asks for bits.",
    "log-base-ten": "You use logarithms to base 10, so your result is in another unit. This task "
    "asks for bits.",
}
SMOOTHED = {
    "cells-smoothed": "You add 1 to every cell. This smoothing is a common way to avoid zeros, "
    "but this task uses the counts without smoothing."
}


def unit(slips: Slips) -> float:
    return np.log(2) if "natural-log" in slips else np.log10(2) if "log-base-ten" in slips else 1


def smoothed(slips: Slips, *cells: Array) -> list[Array]:
    return [cell + ("cells-smoothed" in slips) for cell in cells]


@mutual.family(
    BASES,
    SMOOTHED,
    {
        "never-together-is-zero": "",
        "positive-pmi": "You turn negative values into 0. That is called positive PMI, and it is "
        "common for word vectors. This task keeps the negative values.",
        "infinity-made-finite": "Where W is 0, you return a huge negative number and not minus "
        "infinity. This happens with `np.nan_to_num`, which also replaces infinities.",
    },
    {
        "total-left-out": "Your ratio is missing the factor N. The expected count is the row "
        "total times the column total, divided by N.",
        "pointwise-weighted": "You multiply the log ratio by the cell's proportion of the "
        "documents. That is one part of expected MI. Pointwise MI is the log ratio alone.",
    },
    replaces="pointwise_mi",
)
def pointwise_slips(slips: Slips, *cells: Array) -> Array:
    W, X, Y, Z = smoothed(slips, *cells)
    N, bits = W + X + Y + Z, log_ratio(W, X, Y, Z)
    others = {"total-left-out": bits - np.log2(N), "pointwise-weighted": bits * W / N}
    apart = {"never-together-is-zero": 0, "infinity-made-finite": np.finfo(float).min}
    scores = np.where(W > 0, slips.pick(others, bits) * unit(slips), slips.pick(apart, -np.inf))
    return np.maximum(scores, 0) if "positive-pmi" in slips else scores


@mutual.property(
    "Where W is 0, the task asks for minus infinity, and you return a finite number. This happens "
    "if you add a small number to avoid the logarithm of 0, or use `np.nan_to_num`, which also "
    "replaces infinities.",
    of="pointwise_mi",
)
def infinite_when_apart(result: Any, W: Array) -> bool:
    return not np.isfinite(np.array(result, dtype=float)[W == 0]).any()


@mutual.family(
    BASES,
    SMOOTHED
    | {
        "empty-cell-clears-all": "You give 0 for a whole table when one cell is empty. That cell "
        "adds nothing, but the other cells must still be added."
    },
    {
        "weighted-by-counts": "You weight each cell by its count. The weight must be the cell's "
        "proportion of all the documents.",
        "absences-ignored": "",
    },
    replaces="expected_mi",
)
def expected_slips(slips: Slips, *cells: Array) -> Array:
    cells = tuple(smoothed(slips, *cells))
    parts = contributions(*cells)[: 2 if "absences-ignored" in slips else 4]
    bits = (
        np.nan_to_num(parts.sum(axis=0))
        if "empty-cell-clears-all" in slips
        else np.nansum(parts, axis=0)
    )
    return bits * unit(slips) * (sum(cells) if "weighted-by-counts" in slips else 1)


@mutual.property(
    "One of your results is negative or greater than 1. The expected MI of a table with two rows "
    "and two columns is always between 0 and 1 bit. Check that each cell is weighted by its "
    "proportion of the documents, and that its expected count uses its own row and its own column.",
    of="expected_mi",
)
def at_most_one_bit(result: Any) -> bool:
    return not np.any(abs(np.array(result, dtype=float) - 0.5) > 0.5 + 1e-6)


@mutual.family(
    {
        "maximum-of-pointwise": "You combine the pointwise MI of the classes. `max_mi` uses the "
        "expected MI."
    },
    {
        "maximum-over-terms": "",
        "maximum-of-everything": "You return one maximum for the whole array. The task asks for "
        "one number for each term.",
        "class-for-maximum": "You return the row number of the best class. The task asks for that "
        "class's score.",
        "mean-for-maximum": "You take the mean over the classes, weighted by their priors. This "
        "function must return the maximum.",
    },
    replaces="max_mi",
)
def maximum_slips(slips: Slips, W: Array, X: Array, Y: Array, Z: Array) -> Any:
    score = selection.pointwise_mi if "maximum-of-pointwise" in slips else expected_mi
    scores = score(W, X, Y, Z)
    ways = {
        "maximum-over-terms": scores.max(axis=1),
        "maximum-of-everything": scores.max(),
        "class-for-maximum": scores.argmax(axis=0),
        "mean-for-maximum": np.average(scores, axis=0, weights=W + Y),
    }
    return slips.pick(ways, scores.max(axis=0))


# ---- Predicting scores

intuition = Question(
    "term_score_intuition",
    "Predict the scores",
    answers={"chi_squared_factor": 10, "expected_mi_factor": 1, "one_story_pointwise_mi": 4},
    hints=[
        "Put 10W, 10X, 10Y and 10Z into each formula. Remember that N grows too. How many of the "
        "factors of 10 cancel?",
        "Pointwise MI compares two proportions of the class: among the stories that contain the "
        "word, and among all the stories.",
    ],
)
intuition.wrong(
    "chi-squared-is-a-share",
    "Chi-squared measures the evidence against independence. The same proportions in more "
    "documents are stronger evidence.",
    chi_squared_factor=1,
)
intuition.wrong(
    "only-the-square",
    "The squared differences do grow by that factor. But each is divided by an expected count, "
    "which also grows.",
    chi_squared_factor=100,
)
intuition.wrong(
    "mi-grows-with-data",
    "Expected MI is computed from proportions of the corpus. Does copying every document change a "
    "proportion?",
    expected_mi_factor=10,
)
intuition.wrong(
    "rare-means-low",
    "Pointwise MI does not depend on how rare the word is. It depends on what proportion of the "
    "stories with the word are in the class.",
    one_story_pointwise_mi=0,
)
intuition.wrong(
    "log-forgotten",
    "That is the ratio of the observed count to the expected count. Pointwise MI is the logarithm "
    "of this ratio.",
    one_story_pointwise_mi=16,
)


# ---- Information gain

gain = Exercise(
    "term_gain",
    "Information gain over all classes",
    reference=[selection.term_gain],
    needs=[mutual],
    forbid=LIBRARY,
    hints=[
        "A column of W holds the class counts of the documents with the term. The same column of "
        "Y holds the class counts of the documents without the term.",
        "In the last formula for the gain, each class adds two of the four parts of its expected "
        "MI. Which two cells count documents that are in the class?",
        "An empty cell adds 0. The classes are the rows, so add up along axis 0.",
    ],
)


@gain.fixed("worked examples and empty cells", share=1)
def gain_examples() -> list[Case]:
    return [
        *worked_tables("term_gain"),
        *tables_with_zeros("term_gain"),
        ten_class_tables("term_gain"),
    ]


@gain.random("several classes", share=2)
def gain_drawn(rng: Generator) -> list[Case]:
    return [drawn_tables("term_gain", rng, scale) for scale in (1, 50)]


@gain.mistake(
    "absences-ignored",
    "You sum over only the documents that contain the term. The absence of the term also gives "
    "information about the class.",
)
def gain_of_presence(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return np.nansum(contributions(W, X, Y, Z)[0], axis=0)


@gain.mistake(
    "classes-counted-again",
    "You add up all four cells of each class's table, so you count each document once for every "
    "class. The documents outside a class are already counted in the rows of the other classes.",
)
def sum_of_tables(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return expected_mi(W, X, Y, Z).sum(axis=0)


@gain.mistake(
    "cells-swapped",
    "You use X where Y belongs. The documents of the class that lack the term are in Y.",
)
def with_x_for_y(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return np.nansum(contributions(W, X, Y, Z)[:2], axis=(0, 1))


@gain.mistake(
    "zero-log-zero",
    "An empty cell turns the term's gain into NaN. We define 0 log 0 as 0.",
)
def nan_gain(W: Array, X: Array, Y: Array, Z: Array) -> Array:
    return contributions(W, X, Y, Z)[::2].sum(axis=(0, 1))


@gain.family(
    BASES,
    {
        "absences-ignored": "",
        "classes-counted-again": "",
        "best-class-only": "You take the maximum over the classes. The gain is the sum over all "
        "the classes.",
        "entropy-left": "That is the conditional entropy, which remains when we know whether the "
        "term is present. The gain is the entropy before the split minus the conditional entropy.",
        "tables-averaged": "You take the weighted mean of the classes' expected MI. Each of those "
        "compares one class with all the rest. The gain uses all the classes at once, so use one "
        "of the lesson's three formulas.",
        "best-table-only": "You return the greatest expected MI of a class, as `max_mi` does. The "
        "gain uses all the classes at once, so use one of the lesson's three formulas.",
        "groups-unweighted": "You subtract the entropies of the two groups without weights. "
        "Weight each entropy by its group's proportion of the documents.",
        "groups-averaged": "You give the entropies of the two groups the same weight. Weight each "
        "entropy by its group's proportion of the documents.",
        "empty-cell-clears-group": "When one class has no documents in a group, you take the "
        "entropy of that whole group as 0. This happens if you replace NaN after the sum over the "
        "classes. Only that class's part should be 0.",
    },
    {
        "probabilities-smoothed": "You add 1 to each class's count in the two groups. This "
        "smoothing is a common way to avoid zeros, but this task uses the counts without "
        "smoothing."
    },
)
def gain_slips(slips: Slips, W: Array, X: Array, Y: Array, Z: Array) -> Array:
    def entropy_parts(counts: Array) -> Array:
        p = counts / counts.sum(axis=0)
        parts = -p * np.log2(p)
        if "empty-cell-clears-group" in slips:
            parts = parts * (counts > 0).all(axis=0)
        return np.nan_to_num(parts)

    N, added = W + X + Y + Z, "probabilities-smoothed" in slips
    before, present, absent = (entropy_parts(each) for each in (W + Y, W + added, Y + added))
    left = (present * (W + X) + absent * (Y + Z)) / N
    parts = np.nan_to_num(contributions(W, X, Y, Z))
    gains = {
        "absences-ignored": parts[0].sum(axis=0),
        "classes-counted-again": parts.sum(axis=(0, 1)),
        "best-class-only": (before - left).max(axis=0),
        "entropy-left": left.sum(axis=0),
        "tables-averaged": np.average(parts.sum(axis=0), axis=0, weights=W + Y),
        "best-table-only": parts.sum(axis=0).max(axis=0),
        "groups-unweighted": (before - present - absent).sum(axis=0),
        "groups-averaged": (before - (present + absent) / 2).sum(axis=0),
    }
    return slips.pick(gains, (before - left).sum(axis=0)) * unit(slips)


@gain.property(
    "A term that is in every document, or in no document, should have a gain of 0, and yours is "
    "not 0. Check that you add nothing to the counts, and that an empty group has a weight of 0."
)
def no_gain_without_a_split(result: Any, W: Array, Y: Array) -> bool:
    gains, unsplit = np.array(result, dtype=float), ~W.any(axis=0) | ~Y.any(axis=0)
    return gains.ndim != 1 or not np.any(abs(gains[unsplit]) > 1e-6)


# ---- The k best

best = Exercise(
    "top_k",
    "Repair the ranking",
    reference=[selection.top_k],
    forbid=["sklearn.feature_selection"],
    hints=[
        "Try `np.argsort` on three numbers. Does the position of the greatest come first or last?",
        "Reverse the order before you take the first k positions. Then the best term comes first.",
    ],
)


def scores_of_choice(result: Any, scores: Array) -> dict[str, Any]:
    """Tied terms are equally right, so the choice is judged by its scores."""
    if not all(isinstance(i, int) and 0 <= i < len(scores) for i in result):
        return {"every item is a column number": False}
    return {
        "scores of the chosen columns": [scores[i] for i in result],
        "no column is chosen twice": len(set(result)) == len(result),
    }


def ranking_case(scores: Any, k: int) -> Case:
    return Case("top_k(scores, k)", scores=np.array(scores), k=k, view=scores_of_choice)


@best.fixed("ties, negative scores, and k too large", share=1)
def ranking_examples() -> list[Case]:
    return [
        ranking_case([0.2, 0.9, 0.1, 0.5], 2),
        ranking_case([30, 70, 70, 10, 30], 3),
        ranking_case([-4.0, 0.5, -1.0], 1),
        ranking_case([0.1, 0.3, 0.2], 5),
        ranking_case([0.0, -np.inf, 2.0, -np.inf], 4),
        ranking_case([-2.0, -3.0, -0.5], 2),
        ranking_case([0.00002, 0.00004, 0.00001, 0.00003], 3),
    ]


@best.random("random scores", share=1)
def ranking_drawn(rng: Generator) -> list[Case]:
    return [ranking_case(rng.normal(size=n).round(3), k) for n, k in ((8, 3), (20, 7), (6, 6))]


@best.mistake(
    "as-given",
    "You keep the terms with the lowest scores. Sorting functions, including `argsort`, put the "
    "lowest values first.",
)
def lowest_first(scores: Array, k: int) -> Array:
    return np.argsort(scores)[:k]


@best.mistake("ascending-order", "Your list is in reverse order. Put the best term first.")
def best_last(scores: Array, k: int) -> Array:
    return np.argsort(scores)[-k:]


@best.mistake(
    "cut-then-reversed",
    "You still keep the terms with the lowest scores. This happens if you take the first k terms "
    "before you reverse the order.",
)
def lowest_reversed(scores: Array, k: int) -> Array:
    return np.argsort(scores)[:k][::-1]


@best.mistake(
    "scores-not-columns",
    "Your result holds something other than column numbers, such as the scores themselves. To "
    "select columns of the matrix, we need the positions of the highest scores.",
)
def best_scores(scores: Array, k: int) -> Array:
    return np.sort(scores)[::-1][:k]


@best.mistake(
    "column-repeated",
    "When scores are equal, you return the same column more than once. This happens if you look "
    "up each score with `index`, which always finds the first. Sort the column numbers by their "
    "scores instead.",
)
def looked_up(scores: Array, k: int) -> list[int]:
    return [list(scores).index(score) for score in sorted(scores, reverse=True)[:k]]


@best.family(
    {
        "ranked-by-size": "You rank by absolute value. Keep the signs: a very negative score is a "
        "bad score.",
        "only-positive-scores": "You leave out the terms whose score is 0 or less. Return the `k` "
        "best terms, whatever their scores are.",
    },
    {
        "one-column-too-few": "You return one column too few. A slice stops just before its end.",
        "best-skipped": "You skip the best term. Positions count from 0.",
        "k-ignored": "You return all the columns. Keep only the first `k` of your ranking.",
    },
    {
        "ascending-order": "",
        "in-column-order": "Your terms are in the order of the columns. Put them in order of "
        "score, with the best first.",
    },
)
def ranking_slips(slips: Slips, scores: Array, k: int) -> list[int]:
    ranked = np.argsort(-abs(scores) if "ranked-by-size" in slips else -scores, kind="stable")
    if "only-positive-scores" in slips:
        ranked = ranked[scores[ranked] > 0]
    parts = {
        "one-column-too-few": ranked[: k - 1],
        "best-skipped": ranked[1 : k + 1],
        "k-ignored": ranked,
    }
    top = slips.pick(parts, ranked[:k]).tolist()
    return slips.pick({"ascending-order": top[::-1], "in-column-order": sorted(top)}, top)


@best.property(
    "Your result has the same column twice. This happens if you mark a chosen column by "
    "overwriting its score, because that score can still be the highest. It also happens if you "
    "look up equal scores with `index`."
)
def no_column_twice(result: Any) -> bool:
    return len(set(result)) == len(result)


@best.property(
    "Your result has the wrong length. It should have `k` columns, or all the columns if there "
    "are fewer than `k`. Terms with equal scores each count as one column."
)
def k_columns(result: Any, scores: Array, k: int) -> bool:
    return np.ndim(result) != 1 or len(result) == min(k, len(scores))


@best.property(
    "Your columns are not in order of score, with the best first. If you use `np.argpartition` or "
    "a set, note that they do not sort."
)
def best_first(result: Any, scores: Array) -> bool:
    return all(scores[a] >= scores[b] for a, b in zip(result, result[1:]))


# ---- Selection and cross-validation, in both orders


def leaning_columns(counts: Any, labels: Array) -> Array:
    """Selects two columns: the one that leans most towards "pos", and the one towards "neg"."""
    lean = np.where(labels == "pos", 1, -1) @ counts.toarray()
    return np.array([lean.argmax(), lean.argmin()])


def soft_accuracy(counts: Any, labels: Array, test_counts: Any, test_labels: Array) -> float:
    """Trains a small classifier, and gives its mean confidence in the true test labels."""
    weights = np.where(labels == "pos", 1, -1) @ counts.toarray() / len(labels)
    margins = np.where(test_labels == "pos", 1, -1) * (test_counts.toarray() @ weights)
    return float(np.mean(1 / (1 + np.exp(-margins))))


def validation_case(function: str, counts: Any, labels: Any, tests: list[Any]) -> Case:
    """Return a case in which each split trains on the rows that only the others test."""
    rows = np.concatenate(tests)
    return Case(
        f"{function}(counts, labels, splits, select, evaluate)",
        counts=csr_matrix(counts),
        labels=np.array(labels),
        splits=[(np.setdiff1d(rows, test), np.array(test)) for test in tests],
        select=leaning_columns,
        evaluate=soft_accuracy,
    )


def add_validation_cases(exercise: Exercise) -> None:
    @exercise.fixed("two splits that favour different terms", share=1)
    def example() -> list[Case]:
        counts = [[3, 1, 0, 0], [0, 0, 2, 1], [1, 2, 0, 0], [0, 0, 1, 3], [0, 1, 1, 0]]
        labels = ["pos", "neg", "pos", "neg", "pos"]
        return [
            validation_case(exercise.id, counts, labels, [[0, 1], [2, 3, 4]]),
            # The last row is in no split. It is empty, so it cannot affect a selection.
            validation_case(exercise.id, [*counts[:4], [0, 0, 0, 0]], labels, [[0, 1], [2, 3]]),
        ]

    @exercise.random("random counts and shuffled folds", share=2)
    def drawn(rng: Generator) -> list[Case]:
        labels = rng.permutation(["pos"] * 6 + ["neg"] * 5)
        tests = np.array_split(rng.permutation(11), 3)
        return [validation_case(exercise.id, rng.poisson(1.5, (11, 12)), labels, tests)]


def evaluate_each(counts: Any, labels: Array, splits: Splits, evaluate: Callable) -> list[float]:
    return [evaluate(counts[a], labels[a], counts[b], labels[b]) for a, b in splits]


def every_column(
    counts: Any, labels: Array, splits: Splits, select: Callable, evaluate: Callable
) -> list[float]:
    return evaluate_each(counts, labels, splits, evaluate)


UNUSED = "The classifier still gets every column. Give it only those that `select` returns."

leaky = Exercise(
    "select_then_split",
    "Select, then cross-validate",
    reference=[selection.select_then_split],
    hints=[
        "Call `select` once. `counts[:, columns]` keeps columns, and `counts[rows]` keeps rows.",
        "For each pair in `splits`, take the training rows and the test rows from both the "
        "smaller matrix and the labels.",
    ],
)
add_validation_cases(leaky)
leaky.mistake("selection-unused", UNUSED)(every_column)


@leaky.mistake(
    "tested-on-training-rows",
    "You evaluate on the rows that you trained on. The last two arguments of `evaluate` must be "
    "the test rows and their labels.",
)
def on_training_rows(
    counts: Any, labels: Array, splits: Splits, select: Callable, evaluate: Callable
) -> list[float]:
    twice = [(train, train) for train, _ in splits]
    return evaluate_each(counts[:, select(counts, labels)], labels, twice, evaluate)


@leaky.mistake(
    "mean-not-list", "You return the mean. The task asks for a list, with one result per split."
)
def averaged(
    counts: Any, labels: Array, splits: Splits, select: Callable, evaluate: Callable
) -> Any:
    return np.mean(evaluate_each(counts[:, select(counts, labels)], labels, splits, evaluate))


@leaky.mistake(
    "ahead-of-the-lesson",
    "You select the terms again for each split. That is a good idea, so keep this code for the "
    "next exercise. Here, follow the two steps exactly, so that we can see what they do.",
)
def already_repaired(
    counts: Any, labels: Array, splits: Splits, select: Callable, evaluate: Callable
) -> list[float]:
    return [
        evaluate_each(counts[:, select(counts[a], labels[a])], labels, [(a, b)], evaluate)[0]
        for a, b in splits
    ]


honest = Exercise(
    "split_then_select",
    "Repair the leak",
    reference=[selection.split_then_select],
    hints=[
        "List every call that receives labels. Apart from `evaluate`, which call receives the "
        "labels of the test rows?",
        "Each split needs its own selection. Make it from only the rows that the split may use "
        "for training.",
        "The classifier identifies a term only by its column number. So the training rows and the "
        "test rows of a split must keep the same columns.",
    ],
)
add_validation_cases(honest)
honest.mistake("selection-unused", UNUSED)(every_column)


@honest.mistake(
    "as-given",
    "Your results are those of terms that were selected from all the rows, including the test "
    "rows. Calling `select` inside the loop is not enough: it must receive only the training rows "
    "and their labels.",
)
def still_leaking(
    counts: Any, labels: Array, splits: Splits, select: Callable, evaluate: Callable
) -> list[float]:
    return evaluate_each(counts[:, select(counts, labels)], labels, splits, evaluate)


@honest.mistake(
    "selected-once",
    "You use the first split's selection for all the splits. The training rows of the first split "
    "include the test rows of the other splits, so there is still data leakage.",
)
def from_first_split(
    counts: Any, labels: Array, splits: Splits, select: Callable, evaluate: Callable
) -> list[float]:
    first = splits[0][0]
    return evaluate_each(counts[:, select(counts[first], labels[first])], labels, splits, evaluate)


@honest.mistake(
    "test-rows-selected-apart",
    "You make a second selection for the test rows. That uses their labels, and it tests the "
    "classifier on different terms from those it was trained on. Select the columns from the "
    "training rows, and use them for the test rows too.",
)
def two_selections(
    counts: Any, labels: Array, splits: Splits, select: Callable, evaluate: Callable
) -> list[float]:
    def part(rows: Array) -> tuple[Any, Array]:
        return counts[rows][:, select(counts[rows], labels[rows])], labels[rows]

    return [evaluate(*part(train), *part(test)) for train, test in splits]


def add_validation_slips(exercise: Exercise, selections: dict[str, str], *, inside: bool) -> None:
    """Declare the slips of a loop over splits. `inside` says that each split should select."""

    @exercise.family(
        {"selection-unused": "", **selections},
        {
            "tested-on-training-rows": "You evaluate on the rows that you trained on. The last "
            "two arguments of `evaluate` must be the test rows and their labels.",
            "train-and-test-swapped": "You train on the test rows, and test on the training rows. "
            "The first two arguments of `evaluate` must be the training rows and their labels.",
            "trained-on-all-rows": "You train on all the rows, including the test rows. Give "
            "`evaluate` only the split's training rows to learn from.",
        },
        {
            "mean-not-list": "You return the mean. The task asks for a list, with one result per "
            "split.",
            "first-split-only": "Your list has only the first split's result. This happens if "
            "`return` is inside the loop.",
            "last-split-only": "Your list has only the last split's result. This happens if you "
            "create the list inside the loop, or add to it only after the loop.",
        },
    )
    def formula(
        slips: Slips, counts: Any, labels: Array, splits: Splits, select: Any, evaluate: Any
    ) -> Any:
        everyone, results = np.arange(len(labels)), []
        for train, test in splits:
            sources = {"ahead-of-the-lesson": train, "as-given": everyone, "selected-on-test": test}
            rows = slips.pick(sources, train if inside else everyone)
            kept = counts[:, select(counts[rows], labels[rows])]
            roles = {
                "tested-on-training-rows": (train, train),
                "train-and-test-swapped": (test, train),
                "trained-on-all-rows": (everyone, test),
            }
            used = counts if "selection-unused" in slips else kept
            results += evaluate_each(used, labels, [slips.pick(roles, (train, test))], evaluate)
        forms = {
            "mean-not-list": np.mean(results),
            "first-split-only": results[:1],
            "last-split-only": results[-1:],
        }
        return slips.pick(forms, results)


ON_TEST_ROWS = (
    "You select the terms from the test rows, which is data leakage. Give `select` only the "
    "training rows and their labels."
)
add_validation_slips(leaky, {"ahead-of-the-lesson": ""}, inside=False)
add_validation_slips(honest, {"as-given": "", "selected-on-test": ON_TEST_ROWS}, inside=True)


# ---- Quiz items


def cells_of(W: Any, X: Any, Y: Any, Z: Any) -> dict[str, Any]:
    """Return four counts by name, and also as the arrays that the scoring functions take."""
    arrays = [np.atleast_2d(count) for count in (W, X, Y, Z)]
    return {"W": W, "X": X, "Y": Y, "Z": Z, "N": W + X + Y + Z, "cells": arrays}


@chi.quiz(
    "Chi-squared for a term and a class",
    question="""
    The table counts the stories of a corpus.

    | | About grain | Not about grain |
    |---|---|---|
    | Contains "tonnes" | {{ W }} | {{ X }} |
    | Does not contain "tonnes" | {{ Y }} | {{ Z }} |

    What is the chi-squared statistic of this table, with no continuity correction?
    """,
    answer="chi_squared(*cells).item()",
    working=r"""
    With the counts $W, X$ in the first row and $Y, Z$ in the second,
    $\chi^2 = N (WZ - XY)^2 / ((W + X)(Y + Z)(W + Y)(X + Z))$. Here that is
    ${{ N }} \times {{ W * Z - X * Y }}^2 / ({{ W + X }} \times {{ Y + Z }} \times {{ W + Y }}
    \times {{ X + Z }}) = {{ N * (W * Z - X * Y) ** 2 / (W + X) / (Y + Z) / (W + Y) / (X + Z) }}$.
    Adding up $(\text{observed} - \text{expected})^2 / \text{expected}$ over the four cells gives
    the same number.
    """,
    decimals=1,
    catches=["absences-ignored", "factor-n-dropped"],
)
def quiz_chi_squared(rng: Generator) -> dict[str, Any] | None:
    inside, present = 10 * rng.integers(2, 6), 10 * rng.integers(2, 5)
    W = rng.integers(3, min(inside, present) - 1)
    if abs(W - inside * present / 100) < 4:
        return None
    return cells_of(W, present - W, inside - W, 100 - inside - present + W)


@mutual.quiz(
    "Pointwise mutual information",
    question="""
    A corpus has {{ N }} stories, and {{ W + Y }} of them are about trade. The term "tariff" is in
    {{ W + X }} stories, and {{ W }} of those are about trade.

    What is the pointwise mutual information of "tariff" and the class "trade", in bits?
    """,
    answer="pointwise_mi(*cells).item()",
    working=r"""
    If the term and the class were independent, we would expect
    ${{ W + X }} \times {{ W + Y }} / {{ N }} = {{ expected = (W + X) * (W + Y) / N }}$ stories with
    both. The observed count is {{ ratio = W / expected }} times that. So the pointwise MI is
    $\log_2 {{ ratio }} = {{ math.log2(ratio) }}$ bits.
    """,
    catches=["natural-log", "log-base-ten"],
    wrong={
        "W * N / (W + X) / (W + Y)": "That is the ratio of the observed count to the expected "
        "count. Pointwise MI is the logarithm of this ratio.",
        "math.log2(W / (W + X))": "That is the logarithm of the class's probability given the "
        "term. Divide that probability by the class's prior before you take the logarithm.",
    },
)
def quiz_pointwise(rng: Generator) -> dict[str, Any]:
    N, inside, present = 500 * rng.integers(2, 6), 20 * rng.integers(4, 12), 5 * rng.integers(4, 14)
    W = rng.integers(present // 3, present - 1)
    return cells_of(W, present - W, inside - W, N - inside - present + W)


@best.quiz(
    "The term that pointwise MI prefers",
    question="""
    A corpus has 2000 stories, and {{ inside }} of them are about crude oil.

    | Term | Stories with the term | Stories with the term that are about crude oil |
    |---|---|---|
    {{ rows }}

    Which term has the greatest pointwise mutual information with the class "crude oil"?
    """,
    answer="options[int(np.argmax(pointwise_mi(*cells)))]",
    working="""
    For one class, pointwise MI depends only on the proportion of a term's stories that are in the
    class. It does not depend on how common the term is. The proportions are {{ a = p[0] }},
    {{ b = p[1] }}, {{ c = p[2] }} and {{ d = p[3] }}. The greatest is that of
    {{ options[np.argmax([a, b, c, d])] }}.
    """,
    catches=[],
    wrong={
        "options[int(np.argmax(expected_mi(*cells)))]": "That term has the greatest expected MI, "
        "which also rewards a term for being common. Pointwise MI does not."
    },
)
def quiz_favourite(rng: Generator) -> dict[str, Any]:
    options, inside = ["barrel", "export", "pipeline", "price"], 50 * rng.integers(4, 9)
    present = rng.permutation(rng.integers([4, 12, 40, 120], [10, 30, 100, 200]))
    W = (present * rng.uniform(0.3, 0.95, 4)).astype(int)
    values = cells_of(W, present - W, inside - W, 2000 - inside - present + W)
    rows = list(zip(options, present, W))
    return values | {"options": options, "inside": inside, "rows": rows, "p": W / present}


# Each procedure, and why it does or does not leak.
LEAKING = {
    "Keep the 500 terms with the greatest chi-squared on all the stories, and then cross-validate "
    "a classifier on those terms.": "Every test fold's labels have helped to choose the terms.",
    "In each split, select terms by their gain on the training folds and the test fold together, "
    "and train on the training folds.": "The test fold's labels have helped to choose the terms.",
    "Select terms on the training folds of the first split, and use the same terms in all the "
    "other splits.": "One split's training folds are the others' test folds.",
    "Try 100, 500 and 2000 terms, score each model on the test set, and keep the best of the "
    "three scores.": "The test set has chosen the number of terms.",
    "Read the test stories that the model gets wrong, remove the terms that caused those errors, "
    "and then score the test set.": "The test labels have chosen which terms to remove.",
    "Drop the terms whose mutual information with the class is low in the whole corpus, and then "
    "choose a test set.": "The test stories' labels have helped to choose the terms.",
    "Fit an SVM on all the stories, keep the terms with the largest weights, and cross-validate "
    "Naive Bayes on those terms.": "The SVM's weights come from the labels of every test fold.",
    "Select terms on the training set, but choose between chi-squared and information gain by "
    "their scores on the test set.": "The test set has chosen the method of selection.",
}
NOT_LEAKING = {
    "In each split, keep the 500 terms with the greatest chi-squared on the training folds, and "
    "score the classifier on the test fold.": "Each selection uses only training folds.",
    "Choose the number of terms on a validation set, and then measure the chosen model once on "
    "the test set.": "The test set is used only after every choice has been made.",
    "Remove the words of a published stop list from all the stories, and then cross-validate a "
    "classifier on the other terms.": "The stop list was not learned from these stories.",
    "Put all the stories in lower case and turn them into tokens, and then choose a test "
    "set.": "Each story is handled alone, so nothing is learned from the test set.",
    "Select terms on the training set, and keep the same columns in the training set and in the "
    "test set.": "The test set needs the same columns, and has not helped to choose them.",
    "Choose the number of terms by cross-validation inside the training set, train again on all "
    "of it, and score the test set.": "All the choices are made inside the training set.",
    "Select terms on the training folds of each split. The selected terms may differ between the "
    "splits.": "The splits may differ. What matters is that each ignores its test fold.",
    "Read the validation stories that the model gets wrong, remove the terms that caused those "
    "errors, and then score the test set.": "The validation set is there for such choices.",
    "Fit an SVM on the training set, keep the terms with the largest weights, train Naive Bayes "
    "on that set, and score the test set.": "Both models see only the training set.",
    "Drop the terms that are in fewer than three training stories, and ignore the test terms that "
    "are not in the vocabulary.": "The vocabulary comes from the training set alone.",
}


@honest.quiz(
    "Which procedure leaks",
    question="""
    Which of these procedures gives a score that is too optimistic, because of data leakage?
    """,
    answer="leaking",
    working="""
    Ask whether a story that is used for the score has helped to make any choice.
    {{ LEAKING[leaking] }} That happens in this procedure: {{ leaking }}
    """,
    wrong={
        "safe[0]": "That procedure does not leak. {{ NOT_LEAKING[safe[0]] }}",
        "safe[1]": "That procedure does not leak. {{ NOT_LEAKING[safe[1]] }}",
        "safe[2]": "That procedure does not leak. {{ NOT_LEAKING[safe[2]] }}",
    },
)
def quiz_leak(rng: Generator) -> dict[str, Any]:
    leaking = str(rng.choice(list(LEAKING)))
    safe = rng.choice(list(NOT_LEAKING), 3, replace=False).tolist()
    return {"leaking": leaking, "safe": safe, "options": rng.permutation([leaking, *safe]).tolist()}
