import numpy as np
import pytest
from every_lesson import *  # noqa: F403
from lesson_tools import exercises_of
from pytest import approx
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics.pairwise import euclidean_distances
from wrong_answers import explanation, with_expression

from autograde.reference import neighbours, reuters
from textcat_utils.checking.libraries import first_match
from textcat_utils.checking.verdict import judge_namespace

LESSON = "10_neighbours"
REFERENCE = neighbours
pytestmark = pytest.mark.slow  # an optional lesson
KEEP_VARIABLES = True


def test_both_classifiers_reproduce_the_published_break_even(variables, solved):
    results = variables["results"]
    assert variables["Y_test"].shape == (3019, 90)
    assert results["published"].to_dict() == {"Rocchio": 79.9, "kNN": 82.6}
    assert results["yours"].tolist() == approx([79.9, 82.6], abs=1.1)
    assert results["yours"].tolist() == approx([78.9, 81.9], abs=0.05)
    assert "published yours Rocchio 79.9 78.9 kNN 82.6 81.9" in solved.text
    assert all(len(set(found)) == len(found) for found in variables["train_topics"])


@pytest.mark.parametrize(("gamma", "micro"), [(0, 57.8), (1, 78.9)])
def test_rocchio_by_the_measure_of_lesson_09(variables, gamma, micro):
    W = [neighbours.rocchio_direction(*pair, gamma) for pair in zip(*variables["both_centres"])]
    truth, scores = variables["Y_test"], variables["X_test"] @ np.transpose(W)
    theirs = 100 * reuters.overall_break_even(truth, scores)[1]
    assert theirs == approx(micro, abs=0.05)
    assert variables["micro_break_even"](truth, scores) == approx(theirs)


def test_a_single_neighbour_on_the_test_set(variables):
    scores = variables["knn_scores"](variables["near_test"], 1, weighted=True)
    assert variables["micro_break_even"](variables["Y_test"], scores) == approx(70.7, abs=0.1)


def test_the_validation_set_makes_the_choices(variables):
    by_gamma, by_votes = variables["by_gamma"], variables["by_votes"]
    assert (len(variables["pool"]), len(variables["dev"])) == (6000, 1769)
    assert max(by_gamma, key=by_gamma.get) == 1
    assert by_gamma[1] - by_gamma[0] > 20
    assert [by_gamma[0], by_gamma[1]] == approx([52.6, 74.2], abs=0.05)
    assert [max(by_k, key=by_k.get) for by_k in by_votes.values()] == [30, 30]
    gains = {k: by_votes["similarity weights"][k] - v for k, v in by_votes["equal votes"].items()}
    assert max(gains, key=gains.get) == 1
    assert [k for k, gain in gains.items() if gain <= 0] == [30]
    assert gains[30] > -0.5
    assert [by_k[30] for by_k in by_votes.values()] == approx([78.9, 78.7], abs=0.05)


def test_cosine_gives_the_distances_between_unit_vectors(f, variables):
    X = variables["X_desks"][:40]
    distances = f["unit_distances"](f["knn_cosines"](X, X).ravel())
    assert distances == approx(euclidean_distances(X).ravel(), abs=1e-6)
    assert f["unit_distances"](np.zeros(1)) == approx([1.41], abs=5e-3)


def test_counts_pair_a_short_story_with_short_ones_of_another_desk(variables, solved):
    counts, story, desks = variables["desk_counts"], variables["story"], variables["desks"]
    lengths = counts.sum(axis=1)
    # Two stories tie for third place, and NumPy's default sort settles that by the processor.
    by_counts = np.argsort(euclidean_distances(counts[[story]], counts)[0], kind="stable")[:3]
    assert len(desks) == 560
    assert [desks[row] for row in by_counts] == ["farming", "money", "money"]
    assert "13.15 money UAE GOVERNMENT PAPER" in solved.text
    assert (lengths[by_counts] < np.median(lengths)).all()
    assert {desks[row] for row in np.argsort(-variables["cosines"])[:3]} == {"farming"}


def test_rocchio_loses_the_smaller_clump(f, variables):
    points, inside = variables["points"], variables["in_topic"]
    w, b = f["rocchio_line"](csr_array(points), inside)
    smaller = points[inside & (points[:, 0] < 0)]
    assert len(smaller) == 10
    assert (smaller @ w + b < 0).all()
    assert points[inside, 0].mean() < points[~inside, 0].max()  # among the negative points


