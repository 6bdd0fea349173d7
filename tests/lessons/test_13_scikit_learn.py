import matplotlib.pyplot as plt
import numpy as np
import pytest
from every_lesson import *  # noqa: F403
from pytest import approx
from scipy.sparse import csr_array, csr_matrix
from sklearn.base import clone, is_classifier
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import RandomizedSearchCV
from wrong_answers import explanation, with_expression

from autograde.reference import scikit
from textcat_utils.checking.verdict import judge_namespace

LESSON = "13_scikit_learn"
REFERENCE = scikit
KEEP_VARIABLES = True
pytestmark = pytest.mark.slow  # an optional lesson


def test_the_tables_follow_the_order_of_the_topics(f):
    arguments = ["ship", "ship", "acq"], ["ship", "acq", "acq"], ["ship", "earn", "acq"]
    assert f["topic_confusions"](*arguments).to_numpy().tolist() == [[1, 0, 1], [0] * 3, [0, 0, 1]]
    scores = f["topic_scores"](*arguments)
    assert scores.loc["ship"].tolist() == approx([1, 0.5, 2 / 3, 2])
    assert scores.loc["earn"].tolist() == [0, 0, 0, 0]


def test_the_threshold_is_midway_between_two_values(f):
    assert f["best_threshold"]([9, 1, 6, 2], list("baba")) == approx(4)


@pytest.mark.parametrize("sparse", [csr_matrix, csr_array])
def test_the_estimator_is_a_classifier_that_can_be_cloned(f, sparse):
    model = clone(f["CentroidClassifier"](power=1)).fit(sparse([[3, 4], [1, 0]]), ["b", "a"])
    assert is_classifier(model)
    assert model.weights_ == approx(np.array([[1, 0], [0.6, 0.8]]))


def test_the_questions_answers(answers):
    actual, predicted = [0] * 6 + [1, 2, 3, 4], [0] * 10
    assert answers["majority_accuracy"] == approx(accuracy_score(actual, predicted))
    assert answers["majority_macro_f1"] == approx(f1_score(actual, predicted, average="macro"))


def test_what_the_prose_says_of_the_errors(variables):
    table, scores = variables["confusions"], variables["per_topic"]
    assert variables["sizes"]["earn"] // variables["sizes"]["coffee"] == 32
    assert (table.loc["ship", "acq"], table.loc["ship"].sum()) == (20, 105)
    assert table.loc["money-fx", "interest"] == table.loc["interest", "money-fx"] == 11
    errors = table.to_numpy() - np.diag(np.diag(table))
    assert errors[:, :2].sum() > errors.sum() / 2
    assert scores.loc["ship", ["precision", "recall"]].tolist() == approx([0.97, 0.68], abs=0.005)
    assert set(scores["f1"].nsmallest(2).index) == {"money-fx", "ship"}
    assert {"coffee", "sugar"} <= set(scores["f1"].nlargest(3).index)
    train = variables["train"]
    for topic in ("coffee", "sugar"):
        assert train["text"][train["topic"] == topic].str.contains(topic.upper()).mean() > 0.75
    assert variables["test"]["topic"].value_counts().min() == 20


def test_what_the_prose_says_of_the_experiments(variables, solved):
    assert variables["search"].best_params_ == {"svm__C": 1}
    comparison, means = variables["comparison"], variables["comparison"].mean()
    gains = means - means["words"]
    assert gains.tolist() == approx([0, 0, 0.005, 0, 0.019], abs=0.003)
    assert (comparison["character 4-grams"] > comparison["words"]).all()
    l1 = variables["rows"]
    assert l1[1]["terms used"] / l1[1]["terms"] == approx(1 / 3, abs=0.03)
    assert l1[0.1]["terms used"] == approx(140, abs=5)
    assert [l1[C]["macro-F1"] for C in (0.1, 1)] == approx([0.75, 0.88], abs=0.006)
    assert (variables["fitted"]["svm"].coef_ != 0).any(axis=0).mean() > 0.9
    results = variables["results"].mean()
    assert list(results.nlargest(2).index) == ["linear SVM", "forest of 30 trees"]
    assert results["tree, α = 0.0005"] == approx(results["whole tree"], abs=0.01)
    assert variables["threshold"] == approx(0.02, abs=0.005)
    for output in (
        "best_score_: 0.893",
        "sugar sugar coffee",
        "says, baker, lawson",
        "whole tree: 501 leaves tree, α = 0.0005: 158 leaves",
        "power 0: macro-F1 0.661 power 1: macro-F1 0.769 power 2: macro-F1 0.795",
        "accuracy: 0.941 macro-F1: 0.863",
    ):
        assert output in solved.text


