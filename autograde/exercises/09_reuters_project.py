"""Exercises of lesson 09: the Reuters project."""

import re
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from autograde.authoring import Case, Exercise, Question, samples
from autograde.reference import reuters
from autograde.reference.reuters import TopicLists, topic_break_even
from textcat_utils import load_reuters

# Commonest first.
TOPICS = ["earn", "acq", "money-fx", "grain", "crude", "trade", "interest", "ship", "wheat", "corn"]


def draw_scores(rng: Generator, *shape: int) -> np.ndarray:
    """Short decimals of either sign, no two of them equally far from 0."""
    sizes = rng.choice(np.arange(1, 200), shape, replace=False)
    return sizes * rng.choice([-1, 1], shape) / 100


def draw_counts(rng: Generator, stories: int) -> csr_matrix:
    return csr_matrix(rng.integers(4, size=(stories, 3)))


def draw_truth(rng: Generator, stories: int, inside: int) -> np.ndarray:
    return rng.permutation(stories) < inside


def toy_learner(X: Any, y: Any, X_new: Any) -> np.ndarray:
    """A learner. A word's weight is its mean count inside the topic minus its mean count outside.
    Like a real one, it needs stories of both classes."""
    X, X_new = (m.toarray() if hasattr(m, "toarray") else np.asarray(m) for m in (X, X_new))
    y = np.asarray(y, dtype=bool)
    if y.all() or not y.any():
        raise ValueError("a learner needs stories of both classes")
    return X_new @ (X[y].mean(axis=0) - X[~y].mean(axis=0))


# ---- A hand-written rule

rule = Exercise(
    "rule_matches",
    "A hand-written rule",
    reference=[reuters.rule_matches],
    hints=[
        "First turn each text into a set of words. Then test which words are in that set.",
        "There are two conditions, and both must be true. Take the intersection of the set with "
        "each list. Which intersection must be empty, and which must not?",
    ],
)
RULE_CALL = "rule_matches(texts, any_of, none_of)"


@rule.fixed("whole words, capitals, punctuation and excluded words", share=1)
def rule_examples() -> list[Case]:
    rules = [
        (["corn exports rise", "a corner of the market"], ["corn"], []),
        (["WHEAT CROP FAILS", "Rice is dearer", "gold is dearer"], ["wheat", "rice"], []),
        (["sales of wheat, and oats", "feed-wheat prices", ""], ["wheat"], []),
        (["crude oil", "palm oil", "palm trees", "oil at palmer"], ["oil"], ["palm", "olive"]),
        (["wheat"], [], ["oil"]),
        (["no2corn", "corn_oil", "vitamin a", "oil, no corn"], ["corn", "a"], ["oil"]),
        (
            ["corn's price", "café", "corn", "corn", "corn, OLIVE's"],
            ["corn", "caf"],
            ["palm", "olive"],
        ),
        (["wheat", ""], [], []),
        ([f"PRICES RISE\n{'Traders said little today. ' * 4}\nCorn rose."], ["corn"], []),
    ]
    return [Case(RULE_CALL, texts=t, any_of=wanted, none_of=vetoes) for t, wanted, vetoes in rules]


@rule.random("the openings of Reuters stories", share=2)
def rule_drawn(rng: Generator) -> list[Case]:
    cases = []
    for topic in ("grain", "crude", "trade"):
        texts = [text[:70] for text in samples.stories(rng, topic, inside=6, outside=2)[0]]
        picked = [str(rng.choice(samples.words(text))) for text in texts[:4]]
        vetoes = [samples.words(texts[0])[0], "cts"]
        cases.append(Case(RULE_CALL, texts=texts, any_of=picked, none_of=vetoes))
    return cases


def fires(words: Any, any_of: list[str], none_of: list[str]) -> bool:
    return any(word in words for word in any_of) and not any(word in words for word in none_of)


@rule.mistake(
    "substring-match",
    'You search for the word inside the whole text, so "corn" is found in "corner". Split the text '
    "into words, and compare whole words.",
)
def substrings(texts: list[str], any_of: list[str], none_of: list[str]) -> list[bool]:
    return [fires(text.lower(), any_of, none_of) for text in texts]


@rule.mistake(
    "case-kept",
    "You miss words that are written in capitals, as headlines are. Put the text in lower case "
    "first.",
)
def not_lowered(texts: list[str], any_of: list[str], none_of: list[str]) -> list[bool]:
    return [fires(re.findall("[a-z]+", text), any_of, none_of) for text in texts]


@rule.mistake(
    "split-on-spaces",
    "You miss words that touch punctuation or digits. This happens if you split at spaces, which "
    "leaves a comma as part of a word. A word is an unbroken sequence of the letters a to z.",
)
def on_spaces(texts: list[str], any_of: list[str], none_of: list[str]) -> list[bool]:
    return [fires(text.lower().split(), any_of, none_of) for text in texts]


