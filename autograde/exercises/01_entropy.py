"""Exercises of lesson 01: entropy and information gain."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from autograde.authoring import Case, Exercise, Question, Slips, samples
from autograde.reference import information
from autograde.reference.information import (
    Column,
    class_distribution,
    entropy,
    expected_entropy,
    information_gain,
)

LIBRARY = [
    "scipy.stats.entropy",
    "scipy.special.entr",
    "sklearn.metrics",
    "sklearn.feature_selection",
]
TOPIC_WORDS = {"grain": "wheat", "crude": "oil", "earn": "net", "trade": "trade", "acq": "shares"}

NATS = (
    "You used the natural logarithm, which measures in nats, as many books do. This task asks for "
    "bits, which need the logarithm to base 2."
)
BASES = {
    "natural-log": NATS,
    "log-base-ten": "You use logarithms to base 10, which measure in another unit. Bits need base "
    "2.",
    "base-of-classes": "You take logarithms to the base of the number of classes, as some books do "
    "so that entropy is at most 1. Bits need base 2, however many classes there are.",
}
GINI = {
    "gini-for-entropy": "You measure Gini impurity, as many tree learners do. This task uses "
    "entropy."
}


def loan_columns() -> tuple[dict[str, Any], list[str]]:
    columns: dict[str, Any] = samples.loans().to_dict("list")
    return columns, columns.pop("approved")


def draw_column(rng: Generator, symbols: str, size: int) -> list[str]:
    """Uneven shares, since equal groups hide a missing weight."""
    return rng.choice(list(symbols), size, p=rng.dirichlet([3] * len(symbols))).tolist()


def add_split_cases(exercise: Exercise, call: str) -> None:
    """The groups shared by every exercise that takes an attribute's values and the labels."""

    @exercise.fixed("the loan applications", share=1)
    def loans() -> list[Case]:
        columns, labels = loan_columns()
        return [Case(call, values=values, labels=labels) for values in columns.values()]

    @exercise.fixed("perfect, useless and uneven splits", share=1)
    def edges() -> list[Case]:
        splits = [
            ("aab", "XYY"),
            ("aabb", "XXYY"),
            ("aabb", "XYXY"),
            ("aaa", "XXY"),
            ("abc", "XXY"),
        ]
        splits += [("aaaab", "XXYZZ"), ("aaab", "XYZX")]
        splits += [] if "ratio" in call else [("abb", "XXX"), ("a", "X")]
        # A tiny gain, and a tiny split information.
        splits += [("aaaaabbbbbbbb", "XXYYYXXXYYYYY"), ("a" * 24 + "b", "XY" * 12 + "X")]
        return [
            *(Case(call, values=list(values), labels=list(labels)) for values, labels in splits),
            # With twelve classes, the gain is above 1 bit, and more than 2 bits remain.
            Case(call, values=[0] * 6 + [1] * 5 + [10] * 5, labels=[*range(1, 13), 1, 2, 3, 4]),
        ]

    @exercise.random("random splits with several classes", share=2)
    def drawn(rng: Generator) -> list[Case]:
        shapes = [("ab", "XY", 7), ("abc", "XYZ", 12), ("ab", "WXYZ", 20), ("abcde", "XYZ", 40)]
        return [
            Case(call, values=draw_column(rng, values, size), labels=draw_column(rng, labels, size))
            for values, labels, size in shapes
        ]

    @exercise.random("words of Reuters stories", share=1)
    def real_text(rng: Generator) -> list[Case]:
        cases = []
        for topic in rng.choice(list(TOPIC_WORDS), 2, replace=False):
            texts, labels = samples.stories(rng, topic, inside=15, outside=25)
            values = [TOPIC_WORDS[topic] in samples.words(text) for text in texts]
            cases.append(Case(call, values=values, labels=labels))
        return cases


def groups_of(values: Column, labels: Column) -> list[list[Any]]:
    return [[y for v, y in zip(values, labels) if v == value] for value in dict.fromkeys(values)]


def impurity(slips: Slips, shares: Any, classes: int) -> float:
    """Entropy, or what one of BASES or GINI makes of it."""
    if "gini-for-entropy" in slips:
        return 1 - sum(p * p for p in shares)
    bases = {"natural-log": math.e, "log-base-ten": 10, "base-of-classes": max(classes, 2)}
    base = slips.pick(bases, 2)
    return -sum(p * math.log(p, base) for p in shares if p > 0)


def impurity_after(slips: Slips, values: Column, labels: Column) -> float:
    groups = groups_of(values, labels)
    weights = [len(group) / len(labels) for group in groups]
    if slips & {"children-unweighted", "children-summed"}:
        weights = [1 if "children-summed" in slips else 1 / len(groups)] * len(groups)
    shares = ([n / len(group) for n in Counter(group).values()] for group in groups)
    return sum(w * impurity(slips, p, len(set(labels))) for w, p in zip(weights, shares))


def entropy_of(labels: Column) -> float:
    return entropy(list(class_distribution(labels).values()))


# ---- The class distribution

distribution = Exercise(
    "class_distribution",
    "The class distribution",
    reference=[class_distribution],
    hints=[
        "First count how often each label occurs. `collections.Counter` does that in one call.",
        "A proportion is a count divided by the length of the list. The proportions sum to 1.",
    ],
)


@distribution.fixed("the loans, and a single class", share=1)
def distribution_examples() -> list[Case]:
    lists = [["Yes", "No", "Yes", "Yes"], loan_columns()[1], ["No", "No", "No"]]
    return [
        *(Case("class_distribution(labels)", labels=labels) for labels in lists),
        Case("class_distribution([common] * 200 + [rare])", common="palm-oil", rare="oil"),
    ]


