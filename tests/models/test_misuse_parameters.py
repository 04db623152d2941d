"""A parameter does what it says, under any of its names, or the spec is refused."""

import json

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from pytest import approx
from xgboost import XGBRegressor

import halvetune
from tests.models.common import RIDGE, amounts, classes, form, lightgbm, means, plain_score, scaled

LIGHTGBM = form("lightgbm.LGBMRegressor", verbose=-1, num_leaves=4)
XGBOOST = form("xgboost.XGBRegressor", max_depth=2)
CATBOOST = form("catboost.CatBoostRegressor", verbose=0, border_count=16)
RATES = [0.01, 0.02, 0.05, 0.1, 0.2, 0.4]


@pytest.mark.parametrize(
    ("model", "fixed", "aliases"),
    [
        (LIGHTGBM, {"n_estimators": 45}, {"n_estimators": "num_iterations"}),
        (LIGHTGBM, {"n_estimators": 45, "boosting_type": "dart"}, {"boosting_type": "boost"}),
        (XGBOOST, {"n_estimators": 45}, {"learning_rate": "eta"}),
        (
            CATBOOST,
            {"iterations": 45, "depth": 2},
            {"iterations": "n_estimators", "learning_rate": "eta", "depth": "max_depth"},
        ),
    ],
    ids=["num_iterations", "boost", "eta", "catboost"],
)
def test_an_alias_is_thinned_as_its_main_name(search, model, fixed, aliases):
    pytest.importorskip(model["class"].partition(".")[0])

    def rungs(names):
        params = {names.get(name, name): value for name, value in fixed.items()}
        grid = {names.get("learning_rate", "learning_rate"): RATES}
        estimator = form(model["class"], **model["params"], **params)
        table = search(amounts(3000), estimator, grid, method="race").table
        return table[["candidate", "n_resources", "mean_test_score"]]

    main = rungs({})
    assert main.n_resources.nunique() > 1
    pd.testing.assert_frame_equal(rungs(aliases), main)


@pytest.mark.parametrize("booster", [{}, {"booster": "dart"}], ids=["unset", "dart"])
def test_trees_that_drop_out_are_not_cut_from_one_fit(search, booster):
    params = {"rate_drop": 0.4, "max_depth": 2, "random_state": 0, "n_jobs": 1} | booster
    run = search(amounts(), form("xgboost.XGBRegressor", **params), {"n_estimators": [3, 12]})
    cold = [plain_score(XGBRegressor(**params, n_estimators=n), amounts()) for n in (3, 12)]
    assert means(run) == approx(cold)


def sampled_score(subsample, subsample_freq):
    model = LGBMRegressor(n_estimators=10, verbose=-1, n_jobs=1, random_state=0)
    model.set_params(subsample=subsample, subsample_freq=subsample_freq)
    return plain_score(model, amounts())


@pytest.mark.parametrize(
    ("fixed", "grid", "expected"),
    [
        ({}, {"subsample": [0.5, 1.0]}, [(0.5, 1), (1.0, 0)]),
        ({}, {"bagging_fraction": [0.5]}, [(0.5, 1)]),
        ({"subsample": 0.5}, {"max_depth": [-1]}, [(0.5, 1)]),
        ({"subsample_freq": 4}, {"subsample": [0.5]}, [(0.5, 4)]),
        ({"subsample": 0.5}, {"subsample_freq": [0, 3]}, [(0.5, 0), (0.5, 3)]),
    ],
    ids=["searched", "alias", "fixed", "own frequency", "searched frequency"],
)
def test_subsample_takes_effect_in_lightgbm(search, fixed, grid, expected):
    run = search(amounts(), lightgbm("Regressor", **fixed), grid)
    assert means(run) == approx([sampled_score(*each) for each in expected])


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("sklearn.svm.SVC", "degree"),
        (form("sklearn.svm.SVC", kernel="linear"), "gamma"),
        (scaled("sklearn.svm.SVC"), "model__degree"),
    ],
    ids=["degree", "gamma", "in a pipeline"],
)
def test_a_searched_parameter_without_any_effect_is_refused(refusal, model, name):
    message = refusal(classes(), model, {name: [2, 3]})
    assert name in message
    assert "kernel" in message


def test_a_parameter_that_some_candidates_use_may_be_searched(spec_for):
    grid = {"kernel": ["rbf", "poly"], "degree": [2, 3]}
    assert halvetune.plan(spec_for(classes(), "sklearn.svm.SVC", grid))["n_candidates"] >= 3


