"""A model whose parameters set its score, and a step. Both note their fits in `fits.txt`."""

from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin


def note(line):
    with Path(__file__).with_name("fits.txt").open("a") as file:
        print(line, file=file)


class Step(TransformerMixin, BaseEstimator):
    def __init__(self, shift=0):
        self.shift = shift

    def fit(self, X, y):
        note(f"step {self.shift} {len(X)} {y.sum()}")
        self.fitted_ = True
        return self

    def transform(self, X):
        return X + self.shift


class Model(RegressorMixin, BaseEstimator):
    def __init__(self, merit=0, raises_below=0, constant_below=0, decay=0):
        self.merit, self.decay = merit, decay
        self.raises_below, self.constant_below = raises_below, constant_below

    def fit(self, X, y):
        note(f"model {self.merit} {len(X)} {y.sum()} {X.sum()}")
        if len(X) < self.raises_below:
            raise ValueError(f"{len(X)} rows are too few for {self.merit}")
        self.n_rows_ = len(X)
        return self

    def partial_fit(self, X, y):
        return self.fit(X, y)

    def predict(self, X):
        return np.arange(len(X)) * (self.n_rows_ >= self.constant_below)

    def score(self, X, y):
        return (self.n_rows_ >= self.constant_below) * self.merit - self.decay * self.n_rows_
