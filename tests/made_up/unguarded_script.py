"""A user's script that defines its estimator, and has no main guard."""

import os

import joblib
from sklearn.datasets import load_iris
from sklearn.ensemble import HistGradientBoostingClassifier

import halvetune

print("started", flush=True)
HistGradientBoostingClassifier(max_iter=2).fit(*load_iris(return_X_y=True))
BEST = 2


class Mine(HistGradientBoostingClassifier):
    def score(self, X, y):
        return -abs(self.max_iter - BEST)


def tune(**options):
    spec = {
        "data": {"loader": "load_iris"},
        "estimator": "__main__.Mine",
        "cv": 2,
        "param_grid": {"max_iter": [1, 2, 3]},
        "method": "full",
    }
    return halvetune.run(spec, out="out", jobs=1, **options)


before = dict(os.environ)
first = tune()
print(first["best_params"], tune() == first)
BEST = 3
try:
    tune()
except halvetune.HalvetuneError as error:
    print(str(error).splitlines()[-1].strip())
print(tune(fresh=True)["best_params"], dict(os.environ) == before)
print(joblib.load("out/model.joblib").max_iter)
