"""Candidates share bins and distances. At full size, that must not change a score's last bit."""

import pickle
from dataclasses import replace

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.ensemble._hist_gradient_boosting.binning import _BinMapper
from sklearn.neighbors._base import KNeighborsMixin

from halvetune.engine.jobs import Job
from halvetune.fitting.evaluator import Evaluator
from halvetune.models.libraries.sklearn import distances
from halvetune.spec import load_spec
from halvetune.spec.building.request import plan_spec

N_ROWS = 1200
LIGHTGBM = {"class": "lightgbm.LGBMClassifier", "params": {"n_estimators": 6, "verbose": -1}}
XGBOOST = {"class": "xgboost.XGBClassifier", "params": {"n_estimators": 6}}
HISTOGRAM = {"class": "sklearn.ensemble.HistGradientBoostingClassifier", "params": {"max_iter": 6}}
STOPPING = {"early_stopping": {"rounds": 2}}


@pytest.fixture
def plan_for(tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(N_ROWS, 4)), columns=list("abcd"))
    table["kind"] = random.choice(list("xyz"), N_ROWS)
    table["rare"] = (random.random(N_ROWS) < 0.03) * 1.0  # Too rare for a leaf of 50.
    signal = table.a + table.b * table.c + 3 * table.rare + (table.kind == "x")
    table["y"] = (signal + random.normal(size=N_ROWS) > 1) * 1
    table.to_parquet(tmp_path / "table.parquet")

    def plan(estimator, grid, drop=(), **keys):
        data = {"path": str(tmp_path / "table.parquet"), "target": "y", "drop": list(drop)}
        spec = {"data": data, "estimator": estimator, "param_grid": grid, "scoring": "neg_log_loss"}
        return plan_spec(load_spec(spec | keys))

    return plan


def scores(plan, n_rows=N_ROWS, cache_bytes=2**28, folds=(0, 1), order=list):
    evaluator = Evaluator(replace(plan.problem, growth=None), cache_bytes)
    jobs = [Job(each, n_rows, fold) for each in range(len(plan.candidates)) for fold in folds]
    results = {job: evaluator.run(plan.order(job)).result for job in order(jobs)}
    assert not [result.error for result in results.values() if result.error]
    return [results[job].score for job in jobs]


def count_calls(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)

    def counted(*args, **kwargs):
        calls.append(name)
        return original(*args, **kwargs)

    monkeypatch.setattr(owner, name, counted)
    return calls


@pytest.mark.parametrize(
    ("estimator", "grid", "keys"),
    [
        (LIGHTGBM, {"min_child_samples": [50, 5, 80, 2], "colsample_bytree": [0.5, 1.0]}, {}),
        (LIGHTGBM, {"min_child_samples": [50, 5, 400], "subsample": [0.6]}, {"drop": ["rare"]}),
        (LIGHTGBM, {"max_bin": [7, 255], "min_data_in_bin": [3, 60], "num_leaves": [3, 9]}, {}),
        (LIGHTGBM, {"class_weight": [None, "balanced"], "linear_tree": [False, True]}, {}),
        (LIGHTGBM, {"random_state": [1, 2], "subsample_for_bin": [100, 5000]}, {}),
        (LIGHTGBM, {"num_leaves": [3, 9], "learning_rate": [0.1, 2]}, STOPPING),
        (XGBOOST, {"max_bin": [7, 255], "max_depth": [2, 5], "subsample": [0.6, 1]}, {}),
        (XGBOOST, {"tree_method": ["hist", "approx"], "scale_pos_weight": [1, 3]}, {}),
        (XGBOOST, {"max_depth": [2, 5], "learning_rate": [0.1, 2]}, STOPPING),
        (HISTOGRAM, {"max_bins": [7, 255], "class_weight": [None, "balanced"]}, {}),
        (HISTOGRAM, {"early_stopping": [False, True], "validation_fraction": [0.1, 0.4]}, {}),
        (HISTOGRAM, {"max_depth": [2, 5], "learning_rate": [0.1, 1]}, STOPPING),
        ("sklearn.svm.SVC", {"gamma": [0.1, 1], "C": [1, 9]}, {"scoring": "roc_auc"}),
        ("sklearn.neighbors.KNeighborsClassifier", {"n_neighbors": [3, 9]}, {"drop": list("abc")}),
    ],
)
def test_a_full_size_score_is_the_cold_fits(plan_for, estimator, grid, keys):
    plan = plan_for(estimator, grid, **keys)
    assert scores(plan) == scores(plan, cache_bytes=0) == scores(plan, order=reversed)


