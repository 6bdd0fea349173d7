"""Exercises of lesson 09: the Reuters project."""

import re
import string
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from autograde.authoring import Case, Exercise, Question, Slips, samples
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


@rule.family(
    {
        "substring-match": "",
        "split-on-spaces": "",
        "digits-in-words": "You miss words that touch a digit, an underscore or an accented "
        "letter. This happens with a pattern that accepts more than the letters a to z, or that "
        "looks for word boundaries. Use the task's pattern to find the words.",
        "punctuation-deleted": "You miss words that are joined by a hyphen or an apostrophe. This "
        "happens if you delete the punctuation, which joins the letters on both sides. Here every "
        "character that is not a letter separates two words.",
    },
    {"case-kept": ""},
    {
        "veto-needs-all": "",
        "veto-ignored": "You accept texts that have a word of `none_of`. One such word is enough "
        "to reject a text, even if it also has a word of `any_of`.",
        "wanted-needs-all": "You accept a text only if it has every word of `any_of`. One of "
        "those words is enough.",
        "either-condition": "You accept a text that meets only one of the two conditions. It must "
        "have a word of `any_of`, and it must also have no word of `none_of`.",
        "first-word-decides": "You accept a text in which a word of `none_of` comes after a word "
        "of `any_of`. This happens if you stop reading at the first match. Look at the whole text "
        "before you decide.",
        "last-word-decides": "You accept a text in which a word of `any_of` comes after a word of "
        "`none_of`. This happens if each match overwrites the earlier decision. A word of "
        "`none_of` rejects the text, wherever it is.",
        "empty-list-matches": "You treat an empty list as if it matched every text. This happens "
        "if you join the words into a pattern, because an empty pattern always matches. No text "
        "has a word of an empty list.",
        "empty-list-accepts": "You accept texts when `any_of` is empty. A text needs at least one "
        "word of `any_of`, so no text matches then.",
    },
)
def rule_slips(slips: Slips, texts: list[str], any_of: list[str], none_of: list[str]) -> list[bool]:
    def matches(text: str) -> bool:
        bare = text.translate(str.maketrans("", "", string.punctuation))
        ways = {
            "substring-match": text,
            "split-on-spaces": text.split(),
            "digits-in-words": re.findall(r"\w+", text),
            "punctuation-deleted": bare.split(),
        }
        words = slips.pick(ways, re.findall("[a-z]+", text))
        wanted, vetoes = [w in words for w in any_of], [w in words for w in none_of]
        listed = sorted((w for w in any_of + none_of if w in words), key=words.index)
        decisions = {
            "veto-needs-all": any(wanted) and not (vetoes and all(vetoes)),
            "veto-ignored": any(wanted),
            "wanted-needs-all": all(wanted) and not any(vetoes),
            "either-condition": any(wanted) or not any(vetoes),
            "first-word-decides": bool(listed) and listed[0] not in none_of,
            "last-word-decides": bool(listed) and listed[-1] not in none_of,
            "empty-list-matches": any(wanted or [True]) and not any(vetoes or [True]),
            "empty-list-accepts": any(wanted or [True]) and not any(vetoes),
        }
        return slips.pick(decisions, any(wanted) and not any(vetoes))

    return [matches(text if "case-kept" in slips else text.lower()) for text in texts]


@rule.property(
    "Your list does not have one entry for each text. Add exactly one True or False for each "
    "text, after you have looked at all its words."
)
def one_for_each_text(result: Any, texts: list[str]) -> bool:
    return not isinstance(result, list) or len(result) == len(texts)


@rule.property(
    "You give True for a text that has no word of `any_of`. Check that you decide each text "
    "separately, and keep nothing from the text before it."
)
def needs_a_wanted_word(result: Any, texts: list[str], any_of: list[str]) -> bool:
    accepted = [text.lower() for text, given in zip(texts, result) if given is True]
    return all(any(word in text for word in any_of) for text in accepted)


@rule.property(
    "You give True for a text that has a word of `none_of`. One such word rejects the text, "
    "wherever it is in the text or in the list."
)
def obeys_the_veto(result: Any, texts: list[str], none_of: list[str]) -> bool:
    accepted = [text.lower() for text, given in zip(texts, result) if given is True]
    return not set(" ".join(accepted).split()) & set(none_of)


