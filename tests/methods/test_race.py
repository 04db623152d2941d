"""`race` and time budgets, with real fits."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

import halvetune
from halvetune.models.registry import adapt
from tests.made_up import bowls, late_bloomers
from tests.scripted import journalled

FRIEDMAN = {"loader": "sklearn.datasets.make_friedman1", "params": {"n_samples": 3000, "noise": 1}}
BOOSTER = {
    "data": FRIEDMAN,
    "estimator": {"class": "lightgbm.LGBMRegressor", "params": {"n_estimators": 30, "verbose": -1}},
    "param_distributions": {"learning_rate": {"loguniform": [0.01, 0.5]}, "num_leaves": [3, 7]},
    "n_candidates": 20,
}
SUBCLASS = "import lightgbm\nclass Plain(lightgbm.LGBMRegressor): pass  # Never thinned.\n"


def bowl(seconds, **keys):
    return {
        "data": FRIEDMAN,
        "estimator": {"class": "local.Bowl", "params": {"seconds": seconds}},
        "param_distributions": {name: {"low": 0.0, "high": 1.0} for name in "abcd"},
        **keys,
    }


def test_the_winner_is_scored_and_saved_as_the_user_gave_it(tune):
    run = tune(BOOSTER)
    X, y = make_friedman1(3000, noise=1, random_state=0)
    model = LGBMRegressor(
        n_estimators=30, verbose=-1, random_state=0, n_jobs=1, **run["best_params"]
    )
    scores = cross_val_score(model, X, y, cv=KFold(5, shuffle=True, random_state=0))
    assert (run["method"], run["best_n_resources"], run["best_n_folds"]) == ("race", 3000, 5)
    assert run["best_score"] == scores.mean()
    assert run.model.predict(X) == pytest.approx(model.fit(X, y).predict(X))
    assert run.table.query("rank_test_score == 1").is_best.item()


def test_results_do_not_depend_on_jobs_and_follow_the_plan(tune):
    alone, together = tune(BOOSTER, jobs=1), tune(BOOSTER, jobs=3)
    pd.testing.assert_frame_equal(alone.timeless_table, together.timeless_table)
    plan = halvetune.plan(BOOSTER)
    followed = alone.table.groupby("iter").n_resources.agg(["size", "first"]).to_numpy().tolist()
    assert plan["expected"]
    for (n_candidates, n_rows), rung in zip(followed[:-1], plan["rungs"], strict=False):
        assert n_rows == rung["n_resources"]
        assert rung["n_candidates"] <= n_candidates <= rung["n_candidates"] + 4
    assert alone.table.query("iter == 0").split1_test_score.isna().all()


def test_a_parameter_can_be_the_resource(tune):
    run = tune(BOOSTER | {"resource": "n_estimators"})
    assert sorted(set(run.table.n_resources)) == [3, 10, 30]
    assert run.model.n_estimators == run["best_params"]["n_estimators"] == 30


def test_a_file_sorted_by_its_target_has_the_winner_of_a_full_search(tune, tmp_path):
    X, y = make_friedman1(3000, noise=3, random_state=0)
    pd.DataFrame(X).add_prefix("x").assign(y=y).sort_values("y").to_parquet(tmp_path / "t.parquet")
    spec = {
        "data": {"path": "t.parquet", "target": "y"},
        "estimator": "sklearn.linear_model.Lasso",
        "param_grid": {"alpha": np.geomspace(1e-3, 3, 12).tolist()},
        "scoring": "neg_mean_squared_error",
        "cv": 5,
    }
    assert tune(spec)["best_params"] == tune(spec | {"method": "full"})["best_params"]


@pytest.mark.parametrize(
    ("model", "share", "expected"),
    [
        (RandomForestRegressor(180), 1 / 27, {"n_estimators": 20, "min_samples_leaf": 1}),
        (
            RandomForestRegressor(5, max_depth=9, min_samples_leaf=60),
            1 / 9,
            {"n_estimators": 5, "max_depth": 9, "min_samples_leaf": 20},
        ),
        (
            DecisionTreeRegressor(max_depth=9, min_samples_leaf=0.1, min_samples_split=30),
            1 / 9,
            {"max_depth": 7, "min_samples_leaf": 0.1, "min_samples_split": 10},
        ),
        (
            LGBMRegressor(n_estimators=90, learning_rate=0.03, max_depth=3),
            1 / 32,
            {"n_estimators": 10, "learning_rate": 0.27 / 32**0.35, "num_leaves": 4, "max_depth": 2},
        ),
        (
            LGBMRegressor(n_estimators=90, learning_rate=0.8),
            1 / 4,
            {"n_estimators": 55, "min_child_samples": 10, "max_depth": -1},
        ),
        (LGBMRegressor(boosting_type="dart"), 1 / 9, {"n_estimators": 100}),
        (XGBRegressor(), 1 / 9, {"max_depth": 4, "min_child_weight": 1 / 3, "max_leaves": None}),
    ],
)
def test_a_thinned_model_has_fewer_and_smaller_trees(model, share, expected):
    adapt(model).thin(share)
    assert {name: getattr(model, name) for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    "keys",
    [
        {"method": "race"},
        {"method": "race", "n_candidates": 5000},
        {"method": "asha", "min_resources": 1000},
        {"method": "halving", "n_candidates": 3000, "min_resources": 1000, "sampler": "sobol"},
        {"method": "full", "n_candidates": 3000, "sampler": "sobol"},
    ],
    ids=str,
)
def test_a_budget_ends_with_a_whole_winner_and_the_same_command_goes_on(tune, tmp_path, keys):
    tune(bowl(0, n_candidates=1), bowls)  # Starts the fork server, outside the budget.
    spec, out = bowl(0.01, time_budget="2s", **keys), tmp_path / "budgeted"
    first = tune(spec, bowls, out=out)
    assert (first["status"], first["best_n_folds"]) == ("budget", 5)
    assert first.model.a == first["best_params"]["a"]
    assert first.table.query("rank_test_score == 1").is_best.item()

    second = tune(spec, bowls, out=out)
    fits = journalled(out)
    assert len({(f["candidate"], f["resource"], f["fold"]) for f in fits}) == len(fits)
    assert second["n_fits"] == len(fits) > first["n_fits"]
    assert second["best_score"] >= first["best_score"]


def test_a_budget_too_short_for_any_winner_is_no_success(tune):
    with pytest.raises(halvetune.NoWinnerError, match="raise time_budget") as raised:
        tune(bowl(600, time_budget="1s"), bowls)
    assert raised.value.summary["status"] == "budget"
    assert not raised.value.summary["has_model"]


def test_a_budget_that_is_enough_completes(tune):
    run = tune(bowl(0, time_budget="10m", n_candidates=30), bowls)
    best = tune(bowl(0, n_candidates=30, method="full", sampler="sobol"), bowls)
    assert (run["status"], run["best_params"]) == ("complete", best["best_params"])


def test_the_guide_finds_in_a_few_picks_what_drawing_does_not(write_spec):
    from halvetune.methods.race.guide import Guide
    from halvetune.methods.race.layout import layout_of
    from halvetune.spec import load_spec
    from halvetune.spec.building.importing import importable
    from halvetune.spec.building.request import plan_spec

    loaded = load_spec(write_spec(bowl(0, time_budget="1s"), bowls))
    with importable(loaded.folder):
        candidates = plan_spec(loaded).candidates
    layout = partial(layout_of, candidates)
    truth = -((layout(range(len(candidates))).points - 0.7) ** 2).sum(axis=1)
    low, full = {c: truth[c] - 5 for c in range(40)}, {0: truth[0]}
    guide = Guide(len(candidates), layout)
    for _ in range(15):
        pick = guide([low, full], {*low, *full})
        full[pick] = truth[pick]
    assert len(full) == 16
    assert max(full.values()) > truth[:500].max()


def test_the_last_rung_is_never_thinned_even_if_it_is_a_subset(tune):
    spec = BOOSTER | {"max_resources": 1000, "n_candidates": 1, "sampler": "random"}
    thinned, plain = (
        tune(spec | {"method": "race"}, overrides=[f"estimator.class={name}"], module=SUBCLASS)
        for name in ("lightgbm.LGBMRegressor", "local.Plain")
    )
    assert thinned["best_score"] == plain["best_score"]


def test_a_leader_that_stalls_past_the_budget_gives_way_to_one_with_all_folds(tune, tmp_path):
    tune(bowl(0, n_candidates=1), bowls)
    (tmp_path / "first").write_text(repr(make_friedman1(3000, random_state=0)[0][0, 0].item()))
    spec = bowl(0, time_budget="2s", method="race", estimator="local.Stalling")
    del spec["param_distributions"]
    run = tune(spec | {"param_grid": {"a": [0, 0.1, 0.2, 0.7]}}, jobs=8)
    assert (run["status"], run["best_params"], run["best_n_folds"]) == ("budget", {"a": 0.2}, 5)


@pytest.mark.parametrize("seed", range(3))
def test_a_family_that_needs_all_rows_gets_its_hearing(tune, seed):
    families = [
        {"model": [{"class": f"local.{name}"}], "model__a": {"low": 0.0, "high": 1.0}}
        for name in ("Steady", "Hungry")
    ]
    spec = {"data": {"loader": "local.rows"}, "estimator": {"steps": {"model": "local.Steady"}}}
    run = tune(spec | {"param_distributions": families, "random_state": seed}, late_bloomers)
    assert run["best_score"] > 2.09


def test_leaves_too_large_for_a_subset_can_still_win(tune):
    spec = {
        "data": {"loader": "sklearn.datasets.make_friedman1"},
        "estimator": "sklearn.tree.DecisionTreeRegressor",
        "param_grid": {"max_depth": [2, 3, 5, 8, 12], "min_samples_leaf": [1, 5, 25, 150]},
    }
    spec["data"]["params"] = {"n_samples": 9000, "noise": 8, "n_features": 5}
    assert tune(spec)["best_score"] == tune(spec | {"method": "full"})["best_score"]