@distribution.random("several classes", share=1)
def distribution_drawn(rng: Generator) -> list[Case]:
    topics = samples.reuters()["topics"].sample(30, random_state=rng)
    lists = [draw_column(rng, "XYZ", 9), rng.integers(4, size=11).tolist(), [t[0] for t in topics]]
    return [Case("class_distribution(labels)", labels=labels) for labels in lists]


@distribution.mistake(
    "counts-not-shares",
    "These are counts. A distribution holds proportions, which add up to 1.",
)
def raw_counts(labels: Column) -> dict[Any, int]:
    return dict(Counter(labels))


@distribution.mistake(
    "divided-by-classes",
    "You divided by the number of different classes. Divide by the number of examples.",
)
def divided_by_classes(labels: Column) -> dict[Any, float]:
    counts = Counter(labels)
    return {label: count / len(counts) for label, count in counts.items()}


@distribution.mistake("percentages", "These are percentages. Proportions are between 0 and 1.")
def percentages(labels: Column) -> dict[Any, float]:
    return {label: 100 * count / len(labels) for label, count in Counter(labels).items()}


# ---- Entropy

bits = Exercise(
    "entropy",
    "Entropy in bits",
    reference=[entropy],
    forbid=LIBRARY,
    hints=[
        "Each class contributes its probability times its information content. Add these up.",
        "`np.log2` is the logarithm to base 2. The log of a probability is never positive, and "
        "entropy is never negative.",
        "A class with probability 0 contributes nothing. Leave it out before you take any log.",
    ],
)


@bits.fixed("two classes", share=1)
def entropy_examples() -> list[Case]:
    return [Case("entropy(p)", p=p) for p in ([0.5, 0.5], [0.2, 0.8], [0.6, 0.4], [0.9999, 0.0001])]


@bits.fixed("classes with probability 0", share=1)
def entropy_zeros() -> list[Case]:
    lists = [[1.0, 0.0], [0.0, 1.0], [0.25, 0.0, 0.75], [1.0]]
    lists += [[0.08, 0.57, 0.35, 0.0]]  # as floats, these don't add up to exactly 1
    return [Case("entropy(p)", p=p) for p in lists]


@bits.random("many classes", share=2)
def entropy_drawn(rng: Generator) -> list[Case]:
    counts = [rng.multinomial(100 - k, rng.dirichlet([1] * k)) + 1 for k in (2, 3, 4, 6, 20)]
    return [Case("entropy(p)", p=(count / 100).tolist()) for count in counts]


@bits.mistake(
    "natural-log",
    NATS,
)
def in_nats(probabilities: Sequence[float]) -> float:
    return -sum(p * np.log(p) for p in probabilities if p > 0)


@bits.mistake(
    "lost-sign",
    "The minus sign is missing. The log of a probability is negative, and entropy is not.",
)
def negative(probabilities: Sequence[float]) -> float:
    return sum(p * np.log2(p) for p in probabilities if p > 0)


@bits.mistake(
    "zero-log-zero",
    "A probability of 0 reaches the logarithm. By convention 0 log 0 is 0: a class that never "
    "occurs adds no uncertainty, so leave it out of the sum.",
)
def nan_at_zero(probabilities: Sequence[float]) -> float:
    return -sum(p * np.log2(p) for p in probabilities)


@bits.mistake("zero-log-zero")
def error_at_zero(probabilities: Sequence[float]) -> float:
    return -sum(p * math.log2(p) for p in probabilities)


@bits.mistake("zero-log-zero")
def one_over_zero(probabilities: Sequence[float]) -> float:
    return sum(p * math.log2(1 / p) for p in probabilities)


@bits.mistake(
    "two-classes-assumed",
    "Your formula covers two classes only. Entropy sums over every class, however many there are.",
)
def first_and_rest(probabilities: Sequence[float]) -> float:
    return -sum(p * np.log2(p) for p in (probabilities[0], 1 - probabilities[0]) if p > 0)


@bits.mistake("two-classes-assumed")
def first_two(probabilities: Sequence[float]) -> float:
    return -sum(p * np.log2(p) for p in probabilities[:2] if p > 0)


@bits.mistake(
    "unweighted-surprise",
    "You add up the information contents without weights. Multiply each by its probability: a "
    "rare class gives many bits, but it rarely occurs.",
)
def unweighted_surprise(probabilities: Sequence[float]) -> float:
    return -sum(np.log2(p) for p in probabilities if p > 0)


@bits.family(
    BASES | GINI,
    {"lost-sign": ""},
    {
        "averaged-again": "You divide by the number of classes. Weighting by the probabilities has "
        "made the sum an average already."
    },
)
def entropy_slips(slips: Slips, probabilities: Sequence[float]) -> float:
    total = impurity(slips, probabilities, len(probabilities))
    total /= len(probabilities) if "averaged-again" in slips else 1
    return -total if "lost-sign" in slips else total


