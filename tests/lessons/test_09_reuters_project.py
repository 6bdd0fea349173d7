import numpy as np
import pytest
from every_lesson import *  # noqa: F403
from lesson_tools import definitions_of
from pytest import approx
from wrong_answers import explanation, with_expression

from autograde.authoring.compile import compile_exercise
from autograde.reference import reuters
from textcat_utils.checking.verdict import judge_namespace

LESSON = "09_reuters_project"
pytestmark = pytest.mark.slow  # an optional lesson
definitions = definitions_of(LESSON)
KEEP_VARIABLES = True
MEASURED = {
    "Naive Bayes": [96.0, 95.8, 69.3, 78.5, 85.2, 58.1, 71.0, 77.5, 70.4, 58.9, 72.1],
    "SVM": [98.3, 96.9, 79.3, 93.3, 88.4, 79.5, 82.4, 85.4, 85.9, 85.7, 88.1],
}


def test_the_svm_reproduces_the_published_micro_average(variables):
    assert variables["published"].loc["micro, all 90"].tolist() == [72.3, 87.5]
    assert variables["measured"].loc["micro, all 90", "SVM"] == approx(87.5, abs=1.5)


@pytest.mark.parametrize(("learner", "macro"), [("Naive Bayes", 19.4), ("SVM", 67.5)])
def test_the_measured_table(variables, learner, macro):
    assert variables["measured"][learner].tolist() == approx(MEASURED[learner], abs=0.051)
    averages = reuters.overall_break_even(variables["Y_test"], variables["test_scores"][learner])
    assert averages == approx((macro / 100, MEASURED[learner][-1] / 100), abs=5.1e-4)


def test_the_differences_from_the_published_table(variables):
    difference = (variables["measured"] - variables["published"]).round(1)
    assert difference.abs().max(axis=None) == 13.7
    assert difference.loc[["corn", "interest"], "SVM"].tolist() == [-2.1, 7.6]
    assert (difference["Naive Bayes"] > 0).sum() == 8


def test_the_corpus_is_as_the_prose_says(variables):
    sizes = dict(zip(variables["all_topics"], variables["Y_test"].sum(axis=0)))
    assert variables["counts"].shape == (7769, 26283)
    assert variables["Y_test"].shape == (3019, 90)
    assert (sum(sizes.values()), sizes["corn"], sizes["interest"]) == (3744, 56, 131)
    assert 0.45 < (sizes["earn"] + sizes["acq"]) / 3744 < 0.5
    rare = variables["Y_train"].sum(axis=0) < 20
    assert (variables["by_topic"]["Naive Bayes"][rare] == 0).mean() > 0.5
    tokens_per_story = np.asarray(variables["counts"].sum(axis=1)).ravel()
    tokens_per_topic = variables["Y_train"].T @ tokens_per_story
    assert tokens_per_topic[rare].max() < 26283 / 4
    assert round(200 * variables["about"]("grain", variables["pool"]).mean()) == 10


def test_the_curves_differ_from_the_usual_advice(variables):
    names, curves = list(variables["learners"]), variables["curves"]
    runs = [[points for (_, by), points in curves.items() if by == name] for name in names]
    f1, break_even = np.mean(runs, axis=(1, 2)).T  # each by size and learner
    assert [names[i] for i in f1.argmax(axis=1)] == ["Naive Bayes", "tree", "tree", *["SVM"] * 3]
    assert {names[i] for i in f1[:3].argmin(axis=1)} == {"SVM"}
    assert {names[i] for i in break_even.argmax(axis=1)} == {"SVM"}
    assert f1[-1] == approx([0.78, 0.77, 0.90], abs=0.01)
    assert f1[-1, 0] <= f1[-2, 0]


def test_only_the_svm_with_the_whole_pool_beats_the_grain_rule(variables):
    rule, curves = variables["quality"]["grain"][2], variables["curves"]
    winners = [
        (name, size)
        for name in variables["learners"]
        for size, (f1, _) in zip(variables["sizes"], curves["grain", name].mean(axis=0))
        if f1 > rule
    ]
    assert rule == approx(0.91, abs=0.005)
    assert winners == [("SVM", 6000)]


def test_the_other_rules_are_worse(variables):
    table = variables["rule_table"]
    assert table.loc["acq", "recall"] == approx(0.61, abs=0.005)
    assert table.loc[["crude", "trade"], "precision"].max() < 0.5


def test_the_tree_does_well_on_grain_and_worst_on_acquisitions(variables):
    f1 = variables["final_f1"]
    assert f1.loc[["grain", "acq"], "tree"].tolist() == approx([0.88, 0.80], abs=0.005)
    assert f1.loc["acq", list(variables["learners"])].idxmin() == "tree"
    assert f1.loc["grain", "SVM"] == approx(
        variables["spent"]["uncertainty sampling"][-1], abs=0.01
    )


def test_figures_quoted_in_the_prose(solved):
    for output in (
        "uncertainty sampling: F1 0.94 with 200 labels",
        "random sampling: F1 0.47 with 200 labels",
        "Naive Bayes, one ranking: 75.7",
        "F1 0.843",
        "F1 0.882",
        "precision 0.940 recall 0.428 F1 0.586",
        "F1 0.812",
        "F1 0.525 0.667",
    ):
        assert output in solved.text


