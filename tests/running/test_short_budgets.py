"""A budget ends with a model, and slow candidates do not starve the rest. With real processes."""

import pytest

import halvetune
from halvetune.running.budget import Budget, Closing
from halvetune.running.refits import Refits
from halvetune.ui.summary_words import headline, summary_lines
from tests.made_up import late_bloomers

METHODS = ["race", "halving", "asha", "full"]
UNIT = {"low": 0.0, "high": 1.0}


def slow(method, budget, **params):
    return {
        "data": {"loader": "local.rows"},
        "estimator": {"class": "local.Slow", "params": params},
        "method": method,
        "time_budget": budget,
    } | ({"min_resources": 1000} if method in ("halving", "asha") else {})


@pytest.fixture(autouse=True)
def _started(tune):
    """Starts the fork server, outside the budgets."""
    tune(slow("full", None) | {"param_grid": {"a": [0]}}, late_bloomers)


@pytest.mark.parametrize("method", METHODS)
def test_slow_candidates_do_not_starve_the_rest(tune, method):
    grid = {"b": [0.0, *(n / 10 for n in range(1, 10))], "a": [0.1, 0.2, 0.3]}
    run = tune(slow(method, 3) | {"param_grid": grid}, jobs=2)
    assert (run["status"], run["n_candidates"], run["best_n_folds"]) == ("budget", 27, 5)
    assert (run.model.a, run.model.b) == (0.3, 0.1)
    assert "too slow for time_budget" in run["warnings"][0]["message"]


def test_a_later_command_does_not_begin_with_those_that_were_too_slow(tune, tmp_path):
    spec = slow("full", 1.5, slow_share=0.25) | {"param_distributions": {"a": UNIT, "b": UNIT}}
    spec |= {"n_candidates": 400, "sampler": "sobol"}
    first, second, third = (tune(spec, out=tmp_path / "run")["n_candidates"] for _ in range(3))
    assert first + 3 < second < third - 3


@pytest.mark.parametrize("method", METHODS)
def test_a_slow_candidate_gets_its_turn_when_the_rest_are_done(tune, method):
    spec = slow(method, 10, seconds=0.7) | {"param_grid": {"b": [0.0, 0.5, 0.6]}, "cv": 2}
    run = tune(spec | {"min_resources": 9000} if "min_resources" in spec else spec, jobs=2)
    assert (run["status"], run["best_params"], run["warnings"]) == ("complete", {"b": 0.0}, [])


@pytest.mark.parametrize("method", ["race", "full"])
def test_the_refit_comes_before_the_winners_last_folds(tune, tmp_path, method):
    spec = slow(method, 2.5, slow_share=0, usual_seconds=0.7) | {"cv": 20}
    spec |= {"param_distributions": {"a": UNIT}, "n_candidates": 20}
    with pytest.raises(halvetune.GateError, match="incomplete") as raised:
        tune(spec, jobs=2, min_score=-1, out=tmp_path / "run")
    summary = raised.value.summary
    assert (summary["status"], summary["error"], summary["has_model"]) == ("budget", None, True)
    assert 0 < summary["best_n_folds"] < 20 or summary["best_n_resources"] < 9000
    assert headline(summary).startswith("Winner")
    assert "passes no gate" in dict(summary_lines(summary))["note"]

    run = tune(spec, jobs=2, out=tmp_path / "other")
    assert run.model.a == run["best_params"]["a"]
    assert run.table.query("is_best").candidate.item() == run["best_candidate"]
    assert run["n_candidates"] == run.table.candidate.nunique()


def test_a_slow_untuned_model_does_not_hold_up_the_search(tune):
    spec = slow("race", 2, b=0.0) | {"param_grid": {"b": [0.5, 0.6]}, "baseline": True}
    run = tune(spec, jobs=1)
    assert (run["best_params"], run["best_n_folds"]) == ({"b": 0.5}, 5)
    assert "untuned" not in run["baseline"]


