"""Exercises of lesson 02: decision trees."""

import itertools
import math
from collections import Counter
from typing import Any

from numpy.random import Generator

from autograde.authoring import Case, Exercise, Question, samples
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


# ---- A leaf

leaf = Exercise(
    "tree_leaf",
    "A leaf",
    reference=[tree_leaf],
    hints=[
        "`Counter(labels)` gives the count of each label.",
        "`max` returns the first of the items that tie. In what order must it meet the labels?",
    ],
)


@leaf.fixed("majorities and ties", share=1)
def leaf_examples() -> list[Case]:
    lists = [["Yes", "No", "Yes"], ["No"], ["Yes", "No"], list("ZYYZX"), list("XZZY"), list("XY")]
    lists += [["ab", "b", "Z"]]
    return [Case("tree_leaf(labels)", labels=labels) for labels in lists]


@leaf.random("several classes", share=1)
def leaf_drawn(rng: Generator) -> list[Case]:
    lists = [rng.choice(list("WXYZ"), size).tolist() for size in (5, 6, 9, 20)]
    return [Case("tree_leaf(labels)", labels=labels) for labels in lists]


@leaf.mistake(
    "tie-by-arrival",
    "A tie goes to the label that you met first, so shuffling the examples could change the tree. "
    "The task gives it to the label that sorts first.",
)
def first_met(labels: list[str]) -> Tree:
    [(label, right)] = Counter(labels).most_common(1)
    return {"label": label, "right": right, "total": len(labels)}


@leaf.mistake(
    "tie-to-the-last", "A tie goes to the label that sorts last. It should go to the first."
)
def last_sorted(labels: list[str]) -> Tree:
    right, label = max((count, label) for label, count in Counter(labels).items())
    return {"label": label, "right": right, "total": len(labels)}


@leaf.mistake(
    "max-of-labels",
    "You take the label that sorts last, however rare it is. Compare the labels by their counts.",
)
def greatest_label(labels: list[str]) -> Tree:
    return {"label": max(labels), "right": labels.count(max(labels)), "total": len(labels)}


# ---- Splitting the examples

split = Exercise(
    "tree_split",
    "Send the examples down the branches",
    reference=[tree_split],
    hints=[
        "Walk through `zip(rows, labels)` once. `row[attribute]` says which group a pair joins.",
        "The first time that you meet a value, start two new empty lists for it.",
    ],
)


def split_case(table: Table, attribute: str) -> Case:
    call = "tree_split(rows, labels, attribute)"
    return Case(call, rows=table[0], labels=table[1], attribute=attribute)


@split.fixed("small tables", share=1, rules=["unchanged"])
def split_examples() -> list[Case]:
    table = table_of("XYZ", p="aba", q="ccc")
    return [split_case(table, "p"), split_case(table, "q")]


@split.random("random tables and Reuters stories", share=1)
def split_drawn(rng: Generator) -> list[Case]:
    return [split_case(draw_table(rng, 8), "q"), split_case(draw_stories(rng, 6), "said")]


@split.mistake(
    "labels-not-split",
    "Every group has all the labels. A label must go down the same branch as its row.",
)
def all_labels(rows: list[Row], labels: list[str], attribute: str) -> dict[Any, Any]:
    values = {row[attribute] for row in rows}
    return {v: ([row for row in rows if row[attribute] == v], labels) for v in values}


@split.mistake(
    "group-overwritten",
    "Each group holds only its last example. Add to a group that exists, and do not replace it.",
)
def last_only(rows: list[Row], labels: list[str], attribute: str) -> dict[Any, Any]:
    return {row[attribute]: ([row], [label]) for row, label in zip(rows, labels)}


@split.mistake(
    "lists-shared",
    "Every group holds every example, as happens when all the keys share one pair of lists. "
    "Each value needs new lists of its own.",
)
def shared_lists(rows: list[Row], labels: list[str], attribute: str) -> dict[Any, Any]:
    return dict.fromkeys((row[attribute] for row in rows), (rows, labels))


# ---- Choosing a question

question = Exercise(
    "tree_question",
    "The best question for a branch",
    reference=[tree_question],
    hints=[
        "`tree_gain` wants a column: the list of one attribute's values, taken from the rows.",
        "Compare only the names in `attributes`. `max` with a `key=` function returns the name "
        "whose key is greatest.",
    ],
)


