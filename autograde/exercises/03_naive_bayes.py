"""Exercises of lesson 03: Naive Bayes."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_matrix

from autograde.authoring import Case, Exercise, Question, Slips, samples
from autograde.reference import naive_bayes
from autograde.reference.naive_bayes import nb_priors_and_counts

Array = np.ndarray
Table = dict[str, list[str]]
Corpus = tuple[csr_matrix, Array]

LIBRARY = ["sklearn.naive_bayes"]
COMMON_WORDS = ["the", "and", "of", "but", "film", "movie", "too", "best"]


def tiny_corpus() -> Corpus:
    """The lesson's four reviews, over the terms acting, fun, plot and slow."""
    rows = [[0, 0, 1, 2], [1, 0, 0, 1], [0, 0, 1, 0], [1, 2, 0, 1]]
    return csr_matrix(rows), np.array([0, 0, 0, 1])


def awkward_corpus() -> Corpus:
    """Three classes out of order, an empty document, and a term that never occurs."""
    rows = [[3, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0], [2, 0, 0, 4], [0, 2, 0, 1]]
    return csr_matrix(rows), np.array([2, 0, 2, 1, 2])


def draw_documents(rng: Generator, documents: int, terms: int) -> csr_matrix:
    """Counts with gaps and repeats, and no document empty."""
    rows = rng.poisson(0.8, (documents, terms))
    rows[np.arange(documents), rng.integers(terms, size=documents)] += 2
    return csr_matrix(rows)


def draw_labels(rng: Generator, sizes: list[int]) -> Array:
    """Classes of the given sizes, shuffled."""
    return rng.permutation(np.repeat(np.arange(len(sizes)), sizes))


def draw_snippets(rng: Generator, sizes: list[int]) -> Corpus:
    """Counts of a few common words in real snippets, with so many negative and positive."""
    pool = samples.snippets(rng, 200)
    rows = []
    for label, size in zip(("neg", "pos"), sizes):
        tokens = map(samples.words, pool["text"][pool["label"] == label])
        counted = [[words.count(word) for word in COMMON_WORDS] for words in tokens]
        rows += [row for row in counted if any(row)][:size]
    order = rng.permutation(len(rows))
    return csr_matrix(np.array(rows)[order]), np.repeat([0, 1], sizes)[order]


def draw_shares(rng: Generator, size: int) -> Array:
    """A distribution in whole hundredths, none of them 0, which prints tidily."""
    return (rng.multinomial(100 - size, rng.dirichlet([2] * size)) + 1) / 100


def draw_model(rng: Generator, classes: int, terms: int) -> dict[str, Any]:
    likelihoods = np.array([draw_shares(rng, terms) for _ in range(classes)])
    return {"priors": draw_shares(rng, classes), "likelihoods": likelihoods}


def class_totals(X: csr_matrix, y: Array) -> Array:
    return np.array([np.ravel(X[y == c].sum(axis=0)) for c in range(y.max() + 1)])


# ---- Naive Bayes on a table

table = Exercise(
    "nb_table_posterior",
    "Naive Bayes on a table",
    reference=[naive_bayes.nb_table_posterior],
    forbid=LIBRARY,
    hints=[
        "Take one class at a time, and find the positions of its examples in `labels`.",
        "Start from the prior: the proportion of all examples that have this class. For each "
        "attribute, multiply by the proportion of this class's examples that have the same value "
        "as `example`.",
        "When every class has its score, divide each score by the sum of the scores.",
    ],
)
TABLE_CALL = "nb_table_posterior(columns, labels, example)"


@table.fixed("the loans, a single class, and a long table", share=1)
def table_loans() -> list[Case]:
    columns: dict[str, Any] = samples.loans().to_dict("list")
    labels = columns.pop("approved")
    applicants = [["young", "false", "false", "good"], ["old", "false", "true", "fair"]]
    one_column = {"age": columns["age"]}
    return [
        Case(
            TABLE_CALL, columns={"age": list("aabab")}, labels=list("XXXYY"), example={"age": "a"}
        ),
        Case(TABLE_CALL, columns=one_column, labels=labels, example={"age": "old"}),
        *(
            Case(TABLE_CALL, columns=columns, labels=labels, example=dict(zip(columns, values)))
            for values in applicants
        ),
        Case(TABLE_CALL, columns=one_column, labels=["Yes"] * 15, example={"age": "old"}),
        Case(
            TABLE_CALL,
            columns={"credit": ["fair", "unfair", "fair", "unfair", "unfair"]},
            labels=list("XXYYY"),
            example={"credit": "fair"},
        ),
        Case(
            "nb_table_posterior({'age': ages * 70}, labels * 70, example)",
            ages=columns["age"],
            labels=labels,
            example={"age": "young"},
        ),
    ]


@table.random("random tables with several classes", share=2)
def table_drawn(rng: Generator) -> list[Case]:
    cases = []
    for sizes in ([11, 6], [5, 12, 8], [9, 4, 7, 6]):
        labels = ["WXYZ"[c] for c in draw_labels(rng, sizes)]
        names = ["colour", "shape", "size"]
        columns = {name: rng.choice(list("aabbc"), len(labels)).tolist() for name in names}
        # Copying a row ensures that one class at least has a score above 0.
        example = {name: columns[name][0] for name in reversed(names)}
        cases.append(Case(TABLE_CALL, columns=columns, labels=labels, example=example))
    return cases


def matches_in(c: str, columns: Table, labels: list[str], example: dict[str, str]) -> Array:
    """For each attribute, how many examples of class `c` have the example's value."""
    return np.array([list(zip(columns[a], labels)).count((example[a], c)) for a in columns])


def normalised(scores: dict[str, float]) -> dict[str, float]:
    return {c: value / sum(scores.values()) for c, value in scores.items()}


@table.mistake(
    "prior-dropped",
    "The prior is missing, so you treat all classes as equally common. Multiply each class's "
    "score by its proportion of the examples.",
)
def without_prior(columns: Table, labels: list[str], example: dict[str, str]) -> dict[str, float]:
    shares = {c: matches_in(c, columns, labels, example) / labels.count(c) for c in set(labels)}
    return normalised({c: shares[c].prod() for c in shares})


@table.mistake(
    "not-normalised",
    "These are the scores, prior times likelihood. Divide each by their sum to get the "
    "posteriors, which add up to 1.",
)
def raw_scores(columns: Table, labels: list[str], example: dict[str, str]) -> dict[str, float]:
    shares = {c: matches_in(c, columns, labels, example) / labels.count(c) for c in set(labels)}
    return {c: labels.count(c) / len(labels) * shares[c].prod() for c in shares}


@table.mistake(
    "share-of-all-examples",
    "You divide the number of matching examples by the same number for every class, such as the "
    "size of the whole table. A likelihood is a proportion of the examples of one class.",
)
def out_of_all(columns: Table, labels: list[str], example: dict[str, str]) -> dict[str, float]:
    shares = {c: matches_in(c, columns, labels, example) / len(labels) for c in set(labels)}
    return normalised({c: labels.count(c) * shares[c].prod() for c in shares})


