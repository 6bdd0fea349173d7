import numpy as np
import pytest
from every_lesson import *  # noqa: F403
from lesson_tools import key_of
from pytest import approx
from scipy.stats import binomtest
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from wrong_answers import explanation, with_expression

from autograde.reference import embeddings
from textcat_utils import load_polarity, load_polarity_vectors
from textcat_utils.checking.verdict import judge_namespace
from textcat_utils.kernel.diagnose import diagnose

LESSON = "12_embeddings"
REFERENCE = embeddings
pytestmark = pytest.mark.slow  # an optional lesson
KEEP_VARIABLES = True


def test_the_worked_examples(f):
    counts = f["cooccurrence_counts"]([["oil", "oil", "zib", "up"]], {"oil": 0, "up": 1}, 2)
    assert counts.tolist() == [[2, 1], [1, 0]]
    assert f["positive_pmi"](np.array([[8, 0], [0, 24]]))[0, 0] == approx(2)


def test_five_folds_put_naive_bayes_above_the_encoder_and_lsa_last():
    reviews = load_polarity()
    lsa = make_pipeline(TfidfVectorizer(), TruncatedSVD(100, random_state=0), LogisticRegression())
    for model, features, accuracy, within in [
        (make_pipeline(CountVectorizer(), MultinomialNB()), reviews["text"], 0.777, 0.002),
        (LogisticRegression(), load_polarity_vectors(), 0.765, 0.002),
        (lsa, reviews["text"], 0.666, 0.006),  # this SVD is a randomised one
    ]:
        scores = cross_val_score(model, features, reviews["label"])
        assert scores.mean() == approx(accuracy, abs=within)


def test_the_six_snippets(variables):
    bags = cosine_similarity(CountVectorizer().fit_transform(variables["six"]))
    assert np.argwhere(np.triu(bags, 1)).tolist() == [[4, 5]]
    encoded = variables["alike"] - np.eye(6)
    assert encoded.argmax(axis=1).tolist() == [1, 0, 3, 2, 5, 4]
    assert encoded.max() == approx(encoded[4, 5])
    assert variables["reviews"]["label"][variables["six"].index[4:]].tolist() == ["pos", "neg"]


def test_counts_are_ruled_by_the_commonest_words(variables, solved):
    company, row = variables["company"], variables["vocabulary"]
    assert "977,862 tokens" in solved.text
    assert "wheat: corn maize" in solved.text
    assert "coffee: cocoa business world tin gulf problems" in solved.text
    for other in ("business", "problems"):
        assert (company[row["coffee"]] * company[row[other]]).argmax() == row["the"]
    expected = np.outer(company.sum(axis=1), company.sum(axis=0)) / company.sum()
    assert np.mean(expected < 1) > 0.5


def test_ppmi_and_its_three_directions(variables, solved):
    assert "coffee: ico sugar cocoa" in solved.text
    table, rebuilt = variables["panels"].values()
    assert table[:, 0].max() < 0.5  # "the"
    wheat, corn, barley = table[:3, variables["contexts"].index("winter")]
    assert corn == 0 and min(wheat, barley) > 5
    assert 1 < rebuilt[1, 3] < 3
    assert np.sum((table - rebuilt) ** 2) < 0.05 * np.sum(table**2)


def test_the_nearest_words_need_more_than_two_dimensions(variables, answers):
    def nearest(word, k):
        vectors = variables["word_vectors"][:, :k]
        return answers["nearest_words"](word, vectors, variables["words"], 8)

    crops = {"corn", "grain", "barley", "maize", "rice", "sorghum", "soybeans"}
    assert len(crops & set(nearest("wheat", 2))) <= 2 < 5 <= len(crops & set(nearest("wheat", 100)))
    assert nearest("rose", 100)[0] == "fell"
    rows = [variables["vocabulary"][word] for word in ["wheat", *nearest("wheat", 2)]]
    assert cosine_similarity(variables["word_vectors"][rows, :2])[0].min() > 0.99
    assert "weak" in nearest("strong", 100) and "loss" in nearest("profit", 100)


