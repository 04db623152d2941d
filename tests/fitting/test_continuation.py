"""A model that goes on from another, or is cut from one, must equal a cold fit to the last bit."""

import numpy as np
import pytest
from catboost import CatBoostRegressor
from lightgbm import Booster
from sklearn import datasets
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor, _forest
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.preprocessing import StandardScaler

import halvetune
from halvetune.engine.jobs import Job
from halvetune.errors import HalvetuneError
from halvetune.fitting.evaluator import Evaluator
from halvetune.spec import load_spec
from halvetune.spec.building.request import plan_spec

pytestmark = pytest.mark.filterwarnings("ignore")
IRIS = {"data": {"loader": "sklearn.datasets.load_iris"}, "cv": 2, "scoring": "neg_log_loss"}
DIABETES = {"data": {"loader": "sklearn.datasets.load_diabetes"}, "cv": 2}
SAMPLED = {"subsample": 0.6, "colsample_bytree": 0.5}
LIGHT = SAMPLED | {"subsample_freq": 1, "min_child_samples": 5, "verbose": -1}
HISTOGRAM = "sklearn.ensemble.HistGradientBoosting"


def plan_for(path, params, resource):
    spec = {"estimator": {"class": path, "params": params}, "param_grid": {"random_state": [1]}}
    keys = {"method": "halving", "resource": resource, "max_resources": 30}
    return plan_spec(load_spec((IRIS if "Classifier" in path else DIABETES) | spec | keys))


def results(plan, resources, cache_bytes=2**28):
    evaluator = Evaluator(plan.problem, cache_bytes)
    return [evaluator.run(plan.order(Job(0, resource, 0))).result for resource in resources]


@pytest.mark.parametrize(
    ("path", "params"),
    [
        ("sklearn.ensemble.RandomForestClassifier", {"class_weight": "balanced_subsample"}),
        ("sklearn.ensemble.RandomForestRegressor", {"max_samples": 0.5, "max_features": 3}),
        ("sklearn.ensemble.ExtraTreesRegressor", {"n_jobs": -1}),
        ("sklearn.ensemble.GradientBoostingClassifier", {"subsample": 0.6, "max_features": 2}),
        ("sklearn.ensemble.GradientBoostingRegressor", {"subsample": 0.6, "loss": "huber"}),
        ("sklearn.ensemble.GradientBoostingRegressor", {"n_iter_no_change": 1, "tol": 300}),
        (f"{HISTOGRAM}Classifier", {"max_features": 0.5, "class_weight": "balanced"}),
        (f"{HISTOGRAM}Regressor", {"max_features": 0.5, "loss": "absolute_error"}),
        (f"{HISTOGRAM}Regressor", {"early_stopping": True, "n_iter_no_change": 1, "tol": 150}),
        ("lightgbm.LGBMClassifier", LIGHT),
        ("lightgbm.LGBMClassifier", {"class_weight": {0: 1, 1: 3, 2: 2}, "min_child_samples": 3}),
        ("lightgbm.LGBMRegressor", {"max_bin": 15, "reg_alpha": 2, "num_leaves": 4}),
        ("lightgbm.LGBMRegressor", {"data_sample_strategy": "goss", "learning_rate": 0.3}),
        ("lightgbm.LGBMRegressor", {"linear_tree": True}),
        ("lightgbm.LGBMRegressor", {"boosting_type": "dart", "drop_rate": 0.9, "skip_drop": 0}),
        # Some of its rounds find no split, and leave no tree.
        ("lightgbm.LGBMRegressor", {"colsample_bytree": 0.1, "min_split_gain": 1e5}),
        ("xgboost.XGBClassifier", SAMPLED),
        ("xgboost.XGBRegressor", SAMPLED | {"num_parallel_tree": 2}),
        ("xgboost.XGBRegressor", {"booster": "dart", "rate_drop": 0.5}),
    ],
)
def test_an_ensemble_scores_as_a_cold_fit_does(path, params):
    trees, sizes = "max_iter" if "Hist" in path else "n_estimators", [2, 5, 12, 7]
    plan = plan_for(path, params, trees)
    for size, result in zip(sizes, results(plan, sizes), strict=True):
        cold = clone(plan.problem.estimator).set_params(**{trees: size, "random_state": 1})
        cold.set_params(**({"n_jobs": 1} if "n_jobs" in cold.get_params() else {}))
        keys = {
            "cv": plan.problem.folds[:1],
            "scoring": IRIS["scoring"] if "Class" in path else None,
        }
        assert result.scores == tuple(
            cross_val_score(cold, plan.problem.data.X, plan.problem.data.y, **keys)
        )
        assert not any("warm_start" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    ("params", "n_fits"),
    [
        ({"learning_rate": 0.1, "rsm": 0.5}, 2),  # One for 200 trees or more, one for fewer.
        ({}, 4),  # It chooses its rate by the number of trees.
        ({"learning_rate": 0.1, "grow_policy": "Depthwise"}, 4),
        ({"eta": 0.1, "monotone_constraints": [1] * 10}, 4),
    ],
)
def test_catboost_is_cut_only_where_that_equals_a_cold_fit(monkeypatch, params, n_fits):
    plan = plan_for("catboost.CatBoostRegressor", params | {"depth": 2}, "n_estimators")
    sizes, fits, fit = [210, 200, 12, 5], [], CatBoostRegressor.fit
    cold = [result.scores for result in results(plan, sizes, cache_bytes=2)]
    monkeypatch.setattr(CatBoostRegressor, "fit", lambda *a, **k: fits.append(1) or fit(*a, **k))
    assert [result.scores for result in results(plan, sizes)] == cold
    assert len({*cold}) == 4
    assert len(fits) == n_fits