@table.family(
    {
        "shares-smoothed": "You add 1 to each count, which is Laplace smoothing. Smoothing comes "
        "later in the lesson. This task uses proportions without smoothing.",
        "smoothed-by-one": "You add 1 to each count and 1 to the size of its class, which is a "
        "kind of smoothing. This task uses proportions without smoothing.",
        "smoothed-by-two": "You add 1 to each count and 2 to the size of its class, which is a "
        "kind of smoothing. This task uses proportions without smoothing.",
        "share-of-all-examples": "",
        "counted-in-all-classes": "You count the example's value in the whole column. For a "
        "likelihood, count it only in the examples of one class.",
        "likelihoods-added": "You add up the likelihoods of the attributes. Naive Bayes multiplies "
        "them.",
        "zeros-skipped": "You skip an attribute when no example of the class has its value. "
        "Without smoothing, that likelihood is 0, and so the class's score is 0.",
    },
    {
        "prior-dropped": "",
        "priors-smoothed": "You smooth the priors by adding 1 to each class's size, as some books "
        "do. This task uses proportions without smoothing.",
    },
    {"not-normalised": ""},
)
def table_slips(slips: Slips, columns: Table, labels: list[str], example: dict[str, str]) -> Any:
    anywhere = np.array([columns[name].count(example[name]) for name in columns])
    kinds = np.array([len(set(column)) for column in columns.values()])
    scores = {}
    for c in set(labels):
        found, size = matches_in(c, columns, labels, example), labels.count(c)
        shares = {
            "shares-smoothed": (found + 1) / (size + kinds),
            "smoothed-by-one": (found + 1) / (size + 1),
            "smoothed-by-two": (found + 1) / (size + 2),
            "share-of-all-examples": found / len(labels),
            "counted-in-all-classes": anywhere / size,
            "likelihoods-added": found.sum() / size,
            "zeros-skipped": found[found > 0] / size,
        }
        share = slips.pick(shares, found / size)
        priors = {
            "prior-dropped": 1,
            "priors-smoothed": (size + 1) / (len(labels) + len(set(labels))),
        }
        scores[c] = share.prod() * slips.pick(priors, size / len(labels))
    return scores if "not-normalised" in slips else normalised(scores)


@table.property(
    "The posteriors of all the classes should add up to 1, and yours do not. Compute every class's "
    "score first, and then divide each by the sum of all the scores."
)
def posteriors_add_up(result: dict[str, float]) -> bool:
    return not abs(sum(result.values()) - 1) > 0.02


# ---- Priors and counts

counting = Exercise(
    "nb_priors_and_counts",
    "Priors and counts",
    reference=[nb_priors_and_counts],
    forbid=LIBRARY,
    hints=[
        "The priors need only `y`. Count the documents of each class, and divide by the number of "
        "all documents.",
        "`y == c` is a Boolean mask for the documents of class `c`. Use it to select rows of `X`. "
        "Then add up each column of those rows, and make the result flat, as in the section on "
        "sparse matrices.",
    ],
)


def add_training_cases(exercise: Exercise, call: str) -> None:
    """The groups shared by the exercises that learn from `X` and `y`, and perhaps `alpha`."""

    def case(corpus: Corpus, alpha: float) -> Case:
        smoothing: dict[str, Any] = {"alpha": alpha} if "alpha" in call else {}
        return Case(call, X=corpus[0], y=corpus[1], **smoothing)

    @exercise.fixed("tiny corpora", share=1, rules=["sparse"])
    def tiny() -> list[Case]:
        wordy = (
            csr_matrix([[200, 0, 1], [0, 2, 0], [150, 1, 0], [0, 0, 3], [0, 1, 1]]),
            np.array([1, 0, 1, 0, 0]),
        )
        one_class = csr_matrix([[1, 0, 2], [0, 0, 3]]), np.array([0, 0])
        # Class 10 sorts before class 2 as a string. The only document of class 0 is empty.
        eleven_classes = csr_matrix([[c, c % 2, 0] for c in range(11)]), np.arange(11)
        return [
            case(tiny_corpus(), 1),
            case(awkward_corpus(), 1),
            case(wordy, 1),
            case(one_class, 1),
            case(eleven_classes, 0.001),
        ]

    @exercise.random("random counts with several classes", share=1)
    def drawn(rng: Generator) -> list[Case]:
        return [
            case((draw_documents(rng, sum(sizes), terms), draw_labels(rng, sizes)), alpha)
            for sizes, terms, alpha in [([2, 4], 5, 0.5), ([3, 1, 4, 2], 6, 3)]
        ]

    @exercise.random("words of film reviews", share=1)
    def real_text(rng: Generator) -> list[Case]:
        return [case(draw_snippets(rng, [8, 5]), 0.1)]


add_training_cases(counting, "nb_priors_and_counts(X, y)")


@counting.mistake(
    "priors-from-tokens",
    "Your priors are proportions of the tokens, which favours classes with long documents. A "
    "prior is a proportion of the documents.",
)
def token_priors(X: csr_matrix, y: Array) -> tuple[Array, Array]:
    counts = class_totals(X, y)
    return counts.sum(axis=1) / counts.sum(), counts


@counting.mistake(
    "priors-are-counts",
    "Your priors are numbers of documents. They should be proportions, which add up to 1.",
)
def class_sizes(X: csr_matrix, y: Array) -> tuple[Array, Array]:
    return np.bincount(y), class_totals(X, y)


@counting.mistake(
    "documents-counted",
    "You count the documents that contain a term. The multinomial model counts every occurrence.",
)
def document_counts(X: csr_matrix, y: Array) -> tuple[Array, Array]:
    return np.bincount(y) / len(y), class_totals(X > 0, y)


@counting.mistake(
    "extra-axis",
    "The numbers are right, but the counts have three dimensions. A sum over a `csr_matrix` has "
    "two dimensions. Make each sum flat with `np.asarray(...).ravel()` before you put them "
    "together.",
)
def unflattened(X: csr_matrix, y: Array) -> tuple[Array, Array]:
    return np.bincount(y) / len(y), np.array([X[y == c].sum(axis=0) for c in np.unique(y)])


@counting.family(
    {
        "priors-smoothed": "You smooth the priors by adding 1 to each class's size, as some books "
        "do. Here the priors are proportions without smoothing.",
        "priors-are-counts": "",
        "priors-from-tokens": "",
    },
    {
        "counts-smoothed": "Your counts start from 1, as in many programs. Smoothing comes later "
        "in the lesson, so return the counts without adding anything.",
        "documents-counted": "",
        "counts-not-reset": "Each row of counts also includes the earlier classes. This happens "
        "when the total is not set back to 0 for each class.",
        "last-document-only": "Each class has only the counts of its last document. This happens "
        "when a loop replaces the row instead of adding to it.",
    },
)
def counting_slips(slips: Slips, X: csr_matrix, y: Array) -> tuple[Array, Array]:
    sizes = np.bincount(y) + ("priors-smoothed" in slips)
    counts = class_totals(X > 0 if "documents-counted" in slips else X, y)
    if "priors-from-tokens" in slips:
        sizes = class_totals(X, y).sum(axis=1)
    if "counts-not-reset" in slips:
        counts = counts.cumsum(axis=0)
    if "last-document-only" in slips:
        counts = np.array([X.toarray()[y == c][-1] for c in np.unique(y)])
    return sizes / (1 if "priors-are-counts" in slips else sizes.sum()), counts + (
        "counts-smoothed" in slips
    )


@counting.property(
    "There should be a prior, and a row of counts, for each class that occurs in `y`. There may be "
    "more than two."
)
def one_for_each_class(result: Any, y: Array) -> bool:
    return len(result) != 2 or max(len(part) for part in result) >= len(set(y))


# ---- Smoothing by hand

by_hand = Question(
    "nb_smoothing_by_hand",
    "Smoothing by hand",
    answers={"slow_given_negative": 0.4, "negative_under_huge_alpha": 0.75},
    hints=[
        "Write down the negative class's count for every term of the vocabulary. Add 1 to each "
        "count, and then turn the counts into proportions.",
        "When alpha is very large, how do a term's likelihoods in the two classes compare? Which "
        "factor of the score is not changed by smoothing?",
    ],
)
by_hand.wrong(
    "not-smoothed",
    "That is the proportion of the tokens without smoothing. Add alpha to every term's count "
    "first.",
    slow_given_negative=0.5,
)
by_hand.wrong(
    "vocabulary-per-class",
    "You add 1 only for the terms that occur in the negative class. Add 1 also for the term that "
    "does not occur in it.",
    slow_given_negative=0.44,
)
by_hand.wrong(
    "vocabulary-left-out",
    "The added counts belong in the denominator too. Add alpha there once for each term.",
    slow_given_negative=0.67,
)
by_hand.wrong(
    "prior-dropped",
    "It is true that the likelihoods become equal in the two classes. But they are not the only "
    "factor in the score.",
    negative_under_huge_alpha=0.5,
)
by_hand.wrong(
    "likelihood-for-posterior",
    "That is the value that each term's likelihood approaches. The question asks for the "
    "posterior of the class.",
    negative_under_huge_alpha=0.25,
)


