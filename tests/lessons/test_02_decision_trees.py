import re

import numpy as np
import pytest
from every_lesson import *  # noqa: F403
from lesson_tools import definitions_of
from pytest import approx
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import mutual_info_score
from wrong_answers import assert_only_some_cases_fail, explanation, with_definition

from autograde.authoring.compile import compile_exercise
from autograde.reference import trees
from textcat_utils import load_reuters
from textcat_utils.checking.verdict import judge_namespace
from textcat_utils.figures import trees as figures

LESSON = "02_decision_trees"
REFERENCE = trees
lesson = definitions_of(LESSON)


def test_the_loan_tree(f):
    tree = f["tree_grow"](*lesson.loan_table())
    no_house = tree["branches"]["false"]
    assert (tree["attribute"], no_house["attribute"]) == ("own_house", "has_job")
    assert tree["branches"]["true"] == {"label": "Yes", "right": 6, "total": 6}
    assert no_house["branches"] == {
        "true": {"label": "Yes", "right": 3, "total": 3},
        "false": {"label": "No", "right": 6, "total": 6},
    }
    applicant = {"age": "young", "has_job": "false", "own_house": "false", "credit_rating": "good"}
    assert f["tree_predict"](tree, applicant) == "No"
    assert f["tree_predict"](tree, applicant | {"has_job": "retired"}) == "No"


def test_a_job_settles_the_applicants_without_a_house():
    rows, labels, _ = lesson.loan_table()
    branch = trees.tree_split(rows, labels, "own_house")["false"]
    assert trees.attribute_gains(*branch, ["has_job"]) == {"has_job": approx(0.918, abs=5e-4)}


def test_both_quick_gains_are_scikit_learns_in_bits(answers):
    rows, labels, names = lesson.draw_table(np.random.default_rng(0), 30)
    for name, gain in trees.attribute_gains(rows, labels, names).items():
        values = [row[name] for row in rows]
        assert gain == approx(mutual_info_score(values, labels) / np.log(2))
        assert gain == approx(answers["tree_gain"](values, labels))


def test_the_other_tie_break_earns_full_marks():
    def last_of_the_tied(rows, labels, attributes, max_depth=None):
        return trees.tree_grow(rows, labels, attributes[::-1], max_depth)

    spec = compile_exercise(lesson.grow, "a secret")
    assert judge_namespace(spec, {"tree_grow": last_of_the_tied}).state == "right"


def test_the_four_reviews(f):
    table = lesson.table_of("+--+", has_not="aapp", has_good="papa")
    assert trees.attribute_gains(*table)["has_not"] == approx(0)
    assert len(f["tree_rules"](f["tree_grow"](*table))) == 4


def test_the_grain_tree_is_as_described_however_ties_fall():
    stories = load_reuters("train").sample(frac=1, random_state=0)[:2000]
    vectorizer = CountVectorizer(binary=True, min_df=50, token_pattern="[a-z]{2,}")
    present = vectorizer.fit_transform(stories["text"]).astype(bool).toarray()
    words = vectorizer.get_feature_names_out().tolist()
    rows = [dict(zip(words, story)) for story in present.tolist()]
    labels = ["grain" if "grain" in topics else "other" for topics in stories["topics"]]
    by_wheat = trees.tree_split(rows, labels, "wheat")
    by_grain = trees.tree_split(*by_wheat[False], "grain")

    def branches(group):
        return [tree["branches"] for tree in trees.every_right_tree(*group, words, 1)]

    tied = {tree["attribute"] for tree in trees.every_right_tree(*by_wheat[True], words, 1)}
    assert tied == {"cash", "large", "reduce"}
    assert all(b[False]["right"] == b[False]["total"] == 66 for b in branches(by_wheat[True]))
    three_others = {"label": "other", "right": 3, "total": 3}
    assert all(b[True] == three_others for b in branches(by_grain[True]))
    assert trees.tree_leaf(by_grain[True][1]) == {"label": "grain", "right": 26, "total": 33}
    [by_tonnes] = branches(by_grain[False])
    assert by_tonnes == {
        False: {"label": "other", "right": 1802, "total": 1815},
        True: {"label": "other", "right": 70, "total": 83},
    }


def test_the_still_picture_shows_the_whole_grain_tree(solved):
    assert "The complete tree has 6." in solved.text
    assert "removed by wheat: 65. Training errors removed by grain: 19." in solved.text
    assert "removed by tonnes: 0." in solved.text
    assert "training 119 54 34 30 " in solved.text
    for counts in ("(33 examples)", "other (3 of 3 correct)", "grain (66 of 66 correct)"):
        assert counts in solved.text


def test_the_slider_starts_at_the_whole_tree(monkeypatch):
    sliders = {}
    monkeypatch.setattr(figures, "explore", lambda draw, text, **given: sliders.update(given))
    figures.growing(lesson.loan_tree())
    assert sliders["count"].value == sliders["count"].max == 2


