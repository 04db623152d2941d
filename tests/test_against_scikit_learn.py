import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import Lasso, LogisticRegression, Ridge, SGDRegressor
from sklearn.model_selection import (
    GridSearchCV,
    HalvingGridSearchCV,
    HalvingRandomSearchCV,
    RandomizedSearchCV,
    cross_val_score,
)
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from tests.made_up import loaders, predicting_once, scorers

X, y = datasets.load_diabetes(return_X_y=True)
DIABETES = {"data": {"loader": "sklearn.datasets.load_diabetes"}, "cv": 3}
FULL = DIABETES | {"method": "full"}


def assert_same_scores(run, peer, rtol=1e-12):
    theirs = pd.DataFrame(peer.cv_results_).filter(regex="^(split|mean|std).*_(test|train)_")
    np.testing.assert_allclose(run.table[theirs.columns], theirs, rtol=rtol, atol=1e-14)


def test_full_is_grid_search_with_several_scorers_and_train_scores(tune):
    keys = {"param_grid": {"C": [0.01, 1], "fit_intercept": [True, False]}, "cv": 3}
    keys |= {"scoring": ["neg_log_loss", "accuracy"], "return_train_score": True}
    model = {"class": "sklearn.linear_model.LogisticRegression", "params": {"solver": "newton-cg"}}
    iris = {"loader": "sklearn.datasets.load_iris"}
    run = tune({"data": iris, "estimator": model, "method": "full"} | keys)
    peer = GridSearchCV(LogisticRegression(solver="newton-cg"), refit="neg_log_loss", **keys)
    rows, labels = datasets.load_iris(return_X_y=True)
    assert_same_scores(run, peer.fit(rows, labels), rtol=1e-6)
    assert run["best_params"] == peer.best_params_
    assert list(run.table.rank_test_score) == list(peer.cv_results_["rank_test_neg_log_loss"])
    np.testing.assert_allclose(run.model.predict_proba(rows), peer.predict_proba(rows), atol=1e-6)


def test_full_is_randomized_search(tune):
    space = {"alpha": {"loguniform": [1e-3, 10]}, "fit_intercept": [True, False]}
    spec = {"estimator": "sklearn.linear_model.Ridge", "param_distributions": space}
    run = tune(FULL | spec | {"random_state": 7})
    space["alpha"] = stats.loguniform(1e-3, 10)
    peer = RandomizedSearchCV(Ridge(), space, cv=3, random_state=7).fit(X, y)
    assert list(map(json.loads, run.table.params)) == peer.cv_results_["params"]
    assert_same_scores(run, peer)
    assert run["best_params"] == peer.best_params_


@pytest.mark.parametrize("is_grid", [True, False])
def test_halving_over_a_parameter_has_the_same_survivors_scores_and_winner(tune, is_grid):
    space = {"learning_rate": [0.1, 0.3, 0.9], "max_depth": [1, 2, 4]}
    keys = {"resource": "n_estimators", "max_resources": 10, "factor": 2, "cv": 3}
    if is_grid:
        keys |= {"param_grid": space, "min_resources": 2, "aggressive_elimination": True}
    else:
        keys |= {"param_distributions": space, "n_candidates": 7, "min_resources": "exhaust"}
    model = {"estimator": "sklearn.ensemble.GradientBoostingRegressor", "method": "halving"}
    run = tune(DIABETES | model | keys)
    search = HalvingGridSearchCV if is_grid else HalvingRandomSearchCV
    peer = search(GradientBoostingRegressor(random_state=0), random_state=0, **keys).fit(X, y)

    def rows(table, params):
        scores = np.round(table["mean_test_score"], 12)
        return sorted(zip(table["iter"], scores, (sorted(p.items()) for p in params), strict=True))

    theirs = rows(peer.cv_results_, peer.cv_results_["params"])
    assert rows(run.table, map(json.loads, run.table.params)) == theirs
    assert run["best_params"] == peer.best_params_
    assert np.array_equal(run.model.predict(X), peer.predict(X))


def test_a_rung_of_all_rows_is_plain_cross_validation(tune):
    model = {"class": "sklearn.ensemble.RandomForestRegressor", "params": {"n_estimators": 3}}
    spec = {"estimator": model, "param_grid": {"max_depth": [4]}, "method": "halving"}
    forest = RandomForestRegressor(3, max_depth=4, random_state=0)
    assert tune(DIABETES | spec)["best_score"] == cross_val_score(forest, X, y, cv=3).mean()


def test_a_list_of_grids_swaps_steps(tune):
    steps = {
        "prepare": "sklearn.preprocessing.StandardScaler",
        "model": "sklearn.linear_model.Ridge",
    }

    def grids(pca, lasso, tree):
        return [
            {"prepare": [pca], "prepare__n_components": [2, 5], "model__alpha": [0.1, 1]},
            {"prepare": ["passthrough", pca], "model": [lasso, tree]},
            {"prepare__with_std": [True, False]},
        ]

    paths = ("decomposition.PCA", "linear_model.Lasso", "tree.DecisionTreeRegressor")
    ours = grids(*({"class": f"sklearn.{path}"} for path in paths))
    run = tune(FULL | {"estimator": {"steps": steps}, "param_grid": ours})
    pipeline = Pipeline([("prepare", StandardScaler()), ("model", Ridge())])
    theirs = grids(PCA(), Lasso(), DecisionTreeRegressor(random_state=0))
    assert_same_scores(run, GridSearchCV(pipeline, theirs, cv=3).fit(X, y), rtol=1e-9)