@pytest.mark.parametrize(("cache_bytes", "n_trees"), [(2**28, 12), (2, 26)])
def test_no_tree_is_built_twice_while_the_cache_has_room(monkeypatch, cache_bytes, n_trees):
    built, build = [], _forest._parallel_build_trees
    monkeypatch.setattr(
        _forest, "_parallel_build_trees", lambda *a, **k: built.append(1) or build(*a, **k)
    )
    plan = plan_for("sklearn.ensemble.RandomForestRegressor", {}, "n_estimators")
    assert not any(result.error for result in results(plan, [2, 5, 12, 7], cache_bytes))
    assert len(built) == n_trees


def test_lightgbm_goes_on_from_its_trees_on_a_table_with_categories_and_gaps(monkeypatch, tmp_path):
    X, y = datasets.load_diabetes(return_X_y=True, as_frame=True)
    kinds = (X.bmi * 200).round().astype(str) + "th"
    X.assign(bmi=kinds, bp=X.bp.where(X.s1 > 0), y=y > 140).to_parquet(tmp_path / "rows.parquet")
    spec = {"data": {"path": str(tmp_path / "rows.parquet"), "target": "y"}, "method": "asha"}
    spec |= {"estimator": "lightgbm.LGBMClassifier", "param_grid": {"min_child_samples": [3]}}
    spec |= {"resource": "n_estimators", "scoring": "neg_log_loss"}
    plan, sizes = plan_spec(load_spec(spec)), [1, 4, 16, 40, 9]
    cold = [result.score for result in results(plan, sizes, cache_bytes=2)]
    rounds, update = [], Booster.update
    monkeypatch.setattr(Booster, "update", lambda *a, **k: rounds.append(1) or update(*a, **k))
    assert [result.score for result in results(plan, sizes)] == cold
    assert len(rounds) == 40