# ---- Smoothed likelihoods

smoothed = Exercise(
    "nb_likelihoods",
    "Smoothed likelihoods",
    reference=[naive_bayes.nb_likelihoods],
    needs=[counting],
    forbid=LIBRARY,
    hints=[
        "Start from the counts that `nb_priors_and_counts` returns. A class's number of tokens is "
        "the sum of its row.",
        "Every row of the result must add up to 1. If one does not, look at its denominator.",
        "To divide each row by a different number, broadcasting needs those numbers as a column. "
        "Sum with `keepdims=True`.",
    ],
)
add_training_cases(smoothed, "nb_likelihoods(X, y, alpha)")


@smoothed.mistake(
    "vocabulary-left-out",
    "The vocabulary size is missing from the denominator, so a class's likelihoods add up to more "
    "than 1. Smoothing adds alpha once for every term.",
)
def tokens_only(X: csr_matrix, y: Array, alpha: float) -> Array:
    counts = class_totals(X, y)
    return (counts + alpha) / counts.sum(axis=1, keepdims=True)


@smoothed.mistake("vocabulary-left-out")
def one_alpha(X: csr_matrix, y: Array, alpha: float) -> Array:
    counts = class_totals(X, y)
    return (counts + alpha) / (counts.sum(axis=1, keepdims=True) + alpha)


@smoothed.mistake(
    "vocabulary-per-class",
    "Your vocabulary size counts only the terms that occur in the class. All classes use the same "
    "vocabulary, which includes the terms with a count of 0.",
)
def own_vocabulary(X: csr_matrix, y: Array, alpha: float) -> Array:
    counts = class_totals(X, y)
    return (counts + alpha) / (counts + alpha * (counts > 0)).sum(axis=1, keepdims=True)


@smoothed.mistake(
    "documents-for-tokens",
    "You divide by the class's number of documents. A likelihood is a proportion of the class's "
    "tokens.",
)
def over_documents(X: csr_matrix, y: Array, alpha: float) -> Array:
    return (class_totals(X, y) + alpha) / (np.bincount(y)[:, None] + alpha * X.shape[1])


@smoothed.mistake(
    "alpha-taken-as-one",
    "This is right only when alpha is 1. Alpha belongs in the numerator, and it also multiplies "
    "the vocabulary size in the denominator.",
)
def unscaled_vocabulary(X: csr_matrix, y: Array, alpha: float) -> Array:
    counts = class_totals(X, y)
    return (counts + alpha) / (counts.sum(axis=1, keepdims=True) + X.shape[1])


@smoothed.mistake("alpha-taken-as-one")
def always_add_one(X: csr_matrix, y: Array, alpha: float) -> Array:
    counts = class_totals(X, y) + 1
    return counts / counts.sum(axis=1, keepdims=True)


@smoothed.mistake(
    "totals-not-a-column",
    "The shapes do not match. Broadcasting matches a flat array of class totals with the columns, "
    "but the classes are the rows. To divide each row by its own total, sum with `keepdims=True`.",
)
def flat_totals(X: csr_matrix, y: Array, alpha: float) -> Array:
    counts = class_totals(X, y) + alpha
    return counts / counts.sum(axis=1)


LOGARITHMS = {
    "logarithms-returned": "These are logarithms, which many programs store. The task asks for the "
    "probabilities themselves."
}


@smoothed.family(
    {
        "vocabulary-left-out": "",
        "smoothed-for-two": "Your denominator adds alpha twice, as the Bernoulli model does. The "
        "multinomial model adds alpha once for every term.",
        "smoothed-twice": "Your denominator is smoothed twice. You add up counts that already "
        "include alpha, and then add alpha for every term again.",
        "tokens-of-all-classes": "You divide by the number of tokens in the whole corpus. A "
        "likelihood is a proportion of the tokens of one class.",
        "documents-for-tokens": "",
        "vocabulary-per-class": "",
        "alpha-taken-as-one": "",
    },
    {
        "documents-counted": "You count each term once for a document. The multinomial model "
        "counts every occurrence."
    },
    LOGARITHMS,
)
def likelihood_slips(slips: Slips, X: csr_matrix, y: Array, alpha: float) -> Array:
    counts = class_totals(X > 0 if "documents-counted" in slips else X, y)
    tokens, imaginary = counts.sum(axis=1, keepdims=True), alpha * X.shape[1]
    totals = {
        "vocabulary-left-out": tokens + alpha,
        "smoothed-for-two": tokens + 2 * alpha,
        "smoothed-twice": tokens + 2 * imaginary,
        "tokens-of-all-classes": counts.sum() + imaginary,
        "documents-for-tokens": np.bincount(y)[:, None] + imaginary,
        "vocabulary-per-class": tokens + alpha * (counts > 0).sum(axis=1, keepdims=True),
        "alpha-taken-as-one": tokens + X.shape[1],
    }
    shares = (counts + alpha) / slips.pick(totals, tokens + imaginary)
    return np.log(shares) if "logarithms-returned" in slips else shares


@smoothed.property(
    "The likelihoods of each class should add up to 1, and one of your rows does not. Print that "
    "row's numerators and its denominator. The denominator should equal the sum of the numerators."
)
def rows_add_up(result: Any, X: csr_matrix, y: Array) -> bool:
    if np.shape(result) != (len(set(y)), X.shape[1]):
        return True
    return np.allclose(np.sum(result, axis=1), 1, atol=0.02)


# ---- Scores in log space

scoring = Exercise(
    "nb_log_scores",
    "Scores in log space",
    reference=[naive_bayes.nb_log_scores, naive_bayes.nb_predict],
    forbid=LIBRARY,
    hints=[
        "Take the logarithms first, and add them. Never compute the product of the probabilities.",
        "One log score is the dot product of a row of `X` with a row of log likelihoods, plus a "
        "log prior. The operator `@` computes all those dot products at once, if the shapes "
        "match.",
        "`np.argmax` gives the position of the first greatest value along the axis that you name.",
    ],
)
SCORES_CALL = "nb_log_scores(X, priors, likelihoods)"


def tiny_model() -> dict[str, Any]:
    return {
        "priors": np.array([0.75, 0.25]),
        "likelihoods": np.array([[0.2, 0.1, 0.3, 0.4], [0.25, 0.375, 0.125, 0.25]]),
    }


def barely_smoothed_model() -> dict[str, Any]:
    """Return a model with a likelihood so small that clipping it changes its logarithm."""
    likelihoods = np.array([[1e-12, 1 - 1e-12], [0.25, 0.75]])
    return {"priors": np.array([0.75, 0.25]), "likelihoods": likelihoods}


@scoring.fixed("short and empty documents", share=1, rules=["sparse"])
def scores_examples() -> list[Case]:
    documents = [[[0, 1, 0, 0]], [[0, 1, 0, 3], [0, 0, 0, 0], [1, 2, 1, 0]]]
    return [
        *(Case(SCORES_CALL, X=csr_matrix(rows), **tiny_model()) for rows in documents),
        Case(SCORES_CALL, X=csr_matrix([[1, 2], [0, 1], [1, 0]]), **barely_smoothed_model()),
    ]


@scoring.random("several classes", share=2)
def scores_drawn(rng: Generator) -> list[Case]:
    return [
        Case(SCORES_CALL, X=draw_documents(rng, documents, terms), **draw_model(rng, k, terms))
        for documents, k, terms in [(4, 3, 5), (3, 4, 4)]
    ]


@scoring.random("very long documents", share=1)
def scores_long(rng: Generator) -> list[Case]:
    X = csr_matrix(rng.integers(200, 400, size=(2, 6)))
    return [Case(SCORES_CALL, X=X, **draw_model(rng, 2, 6))]


