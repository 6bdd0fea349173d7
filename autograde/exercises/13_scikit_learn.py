"""Exercises of lesson 13: the course's methods in scikit-learn."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support
from sklearn.model_selection import (
    GridSearchCV,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from autograde.authoring import Case, Exercise, Question, Slips, samples
from autograde.reference import scikit
from autograde.reference.scikit import Grid, Labels, Texts

TOPICS = ["earn", "acq", "crude", "trade", "money-fx", "interest", "ship", "sugar", "coffee"]
ACCURACY = (
    'These scores are accuracies, which is scikit-learn\'s default. Pass `scoring="f1_macro"`, so '
    "that the small classes count as much as the large ones."
)

WEIGHTED = {
    "weighted-for-macro-f1": "These scores weight each class's F1 by the size of the class. The "
    "task asks for macro-F1, which gives every class the same weight."
}


def scoring_for(slips: Slips) -> str:
    others = {"accuracy-for-macro-f1": "accuracy", "weighted-for-macro-f1": "f1_weighted"}
    return slips.pick(others, "f1_macro")


@functools.cache
def headlines_by_topic() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {topic: [] for topic in TOPICS}
    for text, topics in zip(samples.reuters()["text"], samples.reuters()["topics"]):
        if len(topics) == 1 and topics[0] in found:
            found[topics[0]].append(text.splitlines()[0].strip())
    return found


def draw_headlines(rng: Generator, sizes: Sequence[int]) -> dict[str, Any]:
    """Return `texts` and `labels` in random order, with a random topic for each size."""
    pairs = []
    for topic, size in zip(rng.permutation(TOPICS).tolist(), sizes):
        chosen = rng.choice(headlines_by_topic()[topic], size, replace=False)
        pairs += [(str(text), topic) for text in chosen]
    shuffled = [pairs[row] for row in rng.permutation(len(pairs))]
    return {"texts": [text for text, _ in shuffled], "labels": [topic for _, topic in shuffled]}


def naive_bayes() -> Pipeline:
    """Return a pipeline of word counts ("words") and multinomial Naive Bayes ("nb")."""
    return Pipeline([("words", CountVectorizer()), ("nb", MultinomialNB())])


def shuffled(k: int, seed: int) -> StratifiedKFold:
    """Return a splitter that makes `k` stratified folds, after shuffling."""
    return StratifiedKFold(k, shuffle=True, random_state=seed)


# ---- A pipeline

building = Exercise(
    "headline_model",
    "A pipeline",
    reference={"headline_model": scikit.headline_model},
    tolerance=1e-2,  # the solver stops near the optimum, at a point that depends on its seed
    hints=[
        "`Pipeline` takes one list. Each item is a pair of a name and an estimator.",
        "Give `min_df` to the vectorizer and `C` to the SVM, when you create each of them.",
    ],
)


def steps_of(model: Any) -> Any:
    """Return the name and the type of each step of a pipeline."""
    if not isinstance(model, Pipeline):
        return f"a {type(model).__name__}, not a Pipeline"
    return [[name, type(step).__name__] for name, step in model.steps]


def other_changes(model: Any) -> list[str]:
    """List the hyperparameters that you have changed, but that should keep their defaults."""
    # The task sets the first two. The others affect only how the solver finds the same model.
    free = {"min_df", "C", "dual", "max_iter", "random_state", "tol", "verbose"}
    changed = []
    for _, step in getattr(model, "steps", []):
        defaults = type(step)().get_params()
        changed += [name for name, value in step.get_params().items() if value != defaults[name]]
    return sorted(set(changed) - free)


def scores_after_training(model: Any, texts: Texts, labels: Labels) -> Any:
    """Train a copy of the model, and return its scores for the first three texts."""
    return clone(model).fit(texts, labels).decision_function(texts[:3])


@building.fixed("the steps", share=1)
def building_steps() -> list[Case]:
    return [
        Case("steps_of(headline_model)", steps_of=steps_of),
        Case("other_changes(headline_model)", other_changes=other_changes),
    ]


@building.random("scores for random headlines", share=2)
def building_drawn(rng: Generator) -> list[Case]:
    call = "scores_after_training(headline_model, texts, labels)"
    return [
        Case(call, scores_after_training=scores_after_training, **draw_headlines(rng, sizes))
        for sizes in ([8, 5, 5], [14, 10, 8, 6])
    ]


@building.mistake(
    "vectorizer-outside",
    "This is only the classifier. The vectorizer must be a step of the pipeline too, so that it "
    "learns its vocabulary from the training folds alone.",
)
def classifier_alone() -> Any:
    return LinearSVC(C=0.5)


@building.mistake(
    "counts-not-tfidf", "The first step counts words. The task asks for tf-idf weights."
)
def with_counts() -> Pipeline:
    return Pipeline([("words", CountVectorizer(min_df=2)), ("svm", LinearSVC(C=0.5))])


@building.mistake(
    "rare-terms-kept",
    "The vocabulary keeps terms that occur in only one headline. Set the vectorizer's `min_df`.",
)
def with_every_term() -> Pipeline:
    return Pipeline([("words", TfidfVectorizer()), ("svm", LinearSVC(C=0.5))])


@building.mistake("default-c", "The SVM has its default `C`. The task asks for another value.")
def with_default_c() -> Pipeline:
    return Pipeline([("words", TfidfVectorizer(min_df=2)), ("svm", LinearSVC())])


# ---- The confusion matrix, and the scores of each class

tabling = Exercise(
    "topic_tables",
    "Two tables of results",
    reference=[scikit.topic_confusions, scikit.topic_scores],
    hints=[
        "Both library functions take the actual labels first, and the predicted labels second.",
        "Without `labels=`, they put the classes in alphabetical order.",
        "`pd.DataFrame` takes the names of the rows as `index=`. It takes the names of the columns "
        "as `columns=`, or as the keys of a dict.",
    ],
)
SMALL_RESULTS = [
    ("ship acq ship acq acq", "ship acq acq ship ship", "ship acq"),
    ("earn earn earn acq ship", "earn earn acq acq earn", "earn ship acq"),
    ("earn earn acq", "earn ship acq", "sugar earn ship acq"),
]


def add_table_cases(function: str, what: str) -> None:
    call = f"{function}(actual, predicted, topics)"

    @tabling.fixed(f"{what}, for a few labels", share=1)
    def small() -> list[Case]:
        return [
            Case(call, actual=actual.split(), predicted=predicted.split(), topics=topics.split())
            for actual, predicted, topics in SMALL_RESULTS
        ]

    @tabling.random(f"{what}, for random labels", share=1)
    def drawn(rng: Generator) -> list[Case]:
        cases = []
        for classes, size in [(3, 14), (5, 40), (9, 30)]:
            topics = rng.choice(TOPICS, classes, replace=False).tolist()
            actual, guesses = rng.choice(topics, (2, size))
            predicted: Any = np.where(rng.random(size) < 0.5, actual, guesses)
            cases.append(
                Case(call, actual=actual.tolist(), predicted=predicted.tolist(), topics=topics)
            )
        return cases


add_table_cases("topic_confusions", "the confusion matrix")
add_table_cases("topic_scores", "each topic's scores")


def scores_table(columns: Any, topics: Labels) -> pd.DataFrame:
    return pd.DataFrame(dict(zip(["precision", "recall", "f1", "support"], columns)), index=topics)


@tabling.mistake(
    "labels-in-wrong-order",
    "The counts are in alphabetical order, but the names of the rows and columns are in the order "
    "of `topics`. So the counts have the wrong names. Pass `labels=topics`.",
    replaces="topic_confusions",
)
def alphabetical(actual: Labels, predicted: Labels, topics: Labels) -> pd.DataFrame:
    return pd.DataFrame(confusion_matrix(actual, predicted), index=topics, columns=topics)


@tabling.mistake(
    "matrix-transposed",
    "Your rows are the predicted topics. The rows should be the actual topics, so pass `actual` "
    "first.",
    replaces="topic_confusions",
)
def transposed(actual: Labels, predicted: Labels, topics: Labels) -> pd.DataFrame:
    counts = confusion_matrix(predicted, actual, labels=topics)
    return pd.DataFrame(counts, index=topics, columns=topics)


@tabling.mistake(
    "scores-in-wrong-order",
    "The scores are in alphabetical order of topic, but the names of the rows are in the order of "
    "`topics`. Pass `labels=topics`.",
    replaces="topic_scores",
)
def scores_alphabetical(actual: Labels, predicted: Labels, topics: Labels) -> pd.DataFrame:
    return scores_table(precision_recall_fscore_support(actual, predicted, zero_division=0), topics)


@tabling.mistake(
    "precision-for-recall",
    "Your precision and recall are swapped, and your support counts the predictions. This happens "
    "if you pass `predicted` first. Pass `actual` first.",
    replaces="topic_scores",
)
def arguments_swapped(actual: Labels, predicted: Labels, topics: Labels) -> pd.DataFrame:
    columns = precision_recall_fscore_support(predicted, actual, labels=topics, zero_division=0)
    return scores_table(columns, topics)


# ---- A plot

plotting = Exercise(
    "plot_f1_by_size",
    "Plot F1 against size",
    reference=[scikit.plot_f1_by_size],
    hints=[
        "`figure, ax = plt.subplots()` makes new axes. `ax.scatter(x, y)` draws points on them.",
        "`ax.set(...)` takes `xlabel=`, `ylabel=` and `xscale=`. Remember to return `ax`.",
    ],
)


def draw_scores(rng: Generator, size: int) -> pd.DataFrame:
    columns = [*rng.uniform(0.3, 1, (3, size)).round(2), rng.integers(5, 3000, size)]
    return scores_table(columns, TOPICS[:size])


def uses_new_axes(plot: Callable[..., Any], scores: pd.DataFrame) -> dict[str, bool]:
    """Call your function twice, to see whether the second call draws on the axes of the first."""
    return {"each call draws on new axes": plot(scores) is not plot(scores)}


@plotting.fixed("the scale of the horizontal axis", share=1)
def plotting_scale() -> list[Case]:
    scores = draw_scores(np.random.default_rng(0), 3)
    return [
        Case("plot_f1_by_size(scores).get_xscale()", scores=scores),
        Case("plot_f1_by_size(scores).get_yscale()", scores=scores),
        Case("uses_new_axes(plot_f1_by_size, scores)", uses_new_axes=uses_new_axes, scores=scores),
    ]


@plotting.random("the points and labels, for random tables", share=2)
def plotting_drawn(rng: Generator) -> list[Case]:
    tables = [draw_scores(rng, size) for size in (3, 7)]
    # Two topics with the least support that is allowed, and one of them with an F1 of 0.
    tables.append(scores_table([[0.9, 0, 1], [0.9, 0, 1], [0.9, 0, 1], [40, 1, 1]], TOPICS[:3]))
    return [Case("plot_f1_by_size(scores)", scores=scores) for scores in tables]


@plotting.mistake(
    "linear-axis",
    "The horizontal axis is linear, so all the small topics are squeezed together. Give it a "
    "logarithmic scale.",
)
def on_linear_axis(scores: pd.DataFrame) -> Any:
    _, ax = plt.subplots()
    ax.scatter(scores["support"], scores["f1"])
    ax.set(xlabel="examples", ylabel="F1")
    return ax


@plotting.mistake(
    "axes-swapped", "F1 is on the horizontal axis. `ax.scatter` takes x first, and then y."
)
def with_axes_swapped(scores: pd.DataFrame) -> Any:
    _, ax = plt.subplots()
    ax.scatter(scores["f1"], scores["support"])
    ax.set(xlabel="examples", ylabel="F1", xscale="log")
    return ax


@plotting.mistake(
    "points-joined",
    "You join the topics with a line. There is nothing between two topics, so draw only points.",
)
def as_a_line(scores: pd.DataFrame) -> Any:
    _, ax = plt.subplots()
    ax.plot(scores["support"], scores["f1"])
    ax.set(xlabel="examples", ylabel="F1", xscale="log")
    return ax


@plotting.mistake(
    "axes-reused",
    "A second call draws on the axes of the first call. This happens with `plt.scatter` or "
    "`plt.gca`, which use the current axes. Make new axes with `plt.subplots()`.",
)
def on_current_axes(scores: pd.DataFrame) -> Any:
    ax = plt.gca()
    ax.scatter(scores["support"], scores["f1"])
    ax.set(xlabel="examples", ylabel="F1", xscale="log")
    return ax


# ---- A baseline's scores

baseline = Question(
    "imbalance_intuition",
    "Score the majority baseline",
    answers={"majority_accuracy": 0.6, "majority_macro_f1": 0.15},
    hints=[
        "For the largest class, what are the precision and the recall of this classifier?",
        "Each of the other classes has an F1 of 0. Macro-F1 is the plain mean over all classes.",
    ],
)
baseline.wrong(
    "accuracy-of-a-guess",
    "That is the accuracy of a uniform random guess. This classifier is right on every example of "
    "the largest class.",
    majority_accuracy=0.2,
)
baseline.wrong(
    "one-class-only",
    "That is the F1 of the largest class alone. Macro-F1 is the mean over all the classes.",
    majority_macro_f1=0.75,
)
baseline.wrong(
    "mean-recall",
    "That is the mean recall. The largest class has a recall of 1, but its precision is lower.",
    majority_macro_f1=0.2,
)


# ---- Grid search

tuning = Exercise(
    "tune_model",
    "A grid search",
    reference=[scikit.tune_model],
    hints=[
        "Create a `GridSearchCV` from the model and the grid. It has the parameters `cv=` and "
        "`scoring=`.",
        "A search is an estimator, so nothing happens until you call its `fit`.",
    ],
)


def search_case(rng: Generator, call: str, sizes: Sequence[int]) -> Case:
    """Return a case in which `call` can use a model, a grid, headlines and folds."""
    grid = {"nb__alpha": [0.01, round(rng.uniform(0.2, 1), 2), 20.0]}
    call = call.replace("SEED", str(rng.integers(100)))
    data = draw_headlines(rng, sizes)
    return Case(call, naive_bayes=naive_bayes, shuffled=shuffled, grid=grid, **data)


@tuning.random("the score of each candidate", share=1)
def tuning_scores(rng: Generator) -> list[Case]:
    call = (
        "tune_model(naive_bayes(), grid, texts, labels, shuffled(3, SEED))"
        '.cv_results_["mean_test_score"]'
    )
    cases = [search_case(rng, call, sizes) for sizes in ([12, 6, 5], [20, 8, 6, 5])]
    # Two classes, two hyperparameters, and more candidates than a random search would try.
    grid = {"nb__alpha": [0.01, 0.1, 0.5, 1.0, 5.0, 20.0], "nb__fit_prior": [True, False]}
    tools: dict[str, Any] = {"naive_bayes": naive_bayes, "shuffled": shuffled, "grid": grid}
    return [*cases, Case(call.replace("3, SEED", "2, 0"), **tools, **draw_headlines(rng, [10, 6]))]


@tuning.random("the model that is chosen", share=1)
def tuning_choice(rng: Generator) -> list[Case]:
    search = "tune_model(naive_bayes(), grid, texts, labels, shuffled(2, SEED))"
    calls = [f"{search}.best_score_", f"{search}.predict_proba(texts[:2])"]
    return [search_case(rng, call, [14, 6, 6]) for call in calls]


@tuning.mistake("accuracy-for-macro-f1", ACCURACY)
def tuned_for_accuracy(model: Any, grid: Grid, texts: Texts, labels: Labels, folds: Any) -> Any:
    return GridSearchCV(model, grid, cv=folds).fit(texts, labels)


@tuning.mistake(
    "folds-ignored",
    "Your scores come from scikit-learn's default five folds, and not from the "
    "given folds. Pass `cv=folds`.",
)
def with_default_folds(model: Any, grid: Grid, texts: Texts, labels: Labels, folds: Any) -> Any:
    return GridSearchCV(model, grid, scoring="f1_macro").fit(texts, labels)


@tuning.mistake(
    "not-fitted",
    "Your result does not have the results of a fitted search. The "
    "likely cause is that you have not called the search's `fit`. Call it before you return the "
    "search.",
)
def never_fitted(model: Any, grid: Grid, texts: Texts, labels: Labels, folds: Any) -> Any:
    return GridSearchCV(model, grid, cv=folds, scoring="f1_macro")


@tuning.mistake(
    "best-model-returned",
    "Your result predicts like the best model, but it does not have the search's results. Return "
    "the whole `GridSearchCV` object, not its `best_estimator_`.",
)
def only_the_best(model: Any, grid: Grid, texts: Texts, labels: Labels, folds: Any) -> Any:
    search = GridSearchCV(model, grid, cv=folds, scoring="f1_macro")
    return search.fit(texts, labels).best_estimator_


@tuning.family({"accuracy-for-macro-f1": "", **WEIGHTED}, {"folds-ignored": ""})
def tuning_slips(
    slips: Slips, model: Any, grid: Grid, texts: Texts, labels: Labels, folds: Any
) -> Any:
    cv = None if "folds-ignored" in slips else folds
    return GridSearchCV(model, grid, cv=cv, scoring=scoring_for(slips)).fit(texts, labels)


# ---- Nested cross-validation

nesting = Exercise(
    "nested_scores",
    "Repair the nested cross-validation",
    reference=[scikit.nested_scores],
    needs=[tuning],
    hints=[
        "The draft never uses the test rows. Which examples does `best_score_` come from?",
        "A fitted search has `predict` and `score`. Both use the model that it chose.",
    ],
)


@nesting.random("random headlines", share=1)
def nesting_drawn(rng: Generator) -> list[Case]:
    call = "nested_scores(naive_bayes(), grid, texts, labels, shuffled(2, SEED), shuffled({}, 1))"
    shapes = [(2, [12, 8, 6]), (3, [18, 9, 6, 6]), (3, [24, 9, 9, 6, 6])]
    return [search_case(rng, call.format(k), sizes) for k, sizes in shapes]


@nesting.mistake(
    "as-given",
    "These are still the values of `best_score_`. That score was used to choose the "
    "hyperparameters, so it is too optimistic. Score each search on its outer test fold.",
)
def best_inner_scores(
    model: Any, grid: Grid, texts: Texts, labels: Labels, inner: Any, outer: Any
) -> list[float]:
    scores = []
    for rows, _ in outer.split(texts, labels):
        search = GridSearchCV(model, grid, cv=inner, scoring="f1_macro")
        search.fit([texts[row] for row in rows], [labels[row] for row in rows])
        scores.append(search.best_score_)
    return scores


@nesting.mistake(
    "tuned-on-everything",
    "You search once on all the data, and then cross-validate the chosen model. Then the outer "
    "test folds have helped to choose it. Search again inside each outer training set.",
)
def tuned_once(
    model: Any, grid: Grid, texts: Texts, labels: Labels, inner: Any, outer: Any
) -> np.ndarray:
    search = GridSearchCV(model, grid, cv=inner, scoring="f1_macro").fit(texts, labels)
    return cross_val_score(search.best_estimator_, texts, labels, cv=outer, scoring="f1_macro")


@nesting.mistake("accuracy-for-macro-f1", ACCURACY)
def nested_accuracy(
    model: Any, grid: Grid, texts: Texts, labels: Labels, inner: Any, outer: Any
) -> np.ndarray:
    return cross_val_score(GridSearchCV(model, grid, cv=inner), texts, labels, cv=outer)


@nesting.mistake(
    "outer-accuracy",
    "You search for the best macro-F1, but you return the accuracy on each outer test fold. The "
    "task asks for macro-F1 there too.",
)
def accuracy_outside(
    model: Any, grid: Grid, texts: Texts, labels: Labels, inner: Any, outer: Any
) -> np.ndarray:
    search = GridSearchCV(model, grid, cv=inner, scoring="f1_macro")
    return cross_val_score(search, texts, labels, cv=outer, scoring="accuracy")


# ---- Comparing vectorizers

comparing = Exercise(
    "compare_vectorizers",
    "Compare vectorizers",
    reference=[scikit.compare_vectorizers],
    hints=[
        "For each vectorizer, make a pipeline of that vectorizer and the classifier.",
        "Give the pipeline and the raw texts to `cross_val_score`. It returns one score per fold.",
        "`pd.DataFrame` turns a dict of equally long arrays into a table.",
    ],
)


def two_vectorizers() -> dict[str, Any]:
    """Return two vectorizers, named "frequent" and "all"."""
    return {"frequent": CountVectorizer(min_df=2), "all": TfidfVectorizer()}


def three_vectorizers() -> dict[str, Any]:
    """Return three vectorizers, whose names are not in alphabetical order or its reverse."""
    return {
        "counts": CountVectorizer(),
        "pairs": CountVectorizer(ngram_range=(1, 2)),
        "binary": CountVectorizer(binary=True),
    }


@comparing.random("random headlines", share=1)
def comparing_drawn(rng: Generator) -> list[Case]:
    call = (
        "compare_vectorizers(two_vectorizers(), MultinomialNB(alpha=0.1), texts, labels, "
        "shuffled({}, {}))"
    )
    tools: dict[str, Any] = {"two_vectorizers": two_vectorizers, "MultinomialNB": MultinomialNB}
    cases = []
    for k, sizes in [(2, [18, 12, 10]), (3, [20, 12, 9, 9])]:
        data = draw_headlines(rng, sizes)
        cases.append(Case(call.format(k, rng.integers(100)), shuffled=shuffled, **tools, **data))
    call = (
        "compare_vectorizers(three_vectorizers(), MultinomialNB(), texts, labels, shuffled(2, 0))"
    )
    tools = {"three_vectorizers": three_vectorizers, "MultinomialNB": MultinomialNB}
    return [*cases, Case(call, shuffled=shuffled, **tools, **draw_headlines(rng, [10, 6]))]


@comparing.mistake(
    "vectorizer-outside",
    "The vectorizer is fitted on all the texts before they are split, so it has seen the test "
    "folds. Put it in a pipeline with the classifier, and pass the raw texts.",
)
def fitted_beforehand(
    vectorizers: Mapping[str, Any], classifier: Any, texts: Texts, labels: Labels, folds: Any
) -> pd.DataFrame:
    scores = {}
    for name, vectorizer in vectorizers.items():
        X = vectorizer.fit_transform(texts)
        scores[name] = cross_val_score(classifier, X, labels, cv=folds, scoring="f1_macro")
    return pd.DataFrame(scores)


@comparing.mistake("accuracy-for-macro-f1", ACCURACY)
def compared_by_accuracy(
    vectorizers: Mapping[str, Any], classifier: Any, texts: Texts, labels: Labels, folds: Any
) -> pd.DataFrame:
    scores = {}
    for name, vectorizer in vectorizers.items():
        model = Pipeline([("words", vectorizer), ("classifier", classifier)])
        scores[name] = cross_val_score(model, texts, labels, cv=folds)
    return pd.DataFrame(scores)


@comparing.family(
    {"vectorizer-outside": ""},
    {"accuracy-for-macro-f1": "", **WEIGHTED},
    {
        "folds-ignored": "Your scores come from scikit-learn's default five folds, and not from "
        "the given folds. Pass `cv=folds`."
    },
)
def comparing_slips(
    slips: Slips, vectorizers: Any, classifier: Any, texts: Texts, labels: Labels, folds: Any
) -> pd.DataFrame:
    cv, scores = None if "folds-ignored" in slips else folds, {}
    for name, vectorizer in vectorizers.items():
        model, X = Pipeline([("words", vectorizer), ("classifier", classifier)]), texts
        if "vectorizer-outside" in slips:
            model, X = classifier, vectorizer.fit_transform(texts)
        scores[name] = cross_val_score(model, X, labels, cv=cv, scoring=scoring_for(slips))
    return pd.DataFrame(scores)


# ---- The words that L1 regularisation keeps

selecting = Exercise(
    "selected_words",
    "The words that a model keeps",
    reference=[scikit.selected_words],
    hints=[
        "Find the position of the topic in `classes_`. That row of `coef_` holds its weights.",
        "`pd.Series(weights, index=words)` keeps each weight with its word while you filter and "
        "sort.",
    ],
)


def model_with(words: Sequence[str], topics: Labels, weights: np.ndarray) -> Pipeline:
    """Return a fitted pipeline that has these words, these topics and these weights."""
    svm = LinearSVC()
    svm.classes_, svm.coef_, svm.intercept_ = np.array(topics), weights, np.zeros(len(topics))
    # As with real texts, the keys of `vocabulary_` are then not in the order of the columns.
    vectorizer = TfidfVectorizer().fit(words[::-1])
    return Pipeline([("words", vectorizer), ("svm", svm)])


def words_cases(words: list[str], topics: list[str], weights: np.ndarray) -> list[Case]:
    call = "selected_words(model_with(words, topics, weights), topic)"
    given: dict[str, Any] = {
        "model_with": model_with,
        "words": words,
        "topics": topics,
        "weights": weights,
    }
    return [Case(call, topic=topic, **given) for topic in topics]


@selecting.fixed("three topics, one with no positive weight", share=1)
def selecting_small() -> list[Case]:
    weights = np.array([[0.5, 0, -1.5, 2], [0, 0, -0.2, 0], [-0.3, 1.2, 0.1, 0]])
    return words_cases(["buy", "net", "oil", "stake"], ["acq", "crude", "earn"], weights)


@selecting.random("random weights", share=1)
def selecting_drawn(rng: Generator) -> list[Case]:
    words = ["bank", "bid", "coffee", "loss", "net", "oil", "port", "rate", "sugar", "yen"]
    topics = sorted(rng.choice(TOPICS, 4, replace=False).tolist())
    sizes = rng.choice(np.arange(1, 300), (4, len(words)), replace=False) / 100  # so, no ties
    cases = words_cases(words, topics, sizes * rng.choice([-1, 0, 1, 1], sizes.shape))
    # More than ten positive weights, all of them tiny.
    words = [*words, "yield", "zinc"]
    tiny = (rng.permutation(3 * len(words)).reshape(3, -1) + 1) / 100_000
    return [*cases, words_cases(words, topics[:3], tiny)[-1]]


def weights_of(model: Pipeline, topic: str) -> pd.Series:
    row = list(model["svm"].classes_).index(topic)
    return pd.Series(model["svm"].coef_[row], index=model["words"].get_feature_names_out())


@selecting.mistake(
    "negative-weights-kept",
    "You keep words with a negative weight. Those are evidence against the topic.",
)
def all_but_zeros(model: Pipeline, topic: str) -> list[str]:
    weights = weights_of(model, topic)
    return list(weights[weights != 0].sort_values(ascending=False).index)


@selecting.mistake("ascending", "Your list starts with the least weight. Put the greatest first.")
def least_first(model: Pipeline, topic: str) -> list[str]:
    weights = weights_of(model, topic)
    return list(weights[weights > 0].sort_values().index)


@selecting.mistake(
    "first-row-only",
    "You always use the first row of `coef_`. With several classes, each has a row of its own.",
)
def from_first_row(model: Pipeline, topic: str) -> list[str]:
    weights = weights_of(model, model["svm"].classes_[0])
    return list(weights[weights > 0].sort_values(ascending=False).index)


@selecting.family(
    {
        "negative-weights-kept": "",
        "zero-weights-kept": "You keep words with a weight of 0. The model does not use those "
        "words for the topic, so keep only the weights above 0.",
    },
    {
        "ascending": "",
        "in-column-order": "Your words are in the order of the columns, which is alphabetical. "
        "Sort them by weight, with the greatest first.",
    },
    {"first-row-only": ""},
)
def words_slips(slips: Slips, model: Pipeline, topic: str) -> list[str]:
    weights = weights_of(model, model["svm"].classes_[0] if "first-row-only" in slips else topic)
    masks = {"negative-weights-kept": weights != 0, "zero-weights-kept": weights >= 0}
    kept = weights[slips.pick(masks, weights > 0)]
    if "in-column-order" in slips:
        return list(kept.index)
    return list(kept.sort_values(ascending="ascending" in slips, kind="stable").index)


# ---- A threshold on a continuous attribute

splitting = Exercise(
    "best_threshold",
    "The best threshold",
    reference=[scikit.best_threshold],
    tolerance=1e-4,  # scikit-learn's trees work in float32
    hints=[
        "A tree of depth 1 has one decision node. Its `criterion` says how a split is scored.",
        "`fit` needs a matrix with one row for each example. `np.reshape(values, (-1, 1))` makes "
        "one.",
    ],
)
THRESHOLD_CALL = "best_threshold(values, labels)"


@splitting.fixed("a few values, some of them repeated", share=1)
def splitting_small() -> list[Case]:
    examples: list[tuple[Any, str]] = [
        ([1, 2, 6, 9], "aabb"),
        ([5, 1, 1, 3, 5], "baabb"),
        (range(1, 9), "aaaabaab"),
    ]
    examples.append((range(10, 80, 10), "aaabcab"))
    examples.append(([0.011, 0.014, 0.018, 0.03], "abbb"))  # as small as tf-idf weights
    examples.append((range(12), "aabbccddeeff"))  # every split leaves over 1 bit of entropy
    return [Case(THRESHOLD_CALL, values=list(x), labels=list(y)) for x, y in examples]


@splitting.random("random values with three classes", share=2)
def splitting_drawn(rng: Generator) -> list[Case]:
    cases: list[Case] = []
    while len(cases) < 8:
        classes = rng.integers(3, size=8 + 3 * len(cases))
        values = rng.normal(classes, 2).round(1).tolist()
        labels = [["acq", "earn", "ship"][number] for number in classes]
        *_, second, best = sorted(scikit.gains_by_threshold(values, labels).values())
        if best - second > 1e-3:  # so that only one threshold is right
            cases.append(Case(THRESHOLD_CALL, values=values, labels=labels))
    return cases


@splitting.mistake(
    "gini-for-entropy",
    "This threshold is the best by Gini impurity, which is scikit-learn's default. For information "
    'gain, pass `criterion="entropy"`.',
)
def by_gini(values: Sequence[float], labels: Labels) -> float:
    tree = DecisionTreeClassifier(max_depth=1).fit(np.reshape(values, (-1, 1)), labels)
    return float(tree.tree_.threshold[0])


@splitting.mistake(
    "one-dimensional-input",
    "Your function stops with the error that `fit` gives for a flat list. `fit` needs a matrix "
    "with one row for each example, even when there is only one attribute.",
)
def from_flat_list(values: Sequence[float], labels: Labels) -> float:
    tree = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(values, labels)
    return float(tree.tree_.threshold[0])


# ---- An estimator

estimating = Exercise(
    "centroid_estimator",
    "An estimator of your own",
    reference=[scikit.CentroidClassifier],
    hints=[
        "Turn `y` into an array first. Then `X[y == label]` selects the rows of one class, and "
        "`np.asarray(rows.mean(axis=0)).ravel()` is their centroid.",
        "`X @ self.weights_.T` has one row for each example and one column for each class.",
        "`argmax` gives the position of a class. Use it as an index into `self.classes_`.",
    ],
)


def predictions_in_pipeline(estimator: Callable[..., Any], texts: Texts, labels: Labels) -> Any:
    """Put the estimator in a pipeline after tf-idf, and return its cross-validated predictions."""
    model = Pipeline([("words", TfidfVectorizer()), ("classifier", estimator())])
    return cross_val_predict(model.set_params(classifier__power=0.5), texts, labels, cv=3)


@estimating.fixed("a few examples, and a document with no known word", share=1)
def estimating_small() -> list[Case]:
    X = csr_matrix([[3.0, 0.0], [0.0, 1.0], [3.0, 8.0]])
    y, new = ["ship", "acq", "ship"], csr_matrix([[1.0, 5.0], [2.0, 1.0], [0.0, 0.0]])
    whole, numbers = csr_matrix([[3, -1], [0, 1], [2, 3]]), [10, 2, 10]
    fitted = "CentroidClassifier().fit(X, y)"
    return [
        Case("CentroidClassifier().fit(X, y).classes_", X=X, y=y),
        Case("CentroidClassifier().fit(X, y).weights_", X=X, y=y),
        Case("CentroidClassifier(power=0).fit(X, y).weights_", X=X, y=y),
        Case("CentroidClassifier().fit(X, y).predict(new)", X=X, y=y, new=new),
        # Whole numbers, labels that sort differently as strings, and scores that are all negative.
        Case(f"{fitted}.weights_", X=whole, y=numbers),
        Case(f"{fitted}.predict(new)", X=whole, y=numbers, new=csr_matrix([[-1, -5]])),
        # A second fit must forget the first.
        Case(f"{fitted}.fit(X, others).weights_", X=X, y=y, others=["earn", "earn", "acq"]),
    ]


@estimating.random("random matrices", share=1)
def estimating_drawn(rng: Generator) -> list[Case]:
    cases = []
    for power in (0.5, 2):
        y = rng.permutation(np.repeat(rng.choice(TOPICS, 3, replace=False), [2, 3, 5]))
        entries = rng.uniform(0.1, 3, (16, 4)).round(3)
        entries[range(16), rng.integers(4, size=16)] = 0
        X, new = csr_matrix(entries[:10]), csr_matrix(entries[10:])
        fitted = f"CentroidClassifier(power={power}).fit(X, y)"
        cases.append(Case(f"{fitted}.weights_", X=X, y=y))
        cases.append(Case(f"{fitted}.predict(new)", X=X, y=y, new=new))
    return cases


@estimating.random("random headlines, in a pipeline", share=1)
def estimating_in_pipeline(rng: Generator) -> list[Case]:
    call = "predictions_in_pipeline(CentroidClassifier, texts, labels)"
    data = draw_headlines(rng, [9, 6, 6])
    return [Case(call, predictions_in_pipeline=predictions_in_pipeline, **data)]


class CentroidSteps(ClassifierMixin, BaseEstimator):
    """The estimator in small steps, so that each mistake below can change one of them."""

    def __init__(self, power: float = 1) -> None:
        self.power = power

    def centre(self, rows: csr_matrix) -> np.ndarray:
        return np.asarray(rows.mean(axis=0)).ravel()

    def learn(self, X: csr_matrix, y: Labels, power: float) -> None:
        self.classes_ = np.unique(y)
        centres = [self.centre(X[np.asarray(y) == label]) for label in self.classes_]
        self.weights_ = np.array([c / np.linalg.norm(c) ** power for c in centres])

    def fit(self, X: csr_matrix, y: Labels) -> Any:
        self.learn(X, y, self.power)
        return self

    def predict(self, X: csr_matrix) -> np.ndarray:
        return self.classes_[(X @ self.weights_.T).argmax(axis=1)]


@estimating.mistake(
    "fit-returns-nothing",
    "`fit` returns nothing. It must return `self`, so that `model.fit(X, y).predict(X)` works.",
)
class WithoutReturn(CentroidSteps):
    def fit(self, X: csr_matrix, y: Labels) -> None:
        self.learn(X, y, self.power)


@estimating.mistake(
    "positions-for-labels",
    "`predict` returns the positions of the classes. Return their labels, from `classes_`.",
)
class PredictsPositions(CentroidSteps):
    def predict(self, X: csr_matrix) -> np.ndarray:
        return np.asarray((X @ self.weights_.T).argmax(axis=1))


@estimating.mistake(
    "sum-for-mean", "You add up the rows of a class. Its centroid is the mean of those rows."
)
class SumsRows(CentroidSteps):
    def centre(self, rows: csr_matrix) -> np.ndarray:
        return np.asarray(rows.sum(axis=0)).ravel()


@estimating.mistake(
    "hyperparameter-ignored",
    "Your result is the same for every `power`. Raise the norm to the power `self.power`.",
)
class IgnoresPower(CentroidSteps):
    def fit(self, X: csr_matrix, y: Labels) -> Self:
        self.learn(X, y, 1)
        return self


# ---- Quiz items


@tabling.quiz(
    "One class of a confusion matrix",
    question="""
    This is the confusion matrix of a classifier with three classes.

    | | Predicted crude | Predicted grain | Predicted trade |
    |---|---|---|---|
    {{ [[f"Actually {topic}", *row] for topic, row in zip(topics, counts)] }}

    What is the {{ measure }} for the class "{{ topics[k] }}", as a number from 0 to 1?
    """,
    answer="topic_scores(actual, predicted, topics).loc[topics[k], measure]",
    working="""
    Precision divides the right predictions by the sum of the class's column, and recall divides
    them by the sum of its row. So the {{ measure }} is
    ${{ counts[k, k] }} / {{ sums[measure] }} = {{ counts[k, k] / sums[measure] }}$.
    """,
    catches=[],
    wrong={
        "counts[k, k] / (sum(sums.values()) - sums[measure])": "You have swapped precision and "
        "recall. Precision is a proportion of the class's predictions, and recall is a proportion "
        "of its actual examples.",
        "counts.trace() / counts.sum()": "That is the accuracy over all three classes.",
    },
)
def quiz_one_class(rng: Generator) -> dict[str, Any]:
    topics, k = ["crude", "grain", "trade"], rng.integers(3)
    counts = rng.integers(1, 15, (3, 3)) + np.diag(rng.integers(10, 60, 3))
    return {
        "topics": topics,
        "k": k,
        "counts": counts,
        "measure": str(rng.choice(["precision", "recall"])),
        "sums": {"precision": counts[:, k].sum(), "recall": counts[k].sum()},
        "actual": np.repeat(np.repeat(topics, 3), counts.ravel()),
        "predicted": np.repeat(topics * 3, counts.ravel()),
    }


@nesting.quiz(
    "The cost of nested cross-validation",
    question="""
    A `GridSearchCV` tries {{ first }} values of `C` and {{ second }} values of `min_df`, with
    {{ inner }} folds. As usual, it then fits the best pipeline once more, on all the data that it
    was given. The whole search is passed to `cross_val_score`, with {{ outer }} folds.

    How many times is the pipeline fitted in all?
    """,
    answer="outer * (first * second * inner + 1)",
    working=r"""
    The grid has ${{ first }} \times {{ second }} = {{ settings = first * second }}$ combinations.
    One search fits each on {{ inner }} folds, and then fits the best once more, which is
    {{ fits = settings * inner + 1 }} fits. The search is repeated inside each outer training set,
    so the total is ${{ outer }} \times {{ fits }} = {{ outer * fits }}$.
    """,
    decimals=0,
    wrong={
        "first * second * inner + 1 + outer": "You search once, and then cross-validate the chosen "
        "model. Then the outer test folds have helped to choose it. The search is repeated inside "
        "each outer training set.",
        "outer * ((first + second) * inner + 1)": "You add the numbers of values. A grid search "
        "tries every combination of them.",
        "outer * first * second * inner": "You leave out the last fit of each search, which makes "
        "the model that is scored on the outer test fold.",
    },
)
def quiz_nested_fits(rng: Generator) -> dict[str, Any]:
    first, second, inner, outer = rng.integers([3, 2, 3, 3], [9, 6, 7, 11]).tolist()
    return {"first": first, "second": second, "inner": inner, "outer": outer}