@rule.property(
    "You give False for a text that has a word of `any_of`, although `none_of` is empty. Check "
    "how you find the words of a text, and that a later word cannot undo an earlier match."
)
def finds_a_plain_word(
    result: Any, texts: list[str], any_of: list[str], none_of: list[str]
) -> bool:
    rejected = [text.lower() for text, given in zip(texts, result) if given is False]
    return bool(none_of) or not set(" ".join(rejected).split()) & set(any_of)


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


@uncertain.family(
    {
        "lowest-scores": "",
        "highest-scores": "You choose the highest scores, but those stories are the most clearly "
        "positive. The most uncertain stories have scores near 0.",
        "farthest-from-zero": "You choose the scores that are farthest from 0, where the "
        "classifier is most certain. Choose those that are nearest to 0.",
        "nearest-one-half": "You choose the scores that are nearest to 0.5, which would suit "
        "probabilities. For these scores, the decision boundary is at 0.",
    },
    {
        "asks-again": "",
        "filtered-too-late": "",
        "positions-shifted": "",
        "labelled-fill-up": "When fewer than `count` stories are unlabelled, you add labelled "
        "stories to your list. This happens if you give them a very large distance and do not "
        "remove them. Return only unlabelled stories, even if the list is then shorter.",
    },
    {
        "scores-not-positions": "You return the scores of the chosen stories. The task asks for "
        "their positions in the pool."
    },
)
def uncertain_slips(slips: Slips, scores: np.ndarray, labelled: list[int], count: int) -> Any:
    keys = {
        "lowest-scores": scores,
        "highest-scores": -scores,
        "farthest-from-zero": -abs(scores),
        "nearest-one-half": abs(scores - 0.5),
    }
    key = slips.pick(keys, abs(scores))
    ranked = np.argsort(key, kind="stable").tolist()
    free = [i for i in ranked if i not in labelled]
    choices = {
        "asks-again": ranked,
        "filtered-too-late": [i for i in ranked[:count] if i not in labelled],
        "positions-shifted": np.argsort(np.delete(key, labelled), kind="stable").tolist(),
        "labelled-fill-up": free + sorted(labelled),
    }
    chosen = slips.pick(choices, free)[:count]
    return scores[chosen] if "scores-not-positions" in slips else chosen


@uncertain.property(
    "Your list has the same position twice. This happens if you look up a score with `index`, "
    "which always finds the first of several equal scores. Sort the positions, and not the scores."
)
def no_position_twice(result: Any) -> bool:
    positions = [item for item in result if isinstance(item, int)]
    return len(set(positions)) == len(positions)


@uncertain.property(
    "Your list has a position that is in `labelled`. Leave those stories out, even if fewer than "
    "`count` remain, and give positions in the whole pool."
)
def none_labelled(result: Any, labelled: list[int]) -> bool:
    return not any(isinstance(item, int) and item in labelled for item in result)


@uncertain.property(
    "Your list has the wrong length. It should have `count` positions, or all the unlabelled "
    "positions if there are fewer than `count`."
)
def as_many_as_asked(result: Any, scores: np.ndarray, labelled: list[int], count: int) -> bool:
    return np.ndim(result) != 1 or len(result) == min(count, len(scores) - len(labelled))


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


@one_topic.mistake(
    "precision-at-zero",
    "Your result is the precision of the stories that score 0 or more. The break-even point does "
    "not use that threshold. It predicts positive for as many stories as the topic has.",
)
def precision_at_zero(truth: np.ndarray, scores: np.ndarray) -> float:
    return truth[scores >= 0].sum() / max(np.sum(scores >= 0), 1)


