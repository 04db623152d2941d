"""Whatever GridSearchCV takes gives the same scores here, and runs on row subsets too."""

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score

import halvetune
from halvetune.errors import HalvetuneError
from tests.made_up import kinds


def form_of(value):
    """The spec's form of an estimator."""
    if hasattr(value, "steps"):
        return {"steps": {name: form_of(step) for name, step in value.steps}}
    if not hasattr(value, "fit"):
        return value
    given = {n: v for n, v in value.get_params(deep=False).items() if f"{n}=" in repr(value)}
    params = {name: form_of(each) for name, each in given.items()}
    return {"class": f"local.{type(value).__name__}", "params": params}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", kinds.KINDS)
def test_scores_equal_those_of_grid_search(tune, kind):
    X, y, estimator, name = kinds.KINDS[kind]
    if kind in ("kernel in a frame", "multilabel of mixed types"):  # It takes these as arrays.
        X, y = np.asarray(X), np.asarray(y, dtype=int)
    grid = {name: [1, 2]}
    search = GridSearchCV(estimator, grid, cv=2, error_score="raise").fit(X, y)
    data = {"loader": "local.load", "params": {"kind": kind}}
    spec = {"data": data, "estimator": form_of(estimator), "param_grid": grid, "cv": 2}
    run = tune(spec | {"min_resources": 45, "factor": 2}, kinds, jobs=1)
    best = search.cv_results_["params"].index(run["best_params"])
    assert run["n_failed"] == 0
    assert run.table["n_resources"].min() == 45
    assert run["best_score"] == approx(search.cv_results_["mean_test_score"][best])
    assert run["has_model"]


@pytest.mark.parametrize(
    ("returned", "answer"),
    [
        ("np.eye(20), [[1], [1, 2]] * 10", "one column of 0 and 1 for each label"),
        ("np.eye(20), [0, 1]", "gave 20 rows of X"),
        ("np.eye(20), [0, None] * 10", "y has gaps"),
        ("None", "should return X, y"),
        ("np.eye(20, 3), [0, 1] * 10", "a square matrix"),
    ],
)
def test_loaded_data_that_cannot_be_used(write_spec, returned, answer):
    estimator = {"class": "sklearn.svm.SVC", "params": {"kernel": "precomputed"}}
    spec = {"data": {"loader": "local.load"}, "estimator": estimator, "param_grid": {"C": [1]}}
    with pytest.raises(HalvetuneError, match=answer):
        halvetune.plan(write_spec(spec, f"import numpy as np\ndef load(): return {returned}"))


def test_resampling_waits_for_a_rung_where_it_can_fit_and_equals_imbalanced_learn(tune):
    pytest.importorskip("imblearn")
    from imblearn.over_sampling import SMOTE
    from imblearn.pipeline import make_pipeline
    from sklearn.datasets import make_classification

    params = {"n_samples": 1800, "n_features": 4, "weights": [0.98], "flip_y": 0, "class_sep": 0.7}
    smote = {"class": "imblearn.over_sampling.SMOTE", "params": {"k_neighbors": 10}}
    model = "sklearn.linear_model.LogisticRegression"
    spec = {
        "data": {"loader": "make_classification", "params": params},
        "estimator": {"steps": {"sample": smote, "model": model}},
        "param_grid": [{"model__C": [1]}, {"sample": ["passthrough"], "model__C": [0.01, 0.1, 1]}],
        "scoring": "recall",
        "min_resources": 600,
        "cv": 3,
    }
    run = tune(spec)
    plain = make_pipeline(SMOTE(k_neighbors=10, random_state=0), LogisticRegression())
    X, y = make_classification(**params, random_state=0)
    assert run["best_params"] == {"model__C": 1}
    assert run["best_score"] == approx(cross_val_score(plain, X, y, cv=3, scoring="recall").mean())
    assert np.array_equal(run.model.predict(X), plain.fit(X, y).predict(X))
