"""Decision trees on categorical attributes. scikit-learn's trees split only two ways."""

import functools
import itertools
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from autograde.reference.information import information_gain

Row = dict[str, Any]
Tree = dict[str, Any]
Rule = tuple[list[tuple[str, Any]], str]

TIE = 1e-9  # gains that differ by less than this differ only by rounding


def tree_leaf(labels: Sequence[str]) -> Tree:
    classes, counts = np.unique(labels, return_counts=True)
    return {"label": str(classes[counts.argmax()]), "right": int(max(counts)), "total": len(labels)}


def tree_split(
    rows: list[Row], labels: list[str], attribute: str
) -> dict[Any, tuple[list[Row], list[str]]]:
    column = [row[attribute] for row in rows]
    masks = {value: [other == value for other in column] for value in column}
    return {
        value: (list(itertools.compress(rows, mask)), list(itertools.compress(labels, mask)))
        for value, mask in masks.items()
    }


def attribute_gains(rows: list[Row], labels: list[str], attributes: list[str]) -> dict[str, float]:
    return {name: _gain(tuple(row[name] for row in rows), tuple(labels)) for name in attributes}


def tree_question(rows: list[Row], labels: list[str], attributes: list[str]) -> str:
    return _tied_for_best(rows, labels, attributes)[0]


def tree_grow(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Tree:
    return next(every_right_tree(rows, labels, attributes, max_depth))


def every_right_tree(
    rows: list[Row], labels: list[str], attributes: list[str], max_depth: int | None = None
) -> Iterator[Tree]:
    """The trees that come of settling ties between attributes in every possible way."""
    leaf = tree_leaf(labels)
    if leaf["right"] == leaf["total"] or not attributes or max_depth == 0:
        yield leaf
        return
    below = None if max_depth is None else max_depth - 1
    for name in _tied_for_best(rows, labels, attributes):
        groups = tree_split(rows, labels, name)
        rest = [other for other in attributes if other != name]
        choices = [every_right_tree(*group, rest, below) for group in groups.values()]
        for subtrees in itertools.product(*choices):
            yield leaf | {"attribute": name, "branches": dict(zip(groups, subtrees))}


def tree_predict(tree: Tree, row: Row) -> str:
    subtree = tree["branches"].get(row[tree["attribute"]]) if "branches" in tree else None
    return tree["label"] if subtree is None else tree_predict(subtree, row)


def tree_rules(tree: Tree) -> list[Rule]:
    return [(path, node["label"]) for path, node in _paths(tree, []) if "branches" not in node]


def tree_cut(tree: Tree, depth: int) -> Tree:
    node = {key: tree[key] for key in ("label", "right", "total")}
    if depth > 0 and "branches" in tree:
        branches = {value: tree_cut(child, depth - 1) for value, child in tree["branches"].items()}
        node |= {"attribute": tree["attribute"], "branches": branches}
    return node


def tree_errors_by_depth(
    tree: Tree, rows: list[Row], labels: list[str], depths: list[int]
) -> list[int]:
    cuts = [tree_cut(tree, depth) for depth in depths]
    predicted = np.array([[tree_predict(cut, row) for row in rows] for cut in cuts])
    return (predicted != np.array(labels)).sum(axis=1).tolist()


@functools.lru_cache(maxsize=4096)  # every known mistake grows much the same trees again
def _gain(values: tuple[Hashable, ...], labels: tuple[str, ...]) -> float:
    return information_gain(values, labels)


def _tied_for_best(rows: list[Row], labels: list[str], attributes: list[str]) -> list[str]:
    gains = attribute_gains(rows, labels, attributes)
    threshold = max(gains.values()) - TIE
    return [name for name in attributes if gains[name] > threshold]


def _paths(tree: Tree, path: list[Any]) -> Iterator[tuple[list[Any], Tree]]:
    yield path, tree
    for value, child in tree.get("branches", {}).items():
        yield from _paths(child, [*path, (tree["attribute"], value)])
