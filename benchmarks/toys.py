"""Estimators and data of known cost, for timing the machinery alone."""

import time

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin


class Idler(RegressorMixin, BaseEstimator):
    """Scores its `quality`, after `n_naps` sleeps of `seconds`."""

    def __init__(self, quality=0.0, seconds=0.0, n_naps=1):
        self.quality = quality
        self.seconds = seconds
        self.n_naps = n_naps

    def fit(self, X, y):
        if self.seconds:
            time.sleep(self.seconds * self.n_naps)
        return self

    def score(self, X, y):
        return self.quality


def table(n_rows=100, n_columns=5):
    X = np.random.default_rng(0).random((n_rows, n_columns))
    return X, X[:, 0].copy()


def saved_counts(path):
    with np.load(path) as saved:
        parts = saved["data"], saved["indices"], saved["indptr"]
        return sparse.csr_matrix(parts, shape=saved["shape"]), saved["y"]