def test_estimators_may_write_into_their_input(tune):
    steps = {
        "scale": {"class": "sklearn.preprocessing.StandardScaler", "params": {"copy": False}},
        "spoil": {
            "class": "sklearn.preprocessing.FunctionTransformer",
            "params": {"func": {"function": "local.shift"}},
        },
        "model": {"class": "sklearn.linear_model.Ridge", "params": {"copy_X": False}},
    }
    grid = {"model__alpha": [1, 10, 100], "scale__with_std": [True, False]}
    spec = FULL | {"estimator": {"steps": steps}, "param_grid": grid, "return_train_score": True}
    module = "def shift(X):\n    X += 1\n    return X\n"
    run = tune(spec, module, jobs=1)
    pipeline = Pipeline([("scale", StandardScaler()), ("model", Ridge())])
    peer = GridSearchCV(pipeline, grid, cv=3, return_train_score=True)
    assert_same_scores(run, peer.fit(X, y), rtol=1e-8)
    steps.pop("scale")
    grid.pop("scale__with_std")
    assert tune(spec | {"data": DIABETES["data"] | {"test": 0.2}}, module)["test_score"] > 0.2


def test_a_scorer_of_ones_own_sees_the_whole_pipeline_and_the_raw_rows(tune):
    steps = {"pca": "sklearn.decomposition.PCA", "model": "sklearn.linear_model.Ridge"}
    grid = {"pca__n_components": [2, 4], "model__alpha": [1, 2]}
    spec = {"estimator": {"steps": steps}, "param_grid": grid, "scoring": {"function": "local.gap"}}
    pipeline = Pipeline([("pca", PCA()), ("model", Ridge())])
    peer = GridSearchCV(pipeline, grid, cv=3, scoring=scorers.gap).fit(X, y)
    assert_same_scores(tune(FULL | spec, scorers), peer, rtol=1e-9)


@pytest.mark.filterwarnings("ignore")
def test_fit_params_reach_their_step(tune):
    steps = {"scale": "passthrough", "model": "sklearn.linear_model.SGDRegressor"}
    keys = {"param_grid": {"model__max_iter": [1, 2]}}
    spec = FULL | keys | {"estimator": {"steps": steps}}
    run = tune(spec | {"fit_params": {"model__intercept_init": 150.0}})
    pipeline = Pipeline([("scale", "passthrough"), ("model", SGDRegressor(random_state=0))])
    peer = GridSearchCV(pipeline, cv=3, **keys).fit(X, y, model__intercept_init=150.0)
    assert_same_scores(run, peer)
    assert np.array_equal(run.model.predict(X), peer.predict(X))


def test_a_precomputed_kernel_is_cut_both_ways(tune):
    grid = {"C": [0.001, 1], "kernel": ["precomputed"]}
    spec = {"data": {"loader": "local.kernel"}, "estimator": "sklearn.svm.SVC", "param_grid": grid}
    rows, labels = datasets.load_iris(return_X_y=True)
    peer = GridSearchCV(SVC(kernel="precomputed"), grid, cv=3).fit(rows @ rows.T, labels)
    assert_same_scores(tune(FULL | spec, loaders), peer)


@pytest.mark.filterwarnings("ignore")
def test_error_score_fills_the_table_but_wins_nothing(tune):
    keys = {"param_grid": {"positive": [True], "solver": ["svd", "lbfgs"]}, "error_score": 9}
    run = tune(FULL | keys | {"estimator": "sklearn.linear_model.Ridge"})
    assert_same_scores(run, GridSearchCV(Ridge(), cv=3, refit=False, **keys).fit(X, y), rtol=1e-6)
    assert run["best_params"]["solver"] == "lbfgs"
    assert list(run.table.status) == ["failed", "ok"]


@pytest.mark.parametrize("scoring", [None, ["r2", {"function": "local.spoiling"}, "neg_max_error"]])
def test_a_fit_predicts_once_for_all_scorers_and_checks(tune, scoring):
    spec = {"estimator": "local.Once", "param_grid": {"alpha": [0.1, 1, 10]}, "scoring": scoring}
    run = tune(DIABETES | spec | {"method": "halving", "max_resources": 442}, predicting_once)
    assert (run["n_failed"], run["warnings"]) == (0, [])
    if scoring:
        plain = tune(DIABETES | spec | {"method": "halving", "scoring": "neg_max_error"})
        errors = run.table.mean_test_neg_max_error[:3]
        assert list(errors) == list(plain.table.mean_test_score[:3])


def test_a_scorer_that_cannot_ask_a_model_names_it(tune):
    spec = {"data": {"loader": "sklearn.datasets.load_iris"}, "scoring": "neg_log_loss"}
    spec |= {"estimator": "sklearn.linear_model.SGDClassifier", "method": "full"}
    run = tune(spec | {"param_grid": {"loss": ["hinge", "log_loss"]}})
    assert "SGDClassifier has none of" in run["failures"][0]["message"]