@rule.mistake(
    "veto-needs-all",
    "You reject a text only if it has every word of `none_of`. One of those words is enough to "
    "reject it.",
)
def weak_veto(texts: list[str], any_of: list[str], none_of: list[str]) -> list[bool]:
    found = [set(re.findall("[a-z]+", text.lower())) for text in texts]
    return [bool(w & set(any_of)) and not (none_of and set(none_of) <= w) for w in found]


# ---- Uncertainty sampling

uncertain = Exercise(
    "most_uncertain",
    "Choose what to label",
    reference=[reuters.most_uncertain],
    hints=[
        "A score of -0.1 is as uncertain as one of 0.1. What should you sort by?",
        "`np.argsort` gives the positions in sorted order. First remove the labelled positions "
        "from that order, and then take the first `count`.",
    ],
)


def in_any_order(result: Any) -> list[Any]:
    return sorted(result)


def uncertain_case(scores: Any, labelled: list[int], count: int) -> Case:
    call = "most_uncertain(scores, labelled, count)"
    return Case(call, scores=np.array(scores), labelled=labelled, count=count, view=in_any_order)


@uncertain.fixed("small pools, with none or most of them labelled", share=1)
def uncertain_examples() -> list[Case]:
    scores = [0.9, -0.1, -2.0, 0.3, -0.5]
    asks = [([], 1), ([], 3), ([1], 2), ([4, 0, 1], 3), ([0, 1, 2, 3, 4], 1)]
    return [
        *(uncertain_case(scores, labelled, count) for labelled, count in asks),
        uncertain_case([7.0, 0.0, -3.0, 0.0, 5.0], [3], 2),
        # All the tied stories are chosen, so there is still only one right answer.
        uncertain_case([0.5, 2.0, -0.5, 0.5], [], 3),
        uncertain_case([0.1, -5000.0, 2000.0], [0], 1),
        uncertain_case([0.00003, -0.00002, 0.00001], [], 1),
    ]


