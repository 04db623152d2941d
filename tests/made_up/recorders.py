"""A step, a model and a scorer that record which rows they see."""

import json
import os
import pathlib

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import HistGradientBoostingClassifier


def ids(X):
    return [] if X is None else np.asarray(X)[:, 0].astype(int).tolist()


class Step(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.seen_ = ids(X)
        return self

    def transform(self, X):
        return np.asarray(X)


class Model(HistGradientBoostingClassifier):
    def fit(self, X, y, sample_weight=None, *, X_val=None, y_val=None, sample_weight_val=None):
        self.seen_, self.stopped_on_ = ids(X), ids(X_val)
        assert list(sample_weight) == [1 + row % 3 for row in self.seen_]
        stopping = {"X_val": X_val, "y_val": y_val, "sample_weight_val": sample_weight_val}
        return HistGradientBoostingClassifier.fit(self, X, y, sample_weight, **stopping)


# Early stopping is offered to this class by name, and to no subclass.
Model.__module__, Model.__name__ = "sklearn.recorded", "HistGradientBoostingClassifier"


def score(pipeline, X, y, sample_weight):
    step, model = pipeline[0], pipeline[-1]
    assert list(sample_weight) == [1 + row % 3 for row in ids(X)]
    record = {
        "step": step.seen_,
        "model": model.seen_,
        "stopping": model.stopped_on_,
        "scored": ids(X),
    }
    with pathlib.Path(__file__).with_name(f"{os.getpid()}.records").open("a") as file:
        print(json.dumps(record), file=file)
    return pipeline.score(X, y, sample_weight=sample_weight)