def test_no_tree_does_well_on_the_reviews(solved):
    highest = re.findall(r"highest (\d\.\d+)", solved.text)
    assert [float(accuracy) for accuracy in highest] == approx([1, 0.6], abs=0.015)


def test_depth_overfits(solved):
    found = re.search(r"training ([\d ]+) validation ([\d ]+\d)", solved.text)
    training, validation = ([int(n) for n in row.split()] for row in found.groups())
    assert training == sorted(training, reverse=True)
    assert training[0] == 119
    assert validation[0] == 138
    assert validation[2:4] == approx([48, 43], abs=5)
    assert validation[8] == approx(76, abs=7)  # rounding may break a tie in another way
    assert min(validation) == validation[3]
    baseline, chosen, deep = map(int, re.findall(r"(\d+) errors on 3019", solved.text))
    assert chosen < deep < baseline
    assert "'bad' is in 168 of 8000" in solved.text


# Wrong answers that only an unusual input reveals. `right` is the master's function.
ONCE_ACCEPTED = [
    "tree_leaf(y): return right(y) | {'label': min(y, key=lambda c: (-y.count(c), len(c), c))}",
    "tree_leaf(y): "
    "return right([c for c in y if c in dict(Counter(y).most_common(3))]) | {'total': len(y)}",
    "tree_split(rows, y, name): return {v: g for v, g in right(rows, y, name).items() if v}",
    "tree_question(rows, y, names): "
    "return max(names, key=lambda a: round(tree_gain([r[a] for r in rows], y), 2))",
    "tree_question(rows, y, names): "
    "return right(rows, y, [a for a in names if len({r[a] for r in rows}) > 1])",
    "tree_question(rows, y, names): return right(rows, y, names) if len(set(y)) > 1 else None",
    "tree_question(rows, y, names): "
    "return names[[a for a in rows[0] if a in names].index(right(rows, y, names))]",
    "tree_question(rows, y, names): return right(rows, y, names) if tree_gain(y, y) - "
    "tree_gain([r[right(rows, y, names)] for r in rows], y) < 2 else None",
    "tree_question(rows, y, names): return max(names, key=lambda a: sum(n * n / [r[a] for r "
    "in rows].count(v) for (v, _), n in Counter(zip([r[a] for r in rows], y)).items()))",
    "tree_grow(rows, y, names, depth=None): return right(rows, y, names and list(rows[0]), depth)",
    "tree_grow(rows, y, names, depth=None): "
    "return right(rows, y, names * (tree_leaf(y)['right'] < 0.95 * len(y)), depth)",
    "tree_predict(tree, row): return right(tree_cut(tree, 3), row)",
    "tree_rules(tree): return right(tree_cut(tree, 3))",
    "tree_rules(tree): "
    "return right(tree) if len(tree.get('branches', 'ab')) > 1 else [([], tree['label'])]",
    "tree_cut(tree, depth): import json; return right(json.loads(json.dumps(tree)), depth)",
    "tree_cut(tree, depth): return right(tree, depth) if tree['branches'] else tree",
    "tree_cut(tree, depth): return right(tree, min(depth, 3))",
    "tree_errors_by_depth(tree, rows, y, ds): "
    "return right(tree, [{a: str(r[a]) for a in r} for r in rows], y, ds)",
    "tree_errors_by_depth(tree, rows, y, ds): "
    "return [right(tree, rows, y, range(4))[min(d, 3)] for d in ds]",
    "tree_errors_by_depth(tree, rows, y, ds): return [sum(tree_predict(tree_cut(tree, d), r) "
    "not in c for r, c in zip(rows, y)) for d in ds]",
]


@pytest.mark.parametrize("source", ONCE_ACCEPTED)
def test_the_public_cases_reach_what_the_task_allows(source):
    assert_only_some_cases_fail(LESSON, source)


# Wrong answers, and some words of what `check` says. `right` is the master's function.
EXPLAINED = [
    ("tree_leaf(y): return right(y) | {'right': right(y)['right'] / len(y)}", "is a proportion"),
    ("tree_split(x, y, a): return right(x, [y[x.index(row)] for row in x], a)", "first equal row"),
    ("tree_question(x, y, names): return names[0]", "the first candidate"),
    ("tree_question(x, y, names): return names[len(names) // 2]", "greater information gain"),
    ("tree_grow(*given): return {'attribute': None} | right(*given)", "neither kind"),
    ("tree_rules(tree): return [('a rule', 'No')]", "first a list of conditions"),
    (
        "tree_errors_by_depth(t, x, y, ds): return np.divide(right(t, x, y, sorted(ds)), len(y))",
        "order of `depths`",
    ),
]


@pytest.mark.parametrize(("source", "words"), EXPLAINED)
def test_check_explains_a_common_fault(source, words):
    _, spec, answers = with_definition(LESSON, source)
    assert words in explanation(spec, answers)
