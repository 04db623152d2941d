"""Subclasses that print which rows they see, going by the number in the first column.

`SpiedRidge` and its kin are made on demand, so that a worker imports only the library it needs.
"""

import json
from functools import cache, wraps
from pkgutil import resolve_name

import numpy as np

from tests.oracle.zoo import MODELS

_MARK = "spied: "
_PATHS = {
    f"Spied{path.rpartition('.')[2]}": path
    for model in MODELS.values()
    for path in (model.classifier, model.regressor)
}


def sightings(run):
    """Each has the rows `fitted` on and `stopped` on; those of a prediction also `scored`."""
    lines = (run.folder / "fits.log").read_text().splitlines()
    return [json.loads(line.partition(_MARK)[2]) for line in lines if _MARK in line]


@cache
def __getattr__(name):
    if name not in _PATHS:
        raise AttributeError(name)
    base = resolve_name(_PATHS[name])
    methods = {
        each: _spied_prediction(getattr(base, each))
        for each in ("predict", "predict_proba", "decision_function")
        if hasattr(base, each)
    }
    return type(name, (base,), methods | {"fit": _spied_fit(base.fit), "__module__": __name__})


def _spied_fit(fit):
    @wraps(fit)
    def spied(self, X, *arguments, **keywords):
        fit(self, X, *arguments, **keywords)
        held = [keywords.get(name) for name in ("eval_set", "eval_X", "X_val")]
        stopped = [row for each in held if each is not None for row in _rows(each)]
        self.seen_ = {"fitted": _rows(X), "stopped": stopped}
        _tell(self.seen_)
        return self

    return spied


def _spied_prediction(predict):
    @wraps(predict)
    def spied(self, X, *arguments, **keywords):
        if hasattr(self, "seen_"):  # A copy of a CatBoost model keeps no attribute of ours.
            _tell(self.seen_ | {"scored": _rows(X)})
        return predict(self, X, *arguments, **keywords)

    return spied


def _rows(X):
    while isinstance(X, list | tuple):  # As in eval_set=[(X, y)].
        X = X[0]
    X = X.get_features() if hasattr(X, "get_features") else X
    return np.asarray(X)[:, 0].astype(int).tolist()


def _tell(sighting):
    print(_MARK + json.dumps(sighting), flush=True)