@pytest.mark.parametrize("source", ["master", "reference"])
def test_a_sound_pipeline_is_far_above_the_highest_target(answers, source):
    pipeline = answers["topic_pipeline"] if source == "master" else reuters.topic_pipeline
    scores = []
    for seed in range(12):
        [case] = definitions.project_cases(np.random.default_rng(seed), target=1.0)
        filed = definitions.file_stories(pipeline, case.arguments["rows"])
        scores += case.view(filed, **case.facts).values()
    assert np.mean(scores) - 4 * np.std(scores) > max(definitions.TARGETS)


def test_the_marks_follow_the_quality_of_the_pipeline(variables):
    def best_topic_only(texts, topic_lists, new_texts):
        return [[topic] for topic in definitions.single_label(texts, topic_lists, new_texts)]

    def every_topic(texts, topic_lists, new_texts):
        return [definitions.TOPICS] * len(new_texts)

    def always_grain(texts, topic_lists, new_texts):
        return [["grain"] * 50] * len(new_texts)

    spec = compile_exercise(definitions.project, "a secret")

    def marks(pipeline):
        return round(6 * judge_namespace(spec, {"topic_pipeline": pipeline}).share)

    assert marks(every_topic) == marks(always_grain) == 0
    assert marks(variables["baseline_pipeline"]) == 1
    assert 1 <= marks(best_topic_only) <= 3
    assert marks(variables["topic_pipeline"]) == 6


# Wrong answers that once passed every public case. `right` is the master's answer.
ONCE_ACCEPTED = [
    ("rule_matches", 'lambda texts, *lists: right([t.replace("\'", "") for t in texts], *lists)'),
    ("rule_matches", 'lambda texts, *lists: right([t.replace("é", "e") for t in texts], *lists)'),
    ("rule_matches", "lambda texts, a, b: right(texts, a, b) if a or b else [True] * len(texts)"),
    ("rule_matches", "lambda texts, *lists: right(list(dict.fromkeys(texts)), *lists)"),
    ("rule_matches", "lambda texts, *lists: right([t[:100] for t in texts], *lists)"),
    ("most_uncertain", "lambda s, done, n: [list(s).index(s[i]) for i in right(s, done, n)]"),
    ("most_uncertain", "lambda s, done, n: right(s, done if any(done) else [], n)"),
    ("most_uncertain", "lambda s, done, n: right(s.round(3), done, n)"),
    ("most_uncertain", "lambda s, done, n: [i for i in right(s, done, n) if abs(s[i]) < 999]"),
    ("topic_break_even", "lambda t, s: np.mean([y for _, y in sorted(zip(s, t))[-t.sum() :]])"),
    ("topic_break_even", "lambda truth, scores: right(truth, scores.round(4))"),
    ("topic_break_even", "lambda truth, scores: right(truth, scores) * (not truth.all())"),
    ("learning_curve_points", "lambda *given: [tuple(point) for point in right(*given)]"),
    ("one_vs_rest_scores", "lambda f, X, Y, new: right(f, X, Y[:, Y.sum(axis=0) > 1], new)"),
    ("one_vs_rest_scores", "lambda *given: s[0] if len(s := right(*given)) == 1 else s"),
    ("overall_break_even", "lambda truth, scores: right(truth[::-1], scores[::-1])"),
    ("overall_break_even", "lambda t, s: right(t.T, s.T) if len(t) < len(t.T) else right(t, s)"),
    (
        "assign_topics",
        "lambda s, t, at: "
        "[x if max(r) >= at else [min(zip(-r, t))[1]] for r, x in zip(s, right(s, t, at))]",
    ),
    ("assign_topics", "lambda scores, topics, threshold: right(scores, topics, threshold - 1e-6)"),
]


@pytest.mark.parametrize(("name", "wrong"), ONCE_ACCEPTED)
def test_the_cases_reach_what_the_task_allows(answers, name, wrong):
    spec, mistaken = with_expression(LESSON, answers, name, wrong, globals())
    assert judge_namespace(spec, mistaken).state == "wrong"


# Wrong answers, and a part of what `check` should say about each.
EXPLAINED = [
    (
        "rule_matches",
        "lambda texts, any_of, none_of: right(texts, any_of, [])",
        "word of `none_of`",
    ),
    ("most_uncertain", "lambda scores, done, n: right(scores - 0.5, [], n)", "nearest to 0.5"),
    (
        "topic_break_even",
        "lambda t, s: sum(y for _, y in sorted(zip(s, t))[-t.sum() :])",
        "stories first",
    ),
    ("learning_curve_points", "lambda *given: right(*given)[1:]", "one point for each"),
    ("one_vs_rest_scores", "lambda *given: right(*given).T.astype(int)", "whole numbers"),
    ("overall_break_even", "lambda *given: [right(*given)[0]] * 2", "same weight"),
    ("assign_topics", "lambda *given: [story[:2] for story in right(*given)]", "too few topics"),
    ("topic_pipeline", "lambda texts, lists, new: [[0, 1]] * len(new)", "other than names"),
    ("topic_pipeline", "lambda texts, lists, new: [['earn']] * len(texts)", "training texts"),
]


@pytest.mark.parametrize(("name", "wrong", "words"), EXPLAINED)
def test_check_explains_common_faults(answers, name, wrong, words):
    spec, mistaken = with_expression(LESSON, answers, name, wrong, globals())
    assert words in explanation(spec, mistaken)