@scoring.random("choosing the class", share=2)
def predictions(rng: Generator) -> list[Case]:
    tied = np.array([[-2.0, -2.0, -3.0], [-5.0, -1.0, -1.0]])
    drawn = [-1.5 * (1 + rng.permutation(6 * k).reshape(6, k)) for k in (2, 4)]
    low_and_close = np.array([[-900.002, -900.001], [-300000.0, -200000.0], [-800.0, -900.0]])
    return [Case("nb_predict(scores)", scores=scores) for scores in (tied, *drawn, low_and_close)]


@scoring.mistake(
    "prior-dropped",
    "The prior is missing. Every log score includes the log prior of its class. For an empty "
    "document, the log prior is the whole log score.",
    replaces="nb_log_scores",
)
def likelihood_only(X: csr_matrix, priors: Array, likelihoods: Array) -> Array:
    return X @ np.log(likelihoods).T


@scoring.mistake(
    "prior-not-logged",
    "You add the prior itself to a sum of logarithms. Take the logarithm of the prior too.",
    replaces="nb_log_scores",
)
def plain_prior(X: csr_matrix, priors: Array, likelihoods: Array) -> Array:
    return X @ np.log(likelihoods).T + priors


@scoring.mistake(
    "underflow",
    "You multiply the probabilities and take the logarithm afterwards. For a long document, the "
    "product underflows to 0. Take the logarithms first, and add them.",
    replaces="nb_log_scores",
)
def log_of_product(X: csr_matrix, priors: Array, likelihoods: Array) -> Array:
    return np.log([priors * (likelihoods**row).prod(axis=1) for row in X.toarray()])


@scoring.mistake("underflow", replaces="nb_log_scores")
def error_at_zero(X: csr_matrix, priors: Array, likelihoods: Array) -> list[list[float]]:
    products = [priors * (likelihoods**row).prod(axis=1) for row in X.toarray()]
    return [[math.log(product) for product in row] for row in products]


@scoring.mistake(
    "repeats-ignored",
    "Your score uses each term once, even if it occurs several times. In the multinomial model, "
    "every token adds to the score.",
    replaces="nb_log_scores",
)
def once_each(X: csr_matrix, priors: Array, likelihoods: Array) -> Array:
    return (X > 0) @ np.log(likelihoods).T + np.log(priors)


@scoring.mistake(
    "wrong-base",
    "You use logarithms to base 2, as some books do. This lesson's scores are in natural "
    "logarithms.",
    replaces="nb_log_scores",
)
def scores_in_bits(X: csr_matrix, priors: Array, likelihoods: Array) -> Array:
    return X @ np.log2(likelihoods).T + np.log2(priors)


@scoring.mistake(
    "not-transposed",
    "The shapes do not match. `X @ A` needs an `A` with a row per term, but `likelihoods` has a "
    "row per class. `.T` swaps rows and columns.",
    replaces="nb_log_scores",
)
def untransposed(X: csr_matrix, priors: Array, likelihoods: Array) -> Array:
    return X @ np.log(likelihoods) + np.log(priors)


@scoring.mistake(
    "lowest-score",
    "You choose the lowest score. The most likely class has the greatest log score. Log scores "
    "are negative, so that is the one nearest to 0.",
    replaces="nb_predict",
)
def lowest(scores: Array) -> Array:
    return scores.argmin(axis=1)


@scoring.mistake(
    "wrong-axis",
    "You find the best document for each class. The task asks for the best class in each row.",
    replaces="nb_predict",
)
def down_the_columns(scores: Array) -> Array:
    return scores.argmax(axis=0)


@scoring.family(
    {
        "repeats-ignored": "",
        "count-inside-the-log": "You multiply the likelihood by the term's count inside the "
        "logarithm. The count is the exponent of the likelihood, so it should multiply the "
        "logarithm.",
        "likelihood-not-logged": "You add up the likelihoods themselves. A product turns into a "
        "sum only when logarithms are taken.",
    },
    {
        "prior-dropped": "",
        "prior-not-logged": "",
        "prior-multiplied": "You multiply by the log prior. The logarithm of a product is a sum, "
        "so add the log prior.",
    },
    {
        "wrong-base": "",
        "log-base-ten": "You use logarithms to base 10, as some books do. This lesson's scores are "
        "in natural logarithms.",
    },
    replaces="nb_log_scores",
)
def score_slips(slips: Slips, X: csr_matrix, priors: Array, likelihoods: Array) -> Array:
    log = np.log2 if "wrong-base" in slips else np.log10 if "log-base-ten" in slips else np.log
    counts = X.toarray()
    times = counts > 0 if slips & {"repeats-ignored", "count-inside-the-log"} else counts
    words = times @ (likelihoods if "likelihood-not-logged" in slips else log(likelihoods)).T
    if "count-inside-the-log" in slips:
        words += log(np.maximum(counts, 1)).sum(axis=1, keepdims=True)
    if "prior-multiplied" in slips:
        return words * log(priors)
    return words + (
        0 if "prior-dropped" in slips else priors if "prior-not-logged" in slips else log(priors)
    )


GUARDED = {
    "likelihood-guarded": "Your result is wrong when a likelihood is very small. This happens when "
    "you add a tiny number before the logarithm, or set a lowest value. A smoothed likelihood is "
    "never 0, so take its logarithm as it is."
}
# The usual ways to keep a number away from 0: what is added to it, and its lowest value.
GUARDS = [(1e-15, 0), (1e-12, 0), (1e-10, 0), (1e-9, 0), (1e-8, 0), (0, 1e-10), (0, 1e-9)]


def add_guarded_scores(added: float, lowest: float) -> None:
    """Declare the scores that come from one of GUARDS."""

    @scoring.family(GUARDED, replaces="nb_log_scores")
    def guarded_scores(slips: Slips, X: csr_matrix, priors: Array, likelihoods: Array) -> Array:
        if slips:
            likelihoods = np.maximum(likelihoods + added, lowest)
        return naive_bayes.nb_log_scores(X, priors, likelihoods)


for guard in GUARDS:
    add_guarded_scores(*guard)


@scoring.family(
    {
        "tie-to-the-last": "When scores tie, you choose the last of those classes. Choose the "
        "first.",
        "two-classes-assumed": "You compare only the first two classes. There may be more.",
        "score-not-class": "You return the greatest score of each row. Return the number of the "
        "column that has it.",
        "scores-underflow": "Your choice is wrong when all the log scores are very low. This "
        "happens when you apply `exp` first, which turns them all into 0. Compare the log scores "
        "as they are.",
        "always-class-zero": "You always predict class 0. This happens when the best score so far "
        "starts at 0, because every log score is below 0.",
    },
    replaces="nb_predict",
)
def prediction_slips(slips: Slips, scores: Array) -> Array:
    ways = {
        "tie-to-the-last": scores.shape[1] - 1 - scores[:, ::-1].argmax(axis=1),
        "two-classes-assumed": scores[:, :2].argmax(axis=1),
        "score-not-class": scores.max(axis=1),
        "scores-underflow": np.exp(scores).argmax(axis=1),
        "always-class-zero": np.zeros(len(scores), int),
    }
    return slips.pick(ways, scores.argmax(axis=1))


# ---- From scores to posteriors

normalising = Exercise(
    "nb_posteriors",
    "Repair the posteriors",
    reference=[naive_bayes.log_sum_exp, naive_bayes.nb_posteriors],
    forbid=[
        *LIBRARY,
        "numpy.logaddexp",
        "scipy.special.logsumexp",
        "scipy.special.softmax",
        "scipy.special.log_softmax",
        "sklearn.utils.extmath",
    ],
    hints=[
        "Try `np.exp(-1000)`. What does the draft divide by, when every score in a row is that "
        "low?",
        "In `log_sum_exp`, choose the number m that you subtract so that the greatest exponent is "
        "0. Then nothing can overflow, and the sum is at least 1.",
        "In log space, you divide by a sum by subtracting its logarithm. Do that for each row, "
        "and use `np.exp` only as the last step.",
    ],
)


def normalising_cases(rows: Any) -> list[Case]:
    scores = np.array(rows, dtype=float)
    return [
        *(Case("log_sum_exp(values)", values=row) for row in scores),
        Case("nb_posteriors(scores)", scores=scores),
    ]