def test_only_the_searchs_own_score_is_far_above_a_guess(variables):
    arguments = variables["arguments"]
    assert np.mean(scikit.nested_scores(*arguments)) == approx(0.5, abs=0.04)
    assert np.mean(variables["draft_nested_scores"](*arguments)) > 0.55


def on_two_log_axes(scores):
    ax = scikit.plot_f1_by_size(scores)
    ax.set_yscale("log")
    return ax


def on_the_current_axes(scores):
    plt.scatter(scores["support"], scores["f1"])
    plt.gca().set(xscale="log", xlabel="examples", ylabel="F1")
    return plt.gca()


def in_order_of_the_dict(model, topic):
    [row] = model["svm"].coef_[model["svm"].classes_ == topic]
    ranked = sorted(zip(row, model["words"].vocabulary_), reverse=True)
    return [word for weight, word in ranked if weight > 0]


def with_settings(model, **settings):
    return clone(model).set_params(**settings)


def random_search(model, grid, texts, labels, folds):
    return RandomizedSearchCV(model, grid, scoring="f1_macro", cv=folds).fit(texts, labels)


def fitted_with(estimator, change):
    class Changed(estimator):
        def fit(self, X, y):
            return super().fit(*change(X, y))

    return Changed


# Wrong answers that once passed every public case. `right` is the master's answer.
ONCE_ACCEPTED = [
    ("headline_model", "with_settings(right, words__max_features=5000)"),
    ("headline_model", "with_settings(right, words__max_df=0.95)"),
    ("topic_scores", "lambda y, p, topics: right(y, p, topics).head(5)"),
    ("plot_f1_by_size", "lambda scores: right(scores[scores['f1'] > 0])"),
    ("plot_f1_by_size", "lambda scores: right(scores.drop_duplicates('support'))"),
    ("plot_f1_by_size", "on_two_log_axes"),
    ("plot_f1_by_size", "on_the_current_axes"),
    (
        "tune_model",
        "lambda model, grid, *rest: right(model, dict([next(iter(grid.items()))]), *rest)",
    ),
    ("tune_model", "random_search"),
    ("compare_vectorizers", "lambda *given: right(*given).sort_index(axis=1, ascending=False)"),
    ("compare_vectorizers", "lambda *given: right(*given).iloc[:, :2]"),
    ("selected_words", "lambda model, topic: right(model, topic)[:10]"),
    ("selected_words", "in_order_of_the_dict"),
    (
        "selected_words",
        "lambda m, t: right(m, t)[: (m['svm'].coef_[m['svm'].classes_ == t] > 1e-3).sum()]",
    ),
    ("best_threshold", "lambda values, labels: round(right(values, labels), 2)"),
    ("CentroidClassifier", "fitted_with(right, lambda X, y: (X, [str(label) for label in y]))"),
    ("CentroidClassifier", "fitted_with(right, lambda X, y: (abs(X), y))"),
]


@pytest.mark.parametrize(("name", "wrong"), ONCE_ACCEPTED)
def test_the_cases_reach_what_the_task_allows(answers, name, wrong):
    spec, mistaken = with_expression(LESSON, answers, name, wrong, globals())
    assert judge_namespace(spec, mistaken).state == "wrong"


# Wrong answers, and a part of what `check` should say about each.
EXPLAINED = [
    (
        "tune_model",
        "lambda model, grid, texts, y, folds: right(model, grid, texts, y, None)",
        "default five folds",
    ),
]


@pytest.mark.parametrize(("name", "wrong", "words"), EXPLAINED)
def test_check_explains_common_faults(answers, name, wrong, words):
    spec, mistaken = with_expression(LESSON, answers, name, wrong, globals())
    assert words in explanation(spec, mistaken)
