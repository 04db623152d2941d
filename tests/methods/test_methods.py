"""Searches from end to end, on inputs where halving is known to go wrong."""

from collections import Counter

import pandas as pd
import pytest

import halvetune
from halvetune.errors import HalvetuneError, NoWinnerError
from tests.made_up import loaders, merits

BOTH = pytest.mark.parametrize("method", ["halving", "asha"])


def made(kind, **params):
    return {"loader": f"sklearn.datasets.make_{kind}", "params": params}


def scripted(method, grid):
    """Its rungs train on 15, 45 and 135 rows."""
    spec = {"data": made("regression", n_samples=270, n_features=2), "estimator": "local.Model"}
    keys = {} if method == "full" else {"factor": 3, "min_resources": 30}
    return spec | keys | {"param_grid": grid, "method": method, "cv": 2}


def fits(tmp_path, kind):
    lines = (tmp_path / "fits.txt").read_text().splitlines()
    return Counter(line for line in lines if line.startswith(kind))


@BOTH
def test_rare_positives_leave_no_rung_without_scores(tune, method):
    spec = {
        "data": made("classification", n_samples=1000, weights=[0.95], flip_y=0),
        "estimator": "sklearn.svm.LinearSVC",
        "param_grid": {"C": [10.0**power for power in range(-8, 1)]},
    }
    run = tune(spec | {"scoring": "roc_auc", "min_resources": "smallest", "method": method})
    assert run["n_failed"] == 0
    assert run.table.n_resources[0] == 20
    assert run.table.mean_test_score.between(0, 1).all()


def test_the_smallest_rung_has_rows_enough_to_score(tune):
    spec = {"data": made("regression", n_samples=303, n_features=4), "method": "halving"}
    spec |= {"param_distributions": {"alpha": {"loguniform": [0.01, 10]}}}
    run = tune(spec | {"estimator": "sklearn.linear_model.Ridge"})
    assert run.table.n_resources[0] == 10
    assert run.table.mean_test_score.notna().all()


@BOTH
def test_failures_take_no_places_and_are_grouped(tune, method):
    grid = [{"merit": list(range(2, 10)), "raises_below": [999]}, {"merit": [1]}]
    run = tune(scripted(method, grid), merits)
    assert set(run.table.query("iter > 0").candidate) == {8}
    assert [failure["count"] for failure in run["failures"]] == [run["n_failed"]]
    assert run.table.query("iter == 0").error.str.contains("too few").sum() == 8


@pytest.mark.parametrize("method", ["full", "halving", "asha"])
def test_without_a_finite_score_there_is_no_winner(tune, tmp_path, method):
    with pytest.raises(NoWinnerError, match="is nan"):
        tune(scripted(method, {"merit": [float("nan")], "decay": [1, 2, 3]}), merits)
    assert not list(tmp_path.glob("*/model.joblib"))


def test_error_score_raise_stops_at_a_failure(tune):
    with pytest.raises(NoWinnerError, match=r"error_score is raise.*too few"):
        tune(scripted("full", {"raises_below": [0, 999]}) | {"error_score": "raise"}, merits)


def test_where_no_tree_can_split_the_grids_order_picks_nobody(tune):
    model = {"class": "sklearn.ensemble.HistGradientBoostingClassifier", "params": {"max_iter": 3}}
    spec = {"data": made("classification", n_samples=540), "estimator": model, "method": "halving"}
    spec |= {"min_resources": 60, "cv": 2, "scoring": "neg_log_loss"}
    rates = [n / 10 for n in range(1, 10)]
    runs = [tune(spec | {"param_grid": {"learning_rate": each}}) for each in (rates, rates[::-1])]
    assert list(runs[0].table.groupby("iter").size()) == [9, 9, 1]
    assert runs[0]["best_params"] == runs[1]["best_params"]


@BOTH
@pytest.mark.parametrize("handicap", ["raises_below", "constant_below"])
@pytest.mark.parametrize(("n_rows", "winner"), [(40, 99), (100, 99), (999, 8)])
def test_only_more_rows_earn_a_second_chance(tune, method, handicap, n_rows, winner):
    grid = [{"merit": list(range(1, 9))}, {"merit": [99], handicap: [n_rows]}]
    run = tune(scripted(method, grid), merits, jobs=1)
    assert run["best_params"]["merit"] == winner
    assert (8 in set(run.table.query("iter > 0").candidate)) == (winner == 99)


