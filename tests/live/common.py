import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV

from halvetune import SearchCV

X, y = make_classification(240, 6, n_informative=4, flip_y=0.1, random_state=0)
FRAME = pd.DataFrame(X, columns=list("abcdef"), index=np.arange(240)[::-1] * 2)
WEIGHTS = np.random.default_rng(0).gamma(1, size=240)
GROUPS = np.arange(240) // 8


def as_grid_search(estimator, grid, X=X, y=y, fit=None, **arguments):
    """Asserts that every score, the winner and its answers are those of `GridSearchCV`."""
    arguments = {"cv": 3} | arguments
    ours = SearchCV(estimator, grid, method="full", **arguments).fit(X, y, **fit or {})
    theirs = GridSearchCV(estimator, grid, **arguments | {"n_jobs": None}).fit(X, y, **fit or {})
    assert theirs.cv_results_.keys() <= ours.cv_results_.keys()
    for name, column in theirs.cv_results_.items():
        if name.startswith("split"):
            assert np.isfinite(column).all()
            np.testing.assert_allclose(ours.cv_results_[name], column, rtol=1e-9, err_msg=name)
    assert (ours.best_index_, ours.best_params_) == (theirs.best_index_, theirs.best_params_)
    assert type(ours.best_estimator_) is type(estimator)
    if hasattr(theirs, "predict"):
        assert ours.predict(X).tolist() == theirs.predict(X).tolist()
    return ours