def test_the_draft_is_near_a_coin_and_folding_in_matches_the_library(variables, solved):
    [draft] = (cell for cell in solved.cells if "def draft_lsa_vectors" in cell.source)
    assert float(draft.outputs[0].data["text/plain"]) == approx(0.5, abs=0.12)  # signs are random
    results = variables["results"]
    assert variables["lsa_accuracy"] == approx(results["LSA, logistic"], abs=0.002)
    assert results["tf-idf, logistic"] - results["LSA, logistic"] == approx(0.10, abs=0.01)
    assert results["LSA, logistic"] == approx(0.669, abs=0.001)
    assert results["tf-idf, logistic"] == approx(0.772, abs=0.001)
    rare = variables["X_train"].getnnz(axis=0) <= 5
    kept = np.sum(variables["svd"].components_ ** 2, axis=0)
    assert rare.sum() > 10_000 and kept[rare].mean() < 0.001


def test_directions_from_a_second_call_lose_marks_and_are_explained(answers):
    twice = dict(answers)
    source = "return truncated_svd(train, k)[0], new @ truncated_svd(train, k)[1].T"
    exec(f"def lsa_vectors(train, new, k): {source}", twice)
    assert judge_namespace(key_of(LESSON).specs["lsa_vectors"], twice).share < 1
    assert "from one call" in str(diagnose("lsa_vectors", twice))


def test_the_predictions(variables, answers, solved):
    tokens = variables["word_vectors"][np.array(variables["rows"])]
    assert cosine_similarity(answers["mean_pool"](tokens, variables["mask"]))[0, 1] == approx(1)
    unseen = variables["tfidf"].transform(["zib zab zob zub"])
    assert not variables["svd"].transform(unseen).any()
    assert "(8662, 16637), with 17 entries" in solved.text
    assert np.prod(variables["X_train"].shape) * 8 > 1e9


def test_the_contest(variables):
    results = variables["results"]
    assert list(variables["by_accuracy"])[:2] == ["counts, Naive Bayes", "tf-idf, logistic"]
    assert results["counts, Naive Bayes"] == approx(0.777, abs=0.001)
    assert results["encoder, logistic"] == approx(0.756, abs=0.002)
    assert variables["together"] == approx(0.797, abs=0.002)


def test_the_encoder_leads_until_labels_are_many(variables):
    bayes, encoder = (dict(zip(variables["sizes"], m)) for m, _ in variables["curves"].values())
    assert [encoder[n] > bayes[n] for n in (100, 300, 1000, 8662)] == [True, True, True, False]
    assert (encoder[100], bayes[100]) == approx((0.64, 0.56), abs=0.025)
    assert (encoder[300], bayes[300]) == approx((0.70, 0.61), abs=0.005)
    assert (encoder[1000], bayes[1000]) == approx((0.74, 0.68), abs=0.01)
    assert 0 < encoder[300] - bayes[1000] < 0.02
    assert encoder[8662] - encoder[1000] < (bayes[8662] - bayes[1000]) / 3


def test_the_errors_that_the_prose_reads(variables, solved):
    assert [len(variables["groups"][name]) for name in ("first", "second")] == [251, 209]
    assert variables["mcnemar"].pvalue == binomtest(251, 460).pvalue == approx(0.056, abs=0.0005)
    _, errors = solved.text.split("Only the encoder classifier is wrong")
    encoders, bayeses = errors.split("Only Naive Bayes is wrong")
    assert "[pos] perhaps the grossest movie ever made . funny , though" in encoders
    vectorizer, model = variables["bayes"]
    weights = dict(zip(vectorizer.get_feature_names_out(), [-1, 1] @ model.feature_log_prob_))
    for word, sign in {"inspiring": 1, "stylish": 1, "silly": -1, "bad": -1}.items():
        assert f" {word} " in bayeses and sign * weights[word] > 0.5
    odds = np.array([variables["bayes_odds"], variables["encoder_odds"]])
    differ = np.prod(odds, axis=0) < 0
    assert differ.mean() < 0.25 and np.mean(np.abs(odds).min(axis=0)[differ] < 1) > 0.8
    assert np.mean(np.abs(odds).argmax(axis=0)[differ] == 0) > 0.6