@BOTH
def test_rank_one_is_the_winner_though_scores_fall_with_the_resource(tune, method):
    run = tune(scripted(method, {"merit": list(range(9)), "decay": [1]}), merits)
    first = run.table.set_index("rank_test_score").loc[1]
    assert (first.is_best, first.iter, first.param_merit) == (True, 2, 8)
    assert first.mean_test_score == run["best_score"] < run.table.mean_test_score.max()


def test_nothing_is_fitted_twice(tune, tmp_path):
    grid = {"model__merit": [1, 2, 3, 3, 4], "step__shift": [0, 1]}
    spec = scripted("halving", grid) | {"max_resources": 90, "aggressive_elimination": True}
    spec["estimator"] = {"steps": {"step": "local.Step", "model": "local.Model"}}
    run = tune(spec, merits, jobs=1)
    assert list(run.table.groupby("iter").n_resources.first()) == [30, 30, 90]
    assert list(fits(tmp_path, "model").values()) == [1] * (8 * 2 + 2 * 2 + 1)
    assert list(fits(tmp_path, "step").values()) == [1] * (2 * 2 * 2 + 1)


@BOTH
def test_no_epoch_is_paid_for_twice(tune, tmp_path, method):
    spec = scripted(method, {"model__merit": list(range(9, 0, -1))})
    spec |= {"resource": "epochs", "min_resources": 1, "max_resources": 9, "refit": False}
    spec["estimator"] = {"steps": {"step": "local.Step", "model": "local.Model"}}
    run = tune(spec, merits, jobs=1)
    assert (
        fits(tmp_path, "model").total()
        == 2 * run.table.groupby("candidate").n_resources.max().sum()
    )
    assert fits(tmp_path, "step").total() == 2


@pytest.mark.parametrize("keys", [{"method": "full"}, {"method": "halving", "factor": 2}])
def test_the_number_of_workers_changes_no_result(tune, keys):
    model = {"class": "sklearn.ensemble.ExtraTreesRegressor", "params": {"n_jobs": -1}}
    spec = {
        "data": made("regression", n_samples=200, n_features=6),
        "estimator": {"steps": {"pca": "sklearn.decomposition.PCA", "model": model}},
        "param_grid": {"pca__n_components": [2, 5], "model__n_estimators": [2, 3, 5]},
        "cv": 3,
    }
    one, two = (tune(spec | keys, jobs=jobs).timeless_table for jobs in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)


def test_a_resource_inside_a_pipeline_is_named_for_the_user():
    spec = {"data": made("regression"), "param_grid": {"model__alpha": [1, 2]}, "method": "halving"}
    spec |= {"estimator": {"steps": {"model": "sklearn.linear_model.Lasso"}}}
    with pytest.raises(HalvetuneError, match="model__max_iter"):
        halvetune.plan(spec | {"resource": "max_iter", "max_resources": 9})


def test_a_range_that_overshoots_is_caught_before_any_fit():
    spec = {"data": made("regression"), "estimator": "sklearn.ensemble.GradientBoostingRegressor"}
    spec |= {"param_distributions": {"subsample": {"uniform": [0.5, 0.9]}}, "method": "full"}
    with pytest.raises(HalvetuneError, match=r"subsample.*1\.4"):
        halvetune.plan(spec)


def test_a_list_is_a_tuple_only_where_one_is_needed(tune):
    steps = {
        "words": "sklearn.feature_extraction.text.CountVectorizer",
        "model": "sklearn.naive_bayes.MultinomialNB",
    }
    grid = {"words__ngram_range": [[1, 1], [1, 2]], "words__stop_words": [["a", "the"]]}
    spec = {"data": {"loader": "local.texts"}, "estimator": {"steps": steps}, "param_grid": grid}
    run = tune(spec | {"method": "full"}, loaders)
    assert list(run.table.mean_test_score) == [0.5, 1]
    assert run.model["words"].ngram_range == (1, 2)