@normalising.fixed("a short and a long document", share=1)
def normalising_examples() -> list[Case]:
    return [
        *normalising_cases([[-1, -2]]),
        *normalising_cases([[-1000, -1000]]),
        *normalising_cases([[-3, -1], [-1000, -1001]]),
        Case("log_sum_exp(values)", values=np.array([-900.0])),
        Case("log_sum_exp(values)", values=np.array([2.0, 0.0, 1.0])),
        Case("log_sum_exp(values)", values=np.array([-1000.0, 0.0, 1000.0])),
        *normalising_cases([[-200000, -203000, -200001]]),
    ]


@normalising.random("several classes", share=1)
def normalising_drawn(rng: Generator) -> list[Case]:
    return normalising_cases((rng.uniform(-4, 0, (3, 4)) - [[10], [1200], [9000]]).round(2))


@normalising.random("scores that are far apart", share=1)
def normalising_spread(rng: Generator) -> list[Case]:
    rows = [[-1500, -1501, -4000], [-7000, -2500, -2502]]
    return normalising_cases((rng.uniform(-2, 0, (2, 3)) + rows).round(2))


@normalising.mistake(
    "as-given",
    "You still apply `exp` to the unchanged log scores. For a long document, all the results "
    "underflow, and 0 is divided by 0.",
    replaces="nb_posteriors",
)
def as_drafted(scores: Array) -> Array:
    joint = np.exp(scores)
    return joint / joint.sum(axis=1, keepdims=True)


@normalising.mistake(
    "one-shift-for-all",
    "You subtract the greatest score of the whole array. If the array has both short and long "
    "documents, the long ones still underflow. Subtract a separate number for each row.",
    replaces="nb_posteriors",
)
def global_shift(scores: Array) -> Array:
    joint = np.exp(scores - scores.max())
    return joint / joint.sum(axis=1, keepdims=True)


@normalising.mistake(
    "still-in-log-space",
    "These are the logarithms of the posteriors. Apply `np.exp` to them as the last step.",
    replaces="nb_posteriors",
)
def log_posteriors(scores: Array) -> Array:
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


@normalising.mistake(
    "underflow",
    "Your `log_sum_exp` fails for very low and very high values. This happens when `exp` is "
    "applied to the unchanged values, and underflows or overflows. Subtract a suitable number "
    "from them first.",
    replaces="log_sum_exp",
)
def unshifted(values: Array) -> float:
    return np.log(np.exp(values).sum())


@normalising.mistake("underflow", replaces="log_sum_exp")
def unshifted_with_error(values: Array) -> float:
    return math.log(sum(math.exp(value) for value in values))


@normalising.mistake(
    "shift-not-restored",
    "You subtract a number from the values, but do not add it back. Add it to the logarithm of "
    "the sum.",
    replaces="log_sum_exp",
)
def shift_lost(values: Array) -> float:
    return np.log(np.exp(values - values.max()).sum())


@normalising.mistake(
    "shifted-by-least",
    "When the values are far apart, `exp` overflows in your function. This happens when the number "
    "that you subtract is too low, such as the lowest value.",
    replaces="log_sum_exp",
)
def shift_by_least(values: Array) -> float:
    return values.min() + np.log(np.exp(values - values.min()).sum())


@normalising.mistake("shifted-by-least", replaces="log_sum_exp")
def shift_by_least_with_error(values: Array) -> float:
    return min(values) + math.log(sum(math.exp(value - min(values)) for value in values))


@normalising.mistake(
    "totals-not-a-column",
    "Broadcasting matches a flat array with the columns, but you have one total per row. Subtract "
    "row by row, or make the totals a column with `[:, np.newaxis]`.",
    replaces="nb_posteriors",
)
def flat_log_totals(scores: Array) -> Array:
    totals = [row.max() + np.log(np.exp(row - row.max()).sum()) for row in scores]
    return np.exp(scores - totals)


@normalising.family(
    {
        "log-scores-divided": "You divide each log score by the sum of the log scores. A posterior "
        "is a proportion of the probabilities, not of their logarithms.",
        "not-normalised": "You subtract the greatest score of each row and apply `exp`, but the "
        "rows do not add up to 1. Each row must also be divided by its sum.",
        "columns-normalised": "Your columns add up to 1. A document is a row, so it is each row "
        "that must add up to 1.",
    },
    replaces="nb_posteriors",
)
def posterior_slips(slips: Slips, scores: Array) -> Array:
    if "log-scores-divided" in slips:
        return scores / scores.sum(axis=1, keepdims=True)
    axis = 0 if "columns-normalised" in slips else 1
    joint = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return joint if "not-normalised" in slips else joint / joint.sum(axis=axis, keepdims=True)


@normalising.property(
    "The posteriors of each document should add up to 1, and one of your rows does not. Check that "
    "each row is normalised by its own total. A tiny number added to that total does not repair "
    "underflow.",
    of="nb_posteriors",
)
def posterior_rows_add_up(result: Any, scores: Array) -> bool:
    return np.shape(result) != scores.shape or np.allclose(np.sum(result, axis=1), 1, atol=0.02)


# ---- The linear form

linear = Exercise(
    "nb_hyperplane",
    "Weights and threshold",
    reference=[naive_bayes.nb_hyperplane],
    hints=[
        "Row 1 of `likelihoods` is for class 1, and row 0 is for class 0. A term that is more "
        "likely in class 1 should get a positive weight.",
        "Check the sign of your threshold. If class 1 is rare, should we need more evidence to "
        "predict it, or less?",
    ],
)
LINEAR_CALL = "nb_hyperplane(priors, likelihoods)"


@linear.fixed("rare, common and even classes", share=1)
def linear_examples() -> list[Case]:
    likelihoods = tiny_model()["likelihoods"]
    cases = [
        Case(LINEAR_CALL, priors=np.array(priors), likelihoods=likelihoods)
        for priors in ([0.75, 0.25], [0.1, 0.9], [0.5, 0.5])
    ]
    return [*cases, Case(LINEAR_CALL, **barely_smoothed_model())]


@linear.random("random models", share=2)
def linear_drawn(rng: Generator) -> list[Case]:
    return [Case(LINEAR_CALL, **draw_model(rng, 2, terms)) for terms in (3, 5, 8)]


@linear.mistake(
    "bias-for-threshold",
    "The threshold has the wrong sign. The log ratio of the priors changes sign when you move it "
    "to the other side of the inequality. A rare class needs a higher threshold.",
)
def unsigned_threshold(priors: Array, likelihoods: Array) -> tuple[Array, float]:
    return np.log(likelihoods[1] / likelihoods[0]), np.log(priors[1] / priors[0])


@linear.mistake(
    "classes-swapped",
    "Your weights are positive for the terms of class 0. A positive weight should be evidence for "
    "class 1.",
)
def all_swapped(priors: Array, likelihoods: Array) -> tuple[Array, float]:
    return np.log(likelihoods[0] / likelihoods[1]), -np.log(priors[0] / priors[1])


@linear.mistake("classes-swapped")
def weights_swapped(priors: Array, likelihoods: Array) -> tuple[Array, float]:
    return np.log(likelihoods[0] / likelihoods[1]), -np.log(priors[1] / priors[0])


@linear.mistake(
    "ratio-of-logs",
    "You divide one logarithm by another. The logarithm of a ratio is the difference of the two "
    "logarithms.",
)
def logs_divided(priors: Array, likelihoods: Array) -> tuple[Array, float]:
    return np.log(likelihoods[1]) / np.log(likelihoods[0]), -np.log(priors[1]) / np.log(priors[0])


@linear.mistake(
    "wrong-base",
    "You use logarithms to base 2, as some books do. This lesson's scores are in natural "
    "logarithms.",
)
def in_bits(priors: Array, likelihoods: Array) -> tuple[Array, float]:
    return np.log2(likelihoods[1] / likelihoods[0]), -np.log2(priors[1] / priors[0])