@pytest.mark.parametrize(
    ("estimator", "owner", "name"),
    [
        (LIGHTGBM, lightgbm.Dataset, "_lazy_init"),
        (XGBOOST, xgboost.QuantileDMatrix, "__init__"),
        (HISTOGRAM, _BinMapper, "fit"),
    ],
)
@pytest.mark.parametrize("n_rows", [N_ROWS, 400])
def test_a_fold_is_binned_once(plan_for, monkeypatch, estimator, owner, name, n_rows):
    plan = plan_for(estimator, {"max_depth": [2, 3, 4], "learning_rate": [0.1, 0.3]})
    calls = count_calls(monkeypatch, owner, name)
    scores(plan, n_rows)
    assert len(calls) == 2


@pytest.mark.parametrize(
    ("estimator", "grid", "scoring", "owner", "name", "n_calls"),
    [
        (
            "svm.SVC",
            {"gamma": [0.1, "scale", "auto"]},
            "roc_auc",
            distances,
            "euclidean_distances",
            3,
        ),
        ("svm.SVR", {"C": [0.1, 1, 9]}, "r2", distances, "euclidean_distances", 3),
        (
            "neighbors.KNeighborsRegressor",
            {"n_neighbors": [1, 5, 30], "weights": ["uniform", "distance"]},
            "r2",
            KNeighborsMixin,
            "kneighbors",
            2,
        ),
    ],
)
def test_a_low_rung_finds_distances_once_and_scores_as_the_model_does(
    plan_for, monkeypatch, estimator, grid, scoring, owner, name, n_calls
):
    plan = plan_for(f"sklearn.{estimator}", grid, scoring=scoring)
    calls = count_calls(monkeypatch, owner, name)
    shared = scores(plan, 400, folds=[0])
    assert len(calls) == n_calls
    assert shared == scores(plan, 400, cache_bytes=0, folds=[0])
    for adapter in (distances.SupportVectors, distances.NearestNeighbours):
        monkeypatch.delattr(adapter, "fit")
    assert shared == pytest.approx(scores(plan, 400, folds=[0]), abs=2e-3)


@pytest.mark.parametrize("kind", ["SVC", "NuSVC", "SVR"])
@pytest.mark.parametrize(("kernel", "n_rows"), [("rbf", 400), ("own", N_ROWS)])
def test_weights_of_zero_do_not_upset_a_kernel_function(plan_for, kind, kernel, n_rows):
    own = {"function": "sklearn.metrics.pairwise.rbf_kernel"}
    kernels = {"kernel": [own if kernel == "own" else kernel], "gamma": ["auto"]}
    keys = {"scoring": None, "fit_params": {"sample_weight": [n % 7 for n in range(N_ROWS)]}}
    tols = {"tol": [n * 1e-4 for n in range(1, 7)]}
    plans = [
        plan_for(f"sklearn.svm.{kind}", grid | tols, ["kind"], method=method, **keys)
        for grid, method in ((kernels, "race"), ({"gamma": ["auto"]}, "full"))
    ]
    found, plain = (scores(each, n_rows, folds=[0])[0] for each in plans)
    assert found == pytest.approx(plain, abs=0.1 if kernel == "rbf" else 0.005)


def test_a_scorer_that_takes_the_model_gets_the_real_one_on_a_low_rung(plan_for):
    plan = plan_for("sklearn.svm.SVC", {"C": [1, 2, 3, 4, 5, 6]}, scoring="roc_auc")
    scorers = {"size": lambda model, X, y: len(pickle.dumps(model)) * model[-1].kernel.count("rbf")}
    assert min(scores(replace(plan, problem=replace(plan.problem, scorers=scorers)), 400)) > 0