@one_topic.family(
    {
        "ranked-upwards": "",
        "ranked-by-size": "You rank the stories by the absolute values of their scores. Keep the "
        "signs: a very negative score belongs at the end of the ranking.",
        "not-ranked": "You take the first stories of the array, whatever their scores are. First "
        "put the stories in order of score, and keep each label with its score.",
    },
    {
        "ties-reversed": "",
        "ties-to-the-topic": "Among equal scores, you put the topic's stories first. This happens "
        "if you sort pairs of a score and a label, because the label then breaks the tie. Sort by "
        "the score alone, with the earlier story first.",
        "ties-against-the-topic": "Among equal scores, you put the topic's stories last. This "
        "happens if you sort pairs of a score and a label, because the label then breaks the tie. "
        "Sort by the score alone, with the earlier story first.",
    },
    {
        "hits-not-divided": "You return the number of true positives. Divide it by the number of "
        "stories in the topic.",
        "hits-over-everyone": "You divide the true positives by the number of all the stories. "
        "Divide by the number of stories in the topic.",
        "one-story-too-many": "You count the true positives among one story too many. Predict "
        "positive for exactly as many stories as the topic has.",
        "one-story-too-few": "You count the true positives among one story too few. Predict "
        "positive for exactly as many stories as the topic has.",
        "accuracy-at-the-cut": "Your result is the accuracy, which also counts the true "
        "negatives. The break-even point counts only the true positives.",
    },
)
def break_even_slips(slips: Slips, truth: np.ndarray, scores: np.ndarray) -> float:
    places, size = np.arange(len(truth)), truth.sum()
    keys = {"ranked-upwards": scores, "ranked-by-size": -abs(scores), "not-ranked": places}
    ties = {"ties-reversed": -places, "ties-to-the-topic": ~truth, "ties-against-the-topic": truth}
    ranked = truth[np.lexsort((slips.pick(ties, places), slips.pick(keys, -scores)))]
    if "accuracy-at-the-cut" in slips:
        return float(np.mean(ranked == (places < size)))
    taken = size + slips.pick({"one-story-too-many": 1, "one-story-too-few": -1}, 0)
    divisor = slips.pick({"hits-not-divided": 1, "hits-over-everyone": len(truth)}, size)
    return ranked[:taken].sum() / divisor


@one_topic.property(
    "Your result is not a whole number of stories divided by the number of stories in the topic. "
    "Predict positive for exactly as many stories as the topic has, and count the true positives "
    "among them. You need no search over thresholds."
)
def a_share_of_the_topic(result: Any, truth: np.ndarray) -> bool:
    return abs(result - round(result * truth.sum()) / truth.sum()) < 0.0051  # it may be rounded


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


@curve.mistake(
    "constant-scores-misshapen",
    "Your function stops with an `IndexError` when the first `n` rows all have the same class. "
    "This happens if your scores for that case do not have one entry for each validation story: "
    "for example, if you make `n` scores, or a single number.",
)
def as_long_as_the_sample(
    learner: Any, measure: Any, X: Any, y: Any, X_dev: Any, y_dev: Any, sizes: list[int]
) -> list[Any]:
    return [
        measure(y_dev, learner(X[:n], y[:n], X_dev) if len(set(y[:n])) > 1 else np.ones(n))
        for n in sizes
    ]


@curve.mistake("constant-scores-misshapen")
def one_number(
    learner: Any, measure: Any, X: Any, y: Any, X_dev: Any, y_dev: Any, sizes: list[int]
) -> list[Any]:
    return [
        measure(y_dev, learner(X[:n], y[:n], X_dev) if len(set(y[:n])) > 1 else 1.0) for n in sizes
    ]


@curve.family(
    {
        "measured-on-training": "",
        "development-set-cut": "",
        "size-ignored": "You train on all the rows, whatever the size. Train on only the first "
        "`n` rows of `X` and `y`.",
        "last-rows": "You train on the last `n` rows. The task asks for the first `n` rows.",
    },
    {
        "one-class-skipped": "You leave out the sizes for which the first `n` rows all have the "
        "same class. Every size needs a point, and the task says which scores to use in this case.",
        "one-class-label-as-score": "When the first `n` labels are all False, you use a score of "
        "0. The task asks for -1.0.",
        "one-class-always-negative": "When the first `n` labels are all True, you use a score of "
        "-1.0. The task asks for 1.0 in that case.",
        "one-class-always-positive": "When the first `n` labels are all False, you use a score of "
        "1.0. The task asks for -1.0 in that case.",
    },
    {
        "predictions-measured": "You give `measure` predictions of True and False, or of 1 and 0. "
        "Give it the learner's scores, unchanged.",
        "signs-measured": "You give `measure` only the signs of the scores. Give it the learner's "
        "scores, unchanged.",
    },
)
def curve_slips(
    slips: Slips, learner: Any, measure: Any, X: Any, y: Any, X_dev: Any, y_dev: Any, sizes: Any
) -> list[Any]:
    points = []
    for n in sizes:
        rows = slips.pick({"size-ignored": slice(None), "last-rows": slice(-n, None)}, slice(n))
        sets = {
            "measured-on-training": (X[rows], y[rows]),
            "development-set-cut": (X_dev[:n], y_dev[:n]),
        }
        X_new, truth = slips.pick(sets, (X_dev, y_dev))
        scores = scores_from(learner, X[rows], y[rows], X_new)
        if len(set(y[rows])) == 1:
            if "one-class-skipped" in slips:
                continue
            constants = {
                "one-class-label-as-score": np.maximum(scores, 0),
                "one-class-always-negative": -abs(scores),
                "one-class-always-positive": abs(scores),
            }
            scores = slips.pick(constants, scores)
        else:
            forms = {"predictions-measured": scores >= 0, "signs-measured": np.sign(scores)}
            scores = slips.pick(forms, scores)
        points.append(measure(truth, scores))
    return points