@bits.family(
    {
        "zero-means-certain": "You return 0 whenever one probability is 0. That is right only for "
        "two classes. With more, the other classes can still be uncertain, so skip only the zero.",
        "stops-at-zero": "You leave out every class that comes after a probability of 0. This "
        "happens when `break` or `return` ends the loop there. Skip only the zero.",
        "last-class-only": "Your result is only the contribution of the last class that occurs. "
        "This happens when a loop replaces the total instead of adding to it.",
        "two-classes-assumed": "",
        "unweighted-surprise": "",
    },
    {"natural-log": ""},
    {"lost-sign": ""},
)
def summing_slips(slips: Slips, probabilities: Sequence[float]) -> float:
    shares = list(probabilities)
    parts = {
        "zero-means-certain": [] if 0 in shares else shares,
        "stops-at-zero": shares[: [*shares, 0].index(0)],
        "last-class-only": [p for p in shares if p > 0][-1:],
        "two-classes-assumed": shares[:2],
    }
    total = impurity(slips, slips.pick(parts, shares), 2)
    if "unweighted-surprise" in slips:
        total = sum(impurity(slips, [p], 2) / p for p in shares if p > 0)
    return -total if "lost-sign" in slips else total


# ---- Predicting entropies

intuition = Question(
    "entropy_intuition",
    "Predict the entropy",
    answers={"bits_for_eight_topics": 3, "more_uncertain_desk": "b"},
    hints=[
        "Each yes-or-no question can halve a set of equally likely topics.",
        "Entropy is an average. How often does desk A meet one of its rare topics?",
    ],
)
intuition.wrong(
    "entropy-at-most-one",
    "One bit is the limit for two classes only. With more classes, entropy can be greater.",
    bits_for_eight_topics=1,
)
intuition.wrong(
    "bits-count-classes",
    "That is the number of topics. Entropy counts the yes-or-no questions that are needed to find "
    "one of them.",
    bits_for_eight_topics=8,
)
intuition.wrong(
    "more-classes-more-entropy",
    "More classes need not mean more uncertainty. A rare class gives many bits, but it has a small "
    "weight in the average.",
    more_uncertain_desk="a",
)


# ---- Conditional entropy

after_split = Exercise(
    "expected_entropy",
    "Conditional entropy",
    reference=[expected_entropy],
    needs=[distribution, bits],
    forbid=LIBRARY,
    hints=[
        "For each different value, collect the labels of the examples that have it. "
        "`zip(values, labels)` gives each value with its label.",
        "A group's entropy comes from that group's own class distribution.",
        "Multiply each group's entropy by the proportion of all examples that are in the group.",
    ],
)
add_split_cases(after_split, "expected_entropy(values, labels)")


@after_split.mistake(
    "children-unweighted",
    "Every group counts the same in your result. Weight each by its proportion of the examples: a "
    "group of one should not count as much as a group of fourteen.",
)
def plain_mean(values: Column, labels: Column) -> float:
    groups = groups_of(values, labels)
    return sum(entropy_of(group) for group in groups) / len(groups)


@after_split.mistake("children-unweighted")
def plain_sum(values: Column, labels: Column) -> float:
    return sum(entropy_of(group) for group in groups_of(values, labels))


@after_split.mistake(
    "weights-are-counts",
    "The weights are group sizes. They should be proportions, which add up to 1.",
)
def weighted_by_size(values: Column, labels: Column) -> float:
    return sum(len(group) * entropy_of(group) for group in groups_of(values, labels))


@after_split.mistake(
    "grouped-by-label",
    "The roles are swapped. Form the groups by the attribute's values, and measure the entropy "
    "of the labels inside each.",
)
def roles_swapped(values: Column, labels: Column) -> float:
    return sum(len(group) / len(labels) * entropy_of(group) for group in groups_of(labels, values))


WEIGHTS = {
    "children-unweighted": "You take a plain mean of the groups' entropies. Weight each by its "
    "proportion of the examples.",
    "children-summed": "You add up the groups' entropies without weights. Weight each by its "
    "proportion of the examples.",
}


@after_split.family(BASES | GINI, WEIGHTS, {"grouped-by-label": ""})
def after_split_slips(slips: Slips, values: Column, labels: Column) -> float:
    if "grouped-by-label" in slips:
        return impurity_after(slips, labels, values)
    return impurity_after(slips, values, labels)


GROUPS = {
    "shares-of-all-examples": "Inside a group, you divide the class counts by the number of all "
    "the examples. Divide them by the size of that group, so that they add up to 1.",
    "first-group-only": "Only the first group counts in your conditional entropy. This happens "
    "when `return` is inside the loop over the groups.",
    "last-group-only": "Only the last group counts in your conditional entropy. This happens when "
    "a loop replaces the total instead of adding to it.",
    "group-for-each-example": "You add each group once for every example in it. This happens when "
    "you loop over all of `values`. Use each different value once.",
    "groups-not-reset": "Each of your groups also has the labels of the earlier groups. This "
    "happens when the list of labels is not emptied for each value.",
    "weights-are-counts": "The weights are group sizes. They should be proportions, which add up "
    "to 1.",
}


def grouped_wrongly(slips: Slips, values: Column, labels: Column) -> float:
    """Return the conditional entropy, or what one of GROUPS makes of it."""
    groups = groups_of(values, labels)
    used = {
        "first-group-only": groups[:1],
        "last-group-only": groups[-1:],
        "group-for-each-example": [group for group in groups for _ in group],
        "groups-not-reset": list(itertools.accumulate(groups)),
    }
    total = 0.0
    for group in slips.pick(used, groups):
        size = len(labels) if "shares-of-all-examples" in slips else len(group)
        total += len(group) * impurity(slips, [n / size for n in Counter(group).values()], 2)
    return total if "weights-are-counts" in slips else total / len(labels)


@after_split.family(
    GROUPS,
    {"natural-log": ""},
    {
        "lost-sign": "The minus sign is missing. The log of a probability is negative, and entropy "
        "is not.",
        "gain-returned": "You subtract from the entropy of all the labels, which gives the "
        "information gain. This task asks only for the entropy that remains after the split.",
    },
)
def grouping_slips(slips: Slips, values: Column, labels: Column) -> float:
    after = grouped_wrongly(slips, values, labels)
    if "gain-returned" in slips:
        return impurity_after(slips, [0] * len(labels), labels) - after
    return -after if "lost-sign" in slips else after


