"""Models that score at the level they are given."""

import time

import numpy as np
from sklearn.base import BaseEstimator


def rows():
    return np.zeros((6000, 1)), np.zeros(6000)


class Fixed(BaseEstimator):
    def __init__(self, level=0.0, blooms_late=False, hangs=False):
        self.level, self.blooms_late, self.hangs = level, blooms_late, hangs

    def fit(self, X, y):
        self.n_rows_ = len(X)
        return self

    def score(self, X, y):
        if self.hangs and X[0, 0]:
            time.sleep(60)
        return -1.0 if self.blooms_late and self.n_rows_ < 4000 else self.level


def counted_rows():
    return np.arange(60.0)[:, None], np.zeros(60)


class WorseOnTest(Fixed):
    def score(self, X, y):
        return super().score(X, y) - (len(X) == 3000)


class InfiniteOnTest(Fixed):
    def score(self, X, y):
        return -np.inf if len(X) == 600 else super().score(X, y)
