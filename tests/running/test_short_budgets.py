"""A budget ends with a model, and slow candidates do not starve the rest. With real processes."""

import pytest

import halvetune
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
