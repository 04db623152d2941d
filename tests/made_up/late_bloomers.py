"""Models that few rows misjudge, and models that are slow."""

import time

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

N_ROWS = 9000


def rows():
    return np.arange(float(N_ROWS))[:, None], np.zeros(N_ROWS)


class Fading(RegressorMixin, BaseEstimator):
    """On all rows only `a` matters. On fewer, `b` matters far more."""

    def __init__(self, a=0.0, b=0.0):
        self.a, self.b = a, b

    def fit(self, X, y):
        self.is_starved_ = len(X) < N_ROWS / 2
        return self

    def score(self, X, y):
        return self.a + 10 * self.b * self.is_starved_


class Hungry(Fading):
    """A family that is the worst on any subset, and the best on all rows."""

    def score(self, X, y):
        return self.a / 10 + (0.7 if self.is_starved_ else 2)


class Steady(Fading):
    def score(self, X, y):
        return self.a


class Slow(Fading):
    """Those with a `b` below `slow_share` take `seconds` over any fit."""

    def __init__(self, a=0.0, b=1.0, slow_share=0.1, seconds=600, usual_seconds=0.0):
        super().__init__(a, b)
        self.slow_share, self.seconds, self.usual_seconds = slow_share, seconds, usual_seconds

    def fit(self, X, y):
        is_slow = self.b < self.slow_share
        time.sleep(self.seconds if is_slow else self.usual_seconds * len(X) / N_ROWS)
        return self

    def score(self, X, y):
        return self.a - self.b / 100