@uncertain.random("random pools", share=2)
def uncertain_drawn(rng: Generator) -> list[Case]:
    return [
        uncertain_case(draw_scores(rng, size), rng.permutation(size)[: size // 2].tolist(), count)
        for size, count in ((10, 2), (16, 4), (30, 7))
    ]


@uncertain.mistake(
    "lowest-scores",
    "You choose the lowest scores, but those stories are the most clearly negative. The most "
    "uncertain stories have scores near 0, either above or below it.",
)
def lowest(scores: np.ndarray, labelled: list[int], count: int) -> list[int]:
    return [i for i in np.argsort(scores) if i not in labelled][:count]


@uncertain.mistake(
    "asks-again",
    "You choose stories that already have a label. Asking for their labels again would give no new "
    "information.",
)
def with_labelled(scores: np.ndarray, labelled: list[int], count: int) -> np.ndarray:
    return np.argsort(np.abs(scores))[:count]


@uncertain.mistake(
    "filtered-too-late",
    "You take `count` stories and then remove the labelled ones, which leaves too few. Remove the "
    "labelled stories first.",
)
def too_few(scores: np.ndarray, labelled: list[int], count: int) -> list[int]:
    return [i for i in np.argsort(np.abs(scores))[:count] if i not in labelled]


@uncertain.mistake(
    "positions-shifted",
    "You return positions among the unlabelled stories only. Deleting scores changes the positions "
    "of the later ones. Convert them back to positions in the whole pool.",
)
def renumbered(scores: np.ndarray, labelled: list[int], count: int) -> np.ndarray:
    return np.argsort(np.abs(np.delete(scores, labelled)))[:count]


# ---- The break-even point of one topic

one_topic = Exercise(
    "topic_break_even",
    "The break-even point of a topic",
    reference=[topic_break_even],
    hints=[
        "`truth` tells you how many stories to predict positive. `scores` tells you which stories "
        "they are.",
        '`np.argsort(..., kind="stable")` keeps equal scores in their original order, but puts the '
        "lowest score first. Reversing its result would also reverse the order of equal scores. "
        "What could you do to the scores instead?",
    ],
)
TOPIC_CALL = "topic_break_even(truth, scores)"


@one_topic.fixed("short rankings, some with ties", share=1)
def topic_examples() -> list[Case]:
    rankings = [
        ([1, 0, 1, 0, 0], [2.0, 1.0, 0.5, 0.1, -1.0]),
        ([0, 1, 0, 1], [-3.0, -0.5, -2.0, -1.0]),
        ([0, 0, 1], [1.0, 2.0, -1.0]),
        ([1, 1, 0, 0, 1], [0.5, 0.5, 0.5, 0.5, 2.0]),
        ([1] * 7 + [0] * 13, [0.5, -0.5, -0.5, -0.5] * 5),
        ([0, 0, 1, 1], [0.5, 0.5, 0.5, 1.0]),
        ([0, 1, 0], [0.50001, 0.50002, -1.0]),
        ([1, 1], [0.5, -1.0]),
    ]
    return [Case(TOPIC_CALL, truth=np.array(t, bool), scores=np.array(s)) for t, s in rankings]


@one_topic.random("random rankings", share=2)
def topic_drawn(rng: Generator) -> list[Case]:
    truths = [draw_truth(rng, size, inside) for size, inside in ((9, 4), (20, 7), (40, 13))]
    # The 0.705 lifts the topic's stories, and keeps them from tying with the others.
    return [
        Case(TOPIC_CALL, truth=t, scores=(draw_scores(rng, len(t)) + 0.705 * t).round(3))
        for t in truths
    ]


@one_topic.mistake(
    "ranked-upwards",
    "You predict positive for the lowest scores, and not the highest. By default, sorting puts the "
    "lowest values first.",
)
def upwards(truth: np.ndarray, scores: np.ndarray) -> float:
    return truth[np.argsort(scores, kind="stable")[: truth.sum()]].mean()


@one_topic.mistake(
    "cut-at-zero",
    "You predict positive for the stories that score 0 or more. The break-even point does not use "
    "that threshold. It predicts positive for as many stories as the topic has.",
)
def recall_at_zero(truth: np.ndarray, scores: np.ndarray) -> float:
    return truth[scores >= 0].sum() / truth.sum()


@one_topic.mistake(
    "ties-reversed",
    "Among equal scores, you put the later story first. This happens when you reverse a sorted "
    "order. The task puts the earlier story first.",
)
def reversed_order(truth: np.ndarray, scores: np.ndarray) -> float:
    return truth[np.argsort(scores, kind="stable")[::-1][: truth.sum()]].mean()


@one_topic.mistake(
    "ties-all-accepted",
    "You predict positive for every story whose score equals that of the last chosen story. That "
    "can be too many stories. Choose by position in the ranking, and not by comparing scores.",
)
def cut_by_value(truth: np.ndarray, scores: np.ndarray) -> float:
    return truth[scores >= np.sort(scores)[-truth.sum()]].mean()


@one_topic.mistake("ties-all-accepted")
def recall_by_value(truth: np.ndarray, scores: np.ndarray) -> float:
    return truth[scores >= np.sort(scores)[-truth.sum()]].sum() / truth.sum()


# ---- A learning curve

curve = Exercise(
    "learning_curve_points",
    "A learning curve",
    reference=[reuters.learning_curve_points],
    forbid=["sklearn.model_selection.learning_curve"],
    hints=[
        "Only the training set changes in size. You can take the first rows of a sparse matrix "
        "with a slice, as you would with a list.",
        "Before you call the learner, check whether the first `n` labels are all the same. "
        "`np.full` makes an array of one repeated value.",
    ],
)


def toy_measure(truth: Any, scores: Any) -> tuple[float, float]:
    """A measure. It gives a pair: the sum of the scores inside the topic, and the sum outside."""
    truth, scores = np.asarray(truth, dtype=bool), np.asarray(scores)
    return scores[truth].sum(), scores[~truth].sum()


def named_measure(truth: Any, scores: Any) -> dict[str, float]:
    """A measure. It gives a dict, which holds the sum of the scores inside the topic."""
    return {"inside": np.asarray(scores)[np.asarray(truth, dtype=bool)].sum()}


def curve_case(rng: Generator, y: Any, sizes: list[int], measure: Any = toy_measure) -> Case:
    return Case(
        "learning_curve_points(learner, measure, X, y, X_dev, y_dev, sizes)",
        learner=toy_learner,
        measure=measure,
        X=draw_counts(rng, len(y)),
        y=np.array(y, bool),
        X_dev=draw_counts(rng, 5),
        y_dev=draw_truth(rng, 5, 2),
        sizes=sizes,
    )


@curve.fixed("samples of a single class", share=1)
def curve_examples() -> list[Case]:
    rng = np.random.default_rng(0)
    trials = [([0, 0, 1, 0], [2, 3]), ([1, 1, 0, 1], [2, 4]), ([1, 0, 0], [1, 2])]
    trials += [([1, 1, 0, 0], [4, 1, 3, 3])]
    cases = [curve_case(rng, y, sizes) for y, sizes in trials]
    return [*cases, curve_case(rng, [0, 1, 1, 0], [1, 4], named_measure)]


@curve.random("growing samples", share=2)
def curve_drawn(rng: Generator) -> list[Case]:
    return [
        curve_case(rng, [False, True, *draw_truth(rng, 8, 3)], sizes)
        for sizes in ([2, 6], [4, 7, 10])
    ]


def scores_from(learner: Any, X: Any, y: np.ndarray, X_new: Any) -> np.ndarray:
    if y.all() or not y.any():
        return np.full(X_new.shape[0], 1.0 if y[0] else -1.0)
    return learner(X, y, X_new)


@curve.mistake(
    "measured-on-training",
    "You measure on the training stories, which does not show how well the classifier generalises. "
    "Measure every point on the whole validation set.",
)
def on_training(
    learner: Any, measure: Any, X: Any, y: Any, X_dev: Any, y_dev: Any, sizes: list[int]
) -> list[Any]:
    return [measure(y[:n], scores_from(learner, X[:n], y[:n], X[:n])) for n in sizes]


@curve.mistake(
    "development-set-cut",
    "You also use only the first rows of the validation set. Use all of it for every size, or the "
    "points cannot be compared.",
)
def both_cut(
    learner: Any, measure: Any, X: Any, y: Any, X_dev: Any, y_dev: Any, sizes: list[int]
) -> list[Any]:
    return [measure(y_dev[:n], scores_from(learner, X[:n], y[:n], X_dev[:n])) for n in sizes]


@curve.mistake(
    "one-class-sample",
    "Your function stops with an error when the first `n` rows all have the same class. The likely "
    "cause is that you call the learner, which cannot train on one class. The task says which "
    "scores to use in this case.",
)
def always_learns(
    learner: Any, measure: Any, X: Any, y: Any, X_dev: Any, y_dev: Any, sizes: list[int]
) -> list[Any]:
    return [measure(y_dev, learner(X[:n], y[:n], X_dev)) for n in sizes]


# ---- One-vs-rest

against_rest = Exercise(
    "one_vs_rest",
    "One classifier per topic",
    reference=[reuters.topic_matrix, reuters.one_vs_rest_scores],
    forbid=[
        "sklearn.multiclass",
        "sklearn.multioutput",
        "sklearn.preprocessing.MultiLabelBinarizer",
    ],
    hints=[
        "Each entry of the matrix answers one question: is this topic in this story's list?",
        "Each column of `Y` is the `y` of one binary classification problem. `X` and `X_new` are "
        "the same for every topic.",
        "The learner gives you one topic's scores for all the stories. Is that a row of the "
        "result, or a column? See `np.column_stack`.",
    ],
)
MATRIX_CALL = "topic_matrix(topic_lists, topics)"


def is_boolean(result: Any) -> dict[str, bool]:
    """Says whether a result holds True and False, so that its columns can pick out rows."""
    values = result.toarray() if hasattr(result, "toarray") else np.asarray(result)
    return {
        "every entry is True or False": all(
            isinstance(value, bool) for value in values.ravel().tolist()
        )
    }


@against_rest.fixed("stories with several topics, or none that is listed", share=1)
def matrix_examples() -> list[Case]:
    tables: list[tuple[TopicLists, list[str]]] = [
        ([["grain", "wheat"], ["acq"], ["wheat"]], ["wheat", "acq", "grain"]),
        ([["tea"], ["oilseed", "ship"]], ["oil", "ship", "corn"]),
    ]
    tables += [([[], ["ship", "ship"]], ["ship"])]
    return [
        *(Case(MATRIX_CALL, topic_lists=lists, topics=topics) for lists, topics in tables),
        Case(
            f"is_boolean({MATRIX_CALL})",
            is_boolean=is_boolean,
            topic_lists=tables[0][0],
            topics=tables[0][1],
        ),
    ]


@against_rest.random("the topics of Reuters stories", share=1)
def matrix_drawn(rng: Generator) -> list[Case]:
    stories = samples.reuters()["topics"]
    lists = stories[stories.map(len) > 1].sample(10, random_state=rng).tolist()
    return [Case(MATRIX_CALL, topic_lists=lists, topics=rng.permutation(TOPICS).tolist())]


@against_rest.random("a column of scores per topic", share=2)
def scores_drawn(rng: Generator) -> list[Case]:
    return [
        Case(
            "one_vs_rest_scores(learner, X, Y, X_new)",
            learner=toy_learner,
            X=draw_counts(rng, stories),
            Y=np.column_stack([draw_truth(rng, stories, rarest + k) for k in range(topics)]),
            X_new=draw_counts(rng, new),
        )
        for stories, topics, new, rarest in ((5, 2, 3, 2), (7, 4, 2, 2), (4, 1, 3, 2), (5, 3, 1, 1))
    ]


@against_rest.mistake(
    "first-topic-only",
    "You mark only the first topic of each story. A story is a positive example of every topic "
    "that it has.",
    replaces="topic_matrix",
)
def first_only(topic_lists: TopicLists, topics: list[str]) -> np.ndarray:
    return np.array([[topic in story[:1] for topic in topics] for story in topic_lists])


@against_rest.mistake(
    "columns-sorted",
    "Your columns are in alphabetical order. Keep the order of `topics`, or the scores will be "
    "matched with the wrong topic names.",
    replaces="topic_matrix",
)
def alphabetical(topic_lists: TopicLists, topics: list[str]) -> np.ndarray:
    return np.array([[topic in story for topic in sorted(topics)] for story in topic_lists])


@against_rest.mistake(
    "row-per-topic",
    "Your scores have a row per topic. Like `Y`, they need a row per story and a column per topic.",
    replaces="one_vs_rest_scores",
)
def transposed(learner: Any, X: Any, Y: np.ndarray, X_new: Any) -> np.ndarray:
    return np.array([learner(X, y, X_new) for y in Y.T])


@against_rest.mistake(
    "training-stories-scored",
    "You return the scores of the training stories. Train on `X`, and return the scores of "
    "`X_new`.",
    replaces="one_vs_rest_scores",
)
def scores_training(learner: Any, X: Any, Y: np.ndarray, X_new: Any) -> np.ndarray:
    return np.column_stack([learner(X, y, X) for y in Y.T])


@against_rest.mistake(
    "numbers-for-booleans",
    "The entries are right, but they are numbers, and the task asks for True and False. A boolean "
    "column can be used as a mask to select a topic's stories. A column of 1 and 0 cannot.",
    replaces="topic_matrix",
)
def ones_and_zeros(topic_lists: TopicLists, topics: list[str]) -> np.ndarray:
    return np.array([[int(topic in story) for topic in topics] for story in topic_lists])


# ---- Reasoning about several topics

reasoning = Question(
    "several_topics",
    "Reason about several topics",
    answers={"role_for_wheat": "negative", "best_recall_with_one_topic": 0.81},
    hints=[
        "Which entry of the matrix `Y` is this story's label for the wheat classifier?",
        "Recall is the number of true labels that are found, divided by the number of true labels. "
        "At most how many can such a system find?",
    ],
)
reasoning.wrong(
    "related-is-positive",
    "One-vs-rest does not use the relations between topics. The wheat classifier is trained only "
    "on the wheat column of `Y`.",
    role_for_wheat="positive",
)
reasoning.wrong(
    "others-left-out",
    "A different method, one-vs-one, leaves out the stories of other topics. In one-vs-rest, each "
    "classifier is trained on every story.",
    role_for_wheat="unused",
)
reasoning.wrong(
    "recall-counts-stories",
    "Every story could get one right topic. But recall counts labels, and some stories have more "
    "than one label.",
    best_recall_with_one_topic=1,
)


# ---- Averaging over topics

averages = Exercise(
    "overall_break_even",
    "The macro-average and the micro-average",
    reference=[reuters.overall_break_even],
    needs=[one_topic],
    hints=[
        "Take one column at a time. You need two numbers for each topic: its break-even point, and "
        "its number of stories.",
        "Both averages are means of the same break-even points. They differ only in the weights.",
    ],
)
OVERALL_CALL = "overall_break_even(truth, scores)"


@averages.fixed("a common, a rare and an absent topic", share=1)
def overall_examples() -> list[Case]:
    truth = np.array([[1, 0, 0], [1, 0, 0], [1, 0, 0], [0, 0, 1]], bool)
    scores = np.array([[3, -1.5, 2.5], [2, -2.5, -2], [1, 0.5, -3], [-1, -3.5, -0.5]])
    cases = [
        Case(OVERALL_CALL, truth=truth[:, k], scores=scores[:, k]) for k in ([0, 2], [0, 1, 2])
    ]
    # More topics than stories, and ties that the earlier story wins.
    truth = np.array([[0, 1, 0, 0], [0, 1, 1, 0], [0, 0, 0, 1]], bool)
    scores = np.array([[1.0, 0.5, 2.0, -1.0], [0.0, 0.5, 2.0, -2.0], [3.0, 0.5, 1.0, -0.5]])
    return [*cases, Case(OVERALL_CALL, truth=truth, scores=scores)]


@averages.random("topics of many sizes", share=2)
def overall_drawn(rng: Generator) -> list[Case]:
    cases = []
    for stories, sizes in ((10, (6, 2)), (14, (1, 8, 3)), (20, (11, 5, 2, 3))):
        truth = np.column_stack([draw_truth(rng, stories, size) for size in sizes])
        scores = (draw_scores(rng, *truth.shape) + 0.705 * truth).round(3)
        cases.append(Case(OVERALL_CALL, truth=truth, scores=scores))
    return cases


def points_and_sizes(truth: np.ndarray, scores: np.ndarray) -> tuple[list[float], list[int]]:
    columns = [(t, s) for t, s in zip(truth.T, scores.T) if t.any()]
    return [topic_break_even(t, s) for t, s in columns], [t.sum() for t, _ in columns]


@averages.mistake(
    "averages-swapped",
    "You return the two averages in the wrong order. The macro-average, which gives each topic the "
    "same weight, comes first.",
)
def micro_first(truth: np.ndarray, scores: np.ndarray) -> tuple[Any, Any]:
    points, sizes = points_and_sizes(truth, scores)
    return np.average(points, weights=sizes), np.mean(points)


@averages.mistake(
    "one-ranking",
    "Your micro-average ranks the scores of all topics in one list. In this task, each topic is "
    "ranked separately, and only the counts are added up.",
)
def one_ranking(truth: np.ndarray, scores: np.ndarray) -> tuple[Any, Any]:
    points, _ = points_and_sizes(truth, scores)
    return np.mean(points), topic_break_even(truth.ravel(), scores.ravel())


@averages.mistake(
    "absent-topic-counted",
    "Your averages include a topic that has no stories. Such a topic has no break-even point: it "
    "would be 0/0. Leave it out of both averages.",
)
def absent_as_zero(truth: np.ndarray, scores: np.ndarray) -> tuple[Any, Any]:
    points, sizes = points_and_sizes(truth, scores)
    return sum(points) / truth.shape[1], np.average(points, weights=sizes)


@averages.mistake("absent-topic-counted")
def absent_as_nan(truth: np.ndarray, scores: np.ndarray) -> tuple[Any, Any]:
    points = [topic_break_even(t, s) for t, s in zip(truth.T, scores.T)]
    return np.mean(points), np.average(points, weights=truth.sum(axis=0))


# ---- From scores to topics

assignment = Exercise(
    "assign_topics",
    "Repair the assignment of topics",
    reference=[reuters.assign_topics],
    hints=[
        "Which of its arguments does the draft never use? How many topics can it give a story?",
        "There is one case in which the draft's choice of topic is right. Keep that choice for "
        "that case.",
    ],
)
ASSIGN_CALL = "assign_topics(scores, topics, threshold)"


@assignment.fixed("several topics, none, and a score on the threshold", share=1)
def assign_examples() -> list[Case]:
    tables = [
        ([[0.4, -1.0, 0.9]], 0.0),
        ([[-0.8, -0.3, -0.6]], 0.0),
        ([[0.0, 1.0, -0.2]], 0.0),
        ([[2.5, 1.25, 3.0], [0.5, 1.5, -4.0]], 2.0),
        ([[-3.0, -2.5, -1.5], [-7.0, -5.0, -6.0]], -2.75),
        ([[-0.25, -0.75, 0.5], [-1.0, -0.5, -0.5]], -0.25),
        ([[-0.5, -0.5, -1.0], [0.4999999, 0.75, 0.0]], 0.5),
    ]
    topics = ["wheat", "acq", "grain"]
    return [Case(ASSIGN_CALL, scores=np.array(s), topics=topics, threshold=t) for s, t in tables]


@assignment.random("random scores and thresholds", share=2)
def assign_drawn(rng: Generator) -> list[Case]:
    cases = []
    for threshold in (-0.405, 0.605):
        scores = draw_scores(rng, 6, 4)
        scores[0], scores[1] = abs(scores[0]) + 1, -abs(scores[1]) - 1  # every topic, and none
        scores, topics = rng.permutation(scores).round(2), rng.permutation(TOPICS)[:4].tolist()
        cases.append(Case(ASSIGN_CALL, scores=scores, topics=topics, threshold=threshold))
    return cases


@assignment.mistake(
    "as-given",
    "Each story still gets only the topic with the highest score. A story should get every topic "
    "whose score reaches the threshold.",
)
def best_only(scores: np.ndarray, topics: list[str], threshold: float) -> TopicLists:
    return [[topics[row.argmax()]] for row in scores]


@assignment.mistake(
    "no-fallback",
    "A story whose scores are all below the threshold gets no topic. Give it the topic with the "
    "highest score.",
)
def may_be_empty(scores: np.ndarray, topics: list[str], threshold: float) -> TopicLists:
    return [[t for t, s in zip(topics, row) if s >= threshold] for row in scores]


@assignment.mistake(
    "threshold-excluded",
    "You leave out a topic whose score equals the threshold. The task includes it.",
)
def strictly_above(scores: np.ndarray, topics: list[str], threshold: float) -> TopicLists:
    return [[t for t, s in zip(topics, r) if s > threshold] or [topics[r.argmax()]] for r in scores]


@assignment.mistake(
    "threshold-ignored", "You always compare the scores with 0. Compare them with `threshold`."
)
def always_zero(scores: np.ndarray, topics: list[str], threshold: float) -> TopicLists:
    return [[t for t, s in zip(topics, r) if s >= 0] or [topics[r.argmax()]] for r in scores]


# ---- The student's own pipeline

project = Exercise(
    "topic_pipeline",
    "Your own pipeline",
    reference=[reuters.topic_pipeline],
    needs=[against_rest, assignment],
    # The true topics ship with the course, so reading the corpus would be looking them up.
    forbid=["textcat_utils.load_reuters", "textcat_utils.corpora"],
    patience=3,
    hints=[
        "Compare the baseline's precision with its recall. Does it predict too many wrong topics, "
        "or too few topics?",
        "The way that you turn scores into topics matters more than the features. You wrote a "
        "function for that in exercise 8.",
        "Each topic's classifier has many more negative than positive examples. Try a threshold a "
        "little below 0, or `class_weight`. Then try removing stop words.",
    ],
)
TO_LEARN, TO_FILE = 10, 30  # stories drawn for each topic
# Over many draws a sound pipeline scores 0.83 with a standard deviation of 0.02, and the lesson's
# baseline 0.59 with one of 0.03.
TARGETS = (0.50, 0.65, 0.73)
BLIND, SOUND = 0.22, 0.83  # what a Reuters draw gives for every topic, and for a sound pipeline
LONGEST = 5000  # characters of one of the instructor's own texts


def file_stories(pipeline: Any, rows: np.ndarray) -> Any:
    """It gives your pipeline a draw of Reuters stories. The first 100 of `rows` are training
    stories, with their topics among the ten, and the rest are test stories."""
    train_rows, test_rows = np.split(rows, [TO_LEARN * len(TOPICS)])
    train, test = load_reuters("train").iloc[train_rows], load_reuters("test").iloc[test_rows]
    topic_lists = [[topic for topic in story if topic in TOPICS] for story in train["topics"]]
    return pipeline(train["text"].tolist(), topic_lists, test["text"].tolist())


def f1_up_to_target(result: Any, truth: TopicLists, target: float) -> dict[str, Any]:
    """All pipelines that reach the target look alike. One that falls short shows its score."""
    if len(result) != len(truth):
        return {"number of lists of topics": len(result)}
    if any(isinstance(story, str) for story in result):
        return {"each new text gets a list, not a single string": False}
    if not all(isinstance(topic, str) for story in result for topic in story):
        return {"every topic is given by its name": False}
    hits = sum(len(set(given) & set(right)) for given, right in zip(result, truth))
    f1 = 2 * hits / sum(len(set(story)) for story in [*result, *truth])
    return {"micro-averaged F1, or the target if you reach it": min(target, int(1000 * f1) / 1000)}


def micro_f1(result: TopicLists, truth: TopicLists) -> float:
    [score] = f1_up_to_target(result, truth, target=1).values()
    return float(score)


def draw_rows(rng: Generator, topic_lists: TopicLists, per_topic: int) -> list[int]:
    rows: list[int] = []
    for topic in TOPICS[::-1]:  # rarest first, before commoner topics use its stories up
        inside = [row for row, story in enumerate(topic_lists) if topic in story]
        rows += rng.choice(np.setdiff1d(inside, rows), per_topic, replace=False).tolist()
    return rng.permutation(rows).tolist()  # so that a story's place says nothing of its topic


def project_cases(rng: Generator, target: float) -> list[Case]:
    train, test = samples.reuters()["topics"].tolist(), samples.reuters("test")["topics"].tolist()
    train_rows, test_rows = draw_rows(rng, train, TO_LEARN), draw_rows(rng, test, TO_FILE)
    truth = [[topic for topic in test[row] if topic in TOPICS] for row in test_rows]
    case = Case(
        "file_stories(topic_pipeline, rows)",
        file_stories=file_stories,
        rows=np.array(train_rows + test_rows),  # `check` abridges a long array, but not a list
        view=f1_up_to_target,
        facts={"truth": truth, "target": target},
    )
    return [case]


def file_texts(pipeline: Any, texts: list[str], topic_lists: TopicLists, new: list[str]) -> Any:
    """It gives your pipeline a draw of the course's own texts."""
    return pipeline(texts, topic_lists, new)


def own_cases(rng: Generator, corpus: Any, target: float) -> list[Case]:
    """A draw of the instructor's texts, as large as one of Reuters and with as hard a target."""
    corpus = corpus.assign(text=corpus["text"].str[:LONGEST]).drop_duplicates()
    sizes = corpus["label"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    topics = sizes.index[sizes >= 2 * TO_LEARN][: len(TOPICS)].tolist()
    if len(topics) < 2:
        raise ValueError(f"They need two or more labels with {2 * TO_LEARN} texts each.")
    corpus = corpus[corpus["label"].isin(topics)]
    labels = corpus.groupby("text")["label"].agg(sorted).to_dict()
    known: list[str] = []
    new: list[str] = []
    for topic in topics[::-1]:
        inside = sorted({text for text in labels if topic in labels[text]} - {*known, *new})
        drawn = [inside[row] for row in rng.permutation(len(inside))]
        count = min(TO_LEARN * len(TOPICS) // len(topics), len(drawn) // 2)
        known += drawn[:count]
        new += drawn[count:][: TO_FILE * len(TOPICS) // len(topics)]
    known, new = ([part[row] for row in rng.permutation(len(part))] for part in (known, new))
    topic_lists, truth = ([labels[text] for text in part] for part in (known, new))
    sound = micro_f1(reuters.topic_pipeline(known, topic_lists, new), truth)
    blind = max(micro_f1([guess] * len(new), truth) for guess in (topics, topics[:1]))
    if sound - blind < 0.15:
        raise ValueError(
            f"From {len(known)} of them, a sound pipeline scores {sound:.2f} and a blind "
            f"guess {blind:.2f}, so marks would be luck. Use labels that are easier to tell apart."
        )
    share = (target - BLIND) / (SOUND - BLIND)
    case = Case(
        "file_texts(topic_pipeline, texts, topic_lists, new)",
        file_texts=file_texts,
        texts=known,
        topic_lists=topic_lists,
        new=new,
        view=f1_up_to_target,
        facts={"truth": truth, "target": round(blind + share * (sound - blind), 3)},
    )
    return [case]


@project.fixed("the first target", share=1)
def first_target() -> list[Case]:
    return project_cases(np.random.default_rng(0), TARGETS[0])


@project.random("the second target", share=2)
def second_target(rng: Generator, texts: Any = None) -> list[Case]:
    return project_cases(rng, TARGETS[1]) if texts is None else own_cases(rng, texts, TARGETS[1])


@project.random("the third target", share=3)
def third_target(rng: Generator, texts: Any = None) -> list[Case]:
    return project_cases(rng, TARGETS[2]) if texts is None else own_cases(rng, texts, TARGETS[2])


@project.mistake(
    "baseline-unchanged",
    "Your pipeline has the same F1 as the baseline. With so few examples of each topic, the "
    "baseline's scores rarely reach 0, so the baseline gives many stories no topic at all.",
)
def baseline(texts: list[str], topic_lists: TopicLists, new_texts: list[str]) -> Any:
    words, labels = TfidfVectorizer(), MultiLabelBinarizer()
    model = OneVsRestClassifier(LinearSVC(random_state=0))
    model.fit(words.fit_transform(texts), labels.fit_transform(topic_lists))
    return labels.inverse_transform(model.predict(words.transform(new_texts)))


@project.mistake(
    "one-label-per-story",
    "For some stories you return a single string, as an ordinary classifier does. A story can have "
    "several topics, so each story needs a list of names.",
)
def single_label(texts: list[str], topic_lists: TopicLists, new_texts: list[str]) -> Any:
    words, first_topics = TfidfVectorizer(), [story[0] for story in topic_lists]
    model = LinearSVC(random_state=0).fit(words.fit_transform(texts), first_topics)
    return model.predict(words.transform(new_texts))


# ---- Quiz items


@uncertain.quiz(
    "The next story to label",
    question="""
    A linear classifier predicts positive for a score of 0 or more. It gives these scores to the
    stories in a pool.

    | Story | Score | Already labelled |
    |---|---|---|
    {{ rows }}

    You use active learning with uncertainty sampling. Which story should be labelled next?
    """,
    answer="options[most_uncertain(scores, labelled, 1)[0]]",
    working="""
    The classifier is least certain where the score is nearest to 0, on either side. Leave out
    {{ options[labelled[0]] }}, which has a label already. Of the others, the score nearest to 0 is
    {{ nearest = min(np.delete(scores, labelled), key=abs) }}, which belongs to
    {{ options[np.argmin(abs(scores - nearest))] }}.
    """,
    catches=["lowest-scores", "asks-again"],
    wrong={
        "options[int(np.argmax(scores))]": "That story is the most clearly positive, so its label "
        "would teach the classifier little. The most uncertain stories have scores near 0."
    },
)
def quiz_uncertain(rng: Generator) -> dict[str, Any]:
    options = [f"Story {number}" for number in range(1, 6)]
    near = rng.integers([1, 10, 35], [9, 30, 70]) * rng.choice([-1, 1], 3)
    scores = rng.permutation([*near, *rng.integers([-220, 80], [-80, 220])]) / 100
    labelled = [int(abs(scores).argmin())]
    rows = [[number + 1, score, number in labelled] for number, score in enumerate(scores)]
    return {"options": options, "scores": scores, "labelled": labelled, "rows": rows}


@one_topic.quiz(
    "The break-even point",
    question="""
    A classifier ranks 100 stories by their score for one topic, with the highest score at rank 1.
    Only the first {{ accepted }} stories have a score above 0. The stories that really have the
    topic are at these ranks, and at no others:

    {{ ranks }}

    What is the precision-recall break-even point of this ranking, as a number from 0 to 1?
    """,
    answer="topic_break_even(truth, scores)",
    working="""
    The topic has {{ size = len(ranks) }} stories. Precision equals recall when we predict positive
    for exactly that many, whatever their scores are. The first {{ size }} ranks hold
    {{ found = int(np.sum(ranks <= size)) }} of the topic's stories. So the break-even point is
    ${{ found }} / {{ size }} = {{ found / size }}$.
    """,
    catches=["cut-at-zero"],
    wrong={
        "truth[:accepted].mean()": "That is the precision at a threshold of 0. For the break-even "
        "point, predict positive for as many stories as the topic has.",
        "len(ranks) / ranks[-1]": "That is the precision when every story of the topic has been "
        "found. For the break-even point, predict positive for as many stories as the topic has.",
    },
)
def quiz_break_even(rng: Generator) -> dict[str, Any]:
    size, accepted = rng.integers(7, 15), rng.integers(3, 6)
    found = rng.integers(3, size)
    early = rng.choice(range(1, size + 1), found, replace=False)
    late = rng.choice(range(size + 1, 40), size - found, replace=False)
    ranks, every_rank = np.sort([*early, *late]), np.arange(1, 101)
    values = {"ranks": ranks, "accepted": accepted, "truth": np.isin(every_rank, ranks)}
    return values | {"scores": accepted + 0.5 - every_rank}
