"""A pytest plugin under which scikit-learn's own tests of its search classes test `SearchCV`."""

from sklearn import model_selection
from sklearn.experimental import enable_halving_search_cv  # noqa: F401

from halvetune import SearchCV

METHODS = {
    "GridSearchCV": "full",
    "RandomizedSearchCV": "full",
    "HalvingGridSearchCV": "halving",
    "HalvingRandomSearchCV": "halving",
}


def _ours(self):
    arguments = self.get_params(deep=False)
    arguments.pop("pre_dispatch", None)
    if "n_iter" in arguments:
        arguments["n_candidates"] = arguments.pop("n_iter")
    arguments["cv"] = 5 if self.cv is None else self.cv
    return SearchCV(**arguments, method=METHODS[type(self).__name__])


def _fit(self, X, y=None, **params):
    self._fitted = _ours(self).fit(X, y, **params)
    vars(self).update({n: v for n, v in vars(self._fitted).items() if n.endswith("_")})
    return self


def _score(self, X, y=None, **params):
    return getattr(self, "_fitted", _ours(self)).score(X, y, **params)


for name in METHODS:
    members = {
        "fit": _fit,
        "score": _score,
        "get_metadata_routing": lambda self: _ours(self).get_metadata_routing(),
        "__module__": __name__,
    }
    globals()[name] = type(name, (getattr(model_selection, name),), members)
    setattr(model_selection, name, globals()[name])
