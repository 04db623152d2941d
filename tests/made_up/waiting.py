"""A model with long parameter names, whose large fits wait for the file `go`."""

import pathlib
import time

from sklearn.base import BaseEstimator, RegressorMixin


class Waiting(RegressorMixin, BaseEstimator):
    def __init__(self, quality=0, label="", a_parameter_with_a_long_name=0, and_yet_another_one=0):
        self.quality, self.label = quality, label
        self.a_parameter_with_a_long_name = a_parameter_with_a_long_name
        self.and_yet_another_one = and_yet_another_one

    def fit(self, X, y):
        print("noise from a fit")
        if self.quality < 3:
            raise ValueError("[bold]too poor")
        while len(X) > 200 and not pathlib.Path(__file__).with_name("go").exists():
            time.sleep(0.02)
        return self

    def score(self, X, y):
        return self.quality / 100