@after_split.property(
    "Conditional entropy is never negative, and one of your results is. This happens when a minus "
    "sign is lost, or when a number above 1 goes into the logarithm. Print the probabilities that "
    "you use for each group: they should add up to 1."
)
def never_negative(result: float) -> bool:
    return not result < -1e-9


@after_split.property(
    "When every group has only one class, no uncertainty remains, but your result is not 0. Print "
    "the labels of each group, and the probabilities that you compute from them. A group with one "
    "class has a single probability, which is 1."
)
def zero_for_pure_groups(result: float, values: Column, labels: Column) -> bool:
    return len(set(zip(values, labels))) > len(set(values)) or not abs(result) > 1e-6


# ---- Information gain

gain = Exercise(
    "information_gain",
    "Information gain",
    reference=[information_gain],
    needs=[after_split],
    forbid=LIBRARY,
    hints=[
        "You have written every part already. Which gives the uncertainty before the split, and "
        "which the uncertainty after it?",
        "`entropy` takes probabilities, so the labels must go through `class_distribution` first.",
    ],
)
add_split_cases(gain, "information_gain(values, labels)")


@gain.mistake(
    "gain-reversed",
    "You subtract in the wrong order. Gain is entropy minus conditional entropy.",
)
def after_minus_before(values: Column, labels: Column) -> float:
    return expected_entropy(values, labels) - entropy_of(labels)


@gain.mistake(
    "parent-is-one-bit",
    "You start from 1 bit, which is right only for two equally common classes. Start from the "
    "entropy of these labels.",
)
def one_minus_after(values: Column, labels: Column) -> float:
    return 1 - expected_entropy(values, labels)


@gain.mistake(
    "entropy-of-the-attribute",
    "You start from the entropy of the attribute. Start from the entropy of the labels.",
)
def attribute_minus_after(values: Column, labels: Column) -> float:
    return entropy_of(values) - expected_entropy(values, labels)


@gain.family(BASES | GINI, WEIGHTS, {"gain-reversed": ""})
def gain_slips(slips: Slips, values: Column, labels: Column) -> float:
    removed = impurity_after(slips, [0] * len(labels), labels) - impurity_after(
        slips, values, labels
    )
    return -removed if "gain-reversed" in slips else removed


@gain.family(
    GROUPS,
    {
        "parent-is-one-bit": "",
        "entropy-of-the-attribute": "",
        "nothing-subtracted": "You return the entropy that remains after the split. The gain is "
        "the entropy of the labels minus that.",
    },
)
def gain_grouping_slips(slips: Slips, values: Column, labels: Column) -> float:
    after = grouped_wrongly(slips, values, labels)
    starts = {"parent-is-one-bit": 1, "entropy-of-the-attribute": entropy_of(values)}
    return (
        after if "nothing-subtracted" in slips else slips.pick(starts, entropy_of(labels)) - after
    )


@gain.property(
    "Information gain is never negative, and one of your results is. Print the entropy before the "
    "split and the conditional entropy after it. Both should be entropies of the labels, in bits, "
    "and the second is never the larger."
)
def gain_is_not_negative(result: float) -> bool:
    return not result < -1e-9


# ---- Choosing the root

root = Exercise(
    "best_attribute",
    "The best first question",
    reference=[information.best_attribute],
    needs=[gain],
    forbid=LIBRARY,
    hints=[
        "Gain is the uncertainty that a column removes. Do you want the most, or the least?",
        "The result is a name, not a number. `max` with a `key=` function returns the item whose "
        "key is greatest.",
    ],
)


def gain_of_choice(result: Any, gains: dict[str, float]) -> dict[str, Any]:
    """Tied attributes are equally right, so the choice is judged by its gain."""
    is_a_name = "the result is one of the names in columns"
    if isinstance(result, str) and result in gains:
        return {is_a_name: True, "gain of that attribute": gains[result]}
    if isinstance(result, float):
        return {is_a_name: False, "kind of result": "a number"}
    return {is_a_name: False, "kind of result": "something else" if result else "nothing"}


def root_case(columns: dict[str, Any], labels: Column) -> Case:
    gains = {name: information_gain(values, labels) for name, values in columns.items()}
    call = "best_attribute(columns, labels)"
    return Case(call, columns=columns, labels=labels, view=gain_of_choice, facts={"gains": gains})


@root.fixed("the loans, and a tie", share=1)
def root_examples() -> list[Case]:
    columns, labels = loan_columns()
    without_house = {name: values for name, values in columns.items() if name != "own_house"}
    tied = {"size": list("abab"), "colour": list("aabb"), "weight": list("ccdd")}
    useless = {"size": list("abab"), "shape": list("abba")}
    tables = [(columns, labels), (without_house, labels), (tied, "XXYY"), (useless, "XXYY")]
    # The first has the greater gain, and the second the greater gain ratio.
    tables += [
        ({"name": list("abcdef"), "size": list("aaaabb")}, "XXXYYY"),
        ({"size": list("ab")}, "XY"),
    ]
    # The gains are close, and Gini impurity prefers the other attribute.
    close = {"size": list("abbbbbbb"), "colour": list("bbbaabbb")}
    tables += [(close, "XXXYYYYY"), (dict(reversed(close.items())), "XXXYYYYY")]
    # More than 3 bits remain after either split.
    tables += [({"size": list("aaaaaaaaaaaa"), "colour": list("aaaaaaaaaaab")}, "ABCDEFGHIJKL")]
    tables += [({"size": list("aa")}, "XY"), ({"size": list("ab")}, "XX")]
    return [root_case(table, list(classes)) for table, classes in tables]