@pytest.mark.parametrize("method", ["race", "full"])
def test_the_earlier_runs_winner_is_never_too_slow(tune, method):
    earlier = tune(slow("full", None) | {"param_grid": {"a": [9.0]}}).folder
    spec = slow(method, 2.5, slow_share=0, usual_seconds=0.6) | {"cv": 5}
    run = tune(spec | {"param_grid": {"a": list(range(8))}}, from_run=earlier, jobs=2)
    assert run["best_params"] == {"a": 9.0}


def test_equally_slow_fits_still_make_progress(tune):
    spec = slow("full", 4, slow_share=2, seconds=2.2) | {"refit": False}
    assert tune(spec | {"param_grid": {"a": list(range(12))}}, jobs=2)["n_fits"] >= 2


def test_a_hurried_refit_reports_its_own_rounds_and_is_made_again(tune, tmp_path, monkeypatch):
    params = {"n_estimators": 500, "verbose": -1, "learning_rate": 0.3}
    spec = {
        "data": {"loader": "make_friedman1", "params": {"n_samples": 700, "noise": 1}},
        "estimator": {"class": "lightgbm.LGBMRegressor", "params": params},
        "param_grid": {"num_leaves": [4]},
        "early_stopping": {"rounds": 5},
        "cv": 20,
    }

    def hurry(budget, search, n_workers, spare=False):
        closing = next(search.policy.closing_entries(), None)
        return Closing(closing, closing is not None, is_hurried=True)

    with monkeypatch.context() as patches:
        patches.setattr(Budget, "closing", hurry)
        patches.setattr("halvetune.running.loop.Throttled", lambda chore, *_: chore)
        hurried = tune(spec | {"time_budget": 600}, out=tmp_path / "run", jobs=1)
    assert (hurried["status"], hurried["best_n_folds"]) == ("budget", 20)
    assert hurried.model.n_estimators == hurried["best_rounds"]
    run = tune(spec, out=tmp_path / "run")
    assert run.model.n_estimators == run["best_rounds"] == round(run.table.mean_rounds.item())
    assert run["best_rounds"] != hurried["best_rounds"]


def test_a_rerun_without_time_for_a_refit_keeps_a_hurried_winner(tune, tmp_path, monkeypatch):
    params = {"n_estimators": 50, "verbose": -1}
    spec = {
        "data": {"loader": "make_friedman1", "params": {"n_samples": 3000, "noise": 1}},
        "estimator": {"class": "lightgbm.LGBMRegressor", "params": params},
        "param_grid": {"num_leaves": list(range(2, 14))},
        "early_stopping": {"rounds": 5},
        "time_budget": 600,
    }
    refitted, record = [], Refits.record

    def hurry(budget, search, n_workers, spare=False):
        leader = next(search.policy.closing_entries(), None)
        if not search.ladder.at_full_resource():
            return Closing(leader, False)
        search.wind_down(leader)
        search.give_up()
        return Closing(leader, True, is_hurried=True)

    def noting(refits, report):
        refitted.extend([report.result.job] if report.result.fit_seconds else [])
        record(refits, report)

    with monkeypatch.context() as patches:
        patches.setattr(Budget, "closing", hurry)
        patches.setattr(Budget, "has_time_to_spare", False)
        patches.setattr(Refits, "record", noting)
        patches.setattr("halvetune.running.loop.Throttled", lambda chore, *_: chore)
        runs = [tune(spec, out=tmp_path / "run", jobs=1) for _ in range(2)]
    assert [(run["best_n_folds"] < 5, run["has_model"]) for run in runs] == [(True, True)] * 2
    assert runs[0]["best_rounds"] == runs[1]["best_rounds"] == runs[1].model.n_estimators
    assert len(refitted) == 1
    run = tune(spec, out=tmp_path / "run")
    assert run.model.n_estimators == round(run.table[run.table.is_best].mean_rounds.item())