def gain_of_question(result: Any, gains: dict[str, float]) -> dict[str, Any]:
    """Tied attributes are equally right, so the choice is judged by its gain."""
    if not isinstance(result, str):
        return {"a number, not a name": True} if isinstance(result, float) else {"a name": False}
    return {"gain of that attribute": gains[result]} if result in gains else {"on offer": False}


def question_case(rows: list[Row], labels: list[str], attributes: list[str]) -> Case:
    return Case(
        "tree_question(rows, labels, attributes)",
        rows=rows,
        labels=labels,
        attributes=attributes,
        view=gain_of_question,
        facts={"gains": trees.attribute_gains(rows, labels, attributes)},
    )


@question.fixed("the loans, ties, and attributes that are not on offer", share=1)
def question_examples() -> list[Case]:
    rows, labels, _ = table_of("XXYY", p="abab", q="aabb", r="ccdd", s="abba")
    offers = [["p", "q", "r"], ["p", "s"], ["s"]]
    return [question_case(*loan_table()), *(question_case(rows, labels, o) for o in offers)]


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
    "least-gain", "You choose the attribute with the least gain. The best has the greatest."
)
def least_gain(rows: list[Row], labels: list[str], attributes: list[str]) -> str:
    return min(attributes, key=lambda name: gain_of(rows, labels, name))


@question.mistake(
    "every-key-on-offer",
    "You consider every key of the rows. Only the names in `attributes` are on offer: the others "
    "have been asked about already.",
)
def any_key(rows: list[Row], labels: list[str], attributes: list[str]) -> str:
    return max(rows[0], key=lambda name: gain_of(rows, labels, name))


@question.mistake("gain-not-name", "You return the best gain. The task asks whose it is: a name.")
def best_gain(rows: list[Row], labels: list[str], attributes: list[str]) -> float:
    return max(gain_of(rows, labels, name) for name in attributes)


@question.mistake(
    "no-choice-without-gain",
    "When every gain is 0 you choose nothing, because no attribute beats the 0 that your search "
    "starts from. One of them must still be named.",
)
def must_beat_zero(rows: list[Row], labels: list[str], attributes: list[str]) -> str | None:
    best = max(attributes, key=lambda name: gain_of(rows, labels, name))
    return best if gain_of(rows, labels, best) > 0 else None


# ---- Predicting what trees do

