"""Estimators that specs name by their import path."""

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import check_cv


class Namesake(BaseEstimator):
    """Its parameters have the names of those of wrappers and boosters, but not their meaning."""

    def __init__(self, steps=1, estimators=1, cv=1, n_estimators=1, scale_pos_weight=1):
        self.steps = steps
        self.estimators = estimators
        self.cv = cv
        self.n_estimators = n_estimators
        self.scale_pos_weight = scale_pos_weight

    def fit(self, X, y):
        self.total_ = sum(self.get_params().values())
        return self

    def score(self, X, y):
        return self.total_


class TagChecker(RegressorMixin, BaseEstimator):
    """Fails unless `tags` repeats the first column, and `pair` has come whole."""

    def __init__(self, level=0):
        self.level = level

    def fit(self, X, y, tags, pair):
        np.testing.assert_array_equal(tags, np.asarray(X)[:, 0])
        np.testing.assert_array_equal(pair, [3, 4])
        self.mean_ = np.mean(y)
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_ + self.level)


class OwnFolds(BaseEstimator):
    """Its score counts the values of the first column that its own folds part."""

    def __init__(self, cv=3, level=0):
        self.cv = cv
        self.level = level

    def fit(self, X, y):
        folds = check_cv(self.cv).split(X, y)
        self.n_parted_ = sum(len(np.intersect1d(X[a, 0], X[b, 0])) for a, b in folds)
        return self

    def score(self, X, y):
        return -self.n_parted_
