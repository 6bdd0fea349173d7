"""Exercises of lesson 02: decision trees."""

import itertools
import math
from collections import Counter
from typing import Any

from numpy.random import Generator

from autograde.authoring import Case, Exercise, Question, Slips, samples
from autograde.reference import trees
from autograde.reference.trees import (
    Row,
    Rule,
    Tree,
    tree_cut,
    tree_leaf,
    tree_predict,
    tree_question,
    tree_split,
)

LIBRARY = ["sklearn.tree", "sklearn.ensemble"]
TOPIC_WORDS = {
    "grain": ["wheat", "tonnes", "said"],
    "crude": ["oil", "dlrs", "said"],
    "acq": ["shares", "inc", "said"],
}

Table = tuple[list[Row], list[str], list[str]]  # rows, labels and attribute names


def loan_table() -> Table:
    rows: list[Any] = samples.loans().to_dict("records")
    labels = [row.pop("approved") for row in rows]
    return rows, labels, list(rows[0])


def table_of(labels: str, **columns: str) -> Table:
    """A table written with one character for each value."""
    rows = [dict(zip(columns, values)) for values in zip(*columns.values())]
    return rows, list(labels), list(columns)


def draw_table(rng: Generator, size: int, classes: str = "XYZ") -> Table:
    def column(symbols: str) -> str:
        return "".join(rng.choice(list(symbols), size))

    return table_of(column(classes), p=column("ab"), q=column("abc"), r=column("ab"))