@pytest.mark.parametrize(("k", "kept"), [(1, 10), (15, 8), (25, 0)])
def test_neighbours_keep_the_smaller_clump_until_it_is_outvoted(f, variables, k, kept):
    points, inside = variables["points"], variables["in_topic"]
    labels = np.where(inside, "topic", "other")
    verdicts = [
        f["knn_vote"](labels[f["knn_nearest"](row, k)].tolist(), [1] * k)
        for row in -cdist(points[inside & (points[:, 0] < 0)], points)
    ]
    assert verdicts.count("topic") == kept


def test_rocchio_finds_the_tables_of_earn_and_misses_the_prose(solved):
    assert "greatest weights: vs cts loss net" in solved.text
    assert "earn, with vs 349 0.99 earn, without vs 185 0.11 not earn 1235 0.00" in solved.text


def test_a_centre_for_each_clump_repairs_it(variables):
    X, earn = variables["X_pool"][::10], variables["earn_pool"][::10]
    table = variables["pool"]["text"][::10].str.contains(r"\bvs\b").to_numpy()
    centres = np.array([X[rows].mean(axis=0) for rows in (~earn, earn & table, earn & ~table)])
    accepted = euclidean_distances(variables["X_dev"], centres).argmin(axis=1) > 0
    truth = variables["earn_dev"]
    assert accepted[truth & ~variables["has_vs"]].mean() > 0.7
    assert np.mean(accepted != truth) < np.mean(variables["accepted"] != truth)


def test_a_centre_is_mostly_common_words(solved):
    assert "centroid of acq: the of to said it and in lt" in solved.text


def test_the_border_of_the_question(f):
    points = csr_array([[0], [2], [10], [12], [3], [5]])
    [w], b = f["rocchio_line"](points, np.arange(6) < 4)
    assert -b / w == approx(5)


def test_leaving_out_shows_what_a_vote_for_itself_hides(variables):
    honest, draft = variables["by_k"]["left out"], variables["by_k"]["voting for itself"]
    assert variables["ks"] == [1, 3, 10, 30, 100, 300]
    assert draft[0] == 1
    assert honest[:4] == approx([0.94] * 4, abs=0.015)
    assert honest[5] < honest[4] < min(honest[:4])
    sizes = np.unique(variables["desks"], return_counts=True)[1]
    assert ((sizes > 100) & (sizes < 300)).all()
    assert sizes.mean() == 140


def test_scikit_learn_settles_ties_by_the_alphabet(variables, solved):
    others = variables["desk_cosines"] - 2 * np.eye(560)
    pairs = np.array(variables["desks"])[np.argsort(-others, kind="stable")[:, :2]]
    assert "k = 1: 0 of 560 predictions differ" in solved.text
    assert variables["theirs"].tolist() == [min(pair) for pair in pairs]
    assert (variables["theirs"] != variables["yours"]).any()


def test_distances_crowd_together_but_neighbours_stand_clear(variables):
    rng = np.random.default_rng(0)
    gaps = [pdist(rng.random((200, dimensions))) for dimensions in (2, 20, 1000)]
    assert [each.std() / each.mean() for each in gaps] == approx([0.47, 0.13, 0.02], abs=0.02)
    assert len(variables["terms"]) > 20_000
    assert np.mean(variables["any_two"] > 1.3) > 0.75
    assert np.mean(variables["to_nearest"] < 1.2) > 0.75
    assert np.sum(variables["to_nearest"] < 1e-6) >= 20


def test_the_index_gives_the_cosines_from_few_postings(f, variables, solved):
    story, query = variables["story"], variables["query"]
    scores = f["index_scores"](query, variables["index"])
    cosines = np.delete(variables["desk_cosines"][story], story)
    assert [scores.get(row, 0) for row in range(559)] == approx(cosines)
    assert "said" in query and "said" not in variables["rarer"]
    for output in ("59262 postings in", "5268 postings read, 542 of 559", "1366 postings read"):
        assert output in solved.text
    postings = {term: len(found) for term, found in variables["index"].items()}
    read = sum(postings.get(term, 0) for term in query)
    assert read / sum(postings.values()) == approx(0.09, abs=0.005)
    assert variables["read"] / read == approx(1 / 4, abs=0.02)  # with the rarer terms only
    assert solved.text.count("the three nearest: 350 551 318") == 2


@pytest.mark.parametrize(
    ("verdicts", "expected"), [([False, False], (1, 0)), ([True, False], (0.25, 0.25))]
)
def test_a_stubborn_learner_and_a_coin(f, verdicts, expected):
    assert f["bias_variance"](np.array(verdicts)[:, None], np.array([True])) == approx(expected)