@pytest.mark.parametrize("depths", [[40, 50, 60], [60, 50, 40], [60, 1, 40]])
def test_no_advice_rests_on_a_tie(search, depths):
    run = search(amounts(), "sklearn.tree.DecisionTreeRegressor", {"max_depth": depths})
    assert means(run)[0] == means(run)[-1] == run["best_score"]
    assert run["at_edges"] == []


def test_a_clear_winner_at_an_edge_still_gets_advice(search):
    (advice,) = search(amounts(), RIDGE, {"alpha": [100, 1000, 10_000]})["at_edges"]
    assert "alpha" in advice


@pytest.mark.parametrize("name", ["steps", "estimators", "cv", "n_estimators", "scale_pos_weight"])
def test_an_estimator_is_not_judged_by_the_names_of_its_parameters(search, name):
    table = classes("faulty", "good").assign(key=np.arange(300) // 5)
    run = search(table, "tests.models.estimators.Namesake", {name: [2, 6]}, {"groups": "key"})
    assert means(run) == [6, 10]


@pytest.mark.parametrize("preprocess", ["auto", "none"])
def test_an_estimator_with_steps_is_no_pipeline(tune, preprocess):
    spec = {"data": {"loader": "sklearn.datasets.load_wine"}, "preprocess": preprocess}
    spec |= {"estimator": "tests.models.estimators.Namesake", "param_grid": {"steps": [2, 6]}}
    assert tune(spec, jobs=1)["best_params"] == {"steps": 6}


def test_a_step_whose_default_seed_is_not_none_is_seeded(spec_for, write_spec, cli):
    table = classes().assign(depot=[f"d{n % 40}" for n in range(300)])
    encode = form(
        "sklearn.compose.ColumnTransformer",
        transformers=[["depot", "sklearn.preprocessing.TargetEncoder", ["depot"]]],
        remainder="passthrough",
    )
    model = {"steps": {"encode": encode, "model": "sklearn.linear_model.LogisticRegression"}}
    spec = write_spec(spec_for(table, model, {"model__C": [9]}, scoring="neg_log_loss"))
    # Runs in one process share a fork server, and with it NumPy's global state.
    first, second = (cli("run", spec, "--out", out, "--jobs", 1, "--json") for out in "ab")
    assert json.loads(first.stdout)["best_score"] == json.loads(second.stdout)["best_score"]


def rare_events():
    """Each of many columns tells a little, so that a few trees are far from enough."""
    random = np.random.default_rng(4)
    X = pd.DataFrame(random.normal(size=(4000, 8))).add_prefix("x")
    total = X.sum(axis=1)
    return X.assign(y=(total > total.quantile(0.95)).astype(int))


SLOW_LEARNER = {"n_estimators": 120, "num_leaves": 3, "learning_rate": 0.1, "max_bin": 15}
STOPPING = {"early_stopping": {"fraction": 0.2, "rounds": 10}, "scoring": "roc_auc", "cv": 2}


@pytest.mark.parametrize(
    ("name", "value"),
    [("is_unbalance", True), ("scale_pos_weight", 19), ("class_weight", "balanced")],
)
def test_weighing_a_class_does_not_stop_the_fit_at_once(search, name, value):
    run = search(rare_events(), lightgbm(**SLOW_LEARNER), {name: [value]}, **STOPPING)
    unstopped = LGBMClassifier(**SLOW_LEARNER, **{name: value}, verbose=-1, n_jobs=1)
    assert run["best_rounds"] > 25
    assert run["best_score"] > plain_score(unstopped, rare_events(), "roc_auc", cv=2) - 0.04


def test_stopping_heeds_first_metric_only(search):
    # For the first rounds no row is predicted positive, so the error stands still.
    grid = {"metric": ["binary_logloss", "binary_logloss,binary_error"]}
    model = lightgbm(**SLOW_LEARNER, first_metric_only=True)
    alone, first = search(rare_events(), model, grid, **STOPPING).table.mean_rounds
    assert first == alone > 25


def test_stopping_heeds_the_least_gain(search):
    grid = {"early_stopping_min_delta": [0.0, 0.05]}
    table = search(rare_events(), lightgbm(**SLOW_LEARNER), grid, **STOPPING).table
    patient, demanding = table.sort_values("candidate").mean_rounds
    assert demanding < patient / 2
