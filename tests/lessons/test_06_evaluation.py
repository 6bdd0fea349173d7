import math
import random

import numpy as np
import pytest
from every_lesson import *  # noqa: F403
from lesson_tools import exercises_of
from pytest import approx
from wrong_answers import assert_only_some_cases_fail, explanation, with_definition

from autograde.authoring.compile import compile_exercise
from autograde.reference import evaluation
from textcat_utils.checking.verdict import judge_namespace

LESSON = "06_evaluation"
REFERENCE = evaluation
KEEP_VARIABLES = True


def test_the_shy_classifier(f):
    table = f["confusion_table"]([True] * 100 + [False] * 1000, [True] + [False] * 1099)
    assert table == [[1, 99], [0, 1000]]
    assert (f["precision"](table), f["recall"](table)) == approx((1, 0.01))
    assert f["f1"](table) == approx(0.0198, abs=5e-5)
    assert f["confusion_accuracy"](table) == approx(0.91)
    assert f["confusion_error"](table) == approx(0.09)


def test_doing_nothing_scores_well_on_a_rare_class(f):
    table = f["confusion_table"]([True] + [False] * 99, [False] * 100)
    assert f["confusion_accuracy"](table) == approx(0.99)
    assert f["f1"](table) == 0


def test_the_filter_on_the_feed(f):
    balanced, feed = [[450, 50], [75, 425]], [[90, 10], [135, 765]]
    assert f["precision"](balanced) == approx(0.86, abs=5e-3)
    assert (f["precision"](feed), f["recall"](feed)) == approx((0.4, 0.9))


def test_the_worked_curve(f):
    ranking = [True, False, True], [0.9, 0.4, -0.2]
    assert np.allclose(f["precision_recall_points"](*ranking), [(1, 0.5), (0.5, 0.5), (2 / 3, 1)])
    assert f["break_even_point"](*ranking) == 0.5


def test_the_thresholds_of_the_model_answer(variables):
    ranking = variables["ship_test"], variables["ship_scores"]
    assert variables["table_of"](*ranking, -0.55) == [[85, 4], [29, 2901]]
    assert variables["table_of"](*ranking, 0.6) == [[21, 68], [0, 2930]]


def test_the_counts_of_the_model_answer_are_shown_without_the_slider(variables):
    shown = {row[0]: row[1:5] for row in variables["threshold_rows"]}
    assert shown[-0.55] == [85, 4, 29, 2901]
    assert shown[0.6] == [21, 68, 0, 2930]


def test_the_curves_stop_before_the_tied_scores(variables):
    for points in variables["points"].values():
        last_precision, last_recall = points[-1]
        predicted_positive = 89 * last_recall / last_precision
        assert predicted_positive == approx(249)


def test_one_story_separates_the_break_even_points(variables):
    assert variables["break_even"] == approx({"SVM": 74 / 89, "Naive Bayes": 73 / 89})


def test_the_best_training_proportion_is_neither_natural_nor_balanced(variables):
    by_share = variables["by_share"]
    assert max(by_share, key=lambda share: by_share[share]["F1"]) == 0.3
    assert by_share[0.03]["recall"] < 0.05
    assert by_share[0.5]["precision"] < 0.5
    assert by_share[0.5]["accuracy"] > 0.9


def test_two_topics_hold_nearly_half_of_the_test_labels(variables):
    labels = variables["test_stories"]["topics"].explode()
    assert 0.45 < labels.isin(["earn", "acq"]).mean() < 0.5


def test_accuracy_varies_more_between_folds_than_between_classifiers(variables):
    for name in ("bayes_folds", "svm_folds"):
        assert np.ptp(variables[name]) == approx(0.04, abs=5e-3)


def test_each_t_statistic_has_its_own_degrees_of_freedom(variables):
    unpaired, paired = variables["t_tests"]["unpaired"], variables["t_tests"]["paired"]
    assert 17 < unpaired["degrees of freedom"] <= 18
    assert paired["degrees of freedom"] == 9
    assert unpaired["critical value"] == approx(2.10, abs=5e-3)
    assert paired["critical value"] == approx(2.26, abs=5e-3)
    assert (unpaired["p"], paired["p"]) == approx((0.168, 0.041), abs=5e-4)


def test_figures_quoted_in_the_prose(solved):
    assert 1 - 6**5 / math.comb(30, 5) == approx(19 / 20, abs=0.01)
    for output in (
        "89 of 3019 test stories",
        "the SVM: 98.9% accuracy of always predicting negative: 97.1%",
        "the SVM 0.900 0.708 0.792 0.989",
        "[[63, 26], [7, 2923]]",
        "0.020 and 0.095 macro 0.515",
        "macro 0.43, micro 0.87; 31 topics have an F1 of 0",
        "second half: 0.0 accuracy on the first half: 0.0",
        "chosen: alpha = 1,",
        "214 classifiers trained, accuracy 0.570",
        "Naive Bayes 0.778, SVM 0.768 Naive Bayes is more accurate on 7 folds",
        "unpaired t = 1.44, paired t = 2.38",
        "corrected t = 1.64, p-value 0.136",
    ):
        assert output in solved.text


# These follow their seed, each throw of the dice in another way.
DICE = {"throw": 0}


def seeded(seed):
    return random.Random(f"{seed}/{DICE['throw']}")