@curve.property(
    "Your list does not have one point for each entry of `sizes`. Add one result of `measure` for "
    "each size, also when a size is repeated or its rows all have the same class."
)
def a_point_for_each_size(result: Any, sizes: list[int]) -> bool:
    return not isinstance(result, list) or len(result) == len(sizes)


@curve.property(
    "For a size whose first `n` rows all have the same class, your point is not what `measure` "
    "gives for a score of 1.0 or -1.0 on the whole validation set. Check that you take the first "
    "`n` rows without shuffling, that you use every validation story, and that you list the "
    "results of `measure` unchanged, in the order of `sizes`."
)
def constant_for_one_class(result: Any, measure: Any, y: Any, y_dev: Any, sizes: list[int]) -> bool:
    if not isinstance(result, list):
        return True
    allowed = [measure(y_dev, np.full(len(y_dev), score)) for score in (1.0, -1.0)]
    allowed += [list(point) for point in allowed]
    return all(point in allowed for point, n in zip(result, sizes) if len(set(y[:n])) == 1)


@curve.property(
    "You give two different points for the same size. This happens if you shuffle the rows, or if "
    "one pass of your loop changes the data for the next. Always train on the first `n` rows of "
    "`X` and `y`, as they were given."
)
def same_size_same_point(result: Any, sizes: list[int]) -> bool:
    if not isinstance(result, list):
        return True
    return all(point == result[sizes.index(n)] for point, n in zip(result, sizes))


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
    "Your entries are numbers, and the task asks for True and False. A boolean column can be used "
    "as a mask to select a topic's stories. A column of 1 and 0 cannot.",
    replaces="topic_matrix",
)
def ones_and_zeros(topic_lists: TopicLists, topics: list[str]) -> np.ndarray:
    return np.array([[int(topic in story) for topic in topics] for story in topic_lists])


@against_rest.family(
    {
        "first-topic-only": "",
        "last-topic-only": "You mark only the last topic of each story. This happens if each "
        "topic replaces the story's whole row. A story is a positive example of every topic that "
        "it has.",
        "topic-inside-a-name": "You find a topic inside a longer name, as 'oil' is inside "
        "'oilseed'. Compare whole names.",
        "rows-shared": "Every row of your matrix has the topics of all the stories. This happens "
        "if all the rows are the same list, as when you repeat a list with `*`. Make a new row "
        "for each story.",
    },
    {"columns-sorted": ""},
    {"numbers-for-booleans": ""},
    {
        "matrix-row-per-topic": "Your matrix has a row per topic. It needs a row per story and a "
        "column per topic."
    },
    replaces="topic_matrix",
)
def matrix_slips(slips: Slips, topic_lists: TopicLists, topics: list[str]) -> np.ndarray:
    columns = sorted(topics) if "columns-sorted" in slips else topics
    rows = []
    for story in topic_lists:
        ways = {
            "first-topic-only": story[:1],
            "last-topic-only": [name for name in story if name in topics][-1:],
            "topic-inside-a-name": " ".join(story),
            "rows-shared": [name for each in topic_lists for name in each],
        }
        rows.append([topic in slips.pick(ways, story) for topic in columns])
    matrix = np.array(rows, int if "numbers-for-booleans" in slips else bool)
    return matrix.T if "matrix-row-per-topic" in slips else matrix