@root.random("random tables", share=1)
def root_drawn(rng: Generator) -> list[Case]:
    names = ["colour", "shape", "size", "weight"]
    return [
        root_case({name: draw_column(rng, "abc", n) for name in names}, draw_column(rng, "XYZ", n))
        for n in (10, 12, 16, 20, 24)
    ]


@root.mistake(
    "least-gain",
    "You chose the attribute with the least gain. The best attribute has the least conditional "
    "entropy, which means that it has the greatest gain.",
)
def least_gain(columns: dict[str, Column], labels: Column) -> str:
    return min(columns, key=lambda name: information_gain(columns[name], labels))


@root.mistake(
    "gain-not-name",
    "You return a number, such as a gain. Return the name of the attribute with the greatest gain.",
)
def best_gain(columns: dict[str, Column], labels: Column) -> float:
    return max(information_gain(values, labels) for values in columns.values())


@root.mistake(
    "max-of-names",
    "You return the name that comes last in the alphabet. This happens when `max` is given a dict, "
    "because it compares the keys. Compare the gains instead.",
)
def last_name(columns: dict[str, Column], labels: Column) -> str:
    return max({name: information_gain(values, labels) for name, values in columns.items()})


@root.mistake(
    "no-choice-without-gain",
    "When every gain is 0, you return no name. This happens when a search accepts only gains above "
    "0. You must still return one of the names.",
)
def must_beat_zero(columns: dict[str, Column], labels: Column) -> str | None:
    best = max(columns, key=lambda name: information_gain(columns[name], labels))
    return best if information_gain(columns[best], labels) > 1e-9 else None


@root.family(
    {
        "always-the-first": "Your choices have the same gains as always choosing the first column. "
        "This happens when all the columns get the same score, or when `return` is inside the "
        "loop. Print the score of each column.",
        "always-the-last": "Your choices have the same gains as always choosing the last column. "
        "This happens when all the columns get the same score, or when the best score so far is "
        "never updated. Print the score of each column.",
        "ratio-for-gain": "Your choices are those of the gain ratio, which some tree learners use. "
        "This task compares the information gain itself.",
        "gini-for-entropy": "Your choices are those of Gini impurity, which many tree learners "
        "use. This task compares information gain, which is based on entropy.",
        "children-unweighted": "Your choices are those of a plain mean of the groups' entropies. "
        "Weight each group by its proportion of the examples.",
    }
)
def root_slips(slips: Slips, columns: dict[str, Column], labels: Column) -> str:
    def score(name: str) -> float:
        if "ratio-for-gain" in slips:
            return round(information.gain_ratio(columns[name], labels), 9)
        return round(-impurity_after(slips, columns[name], labels), 9)

    names = list(columns)
    ends = {"always-the-first": names[0], "always-the-last": names[-1]}
    return slips.pick(ends, max(names, key=score))


@root.property(
    "You return several things, such as a pair or a list. Return only the name of the best "
    "attribute, which is one of the keys of `columns`."
)
def is_one_thing(result: Any) -> bool:
    return not isinstance(result, list | dict)


@root.property(
    "In some cases your result is not one of the names in `columns`. This happens when you return "
    "a position or a gain, or when the starting value of your search is never replaced."
)
def is_a_name(result: Any, gains: dict[str, float]) -> bool:
    return result in gains


@root.property(
    "Another column has a greater information gain than the one that you choose. For the case "
    "shown, print the score that you give each column, and compare it with `information_gain` for "
    "that column. If they agree, check how you keep the best one."
)
def has_the_greatest_gain(result: str, gains: dict[str, float]) -> bool:
    return all(gains[result] > other - 1e-6 for other in gains.values())


# ---- Majority errors

errors = Exercise(
    "majority_errors",
    "Counting the errors of a split",
    reference=[information.majority_errors],
    hints=[
        "Form the same groups as for the conditional entropy.",
        "In one group, the examples of the majority class are right and all the others are wrong.",
    ],
)
add_split_cases(errors, "majority_errors(values, labels)")


@errors.mistake(
    "smallest-class-only",
    "You count the rarest class of each group. Every example outside the majority class is an "
    "error, and a pure group has none.",
)
def rarest_class(values: Column, labels: Column) -> int:
    return sum(min(Counter(group).values()) for group in groups_of(values, labels))


@errors.mistake("smallest-class-only")
def rarest_class_if_mixed(values: Column, labels: Column) -> int:
    counts = [Counter(group) for group in groups_of(values, labels)]
    return sum(min(count.values()) for count in counts if len(count) > 1)


@errors.mistake(
    "one-majority-for-all",
    "You use one majority class for all the examples. Each group predicts its own majority.",
)
def global_majority(values: Column, labels: Column) -> int:
    return len(labels) - max(Counter(labels).values())


@errors.mistake(
    "counted-the-right-ones", "You count the correct predictions. Count the wrong ones."
)
def right_ones(values: Column, labels: Column) -> int:
    return sum(max(Counter(group).values()) for group in groups_of(values, labels))