def test_a_grid_of_tree_counts_is_scored_from_one_fit_as_grid_search_scores_it(tune):
    grid = {"n_estimators": [1, 2, 3, 5, 8], "max_depth": [2, 4]}
    model = {"class": "sklearn.ensemble.RandomForestRegressor", "params": {"verbose": 2}}
    run = tune(DIABETES | {"estimator": model, "param_grid": grid, "method": "full"}, jobs=1)
    X, y = datasets.load_diabetes(return_X_y=True)
    peer = GridSearchCV(RandomForestRegressor(random_state=0), grid, cv=2).fit(X, y)
    assert list(run.table.split1_test_score) == list(peer.cv_results_["split1_test_score"])
    assert np.array_equal(run.model.predict(X), peer.predict(X))
    (log,) = run.folder.glob("*.log")
    assert log.read_text().count("building tree") == 8 * 2 * 2 + len(run.model)


@pytest.mark.parametrize(
    ("path", "params"),
    [
        ("sklearn.linear_model.SGDClassifier", {"loss": "log_loss", "average": True}),
        ("sklearn.neural_network.MLPClassifier", {"hidden_layer_sizes": [4], "batch_size": 30}),
        ("sklearn.neural_network.MLPRegressor", {"hidden_layer_sizes": [4], "solver": "sgd"}),
    ],
)
def test_epochs_score_the_same_continued_or_cold(path, params):
    plan, sizes = plan_for(path, params, "epochs"), [1, 3, 6, 2]
    continued, cold = ([r.score for r in results(plan, sizes, n)] for n in (2**28, 2))
    assert continued == cold
    assert len(set(cold)) == 4


@pytest.mark.parametrize("method", ["halving", "asha"])
def test_epochs_behind_a_prefix_are_the_loop_that_one_would_write(tune, method):
    steps = {
        "scale": "sklearn.preprocessing.StandardScaler",
        "model": {"class": "sklearn.linear_model.SGDClassifier", "params": {"loss": "log_loss"}},
    }
    spec = {"estimator": {"steps": steps}, "param_grid": {"model__alpha": [0.01, 0.1, 1, 10]}}
    keys = {"method": method, "resource": "epochs", "max_resources": 8, "factor": 2}
    run = tune(IRIS | spec | keys | {"scoring": "accuracy"})
    X, y = datasets.load_iris(return_X_y=True)

    def by_hand(rows, alpha, n_epochs):
        scale = StandardScaler().fit(X[rows])
        model = SGDClassifier(loss="log_loss", alpha=alpha, random_state=0)
        for _ in range(n_epochs):
            model.partial_fit(scale.transform(X[rows]), y[rows], classes=[0, 1, 2])
        return scale, model

    train, validation = next(StratifiedKFold(2).split(X, y))
    for row in run.table.itertuples():
        scale, model = by_hand(train, row.param_model__alpha, row.n_resources)
        assert row.split0_test_score == model.score(scale.transform(X[validation]), y[validation])
    _, model = by_hand(slice(None), run["best_params"]["model__alpha"], 8)
    assert np.array_equal(run.model["model"].coef_, model.coef_)


@pytest.mark.parametrize(
    ("path", "grid", "message"),
    [
        ("svm.SVC", {"C": [1]}, "partial_fit, which SVC lacks"),
        ("neural_network.MLPClassifier", {"solver": ["adam", "lbfgs"]}, "lacks here"),
        ("linear_model.SGDClassifier", {"early_stopping": [True]}, "cannot work with early_stop"),
        ("linear_model.SGDClassifier", {"class_weight": [None, "balanced"]}, "cannot work with"),
        ("linear_model.SGDClassifier", {"max_iter": [5, 50]}, "partial_fit ignores max_iter"),
    ],
)
def test_what_cannot_train_by_epochs_is_refused(path, grid, message):
    spec = {"data": IRIS["data"], "estimator": f"sklearn.{path}", "param_grid": grid}
    with pytest.raises(HalvetuneError, match=message):
        halvetune.plan(spec | {"method": "asha", "resource": "epochs", "max_resources": 9})