@linear.family(
    {
        "wrong-base": "",
        "log-base-ten": "You use logarithms to base 10, as some books do. This lesson's scores are "
        "in natural logarithms.",
        "ratio-not-logged": "You use the ratios of the probabilities without logarithms. The score "
        "is a sum only in log space.",
    },
    {"classes-swapped": ""},
    {
        "bias-for-threshold": "",
        "prior-dropped": "Your threshold is always 0. That is right only when the two priors are "
        "equal.",
    },
)
def linear_slips(slips: Slips, priors: Array, likelihoods: Array) -> tuple[Array, float]:
    logs = {"wrong-base": np.log2, "log-base-ten": np.log10, "ratio-not-logged": np.positive}
    log = slips.pick(logs, np.log)
    below, above = likelihoods[::-1] if "classes-swapped" in slips else likelihoods
    thresholds = {"bias-for-threshold": log(priors[1] / priors[0]), "prior-dropped": 0}
    return log(above / below), slips.pick(thresholds, log(priors[0] / priors[1]))


def add_guarded_weights(added: float, lowest: float) -> None:
    """Declare the weights that come from one of GUARDS."""

    @linear.family(GUARDED)
    def guarded_weights(slips: Slips, priors: Array, likelihoods: Array) -> Any:
        if slips:
            likelihoods = np.maximum(likelihoods + added, lowest)
        return naive_bayes.nb_hyperplane(priors, likelihoods)


for guard in GUARDS:
    add_guarded_weights(*guard)


# ---- The most confident errors

worst = Exercise(
    "nb_worst_errors",
    "The most confident errors",
    reference=[naive_bayes.nb_worst_errors],
    needs=[scoring],
    hints=[
        "First list the numbers of the rows whose predicted class differs from `y`.",
        "Sort those row numbers, with each row's greatest posterior as the key. By default, "
        "sorting puts the lowest value first.",
    ],
)
WORST_CALL = "nb_worst_errors(posteriors, y, count)"


@worst.fixed("many errors, few errors and none", share=1)
def worst_examples() -> list[Case]:
    posteriors = np.array([[0.99, 0.01], [0.4, 0.6], [0.9, 0.1], [0.2, 0.8]])
    requests = [([0, 0, 1, 0], 2), ([0, 0, 1, 1], 3), ([0, 1, 0, 1], 2), ([1, 0, 1, 0], 1)]
    requests += [([0, 0, 1, 0], 0)]
    # With three classes, a predicted class can have a posterior below a half.
    unsure = np.array([[0.4, 0.35, 0.25], [0.3, 0.25, 0.45], [0.03, 0.49, 0.48], [0.2, 0.42, 0.38]])
    # Naive Bayes is often so confident that only the last digits differ.
    doubts = np.array([3e-9, 1e-9, 2e-9])
    sure = np.column_stack([1 - doubts, doubts])
    return [
        *(Case(WORST_CALL, posteriors=posteriors, y=np.array(y), count=n) for y, n in requests),
        Case(WORST_CALL, posteriors=unsure, y=np.array([0, 1, 2, 0]), count=4),
        Case(WORST_CALL, posteriors=sure, y=np.array([1, 1, 1]), count=3),
    ]


@worst.random("several classes", share=1)
def worst_drawn(rng: Generator) -> list[Case]:
    cases = []
    for classes, size, count in [(2, 10, 3), (3, 12, 5), (4, 12, 20)]:
        # All different and above a half, so that neither classes nor documents tie.
        confidences = rng.choice(np.arange(51, 100), size, replace=False)
        rows = [
            [top, *rng.multinomial(100 - top, draw_shares(rng, classes - 1))] for top in confidences
        ]
        posteriors = rng.permuted(rows, axis=1) / 100
        y = rng.integers(classes, size=size)
        cases.append(Case(WORST_CALL, posteriors=posteriors, y=y, count=count))
    return cases


@worst.mistake(
    "least-confident-first",
    "You start with the errors that have the lowest confidence. Sort in the opposite order.",
)
def ascending(posteriors: Array, y: Array, count: int) -> Array:
    wrong = np.flatnonzero(posteriors.argmax(axis=1) != y)
    return wrong[np.argsort(posteriors[wrong].max(axis=1))][:count]


@worst.mistake(
    "positions-among-errors",
    "These are positions in your list of errors. Turn them back into row numbers of `posteriors`, "
    "or you will read the wrong documents.",
)
def renumbered(posteriors: Array, y: Array, count: int) -> Array:
    wrong = posteriors.argmax(axis=1) != y
    return np.argsort(-posteriors[wrong].max(axis=1))[:count]


@worst.mistake(
    "one-class-confidence",
    "You sort by the posterior of class 1. The confidence is the posterior of the predicted "
    "class, which can be any class.",
)
def by_class_one(posteriors: Array, y: Array, count: int) -> Array:
    wrong = np.flatnonzero(posteriors.argmax(axis=1) != y)
    return wrong[np.argsort(-posteriors[wrong, 1], kind="stable")][:count]


@worst.family(
    {
        "two-classes-assumed": "You use only the posterior of class 1, which is enough for two "
        "classes. There may be more. The predicted class is the one with the greatest posterior in "
        "the row, and that posterior is the confidence.",
        "ranked-by-true-class": "You sort the errors by the posterior of the true class. The "
        "confidence is the posterior of the predicted class. With more than two classes, these "
        "give different orders.",
    },
    {
        "least-confident-first": "",
        "not-sorted": "Your errors are in the order of the rows. Sort them by confidence, with the "
        "most confident first.",
    },
    {
        "positions-among-errors": "",
        "cut-before-sorting": "You keep the first `count` errors and sort only those. Sort all the "
        "errors first, and then keep the first `count`.",
        "cut-before-filtering": "You keep the `count` most confident rows, and then look for "
        "errors among them. Find all the errors first.",
    },
)
def worst_slips(slips: Slips, posteriors: Array, y: Array, count: int) -> Array:
    predicted, confidences = posteriors.argmax(axis=1), posteriors.max(axis=1)
    if "two-classes-assumed" in slips:
        predicted = posteriors[:, 1] > 0.5
        confidences = np.maximum(posteriors[:, 1], 1 - posteriors[:, 1])
    if "ranked-by-true-class" in slips:
        confidences = 1 - posteriors[np.arange(len(y)), y]
    wrong = np.flatnonzero(predicted != y)
    keys = confidences if "least-confident-first" in slips else -confidences
    if "not-sorted" in slips:
        keys = np.arange(len(y))
    if "cut-before-sorting" in slips:
        wrong = wrong[:count]
    if "cut-before-filtering" in slips:
        wrong = np.intersect1d(wrong, np.argsort(keys, kind="stable")[:count])
    order = np.argsort(keys[wrong], kind="stable")[:count]
    return order if "positions-among-errors" in slips else wrong[order]


@worst.property(
    "You return more than `count` items. Keep only the first `count` errors. If `count` is 0, "
    "there are none: take care with a slice from `-count`, because `-0` is the start of the list."
)
def at_most_count(result: Any, count: int) -> bool:
    return len(result) <= count or np.ndim(result) != 1


@worst.property(
    "One of the rows that you return is classified correctly. Return only the numbers of rows "
    "whose predicted class differs from `y`, even if there are fewer than `count`."
)
def only_errors(result: list[int], posteriors: Array, y: Array) -> bool:
    return all(posteriors[row, y[row]] < max(posteriors[row]) for row in result)


# ---- The Bernoulli model

bernoulli = Exercise(
    "nb_bernoulli",
    "The Bernoulli model",
    reference=[naive_bayes.nb_bernoulli_presence, naive_bayes.nb_bernoulli_scores],
    needs=[counting],
    forbid=LIBRARY,
    hints=[
        "Your `nb_priors_and_counts` counts documents if you give it a matrix of zeros and ones. "
        "`np.bincount(y)` gives the size of each class.",
        "Use the last formula for the log score. Its first part is one number per class: the log "
        "score of an empty document. Its second part is a matrix product, as in the multinomial "
        "model.",
        "Both functions are given counts, so both must first turn the counts into zeros and ones.",
    ],
)
add_training_cases(bernoulli, "nb_bernoulli_presence(X, y, alpha)")
BERNOULLI_CALL = "nb_bernoulli_scores(X, priors, presence)"