@errors.family(
    {
        "smallest-class-only": "",
        "counted-the-right-ones": "",
        "one-majority-for-all": "",
        "second-class-only": "You count only the second most common class of each group, which is "
        "enough for two classes. Every example outside the majority class is an error.",
        "rarest-of-all-classes": "You take the smallest class count of each group, which is enough "
        "for two classes. With more classes, every example outside the majority class is an error.",
    },
    {
        "last-group-only": "You count the errors of the last group only. This happens when a loop "
        "replaces the total instead of adding to it."
    },
    {
        "rate-for-count": "You return a proportion of the examples. The task asks for a number of "
        "errors."
    },
)
def error_slips(slips: Slips, values: Column, labels: Column) -> float:
    groups = [list(labels)] if "one-majority-for-all" in slips else groups_of(values, labels)
    total = 0
    for group in groups[-1:] if "last-group-only" in slips else groups:
        counts = sorted(Counter(group).values(), reverse=True)
        ways = {
            "smallest-class-only": counts[-1],
            "counted-the-right-ones": counts[0],
            "second-class-only": sum(counts[1:2]),
            "rarest-of-all-classes": min(map(group.count, labels)) * (len(set(labels)) > 1),
        }
        total += slips.pick(ways, sum(counts[1:]))
    return total / len(labels) if "rate-for-count" in slips else total


# ---- Gain ratio

ratio = Exercise(
    "gain_ratio",
    "Repair the gain ratio",
    reference=[information.gain_ratio],
    needs=[gain],
    forbid=LIBRARY,
    hints=[
        "The draft divides every attribute's gain by the same number, so it cannot change their "
        "order. Which column should the denominator depend on?",
        "What is the split information when all the examples have the same value?",
    ],
)
add_split_cases(ratio, "gain_ratio(values, labels)")


@ratio.mistake(
    "as-given",
    "The denominator is still the entropy of the labels. Split information is the entropy of "
    "the attribute's own values.",
)
def over_label_entropy(values: Column, labels: Column) -> float:
    return information_gain(values, labels) / entropy_of(labels)


@ratio.mistake(
    "no-split-information",
    "An attribute with a single value has a split information of 0, and you divide by it. The "
    "task defines its ratio as 0.",
)
def nan_for_constant(values: Column, labels: Column) -> float:
    return np.float64(information_gain(values, labels)) / entropy_of(values)


@ratio.mistake("no-split-information")
def error_for_constant(values: Column, labels: Column) -> float:
    return float(information_gain(values, labels)) / float(entropy_of(values))


@ratio.mistake(
    "divided-by-value-count",
    "You divide by the number of values. Split information is their entropy, which also "
    "depends on how many examples have each value.",
)
def over_value_count(values: Column, labels: Column) -> float:
    return information_gain(values, labels) / len(set(values))


@ratio.family(
    {
        "divided-by-value-count": "",
        "equal-groups-assumed": "You divide by the logarithm of the number of values. That is the "
        "split information only if all the groups have the same size. Use the entropy of the "
        "attribute's values.",
        "divided-by-conditional": "You divide by the conditional entropy of the labels. Split "
        "information is the entropy of the attribute's own values, and does not use the labels.",
        "natural-log": "Your split information is in nats, but your gain is in bits. Use the "
        "logarithm to base 2 for both.",
        "one-added": "You add 1 to the split information. Divide by the split information itself, "
        "and treat a value of 0 separately.",
    },
    {
        "lost-sign": "Your ratio is negative. This happens when the split information lacks its "
        "minus sign. It is an entropy, so it is never negative.",
        "ratio-inverted": "Your fraction is upside down. The gain belongs on the top.",
    },
)
def ratio_slips(slips: Slips, values: Column, labels: Column) -> float:
    denominators = {
        "divided-by-value-count": len(set(values)),
        "equal-groups-assumed": math.log2(len(set(values))),
        "divided-by-conditional": expected_entropy(values, labels),
        "natural-log": entropy_of(values) * math.log(2),
        "one-added": entropy_of(values) + 1,
    }
    top, bottom = information_gain(values, labels), slips.pick(denominators, entropy_of(values))
    if min(top, bottom) < 1e-12:
        return 0.0
    return slips.pick({"lost-sign": -top / bottom, "ratio-inverted": bottom / top}, top / bottom)


@ratio.property(
    "When all the examples have the same value, the task defines the gain ratio as 0, and your "
    "result is not 0. Check what you return when the split information is 0."
)
def zero_for_one_value(result: float, values: Column) -> bool:
    return len(set(values)) > 1 or abs(result) < 1e-6


# ---- The gain of a word

word = Exercise(
    "word_gain",
    "The gain of a word, from counts",
    reference=[information.word_gain],
    needs=[bits],
    forbid=LIBRARY,
    hints=[
        "There are three lists of class counts: the stories with the word, those without it, and "
        "all stories, which is the two added class by class.",
        "Divide each list by its own total before you give it to `entropy`.",
        "A side with no stories has weight 0. Skip it, so that you don't divide by 0.",
    ],
)
WORD_CALL = "word_gain(present, absent)"


@word.fixed("small tables, some with an empty side", share=1)
def word_examples() -> list[Case]:
    tables = [
        ([6, 0], [3, 6]),
        ([3, 1], [1, 3]),
        ([2, 4], [1, 2]),
        ([0, 0], [3, 5]),
        ([4, 1], [0, 0]),
        ([2, 0, 1], [1, 0, 3]),
        ([1, 0], [432, 7336]),
        ([2, 2, 2, 2, 0, 0, 0, 0], [0, 0, 0, 0, 2, 2, 2, 2]),
    ]
    return [Case(WORD_CALL, present=present, absent=absent) for present, absent in tables]


@word.random("several classes", share=1)
def word_drawn(rng: Generator) -> list[Case]:
    tables = [rng.integers(1, 30, size=(2, classes)).tolist() for classes in (2, 3, 5)]
    return [Case(WORD_CALL, present=present, absent=absent) for present, absent in tables]