def cut_into_arrays(n, k, seed):
    return np.array_split(np.random.default_rng([seed, DICE["throw"]]).permutation(n), k)


def dealt_into_sets(n, k, seed):
    order = seeded(seed).sample(range(n), n)
    return tuple(set(order[start::k]) for start in range(k))


def each_class_from_the_first_fold(labels, k, seed):
    folds, rng = [[] for _ in range(k)], seeded(seed)
    for label in set(labels):
        members = [i for i, y in enumerate(labels) if y == label]
        for place, index in enumerate(rng.sample(members, len(members))):
            folds[place % k].append(index)
    return folds


def each_picks_a_fold(n, k, seed):
    picks = seeded(seed).choices(range(k), k=n)
    return [[i for i in range(n) if picks[i] == fold] for fold in range(k)]


def drawn_afresh(n, k, seed):
    rng = seeded(seed)
    return [rng.sample(range(n), n // k) for _ in range(k)]


def ignores_the_classes(labels, k, seed):
    return cut_into_arrays(len(labels), k, seed)


@pytest.mark.parametrize(
    ("exercise", "answer", "share"),
    [
        ("shuffled_folds", cut_into_arrays, 1),
        ("shuffled_folds", dealt_into_sets, 1),
        ("shuffled_folds", each_picks_a_fold, 1 / 3),
        ("shuffled_folds", drawn_afresh, 0),
        ("stratified_folds", each_class_from_the_first_fold, 1),
        ("stratified_folds", ignores_the_classes, 2 / 5),
    ],
)
def test_marks_for_folds_do_not_depend_on_luck(exercise, answer, share):
    for secret in ("one secret", "another"):
        spec = compile_exercise(exercises_of(LESSON)[exercise], secret)
        for DICE["throw"] in range(15):
            assert judge_namespace(spec, {exercise: answer}).share == approx(share)


# Wrong answers that only an unusual input reveals. `right` is the master's function.
ONCE_ACCEPTED = [
    "confusion_accuracy(table): return right(table) if table[0][0] else 0",
    "confusion_error(table): return right(table) if table[0][0] else 1",
    "f1(table): return right(table) if right(table) > 0.01 else 0",
    "precision_recall_points(actual, scores): return right(actual, np.round(scores, 4).tolist())",
    "precision_recall_points(actual, scores): return list(dict.fromkeys(right(actual, scores)))",
    "precision_recall_points(actual, scores): "
    "return right(actual, np.clip(scores, -10, 10).tolist())",
    "break_even_point(actual, scores): return right(actual, np.round(scores, 4).tolist())",
    "break_even_point(actual, scores): return right(actual, np.clip(scores, -10, 10).tolist())",
    "f1_averages(tables): return (np.mean(list({f1(t) for t in tables})), right(tables)[1])",
    "f1_averages(tables): return (right(tables)[0], 2 / (1 / precision(t := np.sum(tables, "
    "axis=0).tolist()) + 1 / recall(t)))",
    "shuffled_folds(n, k, seed): return right(n, k, seed or None)",
    "shuffled_folds(n, k, seed): return right(n, k, seed) if seed else np.array_split(range(n), k)",
    "stratified_folds(labels, k, seed): return right(labels, k, seed or None)",
    "stratified_folds(labels, k, seed): return right([str(y)[0] for y in labels], k, seed)",
    "stratified_folds(labels, k, seed): "
    "return [[i for i in f if labels.count(labels[i]) > 1] for f in right(labels, k, seed)]",
    "stratified_folds(y, k, seed): return "
    "[sorted(np.random.default_rng(seed).permutation(len(y)), key=lambda i: (y[i], i * (y[i] "
    "== y[0])))[j::k] for j in range(k)]",
    "cross_scores(evaluate, folds): return right(evaluate, folds[:10])",
    "cross_scores(evaluate, folds): return right(evaluate, folds[:5])",
    "cross_choice(rs): return max(rs, key=lambda c: round(np.mean(rs[c]), 2))",
    "unpaired_t(a, b): return right(a, b) if np.var(b) else 0",
    "unpaired_t(a, b): return right(a, b) if np.var(a) + np.var(b) > 1e-6 else 0",
    "paired_t(a, b): return right(a, b) if np.var(np.subtract(a, b)) > 1e-6 else 0",
]


@pytest.mark.parametrize("source", ONCE_ACCEPTED)
def test_the_public_cases_reach_what_the_task_allows(source):
    assert_only_some_cases_fail(LESSON, source)


# Wrong answers, and some words of what `check` says. `right` is the master's function.
EXPLAINED = [
    ("confusion_table(a, p): return [row for row in right(a, p) if sum(row)]", "lacks a row"),
    ("precision(t): return right(t) if t[0][0] + t[1][0] else 1", "you return 1"),
    ("precision_recall_points(a, s): return list(zip(*right(a, s)[::-1]))", "list of recalls"),
    (
        "break_even_point(a, s): return max(precision_recall_points(a, s), key=min)[0]",
        "the smaller of",
    ),
    (
        "cross_choice(results): return max(results, key=lambda c: results[c][-1])",
        "higher mean score",
    ),
    ("paired_t(a, b): return right(a, b) * len(a) ** 0.5", "square root of n"),
]


@pytest.mark.parametrize(("source", "words"), EXPLAINED)
def test_check_explains_a_common_fault(source, words):
    _, spec, answers = with_definition(LESSON, source)
    assert words in explanation(spec, answers)
