"""A model that looks its score up in `scores.json`, by its x and then by the fold."""

import json
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator


def load():
    return np.arange(40.0)[:, None], np.arange(40.0) / 7


class Scripted(BaseEstimator):
    def __init__(self, x=0):
        self.x = x

    def fit(self, X, y):
        return self

    def predict(self, X):
        return X[:, 0]

    def score(self, X, y):
        scores = json.loads(Path(__file__).with_name("scores.json").read_text())
        return scores[self.x][int(X[0, 0]) // 10]