def own_cosine_at_minus_one(word, vectors, words, count):
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    units = vectors / np.where(norms == 0, 1, norms)
    cosines = units @ units[words.index(word)]
    cosines[words.index(word)] = -1
    return [words[i] for i in np.argsort(-cosines)[:count]]


# Wrong answers that once passed every public case. `right` is the master's answer.
ONCE_ACCEPTED = [
    ("cooccurrence_counts", "lambda d, words, n: right(d, {w: i for i, w in enumerate(words)}, n)"),
    (
        "cooccurrence_counts",
        "lambda d, words, n: right([[t.lower() for t in x] for x in d], words, n)",
    ),
    ("cooccurrence_counts", "lambda d, words, n: right(list(set(map(tuple, d))), words, n)"),
    ("cooccurrence_counts", "lambda d, words, n: right(d, words, min(n, 5))"),
    (
        "nearest_words",
        "lambda w, v, words, n: [x for x in right(w, v, words, 99) if w not in x][:n]",
    ),
    ("nearest_words", "lambda w, v, words, n: right(w, v, words, min(n, 10))"),
    ("nearest_words", "lambda w, v, words, n: right(w, v.round(2), words, n)"),
    ("nearest_words", "own_cosine_at_minus_one"),
    ("positive_pmi", "lambda counts: np.minimum(right(counts), 10)"),
    ("positive_pmi", "lambda counts: right(counts) * (counts / counts.sum() > 1e-4)"),
    ("positive_pmi", "lambda counts: np.squeeze(right(counts))"),
    ("truncated_svd", "lambda X, k: right(X[np.flatnonzero(abs(X).sum(axis=1))], k)"),
    ("lsa_vectors", "lambda train, new, k: right(train, new, min(k, new.shape[0] - 1))"),
    ("mean_pool", "lambda v, m: right(v, -np.sort(-m) if m[0, 0] else np.sort(m))"),
    ("mean_pool", "lambda v, m: right(v, m)[:, 0] if v.shape[2] == 1 else right(v, m)"),
    ("averaged_curve", "lambda f, orders, sizes: right(f, orders, list(dict.fromkeys(sizes)))"),
    ("who_is_right", "lambda *lists: right(*([str(label)[0] for label in x] for x in lists))"),
    ("who_is_right", "lambda actual, *rest: right(actual, *rest) if actual else {}"),
]


@pytest.mark.parametrize(("name", "wrong"), ONCE_ACCEPTED)
def test_the_cases_reach_what_the_task_allows(answers, name, wrong):
    spec, mistaken = with_expression(LESSON, answers, name, wrong, globals())
    assert judge_namespace(spec, mistaken).state == "wrong"


# Wrong answers, and a part of what `check` should say about each.
EXPLAINED = [
    (
        "cooccurrence_counts",
        "lambda documents, *rest: right(documents[-1:], *rest)",
        "last document",
    ),
    (
        "nearest_words",
        "lambda word, v, words, count: right(word, v, words, count)[1:]",
        "`count` words",
    ),
    (
        "truncated_svd",
        "lambda m, k: (right(m, k)[0], right(m, k)[1][:, ::-1])",
        "not the coordinates",
    ),
    ("who_is_right", "lambda *given: right(*given) | {'neither': []}", "exactly once"),
]


@pytest.mark.parametrize(("name", "wrong", "words"), EXPLAINED)
def test_check_explains_common_faults(answers, name, wrong, words):
    spec, mistaken = with_expression(LESSON, answers, name, wrong, globals())
    assert words in explanation(spec, mistaken)
