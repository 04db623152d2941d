"""A quick model with noisy scores, which fails while the file `broken` is beside it."""

import time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator


def load():
    return np.arange(3000.0)[:, None], np.zeros(3000)


class Model(BaseEstimator):
    def __init__(self, x=0.0):
        self.x = x

    def fit(self, X, y):
        if Path(__file__).with_name("broken").exists():
            raise RuntimeError("the server is down")
        time.sleep(0.002)
        self.n_rows_ = len(X)
        return self

    def score(self, X, y):
        return -abs(self.x - 4) + np.sin(1000 * self.x + self.n_rows_ + X[0, 0]) / 20
