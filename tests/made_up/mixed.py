"""A model with parameters of every type that a report has to show."""

import numpy as np
from sklearn.base import BaseEstimator


def load(n_rows=180):
    return np.arange(float(n_rows))[:, None], np.arange(n_rows) % 7 / 7


class Scripted(BaseEstimator):
    def __init__(self, x=1.0, depth=None, label="", layers=(), fails=False):
        self.x, self.depth, self.label, self.layers, self.fails = x, depth, label, layers, fails

    def fit(self, X, y):
        if self.fails:
            raise ValueError(self.label)
        return self

    def predict(self, X):
        return X[:, 0]

    def score(self, X, y):
        return np.sin(X.sum() * self.x) / 20 - abs(np.log10(self.x))
