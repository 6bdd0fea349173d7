"""Naive Bayes, by way of scikit-learn's estimators. Classes are numbered from 0."""

import numpy as np
import scipy.special
from scipy.sparse import csr_matrix
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, MultinomialNB


def nb_table_posterior(
    columns: dict[str, list[str]], labels: list[str], example: dict[str, str]
) -> dict[str, float]:
    # All that matters about a value is whether it is the example's.
    matches = np.array([np.equal(columns[name], example[name]) for name in columns], dtype=int).T
    with np.errstate(divide="ignore"):
        model = CategoricalNB(alpha=0, min_categories=2).fit(matches, labels)
    [posterior] = model.predict_proba([[1] * len(columns)])
    return dict(zip(model.classes_.tolist(), posterior.tolist()))


def nb_priors_and_counts(X: csr_matrix, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    model = MultinomialNB().fit(X, y)
    return np.exp(model.class_log_prior_), model.feature_count_.astype(int)


def nb_likelihoods(X: csr_matrix, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.exp(MultinomialNB(alpha=alpha).fit(X, y).feature_log_prob_)


def nb_log_scores(X: csr_matrix, priors: np.ndarray, likelihoods: np.ndarray) -> np.ndarray:
    return _with_estimates(MultinomialNB(), priors, likelihoods).predict_joint_log_proba(X)


def nb_predict(scores: np.ndarray) -> np.ndarray:
    return np.argmax(scores, axis=1)


def log_sum_exp(values: np.ndarray) -> float:
    return float(scipy.special.logsumexp(values))


def nb_posteriors(scores: np.ndarray) -> np.ndarray:
    return scipy.special.softmax(scores, axis=1)


def nb_hyperplane(priors: np.ndarray, likelihoods: np.ndarray) -> tuple[np.ndarray, float]:
    return np.diff(np.log(likelihoods), axis=0)[0], float(scipy.special.logit(priors[0]))


def nb_worst_errors(posteriors: np.ndarray, y: np.ndarray, count: int) -> list[int]:
    surest_first = sorted(range(len(y)), key=lambda row: max(posteriors[row]), reverse=True)
    return [row for row in surest_first if np.argmax(posteriors[row]) != y[row]][:count]


def nb_bernoulli_presence(X: csr_matrix, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.exp(BernoulliNB(alpha=alpha).fit(X, y).feature_log_prob_)


def nb_bernoulli_scores(X: csr_matrix, priors: np.ndarray, presence: np.ndarray) -> np.ndarray:
    return _with_estimates(BernoulliNB(), priors, presence).predict_joint_log_proba(X)


def _with_estimates(
    model: MultinomialNB | BernoulliNB, priors: np.ndarray, per_term: np.ndarray
) -> MultinomialNB | BernoulliNB:
    """The model as it would be if fitting had given these probabilities."""
    model.classes_ = np.arange(len(priors))
    model.class_log_prior_ = np.log(priors)
    model.feature_log_prob_ = np.log(per_term)
    return model
