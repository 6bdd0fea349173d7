"""Exercises of lesson 00: text as vectors."""

import re
from collections import Counter
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array, issparse

from autograde.authoring import Case, Exercise, Question, Slips, samples
from autograde.reference import vectors as reference

LIBRARY = [
    "sklearn.feature_extraction",
    "sklearn.preprocessing",
    "sklearn.neighbors",
    "sklearn.metrics",
    "sklearn.dummy",
]
TERMS = ["bank", "corn", "oil", "rate", "said", "trade", "wheat"]
DESKS = ["energy", "farming", "money"]

Documents = list[list[str]]


def draw_headlines(rng: Generator, count: int) -> list[str]:
    texts = samples.reuters()["text"].sample(count, random_state=rng)
    return [text.partition("\n")[0][:90] for text in texts]


def draw_documents(rng: Generator, count: int) -> Documents:
    shares = rng.dirichlet([2] * len(TERMS))
    return [rng.choice(TERMS, rng.integers(2, 8), p=shares).tolist() for _ in range(count)]


def draw_counts(rng: Generator, rows: int, columns: int) -> csr_array:
    """Counts with many zeros, in which every term occurs."""
    counts = rng.integers(1, 6, (rows, columns)) * (rng.random((rows, columns)) < 0.4)
    counts[rng.integers(rows, size=columns), np.arange(columns)] += 2
    return csr_array(counts)


def stays_sparse(result: Any) -> dict[str, bool]:
    """Says whether a result is one of SciPy's sparse matrices."""
    return {"the result is a sparse matrix": issparse(result)}


# ---- Tokens

tokens = Exercise(
    "tokenize",
    "Tokens",
    reference=[reference.tokenize],
    forbid=LIBRARY,
    hints=[
        "Put the text in lower case first, and search it afterwards.",
        "In a regular expression, `[0-9]` is any one digit and `+` means one or more. You need "
        "the same for letters.",
    ],
)


@tokens.fixed("capitals, punctuation and digits", share=1)
def token_examples() -> list[Case]:
    texts = [
        "Oil, oil!",
        "U.S. wheat up 3.5%",
        "a zinc-rich\nmine's Q4",
        "b2b_sales",
        "1987",
        "",
        "the\t[x]^`y`",
        'Esso <XON> (up"dated|new) http://a.org',
    ]
    return [Case("tokenize(text)", text=text) for text in [*texts, "São Paulo coffee"]]


@tokens.random("Reuters headlines", share=1)
def token_drawn(rng: Generator) -> list[Case]:
    headlines = draw_headlines(rng, 6)
    texts = ["\n".join(headlines[:3]), ", ".join(headlines[3:]).title()]
    return [Case("tokenize(text)", text=text) for text in texts]


@tokens.mistake(
    "split-on-spaces",
    "You split at spaces, so punctuation and digits stay in the tokens. Keep only letters.",
)
def at_spaces(text: str) -> list[str]:
    return text.lower().split()


@tokens.mistake(
    "case-kept",
    "You do not put the text in lower case before the search, so one word can give two different "
    "tokens.",
)
def keeps_capitals(text: str) -> list[str]:
    return re.findall("[A-Za-z]+", text)


@tokens.mistake("case-kept")
def drops_capitals(text: str) -> list[str]:
    return re.findall("[a-z]+", text)