@against_rest.family(
    {"training-stories-scored": ""},
    {
        "row-per-topic": "",
        "reshaped-not-transposed": "Your scores have the right shape, but they are in the wrong "
        "places. This happens if you use `reshape` on a list with a row per topic: `reshape` "
        "keeps the order of the numbers. Each topic's scores must become one column.",
        "one-topic-everywhere": "Every column holds the scores of the last topic. Train on each "
        "column of `Y` in turn, and store those scores in that column only.",
    },
    {
        "predictions-for-scores": "You return predictions of True and False, or of 1 and 0. "
        "Return the learner's scores, unchanged.",
        "signs-for-scores": "You return only the signs of the scores. Return the learner's "
        "scores, unchanged.",
        "scores-cut-to-integers": "Your scores have been cut to whole numbers. This happens if "
        "you store them in an array of integers. Use an array of floats.",
        "scores-stored-as-booleans": "Every score that is not 0 has become True. This happens if "
        "you store the scores in a boolean array, such as one made from `Y`. Use an array of "
        "floats.",
    },
    replaces="one_vs_rest_scores",
)
def scores_slips(slips: Slips, learner: Any, X: Any, Y: np.ndarray, X_new: Any) -> np.ndarray:
    scored = X if "training-stories-scored" in slips else X_new
    by_topic = np.array([learner(X, y, scored) for y in Y.T])
    layouts = {
        "row-per-topic": by_topic,
        "reshaped-not-transposed": by_topic.reshape(by_topic.T.shape),
        "one-topic-everywhere": by_topic[[-1] * len(by_topic)].T,
    }
    scores = slips.pick(layouts, by_topic.T)
    forms = {
        "predictions-for-scores": scores >= 0,
        "signs-for-scores": np.sign(scores),
        "scores-cut-to-integers": scores.astype(int),
        "scores-stored-as-booleans": scores.astype(bool),
    }
    return slips.pick(forms, scores)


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


@averages.mistake(
    "absent-topic-divides",
    "Your function divides by 0 when a topic has no stories. Such a topic has no break-even "
    "point. Skip it, and do not count it when you divide by the number of topics.",
)
def absent_raises(truth: np.ndarray, scores: np.ndarray) -> tuple[Any, Any]:
    sizes = truth.sum(axis=0).tolist()
    hits = [
        int(t[np.argsort(-s, kind="stable")[:size]].sum())
        for t, s, size in zip(truth.T, scores.T, sizes)
    ]
    return np.mean([found / size for found, size in zip(hits, sizes)]), sum(hits) / sum(sizes)


@averages.family(
    {
        "absent-topic-counted": "",
        "absent-topic-perfect": "You give a break-even point of 1 to a topic that has no stories. "
        "Such a topic has no break-even point, so leave it out of both averages.",
        "macro-summed": "Your macro-average is the sum of the break-even points. Divide it by the "
        "number of topics that have stories.",
    },
    {
        "one-ranking": "",
        "micro-over-stories": "Your micro-average divides by the number of stories. A story can "
        "have several topics, so divide by the total number of labels, which is the sum of the "
        "topics' sizes.",
        "micro-over-entries": "Your micro-average divides by the number of entries of `truth`. "
        "Divide by the number of entries that are True.",
        "micro-unweighted": "Your micro-average gives every topic the same weight, like the "
        "macro-average. Weight each topic by its number of stories.",
        "micro-of-points": "Your micro-average adds up the break-even points, and divides by the "
        "number of labels. Add up the true positives instead: a topic's break-even point times "
        "its size.",
    },
    {"averages-swapped": ""},
    {
        "ties-reversed": "Among equal scores, you put the later story first. This happens when "
        "you reverse a sorted order. Rank each topic as in `topic_break_even`."
    },
)
def overall_slips(slips: Slips, truth: np.ndarray, scores: np.ndarray) -> tuple[Any, Any]:
    if "ties-reversed" in slips:
        truth, scores = truth[::-1], scores[::-1]
    points, sizes = points_and_sizes(truth, scores)
    kept, hits = truth.any(axis=0), np.dot(points, sizes)
    macros = {
        "absent-topic-counted": sum(points) / truth.shape[1],
        "absent-topic-perfect": (sum(points) + np.sum(~kept)) / truth.shape[1],
        "macro-summed": sum(points),
    }
    micros = {
        "one-ranking": topic_break_even(truth[:, kept].ravel(), scores[:, kept].ravel()),
        "micro-over-stories": hits / len(truth),
        "micro-over-entries": hits / truth.size,
        "micro-unweighted": np.mean(points),
        "micro-of-points": sum(points) / sum(sizes),
    }
    macro, micro = slips.pick(macros, np.mean(points)), slips.pick(micros, hits / sum(sizes))
    return (micro, macro) if "averages-swapped" in slips else (macro, micro)


@averages.property(
    "Your second number is not a whole number of true positives divided by the number of labels "
    "in `truth`. For the micro-average, rank each topic (each column) separately. Then add up the "
    "true positives, and divide by the sum of the topics' sizes."
)
def a_share_of_the_labels(result: Any, truth: np.ndarray) -> bool:
    _, micro = result
    return abs(micro - round(micro * truth.sum()) / truth.sum()) < 0.0051  # it may be rounded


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


