"""Models that score best where all their parameters are 0.7."""

import time
from pathlib import Path

from sklearn.base import BaseEstimator, RegressorMixin


class Bowl(RegressorMixin, BaseEstimator):
    def __init__(self, a=0, b=0, c=0, d=0, seconds=0):
        self.a, self.b, self.c, self.d, self.seconds = a, b, c, d, seconds

    def fit(self, X, y):
        time.sleep(self.seconds * len(X) / 2400)
        return self

    def score(self, X, y):
        return -sum((each - 0.7) ** 2 for each in (self.a, self.b, self.c, self.d))


class Stalling(Bowl):
    """At its best it stalls, on the one fold that does not start with the value in `first`."""

    def fit(self, X, y):
        if self.a == 0.7 and X[0, 0] != float(Path(__file__).with_name("first").read_text()):
            time.sleep(600)
        return super().fit(X, y)