@word.random("words of Reuters stories", share=1)
def word_real_text(rng: Generator) -> list[Case]:
    cases = []
    for topic, term in TOPIC_WORDS.items():
        texts, labels = samples.stories(rng, topic, inside=20, outside=60)
        cells = Counter(zip((term in samples.words(text) for text in texts), labels))
        present, absent = ([cells[has, True], cells[has, False]] for has in (True, False))
        cases.append(Case(WORD_CALL, present=present, absent=absent))
    return cases


def entropy_of_counts(counts: Any) -> float:
    return entropy([count / sum(counts) for count in counts]) if sum(counts) else 0.0


def raw(counts: Any) -> float:
    """The formula for entropy, applied to counts as they are."""
    return -sum(count * np.log2(count) for count in counts if count > 0)


@word.mistake(
    "counts-for-probabilities",
    "You give counts to `entropy`, which needs probabilities. Divide each list by its own total.",
)
def unnormalised(present: list[int], absent: list[int]) -> float:
    both = np.add(present, absent)
    return raw(both) - sum(sum(side) / sum(both) * raw(side) for side in (present, absent))


@word.mistake("counts-for-probabilities")
def sides_unnormalised(present: list[int], absent: list[int]) -> float:
    both = np.add(present, absent)
    after = sum(sum(side) / sum(both) * raw(side) for side in (present, absent))
    return entropy_of_counts(both) - after


@word.mistake(
    "absence-ignored",
    "You leave out the stories without the word. They form the second group of the split, so their "
    "entropy is part of the conditional entropy too.",
)
def present_only(present: list[int], absent: list[int]) -> float:
    both = np.add(present, absent)
    return entropy_of_counts(both) - sum(present) / sum(both) * entropy_of_counts(present)


@word.mistake(
    "lists-joined",
    "Your entropy before the split treats every count as a separate class. This happens with "
    "`present + absent`, which joins two Python lists end to end. Add the counts class by class.",
)
def joined(present: list[int], absent: list[int]) -> float:
    both = present + absent
    after = sum(sum(side) / sum(both) * entropy_of_counts(side) for side in (present, absent))
    return entropy_of_counts(both) - after


@word.mistake(
    "empty-side",
    "If a word is in every story, or in none, one group is empty, and you divide by its total of "
    "0. An empty group has weight 0, so skip it.",
)
def divides_by_zero(present: list[int], absent: list[int]) -> float:
    both = np.add(present, absent)
    sides = [(sum(side), [count / sum(side) for count in side]) for side in (present, absent)]
    return entropy_of_counts(both) - sum(size / sum(both) * entropy(p) for size, p in sides)


@word.family(BASES | GINI, WEIGHTS)
def word_slips(slips: Slips, present: list[int], absent: list[int]) -> float:
    labels = np.repeat([*range(len(present))] * 2, present + absent).tolist()
    return gain_slips(slips, [True] * sum(present) + [False] * sum(absent), labels)


@word.family(
    {
        "two-classes-assumed": "Your entropies use only the first two counts of each list. There "
        "may be more than two classes."
    },
    {
        "lists-joined": "",
        "parent-is-one-bit": "You start from 1 bit, which is right only for two equally common "
        "classes. Start from the entropy of the classes in all the stories.",
        "entropy-of-the-word": "You start from the entropy of the word's presence. Start from the "
        "entropy of the classes in all the stories.",
        "nothing-subtracted": "You return the entropy that remains after the split. The gain is "
        "the entropy before the split minus that.",
    },
    {
        "absence-ignored": "",
        "shares-of-all-examples": GROUPS["shares-of-all-examples"],
        "weights-swapped": "You weight each group's entropy by the size of the other group. Weight "
        "it by its own proportion of the stories.",
    },
)
def count_slips(slips: Slips, present: list[int], absent: list[int]) -> float:
    sizes = [sum(present), sum(absent)]
    if "two-classes-assumed" in slips:
        present, absent = present[:2], absent[:2]
    entropies = [entropy_of_counts(present), entropy_of_counts(absent)]
    if "shares-of-all-examples" in slips:
        entropies = [raw(np.divide(side, sum(sizes))) for side in (present, absent)]
    weights = {"absence-ignored": [sizes[0], 0], "weights-swapped": sizes[::-1]}
    after = np.dot(slips.pick(weights, sizes), entropies) / sum(sizes)
    if "nothing-subtracted" in slips:
        return after
    starts = {
        "lists-joined": present + absent,
        "parent-is-one-bit": [1, 1],
        "entropy-of-the-word": sizes,
    }
    return entropy_of_counts(slips.pick(starts, np.add(present, absent))) - after


# ---- Quiz items


def examples_of(table: Any) -> dict[str, Any]:
    """Return the examples of a table that has a row for each value and a column for each class."""
    values, labels = np.indices(np.shape(table))
    counts = np.ravel(table)
    return {
        "values": np.repeat(values, counts).tolist(),
        "labels": np.repeat(labels, counts).tolist(),
    }


