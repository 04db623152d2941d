"""An estimator for any table, in a module with imports that nothing runs."""

import math

import numpy as np
from sklearn.base import BaseEstimator


class Scripted(BaseEstimator):
    def __init__(self, x=0.0):
        self.x = x

    def fit(self, X, y):
        self.n_rows_ = len(X)
        return self

    def predict(self, X):
        return np.zeros(len(X))

    def score(self, X, y):
        return math.sin(self.n_rows_ + self.x) / 10 - abs(self.x - 4)


def later():
    import lightgbm
    from helpers import tools

    return lightgbm, tools