@bernoulli.fixed("scores of short and empty documents", share=1, rules=["sparse"])
def bernoulli_examples() -> list[Case]:
    priors, presence = np.array([0.75, 0.25]), np.array([[0.4, 0.2, 0.6], [0.5, 0.9, 0.3]])
    cases = [
        Case(BERNOULLI_CALL, X=csr_matrix(rows), priors=priors, presence=presence)
        for rows in ([[0, 1, 0]], [[0, 0, 0], [3, 0, 1], [1, 1, 1]])
    ]
    # The product of these probabilities underflows, as it does with a real vocabulary.
    rare = np.array([[1e-200, 1e-200, 0.6], [0.5, 0.9, 0.3]])
    return [*cases, Case(BERNOULLI_CALL, X=csr_matrix([[1, 2, 0]]), priors=priors, presence=rare)]


@bernoulli.random("scores with several classes", share=2)
def bernoulli_drawn(rng: Generator) -> list[Case]:
    return [
        Case(
            BERNOULLI_CALL,
            X=draw_documents(rng, documents, terms),
            priors=draw_shares(rng, classes),
            presence=rng.integers(1, 100, (classes, terms)) / 100,
        )
        for documents, classes, terms in [(4, 3, 5), (3, 4, 7)]
    ]


@bernoulli.mistake(
    "tokens-for-documents",
    "You count every occurrence of a term. The Bernoulli model counts the documents that contain "
    "the term.",
    replaces="nb_bernoulli_presence",
)
def occurrences(X: csr_matrix, y: Array, alpha: float) -> Array:
    return (class_totals(X, y) + alpha) / (np.bincount(y)[:, None] + 2 * alpha)


@bernoulli.mistake(
    "smoothed-over-vocabulary",
    "The vocabulary size does not belong in this denominator. Each term is smoothed separately, "
    "and has two outcomes: present and absent.",
    replaces="nb_bernoulli_presence",
)
def over_vocabulary(X: csr_matrix, y: Array, alpha: float) -> Array:
    return (class_totals(X > 0, y) + alpha) / (np.bincount(y)[:, None] + alpha * X.shape[1])


@bernoulli.mistake(
    "absent-words-ignored",
    "Your score uses only the terms that are present. In the Bernoulli model, every absent term "
    "also adds the logarithm of the probability that it is absent.",
    replaces="nb_bernoulli_scores",
)
def present_only(X: csr_matrix, priors: Array, presence: Array) -> Array:
    return np.log(priors) + (X > 0) @ np.log(presence).T


@bernoulli.mistake(
    "present-and-absent",
    "A term that is present is also scored as absent. The score of an empty document treats every "
    "term as absent, so subtract that part for each term that is present.",
    replaces="nb_bernoulli_scores",
)
def absence_kept(X: csr_matrix, priors: Array, presence: Array) -> Array:
    return np.log(priors) + np.log(1 - presence).sum(axis=1) + (X > 0) @ np.log(presence).T


@bernoulli.mistake(
    "counts-for-presence",
    "A repeated term changes your score more than once. Turn the counts into zeros and ones first.",
    replaces="nb_bernoulli_scores",
)
def with_counts(X: csr_matrix, priors: Array, presence: Array) -> Array:
    absent = np.log(1 - presence)
    return np.log(priors) + absent.sum(axis=1) + X @ (np.log(presence) - absent).T


@bernoulli.mistake(
    "prior-dropped",
    "The prior is missing. As in the multinomial model, every log score includes the log prior.",
    replaces="nb_bernoulli_scores",
)
def no_prior(X: csr_matrix, priors: Array, presence: Array) -> Array:
    absent = np.log(1 - presence)
    return absent.sum(axis=1) + (X > 0) @ (np.log(presence) - absent).T


@bernoulli.family(
    {
        "smoothed-over-vocabulary": "",
        "one-outcome-smoothed": "Your denominator adds alpha once. A term has two outcomes to "
        "smooth: present and absent.",
        "denominator-not-smoothed": "Your denominator is not smoothed. It must include the counts "
        "that smoothing adds.",
        "smoothed-over-classes": "Your denominator adds alpha once for each class. Add it once "
        "for each of the term's two outcomes: present and absent.",
        "share-of-presences": "You divide by the class's total over all terms, as the multinomial "
        "model does. The Bernoulli model uses a proportion of the class's documents.",
        "share-of-all-documents": "You divide by the number of all documents. A probability given "
        "the class is a proportion of that class's documents.",
    },
    {"tokens-for-documents": ""},
    LOGARITHMS,
    replaces="nb_bernoulli_presence",
)
def presence_slips(slips: Slips, X: csr_matrix, y: Array, alpha: float) -> Array:
    above = class_totals(X if "tokens-for-documents" in slips else X > 0, y) + alpha
    sizes = np.bincount(y)[:, None]
    totals = {
        "smoothed-over-vocabulary": sizes + alpha * X.shape[1],
        "one-outcome-smoothed": sizes + alpha,
        "denominator-not-smoothed": sizes,
        "smoothed-over-classes": sizes + alpha * len(sizes),
        "share-of-presences": above.sum(axis=1, keepdims=True),
        "share-of-all-documents": len(y) + 2 * alpha,
    }
    shares = above / slips.pick(totals, sizes + 2 * alpha)
    return np.log(shares) if "logarithms-returned" in slips else shares


@bernoulli.family(
    {
        "absent-words-ignored": "",
        "present-and-absent": "",
        "absence-outside-the-log": "For an absent term, you subtract the logarithm from 1. "
        "Subtract the probability from 1 first, and then take the logarithm.",
    },
    {"counts-for-presence": ""},
    {
        "prior-dropped": "",
        "prior-not-logged": "You add the prior itself to a sum of logarithms. Take the logarithm "
        "of the prior too.",
    },
    replaces="nb_bernoulli_scores",
)
def bernoulli_slips(slips: Slips, X: csr_matrix, priors: Array, presence: Array) -> Array:
    has = X.toarray() if "counts-for-presence" in slips else np.minimum(X.toarray(), 1)
    lacks = {"absent-words-ignored": np.zeros(has.shape), "present-and-absent": np.ones(has.shape)}
    absent = 1 - np.log(presence) if "absence-outside-the-log" in slips else np.log(1 - presence)
    start = slips.pick({"prior-dropped": 0, "prior-not-logged": priors}, np.log(priors))
    return start + has @ np.log(presence).T + slips.pick(lacks, 1 - has) @ absent.T


# ---- Quiz items


@table.quiz(
    "A posterior from a table",
    question="""
    The table counts the loan applications in a training set.

    | Class | Applications | Applicants with a job | Applicants who own a house |
    |---|---|---|---|
    {{ rows }}

    A new applicant has a job and owns a house. What posterior probability does Naive Bayes give to
    the class "approved"? Use no smoothing.
    """,
    answer='nb_table_posterior(columns, labels, {"job": "yes", "house": "yes"})["approved"]',
    working=r"""
    A class's score is its prior times the two likelihoods. For "approved" that is
    $\frac{{{ n[0] }}}{{{ n.sum() }}} \times \frac{{{ job[0] }}}{{{ n[0] }}} \times
    \frac{{{ house[0] }}}{{{ n[0] }}} = {{ a = job[0] * house[0] / n[0] / n.sum() }}$. For "refused"
    it is $\frac{{{ n[1] }}}{{{ n.sum() }}} \times \frac{{{ job[1] }}}{{{ n[1] }}} \times
    \frac{{{ house[1] }}}{{{ n[1] }}} = {{ b = job[1] * house[1] / n[1] / n.sum() }}$. Divide the
    first score by their sum: ${{ a }} / ({{ a }} + {{ b }}) = {{ a / (a + b) }}$.
    """,
    catches=["prior-dropped", "not-normalised", "share-of-all-examples"],
)
def quiz_table(rng: Generator) -> dict[str, Any]:
    classes, n = ["approved", "refused"], rng.choice([8, 10, 12, 15, 16, 20, 25], 2, replace=False)
    job, house = rng.integers(2, n), rng.integers(2, n)
    columns = {}
    for name, counts in (("job", job), ("house", house)):
        repeats = [counts[0], n[0] - counts[0], counts[1], n[1] - counts[1]]
        columns[name] = np.repeat(["yes", "no", "yes", "no"], repeats).tolist()
    values = {"n": n, "job": job, "house": house, "rows": list(zip(classes, n, job, house))}
    return values | {"columns": columns, "labels": np.repeat(classes, n).tolist()}