@bits.quiz(
    "The entropy of three classes",
    question="""
    A set of stories has {{ counts[0] }} about grain, {{ counts[1] }} about crude oil and
    {{ counts[2] }} about trade. Each story has one topic.

    What is the entropy of the topic, in bits?
    """,
    answer="entropy(p)",
    working=r"""
    Divide each count by {{ sum(counts) }}, which gives the proportions {{ a = p[0] }},
    {{ b = p[1] }} and {{ c = p[2] }}. Each class adds $-p \log_2 p$, so the entropy is
    ${{ x = -a * math.log2(a) }} + {{ y = -b * math.log2(b) }} + {{ z = -c * math.log2(c) }}
    = {{ x + y + z }}$ bits.
    """,
    catches=["natural-log", "log-base-ten", "lost-sign", "unweighted-surprise"],
)
def quiz_entropy(rng: Generator) -> dict[str, Any]:
    counts = rng.permutation([rng.integers(10, 40), rng.integers(2, 16), rng.integers(1, 9)])
    return {"counts": counts, "p": (counts / counts.sum()).tolist()}


@gain.quiz(
    "The gain of a split",
    question="""
    The table counts loan applications by the attribute "has a job" and by their class.

    | Has a job | Approved | Refused |
    |---|---|---|
    | Yes | {{ table[0][0] }} | {{ table[0][1] }} |
    | No | {{ table[1][0] }} | {{ table[1][1] }} |

    The entropy of the class, before any split, is
    {{ round(entropy_of_counts(table.sum(axis=0)), 3) }} bits. What is the information gain of a
    split on this attribute, in bits?
    """,
    answer="information_gain(values, labels)",
    working=r"""
    The entropy before the split is {{ before = entropy_of_counts(table.sum(axis=0)) }}. After it,
    the two groups have the entropies
    {{ first = entropy_of_counts(table[0]) }} and {{ second = entropy_of_counts(table[1]) }}.
    Weight each by its size, which gives the conditional entropy
    $({{ m = table[0].sum() }} \times {{ first }} + {{ n = table[1].sum() }} \times {{ second }})
    / {{ m + n }} = {{ after = (m * first + n * second) / (m + n) }}$. The gain is
    ${{ before }} - {{ after }} = {{ before - after }}$.
    """,
    catches=["gain-reversed", "children-unweighted", "natural-log"],
    wrong={
        "expected_entropy(values, labels)": "That is the conditional entropy, which remains after "
        "the split. The gain is the entropy before the split minus this."
    },
)
def quiz_gain(rng: Generator) -> dict[str, Any]:
    table = np.array([[rng.integers(3, 20), rng.integers(1, 4)], rng.integers([1, 3], [4, 20])])
    return {"table": table} | examples_of(table)


@root.quiz(
    "The best attribute for the root",
    question="""
    Each of three attributes splits the same {{ len(labels) }} examples into two groups. The table
    gives the size of each group, and the entropy of the labels in it, in bits.

    | Attribute | Group 1: size | Group 1: entropy | Group 2: size | Group 2: entropy |
    |---|---|---|---|---|
    {{ rows }}

    Which attribute has the greatest information gain?
    """,
    answer="best_attribute(columns, labels)",
    working="""
    The entropy before the split is the same for all three. So the greatest gain belongs to the
    least conditional entropy, which weights each group by its size. That is {{ a = after[0] }} for
    age, {{ b = after[1] }} for income and {{ c = after[2] }} for region. The best attribute is
    {{ options[np.argmin([a, b, c])] }}.
    """,
    catches=["least-gain"],
    wrong={
        "min(rows, key=lambda row: row[2] + row[4])[0]": "This attribute has the least plain mean "
        "of its two entropies. Weight each group by its proportion of the examples."
    },
)
def quiz_root(rng: Generator) -> dict[str, Any] | None:
    options, sizes = ["age", "income", "region"], rng.integers(8, 14, 2)
    columns, rows, after = {}, [], []
    # One split is even and good, one sets a small pure group apart, and one is poor.
    good = [sizes[0] - rng.integers(1, 4), rng.integers(1, 4)]
    groups = [good, [rng.integers(2, 5), 0], rng.integers(3, 7, 2)]
    for name, index in zip(options, rng.permutation(3)):
        first, second = rng.permutation([groups[index], sizes - groups[index]])
        columns[name] = np.repeat([1, 2, 1, 2], [first[0], second[0], first[1], second[1]]).tolist()
        entropies = [round(entropy_of_counts(group), 2) for group in (first, second)]
        rows.append([name, first.sum(), entropies[0], second.sum(), entropies[1]])
        after.append(np.average(entropies, weights=[first.sum(), second.sum()]))
    labels = np.repeat(["Yes", "No"], sizes).tolist()
    return {"options": options, "columns": columns, "labels": labels, "rows": rows, "after": after}


@ratio.quiz(
    "The gain ratio",
    question="""
    The labels of {{ len(labels) }} examples have an entropy of {{ round(entropy_of(labels), 3) }}
    bits. An attribute splits the examples into three groups, of sizes {{ sizes[0] }},
    {{ sizes[1] }} and {{ sizes[2] }}. Its information gain is
    {{ round(information_gain(values, labels), 3) }} bits.

    What is the gain ratio of this attribute?
    """,
    answer="gain_ratio(values, labels)",
    working="""
    The split information is the entropy of the groups' sizes. For the sizes {{ sizes }} it is
    {{ split = entropy_of(values) }} bits. The gain ratio is
    ${{ gained = information_gain(values, labels) }} / {{ split }} = {{ gained / split }}$.
    """,
    catches=["divided-by-value-count"],
    wrong={
        "information_gain(values, labels) / entropy_of(labels)": "You divide by the entropy of the "
        "labels. Divide by the split information, which is the entropy of the attribute's values."
    },
)
def quiz_ratio(rng: Generator) -> dict[str, Any]:
    table = rng.integers([[6, 0], [0, 4], [1, 0]], [[16, 4], [3, 14], [4, 4]])
    return {"sizes": table.sum(axis=1)} | examples_of(table)