@assignment.family(
    {"threshold-excluded": "", "threshold-ignored": ""},
    {
        "no-fallback": "",
        "fallback-lowest": "When no score reaches the threshold, you choose the topic with the "
        "lowest score. Choose the one with the highest score.",
        "fallback-later-tie": "When no score reaches the threshold and the highest scores are "
        "equal, you choose the later topic. Choose the one that comes first in `topics`.",
        "fallback-from-zero": "When no score reaches the threshold and all of them are negative, "
        "you choose the first topic. This happens if your search for the highest score starts "
        "from 0.",
        "fallback-not-a-list": "When no score reaches the threshold, you give the story a single "
        "string. Every story needs a list, even if it has only one topic.",
    },
    {
        "ordered-by-score": "You list a story's topics by score, with the highest first. The task "
        "asks for the order of `topics`.",
        "ordered-by-name": "You list a story's topics in alphabetical order. The task asks for "
        "the order of `topics`.",
        "columns-for-names": "You return column numbers. The task asks for the names, which are "
        "in `topics`.",
    },
)
def assign_slips(slips: Slips, scores: np.ndarray, topics: list[str], threshold: float) -> Any:
    limits = {"threshold-excluded": np.nextafter(threshold, np.inf), "threshold-ignored": 0}
    names = list(range(len(topics))) if "columns-for-names" in slips else topics
    assigned = []
    for row in scores:
        orders = {"ordered-by-score": -row, "ordered-by-name": topics}
        order = np.argsort(slips.pick(orders, range(len(row))), kind="stable")
        reached = [names[k] for k in order if row[k] >= slips.pick(limits, threshold)]
        fallbacks = {
            "no-fallback": [],
            "fallback-lowest": [names[row.argmin()]],
            "fallback-later-tie": [names[-1 - row[::-1].argmax()]],
            "fallback-from-zero": [names[row.clip(0).argmax()]],
            "fallback-not-a-list": names[row.argmax()],
        }
        assigned.append(reached or slips.pick(fallbacks, [names[row.argmax()]]))
    return assigned


@assignment.property(
    "Your result does not have one list for each story. Each row of `scores` is a story, and "
    "needs its own list of topics."
)
def a_list_for_each_story(result: Any, scores: np.ndarray) -> bool:
    return len(result) == len(scores) and all(isinstance(story, list) for story in result)


@assignment.property(
    "Your lists hold something other than names from `topics`, such as scores, True and False, or "
    "the letters of a name. Each story needs a list of whole names."
)
def only_names(result: Any, topics: list[str]) -> bool:
    return all(topic in topics for story in result for topic in story)


@assignment.property(
    "You give a story too few topics. It should get every topic whose score reaches the "
    "threshold, however many there are, or its best topic if there is none."
)
def enough_topics(result: Any, scores: np.ndarray, threshold: float) -> bool:
    return all(len(s) >= max(np.sum(row >= threshold), 1) for s, row in zip(result, scores))


@assignment.property(
    "You give a story too many topics. Start a new list for each story, and add its best topic "
    "only if no score reaches the threshold."
)
def no_spare_topics(result: Any, scores: np.ndarray, threshold: float) -> bool:
    return all(len(s) <= max(np.sum(row >= threshold), 1) for s, row in zip(result, scores))


@assignment.property(
    "A story's topics are not in the order of `topics`. This happens if you sort them, or keep "
    "them in a set."
)
def in_the_given_order(result: Any, topics: list[str]) -> bool:
    return all(story == sorted(story, key=topics.index) for story in result)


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


@project.mistake(
    "numbers-for-names",
    "Your lists hold something other than names of topics. This happens if you return a matrix of "
    "predictions or scores, or column numbers. For each new text, return a list of the names of "
    "its topics.",
)
def indicator_matrix(texts: list[str], topic_lists: TopicLists, new_texts: list[str]) -> Any:
    words, labels = TfidfVectorizer(), MultiLabelBinarizer()
    model = OneVsRestClassifier(LinearSVC(random_state=0))
    model.fit(words.fit_transform(texts), labels.fit_transform(topic_lists))
    return model.predict(words.transform(new_texts))


@project.mistake(
    "training-texts-filed",
    "You return as many lists as there are training texts. Train on `texts`, and return one list "
    "of topics for each text of `new_texts`.",
)
def for_the_training_texts(texts: list[str], topic_lists: TopicLists, new_texts: list[str]) -> Any:
    return topic_lists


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