@by_hand.quiz(
    "A smoothed likelihood",
    question=r"""
    The vocabulary has only these five terms. The table counts their tokens in the training reviews
    of each class.

    | Class | fun | dull | plot | slow | warm |
    |---|---|---|---|---|---|
    {{ [["negative", *counts[0]], ["positive", *counts[1]]] }}

    Multinomial Naive Bayes is trained with additive smoothing and $\alpha = {{ alpha }}$. What is
    its estimate of $P(\text{dull} \mid \text{negative})$?
    """,
    answer="nb_likelihoods(csr_matrix(counts), np.array([0, 1]), alpha)[0, 1]",
    working=r"""
    The negative class has {{ total = counts[0].sum() }} tokens. Smoothing adds $\alpha$ to the
    count of each of the 5 terms, including the term that the class never uses. So the likelihood
    is $({{ counts[0, 1] }} + {{ alpha }}) / ({{ total }} + 5 \times {{ alpha }})
    = {{ (counts[0, 1] + alpha) / (total + 5 * alpha) }}$.
    """,
    decimals=3,
    catches=["vocabulary-left-out", "vocabulary-per-class", "tokens-of-all-classes"],
    wrong={
        "counts[0, 1] / counts[0].sum()": "That is the proportion of the tokens without smoothing. "
        "Add alpha to every term's count first."
    },
)
def quiz_smoothing(rng: Generator) -> dict[str, Any]:
    counts = rng.integers(1, 10, (2, 5))
    counts[0, 4] = 0
    return {"counts": counts, "alpha": rng.choice([0.5, 1, 2])}


def draw_review(rng: Generator) -> dict[str, Any]:
    """Return priors, and a review that repeats one of two terms and lacks the third."""
    counts = [*rng.permutation([1, 2]), 0]
    tokens = rng.permutation(np.repeat(["fun", "slow", "plot"], counts))
    positive = rng.choice([0.2, 0.25, 0.3, 0.4, 0.6, 0.7, 0.75, 0.8])
    priors = np.array([1 - positive, positive])
    return {"priors": priors, "x": np.array(counts), "review": " ".join(tokens)}


@scoring.quiz(
    "The posterior of a review",
    question="""
    A multinomial Naive Bayes model has a vocabulary of three terms. The table gives each class's
    prior, and the likelihood of each term in that class.

    | Class | Prior | fun | slow | plot |
    |---|---|---|---|---|
    {{ rows }}

    What is the posterior probability that the review "{{ review }}" is positive?
    """,
    answer="nb_posteriors(nb_log_scores(csr_matrix([x]), priors, p))[0, 1]",
    working=r"""
    A class's score is its prior times one likelihood for every token. For the negative class that
    is ${{ priors[0] }} \times {{ p[0, 0] }}^{{{ x[0] }}} \times {{ p[0, 1] }}^{{{ x[1] }}}
    = {{ a = priors[0] * np.prod(p[0] ** x) }}$. For the positive class it is
    ${{ priors[1] }} \times {{ p[1, 0] }}^{{{ x[0] }}} \times {{ p[1, 1] }}^{{{ x[1] }}}
    = {{ b = priors[1] * np.prod(p[1] ** x) }}$. So the posterior is
    ${{ b }} / ({{ a }} + {{ b }}) = {{ b / (a + b) }}$.
    """,
    catches=["prior-dropped", "repeats-ignored"],
    wrong={
        "priors[1] * np.prod(p[1] ** x)": "That is the score, prior times likelihood. Divide it by "
        "the sum of both classes' scores to get the posterior."
    },
)
def quiz_multinomial(rng: Generator) -> dict[str, Any] | None:
    tenths = rng.multinomial(7, [0.4, 0.4, 0.2], 2) + 1
    if (tenths[0, :2] == tenths[1, :2]).any():
        return None
    values, p = draw_review(rng), tenths / 10
    rows = list(zip(["negative", "positive"], values["priors"], *p.T))
    return values | {"p": p, "rows": rows}


@normalising.quiz(
    "From log scores to a posterior",
    question="""
    For a long story, Naive Bayes gives these log scores. Each is the natural logarithm of the
    prior times the likelihood, and there are no other classes.

    | crude | grain | trade |
    |---|---|---|
    {{ [list(scores)] }}

    What is the posterior probability of "grain"?
    """,
    answer="nb_posteriors(np.array([scores]))[0, 1]",
    working=r"""
    The exponentials of these scores are too small for a calculator, but only their differences
    matter. Subtract the greatest score from each, which gives
    ${{ shifted = np.round(scores - scores.max(), 1) }}$. Their exponentials are
    {{ a = math.exp(shifted[0]) }}, {{ b = math.exp(shifted[1]) }} and
    {{ c = math.exp(shifted[2]) }}. So the posterior is
    ${{ b }} / {{ total = a + b + c }} = {{ b / total }}$.
    """,
    catches=[],
    wrong={
        "scores[1] / scores.sum()": "You divide one log score by the sum of the log scores. They "
        "must first be turned back into probabilities, with the exponential function.",
        "math.log(nb_posteriors(np.array([scores]))[0, 1])": "That is the logarithm of the "
        "posterior. Take its exponential as the last step.",
        "math.exp(scores[1] - scores.max())": "You subtract the greatest score and take the "
        "exponential, which is right. Then divide by the sum over all three classes.",
    },
)
def quiz_log_scores(rng: Generator) -> dict[str, Any]:
    tenths = rng.integers(8000, 20000) + rng.choice(30, 3, replace=False)
    return {"scores": -tenths / 10}


@bernoulli.quiz(
    "The Bernoulli model",
    question="""
    A Bernoulli Naive Bayes model has a vocabulary of three terms. The table gives each class's
    prior, and the probability that a review of that class contains each term.

    | Class | Prior | fun | slow | plot |
    |---|---|---|---|---|
    {{ rows }}

    What is the posterior probability that the review "{{ review }}" is positive?
    """,
    answer="nb_posteriors(nb_bernoulli_scores(csr_matrix([x]), priors, p))[0, 1]",
    working=r"""
    Each term counts once. "fun" and "slow" are present, and "plot" is absent. The negative class
    scores ${{ priors[0] }} \times {{ p[0, 0] }} \times {{ p[0, 1] }} \times (1 - {{ p[0, 2] }})
    = {{ a = priors[0] * p[0, 0] * p[0, 1] * (1 - p[0, 2]) }}$. The positive class scores
    ${{ priors[1] }} \times {{ p[1, 0] }} \times {{ p[1, 1] }} \times (1 - {{ p[1, 2] }})
    = {{ b = priors[1] * p[1, 0] * p[1, 1] * (1 - p[1, 2]) }}$. So the posterior is
    ${{ b }} / ({{ a }} + {{ b }}) = {{ b / (a + b) }}$.
    """,
    catches=["absent-words-ignored", "prior-dropped"],
    wrong={
        "1 / (1 + priors[0] / priors[1] * np.prod((p[0] / p[1]) ** x) * (1 - p[0, 2]) "
        "/ (1 - p[1, 2]))": "You use the repeated term twice. The Bernoulli model asks only "
        "whether a term is present."
    },
)
def quiz_bernoulli(rng: Generator) -> dict[str, Any]:
    values, p = draw_review(rng), rng.integers(1, 9, (2, 3)) / 10
    rows = list(zip(["negative", "positive"], values["priors"], *p.T))
    return values | {"p": p, "rows": rows}