@pytest.mark.parametrize("size", [300, 1200])
def test_rocchio_has_the_bias_and_one_neighbour_the_variance(variables, size):
    parts = variables["parts"][size]
    bias, variance = np.transpose([parts[f"kNN, k = {k}"] for k in (1, 15, 45)])
    assert (np.diff(bias) > 0).all() and (np.diff(variance) < 0).all()
    assert parts["Rocchio"][0] > 0.95 * sum(parts["Rocchio"])
    assert max(parts, key=lambda name: parts[name][1]) == "kNN, k = 1"
    assert sum(parts["Rocchio"]) == approx(sum(parts["kNN, k = 1"]), abs=0.015)


def test_what_more_training_stories_buy(variables):
    few, many = variables["parts"][300], variables["parts"][1200]
    assert sum(many["Rocchio"]) == approx(sum(few["Rocchio"]), abs=0.003)
    assert sum(many["kNN, k = 1"]) < sum(few["kNN, k = 1"]) - 0.005
    assert many["kNN, k = 1"][1] < few["kNN, k = 1"][1] - 0.01
    assert min(many, key=lambda name: many[name][0]) == "SVM"
    assert many["SVM"][1] == approx(many["kNN, k = 45"][1], abs=0.001)


# Wrong answers that once passed every public case. `right` is the master's answer.
ONCE_ACCEPTED = [
    ("knn_cosines", "lambda new, stored: right(new, stored) * (right(new, stored) > 0.005)"),
    (
        "knn_cosines",
        "lambda a, b: right(a, b) * (np.sqrt(a.multiply(a).sum(axis=1)) > 0.01)[:, None]",
    ),
    ("rocchio_line", "lambda X, y: (np.squeeze(right(X, y)[0]), right(X, y)[1])"),
    ("rocchio_direction", "lambda a, b, gamma: right(a * (a.sum() > 0), b * (b.sum() > 0), gamma)"),
    ("rocchio_direction", "lambda a, b, gamma: right(abs(a), abs(b), gamma)"),
    ("knn_nearest", "lambda similarities, k: right(similarities.round(6), k)"),
    ("knn_nearest", "lambda s, k: right(np.where(s == 1, -np.inf, s), k)"),
    ("knn_nearest", "lambda s, k: right(np.minimum(s, 1), k)"),
    (
        "knn_tally",
        "lambda lists, weights: {t: round(s, 4) for t, s in right(lists, weights).items()}",
    ),
    ("knn_tally", "lambda lists, weights: right(lists, np.minimum(weights, 1))"),
    ("knn_vote", "lambda labels, weights: right(labels, np.round(weights, 4))"),
    ("knn_vote", "lambda y, w: max(y, key=lambda c: np.dot([c in label for label in y], w))"),
    ("knn_vote", "lambda y, w: max(y, key=lambda c: (np.dot(np.array(y) == c, w), -y.count(c)))"),
    ("knn_left_out", "lambda similarities, labels, k: right(similarities.round(2), labels, k)"),
    (
        "inverted_index",
        "lambda docs: {t: sorted(found, key=str) for t, found in right(docs).items()}",
    ),
    ("inverted_index", "lambda docs: {t.lower(): found for t, found in right(docs).items()}"),
    (
        "inverted_index",
        "lambda docs: right([{t: round(w, 3) for t, w in d.items()} for d in docs])",
    ),
    ("index_scores", "lambda query, index: dict(list(right(query, index).items())[:10])"),
    (
        "index_scores",
        "lambda query, index: {i: s for i, s in right(query, index).items() if s > 1e-3}",
    ),
]


@pytest.mark.parametrize(("name", "wrong"), ONCE_ACCEPTED)
def test_the_cases_reach_what_the_task_allows(answers, name, wrong):
    spec, mistaken = with_expression(LESSON, answers, name, wrong, globals())
    assert judge_namespace(spec, mistaken).state == "wrong"


# Wrong answers, and a part of what `check` should say about each.
EXPLAINED = [
    ("rocchio_line", "lambda X, y: (right(X, y)[0], 0)", "not halfway"),
    ("knn_nearest", "lambda s, k: [i for i in right(s, k) if s[i] > 0]", "wrong length"),
    ("knn_vote", "lambda labels, weights: (right(labels, weights), 1)", "winning label alone"),
    (
        "inverted_index",
        "lambda d: dict.fromkeys(right(d), [(i, 1) for i in range(len(d))])",
        "share one list",
    ),
]


@pytest.mark.parametrize(("name", "wrong", "words"), EXPLAINED)
def test_check_explains_common_faults(answers, name, wrong, words):
    spec, mistaken = with_expression(LESSON, answers, name, wrong, globals())
    assert words in explanation(spec, mistaken)


def test_only_functions_that_do_the_task_are_forbidden():
    forbid = exercises_of(LESSON)["knn_cosines"].forbid
    assert not first_match(["sklearn.preprocessing.normalize"], forbid)
    assert first_match(["sklearn.metrics.pairwise.cosine_similarity"], forbid)