@tokens.mistake(
    "digits-kept",
    "Digits and underscores stay in your tokens, as with `\\w`. Use a pattern that matches only "
    "letters.",
)
def word_characters(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


@tokens.mistake(
    "accents-kept", "You keep the letters of every alphabet, as `isalpha` does. Keep only a to z."
)
def any_letters(text: str) -> list[str]:
    return "".join(c if c.isalpha() else " " for c in text.lower()).split()


@tokens.family(
    {
        "whole-words-only": "You drop a sequence of letters that is next to a digit, an "
        "underscore or an accented letter, as `\\b` does. Here every such character only "
        "separates tokens.",
        "apostrophes-kept": "You keep apostrophes inside words, as many tokenizers do. Here they "
        "separate tokens.",
        "hyphens-kept": "You keep hyphens inside words, as many tokenizers do. Here they separate "
        "tokens.",
        "numbers-kept": "You keep digits in the tokens, as many tokenizers do. Here a token has "
        "only letters.",
        "marks-deleted": "You delete the characters that are not letters, which joins the letters "
        "on both sides. Here those characters separate tokens.",
    },
    {
        "short-tokens-dropped": "You drop tokens of one letter, as scikit-learn does. This task "
        "keeps them."
    },
    {"case-kept": ""},
)
def token_slips(slips: Slips, text: str) -> list[str]:
    patterns = {
        "whole-words-only": r"\b[a-zA-Z]+\b",
        "apostrophes-kept": "[a-zA-Z']+",
        "hyphens-kept": "[a-zA-Z-]+",
        "numbers-kept": "[a-zA-Z0-9]+",
    }
    text = text if "case-kept" in slips else text.lower()
    text = re.sub(r"[^a-zA-Z\s]", "", text) if "marks-deleted" in slips else text
    found = re.findall(slips.pick(patterns, "[a-zA-Z]+"), text)
    return [token for token in found if token[1:] or "short-tokens-dropped" not in slips]


@tokens.family(
    {"accents-kept": "", "digits-kept": "", "split-on-spaces": ""},
    {
        "last-token-lost": "When the text ends in a letter, your last token is missing. This "
        "happens when a token is saved only at the separator after it.",
        "empty-tokens-kept": "Some of your tokens are empty strings. This happens when you split a "
        "text that has a separator at its start or end, or two separators in a row.",
        "repeats-dropped": "You keep each token only once. Keep every occurrence, in the order of "
        "the text.",
    },
)
def scanning_slips(slips: Slips, text: str) -> list[str]:
    separators = {"accents-kept": r"[\W\d_]+", "digits-kept": r"\W+", "split-on-spaces": r"\s+"}
    pieces = re.split(slips.pick(separators, "[^a-z]+"), text.lower())
    if "empty-tokens-kept" in slips:
        return pieces
    if "last-token-lost" in slips:
        pieces = pieces[:-1]
    if "repeats-dropped" in slips:
        pieces = list(dict.fromkeys(pieces))
    return [piece for piece in pieces if piece]


@tokens.property(
    "One of your tokens is an empty string. This happens when the text is empty, starts or ends "
    "with a separator, or has two separators in a row. Leave empty strings out."
)
def none_is_empty(result: Any) -> bool:
    return not isinstance(result, list) or "" not in result


@tokens.property("A token should be one or more of the letters a to z, and one of yours is not.")
def only_letters(result: list[str]) -> bool:
    return all(re.fullmatch("[a-z]+", token) for token in result)


# ---- N-grams

runs = Exercise(
    "ngrams",
    "N-grams",
    reference=[reference.ngrams],
    forbid=LIBRARY,
    hints=[
        'A slice takes some neighbouring tokens, and `" ".join` makes them into one string.',
        "With 4 tokens and n = 2, at which positions can an n-gram start? What is the last such "
        "position for any length and any n?",
    ],
)


@runs.fixed("short lists", share=1)
def ngram_examples() -> list[Case]:
    trials = [("interest rates rose", n) for n in (1, 2, 3, 4, 5)] + [("up up up", 2), ("", 1)]
    trials += [("a U.S. bid", 2), ("", 3)]
    return [Case("ngrams(tokens, n)", tokens=text.split(), n=n) for text, n in trials]


@runs.random("Reuters headlines", share=1)
def ngram_drawn(rng: Generator) -> list[Case]:
    return [
        Case("ngrams(tokens, n)", tokens=samples.words(text), n=n)
        for n, text in enumerate(draw_headlines(rng, 3), start=2)
    ]


@runs.mistake("last-one-lost", "The last n-gram is missing. It ends on the very last token.")
def stops_early(tokens: list[str], n: int) -> list[str]:
    return [" ".join(tokens[i : i + n]) for i in range(len(tokens) - n)]


@runs.mistake(
    "short-tail",
    "Your last results have fewer than n tokens, because they start too near the end of the list. "
    "Stop earlier.",
)
def runs_off_the_end(tokens: list[str], n: int) -> list[str]:
    return [" ".join(tokens[i : i + n]) for i in range(len(tokens))]


@runs.mistake(
    "no-overlap",
    "You move forward n tokens at a time. N-grams overlap, so move forward one token at a time.",
)
def in_blocks(tokens: list[str], n: int) -> list[str]:
    return [" ".join(tokens[i : i + n]) for i in range(0, len(tokens) - n + 1, n)]


@runs.family(
    {
        "last-one-lost": "",
        "short-tail": "",
        "no-overlap": "",
        "shorter-ones-included": "You also return the n-grams of every shorter length, as some "
        "libraries can. Return only those with exactly n tokens.",
    },
    {
        "not-joined": "Each of your n-grams is a tuple or a list of tokens, as in some libraries. "
        "Here it is one string, with a space between the tokens.",
        "joined-without-spaces": "The tokens of your n-grams have nothing between them. Put one "
        "space between them.",
    },
    {"repeats-dropped": "You keep each n-gram only once. Keep every occurrence, in order."},
)
def ngram_slips(slips: Slips, tokens: list[str], n: int) -> list[Any]:
    ends = {"last-one-lost": len(tokens) - n, "short-tail": len(tokens)}
    found: list[Any] = [
        tuple(tokens[i : i + size])
        for size in range(1 if "shorter-ones-included" in slips else n, n + 1)
        for i in range(
            0, slips.pick(ends, len(tokens) - size + 1), n if "no-overlap" in slips else 1
        )
    ]
    if "repeats-dropped" in slips:
        found = list(dict.fromkeys(found))
    if "not-joined" in slips:
        return found
    return [("" if "joined-without-spaces" in slips else " ").join(run) for run in found]


# ---- Three disjoint sets

split = Exercise(
    "three_way_split",
    "Repair the split",
    reference=[reference.three_way_split],
    hints=[
        "Where should the training set end? Compute its size from the length of the list and the "
        "sizes of the other two sets.",
        "`-0` is just `0`, so `items[-0:]` is the whole list. Count positions from the start of "
        "the list.",
    ],
)
SPLIT_CALL = "three_way_split(items, n_dev, n_test)"


@split.fixed("short lists, and empty sets", share=1)
def split_examples() -> list[Case]:
    sizes = [(2, 1), (1, 3), (2, 0), (0, 2), (3, 3), (0, 0), (0, 6), (6, 0)]
    return [
        *(Case(SPLIT_CALL, items=list("fcadbe"), n_dev=dev, n_test=test) for dev, test in sizes),
        Case(SPLIT_CALL, items=list("abaaba"), n_dev=2, n_test=1),
        Case(SPLIT_CALL, items=[], n_dev=0, n_test=0),
    ]


@split.random("random sizes", share=1)
def split_drawn(rng: Generator) -> list[Case]:
    return [
        Case(SPLIT_CALL, items=rng.permutation(14).tolist(), n_dev=dev, n_test=test)
        for dev, test in rng.integers(1, 7, (3, 2))
    ]


@split.mistake(
    "as-given",
    "The validation items are still in the training set, so a classifier would be measured on "
    "stories that it has learned from.",
)
def overlapping(items: list[Any], n_dev: int, n_test: int) -> Any:
    return items[:-n_test], items[-n_dev - n_test : -n_test], items[-n_test:]


@split.mistake(
    "minus-zero",
    "The sets no longer overlap, but the result is wrong when `n_test` is 0. `-0` is `0`, which "
    "in a slice means the start of the list and not its end.",
)
def from_the_back(items: list[Any], n_dev: int, n_test: int) -> Any:
    return items[: -n_dev - n_test], items[-n_dev - n_test : -n_test], items[-n_test:]


@split.mistake("sizes-swapped", "The sizes of the validation set and the test set are swapped.")
def sizes_swapped(items: list[Any], n_dev: int, n_test: int) -> Any:
    end = len(items) - n_dev - n_test
    return items[:end], items[end : end + n_test], items[end + n_test :]


@split.property(
    "When `n_dev` or `n_test` is 0, that set should be empty, and yours is not. This happens with "
    "`-0` in a slice, which means the start of the list and not its end."
)
def empty_when_asked(result: list[list[Any]], items: list[Any], n_dev: int, n_test: int) -> bool:
    _, dev, test = result
    sets = [(dev, n_dev, n_test), (test, n_test, n_dev)]
    # A set with the other set's size is more likely to be in the wrong place.
    return not any(size == 0 and part == items and len(part) != other for part, size, other in sets)


@split.property(
    "Each item should be in exactly one of the three sets. In your result, an item is missing or "
    "repeated."
)
def each_item_once(result: list[list[Any]], items: list[Any]) -> bool:
    return sorted(item for part in result for item in part) == sorted(items)


@split.property(
    "Your sets have the wrong sizes. The second set should have `n_dev` items, the third should "
    "have `n_test` items, and the first should have the rest."
)
def sizes_as_asked(result: list[list[Any]], n_dev: int, n_test: int) -> bool:
    _, dev, test = result
    return (len(dev), len(test)) == (n_dev, n_test)


@split.property(
    "Your sets have the right sizes, but the items are not in their original order. The training "
    "set is the start of the list, the validation set comes next, and the test set is the end."
)
def order_kept(result: list[list[Any]], items: list[Any]) -> bool:
    train, dev, test = result
    return train + dev + test == items


# ---- The vocabulary

vocabulary = Exercise(
    "build_vocabulary",
    "The vocabulary",
    reference=[reference.build_vocabulary],
    forbid=LIBRARY,
    hints=[
        "`set(document)` holds each of a document's terms once. A `Counter` can count how many of "
        "these sets contain each term.",
        "First drop the rare terms, and then sort the rest. Last, give each term its position "
        "with `enumerate`.",
    ],
)
VOCABULARY_CALL = "build_vocabulary(documents, min_df)"


@vocabulary.fixed("repeated and rare terms", share=1)
def vocabulary_examples() -> list[Case]:
    documents = [["wheat", "oil", "corn", "corn"], ["oil", "wheat"], [], ["wheat", "bank"]]
    unusual = [["the", "a", "oil price", "OPEC"], ["the", "1987", "opec"]]
    return [
        *(Case(VOCABULARY_CALL, documents=documents, min_df=least) for least in (1, 2, 3, 4)),
        Case(VOCABULARY_CALL, documents=unusual, min_df=1),
        Case(VOCABULARY_CALL, documents=[["oil", "rate"], ["soil"], ["soil"]], min_df=2),
        Case(VOCABULARY_CALL, documents=[["oil", "oil"], ["oil"]], min_df=3),
    ]


@vocabulary.random("random documents", share=1)
def vocabulary_drawn(rng: Generator) -> list[Case]:
    return [Case(VOCABULARY_CALL, documents=draw_documents(rng, 6), min_df=k) for k in (1, 2, 3)]


def document_frequencies(documents: Documents) -> Counter[str]:
    return Counter(term for document in documents for term in dict.fromkeys(document))


def numbered(terms: Any) -> dict[str, int]:
    return {term: column for column, term in enumerate(terms)}


@vocabulary.mistake(
    "tokens-for-documents",
    "You count every occurrence of a term. Its document frequency counts a document once, however "
    "often the term is repeated in it.",
)
def by_occurrences(documents: Documents, min_df: int) -> dict[str, int]:
    counts = Counter(term for document in documents for term in document)
    return numbered(sorted(term for term in counts if counts[term] >= min_df))


@vocabulary.mistake("threshold-excluded", "A term in exactly `min_df` documents should be kept.")
def strictly_more(documents: Documents, min_df: int) -> dict[str, int]:
    counts = document_frequencies(documents)
    return numbered(sorted(term for term in counts if counts[term] > min_df))


@vocabulary.mistake(
    "gaps-in-the-columns",
    "You number the terms before dropping the rare ones, which leaves gaps in the numbers.",
)
def numbered_first(documents: Documents, min_df: int) -> dict[str, int]:
    counts = document_frequencies(documents)
    return {term: i for i, term in enumerate(sorted(counts)) if counts[term] >= min_df}


@vocabulary.family(
    {
        "order-of-arrival": "You number the terms in the order in which you meet them, as many "
        "programs do. The task asks for sorted order.",
        "order-of-frequency": "You number the most common terms first, as many programs do. The "
        "task asks for sorted order.",
    },
    {"numbered-from-one": "You number the terms from 1. Columns are numbered from 0."},
    {"tokens-for-documents": ""},
    {"threshold-excluded": ""},
)
def vocabulary_slips(slips: Slips, documents: Documents, min_df: int) -> dict[str, int]:
    counts = document_frequencies(documents)
    if "tokens-for-documents" in slips:
        counts = Counter(term for document in documents for term in document)
    terms = (
        [term for term, _ in counts.most_common()]
        if "order-of-frequency" in slips
        else list(counts)
    )
    terms = terms if slips & {"order-of-arrival", "order-of-frequency"} else sorted(terms)
    kept = [term for term in terms if counts[term] >= min_df + ("threshold-excluded" in slips)]
    return {term: i + ("numbered-from-one" in slips) for i, term in enumerate(kept)}


@vocabulary.property(
    "Your column numbers should be 0, 1, 2 and so on, with no gap and no repeat, and they are not. "
    "Number the terms last, after you have dropped the rare ones and sorted the rest."
)
def columns_in_a_row(result: dict[str, int]) -> bool:
    return sorted(result.values()) == list(range(len(result)))


# ---- The bag of words

bag = Exercise(
    "bag_of_words",
    "The bag of words",
    reference=[reference.bag_of_words],
    forbid=LIBRARY,
    hints=[
        "For every token that is in the vocabulary, add its document's number to one list and its "
        "column to another list.",
        "Give each of those positions the value 1, and `csr_array` will add up the repeats. Pass "
        "`shape` too. Without it, rows and columns of zeros at the end are lost.",
    ],
)
BAG_CALL = "bag_of_words(documents, vocabulary)"


@bag.fixed("repeats, unknown terms and empty documents", share=1)
def bag_examples() -> list[Case]:
    columns = {"oil": 1, "corn": 0, "wheat": 2}
    full = [["oil", "wheat", "oil"], ["corn"]]
    lists = [full, [["zinc", "wheat"]], [["corn"], []], [["zinc"]], [[], ["oil"], ["oil"]]]
    return [
        *(Case(BAG_CALL, documents=documents, vocabulary=columns) for documents in lists),
        Case(
            BAG_CALL,
            documents=[["a", "the", "Oil", "oil price"]],
            vocabulary=numbered(["Oil", "a", "oil", "oil price", "the"]),
        ),
        Case("bag_of_words([['oil'] * 300], vocabulary)", vocabulary=columns),
        Case(
            f"stays_sparse({BAG_CALL})",
            stays_sparse=stays_sparse,
            documents=full,
            vocabulary=columns,
        ),
    ]


@bag.random("random documents", share=1)
def bag_drawn(rng: Generator) -> list[Case]:
    vocabularies = [numbered(sorted(rng.choice(TERMS, k, replace=False).tolist())) for k in (5, 7)]
    return [Case(BAG_CALL, documents=draw_documents(rng, 4), vocabulary=v) for v in vocabularies]


def dense_counts(documents: Documents, vocabulary: dict[str, int]) -> np.ndarray:
    terms = sorted(vocabulary, key=vocabulary.__getitem__)
    return np.array([[document.count(term) for term in terms] for document in documents])


@bag.mistake("presence-for-counts", "You record whether a term occurs. Count how often it does.")
def presence(documents: Documents, vocabulary: dict[str, int]) -> csr_array:
    return csr_array(np.minimum(dense_counts(documents, vocabulary), 1))


@bag.mistake(
    "unknown-term",
    "You look up a token that is not in the vocabulary. New documents often contain "
    "out-of-vocabulary tokens, so skip them.",
)
def looks_up_everything(documents: Documents, vocabulary: dict[str, int]) -> csr_array:
    columns = [[vocabulary[term] for term in document] for document in documents]
    return csr_array([[row.count(j) for j in range(len(vocabulary))] for row in columns])


@bag.mistake(
    "shape-guessed",
    "Rows and columns of zeros at the end are missing from your matrix. This happens when "
    "`csr_array` has to guess the size. Pass `shape` to it.",
)
def no_shape(documents: Documents, vocabulary: dict[str, int]) -> csr_array:
    counts = dense_counts(documents, vocabulary)
    return csr_array((counts[counts > 0], counts.nonzero()))


@bag.mistake("dense", "The counts are right, but every zero is stored. Return a sparse matrix.")
def stores_zeros(documents: Documents, vocabulary: dict[str, int]) -> np.ndarray:
    return dense_counts(documents, vocabulary)


@bag.family(
    {
        "first-column-skipped": "The term in column 0 is never counted. This happens with a test "
        "such as `if column`, because Python treats the number 0 as false.",
        "unknown-in-first-column": "You count the tokens that are not in the vocabulary in column "
        "0. This happens when a lookup has 0 as its default. Skip those tokens.",
        "unknown-in-last-column": "You count the tokens that are not in the vocabulary in the last "
        "column. This happens when a lookup has -1 as its default. Skip those tokens.",
        "columns-in-key-order": "Your columns follow the order of the keys of `vocabulary`. A "
        "term's column is the number that `vocabulary` gives for it.",
    },
    {
        "presence-for-counts": "",
        "counts-not-reset": "Each row also has the counts of all the earlier documents. This "
        "happens when the counts are not set back to 0 for each document.",
        "counts-squared": "Each of your counts is squared. This happens when you store a term's "
        "whole count once for each of its tokens, because `csr_array` adds up the repeats.",
        "proportions-for-counts": "You divide each count by the length of its document, as many "
        "books do. This task asks for the counts themselves.",
    },
)
def bag_slips(slips: Slips, documents: Documents, vocabulary: dict[str, int]) -> csr_array:
    columns = numbered(vocabulary) if "columns-in-key-order" in slips else vocabulary
    counts = dense_counts(documents, columns)
    lengths = np.array([len(document) for document in documents])
    if slips & {"unknown-in-first-column", "unknown-in-last-column"}:
        counts[:, 0 if "unknown-in-first-column" in slips else -1] += lengths - counts.sum(axis=1)
    if "first-column-skipped" in slips:
        counts[:, 0] = 0
    tables = {
        "presence-for-counts": np.minimum(counts, 1),
        "counts-not-reset": counts.cumsum(axis=0),
        "counts-squared": counts**2,
        "proportions-for-counts": counts / np.maximum(lengths, 1)[:, None],
    }
    return csr_array(slips.pick(tables, counts))


# ---- Predicting what a bag keeps

intuition = Question(
    "bag_intuition",
    "What does a bag of words store?",
    answers={"same_bag_of_words": "yes", "bigrams_in_common": 1, "most_stored_cells": 50},
    hints=[
        "Write out the tokens of both headlines, and then their bigrams.",
        "Each token adds 1 to one entry of the row. When do two tokens add to the same entry?",
    ],
)
intuition.wrong(
    "bag-keeps-order",
    "The meanings differ, but a bag of words holds only counts. Compare the two counts of each "
    "term.",
    same_bag_of_words="no",
)
intuition.wrong(
    "bigrams-do-not-overlap",
    "Bigrams overlap: a bigram starts at every token except the last. Did you list them all?",
    bigrams_in_common=0,
)
intuition.wrong(
    "zeros-stored",
    "That is the number of columns. A sparse matrix stores only the entries that are not 0.",
    most_stored_cells=5000,
)


# ---- The nearest centroid

centres = Exercise(
    "nearest_centre",
    "The nearest centroid",
    reference=[reference.class_centres, reference.nearest_centre],
    forbid=LIBRARY,
    hints=[
        "`np.array(labels) == label` is True for the rows of one class. Use it to select those "
        "rows of the matrix.",
        "For one centroid, `vectors @ centroid` gives its dot product with every row at once, and "
        "`centroid @ centroid` is its squared norm.",
        "Put the scores in one array, with a row for each class and a column for each document. "
        "Then `np.argmax` with `axis=0` gives the position of each document's best class.",
    ],
)
CENTRES_CALL = "class_centres(vectors, labels)"
NEAREST_CALL = "nearest_centre(vectors, centres)"


@centres.fixed("centroids of a few points", share=1)
def centre_examples() -> list[Case]:
    points = csr_array([[4, 0], [0, 3], [1, 1]])
    lists = [["money", "energy", "money"], ["money"] * 3]
    # Fractions, a repeated row, a row of zeros, and a label that is part of another.
    weighted = csr_array([[0.5, 0.25], [0, 0], [0.5, 0.25], [0, 1.5]])
    return [
        *(Case(CENTRES_CALL, vectors=points, labels=labels) for labels in lists),
        Case(CENTRES_CALL, vectors=weighted, labels=["oil", "oil", "oil", "palm-oil"]),
    ]


@centres.fixed("points near and far", share=1)
def nearest_examples() -> list[Case]:
    means = {"money": np.array([6.0, 0.0]), "energy": np.array([1.0, 1.0])}
    far = {"money": np.array([9000.0, 0.0]), "energy": np.array([0.0, 4000.0])}
    lists = [[[2, 0]], [[4, 0], [3, 0], [0, 0], [4, 5]], [[3.5, 0.2], [3.3, 0]]]
    close = {term: np.array([place / 100, 0.01]) for place, term in enumerate(TERMS[:5])}
    return [
        *(Case(NEAREST_CALL, vectors=csr_array(points), centres=means) for points in lists),
        Case(NEAREST_CALL, vectors=csr_array([[3, 0], [0, 9000]]), centres=far),
        Case(NEAREST_CALL, vectors=csr_array([[0.038, 0.02], [0.012, 0.03]]), centres=close),
    ]


@centres.random("centres of random classes", share=1)
def centre_drawn(rng: Generator) -> list[Case]:
    labels = rng.permutation(np.repeat(DESKS, [1, 2, 4])).tolist()
    return [Case(CENTRES_CALL, vectors=draw_counts(rng, 7, 4), labels=labels)]


@centres.random("random points and centres", share=1)
def nearest_drawn(rng: Generator) -> list[Case]:
    # The centres are not rounded, so no point is equally near to two of them.
    means = {desk: 3 * rng.random(4) for desk in rng.permutation(DESKS).tolist()}
    return [Case(NEAREST_CALL, vectors=draw_counts(rng, 16, 4), centres=means)]


@centres.mistake(
    "sum-for-mean",
    "You add up the vectors of a class, so the result grows with the size of the class. The "
    "centroid is their mean.",
    replaces="class_centres",
)
def class_sums(vectors: csr_array, labels: list[str]) -> dict[str, np.ndarray]:
    return {label: vectors[np.array(labels) == label].sum(axis=0) for label in labels}


@centres.mistake(
    "wrong-axis",
    "You take the mean of each row. A centroid is the mean of each column, so it has one number "
    "for every term.",
    replaces="class_centres",
)
def row_means(vectors: csr_array, labels: list[str]) -> dict[str, np.ndarray]:
    return {label: vectors[np.array(labels) == label].mean(axis=1) for label in labels}


@centres.mistake(
    "list-compared-whole",
    "This error occurs when the rows of a class are not selected by an array of True and False. "
    "`labels` is a Python list, so `labels == label` is a single False. Make `labels` an array "
    "first.",
    replaces="class_centres",
)
def compares_the_list(vectors: csr_array, labels: Any) -> dict[str, Any]:
    return {label: vectors[labels == label].mean(axis=0) for label in labels}


@centres.mistake(
    "dot-product-only",
    "You compare only the dot products, which favours centroids that are far from the origin. The "
    "formula for the score has a second part.",
    replaces="nearest_centre",
)
def greatest_dot(vectors: csr_array, centres: dict[str, np.ndarray]) -> list[str]:
    return [max(centres, key=lambda c: row @ centres[c]) for row in vectors.toarray()]


@centres.mistake(
    "farthest-centre",
    "You choose the farthest centroid. The nearest centroid has the smallest distance, but the "
    "greatest score.",
    replaces="nearest_centre",
)
def farthest(vectors: csr_array, centres: dict[str, np.ndarray]) -> list[str]:
    return [max(centres, key=lambda c: sum((row - centres[c]) ** 2)) for row in vectors.toarray()]


@centres.family(
    {
        "cosine-for-distance": "You choose the centroid at the smallest angle, by its cosine. "
        "That is a common rule for text, but this task asks for the smallest distance.",
        "manhattan-distance": "You add up the absolute differences, which gives the Manhattan "
        "distance. This task uses the straight-line (Euclidean) distance.",
        "half-lost": "Your choices are those of a score that subtracts the whole squared norm of "
        "the centroid. Compare your score with the formula, and check the factor of each part.",
        "norm-not-squared": "Your choices are those of a score that uses the norm of the centroid "
        "without squaring it. The formula needs the squared norm.",
    },
    replaces="nearest_centre",
)
def distance_slips(slips: Slips, vectors: csr_array, centres: dict[str, np.ndarray]) -> Any:
    def distance(row: np.ndarray, centre: np.ndarray) -> Any:
        if "cosine-for-distance" in slips:
            return -row @ centre / np.linalg.norm(centre)
        if "half-lost" in slips:
            return centre @ centre - row @ centre
        if "norm-not-squared" in slips:
            return np.linalg.norm(centre) / 2 - row @ centre
        return np.linalg.norm(row - centre, 1 if "manhattan-distance" in slips else 2)

    return [min(centres, key=lambda c: distance(row, centres[c])) for row in vectors.toarray()]


@centres.family(
    {
        "total-not-reset": "Your later centroids also include the rows of the earlier classes. "
        "This happens when the total is not set back to 0 for each class."
    },
    {
        "sum-for-mean": "",
        "divided-by-all-rows": "You divide a class's total by the number of all the rows. Divide "
        "it by the number of rows in that class.",
        "zeros-not-averaged": "Your mean of a column leaves out its zeros. Divide by the number of "
        "all the rows in the class, including those that do not have the term.",
        "centroid-normalised": "You scale each centroid to a norm of 1, as some books do. Here a "
        "centroid is only the mean of its class's rows.",
    },
    replaces="class_centres",
)
def centre_slips(slips: Slips, vectors: csr_array, labels: list[str]) -> dict[str, np.ndarray]:
    found, total = {}, np.zeros(vectors.shape[1])
    for label in sorted(set(labels)):
        rows = vectors.toarray()[np.array(labels) == label]
        total = rows.sum(axis=0) + (total if "total-not-reset" in slips else 0)
        divisors = {
            "sum-for-mean": 1,
            "divided-by-all-rows": len(labels),
            "zeros-not-averaged": np.maximum((rows != 0).sum(axis=0), 1),
            "centroid-normalised": np.linalg.norm(total),
        }
        found[label] = total / slips.pick(divisors, len(rows))
    return found


@centres.property(
    "One of your centroids has a number that is larger or smaller than every value of that column "
    "in its class, so it cannot be their mean. For each class, print the rows that you use and the "
    "number that you divide by.",
    of="class_centres",
)
def among_its_rows(result: dict[str, Any], vectors: csr_array, labels: list[str]) -> bool:
    for label, centre in result.items():
        rows = np.array([row for row, its in zip(vectors.toarray(), labels) if its == label])
        if np.shape(centre) != rows.shape[1:]:
            continue
        if np.any(centre < rows.min(axis=0) - 1e-6) or np.any(centre > rows.max(axis=0) + 1e-6):
            return False
    return True


@centres.property(
    "Your result holds numbers, but it should hold labels, which are the keys of `centres`. If you "
    "have found the position of the best centroid, look up the label at that position.",
    of="nearest_centre",
)
def labels_not_positions(result: list[Any]) -> bool:
    return not any(isinstance(item, int | float) for item in result)


# ---- Accuracy and the baseline

right_share = Exercise(
    "accuracy",
    "Accuracy and the baseline",
    reference=[reference.accuracy, reference.baseline_accuracy],
    forbid=LIBRARY,
    hints=[
        "`zip` pairs the items of two lists, and `sum` counts `True` as 1.",
        "The baseline takes the most common label of the first list, and its accuracy is measured "
        "on the second list. `Counter` has a method `most_common`.",
    ],
)
ACCURACY_CALL = "accuracy(predicted, actual)"
BASELINE_CALL = "baseline_accuracy(train_labels, actual)"


@right_share.fixed("short lists", share=1)
def accuracy_examples() -> list[Case]:
    pairs = [("aab", "abb"), ("ab", "ab"), ("ab", "ba")]
    trials = [("baa", "abbb"), ("abbc", "bba"), ("a", "bc"), ("acdba", "aab")]
    oils = ["oil", "oilseed", "oilseed"]
    return [
        *(Case(ACCURACY_CALL, predicted=list(p), actual=list(a)) for p, a in pairs),
        *(Case(BASELINE_CALL, train_labels=list(t), actual=list(a)) for t, a in trials),
        Case(ACCURACY_CALL, predicted=["oil", "oil", "oilseed"], actual=oils),
        Case(BASELINE_CALL, train_labels=["oil"], actual=oils),
        Case(BASELINE_CALL, train_labels=oils, actual=["oilseed"]),
    ]


@right_share.random("random labels", share=1)
def accuracy_drawn(rng: Generator) -> list[Case]:
    def labels(counts: list[int]) -> list[str]:
        return rng.permutation(np.repeat(rng.permutation(DESKS), counts)).tolist()

    return [
        Case(ACCURACY_CALL, predicted=labels([2, 4, 5]), actual=labels([1, 3, 7])),
        Case(ACCURACY_CALL, predicted=labels([1, 2, 4]), actual=labels([2, 2, 3])),
        Case(BASELINE_CALL, train_labels=labels([2, 3, 4]), actual=labels([1, 4, 6])),
        Case(BASELINE_CALL, train_labels=labels([1, 2, 5]), actual=labels([1, 2, 4])),
    ]


@right_share.mistake(
    "lists-compared-whole",
    "Your accuracy is 1 if the two lists are equal, and 0 otherwise. `==` on two Python lists "
    "gives a single True or False. Compare the lists item by item.",
    replaces="accuracy",
)
def all_or_nothing(predicted: list[str], actual: list[str]) -> float:
    return float(np.mean(predicted == actual))


@right_share.mistake(
    "majority-of-the-answers",
    "Your baseline predicts the most common label of `actual`. Like any classifier, it may learn "
    "only from the training labels.",
    replaces="baseline_accuracy",
)
def peeks(train_labels: list[str], actual: list[str]) -> float:
    return max(Counter(actual).values()) / len(actual)


@right_share.mistake(
    "judged-on-training",
    "That is the baseline's accuracy on the training labels. Measure it on `actual`.",
    replaces="baseline_accuracy",
)
def on_training(train_labels: list[str], actual: list[str]) -> float:
    return max(Counter(train_labels).values()) / len(train_labels)


@right_share.family(
    {
        "majority-of-the-answers": "",
        "last-in-the-alphabet": "Your baseline predicts the training label that comes last in the "
        "alphabet. This happens when `max` compares the labels themselves. Compare their counts.",
        "rarest-label": "Your baseline predicts the rarest training label. It should predict the "
        "most common one.",
    },
    {
        "count-for-proportion": "You return the number of correct predictions. Accuracy is their "
        "proportion.",
        "percentage": "You return a percentage. Accuracy is a proportion, from 0 to 1.",
        "divided-by-training-size": "You divide by the number of training labels. The baseline "
        "makes one prediction for each label of `actual`, so divide by that number.",
    },
    replaces="baseline_accuracy",
)
def baseline_slips(slips: Slips, train_labels: list[str], actual: list[str]) -> float:
    guesses = {
        "majority-of-the-answers": max(actual, key=actual.count),
        "last-in-the-alphabet": max(train_labels),
        "rarest-label": min(train_labels, key=train_labels.count),
    }
    divisors = {
        "count-for-proportion": 1,
        "percentage": len(actual) / 100,
        "divided-by-training-size": len(train_labels),
    }
    guess = slips.pick(guesses, max(train_labels, key=train_labels.count))
    return actual.count(guess) / slips.pick(divisors, len(actual))


# ---- Tf-idf

tfidf = Exercise(
    "tfidf_vectors",
    "Tf-idf",
    reference=[reference.idf_weights, reference.tfidf_vectors],
    forbid=LIBRARY,
    hints=[
        "`counts > 0` is a sparse matrix too. The sums of its columns are document frequencies.",
        "First multiply the columns by the idf weights. To get the norms, square the entries, add "
        "up each row, and take the square root. Then multiply each row by 1 / its norm, as in the "
        "example with fruit.",
        "You cannot divide by a norm of 0. Replace each such norm by 1, and its row will stay all "
        "zeros.",
    ],
)
TFIDF_CALL = "tfidf_vectors(counts, idf)"


@tfidf.fixed("weights of common and rare terms", share=1)
def idf_examples() -> list[Case]:
    tables = [[[1, 3], [2, 0]], [[1, 0, 2], [4, 1, 0], [1, 1, 0], [0, 0, 0]]]
    tables += [[[200, 1]] + [[0, 1]] * 9]
    return [Case("idf_weights(counts)", counts=csr_array(table)) for table in tables]


@tfidf.fixed("vectors, some of them empty", share=1)
def tfidf_examples() -> list[Case]:
    counts, idf = csr_array([[3, 2, 5], [0, 1, 0]]), np.array([1.0, 2.0, 0.0])
    return [
        Case(TFIDF_CALL, counts=counts, idf=idf),
        Case(TFIDF_CALL, counts=csr_array([[0, 0, 0], [0, 0, 4], [1, 1, 0]]), idf=idf / 10),
        Case(TFIDF_CALL, counts=csr_array([[300, 0, 1], [0, 1, 2]]), idf=np.array([0.005, 7, 2])),
        Case(f"stays_sparse({TFIDF_CALL})", stays_sparse=stays_sparse, counts=counts, idf=idf),
    ]


@tfidf.random("weights of random terms", share=1)
def idf_drawn(rng: Generator) -> list[Case]:
    return [Case("idf_weights(counts)", counts=draw_counts(rng, 7, 5))]


@tfidf.random("random vectors", share=1)
def tfidf_drawn(rng: Generator) -> list[Case]:
    idf = rng.uniform(0.1, 3, 4).round(2)
    return [Case(TFIDF_CALL, counts=draw_counts(rng, rows, 4), idf=idf) for rows in (4, 6)]


def unit_rows(table: np.ndarray) -> csr_array:
    lengths = np.linalg.norm(table, axis=1, keepdims=True)
    return csr_array(table / np.where(lengths > 0, lengths, 1))


@tfidf.mistake(
    "tokens-for-documents",
    "You add up a term's counts. Its document frequency is the number of documents that have it.",
    replaces="idf_weights",
)
def total_counts(counts: csr_array) -> np.ndarray:
    return np.log(counts.shape[0] / counts.sum(axis=0))


@tfidf.mistake(
    "ratio-inverted",
    "You have swapped the top and the bottom of the fraction, so rare terms get the lowest "
    "weights.",
    replaces="idf_weights",
)
def upside_down(counts: csr_array) -> np.ndarray:
    return np.log((counts > 0).sum(axis=0) / counts.shape[0])


@tfidf.mistake(
    "not-scaled",
    "The counts are weighted, but the rows are not normalised. Divide each row by its norm.",
    replaces="tfidf_vectors",
)
def weighted_only(counts: csr_array, idf: np.ndarray) -> csr_array:
    return counts.multiply(idf)


@tfidf.mistake(
    "scaled-too-soon",
    "You normalise the rows and then multiply by the idf weights, which changes their norms "
    "again. Multiply by the weights first.",
    replaces="tfidf_vectors",
)
def scaled_first(counts: csr_array, idf: np.ndarray) -> csr_array:
    return unit_rows(counts.toarray()).multiply(idf)


@tfidf.mistake(
    "columns-for-rows",
    "Your norms are applied to the columns, but they belong to the rows. NumPy matches a "
    "one-dimensional array with the columns. Turn the array into a matrix with one column, using "
    "`[:, None]`.",
    replaces="tfidf_vectors",
)
def scales_columns(counts: csr_array, idf: np.ndarray) -> csr_array:
    weighted = counts.multiply(idf)
    lengths = np.sqrt(weighted.multiply(weighted).sum(axis=1))
    return weighted.multiply(1 / np.where(lengths > 0, lengths, 1))


@tfidf.mistake("columns-for-rows", replaces="tfidf_vectors")
def scales_columns_or_clears(counts: csr_array, idf: np.ndarray) -> csr_array:
    weighted = counts.multiply(idf)
    lengths = np.sqrt(weighted.multiply(weighted).sum(axis=1))
    return weighted.multiply(1 / np.where(lengths > 0, lengths, np.inf))


@tfidf.mistake(
    "zero-length",
    "You divide by a norm of 0. A row has norm 0 if it is empty, or if all its terms have an idf "
    "of 0. Such a row should stay all zeros.",
    replaces="tfidf_vectors",
)
def divides_by_zero(counts: csr_array, idf: np.ndarray) -> csr_array:
    weighted = counts.multiply(idf)
    lengths = np.sqrt(weighted.multiply(weighted).sum(axis=1))
    return weighted.multiply(1 / lengths[:, None])


@tfidf.family(
    {
        "idf-smoothed": "You add 1 to both the number of documents and the document frequency, as "
        "scikit-learn's smoothed idf does. This lesson's idf is not smoothed.",
        "frequency-plus-one": "You add 1 to the document frequency, as many books do to avoid "
        "dividing by 0. Here every term occurs, and nothing is added.",
        "documents-plus-one": "You add 1 to the number of documents, as some books do. This "
        "lesson's idf adds nothing.",
        "ratio-plus-one": "You add 1 inside the logarithm, which is one form of smoothed idf. This "
        "lesson's idf adds nothing.",
    },
    {
        "idf-plus-one": "You add 1 after the logarithm, as scikit-learn does. Here a term that is "
        "in every document has weight 0."
    },
    {
        "log-base-ten": "You use logarithms to base 10, as many books on retrieval do. This task "
        "uses the natural logarithm.",
        "log-base-two": "You use logarithms to base 2, as some books do. This task uses the "
        "natural logarithm.",
    },
    {"tokens-for-documents": ""},
    replaces="idf_weights",
)
def idf_slips(slips: Slips, counts: csr_array) -> np.ndarray:
    frequencies = (counts if "tokens-for-documents" in slips else counts > 0).sum(axis=0)
    above = counts.shape[0] + bool(slips & {"idf-smoothed", "documents-plus-one"})
    below = frequencies + bool(slips & {"idf-smoothed", "frequency-plus-one"})
    log = np.log10 if "log-base-ten" in slips else np.log2 if "log-base-two" in slips else np.log
    return log(above / below + ("ratio-plus-one" in slips)) + ("idf-plus-one" in slips)


@tfidf.family(
    {
        "logarithm-of-counts": "You take the logarithm of the counts, which is called sublinear "
        "tf. This task multiplies the counts themselves by the idf.",
        "presence-for-counts": "You record only whether a term occurs. This task weights the "
        "counts.",
    },
    {
        "not-scaled": "",
        "scaled-by-tokens": "You divide each row by its number of tokens, which is how many books "
        "define tf. This task divides each weighted row by its norm.",
        "scaled-by-sum": "You divide each row by its sum, which is called the L1 norm. This task "
        "divides by the square root of the sum of squares.",
        "scaled-by-square": "You divide by the squared norm. Take its square root to get the norm.",
        "scaled-too-soon": "",
        "one-norm-for-all": "You divide by the norm of the whole matrix. Each row has its own "
        "norm.",
        "columns-normalised": "You give each column a norm of 1. A document is a row, so normalise "
        "the rows.",
    },
    replaces="tfidf_vectors",
)
def tfidf_slips(slips: Slips, counts: csr_array, idf: np.ndarray) -> csr_array:
    tf = counts.toarray()
    if slips & {"logarithm-of-counts", "presence-for-counts"}:
        tf = (tf > 0) + np.log(np.maximum(tf, 1)) * ("logarithm-of-counts" in slips)
    rows = tf * idf
    if "columns-normalised" in slips:
        return csr_array(unit_rows(rows.T).T)
    sizes = {
        "scaled-too-soon": np.linalg.norm(tf, axis=1),
        "one-norm-for-all": np.full(len(rows), np.linalg.norm(rows)),
        "not-scaled": np.ones(len(rows)),
        "scaled-by-tokens": counts.sum(axis=1),
        "scaled-by-sum": rows.sum(axis=1),
        "scaled-by-square": (rows**2).sum(axis=1),
    }
    size = slips.pick(sizes, np.linalg.norm(rows, axis=1))
    return csr_array(rows / np.where(size > 0, size, 1)[:, None])


# ---- Quiz items


@centres.quiz(
    "The nearest centroid",
    question="""
    A nearest centroid classifier uses two features and the straight-line (Euclidean) distance.
    These are the centroids of its three classes.

    | Class | Feature 1 | Feature 2 |
    |---|---|---|
    {{ rows }}

    Which class does it predict for the document $({{ x }})$?
    """,
    answer="nearest_centre(csr_array([x]), centroids)[0]",
    working="""
    The squared distance to a centroid is the sum of the squared differences. It is
    {{ a = squared[0] }} for crude, {{ b = squared[1] }} for grain and {{ c = squared[2] }} for
    trade. The nearest centroid is that of {{ options[np.argmin([a, b, c])] }}.
    """,
    catches=["farthest-centre"],
    wrong={
        "max(options, key=lambda name: centroids[name] @ x)": "That centroid has the greatest dot "
        "product with the document. A dot product favours centroids that are far from the origin. "
        "Compare the distances."
    },
)
def quiz_centroid(rng: Generator) -> dict[str, Any] | None:
    options, points = ["crude", "grain", "trade"], rng.integers(0, 10, (3, 2))
    x = rng.integers(1, 7, 2)
    squared = ((points - x) ** 2).sum(axis=1).astype(float)
    if squared.min() < 2 or len(set(points @ x)) < 3:
        return None
    rows = [[name, *point] for name, point in zip(options, points)]
    centroids = dict(zip(options, points.astype(float)))
    return {"options": options, "centroids": centroids, "x": x, "rows": rows, "squared": squared}


@right_share.quiz(
    "The majority baseline",
    question="""
    The table gives the number of stories in each class.

    | Class | Training set | Validation set |
    |---|---|---|
    {{ rows }}

    What is the accuracy of the majority baseline on the validation set, as a proportion from 0
    to 1?
    """,
    answer="baseline_accuracy(train_labels, actual)",
    working="""
    The baseline always predicts the most common class of the training set, which is
    {{ majority }}. It is right for {{ right = actual.count(majority) }} of the {{ len(actual) }}
    validation stories, so its accuracy is {{ right / len(actual) }}.
    """,
    catches=[],
    wrong={
        "baseline_accuracy(actual, actual)": "Your baseline predicts the most common class of the "
        "validation set. Like any classifier, it may learn only from the training labels.",
        "baseline_accuracy(train_labels, train_labels)": "That is the baseline's accuracy on the "
        "training set. Measure it on the validation set.",
    },
)
def quiz_baseline(rng: Generator) -> dict[str, Any]:
    classes = ["crude", "grain", "trade"]
    train = 10 * rng.choice(range(4, 20), 3, replace=False)
    validation = rng.choice(range(5, 45), 3, replace=False)
    return {
        "rows": list(zip(classes, train, validation)),
        "train_labels": np.repeat(classes, train).tolist(),
        "actual": np.repeat(classes, validation).tolist(),
        "majority": classes[train.argmax()],
    }


@tfidf.quiz(
    "The tf-idf weight of a term",
    question="""
    A training set has {{ documents }} documents. The term "wheat" occurs {{ occurrences }} times
    in total. It appears in {{ df }} documents. In one of those documents, it occurs {{ count }}
    times.

    What is the tf-idf weight of "wheat" in that document, before the vector is normalised? Use
    the count itself as the term frequency, the natural logarithm, and no smoothing.
    """,
    answer="count * idf_weights(counts)[0]",
    working=r"""
    The document frequency counts documents, and not occurrences. So the idf is
    $\ln({{ documents }} / {{ df }}) = {{ idf = math.log(documents / df) }}$, and the weight is
    ${{ count }} \times {{ idf }} = {{ count * idf }}$.
    """,
    decimals=1,
    catches=["tokens-for-documents", "ratio-inverted", "log-base-ten"],
    wrong={"idf_weights(counts)[0]": "That is the idf alone. Multiply it by the term's count."},
)
def quiz_weight(rng: Generator) -> dict[str, Any]:
    documents, df, count = 100 * rng.integers(3, 10), rng.integers(8, 40), rng.integers(2, 7)
    column = np.zeros((documents, 1), dtype=int)
    column[:df, 0] = [count, *rng.integers(1, 5, df - 1)]
    values = {"documents": documents, "df": df, "count": count, "occurrences": column.sum()}
    return values | {"counts": csr_array(column)}


@tfidf.quiz(
    "A normalised tf-idf vector",
    question="""
    A document has only these three terms.

    | Term | Count | idf |
    |---|---|---|
    {{ rows }}

    Its tf-idf vector uses the counts as they are, and is normalised to a Euclidean norm of 1. What
    is the entry for "oil" in the normalised vector?
    """,
    answer="csr_array(tfidf_vectors(csr_array([counts]), idf)).toarray()[0, 0]",
    working=r"""
    Multiply each count by its idf, which gives $({{ counts * idf }})$. The norm of this vector is
    $\sqrt{{{ squares = ((counts * idf) ** 2).sum() }}} = {{ norm = math.sqrt(squares) }}$. So the
    entry is ${{ counts[0] * idf[0] }} / {{ norm }} = {{ counts[0] * idf[0] / norm }}$.
    """,
    catches=["not-scaled", "scaled-too-soon", "scaled-by-sum", "presence-for-counts"],
)
def quiz_unit_vector(rng: Generator) -> dict[str, Any]:
    counts, idf = rng.integers(1, 5, 3), rng.choice([0.5, 1.5, 2, 2.5, 3, 4], 3, replace=False)
    rows = list(zip(["oil", "price", "export"], counts, idf))
    return {"counts": counts, "idf": idf, "rows": rows}