intuition = Question(
    "tree_intuition",
    "Think like a tree",
    answers={"tree_gain_of_not": 0, "tree_review_leaves": 4, "tree_fewest_errors": 3},
    hints=[
        "Write down the labels on each side of the question. Is either side purer than the whole?",
        "Follow the three steps to the letter, at the root and then in each branch.",
        "Can any question send two identical rows down different branches?",
    ],
)
intuition.wrong(
    "useful-means-gain",
    '"not" matters, but gain judges a word on its own. Look at the labels on each side of it.',
    tree_gain_of_not=1,
)
intuition.wrong(
    "stops-at-the-root",
    "The method has just three reasons to stop. Does any of them hold at the root?",
    tree_review_leaves=1,
)
intuition.wrong(
    "one-question-is-enough",
    "After one question, are the groups pure? If not, each needs a question of its own.",
    tree_review_leaves=2,
)
intuition.wrong(
    "one-branch-is-enough",
    "You ask a second question in one branch only. Is the other branch pure?",
    tree_review_leaves=3,
)
intuition.wrong(
    "deep-trees-fit-everything",
    "Depth cannot part identical rows. They all reach the same leaf, which has a single label.",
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
        "Start with `tree_leaf`. If any of the three reasons to stop holds, that is the result.",
        "Otherwise add two keys to it. Each branch is the result of `tree_grow` on one of the "
        "groups from `tree_split`.",
        "Give the branches a new list of attributes, without the one just asked, and a limit "
        "that is one less. No limit stays no limit, and `0` is not the same as `None`.",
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
    "Your questions come in the order of their gain on the whole data. Each branch must measure "
    "gain afresh, on its own examples.",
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
    "An attribute stays on offer after it has been asked. Where identical rows have different "
    "labels, the tree then asks it for ever. Give the branches a list without it.",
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
    "All the branches remove attributes from one shared list, so a question asked in one branch "
    "is lost to the next. Make a new list, and leave the one that you were given as it is.",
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
    "The tree is right, but you remove an attribute from the list that you were given, so the "
    "next tree grown with that list would lack it. Make a new list.",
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
    "You look for a question when no attribute is left. A group can still be mixed then, and it "
    "must become a leaf that predicts its majority.",
)
def needs_purity(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    if len(set(labels)) == 1 or max_depth == 0:
        return tree_leaf(labels)
    return node_from(needs_purity, rows, labels, attributes, one_less(max_depth))


@grow.mistake(
    "pure-group-split", "You go on splitting groups that are pure. One class alone makes a leaf."
)
def ignores_purity(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    if not attributes or max_depth == 0:
        return tree_leaf(labels)
    return node_from(ignores_purity, rows, labels, attributes, one_less(max_depth))


@grow.mistake(
    "stops-without-gain",
    "You stop when no question has any gain. Go on: a question that is useless alone can make "
    "the next one useful.",
)
def needs_gain(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    if max_depth == 0 or not any(gain_of(rows, labels, name) for name in attributes):
        return tree_leaf(labels)
    return node_from(needs_gain, rows, labels, attributes, one_less(max_depth))


@grow.mistake(
    "depth-off-by-one",
    "The depth limit is off by one. It counts questions: a limit of 0 allows only a leaf, and a "
    "limit of 1 allows one question.",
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
    "The depth limit is not lowered on the way down. A node uses up one question, so its "
    "branches may ask one fewer.",
)
def same_limit(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    if is_finished(labels, attributes, max_depth):
        return tree_leaf(labels)
    return node_from(same_limit, rows, labels, attributes, max_depth)


@grow.mistake(
    "no-limit-mishandled",
    "A `max_depth` of `None` means no limit, and needs a test of its own: `not max_depth` takes "
    "it for 0, and you cannot compare its size or subtract from it.",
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


# ---- Prediction

predict = Exercise(
    "tree_predict",
    "Follow the branches",
    reference=[tree_predict],
    forbid=LIBRARY,
    hints=[
        "At a decision node, look up the row's value for the node's attribute, and move to the "
        "branch with that key.",
        "You cannot go on in two cases: the node has no branches, or none for this value. In "
        "both, the answer is stored in the node where you stand.",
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
    "For a value without a branch you fall back on the root's majority, and forget the answers "
    "so far. Use the majority of the node where the row got stuck.",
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
    "You stop after the first question. A branch may lead to another decision node: go on until "
    "you can go no further.",
)
def one_step(tree: Tree, row: Row) -> str:
    if "branches" in tree:
        tree = tree["branches"].get(row[tree["attribute"]], tree)
    return tree["label"]


# ---- A tree as rules

rules = Exercise(
    "tree_rules",
    "A tree as rules",
    reference=[trees.tree_rules],
    hints=[
        "A lone leaf gives a list of one rule, which has no conditions.",
        "For a decision node, get the rules of each branch by recursion. Each of them lacks one "
        "condition: the answer that leads into that branch.",
    ],
)


def in_any_order(result: list[Rule]) -> list[Rule]:
    return sorted(result, key=repr)


def rules_case(tree: Tree) -> Case:
    return Case("tree_rules(tree)", tree=tree, view=in_any_order)


@rules.fixed("a leaf, the loans, and words", share=1)
def rules_examples() -> list[Case]:
    return [rules_case(tree) for tree in (tree_leaf(["No"]), loan_tree(), story_tree())]


@rules.random("random trees", share=1)
def rules_drawn(rng: Generator) -> list[Case]:
    return [rules_case(draw_tree(rng, size)) for size in (7, 10)]


@rules.mistake(
    "conditions-reversed",
    "The conditions run from the leaf up to the root. List them in the order that they are asked.",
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
    "A rule keeps only the last question on its path. It holds only if all the answers above "
    "that hold too.",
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
    "You return from inside the loop over the branches, so only one path is followed. Collect "
    "the rules of all the branches first.",
)
def first_branch(tree: Tree) -> list[Rule]:
    for value, child in tree.get("branches", {}).items():
        return [([(tree["attribute"], value), *rest], label) for rest, label in first_branch(child)]
    return [([], tree["label"])]


# ---- Cutting a tree back

cut = Exercise(
    "tree_cut",
    "Repair the cut",
    reference=[tree_cut],
    hints=[
        "Trace the draft by hand with a depth of 0. What should come back, and what does?",
        "A function that is given a dict gets the dict itself, not a copy. Which line of the draft "
        "changes the caller's tree?",
    ],
)


def cut_cases(tree: Tree, depths: list[int]) -> list[Case]:
    cases = [Case("tree_cut(tree, depth)", tree=tree, depth=depth) for depth in depths]
    return [*cases, Case("[tree_cut(tree, 1), tree]", tree=tree)]


@cut.fixed("the loans", share=1, rules=["unchanged"])
def cut_examples() -> list[Case]:
    return cut_cases(loan_tree(), [0, 1, 2, 5])


@cut.random("random trees", share=1)
def cut_drawn(rng: Generator) -> list[Case]:
    return cut_cases(draw_tree(rng), [2, 3])


@cut.mistake(
    "as-given",
    "Both faults of the draft remain: it keeps one question too many, and it changes the tree "
    "that it is given.",
)
def draft_cut(tree: Tree, depth: int) -> Tree:
    if depth < 0 or "branches" not in tree:
        return {key: tree[key] for key in ("label", "right", "total")}
    tree["branches"] = {v: draft_cut(child, depth - 1) for v, child in tree["branches"].items()}
    return tree


@cut.mistake(
    "depth-off-by-one",
    "The cut keeps one question too many. At a depth of 0 no question is left to ask.",
)
def cut_too_low(tree: Tree, depth: int) -> Tree:
    if depth < 0 or "branches" not in tree:
        return {key: tree[key] for key in ("label", "right", "total")}
    branches = {v: cut_too_low(child, depth - 1) for v, child in tree["branches"].items()}
    return tree | {"branches": branches}


@cut.mistake(
    "original-changed",
    "The depth is right, but the tree that you were given is cut too, so no deeper cut can be "
    "taken from it afterwards. Build new nodes.",
)
def cut_in_place(tree: Tree, depth: int) -> Tree:
    if depth == 0 or "branches" not in tree:
        return {key: tree[key] for key in ("label", "right", "total")}
    tree["branches"] = {v: cut_in_place(child, depth - 1) for v, child in tree["branches"].items()}
    return tree


@cut.mistake(
    "leaf-keeps-attribute",
    'A node that you cut loses its branches but keeps its "attribute". A leaf asks nothing, and '
    "has just three keys.",
)
def branches_dropped(tree: Tree, depth: int) -> Tree:
    if depth == 0 or "branches" not in tree:
        return {key: value for key, value in tree.items() if key != "branches"}
    branches = {v: branches_dropped(child, depth - 1) for v, child in tree["branches"].items()}
    return tree | {"branches": branches}


# ---- Errors against depth

errors = Exercise(
    "tree_errors_by_depth",
    "Errors at each depth",
    reference=[trees.tree_errors_by_depth],
    needs=[predict, cut],
    forbid=LIBRARY,
    hints=[
        "For each depth, cut the original tree once, and then predict every row with the cut.",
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
    ]


@errors.random("random trees on new examples", share=1)
def errors_drawn(rng: Generator) -> list[Case]:
    lists = ([0, 1, 2, 3], [3, 1])
    return [errors_case(draw_tree(rng), draw_table(rng, 15), depths) for depths in lists]


def count_wrong(tree: Tree, rows: list[Row], labels: list[str]) -> int:
    return sum(tree_predict(tree, row) != label for row, label in zip(rows, labels))


@errors.mistake("counted-the-right-ones", "You count the right predictions. Count the wrong ones.")
def right_ones(tree: Tree, rows: list[Row], labels: list[str], depths: list[int]) -> list[int]:
    return [len(rows) - count_wrong(tree_cut(tree, depth), rows, labels) for depth in depths]


@errors.mistake("rates-not-counts", "These are error rates. The task asks for numbers of errors.")
def rates(tree: Tree, rows: list[Row], labels: list[str], depths: list[int]) -> list[float]:
    return [count_wrong(tree_cut(tree, depth), rows, labels) / len(rows) for depth in depths]


@errors.mistake(
    "cut-of-a-cut",
    "Each cut is taken from the one before, and what is cut off does not grow back. Cut the "
    "original tree every time.",
)
def cut_again(tree: Tree, rows: list[Row], labels: list[str], depths: list[int]) -> list[int]:
    return [count_wrong(tree := tree_cut(tree, depth), rows, labels) for depth in depths]


@errors.mistake(
    "cut-not-used",
    "Every depth gets the errors of the whole tree. `tree_cut` returns a new tree: predict with "
    "that one.",
)
def uncut(tree: Tree, rows: list[Row], labels: list[str], depths: list[int]) -> list[int]:
    return [count_wrong(tree, rows, labels) for _ in depths]