def draw_stories(rng: Generator, size: int) -> Table:
    topic = str(rng.choice(list(TOPIC_WORDS)))
    texts, inside = samples.stories(rng, topic, inside=size // 3, outside=size - size // 3)
    words = TOPIC_WORDS[topic]
    rows = [{word: word in samples.words(text) for word in words} for text in texts]
    return rows, [topic if flag else "other" for flag in inside], words


def depth_of(tree: Tree) -> int:
    return max((1 + depth_of(child) for child in tree.get("branches", {}).values()), default=0)


def loan_tree() -> Tree:
    return trees.tree_grow(*loan_table())


def draw_tree(rng: Generator, size: int = 9) -> Tree:
    """A tree that is three questions deep."""
    while depth_of(tree := trees.tree_grow(*draw_table(rng, size))) < 3:
        pass
    return tree


def story_tree() -> Tree:
    """A tree on word presence, whose branches are keyed by True and False."""
    answers = [(False, False)] * 4 + [(True, True)] * 2 + [(True, False), (False, True)]
    rows = [{"oil": oil, "palm": palm} for oil, palm in answers]
    return trees.tree_grow(rows, ["other"] * 6 + ["crude", "other"], ["oil", "palm"])


def deep_table() -> Table:
    """Return stories that each have a topic of their own, and at most one of four words."""
    words = ["maize", "pipeline", "ounce", "barrel"]
    rows = [{word: word == its_word for word in words} for its_word in [*words, None]]
    return rows, ["corn", "gas", "gold", "oil", "oilseed"], words


def deep_tree() -> Tree:
    """Return a tree that is four questions deep."""
    return trees.tree_grow(*deep_table())


# ---- A leaf

leaf = Exercise(
    "tree_leaf",
    "A leaf",
    reference=[tree_leaf],
    hints=[
        "`Counter(labels)` gives the count of each label.",
        "`max` returns the first of the items that tie. In what order should you give it the "
        "labels?",
    ],
)


@leaf.fixed("majorities and ties", share=1)
def leaf_examples() -> list[Case]:
    lists = [["Yes", "No", "Yes"], ["No"], ["Yes", "No"], list("ZYYZX"), list("XZZY"), list("XY")]
    lists += [["ab", "b", "Z"], ["9", "10"], list("ZYXWV")]
    return [Case("tree_leaf(labels)", labels=labels) for labels in lists]


@leaf.random("several classes", share=1)
def leaf_drawn(rng: Generator) -> list[Case]:
    lists = [rng.choice(list("WXYZ"), size).tolist() for size in (5, 6, 9, 20)]
    return [Case("tree_leaf(labels)", labels=labels) for labels in lists]


@leaf.mistake(
    "tie-by-arrival",
    "In a tie, you choose the label that occurs first in the list, so shuffling the examples "
    "could change the tree. Choose the label that comes first in sorted order.",
)
def first_met(labels: list[str]) -> Tree:
    [(label, right)] = Counter(labels).most_common(1)
    return {"label": label, "right": right, "total": len(labels)}


@leaf.mistake(
    "tie-to-the-last",
    "In a tie, you choose the label that comes last in sorted order. Choose the first.",
)
def last_sorted(labels: list[str]) -> Tree:
    right, label = max((count, label) for label, count in Counter(labels).items())
    return {"label": label, "right": right, "total": len(labels)}


@leaf.mistake(
    "max-of-labels",
    "You choose the label that comes last in sorted order, even if it is rare. Compare the "
    "labels by their counts.",
)
def greatest_label(labels: list[str]) -> Tree:
    return {"label": max(labels), "right": labels.count(max(labels)), "total": len(labels)}


@leaf.family(
    {"tie-by-arrival": "", "tie-to-the-last": "", "max-of-labels": ""},
    {
        "right-as-proportion": 'Your "right" is a proportion. It should be the number of examples '
        "that have the chosen label.",
        "right-counts-errors": 'Your "right" counts the examples with other labels. It should '
        "count those that have the chosen label.",
        "right-one-short": 'Your "right" is too small by 1. This happens when the first occurrence '
        "of a label is counted as 0.",
    },
    {
        "total-counts-classes": 'Your "total" counts the different labels. It should count the '
        "examples."
    },
)
def leaf_slips(slips: Slips, labels: list[str]) -> Tree:
    orders = {
        "tie-by-arrival": labels,
        "tie-to-the-last": sorted(labels, reverse=True),
        "max-of-labels": [max(labels)],
    }
    label = max(slips.pick(orders, sorted(labels)), key=labels.count)
    count = labels.count(label)
    rights = {
        "right-as-proportion": count / len(labels),
        "right-counts-errors": len(labels) - count,
        "right-one-short": count - 1,
    }
    total = len(set(labels)) if "total-counts-classes" in slips else len(labels)
    return {"label": label, "right": slips.pick(rights, count), "total": total}


# ---- Splitting the examples

split = Exercise(
    "tree_split",
    "Split the examples",
    reference=[tree_split],
    hints=[
        "Loop over `zip(rows, labels)` once. `row[attribute]` says which group a row and its label "
        "belong to.",
        "When a value occurs for the first time, start two new empty lists for it.",
    ],
)


def split_case(table: Table, attribute: str) -> Case:
    call = "tree_split(rows, labels, attribute)"
    return Case(call, rows=table[0], labels=table[1], attribute=attribute)


@split.fixed("small tables", share=1, rules=["unchanged"])
def split_examples() -> list[Case]:
    table = table_of("XYZ", p="aba", q="ccc")
    stories = [{"oil": False}, {"oil": True}, {"oil": False}], list("YXX"), ["oil"]
    return [split_case(table, "p"), split_case(table, "q"), split_case(stories, "oil")]


@split.random("random tables and Reuters stories", share=1)
def split_drawn(rng: Generator) -> list[Case]:
    return [split_case(draw_table(rng, 8), "q"), split_case(draw_stories(rng, 6), "said")]


@split.mistake(
    "labels-not-split",
    "Every group has all the labels. Put each label only in the same group as its row.",
)
def all_labels(rows: list[Row], labels: list[str], attribute: str) -> dict[Any, Any]:
    values = {row[attribute] for row in rows}
    return {v: ([row for row in rows if row[attribute] == v], labels) for v in values}


@split.mistake(
    "group-overwritten",
    "Each group holds only its last example. If a group already exists, append to it instead "
    "of replacing it.",
)
def last_only(rows: list[Row], labels: list[str], attribute: str) -> dict[Any, Any]:
    return {row[attribute]: ([row], [label]) for row, label in zip(rows, labels)}


@split.mistake(
    "lists-shared",
    "Every group holds every example. This happens when all the keys refer to the same pair of "
    "lists. Make a new pair of lists for each value.",
)
def shared_lists(rows: list[Row], labels: list[str], attribute: str) -> dict[Any, Any]:
    return dict.fromkeys((row[attribute] for row in rows), (rows, labels))


@split.family(
    {
        "labels-not-split": "",
        "label-of-equal-row": "Rows that are equal all get the label of the first of them. This "
        "happens with `rows.index`, which finds the first equal row. Equal rows can have different "
        "labels, so go through the rows and the labels together.",
        "labels-from-the-start": "Each group gets the first labels of the whole list. This happens "
        "when a row's position in its group is used as its position in `labels`.",
        "first-example-lost": "The first example of each group is missing. This happens when you "
        "make the new lists for a value, but do not add the current example to them.",
    },
    {
        "attribute-removed": "You remove the attribute from the rows, as many versions of ID3 do. "
        "Here each row stays whole."
    },
    {
        "pair-reversed": "Your groups have the labels first. Put the rows first, and then the "
        "labels."
    },
)
def split_slips(slips: Slips, rows: list[Row], labels: list[str], attribute: str) -> Any:
    groups = {}
    for value, (part, classes) in tree_split(rows, labels, attribute).items():
        if "first-example-lost" in slips:
            part, classes = part[1:], classes[1:]
        ways = {
            "labels-not-split": labels,
            "label-of-equal-row": [labels[rows.index(row)] for row in part],
            "labels-from-the-start": labels[: len(part)],
        }
        if "attribute-removed" in slips:
            part = [{key: row[key] for key in row if key != attribute} for row in part]
        pair = part, slips.pick(ways, classes)
        groups[value] = pair[::-1] if "pair-reversed" in slips else pair
    return groups


@split.property(
    "Each value of your dict should be a pair of two lists of the same length: the rows of the "
    "group, and their labels. One of your values has another form."
)
def groups_are_pairs(result: dict[Any, Any]) -> bool:
    return all(
        isinstance(group, list)
        and [type(part) for part in group] == [list, list]
        and len(group[0]) == len(group[1])
        and all(isinstance(row, dict) for row in group[0])
        for group in result.values()
    )


@split.property(
    "Together, your groups should have each example's label exactly once, and they do not. Check "
    "that every row is added to one group, and that its own label is added with it."
)
def each_label_once(result: dict[Any, Any], labels: list[str]) -> bool:
    return sorted(label for _, its in result.values() for label in its) == sorted(labels)


# ---- Choosing a question

question = Exercise(
    "tree_question",
    "The best attribute for a node",
    reference=[tree_question],
    hints=[
        "`tree_gain` takes a column: the list of one attribute's values, with one value from each "
        "row.",
        "Compare only the names in `attributes`. `max` with a `key=` function returns the name for "
        "which that function is greatest.",
    ],
)


def gain_of_question(result: Any, gains: dict[str, float]) -> dict[str, Any]:
    """Tied attributes are equally right, so the choice is judged by its gain."""
    is_a_candidate = "the result is one of the names in attributes"
    if isinstance(result, str) and result in gains:
        return {is_a_candidate: True, "gain of that attribute": gains[result]}
    if isinstance(result, float):
        return {is_a_candidate: False, "kind of result": "a number"}
    return {is_a_candidate: False, "kind of result": "something else" if result else "nothing"}


def question_case(rows: list[Row], labels: list[str], attributes: list[str]) -> Case:
    return Case(
        "tree_question(rows, labels, attributes)",
        rows=rows,
        labels=labels,
        attributes=attributes,
        view=gain_of_question,
        facts={"gains": trees.attribute_gains(rows, labels, attributes)},
    )


@question.fixed("the loans, ties, and attributes that are not candidates", share=1)
def question_examples() -> list[Case]:
    rows, labels, _ = table_of("XXYY", p="abab", q="aabb", r="ccdd", s="abba")
    offers = [["p", "q", "r"], ["p", "s"], ["s"], ["s", "r"]]
    tables = [
        # The gains are close, and Gini impurity prefers the other attribute.
        table_of("XXXYYYYY", p="abbbbbbb", q="bbbaabbb"),
        table_of("XXXYYYYY", p="bbbaabbb", q="abbbbbbb"),
        # More than 3 bits remain after either split.
        table_of("ABCDEFGHIJKL", p="aaaaaaaaaaaa", q="aaaaaaaaaaab"),
        table_of("XY", p="aa"),
        table_of("XX", p="ab"),
    ]
    return [
        question_case(*loan_table()),
        *(question_case(rows, labels, offer) for offer in offers),
        *(question_case(*table) for table in tables),
    ]


@question.random("random tables and Reuters stories", share=1)
def question_drawn(rng: Generator) -> list[Case]:
    tables = [draw_table(rng, 8), draw_table(rng, 11), draw_stories(rng, 12)]
    return [question_case(*table) for table in tables]


def nats(items: Any) -> float:
    counts = Counter(items)
    return -sum(n / counts.total() * math.log(n / counts.total()) for n in counts.values())


def gain_of(rows: list[Row], labels: list[str], name: str) -> float:
    """Rounded, so that a tie goes to the first attribute on every platform."""
    values = [row[name] for row in rows]
    return round(nats(values) + nats(labels) - nats(zip(values, labels)), 9)


@question.mistake(
    "least-gain",
    "You choose the attribute with the smallest gain. The best attribute has the greatest gain.",
)
def least_gain(rows: list[Row], labels: list[str], attributes: list[str]) -> str:
    return min(attributes, key=lambda name: gain_of(rows, labels, name))


@question.mistake(
    "every-key-on-offer",
    "You sometimes return a name that is not in `attributes`. This happens when you compare every "
    "key of the rows. Only the names in `attributes` are candidates.",
)
def any_key(rows: list[Row], labels: list[str], attributes: list[str]) -> str:
    return max(rows[0], key=lambda name: gain_of(rows, labels, name))


@question.mistake(
    "gain-not-name",
    "You return a number, such as a gain. Return the name of the attribute with the greatest gain.",
)
def best_gain(rows: list[Row], labels: list[str], attributes: list[str]) -> float:
    return max(gain_of(rows, labels, name) for name in attributes)


@question.mistake(
    "no-choice-without-gain",
    "When every gain is 0, you return no name. This happens when a search accepts only gains above "
    "0. You must still return one of the names.",
)
def must_beat_zero(rows: list[Row], labels: list[str], attributes: list[str]) -> str | None:
    best = max(attributes, key=lambda name: gain_of(rows, labels, name))
    return best if gain_of(rows, labels, best) > 0 else None


@question.family(
    {
        "always-the-first": "Your choices have the same gains as always choosing the first "
        "candidate. This happens when all the candidates get the same score, or when `return` is "
        "inside the loop. Print the score of each candidate.",
        "always-the-last": "Your choices have the same gains as always choosing the last "
        "candidate. This happens when all the candidates get the same score, or when the best "
        "score so far is never updated. Print the score of each candidate.",
        "best-single-branch": "Your choices are those of the attribute with the best single "
        "branch. An attribute's gain depends on all its branches together, so compute one score "
        "for each attribute.",
        "ratio-for-gain": "Your choices are those of the gain ratio, which some tree learners use. "
        "This task compares the information gain itself.",
        "gini-for-entropy": "Your choices are those of Gini impurity, which many tree learners "
        "use. This task compares information gain, which is based on entropy.",
    }
)
def question_slips(slips: Slips, rows: list[Row], labels: list[str], attributes: list[str]) -> str:
    def score(name: str) -> float:
        groups = [classes for _, classes in tree_split(rows, labels, name).values()]
        gain = gain_of(rows, labels, name)
        scores = {
            "best-single-branch": -min(len(group) * nats(group) for group in groups),
            "ratio-for-gain": gain / (nats(row[name] for row in rows) or 1),
            "gini-for-entropy": sum(n * n / len(g) for g in groups for n in Counter(g).values()),
        }
        return round(slips.pick(scores, gain), 7)

    ends = {"always-the-first": attributes[0], "always-the-last": attributes[-1]}
    return slips.pick(ends, max(attributes, key=score))


@question.property(
    "You return several things, such as a pair or a list. Return only the name of the best "
    "attribute."
)
def is_one_thing(result: Any) -> bool:
    return not isinstance(result, list | dict)


@question.property(
    "You should return one of the names in `attributes`, and sometimes you return something else. "
    "The rows may have other keys too, but those are not candidates."
)
def is_a_candidate(result: Any, attributes: list[str]) -> bool:
    return result in attributes


@question.property(
    "Another candidate has a greater information gain than the one that you choose. For the case "
    "shown, print the score that you give each candidate, and compare it with `tree_gain` for that "
    "attribute's column. If they agree, check how you keep the best one."
)
def has_the_greatest_gain(result: str, gains: dict[str, float]) -> bool:
    return all(gains[result] > other - 1e-6 for other in gains.values())


# ---- Predicting what trees do

intuition = Question(
    "tree_intuition",
    "Work out a tree by hand",
    answers={"tree_gain_of_not": 0, "tree_review_leaves": 4, "tree_fewest_errors": 3},
    hints=[
        'Write down the labels of the reviews with "not", and of those without it. Is either group '
        "purer than the whole set?",
        "Follow the three steps of ID3 exactly, first at the root and then in each branch.",
        "Can any decision node send two identical rows to different branches?",
    ],
)
intuition.wrong(
    "useful-means-gain",
    '"not" affects the label, but gain measures one attribute alone. Look at the labels in the '
    'two groups that "not" makes.',
    tree_gain_of_not=1,
)
intuition.wrong(
    "stops-at-the-root",
    "ID3 has only three reasons to stop. Is any of them true at the root?",
    tree_review_leaves=1,
)
intuition.wrong(
    "one-question-is-enough",
    "After the first split, are the groups pure? If not, each group needs its own decision node.",
    tree_review_leaves=2,
)
intuition.wrong(
    "one-branch-is-enough",
    "You split again in only one branch. Is the group in the other branch pure?",
    tree_review_leaves=3,
)
intuition.wrong(
    "deep-trees-fit-everything",
    "No tree can separate identical rows, even a very deep one. They all reach the same leaf, "
    "which predicts a single label.",
    tree_fewest_errors=0,
)


# ---- Growing a tree

grow = Exercise(
    "tree_grow",
    "Grow a tree",
    reference=[trees.tree_grow],
    needs=[leaf, split, question],
    forbid=LIBRARY,
    hints=[
        "Start with `tree_leaf`. If any of the three reasons to stop is true, return that leaf.",
        "Otherwise, add two keys to the leaf's dict. Each branch leads to the result of "
        "`tree_grow` on one of the groups from `tree_split`.",
        "Give each recursive call a new list of attributes, without the one that you chose, and a "
        "`max_depth` that is smaller by one. `None` must stay `None`, and `0` is not the same as "
        "`None`.",
    ],
)


def any_right_tree(result: Any, right_trees: list[Tree]) -> Any:
    """Where attributes tie there are several right trees, and the first stands for them all."""
    return right_trees[0] if result in right_trees else result


def grow_case(table: Table, max_depth: int | None = None) -> Case:
    arguments: dict[str, Any] = dict(zip(("rows", "labels", "attributes"), table))
    if max_depth is not None:
        arguments["max_depth"] = max_depth
    call = f"tree_grow({', '.join(arguments)})"
    right_trees = list(trees.every_right_tree(*table, max_depth))
    if len(right_trees) == 1:
        return Case(call, **arguments)
    return Case(call, view=any_right_tree, facts={"right_trees": right_trees}, **arguments)


def has_one_tree(table: Table, max_depth: int | None, depth: int) -> bool:
    """Whether just one tree is right, and is this deep. Ties would blur a diagnosis."""
    first, *others = itertools.islice(trees.every_right_tree(*table, max_depth), 2)
    return not others and depth_of(first) == depth


@grow.fixed("the loans, and the reasons to stop", share=1, rules=["unchanged"])
def grow_examples() -> list[Case]:
    return [
        grow_case(table_of("XX", p="ab")),
        grow_case(table_of("XYY", p="abb")),
        grow_case(table_of("YXYX", p="aaab")),
        grow_case(table_of("XYY", p="abb"), max_depth=0),
        grow_case(table_of("XYY", p="aaa")),
        grow_case(([{"p": "a"}, {"p": "b"}], ["Y", "X"], [])),
        grow_case(loan_table()),
        grow_case(loan_table(), max_depth=1),
        grow_case(table_of("XXXXXYX", p="bbbaaaa", q="aaabbaa", r="aaaaaab"), max_depth=3),
        grow_case(table_of("XXXXXYX", p="bbbaaaa", q="aaabbaa", r="aaaaaab"), max_depth=1),
        grow_case(([{"p": "a", "q": "a"}, {"p": "a", "q": "b"}], ["X", "Y"], ["p"])),
        grow_case(table_of("X" * 20 + "Y", p="a" * 20 + "b")),
        # Counts above 256 can be equal without being the same object.
        Case("tree_grow([row] * 300, [label] * 300, ['p'])", row={"p": "a"}, label="X"),
        # The lesson goes on to use the lists that it passes, so they must come back whole.
        Case(
            "[tree_grow(rows, labels, attributes), rows, labels, attributes]",
            rows=[{"p": "a"}, {"p": "b"}],
            labels=["X", "Y"],
            attributes=["p"],
        ),
    ]


@grow.fixed("tied questions, and questions without gain", share=1)
def grow_ties() -> list[Case]:
    return [
        grow_case(table_of("XYYX", p="aabb", q="abab")),
        grow_case(table_of("XXY", p="aab", q="ccd"), max_depth=3),
    ]


@grow.random("random tables", share=2)
def grow_drawn(rng: Generator) -> list[Case]:
    cases = []
    for size, max_depth, depth in [(12, None, 3), (14, 2, 2)]:
        while not has_one_tree(table := draw_table(rng, size), max_depth, depth):
            pass
        cases.append(grow_case(table, max_depth))
    return cases


@grow.random("words of Reuters stories", share=1)
def grow_real_text(rng: Generator) -> list[Case]:
    while not has_one_tree(table := draw_stories(rng, 18), 2, 2):
        pass
    return [grow_case(table, max_depth=2)]


def is_finished(labels: list[str], attributes: list[str], max_depth: int | None) -> bool:
    return len(set(labels)) == 1 or not attributes or max_depth == 0


def one_less(max_depth: int | None) -> int | None:
    return None if max_depth is None else max_depth - 1


def node_from(
    recurse: Any, rows: list[Row], labels: list[str], attributes: list[str], below: int | None
) -> Tree:
    """A rightly made decision node, whose branches `recurse` grows with the limit `below`."""
    name = tree_question(rows, labels, attributes)
    rest = [other for other in attributes if other != name]
    groups = tree_split(rows, labels, name)
    branches = {value: recurse(*group, rest, below) for value, group in groups.items()}
    return tree_leaf(labels) | {"attribute": name, "branches": branches}


@grow.mistake(
    "gain-on-the-whole-data",
    "You choose attributes by their gain on the whole training set. Compute the gains again at "
    "each node, on the examples that reach that node.",
)
def ranked_once(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    def build(part: list[Row], classes: list[str], left: list[str], limit: int | None) -> Tree:
        if is_finished(classes, left, limit):
            return tree_leaf(classes)
        name = tree_question(rows, labels, left)
        rest = [other for other in left if other != name]
        groups = tree_split(part, classes, name)
        branches = {v: build(r, c, rest, one_less(limit)) for v, (r, c) in groups.items()}
        return tree_leaf(classes) | {"attribute": name, "branches": branches}

    return build(rows, labels, attributes, max_depth)


@grow.mistake(
    "attribute-used-again",
    "If identical rows have different labels, your recursion never ends. This happens when an "
    "attribute is still a candidate after you have used it. Give the recursive calls a list "
    "without that attribute, and stop when the list is empty.",
)
def never_removed(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    if is_finished(labels, attributes, max_depth):
        return tree_leaf(labels)
    name = tree_question(rows, labels, attributes)
    groups = tree_split(rows, labels, name)
    branches = {
        value: never_removed(part, classes, attributes, one_less(max_depth))
        for value, (part, classes) in groups.items()
    }
    return tree_leaf(labels) | {"attribute": name, "branches": branches}


@grow.mistake(
    "attribute-list-shared",
    "All the branches remove attributes from the same list, so an attribute that one branch "
    "uses is missing in the next branch. Make a new list, and do not change the one that you "
    "were given.",
)
def removed_in_place(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    if is_finished(labels, attributes, max_depth):
        return tree_leaf(labels)
    name = tree_question(rows, labels, attributes)
    attributes.remove(name)
    groups = tree_split(rows, labels, name)
    branches = {
        value: removed_in_place(part, classes, attributes, one_less(max_depth))
        for value, (part, classes) in groups.items()
    }
    return tree_leaf(labels) | {"attribute": name, "branches": branches}


@grow.mistake(
    "callers-list-changed",
    "The tree is right, but you remove an attribute from the list that you were given. The "
    "next tree grown with that list could not use the attribute. Make a new list.",
)
def removed_then_copied(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    def on_a_copy(part: list[Row], classes: list[str], left: list[str], limit: int | None) -> Tree:
        return removed_then_copied(part, classes, list(left), limit)

    if is_finished(labels, attributes, max_depth):
        return tree_leaf(labels)
    node = node_from(on_a_copy, rows, labels, attributes, one_less(max_depth))
    attributes.remove(node["attribute"])
    return node


@grow.mistake(
    "no-majority-leaf",
    "You try to choose an attribute when no candidate is left. The group must then become a "
    "leaf that predicts its majority class, even if the group is not pure.",
)
def needs_purity(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    if len(set(labels)) == 1 or max_depth == 0:
        return tree_leaf(labels)
    return node_from(needs_purity, rows, labels, attributes, one_less(max_depth))


@grow.mistake(
    "pure-group-split",
    "You split groups that are already pure. A group with only one class must become a leaf.",
)
def ignores_purity(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    if not attributes or max_depth == 0:
        return tree_leaf(labels)
    return node_from(ignores_purity, rows, labels, attributes, one_less(max_depth))


@grow.mistake(
    "stops-without-gain",
    "You stop when every gain is 0. Split anyway: an attribute with no gain can make the next "
    "split useful.",
)
def needs_gain(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    if max_depth == 0 or not any(gain_of(rows, labels, name) for name in attributes):
        return tree_leaf(labels)
    return node_from(needs_gain, rows, labels, attributes, one_less(max_depth))


@grow.mistake(
    "depth-off-by-one",
    "The depth of your tree is wrong by one. `max_depth` counts the decision nodes on a path: "
    "0 allows only a leaf, and 1 allows one decision node.",
)
def one_too_deep(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    if len(set(labels)) == 1 or not attributes or max_depth == -1:
        return tree_leaf(labels)
    return node_from(one_too_deep, rows, labels, attributes, one_less(max_depth))


@grow.mistake("depth-off-by-one")
def one_too_shallow(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    if len(set(labels)) == 1 or not attributes or max_depth in (0, 1):
        return tree_leaf(labels)
    return node_from(one_too_shallow, rows, labels, attributes, one_less(max_depth))


@grow.mistake(
    "limit-never-reached",
    "A `max_depth` above 0 does not limit your tree. This happens when you pass the same "
    "`max_depth` to the recursive calls, or none. The limit for a node's subtrees must be smaller "
    "by one.",
)
def same_limit(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    if is_finished(labels, attributes, max_depth):
        return tree_leaf(labels)
    return node_from(same_limit, rows, labels, attributes, max_depth)


@grow.mistake(
    "limit-ignored",
    "`max_depth` never limits your tree, even when it is 0. One cause is a test such as `if "
    "max_depth`, which treats 0 like `None`. A limit of 0 must give a leaf.",
)
def zero_as_none(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    if is_finished(labels, attributes, max_depth or None):
        return tree_leaf(labels)
    return node_from(zero_as_none, rows, labels, attributes, one_less(max_depth or None))


@grow.mistake(
    "no-limit-mishandled",
    "Your function fails when `max_depth` is `None`, which means no limit. Test for `None` "
    "separately. `not max_depth` is true for both `None` and 0. You also cannot use `<` or `-` "
    "with `None`.",
)
def none_as_zero(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    if is_finished(labels, attributes, max_depth or 0):
        return tree_leaf(labels)
    return node_from(none_as_zero, rows, labels, attributes, one_less(max_depth))


@grow.mistake("no-limit-mishandled")
def none_minus_one(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: Any = None
) -> Tree:
    if is_finished(labels, attributes, max_depth):
        return tree_leaf(labels)
    return node_from(none_minus_one, rows, labels, attributes, max_depth - 1)


@grow.family(
    {
        "limit-never-reached": "",
        "depth-off-by-one": "",
        "limit-shrinks-per-branch": "The later branches of a node get a smaller depth limit than "
        "the first branch. This happens when you reduce `max_depth` inside the loop over the "
        "branches. All the branches need the same limit.",
    },
    {
        "stops-without-gain": "",
        "stops-at-equal-rows": "You stop when the rows agree on all the remaining attributes, as "
        "some books do. That is not one of this task's three reasons to stop, so split anyway, "
        "even if there is only one branch.",
        "last-attribute-unused": "You stop when one attribute is still left. Stop only when no "
        "attribute is left.",
    },
)
def grow_slips(
    slips: Slips,
    rows: list[Row],
    labels: list[str],
    attributes: list[str],
    max_depth: int | None = None,
) -> Tree:
    stops = {
        "stops-without-gain": not any(gain_of(rows, labels, name) for name in attributes),
        "stops-at-equal-rows": all(row[a] == rows[0][a] for row in rows for a in attributes),
        "last-attribute-unused": len(attributes) <= 1,
    }
    too_deep = max_depth is not None and max_depth + ("depth-off-by-one" in slips) <= 0
    if too_deep or len(set(labels)) == 1 or slips.pick(stops, not attributes):
        return tree_leaf(labels)
    name = tree_question(rows, labels, attributes)
    rest = [other for other in attributes if other != name]
    groups, branches = tree_split(rows, labels, name), {}
    limit = max_depth if "limit-never-reached" in slips else one_less(max_depth)
    for value in dict.fromkeys(row[name] for row in rows):
        branches[value] = grow_slips(slips, *groups[value], rest, limit)
        if "limit-shrinks-per-branch" in slips:
            limit = one_less(limit)
    return tree_leaf(labels) | {"attribute": name, "branches": branches}


def nodes_of(tree: Any) -> list[Any]:
    """List every node of a tree, whatever form its leaves have."""
    if not isinstance(tree, dict) or not isinstance(tree.get("branches"), dict):
        return [tree]
    return [tree, *(node for child in tree["branches"].values() for node in nodes_of(child))]


def add_tree_properties(exercise: Exercise) -> None:
    """State what is true of every tree, for an exercise that returns one."""

    @exercise.property(
        'Every node should be a dict with the keys "label", "right" and "total", and one of yours '
        "is not. Both leaves and decision nodes need these three keys."
    )
    def every_node_has_a_label(result: Any) -> bool:
        keys = {"label", "right", "total"}
        return all(isinstance(node, dict) and keys <= set(node) for node in nodes_of(result))

    @exercise.property(
        'A leaf should have neither "attribute" nor "branches", not even with an empty value. A '
        "decision node should have both, with at least one branch. One of your nodes is neither "
        "kind."
    )
    def leaf_or_decision(result: Tree) -> bool:
        decisions = [node for node in nodes_of(result) if {"attribute", "branches"} & set(node)]
        return all(node.get("attribute") and node.get("branches") for node in decisions)

    @exercise.property(
        'The "total" of a decision node should be the sum of the totals of its branches, and in '
        "your tree it is not. Check that every branch is kept, and that each is made from only its "
        "own group of examples."
    )
    def totals_add_up(result: Tree) -> bool:
        return all(
            node["total"] == sum(child["total"] for child in node["branches"].values())
            for node in nodes_of(result)
            if "branches" in node
        )


add_tree_properties(grow)


@grow.property("Your tree splits a group that has only one class. Such a group must become a leaf.")
def pure_nodes_are_leaves(result: Tree) -> bool:
    return not any("branches" in n and n["right"] == n["total"] for n in nodes_of(result))


@grow.property(
    "Your tree tests the same attribute twice on one path. Give the recursive calls a list without "
    "the attribute that you have used."
)
def no_attribute_twice(result: Tree) -> bool:
    return not any(
        below.get("attribute") == node["attribute"]
        for node in nodes_of(result)
        if "branches" in node
        for below in nodes_of(node)[1:]
    )


# ---- Prediction

predict = Exercise(
    "tree_predict",
    "Predict with a tree",
    reference=[tree_predict],
    forbid=LIBRARY,
    hints=[
        "At a decision node, look up the row's value for the node's attribute, and move to the "
        "branch with that key.",
        "You must stop in two cases: the node has no branches, or it has no branch for this value. "
        "In both cases, the prediction is stored in the current node.",
    ],
)


def predict_case(tree: Tree, rows: list[Row]) -> Case:
    return Case("[tree_predict(tree, row) for row in rows]", tree=tree, rows=rows)


@predict.fixed("a leaf, the loans, and words", share=1)
def predict_examples() -> list[Case]:
    stories = [{"oil": oil, "palm": palm} for oil in (False, True) for palm in (False, True)]
    return [
        predict_case(tree_leaf(["No", "Yes", "Yes"]), [{"age": "old"}]),
        predict_case(loan_tree(), loan_table()[0][1:4]),
        predict_case(story_tree(), stories),
        predict_case(deep_tree(), deep_table()[0][3:]),
    ]


@predict.fixed("values without a branch", share=1)
def predict_unseen() -> list[Case]:
    rows = [{"own_house": "false", "has_job": "retired"}, {"own_house": "?", "has_job": "false"}]
    return [predict_case(loan_tree(), [row]) for row in rows]


@predict.random("random trees", share=2)
def predict_drawn(rng: Generator) -> list[Case]:
    rows = [dict(zip("pqr", values)) for values in itertools.product("abc", repeat=3)]
    return [predict_case(draw_tree(rng, 12), rows)]


@predict.mistake(
    "global-majority",
    "When a value has no branch, you predict the root's majority class, which ignores the "
    "earlier answers. Use the majority class of the last node that the row reached.",
)
def back_to_the_root(tree: Tree, row: Row) -> str:
    node = tree
    while "branches" in node:
        if row[node["attribute"]] not in node["branches"]:
            return tree["label"]
        node = node["branches"][row[node["attribute"]]]
    return node["label"]


@predict.mistake(
    "unseen-value",
    "You assume that every value has a branch. A node has branches only for the values that its "
    "training examples had.",
)
def assumes_a_branch(tree: Tree, row: Row) -> str:
    while "branches" in tree:
        tree = tree["branches"][row[tree["attribute"]]]
    return tree["label"]


@predict.mistake(
    "one-step-only",
    "You stop after the first decision node. A branch may lead to another decision node, so "
    "continue until there is no branch to follow.",
)
def one_step(tree: Tree, row: Row) -> str:
    if "branches" in tree:
        tree = tree["branches"].get(row[tree["attribute"]], tree)
    return tree["label"]


@predict.family(
    {
        "global-majority": "",
        "unseen-gives-none": "When a value has no branch, you return None. Use the majority class "
        "of the last node that the row reached.",
        "unseen-takes-a-branch": "When a value has no branch, you follow the first branch anyway. "
        "Stop at that node, and use its own majority class.",
        "unseen-takes-largest": "When a value has no branch, you follow the branch with the most "
        "examples, as some programs do. Here you stop at that node, and use its own majority "
        "class.",
    },
    {
        "one-step-only": "",
        "false-as-missing": "You stop when the row's value is False, although the node has a "
        "branch for False. This happens with a test such as `if value`. Test whether the value is "
        "one of the branches' keys.",
    },
)
def predict_slips(slips: Slips, tree: Tree, row: Row) -> str | None:
    node = tree
    while "branches" in node and (node is tree or "one-step-only" not in slips):
        value, children = row[node["attribute"]], list(node["branches"].values())
        if value in node["branches"] and (value or "false-as-missing" not in slips):
            node = node["branches"][value]
        elif "unseen-takes-a-branch" in slips:
            node = children[0]
        elif "unseen-takes-largest" in slips:
            node = max(children, key=lambda child: child["total"])
        else:
            labels = {"global-majority": tree["label"], "unseen-gives-none": None}
            return slips.pick(labels, node["label"])
    return node["label"]


# ---- A tree as rules

rules = Exercise(
    "tree_rules",
    "A tree as decision rules",
    reference=[trees.tree_rules],
    hints=[
        "A single leaf gives a list with one rule, which has no conditions.",
        "For a decision node, get the rules of each subtree by recursion. Each of those rules "
        "needs one more condition: the node's attribute, with the value of that branch.",
    ],
)


def in_any_order(result: list[Rule]) -> list[Rule]:
    return sorted(result, key=repr)


def rules_case(tree: Tree) -> Case:
    return Case("tree_rules(tree)", tree=tree, view=in_any_order)


@rules.fixed("a leaf, the loans, and words", share=1)
def rules_examples() -> list[Case]:
    one_branch = trees.tree_grow(*table_of("XYY", p="aaa"))
    examples = [tree_leaf(["No"]), loan_tree(), story_tree(), one_branch, deep_tree()]
    return [rules_case(tree) for tree in examples]


@rules.random("random trees", share=1)
def rules_drawn(rng: Generator) -> list[Case]:
    return [rules_case(draw_tree(rng, size)) for size in (7, 10)]


@rules.mistake(
    "conditions-reversed",
    "Your conditions are in order from the leaf to the root. List them from the root to the leaf.",
)
def leaf_first(tree: Tree) -> list[Rule]:
    if "branches" not in tree:
        return [([], tree["label"])]
    return [
        ([*conditions, (tree["attribute"], value)], label)
        for value, child in tree["branches"].items()
        for conditions, label in leaf_first(child)
    ]


@rules.mistake(
    "path-forgotten",
    "Each of your rules has only the last condition on its path. A rule needs all the "
    "conditions, from the root to the leaf.",
)
def last_condition(tree: Tree) -> list[Rule]:
    if "branches" not in tree:
        return [([], tree["label"])]
    return [
        (conditions or [(tree["attribute"], value)], label)
        for value, child in tree["branches"].items()
        for conditions, label in last_condition(child)
    ]


@rules.mistake(
    "first-branch-only",
    "You return only the rule of the first leaf. This happens when `return` is inside the loop "
    "over the branches. Collect the rules of all the branches first.",
)
def first_branch(tree: Tree) -> list[Rule]:
    for value, child in tree.get("branches", {}).items():
        return [([(tree["attribute"], value), *rest], label) for rest, label in first_branch(child)]
    return [([], tree["label"])]


@rules.property(
    "Your result should be a list of rules, and each rule should be a pair: first a list of "
    "conditions, and then a label. Yours has another form. A single leaf also gives a list, with "
    "one rule that has an empty list of conditions."
)
def rules_are_pairs(result: Any) -> bool:
    return isinstance(result, list) and all(
        isinstance(rule, list) and [type(part) for part in rule] == [list, str] for rule in result
    )


@rules.property(
    "Each condition should be a pair of an attribute and a value, and one of yours is not. Do not "
    "join the two into a string, or add them to the list as two separate items."
)
def conditions_are_pairs(result: list[Any]) -> bool:
    return all(isinstance(each, list) and len(each) == 2 for path, _ in result for each in path)


@rules.property(
    "There should be exactly one rule for each leaf, but you return more rules than there are "
    "leaves. This happens when decision nodes give rules too, or when a list keeps the rules of an "
    "earlier call."
)
def no_extra_rules(result: list[Any], tree: Tree) -> bool:
    return len(result) <= sum("branches" not in node for node in nodes_of(tree))


@rules.property(
    "There should be exactly one rule for each leaf, but some leaves have no rule. Check that you "
    "visit every branch, and keep all the rules that each recursive call returns."
)
def no_missing_rules(result: list[Any], tree: Tree) -> bool:
    return len(result) >= sum("branches" not in node for node in nodes_of(tree))


@rules.property(
    "One of your rules tests the same attribute twice. This happens when all the branches add "
    "their conditions to the same list. Give each branch its own list."
)
def one_condition_per_attribute(result: list[Any], tree: Tree) -> bool:
    names = {node.get("attribute") for node in nodes_of(tree)}
    return all([each[0] for each in path].count(name) <= 1 for path, _ in result for name in names)


@rules.property(
    "Every rule should start with a condition on the root's attribute, and one of yours does not. "
    "List the conditions from the root to the leaf, each with its attribute first and its value "
    "second."
)
def starts_at_the_root(result: list[Any], tree: Tree) -> bool:
    return "branches" not in tree or all(p and p[0][0] == tree["attribute"] for p, _ in result)


# ---- Cutting a tree back

cut = Exercise(
    "tree_cut",
    "Fix the pruning function",
    reference=[tree_cut],
    hints=[
        "Follow the draft line by line, with a depth of 0. What should it return, and what does it "
        "return?",
        "A function that is given a dict gets the dict itself, not a copy. Which line of the draft "
        "changes the caller's tree?",
    ],
)


def cut_cases(tree: Tree, depths: list[int]) -> list[Case]:
    cases = [Case("tree_cut(tree, depth)", tree=tree, depth=depth) for depth in depths]
    return [*cases, Case("[tree_cut(tree, 1), tree]", tree=tree)]


@cut.fixed("the loans", share=1, rules=["unchanged"])
def cut_examples() -> list[Case]:
    return [
        *cut_cases(loan_tree(), [0, 1, 2, 5]),
        Case("tree_cut(tree, depth)", tree=tree_leaf(["No"]), depth=1),
        Case("tree_cut(tree, depth)", tree=deep_tree(), depth=4),
    ]


@cut.random("random trees", share=1)
def cut_drawn(rng: Generator) -> list[Case]:
    return cut_cases(draw_tree(rng), [2, 3])


@cut.mistake(
    "as-given",
    "Both bugs of the draft remain: the result is one level too deep, and the function changes "
    "the tree that it is given.",
)
def draft_cut(tree: Tree, depth: int) -> Tree:
    if depth < 0 or "branches" not in tree:
        return {key: tree[key] for key in ("label", "right", "total")}
    tree["branches"] = {v: draft_cut(child, depth - 1) for v, child in tree["branches"].items()}
    return tree


@cut.mistake(
    "depth-off-by-one",
    "The pruned tree is one level too deep. At a depth of 0, the result must have no decision "
    "node.",
)
def cut_too_low(tree: Tree, depth: int) -> Tree:
    if depth < 0 or "branches" not in tree:
        return {key: tree[key] for key in ("label", "right", "total")}
    branches = {v: cut_too_low(child, depth - 1) for v, child in tree["branches"].items()}
    return tree | {"branches": branches}


@cut.mistake(
    "original-changed",
    "The depth is right, but you also prune the tree that you were given, so its deeper nodes "
    "are lost. Build new dicts for the nodes of the result.",
)
def cut_in_place(tree: Tree, depth: int) -> Tree:
    if depth == 0 or "branches" not in tree:
        return {key: tree[key] for key in ("label", "right", "total")}
    tree["branches"] = {v: cut_in_place(child, depth - 1) for v, child in tree["branches"].items()}
    return tree


@cut.mistake(
    "leaf-keeps-attribute",
    'When you turn a decision node into a leaf, you remove "branches" but keep "attribute". A '
    "leaf has only three keys.",
)
def branches_dropped(tree: Tree, depth: int) -> Tree:
    if depth == 0 or "branches" not in tree:
        return {key: value for key, value in tree.items() if key != "branches"}
    branches = {v: branches_dropped(child, depth - 1) for v, child in tree["branches"].items()}
    return tree | {"branches": branches}


add_tree_properties(cut)


@cut.property(
    "Your result has a path with more decision nodes than `depth` allows. Check when you make a "
    "leaf, and that the depth is smaller by one in each recursive call."
)
def not_too_deep(result: Tree, depth: int) -> bool:
    return depth_of(result) <= depth


@cut.property(
    "You cut off too much. Your result should keep `depth` levels of decision nodes, if the tree "
    "has that many. Only a depth of 0 turns a decision node into a leaf."
)
def not_too_shallow(result: Tree, tree: Tree, depth: int) -> bool:
    return depth_of(result) >= min(depth, depth_of(tree))


# ---- Errors against depth

errors = Exercise(
    "tree_errors_by_depth",
    "Errors at each depth",
    reference=[trees.tree_errors_by_depth],
    needs=[predict, cut],
    forbid=LIBRARY,
    hints=[
        "For each depth, cut the original tree once, and then predict every row with the pruned "
        "tree.",
        "An error is a prediction that differs from the row's label. `sum` counts `True` as 1.",
    ],
)


def errors_case(tree: Tree, table: Table, depths: list[int]) -> Case:
    call = "tree_errors_by_depth(tree, rows, labels, depths)"
    return Case(call, tree=tree, rows=table[0], labels=table[1], depths=depths)


@errors.fixed("the loans", share=1)
def errors_examples() -> list[Case]:
    rows, labels, names = loan_table()
    return [
        errors_case(loan_tree(), (rows[:4], labels[:4], names), [0, 1, 2]),
        errors_case(loan_tree(), (rows[:3], labels[:3], names), [1, 5, 0, 1]),
        errors_case(deep_tree(), deep_table(), [3, 4]),
    ]


@errors.random("random trees on new examples", share=1)
def errors_drawn(rng: Generator) -> list[Case]:
    lists = ([0, 1, 2, 3], [3, 1])
    return [errors_case(draw_tree(rng), draw_table(rng, 15), depths) for depths in lists]


def count_wrong(tree: Tree, rows: list[Row], labels: list[str]) -> int:
    return sum(tree_predict(tree, row) != label for row, label in zip(rows, labels))


@errors.mistake(
    "counted-the-right-ones", "You count the correct predictions. Count the wrong ones."
)
def right_ones(tree: Tree, rows: list[Row], labels: list[str], depths: list[int]) -> list[int]:
    return [len(rows) - count_wrong(tree_cut(tree, depth), rows, labels) for depth in depths]


@errors.mistake(
    "rates-not-counts", "You return proportions of errors. The task asks for numbers of errors."
)
def rates(tree: Tree, rows: list[Row], labels: list[str], depths: list[int]) -> list[float]:
    return [count_wrong(tree_cut(tree, depth), rows, labels) / len(rows) for depth in depths]


@errors.mistake(
    "cut-of-a-cut",
    "Your counts are wrong when a depth follows a smaller one. This happens when you cut the "
    "result of the previous cut, which has lost its deeper nodes. Cut the original tree every "
    "time, and do not change it.",
)
def cut_again(tree: Tree, rows: list[Row], labels: list[str], depths: list[int]) -> list[int]:
    return [count_wrong(tree := tree_cut(tree, depth), rows, labels) for depth in depths]


@errors.mistake(
    "cut-not-used",
    "You count the errors of the whole tree at every depth. `tree_cut` returns a new tree, so "
    "predict with that one.",
)
def uncut(tree: Tree, rows: list[Row], labels: list[str], depths: list[int]) -> list[int]:
    return [count_wrong(tree, rows, labels) for _ in depths]


@errors.family(
    {
        "cut-of-a-cut": "",
        "cut-not-used": "",
        "depths-sorted": "Your counts are in order of rising depth. Keep the order of `depths`.",
        "positions-for-depths": "You cut at the depths 0, 1, 2 and so on. These are positions in "
        "the list. Use the values in `depths`.",
    },
    {
        "counted-the-right-ones": "",
        "count-not-reset": "Each count also includes the errors of the earlier depths. This "
        "happens when the counter is not set back to 0 for each depth.",
    },
    {"rates-not-counts": ""},
)
def error_slips(
    slips: Slips, tree: Tree, rows: list[Row], labels: list[str], depths: list[int]
) -> list[float]:
    used = {
        "cut-of-a-cut": itertools.accumulate(depths, min),
        "cut-not-used": [depth_of(tree)] * len(depths),
        "depths-sorted": sorted(depths),
        "positions-for-depths": range(len(depths)),
    }
    counts = [count_wrong(tree_cut(tree, d), rows, labels) for d in slips.pick(used, depths)]
    if "counted-the-right-ones" in slips:
        counts = [len(rows) - count for count in counts]
    if "count-not-reset" in slips:
        counts = list(itertools.accumulate(counts))
    return [count / len(rows) if "rates-not-counts" in slips else count for count in counts]


# ---- Quiz items

CLASSES = ["negative", "positive"]


def examples_of(groups: list[Row], counts: Any) -> tuple[list[Row], list[str]]:
    """Return copies of each row. `counts` has its numbers of negative and positive copies."""
    rows, labels = [], []
    for row, its_counts in zip(groups, counts):
        for label, count in zip(CLASSES, its_counts):
            rows += [row] * count
            labels += [label] * count
    return rows, labels


@question.quiz(
    "The next question in a branch",
    question="""
    The table says which words are in each of ten training reviews.

    | "not" | "good" | "dull" | "plot" | Class |
    |---|---|---|---|---|
    {{ table }}

    The root of a tree has already been chosen, and it asks about "not". The tree is now grown by
    information gain, as in ID3. Which word is tested next, in the branch where "not" is present?
    """,
    answer="tree_question(rows, labels, options)",
    working="""
    Only the {{ len(rows) }} reviews that have "not" reach this branch. On those reviews, the gain
    is {{ a = gains["good"] }} for "good", {{ b = gains["dull"] }} for "dull" and
    {{ c = gains["plot"] }} for "plot". You need no logarithms to see which is greatest, because
    one word splits these reviews into two pure groups:
    "{{ options[[a, b, c].index(max(a, b, c))] }}".
    """,
    catches=[],
    wrong={
        "tree_question(all_rows, all_labels, options)": "That word is the best of the three on the "
        "whole training set. Compute the gains again at each node, on the examples that reach it."
    },
)
def quiz_next_question(rng: Generator) -> dict[str, Any] | None:
    options = ["good", "dull", "plot"]
    in_branch, elsewhere = rng.choice(options, 2, replace=False)
    all_rows, all_labels = [], []
    for has_not in rng.permutation([True] * 5 + [False] * 5):
        row = {"not": bool(has_not)} | {word: bool(rng.integers(2)) for word in options}
        all_rows.append(row)
        all_labels.append(CLASSES[not row[in_branch] if has_not else row[elsewhere]])
    rows, labels = tree_split(all_rows, all_labels, "not")[True]
    if min(labels.count(label) for label in CLASSES) < 2:
        return None
    overall = sorted(trees.attribute_gains(all_rows, all_labels, options).values())
    if overall[2] - overall[1] < 0.05:
        return None
    return {
        "options": options,
        "table": [[*row.values(), label] for row, label in zip(all_rows, all_labels)],
        "all_rows": all_rows,
        "all_labels": all_labels,
        "rows": rows,
        "labels": labels,
        "gains": trees.attribute_gains(rows, labels, options),
    }


@grow.quiz(
    "The training errors of a full tree",
    question="""
    Each training review is described by only two attributes. The table counts the reviews.

    | Has "good" | Has "not" | Negative reviews | Positive reviews |
    |---|---|---|---|
    {{ table }}

    A decision tree is grown on these reviews, with no limit on its depth, until every path has
    tested both attributes. How many of the training reviews does it classify wrongly?
    """,
    answer='tree_errors_by_depth(tree_grow(rows, labels, ["good", "not"]), rows, labels, [2])[0]',
    working="""
    Reviews in the same row of the table have the same attributes, so they reach the same leaf. The
    leaf predicts their majority class, and is wrong for the others. The smaller counts of the four
    rows are {{ smaller = [min(row[2:]) for row in table] }}, and they add up to {{ sum(smaller) }}.
    """,
    decimals=0,
    catches=[],
    wrong={
        "0": "No tree can separate reviews that have the same attributes, even a very deep one. "
        "They all reach the same leaf, which predicts a single class.",
        "min(map(labels.count, CLASSES))": "You use one majority class for all the reviews. Each "
        "leaf predicts its own majority class.",
        "sum(max(row[2:]) for row in table)": "You count the reviews that the tree gets right.",
    },
)
def quiz_full_tree(rng: Generator) -> dict[str, Any]:
    groups = [{"good": good, "not": has_not} for good in (True, False) for has_not in (True, False)]
    counts = [rng.permutation([rng.integers(1, 12), rng.integers(12, 30)]) for _ in groups]
    rows, labels = examples_of(groups, counts)
    table = [[*row.values(), *its_counts] for row, its_counts in zip(groups, counts)]
    return {"table": table, "rows": rows, "labels": labels}


@predict.quiz(
    "Errors on new examples",
    question="""
    A decision tree classifies film reviews by the film's genre alone. The table counts the
    reviews. A genre with no training reviews gets no branch, and for such a genre the tree
    predicts the majority class of the root.

    |Genre|Training: negative|Training: positive|Validation: negative|Validation: positive|
    |---|---|---|---|---|
    {{ table }}

    How many of the validation reviews does the tree classify wrongly?
    """,
    answer="tree_errors_by_depth(tree, rows, labels, [1])[0]",
    working="""
    The training counts decide what is predicted: {{ predicted[0] }} for comedy, and
    {{ predicted[1] }} for drama. Horror has no branch, so it gets the majority class of all the
    training reviews, which is {{ predicted[2] }}. The validation reviews of the other class are
    errors. There are {{ wrong }} of them, or {{ sum(wrong) }} in all.
    """,
    decimals=0,
    catches=["counted-the-right-ones"],
    wrong={
        "sum(min(row[3:]) for row in table)": "You take each genre's majority class from the "
        "validation set. The tree's predictions come from the training set alone.",
        "sum(wrong[:2])": "You leave out the horror reviews. The tree still predicts a class for a "
        "value that it has not seen.",
        "sum(min(row[1:3]) for row in table)": "You count the errors on the training set.",
    },
)
def quiz_new_examples(rng: Generator) -> dict[str, Any] | None:
    groups = [{"genre": genre} for genre in ("comedy", "drama", "horror")]
    smaller, larger = rng.integers(3, 15, 2).tolist(), rng.integers(15, 40, 2).tolist()
    seen = rng.permutation([[smaller[0], larger[0]], [larger[1], smaller[1]]]).tolist()
    train = [*seen, [0, 0]]
    if smaller[0] + larger[1] == larger[0] + smaller[1]:
        return None
    validation = [rng.choice(range(2, 16), 2, replace=False).tolist() for _ in groups]
    tree = trees.tree_grow(*examples_of(groups, train), ["genre"])
    rows, labels = examples_of(groups, validation)
    predicted = [tree_predict(tree, row) for row in groups]
    return {
        "table": [[row["genre"], *a, *b] for row, a, b in zip(groups, train, validation)],
        "tree": tree,
        "rows": rows,
        "labels": labels,
        "predicted": predicted,
        "wrong": [counts[label == "negative"] for counts, label in zip(validation, predicted)],
    }


@errors.quiz(
    "The result to report",
    question="""
    A decision tree is pruned to several depths. Each of the three sets has 500 examples, and the
    table counts the errors on each.

    | Depth | Training errors | Validation errors | Test errors |
    |---|---|---|---|
    {{ table }}

    Choose the depth by the standard method for three sets of data. Which number in the table is
    then the fair estimate of the chosen tree's errors on 500 new examples?
    """,
    answer="min(table, key=lambda row: row[2])[3]",
    working="""
    The depth is a hyperparameter, so choose it on the validation set. Depth
    {{ depth = depths[validation.index(min(validation))] }} has the fewest validation errors. The
    test set has played no part in this choice, so its errors at that depth are a fair estimate:
    {{ test[depths.index(depth)] }}.
    """,
    decimals=0,
    wrong={
        "min(test)": "You choose the depth on the test set. Then the test set has helped to make "
        "the model, and its result is too optimistic.",
        "min(validation)": "Those are the validation errors. The depth was chosen to make them "
        "small, so they are too optimistic. Report the test errors of the chosen depth.",
        "test[-1]": "You choose the depth with the fewest training errors. That is always the "
        "deepest tree, which overfits.",
        "min(train)": "Those are training errors. They say little about new examples.",
    },
)
def quiz_report(rng: Generator) -> dict[str, Any] | None:
    depths, level = [1, 2, 4, 6, 8, 12], rng.integers(70, 150)
    train = (level + 25 - rng.integers(8, 16, 6).cumsum()).tolist()
    curve = rng.permutation([0, 2, 4]).tolist()
    validation = (level + rng.integers(0, 8, 6) + [26, 12, *curve, 20]).tolist()
    test = (rng.integers(-7, 10, 6) + validation).tolist()
    if validation.count(min(validation)) > 1:
        return None
    table = list(zip(depths, train, validation, test))
    return {
        "table": table,
        "depths": depths,
        "train": train,
        "validation": validation,
        "test": test,
    }
